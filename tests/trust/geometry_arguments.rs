//! The C functions that take a geometry beside their data.

use crate::common::*;
use geomexp::ffi::*;
use std::ptr::null;

type Formula = fn(&[f64], &[f64]) -> f64;

#[test]
fn the_loss_function_follows_its_definition_in_each_geometry() {
    let (x, center, index) =
        (tails(21, 2, 2, 8).x, Matrix::one_row(&[0.5, -1.0]), Matrix::one_row(&[0.2, -0.1]));
    let losses = |weights: *const f64, gram: *const f64| {
        // SAFETY: each array has the size that d = 2 calls for, or is NULL where that is allowed.
        filled(x.n, |out, len| unsafe {
            geomexp_expectile_loss(
                x.ptr(),
                x.n,
                2,
                center.ptr(),
                index.ptr(),
                weights,
                gram,
                out,
                len,
            )
        })
    };
    let (weights, gram) = ([4.0, 9.0], [5.0, 3.0, 3.0, 9.0]);
    for (actual, map) in [
        (losses(null(), null()), [[1.0, 0.0], [0.0, 1.0]]),
        (losses(weights.as_ptr(), null()), [[2.0, 0.0], [0.0, 3.0]]),
        (losses(null(), gram.as_ptr()), [[2.0, 1.0], [0.0, 3.0]]),
    ] {
        let map = Matrix::from_rows(&map);
        let expected =
            plain::expectile_losses(&x.times(&map), &center.times(&map), &index.times(&map));
        assert_all_close(&actual.unwrap(), &expected.values, 1e-13, "losses");
    }
    assert!(losses(weights.as_ptr(), gram.as_ptr()).unwrap_err().message.contains("geometry_gram"));
    assert_refused(
        losses([100.0, 1.0].as_ptr(), null()),
        GEOMEXP_ERROR_ARGUMENT,
        &["index", "norm"],
    );
}

#[test]
fn a_geometry_defines_what_the_kernel_sees() {
    let mut random = Random::new(2);
    let (x, y) = (random.normals(9, 2), random.normals(5, 2));
    let (weights, gram) = ([4.0, 9.0], [5.0, 3.0, 3.0, 9.0]);
    let geometries = [
        (weights.as_ptr(), null(), [[2.0, 0.0], [0.0, 3.0]]),
        (null(), gram.as_ptr(), [[2.0, 1.0], [0.0, 3.0]]),
    ];
    for (weights, gram, map) in geometries {
        let map = Matrix::from_rows(&map);
        let (square, rbf): (Formula, Formula) =
            (|a, b| (plain::dot(a, b) + 1.0).powi(2), |a, b| plain::rbf(0.3)(a, b));
        for (kernel, formula) in [(Kernel::polynomial(2, 1.0), square), (Kernel::rbf(0.3), rbf)] {
            // SAFETY: each array has the size that d = 2 calls for, or is NULL where that is allowed.
            let values = filled(45, |out, len| unsafe {
                geomexp_kernel_matrix_geometry(
                    kernel.raw,
                    x.ptr(),
                    9,
                    y.ptr(),
                    5,
                    2,
                    weights,
                    gram,
                    out,
                    len,
                )
            });
            assert_all_close(
                &values.unwrap(),
                &plain::pairwise(&x.times(&map), &y.times(&map), formula).values,
                1e-10,
                "values",
            );
        }
    }
}
