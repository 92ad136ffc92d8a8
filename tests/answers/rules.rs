//! The caller's rules for ties and for empty clusters.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use geomexp::ndarray::{Array2, ArrayView2, Axis, array};
use geomexp::{
    EmptyCluster, EmptyClusterState, ErrorKind, Kernel, Missing, Model, Params, Result, Scale,
    Solver, TieBreak,
};

use crate::common::{assert_all_close, assert_close, tails};

fn fit(params: Params, x: &Array2<f64>) -> Result<Model> {
    params.check()?.fit(x)
}

fn flat(values: Result<Array2<f64>>) -> Vec<f64> {
    values.unwrap().into_iter().collect()
}

fn rows(n: usize, d: usize, k: usize) -> Array2<f64> {
    tails(n, d, k, 5).x.view().to_owned()
}

fn solvers(k: usize) -> [Params; 3] {
    let published = Params::expectile(k).solver(Solver::Published).max_iter(4);
    [Params::kmeans(k), Params::expectile(k), published]
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

fn highest_of_equals(losses: ArrayView2<f64>, labels: &mut [i32]) -> bool {
    for (losses, label) in losses.rows().into_iter().zip(labels) {
        let least = losses[*label as usize];
        *label = losses.iter().rposition(|&loss| loss == least).unwrap() as i32;
    }
    true
}

#[test]
fn a_tie_rule_that_changes_nothing_gives_the_usual_fit() {
    let mut holed = rows(150, 3, 3);
    holed.iter_mut().skip(10).step_by(11).for_each(|cell| *cell = f64::NAN);
    let weights = Vec::from_iter((0..150).map(|i| f64::from((i + 1) % 4)));
    for x in [rows(150, 3, 3), holed] {
        for params in solvers(3) {
            let params =
                params.init_rows(&[0, 1, 2]).missing(Missing::Allow).scale(Scale::Standard);
            let [usual, ruled] = [params.clone(), params.tie_callback(|_, _| true)]
                .map(|params| params.check().unwrap().fit_weighted(&x, &weights).unwrap());
            assert_eq!(ruled.labels(), usual.labels());
            assert_close(ruled.objective(), usual.objective(), 1e-7, "objective");
            assert_all_close(&flat(ruled.centers()), &flat(usual.centers()), 1e-4, "centres");
        }
    }
}

#[test]
fn a_tie_rule_decides_where_a_row_between_two_centres_goes() {
    let x = array![[0.0], [1.0], [2.0]];
    for params in solvers(2) {
        let params = params.init_rows(&[0, 2]);
        assert_eq!(fit(params.clone(), &x).unwrap().labels(), [0, 0, 1]);
        assert_eq!(fit(params.tie_callback(highest_of_equals), &x).unwrap().labels(), [0, 1, 1]);
    }
}

#[test]
fn a_tie_rule_sees_the_losses_that_the_model_reports() {
    let x = rows(40, 2, 2);
    for params in solvers(2) {
        let latest = Arc::new(std::sync::Mutex::new(Vec::new()));
        let log = Arc::clone(&latest);
        let params = params.init_rows(&[0, 1]).tie_callback(move |losses, _| {
            *log.lock().unwrap() = losses.iter().copied().collect();
            true
        });
        let model = fit(params, &x).unwrap();
        assert_all_close(&latest.lock().unwrap(), &flat(model.predict_losses(&x)), 1e-12, "losses");
    }
}

#[test]
fn no_search_goes_around_the_rules_or_leaves_the_calling_thread() {
    let caller = thread::current().id();
    // Tall rows would be sampled, and wide ones searched in their span.
    for x in [rows(30_000, 4, 3), rows(12, 300, 3)] {
        let n = x.nrows();
        let by_turns = move |losses: ArrayView2<f64>, labels: &mut [i32]| {
            labels.iter_mut().zip((0..3).cycle()).for_each(|(label, turn)| *label = turn);
            losses.dim() == (n, 3) && thread::current().id() == caller
        };
        let model = fit(Params::kmeans(3).n_threads(3).tie_callback(by_turns), &x).unwrap();
        assert!(model.labels().iter().copied().eq((0..3).cycle().take(n)));
        let first =
            x.select(Axis(0), &Vec::from_iter((0..n).step_by(3))).mean_axis(Axis(0)).unwrap();
        assert_all_close(&flat(model.centers())[..x.ncols()], &first.to_vec(), 1e-9, "mean");
    }
}

/// The second centre starts where no row is.
fn stranded(params: Params) -> (Params, Array2<f64>) {
    let x = array![[0.0, 5.0], [1.0, 7.0], [150.0, 5.0], [151.0, 7.0], [300.0, 5.0], [301.0, 7.0]];
    (params.init_centers(array![[150.0, 6.0], [-9000.0, 6.0]].view()), x)
}

#[test]
fn an_empty_cluster_goes_where_the_rule_says_in_the_callers_units() {
    for (row, labels) in [(0, [1, 1, 0, 0, 0, 0]), (5, [0, 0, 0, 0, 1, 1])] {
        for params in solvers(2) {
            let refill = move |mut state: EmptyClusterState| {
                let is_as_given = (state.centers[[1, 0]] + 9000.0).abs() < 1e-9;
                state.centers.row_mut(1).assign(&state.x.row(row));
                is_as_given && state.labels == [0; 6]
            };
            let (params, x) = stranded(params.geometry_weights(array![9.0, 0.25].view()));
            let params = params.tie_callback(highest_of_equals).empty_cluster_callback(refill);
            assert_eq!(fit(params.max_iter(1), &x).unwrap().labels(), labels);
        }
    }
}

#[test]
fn a_rule_cannot_leave_an_index_longer_than_the_method_allows() {
    let refill = |mut state: EmptyClusterState| {
        state.centers.row_mut(1).assign(&state.x.row(5));
        state.indices.fill(0.7);
        true
    };
    for (params, radius) in solvers(2).into_iter().zip([0.0, 0.5, 0.5]) {
        let (params, x) = stranded(params);
        let indices = fit(params.empty_cluster_callback(refill), &x).unwrap().indices().unwrap();
        assert!(
            indices.rows().into_iter().all(|index| index.dot(&index).sqrt() <= radius + 1e-9),
            "{indices}"
        );
    }
}

#[test]
fn a_bad_rule_stops_the_fit_and_is_named() {
    for params in solvers(2) {
        let (params, x) = stranded(params);
        let with_label = |label| {
            let choose = move |_: ArrayView2<f64>, labels: &mut [i32]| {
                labels[3] = label;
                label != 0
            };
            fit(params.clone().tie_callback(choose), &x)
        };
        assert_fails(with_label(0), ErrorKind::Callback, "the tie callback returned");
        assert_fails(with_label(2), ErrorKind::Callback, "gave row 3 the label 2");
        assert_fails(with_label(-1), ErrorKind::Callback, "gave row 3 the label -1");

        let calls = Arc::new(AtomicUsize::new(0));
        let with_index = |index: f64| {
            let calls = Arc::clone(&calls);
            let refill = move |mut state: EmptyClusterState| {
                calls.fetch_add(1, Relaxed);
                state.indices[[1, 0]] = index;
                index != 0.5
            };
            fit(params.clone().empty_cluster_callback(refill), &x)
        };
        assert_fails(with_index(0.0), ErrorKind::Callback, "still empty");
        assert_eq!(calls.load(Relaxed), 104);
        assert_fails(with_index(0.5), ErrorKind::Callback, "the empty-cluster callback returned");
        assert_fails(with_index(1.0), ErrorKind::Callback, "cluster 1 an index of norm 1");
        assert_fails(with_index(f64::NAN), ErrorKind::Callback, "not finite");
    }
}

#[test]
fn rules_are_refused_where_they_cannot_work() {
    let tie = |params: Params| params.tie_callback(|_, _| true).check();
    let empty = |params: Params| params.empty_cluster_callback(|_| true).check();
    for check in [tie, empty] {
        assert_fails(check(Params::mixture(2)), ErrorKind::Option, "the expectile mixture");
        assert_fails(
            check(Params::kernel_kmeans(2, &Kernel::linear())),
            ErrorKind::Option,
            "without a kernel",
        );
        assert_fails(check(Params::kmeans(2).trim(0.1)), ErrorKind::Option, "trim");
        assert_fails(
            check(Params::kmeans(2).ranks(0, 1, |_| true)),
            ErrorKind::Unsupported,
            "ranks",
        );
    }
    assert_fails(
        tie(Params::kmeans(2).tie_break(TieBreak::Random)),
        ErrorKind::Option,
        "tie_break",
    );
    assert_fails(
        empty(Params::kmeans(2).empty_cluster(EmptyCluster::Farthest)),
        ErrorKind::Option,
        "empty_cluster",
    );
}
