//! The lowest eigenvectors of a graph's normalised Laplacian.
//!
//! Long thin shapes have eigenvalues like 1e-8 and 1e-6, which Lanczos would need thousands of
//! steps to part. With an approximate inverse as the preconditioner only their ratio counts. The
//! eigenvectors for 0 are known, one for each piece, and the search is kept orthogonal to them.

use rand::RngExt;

use super::elimination::Elimination;
use super::graph::{Graph, LANES};
use super::pieces::Pieces;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory::Aligned;
use crate::numeric::linalg::leading::{Eigenproblem, leading_eigen};
use crate::numeric::linalg::{Matrix, Rows, add_scaled, dot, scale};
use crate::numeric::random::Random;

/// Eigenvalues below this are not told apart: they are sums of terms near 1, rounded to 1e-16.
pub const RESOLUTION: f64 = 1e-13;
/// The error allowed in an eigenvalue whose vector is used, as a share of the first unused one.
/// The vector's error is the root of this.
const VECTOR_TOLERANCE: f64 = 1e-4;
/// The relative error allowed in an eigenvalue that is only reported.
const VALUE_TOLERANCE: f64 = 3e-3;
/// Steps of plain averaging at the end. Points of tiny degree count for nothing in the error, and
/// this gives them the values of their neighbours.
const SMOOTHING_STEPS: usize = 6;

/// `I - D^(-1/2) W D^(-1/2)`, for weights `W` and degrees `D`.
pub struct Laplacian<'a> {
    graph: &'a Graph,
    pieces: &'a Pieces,
    /// Of the degrees.
    roots: Vec<f64>,
    inverse_roots: Vec<f64>,
    /// Each point's entry in the unit eigenvector of its piece.
    pub null: Vec<f64>,
}

impl<'a> Laplacian<'a> {
    pub fn new(graph: &'a Graph, pieces: &'a Pieces) -> Self {
        let (degrees, volumes) = (pieces.labels.iter().zip(&graph.degrees), pieces.volumes(graph));
        let null = degrees.map(|(&piece, degree)| (degree / volumes[piece]).sqrt()).collect();
        let roots = Vec::from_iter(graph.degrees.iter().map(|degree| degree.sqrt()));
        let inverse_roots = roots.iter().map(|root| root.recip()).collect();
        Self { graph, pieces, roots, inverse_roots, null }
    }

    /// How many vectors are iterated to find `count`. Spare ones speed up the last.
    pub fn block_width(count: usize) -> usize {
        count.next_multiple_of(LANES)
    }

    /// The `count` lowest eigenvalues after those of the pieces, and as rows the vectors of the
    /// first `used`, which is less than `count` unless there are no more.
    pub fn lowest(
        &self,
        count: usize,
        used: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<(Vec<f64>, Matrix)> {
        if count == 0 {
            return Ok(Default::default());
        }
        let inverse = Elimination::new(self.graph, RESOLUTION, random, worker)?;
        let problem = Negated { laplacian: self, inverse, count, used };
        let block = Self::block_width(count).min(self.roots.len() - self.pieces.count);
        let start = problem.start(block, random, worker)?;
        let (mut values, mut vectors) = leading_eigen(&problem, start, block, worker)?;
        vectors.truncate(used);
        for _ in 0..SMOOTHING_STEPS {
            let images = problem.times(vectors.rows(), worker)?;
            (0..used).for_each(|s| scale(vectors.row_mut(s), 1.0 - values[s]));
            add_scaled(&mut vectors.values, 1.0, &images.values);
        }
        values.truncate(count);
        scale(&mut values, -1.0);
        Ok((values, vectors))
    }
}

/// Minus the Laplacian, whose largest eigenvalues are the ones sought.
struct Negated<'a> {
    laplacian: &'a Laplacian<'a>,
    inverse: Elimination,
    count: usize,
    used: usize,
}

impl Negated<'_> {
    /// Noise after one step of inverse iteration. One tiny eigenvalue can swamp the rest of that, so
    /// the noise stands beside it and keeps the rank at `block`.
    fn start(&self, block: usize, random: &mut Random, worker: Worker) -> Result<Matrix> {
        let mut start = Matrix::zeros(2 * block, self.laplacian.roots.len())?;
        start.values.fill_with(|| random.random::<f64>() - 0.5);
        self.deflate(&mut start);
        let smooth = self.precondition(start.rows().slice(0..block), worker)?;
        start.values[..smooth.values.len()].copy_from_slice(&smooth.values);
        Ok(start)
    }

    fn precondition(&self, vectors: Rows, worker: Worker) -> Result<Matrix> {
        let work = 2.0 * self.inverse.shares.work();
        by_strips(vectors, &self.laplacian.roots, work, worker, &|mut strip| {
            self.inverse.solve(strip.as_chunks_mut().0);
            Ok(strip)
        })
    }
}

impl Eigenproblem for Negated<'_> {
    const BLOCKS: usize = 3;

    fn times(&self, vectors: Rows, worker: Worker) -> Result<Matrix> {
        let Laplacian { graph, inverse_roots, .. } = self.laplacian;
        by_strips(vectors, inverse_roots, graph.edges.work(), worker, &|strip| {
            let mut image = Aligned::zeroed(strip.len())?;
            graph.subtract_laplacian(strip.as_chunks().0, image.as_chunks_mut().0);
            Ok(image)
        })
    }

    fn deflate(&self, vectors: &mut Matrix) {
        let Laplacian { pieces, null, .. } = self.laplacian;
        for vector in vectors.values.chunks_mut(vectors.d) {
            let (mut overlaps, points) = (vec![0.0; pieces.count], pieces.labels.iter().zip(null));
            for ((&piece, null), entry) in points.clone().zip(&*vector) {
                overlaps[piece] += null * entry;
            }
            points.zip(vector).for_each(|((&piece, null), entry)| *entry -= null * overlaps[piece]);
        }
    }

    fn corrections(
        &self,
        round: usize,
        values: &[f64],
        residuals: Matrix,
        worker: Worker,
    ) -> Result<Option<Matrix>> {
        let Self { count, used, .. } = *self;
        let corrections = self.precondition(residuals.rows(), worker)?;
        let allowed = |s: usize| match s < used {
            true => -VECTOR_TOLERANCE * values[used.min(count - 1)],
            false => -VALUE_TOLERANCE * values[s],
        };
        // With an exact inverse, this is the error of the eigenvalue to first order.
        let error = |s: usize| dot(residuals.row(s), corrections.row(s));
        let is_open = |&s: &usize| error(s) > allowed(s).max(RESOLUTION / 10.0);
        let open = Vec::from_iter((0..values.len()).filter(is_open));
        worker.advance(round as f64 / (round + 10) as f64);
        let goes_on = open.iter().any(|&s| s < count);
        goes_on.then(|| corrections.rows().select(open.into_iter())).transpose()
    }
}

/// `F A F` times each vector, for the diagonal `factors` and a sparse `A` that `apply`s to a strip
/// of vectors at a cost of `work`.
fn by_strips(
    vectors: Rows,
    factors: &[f64],
    work: f64,
    worker: Worker,
    apply: &(dyn Fn(Aligned<f64>) -> Result<Aligned<f64>> + Sync),
) -> Result<Matrix> {
    let (n, mut images) = (vectors.d, Matrix::zeros(vectors.n, vectors.d)?);
    let groups = vectors.values.chunks(LANES * n).zip(images.values.chunks_mut(LANES * n));
    worker.for_each(work * groups.len() as f64, groups, |_, (vectors, images)| {
        let (mut strip, count) = (Aligned::zeroed(LANES * n)?, vectors.len() / n);
        for (i, (lanes, factor)) in strip.chunks_mut(LANES).zip(factors).enumerate() {
            (0..count).for_each(|lane| lanes[lane] = factor * vectors[lane * n + i]);
        }
        for (i, (lanes, factor)) in apply(strip)?.chunks(LANES).zip(factors).enumerate() {
            (0..count).for_each(|lane| images[lane * n + i] = factor * lanes[lane]);
        }
        Ok(())
    })?;
    Ok(images)
}
