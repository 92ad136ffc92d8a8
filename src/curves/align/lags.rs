//! How alike two shapes are at each lag, and the lag that suits them best.

use crate::numeric::linalg::dot;

/// Along a straight line every lag is as good. So a step must gain this share of the correlation that is
/// missing, or it follows noise, and this much besides, or it follows rounding.
const LEAST_SHARE: f64 = 0.005;
const LEAST_GAIN: f64 = 1e-9;

/// Each channel's values on an even grid, less their mean. Their squares sum to 1, or all are 0.
pub struct Shape(pub Vec<Vec<f64>>);

impl Shape {
    /// The stretches that meet if this shape came `lag` steps later than the other.
    fn overlaps<'s>(&'s self, other: &'s Self, lag: isize) -> impl Iterator<Item = [&'s [f64]; 2]> {
        let (late, early) = (lag.max(0) as usize, (-lag).max(0) as usize);
        let pairs = self.0.iter().zip(&other.0);
        pairs.map(move |(a, b)| [&a[late..a.len() - early], &b[early..b.len() - late]])
    }

    /// The greatest cross-correlation within `reach` steps, and its lag. What a lag pushes out of
    /// the range gains nothing, so no peak can be hidden there.
    pub fn likeness(&self, other: &Self, reach: isize) -> (f64, isize) {
        let at = |lag| (self.overlaps(other, lag).map(|[a, b]| dot(a, b)).sum(), lag);
        let lags = (1..=reach).flat_map(|lag| [lag, -lag]);
        lags.map(at).fold(at(0), |best, own| if own.0 > best.0 { own } else { best })
    }

    /// Pearson's, over the overlap.
    fn correlation(&self, other: &Self, lag: isize) -> f64 {
        let (mut both, mut first, mut second) = (0.0, 0.0, 0.0);
        for [a, b] in self.overlaps(other, lag) {
            let (sum_a, sum_b, count) =
                (a.iter().sum::<f64>(), b.iter().sum::<f64>(), a.len() as f64);
            both += dot(a, b) - sum_a * sum_b / count;
            first += dot(a, a) - sum_a * sum_a / count;
            second += dot(b, b) - sum_b * sum_b / count;
        }
        if first.min(second) > LEAST_GAIN { both / (first * second).sqrt() } else { 0.0 }
    }

    /// Cross-correlation favours short lags, which leave more to multiply. So from its `lag` this
    /// climbs to the nearest top of the correlation. It gives that, and its lag between the steps.
    pub fn refine(&self, other: &Self, mut lag: isize, reach: isize) -> (f64, f64) {
        let at = |lag: isize| (lag.abs() <= reach).then(|| self.correlation(other, lag));
        let mut here = self.correlation(other, lag);
        loop {
            let (before, after) = (at(lag - 1), at(lag + 1));
            let least = LEAST_SHARE * (1.0 - here).max(0.0) + LEAST_GAIN;
            let (step, next) = if after > before { (1, after) } else { (-1, before) };
            if let Some(next) = next.filter(|&next| next > here + least) {
                (lag, here) = (lag + step, next);
                continue;
            }
            let bend = |(before, after): (f64, f64)| (after - before, 2.0 * here - before - after);
            let parabola = before.zip(after).map(bend).filter(|&(_, bend)| bend > least);
            let between = parabola.map_or(0.0, |(rise, bend)| (rise / bend / 2.0).clamp(-0.5, 0.5));
            return (here, lag as f64 + between);
        }
    }
}
