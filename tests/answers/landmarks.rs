//! Fits on a low-rank factor of the Gram matrix.

use crate::common::plain::pairwise;
use crate::common::*;

#[test]
fn a_full_rank_factor_equals_the_exact_fit() {
    // Each row twice, and more landmarks asked for than there are rows.
    let x = tails(50, 4, 3, 2).x.select((0..100).map(|i| i % 50));
    for method in Method::on(Engine::ExactKernel) {
        let clusterer =
            || method.using(3, &Kernel::matern(1.5, 4.0)).with_init_rows(0..3).with("rtol", 1e-14);
        let (exact, factored) = (clusterer().fit(&x), clusterer().with("n_landmarks", 500).fit(&x));
        assert_eq!(factored.labels(), exact.labels(), "{method:?}");
        assert_close(factored.objective(), exact.objective(), 1e-8, "objective");
        assert_all_close(&factored.losses(&x).values, &exact.losses(&x).values, 1e-5, "losses");
        assert_eq!((exact.n_landmarks(), exact.approximation_error()), (0, 0.0));
        assert_eq!(factored.n_landmarks(), 50);
        assert!(factored.approximation_error() < 1e-10);
    }
}

#[test]
fn the_approximation_error_is_the_share_of_the_trace_left_out() {
    let x = tails(120, 3, 3, 3).x;
    for landmarks in [2, 10, 40] {
        let model =
            Clusterer::kernel_kmeans(2, &Kernel::rbf(0.05)).with("n_landmarks", landmarks).fit(&x);
        assert_eq!(model.n_landmarks(), landmarks as usize);
        let eliminate = |rest: Matrix, pivot: usize| {
            let along = rest.row(pivot);
            Matrix::from_fn(x.n, x.n, |i, j| rest.row(i)[j] - along[i] * along[j] / along[pivot])
        };
        let rest =
            model.landmark_rows().into_iter().fold(pairwise(&x, &x, plain::rbf(0.05)), eliminate);
        let left_out: f64 = (0..x.n).map(|i| rest.row(i)[i]).sum();
        assert_close(model.approximation_error(), left_out / x.n as f64, 1e-7, "error");
    }
}

#[test]
fn a_smooth_kernel_takes_only_the_landmarks_that_its_rank_allows() {
    for (d, gamma) in [(1, 0.05), (2, 1e-3), (3, 1e-5)] {
        let x = tails(500, d, 3, 4).x;
        let clusterer = || Clusterer::kernel_expectile(3, &Kernel::rbf(gamma)).with_init_rows(0..3);
        let (exact, factored) = (clusterer().fit(&x), clusterer().with("n_landmarks", 400).fit(&x));
        assert!(factored.n_landmarks() < 100, "{} at d = {d}", factored.n_landmarks());
        assert_eq!(factored.labels(), exact.labels());
        assert_close(factored.objective(), exact.objective(), 1e-6, "objective");
    }
}
