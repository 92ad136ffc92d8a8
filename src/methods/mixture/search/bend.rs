//! The axis on which a column is most nearly Gaussian.

use super::column::{Column, mean_and_deviation};
use crate::methods::mixture::frame::{Axis, Bend};

/// A column is fitted by about this many of its values, and by the `ENDS` outermost on each side.
const POINTS: usize = 96;
const ENDS: usize = 8;
/// The widths that are tried, in deviations of the column: this, and each a third of the last.
const WIDEST: f64 = 3.0;
const WIDTHS: i32 = 8;
/// A column within these of a Gaussian's skewness and kurtosis has nothing to gain.
const SKEWNESS: f64 = 0.4;
const KURTOSIS: f64 = 1.0;

/// The share of its interval's variance that blurs an atom. All of it would hide from the fit that
/// some clusters have the atom and others do not.
const ATOM_BLUR: f64 = 0.03;

/// The Gaussian that best fits a column, intervals and all, once it is bent or not.
#[derive(Clone, Copy)]
pub struct Fit {
    pub axis: Axis,
    /// The mean log density, less the constant of a standard Gaussian's.
    pub score: f64,
}

impl Column {
    pub fn straight_fit(&self) -> Fit {
        self.fit(None, &self.points(1))
    }

    /// Of the bends at the median or at the end opposite the long tail, the likeliest.
    pub fn bent_fit(&self) -> Option<Fit> {
        let points = self.points(self.cells.len().div_ceil(POINTS));
        let (mean, deviation) = mean_and_deviation(points.iter().copied());
        let moment = |power| -> f64 {
            points
                .iter()
                .map(|(value, share)| share * ((value - mean) / deviation).powi(power))
                .sum()
        };
        let (skewness, kurtosis) = (moment(3), moment(4) - 3.0);
        if self.is_discrete || !(skewness.abs() > SKEWNESS || kurtosis > KURTOSIS) {
            return None;
        }
        let end = if skewness > 0.0 { points[0].0 } else { points[points.len() - 1].0 };
        // A sharper bend would pull a tie's interval apart.
        let sharpest = self.atoms().map(|atom| atom.width() / 2.0).fold(2.0 * self.step, f64::max);
        let widths = (0..WIDTHS).map(|at| WIDEST * self.bulk.deviation / 3_f64.powi(at));
        let bends = (widths.filter(|&width| width >= sharpest && width.is_normal()))
            .flat_map(|width| [end, self.bulk.median].map(|knee| Bend { knee, width }));
        let fits = bends.map(|bend| self.fit(Some(bend), &points));
        let best = fits.max_by(|a, b| a.score.total_cmp(&b.score))?;
        Some(self.fit(best.axis.bend, &self.points(1)))
    }

    /// Its values and their shares, with all but the outermost taken `stride` at a time.
    fn points(&self, stride: usize) -> Vec<(f64, f64)> {
        let ends = ENDS.min(self.cells.len() / 2);
        let (first, rest) = self.cells.split_at(ends);
        let (middle, last) = rest.split_at(rest.len() - ends);
        let groups = first.chunks(1).chain(middle.chunks(stride)).chain(last.chunks(1));
        Vec::from_iter(
            groups.map(|group| {
                (group[group.len() / 2].value, group.iter().map(|cell| cell.share).sum())
            }),
        )
    }

    fn fit(&self, bend: Option<Bend>, points: &[(f64, f64)]) -> Fit {
        let (center, unit) = bend.map_or((self.bulk.median, self.bulk.deviation), |_| (0.0, 1.0));
        let rough = Axis::new(bend, center, unit.recip());
        let places =
            Vec::from_iter(points.iter().map(|&(value, share)| (rough.enter(value), share)));
        let (mean, deviation) = mean_and_deviation(places.into_iter());
        // Values that a sample has missed may be all that differ.
        let deviation = libm::hypot(deviation, self.mean_blur(&rough).sqrt()).max(f64::EPSILON);
        let axis = Axis::new(bend, center + unit * mean, (unit * deviation).recip());
        let slopes = points.iter().map(|&(value, share)| share * axis.log_slope(value));
        Fit { axis, score: slopes.sum() }
    }

    /// The variance of an ordinary row's interval, on an axis.
    pub fn blur(&self, axis: &Axis) -> f64 {
        (self.step * axis.slope(self.bulk.median)).powi(2) / 12.0
    }

    /// That of each atom's, after its place and share.
    pub fn atom_blurs(&self, axis: &Axis) -> impl Iterator<Item = [f64; 3]> {
        self.atoms().map(|atom| {
            let variance = ATOM_BLUR * (atom.width() * axis.slope(atom.value)).powi(2) / 12.0;
            [axis.enter(atom.value), atom.share, (variance - self.blur(axis)).max(0.0)]
        })
    }

    pub fn mean_blur(&self, axis: &Axis) -> f64 {
        self.blur(axis)
            + self.atom_blurs(axis).map(|[_, share, variance]| share * variance).sum::<f64>()
    }
}
