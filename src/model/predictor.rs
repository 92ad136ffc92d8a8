//! How transformed rows meet a model's clusters.

use std::any::Any;

use super::clusters::Clusters;
use super::outcome::Array;
use crate::data::bytes::Writer;
use crate::error::{Result, fault};
use crate::exec::memory;
use crate::kernel::Kernel;
use crate::numeric::linalg::{Data, Matrix};
use crate::params::Method;
use crate::transform::Transforms;

/// What a row costs in a cluster, and which that is.
pub type Ranked = (f64, u32);

/// Puts the `m` cheapest first and in order; of equals, the lowest number.
pub fn rank(clusters: &mut [Ranked], m: usize) -> &[Ranked] {
    let order = |a: &Ranked, b: &Ranked| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    clusters.select_nth_unstable_by(m - 1, order).0.sort_unstable_by(order);
    &clusters[..m]
}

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
    fn losses(&self, new: NewRows, method: Method, out: &mut [f64]) -> Result<()>;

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

    /// The rows with each hole at its mean given the other cells, if it knows that.
    fn expected(&self, _: Data) -> Result<Option<Matrix>> {
        Ok(None)
    }

    /// The results of the table that only it can work out.
    fn result_names(&self) -> &'static [&'static str] {
        &[]
    }

    /// One of those.
    fn result(&self, name: &str, _: &Transforms) -> Result<Array> {
        Err(fault!(Unsupported, "this model has no result {name}"))
    }

    fn save(&self, out: &mut Writer) -> Result<()>;
}
