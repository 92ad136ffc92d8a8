//! Clusters under the exact linear kernel: coordinates, reported as weights on the rows of the fit.

use super::nearest::Nearest;
use crate::data::bytes::{Reader, Writer};
use crate::error::{Result, require};
use crate::kernel::Kernel;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::losses_of;
use crate::model::predictor::{NewRows, Predictor};
use crate::params::Method;
use crate::transform::{Loading, Transforms};

pub struct LinearKernel {
    pub nearest: Nearest,
    pub weights: Clusters,
}

impl LinearKernel {
    pub const TAG: &str = "linear_kernel";

    pub fn load(reader: &mut Reader, method: Method, loading: &Loading) -> Result<Self> {
        let nearest = Nearest::checked(Clusters::load(reader)?, method, loading)?;
        let weights = Clusters::load(reader)?;
        require!(
            weights.k() == nearest.clusters().k(),
            Format,
            "its weights do not suit its centres"
        );
        Ok(Self { nearest, weights })
    }
}

impl Predictor for LinearKernel {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn clusters(&self) -> &Clusters {
        self.nearest.clusters()
    }

    fn presented(&self, _: &Transforms) -> Result<Clusters> {
        let Clusters { centers, indices } = &self.weights;
        Ok(Clusters { centers: centers.rows().to_matrix()?, indices: indices.rows().to_matrix()? })
    }

    fn kernel(&self) -> Option<&Kernel> {
        Some(&Kernel::Linear)
    }

    fn work(&self, n: usize) -> f64 {
        self.nearest.work(n)
    }

    fn label(&self, new: NewRows, labels: &mut [u32]) -> Result<()> {
        self.nearest.label(new, labels)
    }

    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>> {
        self.nearest.residuals(new)
    }

    fn losses(&self, new: NewRows, method: Method, out: &mut [f64]) -> Result<()> {
        self.residuals(new).map(|residuals| losses_of(&residuals, method, out))
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        self.nearest.clusters().save(out)?;
        self.weights.save(out)
    }
}
