//! Rows as their scores on the leading principal components.
//!
//! A hole first takes the value that the rest of its row predicts under probabilistic PCA (Tipping
//! and Bishop 1999), so the scores are whole. Learning alternates that with the decomposition.

use std::sync::OnceLock;

use super::covariance::{Covariance, Projection};
use super::{Loading, Mapped, Transform};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::checks::LARGEST_VALUE;
use crate::data::moments;
use crate::data::sample::Sample;
use crate::error::{Result, fault, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::SparseRows;
use crate::numeric::linalg::dense::{Definite, product};
use crate::numeric::linalg::{Data, Matrix, Rows, add_scaled, dot, scale, spans};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::largest_magnitude;
use crate::numeric::simd::panel::{Measure, Panel};

/// Learning with holes ends when no component's share of the variance moves by more than this.
const SETTLED: f64 = 1e-4;
const MOST_ROUNDS: usize = 30;
/// The least share of a component's variance that counts as noise, so that holes have one answer.
const LEAST_NOISE: f64 = 1e-8;
/// A direction that keeps no more than this share of its length is at right angles to all components.
const CANCELLED: f64 = 1e-9;
/// Rows to a task.
const TILE: usize = 256;

pub struct Components {
    means: Vec<f64>,
    /// Orthonormal rows, each with its largest entry positive.
    pub loadings: Matrix,
    /// Of the total variance.
    pub shares: Vec<f64>,
    /// Column by column, the loadings times the root of their component's share of signal.
    signals: Matrix,
    panel: Panel,
    /// Made when sparse rows first come.
    projection: OnceLock<Projection>,
}

impl Components {
    pub const TAG: &str = "components";

    /// The first `count` of `x`, which may have `holes`.
    pub fn learn(
        x: Data,
        sample: &Sample,
        count: usize,
        holes: bool,
        worker: Worker,
    ) -> Result<Self> {
        let ((n, d), rows) = (x.shape(), sample.total_rows);
        require!(
            count <= d.min(rows),
            Option,
            "option n_components is {count}; {rows} rows of {d} independent columns have at most {}",
            d.min(rows)
        );
        let mut components = Self::decompose(x, sample, count, worker)?;
        if !holes {
            return Ok(components);
        }
        let mut filled = Matrix::zeros(n, d)?;
        for _ in 0..MOST_ROUNDS {
            let tiles = spans(0..n, TILE).zip(filled.values.chunks_mut(TILE * d));
            worker.for_each(components.work(n * count), tiles, |worker, (rows, out)| {
                for (i, out) in rows.zip(out.chunks_mut(d)) {
                    x.copy_row(i, out);
                    components.center(out)?;
                    add_scaled(out, 1.0, &components.means);
                }
                worker.check()
            })?;
            let next = Self::decompose(Data::Double(filled.rows()), sample, count, worker)?;
            let earlier = std::mem::replace(&mut components, next).shares;
            if earlier.iter().zip(&components.shares).all(|(a, b)| (a - b).abs() <= SETTLED) {
                break;
            }
        }
        Ok(components)
    }

    /// Only the leading `count`.
    pub fn first(&self, count: usize) -> Result<Self> {
        let loadings = self.loadings.rows().select(0..count)?;
        Self::new(self.means.clone(), loadings, self.shares[..count].to_vec())
    }

    fn decompose(x: Data, sample: &Sample, count: usize, worker: Worker) -> Result<Self> {
        let moments = moments::of_columns(x, sample, worker)?;
        let means = Vec::from_iter(moments.iter().map(|own| own.mean));
        let squares: f64 = moments.iter().map(|own| own.squares).sum();
        let trace = squares / (sample.total_weight / sample.heaviest);
        let trace = if trace.is_normal() { trace } else { 1.0 };
        let (mut shares, mut loadings) =
            Covariance { x, sample, means: &means, trace }.leading(count, worker)?;
        shares.iter_mut().for_each(|share| *share = share.clamp(0.0, 1.0));
        for row in loadings.values.chunks_mut(means.len()) {
            // Entries that differ by rounding alone must not decide the sign.
            let largest = largest_magnitude(Isa::current(), row) * (1.0 - CANCELLED);
            let first = row.iter().find(|entry| entry.abs() >= largest);
            let sign = first.map_or(1.0, |entry| entry.signum());
            scale(row, sign);
        }
        Self::new(means, loadings, shares)
    }

    fn new(means: Vec<f64>, loadings: Matrix, shares: Vec<f64>) -> Result<Self> {
        let (m, d) = (loadings.n, loadings.d);
        // With all components kept, any noise below the last one's variance describes the same law.
        let noise = match d - m {
            0 => shares[m - 1] / 2.0,
            rest => (1.0 - shares.iter().sum::<f64>()) / rest as f64,
        };
        let mut signals = Matrix::zeros(d, m)?;
        for (s, &share) in shares.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
            let signal = (1.0 - (noise / share).clamp(LEAST_NOISE, 1.0)).sqrt();
            (0..d).for_each(|j| signals.row_mut(j)[s] = signal * loadings.row(s)[j]);
        }
        Ok(Self {
            panel: Panel::new(loadings.rows())?,
            projection: OnceLock::new(),
            means,
            loadings,
            shares,
            signals,
        })
    }

    pub fn load(reader: &mut Reader, &Loading { width: d, .. }: &Loading) -> Result<Self> {
        let (means, loadings, shares): (Vec<f64>, Matrix, Vec<f64>) =
            (reader.list()?, reader.matrix()?, reader.list()?);
        let valid = (means.len(), loadings.d, loadings.n) == (d, d, shares.len())
            && loadings.n <= d
            && all_finite(&means)
            && shares.iter().all(|share| (0.0..=1.0).contains(share));
        require!(valid, Format, "its principal components do not suit {d} columns");
        Self::new(means, loadings, shares)
    }

    /// Takes the means from a row, and fills its holes.
    fn center(&self, row: &mut [f64]) -> Result<()> {
        add_scaled(row, -1.0, &self.means);
        if !row.iter().any(|value| value.is_nan()) {
            return Ok(());
        }
        let m = self.loadings.n;
        let (mut system, mut scores) = (Matrix::identity(m)?, vec![0.0; m]);
        for (&value, signal) in row.iter().zip(self.signals.values.chunks(m)) {
            if value.is_nan() {
                let rows = system.values.chunks_mut(m).zip(signal);
                rows.for_each(|(row, factor)| add_scaled(row, -factor, signal));
            } else {
                add_scaled(&mut scores, value, signal);
            }
        }
        Definite::new(system)
            .ok_or_else(|| fault!(Numeric, "the components are not orthonormal"))?
            .solve(&mut scores);
        for (value, signal) in row.iter_mut().zip(self.signals.values.chunks(m)) {
            *value = if value.is_nan() { dot(signal, &scores) } else { *value };
        }
        Ok(())
    }

    fn project(&self, x: Rows, out: &mut [f64]) {
        self.panel.fill(Measure::Dot, x, 0..self.width(), out, self.width());
    }
}

fn check_scores(out: &[f64]) -> Result<()> {
    require!(
        largest_magnitude(Isa::current(), out) <= LARGEST_VALUE,
        Numeric,
        "sums of squares overflow beyond {LARGEST_VALUE:e} on the principal components; rescale x"
    );
    Ok(())
}

impl Transform for Components {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.loadings.n
    }

    fn work(&self, n: usize) -> f64 {
        n as f64 * (16 + self.width()) as f64 * self.means.len() as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        /// Values centred at a time, which stay in cache.
        const VALUES: usize = 1 << 15;
        let size = VALUES.div_ceil(x.d).next_multiple_of(4);
        for (rows, out) in spans(0..x.n, size).zip(out.chunks_mut(size * self.width())) {
            let mut centered = x.slice(rows).to_matrix()?;
            centered.values.chunks_mut(x.d).try_for_each(|row| self.center(row))?;
            self.project(centered.rows(), out);
        }
        check_scores(out)?;
        // A row with no value has no scores either.
        for (row, scores) in x.values.chunks(x.d).zip(out.chunks_mut(self.width())) {
            if row.iter().all(|value| value.is_nan()) {
                scores.fill(f64::NAN);
            }
        }
        Ok(())
    }

    fn map_sparse<'a>(&self, x: SparseRows<'a>, worker: Worker) -> Result<Mapped<'a>> {
        let make = || Projection::new(self.loadings.rows(), &self.means);
        let scores = memory::once(&self.projection, make)?.scores(x.rows(), worker)?;
        check_scores(&scores.values).map(|()| Mapped::Owned(scores))
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        let mut points = self.unmap_directions(mapped)?;
        points.values.chunks_mut(points.d).for_each(|row| add_scaled(row, 1.0, &self.means));
        Ok(points)
    }

    fn map_directions(&self, directions: Rows) -> Result<Matrix> {
        let mut mapped = Matrix::zeros(directions.n, self.width())?;
        self.project(directions, &mut mapped.values);
        Ok(mapped)
    }

    fn unmap_directions(&self, mapped: &Matrix) -> Result<Matrix> {
        product(mapped.rows().view(), self.loadings.rows().view())
    }

    fn annihilates(&self, direction: &[f64], mapped: &[f64]) -> bool {
        let size = |values| largest_magnitude(Isa::current(), values);
        size(mapped) <= CANCELLED * size(direction)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&(&self.means, &self.loadings, &self.shares))
    }
}
