//! Sparse matrices with any offsets, indices and values, under any options.

use super::{ODD_INTEGERS, ODD_NUMBERS, exercise, fuzz, tolerate};
use crate::common::*;
use geomexp::ffi::*;

fn clusterer(random: &mut Random) -> Clusterer {
    let k = 1 + random.below(4);
    let mut clusterer = match random.below(8) {
        0 => Clusterer::mixture(k).with("n_components", 2),
        1 => Clusterer::kernel_kmeans(k, &Kernel::rbf_median()).with("n_components", 1),
        2 | 3 => Clusterer::expectile(k),
        _ => Clusterer::kmeans(k),
    };
    for (name, word) in
        [("scale", "tfidf"), ("metric", "cosine"), ("missing", "allow"), ("init", "random")]
    {
        if random.one_in(if name == "missing" { 10 } else { 3 }) {
            tolerate(clusterer.set(name, word));
        }
    }
    match random.below(8) {
        0 => tolerate(clusterer.set("trim", 0.2)),
        1 => tolerate(clusterer.set("n_components", 1 + random.below(3) as i64)),
        2 => tolerate(clusterer.set("n_init", 2)),
        _ => None,
    };
    clusterer.with("max_iter", 8).with("n_threads", 1)
}

#[test]
fn arrays_of_a_sparse_matrix() {
    fuzz(1500, |random| {
        let (n, d, by_columns) =
            (1 + random.below(25), random.pick(&[1, 3, 9, 130, 260]), random.one_in(3));
        let (lines, limit, base) =
            if by_columns { (d, n, 1) } else { (n, d, random.below(2) as i64) };
        let (mut offsets, mut indices, unit) =
            (vec![base], Vec::new(), random.pick(&[1.0, 1.0, 1e-130, 1e130]));
        for _ in 0..lines {
            indices.extend((0..random.below(7)).map(|_| base + random.below(limit) as i64));
            offsets.push(base + indices.len() as i64);
        }
        let mut values =
            Vec::from_iter(indices.iter().map(|_| unit * (random.below(6) as f64 - 1.0)));
        let (spot, odd) = (random.below(indices.len() + 1), random.pick(&ODD_INTEGERS));
        match random.below(8) {
            0 => offsets[random.below(lines + 1)] = odd,
            1 if spot < indices.len() => indices[spot] = odd,
            2 if spot < indices.len() => values[spot] = random.pick(&ODD_NUMBERS),
            _ => {}
        }
        let used = offsets[0].saturating_sub(base)..offsets[lines].saturating_sub(base);
        let is_valid = offsets.is_sorted()
            && used.start >= 0
            && used.end <= indices.len() as i64
            && used
                .map(|at| indices[at as usize])
                .all(|index| (base..base + limit as i64).contains(&index));

        let (clusterer, count) = (clusterer(random), values.len());
        let names =
            [c"f64", random.pick(&[c"i64", c"u64"]), if by_columns { c"csc" } else { c"csr" }];
        let [element, index, layout] = names.map(|name| name.as_ptr());
        // SAFETY: every handle is live, and each array has the length that goes with it.
        unsafe {
            let (values, indices, offsets) =
                (values.as_ptr().cast(), indices.as_ptr().cast(), offsets.as_ptr().cast());
            let data = handle(|out| {
                geomexp_data_new_sparse(
                    values,
                    element,
                    indices,
                    offsets,
                    index,
                    count,
                    n,
                    d,
                    layout,
                    base as i32,
                    out,
                )
            })
            .unwrap();
            let model =
                tolerate(Model::from_call(|out| geomexp_fit_data(clusterer.raw, data, out)));
            assert!(is_valid || model.is_none());
            if let Some(model) = &model {
                let labels = filled(n, |out, len| geomexp_predict_data(model.raw, data, out, len));
                assert_eq!(labels.unwrap(), model.labels());
                let none = std::ptr::null_mut();
                tolerate(Model::from_call(|out| {
                    geomexp_model_update_data(model.raw, data, None, none, out)
                }));
                tolerate(filled(1, |out, _| geomexp_score(model.raw, data, out)));
                exercise(model, random);
            }
            geomexp_data_free(data);
            model.is_some()
        }
    });
}
