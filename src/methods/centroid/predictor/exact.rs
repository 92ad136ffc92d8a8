//! Clusters in the feature space of an exact kernel, as weights on the rows of the fit.

use crate::data::bytes::{Reader, Writer, all_finite};
use crate::error::{Result, require};
use crate::exec::memory;
use crate::exec::{Team, Worker};
use crate::kernel::gram::indefinite;
use crate::kernel::{Basis, Kernel};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::loss::losses_of;
use crate::methods::centroid::space::Ties;
use crate::methods::centroid::space::features::{Norms, residual};
use crate::model::predictor::{NewRows, Predictor};
use crate::numeric::linalg::{Doubles, Matrix, Rows};
use crate::numeric::simd::panel::{Measure, Panel};
use crate::params::Method;
use crate::transform::{Loading, Transforms};

pub struct ExactKernel {
    basis: Basis,
    clusters: Clusters,
    norms: Vec<Norms>,
    /// The centres' weights, and then the indices' if they lean.
    weights: Panel,
    leans: bool,
}

impl ExactKernel {
    pub const TAG: &str = "exact_kernel";

    /// What follows the clusters.
    pub fn load(
        clusters: Clusters,
        reader: &mut Reader,
        method: Method,
        loading: &Loading,
    ) -> Result<Self> {
        let basis = Basis::load(reader, loading.width, loading.callback)?;
        let width = clusters.centers.d;
        let suits =
            basis.len() == width && (!basis.kernel.is_precomputed() || loading.width == width);
        require!(suits, Format, "its kernel's points do not suit its centres");
        let norms: Vec<[f64; 2]> = reader.list()?;
        require!(all_finite(norms.as_flattened()), Format, "a norm is not finite");
        require!(
            norms.len() == clusters.k(),
            Format,
            "it has {} norms for {} clusters",
            norms.len(),
            clusters.k()
        );
        let no_lean = clusters.indices.values.iter().all(|&weight| weight == 0.0);
        require!(method.leans() || no_lean, Format, "an index is too long");
        Self::new(basis, clusters, norms.iter().map(|&[a, b]| [a, b, 0.0]).collect(), method)
    }

    /// Reads the last of each cluster's norms, which format 1 lacks.
    pub fn with_slack(mut self, reader: &mut Reader) -> Result<Self> {
        let slack: Vec<f64> = reader.list()?;
        let suits = slack.len() == self.norms.len() && all_finite(&slack);
        require!(suits, Format, "its allowances for rounding do not suit its clusters");
        self.norms.iter_mut().zip(slack).for_each(|(norms, slack)| norms[2] = slack);
        Ok(self)
    }

    pub fn new(
        basis: Basis,
        clusters: Clusters,
        norms: Vec<Norms>,
        method: Method,
    ) -> Result<Self> {
        let (leans, Clusters { centers, indices }) = (method.leans(), &clusters);
        let mut weights = Matrix::zeros(centers.n * (1 + usize::from(leans)), centers.d)?;
        weights
            .values
            .iter_mut()
            .zip(centers.values.iter().chain(&indices.values))
            .for_each(|(to, from)| *to = *from);
        Ok(Self { basis, clusters, norms, weights: Panel::new(weights.rows())?, leans })
    }

    /// `[d^2, p]` of each row and cluster, from the rows' kernel values against the basis and with
    /// themselves. Without the latter, `d^2` lacks a term that all clusters share.
    fn residuals_from(&self, values: Rows, diagonal: Option<&[f64]>) -> Result<Vec<[f64; 2]>> {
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
                require!(out[0].is_finite(), Numeric, "sums of kernel values overflow; rescale x");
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
                    self.residuals_from(gram.slice(rows.clone()), Some(&diagonal[rows.clone()]))?;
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

impl Predictor for ExactKernel {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn clusters(&self) -> &Clusters {
        &self.clusters
    }

    fn presented(&self, _: &Transforms) -> Result<Clusters> {
        let Clusters { centers, indices } = &self.clusters;
        Ok(Clusters { centers: centers.rows().to_matrix()?, indices: indices.rows().to_matrix()? })
    }

    fn kernel(&self) -> Option<&Kernel> {
        Some(&self.basis.kernel)
    }

    fn work(&self, n: usize) -> f64 {
        self.basis.work(n) + n as f64 * self.clusters.centers.values.len() as f64
    }

    fn label(&self, new: NewRows, labels: &mut [u32]) -> Result<()> {
        for (label, residuals) in
            labels.iter_mut().zip(self.residuals(new)?.chunks(self.norms.len()))
        {
            let costs = residuals
                .iter()
                .map(|&[square, p]| if self.leans { cost(square, p) } else { square });
            *label = Ties::Lowest.choose(0, costs).0;
        }
        Ok(())
    }

    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>> {
        let (points, basis) = (Doubles::new(new.x)?, &self.basis);
        let x = points.rows();
        if basis.kernel.is_precomputed() {
            return self.residuals_from(x, new.diagonal);
        }
        let mut values = Matrix::zeros(x.n, basis.len())?;
        basis.fill(x, 0..basis.len(), &mut values.values, basis.len())?;
        let diagonal = basis.kernel.diagonal(x, Team::new(1, None, None).caller())?;
        self.residuals_from(values.rows(), Some(&diagonal))
    }

    fn losses(&self, new: NewRows, method: Method, out: &mut [f64]) -> Result<()> {
        self.residuals(new).map(|residuals| losses_of(&residuals, method, out))
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        self.clusters.save(out)?;
        self.basis.save(out)?;
        let (norms, slack): (Vec<_>, Vec<_>) =
            self.norms.iter().map(|&[a, b, slack]| ([a, b], slack)).unzip();
        out.put(&(norms, slack))
    }
}
