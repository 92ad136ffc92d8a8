//! What every method does with levels.

use geomexp::ndarray::{Axis, array, s};

use super::*;
use crate::common::assert_all_close;

#[test]
fn the_coding_of_levels_and_the_threads_change_no_bit() {
    for (n, k) in [(200, 3), (6000, 2)] {
        let x = cells(n, 0);
        let mut turned = x.clone();
        turned.column_mut(1).mapv_inplace(|code| 3.0 - code);
        turned.column_mut(2).mapv_inplace(|code| (code + 1.0) % 4.0);
        let other = customers(&turned)
            .levels(1, Unordered, ["unused", "gold", "free", "basic"])
            .levels(2, Unordered, ["Oslo", "Aix", "Bonn", "Köln"]);
        for params in methods(k) {
            let model = fit(params.clone().n_threads(1), &customers(&x));
            assert!(fit(params.n_threads(3), &other).row_losses() == model.row_losses());
            let loaded = Model::load(&model.save().unwrap()).unwrap();
            assert!(loaded.predict_losses(&other).unwrap() == model.predict_losses(&x).unwrap());
            assert_eq!(loaded.predict(&other).unwrap(), model.labels());
            assert_eq!(loaded.levels(2).unwrap(), TOWNS);
        }
    }
}

#[test]
fn an_unseen_level_fails_no_batch_and_is_counted() {
    let x = cells(200, 1);
    let new = customers(&x).levels(2, Unordered, ["Aix", "Rome", "Köln", "Riga"]);
    let mut holed = x.clone();
    holed.column_mut(2).mapv_inplace(|code| if code % 2.0 == 1.0 { -1.0 } else { code });
    let count = holed.column(2).iter().filter(|&&code| code < 0.0).count();
    for params in methods(2) {
        let model = fit(params, &customers(&x));
        assert_eq!(model.count_unseen_levels(&new).unwrap(), [0, 0, count, 0, 0, 0]);
        assert!(alternates(&model.predict(&new).unwrap()));
        assert!(alternates(model.update(&new).unwrap().labels()));
        if model.method() == Method::Mixture {
            assert_eq!(model.count_unseen_levels(customers(&holed)).unwrap(), [0; 6]);
            let losses = model.predict_losses(customers(&holed)).unwrap();
            assert_eq!(model.predict_losses(&new).unwrap(), losses);
        }
    }
    let strict = fit(Params::mixture(2).missing(Missing::Error), &customers(&x));
    assert_refused(strict.predict(&new), &["\"town\"", "did not see"]);
}

#[test]
fn a_level_only_in_rows_of_no_weight_is_unseen() {
    let x = cells(200, 2);
    let weights = x.column(2).mapv(|town| f64::from(town != 1.0));
    for params in methods(2) {
        let model = fit(params, &customers(&x).weights(&weights));
        assert_eq!(model.levels(2).unwrap(), ["Aix", "Köln", "Oslo"]);
        assert_eq!(values(&model, "level_codes")[3..6], [0.0, 2.0, 3.0]);
        assert_eq!(model.predict(&x).unwrap(), model.labels());
    }
}

#[test]
fn numbers_and_names_that_spell_them_are_one_level() {
    let (codes, numbers) = (array![[0], [1], [2], [0], [1], [2]], array![[7], [1], [20]]);
    let named = Dataset::new(&codes).levels(0, Unordered, ["7", "TRUE", "2e1"]);
    let by_value = Dataset::new(&numbers).column_type(0, Unordered);
    for (old, new) in [(&named, &by_value), (&by_value, &named)] {
        let model = fit(Params::kmeans(3), old);
        assert_eq!(model.predict(new).unwrap()[..3], model.labels()[..3]);
    }
}

#[test]
fn a_hole_gets_its_clusters_level() {
    let whole = cells(300, 3);
    let mut x = whole.clone();
    x.slice_mut(s![..20, 1..5]).fill(f64::NAN);
    for params in [Params::mixture(2), Params::kmeans(2), Params::expectile(2).n_components(3)] {
        let model = fit(params.missing(Missing::Allow), &customers(&x));
        let filled = model.fill_missing(customers(&x)).unwrap();
        assert_eq!(filled.slice(s![20.., ..]), whole.slice(s![20.., ..]));
        assert!(filled.column(2).iter().chain(filled.column(3)).all(|code| code.fract() == 0.0));
        for i in 0..20 {
            assert_eq!((filled[[i, 1]] == 2.0, filled[[i, 4]]), (i % 2 == 1, (i % 2) as f64));
        }
    }
}

#[test]
fn shares_are_those_of_all_batches() {
    let x = cells(400, 4);
    let (first, second) = (x.slice(s![..100, ..]).to_owned(), x.slice(s![100.., ..]).to_owned());
    for params in methods(2) {
        let model = fit(params, &customers(&first)).update(customers(&second)).unwrap();
        let even = x.select(Axis(0), &Vec::from_iter((0..400).step_by(2)));
        let share = |town: usize| even.column(2).iter().filter(|&&own| own == town as f64).count();
        let shares = model.result("level_shares").unwrap();
        let own = Vec::from_iter((3..7).map(|at| shares[[model.labels()[0] as usize, at]]));
        assert_all_close(
            &own,
            &[0, 1, 2, 3].map(|town| share(town) as f64 / 200.0),
            1e-12,
            "towns",
        );
    }
}

#[test]
fn measures_and_sweeps_take_a_frame() {
    let x = cells(120, 5);
    for params in [Params::mixture(2), Params::kmeans(2)] {
        let clusterer = params.check().unwrap();
        let sweep = clusterer.sweep_k(customers(&x), &[2, 3, 4], Measures::none().silhouette());
        assert_eq!(suggested_k(&sweep.unwrap()).unwrap().0, 2);
        assert_eq!(clusterer.stability(customers(&x), None, 3, 0.8).unwrap(), 1.0);
    }
    assert_refused(silhouette(customers(&x), &[0; 120], None), &["\"plan\"", "numbers are needed"]);
}

#[test]
fn what_cannot_be_a_category_is_refused_by_name() {
    let clusterer = Params::mixture(2).check().unwrap();
    let x = cells(100, 6);
    let refused = |data: Dataset, words: &[&str]| assert_refused(clusterer.fit(data), words);
    refused(
        customers(&x).column_type(0, Unordered),
        &["\"spend\"", "100 different", "leave it out"],
    );
    refused(customers(&x).column_type(0, Count), &["\"spend\"", "row 0", "whole number"]);
    refused(customers(&x).column_type(2, Binary), &["\"town\"", "more than two"]);
    refused(customers(&x).levels(2, Unordered, PLANS), &["\"town\"", "3 levels"]);
    refused(customers(&x).levels(1, Unordered, ["a", "b", "a"]), &["\"plan\"", "twice"]);
    refused(customers(&x).levels(1, Date, PLANS), &["\"plan\"", "cannot be date"]);
    refused(customers(&x).column_type(6, Count), &["column 6"]);
    let many = Array2::from_shape_fn((30_000, 1), |(i, _)| (i % 10_001) as f64);
    refused(Dataset::new(&many).column_type(0, Unordered), &["limit of 10000"]);

    let model = clusterer.fit(customers(&x).column_type(0, DateTime)).unwrap();
    assert!(model.predict(customers(&x).column_type(0, Date)).is_ok());
    for kind in [Duration, Continuous] {
        assert_refused(model.predict(customers(&x).column_type(0, kind)), &["\"spend\"", "dates"]);
    }
    let gram = Array2::eye(6);
    let mixing = Params::kmeans(2).geometry_gram(gram.view()).check().unwrap();
    assert_refused(mixing.fit(customers(&x)), &["geometry_gram", "categories"]);
}
