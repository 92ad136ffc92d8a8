//! A fit that chooses its method. The mixture comes first, on all rows. Unless its clusters leave no
//! doubt, graphs of neighbours in a few `views` meet it on an excerpt, and the partition that agrees best
//! with the others wins: methods that err do so in different ways.

mod contest;
mod shapes;
mod sparse;
mod views;

use std::sync::Arc;

use crate::data::excerpt::Excerpt;
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::model::Fitted;
use crate::model::verdict::{Candidate, Reason};
use crate::numeric::linalg::Data;
use crate::params::{Common, Options};
use contest::{Contest, unless_unsuited};

/// The excerpt has about as many rows as a graph has anchors, and no more cells than this.
const MOST_CELLS: usize = 1 << 23;
/// Where the mixture's fit ends, and the contest, as shares of the progress.
const STAGES: [f64; 2] = [0.4, 0.8];

pub fn fit(common: &Common, x: Data, weights: Option<&[f64]>, worker: Worker) -> Result<Fitted> {
    let completed = sparse::completed(common.options, x, worker)?;
    let settings = completed.as_ref().map(Options::settings).transpose()?;
    let common = settings.as_ref().unwrap_or(common);
    let mixture = super::fit_given(common, x, weights, worker.stage(0.0, STAGES[0]))?;
    let ((n, d), sample) = (x.shape(), Sample::new(x.shape().0, weights, worker)?);
    let d = if x.sparse().is_some() { common.n_components } else { d };
    let most = crate::spectral::usual_anchors(d).min(MOST_CELLS / d).max(10 * common.k);
    let excerpt = Excerpt::new(x, &sample, most, common.seed, worker)?;

    let local = worker.stage(STAGES[0], STAGES[1]).local();
    let mut contest = Contest::new(common, &mixture, &excerpt, local)?;
    let (mut winner, mut reason) = contest.decide()?;
    let finished = match contest.graph_of(winner) {
        Some((_, model))
            if !worker.is_distributed() && excerpt.shape().0 == n && weights.is_none() =>
        {
            Some(model.clone())
        }
        Some((options, _)) => {
            let (common, worker) = (&options.settings()?, worker.stage(STAGES[1], 1.0));
            let fitted = super::fit_given(common, x, weights, worker);
            // One rank cannot go on alone.
            if worker.is_distributed() { Some(fitted?) } else { unless_unsuited(fitted)? }
        }
        None => None,
    };
    if finished.is_none() && winner != Candidate::Mixture {
        (winner, reason) = (Candidate::Mixture, Reason::Alone);
    }
    let scores = contest.scores();
    let mut model = finished.unwrap_or(mixture);
    Arc::make_mut(&mut model.outcome).store_verdict(&scores, winner, reason);
    Ok(model)
}
