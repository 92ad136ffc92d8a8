//! In a round cluster every index is almost equally good, so the objective has a flat valley.

use crate::common::*;

/// Unit Gaussians, far apart on the axes. Row i is of class i mod k.
fn round(n: usize, d: usize, k: usize) -> Matrix {
    let mut random = Random::new(n as u64);
    Matrix::from_fn(n, d, |i, j| random.normal() + if j == i % k { 20.0 } else { 0.0 })
}

#[test]
fn the_default_fit_ends_soon_and_near_the_end_of_the_valley() {
    for (n, d, k) in [(60_000, 10, 8), (20_000, 30, 10), (6000, 100, 4), (3000, 20, 5), (600, 5, 3)]
    {
        let x = round(n, d, k);
        let default = Clusterer::expectile(k).fit(&x);
        let end = Clusterer::expectile(k).with("rtol", 1e-13).fit(&x);
        assert!(default.converged() && end.converged(), "{n} x {d}");
        assert!(default.n_iter() <= 40, "{n} x {d}: {} iterations", default.n_iter());
        assert_close(default.objective(), end.objective(), 5e-4, "objective");
    }
}

#[test]
fn kernel_fits_end_soon_too() {
    let x = round(900, 12, 3);
    let method = Method { loss: Loss::Expectile, engine: Engine::ExactKernel };
    let gram = x.times(&x.transposed());
    let default = method.using(3, &Kernel::precomputed()).fit(&gram);
    assert!(default.converged() && default.n_iter() <= 40, "{}", default.n_iter());
    let end = Clusterer::expectile(3).with("rtol", 1e-13).fit(&x);
    assert_close(default.objective(), end.objective(), 5e-4, "objective");
}

#[test]
fn a_tight_tolerance_reaches_a_stationary_point() {
    let (x, radius) = (round(20_000, 10, 4), 0.5);
    let model = Clusterer::expectile(4).with("index_radius", radius).with("rtol", 1e-14).fit(&x);
    assert!(model.converged() && model.n_iter() <= 150, "{}", model.n_iter());
    let (labels, centers, indices) = (model.labels(), model.centers(), model.indices());
    for j in 0..4 {
        // The means of the loss's gradients in the centre and in the index, but for a factor.
        let (mut slope, mut skew, index) = ([0.0; 10], [0.0; 10], indices.row(j));
        for i in (0..x.n).filter(|&i| labels[i] == j as i32) {
            let t = plain::difference(x.row(i), centers.row(j));
            let (d, p) = (plain::dot(&t, &t).sqrt(), plain::dot(index, &t));
            for c in 0..10 {
                slope[c] += ((2.0 + p / d) * t[c] + d * index[c]) / 5000.0;
                skew[c] += d * t[c] / 5000.0;
            }
        }
        let length = plain::dot(&skew, &skew).sqrt();
        assert!(slope.iter().all(|slope| slope.abs() < 1e-5), "{slope:?}");
        assert!((0..10).all(|c| (index[c] + radius * skew[c] / length).abs() < 1e-5));
    }
}
