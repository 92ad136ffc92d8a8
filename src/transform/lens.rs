//! A view of the rows for a graph of neighbours, which needs them whole: a hole takes the mean of the
//! nearest of some known clusters.

use super::{Loading, Transform};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::checks::LARGEST_VALUE;
use crate::data::moments;
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::numeric::linalg::dense::{outer_products, symmetric_eigen};
use crate::numeric::linalg::{Data, Matrix, Rows, add_scaled, dot, scale};

/// Ranks are interpolated between this many quantiles.
const KNOTS: usize = 65;
/// What counts as lying within clusters whatever they are, as a share of a column's variance.
const LEAST_WITHIN: f64 = 0.02;
/// Likewise for a direction, as a share of the columns' variance within clusters.
const RIDGE: f64 = 0.1;
/// With more columns, their correlations within clusters are mostly chance.
const MOST_WHITENED: usize = 48;
/// A column that does not part the clusters keeps this share of its weight.
const LEAST_RELEVANCE: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    /// The columns as they are.
    Plain,
    /// Each in its standard deviations.
    Standard,
    /// Each by its ranks.
    Ranks,
    /// In the units of the spread within the known clusters.
    Clusters,
}

pub struct Lens {
    /// Each column's quantiles in a row, or no rows.
    knots: Matrix,
    /// The known clusters' means, after any ranks.
    homes: Matrix,
    /// For each column, what a squared difference from a home costs.
    precisions: Vec<f64>,
    factors: Vec<f64>,
    /// Rows at right angles, which apply after the factors; or no rows.
    axes: Matrix,
}

impl Lens {
    pub const TAG: &str = "lens";

    /// From rows that this rank holds, each with a label below `k`.
    pub fn learn(
        focus: Focus,
        x: Rows,
        (labels, k): (&[u32], usize),
        sample: &Sample,
        worker: Worker,
    ) -> Result<Self> {
        let (d, none) = (x.d, || Matrix::zeros(0, x.d));
        let knots = if focus == Focus::Ranks { quantiles_of(x, sample)? } else { none()? };
        let mut rows = x.to_matrix()?;
        rows.values.chunks_mut(d).for_each(|row| rank(&knots, row));
        let clusters = moments::of_clusters(Data::Double(rows.rows()), labels, k, sample, worker)?;
        let columns = moments::pooled(&clusters, d);
        let mut homes = Matrix::zeros(k, d)?;
        let mut within = vec![0.0; d];
        for ((home, own), j) in homes.values.iter_mut().zip(&clusters).zip((0..d).cycle()) {
            *home = if own.weight > 0.0 { own.mean } else { columns[j].mean };
            within[j] += own.squares / columns[j].weight.max(f64::MIN_POSITIVE);
        }
        // `max` takes the NaN of a column without values for 0.
        let totals = Vec::from_iter(columns.iter().map(|own| own.variance().max(0.0)));
        let inverse = |variance: f64| if variance.is_normal() { variance.recip() } else { 0.0 };
        let precisions =
            Vec::from_iter((0..d).map(|j| inverse(within[j] + LEAST_WITHIN * totals[j])));
        let factor = |j: usize| match focus {
            Focus::Plain | Focus::Ranks => 1.0,
            Focus::Standard => inverse(totals[j]).sqrt(),
            Focus::Clusters if d <= MOST_WHITENED => precisions[j].sqrt(),
            Focus::Clusters => {
                let relevance = (1.0 - within[j] * inverse(totals[j])).max(0.0);
                (precisions[j] * (relevance + LEAST_RELEVANCE)).sqrt()
            }
        };
        let factors = (0..d).map(factor).collect();
        let mut lens = Self { knots, homes, precisions, factors, axes: none()? };
        if focus == Focus::Clusters && d <= MOST_WHITENED {
            lens.axes = lens.whitening(rows, labels, sample)?;
        }
        Ok(lens)
    }

    /// Blind to the columns that have a flag other than 0.
    pub fn without(mut self, flags: &[f64]) -> Self {
        self.factors.iter_mut().zip(flags).filter(|own| *own.1 != 0.0).for_each(|own| *own.0 = 0.0);
        self
    }

    fn whitening(&self, mut rows: Matrix, labels: &[u32], sample: &Sample) -> Result<Matrix> {
        for (i, (row, &label)) in rows.values.chunks_mut(self.width()).zip(labels).enumerate() {
            let root = (sample.weight(i) / sample.total_weight).sqrt();
            let columns = self.homes.row(label as usize).iter().zip(&self.factors);
            for (cell, (home, factor)) in row.iter_mut().zip(columns) {
                *cell = if cell.is_nan() { 0.0 } else { (*cell - home) * factor * root };
            }
        }
        let (variances, mut axes) = symmetric_eigen(outer_products(rows.rows())?.rows())?;
        for (axis, variance) in axes.values.chunks_mut(rows.d).zip(variances) {
            scale(axis, (variance + RIDGE).sqrt().recip());
        }
        Ok(axes)
    }

    pub fn load(reader: &mut Reader, &Loading { width: d, .. }: &Loading) -> Result<Self> {
        let mut matrix = |width: usize| -> Result<Matrix> {
            let values: Vec<f64> = reader.list()?;
            let is_sound = values.len().is_multiple_of(width) && all_finite(&values);
            require!(is_sound, Format, "its lens does not suit {d} columns");
            Ok(Matrix { n: values.len() / width, d: width, values })
        };
        let (knots, homes, axes) = (matrix(KNOTS)?, matrix(d)?, matrix(d)?);
        let (precisions, factors) = (matrix(d)?, matrix(d)?);
        let is_sound = [knots.n, axes.n].iter().all(|count| [0, d].contains(count))
            && (precisions.n, factors.n) == (1, 1)
            && homes.n > 0
            && knots.values.chunks(KNOTS).all(<[f64]>::is_sorted);
        require!(is_sound, Format, "its lens does not suit {d} columns");
        Ok(Self { knots, homes, precisions: precisions.values, factors: factors.values, axes })
    }

    fn fill(&self, row: &mut [f64]) {
        let cost = |home: &[f64]| -> f64 {
            let cells = row.iter().zip(home).zip(&self.precisions);
            // A hole adds nothing, since `max` passes over NaN.
            cells.map(|((cell, mean), each)| ((cell - mean).powi(2) * each).max(0.0)).sum()
        };
        let homes = self.homes.values.chunks(row.len()).map(|home| (cost(home), home));
        let (_, home) = homes.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a home");
        row.iter_mut().zip(home).filter(|own| own.0.is_nan()).for_each(|(to, mean)| *to = *mean);
    }
}

fn quantiles_of(x: Rows, sample: &Sample) -> Result<Matrix> {
    let mut knots = Matrix::zeros(x.d, KNOTS)?;
    for (j, knots) in knots.values.chunks_mut(KNOTS).enumerate() {
        let cells = (0..x.n).map(|i| (x.row(i)[j], sample.weight(i)));
        let mut cells = Vec::from_iter(cells.filter(|cell| !cell.0.is_nan()));
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        (1..cells.len()).for_each(|at| cells[at].1 += cells[at - 1].1);
        let Some(&(largest, total)) = cells.last() else { continue };
        for (at, knot) in knots.iter_mut().enumerate() {
            let wanted = total * at as f64 / (KNOTS - 1) as f64;
            let found = cells.get(cells.partition_point(|cell| cell.1 < wanted));
            *knot = found.map_or(largest, |cell| cell.0);
        }
    }
    Ok(knots)
}

/// Puts each cell's place among its column's knots, from 0 to 1, in its stead. Ties share the middle
/// of their places, and past either end the column goes on at its mean slope.
fn rank(knots: &Matrix, row: &mut [f64]) {
    const LAST: usize = KNOTS - 1;
    let cells = row.iter_mut().zip(knots.values.chunks(KNOTS));
    for (cell, knots) in cells.filter(|own| !own.0.is_nan()) {
        let (value, range) = (*cell, knots[LAST] - knots[0]);
        let below = knots.partition_point(|&knot| knot < value);
        let through = knots.partition_point(|&knot| knot <= value);
        *cell = match below {
            _ if range == 0.0 => 0.5,
            _ if through > below => (below + through - 1) as f64 / (2 * LAST) as f64,
            0 | KNOTS => (value - knots[0]) / range,
            _ => {
                let short = (knots[below] - value) / (knots[below] - knots[below - 1]);
                (below as f64 - short) / LAST as f64
            }
        };
    }
}

fn unrank(knots: &[f64], place: f64) -> f64 {
    let at = place.clamp(0.0, 1.0) * (KNOTS - 1) as f64;
    let below = (at as usize).min(KNOTS - 2);
    knots[below] + (at - below as f64) * (knots[below + 1] - knots[below])
}

impl Transform for Lens {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.factors.len()
    }

    fn work(&self, n: usize) -> f64 {
        (n * (self.width() * (8 + self.axes.n) + 64 * self.knots.n)) as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        let mut row = vec![0.0; x.d];
        for (given, out) in x.values.chunks(x.d).zip(out.chunks_mut(x.d)) {
            row.copy_from_slice(given);
            rank(&self.knots, &mut row);
            if row.iter().any(|cell| cell.is_nan()) {
                self.fill(&mut row);
            }
            row.iter_mut().zip(&self.factors).for_each(|(cell, factor)| *cell *= factor);
            out.copy_from_slice(&row);
            for (out, axis) in out.iter_mut().zip(self.axes.values.chunks(x.d)) {
                *out = dot(axis, &row);
            }
        }
        require!(
            out.iter().all(|value| value.abs() <= LARGEST_VALUE),
            Numeric,
            "a value is more than {LARGEST_VALUE:e} spreads from its column's centre, so sums of squares overflow"
        );
        Ok(())
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        let (mut rows, d) = (mapped.rows().to_matrix()?, self.width());
        for (row, given) in rows.values.chunks_mut(d).zip(mapped.values.chunks(d)) {
            if self.axes.n > 0 {
                row.fill(0.0);
            }
            for (axis, along) in self.axes.values.chunks(d).zip(given) {
                add_scaled(row, along / dot(axis, axis), axis);
            }
            for ((cell, &factor), &mean) in row.iter_mut().zip(&self.factors).zip(self.homes.row(0))
            {
                *cell = if factor > 0.0 { *cell / factor } else { mean };
            }
            for (cell, knots) in row.iter_mut().zip(self.knots.values.chunks(KNOTS)) {
                *cell = unrank(knots, *cell);
            }
        }
        Ok(rows)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&(&self.knots.values, &self.homes.values, &self.axes.values))?;
        out.put(&(&self.precisions, &self.factors))
    }
}
