//! The evidence that values fall in two groups, whatever the shape of each. Skew and heavy tails
//! give none: only a stretch that is emptier than some stretch on either side of it does.

use std::iter::successors;
use std::ops::Range;

/// A valley of `t` spacings is sought between flanks of this many times `t`.
const FLANK: usize = 4;
/// The fewest spacings of a flank.
const LEAST_FLANK: usize = 3;
/// What evidence must exceed the log of the number of places that were looked at.
const MARGIN: f64 = 3.0;

#[derive(Clone, Copy, Default)]
pub struct Valley {
    /// A log likelihood ratio; 0 if there is no valley.
    pub evidence: f64,
    pub place: f64,
}

/// The evidence that chance seldom gives, when this many `values` are looked at in all.
pub fn threshold(values: usize) -> f64 {
    libm::log(values as f64) + MARGIN
}

impl Valley {
    /// The clearest among `sorted` values that do not tie.
    pub fn among(sorted: &[f64]) -> Self {
        let n = sorted.len();
        let widths = successors(Some(1), |width| Some(2 * width));
        let mut best = Self::default();
        for width in widths.take_while(|&width| FLANK * width + 2 * LEAST_FLANK < n + FLANK) {
            let (flank, least) = (FLANK * width + 2, LEAST_FLANK.max(width));
            let depth = |start: usize| {
                let end = start + width;
                let (left, right) = (flank.min(start), flank.min(n - 1 - end));
                let before = (sorted[start] - sorted[start - left]) / left as f64;
                let after = (sorted[end + right] - sorted[end]) / right as f64;
                (sorted[end] - sorted[start]) / before.max(after).max(f64::MIN_POSITIVE)
            };
            let starts = (least..n.saturating_sub(width + least)).step_by(width.div_ceil(2));
            let deeper = |a: (f64, usize), b: (f64, usize)| if b.0 > a.0 { b } else { a };
            let (deepest, start) = starts.map(|at| (depth(at), at)).fold((0.0, 0), deeper);
            if deepest > width as f64 {
                let found = Self::between(sorted, start, start + width);
                best = if found.evidence > best.evidence { found } else { best };
            }
        }
        best
    }

    /// Spacings are nearly exponential, so each flank is tested against the valley for one rate.
    fn between(sorted: &[f64], start: usize, end: usize) -> Self {
        let (count, length) = ((end - start) as f64, sorted[end] - sorted[start]);
        let least_spacing = f64::EPSILON * length;
        let misfit = |count: f64, length: f64| count * libm::log(length / count + least_spacing);
        let against = |room: usize, flank: &dyn Fn(usize) -> f64| {
            let sizes = successors(Some(LEAST_FLANK), |size| Some(size * 3 / 2));
            let ratios = sizes.take_while(|&size| size < room).chain([room]).map(|size| {
                let (own, size) = (flank(size), size as f64);
                let ratio =
                    misfit(size + count, own + length) - misfit(size, own) - misfit(count, length);
                if own / size < length / count { ratio } else { 0.0 }
            });
            ratios.fold(0.0, f64::max)
        };
        let left = against(start, &|size| sorted[start] - sorted[start - size]);
        let right = against(sorted.len() - 1 - end, &|size| sorted[end + size] - sorted[end]);
        let spacing = |at: &usize| sorted[at + 1] - sorted[*at];
        let widest = (start..end).max_by(|a, b| spacing(a).total_cmp(&spacing(b))).unwrap_or(start);
        Self {
            evidence: left.min(right),
            place: sorted[widest].midpoint(sorted[widest + 1]).max(sorted[widest].next_up()),
        }
    }
}

/// The middles of two clusters on a line and the border between them, each with a third of the way
/// to the next. Since their places are given, little evidence is enough.
pub struct Border([Range<f64>; 3]);

impl Border {
    /// Two and a half standard errors, against either middle.
    const CLEAR: f64 = 3.2;

    /// From the places of the lower cluster's rows, and of the upper one's. None if either has none.
    pub fn new(mut sides: [Vec<f64>; 2]) -> Option<Self> {
        let mut all = sides.concat();
        [&mut all]
            .into_iter()
            .chain(&mut sides)
            .for_each(|own| own.sort_unstable_by(f64::total_cmp));
        let (low, high) = (*sides[0].get(sides[0].len() / 2)?, *sides[1].get(sides[1].len() / 2)?);
        let border = all[sides[0].len() - 1].midpoint(all[sides[0].len()]);
        let (below, above) = ((border - low) / 3.0, (high - border) / 3.0);
        let stretches =
            [low - below..low + below, border - below..border + above, high - above..high + above];
        (below > 0.0 && above > 0.0).then_some(Self(stretches))
    }

    /// Whether some `places` lie more thinly at the border than at both middles.
    pub fn is_valley(&self, places: &[f64]) -> bool {
        let [low, border, high] = self.0.each_ref().map(|own| {
            (places.iter().filter(|place| own.contains(place)).count() as f64, own.end - own.start)
        });
        let fit = |(count, width): (f64, f64)| count * libm::log(count.max(1.0) / width);
        [low, high].into_iter().all(|middle| {
            let evidence =
                fit(middle) + fit(border) - fit((middle.0 + border.0, middle.1 + border.1));
            middle.0 / middle.1 > border.0 / border.1 && evidence > Self::CLEAR
        })
    }
}
