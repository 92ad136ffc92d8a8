//! Every result: its name, type and axes, and where it comes from. All languages read this table.

use std::borrow::Cow;
use std::ffi::CStr;

use super::Fitted;
use super::clusters::to_sphere;
use super::levels::{for_each_level, has_levels, level_shares};
use super::outcome::Totals;
use super::preparation::*;
use crate::error::{Result, fault, quoted, require};
use crate::kernel::Kernel;
use crate::numeric::linalg::Matrix;
use crate::spectral::Neighbors;
use crate::transform::landmarks::Landmarks;
use crate::transform::linear_landmarks::LinearLandmarks;
use Kind::*;
use Source::*;

/// What a result's numbers mean. These are the C interface's codes.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Real = 1,
    Count = 2,
    Flag = 3,
    /// Counted from 0, or -1 for none.
    Position = 4,
}

pub struct Spec {
    pub name: &'static CStr,
    pub kind: Kind,
    /// A letter for each dimension: `n` rows, `k` clusters, `d` columns, or `m` for anything else.
    pub axes: &'static CStr,
    source: Source,
}

enum Source {
    Scalar(fn(&Fitted) -> f64),
    PerCluster(fn(&Totals) -> f64),
    Computed(fn(&Fitted) -> Found<'_>),
    /// Computed, in the models that pass the test.
    Optional(fn(&Fitted) -> bool, fn(&Fitted) -> Found<'_>),
    /// By `Outcome::store`, in the models that have it.
    Stored,
    /// By `Predictor::result`, in the models whose predictor names it.
    OfPredictor,
}

const fn result(name: &'static CStr, kind: Kind, axes: &'static CStr, source: Source) -> Spec {
    Spec { name, kind, axes, source }
}

#[rustfmt::skip]
pub static TABLE: &[Spec] = &[
    result(c"method", Count, c"", Scalar(|model| f64::from(model.method as u8))),
    result(c"n_rows", Count, c"", Scalar(|model| model.outcome.labels.len() as f64)),
    result(c"n_columns", Count, c"", Scalar(|model| model.d as f64)),
    result(c"n_clusters", Count, c"", Scalar(|model| model.k() as f64)),
    result(c"center_width", Count, c"", Computed(center_width)),
    result(c"labels", Position, c"n", Computed(labels)),
    result(c"centers", Real, c"km", Computed(centers)),
    result(c"indices", Real, c"km", Computed(indices)),
    result(c"objective", Real, c"", Scalar(|model| model.outcome.objective)),
    result(c"index_radius", Real, c"", Scalar(|model| model.outcome.radius)),
    result(c"n_iter", Count, c"", Scalar(|model| model.outcome.n_iter as f64)),
    result(c"converged", Flag, c"", Scalar(|model| model.outcome.converged.into())),
    result(c"sizes", Count, c"k", PerCluster(|totals| totals.rows)),
    result(c"cluster_weights", Real, c"k", PerCluster(|totals| totals.weight)),
    result(c"cluster_losses", Real, c"k", PerCluster(|totals| totals.loss)),
    result(c"row_losses", Real, c"n", Computed(row_losses)),
    result(c"n_landmarks", Count, c"", Scalar(|model| landmarks(model).map_or(0.0, |kept| kept.len() as f64))),
    result(c"landmark_rows", Position, c"m", Computed(landmark_rows)),
    result(c"approximation_error", Real, c"", Scalar(|model| landmarks(model).map_or(0.0, |kept| kept.error))),
    result(c"bandwidth", Real, c"", Scalar(|model| model.kernel().and_then(Kernel::bandwidth).unwrap_or(0.0))),
    result(c"n_radii", Count, c"", Scalar(|model| model.outcome.profile.len() as f64)),
    result(c"radius_profile", Real, c"mm", Computed(radius_profile)),
    result(c"total_loss", Real, c"", Stored),
    result(c"cluster_means", Real, c"kd", Optional(|model| model.outcome.stored.contains_key("cluster_means"), |model| of_numbers(model, "cluster_means"))),
    result(c"cluster_sds", Real, c"kd", Optional(|model| model.outcome.stored.contains_key("cluster_sds"), |model| of_numbers(model, "cluster_sds"))),
    result(c"level_shares", Real, c"km", Optional(has_levels, |model| Ok(Values::matrix(level_shares(model))))),
    result(c"level_weights", Real, c"km", Stored),
    result(c"level_columns", Position, c"m", Optional(has_levels, |model| Ok(Values::vector(for_each_level(model, |column, _| column as f64))))),
    result(c"level_codes", Real, c"m", Optional(has_levels, |model| Ok(Values::vector(for_each_level(model, |_, code| code))))),
    result(c"described_weights", Real, c"k", Stored),
    result(c"observed_shares", Real, c"kd", Stored),
    result(c"dominant_column", Position, c"", Stored),
    result(c"dominant_share", Real, c"", Stored),
    result(c"allows_missing", Flag, c"", Optional(|model| model.allows_missing, |_| Ok(Values::vector(vec![1.0])))),
    result(c"spherical", Flag, c"", Optional(|model| model.spherical, |_| Ok(Values::vector(vec![1.0])))),
    result(c"idf", Real, c"d", Optional(|model| idf(model).is_some(), |model| Ok(Values::vector(idf(model).unwrap_or_default())))),
    result(c"trim_threshold", Real, c"", Optional(|model| model.trim_threshold.is_some(), |model| Ok(Values::vector(model.trim_threshold.as_slice())))),
    result(c"n_outliers", Count, c"", Stored),
    result(c"scale_centers", Real, c"d", Optional(is_scaled, |model| Ok(Values::vector(&scaling(model).centers)))),
    result(c"scale_spreads", Real, c"d", Optional(is_scaled, |model| Ok(Values::vector(&scaling(model).spreads)))),
    result(c"scale_powers", Real, c"d", Optional(has_powers, |model| Ok(Values::vector(powers(model))))),
    result(c"components", Real, c"md", Optional(has_components, |model| loadings(model).map(Values::matrix))),
    result(c"variance_shares", Real, c"m", Optional(has_components, |model| Ok(Values::vector(&components(model).shares)))),
    result(c"variance_kept", Real, c"", Optional(has_components, |model| Ok(Values::vector(vec![variance_kept(model)])))),
    result(c"kernel_reach", Real, c"", Stored),
    result(c"kernel_degenerate", Flag, c"", Stored),
    result(c"eigenvalues", Real, c"m", Optional(has_graph, |model| of_graph(model, |graph| graph.embedding.eigenvalues.clone()))),
    result(c"n_pieces", Count, c"", Optional(has_graph, |model| of_graph(model, |graph| vec![graph.embedding.n_pieces as f64]))),
    result(c"n_anchors", Count, c"", Optional(has_graph, |model| of_graph(model, |graph| vec![graph.anchors.n as f64]))),
    result(c"n_neighbors", Count, c"", Optional(has_graph, |model| of_graph(model, |graph| vec![graph.n_neighbors as f64]))),
    result(c"slim", Flag, c"", Scalar(|model| model.serving.slim.into())),
    result(c"forgetting", Real, c"", Scalar(|model| model.serving.forgetting)),
    result(c"n_rows_seen", Count, c"", Scalar(Fitted::n_rows_seen)),
    result(c"seen_weights", Real, c"k", Computed(|model| Ok(Values::vector(model.seen_weights())))),
    result(c"shares", Real, c"k", OfPredictor),
    result(c"scatters", Real, c"kmm", OfPredictor),
    result(c"tail_degrees", Real, c"", OfPredictor),
    result(c"scatter_form", Count, c"", OfPredictor),
    result(c"n_dimensions", Count, c"", OfPredictor),
    result(c"telling_columns", Flag, c"m", OfPredictor),
    result(c"category_columns", Flag, c"m", OfPredictor),
    result(c"bent_columns", Flag, c"m", OfPredictor),
    result(c"log_likelihood", Real, c"", Stored),
    result(c"penalized_log_likelihood", Real, c"", Stored),
    result(c"n_parameters", Count, c"", Stored),
    result(c"n_observations", Real, c"", Stored),
    result(c"bic", Real, c"", Stored),
    result(c"icl", Real, c"", Stored),
    result(c"k_profile", Real, c"mm", Stored),
    result(c"uncertainty", Real, c"n", Stored),
    result(c"usual_losses", Real, c"m", Stored),
    result(c"usual_rows", Count, c"", Stored),
    result(c"candidates", Real, c"mm", Stored),
    result(c"choice_reason", Count, c"", Stored),
    result(c"row_log_densities", Real, c"n", Stored),
];

/// A result of up to three dimensions, row-major. Those that it lacks have length 1.
pub struct Values<'a> {
    pub shape: [usize; 3],
    pub numbers: Numbers<'a>,
}

/// Borrowed where there may be one for each row.
pub enum Numbers<'a> {
    Reals(Cow<'a, [f64]>),
    Labels(&'a [u32]),
}

impl<'a> Values<'a> {
    pub fn vector(values: impl Into<Cow<'a, [f64]>>) -> Self {
        let values = values.into();
        Self { shape: [values.len(), 1, 1], numbers: Numbers::Reals(values) }
    }

    pub fn matrix(Matrix { values, n, d }: Matrix) -> Self {
        Self { shape: [n, d, 1], ..Self::vector(values) }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Gives `put` each of `places` with its number.
    pub fn copy_to<T>(&self, places: &mut [T], put: impl Fn(&mut T, f64)) {
        let places = places.iter_mut();
        match &self.numbers {
            Numbers::Reals(values) => {
                places.zip(&**values).for_each(|(place, &value)| put(place, value))
            }
            Numbers::Labels(labels) => places
                .zip(*labels)
                .for_each(|(place, label)| put(place, label.cast_signed().into())),
        }
    }
}

impl Spec {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|spec| spec.name() == name)
    }

    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("names are ASCII")
    }

    pub fn is_per_row(&self) -> bool {
        self.axes.to_bytes().contains(&b'n')
    }

    fn is_in(&self, model: &Fitted) -> bool {
        match self.source {
            _ if model.serving.slim && self.is_per_row() => false,
            Optional(has, _) => has(model),
            Stored => model.outcome.stored.contains_key(self.name()),
            OfPredictor => model.predictor.result_names().contains(&self.name()),
            _ => true,
        }
    }

    fn read<'a>(&self, model: &'a Fitted) -> Found<'a> {
        Ok(match self.source {
            Scalar(read) => Values::vector(vec![read(model)]),
            PerCluster(read) => {
                Values::vector(Vec::from_iter(model.outcome.totals.iter().map(read)))
            }
            Computed(read) | Optional(_, read) => read(model)?,
            OfPredictor => {
                let array = model.predictor.result(self.name(), &model.transforms)?;
                Values { shape: array.shape, ..Values::vector(array.values) }
            }
            Stored => {
                let array = &model.outcome.stored[self.name()];
                Values { shape: array.shape, ..Values::vector(&array.values) }
            }
        })
    }

    /// Whether a result that was loaded has the lengths that its axes promise.
    pub fn admits(&self, shape: [usize; 3], model: &Fitted) -> bool {
        shape.into_iter().enumerate().all(|(axis, length)| match self.axes.to_bytes().get(axis) {
            Some(b'n') => length == model.outcome.labels.len(),
            Some(b'k') => length == model.k(),
            Some(b'd') => length == model.d,
            Some(_) => true,
            None => length == 1,
        })
    }
}

impl Fitted {
    /// The results that this model has, in the order of the table.
    pub fn results(&self) -> impl Iterator<Item = &'static Spec> {
        TABLE.iter().filter(|spec| spec.is_in(self))
    }

    pub fn result(&self, name: &str) -> Result<(&'static Spec, Values<'_>)> {
        let spec = Spec::named(name).ok_or_else(|| {
            let names = Vec::from_iter(TABLE.iter().map(Spec::name)).join(", ");
            fault!(Argument, "unknown result {}; the results are {names}", quoted(name))
        })?;
        require!(
            !(self.serving.slim && spec.is_per_row()),
            Unsupported,
            "this model is slim: it keeps no results for each row, such as {name}; predict the rows instead"
        );
        require!(
            spec.is_in(self),
            Unsupported,
            "this model of {} has no result {name}",
            self.method.name()
        );
        Ok((spec, spec.read(self)?))
    }
}

pub type Found<'a> = Result<Values<'a>>;

fn center_width(model: &Fitted) -> Found<'_> {
    Ok(Values::vector(vec![centers(model)?.shape[1] as f64]))
}

fn centers(model: &Fitted) -> Found<'_> {
    let mut centers = model.predictor.presented(&model.transforms)?.centers;
    // A direction among the components stands for one among the columns.
    if model.spherical && has_components(model) && !has_own_units(model) {
        to_sphere(&mut centers);
    }
    Ok(Values::matrix(centers))
}

fn indices(model: &Fitted) -> Found<'_> {
    Ok(Values::matrix(model.predictor.presented(&model.transforms)?.indices))
}

fn labels(model: &Fitted) -> Found<'_> {
    let labels = &model.outcome.labels;
    Ok(Values { shape: [labels.len(), 1, 1], numbers: Numbers::Labels(labels) })
}

fn row_losses(model: &Fitted) -> Found<'_> {
    Ok(Values::vector(&model.outcome.row_losses))
}

/// A stored moment of each column in each cluster. Codes have none.
fn of_numbers<'a>(model: &'a Fitted, name: &str) -> Found<'a> {
    let stored = &model.outcome.stored[name];
    let mut values = Cow::Borrowed(&stored.values[..]);
    for column in (0..model.d).filter(|&column| model.field(column).is_nominal()) {
        values.to_mut().iter_mut().skip(column).step_by(model.d).for_each(|own| *own = f64::NAN);
    }
    Ok(Values { shape: stored.shape, ..Values::vector(values) })
}

fn landmarks(model: &Fitted) -> Option<&Landmarks> {
    model.transforms.find().or_else(|| Some(&model.transforms.find::<LinearLandmarks>()?.landmarks))
}

fn landmark_rows(model: &Fitted) -> Found<'_> {
    let rows = landmarks(model).into_iter().flat_map(|landmarks| &landmarks.rows);
    Ok(Values::vector(Vec::from_iter(rows.map(|&row| row as f64))))
}

fn has_graph(model: &Fitted) -> bool {
    model.transforms.find::<Neighbors>().is_some()
}

fn of_graph(model: &Fitted, read: fn(&Neighbors) -> Vec<f64>) -> Found<'_> {
    Ok(Values::vector(model.transforms.find().map_or(Vec::new(), read)))
}

fn radius_profile(model: &Fitted) -> Found<'_> {
    let trials = &model.outcome.profile;
    let values = trials.iter().flat_map(|trial| [trial.radius, trial.objective, trial.criterion]);
    Ok(Values::matrix(Matrix { values: values.collect(), n: trials.len(), d: 3 }))
}
