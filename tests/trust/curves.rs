//! Bad curves get a message that names them; damaged smoothers and cancelled calls do no harm.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use geomexp::ffi::*;
use geomexp::ndarray::{Array1, Array2, array};
use geomexp::{ErrorKind, Kernel, LongTable, Params, Scale, Smoother, Smoothing};

const NAN: f64 = f64::NAN;

fn waves() -> Array2<f64> {
    Array2::from_shape_fn((4, 6), |(i, j)| ((i + 1) as f64 * j as f64).sin())
}

fn learned() -> Smoother {
    Smoothing::new().learn_grid(&waves(), None).unwrap()
}

#[track_caller]
pub fn refused<T>(outcome: geomexp::Result<T>, words: &str) -> geomexp::Error {
    let error = outcome.err().expect("a refusal");
    assert!(error.to_string().contains(words), "no {words:?} in {error}");
    error
}

#[test]
fn a_bad_line_names_its_curve() {
    for (t, value, words, line) in [
        (7.0, 1.0, "curve 1 has a value at time 7.0, outside the range from 1.0 to 6.0", 2),
        (NAN, 1.0, "curve 1 has 1.0 at time NaN", 2),
        (2.0, f64::INFINITY, "curve 1 has inf at time 2.0", 2),
        (2.0, 1e200, "rescale", 2),
        (2.0, NAN, "curve 1 has no value", 0),
    ] {
        let table = LongTable { curve: &[2, 0, 1], t: &[1.0, 6.0, t], value: &[0.0, 0.0, value] };
        assert_eq!(refused(learned().smooth_long(table), words).cell(), Some((1, line)));
        refused(Smoothing::new().range(1.0, 6.0).learn_long(table), words);
    }
    let numbered =
        |curve| learned().smooth_long(LongTable { curve, t: &[1.0; 2], value: &[1.0; 2] });
    refused(numbered(&[0, -1]), "line 1 names curve -1");
    refused(numbered(&[0, i32::MAX - 1]), "curve 1 has no value");
    refused(numbered(&[0]), "1 curve numbers, 2 times");
}

#[test]
fn a_bad_matrix_names_its_curve_and_holes_may_lie_anywhere() {
    let grid = [1.0, 9.0];
    let smooth = |x: Array2<f64>| learned().smooth_grid(&x, Some(&grid));
    assert!(smooth(array![[1.0, NAN]]).is_ok());
    assert_eq!(refused(smooth(array![[1.0, NAN], [1.0, 1.0]]), "outside").cell(), Some((1, 1)));
    refused(smooth(array![[1.0, NAN], [NAN, NAN]]), "curve 1 has no value");
    refused(smooth(array![[f64::NEG_INFINITY, NAN]]), "curve 0 has -inf");
    refused(smooth(array![[1.0]]), "grid has 2 times");
    refused(learned().smooth_grid(&array![[1.0]], None), "give the grid");
    assert_eq!(smooth(Array2::zeros((0, 2))).unwrap().nrows(), 0);
}

#[test]
fn bad_choices_are_refused() {
    let learn = |how: Smoothing| how.learn_grid(&waves(), None);
    refused(learn(Smoothing::new().derivative(3)), "derivative is 3");
    refused(learn(Smoothing::new().n_basis(3)), "n_basis is 3");
    refused(learn(Smoothing::new().n_basis(usize::MAX)), "from 4 to 500");
    refused(learn(Smoothing::new().lambda(NAN)), "lambda is NaN");
    refused(learn(Smoothing::new().range(6.0, 1.0)), "rising range");
    refused(Smoothing::new().learn_grid(&array![[1.0], [2.0]], None), "at one time");
    refused(Smoothing::new().learn_grid(&array![[1.0, NAN], [2.0, NAN]], None), "at one time");
    refused(Smoothing::new().learn_grid(&Array2::<f64>::zeros((0, 3)), None), "no curves");

    let smoother = learned();
    refused(smoother.evaluate(&waves(), &[1.0, 6.1], 0), "times has 6.1 at position 1");
    refused(smoother.evaluate(&array![[1.0]], &[1.0], 0), "6 coefficients");
    refused(smoother.result("knot"), "knots");
    let check = |params: Params| params.smoother(&smoother).check();
    refused(check(Params::kmeans(2).scale(Scale::Standard)), "scale");
    refused(check(Params::kmeans(2).geometry_weights(Array1::ones(6).view())), "own geometry");
    refused(check(Params::kernel_kmeans(2, &Kernel::precomputed())), "precomputed");
    refused(check(Params::kmeans(1)).unwrap().fit(&array![[1.0]]), "6 coefficients");
}

#[test]
fn a_damaged_smoother_is_refused_or_works_without_a_panic() {
    let (bytes, mut x) = (learned().to_bytes().unwrap(), waves());
    x[[0, 2]] = NAN;
    for at in 0..bytes.len() - 4 {
        assert_eq!(Smoother::from_bytes(&bytes[..at]).err().unwrap().kind(), ErrorKind::Format);
        for flip in [0x01, 0x40, 0x80] {
            let mut changed = bytes.clone();
            changed[at] ^= flip;
            assert_eq!(Smoother::from_bytes(&changed).err().unwrap().kind(), ErrorKind::Format);
            let (content, checksum) = changed.split_at_mut(bytes.len() - 4);
            checksum.copy_from_slice(&crc32fast::hash(content).to_le_bytes());
            if let Ok(curves) = Smoother::from_bytes(&changed).and_then(|s| s.smooth_grid(&x, None))
            {
                assert!(curves.iter().all(|value| value.is_finite()), "byte {at}");
            }
        }
    }
}

#[test]
fn a_failed_c_call_writes_nothing() {
    unsafe extern "C" fn cancel(_: *mut c_void, _: f64) -> geomexp_status {
        1
    }
    let (x, mut smoother, mut out) = (waves(), null_mut(), [7.0; 24]);
    // SAFETY: `x` is 4 x 6, `out` has room for as many coefficients, and the handle is freed once.
    unsafe {
        let mut learn = |x, progress| {
            let (grid, range, user) = (null(), null(), null_mut());
            let place = &raw mut smoother;
            let status = geomexp_smoother_from_grid(
                x, 4, 6, grid, 0, 0, -1.0, range, 0, progress, user, place,
            );
            (status, smoother.is_null())
        };
        assert_eq!(learn(null(), None), (GEOMEXP_ERROR_NULL, true));
        assert_eq!(learn(x.as_ptr(), Some(cancel)), (GEOMEXP_ERROR_CANCELLED, true));
        assert_eq!(learn(x.as_ptr(), None), (GEOMEXP_OK, false));
        let mut smooth = |progress, len| {
            let (x, place) = (x.as_ptr(), out.as_mut_ptr());
            (
                geomexp_smooth_grid(smoother, x, 4, 6, null(), 0, progress, null_mut(), place, len),
                out,
            )
        };
        assert_eq!(smooth(None, 23), (GEOMEXP_ERROR_BUFFER, [7.0; 24]));
        assert_eq!(smooth(Some(cancel), 24), (GEOMEXP_ERROR_CANCELLED, [7.0; 24]));
        let expected = learned().smooth_grid(&x, None).unwrap();
        assert_eq!(smooth(None, 24).1, expected.as_slice().unwrap());
        geomexp_smoother_free(smoother);
    }
}
