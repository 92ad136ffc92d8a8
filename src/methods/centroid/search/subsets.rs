//! The same problem on weighted samples of its rows.

use super::importance::Importance;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::solver::problem::Problem;
use crate::methods::centroid::space::Space;
use crate::methods::centroid::space::subset::Subset;
use crate::numeric::random::{Purpose, stream};
use crate::numeric::sampling::Lottery;

pub struct Subsets<'a> {
    problem: &'a Problem<'a>,
    /// Those of positive weight, on all ranks.
    rows: usize,
    lottery: Lottery<'a>,
}

impl<'a> Subsets<'a> {
    /// For some rising `sizes`, out of so many `rows` of positive weight.
    pub fn draw(
        problem: &'a Problem<'a>,
        rows: usize,
        sizes: &[usize],
        worker: Worker,
    ) -> Result<Self> {
        let (space, seed) = (problem.space, problem.settings.seed);
        let largest = *sizes.iter().rfind(|&&size| size < rows).unwrap_or(&sizes[0]);
        let importance = Importance::new(space, sizes[0], seed, worker)?;
        let (sample, random) = (space.sample(), stream(seed, Purpose::Sampling, 1));
        let rate = |row: usize| importance.rate(row);
        let lottery = Lottery::draw(sample.n, sample.weights, rate, largest, &random, worker)?;
        Ok(Self { problem, rows, lottery })
    }

    /// Runs `body` on a sample of about `size` rows, where digits past `rtol` would be its noise.
    pub fn with<T>(
        &self,
        size: usize,
        rtol: f64,
        worker: Worker,
        body: impl FnOnce(&Problem, Worker) -> Result<T>,
    ) -> Result<T> {
        let whole = self.problem.space;
        if size >= self.rows {
            return body(&self.posed(whole, rtol, worker), worker);
        }
        let (rows, weights) = self.lottery.winners(size)?;
        let (mut body, mut result) = (Some(body), None);
        let subset = Subset::new(&rows, Some(&weights), whole.width(), worker)?;
        let worker = subset.worker();
        whole.on_subset(&subset, &mut |space| {
            let problem = self.posed(space, rtol, worker);
            result = body.take().map(|body| body(&problem, worker)).transpose()?;
            Ok(())
        })?;
        Ok(result.expect("a space runs the body once"))
    }

    fn posed<'s>(&'s self, space: &'s dyn Space, rtol: f64, worker: Worker) -> Problem<'s> {
        /// Each run in flight has labels and bounds of its own.
        const MOST_AT_ONCE: usize = 4;
        let problem = self.problem;
        let rtol = problem.settings.rtol.max(rtol);
        let settings = Settings { rtol, momentum: true, samples: false, ..problem.settings };
        let sampled = space.sample().total_rows < problem.space.sample().total_rows;
        let apart =
            sampled && !worker.is_distributed() && space.work(settings.k) < Problem::LARGE_PASS;
        let runs_at_once =
            if apart { worker.threads().min(MOST_AT_ONCE) } else { problem.runs_at_once };
        Problem { space, settings, runs_at_once, ..*problem }
    }
}
