//! Poses the problem on a space, and makes a model of its solution.

use std::sync::Arc;

use crate::data::trim::Trim;
use crate::error::{Error, ErrorKind, Result};
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::methods::centroid::blanks::Blanks;
use crate::methods::centroid::memory::Allowance;
use crate::methods::centroid::search;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::singles;
use crate::methods::centroid::solver::given::first_indices;
use crate::methods::centroid::solver::indexing::Indexing;
use crate::methods::centroid::solver::problem::{Problem, Solution};
use crate::methods::centroid::space::Space;
use crate::methods::centroid::space::refiller::Refiller;
use crate::methods::centroid::space::ruled::Ruled;
use crate::methods::{Input, Prepared};
use crate::model::Fitted;
use crate::model::outcome::{Outcome, Trial};
use crate::model::predictor::Predictor;
use crate::model::serving::Serving;
use crate::numeric::linalg::Doubles;
use crate::params::Metric;
use crate::params::Scale;
use crate::params::{Common, Start};

/// All that one fit works from.
pub struct Job<'a> {
    pub settings: &'a Settings<'a>,
    pub input: &'a Input<'a>,
    pub prepared: &'a Prepared<'a>,
    pub allowance: Allowance,
    pub trim: Option<Trim>,
    pub blanks: Option<&'a Blanks>,
}

impl Job<'_> {
    /// The best solution found, and the radii tried on the way.
    pub fn best(&self, space: &dyn Space, worker: Worker) -> Result<(Solution, Vec<Trial>)> {
        let (Self { settings, input, .. }, transforms) = (self, &self.prepared.transforms);
        let start = match settings.start {
            Start::Centers(centers) => Some(
                transforms
                    .map_centers(centers)
                    .map_err(|error| error.hinting("these are init_centers"))?,
            ),
            Start::Rows(rows) => Some(space.points(rows, worker)?),
            _ => None,
        };
        let indexing = Indexing::new(settings, input.x, transforms)?;
        let start_indices = first_indices(settings, input.x.shape().1, transforms)?;
        let ruled = self.ruled(space)?;
        let single_centers = singles::suit(settings, input, self.prepared, worker)?;
        let problem = Problem {
            space: ruled.as_ref().map_or(space, |ruled| ruled),
            settings: Settings { samples: self.allowance.samples, single_centers, ..**settings },
            indexing: &indexing,
            start: start.as_ref(),
            start_indices: start_indices.as_ref(),
            runs_at_once: self.allowance.runs_at_once,
        };
        search::best(&problem, worker)
            .map_err(|error| explain_merged_rows(input.common, self.trim.is_some(), error))
    }

    /// The space under the caller's rules for ties and empty clusters, if there are any.
    fn ruled<'s>(&'s self, space: &'s dyn Space) -> Result<Option<Ruled<'s>>> {
        let (options, transforms) = (self.input.common.options, &self.prepared.transforms);
        let refiller = match &options.empty_cluster_callback {
            Some(callback) => {
                Some(Refiller { callback, x: Doubles::new(self.input.x)?, transforms })
            }
            None => None,
        };
        let (tie_callback, loss_unit) =
            (options.tie_callback.as_ref(), self.settings.method.loss_unit());
        let has_rules = tie_callback.is_some() || refiller.is_some();
        Ok(has_rules.then_some(Ruled { space, tie_callback, refiller, loss_unit }))
    }

    /// From a solution, the radii tried, and each row's cost.
    pub fn model(
        &self,
        predictor: Arc<dyn Predictor>,
        solution: Solution,
        profile: Vec<Trial>,
        mut costs: Vec<f64>,
        worker: Worker,
    ) -> Result<Fitted> {
        let (Settings { method, k, directions, index_callbacks, .. }, Input { x, sample, .. }) =
            (*self.settings, self.input);
        let Solution { mut labels, radius, n_iter, converged, .. } = solution;
        self.blanks.inspect(|blanks| blanks.mark(&mut labels, &mut costs));
        let threshold =
            self.trim.map(|trim| trim.mark(&mut labels, &costs, sample, worker)).transpose()?;
        let of_rows = Outcome::from_rows(method, k, labels, costs, sample, worker)?;
        let mut outcome = Outcome { radius, n_iter, converged, profile, ..of_rows };
        if threshold.is_some() || self.blanks.is_some() {
            outcome.count_outliers(sample);
        }
        let indices_respond = directions.is_none() && index_callbacks.is_none();
        Ok(Fitted {
            spherical: self.settings.spherical,
            trim_threshold: threshold.map(|cost| cost * method.loss_unit()),
            serving: Serving { indices_respond, ..Serving::default() },
            ..Fitted::new(method, x.shape().1, self.prepared.transforms.clone(), predictor, outcome)
        })
    }
}

/// Rows that differ for the caller may be one point in the space that is searched.
fn explain_merged_rows(common: &Common, is_trimmed: bool, error: Error) -> Error {
    let lens = match common {
        _ if error.kind != ErrorKind::TooFewRows => return error,
        _ if common.options.tie_callback.is_some() => {
            return error.hinting("or the tie callback keeps a cluster empty");
        }
        _ if is_trimmed => return error.hinting("trimmed rows do not count"),
        Common { n_landmarks: 1.., .. } => "the kernel's landmarks",
        Common { kernel: Some(_), .. } => "the kernel",
        Common { smoother: Some(_), .. } => "the smoother",
        Common { geometry_gram: Some(_), .. } => "geometry_gram",
        Common { n_components: 1.., .. } => "the principal components",
        Common { metric: Metric::Cosine, .. } | Common { scale: Scale::Tfidf, .. } => {
            "their directions"
        }
        Common { allows_missing: true, .. } => "the observed cells",
        _ => return error,
    };
    let error = error.hinting(&format!("rows that {lens} cannot tell apart count as one"));
    match common.kernel {
        Some(Kernel::Polynomial { .. } | Kernel::Precomputed | Kernel::Callback(_)) => error.hinting(
            "if the rows lie far from 0, rounding may have lost those digits, so centre or scale them",
        ),
        _ => error,
    }
}
