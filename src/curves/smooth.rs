//! Applies a spline. A curve's coefficients depend on its own points alone, to the bit.

use std::array::from_fn;
use std::ops::Range;

use super::banded::{Banded, ORDER, Row, Triangle, weighted_sum};
use super::cohorts;
use super::measurements::{Measurements, Points};
use super::spline::Spline;
use crate::data::bytes::all_finite;
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{Element, Matrix, Rows, spans};
use crate::numeric::simd::wide::with_wide;

/// Curves without gaps on one grid are fitted this many at once, one to a vector lane.
const LANES: usize = 8;
/// Points to a task, roughly.
const TILE: usize = 1 << 14;

/// What all curves of one call share.
struct Fitter<'a> {
    spline: &'a Spline,
    /// With its weight.
    penalty: Banded,
    full_rows: Vec<Row>,
}

/// A matrix's columns in the order of time, when a row without holes has no gaps.
struct SharedGrid<'a> {
    order: &'a [usize],
    rows: Vec<Row>,
    factor: Triangle,
}

impl Spline {
    /// The coefficients of each curve.
    pub fn smooth(&self, measured: &Measurements, worker: Worker) -> Result<Matrix> {
        measured.check_inside(self.span)?;
        let (n, m, width) = (measured.n_curves(), self.n_basis(), measured.width());
        let mut coefficients = Matrix::zeros(n, m)?;
        memory::probe(96.0 * ((width + self.full_times.len()) * (1 + worker.threads())) as f64)?;
        let fitter = Fitter {
            spline: self,
            penalty: Banded::zeros(m).plus(self.lambda, &self.basis.gram(2)),
            full_rows: self.basis.design(&self.full_times),
        };
        let shared = fitter.shared_grid(measured)?;
        let each = if shared.is_some() { 40.0 * width as f64 } else { cohorts::work(width, m) };
        let size = (TILE / width.max(m)).max(1).next_multiple_of(LANES);
        let tiles = spans(0..n, size).zip(coefficients.values.chunks_mut(size * m));
        let done = std::sync::atomic::AtomicUsize::new(0);
        worker.for_each(each * n as f64, tiles, |worker, (curves, out)| {
            if let (Some(grid), Measurements::Grid { x, .. }) = (&shared, measured) {
                with_wide!(x.slice(curves.clone()).widened(), x => grid.fit(x, self.units.level, out));
            }
            fitter.fit_rest(measured, curves.clone(), shared.is_some(), out, worker)?;
            let earlier = done.fetch_add(curves.len(), std::sync::atomic::Ordering::Relaxed);
            worker.advance(earlier as f64 / n as f64);
            Ok(())
        })?;
        worker.advance(1.0);
        worker.report()?;
        Ok(coefficients)
    }
}

impl Fitter<'_> {
    /// The rows of the full times that are the nearest to none of the rising `times`.
    fn gaps(&self, times: &[f64]) -> Vec<Row> {
        let (full, mut rest) = (&self.spline.full_times, times);
        let is_gap = |&i: &usize| {
            let border = full.get(i + 1).map_or(f64::INFINITY, |next| (full[i] + next) / 2.0);
            let near = rest.iter().take_while(|&&time| time <= border).count();
            rest = &rest[near..];
            near == 0
        };
        (0..full.len()).filter(is_gap).map(|i| self.full_rows[i]).collect()
    }

    fn shared_grid<'m>(&self, measured: &'m Measurements) -> Result<Option<SharedGrid<'m>>> {
        let Measurements::Grid { grid, order, .. } = measured else { return Ok(None) };
        let times = Vec::from_iter(order.iter().map(|&j| self.spline.span.to_unit(grid[j])));
        if !self.gaps(&times).is_empty() {
            return Ok(None);
        }
        let rows = self.spline.basis.design(&times);
        let factor = self.penalty.clone().plus_squares(1.0, &rows).factor()?;
        Ok(Some(SharedGrid { order, rows, factor }))
    }

    /// Fits each curve by itself; after a shared grid, only those that a hole has left NaN.
    fn fit_rest(
        &self,
        measured: &Measurements,
        curves: Range<usize>,
        after_grid: bool,
        out: &mut [f64],
        worker: Worker,
    ) -> Result<()> {
        for (curve, out) in curves.zip(out.chunks_mut(self.penalty.size())) {
            if !after_grid || !out[0].is_finite() {
                worker.check()?;
                out.copy_from_slice(&self.fit(measured.read(curve, self.spline.span))?);
            }
        }
        Ok(())
    }

    fn fit(&self, Points { times, mut values }: Points) -> Result<Vec<f64>> {
        let Spline { basis, units, population, .. } = self.spline;
        let (mut rows, gaps) = (basis.design(&times), self.gaps(&times));
        // Without its level, a curve far from zero keeps its digits.
        values.iter_mut().for_each(|value| *value -= units.level);
        if !gaps.is_empty() {
            let standard = Vec::from_iter(values.iter().map(|value| value / units.spread));
            let expected = population.expect(&rows, &standard)?;
            values.extend(gaps.iter().map(|row| units.spread * row.dot(&expected)));
            rows.extend(gaps);
        }
        let factor = self.penalty.clone().plus_squares(1.0, &rows).factor()?;
        let mut fit = factor.solve(weighted_sum(basis.size(), &rows, &values));
        fit.iter_mut().for_each(|value| *value += units.level);
        require!(all_finite(&fit), Numeric, "a curve is too large for this smoother; rescale it");
        Ok(fit)
    }
}

impl SharedGrid<'_> {
    /// The same arithmetic as [`Fitter::fit`]. A hole makes all of its curve's coefficients NaN.
    fn fit<T: Element>(&self, x: Rows<T>, level: f64, out: &mut [f64]) {
        let m = out.len() / x.n;
        let mut sums = vec![[0.0; LANES]; m];
        for (first, out) in (0..x.n).step_by(LANES).zip(out.chunks_mut(LANES * m)) {
            let curves: [&[T]; LANES] = from_fn(|lane| x.row((first + lane).min(x.n - 1)));
            sums.fill([0.0; LANES]);
            for (row, &column) in self.rows.iter().zip(self.order) {
                let values: [f64; LANES] = from_fn(|lane| curves[lane][column].into() - level);
                for (sum, weight) in sums[row.first..][..ORDER].iter_mut().zip(row.values) {
                    *sum = from_fn(|lane| sum[lane] + values[lane] * weight);
                }
            }
            self.factor.solve_lanes(&mut sums);
            for (lane, out) in out.chunks_mut(m).enumerate() {
                out.iter_mut().zip(&sums).for_each(|(out, sum)| *out = sum[lane] + level);
            }
        }
    }
}
