//! Fits in feature space, exact and through landmarks.

use crate::common::plain::{adjusted_rand_index, pairwise};
use crate::common::*;

#[test]
fn losses_of_new_rows_follow_from_the_weights() {
    let (x, fresh) = (tails(90, 2, 3, 1).x, Random::new(1).normals(30, 2).map(|value| 4.0 * value));
    for (kernel, formula) in crate::kernels::formulas() {
        let model = Clusterer::kernel_expectile(3, &kernel).with("n_init", 1).fit(&x);
        let (beta, alpha) = (model.centers(), model.indices());
        let (gram, cross) = (pairwise(&x, &x, formula), pairwise(&fresh, &x, formula));
        let (gram_beta, gram_alpha) = (beta.times(&gram), alpha.times(&gram));
        let expected = Matrix::from_fn(fresh.n, 3, |i, c| {
            let inner = |weights: &Matrix, other: &[f64]| plain::dot(weights.row(c), other);
            let own = formula(fresh.row(i), fresh.row(i));
            let distance =
                (own - 2.0 * inner(&beta, cross.row(i)) + inner(&beta, gram_beta.row(c))).sqrt();
            distance * (distance + inner(&alpha, cross.row(i)) - inner(&alpha, gram_beta.row(c)))
                / 2.0
        });
        assert_all_close(&model.losses(&fresh).values, &expected.values, 1e-8, "losses");
        assert_eq!(model.predict(&fresh), plain::argmin(&expected));
        for c in (0..3).filter(|&c| model.sizes()[c] > 2) {
            assert_close(
                plain::dot(alpha.row(c), gram_alpha.row(c)).sqrt(),
                0.5,
                1e-8,
                "norm of the index",
            );
        }
    }
}

#[test]
fn concentric_rings_are_recovered_and_predicted() {
    let (train, test) = (rings(300, 4), rings(200, 5));
    assert!(adjusted_rand_index(&Clusterer::kmeans(2).fit(&train.x).labels(), &train.labels) < 0.3);
    for method in Method::kernels() {
        let mut clusterer = method.using(2, &Kernel::rbf(0.25));
        if method.engine == Engine::Landmarks {
            clusterer = clusterer.with("n_landmarks", 60);
        }
        let model = clusterer.fit(&train.x);
        let labels = [model.labels(), model.predict(&test.x)].concat();
        assert_eq!(partition(&labels), [&train.labels[..], &test.labels].concat(), "{method:?}");
    }
}

#[test]
fn a_kernel_sees_the_geometry_in_fit_and_predict() {
    let x = tails(100, 2, 3, 6).x;
    let mapped = x.times(&Matrix::from_rows(&[[2.0, 0.0], [0.0, 0.25]]));
    let callback = Kernel::callback(|a, b| Some(plain::rbf(0.1)(a, b)));
    for method in Method::kernels() {
        for kernel in [&Kernel::rbf_median(), &callback] {
            let clusterer = || method.using(3, kernel).with_init_rows(0..3);
            let model =
                clusterer().with("geometry_weights", &Matrix::one_row(&[4.0, 0.0625])).fit(&x);
            let reference = clusterer().fit(&mapped);
            assert_eq!(model.bandwidth(), reference.bandwidth());
            assert_all_close(
                &model.losses(&x).values,
                &reference.losses(&mapped).values,
                1e-9,
                "losses",
            );
        }
    }
}
