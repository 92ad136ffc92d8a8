//! The choice of a method for sparse rows, and their telling terms.

use super::*;

#[test]
fn plain_topics_are_found_and_counted_and_one_topic_stays_whole() {
    let x = Csr::topics(300, 600, 3, 40, 0);
    for k in [Some(3), None] {
        let model = fit(&Params::auto(k), x.view());
        assert_eq!(partition(model.labels()), partition(&truth(300, 3)));
        assert_eq!(values(&model, "idf").len(), 600);
        let saved = Model::load(&model.save().unwrap()).unwrap();
        assert_eq!(saved.predict(x.view()).unwrap(), model.labels());
    }
    assert_eq!(fit(&Params::auto(None), Csr::topics(300, 600, 1, 40, 0).view()).n_clusters(), 1);
}

#[test]
fn graphs_meet_the_mixture_where_topics_overlap() {
    let x = Csr::topics(400, 200, 4, 4, 0);
    let model = fit(&Params::auto(4), x.view());
    let fitted = values(&model, "candidates").chunks(5).filter(|own| own[1] == 4.0).count();
    assert!(fitted >= 3, "{fitted}");
    assert_eq!(model.predict(x.view()).unwrap(), model.labels());
}

#[test]
fn terms_are_told_by_their_shares_and_common_columns_as_in_a_table() {
    // Every row has column 3; 7 marks the even rows, 8 a quarter of the odd ones, and the rest nothing.
    let random = &mut Random::new(0);
    let row = |i: usize| {
        let mut cells = vec![(3, 1.0 + random.exponential() + (i % 2) as f64)];
        cells.extend(i.is_multiple_of(2).then_some((7, 50.0)));
        cells.extend((i % 8 == 1).then_some((8, 1.0)));
        cells.push((10 + random.below(90), 1.0));
        cells
    };
    let x = Csr::from_rows(100, (0..400).map(row));
    let model = fit(&Params::kmeans(2).init_rows(&[0, 1]), x.view());
    let names = (0..100).map(|j| format!("w{j}"));
    let sparse = model.describe(x.view().column_names(names), None).unwrap();
    let found = Vec::from_iter(sparse.columns.iter().map(|own| own.name.as_str()));
    assert_eq!(found, ["w7", "w3", "w8"]);
    assert_close(sparse.columns[0].importance, 1.0, 0.01, "importance");
    let rare = &sparse.columns[2].profiles[1];
    assert_eq!((rare.share, rare.contrast), ([0.25, 0.125], 0.25));
    let lines = sparse.highlights();
    assert!(lines[0].contains("(50%): w7 (in 100% against 50%)"), "{lines:?}");

    let dense = model.describe(&x.dense(), None).unwrap();
    let same = dense.columns.iter().find(|own| own.column == 3).unwrap();
    assert_eq!(format!("{:?}", same.profiles), format!("{:?}", sparse.columns[1].profiles));
}

#[test]
fn no_term_tells_clusters_that_ignore_them() {
    let x = Csr::topics(600, 2000, 1, 30, 0);
    let model = fit(&Params::kmeans(3), x.view());
    assert!(model.describe(x.view(), Some(&truth(600, 3))).unwrap().columns.is_empty());
}
