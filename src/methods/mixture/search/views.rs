//! Hard partitions of the pilot, from which mixtures start.

use super::Search;
use super::column::{mean_and_deviation, sorted};
use super::declared::Declared;
use super::design::Design;
use super::valley::threshold;
use crate::data::schema::commonest;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::{Effort, Partitioner};
use crate::methods::mixture::frame::Category;
use crate::numeric::linalg::dense::{product, symmetric_eigen};
use crate::numeric::linalg::{Matrix, Rows, add_scaled, scale};

/// How the pilot's rows are shown to a hard method.
#[derive(Clone, Copy)]
pub enum View {
    /// Each column's ranks, which neither skew nor outliers sway.
    Ranks,
    /// Standardised, with the tails drawn in.
    Squashed,
    /// Standardised, which keeps the gaps between small groups.
    Standard,
    /// Whitened principal components, for long clusters that lie side by side.
    Sphered,
}

/// The starts, from the sturdiest on.
pub const VIEWS: [View; 4] = [View::Ranks, View::Squashed, View::Standard, View::Sphered];

/// The hard method's index radius: enough of a lean that it does not cut a tail off.
const RADIUS: f64 = 0.7;
/// A start need not be exact: these are the hard method's `n_init` and `rtol`.
const RESTARTS: usize = 3;
const TOLERANCE: f64 = 1e-3;

/// What a column that shows nothing weighs in the telling view.
const LEAST_WEIGHT: f64 = 0.01;

/// Past this many columns, eigenvectors would take seconds that cannot be cancelled.
const MOST_SPHERED: usize = 256;
/// A component with less than this share of a column's variance is not enlarged further.
const FAINT: f64 = 1e-3;

impl Search<'_> {
    pub(super) fn partition(
        &self,
        shown: &Matrix,
        k: usize,
        number: usize,
        worker: Worker,
    ) -> Result<Vec<u32>> {
        let seed = self.settings.seed.wrapping_add((number as u64) << 32);
        let count = super::at_effort(RESTARTS, self.settings);
        let effort = Effort::Restarts { count, rtol: TOLERANCE, moves: Some(0) };
        Partitioner { k, radius: RADIUS, seed, effort }.labels(
            shown.rows(),
            self.pilot.sample(),
            worker,
        )
    }

    /// The numbers in units of their spread within groups, each weighed by the chance that it has a
    /// valley, or if none has, that it is flat. So far groups hide no near ones, and hundreds of columns no telling few.
    pub(super) fn telling_view(&self) -> Result<Matrix> {
        let (numbers, groups) = (&self.survey.numbers, &self.groups);
        let most = |evidence: &[f64]| evidence.iter().copied().fold(0.0, f64::max);
        let clear = threshold(self.survey.witnesses.len() * numbers.len());
        let mut evidence = groups.evidence.clone();
        if most(&evidence) < clear {
            evidence
                .iter_mut()
                .zip(numbers)
                .for_each(|(own, number)| *own = own.max(flatness(&number.untied.values)));
        }
        let enough = most(&evidence).min(clear);
        let mut shown = Matrix::zeros(self.pilot.x.n, numbers.len())?;
        for (at, number) in numbers.iter().enumerate().filter(|(_, own)| !own.is_derived) {
            let weight = libm::exp((evidence[at] - enough).min(0.0) / 2.0).max(LEAST_WEIGHT)
                / groups.spreads[at];
            for (&row, value) in self.survey.witnesses.iter().zip(&number.untied.values) {
                shown.row_mut(row)[at] =
                    if value.is_nan() { 0.0 } else { weight * value.clamp(-1e3, 1e3) };
            }
        }
        Ok(shown)
    }
}

/// The evidence that some values are flatter than a Gaussian's, as those of clusters that overlap
/// are: by their kurtosis less their squared skewness, which is least for two points.
fn flatness(values: &[f64]) -> f64 {
    let observed = || values.iter().filter(|value| !value.is_nan());
    let (n, (mean, deviation)) =
        (observed().count() as f64, mean_and_deviation(observed().map(|&value| (value, 1.0))));
    let moment =
        |power| observed().map(|value| ((value - mean) / deviation).powi(power)).sum::<f64>() / n;
    n * (moment(4) - moment(3).powi(2) - 3.0).min(0.0).powi(2) / 48.0
}

impl View {
    /// Categories are in every other view: as indicators they would decide all of them.
    pub fn show(self, design: &Design, counts: &[f64], k: usize) -> Result<Matrix> {
        let (points, m) = (&design.points, design.bulks.len());
        let has_levels = m == 0 || matches!(self, Self::Ranks | Self::Standard);
        let categories = if has_levels { &design.frame.categories[..] } else { &[] };
        let (mut slots, mut width) = (Vec::new(), m);
        for Category { shares, .. } in categories {
            let first = slots.len();
            slots.resize(first + shares.len(), None);
            for level in commonest(shares) {
                (slots[first + level], width) = (Some(width), width + 1);
            }
        }
        let mut shown = Matrix::zeros(points.n, width)?;
        for (at, bulk) in
            design.bulks.iter().enumerate().filter(|(at, _)| !design.derived.contains(at))
        {
            let value = |row: usize| {
                Some(points.row(row)[at]).filter(|value| !value.is_nan()).unwrap_or(bulk.median)
            };
            if let Self::Ranks = self {
                let (order, mut below) = (sorted((0..points.n).map(|row| (value(row), row))), 0.0);
                let total: f64 = counts.iter().sum();
                for tied in order.chunk_by(|a, b| a.0 == b.0) {
                    let share = tied.iter().map(|&(_, row)| counts[row]).sum::<f64>() / total;
                    tied.iter().for_each(|&(_, row)| {
                        shown.row_mut(row)[at] = (below + share / 2.0) * 12_f64.sqrt()
                    });
                    below += share;
                }
                continue;
            }
            for row in (0..points.n).filter(|_| bulk.deviation > 0.0) {
                let tame = bulk.tame(value(row));
                let wild =
                    (value(row) - value(row).clamp(bulk.fences.0, bulk.fences.1)) / bulk.deviation;
                let standard = tame + libm::asinh(libm::asinh(wild));
                shown.row_mut(row)[at] =
                    if let Self::Squashed = self { libm::asinh(standard) } else { standard };
            }
        }
        for row in 0..points.n {
            let levels =
                points.row(row)[m..][..categories.len()].iter().filter(|own| !own.is_nan());
            for slot in levels.filter_map(|&level| slots[level as usize]) {
                shown.row_mut(row)[slot] = std::f64::consts::SQRT_2;
            }
        }
        match self {
            Self::Sphered if shown.d <= MOST_SPHERED => sphered(shown, counts, k + 1),
            _ => Ok(shown),
        }
    }
}

/// The rows' principal components: the `leading` ones at variance 1, and the others faint.
fn sphered(mut rows: Matrix, counts: &[f64], leading: usize) -> Result<Matrix> {
    let (mut mean, total) = (vec![0.0; rows.d], counts.iter().sum::<f64>());
    (0..rows.n).for_each(|row| add_scaled(&mut mean, counts[row] / total, rows.row(row)));
    let mut weighted = Matrix::zeros(rows.n, rows.d)?;
    for (row, count) in counts.iter().enumerate() {
        add_scaled(rows.row_mut(row), -1.0, &mean);
        add_scaled(weighted.row_mut(row), count / total, rows.row(row));
    }
    let covariance = product(weighted.rows().view().t(), rows.rows().view())?;
    let (variances, mut axes) = symmetric_eigen(covariance.rows())?;
    for (at, variance) in variances.iter().enumerate() {
        let variance = if at < leading { variance.max(FAINT) } else { 1.0 / FAINT };
        scale(axes.row_mut(at), variance.sqrt().recip());
    }
    product(rows.rows().view(), axes.rows().view().t())
}

/// The centre nearest to each row, by the cells that both have. Two levels are as far apart as their
/// indicators.
pub fn nearest(x: Rows, centers: Rows, declared: &Declared) -> Vec<u32> {
    let square = |(column, (a, b)): (usize, (&f64, &f64))| match (a - b) * (a - b) {
        square if square.is_nan() => 0.0,
        square if square > 0.0 && declared.has(column) => 2.0,
        square => square,
    };
    let label = |row: usize| {
        let gap =
            |j: usize| x.row(row).iter().zip(centers.row(j)).enumerate().map(square).sum::<f64>();
        let squares = (0..centers.n).map(|j| (gap(j), j as u32));
        squares.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1)
    };
    (0..x.n).map(label).collect()
}
