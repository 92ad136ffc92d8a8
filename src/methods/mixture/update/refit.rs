//! A whole new fit, to the news and to draws from the old mixture.

use super::News;
use super::overlap::Overlap;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::fit::finish;
use crate::methods::mixture::frame::Blur;
use crate::methods::mixture::likeliest::Likeliest;
use crate::methods::mixture::pass::CountedRows;
use crate::methods::mixture::search::Search;
use crate::methods::mixture::search::declared::Declared;
use crate::methods::mixture::search::pilot::{Pilot, most_rows};
use crate::methods::mixture::settings::Settings;
use crate::model::Fitted;
use crate::numeric::linalg::{Data, difference, dot};
use crate::numeric::random::Random;

/// An earlier row gets this many draws, while the pilot has room for them.
const DRAWS_PER_ROW: f64 = 4.0;
/// What a fit with the same clusters must gain for each row. Less than this, a lean gains by taking
/// a cluster's drift for its tail.
const LEAST_GAIN: f64 = 1.0;

/// A new fit, and the clusters that it reshapes; or the mixture that has `stepped`, if that will do.
pub fn refit(
    old: &Likeliest,
    news: &News,
    stepped: Likeliest,
    model: &Fitted,
    random: &mut Random,
    worker: Worker,
) -> Result<(Likeliest, Vec<usize>)> {
    let ([waited, batch], k) = (news.parts, old.mixture().k());
    let room = most_rows(k, old.frame.axes.len()) / 2;
    let (draws, sources) =
        old.draws(room.min((DRAWS_PER_ROW * news.known) as usize + k), random)?;
    let (drawn, stand_for) = (Data::Double(draws.rows()), news.known / draws.n as f64);
    let declared =
        Declared::new(model.schema.as_deref(), &model.transforms, old.habits.freedom.columns);
    let pilot = Pilot::new(batch.x, declared, &batch.sample, k, 0, worker)?
        .with(waited.x, |row| waited.count(row), worker)?
        .with(drawn, |_| stand_for, worker)?;
    let (x, sample) = (Data::Double(pilot.x.rows()), pilot.sample());
    let rows = CountedRows { x, frame: None, blur: Blur::NONE, sample, count_per_weight: 1.0 };

    let settings = &Settings::of_update(&old.habits, k);
    let search = Search::new(settings, &pilot, !model.transforms.0.is_empty(), worker)?;
    if search.distinct_rows(k) < k {
        return Ok((stepped, Vec::new()));
    }
    let trial = search.best(k, worker)?;
    // Twice what fitting the draws gains by chance.
    let chance = trial.n_charged * stand_for.max(1.0);
    let fitted = finish(settings, &trial.model, trial.mixture, rows, worker)?.0.state;
    let gain =
        dot(&difference(&fitted.log_densities(x)?, &stepped.log_densities(x)?), &pilot.counts);
    let overlap = Overlap::new(k, &stepped.labels(x)?, &fitted.labels(x)?, |row| pilot.counts[row]);
    let heirs = overlap.heirs();
    let is_new = !overlap.reshaped(&heirs).is_empty() || gain > LEAST_GAIN * pilot.total();
    if gain <= chance || !is_new {
        return Ok((stepped, Vec::new()));
    }
    let reshaped = Overlap::new(k, &sources, &fitted.labels(drawn)?, |_| 1.0).reshaped(&heirs);
    let mut mixture = fitted.mixture().clone();
    mixture.clusters = heirs.iter().map(|&heir| mixture.clusters[heir].clone()).collect();
    Ok((fitted.with_mixture(mixture, worker)?, reshaped))
}
