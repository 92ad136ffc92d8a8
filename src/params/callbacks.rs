//! The caller's own rules for the steps of a hard method. Each returns 0 on success, and sees only
//! the caller's coordinates.

use std::sync::Arc;

use crate::numeric::linalg::{Matrix, Rows};

/// Takes the rows, their labels, the centres and the radius, and overwrites the indices.
pub type IndexCallback = Arc<dyn Fn(Rows, &[u32], &Matrix, f64, &mut Matrix) -> i32 + Send + Sync>;

#[derive(Clone)]
pub struct IndexCallbacks {
    pub update: IndexCallback,
    pub initial: Option<IndexCallback>,
}

/// Takes the n x k losses, and may overwrite each row's cheapest cluster.
pub type TieCallback = Arc<dyn Fn(Rows, &mut [i32]) -> i32 + Send + Sync>;

/// Takes the rows and labels that leave a cluster empty, and may overwrite the centres and the indices.
pub type EmptyClusterCallback =
    Arc<dyn Fn(Rows, &[u32], &mut Matrix, &mut Matrix) -> i32 + Send + Sync>;
