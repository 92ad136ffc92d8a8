//! NULL pointers and short buffers are refused, and a failed call writes nothing.

use crate::bad_input::rows;
use crate::common::*;
use geomexp::ffi::*;
use std::cell::Cell;
use std::ptr::{null, null_mut};

/// Stands between a call and its required pointers, and makes one of them NULL.
struct Pointers {
    seen: Cell<usize>,
    victim: usize,
}

impl Pointers {
    fn of<T>(&self, pointer: *const T) -> *mut T {
        self.to(pointer.cast_mut())
    }

    fn to<T>(&self, pointer: *mut T) -> *mut T {
        if self.seen.replace(self.seen.get() + 1) == self.victim { null_mut() } else { pointer }
    }
}

/// `call` is refused with each pointer NULL in turn, and succeeds with none.
#[track_caller]
fn assert_nulls_refused(mut call: impl FnMut(&Pointers) -> i32) {
    for victim in 0.. {
        let pointers = Pointers { seen: Cell::new(0), victim };
        let outcome = check(call(&pointers));
        if victim == pointers.seen.get() {
            return outcome.unwrap();
        }
        assert_refused(outcome, GEOMEXP_ERROR_NULL, &["NULL"]);
    }
}

/// `call` needs exactly `needed` elements, and with fewer writes none.
#[track_caller]
fn assert_needs<T: Clone + PartialEq + From<u8>>(
    needed: usize,
    call: impl Fn(*mut T, usize) -> i32,
) {
    let untouched = vec![T::from(77); needed + 1];
    let mut buffer = untouched.clone();
    assert_refused(
        check(call(buffer.as_mut_ptr(), needed - 1)),
        GEOMEXP_ERROR_BUFFER,
        &[&needed.to_string()],
    );
    assert!(buffer == untouched);
    check(call(buffer.as_mut_ptr(), needed)).unwrap();
    check(call(buffer.as_mut_ptr(), needed + 1)).unwrap();
    assert!(buffer != untouched && buffer[needed] == untouched[needed]);
}

#[test]
fn null_is_refused_by_constructors_and_setters() {
    let (x, kernel, clusterer) = (rows(), Kernel::linear(), Clusterer::expectile(2));
    let (own, start) = (clusterer.raw, [0, 1]);
    // SAFETY: each pointer is valid for its stated size, or is the NULL under test.
    unsafe {
        for status in [
            geomexp_kernel_linear(null_mut()),
            geomexp_kernel_precomputed(null_mut()),
            geomexp_kernel_rbf(1.0, null_mut()),
            geomexp_kernel_rbf_median(null_mut()),
            geomexp_kernel_polynomial(2, 1.0, null_mut()),
            geomexp_kernel_matern(1.0, 1.0, null_mut()),
            geomexp_kernel_matern_median(1.0, null_mut()),
            geomexp_kernel_callback(None, null_mut(), &mut null_mut()),
            geomexp_kernel_neighbors(0, null_mut()),
            geomexp_mixture_new(2, null_mut()),
            geomexp_kmeans_new(2, null_mut()),
            geomexp_expectile_new(2, null_mut()),
            geomexp_kernel_kmeans_new(2, kernel.raw, null_mut()),
            geomexp_kernel_kmeans_new(2, null(), &mut null_mut()),
            geomexp_kernel_expectile_new(2, kernel.raw, null_mut()),
            geomexp_kernel_expectile_new(2, null(), &mut null_mut()),
        ] {
            assert_eq!(status, GEOMEXP_ERROR_NULL);
        }
        assert_nulls_refused(|p| geomexp_option_type(p.of(c"seed".as_ptr()), p.to(&mut 0)));
        assert_nulls_refused(|p| geomexp_clusterer_set_int(p.to(own), p.of(c"seed".as_ptr()), 1));
        assert_nulls_refused(|p| {
            geomexp_clusterer_set_double(p.to(own), p.of(c"tol".as_ptr()), 1.0)
        });
        assert_nulls_refused(|p| {
            geomexp_clusterer_set_string(
                p.to(own),
                p.of(c"init".as_ptr()),
                p.of(c"random".as_ptr()),
            )
        });
        assert_nulls_refused(|p| {
            geomexp_clusterer_set_matrix(
                p.to(own),
                p.of(c"init_centers".as_ptr()),
                p.of(x.ptr()),
                2,
                3,
            )
        });
        assert_nulls_refused(|p| {
            geomexp_clusterer_set_init_rows(p.to(own), p.of(start.as_ptr()), 2)
        });
        assert_nulls_refused(|p| geomexp_clusterer_set_progress(p.to(own), None, null_mut()));
        assert_nulls_refused(|p| {
            geomexp_clusterer_set_index_callback(p.to(own), None, None, null_mut())
        });
        assert_nulls_refused(|p| geomexp_clusterer_set_tie_callback(p.to(own), None, null_mut()));
        assert_nulls_refused(|p| {
            geomexp_clusterer_set_empty_cluster_callback(p.to(own), None, null_mut())
        });
        assert_nulls_refused(|p| geomexp_clusterer_set_ranks(p.to(own), 0, 1, None, null_mut()));
        geomexp_kernel_free(null_mut());
        geomexp_clusterer_free(null_mut());
        geomexp_model_free(null_mut());
        geomexp_smoother_free(null_mut());
        geomexp_series_free(null_mut());
        geomexp_last_error_cell(null_mut(), null_mut());
    }
}

#[test]
fn null_is_refused_by_calls_on_data() {
    let (x, kernel, clusterer) = (rows(), Kernel::linear(), Clusterer::expectile(2));
    let (model, single, zero) = (clusterer.fit(&x), x.to_f32(), [0.0; 3]);
    let (gram, bytes) = (kernel.matrix(&x, None).unwrap(), model.save());
    let on_gram = Clusterer::kernel_expectile(2, &Kernel::precomputed()).fit(&gram);
    let (mut labels, mut numbers) = ([0; 20], [0.0; 400]);
    let (labels, numbers) = (labels.as_mut_ptr(), numbers.as_mut_ptr());
    // SAFETY: each pointer is valid for its stated size, or is the NULL under test.
    unsafe {
        assert_nulls_refused(|p| {
            status_of(Model::from_call(|out| {
                geomexp_fit(p.of(clusterer.raw), p.of(x.ptr()), 20, 3, null(), p.to(out))
            }))
        });
        assert_nulls_refused(|p| {
            status_of(Model::from_call(|out| {
                geomexp_fit_f32(
                    p.of(clusterer.raw),
                    p.of(single.as_ptr()),
                    20,
                    3,
                    null(),
                    p.to(out),
                )
            }))
        });
        assert_nulls_refused(|p| {
            status_of(Model::from_call(|out| {
                geomexp_model_load(p.of(bytes.as_ptr()), bytes.len(), p.to(out))
            }))
        });
        assert_nulls_refused(|p| geomexp_model_save(p.of(model.raw), null_mut(), 0, p.to(&mut 0)));
        assert_nulls_refused(|p| {
            geomexp_predict(p.of(model.raw), p.of(x.ptr()), 20, 3, p.to(labels), 20)
        });
        assert_nulls_refused(|p| {
            geomexp_predict_f32(p.of(model.raw), p.of(single.as_ptr()), 20, 3, p.to(labels), 20)
        });
        assert_nulls_refused(|p| {
            geomexp_predict_losses(p.of(model.raw), p.of(x.ptr()), 20, 3, p.to(numbers), 40)
        });
        assert_nulls_refused(|p| {
            geomexp_predict_precomputed(
                p.of(on_gram.raw),
                p.of(gram.ptr()),
                1,
                20,
                gram.ptr(),
                p.to(labels),
                1,
            )
        });
        assert_nulls_refused(|p| {
            geomexp_predict_losses_precomputed(
                p.of(on_gram.raw),
                p.of(gram.ptr()),
                1,
                20,
                gram.ptr(),
                p.to(numbers),
                2,
            )
        });
        assert_nulls_refused(|p| {
            geomexp_kernel_matrix(
                p.of(kernel.raw),
                p.of(x.ptr()),
                20,
                x.ptr(),
                5,
                3,
                p.to(numbers),
                100,
            )
        });
        assert_nulls_refused(|p| {
            geomexp_median_distance(p.of(x.ptr()), 20, 3, null(), null(), p.to(numbers))
        });
        assert_nulls_refused(|p| {
            geomexp_quadrature_weights(p.of([0.0, 1.0].as_ptr()), 2, p.to(numbers), 2)
        });
        assert_nulls_refused(|p| {
            geomexp_expectile_loss(
                p.of(x.ptr()),
                20,
                3,
                p.of(x.ptr()),
                p.of(zero.as_ptr()),
                null(),
                null(),
                p.to(numbers),
                20,
            )
        });
    }
}

#[test]
fn every_getter_refuses_null_and_a_short_buffer() {
    fn value<T: Default>(model: &Model, getters: &[ValueGetter<T>]) {
        for get in getters {
            // SAFETY: each pointer is valid, or is the NULL under test.
            assert_nulls_refused(|p| unsafe { get(p.of(model.raw), p.to(&mut T::default())) });
        }
    }
    fn array<T: Clone + PartialEq + From<u8>>(model: &Model, get: ArrayGetter<T>, len: usize) {
        let mut buffer = vec![T::from(0); len];
        // SAFETY: each pointer is valid for its stated size, or is the NULL under test.
        unsafe {
            assert_nulls_refused(|p| get(p.of(model.raw), p.to(buffer.as_mut_ptr()), len));
            assert_needs(len, |out, len| get(model.raw, out, len));
        }
    }
    let clusterer = Clusterer::kernel_expectile(2, &Kernel::rbf(0.1)).with("n_landmarks", 5);
    let model = clusterer.with("index_radius_rule", "skewness").fit(&rows());
    value(&model, &[geomexp_model_method, geomexp_model_converged]);
    value(
        &model,
        &[
            geomexp_model_objective,
            geomexp_model_index_radius,
            geomexp_model_bandwidth,
            geomexp_model_approximation_error,
        ],
    );
    value(
        &model,
        &[
            geomexp_model_n_rows,
            geomexp_model_n_columns,
            geomexp_model_n_clusters,
            geomexp_model_center_width,
            geomexp_model_n_iter,
            geomexp_model_n_landmarks,
            geomexp_model_n_radii,
        ],
    );
    array(&model, geomexp_model_labels, 20);
    array(&model, geomexp_model_row_losses, 20);
    array(&model, geomexp_model_centers, 10);
    array(&model, geomexp_model_indices, 10);
    array(&model, geomexp_model_sizes, 2);
    array(&model, geomexp_model_cluster_weights, 2);
    array(&model, geomexp_model_cluster_losses, 2);
    array(&model, geomexp_model_landmark_rows, 5);
    array(&model, geomexp_model_radius_profile, 3 * model.n_radii());
}

#[test]
fn short_buffers_are_refused_by_calls_on_data() {
    let (x, kernel, zero) = (rows(), Kernel::rbf(0.1), [0.0; 3]);
    // SAFETY: each pointer is valid for its stated size.
    unsafe {
        for model in Method::all().map(|method| method.rbf(2).fit(&x)) {
            assert_needs(20, |out, len| geomexp_predict(model.raw, x.ptr(), 20, 3, out, len));
            assert_needs(20, |out, len| {
                geomexp_predict_f32(model.raw, x.to_f32().as_ptr(), 20, 3, out, len)
            });
            assert_needs(40, |out, len| {
                geomexp_predict_losses(model.raw, x.ptr(), 20, 3, out, len)
            });
            assert_needs(model.save().len(), |out, len| {
                geomexp_model_save(model.raw, out, len, &mut 0)
            });
        }
        assert_needs(400, |out, len| {
            geomexp_kernel_matrix(kernel.raw, x.ptr(), 20, null(), 20, 3, out, len)
        });
        assert_needs(3, |out, len| {
            geomexp_quadrature_weights([0.0, 1.0, 3.0].as_ptr(), 3, out, len)
        });
        assert_needs(20, |out, len| {
            geomexp_expectile_loss(x.ptr(), 20, 3, x.ptr(), zero.as_ptr(), null(), null(), out, len)
        });
    }
}

type OnRows<T> =
    unsafe extern "C" fn(*const geomexp_model, *const f64, usize, usize, *mut T, usize) -> i32;

#[test]
fn every_answer_for_rows_checks_its_pointers_and_takes_no_rows() {
    fn answers<T: Clone + PartialEq + From<u8>>(model: &Model, call: OnRows<T>, width: usize) {
        let (x, len) = (rows(), 20 * width);
        let mut out = vec![T::from(0); len];
        // SAFETY: each pointer is valid for its stated size, or is the NULL under test.
        unsafe {
            assert_nulls_refused(|p| {
                call(p.of(model.raw), p.of(x.ptr()), 20, 3, p.to(out.as_mut_ptr()), len)
            });
            assert_needs(len, |out, len| call(model.raw, x.ptr(), 20, 3, out, len));
            check(call(model.raw, null(), 0, 3, null_mut(), 0)).unwrap();
            let narrow = call(model.raw, x.ptr(), 20, 2, out.as_mut_ptr(), len);
            assert_refused(check(narrow), GEOMEXP_ERROR_SHAPE, &["columns"]);
        }
    }
    unsafe extern "C" fn top_two(
        model: *const geomexp_model,
        x: *const f64,
        n: usize,
        d: usize,
        labels: *mut i32,
        len: usize,
    ) -> i32 {
        // SAFETY: the caller's promises are passed on.
        unsafe { geomexp_predict_top(model, x, n, d, 2, labels, null_mut(), len) }
    }
    let mixture = Clusterer::mixture(2).with("missing", "allow").fit(&rows());
    answers(&mixture, geomexp_predict_probabilities, 2);
    answers(&mixture, geomexp_predict_log_density, 1);
    answers(&mixture, geomexp_fill_missing, 3);
    let by_neighbors = Clusterer::kernel_kmeans(2, &Kernel::neighbors(0)).fit(&rows());
    let reduced = Clusterer::kmeans(2).with("scale", "power").with("n_components", 1).fit(&rows());
    for model in Method::all().map(|method| method.rbf(2).fit(&rows())).chain([
        mixture,
        by_neighbors,
        reduced,
    ]) {
        answers(&model, geomexp_predict, 1);
        answers(&model, geomexp_predict_losses, 2);
        answers(&model, top_two, 2);
    }
}

#[test]
fn null_is_refused_by_calls_that_make_a_model_from_another() {
    let (x, names) = (rows(), [c"a".as_ptr(), c"b".as_ptr(), c"c".as_ptr()]);
    let model = Clusterer::kmeans(2).fit(&x);
    let makes = |call: &dyn Fn(&Pointers, *mut *mut geomexp_model) -> i32| {
        assert_nulls_refused(|p| status_of(Model::from_call(|out| call(p, p.to(out)))))
    };
    // SAFETY: each pointer is valid for its stated size, or is the NULL under test.
    unsafe {
        makes(&|p, out| geomexp_model_slim(p.of(model.raw), out));
        makes(&|p, out| geomexp_model_with_threads(p.of(model.raw), 1, out));
        makes(&|p, out| geomexp_model_with_forgetting(p.of(model.raw), 0.5, out));
        makes(&|p, out| geomexp_model_update(p.of(model.raw), p.of(x.ptr()), 20, 3, null(), out));
        makes(&|p, out| geomexp_model_from_centers(p.of(x.ptr()), null(), 2, 3, null(), out));
        makes(&|p, out| {
            let names = names.map(|name| p.of(name).cast_const());
            geomexp_model_with_column_names(p.of(model.raw), p.of(names.as_ptr()), 3, out)
        });
        assert_needs(6, |out, len| geomexp_model_result(model.raw, c"centers".as_ptr(), out, len));
        assert_needs(60, |out, len| {
            geomexp_model_transform(model.raw, x.ptr(), 20, 3, out, len, &mut 0)
        });
    }
}

#[test]
fn null_and_short_buffers_are_refused_by_calls_on_views() {
    let (x, clusterer) = (rows(), Clusterer::kmeans(2));
    let (model, view, apart) = (clusterer.fit(&x), View::of(&x), View::of(&x));
    let (own, fitted, data, labels) = (clusterer.raw, model.raw, view.raw, model.labels());
    let (names, f64s) = ([c"a".as_ptr(), c"b".as_ptr(), c"c".as_ptr()], c"f64".as_ptr());
    let (mut ints, mut sizes, mut numbers) = ([0; 20], [0; 3], [0.0; 60]);
    let (ints, sizes, out) = (ints.as_mut_ptr(), sizes.as_mut_ptr(), numbers.as_mut_ptr());
    let ks = [2, 3];
    let (labels, names, ks, none) = (labels.as_ptr(), names.as_ptr(), ks.as_ptr(), null_mut());
    let makes = |call: &dyn Fn(&Pointers, *mut *mut geomexp_model) -> i32| {
        assert_nulls_refused(|p| status_of(Model::from_call(|out| call(p, p.to(out)))))
    };
    // SAFETY: each pointer is valid for its stated size, or is the NULL under test.
    unsafe {
        geomexp_data_free(null_mut());
        assert_nulls_refused(|p| {
            let made = handle(|out| geomexp_data_new(null(), p.of(f64s), 1, 1, 1, 1, p.to(out)));
            status_of(made.map(|data| geomexp_data_free(data)))
        });
        assert_nulls_refused(|p| {
            let (none, index, layout) = (null(), p.of(c"i32".as_ptr()), p.of(c"csr".as_ptr()));
            let made = handle(|out| {
                geomexp_data_new_sparse(
                    none,
                    p.of(f64s),
                    none,
                    none,
                    index,
                    0,
                    1,
                    1,
                    layout,
                    0,
                    p.to(out),
                )
            });
            status_of(made.map(|data| geomexp_data_free(data)))
        });
        let weights = c"weights".as_ptr();
        assert_nulls_refused(|p| {
            geomexp_data_set_array(p.to(data), p.of(weights), null(), p.of(f64s), 0)
        });
        assert_nulls_refused(|p| geomexp_data_set_column_names(p.to(apart.raw), p.of(names), 3));
        let frame = handle(|out| geomexp_data_new(null(), f64s, 20, 3, 0, 0, out)).unwrap();
        for column in 0..3 {
            assert_refused(
                check(geomexp_predict_data(fitted, frame, ints, 20)),
                GEOMEXP_ERROR_NULL,
                &["x"],
            );
            assert_nulls_refused(|p| {
                geomexp_data_set_column(p.to(frame), column, x.ptr().cast(), p.of(f64s))
            });
        }
        check(geomexp_predict_data(fitted, frame, ints, 20)).unwrap();
        geomexp_data_free(frame);

        makes(&|p, out| geomexp_fit_data(p.of(own), p.of(data), out));
        makes(&|p, out| geomexp_model_update_data(p.of(fitted), p.of(data), None, none, out));
        assert_nulls_refused(|p| geomexp_predict_data(p.of(fitted), p.of(data), p.to(ints), 20));
        assert_nulls_refused(|p| {
            geomexp_predict_top_data(p.of(fitted), p.of(data), 1, p.to(ints), out, 20)
        });
        let losses = c"losses".as_ptr();
        let values = |model, data, name, out, len| {
            geomexp_predict_values(model, data, name, out, len, null_mut())
        };
        assert_nulls_refused(|p| values(p.of(fitted), p.of(data), p.of(losses), p.to(out), 40));
        assert_needs(40, |out, len| values(fitted, data, losses, out, len));
        assert_nulls_refused(|p| {
            geomexp_silhouette_data(
                fitted,
                p.of(data),
                p.of(labels),
                1,
                None,
                none,
                p.to(out),
                20,
                null_mut(),
            )
        });
        assert_nulls_refused(|p| {
            geomexp_davies_bouldin_data(fitted, p.of(data), p.of(labels), p.to(out))
        });
        assert_nulls_refused(|p| {
            geomexp_model_tail_ratios_data(p.of(fitted), p.of(data), p.to(out), 2)
        });
        assert_nulls_refused(|p| geomexp_model_check_rows_data(p.of(fitted), p.of(data)));
        assert_nulls_refused(|p| geomexp_stability_data(p.of(own), p.of(data), 2, 0.8, p.to(out)));

        let sweep =
            |own, data, ks, out, len| geomexp_sweep_k(own, data, ks, 2, 1, 0, 0.0, out, len);
        assert_nulls_refused(|p| sweep(p.of(own), p.of(data), p.of(ks), p.to(out), 14));
        assert_needs(14, |out, len| sweep(own, data, ks, out, len));
        assert_nulls_refused(|p| geomexp_suggested_k(p.of(out), 2, p.to(sizes), p.to(&mut null())));

        let weigh = |own, model, data, out, len, clusters| {
            geomexp_evidence(own, model, data, 19, out, len, clusters, 2)
        };
        assert_nulls_refused(|p| {
            weigh(p.of(own), p.of(fitted), p.of(data), p.to(out), 7, p.to(out.add(7)))
        });
        assert_needs(7, |out, len| weigh(own, fitted, data, out, len, [0.0; 2].as_mut_ptr()));
        let description = handle(|out| geomexp_describe(fitted, data, null(), out)).unwrap();
        assert_nulls_refused(|p| {
            let mut made = null_mut();
            let status = geomexp_describe(p.of(fitted), p.of(data), labels, p.to(&mut made));
            geomexp_description_free(made);
            status
        });
        assert_nulls_refused(|p| {
            geomexp_description_table(p.of(description), null_mut(), 0, p.to(sizes))
        });
        assert_needs(96, |out, len| geomexp_description_table(description, out, len, sizes));
        let (level, c) = (c"level".as_ptr(), c"c".as_ptr());
        assert_nulls_refused(|p| {
            geomexp_description_texts(
                p.of(description),
                p.of(level),
                p.of(c),
                null_mut(),
                0,
                p.to(sizes),
            )
        });
        geomexp_description_free(description);
        assert_nulls_refused(|p| {
            geomexp_model_candidate_names(p.of(fitted), null_mut(), 0, p.to(sizes))
        });
        assert_needs(20, |out, len| geomexp_predict_typicality(fitted, x.ptr(), 20, 3, out, len));

        let matches = |wanted, names, what, out, len| {
            geomexp_match_columns(wanted, 2, names, 3, what, out, len)
        };
        assert_nulls_refused(|p| matches(p.of(names), p.of(names), p.of(losses), p.to(sizes), 2));
        assert_needs(2, |out, len| matches(names, names, losses, out, len));
        let python = c"python".as_ptr();
        assert_nulls_refused(|p| {
            geomexp_model_advice(p.of(fitted), p.of(python), null_mut(), 0, p.to(sizes))
        });
        assert_nulls_refused(|p| {
            geomexp_model_choices(p.of(fitted), p.of(python), null_mut(), 0, p.to(sizes))
        });
        assert_nulls_refused(|p| geomexp_score(p.of(fitted), p.of(data), p.to(out)));
        assert_nulls_refused(|p| {
            geomexp_model_column_types(p.of(fitted), null_mut(), 0, p.to(sizes))
        });
        assert_nulls_refused(|p| geomexp_model_levels(p.of(fitted), 0, null_mut(), 0, p.to(sizes)));
        assert_nulls_refused(|p| {
            geomexp_count_unseen_levels(p.of(fitted), p.of(data), p.to(sizes), 3)
        });
        assert_nulls_refused(|p| {
            geomexp_data_set_column_type(p.to(data), 0, p.of(c"ordered".as_ptr()), p.of(names), 3)
        });
    }
}

#[test]
fn a_view_whose_sizes_overflow_is_refused_before_it_is_read() {
    let (clusterer, huge) = (Clusterer::kmeans(1), usize::MAX);
    for (shape, strides) in [((2, 2), (huge, 1)), ((1, 3), (1, huge / 16)), ((huge, 1), (0, 0))] {
        // SAFETY: these sizes are refused.
        let refused = unsafe {
            let view = View::strided(&[0.0], shape, strides);
            Model::from_call(|out| geomexp_fit_data(clusterer.raw, view.raw, out))
        };
        assert_refused(refused, GEOMEXP_ERROR_SHAPE, &["x has"]);
    }
}

#[test]
fn a_call_that_fails_on_its_last_row_writes_nothing() {
    let (kernel, zero) = (Kernel::polynomial(2, 1.0), [0.0; 3]);
    let models: Vec<_> =
        Method::all().map(|method| method.using(2, &kernel).fit(&rows())).collect();
    for bad in [f64::NAN, 1e300] {
        let mut x = tails(5000, 3, 2, 1).x;
        x.values[14_999] = bad;
        let (mut labels, mut numbers) = (vec![-7; 5000], vec![-7.0; 10_000]);
        // SAFETY: each pointer is valid for its stated size.
        unsafe {
            for model in &models {
                check(geomexp_predict(model.raw, x.ptr(), 5000, 3, labels.as_mut_ptr(), 5000))
                    .unwrap_err();
                check(geomexp_predict_losses(
                    model.raw,
                    x.ptr(),
                    5000,
                    3,
                    numbers.as_mut_ptr(),
                    10_000,
                ))
                .unwrap_err();
            }
            check(geomexp_kernel_matrix(
                kernel.raw,
                x.ptr(),
                5000,
                x.ptr(),
                2,
                3,
                numbers.as_mut_ptr(),
                10_000,
            ))
            .unwrap_err();
            check(geomexp_expectile_loss(
                x.ptr(),
                5000,
                3,
                x.ptr(),
                zero.as_ptr(),
                null(),
                null(),
                numbers.as_mut_ptr(),
                5000,
            ))
            .unwrap_err();
        }
        assert!(labels == [-7; 5000] && numbers == [-7.0; 10_000], "{bad}");
    }
}
