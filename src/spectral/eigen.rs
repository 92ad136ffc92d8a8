//! The lowest eigenvectors of a graph's normalised Laplacian, by LOBPCG (Knyazev, 2001).
//!
//! Long thin shapes have eigenvalues like 1e-8 and 1e-6, which Lanczos would need thousands of
//! steps to part. With an approximate inverse as the preconditioner only their ratio counts. The
//! eigenvectors for 0 are known, one for each piece, and the search is kept orthogonal to them.

use rand::RngExt;

use super::block::{Block, LANES, Lanes};
use super::elimination::Elimination;
use super::graph::Graph;
use super::pieces::Pieces;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::dense::symmetric_eigen;
use crate::numeric::linalg::{Matrix, scale};
use crate::numeric::random::Random;

/// Eigenvalues below this are not told apart: they are sums of terms near 1, rounded to 1e-16.
pub const RESOLUTION: f64 = 1e-13;
/// The error allowed in an eigenvalue whose vector is used, as a share of the first unused one.
/// The vector's error is the root of this.
const VECTOR_TOLERANCE: f64 = 1e-4;
/// The relative error allowed in an eigenvalue that is only reported.
const VALUE_TOLERANCE: f64 = 3e-3;
/// Only eigenvalues that nearly tie take this long, and then any mix of their vectors serves.
const MOST_ITERATIONS: usize = 200;
/// A direction with a lower share of a Gram matrix of unit vectors is rounding.
const DEPENDENT: f64 = 1e-10;
/// Steps of plain averaging at the end. Points of tiny degree count for nothing in the error, and
/// this gives them the values of their neighbours.
const SMOOTHING_STEPS: usize = 6;

/// Eigenvalues, rising, and their orthonormal vectors.
pub struct Eigenpairs {
    pub values: Vec<f64>,
    pub vectors: Block,
}

/// `I - D^(-1/2) W D^(-1/2)`, for weights `W` and degrees `D`.
pub struct Laplacian<'a> {
    graph: &'a Graph,
    pieces: &'a Pieces,
    /// Of the degrees.
    roots: Vec<f64>,
    /// Each point's entry in the unit eigenvector of its piece.
    pub null: Vec<f64>,
}

impl<'a> Laplacian<'a> {
    pub fn new(graph: &'a Graph, pieces: &'a Pieces) -> Self {
        let degrees = || pieces.labels.iter().zip(&graph.degrees);
        let mut volumes = vec![0.0; pieces.count];
        degrees().for_each(|(&piece, degree)| volumes[piece] += degree);
        let null = degrees().map(|(&piece, degree)| (degree / volumes[piece]).sqrt()).collect();
        let roots = graph.degrees.iter().map(|degree| degree.sqrt()).collect();
        Self { graph, pieces, roots, null }
    }

    /// How many vectors are iterated to find `count`. Spare ones speed up the last.
    pub fn block_width(count: usize) -> usize {
        count.next_multiple_of(LANES)
    }

    /// The `count` lowest eigenpairs after those of the pieces. Only the first `used` vectors, fewer
    /// than `count` unless there are no more, are accurate.
    pub fn lowest(
        &self,
        count: usize,
        used: usize,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Eigenpairs> {
        let n = self.roots.len();
        let mut pairs = Eigenpairs { values: Vec::new(), vectors: Block::zeros(n, 0)? };
        if count == 0 {
            return Ok(pairs);
        }
        let inverse = Elimination::new(self.graph, RESOLUTION, random, worker)?;
        let width = Self::block_width(count).min(n - self.pieces.count);
        let mut search = self.start(width, &inverse, random, worker)?;
        for iteration in 0..MOST_ITERATIONS {
            let basis = self.orthonormal(search, &pairs.vectors, worker)?;
            if basis.width == 0 {
                break;
            }
            let steps = self.improve(&mut pairs, &basis, width, worker)?;
            let residuals = self.residuals(&pairs, worker)?;
            let corrections = self.precondition(&inverse, &residuals, worker)?;
            // With an exact inverse, these are the errors of the eigenvalues to first order.
            let errors = residuals.paired_products(&corrections);
            let allowed = |j: usize| match j < used {
                true => VECTOR_TOLERANCE * pairs.values[used.min(count - 1)],
                false => VALUE_TOLERANCE * pairs.values[j],
            };
            let active: Vec<usize> =
                (0..width).filter(|&j| errors[j] > allowed(j).max(RESOLUTION / 10.0)).collect();
            if active.iter().all(|&j| j >= count) {
                break;
            }
            worker.advance(iteration as f64 / (iteration + 10) as f64);
            search = Block::from_fn(n, 2 * active.len(), |i, column| {
                [&corrections, &steps][column % 2].get(i, active[column / 2])
            })?;
        }
        for _ in 0..if used > 0 { SMOOTHING_STEPS } else { 0 } {
            let residuals = self.residuals(&pairs, worker)?;
            pairs.vectors.add_scaled(&residuals, &vec![-1.0; width]);
        }
        pairs.values.truncate(count);
        Ok(pairs)
    }

    /// Noise after one step of inverse iteration. One tiny eigenvalue can swamp the rest of that, so
    /// fresh noise stands beside it and keeps the rank above `width`.
    fn start(
        &self,
        width: usize,
        inverse: &Elimination,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Block> {
        let n = self.roots.len();
        let mut noise = Block::from_fn(n, width, |_, _| random.random::<f64>() - 0.5)?;
        self.remove_pieces(&mut noise, worker)?;
        let smooth = self.precondition(inverse, &noise, worker)?;
        Block::from_fn(n, 2 * width, |i, column| match column < width {
            true => smooth.get(i, column),
            false => random.random::<f64>() - 0.5,
        })
    }

    /// The Rayleigh-Ritz step: the best `width` pairs from the present ones and `basis`, which is
    /// orthogonal to them. Returns the part of each new vector that lies in `basis`.
    fn improve(
        &self,
        pairs: &mut Eigenpairs,
        basis: &Block,
        width: usize,
        worker: Worker,
    ) -> Result<Block> {
        let (image, old) = (self.times(basis, worker)?, pairs.values.len());
        let across = pairs.vectors.products(&image, worker)?;
        let within = basis.products(&image, worker)?;
        let (mut values, mix) = decompose(old + basis.width, &|i, j| match (i < old, j < old) {
            (true, _) => pairs.values[i] * f64::from(u8::from(i == j)),
            (false, true) => across.row(j)[i - old],
            (false, false) => within.row(i - old)[j - old],
        })?;
        let steps = basis.mixed(width, &|i, j| mix.row(j)[old + i], worker)?;
        pairs.vectors = pairs.vectors.mixed(width, &|i, j| mix.row(j)[i], worker)?;
        pairs.vectors.add_scaled(&steps, &vec![1.0; width]);
        values.truncate(width);
        pairs.values = values;
        Ok(steps)
    }

    /// An orthonormal basis for what `block` adds to `known` and to the pieces' vectors
    /// (Stathopoulos and Wu, 2002). The second round removes the rounding of the first.
    fn orthonormal(&self, mut block: Block, known: &Block, worker: Worker) -> Result<Block> {
        for round in 0..2 {
            self.remove_pieces(&mut block, worker)?;
            let overlaps = known.products(&block, worker)?;
            block.add_mixed(known, &|i, j| -overlaps.row(i)[j], worker)?;
            let gram = block.products(&block, worker)?;
            // What was a unit vector and has now vanished must not be blown up again.
            let to_unit = |i: usize| match round {
                0 => gram.row(i)[i].max(f64::MIN_POSITIVE).sqrt().recip(),
                _ => 1.0,
            };
            let units: Vec<f64> = (0..block.width).map(to_unit).collect();
            let (values, axes) =
                decompose(block.width, &|i, j| gram.row(i)[j] * units[i] * units[j])?;
            let least = if round == 0 { DEPENDENT } else { 0.1 };
            let first = values.partition_point(|&value| value <= least);
            let factor =
                |i: usize, j: usize| units[i] * axes.row(first + j)[i] / values[first + j].sqrt();
            block = block.mixed(block.width - first, &factor, worker)?;
        }
        Ok(block)
    }

    fn remove_pieces(&self, block: &mut Block, worker: Worker) -> Result<()> {
        block.update(0.0, worker, |_, strip| {
            let mut overlaps = vec![[0.0; LANES]; self.pieces.count];
            let points = || self.pieces.labels.iter().zip(&self.null);
            for ((&piece, null), lanes) in points().zip(&*strip) {
                (0..LANES).for_each(|lane| overlaps[piece][lane] += null * lanes[lane]);
            }
            for ((&piece, null), lanes) in points().zip(strip) {
                (0..LANES).for_each(|lane| lanes[lane] -= null * overlaps[piece][lane]);
            }
            Ok(())
        })
    }

    fn residuals(&self, pairs: &Eigenpairs, worker: Worker) -> Result<Block> {
        let mut residuals = self.times(&pairs.vectors, worker)?;
        residuals.add_scaled(&pairs.vectors, &Vec::from_iter(pairs.values.iter().map(|v| -v)));
        Ok(residuals)
    }

    fn times(&self, block: &Block, worker: Worker) -> Result<Block> {
        let mut image = Block::zeros(block.n, block.width)?;
        image.update(self.graph.edges.work(), worker, |number, out| {
            let mut scratch = Block::zeros(block.n, LANES)?;
            let values = scratch.strip_mut(0);
            values.copy_from_slice(block.strip(number));
            self.scale_points(values, f64::recip);
            self.graph.add_laplacian(values, out);
            self.scale_points(out, f64::recip);
            Ok(())
        })?;
        Ok(image)
    }

    fn precondition(&self, inverse: &Elimination, block: &Block, worker: Worker) -> Result<Block> {
        let mut solved = Block::zeros(block.n, block.width)?;
        solved.update(2.0 * inverse.shares.work(), worker, |number, values| {
            values.copy_from_slice(block.strip(number));
            self.scale_points(values, |root| root);
            inverse.solve(values);
            self.scale_points(values, |root| root);
            Ok(())
        })?;
        Ok(solved)
    }

    fn scale_points(&self, strip: &mut [Lanes], factor: impl Fn(f64) -> f64) {
        strip.iter_mut().zip(&self.roots).for_each(|(lanes, &root)| scale(lanes, factor(root)));
    }
}

/// The eigenvalues of a small symmetric matrix, rising, and its eigenvectors as rows. `entry` is
/// asked for the lower triangle.
pub fn decompose(size: usize, entry: &dyn Fn(usize, usize) -> f64) -> Result<(Vec<f64>, Matrix)> {
    if size == 0 {
        return Ok((Vec::new(), Matrix::default()));
    }
    let mut negated = Matrix::zeros(size, size)?;
    for (i, row) in negated.values.chunks_mut(size).enumerate() {
        row.iter_mut().enumerate().for_each(|(j, to)| *to = -entry(i.max(j), i.min(j)));
    }
    let (mut values, vectors) = symmetric_eigen(negated.rows())?;
    scale(&mut values, -1.0);
    Ok((values, vectors))
}
