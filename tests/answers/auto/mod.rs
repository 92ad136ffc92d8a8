//! A fit that chooses its method, and what explains any fit.

mod choice;
mod description;
mod evidence;
mod typicality;

use crate::common::{Matrix, Random};
use geomexp::ndarray::Array2;
use geomexp::{Model, Params};

/// Row i is of class i mod k, and the classes lie `gap` apart along the first column.
fn blobs(n: usize, d: usize, (k, gap): (usize, f64), seed: u64) -> Array2<f64> {
    let mut random = Random::new(seed);
    Array2::from_shape_fn((n, d), |(i, j)| {
        random.normal() + gap * (i % k * usize::from(j == 0)) as f64
    })
}

fn array(x: &Matrix) -> Array2<f64> {
    x.view().to_owned()
}

/// Each cell but a row's last is a hole with one chance in `odds`.
fn holed(x: &Array2<f64>, odds: usize) -> Array2<f64> {
    let mut random = Random::new(7);
    Array2::from_shape_fn(x.dim(), |at| {
        if at.1 + 1 < x.ncols() && random.one_in(odds) { f64::NAN } else { x[at] }
    })
}

fn fit(params: Params, x: &Array2<f64>) -> Model {
    params.check().unwrap().fit(x).unwrap()
}
