//! `f32` input.

use crate::brute_force::{SHAPES, data};
use crate::common::*;

#[test]
fn f32_rows_give_the_fit_of_the_same_values_in_f64() {
    let assert_same = |clusterer: Clusterer, x: &Matrix, weights: Option<&[f64]>, what: &str| {
        let x = x.map(|value| f64::from(value as f32));
        let clusterer = clusterer.with("n_init", 1).with("n_refine", 1).with("max_iter", 10);
        let (single, double) =
            (clusterer.try_fit_f32(&x, weights).unwrap(), clusterer.try_fit(&x, weights).unwrap());
        assert!(single.labels() == double.labels(), "{what}");
        assert_close(single.objective(), double.objective(), 1e-12, what);
        assert_all_close(&single.centers().values, &double.centers().values, 1e-10, what);
        assert!(double.try_predict_f32(&x).unwrap() == double.labels(), "{what}");
    };
    for shape in SHAPES {
        // The squares of the last two are out of the range of `f32`.
        for (kind, scale) in [("grid", 1.0), ("outliers", 1.0), ("tails", 1e30), ("tails", 1e-30)] {
            let (x, what) = (
                data(kind, shape).map(|value| value * scale),
                format!("{kind} {shape:?} at {scale:e}"),
            );
            assert_same(Clusterer::kmeans(shape.2), &x, None, &what);
            assert_same(Clusterer::expectile(shape.2), &x, None, &what);
        }
    }
    let x = tails(200, 3, 3, 0).x;
    let weights: Vec<_> = (0..200).map(|i| f64::from(i % 3)).collect();
    for method in Method::all() {
        let geometry = Matrix::one_row(&[0.3, 1.0, 2.0]);
        assert_same(method.rbf(3), &x, Some(&weights), &format!("{method:?}"));
        assert_same(
            method.rbf(3).with("geometry_weights", &geometry),
            &x,
            None,
            &format!("{method:?}"),
        );
    }
}
