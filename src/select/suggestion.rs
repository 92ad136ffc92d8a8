//! The number of clusters that a sweep favours.

use std::ffi::CStr;

use crate::error::{Result, fault};

/// What a sweep found at one k. NaN stands for what was not measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepRow {
    /// The number of clusters.
    pub k: usize,
    /// The fit's objective.
    pub objective: f64,
    /// The weighted mean silhouette, by the fit's own distances; for a mixture, by those of the
    /// fit that its criterion favours.
    pub silhouette: f64,
    /// The mean adjusted Rand index between fits to subsamples.
    pub stability: f64,
    /// The radius that all the fits share.
    pub index_radius: f64,
    /// What a mixture chooses its own k by. Lower is better.
    pub criterion: f64,
    /// 1 if the data are more than one population and 0 if not, as [`Evidence`](crate::Evidence) judges
    /// the best of the other k. It is the same in every row, and is measured if k = 1 is among them and
    /// there is no criterion.
    pub structure: f64,
}

/// What a suggestion goes by: the first of these that the sweep has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SuggestedBy {
    /// The lowest of a mixture's own criterion.
    Criterion,
    /// One cluster, since the data show no more structure than one population would.
    Evidence,
    /// The highest mean silhouette.
    Silhouette,
    /// The highest stability; of equals, the largest k.
    Stability,
    /// The objective that lies furthest below the line between the first and the last.
    Elbow,
}

impl SuggestedBy {
    pub(crate) fn name(self) -> &'static CStr {
        match self {
            Self::Criterion => c"criterion",
            Self::Evidence => c"evidence",
            Self::Silhouette => c"silhouette",
            Self::Stability => c"stability",
            Self::Elbow => c"elbow",
        }
    }
}

/// The k that some rows of a sweep favour, and by which rule.
pub fn suggested_k(rows: &[SweepRow]) -> Result<(usize, SuggestedBy)> {
    use SuggestedBy::*;
    let fitted = || rows.iter().filter(|row| !row.objective.is_nan());
    let ends = fitted().min_by_key(|row| row.k).zip(fitted().max_by_key(|row| row.k));
    let score = |row: &SweepRow, rule| match (rule, ends) {
        (Criterion, _) => -row.criterion,
        (Evidence, _) if row.k == 1 && row.structure == 0.0 => 0.0,
        (Silhouette, _) => row.silhouette,
        (Stability, _) => row.stability,
        (Elbow, Some((first, last))) if first.k < row.k && row.k < last.k => {
            let along = (row.k - first.k) as f64 / (last.k - first.k) as f64;
            first.objective + along * (last.objective - first.objective) - row.objective
        }
        (Evidence | Elbow, _) => f64::NAN,
    };
    let best = |rule| {
        let scored = rows.iter().map(|row| (score(row, rule), row.k));
        // Joining true clusters is stable too, and the neighbour kernel makes it look perfect.
        let takes_finest = |score| rule == Stability || (rule == Silhouette && score == 1.0);
        let by_k = |(score, a): (f64, usize), b: usize| {
            if takes_finest(score) { a.cmp(&b) } else { b.cmp(&a) }
        };
        let measured = scored.filter(|(score, _)| !score.is_nan());
        Some((measured.max_by(|a, b| a.0.total_cmp(&b.0).then(by_k(*a, b.1)))?.1, rule))
    };
    [Criterion, Evidence, Silhouette, Stability, Elbow].into_iter().find_map(best).ok_or_else(
        || {
            fault!(
                Unsupported,
                "an elbow needs three values of k: try more, or measure silhouettes"
            )
        },
    )
}
