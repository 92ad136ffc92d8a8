//! The choice of the index radius.

use super::run::{Problem, Solution};
use super::{refine, shape};
use crate::error::Result;
use crate::options::{RadiusRule, Settings};
use crate::team::Worker;

/// For each radius tried: the radius, the objective and the criterion.
type Profile = Vec<[f64; 3]>;

const RADII: [f64; 8] = [0.0, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99];

/// The best solution, at the radius that the rule chooses.
pub fn search(problem: &Problem, worker: Worker) -> Result<(Solution, Profile)> {
    match problem.settings.radius_rule {
        RadiusRule::Fixed => Ok((refine::search(problem, worker)?, Vec::new())),
        RadiusRule::Skewness => by_skewness(problem, worker),
        RadiusRule::Auto => by_likelihood(problem, worker),
    }
}

fn at<'a>(problem: &Problem<'a>, radius: f64) -> Problem<'a> {
    Problem { settings: Settings { radius, ..problem.settings }, ..*problem }
}

fn objective(problem: &Problem, solution: &Solution) -> f64 {
    solution.cost * problem.settings.method.objective_unit(problem.space.sample().total_weight)
}

/// The original study's rule: k-means, then two fits, each at the radius that the skewness of the
/// one before suggests.
fn by_skewness(problem: &Problem, worker: Worker) -> Result<(Solution, Profile)> {
    let mut profile = Vec::new();
    let mut fit = |radius: f64, worker: Worker| -> Result<(Solution, f64)> {
        let problem = &at(problem, radius);
        let solution = refine::search(problem, worker)?;
        let skewness = shape::skewness(problem, &solution, worker)?;
        profile.push([radius, objective(problem, &solution), skewness]);
        Ok((solution, -0.99 * libm::expm1(-2.5 * skewness)))
    };
    let (_, radius) = fit(0.0, worker.stage(0.0, 0.1))?;
    let (_, radius) = fit(radius, worker.stage(0.1, 0.55))?;
    Ok((fit(radius, worker.stage(0.55, 1.0))?.0, profile))
}

fn by_likelihood(problem: &Problem, worker: Worker) -> Result<(Solution, Profile)> {
    let stage = |step: usize| worker.stage(step as f64 / 8.0, (step + 1) as f64 / 8.0);
    let mut best = refine::search(&at(problem, 0.0), stage(0))?;
    let half = shape::dimension(problem, &best, worker)? / 2.0;
    let (mut profile, mut lowest, upright) =
        (vec![[0.0, objective(problem, &best), 0.0]], 0.0, best.cost);
    if upright == 0.0 {
        return Ok((best, profile));
    }
    for (step, &radius) in RADII.iter().enumerate().skip(1) {
        let solution = refine::search(&at(problem, radius), stage(step))?;
        let q = (1.0 - radius * radius).sqrt();
        let criterion = half * libm::log(solution.cost / upright)
            + (half - 1.0) * libm::log(2.0 / (1.0 + q))
            - libm::log(q);
        profile.push([radius, objective(problem, &solution), criterion]);
        if criterion < lowest {
            (best, lowest) = (solution, criterion);
        }
    }
    Ok((best, profile))
}
