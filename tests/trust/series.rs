//! Series that cannot be used get a message that names them, and damaged ones do no harm.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use geomexp::ffi::*;
use geomexp::ndarray::{Array2, s};
use geomexp::{LongTable, Params, Remove, Series, SeriesFeatures, Smoother, Smoothing};

use crate::curves::refused;
use crate::saved::reseal;

fn waves() -> Array2<f64> {
    Array2::from_shape_fn((4, 12), |(i, j)| ((i + 1) as f64 * j as f64).sin())
}

fn two<'a>(a: &'a Array2<f64>, b: &'a Array2<f64>) -> Series<'a> {
    Series::new().grid("a", a, None).grid("b", b, None)
}

fn few() -> SeriesFeatures {
    SeriesFeatures::new().n_filters(1)
}

#[test]
fn a_series_that_does_not_suit_the_filters_is_named() {
    let (x, mut short) = (waves(), waves());
    short.slice_mut(s![2.., 8..]).fill(f64::NAN);
    let (learned, words) =
        (few().learn(&two(&x, &x)).unwrap(), "in channel \"b\", curve 2 is too short");
    assert_eq!(refused(few().learn(&two(&x, &short)), words).cell(), Some((2, 0)));
    assert_eq!(refused(learned.apply(&two(&x, &short)), words).cell(), Some((2, 0)));

    let learned = few().learn(&Series::new().grid("", &x, None)).unwrap();
    let apply = |time: fn(f64) -> f64| {
        let t = Vec::from_iter((0..12).map(|j| time(f64::from(j))));
        learned.smooth_long(LongTable { curve: &[0; 12], t: &t, value: &t })
    };
    refused(apply(|j| j / 2.0), "curve 0 is too short for the filters: it lasts 6");
    refused(apply(|j| 3600.0 * j), "curve 0 has its times 3600.0 apart");
    assert!(apply(|j| if j == 11.0 { 1e100 } else { j }).is_ok());

    let uneven = Vec::from_iter((0..12).map(|j| f64::from(j * j)));
    let learned = few().learn(&Series::new().grid("", &x, Some(&uneven))).unwrap();
    refused(learned.smooth_grid(x.slice(s![.., ..10]), None), "give the grid");
}

#[test]
fn channels_that_do_not_match_are_named() {
    let (x, fewer, mut empty) = (waves(), waves().slice_move(s![..3, ..]), waves());
    empty.row_mut(1).fill(f64::NAN);
    let learners: [fn(&Series) -> geomexp::Result<Smoother>; 2] =
        [|series| few().learn(series), |series| Smoothing::new().learn(series)];
    for learn in learners {
        refused(learn(&two(&x, &fewer)), "curve 3 is not in every channel");
        refused(learn(&two(&empty, &x)), "in channel \"a\", curve 1 has no value");
        refused(learn(&Series::new()), "0 channels");
        refused(learn(&Series::new().grid("", x.slice(s![..0, ..]), None)), "no curves");
        let learned = learn(&two(&x, &x)).unwrap();
        refused(learned.smooth_grid(&x, None), "the number of channels is 1; it must be 2");
        refused(learned.apply(&two(&x, &x).grid("b", &x, None)), "exactly one channel \"b\"");
        refused(learned.apply(&Series::new().grid("b", &x, None)), "exactly one channel \"a\"");
    }
    let brief = waves().slice_move(s![.., ..4]);
    refused(Smoothing::new().learn(&two(&x, &brief)), "\"b\", the times run from 1.0 to 4.0");
}

#[test]
fn bad_choices_are_refused() {
    let x = waves();
    let series = two(&x, &x);
    refused(few().n_filters(0).learn(&series), "n_filters is 0");
    refused(few().n_filters(usize::MAX).learn(&series), "from 1 to 16384");
    refused(few().remove(Remove::None).learn(&series), "never see");
    refused(Smoothing::new().align(f64::NAN).learn(&series), "max_shift is NaN");
    let learned = few().learn(&series).unwrap();
    refused(learned.evaluate(&learned.apply(&series).unwrap(), &[1.0], 0), "not curves");
    refused(Params::kmeans(1).smoother(&learned).check().unwrap().fit(&x), "8 features");
    refused(
        Params::kmeans(1).check().unwrap().fit(&x).unwrap().typical_series(&x, 1),
        "only a model",
    );
}

#[test]
fn a_damaged_smoother_is_refused_or_works_without_a_panic() {
    let x = waves();
    let (series, how) = (two(&x, &x), Smoothing::new().n_basis(4).remove(Remove::LevelAndScale));
    for learned in [few().learn(&series), how.align(3.0).learn(&series)] {
        let bytes = learned.unwrap().to_bytes().unwrap();
        for (at, flip) in (0..bytes.len() - 4).flat_map(|at| [(at, 0x01), (at, 0x40)]) {
            let mut changed = bytes.clone();
            changed[at] ^= flip;
            reseal(&mut changed);
            if let Ok(rows) = Smoother::from_bytes(&changed).and_then(|own| own.apply(&series)) {
                assert!(rows.iter().all(|value| value.is_finite()), "byte {at}");
            }
        }
    }
}

#[test]
fn a_failed_c_call_writes_nothing() {
    unsafe extern "C" fn cancel(_: *mut c_void, _: f64) -> geomexp_status {
        1
    }
    let (x, mut data, mut series, mut learned) = (waves(), null_mut(), null_mut(), null_mut());
    let (mut out, mut shifts) = ([7.0; 16], [7.0; 4]);
    // SAFETY: `x` is 4 x 12 and outlives its views, the outputs have their lengths, and each handle is freed once.
    unsafe {
        geomexp_data_new(x.as_ptr().cast(), c"f64".as_ptr(), 4, 12, 12, 1, &raw mut data);
        assert_eq!(geomexp_series_new(null_mut()), GEOMEXP_ERROR_NULL);
        assert_eq!(geomexp_series_new(&raw mut series), GEOMEXP_OK);
        assert_eq!(geomexp_series_add_grid(series, null(), null(), null()), GEOMEXP_ERROR_NULL);
        assert_eq!(geomexp_series_add_grid(series, null(), data, null()), GEOMEXP_OK);
        geomexp_data_free(data);
        let mut learn = |series, remove, progress| {
            geomexp_series_features(series, 1, remove, 0, 0, progress, null_mut(), &raw mut learned)
        };
        assert_eq!(learn(null(), null(), None), GEOMEXP_ERROR_NULL);
        assert_eq!(learn(series, c"trend".as_ptr(), None), GEOMEXP_ERROR_ARGUMENT);
        assert_eq!(learn(series, null(), Some(cancel)), GEOMEXP_ERROR_CANCELLED);
        assert_eq!(learn(series, null(), None), GEOMEXP_OK);
        let mut apply = |progress, len, room| {
            let (rows, own) = (out.as_mut_ptr(), shifts.as_mut_ptr());
            let status = geomexp_smoother_apply(
                learned,
                series,
                0,
                progress,
                null_mut(),
                rows,
                len,
                own,
                room,
            );
            (status, out, shifts)
        };
        assert_eq!(apply(None, 15, 4), (GEOMEXP_ERROR_BUFFER, [7.0; 16], [7.0; 4]));
        assert_eq!(apply(None, 16, 3), (GEOMEXP_ERROR_BUFFER, [7.0; 16], [7.0; 4]));
        assert_eq!(apply(Some(cancel), 16, 4), (GEOMEXP_ERROR_CANCELLED, [7.0; 16], [7.0; 4]));
        let expected =
            few().learn(&Series::new().grid("", &x, None)).unwrap().smooth_grid(&x, None);
        let (status, rows, shifts) = apply(None, 16, 4);
        assert_eq!(
            (status, &rows[..], shifts),
            (GEOMEXP_OK, expected.unwrap().as_slice().unwrap(), [0.0; 4])
        );
        geomexp_smoother_free(learned);
        geomexp_series_free(series);
    }
}
