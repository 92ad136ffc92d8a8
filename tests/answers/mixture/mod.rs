//! The expectile mixture.

mod density;
mod fitting;
mod hard_data;
mod life;
mod plain_answers;
mod updates;

use geomexp::ndarray::{Array2, ArrayD};
use geomexp::{Lean, Model, Params, Tails};

use crate::common::{self, Random};

fn tails(n: usize, d: usize, k: usize, seed: u64) -> (Array2<f64>, Vec<i32>) {
    let sample = common::tails(n, d, k, seed);
    (Array2::from_shape_vec((n, d), sample.x.values).unwrap(), sample.labels)
}

/// Round clusters of deviation 1, one after another.
fn blobs(centers: &Array2<f64>, sizes: &[usize], random: &mut Random) -> (Array2<f64>, Vec<i32>) {
    let labels = Vec::from_iter(sizes.iter().zip(0..).flat_map(|(&size, j)| vec![j; size]));
    let cell =
        |(row, column): (usize, usize)| centers[[labels[row] as usize, column]] + random.normal();
    (Array2::from_shape_fn((labels.len(), centers.ncols()), cell), labels)
}

fn fit(params: Params, x: &Array2<f64>) -> Model {
    params.check().unwrap().fit(x).unwrap()
}

fn gaussian(k: usize) -> Params {
    Params::mixture(k).lean(Lean::None).tails(Tails::Gaussian)
}

fn array(model: &Model, name: &str) -> ArrayD<f64> {
    model.result(name).unwrap()
}

fn values(model: &Model, name: &str) -> Vec<f64> {
    array(model, name).into_iter().collect()
}

fn number(model: &Model, name: &str) -> f64 {
    values(model, name)[0]
}

fn log_densities(model: &Model, x: &Array2<f64>) -> Vec<f64> {
    model.predict_log_density(x).unwrap().to_vec()
}

fn mean_log_density(model: &Model, x: &Array2<f64>) -> f64 {
    model.predict_log_density(x).unwrap().mean().unwrap()
}
