//! How much memory a fit takes, and what `max_memory` does to it.

use crate::allocator::{peak_of, process_peak_of};
use crate::common::process::isolated;
use crate::common::*;
use geomexp::ffi::*;

#[test]
fn a_gram_matrix_past_max_memory_is_refused_with_its_size_and_the_way_out() {
    let (x, many) = (waves(4096), waves(1_000_000));
    for method in Method::on(Engine::ExactKernel) {
        let clusterer = method.brief(2).with("max_memory", 64 << 20);
        let (outcome, peak) = peak_of(|| clusterer.try_fit(&x, None));
        assert_refused(outcome, GEOMEXP_ERROR_MEMORY, &["MiB", "max_memory", "n_landmarks"]);
        assert!(peak < 1 << 20, "{peak} bytes");
        assert_eq!(clusterer.with("n_landmarks", 20).fit(&x).n_landmarks(), 20);

        // 8 TB is past the default on any machine.
        let (outcome, peak) = peak_of(|| method.rbf(2).try_fit(&many, None));
        assert_refused(outcome, GEOMEXP_ERROR_MEMORY, &["TiB", "n_landmarks"]);
        assert!(peak < 1 << 20, "{peak} bytes");
    }
    let too_many_landmarks = Clusterer::kernel_kmeans(2, &Kernel::rbf(1e6))
        .with("n_landmarks", 65_536)
        .with("max_memory", 1 << 36);
    assert_refused(too_many_landmarks.try_fit(&many, None), GEOMEXP_ERROR_MEMORY, &["n_landmarks"]);
}

/// The bytes that a refusal asks for.
#[track_caller]
pub fn need_of(outcome: Outcome<Model>) -> usize {
    let message = assert_refused(outcome, GEOMEXP_ERROR_MEMORY, &["max_memory"]).message;
    message.split(' ').skip_while(|&word| word != "needs").nth(1).unwrap().parse().unwrap()
}

/// Short fits in which the rows, the columns and the clusters in turn are what takes the memory.
pub fn demanding_fits() -> Vec<(String, Clusterer, Matrix)> {
    let mut fits = Vec::new();
    for method in Method::all().filter(|method| method.loss != Loss::Published) {
        let tall = if method.engine == Engine::ExactKernel { 700 } else { 60_000 };
        for (n, d, k) in [(tall, 2, 3), (16, 30_000, 4), (400, 150, 120)] {
            let clusterer = method.brief(k);
            let clusterer = match (method.loss, d) {
                (Loss::KMeans, 150) => clusterer
                    .with("geometry_gram", &Matrix::from_fn(d, d, |i, j| 1.0 + f64::from(i == j))),
                (Loss::Expectile, 2) => {
                    clusterer.with("geometry_weights", &Matrix::one_row(&[1.0, 2.0]))
                }
                _ => clusterer,
            };
            fits.push((format!("{method:?}, {n} x {d}, k = {k}"), clusterer, tails(n, d, 3, 0).x));
        }
    }
    fits
}

#[test]
fn a_fit_keeps_to_the_memory_that_its_refusal_names() {
    isolated(&[], || {
        let mut overruns = Vec::new();
        for (what, clusterer, x) in demanding_fits() {
            let clusterer = clusterer.with("n_threads", 3).with("max_iter", 8);
            let roomy = clusterer.fit(&x).save();
            let clusterer = clusterer.with("max_memory", 1);
            let need = need_of(clusterer.try_fit(&x, None));
            let clusterer = clusterer.with("max_memory", need as i64 + 1);
            let (model, peak) = process_peak_of(|| clusterer.fit(&x));
            assert!(model.save() == roomy, "{what}");
            if peak > need + (1 << 20) {
                overruns.push(format!("{what}: {peak} bytes, not {need}"));
            }
        }
        assert!(overruns.is_empty(), "{overruns:#?}");
    });
}

#[test]
fn a_run_takes_at_most_64_bytes_a_row_and_copies_no_data() {
    let x = tails(60_000, 40, 5, 0).x;
    let single = x.to_f32();
    for method in Method::on(Engine::Coordinates) {
        // One thread, so that there is one run in flight and all its memory is counted.
        let clusterer = method.brief(20).with("n_threads", 1);
        // SAFETY: a live handle, and a matrix with its own shape.
        let fit_single = |out| unsafe {
            geomexp_fit_f32(clusterer.raw, single.as_ptr(), x.n, x.d, std::ptr::null(), out)
        };
        let peaks =
            [peak_of(|| clusterer.fit(&x)).1, peak_of(|| Model::from_call(fit_single).unwrap()).1];
        assert!(peaks.iter().all(|&peak| peak <= 64 * x.n + (2 << 20)), "{method:?}: {peaks:?}");
    }
}

#[test]
fn narrow_rows_are_read_in_place() {
    use geomexp::{Element, Half, Params, ndarray::Array2};
    fn check<T: Element>(x: Array2<T>) {
        for k in [4, 100] {
            let clusterer = Params::kmeans(k).max_iter(3).n_threads(1).check().unwrap();
            let (model, of_fit) = peak_of(|| clusterer.fit(&x).unwrap().with_threads(1).unwrap());
            let peaks = [of_fit, peak_of(|| model.predict(&x)).1, peak_of(|| model.update(&x)).1];
            assert!(peaks.iter().all(|&peak| peak < 3 * x.len() / 2), "k = {k}: {peaks:?}");
        }
    }
    let bytes = tails(40_000, 128, 4, 0).x.view().mapv(|value| (60.0 + 7.0 * value) as u8);
    check(bytes.mapv(|value| Half(0x4000 + u16::from(value))));
    check(bytes);
}

#[test]
fn a_kernel_fit_holds_one_gram_matrix_or_one_factor() {
    for method in Method::kernels() {
        let (n, width) =
            if method.engine == Engine::Landmarks { (50_000, 64) } else { (2000, 2000) };
        let mut clusterer = method.brief(2).with("n_threads", 1);
        if method.engine == Engine::Landmarks {
            clusterer.set("n_landmarks", width as i64).unwrap();
        }
        let x = tails(n, 8, 2, 0).x;
        let matrices = peak_of(|| clusterer.fit(&x)).1 as f64 / (8 * n * width) as f64;
        assert!((1.0..1.2).contains(&matrices), "{method:?}: {matrices}");
    }
}

#[test]
fn a_sparse_fit_takes_what_it_says_and_no_more_for_longer_rows() {
    let peak = |length: usize| {
        let x = Csr::topics(3000, 4000, 4, length, 0);
        let clusterer = Clusterer::kmeans(4)
            .with("scale", "tfidf")
            .with("metric", "cosine")
            .with("n_threads", 1);
        let view = View::sparse(&x, 0, 3000);
        let (model, peak) = peak_of(|| view.fitted_by(&clusterer));
        assert!(model.unwrap().converged());

        let need = need_of(view.fitted_by(&clusterer.with("max_memory", 1)));
        assert!(peak <= need && need < 3000 * 4000, "{peak} of {need} bytes");
        peak
    };
    assert!(peak(600) < peak(30) + (64 << 10));
}
