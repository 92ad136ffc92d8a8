//! How the searches on samples spend their effort.

use super::tolerance;
use crate::methods::centroid::space::coordinates::work;
use crate::params::Effort;

/// A sample that only gives a better start pays while all rows are this many times as many.
const WARM_UP_RATIO: usize = 8;

/// The seeding, and the first sample on which the seeds settle.
pub struct Opening {
    /// Centres that a start seeds: more than k, to be merged.
    pub seeds: usize,
    /// The sample that they come from.
    pub seeded_rows: usize,
    /// All of them, where a sample would be more than half.
    pub rows: usize,
}

impl Opening {
    /// For so many `rows` of positive weight.
    pub fn of(k: usize, rows: usize) -> Self {
        const ROWS_PER_SEED: usize = 6;
        const LEAST_SEEDED_ROWS: usize = 400;
        /// Enough to place a centre.
        const ROWS_PER_CLUSTER: usize = 64;
        const LEAST_ROWS_PER_CLUSTER: usize = 16;
        /// A pass over fewer rows than this is mostly overhead.
        const LEAST_ROWS: usize = 1200;
        let first = (rows / WARM_UP_RATIO)
            .clamp(LEAST_ROWS_PER_CLUSTER * k, ROWS_PER_CLUSTER * k)
            .max(LEAST_ROWS);
        // Half as many again while k is small, and about a fifth when it is large.
        let seeds = k + k.div_ceil(2).min(16 + k / 5);
        let seeded_rows = (ROWS_PER_SEED * seeds).max(LEAST_SEEDED_ROWS).min(first);
        Self { seeds, seeded_rows, rows: if first <= rows / 2 { first } else { rows } }
    }
}

/// What the staged search may spend.
pub struct Budget {
    /// In passes over all rows.
    budget: f64,
    /// As work: what a user would not notice.
    least_budget: f64,
    entrants: usize,
    /// The most passes for an entrant's moves on the first sample.
    first_move_passes: f64,
}

pub struct Stage {
    pub rows: usize,
    pub entrants: usize,
    /// For the moves of each entrant.
    pub passes: f64,
    pub rtol: f64,
    /// Whether it is worth running for one entrant.
    pub warms_up: bool,
}

impl Budget {
    pub const MEANS: Self =
        Self { budget: 16.0, least_budget: 5e8, entrants: 8, first_move_passes: 25.0 };
    /// A lean has more local optima, and its moves on the smallest sample mostly fit noise.
    pub const LEANING: Self =
        Self { budget: 40.0, least_budget: 2e9, entrants: 12, first_move_passes: 0.0 };

    pub fn at(self, effort: Effort) -> Self {
        Self {
            budget: effort.scale() * self.budget,
            least_budget: effort.scale() * self.least_budget,
            entrants: effort.scaled(self.entrants),
            ..self
        }
    }

    /// From a sample of `first` rows up to half of all `rows`, each with an equal share of the budget.
    pub fn stages(&self, first: usize, rows: usize, d: usize, k: usize) -> Vec<Stage> {
        /// From one sample's rows to the next's.
        const GROWTH: usize = 4;
        /// Passes that an entrant takes to settle.
        const FIRST_SETTLING_PASSES: f64 = 40.0;
        const LATER_SETTLING_PASSES: f64 = 8.0;
        /// The most for an entrant's moves after the first sample.
        const LATER_MOVE_PASSES: f64 = 30.0;
        const PASSES_OF_A_MOVE: f64 = 8.0;
        let next = |size: &usize| size.checked_mul(GROWTH).filter(|&size| size <= rows / 2);
        let sizes = Vec::from_iter(std::iter::successors(Some(first), next));
        let share = (self.budget * work(rows, d, k)).max(self.least_budget) / sizes.len() as f64;
        let mut entrants = self.entrants;
        let stage = |size: usize| {
            let (settling, moves) = match size == first {
                true => (FIRST_SETTLING_PASSES, self.first_move_passes),
                false => (LATER_SETTLING_PASSES, LATER_MOVE_PASSES),
            };
            let passes = share / work(size, d, k);
            // An even number keeps two threads busy.
            entrants = entrants.min((passes / settling) as usize / 2 * 2).max(1);
            let spare = (passes / entrants as f64 - settling / 2.0).min(moves);
            Stage {
                rows: size,
                entrants,
                passes: if spare < PASSES_OF_A_MOVE { 0.0 } else { spare },
                rtol: tolerance::on_sample(k, size),
                warms_up: WARM_UP_RATIO * size <= rows,
            }
        };
        sizes.into_iter().map(stage).collect()
    }
}
