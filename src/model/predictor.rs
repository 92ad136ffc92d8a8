//! How transformed rows meet a model's clusters.

use std::any::Any;
use std::sync::Arc;

use crate::data::bytes::{Reader, Writer};
use crate::data::checks::MAX_CLUSTERS;
use crate::error::{Result, require};
use crate::exec::memory;
use crate::kernel::Kernel;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::predictor::cheapest::{Ranked, rank};
use crate::methods::centroid::predictor::exact::ExactKernel;
use crate::methods::centroid::predictor::incomplete::Incomplete;
use crate::methods::centroid::predictor::linear::LinearKernel;
use crate::methods::centroid::predictor::nearest::Nearest;
use crate::methods::mixture::predictor::Likeliest;
use crate::numeric::linalg::{Data, Matrix};
use crate::params::Method;
use crate::transform::{Loading, Transforms};

/// New rows. With a precomputed kernel they are kernel values against the rows of the fit, and
/// `diagonal` has each one's value with itself.
#[derive(Clone, Copy)]
pub struct NewRows<'a> {
    pub x: Data<'a>,
    pub diagonal: Option<&'a [f64]>,
}

/// Each method takes a few transformed rows, and works on this thread.
pub trait Predictor: Any + Send + Sync {
    /// Of its section in a saved model.
    fn tag(&self) -> &'static str;

    fn clusters(&self) -> &Clusters;

    /// The centres and indices as the caller sees them.
    fn presented(&self, transforms: &Transforms) -> Result<Clusters> {
        let Clusters { centers, indices } = self.clusters();
        Ok(Clusters {
            centers: transforms.unmap(centers)?,
            indices: transforms.unmap_directions(indices)?,
        })
    }

    /// The kernel that it evaluates, if it does.
    fn kernel(&self) -> Option<&Kernel> {
        None
    }

    /// Multiply-adds to label `n` rows, roughly.
    fn work(&self, n: usize) -> f64;

    /// Whether [`Self::label`] fails on any value that is not finite, so that none need be sought first.
    fn notices_bad_values(&self) -> bool {
        false
    }

    /// Each row's cheapest cluster; of equals, the first.
    fn label(&self, new: NewRows, labels: &mut [u32]) -> Result<()>;

    /// `[d^2, p]` of each row in each cluster.
    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>>;

    /// Each row's reported loss in each cluster.
    fn losses(&self, new: NewRows, method: Method, out: &mut [f64]) -> Result<()> {
        let residuals = self.residuals(new)?;
        out.iter_mut()
            .zip(residuals)
            .for_each(|(out, [square, p])| *out = method.loss_unit() * cost(square, p));
        Ok(())
    }

    /// Each row's `m` lowest [`Self::losses`], in order.
    fn top(&self, new: NewRows, method: Method, m: usize, out: &mut [Ranked]) -> Result<()> {
        let k = self.clusters().k();
        let mut losses = memory::zeroed(new.x.shape().0 * k)?;
        self.losses(new, method, &mut losses)?;
        for (losses, out) in losses.chunks(k).zip(out.chunks_mut(m)) {
            out.copy_from_slice(rank(&mut Vec::from_iter(losses.iter().copied().zip(0..)), m));
        }
        Ok(())
    }

    fn save(&self, out: &mut Writer) -> Result<()>;
}

/// The predictor in a section, or none if the tag is not a predictor's.
pub fn load(
    tag: &str,
    reader: &mut Reader,
    method: Method,
    loading: &Loading,
) -> Result<Option<Arc<dyn Predictor>>> {
    Ok(Some(match tag {
        Nearest::TAG => Arc::new(Nearest::checked(load_clusters(reader)?, method, loading)?),
        Incomplete::TAG => {
            Arc::new(Incomplete(Nearest::checked(load_clusters(reader)?, method, loading)?))
        }
        Likeliest::TAG => Arc::new(Likeliest::load(reader, method, loading)?),
        ExactKernel::TAG => Arc::new(
            ExactKernel::load(load_clusters(reader)?, reader, method, loading)?
                .with_slack(reader)?,
        ),
        LinearKernel::TAG => Arc::new(LinearKernel::load(reader, method, loading)?),
        _ => return Ok(None),
    }))
}

pub fn save_clusters(clusters: &Clusters, out: &mut Writer) -> Result<()> {
    out.put(&(&clusters.centers, &clusters.indices))
}

pub fn load_clusters(reader: &mut Reader) -> Result<Clusters> {
    let (centers, indices) = (reader.matrix()?, reader.matrix()?);
    let shape = |matrix: &Matrix| (matrix.n, matrix.d);
    require!(
        shape(&centers) == shape(&indices) && centers.n <= MAX_CLUSTERS,
        Format,
        "the sizes of its clusters disagree"
    );
    Ok(Clusters { centers, indices })
}
