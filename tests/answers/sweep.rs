//! The sweep over k, and the k that it suggests.

use std::sync::{Arc, Mutex};

use crate::common::{Random, assert_close, tails};
use geomexp::ndarray::{Array1, Array2, Axis, array};
use geomexp::*;

const KS: [usize; 5] = [1, 2, 3, 4, 5];

/// Unit Gaussians, 12 apart along the first two columns. Row i is of cluster i mod k.
fn blobs(n: usize, d: usize, k: usize, seed: u64) -> Array2<f64> {
    let mut random = Random::new(seed);
    Array2::from_shape_fn((n, d), |(i, j)| {
        random.normal() + if j < 2 && ((i % k) >> j) & 1 == 1 { 12.0 } else { 0.0 }
    })
}

fn silhouettes() -> Measures {
    Measures::none().silhouette()
}

fn sweep(params: Params, x: &Array2<f64>, measures: Measures) -> Vec<SweepRow> {
    params.check().unwrap().sweep_k(x, &KS, measures).unwrap()
}

fn every_method() -> [(&'static str, Params); 9] {
    let rbf = Kernel::rbf(None).unwrap();
    [
        ("k-means", Params::kmeans(1)),
        ("expectiles", Params::expectile(1)),
        ("a chosen radius", Params::expectile(1).index_radius_rule(RadiusRule::Skewness)),
        ("trimmed", Params::kmeans(1).trim(0.05)),
        ("an exact kernel", Params::kernel_kmeans(1, &rbf)),
        ("landmarks", Params::kernel_expectile(1, &rbf).n_landmarks(30)),
        ("neighbours", Params::kernel_kmeans(1, &Kernel::neighbors(None))),
        ("leaning neighbours", Params::kernel_expectile(1, &Kernel::neighbors(None))),
        ("the mixture", Params::mixture(1)),
    ]
}

#[test]
fn every_method_counts_clusters_that_are_far_apart() {
    for k in 2..=4 {
        let x = blobs(60 * k, 2, k, k as u64);
        for (name, params) in every_method() {
            let rows = sweep(params, &x, silhouettes());
            assert_eq!(suggested_k(&rows).unwrap().0, k, "{name}: {rows:#?}");
        }
    }
}

#[test]
fn a_k_beyond_the_distinct_rows_is_left_unmeasured() {
    let x = Array2::from_shape_fn((40, 2), |(i, _)| (i % 2) as f64);
    for (name, params) in every_method() {
        let rows = sweep(params, &x, Measures::default());
        // These columns are one flip of a coin, which is one population.
        assert_eq!(suggested_k(&rows).unwrap().0, 1, "{name}: {rows:#?}");
        assert!(rows[1].objective.is_finite(), "{name}: {rows:#?}");
        assert!(rows[2..].iter().all(|row| row.objective.is_nan()), "{name}: {rows:#?}");
    }
    let none = Params::kmeans(1).check().unwrap().sweep_k(&x, &[3, 4], silhouettes());
    assert_eq!(none.unwrap_err().kind(), ErrorKind::TooFewRows);
}

#[test]
fn each_row_is_that_of_a_fit_with_the_same_seed_and_weights() {
    let x = tails(90, 3, 3, 1).x.view().to_owned();
    let weights = Array1::from_shape_fn(90, |i| (i % 4) as f64);
    let data = Dataset::new(&x).weights(&weights);
    let at = |k| Params::expectile(k).seed(5).scale(Scale::Robust).check().unwrap();
    let rows = at(7).sweep_k(&data, &[4, 1, 2], silhouettes().stability(3, 0.7)).unwrap();
    assert!(rows[1].k == 1 && rows[1].silhouette.is_nan() && rows[1].stability.is_nan());
    for (row, k) in [(rows[0], 4), (rows[2], 2)] {
        let model = at(k).fit(&data).unwrap();
        let mean = silhouette_weighted(&x, model.labels(), &weights, Some(&model)).unwrap().1;
        let stability = at(k).stability(&data, None, 3, 0.7).unwrap();
        assert_eq!((row.k, row.objective, row.index_radius), (k, model.objective(), 0.5));
        assert_eq!((row.silhouette, row.stability), (mean, stability));
        assert!(row.criterion.is_nan());
    }
}

#[test]
fn a_rule_for_the_radius_gives_every_k_the_lower_median_of_its_choices() {
    let (x, ks) = (tails(200, 2, 3, 2).x.view().to_owned(), [1, 2, 3, 4]);
    let by_rule = |k| Params::expectile(k).index_radius_rule(RadiusRule::Auto).check().unwrap();
    let mut chosen = ks.map(|k| by_rule(k).fit(&x).unwrap().index_radius());
    chosen.sort_by(f64::total_cmp);
    assert!(chosen[0] < chosen[3], "the rule must choose differently for this to test anything");
    for row in by_rule(1).sweep_k(&x, &ks, Measures::none()).unwrap() {
        let fixed = Params::expectile(row.k).index_radius(chosen[1]).check().unwrap();
        assert_eq!(
            (row.index_radius, row.objective),
            (chosen[1], fixed.fit(&x).unwrap().objective())
        );
    }
}

#[test]
fn a_mixture_is_judged_in_a_way_that_ignores_units() {
    let x = blobs(300, 2, 2, 3);
    let in_odd_units = &x * &array![1e-3, 1e4] + &array![0.0, 5e4];
    let [plain, odd] = [&x, &in_odd_units].map(|x| sweep(Params::mixture(1), x, silhouettes()));
    assert_eq!(suggested_k(&odd).unwrap(), (2, SuggestedBy::Criterion));
    assert_close(odd[1].silhouette, plain[1].silhouette, 1e-3, "the silhouette");

    // Both columns have unit spread in `x`, so its plain distances are nearly the mixture's.
    let model = Params::mixture(2).check().unwrap().fit(&in_odd_units).unwrap();
    let widths = silhouette(&x, model.labels(), None).unwrap();
    assert_close(odd[1].silhouette, widths.mean().unwrap(), 0.05, "the silhouette");
    let own = davies_bouldin(&in_odd_units, model.labels(), Some(&model)).unwrap();
    assert_close(own, davies_bouldin(&x, model.labels(), None).unwrap(), 0.2, "Davies-Bouldin");
}

#[test]
fn a_mixture_that_joins_two_clusters_cannot_hide_their_gap_from_the_silhouette() {
    let x = blobs(150, 2, 3, 3);
    let rows = sweep(Params::mixture(1), &x, silhouettes());
    for row in &rows[1..3] {
        // The clusters have unit spread, so plain distances are those of the true k.
        let model = Params::mixture(row.k).check().unwrap().fit(&x).unwrap();
        let plain = silhouette(&x, model.labels(), None).unwrap().mean().unwrap();
        assert_close(row.silhouette, plain, 0.05, "the silhouette");
    }
}

#[test]
fn a_mixture_suggests_the_k_that_it_would_choose() {
    for (k, criterion) in [(1, Criterion::Balanced), (3, Criterion::Balanced), (3, Criterion::Bic)]
    {
        let x = blobs(240, 3, k, 4);
        let rows = sweep(Params::mixture(1).criterion(criterion).k_min(1), &x, Measures::none());
        let chosen = Params::mixture(5).k_min(1).criterion(criterion).check().unwrap().fit(&x);
        assert_eq!((suggested_k(&rows).unwrap().0, chosen.unwrap().n_clusters()), (k, k));
    }
}

#[test]
fn holes_a_gram_matrix_and_curves_can_be_swept() {
    let x = blobs(120, 4, 3, 5);
    let mut holed = x.clone();
    (0..120).step_by(5).for_each(|row| holed[(row, 2 + row % 2)] = f64::NAN);
    let mut random = Random::new(6);
    let curves = Array2::from_shape_fn((90, 20), |(i, t)| {
        (0.15 * (t * (1 + i % 3)) as f64).sin() + 0.1 * random.normal()
    });
    let smoother = Smoothing::new().learn_grid(&curves, None).unwrap();
    let coefficients = smoother.smooth_grid(&curves, None).unwrap();
    for (params, x) in [
        (Params::kmeans(1).missing(Missing::Allow), &holed),
        (Params::mixture(1).missing(Missing::Allow), &holed),
        (Params::kernel_expectile(1, &Kernel::precomputed()), &x.dot(&x.t())),
        (Params::kmeans(1).smoother(&smoother), &coefficients),
        (Params::mixture(1).smoother(&smoother), &coefficients),
    ] {
        let rows = sweep(params, x, silhouettes());
        assert_eq!(suggested_k(&rows).unwrap().0, 3, "{rows:#?}");
    }
}

#[test]
fn the_suggestion_goes_by_the_first_measure_that_there_is() {
    let mut rows = sweep(Params::kmeans(1), &blobs(20, 1, 2, 0), Measures::none());
    let mut suggest = |set: fn(&mut SweepRow, f64), values: [f64; 5]| {
        rows.iter_mut().zip(values).for_each(|(row, value)| set(row, value));
        let reversed = Vec::from_iter(rows.iter().rev().copied());
        assert_eq!(suggested_k(&reversed).unwrap(), suggested_k(&rows).unwrap());
        suggested_k(&rows).unwrap()
    };
    let nan = f64::NAN;
    let elbow = suggest(|row, value| row.objective = value, [100.0, 70.0, 20.0, 15.0, 12.0]);
    assert_eq!(elbow, (3, SuggestedBy::Elbow));
    let finest = suggest(|row, value| row.stability = value, [nan, 1.0, 0.9, 1.0, 0.5]);
    assert_eq!(finest, (4, SuggestedBy::Stability));
    let highest = suggest(|row, value| row.silhouette = value, [nan, 0.6, 0.6, 0.1, 0.2]);
    assert_eq!(highest, (2, SuggestedBy::Silhouette));
    let lowest = suggest(|row, value| row.criterion = value, [-3.0, 0.0, 1.0, nan, 2.0]);
    assert_eq!(lowest, (1, SuggestedBy::Criterion));

    let two = &sweep(Params::kmeans(1), &blobs(20, 1, 2, 0), Measures::none())[..2];
    assert_eq!(suggested_k(two).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn progress_rises_to_1_over_the_whole_sweep_and_can_cancel_it() {
    let x = blobs(60, 2, 2, 0);
    for stop in [2.0, 0.0, 0.4, 0.95] {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&seen);
        let params = Params::expectile(1).index_radius_rule(RadiusRule::Skewness);
        let params = params.progress(move |done| (log.lock().unwrap().push(done), done < stop).1);
        let outcome = params.check().unwrap().sweep_k(&x, &KS, silhouettes().stability(2, 0.8));
        let seen = seen.lock().unwrap();
        assert!(seen.is_sorted(), "{seen:?}");
        match outcome {
            Ok(_) => assert_eq!((stop, seen.last()), (2.0, Some(&1.0))),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Cancelled);
                assert_eq!(seen.iter().filter(|&&done| done >= stop).count(), 1);
            }
        }
    }
}

#[test]
fn what_cannot_hold_at_every_k_is_refused() {
    let x = blobs(30, 2, 2, 0);
    let (start, all) = (x.select(Axis(0), &[0, 1]), Measures::default());
    for (params, ks, measures, words) in [
        (Params::kmeans(2), &[][..], all, "at least one"),
        (Params::kmeans(2), &[2, 0], all, "k is 0"),
        (Params::kmeans(2), &[1], all.stability(1, 0.8), "n_fits is 1"),
        (Params::kmeans(2).init_centers(start.view()), &[2, 3], all, "init_centers"),
        (Params::kmeans(2).init_rows(&[0, 1]), &[2, 3], all, "init_rows"),
        (Params::mixture(3).k_min(1), &[2, 3], all, "k_min"),
        (Params::kmeans(2).ranks(0, 1, |_| true), &[2, 3], all, "across ranks"),
    ] {
        let error = params.check().unwrap().sweep_k(&x, ks, measures).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
