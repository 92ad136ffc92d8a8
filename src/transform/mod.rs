//! Learned maps of rows. A fit applies them in turn, the model keeps them, and `predict` replays them.

mod chain;
pub mod components;
pub mod covariance;
pub mod curves;
pub mod directions;
pub mod encoding;
pub mod geometry;
pub mod landmarks;
pub mod lens;
pub mod linear_landmarks;
pub mod scaling;
pub mod unit_length;
mod whitener;
mod yeo_johnson;

use std::any::Any;

use crate::data::bytes::Writer;
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::numeric::linalg::{Matrix, Rows, SparseRows, needs_dense};
pub use chain::{Mapped, Transforms};

pub trait Transform: Any + Send + Sync {
    /// Of its section in a saved model.
    fn tag(&self) -> &'static str;

    /// The columns of a mapped row.
    fn width(&self) -> usize;

    /// Multiply-adds to map `n` rows, roughly.
    fn work(&self, n: usize) -> f64;

    /// The kernel whose features it gives, if it does.
    fn kernel(&self) -> Option<&Kernel> {
        None
    }

    /// Maps a few checked rows on this thread. A row gets the same bits in any company.
    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()>;

    fn map(&self, x: Rows) -> Result<Matrix> {
        let mut mapped = Matrix::zeros(x.n, self.width())?;
        self.map_into(x, &mut mapped.values)?;
        Ok(mapped)
    }

    /// Maps any number of checked sparse rows.
    fn map_sparse<'a>(&self, _: SparseRows<'a>, _: Worker) -> Result<Mapped<'a>> {
        Err(needs_dense(&format!("the model's step {:?} would fill in the zeros", self.tag())))
    }

    /// Undoes [`Self::unmap`].
    fn map_centers(&self, centers: Rows) -> Result<Matrix> {
        self.map(centers)
    }

    /// Mapped points as they were before, or, from a kernel's features, as the caller sees them.
    fn unmap(&self, mapped: &Matrix) -> Result<Matrix>;

    /// [`Self::map`] for directions, which differs if the map is not linear.
    fn map_directions(&self, directions: Rows) -> Result<Matrix> {
        self.map(directions)
    }

    fn unmap_directions(&self, mapped: &Matrix) -> Result<Matrix> {
        self.unmap(mapped)
    }

    /// Whether a direction, given with its image, is within rounding of losing its length.
    fn annihilates(&self, _direction: &[f64], _mapped: &[f64]) -> bool {
        false
    }

    /// Adds the log of how much it stretches volume at each row, over the row's observed cells.
    fn add_log_jacobians(&self, _x: Rows, _out: &mut [f64]) {}

    fn save(&self, out: &mut Writer) -> Result<()>;
}

/// What the reader of a section knows from those before it.
pub struct Loading<'a> {
    /// The columns of the rows that reach it.
    pub width: usize,
    /// Stands in for a callback kernel, which is not saved.
    pub callback: Option<&'a Kernel>,
}
