use super::*;
use crate::common::{partition, plain, rings, tails};
use geomexp::ndarray::{Array1, arr1};
use geomexp::{ColumnType, Dataset, ErrorKind, Method};

fn classes(n: usize, k: usize) -> Vec<i32> {
    (0..n).map(|i| (i % k) as i32).collect()
}

#[test]
fn rings_get_a_graph_in_any_units_with_k_given_or_not() {
    for units in [arr1(&[1.0, 1.0]), arr1(&[1e-3, 1e3])] {
        let x = array(&rings(400, 0).x) * units;
        for k in [Some(2), None] {
            let model = fit(Params::auto(k), &x);
            assert_eq!(
                (model.method(), partition(model.labels())),
                (Method::KernelKMeans, classes(400, 2))
            );
            assert!(model.verdict().unwrap().starts_with("Chose the neighbour graph"));
            let loaded = Model::load(&model.save().unwrap()).unwrap();
            assert_eq!(loaded.predict(&x).unwrap(), model.labels());
            assert_eq!(loaded.verdict(), model.verdict());
        }
    }
}

#[test]
fn clear_clusters_get_the_mixture_itself_though_a_graph_would_follow_the_coins() {
    let mut x = blobs(300, 4, (3, 10.0), 0);
    x.column_mut(3).mapv_inplace(|cell| 50.0 * cell.signum());
    let model = fit(Params::auto(3), &x);
    assert_eq!(partition(model.labels()), classes(300, 3));
    assert_eq!(model.objective(), fit(Params::mixture(3), &x).objective());
    assert_eq!(fit(Params::auto(None), &x).n_clusters(), 3);
    assert_eq!(fit(Params::auto(6).k_min(4), &x).n_clusters(), 4);
}

#[test]
fn graphs_do_not_outvote_the_mixture_by_following_a_category() {
    let (mut x, truth) = (blobs(600, 3, (2, 4.0), 0), classes(600, 2));
    // A coin that has nothing to do with the clusters, and then one that leans with them.
    for lean in [0.0, 0.6] {
        let noise = blobs(600, 1, (1, 0.0), 1);
        (0..600)
            .for_each(|i| x[(i, 2)] = 9.0 * (noise[(i, 0)] + lean * [-1.0, 1.0][i % 2]).signum());
        assert!(
            plain::adjusted_rand_index(fit(Params::auto(2), &x).labels(), &truth) > 0.8,
            "{lean}"
        );
    }
}

#[test]
fn one_population_is_one_cluster() {
    let x = blobs(300, 2, (1, 0.0), 0);
    for x in [x.mapv(f64::exp), x.mapv(f64::round), x.mapv(|cell| cell.max(0.0)), x] {
        assert_eq!(fit(Params::auto(None), &x).n_clusters(), 1);
    }
}

#[test]
fn the_winner_agrees_best_and_no_thread_changes_it() {
    let x = array(&tails(300, 5, 3, 1).x);
    let model = fit(Params::auto(3).n_threads(1), &x);
    assert!(model.save().unwrap() == fit(Params::auto(3).n_threads(3), &x).save().unwrap());
    let table = model.result("candidates").unwrap();
    let rows = Vec::from_iter(table.outer_iter().filter(|row| !row[2].is_nan()));
    let best = rows.iter().map(|row| row[2]).fold(0.0, f64::max);
    assert!(rows.len() > 2 && model.candidate_names().len() == 4);
    let chosen = Vec::from_iter(rows.iter().filter(|row| row[4] == 1.0).map(|row| row[2]));
    assert!(chosen.len() == 1 && best - chosen[0] < 1e-8);
}

#[test]
fn a_graph_takes_holes_levels_and_weights_as_the_mixture_does() {
    let whole = array(&rings(600, 1).x);
    let mut x = holed(&whole, 10);
    x.row_mut(5).fill(f64::NAN);
    let (weights, same) =
        (Array1::from_shape_fn(600, |i| (i % 5) as f64), Array1::<f64>::zeros(600));
    let frame = || Dataset::new(&x).column(&same).levels(2, ColumnType::Unordered, ["only"]);
    let model = Params::auto(2).check().unwrap().fit(frame().weights(&weights)).unwrap();
    assert_eq!(model.predict(frame()).unwrap(), model.labels());
    let of_whole = model.predict(Dataset::new(&whole).column(&same)).unwrap();
    assert_eq!(partition(&of_whole), classes(600, 2));
}

#[test]
fn many_rows_compete_on_a_sample_and_all_get_labels() {
    let sample = rings(11_000, 2);
    let model = fit(Params::auto(2), &array(&sample.x));
    assert_eq!(plain::adjusted_rand_index(model.labels(), &sample.labels), 1.0);
}

#[test]
fn tiny_tables_are_fitted_or_refused_as_by_the_mixture() {
    for n in 1..8 {
        let x = blobs(n, 2, (1, 0.0), 3);
        assert_eq!(fit(Params::auto(n.min(3)), &x).labels().len(), n);
        assert!(fit(Params::auto(None), &x).n_clusters() <= n);
        let refused = Params::auto(n + 1).check().unwrap().fit(&x).err().unwrap();
        assert_eq!(refused.kind(), ErrorKind::TooFewRows);
    }
}
