//! Saved models.

mod damaged;
mod kept;
mod sections;
mod series;

use crate::allocator::peak_of;
use crate::common::*;
use geomexp::ffi::*;
pub use kept::kept_files;
use serde_json::{Value, json};
use std::ptr::{null, null_mut};

fn training_rows() -> Matrix {
    Matrix::from_fn(12, 2, |i, j| ((i * i + 3 * i * j) % 17) as f64 / 4.0)
}

fn callback_kernel() -> Kernel {
    Kernel::callback(|a, b| Some(1.0 / (1.0 + plain::squared_distance(a, b))))
}

/// One small model of each kind.
pub fn kinds() -> Vec<(&'static str, Model)> {
    let x = training_rows();
    let gram = Kernel::polynomial(2, 1.0).matrix(&x, None).unwrap();
    let weights = Matrix::one_row(&[0.5, 2.0]);
    let singular = Matrix::from_rows(&[[1.0, 2.0], [2.0, 4.0]]);
    let kernel_kmeans = |kernel| Clusterer::kernel_kmeans(3, &kernel);
    let kernel_expectile = |kernel| Clusterer::kernel_expectile(3, &kernel);
    let clusterers = [
        ("kmeans", Clusterer::kmeans(3)),
        ("kmeans_gram", Clusterer::kmeans(3).with("geometry_gram", &singular)),
        ("expectile", Clusterer::expectile(3).with("solver", "published")),
        ("expectile_weights", Clusterer::expectile(3).with("geometry_weights", &weights)),
        ("expectile_radius_rule", Clusterer::expectile(2).with("index_radius_rule", "skewness")),
        ("kernel_kmeans_linear", kernel_kmeans(Kernel::linear())),
        ("kernel_expectile_linear", kernel_expectile(Kernel::linear())),
        (
            "landmarks_linear_far_out",
            kernel_kmeans(Kernel::linear())
                .with("n_landmarks", 2)
                .with("geometry_weights", &Matrix::one_row(&[1e10, 1.0])),
        ),
        ("kernel_kmeans_polynomial", kernel_kmeans(Kernel::polynomial(2, 1.0))),
        (
            "kernel_expectile_rbf",
            kernel_expectile(Kernel::rbf_median()).with("geometry_weights", &weights),
        ),
        ("kernel_expectile_matern", kernel_expectile(Kernel::matern(0.8, 2.0))),
        ("kernel_expectile_precomputed", kernel_expectile(Kernel::precomputed())),
        ("kernel_expectile_callback", kernel_expectile(callback_kernel())),
        (
            "landmarks_kmeans_matern",
            kernel_kmeans(Kernel::matern(f64::INFINITY, 2.0)).with("n_landmarks", 4),
        ),
        (
            "landmarks_expectile_rbf",
            kernel_expectile(Kernel::rbf(0.2))
                .with("n_landmarks", 4)
                .with("geometry_gram", &singular),
        ),
        (
            "landmarks_expectile_precomputed",
            kernel_expectile(Kernel::precomputed()).with("n_landmarks", 4),
        ),
    ];
    let fit = |(name, clusterer): (&'static str, Clusterer)| {
        (name, clusterer.fit(if name.ends_with("precomputed") { &gram } else { &x }))
    };
    clusterers
        .into_iter()
        .map(fit)
        .chain(kinds_since_format_2(&x))
        .chain(series::kinds())
        .chain(series::chosen_graphs())
        .collect()
}

fn kinds_since_format_2(x: &Matrix) -> Vec<(&'static str, Model)> {
    let holed = Matrix::from_fn(x.n, x.d, |i, j| if i == 4 + j { f64::NAN } else { x.row(i)[j] });
    let (plain, curves) = (
        Clusterer::expectile(3).fit(x),
        Matrix::from_fn(12, 6, |i, t| x.row(i)[t / 3] + 0.1 * (i * t % 5) as f64),
    );
    let large =
        Clusterer::kmeans(2).fit(&Matrix::from_fn(x.n, 512, |i, j| x.row((i + j) % x.n)[0]));
    let (mixture, neighbors) = (|| Clusterer::mixture(2), Kernel::neighbors(3));
    // SAFETY: every handle is live, and every array comes with its own size.
    unsafe {
        let names = [c"width".as_ptr(), c"höhe".as_ptr()];
        let named = Model::from_call(|out| {
            geomexp_model_with_column_names(plain.raw, names.as_ptr(), 2, out)
        });
        let forgetful =
            Model::from_call(|out| geomexp_model_with_forgetting(plain.raw, 0.5, out)).unwrap();
        let updated =
            Model::from_call(|out| geomexp_model_update(forgetful.raw, x.ptr(), 5, 2, null(), out));

        let smoother = handle(|out| {
            geomexp_smoother_from_grid(
                curves.ptr(),
                12,
                6,
                null(),
                1,
                5,
                -1.0,
                null(),
                1,
                None,
                null_mut(),
                out,
            )
        })
        .unwrap();
        let coefficients = filled(12 * 5, |out, len| {
            geomexp_smooth_grid(
                smoother,
                curves.ptr(),
                12,
                6,
                null(),
                1,
                None,
                null_mut(),
                out,
                len,
            )
        });
        let of_curves = Clusterer::kmeans(2);
        check(geomexp_clusterer_set_smoother(of_curves.raw, smoother)).unwrap();
        geomexp_smoother_free(smoother);

        vec![
            ("scale_robust", Clusterer::expectile(3).with("scale", "robust").fit(x)),
            (
                "scale_power_components",
                Clusterer::kmeans(3).with("scale", "power").with("n_components", 1).fit(x),
            ),
            (
                "cosine_tfidf",
                Clusterer::expectile(2).with("scale", "tfidf").with("metric", "cosine").fit(x),
            ),
            (
                "cosine_components",
                Clusterer::kmeans(2).with("metric", "cosine").with("n_components", 2).fit(x),
            ),
            ("trimmed", Clusterer::expectile(2).with("trim", 0.2).fit(x)),
            ("holes", Clusterer::kmeans(2).with("missing", "allow").fit(&holed)),
            ("mixture", mixture().fit(x)),
            (
                "mixture_diagonal_holes",
                mixture().with("scatter", "diagonal").with("missing", "allow").fit(&holed),
            ),
            ("mixture_with_roles", mixture_with_roles()),
            ("frame_mixture", of_frame(geomexp::Params::mixture(2))),
            ("frame_expectile", of_frame(geomexp::Params::expectile(2))),
            ("mixture_wide", mixture().fit(&wide_rows())),
            ("neighbors", Clusterer::kernel_kmeans(2, &neighbors).fit(x)),
            ("auto", chosen_graph()),
            ("curves", of_curves.fit(&Matrix::new(12, 5, coefficients.unwrap()))),
            ("bare_centers", Model::from_call(|out| geomexp_model_slim(large.raw, out)).unwrap()),
            ("named", named.unwrap()),
            ("updated", updated.unwrap()),
            ("slim", Model::from_call(|out| geomexp_model_slim(plain.raw, out)).unwrap()),
        ]
    }
}

/// It has a number, a bent one, noise, a telling category, a common one and a constant; and a stray
/// row that waits.
fn mixture_with_roles() -> Model {
    let noise = Random::new(0).normals(120, 4);
    let x = Matrix::from_fn(120, 7, |i, j| {
        let (side, noise) = ((i % 2) as f64, noise.row(i)[j % 4]);
        let coin = (i / 2 % 2) as f64;
        [12.0 * side + noise, (1.5 * noise).exp(), noise, side, coin, 1.0 - coin, 3.0][j]
    });
    let (model, stray) = (Clusterer::mixture(2).fit(&x), [1e3; 7]);
    // SAFETY: the handle is live, and the row comes with its own size.
    Model::from_call(|out| unsafe {
        geomexp_model_update(model.raw, stray.as_ptr(), 1, 7, null(), out)
    })
    .unwrap()
}

/// It has a date, and levels that are unordered, ordered, two, a flag's and plain numbers.
fn of_frame(params: geomexp::Params) -> Model {
    use geomexp::ColumnType::*;
    let x = Matrix::from_fn(60, 6, |i, j| match j {
        0 => (86_400 * (90 * (i % 2) + i % 13)) as f64,
        1 | 2 | 5 => (i % 2 + i / (j + 1) % 2) as f64,
        _ => ((i + usize::from(i % 7 == j)) % 2) as f64,
    });
    let frame = geomexp::Dataset::new(x.view())
        .column_type(0, Date)
        .levels(1, Unordered, ["Köln", "Aix", "Bonn", "unused"])
        .levels(2, Ordered, ["small", "middle", "large"])
        .levels(3, Unordered, ["no", "yes"])
        .column_type(4, Binary)
        .column_type(5, Unordered);
    Model::load(&params.check().unwrap().fit(frame).unwrap().save().unwrap()).unwrap()
}

/// Two rings, seen twice and with some holes; so a graph wins, and has a lens.
fn chosen_graph() -> Model {
    let (rings, noise) = (rings(80, 0).x, Random::new(0).normals(80, 2));
    let x = Matrix::from_fn(80, 4, |i, j| match j {
        2 if i % 9 == 0 => f64::NAN,
        0 | 1 => rings.row(i)[j],
        _ => rings.row(i)[j - 2] + 0.1 * noise.row(i)[j - 2],
    });
    let model = Clusterer::auto(2).fit(&x);
    assert_eq!(model.method(), GEOMEXP_METHOD_KERNEL_KMEANS);
    model
}

/// Every column parts its clusters, so they lie along a few directions.
fn wide_rows() -> Matrix {
    let noise = Random::new(0).normals(40, 130);
    Matrix::from_fn(40, 130, |i, j| noise.row(i)[j] + 9.0 * (i % 2) as f64)
}

fn load(name: &str, bytes: &[u8]) -> Model {
    if name.ends_with("callback") {
        Model::load_with_kernel(bytes, &callback_kernel())
    } else {
        Model::load(bytes)
    }
    .unwrap()
}

/// The answer to every query, with predictions for new rows.
fn behaviour(name: &str, model: &Model) -> Value {
    let d = if name.ends_with("precomputed") { 2 } else { model.n_columns() };
    let fresh = Matrix::from_fn(8, d, |i, j| ((5 * i + 3 * j) % 11) as f64 * 0.4 - 0.1);
    let fresh = match name.starts_with("frame") {
        true => Matrix::from_fn(8, d, |i, j| {
            fresh.row(i)[j].round().abs() % [9.0, 4.0, 3.0, 2.0, 2.0, 3.0][j]
        }),
        false => fresh,
    };
    let (labels, losses) = if name.ends_with("precomputed") {
        let kernel = |a: &[f64], b: &[f64]| (plain::dot(a, b) + 1.0).powi(2);
        let cross = plain::pairwise(&fresh, &training_rows(), kernel);
        let diagonal: Vec<_> = fresh.rows().map(|row| kernel(row, row)).collect();
        (
            model.try_predict_precomputed(&cross, &diagonal),
            model.try_losses_precomputed(&cross, &diagonal),
        )
    } else {
        (model.try_predict(&fresh), model.try_losses(&fresh))
    };
    let mut answers = model.answers();
    if name.starts_with("series") {
        answers["rows_of_new_series"] = series::rows_of_new_series(model);
    }
    answers["predicted_labels"] = json!(labels.unwrap());
    answers["predicted_losses"] = json!(losses.unwrap().values);
    answers
}

/// Makes the checksum right again.
pub fn reseal(bytes: &mut [u8]) {
    if let Some((body, checksum)) = bytes.split_last_chunk_mut::<4>() {
        *checksum = crc32fast::hash(body).to_le_bytes();
    }
}

/// Loads within a small multiple of the input's size.
pub fn load_frugally(bytes: &[u8]) -> Outcome<Model> {
    let (outcome, peak) = peak_of(|| Model::load(bytes));
    assert!(peak <= 4 * bytes.len() + (64 << 10), "{peak} bytes to load {}", bytes.len());
    outcome
}

#[test]
fn a_loaded_model_behaves_exactly_as_the_original() {
    for (name, model) in kinds() {
        let bytes = model.save();
        let loaded = load(name, &bytes);
        assert_eq!(behaviour(name, &loaded), behaviour(name, &model), "{name}");
        assert_eq!(loaded.save(), bytes, "{name}");
        let unaligned = [&[0], &bytes[..]].concat();
        assert_eq!(load(name, &unaligned[1..]).save(), bytes, "{name}");
    }
}

#[test]
fn a_callback_kernel_must_be_supplied_again() {
    let x = training_rows();
    for method in Method::kernels() {
        let model = method.using(3, &callback_kernel()).fit(&x);
        let without = Model::load(&model.save()).unwrap();
        assert_eq!(without.answers(), model.answers());
        assert_refused(
            without.try_predict(&x),
            GEOMEXP_ERROR_UNSUPPORTED,
            &["geomexp_model_load_with_kernel"],
        );
        assert_eq!(load("callback", &without.save()).losses(&x), model.losses(&x));
    }
    for model in Method::all().map(|method| method.rbf(3).fit(&x)) {
        let failure = Model::load_with_kernel(&model.save(), &callback_kernel()).err().unwrap();
        assert!(failure.message.contains("kernel"), "{failure:?}");
    }
}

#[test]
fn a_large_model_loads_in_little_more_than_its_size() {
    for method in Method::all() {
        let n = if method.engine == Engine::ExactKernel { 800 } else { 20_000 };
        let model = method.brief(3).fit(&tails(n, 6, 3, 0).x);
        assert!(load_frugally(&model.save()).unwrap().labels() == model.labels());
    }
}
