//! The neighbour kernel: spectral clustering (Ng, Jordan and Weiss, 2002) as a map of rows.
//!
//! A fit picks anchors among the rows, joins each to its nearest in a sparse graph, and gives them
//! that graph's leading eigenvectors as coordinates. Any row then takes its coordinates from the
//! nearest anchors, in the fit as in `predict`. Across ranks, each repeats the work on the anchors.

mod affinity;
mod anchors;
mod eigen;
mod elimination;
mod embedding;
mod graph;
mod index;
mod nearest;
mod pieces;
mod rounding;
mod scan;
#[cfg(test)]
mod tests;
mod tree;
pub mod valleys;
mod walks;

use crate::data::bytes::{Reader, Writer};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::numeric::linalg::{Data, Matrix, Rows, add_scaled, spans, with_rows};
use crate::numeric::random::{Purpose, stream};
use crate::transform::{Loading, Transform};
pub use anchors::Anchors;
use eigen::Laplacian;
use embedding::{Candidate, EXTRA_EIGENVALUES, Embedding, normalize};
pub use index::Index;
use nearest::Neighbor;

/// Of a fit's progress, what comes before the search.
pub const SHARE_OF_FIT: f64 = 0.8;
/// Enough that chance seldom breaks a thin curve. From 15 to 30, the clusters hardly change.
const DEFAULT_NEIGHBORS: usize = 20;
/// Enough to trace a few intricate shapes, or many plain ones. Past a few columns, shapes are seldom
/// intricate and each row is compared with every anchor, so there are fewer.
const DEFAULT_ANCHORS: usize = 10_000;
const FEW_COLUMNS: usize = 6;
const DEFAULT_WIDE_ANCHORS: usize = 4000;
const DEFAULT_ANCHORS_PER_CLUSTER: usize = 100;
/// The eigensolver's time grows with the cube of k. Past this, one of its steps could not be
/// cancelled within a second.
const MOST_CLUSTERS: usize = 200;
/// The anchors that a row takes its coordinates from: enough to outvote a stray one.
const INTERPOLATED: usize = 5;

pub fn usual_anchors(d: usize) -> usize {
    if d <= FEW_COLUMNS { DEFAULT_ANCHORS } else { DEFAULT_WIDE_ANCHORS }
}

/// What a fit of the kernel is asked for. A count of 0 takes the default.
#[derive(Clone, Copy)]
pub struct Request {
    pub k: usize,
    pub n_neighbors: usize,
    pub n_anchors: usize,
    pub seed: u64,
    /// Whether the coordinates are those of [`walks`].
    pub walks: bool,
}

impl Request {
    /// The most coordinates that rows get.
    pub fn width(self) -> usize {
        if self.walks { self.k + EXTRA_EIGENVALUES } else { self.k }
    }

    fn most_anchors(self, d: usize) -> usize {
        match self.n_anchors {
            0 => usual_anchors(d).max(DEFAULT_ANCHORS_PER_CLUSTER * self.k),
            given => given,
        }
    }

    fn neighbors_among(self, anchors: usize) -> usize {
        if self.n_neighbors == 0 { DEFAULT_NEIGHBORS } else { self.n_neighbors }.min(anchors - 1)
    }

    /// The working memory for this rank's rows of `d` columns.
    pub fn bytes(self, sample: &Sample, d: usize) -> f64 {
        /// The totals and priorities, and a copy to select from.
        const PER_ROW: f64 = 24.0;
        /// The lists, and for two graphs at once the edges and the elimination with its fill.
        const PER_NEIGHBOR: f64 = 240.0;
        /// Copies of the anchors, and the eigensolver's blocks and small matrices.
        const ANCHOR_COPIES: f64 = 6.0;
        const BLOCKS: f64 = 24.0;
        const SMALL_MATRICES: f64 = 80.0;
        let anchors = self.most_anchors(d).min(sample.total_rows);
        let width = Laplacian::block_width(self.k + EXTRA_EIGENVALUES) as f64;
        let per_anchor = PER_NEIGHBOR * self.neighbors_among(anchors) as f64
            + 8.0 * (ANCHOR_COPIES * d as f64 + BLOCKS * width);
        (PER_ROW + 8.0 * self.width() as f64) * sample.n as f64
            + anchors as f64 * per_anchor
            + 8.0 * SMALL_MATRICES * width * width
    }
}

pub struct Neighbors {
    kernel: Kernel,
    pub anchors: Matrix,
    index: Index,
    pub embedding: Embedding,
    /// As used, which may be fewer than were asked for.
    pub n_neighbors: usize,
}

impl Neighbors {
    pub const TAG: &str = "neighbors";

    pub fn fit(x: Data, sample: &Sample, request: Request, worker: Worker) -> Result<Self> {
        let (Request { k, seed, .. }, d) = (request, x.shape().1);
        let most = request.most_anchors(d);
        require!(
            k <= MOST_CLUSTERS,
            Unsupported,
            "k is {k}; the neighbour kernel needs an eigenvector for each cluster, and finds at most {MOST_CLUSTERS}"
        );
        require!(
            most >= k,
            Option,
            "n_landmarks is {most}; the neighbour kernel needs at least k = {k} anchors"
        );
        let random = stream(seed, Purpose::Neighbors, 0);
        let anchors = with_rows!(x, x => Anchors::choose(x, sample, most, random, worker))?;
        let anchors = if d <= FEW_COLUMNS { anchors.sorted()? } else { anchors.shuffled()? };
        let (points, n) = (anchors.points.rows(), anchors.points.n);
        require!(
            n >= k,
            TooFewRows,
            "k is {k}, but x has only {n} distinct {} of positive weight",
            if n == 1 { "row" } else { "rows" }
        );
        let (index, n_neighbors) = (Index::new(points)?, request.neighbors_among(n));
        let embedding = if n == 1 {
            let coordinates = Matrix { values: vec![1.0], n: 1, d: 1 };
            Embedding { coordinates, eigenvalues: vec![0.0], n_pieces: 1 }
        } else if request.walks {
            let graph = walks::graph(&anchors, &index, request, worker)?;
            walks::embedding(&graph, &anchors, request, worker)?
        } else {
            Candidate::clearest(&anchors, &index, request, worker)?.embedding
        };
        Ok(Self::new(index, anchors.points, embedding, n_neighbors))
    }

    pub fn load(reader: &mut Reader, loading: &Loading) -> Result<Self> {
        let (n_neighbors, n_pieces): (u32, u32) = reader.read()?;
        let (anchors, coordinates) = (reader.matrix()?, reader.matrix()?);
        let eigenvalues = reader.list()?;
        require!(
            anchors.d == loading.width && anchors.n == coordinates.n,
            Format,
            "its anchors do not suit its columns or their coordinates"
        );
        // The spectrum ends at 2, and a unit row's entries at 1.
        let in_range = |value: &f64| value.abs() < 3.0;
        require!(
            coordinates.values.iter().chain(&eigenvalues).all(in_range),
            Format,
            "its eigenvalues or eigenvectors are out of range"
        );
        let embedding = Embedding { coordinates, eigenvalues, n_pieces: n_pieces as usize };
        Ok(Self::new(Index::new(anchors.rows())?, anchors, embedding, n_neighbors as usize))
    }

    /// Writes what `read` makes of each row's number and its `count` nearest anchors, or all there are.
    pub fn for_nearest<T: Send>(
        &self,
        x: Rows,
        count: usize,
        out: &mut [T],
        worker: Worker,
        read: impl Fn(usize, &[Neighbor]) -> T + Sync,
    ) -> Result<()> {
        const TILE: usize = 256;
        worker.for_each(
            self.work(x.n),
            spans(0..x.n, TILE).zip(out.chunks_mut(TILE)),
            |_, (rows, out)| {
                self.index.search(x.slice(rows.clone()), count.min(self.anchors.n), |i, nearest| {
                    out[i] = read(rows.start + i, nearest);
                })
            },
        )
    }

    fn new(index: Index, anchors: Matrix, embedding: Embedding, n_neighbors: usize) -> Self {
        Self { kernel: Kernel::Neighbors { n_neighbors }, anchors, index, embedding, n_neighbors }
    }
}

impl Transform for Neighbors {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.embedding.coordinates.d
    }

    fn work(&self, n: usize) -> f64 {
        n as f64 * self.index.work(INTERPOLATED)
    }

    fn kernel(&self) -> Option<&Kernel> {
        Some(&self.kernel)
    }

    /// Shepard's (1968) interpolation, by inverse squared distance, which gives an anchor its own
    /// coordinates and changes smoothly near one.
    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        let coordinates = |anchor: u32| self.embedding.coordinates.row(anchor as usize);
        self.index.search(x, INTERPOLATED.min(self.anchors.n), |i, nearest| {
            let row = &mut out[i * self.width()..][..self.width()];
            row.copy_from_slice(coordinates(nearest[0].point));
            for other in nearest[1..].iter().filter(|other| other.squared.is_normal()) {
                add_scaled(row, nearest[0].squared / other.squared, coordinates(other.point));
            }
            normalize(row);
        })
    }

    /// The caller sees the spectral coordinates themselves.
    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        mapped.rows().to_matrix()
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        let Embedding { coordinates, eigenvalues, n_pieces } = &self.embedding;
        out.put(&(self.n_neighbors as u32, *n_pieces as u32))?;
        out.put(&(&self.anchors, coordinates, eigenvalues))
    }
}
