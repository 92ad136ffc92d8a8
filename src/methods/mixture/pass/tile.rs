//! The E-step on a few rows at a time, for fitting and predicting alike.

use std::ops::Range;

use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory::Aligned;
use crate::methods::mixture::density::{Density, log_peak, log_volume};
use crate::methods::mixture::frame::Frame;
use crate::methods::mixture::holes::Completion;
use crate::methods::mixture::parameters::Mixture;
use crate::methods::mixture::simd::{
    GROUP, LANES, Pairs, Vector, Whitener, add_log_generators, normalise,
};
use crate::numeric::linalg::{Data, with_rows};
use crate::numeric::simd::Isa;

/// The most rows of a tile: enough that each cluster has several, few enough to stay in cache.
pub const TILE: usize = 256;

/// A density made ready for tiles.
pub struct Evaluator {
    pub density: Density,
    whiteners: Vec<Whitener>,
    /// For each cluster, a whole row's log joint at a cost of 0.
    constants: Vec<f64>,
}

impl Evaluator {
    /// None if the mixture has no density.
    pub fn new(mixture: Mixture, worker: Worker) -> Result<Option<Self>> {
        let Some(density) = Density::new(mixture, worker)? else { return Ok(None) };
        let m = density.mixture.width() as f64;
        let peak = log_peak(density.mixture.degrees, m);
        let each = density.clusters().map(|(cluster, own)| {
            let divisor = own.log_size + log_volume(cluster.index.norm_squared(), m);
            let center = &own.whitening * &cluster.center;
            let entry = |row, column| own.whitening[(row, column)];
            let whitener = Whitener::new(entry, center.as_slice(), cluster.index.as_slice());
            (whitener, libm::log(cluster.share) + peak - divisor)
        });
        let (whiteners, constants) = each.unzip();
        Ok(Some(Self { density, whiteners, constants }))
    }

    /// Its size: a few matrices and short vectors for each cluster.
    pub fn bytes(k: usize, m: usize) -> f64 {
        k as f64 * 32.0 * ((m + 5) as f64).powi(2)
    }
}

/// Some rows in every cluster. A row's results do not depend on its company.
pub struct Tile<'a> {
    pub(super) density: &'a Density,
    frame: &'a Frame,
    pub(super) isa: Isa,
    evaluator: &'a Evaluator,
    log_factors: Vec<f64>,
    pub n: usize,
    /// In the frame, each padded to whole vectors.
    pub(super) rows: Aligned<f64>,
    /// The same by columns, a group of rows at a time.
    columns: Aligned<f64>,
    /// Each row's observed cells.
    pub(super) dimensions: Vec<Vector>,
    pub(super) incomplete: Vec<Incomplete>,
    pub(super) holes: Vec<usize>,
    pub(super) completion: Completion,
    /// One cluster after another.
    pub(super) pairs: Vec<Pairs>,
    /// In the frame.
    pub(super) log_densities: Vec<Vector>,
    /// What each row's log density gains outside the frame.
    log_jacobians: Vec<f64>,
}

pub(super) struct Incomplete {
    pub row: usize,
    /// Its part of [`Tile::holes`].
    pub holes: Range<usize>,
    log_peak: f64,
}

impl<'a> Tile<'a> {
    /// For up to `most` rows at a time, or [`TILE`] if that is less.
    pub fn new(evaluator: &'a Evaluator, frame: &'a Frame, most: usize, isa: Isa) -> Result<Self> {
        let density = &evaluator.density;
        let (m, most) = (density.mixture.width(), most.clamp(1, TILE).next_multiple_of(GROUP));
        Ok(Self {
            density,
            frame,
            isa,
            evaluator,
            log_factors: frame.log_factors(),
            n: 0,
            rows: Aligned::zeroed(most * m.next_multiple_of(LANES))?,
            columns: Aligned::zeroed(most * m)?,
            dimensions: Vec::new(),
            incomplete: Vec::new(),
            holes: Vec::new(),
            completion: Completion::default(),
            pairs: Vec::new(),
            log_densities: Vec::new(),
            log_jacobians: Vec::new(),
        })
    }

    pub fn evaluate(&mut self, x: Data) {
        self.load(x);
        let Self { density, evaluator, isa, .. } = *self;
        let (m, vectors) = (density.mixture.width(), self.dimensions.len());
        self.pairs.resize(density.mixture.k() * vectors, Pairs::default());
        self.log_densities.resize(vectors, Vector::default());
        for (j, (cluster, own)) in density.clusters().enumerate() {
            let pairs = &mut self.pairs[j * vectors..][..vectors];
            pairs.iter_mut().for_each(|pairs| pairs.log_joint = [evaluator.constants[j]; LANES]);
            let log_share = libm::log(cluster.share);
            for &Incomplete { row, ref holes, log_peak } in &self.incomplete {
                let holes = &self.holes[holes.clone()];
                let cells = &self.rows[row * m.next_multiple_of(LANES)..][..m];
                self.completion.complete(cells, holes, cluster, own);
                for (&hole, residual) in holes.iter().zip(&self.completion.residuals) {
                    self.columns[place(row, hole, m)] = cluster.center[hole] + residual;
                }
                let divisor = self.completion.log_divisor((m - holes.len()) as f64, own);
                pairs[row / LANES].log_joint[row % LANES] = log_share + log_peak - divisor;
            }
            evaluator.whiteners[j].apply(isa, self.columns.as_chunks().0.as_chunks().0, m, pairs);
            add_log_generators(isa, density.mixture.degrees, &self.dimensions, pairs);
        }
        normalise(isa, &mut self.pairs, &mut self.log_densities);
    }

    fn load(&mut self, x: Data) {
        let m = self.density.mixture.width();
        self.n = x.shape().0;
        self.dimensions.clear();
        self.dimensions.resize(self.n.next_multiple_of(GROUP) / LANES, [m as f64; LANES]);
        self.log_jacobians.clear();
        self.log_jacobians.resize(self.n, self.log_factors.iter().sum());
        self.incomplete.clear();
        self.holes.clear();
        for (row, cells) in self.rows.chunks_mut(m.next_multiple_of(LANES)).take(self.n).enumerate()
        {
            let cells = &mut cells[..m];
            with_rows!(x, x => self.frame.enter(x.row(row), cells));
            if cells.iter().fold(false, |any, cell| any | cell.is_nan()) {
                let first = self.holes.len();
                for (hole, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| cell.is_nan()) {
                    *cell = 0.0;
                    self.holes.push(hole);
                    self.log_jacobians[row] -= self.log_factors[hole];
                }
                let holes = first..self.holes.len();
                let observed = (m - holes.len()) as f64;
                self.dimensions[row / LANES][row % LANES] = observed;
                let log_peak = log_peak(self.density.mixture.degrees, observed);
                self.incomplete.push(Incomplete { row, holes, log_peak });
            }
            let column = self.columns[place(row, 0, m)..].iter_mut().step_by(GROUP);
            column.zip(&*cells).for_each(|(to, &cell)| *to = cell);
        }
    }

    fn pair(&self, row: usize, cluster: usize) -> &Pairs {
        &self.pairs[cluster * self.dimensions.len() + row / LANES]
    }

    pub fn probability(&self, row: usize, cluster: usize) -> f64 {
        self.pair(row, cluster).probability[row % LANES]
    }

    /// `[d^2, p]`
    pub fn residual(&self, row: usize, cluster: usize) -> [f64; 2] {
        let pair = self.pair(row, cluster);
        [pair.distance[row % LANES].powi(2), pair.lean[row % LANES]]
    }

    /// Minus the log of the share times the density, outside the frame.
    pub fn loss(&self, row: usize, cluster: usize) -> f64 {
        -self.pair(row, cluster).log_joint[row % LANES] - self.log_jacobians[row]
    }

    /// Outside the frame.
    pub fn log_density(&self, row: usize) -> f64 {
        self.log_densities.as_flattened()[row] + self.log_jacobians[row]
    }

    /// The likeliest cluster; of equals, the first.
    pub fn label(&self, row: usize) -> usize {
        let lower =
            |best: (usize, f64), next: (usize, f64)| if next.1 < best.1 { next } else { best };
        (0..self.density.mixture.k())
            .map(|j| (j, self.loss(row, j)))
            .fold((0, f64::INFINITY), lower)
            .0
    }

    /// Of the row's probabilities.
    pub fn entropy(&self, row: usize) -> f64 {
        let whole = self.log_densities.as_flattened()[row];
        let surprise = |j| whole - self.pair(row, j).log_joint[row % LANES];
        (0..self.density.mixture.k()).map(|j| self.probability(row, j) * surprise(j)).sum()
    }
}

/// Where a cell is in [`Tile::columns`].
fn place(row: usize, column: usize, m: usize) -> usize {
    (row / GROUP * m + column) * GROUP + row % GROUP
}
