//! What every method's clusters have.

use crate::data::bytes::{Reader, Writer};
use crate::data::checks::MAX_CLUSTERS;
use crate::error::{Result, require};
use crate::numeric::linalg::{Matrix, dot, scale};

/// Brings each centre to length 1. One that is there but for rounding keeps its bits, and one at the
/// origin, which every direction suits alike, takes the first axis.
pub fn to_sphere(centers: &mut Matrix) {
    const ROUNDING: f64 = 1e-14;
    for center in centers.values.chunks_mut(centers.d) {
        match dot(center, center) {
            square if square < f64::MIN_POSITIVE => center[0] = 1.0,
            square if (square - 1.0).abs() > ROUNDING => scale(center, square.sqrt().recip()),
            _ => {}
        }
    }
}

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
