//! A finished fit.

mod exact;
mod outcome;
pub mod predict;
pub mod storage;

use crate::error::Result;
use crate::geometry::Geometry;
use crate::kernel::Kernel;
use crate::kernel::landmarks::Landmarks;
use crate::matrix::Matrix;
use crate::options::Method;
use crate::space::Clusters;
pub use exact::ExactKernel;
pub use outcome::Outcome;

/// A row goes through the geometry and then the embedding, and there meets the clusters.
pub struct Model {
    pub method: Method,
    /// Columns of the data.
    pub d: usize,
    pub geometry: Geometry,
    pub embedding: Embedding,
    pub clusters: Clusters,
    pub outcome: Outcome,
}

pub enum Embedding {
    Coordinates,
    /// The clusters are in the landmarks' features.
    Landmarks(Landmarks),
    /// The clusters are weights on the rows of the fit.
    Exact(ExactKernel),
}

impl Model {
    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.embedding {
            Embedding::Coordinates => None,
            Embedding::Landmarks(landmarks) => Some(&landmarks.basis.kernel),
            Embedding::Exact(exact) => Some(&exact.basis.kernel),
        }
    }

    pub fn landmarks(&self) -> Option<&Landmarks> {
        match &self.embedding {
            Embedding::Landmarks(landmarks) => Some(landmarks),
            _ => None,
        }
    }

    /// The columns of what [`Self::present`] returns.
    pub fn presented_width(&self) -> usize {
        if self.method.has_kernel() { self.clusters.centers.d } else { self.d }
    }

    /// Centres or indices as the caller sees them.
    pub fn present(&self, vectors: &Matrix) -> Result<Matrix> {
        match &self.embedding {
            Embedding::Coordinates => self.geometry.unmap(vectors),
            Embedding::Landmarks(landmarks) => landmarks.weights_of(vectors),
            Embedding::Exact(_) => vectors.rows().to_matrix(),
        }
    }
}
