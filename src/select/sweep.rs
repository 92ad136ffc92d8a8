//! Fits at several numbers of clusters, side by side.

use std::sync::Arc;

use super::evidence::Question;
use super::stability::{check_plan, stability};
use super::suggestion::{SweepRow, suggested_k};
use crate::error::{ErrorKind, Result, require, unless_too_few};
use crate::exec::{Progress, Team};
use crate::fit::fit;
use crate::metrics::separation::silhouette;
use crate::model::Fitted;
use crate::numeric::linalg::{Data, Doubles};
use crate::params::{Given, Method, Options};

/// What a sweep measures beside each fit's objective. By default that is both, with 10 fits to
/// 80% of the rows.
#[derive(Clone, Copy, Debug)]
pub struct Measures {
    pub(crate) silhouette: bool,
    /// The number of subsamples, and the share of the rows in each.
    pub(crate) stability: Option<(usize, f64)>,
}

impl Default for Measures {
    fn default() -> Self {
        Self::none().silhouette().stability(10, 0.8)
    }
}

impl Measures {
    /// The fits alone.
    pub fn none() -> Self {
        Self { silhouette: false, stability: None }
    }

    /// Also the mean silhouette, whose time grows with the square of the number of rows.
    #[must_use]
    pub fn silhouette(self) -> Self {
        Self { silhouette: true, ..self }
    }

    /// Also the agreement of `n_fits` fits, each to a `fraction` of the rows.
    #[must_use]
    pub fn stability(self, n_fits: usize, fraction: f64) -> Self {
        Self { stability: Some((n_fits, fraction)), ..self }
    }
}

/// A row for each of `ks`, all from the clusterer's seed. A k that `x` has too few distinct rows
/// for gets NaN, unless all do.
pub fn sweep_k(
    clusterer: &Options,
    x: Data,
    weights: Option<&[f64]>,
    ks: &[usize],
    measures: Measures,
) -> Result<Vec<SweepRow>> {
    require!(!ks.is_empty(), Argument, "there is no k to try; give at least one");
    require!(
        clusterer.ranks.is_none(),
        Unsupported,
        "a sweep cannot be spread across ranks, since its measures need all rows at once; \
         fit each k, or give a mixture k_min"
    );
    measures.stability.map(|(n_fits, fraction)| check_plan(n_fits, fraction)).transpose()?;
    let mut plans = ks.iter().map(|&k| clusterer.at_k(k)).collect::<Result<Vec<_>>>()?;

    let choice = Choice::left_by(clusterer);
    let steps_for_each =
        [true, choice.is_some(), measures.silhouette, measures.stability.is_some()];
    let has_criterion = clusterer.method == Method::Mixture;
    let count = ks.len() * steps_for_each.into_iter().filter(|&taken| taken).count()
        + usize::from(has_criterion || ks.contains(&1));
    let mut sweep = Sweep { x, weights, report: clusterer.progress.clone(), count, done: 0 };

    if let Some(choice) = choice {
        let mut chosen = Vec::new();
        for options in &mut plans {
            chosen.extend(unless_too_few(sweep.fit(options))?.and_then(|fit| choice.made_by(&fit)));
        }
        chosen.sort_by(f64::total_cmp);
        if let Some(&lower_median) = chosen.get(chosen.len().saturating_sub(1) / 2) {
            plans.iter_mut().try_for_each(|options| choice.fix(options, lower_median))?;
        }
    }

    // One k's criterion depends on the smaller ones: it cannot lead unless its clusters are distinct.
    let favoured = match plans.iter().max_by_key(|options| options.k).filter(|_| has_criterion) {
        Some(largest) => unless_too_few(sweep.fit(&mut largest.clone().choosing_among(ks)?))?,
        None => None,
    };

    let (mut rows, mut refusals) = (Vec::new(), Vec::new());
    for options in &mut plans {
        let model = match sweep.fit(options) {
            Err(error) if error.kind == ErrorKind::TooFewRows => {
                refusals.push(error);
                None
            }
            outcome => Some(outcome?),
        };
        rows.push(sweep.row(options, model.as_ref(), favoured.as_ref(), measures)?);
    }
    if refusals.len() == rows.len() {
        return Err(refusals.swap_remove(0));
    }
    for own in favoured.and_then(|model| model.numbers("k_profile")).unwrap_or_default().chunks(5) {
        rows.iter_mut().filter(|row| row.k as f64 == own[0]).for_each(|row| row.criterion = own[4]);
    }
    if !has_criterion && ks.contains(&1) {
        sweep.weigh_one_cluster(&mut rows, &plans)?;
    }
    let team = Team::new(1, sweep.report, None);
    team.caller().advance(1.0);
    team.caller().report()?;
    Ok(rows)
}

/// What a fit may choose for itself that changes the meaning of its objective. Every k is then
/// fitted again at the lower median of the choices.
#[derive(Clone, Copy)]
enum Choice {
    Radius,
    ComponentsOfCurves,
}

impl Choice {
    fn left_by(options: &Options) -> Option<Self> {
        let radius = options.chooses_radius().then_some(Self::Radius);
        radius.or(options.chooses_components().then_some(Self::ComponentsOfCurves))
    }

    fn made_by(self, model: &Fitted) -> Option<f64> {
        match self {
            Self::Radius => model.number("index_radius"),
            Self::ComponentsOfCurves => Some(model.numbers("variance_shares")?.len() as f64),
        }
    }

    fn fix(self, options: &mut Options, value: f64) -> Result<()> {
        match self {
            Self::Radius => {
                options.set("index_radius_rule", Given::Word("fixed"))?;
                options.set("index_radius", Given::Double(value))
            }
            Self::ComponentsOfCurves => options.set("n_components", Given::Int(value as i64)),
        }
    }
}

struct Sweep<'a> {
    x: Data<'a>,
    weights: Option<&'a [f64]>,
    report: Option<Progress>,
    /// Steps, which take equal parts of the progress.
    count: usize,
    done: usize,
}

impl Sweep<'_> {
    fn next_step(&mut self) -> Option<Progress> {
        let (done, count) = (self.done as f64, self.count as f64);
        self.done += 1;
        let report = self.report.clone()?;
        Some(Arc::new(move |fraction| report((done + fraction) / count)))
    }

    fn fit(&mut self, options: &mut Options) -> Result<Fitted> {
        options.progress = self.next_step();
        fit(options, self.x, self.weights, None)
    }

    /// No silhouette or stability speaks for one cluster, so the best of the other k meets references.
    fn weigh_one_cluster(&mut self, rows: &mut [SweepRow], plans: &[Options]) -> Result<()> {
        let is_parted = |row: &SweepRow| row.k > 1 && !row.objective.is_nan();
        let best = suggested_k(rows).ok().map(|suggestion| suggestion.0).filter(|&k| k > 1);
        let best = best.or(rows.iter().copied().filter(is_parted).map(|row| row.k).min());
        let Some(options) = plans.iter().find(|options| Some(options.k) == best) else {
            return Ok(());
        };
        if self.x.sparse().is_some() {
            return Ok(());
        }
        let x = Doubles::new(self.x)?;
        let question = Question { options, x: x.rows(), weights: self.weights };
        if question.has_columns() {
            let team = Team::new(options.n_threads(), self.next_step(), None);
            let structure = question.has_structure(options.k, team.caller())?;
            rows.iter_mut().for_each(|row| row.structure = structure.into());
        }
        Ok(())
    }

    /// A mixture's distances depend on its clusters, so every k takes those of the `favoured` fit.
    fn row(
        &mut self,
        options: &mut Options,
        model: Option<&Fitted>,
        favoured: Option<&Fitted>,
        measures: Measures,
    ) -> Result<SweepRow> {
        let (k, x, weights) = (options.k, self.x, self.weights);
        let number = |name| model.and_then(|model| model.number(name)).unwrap_or(f64::NAN);
        let mut row = SweepRow {
            k,
            objective: number("objective"),
            silhouette: f64::NAN,
            stability: f64::NAN,
            index_radius: number("index_radius"),
            criterion: f64::NAN,
            structure: f64::NAN,
        };
        if measures.silhouette {
            let team = Team::new(options.n_threads(), self.next_step(), None);
            // A mixture's cluster may be no row's likeliest.
            let is_parted = |model: &&Fitted| {
                model.outcome.totals.iter().filter(|own| own.weight > 0.0).count() > 1
            };
            if let Some(model) = model.filter(is_parted) {
                let labels = bytemuck::cast_slice(&model.outcome.labels);
                let space = favoured.or(Some(model));
                row.silhouette = silhouette(space, x, labels, weights, team.caller())?.mean;
            }
        }
        if let Some((n_fits, fraction)) = measures.stability {
            options.progress = self.next_step();
            if model.is_some() && k > 1 {
                let agreement = stability(options, x, weights, n_fits, fraction);
                row.stability = unless_too_few(agreement)?.unwrap_or(f64::NAN);
            }
        }
        Ok(row)
    }
}
