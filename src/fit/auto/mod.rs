//! A fit that chooses its method. The mixture comes first, on all rows. Unless its clusters leave no
//! doubt, graphs of neighbours in a few `views` meet it on an excerpt, and the partition that agrees best
//! with the others wins: methods that err do so in different ways. Features of `series` have a
//! choice of their own.

mod contest;
mod groups;
mod series;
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
use groups::Groups;

/// The excerpt has about as many rows as a graph has anchors, and no more cells than this.
const MOST_CELLS: usize = 1 << 23;
/// Where the mixture's fit ends, and the contest, as shares of the progress.
const STAGES: [f64; 2] = [0.4, 0.8];

pub fn fit(common: &Common, x: Data, weights: Option<&[f64]>, worker: Worker) -> Result<Fitted> {
    let completed = sparse::completed(common.options, x, worker)?;
    let settings = completed.as_ref().map(Options::settings).transpose()?;
    let common = settings.as_ref().unwrap_or(common);
    let (mixture, excerpt) = first_fit(common, x, weights, worker.stage(0.0, STAGES[0]))?;

    let local = worker.stage(STAGES[0], STAGES[1]).local();
    let mut contest = Contest::new(common, &mixture, &excerpt, local)?;
    let (mut winner, mut reason) =
        if views::has_features(common) { contest.decide_for_series() } else { contest.decide() }?;
    let finished = match contest.graph_of(winner) {
        Some((_, model))
            if !worker.is_distributed()
                && excerpt.shape().0 == x.shape().0
                && weights.is_none() =>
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

/// The mixture, which settles k unless `groups` do, and the rows on which it meets the others.
fn first_fit(
    common: &Common,
    x: Data,
    weights: Option<&[f64]>,
    worker: Worker,
) -> Result<(Fitted, Excerpt)> {
    let excerpt = || {
        let (n, d) = x.shape();
        let d = if x.sparse().is_some() { common.n_components } else { d };
        let most = crate::spectral::usual_anchors(d).min(MOST_CELLS / d).max(10 * common.k);
        Excerpt::new(x, &Sample::new(n, weights, worker)?, most, common.seed, worker)
    };
    let Some(least) = groups::least_k(common) else {
        return Ok((super::fit_given(common, x, weights, worker)?, excerpt()?));
    };
    let mixture = |k: usize, worker| {
        super::fit_given(&common.options.for_other_rows(k).settings()?, x, weights, worker)
    };
    let (first, excerpt) = (mixture(least, worker.stage(0.0, 0.5))?, excerpt()?);
    let count = Groups::find(common, &first, &excerpt, worker.silent().local())?.count;
    match groups::nearest_k(common, least, count) {
        k if k == least => Ok((first, excerpt)),
        k => Ok((mixture(k, worker.stage(0.5, 1.0))?, excerpt)),
    }
}
