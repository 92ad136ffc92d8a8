//! Kernels whose values are the caller's: precomputed, or from a callback.

use crate::common::plain::pairwise;
use crate::common::*;

#[test]
fn precomputed_and_callback_kernels_equal_the_built_in_one() {
    let (x, fresh) = (tails(150, 3, 3, 0).x, tails(40, 3, 3, 0).x.map(|value| value + 0.3));
    let formula = |a: &[f64], b: &[f64]| (plain::dot(a, b) + 2.0).powi(2);
    let (gram, cross) = (pairwise(&x, &x, formula), pairwise(&fresh, &x, formula));
    let diagonal: Vec<_> = fresh.rows().map(|row| formula(row, row)).collect();
    for method in Method::kernels() {
        let what = format!("{method:?}");
        let fit = |kernel: Kernel, x| {
            method.using(3, &kernel).with_init_rows(0..3).with("rtol", 1e-14).fit(x)
        };
        let built_in = fit(Kernel::polynomial(2, 2.0), &x);
        let callback = fit(Kernel::callback(move |a, b| Some(formula(a, b))), &x);
        let precomputed = fit(Kernel::precomputed(), &gram);
        for (model, labels, losses) in [
            (&callback, callback.try_predict(&fresh), callback.try_losses(&fresh)),
            (
                &precomputed,
                precomputed.try_predict_precomputed(&cross, &diagonal),
                precomputed.try_losses_precomputed(&cross, &diagonal),
            ),
        ] {
            assert_eq!(model.labels(), built_in.labels(), "{what}");
            assert_close(model.objective(), built_in.objective(), 1e-9, &what);
            assert_eq!(labels.unwrap(), built_in.predict(&fresh), "{what}");
            assert_all_close(&losses.unwrap().values, &built_in.losses(&fresh).values, 1e-5, &what);
        }
        if method.is_expectile() && method.engine == Engine::ExactKernel {
            assert!(precomputed.try_predict(&cross).unwrap_err().message.contains("diagonal"));
        } else {
            assert_eq!(precomputed.predict(&cross), built_in.predict(&fresh), "{what}");
        }
    }
}

#[test]
fn a_bad_precomputed_matrix_is_refused() {
    let x = tails(12, 2, 2, 7).x;
    let gram = pairwise(&x, &x, plain::rbf(0.1));
    let with = |at: usize, value| {
        let mut changed = gram.clone();
        changed.values[at] = value;
        changed
    };
    for method in Method::kernels() {
        let clusterer = method.using(2, &Kernel::precomputed());
        let fit = |matrix: &Matrix| clusterer.try_fit(matrix, None);
        assert_refused(fit(&x), ErrorKind::Shape, &["12", "2"]);
        assert_refused(fit(&with(3 * 12 + 7, 0.123)), ErrorKind::Numeric, &["symmetric", "3", "7"]);
        assert_refused(
            fit(&with(3 * 12 + 7, f64::NAN)),
            ErrorKind::NotFinite,
            &["row 3", "column 7"],
        );
        assert_refused(fit(&with(0, -1.0)), ErrorKind::Numeric, &["definite"]);
        assert_refused(
            fit(&pairwise(&x, &x, plain::squared_distance)),
            ErrorKind::Numeric,
            &["definite"],
        );

        let model = fit(&with(1, gram.values[1] * (1.0 + 1e-15))).unwrap();
        assert_refused(
            model.try_predict_precomputed(&x, &[1.0; 12]),
            ErrorKind::Shape,
            &["12", "2"],
        );
        assert_refused(
            model.try_predict_precomputed(&gram, &[f64::NAN; 12]),
            ErrorKind::NotFinite,
            &["diagonal"],
        );
    }
}

#[test]
fn a_bad_kernel_callback_stops_the_fit_or_the_prediction() {
    let x = tails(30, 2, 2, 8).x;
    let with_outlier = Matrix::from_fn(30, 2, |i, j| if i == 17 { 1e3 } else { x.row(i)[j] });
    for method in Method::kernels() {
        for bad in [None, Some(f64::NAN), Some(f64::INFINITY)] {
            let kernel =
                Kernel::callback(
                    move |a, b| {
                        if a[0].max(b[0]) == 1e3 { bad } else { Some(plain::dot(a, b)) }
                    },
                );
            let clusterer = method.using(2, &kernel);
            assert_refused(
                clusterer.try_fit(&with_outlier, None),
                ErrorKind::Callback,
                &["kernel"],
            );
            assert_refused(
                clusterer.fit(&x).try_predict(&with_outlier),
                ErrorKind::Callback,
                &["kernel"],
            );
        }
    }
    let lopsided =
        Kernel::callback(|a, b| Some(plain::rbf(0.1)(a, b) * if a[0] < b[0] { 0.5 } else { 1.0 }));
    assert!(
        Clusterer::kernel_kmeans(2, &lopsided)
            .try_fit(&x, None)
            .err()
            .unwrap()
            .message
            .contains("symmetric")
    );
}

#[test]
fn a_matrix_of_low_rank_rounded_to_f32_is_still_a_kernel() {
    type Formula = fn(&[f64], &[f64]) -> f64;
    let formulas: [Formula; 2] = [plain::dot, |a, b| plain::rbf(0.01)(a, b)];
    for (seed, formula) in (0..6).zip(formulas.into_iter().cycle()) {
        let x = tails(300, 2, 3, seed).x;
        let gram = pairwise(&x, &x, formula);
        for method in Method::kernels().filter(|method| method.loss != Loss::Published) {
            let mut clusterer = method.using(3, &Kernel::precomputed()).with_init_rows(0..3);
            if method.engine == Engine::Landmarks {
                clusterer = clusterer.with("n_landmarks", 200);
            }
            let (single, double) = (clusterer.try_fit_f32(&gram, None), clusterer.fit(&gram));
            let what = format!("{method:?}, seed {seed}");
            assert_close(single.expect(&what).objective(), double.objective(), 1e-3, &what);
        }
    }
}

#[test]
fn a_saved_model_refuses_another_callback() {
    let x = tails(60, 3, 3, 0).x;
    let rbf = |gamma, round: fn(f64) -> f64| {
        Kernel::callback(move |a, b| Some(round(plain::rbf(gamma)(a, b)))).0
    };
    let (exact, single) = (|value| value, |value| f64::from(value as f32));
    let params = geomexp::Params::kernel_kmeans(3, &rbf(0.1, exact));
    for params in [params.clone(), params.n_landmarks(5)] {
        let model = params.check().unwrap().fit(x.view()).unwrap();
        // Saved again without its kernel, it still knows it.
        let bytes = geomexp::Model::load(&model.slim().save().unwrap()).unwrap().save().unwrap();
        let load = |kernel| geomexp::Model::load_with_kernel(&bytes, &kernel);
        assert_eq!(load(rbf(0.1, single)).unwrap().predict(x.view()).unwrap(), model.labels());
        let error = load(rbf(0.101, exact)).err().expect("a refusal");
        assert!(error.to_string().contains("not the kernel"), "{error}");
    }
}

#[test]
fn a_polynomial_kernel_has_its_gamma_or_one_over_the_columns_also_after_saving() {
    let x = tails(60, 4, 3, 0).x;
    for (given, gamma) in [(None, 0.25), (Some(0.1), 0.1)] {
        let kernel = geomexp::Kernel::polynomial_scaled(3, given, 2.0).unwrap();
        let expected = pairwise(&x, &x, |a, b| (gamma * plain::dot(a, b) + 2.0).powi(3));
        let found = Kernel(kernel.clone()).matrix(&x, None).unwrap();
        assert_all_close(&found.values, &expected.values, 1e-12, "values");
        let model = geomexp::Params::kernel_kmeans(3, &kernel).check().unwrap().fit(x.view());
        let model = model.unwrap();
        let loaded = geomexp::Model::load(&model.save().unwrap()).unwrap();
        assert_eq!(
            loaded.predict_losses(x.view()).unwrap(),
            model.predict_losses(x.view()).unwrap()
        );
    }
    assert!(geomexp::Kernel::polynomial_scaled(3, Some(-1.0), 2.0).is_err());
}

/// Rounded values give clusters of a few repeated rows, whose skews nearly cancel.
fn tables_of_low_rank() -> Vec<(Matrix, usize)> {
    // The heights of R's `trees`.
    let heights = [
        70, 65, 63, 72, 81, 83, 66, 75, 80, 75, 79, 76, 76, 69, 75, 74, 85, 86, 71, 64, 78, 80, 74,
        72, 77, 81, 82, 80, 80, 80, 87,
    ];
    let trees = Matrix::column(&heights.map(|height| f64::from(height) / 10.0));
    let drawn = (0..60).map(|number: usize| {
        let (mut random, offset) = (Random::new(number as u64), [0.0, 7.0, 50.0][number / 2 % 3]);
        let cell = |_, _| (10.0 * random.exponential()).round() / 10.0 + offset;
        (Matrix::from_fn(20 + number, 1 + number % 2, cell), 3 + number % 5)
    });
    std::iter::repeat_n((trees, 5), 40).chain(drawn).collect()
}

#[test]
fn a_kernel_of_low_rank_is_never_refused_and_its_losses_are_those_of_its_centres() {
    let mut faults = Vec::new();
    for (seed, (x, k)) in tables_of_low_rank().into_iter().enumerate() {
        let gram = pairwise(&x, &x, plain::dot);
        for (kernel, data) in [(Kernel::precomputed(), &gram), (Kernel::polynomial(1, 0.0), &x)] {
            let clusterer = Clusterer::kernel_expectile(k, &kernel).with("seed", seed as i64);
            let Ok(model) =
                clusterer.try_fit(data, None).map_err(|error| faults.push((seed, error.message)))
            else {
                continue;
            };
            let (centers, indices) = (model.centers().times(&x), model.indices().times(&x));
            let losses = Vec::from_iter(x.rows().zip(model.labels()).map(|(row, j)| {
                let t = plain::difference(row, centers.row(j as usize));
                (plain::dot(&t, &t)
                    + plain::dot(&t, &t).sqrt() * plain::dot(&t, indices.row(j as usize)))
                    / 2.0
            }));
            if !all_close(&model.row_losses(), &losses, 1e-6) {
                faults.push((seed, "wrong losses".to_owned()));
            }
        }
    }
    assert_eq!(faults, []);
}

#[test]
fn a_kernel_of_low_rank_with_a_negative_direction_is_refused() {
    for (seed, (x, k)) in tables_of_low_rank().into_iter().enumerate().skip(38).step_by(4) {
        let negative = Random::new(seed as u64).normals(x.n, 1);
        let value = |i, j| plain::dot(x.row(i), x.row(j)) - negative.values[i] * negative.values[j];
        let outcome = Clusterer::kernel_expectile(k, &Kernel::precomputed())
            .try_fit(&Matrix::from_fn(x.n, x.n, value), None);
        assert_refused(outcome, ErrorKind::Numeric, &["indefinite"]);
    }
}
