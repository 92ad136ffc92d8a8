//! An option that is unknown, out of range, ignored or at odds with another is an error.

use crate::common::*;
use geomexp::ffi::*;

fn rows() -> Matrix {
    tails(30, 2, 3, 0).x
}

/// The error of a setter, or else of the fit that follows.
#[track_caller]
fn assert_unusable(mut clusterer: Clusterer, name: &str, value: impl OptionValue, words: &[&str]) {
    let outcome = clusterer.set(name, value).and_then(|()| clusterer.try_fit(&rows(), None));
    let Failure { status, message } =
        outcome.err().unwrap_or_else(|| panic!("{name} was accepted"));
    assert_ne!(status, GEOMEXP_ERROR_PANIC, "{message}");
    assert!(
        words.iter().chain([&name]).all(|word| message.contains(word)),
        "no {name} or {words:?} in {message:?}"
    );
}

#[test]
fn a_refused_option_says_why_and_changes_nothing() {
    let fresh = || Clusterer::expectile(3).with("solver", "published").with("index_radius", 0.8);
    let mut clusterer = fresh();
    let refuse =
        |outcome, words: &[&str]| drop(assert_refused(outcome, GEOMEXP_ERROR_OPTION, words));
    for name in ["", "radius", "SEED", "seed ", "%s%n{}", "größe"] {
        refuse(clusterer.set(name, 1), &["unknown", name]);
    }
    refuse(clusterer.set("n_init", 2.5), &["n_init", "int"]);
    refuse(clusterer.set("solver", 1), &["solver", "string"]);
    refuse(clusterer.set("tol", "small"), &["tol", "double"]);
    refuse(clusterer.set("init_centers", 1.0), &["init_centers", "matrix"]);
    refuse(clusterer.set("seed", &rows()), &["seed", "int"]);
    for radius in [1.0, -0.1, 7.0, f64::NAN, f64::INFINITY] {
        refuse(clusterer.set("index_radius", radius), &["index_radius", &radius.to_string(), "1"]);
    }
    for (name, value) in [
        ("tol", -1.0),
        ("rtol", -1.0),
        ("tol", f64::NAN),
        ("center_lr", 0.0),
        ("center_lr", 2.0),
        ("center_lr", f64::INFINITY),
    ] {
        refuse(clusterer.set(name, value), &[name, &value.to_string()]);
    }
    for (name, value) in [
        ("n_init", 0),
        ("max_iter", 0),
        ("center_steps", 0),
        ("n_refine", -1),
        ("n_threads", -1),
        ("max_memory", -1),
    ] {
        refuse(clusterer.set(name, value), &[name, &value.to_string()]);
    }
    for (name, choice) in [
        ("solver", "published"),
        ("init", "kmeans++"),
        ("tie_break", "lowest"),
        ("empty_cluster", "farthest"),
        ("index_radius_rule", "auto"),
    ] {
        refuse(clusterer.set(name, "{0}%s"), &[name, "{0}%s", choice]);
    }
    // SAFETY: a live handle and a C string, though not one in UTF-8.
    let status = unsafe { geomexp_clusterer_set_int(clusterer.raw, c"\xff\xfe".as_ptr(), 1) };
    refuse(check(status), &["unknown"]);
    assert_eq!(clusterer.fit(&rows()).answers(), fresh().fit(&rows()).answers());
}

#[test]
fn each_option_reports_its_type() {
    // SAFETY: a C string and a writable `out`.
    let kind =
        |name: &std::ffi::CStr| scalar(|out| unsafe { geomexp_option_type(name.as_ptr(), out) });
    assert_eq!(kind(c"n_init"), Ok(GEOMEXP_OPTION_INT));
    assert_eq!(kind(c"rtol"), Ok(GEOMEXP_OPTION_DOUBLE));
    assert_eq!(kind(c"solver"), Ok(GEOMEXP_OPTION_STRING));
    assert_eq!(kind(c"geometry_gram"), Ok(GEOMEXP_OPTION_MATRIX));
    assert_refused(kind(c"ninit"), GEOMEXP_ERROR_OPTION, &["ninit"]);
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    let direction = Matrix::one_row(&[1.0, 0.0]);
    for method in Method::all() {
        let new = || method.rbf(3);
        if !method.is_expectile() {
            assert_unusable(new(), "index_radius", 0.5, &[]);
            assert_unusable(new(), "index_radius_rule", "auto", &[]);
        }
        if method.loss != Loss::Published {
            assert_unusable(new(), "center_lr", 0.5, &[]);
            assert_unusable(new(), "center_steps", 5, &[]);
        }
        if method.has_kernel() || !method.is_expectile() {
            assert_unusable(new(), "index_directions", &direction, &[]);
            assert_refused(
                new().set_index_callback(false, |_| 0),
                GEOMEXP_ERROR_OPTION,
                &["callback"],
            );
        }
        if method.has_kernel() {
            assert_unusable(new(), "init_centers", &rows().select(0..3), &[]);
        } else {
            assert_unusable(new(), "n_landmarks", 5, &[]);
        }
    }
    let on_gram = Clusterer::kernel_kmeans(2, &Kernel::precomputed());
    assert_unusable(on_gram, "geometry_weights", &Matrix::one_row(&[1.0, 1.0]), &["precomputed"]);
}

#[test]
fn options_at_odds_are_refused() {
    let (start, direction) = (rows().select(0..3), Matrix::one_row(&[1.0, 2.0]));
    let new = || Clusterer::expectile(3);
    assert_unusable(new().with("init_centers", &start), "n_init", 2, &[]);
    assert_unusable(new().with_init_rows(0..3), "n_init", 2, &[]);
    assert_unusable(new().with_init_rows(0..3), "init", "random", &[]);
    assert_unusable(new().with_init_rows(0..3), "init_centers", &start, &["rows"]);
    assert_unusable(
        new().with("index_radius_rule", "auto"),
        "index_radius",
        0.3,
        &["index_radius_rule"],
    );
    assert_unusable(
        new().with_index_callback(false, |_| 0),
        "index_directions",
        &direction,
        &["callback"],
    );
    assert_unusable(
        new().with("geometry_weights", &direction),
        "geometry_gram",
        &Matrix::from_rows(&[[1.0, 0.0], [0.0, 1.0]]),
        &["geometry_weights"],
    );
}

#[test]
fn bad_directions_and_starts_are_refused() {
    let new = || Clusterer::expectile(3);
    let ones = |n, d| Matrix::from_fn(n, d, |_, _| 1.0);
    assert_unusable(new(), "index_directions", &Matrix::one_row(&[0.0, 0.0]), &["zero"]);
    assert_unusable(new(), "index_directions", &Matrix::one_row(&[1.0, f64::NAN]), &["NaN"]);
    assert_unusable(new(), "init_centers", &ones(3, 2).map(|_| f64::INFINITY), &["inf"]);
    assert_unusable(new(), "init_centers", &ones(3, 2).map(|_| 1e300), &["overflow"]);
    for (n, d, words) in [(3, 7, "7 columns"), (2, 2, "2 x 2"), (2, 3, "2 x 3"), (6, 1, "6 x 1")] {
        assert_unusable(new(), "index_directions", &ones(n, d), &[words]);
        assert_unusable(new(), "init_centers", &ones(n, d), &[words]);
    }
    let blind_to_it = new().with("geometry_gram", &ones(2, 2));
    assert_unusable(blind_to_it, "index_directions", &Matrix::one_row(&[1.0, -1.0]), &["zero"]);

    for method in Method::all() {
        for (start, word) in [
            (&[0, 1][..], "2"),
            (&[0, 1, 2, 3], "4"),
            (&[0, 1, 30], "30"),
            (&[0, 1, usize::MAX], "30"),
        ] {
            let mut clusterer = method.rbf(3);
            let outcome =
                clusterer.set_init_rows(start).and_then(|()| clusterer.try_fit(&rows(), None));
            let message = outcome.err().unwrap().message;
            assert!(message.contains("rows") && message.contains(word), "{message}");
        }
    }
}

#[test]
fn a_bad_geometry_is_refused_at_any_scale() {
    for method in Method::all() {
        let new = || method.rbf(3);
        for scale in [1e-30, 1.0, 1e30] {
            let gram =
                |values: [f64; 4]| Matrix::new(2, 2, values.to_vec()).map(|value| value * scale);
            assert_unusable(new(), "geometry_gram", &gram([1.0, 0.5, 0.4, 1.0]), &["symmetric"]);
            for values in [
                [1.0, 2.0, 2.0, 1.0],
                [1.0, 0.0, 0.0, -0.001],
                [0.0, 1.0, 1.0, 0.0],
                [1.0, 1.0001, 1.0001, 1.0],
            ] {
                assert_unusable(new(), "geometry_gram", &gram(values), &["definite"]);
            }
        }
        assert_unusable(new(), "geometry_gram", &Matrix::new(2, 2, vec![0.0; 4]), &["zero"]);
        assert_unusable(new(), "geometry_gram", &Matrix::column(&[1.0]), &["1 x 1"]);
        assert_unusable(new(), "geometry_gram", &Matrix::one_row(&[1.0, 1.0]), &["1 x 2"]);
        assert_unusable(new(), "geometry_weights", &Matrix::one_row(&[1.0; 3]), &["3"]);
        for bad in [0.0, -1.0, f64::NAN] {
            assert_unusable(
                new(),
                "geometry_weights",
                &Matrix::one_row(&[1.0, bad]),
                &[&bad.to_string()],
            );
        }
    }
}
