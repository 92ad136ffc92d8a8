//! Tables with categories, flags, counts and times.

mod classes;
mod encoding;
mod levels;

use geomexp::ColumnType::*;
use geomexp::ndarray::Array2;
use geomexp::*;

use crate::common::Random;

const PLANS: [&str; 3] = ["basic", "free", "gold"];
const TOWNS: [&str; 4] = ["Aix", "Bonn", "Köln", "Oslo"];
const SIZES: [&str; 3] = ["small", "middle", "large"];

/// Spend, plan, town, size, a flag and a count. Odd rows are on the gold plan, and the town is noise.
fn cells(n: usize, seed: u64) -> Array2<f64> {
    let mut random = Random::new(seed);
    Array2::from_shape_fn((n, 6), |(i, j)| match (j, i % 2) {
        (0, side) => 1e3 * (8.0 * side as f64 + random.normal()),
        (1, 0) => random.below(2) as f64,
        (1, _) => 2.0,
        (2, _) => random.below(4) as f64,
        (3, side) => (side + random.below(2)) as f64,
        (4, side) => (random.one_in(10) != (side == 1)).into(),
        (_, side) => (6 * side + random.below(20)) as f64,
    })
}

fn customers(cells: &Array2<f64>) -> Dataset<'_> {
    Dataset::new(cells)
        .column_names(["spend", "plan", "town", "size", "loyal", "visits"])
        .levels(1, Unordered, PLANS)
        .levels(2, Unordered, TOWNS)
        .levels(3, Ordered, SIZES)
        .column_type(4, Binary)
        .column_type(5, Count)
}

fn methods(k: usize) -> [Params; 6] {
    let kernel = Kernel::rbf(None).unwrap();
    [
        Params::mixture(k),
        Params::mixture(k).scale(Scale::Power),
        Params::mixture(k).n_components(3),
        Params::kmeans(k),
        Params::expectile(k).scale(Scale::Power),
        Params::kernel_kmeans(k, &kernel).n_landmarks(30),
    ]
}

#[track_caller]
fn fit(params: Params, x: &Dataset) -> Model {
    params.check().unwrap().fit(x).unwrap()
}

fn values(model: &Model, name: &str) -> Vec<f64> {
    model.result(name).unwrap().into_iter().collect()
}

fn alternates(labels: &[i32]) -> bool {
    labels[0] != labels[1] && labels.iter().enumerate().all(|(i, &own)| own == labels[i % 2])
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &[&str]) {
    let message = outcome.err().expect("it should fail").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
