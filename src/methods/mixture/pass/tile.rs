//! The E-step on a few rows at a time, for fitting and predicting alike.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::Fallback;
use nalgebra::DVector;

use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory::Aligned;
use crate::methods::mixture::density::{Density, log_peak, log_volume};
use crate::methods::mixture::frame::{Blur, Frame};
use crate::methods::mixture::holes::{Bundle, Completion};
use crate::methods::mixture::parameters::Mixture;
use crate::methods::mixture::simd::{
    GROUP, LANES, Pairs, Vector, Whitener, add_log_generators, normalise,
};
use crate::methods::mixture::sums::padded;
use crate::numeric::linalg::{Data, with_rows};
use crate::numeric::simd::{Isa, vectorized};

/// The most rows of a tile: enough that each cluster has several, few enough to stay in cache.
pub const TILE: usize = 256;

/// A density made ready for tiles.
pub struct Evaluator {
    pub density: Density,
    whiteners: Vec<Whitener>,
    /// For each cluster, a whole row's log joint at a cost of 0.
    constants: Vec<f64>,
    log_chances: Vec<DVector<f64>>,
    /// This and the next are made when the first hole is met.
    bundles: OnceLock<Vec<Bundle>>,
    /// For each number of observed cells.
    log_peaks: OnceLock<Vec<f64>>,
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
        let log_chances = density.clusters().map(|(own, _)| own.chances.map(libm::log)).collect();
        Ok(Some(Self {
            density,
            whiteners,
            constants,
            log_chances,
            bundles: OnceLock::new(),
            log_peaks: OnceLock::new(),
        }))
    }

    pub(super) fn bundles(&self) -> &[Bundle] {
        self.bundles.get_or_init(|| Bundle::all(&self.density))
    }

    fn log_peaks(&self) -> &[f64] {
        let mixture = &self.density.mixture;
        self.log_peaks.get_or_init(|| {
            (0..mixture.width()).map(|m| log_peak(mixture.degrees, m as f64)).collect()
        })
    }

    /// Its size: a few matrices and short vectors for each cluster.
    pub fn bytes(k: usize, m: usize) -> f64 {
        k as f64 * 32.0 * ((m + 5) as f64).powi(2)
    }
}

/// Some rows in every cluster. A row's results do not depend on its company.
pub struct Tile<'a> {
    pub(super) density: &'a Density,
    frame: Option<&'a Frame>,
    pub(super) blur: &'a Blur,
    pub(super) isa: Isa,
    pub(super) evaluator: &'a Evaluator,
    pub n: usize,
    /// In the frame, each padded to whole vectors.
    pub(super) rows: Aligned<f64>,
    /// The same by columns, a group of rows at a time.
    columns: Aligned<f64>,
    /// Each observed level, after its row.
    pub(super) levels: Vec<(usize, usize)>,
    /// For one atom after another, 1 in the rows that have it.
    pub(super) hits: Vec<Vector>,
    /// Each row's observed coordinates.
    pub(super) dimensions: Vec<Vector>,
    pub(super) incomplete: Vec<Incomplete>,
    pub(super) holes: Vec<usize>,
    completion: Completion,
    /// For one bundle of clusters after another, each hole's value; and each incomplete row's log
    /// joint at a cost of 0.
    pub(super) fills: Vec<Vector>,
    constants: Vec<Vector>,
    /// One cluster after another.
    pub(super) pairs: Vec<Pairs>,
    /// Of the points.
    pub(super) log_densities: Vec<Vector>,
    /// Each row's log density less its point's, once it is scored.
    log_rests: Vec<f64>,
}

pub(super) struct Incomplete {
    pub row: usize,
    /// Its part of [`Tile::holes`].
    pub holes: Range<usize>,
}

impl<'a> Tile<'a> {
    /// For up to `most` rows at a time, or [`TILE`] if that is less. Without a frame they are points,
    /// in doubles.
    pub fn new(
        evaluator: &'a Evaluator,
        frame: Option<&'a Frame>,
        blur: &'a Blur,
        most: usize,
    ) -> Result<Self> {
        let density = &evaluator.density;
        let (m, most) = (density.mixture.width(), most.clamp(1, TILE).next_multiple_of(GROUP));
        Ok(Self {
            density,
            frame,
            blur,
            isa: Isa::current(),
            evaluator,
            n: 0,
            rows: Aligned::zeroed(most * padded(m))?,
            columns: Aligned::zeroed(most * m)?,
            levels: Vec::new(),
            hits: Vec::new(),
            dimensions: Vec::new(),
            incomplete: Vec::new(),
            holes: Vec::new(),
            completion: Completion::default(),
            fills: Vec::new(),
            constants: Vec::new(),
            pairs: Vec::new(),
            log_densities: Vec::new(),
            log_rests: Vec::new(),
        })
    }

    /// [`Self::evaluate`], with what losses and densities need as well.
    pub fn score(&mut self, x: Data) {
        self.evaluate(x);
        let rest =
            |row| self.frame.map_or(0.0, |frame| with_rows!(x, x => frame.log_rest(x.row(row))));
        self.log_rests.clear();
        self.log_rests.extend((0..self.n).map(rest));
    }

    pub fn evaluate(&mut self, x: Data) {
        self.load(x);
        self.complete();
        let Self { density, evaluator, isa, .. } = *self;
        let (m, vectors) = (density.mixture.width(), self.dimensions.len());
        self.pairs.resize(density.mixture.k() * vectors, Pairs::default());
        self.log_densities.resize(vectors, Vector::default());
        for (j, own) in density.derived.iter().enumerate() {
            let pairs = &mut self.pairs[j * vectors..][..vectors];
            let (constant, blur) = (evaluator.constants[j], self.blur.cost(&own.precision));
            for pairs in &mut *pairs {
                (pairs.log_joint, pairs.blur) = ([constant; LANES], [blur; LANES]);
            }
            for (atom, hits) in self.blur.atoms.iter().zip(self.hits.chunks(vectors)) {
                let cost = atom.variance * own.precision[(atom.at, atom.at)];
                for (pairs, hits) in pairs.iter_mut().zip(hits) {
                    (0..LANES).for_each(|lane| pairs.blur[lane] += cost * hits[lane]);
                }
            }
            let fills = &self.fills[j / LANES * self.holes.len()..];
            let constants = &self.constants[j / LANES * self.incomplete.len()..];
            for (&Incomplete { row, ref holes }, constant) in self.incomplete.iter().zip(constants)
            {
                for at in holes.clone() {
                    self.columns[place(row, self.holes[at], m)] = fills[at][j % LANES];
                }
                pairs[row / LANES].log_joint[row % LANES] = constant[j % LANES];
            }
            for &(row, level) in &self.levels {
                pairs[row / LANES].log_joint[row % LANES] += evaluator.log_chances[j][level];
            }
            evaluator.whiteners[j].apply(isa, self.columns.as_chunks().0.as_chunks().0, m, pairs);
            add_log_generators(isa, density.mixture.degrees, &self.dimensions, pairs);
        }
        normalise(isa, &mut self.pairs, &mut self.log_densities);
    }

    fn complete(&mut self) {
        self.fills.clear();
        self.constants.clear();
        if self.incomplete.is_empty() {
            return;
        }
        let (m, log_peaks, filled) =
            (self.density.mixture.width(), self.evaluator.log_peaks(), &mut self.completion);
        vectorized!(self.isa, simd => for bundle in self.evaluator.bundles() {
            for Incomplete { row, holes } in &self.incomplete {
                let (holes, observed) = (&self.holes[holes.clone()], m - holes.len());
                filled.complete(simd, &self.rows[row * padded(m)..][..m], holes, bundle);
                for &hole in holes {
                    let (center, residual) = (bundle.center[hole], filled.residuals[hole]);
                    self.fills.push(std::array::from_fn(|lane| center[lane] + residual[lane]));
                }
                let heights = filled.log_height(simd, observed as f64, bundle);
                self.constants.push(heights.map(|height| height + log_peaks[observed]));
            }
        })
    }

    fn load(&mut self, x: Data) {
        let m = self.density.mixture.width();
        self.n = x.shape().0;
        self.dimensions.clear();
        self.dimensions.resize(self.n.next_multiple_of(GROUP) / LANES, [m as f64; LANES]);
        let vectors = self.dimensions.len();
        self.hits.clear();
        self.hits.resize(self.blur.atoms.len() * vectors, Vector::default());
        self.levels.clear();
        self.incomplete.clear();
        self.holes.clear();
        let has_levels = !self.density.mixture.clusters[0].chances.is_empty();
        let categories = self.frame.map_or_else(|| x.shape().1 - m, |own| own.categories.len());
        let mut levels = vec![0.0; if has_levels { categories } else { 0 }];
        for (row, cells) in self.rows.chunks_mut(padded(m)).take(self.n).enumerate() {
            let cells = &mut cells[..m];
            if let Some(frame) = self.frame {
                with_rows!(x, x => frame.enter(x.row(row), cells, &mut levels));
            } else if let Data::Double(points) = x {
                cells.copy_from_slice(&points.row(row)[..m]);
                levels.iter_mut().zip(&points.row(row)[m..]).for_each(|(to, &level)| *to = level);
            }
            let observed = levels.iter().filter(|level| !level.is_nan());
            self.levels.extend(observed.map(|&level| (row, level as usize)));
            for (atom, hits) in self.blur.atoms.iter().zip(self.hits.chunks_mut(vectors)) {
                hits[row / LANES][row % LANES] = (cells[atom.at] == atom.place).into();
            }
            if cells.iter().fold(false, |any, cell| any | cell.is_nan()) {
                let first = self.holes.len();
                for (hole, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| cell.is_nan()) {
                    *cell = 0.0;
                    self.holes.push(hole);
                }
                let holes = first..self.holes.len();
                let observed = (m - holes.len()) as f64;
                self.dimensions[row / LANES][row % LANES] = observed;
                self.incomplete.push(Incomplete { row, holes });
            }
            let column = self.columns.iter_mut().skip(place(row, 0, m)).step_by(GROUP);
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

    /// Minus the log of the share times the density, of a row that was scored.
    pub fn loss(&self, row: usize, cluster: usize) -> f64 {
        -self.pair(row, cluster).log_joint[row % LANES] - self.log_rests[row]
    }

    /// Of a row that was scored.
    pub fn log_density(&self, row: usize) -> f64 {
        self.log_densities.as_flattened()[row] + self.log_rests[row]
    }

    /// The likeliest cluster; of equals, the first.
    pub fn label(&self, row: usize) -> usize {
        let lower =
            |best: (usize, f64), next: (usize, f64)| if next.1 < best.1 { next } else { best };
        (0..self.density.mixture.k())
            .map(|j| (j, -self.pair(row, j).log_joint[row % LANES]))
            .fold((0, f64::INFINITY), lower)
            .0
    }

    /// The mean of a row's coordinates and of its clusters' chances, given its observed cells.
    pub fn expected(&mut self, row: usize) -> (Vec<f64>, DVector<f64>) {
        /// With this, `sqrt(d^2 + holes + it)` is the distance by which a lean moves a hole's mean.
        const REACH: f64 = 1.5;
        let (m, first) = (self.density.mixture.width(), &self.density.mixture.clusters[0]);
        let mut cells = self.rows[row * padded(m)..][..m].to_vec();
        let mut chances = DVector::zeros(first.chances.len());
        let found = self.incomplete.binary_search_by_key(&row, |own| own.row);
        let holes = found.map_or(&[][..], |at| &self.holes[self.incomplete[at].holes.clone()]);
        for (j, cluster) in self.density.mixture.clusters.iter().enumerate() {
            let (probability, lane) = (self.probability(row, j), j % LANES);
            chances.axpy(probability, &cluster.chances, 1.0);
            if lane == 0 && !holes.is_empty() {
                let (bundle, filled) = (&self.evaluator.bundles()[j / LANES], &mut self.completion);
                filled.complete(Fallback::new(), &cells, holes, bundle);
            }
            let distance = (self.residual(row, j)[0] + holes.len() as f64 + REACH).sqrt();
            for (&hole, unseen) in holes.iter().zip(&self.completion.unseen) {
                let offset = self.completion.residuals[hole][lane] - unseen[lane] * distance / 2.0;
                cells[hole] += probability * (cluster.center[hole] + offset);
            }
        }
        (cells, chances)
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
