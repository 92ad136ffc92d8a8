//! How far the default search takes its runs. Digits past the sampling noise of the rows cost most
//! of a leaning run's passes, and say nothing of where the rows came from.

use crate::methods::centroid::solver::problem::Problem;

/// The share of the cost that fitting k centres to so many `rows` takes off by chance. It is what
/// moving each centre by its standard error would add.
fn noise(k: usize, rows: usize) -> f64 {
    k as f64 / rows as f64
}

/// The `rtol` at which solutions are compared on a sample: a fifth of a standard error.
pub fn on_sample(k: usize, rows: usize) -> f64 {
    0.04 * noise(k, rows)
}

/// The problem with an `rtol` of the noise, if the caller left that to the search.
pub fn loosened<'a>(problem: &Problem<'a>, rows: usize) -> Problem<'a> {
    /// A flat valley may still hold several times the latest fall, however few the rows.
    const LOOSEST: f64 = 5e-5;
    let mut settings = problem.settings;
    if settings.may_loosen {
        settings.rtol = noise(settings.k, rows).min(LOOSEST).max(settings.rtol);
    }
    Problem { settings, ..*problem }
}

/// The problem with an `rtol` that tells radii apart.
pub fn for_comparing<'a>(problem: &Problem<'a>) -> Problem<'a> {
    const LOOSEST: f64 = 2e-3;
    let mut settings = problem.settings;
    let rtol = 4.0 * on_sample(settings.k, problem.space.sample().total_rows);
    settings.rtol = rtol.min(LOOSEST).max(settings.rtol);
    Problem { settings, ..*problem }
}
