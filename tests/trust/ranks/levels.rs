//! Ranks that meet different levels, and code them differently, agree on one schema.

use std::ffi::CStr;

use super::run;
use crate::common::*;
use geomexp::ffi::*;

/// The second column of `x` has these levels.
fn fit(clusterer: &Clusterer, x: &Matrix, kind: &CStr, levels: &[&CStr]) -> Outcome<Model> {
    let (view, names) = (View::of(x), Vec::from_iter(levels.iter().map(|name| name.as_ptr())));
    // SAFETY: the handles are live, and the names come with their count.
    unsafe {
        check(geomexp_data_set_column_type(
            view.raw,
            1,
            kind.as_ptr(),
            names.as_ptr(),
            names.len(),
        ))?;
        Model::from_call(|out| geomexp_fit_data(clusterer.raw, view.raw, out))
    }
}

fn rows(codes: [f64; 2], shift: f64) -> Matrix {
    Matrix::from_fn(30, 2, |i, j| [shift + (i as f64).sin(), codes[i % 2]][j])
}

#[test]
fn ranks_with_their_own_levels_reach_the_fit_of_one_process() {
    let lists: [&[&CStr]; 3] = [&[c"c", c"a"], &[], &[c"unused", c"b", c"c"]];
    let parts = [rows([0.0, 1.0], 0.0), Matrix::new(0, 2, Vec::new()), rows([2.0, 1.0], 9.0)];
    let whole =
        Matrix::new(60, 2, [rows([2.0, 0.0], 0.0).values, rows([2.0, 1.0], 9.0).values].concat());
    for new in [Clusterer::mixture, Clusterer::kmeans] {
        let new = || new(2).with_init_rows([0, 30]);
        let alone = fit(&new(), &whole, c"unordered", &[c"a", c"b", c"c"]).unwrap();
        let own = |rank: usize, clusterer: &Clusterer| {
            fit(clusterer, &parts[rank], c"unordered", lists[rank])
        };
        for model in run(vec![new(), new(), new()], own).0 {
            let (losses, expected) = (model.unwrap().try_losses(&whole), alone.try_losses(&whole));
            assert_all_close(&losses.unwrap().values, &expected.unwrap().values, 1e-9, "losses");
        }
    }
}

#[test]
fn ranks_that_disagree_on_a_type_or_an_order_all_fail() {
    let x = rows([0.0, 1.0], 0.0);
    for (kind, words) in [(c"unordered", "on another"), (c"ordered", "same levels")] {
        let own = |rank: usize, clusterer: &Clusterer| match rank {
            0 => fit(clusterer, &x, c"ordered", &[c"low", c"high"]),
            _ => fit(clusterer, &x, kind, &[c"high", c"low"]),
        };
        for outcome in run(vec![Clusterer::kmeans(2), Clusterer::kmeans(2)], own).0 {
            assert_refused(outcome, GEOMEXP_ERROR_ARGUMENT, &["column 1", words]);
        }
    }
}
