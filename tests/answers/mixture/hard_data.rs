//! Tables on which a plain mixture breaks down.

use geomexp::ndarray::{Array2, Axis, array, concatenate, s};
use geomexp::{Columns, ErrorKind, Model, Params, Scatter, Tails};

use super::{fit, log_densities, tails, values};
use crate::common::Random;
use crate::common::plain::adjusted_rand_index;

#[track_caller]
fn assert_sound(model: &Model, x: &Array2<f64>) {
    for name in ["centers", "scatters", "indices", "shares", "bic", "icl", "row_log_densities"] {
        assert!(values(model, name).iter().all(|value| value.is_finite()), "{name}");
    }
    assert_eq!(model.predict(x).unwrap(), model.labels());
    let loaded = Model::load(&model.save().unwrap()).unwrap();
    assert_eq!(log_densities(&loaded, x), log_densities(model, x));
}

#[test]
fn tiny_tied_tables_give_sound_models_or_say_that_rows_are_too_few() {
    let mut random = Random::new(0);
    for _ in 0..300 {
        let (n, d, k) = (1 + random.below(12), 1 + random.below(5), 1 + random.below(4));
        let (levels, unit) = (1 + random.below(4), random.pick(&[1.0, 0.1, 1e-100, 1e100]));
        let x = Array2::from_shape_simple_fn((n, d), || unit * random.below(levels) as f64);
        let forms = [Scatter::Full, Scatter::Diagonal, Scatter::Shared, Scatter::Spherical];
        let params = (Params::mixture(k).scatter(random.pick(&forms)))
            .tails(random.pick(&[Tails::Student, Tails::Gaussian]))
            .shrinkage(random.pick(&[1.0, 1.0, 0.0, 1e6]));
        let distinct = (0..n).filter(|&i| (0..i).all(|other| x.row(other) != x.row(i))).count();
        match params.clone().check().unwrap().fit(&x) {
            Ok(model) if distinct >= k => assert_sound(&model, &x),
            Ok(_) => panic!("{k} clusters of {distinct} distinct rows"),
            Err(error) => {
                assert!(distinct < k && error.kind() == ErrorKind::TooFewRows, "{error}: {x}")
            }
        }
        assert_sound(&fit(params.k_min(1), &x), &x);
    }
}

#[test]
fn a_constant_column_changes_nothing() {
    let x = tails(600, 4, 3, 1).0;
    let padded = concatenate![Axis(1), Array2::from_elem((600, 1), 0.3), x];
    let [plain, other] = [&x, &padded].map(|x| log_densities(&fit(Params::mixture(3), x), x));
    assert_eq!(plain, other);
}

/// On average. In the first set the clusters overlap, and fits whose mean log densities lie within
/// 0.01 of each other score from 0.62 to 0.76, so no fit by likelihood can promise one of them.
#[test]
fn collinear_columns_leave_the_clusters() {
    for params in [Params::mixture(3), Params::mixture(3).n_components(6)] {
        let loss = |seed: u64| {
            let (x, truth) = tails(600, 4, 3, seed);
            let mixed = x.dot(&array![[1.0, 2.0], [0.0, -1.0], [0.0, 0.0], [0.0, 0.5]]);
            let collinear = concatenate![Axis(1), x, mixed];
            let model = fit(params.clone(), &collinear);
            assert_sound(&model, &collinear);
            let score = |model: &Model| adjusted_rand_index(model.labels(), &truth);
            score(&fit(Params::mixture(3), &x)) - score(&model)
        };
        let losses = Vec::from_iter((1..=6).map(loss));
        assert!(losses.iter().sum::<f64>() / 6.0 < 0.03, "{losses:?}");
    }
}

#[test]
fn no_cluster_collapses_onto_repeated_rows() {
    let mut x = tails(300, 3, 2, 2).0;
    let first = x.row(0).to_owned();
    x.slice_mut(s![..40, ..]).assign(&first);
    let scatters = super::array(&fit(Params::mixture(3), &x), "scatters");
    assert!((0..3).all(|j| (0..3).all(|c| scatters[[j, c, c]] > 1e-3)), "{scatters}");
}

#[test]
fn more_columns_than_rows_keep_their_clusters() {
    let truth = Vec::from_iter((0..40).map(|i| i % 2));
    let wide = |d: usize, seed: u64| {
        let mut random = Random::new(seed);
        Array2::from_shape_fn((40, d), |(i, j)| {
            (random.normal() + 1.5 * (i % 2) as f64) * (1 + j) as f64
        })
    };
    for seed in 0..6 {
        for (params, d, dimensions) in [
            (Params::mixture(2), 3000, 1..=6),
            (Params::mixture(2), 60, 1..=60),
            (Params::mixture(2).n_components(0), 60, 7..=60),
            (Params::mixture(2).scatter(Scatter::Diagonal).columns(Columns::All), 60, 60..=60),
        ] {
            let x = wide(d, seed);
            let model = fit(params, &x);
            assert_sound(&model, &x);
            assert_eq!(adjusted_rand_index(model.labels(), &truth), 1.0, "{d}, seed {seed}");
            assert!(dimensions.contains(&(values(&model, "n_dimensions")[0] as usize)));
        }
    }
    let refused =
        Params::mixture(2).n_components(0).check().unwrap().fit(&wide(3000, 0)).err().unwrap();
    assert!(refused.to_string().contains("n_components"), "{refused}");
}

#[test]
fn wild_rows_take_no_cluster_and_have_the_lowest_densities() {
    let (mut x, truth) = tails(900, 4, 3, 4);
    let clean = adjusted_rand_index(&fit(Params::mixture(3), &x).labels()[9..], &truth[9..]);
    let mut random = Random::new(4);
    x.slice_mut(s![..9, ..]).mapv_inplace(|_| 300.0 * random.normal());
    x[[0, 0]] = 1e12;
    let model = fit(Params::mixture(3), &x);
    assert!(adjusted_rand_index(&model.labels()[9..], &truth[9..]) > clean - 0.05);
    let logs = log_densities(&model, &x);
    assert!(logs[..9].iter().all(|wild| logs[9..].iter().all(|tame| wild < tame)));
}

/// The rows that tie must not all go to whichever cluster is the largest.
#[test]
fn nearly_constant_columns_leave_the_clusters() {
    let (x, truth) = tails(900, 3, 4, 6);
    let flags = Array2::from_shape_fn((900, 6), |(i, j)| f64::from(u8::from(i == 100 * j)));
    let score = |x: &Array2<f64>| adjusted_rand_index(fit(Params::mixture(4), x).labels(), &truth);
    let (plain, flagged) = (score(&x), score(&concatenate![Axis(1), x, flags]));
    assert!(flagged > plain - 0.1, "{flagged} against {plain}");
}
