//! A low-rank factor of the Gram matrix, by randomly pivoted Cholesky in rounds (Chen, Epperly,
//! Tropp and Webber 2022, "Randomly pivoted Cholesky").
//!
//! With `L L'` the landmarks' own Gram matrix, a row's features are `inverse(L)` times its kernel
//! values against them. Each round draws candidates in proportion to what the features so far
//! leave unexplained, so a repeated or dependent row is never taken.

use std::ops::Range;

use super::whitener::Whitener;
use super::{Loading, Transform};
use crate::data::bytes::{Reader, Writer};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::exec::memory;
use crate::kernel::gram::{self, indefinite};
use crate::kernel::{Basis, Kernel, row_numbers};
use crate::numeric::linalg::Cholesky;
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Data, Matrix, Rows, add_scaled, dot, spans};
use crate::numeric::random::{Purpose, stream};
use crate::numeric::simd::panel::STRIP;

/// Rows mapped at a time.
pub const TILE: usize = 64;
/// A row of which no more than this share is left over counts as explained.
const EXPLAINED: f64 = 1e-12;

/// The most landmarks that one round adds.
pub const ROUND: usize = 256;

/// A few to spare, since a round costs much the same however few it adds.
pub fn candidates_for(wanted: usize) -> usize {
    wanted + wanted / 4 + 4
}

pub struct Landmarks {
    pub basis: Basis,
    /// Their global row numbers.
    pub rows: Vec<usize>,
    /// `inverse(L)`, a lower triangle.
    whitener: Whitener,
    /// The share of the weighted trace of the Gram matrix that the features leave out.
    pub error: f64,
}

impl Landmarks {
    pub const TAG: &str = "landmarks";

    pub fn load(reader: &mut Reader, loading: &Loading) -> Result<Self> {
        let basis = Basis::load(reader, loading.width, loading.callback)?;
        let (rows, whitener, error): (Vec<usize>, _, f64) =
            (reader.list()?, reader.matrix()?, reader.read()?);
        require!(
            [rows.len(), whitener.n, whitener.d] == [basis.len(); 3],
            Format,
            "the sizes of its landmarks disagree"
        );
        require!((0.0..=1.0).contains(&error), Format, "its approximation error is {error:?}");
        Self::new(basis, rows, whitener, error)
    }

    pub fn new(basis: Basis, rows: Vec<usize>, whitener: Matrix, error: f64) -> Result<Self> {
        Ok(Self { basis, rows, whitener: Whitener::new(whitener)?, error })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn triangle(&self) -> &Matrix {
        &self.whitener.triangle
    }

    /// Chooses up to `most` landmarks, and returns them with the features of `x`.
    pub fn choose(
        kernel: &Kernel,
        x: Rows,
        sample: &Sample,
        most: usize,
        seed: u64,
        worker: Worker,
    ) -> Result<(Self, Matrix)> {
        let diagonal = kernel.diagonal(x, worker)?;
        if let Some(&own) = diagonal.iter().find(|&&own| own < 0.0) {
            return Err(indefinite(own));
        }
        let mut left = memory::copied(&diagonal)?;
        let mut features = Matrix::zeros(x.n, most)?;
        let no_points = Matrix::zeros(0, if kernel.is_precomputed() { 1 } else { x.d })?;
        let (basis, whitener) = (Basis::new(kernel, no_points)?, Whitener::empty(most)?);
        let mut chosen = Self { basis, rows: Vec::new(), whitener, error: 1.0 };
        let random = &mut stream(seed, Purpose::Landmarks, 0);
        while chosen.len() < most {
            let before = chosen.len();
            let wanted = before.clamp(16, ROUND).min(most - before);
            let candidates = sample.draw(candidates_for(wanted), |i| left[i], random, worker)?;
            if candidates.is_empty() {
                break;
            }
            let rows = sample.fetch_rows(Data::Double(x), &candidates, worker)?;
            chosen = chosen.extended(&candidates, &rows, wanted, worker)?;
            if chosen.len() == before {
                break;
            }
            chosen.add_features(x, before, &mut features, &mut left, &diagonal, worker)?;
            if !kernel.is_trusted() {
                gram::discount_noise(&mut left, &diagonal, sample, worker)?;
            }
            worker.advance(chosen.len() as f64 / most as f64);
            worker.report()?;
        }
        require!(
            chosen.len() > 0,
            Numeric,
            "the kernel is 0 on every row, so there are no landmarks to choose"
        );
        let weighted = |values: &[f64]| {
            values.iter().enumerate().map(|(i, value)| sample.weight(i) * value).sum()
        };
        let mut traces: [f64; 2] = [weighted(&left), weighted(&diagonal)];
        worker.sum(&mut traces)?;
        require!(
            traces[1].is_finite(),
            Numeric,
            "sums of kernel values overflow; rescale x or the weights"
        );
        chosen.error = traces[0] / traces[1];
        chosen.basis = chosen.basis.signed()?;
        features.keep_columns(chosen.len());
        chosen.whitener.triangle.keep_columns(features.d);
        Ok((chosen, features))
    }

    /// With up to `wanted` of the candidates added: those that the others leave most of.
    fn extended(
        self,
        candidates: &[usize],
        rows: &Matrix,
        wanted: usize,
        worker: Worker,
    ) -> Result<Self> {
        let (kernel, old, count) = (&self.basis.kernel, self.len(), candidates.len());
        let points = if kernel.is_precomputed() {
            row_numbers(candidates.iter().copied())
        } else {
            rows.clone()
        };
        let among = Basis::new(kernel, points)?;
        let mut gram = Matrix::zeros(count, count)?;
        among.fill(rows.rows(), 0..count, &mut gram.values, count)?;
        if !kernel.is_trusted() {
            gram::check(gram.rows(), worker)?;
        }
        let mut known = Matrix::zeros(count, old)?;
        let tiles = spans(0..count, TILE).zip(known.values.chunks_mut(TILE * old.max(1)));
        kernel.confine(worker).for_each(self.work(count), tiles, |_, (tile, out)| {
            self.map_into(rows.rows().slice(tile), out)
        })?;
        let explained = product(known.rows().view(), known.rows().view().t())?;
        let left = |i: usize, j: usize| gram.row(i)[j] - explained.row(i)[j];
        // A pivot far below its fellows would spoil the triangle's condition. It can wait.
        let floor = (0..count).map(|i| left(i, i)).fold(0.0, f64::max) / 100.0;
        let more = Cholesky::new(count, left, wanted, floor, worker)?;

        let (mut all_points, mut all_rows) = (self.basis.points.clone(), self.rows);
        for &pivot in &more.pivots {
            all_points.values.extend(among.points.row(pivot));
            all_rows.push(candidates[pivot]);
        }
        all_points.n = all_rows.len();
        let (basis, whitener) =
            (Basis::new(kernel, all_points)?, self.whitener.extended(&known, &more, worker)?);
        Ok(Self { basis, rows: all_rows, whitener, error: self.error })
    }

    /// Fills the columns of `features` from `first` on, and takes them off what is `left`.
    fn add_features(
        &self,
        x: Rows,
        first: usize,
        features: &mut Matrix,
        left: &mut [f64],
        diagonal: &[f64],
        worker: Worker,
    ) -> Result<()> {
        const TASK: usize = 8 * TILE;
        // A blocked product packs the triangle anew for each tile.
        let tile_rows = if self.len() > ROUND { 4 * TILE } else { TILE };
        let (kernel, stride) = (&self.basis.kernel, features.d);
        let tasks =
            features.values.chunks_mut(TASK * stride).zip(left.chunks_mut(TASK)).enumerate();
        kernel.confine(worker).for_each(self.work(x.n), tasks, |worker, (task, (out, left))| {
            let mut scratch = memory::zeroed(tile_rows * self.len())?;
            for (tile, (out, left)) in
                out.chunks_mut(tile_rows * stride).zip(left.chunks_mut(tile_rows)).enumerate()
            {
                worker.check()?;
                let start = task * TASK + tile * tile_rows;
                let columns = first / STRIP * STRIP..self.len();
                self.fill(
                    x.slice(start..start + left.len()),
                    columns.clone(),
                    &mut scratch,
                    &mut out[columns.start..],
                    stride,
                )?;
                for ((row, left), own) in out.chunks(stride).zip(left).zip(&diagonal[start..]) {
                    // What falls below 0 shows the noise in the caller's values.
                    let shows_noise = *left > 0.0 && !kernel.is_trusted();
                    *left -= dot(&row[first..self.len()], &row[first..self.len()]);
                    if *left < -1e-3 * own && !kernel.is_trusted() {
                        return Err(indefinite(*left));
                    }
                    *left = if *left > EXPLAINED * own || (shows_noise && *left < 0.0) {
                        *left
                    } else {
                        0.0
                    };
                }
            }
            Ok(())
        })
    }

    fn fill(
        &self,
        x: Rows,
        columns: Range<usize>,
        scratch: &mut [f64],
        out: &mut [f64],
        stride: usize,
    ) -> Result<()> {
        let (m, values) = (self.len(), &mut scratch[..x.n * self.len()]);
        self.basis.fill(x, 0..m, values, m)?;
        self.whitener.apply(Rows::new(values, m), columns, out, stride);
        Ok(())
    }
}

impl Transform for Landmarks {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.len()
    }

    fn work(&self, n: usize) -> f64 {
        self.basis.work(n) + n as f64 * (self.len() as f64).powi(2)
    }

    fn kernel(&self) -> Option<&Kernel> {
        Some(&self.basis.kernel)
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        match self.len() {
            0 => Ok(()),
            m => self.fill(x, 0..m, &mut memory::zeroed(x.n * m)?, out, m),
        }
    }

    /// Vectors of features as weights on the landmarks.
    fn unmap(&self, vectors: &Matrix) -> Result<Matrix> {
        let mut weights = Matrix::zeros(vectors.n, self.len())?;
        for j in 0..vectors.n {
            for (s, &value) in vectors.row(j).iter().enumerate() {
                add_scaled(weights.row_mut(j), value, self.whitener.triangle.row(s));
            }
        }
        Ok(weights)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        self.basis.save(out)?;
        out.put(&(&self.rows, &self.whitener.triangle, self.error))
    }
}
