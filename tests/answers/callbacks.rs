//! The caller's index and progress functions.

use crate::common::plain::{difference, dot};
use crate::common::*;
use std::sync::{Arc, Mutex};
use std::thread;

/// The best response, under column weights.
fn best_response(call: IndexCall, weights: &[f64]) -> i32 {
    let norm = |v: &[f64]| v.iter().zip(weights).map(|(v, w)| w * v * v).sum::<f64>().sqrt();
    for (cluster, index) in call.indices.chunks_mut(call.x.d).enumerate() {
        let mut skew = vec![0.0; call.x.d];
        for (row, _) in
            call.x.rows().zip(call.labels).filter(|(_, label)| **label == cluster as i32)
        {
            let t = difference(row, call.centers.row(cluster));
            skew.iter_mut().zip(&t).for_each(|(sum, value)| *sum += norm(&t) * value);
        }
        if dot(&skew, &skew) > 0.0 {
            index.iter_mut().zip(&skew).for_each(|(u, s)| *u = -call.radius * s / norm(&skew));
        }
    }
    0
}

#[test]
fn a_callback_can_reproduce_the_best_response() {
    // Groups far apart: the converged solver's own steps take another path to the same optimum.
    let x = tails(150, 3, 3, 0).x;
    let x = Matrix::from_fn(150, 3, |i, j| x.row(i)[j] + 100.0 * (1 + i % 3) as f64);
    for (solver, tolerance) in [("published", 1e-10), ("converged", 1e-4)] {
        for weights in [None, Some([0.5, 2.0, 1.0])] {
            let clusterer = || {
                let clusterer = Clusterer::expectile(3)
                    .with("solver", solver)
                    .with("rtol", 1e-13)
                    .with_init_rows(0..3);
                weights.iter().fold(clusterer, |clusterer, weights| {
                    clusterer.with("geometry_weights", &Matrix::one_row(weights))
                })
            };
            let respond = move |call: IndexCall| best_response(call, &weights.unwrap_or([1.0; 3]));
            let (model, reference) =
                (clusterer().with_index_callback(false, respond).fit(&x), clusterer().fit(&x));
            assert_eq!(model.labels(), reference.labels(), "{solver}");
            assert_all_close(
                &model.indices().values,
                &reference.indices().values,
                tolerance,
                solver,
            );
            assert_close(model.objective(), reference.objective(), 1e-9, solver);
        }
    }
}

#[test]
fn initial_indices_that_are_kept_equal_fixed_directions() {
    let x = tails(150, 2, 2, 1).x;
    let indices = Matrix::from_rows(&[[0.3, 0.4], [-0.5, 0.0]]);
    for solver in ["published", "converged"] {
        let clusterer = || {
            Clusterer::expectile(2).with("solver", solver).with("rtol", 1e-13).with_init_rows(0..2)
        };
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (log, first) = (seen.clone(), indices.clone());
        let choose = move |call: IndexCall| {
            if call.initial {
                call.indices.copy_from_slice(&first.values);
                log.lock().unwrap().push((call.x, call.centers, call.labels.to_vec(), call.radius));
            }
            0
        };
        let model = clusterer().with_index_callback(true, choose).fit(&x);
        let reference = clusterer().with("index_directions", &indices).fit(&x);
        assert_eq!(model.labels(), reference.labels(), "{solver}");
        assert_close(model.objective(), reference.objective(), 1e-9, solver);
        let nearest = plain::argmin(&plain::pairwise(&x, &x.select(0..2), plain::squared_distance));
        assert_eq!(*seen.lock().unwrap(), [(x.clone(), x.select(0..2), nearest, 0.5)]);
    }
}

#[test]
fn a_bad_index_callback_stops_the_fit() {
    let x = tails(60, 2, 2, 2).x;
    for solver in ["published", "converged"] {
        for initial in [false, true] {
            for (status, value, word) in
                [(1, 0.0, "returned"), (0, 1.0, "norm"), (0, -3.0, "norm"), (0, f64::NAN, "NaN")]
            {
                let choose = move |call: IndexCall| {
                    call.indices[2] = value;
                    status
                };
                let clusterer = Clusterer::expectile(2)
                    .with("solver", solver)
                    .with_index_callback(initial, choose);
                assert_refused(clusterer.try_fit(&x, None), ErrorKind::Callback, &["index", word]);
            }
        }
    }
}

#[test]
fn callbacks_run_on_the_calling_thread() {
    let threads = Arc::new(Mutex::new(Vec::new()));
    let log = threads.clone();
    let note = move || {
        log.lock().unwrap().push(thread::current().id());
        0
    };
    let run = |clusterer: Clusterer, n| {
        let note = note.clone();
        let clusterer = clusterer.with("n_threads", 3).with("n_init", 3).with("max_iter", 3);
        clusterer.with_progress(move |_| note()).fit(&waves(n)).predict(&waves(n));
        let mut threads = threads.lock().unwrap();
        assert!(!threads.is_empty() && threads.drain(..).all(|id| id == thread::current().id()));
    };
    let (in_index, in_kernel) = (note.clone(), note.clone());
    let kernel = Kernel::callback(move |a, b| Some(f64::from(in_kernel()) + dot(a, b)));
    for n in [700, 40_000] {
        let in_index = in_index.clone();
        run(Clusterer::kmeans(4), n);
        run(Clusterer::expectile(4).with_index_callback(true, move |_| in_index()), n);
        run(Clusterer::kernel_expectile(4, &kernel).with("n_landmarks", 4), n);
    }
    run(Clusterer::kernel_kmeans(4, &kernel), 700);
}

#[test]
fn progress_never_falls_and_does_not_change_the_fit() {
    let x = tails(200, 3, 4, 3).x;
    for method in Method::all() {
        let fractions = Arc::new(Mutex::new(Vec::new()));
        let log = fractions.clone();
        let clusterer = method.rbf(4).with_progress(move |fraction| {
            log.lock().unwrap().push(fraction);
            0
        });
        assert_eq!(clusterer.fit(&x).answers(), method.rbf(4).fit(&x).answers(), "{method:?}");
        let fractions = fractions.lock().unwrap();
        assert!(fractions.is_sorted(), "{method:?}: {fractions:?}");
        let (first, last) = (fractions[0], *fractions.last().unwrap());
        assert!(0.0 <= first && first < last && last <= 1.0, "{method:?}: {fractions:?}");
    }
}
