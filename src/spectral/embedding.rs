//! The anchors' spectral coordinates (Ng, Jordan and Weiss, 2002), from whichever of a few graphs
//! shows k clusters most clearly.

use super::affinity::{Neighborhoods, Weighting};
use super::anchors::Anchors;
use super::eigen::{Laplacian, RESOLUTION};
use super::graph::Graph;
use super::index::Index;
use super::pieces::Pieces;
use super::{Request, rounding};
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::symmetric_eigen;
use crate::numeric::linalg::{Matrix, add_scaled, dot, scale};
use crate::numeric::random::{Purpose, Random, stream};

/// Eigenvalues reported past the k-th, so that a jump a little later can be seen.
pub const EXTRA_EIGENVALUES: usize = 5;

/// No one graph serves all shapes.
const WEIGHTINGS: [Weighting; 3] = [
    // Noisy shapes that touch, with a valley in the density between them.
    Weighting { width: 0.7, density_power: 7 },
    // Thin shapes with few rows, which lie closer to one another than their scale.
    Weighting { width: 0.35, density_power: 2 },
    Weighting::EVEN,
];
/// With this many anchors, thin shapes are well sampled. The first graph is then taken at once if
/// it has this gap, and its smallest cluster this share of an even one.
const AMPLE_ANCHORS: usize = 4000;
const AMPLE_ANCHORS_PER_CLUSTER: usize = 200;
const CLEAR_GAP: f64 = 3.0;
const CLEAR_BALANCE: f64 = 0.1;
/// A wider gap says no more: the clusters are apart.
const WIDEST_GAP: f64 = 1e6;
/// Multiply-adds that take as long as an embedding, at the least.
const WORK_PER_ANCHOR: f64 = 1e5;

pub struct Embedding {
    /// A unit row for each anchor.
    pub coordinates: Matrix,
    /// Of the normalised Laplacian, rising from 0.
    pub eigenvalues: Vec<f64>,
    pub n_pieces: usize,
}

/// An embedding, and [`Embedding::balance`].
pub struct Candidate {
    pub embedding: Embedding,
    balance: f64,
}

impl Candidate {
    /// `index` holds the anchors. Those with rounded columns are tried both as they are, since
    /// their sheets may be the clusters, and with the rounding undone.
    pub fn clearest(
        anchors: &Anchors,
        index: &Index,
        request: Request,
        worker: Worker,
    ) -> Result<Self> {
        let count = request.neighbors_among(anchors.points.n);
        let lists = index.among(anchors.points.rows(), count, worker)?;
        let given = Neighborhoods::new(lists, anchors, request.k);
        let random = &mut stream(request.seed, Purpose::Neighbors, 1 + WEIGHTINGS.len() as u64);
        let Some(spread) = rounding::undone(anchors, given.dense_scale(), random) else {
            return Self::over_weightings(&given, anchors, request, worker);
        };
        let first = Self::over_weightings(&given, anchors, request, worker.stage(0.0, 0.5))?;
        drop(given);
        let lists = Index::new(spread.points.rows())?.among(spread.points.rows(), count, worker)?;
        let undone = Neighborhoods::new(lists, &spread, request.k);
        Ok(first.or_clearer(Self::over_weightings(
            &undone,
            &spread,
            request,
            worker.stage(0.5, 1.0),
        )?))
    }

    fn over_weightings(
        neighborhoods: &Neighborhoods,
        anchors: &Anchors,
        Request { k, seed, .. }: Request,
        worker: Worker,
    ) -> Result<Self> {
        let attempt = |worker: Worker, number: usize| {
            let graph = neighborhoods.graph(WEIGHTINGS[number], worker)?;
            let random = &mut stream(seed, Purpose::Neighbors, 1 + number as u64);
            let embedding = Embedding::of(&graph, anchors, k, random, worker)?;
            Ok(Self { balance: embedding.balance(&anchors.masses)?, embedding })
        };
        let first = attempt(worker.stage(0.0, 0.5), 0)?;
        let ample = anchors.points.n >= AMPLE_ANCHORS.max(AMPLE_ANCHORS_PER_CLUSTER * k);
        if ample && first.embedding.gap() >= CLEAR_GAP && first.balance >= CLEAR_BALANCE {
            return Ok(first);
        }
        let work = WORK_PER_ANCHOR * anchors.points.n as f64;
        let others = worker.stage(0.5, 1.0).map(work, 1..WEIGHTINGS.len(), attempt)?;
        Ok(others.into_iter().fold(first, Self::or_clearer))
    }

    /// The gap alone would favour a sharp graph that cuts off a few outliers.
    fn or_clearer(self, other: Self) -> Self {
        let clarity = |own: &Self| own.embedding.gap() * own.balance * own.balance;
        if clarity(&other) > clarity(&self) { other } else { self }
    }
}

impl Embedding {
    fn of(
        graph: &Graph,
        anchors: &Anchors,
        k: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Self> {
        let (n, pieces) = (anchors.points.n, Pieces::of(graph));
        let reported = n.min(k + EXTRA_EIGENVALUES);
        let (count, used) = (reported.saturating_sub(pieces.count), k.saturating_sub(pieces.count));
        let laplacian = Laplacian::new(graph, &pieces);
        let (values, vectors) = laplacian.lowest(count, used, random, worker)?;
        let groups = pieces.joined(k, anchors, worker)?;
        let mut coordinates = Matrix::zeros(n, k)?;
        for (i, row) in coordinates.values.chunks_mut(k).enumerate() {
            row[groups.labels[i]] = laplacian.null[i];
            (0..used).for_each(|j| row[groups.count + j] = vectors.row(j)[i]);
            normalize(row);
        }
        let mut eigenvalues = vec![0.0; reported - count];
        eigenvalues.extend(values.iter().map(|value| value.max(0.0)));
        Ok(Self { coordinates, eigenvalues, n_pieces: pieces.count })
    }

    /// The ratio of the first eigenvalue left out to the last one used.
    fn gap(&self) -> f64 {
        let k = self.coordinates.d;
        let ratio = |next: &f64| (next + RESOLUTION) / (self.eigenvalues[k - 1] + RESOLUTION);
        self.eigenvalues.get(k).map_or(1.0, ratio).min(WIDEST_GAP)
    }

    /// The smallest cluster's mass over an even share, before there are clusters: clear ones lie
    /// at right angles, so their masses are the eigenvalues of the coordinates' second moments.
    fn balance(&self, masses: &[f64]) -> Result<f64> {
        let k = self.coordinates.d;
        let mut moments = Matrix::zeros(k, k)?;
        for (row, mass) in self.coordinates.values.chunks(k).zip(masses) {
            (0..k).for_each(|j| add_scaled(moments.row_mut(j), mass * row[j], row));
        }
        let (sizes, _) = symmetric_eigen(moments.rows())?;
        Ok(sizes[k - 1] * k as f64 / masses.iter().sum::<f64>())
    }
}

/// To length 1, unless it is 0.
pub fn normalize(row: &mut [f64]) {
    scale(row, dot(row, row).max(f64::MIN_POSITIVE).sqrt().recip());
}
