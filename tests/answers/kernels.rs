//! Kernel matrices against their formulas.

use crate::common::plain::{dot, pairwise, squared_distance};
use crate::common::*;

type Formula = fn(&[f64], &[f64]) -> f64;

fn distance(a: &[f64], b: &[f64]) -> f64 {
    squared_distance(a, b).sqrt()
}

/// Matérn at nu = order + 1/2 and lengthscale 3, where the Bessel function is a finite sum.
fn half_integer_matern(order: u32, a: &[f64], b: &[f64]) -> f64 {
    let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
    let z = f64::from(2 * order + 1).sqrt() * distance(a, b) / 3.0;
    let term = |i| {
        factorial(order + i) / (factorial(i) * factorial(order - i))
            * (2.0 * z).powi((order - i) as i32)
    };
    (-z).exp() * factorial(order) / factorial(2 * order) * (0..=order).map(term).sum::<f64>()
}

pub fn formulas() -> Vec<(Kernel, Formula)> {
    vec![
        (Kernel::linear(), dot),
        (Kernel::rbf(0.05), |a, b| plain::rbf(0.05)(a, b)),
        (Kernel::polynomial(3, 1.0), |a, b| (dot(a, b) + 1.0).powi(3)),
        (Kernel::matern(0.5, 3.0), |a, b| half_integer_matern(0, a, b)),
        (Kernel::matern(1.5, 3.0), |a, b| half_integer_matern(1, a, b)),
        (Kernel::matern(2.5, 3.0), |a, b| half_integer_matern(2, a, b)),
        (Kernel::matern(3.5, 3.0), |a, b| half_integer_matern(3, a, b)),
        (Kernel::matern(40.5, 3.0), |a, b| half_integer_matern(40, a, b)),
        (Kernel::matern(f64::INFINITY, 3.0), |a, b| plain::rbf(1.0 / 18.0)(a, b)),
    ]
}

pub fn assert_matrices_follow_their_formulas() {
    let mut random = Random::new(0);
    for (n_x, n_y, d) in [(1, 1, 1), (7, 33, 2), (65, 3, 9), (17, 130, 31), (150, 41, 4)] {
        let (x, y) = (random.normals(n_x, d), random.normals(n_y, d));
        for (number, (kernel, formula)) in formulas().into_iter().enumerate() {
            let what = format!("kernel {number}, {n_x} x {n_y} x {d}");
            let (gram, cross) =
                (kernel.matrix(&x, None).unwrap(), kernel.matrix(&x, Some(&y)).unwrap());
            assert_all_close(&gram.values, &pairwise(&x, &x, formula).values, 1e-10, &what);
            assert_all_close(&cross.values, &pairwise(&x, &y, formula).values, 1e-10, &what);
            assert_eq!(gram, gram.transposed(), "{what}");
        }
    }
}

#[test]
fn close_rows_far_from_the_origin_keep_their_distance() {
    let mut random = Random::new(1);
    let x = Matrix::from_fn(40, 12, |i, _| [1e9, -1e9][i % 2] + random.normal());
    for (kernel, formula) in formulas().into_iter().skip(3).take(4) {
        assert_all_close(
            &kernel.matrix(&x, None).unwrap().values,
            &pairwise(&x, &x, formula).values,
            1e-10,
            "Matérn",
        );
    }
}

#[test]
fn matern_falls_from_one_to_zero_for_any_nu() {
    let distances = Matrix::from_fn(1101, 1, |i, _| 10f64.powf((i as f64 - 600.0) / 4.0));
    for nu in [1e-300, 1e-9, 0.01, 0.5, 1.0, 1.0 + 1e-12, 7.3, 170.0, 200.0, 1e4, 1e12, 1e300] {
        let values = Kernel::matern(nu, 1.0)
            .matrix(&Matrix::column(&[0.0]), Some(&distances))
            .unwrap()
            .values;
        assert!(values.iter().all(|value| (0.0..=1.0).contains(value)), "nu = {nu}");
        assert!(values.is_sorted_by(|a, b| a + 1e-10 >= *b), "nu = {nu}");
        assert!(values[1100] < 1e-100, "nu = {nu}");
        // The gap to the Gaussian limit is under 1 / nu.
        assert!(
            (values[600] - (-0.5f64).exp()).abs() < 1.0 / nu + 1e-10,
            "nu = {nu}: {}",
            values[600]
        );
    }
}

#[test]
fn the_median_rule_uses_the_median_distance() {
    for (n, tolerance) in [(6, 1e-14), (8, 1e-14), (101, 1e-14), (1500, 0.05)] {
        // Sorted by size, so that the first rows are no fair sample.
        let mut random = Random::new(3);
        let x = Matrix::from_fn(n, 3, |i, _| random.normal() * (1 + i) as f64);
        let pairs = (0..n).flat_map(|i| (0..i).map(move |j| (i, j)));
        let distances = sorted(&Vec::from_iter(pairs.map(|(i, j)| distance(x.row(i), x.row(j)))));
        let expected =
            (distances[(distances.len() - 1) / 2] + distances[distances.len() / 2]) / 2.0;
        let median = geomexp::median_distance(x.view()).unwrap();
        assert_close(median, expected, tolerance, "median");
        let values = Kernel::rbf_median().matrix(&x, Some(&x.select(0..2))).unwrap().values;
        assert_all_close(
            &values,
            &pairwise(&x, &x.select(0..2), plain::rbf(0.5 / median.powi(2))).values,
            1e-12,
            "RBF",
        );
    }
}
