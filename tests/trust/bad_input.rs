//! Bad sizes and values get a status, and a message that names the cause.

use crate::allocator::peak_of;
use crate::common::*;
use geomexp::ffi::*;

use std::ptr::{null, null_mut};

pub fn rows() -> Matrix {
    tails(20, 3, 2, 0).x
}

#[test]
fn sizes_past_the_limits_are_refused_before_reading_or_allocating() {
    let (x, kernel, mut numbers) = (rows(), Kernel::linear(), [0.0; 8]);
    let (numbers, most) = (numbers.as_mut_ptr(), usize::MAX);
    #[track_caller]
    fn assert_refused_at_once(call: impl FnOnce() -> i32) {
        let (outcome, peak) = peak_of(|| check(call()));
        assert_refused(outcome, GEOMEXP_ERROR_SHAPE, &[]);
        assert!(peak < 4096, "{peak} bytes");
    }
    for method in Method::all() {
        let (clusterer, model) = (method.rbf(2), method.rbf(2).fit(&x));
        for (n, d) in [
            (20, 0),
            (most, 3),
            (most / 8, 3),
            (20, most),
            (1 << 32, 1 << 32),
            (1 << 61, 8),
            (1, 1 << 40),
            (1 << 31, 1),
            (1, (1 << 24) + 1),
            (1 << 30, 1 << 11),
        ] {
            // SAFETY: not by the header's rules, as the arrays are shorter than claimed. That the
            // calls read none of them is what is tested.
            unsafe {
                assert_refused_at_once(|| {
                    geomexp_fit(clusterer.raw, x.ptr(), n, d, null(), &mut null_mut())
                });
                assert_refused_at_once(|| {
                    geomexp_fit_f32(clusterer.raw, x.ptr().cast(), n, d, null(), &mut null_mut())
                });
                assert_refused_at_once(|| {
                    geomexp_predict(model.raw, x.ptr(), n, d, numbers.cast(), most)
                });
                assert_refused_at_once(|| {
                    geomexp_predict_losses(model.raw, x.ptr(), n, d, numbers, most)
                });
                assert_refused_at_once(|| {
                    geomexp_kernel_matrix(kernel.raw, x.ptr(), n, null(), n, d, numbers, most)
                });
                assert_refused_at_once(|| {
                    geomexp_median_distance(x.ptr(), n, d, null(), null(), numbers)
                });
                assert_refused_at_once(|| {
                    geomexp_clusterer_set_matrix(
                        clusterer.raw,
                        c"geometry_gram".as_ptr(),
                        x.ptr(),
                        n,
                        d,
                    )
                });
            }
        }
        for k in [(1 << 20) + 1, most] {
            assert!(method.try_new(k, &kernel).err().unwrap().message.contains(&k.to_string()));
        }
        let (outcome, peak) = peak_of(|| method.rbf(1_000_000).try_fit(&x, None));
        assert_refused(outcome, GEOMEXP_ERROR_TOO_FEW_ROWS, &["20", "1000000"]);
        assert!(peak < 1 << 16, "{peak} bytes");
    }
}

#[test]
fn values_that_are_not_finite_are_located() {
    for method in Method::all() {
        let (clusterer, model) = (method.rbf(2), method.rbf(2).fit(&rows()));
        for (bad, name) in [(f64::NAN, "NaN"), (f64::INFINITY, "inf"), (f64::NEG_INFINITY, "-inf")]
        {
            for (n, row, column) in [(4, 2, 0), (4, 0, 1), (1500, 1499, 2), (1500, 700, 1)] {
                let mut x = Matrix::from_fn(n, 3, |i, j| (i + j) as f64);
                x.values[3 * n - 1] = f64::NAN;
                x.values[3 * row + column] = bad;
                let calls: [&dyn Fn() -> Outcome<()>; 7] = [
                    &|| clusterer.try_fit(&x, None).map(drop),
                    &|| {
                        clusterer
                            .try_fit(&x, Some(&Vec::from_iter((0..n).map(|i| f64::from(i != row)))))
                            .map(drop)
                    },
                    &|| clusterer.try_fit_f32(&x, None).map(drop),
                    &|| model.try_predict(&x).map(drop),
                    &|| model.try_predict_f32(&x).map(drop),
                    &|| model.try_losses(&x).map(drop),
                    &|| Kernel::linear().matrix(&x, Some(&rows())).map(drop),
                ];
                for call in calls {
                    assert_refused(
                        call(),
                        GEOMEXP_ERROR_NOT_FINITE,
                        &[name, &format!("row {row}, column {column}")],
                    );
                    assert!(last_error_from_one().contains(&format!(
                        "row {}, column {}",
                        row + 1,
                        column + 1
                    )));
                    assert_eq!(last_error_cell(), Some((row, column)));
                }
            }
        }
        assert_eq!(clusterer.fit(&rows()).answers(), model.answers());
    }
}

#[test]
fn bad_weights_are_refused() {
    let x = Matrix::column(&[1.0, 2.0, 8.0, 9.0]);
    for method in Method::all() {
        let fit = |weights: [f64; 4]| method.rbf(2).try_fit(&x, Some(&weights));
        assert_refused(
            fit([1.0, 1.0, -0.5, 1.0]),
            GEOMEXP_ERROR_ARGUMENT,
            &["weight", "row 2", "-0.5"],
        );
        assert_eq!(last_error_cell(), None);
        for bad in [f64::NAN, f64::INFINITY] {
            assert_refused(
                fit([1.0, 1.0, bad, 1.0]),
                GEOMEXP_ERROR_NOT_FINITE,
                &["weight", "row 2"],
            );
        }
        assert!(fit([0.0; 4]).err().unwrap().message.contains("weight"));
        assert_refused(fit([f64::MAX; 4]), GEOMEXP_ERROR_NUMERIC, &["weight", "overflow"]);
    }
}

#[test]
fn rows_of_another_width_are_refused() {
    for model in Method::all().map(|method| method.rbf(2).fit(&rows())) {
        for d in [2, 4, 20] {
            let x = Matrix::from_fn(5, d, |_, _| 1.0);
            assert_refused(
                model.try_predict(&x),
                GEOMEXP_ERROR_SHAPE,
                &["column", "3", &d.to_string()],
            );
            assert_refused(
                model.try_losses(&x),
                GEOMEXP_ERROR_SHAPE,
                &["column", "3", &d.to_string()],
            );
        }
        let failure = model.try_predict_precomputed(&rows(), &[1.0; 20]).unwrap_err();
        assert!(failure.message.contains("precomputed"), "{failure:?}");
    }
}

#[test]
fn bad_kernel_parameters_are_named() {
    let refuse = |outcome, name| drop(assert_refused(outcome, GEOMEXP_ERROR_ARGUMENT, &[name]));
    for bad in [0.0, -1.0, f64::NAN, f64::NEG_INFINITY] {
        refuse(Kernel::try_rbf(bad), "gamma");
        refuse(Kernel::try_matern(bad, 1.0), "nu");
        refuse(Kernel::try_matern_median(bad), "nu");
        refuse(Kernel::try_matern(1.0, bad), "lengthscale");
    }
    refuse(Kernel::try_rbf(f64::INFINITY), "gamma");
    refuse(Kernel::try_matern(1.0, f64::INFINITY), "lengthscale");
    refuse(Kernel::try_polynomial(0, 1.0), "degree");
    refuse(Kernel::try_polynomial(i32::MIN, 1.0), "degree");
    refuse(Kernel::try_polynomial(2, f64::NAN), "coef0");
    assert!(
        Kernel::precomputed().matrix(&rows(), None).unwrap_err().message.contains("precomputed")
    );
}

#[test]
fn a_grid_must_rise() {
    for grid in [
        &[0.0, 2.0, 1.0][..],
        &[0.0, 1.0, 1.0],
        &[0.0, f64::NAN, 1.0],
        &[1.0],
        &[-f64::MAX, 0.0, f64::INFINITY],
    ] {
        // SAFETY: each pointer is valid for its stated size.
        let outcome = filled(3, |out, len| unsafe {
            geomexp_quadrature_weights(grid.as_ptr(), grid.len(), out, len)
        });
        assert!(outcome.unwrap_err().message.contains("grid"), "{grid:?}");
    }
}

#[test]
fn the_last_error_is_the_threads_own_and_outlasts_success() {
    let failure = Kernel::try_rbf(-2.0).err().unwrap();
    Clusterer::kmeans(2).fit(&rows());
    let elsewhere = || {
        assert_eq!(last_error(), "");
        assert!(Kernel::try_polynomial(0, 0.0).is_err());
    };
    std::thread::spawn(elsewhere).join().unwrap();
    assert_eq!(last_error(), failure.message);
}

#[test]
fn a_precomputed_kernel_asks_for_the_diagonal_where_it_needs_it() {
    let gram = Kernel::linear().matrix(&rows(), None).unwrap();
    for method in Method::on(Engine::ExactKernel) {
        let model = method.using(2, &Kernel::precomputed()).fit(&gram);
        assert_refused(model.try_losses(&gram), GEOMEXP_ERROR_ARGUMENT, &["diagonal"]);
        assert_eq!(model.try_predict(&gram).is_err(), method.is_expectile());
    }
}
