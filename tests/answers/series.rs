//! Features of series, channels, removed levels and alignment, on series whose answer is built in.

use std::f64::consts::TAU;

use geomexp::ndarray::{Array2, ArrayView2, Axis, s};
use geomexp::{
    Kernel, LongTable, Model, Params, Remove, Series, SeriesFeatures, Smoother, Smoothing,
    adjusted_rand_index,
};

use crate::common::{Random, assert_all_close, assert_close};
use crate::curves::flat;

const N: usize = 90;
const LENGTH: usize = 101;

fn bump(t: f64, at: f64, width: f64) -> f64 {
    (-0.5 * ((t - at) / width).powi(2)).exp()
}

fn classes(k: usize) -> Vec<i32> {
    (0..N).map(|i| (i % k) as i32).collect()
}

fn times() -> Vec<f64> {
    (0..LENGTH).map(|j| j as f64 / (LENGTH - 1) as f64).collect()
}

/// Series `i` is `shape(i, t, u)` and noise, where `u` holds two uniform numbers of its own.
fn draw(noise: f64, seed: u64, shape: impl Fn(usize, f64, [f64; 2]) -> f64) -> Array2<f64> {
    let (mut random, times) = (Random::new(seed), times());
    let own = Vec::from_iter((0..N).map(|_| [random.uniform(), random.uniform()]));
    Array2::from_shape_fn((N, LENGTH), |(i, j)| {
        shape(i, times[j], own[i]) + noise * random.normal()
    })
}

/// One peak or two, at random places.
fn peaks(seed: u64) -> Array2<f64> {
    draw(0.1, seed, |i, t, [first, later]| {
        let second = (first + 0.15 + 0.7 * later) % 1.0;
        bump(t, 0.1 + 0.8 * first, 0.025) + (i % 2) as f64 * bump(t, 0.1 + 0.8 * second, 0.025)
    })
}

/// Slow or quick, in any phase.
fn waves(seed: u64) -> Array2<f64> {
    draw(0.2, seed, |i, t, [phase, _]| (TAU * ([5.0, 8.0][i % 2] * t + phase)).sin())
}

fn one<'a>(x: impl Into<ArrayView2<'a, f64>>) -> Series<'a> {
    Series::new().grid("", x.into(), None)
}

fn features(how: SeriesFeatures, series: &Series) -> (Smoother, Array2<f64>) {
    let learned = how.learn(series).unwrap();
    let rows = learned.apply(series).unwrap();
    (learned, rows)
}

fn few() -> SeriesFeatures {
    SeriesFeatures::new().n_filters(24)
}

fn fit(params: Params, (smoother, rows): &(Smoother, Array2<f64>)) -> Model {
    params.smoother(smoother).check().unwrap().fit(rows).unwrap()
}

fn agreement(labels: &[i32], k: usize) -> f64 {
    adjusted_rand_index(labels, &classes(k)[..]).unwrap()
}

fn smoothed(how: Smoothing, series: &Series) -> (Smoother, Array2<f64>) {
    let learned = how.learn(series).unwrap();
    let rows = learned.apply(series).unwrap();
    (learned, rows)
}

#[test]
fn features_tell_one_peak_from_two_where_curves_cannot() {
    for seed in 0..3 {
        let (x, later) = (peaks(seed), peaks(seed + 10));
        let model = fit(Params::auto(2), &features(SeriesFeatures::new(), &one(&x)));
        assert!(agreement(model.labels(), 2) > 0.95, "seed {seed}");
        let loaded = Model::load(&model.save().unwrap()).unwrap();
        let rows = loaded.smoother().unwrap().apply(&one(&later)).unwrap();
        assert!(agreement(&loaded.predict(&rows).unwrap(), 2) > 0.9);
    }
    let curves = smoothed(Smoothing::new(), &one(&peaks(0)));
    assert!(agreement(fit(Params::kmeans(2), &curves).labels(), 2) < 0.3);
}

fn chosen(params: Params, x: &Array2<f64>, seed: u64) -> Model {
    fit(params.seed(seed), &features(SeriesFeatures::new().seed(seed), &one(x)))
}

fn open() -> Params {
    Params::auto(10).k_min(1)
}

#[test]
fn one_kind_of_series_is_one_cluster_wherever_its_pattern_falls() {
    let kinds: [fn(f64, [f64; 2]) -> f64; 4] = [
        |t, [at, _]| bump(t, 0.1 + 0.8 * at, 0.025),
        |t, [phase, _]| (TAU * (5.0 * t + phase)).sin(),
        |t, [at, _]| f64::from(t > 0.2 + 0.6 * at),
        |t, [at, size]| (1.0 + size) * bump(t, 0.3 + 0.4 * at, 0.1),
    ];
    for (number, kind) in kinds.into_iter().enumerate() {
        for seed in 0..3 {
            let model = chosen(open(), &draw(0.1, seed, |_, t, u| kind(t, u)), seed);
            assert_eq!(model.n_clusters(), 1, "kind {number}, seed {seed}");
        }
    }
    let steps = draw(0.0, 0, |_, t, u| kinds[2](t, u));
    assert_eq!(chosen(open(), &steps, 0).n_clusters(), 1, "steps at odd and even times");
}

#[test]
fn kinds_of_series_are_counted_on_any_threads_however_few_or_repeated() {
    for seed in 0..3 {
        assert!(agreement(chosen(open(), &peaks(seed), seed).labels(), 2) > 0.95, "seed {seed}");
    }
    let (calm, loud) = (peaks(0), waves(0) * 3.0);
    let three = Array2::from_shape_fn(calm.dim(), |(i, j)| match i % 3 {
        2 => loud[[i / 2 * 2, j]],
        kind => calm[[i / 2 * 2 + kind, j]],
    });
    let bytes = [1, 3].map(|threads| chosen(open().n_threads(threads), &three, 0).save().unwrap());
    assert_eq!(bytes[0], bytes[1]);
    assert!(agreement(Model::load(&bytes[0]).unwrap().labels(), 3) > 0.95, "beside a far kind");
    assert_eq!(chosen(Params::auto(6).k_min(4), &three, 0).n_clusters(), 4);
    assert_eq!(chosen(Params::auto(2).k_min(1), &three, 0).n_clusters(), 2);

    let (x, mut half_constant) = (waves(0), waves(0));
    half_constant.slice_mut(s![..;2, ..]).fill(7.0);
    assert_eq!(agreement(chosen(open(), &half_constant, 0).labels(), 2), 1.0);
    for (distinct, rows) in [(12, 12), (2, 20), (20, 400)] {
        let rows = Vec::from_iter((0..rows).map(|i| i % distinct));
        let kinds = Vec::from_iter(rows.iter().map(|&i| i as i32 % 2));
        let model = chosen(open(), &x.select(Axis(0), &rows), 0);
        assert_eq!(adjusted_rand_index(model.labels(), &kinds[..]).unwrap(), 1.0, "{distinct}");
    }
    assert_eq!(chosen(open(), &x.select(Axis(0), &[0, 2, 4]), 0).n_clusters(), 1);
}

#[test]
fn a_small_kind_is_a_cluster_beside_a_large_one_that_could_be_cut_evenly() {
    for (seed, few) in [(0, 10), (1, 20), (2, 10)] {
        let pace = |i: usize| if i < few { 8.0 } else { 5.0 };
        let x = draw(0.05, seed, |i, t, [phase, _]| (TAU * (pace(i) * t + phase)).sin());
        let kinds = Vec::from_iter((0..N).map(|i| i32::from(i < few)));
        let model = chosen(Params::auto(2), &x, seed);
        assert_eq!(adjusted_rand_index(model.labels(), &kinds[..]).unwrap(), 1.0, "seed {seed}");
    }
}

#[test]
fn every_clusterer_takes_features_and_noise_has_one_cluster() {
    let (learned, rbf) = (features(few(), &one(&waves(0))), Kernel::rbf(None).unwrap());
    let (kernel_kmeans, kernel_expectile) = (Params::kernel_kmeans, Params::kernel_expectile);
    for params in [
        Params::kmeans(2),
        Params::expectile(2),
        Params::mixture(2),
        kernel_kmeans(2, &Kernel::neighbors(None)),
        kernel_kmeans(2, &rbf),
        kernel_expectile(2, &rbf),
    ] {
        let model = fit(params, &learned);
        assert_eq!(agreement(model.labels(), 2), 1.0);
        assert_eq!(model.predict(&learned.1).unwrap(), model.labels());
    }
    let noise = draw(1.0, 0, |_, _, _| 0.0);
    let learned = features(SeriesFeatures::new(), &one(&noise));
    assert_eq!(fit(Params::auto(3).k_min(1), &learned).n_clusters(), 1);
}

#[test]
fn features_have_the_same_bits_on_any_threads_in_any_form_and_company() {
    let mut x = peaks(0);
    x.slice_mut(s![..;3, 20..;7]).fill(f64::NAN);
    x.slice_mut(s![..;4, 70..]).fill(f64::NAN);
    let many = geomexp::ndarray::concatenate(Axis(0), &[x.view(); 14]).unwrap();
    let (learned, rows) = features(few().n_threads(1), &one(&many));
    let (again, same) = features(few().n_threads(3), &one(&many));
    assert_eq!((learned.to_bytes().unwrap(), &rows), (again.to_bytes().unwrap(), &same));
    assert_ne!(features(few().seed(1), &one(&many)).1, rows);
    assert_eq!(learned.apply(&one(x.slice(s![4..5, ..70]))).unwrap(), rows.slice(s![4..5, ..]));

    // Backwards, each line twice, and each series from a time of its own.
    let cells = x.indexed_iter().map(|((i, j), &value)| (i as i32, (1000 * i + j) as f64, value));
    let cells = Vec::from_iter(cells.flat_map(|cell| [cell; 2]));
    let (curve, t, value): (Vec<_>, Vec<_>, Vec<_>) = cells.into_iter().rev().collect();
    let long = Series::new().long("", LongTable { curve: &curve, t: &t, value: &value });
    assert_eq!(learned.apply(&long).unwrap(), rows.slice(s![..N, ..]));
    assert_eq!(features(few(), &long).1, features(few(), &one(&x)).1);
}

#[test]
fn features_ignore_levels_units_and_the_order_of_the_series() {
    let x = waves(1);
    let check = |how, other: Array2<f64>, what| {
        let rows = features(how, &one(&other)).1.slice(s![..;-1, ..]).to_owned();
        assert_all_close(&flat(&rows), &flat(&features(how, &one(&x)).1), 1e-9, what);
    };
    let changed = |change: fn(f64, f64) -> f64| {
        Array2::from_shape_fn(x.dim(), |(i, j)| change(i as f64, x[[N - 1 - i, j]]))
    };
    check(few(), changed(|i, value| 1e-200 * (value + 10.0 * i)), "levels");
    check(few().remove(Remove::LevelAndScale), changed(|i, value| value * i.exp()), "scales");
}

#[test]
fn neither_lengths_nor_gaps_decide_the_clusters() {
    for (from, to, step) in [(50, LENGTH, 1), (30, 65, 1), (1, LENGTH, 4)] {
        let mut x = waves(2);
        x.slice_mut(s![..N / 2, from..to;step]).fill(f64::NAN);
        let model = fit(Params::kmeans(2), &features(SeriesFeatures::new(), &one(&x)));
        assert_eq!(agreement(model.labels(), 2), 1.0, "holes from {from} to {to}");
    }
}

#[test]
fn constant_and_straight_series_have_no_features_from_rounding() {
    let constant = draw(0.0, 0, |i, _, _| 0.1 * i as f64);
    let straight = draw(0.0, 0, |i, t, _| 0.1 * i as f64 + (1 + i) as f64 * t);
    for x in [constant, straight] {
        let rows = features(few().remove(Remove::LevelAndScale), &one(&x)).1;
        assert!(rows.iter().all(|&value| value == 0.0));
    }
    let mut x = waves(0);
    x.slice_mut(s![..;2, ..]).fill(7.0);
    assert_eq!(agreement(fit(Params::kmeans(2), &features(few(), &one(&x))).labels(), 2), 1.0);
}

#[test]
fn a_channel_counts_whatever_its_unit_and_is_found_by_name() {
    let (noise, shapes) =
        (draw(1e6, 1, |_, _, _| 0.0), |i, t: f64, _| (6.0 * t + (i % 2) as f64).sin());
    for (signal, is_smoothed) in [(waves(3), false), (draw(0.2, 3, shapes), true)] {
        let learn = |series: &Series| match is_smoothed {
            true => smoothed(Smoothing::new(), series),
            false => features(SeriesFeatures::new(), series),
        };
        let objective = |unit: f64| {
            let signal = &signal * unit;
            let learned =
                learn(&Series::new().grid("noise", &noise, None).grid("b", &signal, None));
            let model = Model::load(&fit(Params::kmeans(2), &learned).save().unwrap()).unwrap();
            assert_eq!(agreement(model.labels(), 2), 1.0);
            assert_eq!(learned.0.channel_names(), ["noise", "b"]);
            let swapped = Series::new().grid("b", &signal, None).grid("noise", &noise, None);
            assert_eq!(model.smoother().unwrap().apply(&swapped).unwrap(), learned.1);
            model.objective()
        };
        assert_close(objective(1e-9), objective(1e9), 1e-6, "the objective");
    }
}

#[test]
fn each_channel_is_smoothed_as_it_would_be_alone_and_distances_follow_the_gram_matrix() {
    let (a, b, at) = (waves(0), peaks(0) + 50.0, [3.0, 40.5]);
    let how = Smoothing::new().derivative(1).n_basis(20);
    let both = smoothed(how, &Series::new().grid("", &a, None).grid("", &b, None));
    let values = both.0.evaluate(&both.1, &at, 0).unwrap();
    for (x, columns) in [(&a, 0..2), (&b, 2..4)] {
        let (alone, rows) = smoothed(how, &one(x));
        assert_eq!(values.slice(s![.., columns]), alone.evaluate(&rows, &at, 0).unwrap());
    }
    let model = fit(Params::kmeans(1), &both);
    let (gram, center) = (both.0.result("gram").unwrap(), model.centers().unwrap());
    let (gram, mean) = (Array2::from_shape_vec((40, 40), gram).unwrap(), both.1.mean_axis(Axis(0)));
    assert_all_close(&flat(&center), &mean.unwrap().to_vec(), 1e-3, "the centre");
    let offsets = &both.1 - &center;
    assert_close(model.objective(), (offsets.dot(&gram) * &offsets).sum(), 1e-8, "the objective");
}

#[test]
fn cities_cluster_by_shape_once_their_level_and_scale_are_removed() {
    let season = |i: usize, t: f64| (TAU * t + (i % 3) as f64).sin();
    let mut sizes = draw(0.0, 0, |i, t, [size, _]| (8.0 * size).exp() * (5.0 + season(i, t)));
    sizes.slice_mut(s![..;2, 1..;3]).fill(f64::NAN);
    let levels = draw(0.1, 0, |i, t, [level, _]| 1e3 * level + season(i, t));
    for (x, remove) in [(levels, Remove::Level), (sizes, Remove::LevelAndScale)] {
        let plain = fit(Params::kmeans(3), &smoothed(Smoothing::new(), &one(&x)));
        let curves = smoothed(Smoothing::new().remove(remove), &one(&x));
        assert!(agreement(plain.labels(), 3) < 0.1);
        assert_eq!(agreement(fit(Params::kmeans(3), &curves).labels(), 3), 1.0);
        let midpoints = Vec::from_iter((0..1000).map(|j| 1.05 + j as f64 / 10.0));
        for curve in curves.0.evaluate(&curves.1, &midpoints, 0).unwrap().rows() {
            assert!(curve.mean().unwrap().abs() < 1e-4);
            assert!(remove == Remove::Level || (curve.std(0.0) - 1.0).abs() < 1e-4);
        }
    }
    let mut x = waves(0);
    x.row_mut(0).fill(0.1);
    x[[0, 5]] = f64::NAN;
    let (_, rows) = smoothed(Smoothing::new().remove(Remove::LevelAndScale), &one(&x));
    assert!(rows.row(0).iter().all(|&value| value == 0.0));
}

#[test]
fn alignment_finds_the_shifts_of_each_shape_and_means_keep_their_peaks() {
    let shapes: [fn(f64) -> f64; 4] = [
        |t| bump(t, 0.5, 0.03),
        |t| bump(t, 0.42, 0.025) + bump(t, 0.58, 0.025),
        |t| -bump(t, 0.5, 0.03),
        |t| (20.0 * (t - 0.5)).tanh(),
    ];
    let (grid, delay) = (times(), |u: [f64; 2]| 0.5 * u[0] - 0.25);
    let delays = draw(0.0, 4, |_, _, u| delay(u));
    for kinds in [&shapes[..1], &shapes[..3], &shapes[3..]] {
        let k = kinds.len();
        let x = draw(0.05, 4, |i, t, u| kinds[i % k](t - delay(u)));
        let series = Series::new().grid("", &x, Some(&grid));
        let learn =
            |threads| Smoothing::new().align(f64::INFINITY).n_threads(threads).learn(&series);
        let bytes = learn(1).unwrap().to_bytes().unwrap();
        assert_eq!(learn(3).unwrap().to_bytes().unwrap(), bytes);
        let smoother = Smoother::from_bytes(&bytes).unwrap();
        let (rows, shifts) = smoother.apply_with_shifts(&series).unwrap();
        let errors = &delays.column(0) - geomexp::ndarray::Array1::from(shifts.unwrap());
        for kind in 0..k {
            assert!(errors.slice(s![kind..;k]).std(0.0) < 0.004, "shape {kind} of {k}");
        }
        // The ends that the shifts left empty are as near to each other as noise allows.
        let ends = smoother.evaluate(&rows, &[0.1, 0.9], 0).unwrap();
        assert!(ends.std_axis(Axis(0), 0.0).iter().all(|&spread| spread < 0.04));
        let model = fit(Params::kmeans(k), &(smoother.clone(), rows));
        assert!(k == 1 || agreement(model.labels(), k) == 1.0);
        for center in smoother.evaluate(&model.centers().unwrap(), &grid, 0).unwrap().rows() {
            assert!((center.abs().fold(0.0, |a: f64, &b| a.max(b)) - 1.0).abs() < 0.07);
        }
    }
}

#[test]
fn shifts_keep_within_their_bound_and_are_zero_where_there_is_nothing_to_move() {
    let shifts = |x: &Array2<f64>, most| {
        let learned = Smoothing::new().align(most).learn(&one(x)).unwrap();
        let shifts = learned.apply_with_shifts(&one(x)).unwrap().1.unwrap();
        shifts.into_iter().fold(0.0, |longest: f64, own| longest.max(own.abs()))
    };
    assert_close(shifts(&peaks(0), 3.5), 3.5, 1e-12, "the longest shift");
    assert_eq!(shifts(&draw(0.0, 0, |i, _, _| i as f64), 50.0), 0.0);
    assert_eq!(shifts(&draw(0.0, 0, |i, t, _| i as f64 * t), 50.0), 0.0);
    assert!(shifts(&draw(0.0, 0, |i, t, _| (1 + i) as f64 * bump(t, 0.3, 0.1)), 50.0) < 0.01);
}

#[test]
fn typical_series_are_those_nearest_to_their_clusters_mean() {
    let levels = [0.0, 1.0, 2.5, 3.0, 9.0, 100.0, 103.0, 104.0];
    let x = Array2::from_shape_fn((levels.len(), 10), |(i, j)| levels[i] + j as f64);
    let curves = smoothed(Smoothing::new(), &one(&x));
    let model = fit(Params::kmeans(2), &curves);
    let mut typical = model.typical_series(&curves.1, 4).unwrap();
    typical.rotate_left(model.labels()[0] as usize);
    assert_eq!(typical, [vec![3, 2, 1, 0], vec![6, 7, 5]]);
}
