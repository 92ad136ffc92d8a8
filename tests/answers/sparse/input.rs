//! Sparse matrices as callers hold them, and what is refused.

use geomexp::{Dataset, Kernel, Missing};

use super::*;

#[test]
fn every_form_of_one_matrix_gives_the_same_bits() {
    let (x, random) = (Csr::topics(80, 140, 3, 15, 0), &mut Random::new(1));
    let saved = |x: Dataset| fit(&cosine(3).scale(Scale::Tfidf), x).save().unwrap();
    let expected = saved(x.view());

    let untidy = (0..80).map(|i| {
        let mut cells = Vec::from_iter(
            x.row(i).into_iter().rev().flat_map(|(j, value)| [(j, value + 2.0), (j, -2.0)]),
        );
        cells.extend([(random.below(140), 0.0), (139, 5.0), (139, -5.0)]);
        cells
    });
    assert!(saved(Csr::from_rows(140, untidy).view()) == expected);
    let with_zeros = (0..80).map(|i| x.dense().row(i).iter().copied().enumerate().collect());
    assert!(saved(Csr::from_rows(140, with_zeros).view()) == expected);

    let turned = Csr::of(&x.dense().reversed_axes());
    assert!(
        saved(Dataset::sparse_columns(x.shape, &turned.offsets, &turned.columns, &turned.values))
            == expected
    );

    // The rows start some way into the arrays.
    let offsets = Vec::from_iter(x.offsets.iter().map(|&own| own as usize + 1));
    let columns = Vec::from_iter([-7].iter().chain(&x.columns).map(|&own| i64::from(own)));
    let bytes = Vec::from_iter([0.0].iter().chain(&x.values).map(|&own| own as u8));
    assert!(saved(Dataset::sparse_rows(x.shape, &offsets, &columns, &bytes)) == expected);
}

#[test]
fn columns_are_picked_by_name() {
    let (x, names) = (Csr::topics(60, 9, 3, 8, 0), || (0..9).map(|j| format!("word {j}")));
    let model = fit(&cosine(3), x.view().column_names(names()));
    let others = (0..60).map(|i| {
        x.row(i).into_iter().map(|(j, value)| (8 - j, value)).chain([(9, 99.0)]).collect()
    });
    let others = Csr::from_rows(10, others);
    let others = others.view().column_names(names().rev().chain(["new".to_owned()]));
    assert_eq!(model.predict_losses(others).unwrap(), model.predict_losses(x.view()).unwrap());
}

#[test]
fn a_fault_names_its_row() {
    let clusterer = Params::kmeans(1).check().unwrap();
    let fit = |offsets: &[i64], columns: &[i64], values: &[f64]| {
        clusterer.fit(Dataset::sparse_rows((3, 4), offsets, columns, values))
    };
    let (ones, wrong) = (&[1.0; 3], ErrorKind::Argument);
    assert_fails(fit(&[0, 1, 2, 3], &[0, 4, 1], ones), wrong, "row 1 of x has a value in column 4");
    assert_fails(
        fit(&[0, 1, 2, 3], &[0, 1, -1], ones),
        wrong,
        "row 2 of x has a value in column -1",
    );
    assert_fails(
        fit(&[0, 1, 2, 3], &[1 << 32, 1, 2], ones),
        wrong,
        "row 0 of x has a value in column 4294967296",
    );
    assert_fails(fit(&[0, 2, 1, 3], &[0, 1, 2], ones), wrong, "fall from 2 to 1 at row 1");
    assert_fails(fit(&[0, 1, 2, 4], &[0, 1, 2], ones), wrong, "reach 4 at row 2");
    assert_fails(fit(&[0, 1, 3], &[0, 1, 2], ones), ErrorKind::Shape, "3 offsets");
    assert_fails(fit(&[0, 1, 2, 2], &[0, 1], ones), ErrorKind::Shape, "2 indices, but 3 values");
    assert_fails(
        fit(&[0, 1, 2, 3], &[0, 3, 2], &[1.0, f64::NAN, 1.0]),
        ErrorKind::NotFinite,
        "row 1, column 3",
    );
}

#[test]
fn what_would_fill_in_the_zeros_is_refused_with_the_reason() {
    let (x, gram) = (Csr::topics(30, 6, 2, 3, 0), Array2::eye(6));
    for (params, reason) in [
        (Params::kmeans(2).scale(Scale::Standard), "moves each column's 0"),
        (Params::kmeans(2).geometry_gram(gram.view()), "mixes every column"),
        (Params::mixture(2), "set n_components"),
        (Params::kernel_kmeans(2, &Kernel::linear()), "set n_components"),
        (Params::expectile(2).index_callback(|_| true), "callback is shown all rows"),
    ] {
        let clusterer = params.check().unwrap();
        assert_fails(clusterer.fit(x.view()), ErrorKind::Unsupported, reason);
        let model = clusterer.fit(&x.dense()).unwrap();
        match model.predict(x.view()) {
            Ok(labels) => assert_eq!(labels, model.labels()),
            refused => {
                assert_fails(refused, ErrorKind::Unsupported, "never made dense");
                assert_fails(model.score(x.view()), ErrorKind::Unsupported, "never made dense");
                assert_fails(model.update(x.view()), ErrorKind::Unsupported, "");
            }
        }
    }
    assert_fails(
        cosine(2).missing(Missing::Allow).check(),
        ErrorKind::Option,
        "holes has no length",
    );
}
