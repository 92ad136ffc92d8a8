//! `geomexp::Model` with its results as plain lists and matrices.

use super::{Matrix, Outcome};
use serde_json::Value;

pub struct Model(pub geomexp::Model);

impl Model {
    pub fn list(&self, name: &str) -> Vec<f64> {
        self.0.result(name).unwrap().into_iter().collect()
    }

    fn counts(&self, name: &str) -> Vec<usize> {
        self.list(name).into_iter().map(|count| count as usize).collect()
    }

    pub fn save(&self) -> Vec<u8> {
        self.0.save().unwrap()
    }

    pub fn n_rows(&self) -> usize {
        self.counts("n_rows")[0]
    }

    pub fn n_columns(&self) -> usize {
        self.counts("n_columns")[0]
    }

    pub fn n_clusters(&self) -> usize {
        self.0.n_clusters()
    }

    pub fn center_width(&self) -> usize {
        self.counts("center_width")[0]
    }

    pub fn objective(&self) -> f64 {
        self.0.objective()
    }

    pub fn index_radius(&self) -> f64 {
        self.0.index_radius()
    }

    pub fn n_iter(&self) -> usize {
        self.0.n_iter()
    }

    pub fn n_landmarks(&self) -> usize {
        self.counts("n_landmarks")[0]
    }

    pub fn approximation_error(&self) -> f64 {
        self.list("approximation_error")[0]
    }

    pub fn bandwidth(&self) -> f64 {
        self.list("bandwidth")[0]
    }

    pub fn converged(&self) -> bool {
        self.0.converged()
    }

    pub fn labels(&self) -> Vec<i32> {
        self.0.labels().to_vec()
    }

    pub fn row_losses(&self) -> Vec<f64> {
        self.0.row_losses().to_vec()
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.counts("sizes")
    }

    pub fn cluster_weights(&self) -> Vec<f64> {
        self.list("cluster_weights")
    }

    pub fn cluster_losses(&self) -> Vec<f64> {
        self.list("cluster_losses")
    }

    pub fn landmark_rows(&self) -> Vec<usize> {
        self.counts("landmark_rows")
    }

    pub fn centers(&self) -> Matrix {
        self.0.centers().unwrap().view().into()
    }

    pub fn indices(&self) -> Matrix {
        self.0.indices().unwrap().view().into()
    }

    pub fn radius_profile(&self) -> Matrix {
        Matrix::new(self.counts("n_radii")[0], 3, self.list("radius_profile"))
    }

    /// Every result, for comparing two models exactly.
    pub fn answers(&self) -> Value {
        Value::from_iter(self.0.result_names().map(|name| (name, self.list(name))))
    }

    pub fn try_predict(&self, x: &Matrix) -> Outcome<Vec<i32>> {
        Ok(self.0.predict(x.view())?)
    }

    #[track_caller]
    pub fn predict(&self, x: &Matrix) -> Vec<i32> {
        self.try_predict(x).unwrap()
    }

    /// Predicts `x` rounded to `f32`.
    pub fn try_predict_f32(&self, x: &Matrix) -> Outcome<Vec<i32>> {
        Ok(self.0.predict(&x.view().mapv(|value| value as f32))?)
    }

    pub fn try_losses(&self, x: &Matrix) -> Outcome<Matrix> {
        Ok(self.0.predict_losses(x.view())?.view().into())
    }

    #[track_caller]
    pub fn losses(&self, x: &Matrix) -> Matrix {
        self.try_losses(x).unwrap()
    }

    pub fn try_predict_precomputed(&self, cross: &Matrix, diagonal: &[f64]) -> Outcome<Vec<i32>> {
        Ok(self.0.predict_precomputed(cross.view(), diagonal)?)
    }

    pub fn try_losses_precomputed(&self, cross: &Matrix, diagonal: &[f64]) -> Outcome<Matrix> {
        Ok(self.0.predict_losses_precomputed(cross.view(), diagonal)?.view().into())
    }
}
