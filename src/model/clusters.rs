//! What every method's clusters have.

use crate::data::bytes::{Reader, Writer};
use crate::data::checks::MAX_CLUSTERS;
use crate::error::{Result, require};
use crate::numeric::linalg::Matrix;

/// A centre and an index for each cluster, as vectors of some space.
#[derive(Clone)]
pub struct Clusters {
    pub centers: Matrix,
    pub indices: Matrix,
}

impl Clusters {
    /// With indices of zero.
    pub fn without_lean(centers: Matrix) -> Result<Self> {
        Ok(Self { indices: Matrix::zeros(centers.n, centers.d)?, centers })
    }

    pub fn k(&self) -> usize {
        self.centers.n
    }

    pub fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&(&self.centers, &self.indices))
    }

    pub fn load(reader: &mut Reader) -> Result<Self> {
        let (centers, indices) = (reader.matrix()?, reader.matrix()?);
        let shape = |matrix: &Matrix| (matrix.n, matrix.d);
        require!(
            shape(&centers) == shape(&indices) && centers.n <= MAX_CLUSTERS,
            Format,
            "the sizes of its clusters disagree"
        );
        Ok(Self { centers, indices })
    }
}
