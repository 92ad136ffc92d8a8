//! Clusters as centres and indices in the coordinates of the transformed rows.

use std::sync::OnceLock;

use super::cheapest::Cheapest;
use super::sparse::for_rows;
use crate::data::bytes::{Reader, Writer};
use crate::data::checks::MAX_CLUSTERS;
use crate::error::{Result, require};
use crate::exec::memory;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::losses_of;
use crate::methods::centroid::simd::screen::BATCH;
use crate::methods::centroid::simd::sparse::SparseCenters;
use crate::methods::centroid::singles::is_single;
use crate::methods::centroid::space::Ties;
use crate::methods::centroid::space::coordinates::{self, Assigner};
use crate::model::predictor::rank;
use crate::model::predictor::{NewRows, Predictor, Ranked};
use crate::model::serving::is_large;
use crate::numeric::linalg::{Data, Matrix, dot};
use crate::numeric::simd::Isa;
use crate::params::Method;
use crate::transform::Loading;

/// Rounding may carry the square of an index of the largest radius just past 1.
const LONGEST_SQUARE: f64 = 1.0 + 1e-9;
/// Fewer rows than this go faster one by one than as a batch with most of its lanes idle.
const FEW_ROWS: usize = BATCH / 4;

pub struct Nearest {
    clusters: Clusters,
    leans: bool,
    /// Each is made at the first prediction that needs it, which many models never see.
    assigner: OnceLock<Assigner>,
    cheapest: OnceLock<Cheapest>,
    sparse: OnceLock<SparseCenters>,
}

impl Nearest {
    pub const TAG: &str = "centers";
    /// Of a large k-means model: no indices, and `f32` if that loses nothing.
    pub const BARE_TAG: &str = "bare_centers";

    pub fn new(clusters: Clusters, method: Method) -> Self {
        Self {
            clusters,
            leans: method.leans(),
            assigner: OnceLock::new(),
            cheapest: OnceLock::new(),
            sparse: OnceLock::new(),
        }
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

    pub fn load_bare(reader: &mut Reader) -> Result<Clusters> {
        let centers = match reader.read()? {
            true => reader.single_matrix()?,
            false => reader.matrix()?,
        };
        require!(centers.n <= MAX_CLUSTERS, Format, "it has {} centres", centers.n);
        Clusters::without_lean(centers)
    }

    fn is_bare(&self) -> bool {
        !self.leans && is_large(self.clusters.k(), self.clusters.centers.d)
    }

    fn indices(&self) -> Option<&Matrix> {
        self.leans.then_some(&self.clusters.indices)
    }

    fn assigner(&self) -> Result<&Assigner> {
        let centers = &self.clusters.centers;
        memory::once(&self.assigner, || {
            let masses = vec![1.0; centers.n];
            Assigner::new(Isa::current(), centers, self.indices(), &masses, Ties::Lowest)
        })
    }

    fn sparse(&self) -> Result<(&SparseCenters, &Clusters)> {
        let make = || SparseCenters::new(&self.clusters, self.leans);
        Ok((memory::once(&self.sparse, make)?, &self.clusters))
    }

    fn cheapest(&self) -> Result<&Cheapest> {
        let make = || Cheapest::new(Isa::current(), &self.clusters.centers, self.indices());
        memory::once(&self.cheapest, make)
    }
}

impl Predictor for Nearest {
    fn tag(&self) -> &'static str {
        if self.is_bare() { Self::BARE_TAG } else { Self::TAG }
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
        if let Data::Sparse(x) = new.x {
            return for_rows(self.sparse()?, x, labels, 1, |found, out| {
                out[0] = Ties::Lowest.choose(0, found.costs.iter().copied()).0
            });
        }
        if labels.len() < FEW_ROWS {
            let (cheapest, keep) =
                (self.cheapest()?, |row: usize, top: &[Ranked]| labels[row] = top[0].1);
            return cheapest.for_each(new.x, 1, keep);
        }
        let assigner = self.assigner()?;
        assigner.label(new.x, labels, &mut assigner.scratch(new.x.shape().1)?)
    }

    fn top(&self, new: NewRows, method: Method, m: usize, out: &mut [Ranked]) -> Result<()> {
        if let Data::Sparse(x) = new.x {
            let mut all = Vec::new();
            return for_rows(self.sparse()?, x, out, m, |found, out| {
                all.clear();
                all.extend(found.costs.iter().map(|cost| method.loss_unit() * cost).zip(0..));
                out.copy_from_slice(rank(&mut all, m));
            });
        }
        let (cheapest, unit) = (self.cheapest()?, method.loss_unit());
        cheapest.for_each(new.x, m, |row, ranked| {
            let places = out[row * m..].iter_mut().zip(ranked);
            places.for_each(|(place, &(cost, label))| *place = (unit * cost, label));
        })
    }

    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>> {
        let k = self.clusters.k();
        let mut residuals = memory::zeroed::<[f64; 2]>(new.x.shape().0 * k)?;
        if let Data::Sparse(x) = new.x {
            for_rows(self.sparse()?, x, &mut residuals, k, |found, out| {
                out.copy_from_slice(&found.residuals)
            })?;
            return Ok(residuals);
        }
        let assigner = self.assigner()?;
        for (i, out) in residuals.chunks_mut(k).enumerate() {
            assigner.residuals(new.x, i, out);
        }
        let finite = residuals.iter().all(|[square, _]| square.is_finite());
        require!(finite, Numeric, "squared distances overflow; rescale x");
        Ok(residuals)
    }

    fn losses(&self, new: NewRows, method: Method, out: &mut [f64]) -> Result<()> {
        self.residuals(new).map(|residuals| losses_of(&residuals, method, out))
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        let centers = &self.clusters.centers;
        if !self.is_bare() {
            self.clusters.save(out)
        } else if centers.values.iter().all(|&value| is_single(value)) {
            out.put(&(true, centers.n, centers.d, centers.values.len() as u32))?;
            centers.values.iter().try_for_each(|&value| out.put(&(value as f32)))
        } else {
            out.put(&(false, centers))
        }
    }
}
