//! Kernels, options, data and weights with odd values, and whatever model comes of them.

use super::{ODD_INTEGERS, ODD_NUMBERS, exercise, fuzz, odd_matrix, tolerate};
use crate::common::*;
use geomexp::ffi::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn number(random: &mut Random) -> f64 {
    if random.one_in(3) { random.pick(&ODD_NUMBERS) } else { random.uniform() }
}

fn odd_kernel(random: &mut Random) -> Outcome<Kernel> {
    let (first, second) = (3.0 * number(random), number(random));
    match random.below(10) {
        0 => Ok(Kernel::linear()),
        1 => Kernel::try_rbf(first),
        2 => Ok(Kernel::rbf_median()),
        3 => Kernel::try_polynomial(random.pick(&ODD_INTEGERS) as i32, second),
        4 => Kernel::try_matern(first, second),
        5 => Kernel::try_matern_median(first),
        6 => Ok(Kernel::precomputed()),
        7 | 8 => Ok(Kernel::neighbors(random.pick(&[0, 0, 1, 2, 7, 255]))),
        _ => Ok(Kernel::callback(move |a, b| Some((first * plain::dot(a, b)).tanh() + second))),
    }
}

fn set_something(
    clusterer: &mut Clusterer,
    random: &mut Random,
    (n, d, k): (usize, usize, usize),
) -> Outcome<()> {
    const CHOICES: [(&str, &str); 21] = [
        ("solver", "published"),
        ("init", "random"),
        ("init", "kmeans++"),
        ("empty_cluster", "farthest"),
        ("index_radius_rule", "auto"),
        ("index_radius_rule", "skewness"),
        ("scale", "standard"),
        ("scale", "robust"),
        ("scale", "power"),
        ("scale", "tfidf"),
        ("metric", "cosine"),
        ("missing", "allow"),
        ("missing", "allow"),
        ("effort", "quick"),
        ("sampling", "none"),
        ("scatter", "diagonal"),
        ("scatter", "shared"),
        ("scatter", "spherical"),
        ("tails", "gaussian"),
        ("lean", "none"),
        ("criterion", "icl"),
    ];
    const COUNTS: [&str; 12] = [
        "n_init",
        "n_refine",
        "max_iter",
        "center_steps",
        "seed",
        "n_threads",
        "n_landmarks",
        "n_landmarks",
        "max_memory",
        "n_components",
        "n_components",
        "k_min",
    ];
    let (rows, columns) =
        if random.one_in(8) { (random.below(4), random.below(4)) } else { (k, d) };
    let matrix = odd_matrix(random, rows, columns);
    match random.below(22) {
        0..4 | 16..20 => {
            let (name, choice) = random.pick(&CHOICES);
            clusterer.set(name, choice)
        }
        4..8 => clusterer.set(random.pick(&COUNTS), random.pick(&ODD_INTEGERS)),
        8..11 => clusterer.set(
            random.pick(&["index_radius", "index_radius", "tol", "rtol", "center_lr"]),
            number(random),
        ),
        20 => clusterer.set("trim", number(random) / 2.0),
        21 => clusterer.set(random.pick(&["shrinkage", "tail_degrees"]), 3.0 * number(random)),
        11 => clusterer
            .set(random.pick(&["init_centers", "init_indices", "index_directions"]), &matrix),
        12 => clusterer.set("geometry_weights", &odd_matrix(random, 1, columns).map(f64::abs)),
        13 => clusterer.set("geometry_gram", &matrix.transposed().times(&matrix)),
        14 => clusterer.set_init_rows(&Vec::from_iter((0..rows).map(|_| random.below(n + 1)))),
        _ => {
            let (value, calls) = (number(random), AtomicUsize::new(0));
            clusterer.set_index_callback(random.one_in(2), move |call| {
                call.indices[calls.fetch_add(1, Relaxed) % call.indices.len()] = value - 0.5;
                0
            })
        }
    }
}

/// What holds of every fit, however odd its input.
fn assert_consistent(model: &Model, x: &Matrix, random_ties: bool) {
    let answers = model.answers();
    let outliers = model.labels().iter().filter(|&&label| label == -1).count();
    assert_eq!(model.sizes().iter().sum::<usize>() + outliers, x.n);
    // A mixture's cluster may be no row's likeliest.
    if model.method() != GEOMEXP_METHOD_MIXTURE {
        assert!(model.objective() >= 0.0 && !model.sizes().contains(&0), "{answers}");
    }
    // A cluster may have seen no value of a column, and Gaussian tails have infinite degrees.
    let may_be_absent = ["cluster_means", "cluster_sds", "tail_degrees"];
    for (name, values) in model.results() {
        let finite = values.iter().all(|value| value.is_finite());
        assert!(finite || may_be_absent.contains(&&*name), "{name} in {answers}");
    }
    let diagonal: Vec<_> = (0..x.n).map(|i| x.row(i)[i % x.d]).collect();
    let labels = model.try_predict_precomputed(x, &diagonal).or_else(|_| model.try_predict(x));
    assert!(labels.unwrap() == model.labels() || random_ties, "{answers}");
}

/// Sweeps a column-major view of `x` with odd names, and predicts it.
fn through_a_view(clusterer: &Clusterer, model: &Model, x: &Matrix, random: &mut Random) {
    let by_columns = x.transposed();
    let names = Vec::from_iter((0..x.d).map(|_| random.pick(&[c"", c"a", c"b", c"{}"]).as_ptr()));
    let ks = Vec::from_iter((0..random.below(4)).map(|_| random.pick(&[0, 1, 2, 2, 3, 255])));
    let (measures, n_fits, fraction) =
        (random.below(5) as i32, 1 + random.below(3), number(random));
    // SAFETY: the handles are live, and each array comes with its own size.
    unsafe {
        let view = View::strided(&by_columns.values, (x.n, x.d), (1, x.n));
        check(geomexp_data_set_column_names(view.raw, names.as_ptr(), x.d)).unwrap();
        let labels = filled(x.n, |out, len| geomexp_predict_data(model.raw, view.raw, out, len));
        assert_eq!(tolerate(labels), tolerate(model.try_predict(x)));
        tolerate(scalar(|size| {
            geomexp_model_advice(model.raw, c"r".as_ptr(), std::ptr::null_mut(), 0, size)
        }));
        tolerate(scalar(|size| {
            geomexp_model_choices(model.raw, c"r".as_ptr(), std::ptr::null_mut(), 0, size)
        }));
        let score = tolerate(scalar(|out| geomexp_score(model.raw, view.raw, out)));
        assert!(score.is_none_or(|score: f64| !score.is_nan()));
        let (own, count) = (clusterer.raw, ks.len());
        let table = filled(count * GEOMEXP_SWEEP_COLUMNS, |out, len| {
            geomexp_sweep_k(own, view.raw, ks.as_ptr(), count, measures, n_fits, fraction, out, len)
        });
        let suggested = tolerate(table).and_then(|table| {
            tolerate(scalar(|k| {
                geomexp_suggested_k(table.as_ptr(), count, k, &mut std::ptr::null())
            }))
        });
        assert!(suggested.is_none_or(|k| ks.contains(&k)));
    }
}

fn odd_calls(random: &mut Random) -> Option<()> {
    let (n, d, k) = (
        random.pick(&[1, 2, 3, 5, 5, 9, 9, 17, 17, 40, 40, 70, 150]),
        random.pick(&[1, 1, 2, 3, 9, 20]),
        random.pick(&[1, 2, 2, 3, 5, 17]),
    );
    let kernel = if random.one_in(2) { Some(tolerate(odd_kernel(random))?) } else { None };
    // Whatever the options ask for, the fit ends. After a fit's first few dozen steps, calls are 0.05 s apart.
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let clusterer = match kernel.is_none() && random.one_in(3) {
        true => Clusterer::mixture(k),
        false => Clusterer::try_new(!random.one_in(3), k, kernel.as_ref()).unwrap(),
    };
    let mut clusterer =
        clusterer.with_progress(move |_| i32::from(counter.fetch_add(1, Relaxed) > 45));
    let random_ties = random.one_in(6) && clusterer.set("tie_break", "random").is_ok();
    let mut fitted = None;
    for _ in 0..2 {
        calls.store(0, Relaxed);
        for _ in 0..random.below(4) {
            tolerate(set_something(&mut clusterer, random, (n, d, k)));
        }
        let mut x = odd_matrix(random, n, d);
        if let Some(gram) = kernel.as_ref().map(|kernel| tolerate(kernel.matrix(&x, None))) {
            assert!(gram.iter().flat_map(|gram| &gram.values).all(|value| value.is_finite()));
            if gram.is_none() && !random.one_in(3) {
                x = x.times(&x.transposed());
            }
        }
        if random.one_in(8) && clusterer.set("missing", "allow").is_ok() {
            x.values.iter_mut().filter(|_| random.one_in(8)).for_each(|cell| *cell = f64::NAN);
        }
        let weights = random.one_in(3).then(|| odd_matrix(random, n, 1).map(f64::abs).values);
        let outcome = if random.one_in(6) {
            x = x.map(|value| f64::from(value as f32));
            clusterer.try_fit_f32(&x, weights.as_deref())
        } else {
            clusterer.try_fit(&x, weights.as_deref())
        };
        let Some(model) = tolerate(outcome) else {
            continue;
        };
        assert_consistent(&model, &x, random_ties);
        exercise(&model, random);
        if random.one_in(4) {
            calls.store(0, Relaxed);
            through_a_view(&clusterer, &model, &x, random);
        }
        fitted = Some(());
    }
    fitted
}

#[test]
fn sequences_of_calls_with_odd_values() {
    fuzz(1200, |random| odd_calls(random).is_some());
}
