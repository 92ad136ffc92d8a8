//! Rows of bytes and of half-precision numbers.

use geomexp::ndarray::{Array2, s};
use geomexp::{Element, Half, Kernel, Missing, Params, Scale};

use crate::common::tails;

/// Everything that a fit, its predictions and an update give.
fn answers<T: Element>(params: &Params, x: &Array2<T>) -> Vec<u8> {
    let model = params.clone().check().unwrap().fit(x).unwrap();
    let mut all = model.save().unwrap();
    let few = x.slice(s![..3, ..]);
    let predictions = (model.predict(x), model.predict(few), model.predict_top(few, 2));
    all.extend(format!("{predictions:?} {:?}", model.predict_losses(few)).bytes());
    all.extend(model.update(x.slice(s![..200, ..])).unwrap().save().unwrap());
    all
}

/// A whole number below 2,048 as a half.
fn half(value: u8) -> Half {
    let bits = f32::from(value).to_bits();
    Half(if value == 0 { 0 } else { ((bits >> 13) - ((127 - 15) << 10)) as u16 })
}

#[test]
fn narrow_rows_give_the_bits_of_the_same_values_as_doubles() {
    let rbf = Kernel::rbf(None).unwrap();
    let cases = [
        (Params::kmeans(5), 9000, 11),
        (Params::kmeans(100), 1500, 90),
        (Params::expectile(3), 400, 3),
        (Params::expectile(3).trim(0.1).missing(Missing::Allow).n_init(1), 400, 5),
        (Params::kmeans(3).scale(Scale::Robust).n_components(2), 400, 5),
        (Params::kernel_kmeans(3, &rbf).n_landmarks(10), 300, 4),
        (Params::mixture(2), 300, 3),
    ];
    for (case, (params, n, d)) in cases.iter().enumerate() {
        let bytes = tails(*n, *d, 5, 0).x.view().mapv(|value| (60.0 + 7.0 * value) as u8);
        let expected = answers(params, &bytes.mapv(f64::from));
        assert!(answers(params, &bytes) == expected, "u8, case {case}");
        let by_columns = bytes.t().as_standard_layout().into_owned().reversed_axes();
        assert!(answers(params, &by_columns) == expected, "u8 by columns, case {case}");
        assert!(answers(params, &bytes.mapv(half)) == expected, "f16, case {case}");
        let signed = bytes.mapv(|value| value.wrapping_sub(128).cast_signed());
        assert!(
            answers(params, &signed) == answers(params, &signed.mapv(f64::from)),
            "i8, case {case}"
        );
    }
}

#[test]
fn a_half_that_is_not_finite_is_found() {
    let mut x = Array2::from_shape_fn((40, 2), |(i, j)| half((i + j) as u8));
    let clusterer = Params::kmeans(2).check().unwrap();
    let model = clusterer.fit(&x).unwrap();
    x[(33, 1)] = Half(0xfc00);
    for error in [clusterer.fit(&x).err().unwrap(), model.predict(&x).unwrap_err()] {
        assert!(error.to_string().contains("x has -inf at row 33, column 1"), "{error}");
    }
}
