//! Clusters as centres and indices in the coordinates of the transformed rows.

use std::sync::OnceLock;

use super::{NewRows, Predictor, save_clusters};
use crate::data::bytes::Writer;
use crate::error::{Result, require};
use crate::exec::memory;
use crate::family::Clusters;
use crate::linalg::{dot, with_rows};
use crate::params::Method;
use crate::simd::Isa;
use crate::space::Ties;
use crate::space::coordinates::{self, Assigner};
use crate::transform::Loading;

/// Rounding may carry the square of an index of the largest radius just past 1.
const LONGEST_SQUARE: f64 = 1.0 + 1e-9;

pub struct Nearest {
    clusters: Clusters,
    leans: bool,
    /// Made at the first prediction, which many models never see.
    assigner: OnceLock<Assigner>,
}

impl Nearest {
    pub const TAG: &str = "centers";

    pub fn new(clusters: Clusters, method: Method) -> Self {
        Self { clusters, leans: method.leans(), assigner: OnceLock::new() }
    }

    /// From clusters that were loaded.
    pub fn checked(
        clusters: Clusters,
        method: Method,
        &Loading { width, .. }: &Loading,
    ) -> Result<Self> {
        require!(clusters.centers.d == width, Format, "its centres do not suit {width} columns");
        let longest = if method.leans() { LONGEST_SQUARE } else { 0.0 };
        let short = clusters.indices.values.chunks(width).all(|u| dot(u, u) <= longest);
        require!(short, Format, "an index is too long");
        Ok(Self::new(clusters, method))
    }

    fn assigner(&self) -> Result<&Assigner> {
        if let Some(assigner) = self.assigner.get() {
            return Ok(assigner);
        }
        let Clusters { centers, indices } = &self.clusters;
        let (indices, masses) = (self.leans.then_some(indices), vec![1.0; centers.n]);
        let assigner = Assigner::new(Isa::current(), centers, indices, &masses, Ties::Lowest)?;
        Ok(self.assigner.get_or_init(|| assigner))
    }
}

impl Predictor for Nearest {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn clusters(&self) -> &Clusters {
        &self.clusters
    }

    fn work(&self, n: usize) -> f64 {
        coordinates::work(n, self.clusters.centers.d, self.clusters.k())
    }

    /// A bad value cannot pass the screen.
    fn notices_bad_values(&self) -> bool {
        true
    }

    fn label(&self, new: NewRows, labels: &mut [u32]) -> Result<()> {
        let assigner = self.assigner()?;
        with_rows!(new.x, x => assigner.label(x, labels, &mut assigner.scratch(x.d)?))
    }

    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>> {
        let (assigner, k) = (self.assigner()?, self.clusters.k());
        let mut residuals = memory::zeroed::<[f64; 2]>(new.x.shape().0 * k)?;
        for (i, out) in residuals.chunks_mut(k).enumerate() {
            with_rows!(new.x, x => assigner.residuals(x, i, out));
        }
        let finite = residuals.iter().all(|[square, _]| square.is_finite());
        require!(finite, Numeric, "squared distances overflow; rescale x");
        Ok(residuals)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        save_clusters(&self.clusters, out)
    }
}
