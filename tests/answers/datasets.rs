//! Data in any element type and layout, columns found by name, and the advice that names them.

use crate::common::tails;
use geomexp::ndarray::{Array1, Array2, Axis, array};
use geomexp::*;

const NAMES: [&str; 3] = ["age", "income", "größe"];

/// Whole numbers that a byte holds, in more rows than are copied at a time.
fn counts() -> Array2<f64> {
    tails(600, 3, 2, 0).x.view().mapv(|value| (100.0 + 5.0 * value).round().clamp(0.0, 255.0))
}

#[test]
fn every_element_type_and_a_frame_give_the_model_of_their_values() {
    let (x, weights) = (counts(), Array1::from_shape_fn(600, |i| (i % 3) as i32));
    let (bytes, ints) = (x.mapv(|value| value as u8), x.mapv(|value| value as i32));
    let (longs, singles) = (x.mapv(|value| value as i64), x.mapv(|value| value as f32));
    let frame = Dataset::default().column(bytes.column(0)).column(longs.column(1));
    for params in [Params::kmeans(2), Params::mixture(2)] {
        let clusterer = params.check().unwrap();
        let expected = clusterer.fit_weighted(&x, &weights.mapv(f64::from)).unwrap();
        let widths = silhouette(&x, expected.labels(), None).unwrap();
        let (bytes, ints, longs) =
            (Dataset::new(&bytes), Dataset::new(&ints), Dataset::new(&longs));
        for data in [bytes, ints, longs, frame.clone().column(singles.column(2))] {
            let model = clusterer.fit(data.clone().weights(&weights)).unwrap();
            assert!(model.save().unwrap() == expected.save().unwrap());
            assert_eq!(model.predict_losses(&data).unwrap(), model.predict_losses(&x).unwrap());
            assert_eq!(silhouette(&data, model.labels(), None).unwrap(), widths);
        }
    }
}

#[test]
fn an_integer_that_a_float_would_round_is_kept_beside_floats() {
    let (floats, large) = (array![0_f32], array![16_777_217]);
    let frame = Dataset::default().column(&floats).column(&large);
    let model = Params::kmeans(1).check().unwrap().fit(frame).unwrap();
    assert_eq!(model.centers().unwrap(), array![[0.0, 16_777_217.0]]);
}

#[test]
fn every_call_on_a_model_picks_its_columns_by_name() {
    let x = counts();
    let clusterer = Params::mixture(2).missing(Missing::Allow).check().unwrap();
    let fitted = clusterer.fit(Dataset::new(&x).column_names(NAMES)).unwrap();
    let model = Model::load(&fitted.save().unwrap()).unwrap();
    let mut shuffled = x.select(Axis(1), &[2, 0, 0, 1]);
    shuffled.column_mut(1).fill(f64::INFINITY);
    let new = Dataset::new(&shuffled).column_names(["größe", "id", "age", "income"]);

    let labels = model.labels();
    assert_eq!(model.predict(&new).unwrap(), labels);
    assert_eq!(model.predict_top(&new, 2).unwrap(), model.predict_top(&x, 2).unwrap());
    assert_eq!(model.predict_log_density(&new).unwrap(), model.predict_log_density(&x).unwrap());
    assert_eq!(model.fill_missing(&new).unwrap(), x);
    assert_eq!(model.tail_ratios(&new).unwrap(), model.tail_ratios(&x).unwrap());
    model.check_rows(&new).unwrap();
    let space = Some(&model);
    assert_eq!(silhouette(&new, labels, space).unwrap(), silhouette(&x, labels, space).unwrap());
    let (by_name, by_position) = (model.update(&new).unwrap(), model.update(&x).unwrap());
    assert!(by_name.save().unwrap() == by_position.save().unwrap());
    assert_eq!(by_name.column_names().unwrap(), NAMES);
}

#[test]
fn a_name_that_is_missing_repeated_or_empty_is_reported() {
    for (wanted, names, words) in [
        (&["a", "b"][..], &["b", "c"][..], "no column \"a\""),
        (&["a", "b"], &["b", "a", "b"], "more than one column is named \"b\""),
        (&["a", "a"], &["b", "a"], "more than one column is named \"a\""),
        (&["a", ""], &["", "b", "a"], "column 1 has no name"),
        (&["a", "b"], &["", "", ""], "has 3 columns, but 2"),
    ] {
        let error = match_columns(wanted, names).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(match_columns(&["a", "b"], &["", "b", "", "c", "c", "a"]).unwrap(), [5, 1]);
    assert_eq!(match_columns(&["a", "a", ""], &["a", "a", ""]).unwrap(), [0, 1, 2]);
    assert_eq!(match_columns(&["b", "a"], &["", ""]).unwrap(), [0, 1]);
}

#[test]
fn an_error_about_a_column_gives_the_callers_number_and_name() {
    let mut x = counts();
    let fit = |params: Params, x: &Array2<f64>| {
        params.check().unwrap().fit(Dataset::new(x).column_names(NAMES))
    };
    let model = fit(Params::kmeans(2), &x).unwrap();
    let new = array![[1.0, 2.0, 3.0], [1.0, 2.0, f64::NAN]];
    let error =
        model.predict(Dataset::new(&new).column_names(["größe", "income", "age"])).unwrap_err();
    assert!(error.to_string().contains("row 1, column 2 (\"age\");"), "{error}");
    assert_eq!(error.cell(), Some((1, 2)));

    for (value, params) in [
        (f64::NAN, Params::kmeans(2)),
        (f64::NAN, Params::kmeans(2).missing(Missing::Allow)),
        (1e-200, Params::kmeans(2).scale(Scale::Standard)),
    ] {
        x.column_mut(1).fill(value);
        let error = fit(params, &x).err().unwrap();
        assert!(error.to_string().contains("column 1 (\"income\")"), "{error}");
    }
}

#[test]
fn parts_whose_sizes_disagree_are_refused() {
    let (x, short) = (counts(), array![1.0, 2.0]);
    for (data, words) in [
        (Dataset::default(), "0 rows"),
        (Dataset::new(&x).column(&short), "columns of 600 and of 2 rows"),
        (Dataset::new(&x).weights(&short), "weights has 2 entries"),
        (Dataset::new(&x).column_names(["a"]), "3 columns, but 1 names"),
    ] {
        let error = Params::kmeans(2).check().unwrap().fit(data).err().unwrap();
        assert!(error.kind() == ErrorKind::Shape && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn advice_names_a_column_that_drowns_the_others_and_a_narrow_kernel() {
    // The variances are 1 and 49.
    let x = array![[-1.0, -7.0], [1.0, -7.0], [-1.0, 7.0], [1.0, 7.0]];
    let advice = |params: Params, x: Dataset| params.check().unwrap().fit(x).unwrap().advice();
    let ending = "holds 98.0% of the variance; scale(Scale::Standard) gives the others a say.";
    assert_eq!(advice(Params::kmeans(2), Dataset::new(&x)), [format!("Column 1 {ending}")]);
    let named = Dataset::new(&x).column_names(["a", "{b}"]);
    assert_eq!(advice(Params::kmeans(2), named), [format!("Column \"{{b}}\" {ending}")]);
    assert!(advice(Params::kmeans(2).scale(Scale::Standard), Dataset::new(&x)).is_empty());

    let (x, narrow) = (tails(100, 3, 2, 0).x, Kernel::rbf(Some(1e4)).unwrap());
    let given = advice(Params::kernel_kmeans(2, &narrow), Dataset::new(x.view()));
    assert!(given.len() == 1 && given[0].starts_with("The kernel is too narrow"), "{given:?}");
}
