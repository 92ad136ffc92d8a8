//! Clusters in the feature space of an exact kernel, as weights on the rows of the fit.

use crate::error::{Result, require};
use crate::kernel::Basis;
use crate::kernel::gram::indefinite;
use crate::matrix::{Matrix, Rows};
use crate::memory;
use crate::options::Method;
use crate::simd::panel::{Measure, Panel};
use crate::space::features::{Norms, residual};
use crate::space::{Clusters, Ties, cost};
use crate::team::Worker;

pub struct ExactKernel {
    pub basis: Basis,
    pub norms: Vec<Norms>,
    /// The centres' weights, and then the indices' if they lean.
    weights: Panel,
    leans: bool,
}

impl ExactKernel {
    pub fn new(
        basis: Basis,
        clusters: &Clusters,
        norms: Vec<Norms>,
        method: Method,
    ) -> Result<Self> {
        let (leans, Clusters { centers, indices }) = (method.leans(), clusters);
        let mut weights = Matrix::zeros(centers.n * (1 + usize::from(leans)), centers.d)?;
        weights
            .values
            .iter_mut()
            .zip(centers.values.iter().chain(&indices.values))
            .for_each(|(to, from)| *to = *from);
        Ok(Self { basis, norms, weights: Panel::new(weights.rows())?, leans })
    }

    /// `[d^2, p]` of each row and cluster, from the rows' kernel values against the basis and with
    /// themselves. Without the latter, `d^2` lacks a term that all clusters share.
    pub fn residuals(&self, values: Rows, diagonal: Option<&[f64]>) -> Result<Vec<[f64; 2]>> {
        let (k, trusted) = (self.norms.len(), self.basis.kernel.is_trusted());
        let width = if self.leans { 2 * k } else { k };
        let mut products = Matrix::zeros(values.n, width)?;
        self.weights.fill(Measure::Dot, values, 0..width, &mut products.values, width);
        let mut residuals = memory::zeroed::<[f64; 2]>(values.n * k)?;
        for (i, residuals) in residuals.chunks_mut(k).enumerate() {
            let products = products.row(i);
            for (j, (out, &norms)) in residuals.iter_mut().zip(&self.norms).enumerate() {
                *out = match diagonal {
                    Some(own) => residual(
                        own[i],
                        products[j],
                        products.get(k + j).copied().unwrap_or(0.0),
                        norms,
                        trusted,
                    ),
                    None => [norms[0] - 2.0 * products[j], 0.0],
                };
                require!(out[0].is_finite(), NUMERIC, "sums of kernel values overflow; rescale x");
                if diagonal.is_some() && out[0] < 0.0 {
                    return Err(indefinite(out[0]));
                }
            }
        }
        Ok(residuals)
    }

    /// Labels the rows of the fit from their Gram matrix, and returns their costs.
    pub fn relabel(
        &self,
        gram: Rows,
        diagonal: &[f64],
        ties: Ties,
        labels: &mut [u32],
        worker: Worker,
    ) -> Result<Vec<f64>> {
        const TILE: usize = 64;
        let (k, mut costs) = (self.norms.len(), memory::zeroed(gram.n)?);
        let tiles = labels.chunks_mut(TILE).zip(costs.chunks_mut(TILE)).enumerate();
        worker.for_each(
            (gram.n * gram.n) as f64 * k as f64,
            tiles,
            |_, (tile, (labels, costs))| {
                let rows = tile * TILE..tile * TILE + labels.len();
                let residuals =
                    self.residuals(gram.slice(rows.clone()), Some(&diagonal[rows.clone()]))?;
                for (i, residuals) in residuals.chunks(k).enumerate() {
                    (labels[i], costs[i], _) = ties.choose(
                        rows.start + i,
                        residuals.iter().map(|&[square, p]| cost(square, p)),
                    );
                }
                Ok(())
            },
        )?;
        Ok(costs)
    }
}
