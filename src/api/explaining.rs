//! How sure clusters are, what sets them apart, and how usual a row is.

use ndarray::{Array1, Array2};

use super::clusterer::Clusterer;
use super::model::Model;
use crate::data::arrays::array_of;
use crate::data::dataset::{Dataset, IntoDataset};
use crate::error::{Error, ErrorKind, Result, require};
use crate::metrics::description::Description;
use crate::model::Fitted;
use crate::numeric::linalg::{Doubles, Matrix};
use crate::select::evidence::{Evidence, Question};

impl Clusterer {
    /// How sure the clusters are of a `model` that it fitted to `x`, against `n_references` tables of one
    /// population, at least 19. It fits each of those on about 1,000 rows, and makes 25 more fits.
    pub fn evidence<'a, T>(
        &self,
        model: &Model,
        x: impl IntoDataset<'a, T>,
        n_references: usize,
    ) -> Result<Evidence> {
        let (x, k) = (x.into_dataset(), model.n_clusters());
        require!(
            k <= self.0.k,
            Argument,
            "the model has {k} clusters, but this clusterer gives at most {}",
            self.0.k
        );
        let (packed, mut options) = (model.0.pack(&x)?, self.0.clone());
        options.schema.clone_from(&model.0.schema);
        let (options, weights) = (&options, packed.weights());
        packed.on_rows(|x| {
            Question { options, x: Doubles::new(x)?.rows(), weights }
                .evidence(&model.0, n_references)
        })
    }
}

impl Model {
    /// For each row, the share of ordinary rows that would look stranger. On ordinary rows it is uniform
    /// from 0 to 1, whatever their holes.
    pub fn typicality<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array1<f64>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| {
            self.0.typicality(new, worker).map(Array1::from)
        })
    }

    /// How much less strange each row would be with each of the model's columns put right, as shares
    /// that add up to 1, or all 0.
    pub fn blame<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array2<f64>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| {
            let values = self.0.blame(new, worker)?;
            Ok(array_of(Matrix { values, n: new.x.shape().0, d: self.0.d }))
        })
    }

    /// The clusters in the columns of `x`, which need not be those of the fit. Without `labels`, as many
    /// rows as the fit had are taken for those, unless they plainly are not, and any others are predicted.
    pub fn describe<'a, T>(
        &self,
        x: impl IntoDataset<'a, T>,
        labels: Option<&[i32]>,
    ) -> Result<Description> {
        described(&self.0, &x.into_dataset(), labels)
    }

    /// If the fit chose its method, why this one won.
    pub fn verdict(&self) -> Option<String> {
        self.0.verdict()
    }

    /// A name for each row of the result `candidates`.
    pub fn candidate_names(&self) -> Vec<String> {
        self.0.candidate_names()
    }
}

impl Description {
    /// A line on what is special about each cluster.
    pub fn highlights(&self) -> Vec<String> {
        self.lines(0)
    }
}

pub fn described(model: &Fitted, x: &Dataset, labels: Option<&[i32]>) -> Result<Description> {
    let (team, k) = (model.team(), model.k());
    let Some(labels) = labels else { return Description::of_model(model, x, team.caller()) };
    if let Some(row) = labels.iter().position(|&label| label < -1 || i64::from(label) >= k as i64) {
        return Err(Error::positioned(ErrorKind::Argument, |base| {
            format!("the label of row {} is not one of the model's {k} clusters", row + base)
        }));
    }
    Description::new(x, bytemuck::cast_slice(labels), k, team.caller())
}
