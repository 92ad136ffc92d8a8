//! A sparse matrix gives what its dense copy gives.

use geomexp::ndarray::Array1;
use geomexp::{Kernel, davies_bouldin, silhouette};

use super::*;

#[track_caller]
fn assert_same(sparse: &Model, dense: &Model, x: &Csr, what: &str) {
    // A row of no weight may share no column with any centre, and then has the cosine 0 with each.
    let centers = dense.centers().unwrap();
    let is_cosine = dense.result("spherical").is_ok_and(|flag| flag.sum() > 0.0);
    let is_tied =
        |i: usize| is_cosine && x.row(i).iter().all(|cell| centers.column(cell.0).sum() == 0.0);
    for i in (0..x.shape.0).filter(|&i| !is_tied(i)) {
        assert_eq!(sparse.labels()[i], dense.labels()[i], "{what}: row {i}");
    }
    for name in ["objective", "centers", "indices", "row_losses", "cluster_means", "cluster_sds"] {
        assert_all_close(
            &values(sparse, name),
            &values(dense, name),
            1e-9,
            &format!("{what}: {name}"),
        );
    }
}

#[test]
fn fits_predictions_and_updates_from_one_start() {
    let random = &mut Random::new(0);
    // Most of these share no column with any first centre, so rounding alone decides where they go.
    let mut short = Csr::topics(200, 301, 4, 3, 1);
    short.values.fill_with(|| random.exponential());
    let short = Csr::of(&unit_rows(&short.dense()));
    let mut far = Csr::topics(150, 22, 4, 6, 2).dense();
    far.column_mut(3).mapv_inplace(|value| value + 1e5);
    for (name, x) in
        [("counts", Csr::topics(200, 150, 4, 12, 0)), ("short", short), ("far", Csr::of(&far))]
    {
        let (dense, stretch) = (x.dense(), Array1::linspace(1.0, 2.0, x.shape.1));
        let weights = Vec::from_iter((0..x.shape.0).map(|i| (1 + i * i % 5) as f64 % 5.0));
        let mut all =
            vec![Params::kmeans(4), Params::kmeans(4).trim(0.1), Params::expectile(4).max_iter(4)];
        if name != "far" {
            all.extend([
                cosine(4),
                Params::kmeans(4).scale(Scale::Tfidf),
                Params::expectile(4)
                    .scale(Scale::Tfidf)
                    .metric(Metric::Cosine)
                    .trim(0.1)
                    .max_iter(4),
                Params::kmeans(4).geometry_weights(stretch.view()),
            ]);
        }
        for (number, params) in all.into_iter().enumerate() {
            let (what, params) = (&format!("{name} {number}"), params.init_rows(&[0, 1, 6, 11]));
            let clusterer = params.check().unwrap();
            let a = clusterer.fit_weighted(x.view(), &weights).unwrap();
            let b = clusterer.fit_weighted(&dense, &weights).unwrap();
            assert_same(&a, &b, &x, what);
            let saved = Model::load(&a.save().unwrap()).unwrap();
            assert_eq!(saved.predict(x.view()).unwrap(), a.labels(), "{what}");
            assert_eq!(saved.predict(&dense).unwrap(), a.labels(), "{what}");
            let [top, plain] =
                [a.predict_top(x.view(), 3), a.predict_top(&dense, 3)].map(Result::unwrap);
            assert_eq!(top.0.column(0), plain.0.column(0), "{what}");
            assert_all_close(top.1.as_slice().unwrap(), plain.1.as_slice().unwrap(), 1e-9, what);
            assert_close(a.score(x.view()).unwrap(), a.score(&dense).unwrap(), 1e-6, what);
            // Too small a share of the weight to set off a regrouping.
            let batch = x.select(0..20);
            let (a, b) = (a.update(batch.view()).unwrap(), b.update(&batch.dense()).unwrap());
            assert_same(&a, &b, &batch, what);
        }
    }
}

#[test]
fn measures_of_a_partition() {
    let (x, labels) = (Csr::topics(300, 150, 3, 10, 0), truth(300, 3));
    let (dense, model) = (x.dense(), fit(&Params::kmeans(3).scale(Scale::Tfidf), x.view()));
    for space in [None, Some(&model)] {
        let widths = [silhouette(x.view(), &labels, space), silhouette(&dense, &labels, space)];
        let [sparse, plain] = widths.map(|own| own.unwrap().to_vec());
        assert_all_close(&sparse, &plain, 1e-10, "silhouette");
        let [sparse, plain] =
            [davies_bouldin(x.view(), &labels, space), davies_bouldin(&dense, &labels, space)];
        assert_close(sparse.unwrap(), plain.unwrap(), 1e-10, "Davies-Bouldin");
    }
    let [sparse, plain] = [model.tail_ratios(x.view()), model.tail_ratios(&dense)];
    assert_all_close(&sparse.unwrap().to_vec(), &plain.unwrap().to_vec(), 1e-10, "tail ratios");
    model.check_rows(x.view()).unwrap();
}

#[test]
fn components_carry_sparse_rows_to_every_method() {
    // Narrow rows; then fewer rows than columns, and more.
    for (n, d) in [(150, 60), (150, 300), (330, 240)] {
        let x = Csr::topics(n, d, 3, 40, 0);
        let (dense, rbf) = (x.dense(), Kernel::rbf(None).unwrap());
        for params in [cosine(3), Params::mixture(3), Params::kernel_kmeans(3, &rbf)] {
            let params = params.scale(Scale::Tfidf).n_components(2);
            let (a, b) = (fit(&params, x.view()), fit(&params, &dense));
            assert_eq!(partition(a.labels()), truth(n, 3));
            assert_eq!(a.predict(x.view()).unwrap(), a.labels());
            for name in ["components", "variance_shares", "objective"] {
                assert_all_close(&values(&a, name), &values(&b, name), 1e-6, name);
            }
        }
    }
}

#[test]
fn tfidf_is_that_of_scikit_learn() {
    // The example in its user guide.
    let counts = [[3, 0, 1], [2, 0, 0], [3, 0, 0], [4, 0, 0], [3, 2, 0], [3, 0, 2]];
    let x = Csr::of(&Array2::from_shape_fn((6, 3), |(i, j)| counts[i][j].into()));
    let model = fit(&Params::kmeans(2).scale(Scale::Tfidf), x.view());
    assert_all_close(
        &values(&model, "idf"),
        &[1.0, 1.0 + 3.5_f64.ln(), 1.0 + (7.0_f64 / 3.0).ln()],
        1e-15,
        "idf",
    );
    let first = model.transform(&x.dense()).unwrap().row(0).to_vec();
    assert_all_close(&first, &[0.85151335, 0.0, 0.52433293], 1e-8, "the first row");

    let again = Params::kmeans(2).scale(Scale::Tfidf).init_centers(model.centers().unwrap().view());
    assert_close(
        fit(&again.max_iter(1), x.view()).objective(),
        model.objective(),
        1e-12,
        "from its centres",
    );
}
