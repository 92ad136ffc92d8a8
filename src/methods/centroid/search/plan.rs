//! How the staged search spends its effort, which follows from the shape of the problem alone.

use super::transfers::outrun_lloyd;
use crate::methods::centroid::solver::problem::Problem;
use crate::methods::centroid::space::coordinates::work;

/// Restarts and moves on all rows take milliseconds while a pass is less work than this.
const SMALL_PASS: f64 = 2e6;
/// Rows for each centre in the sample that is seeded, and the least in all.
const SEEDED_ROWS: (usize, usize) = (6, 400);
/// Rows for each cluster in the first stage: enough to place a centre, and at the very least.
const FIRST_ROWS: (usize, usize) = (64, 16);
/// A pass over fewer rows than this is mostly overhead.
const LEAST_ROWS: usize = 1200;
/// A sample that only gives a better start pays while it is at most this small a part of the rows.
const WARM_UP: usize = 8;
/// Passes that an entrant takes to settle in the first stage, and in a later one.
const SETTLING: (f64, f64) = (40.0, 8.0);
/// Passes of one move.
const MOVE: f64 = 8.0;
/// Fitting k centres to m rows flatters the cost by about `k / m` of it. A run stops at this share of that.
const OF_THE_NOISE: f64 = 0.04;

struct Effort {
    /// In passes over all rows, and the least as work: what a user would not notice.
    budget: (f64, f64),
    entrants: usize,
    /// From one sample's rows to the next's.
    growth: usize,
    /// The most passes for an entrant's moves in the first stage, and in a later one.
    moves: (f64, f64),
}

const MEANS: Effort = Effort { budget: (16.0, 5e8), entrants: 8, growth: 4, moves: (25.0, 30.0) };
/// A lean has more local optima, and its moves on the smallest sample mostly fit noise.
const LEANING: Effort =
    Effort { budget: (40.0, 2e9), entrants: 12, growth: 3, moves: (0.0, 100.0) };

pub struct Plan {
    /// Centres that each entrant seeds: more than k, to be merged.
    pub seeds: usize,
    /// The sample that they come from.
    pub seeded_rows: usize,
    pub stages: Vec<Stage>,
}

pub struct Stage {
    pub rows: usize,
    pub entrants: usize,
    /// For the moves of each entrant.
    pub passes: f64,
    pub rtol: f64,
    /// Whether it is worth running for one entrant that makes no moves.
    pub warms_up: bool,
}

impl Plan {
    /// For so many `rows` of positive weight. None where the search on all rows is quick anyway.
    pub fn of(problem: &Problem, rows: usize) -> Option<Self> {
        let (k, leans) = (problem.settings.k, problem.leans());
        let pass = |rows: usize| work(rows, problem.space.width(), k);
        if pass(rows) < SMALL_PASS || (k == 1 && !leans) {
            return None;
        }
        // Among very many clusters, luck evens out: one start, and then single rows do the most.
        let Effort { budget, mut entrants, growth, moves } = match leans {
            true => LEANING,
            false if outrun_lloyd(problem) => {
                Effort { entrants: 1, growth: rows, moves: (0.0, 0.0), ..MEANS }
            }
            false => MEANS,
        };
        let first = (rows / WARM_UP).clamp(FIRST_ROWS.1 * k, FIRST_ROWS.0 * k).max(LEAST_ROWS);
        let sizes = std::iter::successors(Some(first), |size| size.checked_mul(growth));
        let mut sizes = Vec::from_iter(sizes.take_while(|&size| size <= rows / 2));
        if sizes.is_empty() {
            sizes.push(rows);
        }
        let share = (budget.0 * pass(rows)).max(budget.1) / sizes.len() as f64;
        let stages = sizes.into_iter().enumerate().map(|(place, size)| {
            let (settling, most) =
                if place == 0 { (SETTLING.0, moves.0) } else { (SETTLING.1, moves.1) };
            let passes = share / pass(size);
            // An even number keeps two threads busy.
            entrants = entrants.min((passes / settling) as usize / 2 * 2).max(1);
            let spare = (passes / entrants as f64 - settling / 2.0).min(most);
            Stage {
                rows: size,
                entrants,
                passes: if spare < MOVE { 0.0 } else { spare },
                rtol: OF_THE_NOISE * k as f64 / size as f64,
                warms_up: WARM_UP * size <= rows,
            }
        });
        // Half as many again while k is small, and about a fifth when it is large.
        let seeds = k + k.div_ceil(2).min(16 + k / 5);
        let seeded_rows = (SEEDED_ROWS.0 * seeds).max(SEEDED_ROWS.1).min(first);
        Some(Self { seeds, seeded_rows, stages: stages.collect() })
    }
}
