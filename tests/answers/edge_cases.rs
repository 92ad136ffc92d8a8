//! Small inputs on which other clustering libraries have failed, for every method they reach.

use crate::common::*;

/// A clusterer whose right answer is that of k-means.
fn like_kmeans(method: Method, k: usize) -> Clusterer {
    match method.loss {
        Loss::KMeans => method.linear(k),
        Loss::Expectile => method.linear(k).with("index_radius", 0.0),
        Loss::Published => {
            method.linear(k).with("index_radius", 0.0).with("center_lr", 1.0).with("tol", 0.0)
        }
    }
}

/// The weighted sum of squares that a `like_kmeans` model reports.
#[track_caller]
fn assert_cost(method: Method, model: &Model, expected: f64) {
    let weight: f64 = model.cluster_weights().iter().sum();
    let cost = model.objective() * if method.is_expectile() { 2.0 * weight } else { 1.0 };
    assert!(
        cost >= 0.0 && (cost - expected).abs() < 1e-9,
        "{method:?}: cost {cost}, not {expected}"
    );
}

fn centers(method: Method, model: &Model, x: &Matrix) -> Vec<f64> {
    method.in_coordinates(model.centers(), model, x).values
}

#[test]
fn a_row_of_weight_zero_gets_a_label_and_is_never_a_seed() {
    let x = Matrix::column(&[0.0, 1.0, 10.0, 11.0, 500.0]);
    let weights = [3.0, 1.0, 1.0, 1.0, 0.0];
    for method in Method::all() {
        for seed in 0..20 {
            for init in ["kmeans++", "random"] {
                let one_start = like_kmeans(method, 2).with("n_init", 1).with("init", init);
                for clusterer in [like_kmeans(method, 2), one_start] {
                    let model = clusterer.with("seed", seed).fit_weighted(&x, &weights);
                    let what = format!("{method:?}, {init}, seed {seed}");
                    assert_eq!(partition(&model.labels()), [0, 0, 1, 1, 1], "{what}");
                    assert_all_close(
                        &sorted(&centers(method, &model, &x)),
                        &[0.25, 10.5],
                        1e-12,
                        &what,
                    );
                    assert_cost(method, &model, 1.25);
                }
            }
        }
    }
}

fn far_from_the_origin() -> Matrix {
    Matrix::column(&[-1e10, 1e10, 1e10 + 1.0, 1e10 + 10.0, 1e10 + 11.0])
}

#[test]
fn digits_are_not_lost_far_from_the_origin() {
    let x = far_from_the_origin();
    for method in Method::on(Engine::Coordinates) {
        let model = like_kmeans(method, 3).fit(&x);
        assert_eq!(partition(&model.labels()), [0, 1, 1, 2, 2], "{method:?}");
        assert_cost(method, &model, 1.0);
    }
    for method in Method::all() {
        for kernel in [Kernel::rbf(0.01), Kernel::matern(0.8, 10.0)] {
            let model = method.using(3, &kernel).fit(&x);
            assert_eq!(partition(&model.labels()), [0, 1, 1, 2, 2], "{method:?}");
            assert_eq!(model.predict(&x), model.labels(), "{method:?}");
        }
    }
}

#[test]
fn a_linear_kernel_that_has_lost_the_digits_gives_no_wrong_answer() {
    for method in Method::kernels() {
        match like_kmeans(method, 3).try_fit(&far_from_the_origin(), None) {
            Ok(model) => assert_eq!(partition(&model.labels()), [0, 1, 1, 2, 2], "{method:?}"),
            refused => drop(assert_refused(refused, ErrorKind::TooFewRows, &["kernel"])),
        }
    }
}

#[test]
fn too_few_distinct_rows_are_counted() {
    let x = Matrix::column(&[4.0, 4.0, 4.0, 9.0, 9.0]);
    let refuse = |outcome| assert_refused(outcome, ErrorKind::TooFewRows, &["2 distinct"]);
    for method in Method::all() {
        for new in [Method::linear, Method::rbf] {
            refuse(new(method, 3).with("init", "kmeans++").try_fit(&x, None));
            refuse(new(method, 3).with("init", "random").try_fit(&x, None));
            refuse(new(method, 3).with_init_rows([0, 1, 3]).try_fit(&x, None));
            refuse(new(method, 3).try_fit(&Matrix::column(&[0.0, -0.0, 1.0]), None));
            refuse(
                new(method, 3).try_fit(&Matrix::column(&[1.0, 2.0, 3.0]), Some(&[1.0, 0.0, 1.0])),
            );
            assert_eq!(partition(&new(method, 2).fit(&x).labels()), [0, 0, 0, 1, 1], "{method:?}");
        }
    }
    let start = Matrix::column(&[1.0, 5.0, 8.0]);
    for method in Method::on(Engine::Coordinates) {
        refuse(method.linear(3).with("init_centers", &start).try_fit(&x, None));
    }
}

#[test]
fn a_few_distinct_rows_are_found_among_many_copies() {
    let x =
        Matrix::from_fn(600, 2, |i, j| if i % 200 == 199 { (i + j) as f64 / 100.0 } else { 0.1 });
    for method in Method::all() {
        for init in ["kmeans++", "random"] {
            let model = method.linear(4).with("init", init).with("n_init", 1).fit(&x);
            let mut sizes = model.sizes();
            sizes.sort();
            assert_eq!(sizes, [1, 1, 1, 597], "{method:?}, {init}");
        }
    }
}

#[test]
fn many_empty_clusters_are_repaired() {
    let x = Matrix::column(&[0.0, 1.0, 2.0, 50.0]);
    let start = Matrix::column(&[1.0, 900.0, 901.0, 902.0]);
    let with_copies = Matrix::column(&[0.0, 1.0, 1.0, 1.0, 1.0, 2.0, 50.0]);
    for method in Method::all() {
        for (rule, seed) in (0..10).map(|seed| ("random", seed)).chain([("farthest", 0)]) {
            let clusterer = || method.linear(4).with("empty_cluster", rule).with("seed", seed);
            let model = clusterer().with_init_rows(1..5).fit(&with_copies);
            assert_eq!(partition(&model.labels()), [0, 1, 1, 1, 1, 2, 3], "{method:?}, {rule}");
            assert_cost(method, &model, 0.0);
            if !method.has_kernel() {
                let model = clusterer().with("init_centers", &start).fit(&x);
                assert_eq!(model.sizes(), [1; 4], "{method:?}, {rule}");
                assert_eq!(model.objective(), 0.0, "{method:?}, {rule}");
                assert!(model.converged(), "{method:?}, {rule}");
            }
        }
    }
}

const SLOW_START: [f64; 5] = [0.0, 2.0, 3.0, 10.0, 11.0];

#[test]
fn the_state_at_the_cap_is_consistent() {
    let x = Matrix::column(&SLOW_START);
    for method in Method::all() {
        let model = like_kmeans(method, 2).with_init_rows([0, 1]).with("max_iter", 1).fit(&x);
        assert_all_close(&centers(method, &model, &x), &[0.0, 6.5], 1e-12, &format!("{method:?}"));
        assert_eq!(model.labels(), [0, 0, 0, 1, 1], "{method:?}");
        assert_cost(method, &model, 45.5);
        assert_eq!((model.n_iter(), model.converged()), (1, false), "{method:?}");
    }
}

#[test]
fn units_do_not_matter() {
    let unscaled = Matrix::column(&SLOW_START);
    for method in Method::all() {
        for scale in [1e-100, 1e-9, 1.0, 1e9, 1e100] {
            let what = format!("{method:?} at {scale:e}");
            let x = unscaled.map(|value| value * scale);
            let model = like_kmeans(method, 2).with_init_rows([0, 1]).fit(&x);
            assert_eq!(model.labels(), [0, 0, 0, 1, 1], "{what}");
            assert_all_close(
                &centers(method, &model, &x),
                &[5.0 / 3.0 * scale, 10.5 * scale],
                1e-12,
                &what,
            );

            // The published solver's default tolerance is absolute.
            let leaning = method.linear(2).with_init_rows([0, 1]).with("tol", 0.0);
            let (model, reference) = (leaning.fit(&x), leaning.fit(&unscaled));
            assert_eq!(model.labels(), reference.labels(), "{what}");
            let expected =
                Matrix::column(&centers(method, &reference, &unscaled)).map(|value| value * scale);
            assert_all_close(&centers(method, &model, &x), &expected.values, 1e-6, &what);
        }
    }
}

#[test]
fn extreme_k() {
    let x = Matrix::column(&[1.0, 3.0, 8.0]);
    for method in Method::all() {
        assert_cost(method, &like_kmeans(method, 1).fit(&x), 26.0);
        assert_cost(method, &method.linear(3).fit(&x), 0.0);
        assert_cost(method, &method.linear(1).fit(&Matrix::column(&[7.0])), 0.0);
        assert_cost(method, &method.linear(1).fit(&Matrix::column(&[2.0, 2.0])), 0.0);
        assert_refused(method.try_new(0, &Kernel::linear()), ErrorKind::Shape, &["k ", "0"]);
        assert_refused(method.linear(4).try_fit(&x, None), ErrorKind::TooFewRows, &["3", "4"]);
    }
}

#[test]
fn a_given_start_is_honoured() {
    let x = Matrix::from_rows(&[[0.0, 0.0], [0.0, 1.0], [6.0, 0.0], [6.0, 1.0]]);
    let start = Matrix::from_rows(&[[3.0, 0.0], [3.0, 1.0]]);
    for method in Method::all() {
        assert_cost(method, &like_kmeans(method, 2).fit(&x), 1.0);
        assert_cost(method, &like_kmeans(method, 2).with_init_rows([0, 1]).fit(&x), 36.0);
        if !method.has_kernel() {
            assert_cost(method, &like_kmeans(method, 2).with("init_centers", &start).fit(&x), 36.0);
        }
    }
}

#[test]
fn a_centre_may_sit_on_a_row() {
    let published =
        || Clusterer::expectile(1).with("solver", "published").with("center_steps", 1000);
    for (rows, expected) in [(&[0.0, 3.0, 6.0][..], 4.2), (&[0.0, 0.0, 0.0, 6.0], 3.0)] {
        for start in 0..rows.len() {
            for clusterer in [Clusterer::expectile(1), published()] {
                let clusterer = clusterer.with("index_directions", &Matrix::column(&[1.0]));
                let model = clusterer.with_init_rows([start]).fit(&Matrix::column(rows));
                assert_close(
                    model.centers().values[0],
                    expected,
                    1e-6,
                    &format!("{rows:?} from {start}"),
                );
                assert_eq!(model.indices().values, [0.5]);
            }
        }
    }
}

#[test]
fn squares_out_of_range_give_the_right_answer_or_name_the_cause() {
    for (scale, cause) in
        [(1e200, "overflow"), (5e307, "overflow"), (1e154, "overflow"), (1e-200, "underflow")]
    {
        let x = Matrix::column(&[scale, 2.0 * scale, -scale]);
        for method in Method::all() {
            for clusterer in [method.linear(2), method.rbf(2)] {
                match clusterer.try_fit(&x, None) {
                    Ok(model) => {
                        assert_eq!(
                            partition(&model.labels()),
                            [0, 0, 1],
                            "{method:?} at {scale:e}"
                        );
                        assert!(model.objective().is_finite(), "{method:?} at {scale:e}");
                    }
                    refused => drop(assert_refused(refused, ErrorKind::Numeric, &[cause])),
                }
            }
        }
    }
}

#[test]
fn squares_that_overflow_in_predict_give_no_wrong_label() {
    let x = Matrix::column(&[-2.0, -1.0, 1.0, 2.0]);
    let far = Matrix::column(&[-1e200, 1e200]);
    for method in Method::all() {
        let model = like_kmeans(method, 2).with_init_rows([0, 3]).fit(&x);
        match model.try_predict(&far) {
            Ok(labels) => assert_eq!(labels, [0, 1], "{method:?}"),
            refused => drop(assert_refused(refused, ErrorKind::Numeric, &["overflow"])),
        }
        assert_refused(model.try_losses(&far), ErrorKind::Numeric, &["overflow"]);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let assert_same = |new: &dyn Fn() -> Clusterer, x: &Matrix, what: &str| {
        let [one, two, three] =
            [1, 2, 3].map(|threads| new().with("n_threads", threads).fit(x).save());
        assert!(one == two && one == three, "{what}");
    };
    assert_same(&|| Clusterer::kmeans(4), &waves(50_000), "the defaults");
    for method in Method::all() {
        let (x, what) = (method.threaded_rows(), format!("{method:?}"));
        // Restarts go side by side, whereas a lone run shares each pass.
        assert_same(&|| method.brief(4), &x, &what);
        assert_same(&|| method.brief(4).with("n_init", 1).with("n_refine", 0), &x, &what);
    }
}

#[test]
fn a_gram_matrix_too_large_for_cache_gives_the_coordinate_fit_on_any_threads() {
    let x = tails(1501, 3, 3, 5).x;
    let fit = |clusterer: Clusterer, threads: i64| {
        clusterer.with_init_rows([0, 1, 2]).with("max_iter", 8).with("n_threads", threads).fit(&x)
    };
    let plain = fit(Clusterer::expectile(3), 1);
    let [one, three] = [1, 3].map(|t| fit(Clusterer::kernel_expectile(3, &Kernel::linear()), t));
    assert!(one.save() == three.save());
    assert_eq!(one.labels(), plain.labels());
    assert_all_close(&one.centers().times(&x).values, &plain.centers().values, 1e-8, "centres");
}

#[test]
fn a_group_of_outliers_does_not_hide_the_progress_of_the_rest() {
    let x = Matrix::column(&[0.0, 2.0, 3.0, 4.0, 5.0, 9.0, 20.0, 21.0, 3e12, 5e12]);
    let start = Matrix::column(&[0.0, 2.0, 4e12]);
    let model = Clusterer::kmeans(3).with("init_centers", &start).with("rtol", 0.0).fit(&x);
    assert_eq!(model.labels(), [0, 0, 0, 0, 0, 0, 1, 1, 2, 2]);
    assert_all_close(&model.centers().values[..2], &[23.0 / 6.0, 20.5], 1e-12, "centres");
}

#[test]
fn rows_that_a_singular_geometry_merges_are_said_to_count_as_one() {
    let x = Matrix::from_rows(&[[0.0, 1.0], [0.0, 2.0], [5.0, 3.0]]);
    let first_column = Matrix::from_rows(&[[1.0, 0.0], [0.0, 0.0]]);
    let outcome = Clusterer::kmeans(3).with("geometry_gram", &first_column).try_fit(&x, None);
    assert_refused(outcome, ErrorKind::TooFewRows, &["2 distinct", "geometry_gram"]);
}
