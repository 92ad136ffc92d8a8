//! A finished fit: its results, its predictions and its bytes.

pub mod advice;
mod choices;
pub mod clusters;
pub mod columns;
pub mod directions;
mod filling;
pub mod history;
mod levels;
pub mod outcome;
mod outliers;
pub mod predict;
pub mod predictor;
mod preparation;
pub mod results;
pub mod serving;
pub mod usual;
pub mod verdict;

use std::any::Any;
use std::sync::Arc;

use crate::data::schema::Schema;
use crate::kernel::Kernel;
use crate::params::Method;
use crate::transform::Transforms;
use outcome::Outcome;
use predictor::Predictor;
use serving::Serving;

/// A row goes through the transforms, and then the predictor places it. Copies share their parts.
#[derive(Clone)]
pub struct Fitted {
    pub method: Method,
    /// Columns of the data.
    pub d: usize,
    pub column_names: Option<Arc<[String]>>,
    pub schema: Option<Arc<Schema>>,
    pub transforms: Transforms,
    pub predictor: Arc<dyn Predictor>,
    /// Whether NaN in a row is a hole.
    pub allows_missing: bool,
    /// Whether the rows and the centres have length 1.
    pub spherical: bool,
    /// The loss above which a row is an outlier, if the model was trimmed.
    pub trim_threshold: Option<f64>,
    pub outcome: Arc<Outcome>,
    pub serving: Serving,
}

impl Fitted {
    /// With no names, types, holes, outliers or updates.
    pub fn new(
        method: Method,
        d: usize,
        transforms: Transforms,
        predictor: Arc<dyn Predictor>,
        outcome: Outcome,
    ) -> Self {
        Self {
            method,
            d,
            column_names: None,
            schema: None,
            transforms,
            predictor,
            allows_missing: false,
            spherical: false,
            trim_threshold: None,
            outcome: Arc::new(outcome),
            serving: Serving::default(),
        }
    }

    pub fn k(&self) -> usize {
        self.predictor.clusters().k()
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        self.predictor.kernel().or(self.transforms.kernel())
    }

    /// The predictor, if it is of this type.
    pub fn predictor_as<T: Predictor>(&self) -> Option<&T> {
        (&*self.predictor as &dyn Any).downcast_ref()
    }
}
