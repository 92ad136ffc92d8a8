//! Tables as they come: units, many columns, holes and outliers.

mod combined;
mod components;
mod holes;
mod scaling;
mod trimming;
mod updates;

use geomexp::ndarray::{Array2, ArrayView1};
use geomexp::{ErrorKind, Model, Params, Result};

use crate::common::{Random, assert_all_close, assert_close};

type Table = Array2<f64>;

#[track_caller]
fn fit(params: Params, x: &Table) -> Model {
    params.check().unwrap().fit(x).unwrap()
}

#[track_caller]
fn fit_weighted(params: Params, x: &Table, weights: &[f64]) -> Model {
    params.check().unwrap().fit_weighted(x, weights).unwrap()
}

#[track_caller]
fn values(model: &Model, name: &str) -> Vec<f64> {
    model.result(name).unwrap().into_iter().collect()
}

fn flat(table: &Table) -> Vec<f64> {
    table.iter().copied().collect()
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

fn tails(n: usize, d: usize, k: usize, seed: u64) -> (Table, Vec<i32>) {
    let sample = crate::common::tails(n, d, k, seed);
    (Table::from_shape_vec((n, d), sample.x.values).unwrap(), sample.labels)
}

/// Three columns of unlike sizes and skews, for which scikit-learn 1.9.1 gave the expected values.
fn skewed() -> Table {
    Table::from_shape_fn((40, 3), |(row, j)| {
        let i = (row + 1) as f64;
        let steps = (i * i % 17.0).powi(2) / 50.0;
        [1000.0 * i.sin(), (2.0 * (3.0 * i).cos()).exp(), 5.0 - steps + i.sin()][j]
    })
}

/// With each cell missing by this chance, but for one in each row.
fn with_holes(x: &Table, chance: f64, seed: u64) -> Table {
    let mut random = Random::new(seed);
    Table::from_shape_fn(x.dim(), |(i, j)| {
        if random.uniform() < chance && i % x.ncols() != j { f64::NAN } else { x[[i, j]] }
    })
}

/// With the first `count` rows scattered at about this distance.
fn with_outliers(x: &Table, count: usize, distance: f64) -> Table {
    let (mut x, mut random) = (x.clone(), Random::new(1));
    for mut row in x.rows_mut().into_iter().take(count) {
        row.mapv_inplace(|_| random.normal());
        row *= distance * (1.0 + random.uniform()) / row.dot(&row).sqrt();
    }
    x
}

/// `d (d + p)` over the cells that the row has.
fn plain_cost(row: ArrayView1<f64>, center: ArrayView1<f64>, index: ArrayView1<f64>) -> f64 {
    let t = (&row - &center).mapv(|gap| if gap.is_nan() { 0.0 } else { gap });
    t.dot(&t) + t.dot(&t).sqrt() * t.dot(&index)
}

/// The weighted mean and standard deviation of each column's values in each cluster.
fn plain_moments(x: &Table, labels: &[i32], k: usize, weights: &[f64]) -> [Vec<f64>; 2] {
    let (mut means, mut sds) = (Vec::new(), Vec::new());
    for cluster in 0..k as i32 {
        for column in x.columns() {
            let rows = (0..x.nrows()).filter(|&i| labels[i] == cluster && !column[i].is_nan());
            let total = |of: &dyn Fn(f64) -> f64| -> f64 {
                rows.clone().map(|i| weights[i] * of(column[i])).sum()
            };
            let mean = total(&|value| value) / total(&|_| 1.0);
            means.push(mean);
            sds.push((total(&|value| (value - mean).powi(2)) / total(&|_| 1.0)).sqrt());
        }
    }
    [means, sds]
}

/// Checks a fit's labels, losses and objective against the definitions, and that no small step of
/// a centre would lower its cluster's cost.
#[track_caller]
fn assert_consistent(model: &Model, x: &Table, weights: &[f64]) {
    let (centers, indices) = (model.centers().unwrap(), model.indices().unwrap());
    let (labels, leans) = (model.labels(), model.method() == geomexp::Method::Expectile);
    let unit = if leans { 0.5 } else { 1.0 };
    let (mut total, mut kept) = (0.0, 0.0);
    for (i, row) in x.rows().into_iter().enumerate() {
        let loss = |j: usize| unit * plain_cost(row, centers.row(j), indices.row(j));
        let lowest = (0..centers.nrows()).map(loss).fold(f64::INFINITY, f64::min);
        assert_close(model.row_losses()[i] + 1.0, lowest + 1.0, 1e-9, "a row's loss");
        if let Ok(j) = usize::try_from(labels[i]) {
            assert_close(loss(j) + 1.0, lowest + 1.0, 1e-9, "its cluster's loss");
            (total, kept) = (total + weights[i] * lowest, kept + weights[i]);
        }
    }
    assert_close(model.objective(), if leans { total / kept } else { total }, 1e-9, "objective");
    assert_eq!(model.predict(x).unwrap(), labels);
    for ((j, column), _) in centers.indexed_iter() {
        let cost = |step: f64| -> f64 {
            let mut center = centers.row(j).to_owned();
            center[column] += step;
            let members = (0..x.nrows()).filter(|&i| labels[i] == j as i32);
            members.map(|i| weights[i] * plain_cost(x.row(i), center.view(), indices.row(j))).sum()
        };
        assert!(cost(0.0) <= cost(0.05).min(cost(-0.05)), "centre {j} is off in column {column}");
    }
}

fn whole_weights(n: usize) -> Vec<f64> {
    let mut random = Random::new(2);
    (0..n).map(|_| random.below(4) as f64).collect()
}

#[track_caller]
fn assert_same_results(actual: &Model, expected: &Model, names: &[&str], tolerance: f64) {
    for name in names {
        assert_all_close(&values(actual, name), &values(expected, name), tolerance, name);
    }
}
