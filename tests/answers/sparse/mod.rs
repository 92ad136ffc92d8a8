//! Sparse rows, the cosine metric and TF-IDF.

mod as_dense;
mod auto;
mod cosine;
mod input;
mod search;

use geomexp::ndarray::Array2;
use geomexp::{ErrorKind, IntoDataset, Metric, Model, Params, Result, Scale};

use crate::common::{Csr, Random, assert_all_close, assert_close, partition};

#[track_caller]
fn fit<'a, T>(params: &Params, x: impl IntoDataset<'a, T>) -> Model {
    params.clone().check().unwrap().fit(x).unwrap()
}

fn values(model: &Model, name: &str) -> Vec<f64> {
    model.result(name).unwrap().into_iter().collect()
}

fn cosine(k: usize) -> Params {
    Params::kmeans(k).metric(Metric::Cosine)
}

/// The labels of [`Csr::topics`].
fn truth(n: usize, k: usize) -> Vec<i32> {
    (0..n).map(|i| (i % k) as i32).collect()
}

fn unit_rows(x: &Array2<f64>) -> Array2<f64> {
    let mut x = x.clone();
    x.rows_mut().into_iter().for_each(|mut row| row /= row.dot(&row).sqrt());
    x
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}
