//! The expectile loss as a function of its own.

use crate::common::*;
use geomexp::ffi::*;
use std::ptr::null;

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
