//! `missing = "allow"`.

use geomexp::ndarray::array;
use geomexp::{Kernel, Missing, Smoothing, adjusted_rand_index, silhouette};

use super::*;

const HOLE: f64 = f64::NAN;

fn allowing(params: Params) -> Params {
    params.missing(Missing::Allow)
}

#[test]
fn a_small_table_has_the_answer_worked_by_hand() {
    let x = array![[0.0, 1.0], [2.0, HOLE], [HOLE, 3.0], [10.0, 20.0], [HOLE, 24.0], [12.0, HOLE]];
    let model = fit(allowing(Params::kmeans(2).init_rows(&[0, 3])), &x);
    assert_eq!(model.centers().unwrap(), array![[1.0, 2.0], [11.0, 22.0]]);
    assert_eq!((model.objective(), values(&model, "total_loss")[0]), (14.0, 514.0));
    let filled = model.fill_missing(&array![[HOLE, 19.0], [3.0, HOLE], [5.0, 6.0]]).unwrap();
    assert_eq!(filled, array![[11.0, 19.0], [3.0, 2.0], [5.0, 6.0]]);
    assert_eq!(model.predict_losses(&array![[HOLE, 19.0]]).unwrap(), array![[289.0, 9.0]]);
}

#[test]
fn a_column_that_a_cluster_lacks_is_filled_from_the_others() {
    let x = array![[0.0, HOLE], [1.0, HOLE], [50.0, 4.0], [51.0, 6.0]];
    let model = fit(allowing(Params::kmeans(2).init_rows(&[0, 2])), &x);
    assert!(values(&model, "cluster_means")[1].is_nan());
    assert_eq!(model.fill_missing(&x).unwrap().column(1), array![5.0, 5.0, 4.0, 6.0]);
}

#[test]
fn k_means_finds_the_best_of_all_partitions() {
    for seed in 0..10 {
        let x = with_holes(&tails(9, 3, 2, seed).0, 0.3, seed);
        let cost = |mask: usize| -> f64 {
            let labels = Vec::from_iter((0..9).map(|i| (mask >> i & 1) as i32));
            let means = plain_moments(&x, &labels, 2, &[1.0; 9])[0].clone();
            let gaps =
                x.indexed_iter().map(|((i, j), value)| value - means[3 * labels[i] as usize + j]);
            gaps.filter(|gap| !gap.is_nan()).map(|gap| gap * gap).sum()
        };
        let best = (1..256).map(cost).fold(f64::INFINITY, f64::min);
        assert_close(
            fit(allowing(Params::kmeans(2).n_init(50)), &x).objective(),
            best,
            1e-10,
            "cost",
        );
    }
}

#[test]
fn fits_of_every_width_meet_the_definitions() {
    for (n, d) in [(300, 2), (3000, 3), (300, 4), (2000, 9)] {
        let (x, weights) = (with_holes(&tails(n, d, 4, 0).0, 0.25, 0), whole_weights(n));
        for params in [Params::kmeans(4), Params::expectile(4).index_radius(0.8)] {
            assert_consistent(
                &fit_weighted(allowing(params).n_init(2), &x, &weights),
                &x,
                &weights,
            );
        }
    }
}

#[test]
fn a_tenth_of_the_cells_costs_little() {
    let (x, classes) = tails(2000, 8, 4, 0);
    for params in [Params::kmeans(4), Params::expectile(4)] {
        let score =
            |x| adjusted_rand_index(fit(allowing(params.clone()), x).labels(), &classes).unwrap();
        let holed = with_holes(&x, 0.1 * 8.0 / 7.0, 0);
        assert!(score(&holed) > score(&x) - 0.1);
    }
}

#[test]
fn allowing_holes_changes_no_bit_of_whole_rows() {
    let x = tails(500, 5, 4, 0).0;
    let (model, plain) = (fit(allowing(Params::expectile(4)), &x), fit(Params::expectile(4), &x));
    assert_same_results(&model, &plain, &["labels", "centers", "indices", "row_losses"], 0.0);
    let mut mixed = x.clone();
    mixed[[0, 0]] = HOLE;
    assert_eq!(
        flat(&model.predict_losses(&mixed).unwrap())[4..],
        flat(&plain.predict_losses(&x).unwrap())[4..]
    );
}

#[test]
fn the_silhouette_is_that_of_the_filled_rows() {
    let x = with_holes(&tails(100, 3, 3, 0).0, 0.2, 0);
    let model = fit(allowing(Params::kmeans(3)), &x);
    let filled = model.fill_missing(&x).unwrap();
    let expected = silhouette(&filled, model.labels(), None).unwrap();
    assert_eq!(silhouette(&x, model.labels(), Some(&model)).unwrap(), expected);
}

#[test]
fn what_has_no_answer_is_refused_with_the_reason() {
    use ErrorKind::{NotFinite, Option, Unsupported};
    let x = array![[0.0, 1.0], [2.0, HOLE], [5.0, HOLE], [7.0, HOLE]];
    let (strict, lenient) =
        (Params::kmeans(2).check().unwrap(), allowing(Params::kmeans(2)).check().unwrap());
    assert_fails(strict.fit(&x), NotFinite, "missing = \"allow\"");
    assert_fails(
        lenient.fit_weighted(&x, &[0.0, 1.0, 1.0, 1.0]),
        NotFinite,
        "column 1 of x has no value",
    );
    let model = lenient.fit(&x).unwrap();
    for (row, words) in
        [([HOLE, HOLE], "row 1 of x has no value"), ([HOLE, f64::INFINITY], "row 1, column 1")]
    {
        let bad = array![[0.0, 1.0], row, [3.0, 4.0]];
        assert_fails(lenient.fit(&bad), NotFinite, words);
        assert_fails(model.predict(&bad), NotFinite, words);
    }
    let whole = strict.fit(&x.mapv(|value| value.max(0.0))).unwrap();
    assert_fails(whole.predict(&x), NotFinite, "missing = \"allow\"");
    assert_fails(whole.fill_missing(&x), Unsupported, "missing = \"allow\"");
    assert_fails(
        allowing(Params::kernel_kmeans(2, &Kernel::linear())).check(),
        Option,
        "n_components",
    );
    assert_fails(
        allowing(Params::kernel_kmeans(2, &Kernel::precomputed())).check(),
        Option,
        "precomputed",
    );
    let gram = Table::eye(2);
    assert_fails(
        allowing(Params::kmeans(2)).geometry_gram(gram.view()).check(),
        Option,
        "geometry_gram",
    );
}

#[test]
fn a_curve_has_no_missing_coefficients() {
    let (smoother, mut curves) = crate::curves::simulate(30, 20, 0).smooth(Smoothing::new());
    let kmeans = Params::kmeans(2).smoother(&smoother).missing(Missing::Allow).check().unwrap();
    let model = kmeans.fit(&curves).unwrap();
    curves[[3, 1]] = HOLE;
    assert_fails(kmeans.fit(&curves), ErrorKind::NotFinite, "smoother");
    assert_fails(model.predict(&curves), ErrorKind::NotFinite, "smoother");
}
