//! Fitted models.

use ndarray::{Array1, Array2, ArrayD, AsArray, Ix1};

use super::judging;
use super::kernel::Kernel;
use crate::data::arrays::array_of;
use crate::data::dataset::IntoDataset;
use crate::data::schema::ColumnType;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::model::Fitted;
use crate::model::advice::Language;
use crate::model::predictor::NewRows;
use crate::model::results::Spec;
use crate::numeric::linalg::Matrix;
use crate::params::Method;
use crate::storage;

/// One fit. It never changes, any number of threads may use it, and a clone is cheap.
#[derive(Clone)]
pub struct Model(pub(crate) Fitted);

impl Model {
    /// The clusterer that made it.
    pub fn method(&self) -> Method {
        self.0.method
    }

    /// k.
    pub fn n_clusters(&self) -> usize {
        self.0.k()
    }

    /// The cluster of each row of the fit, from 0.
    pub fn labels(&self) -> &[i32] {
        bytemuck::cast_slice(&self.0.outcome.labels)
    }

    /// Each row's loss in its own cluster, unweighted. For the k-means methods, its squared distance.
    pub fn row_losses(&self) -> &[f64] {
        &self.0.outcome.row_losses
    }

    /// The k x d centres. With a kernel, their weights on the mapped rows or landmarks.
    pub fn centers(&self) -> Result<Array2<f64>> {
        Ok(array_of(self.0.predictor.presented(&self.0.transforms)?.centers))
    }

    /// The indices, in the form of the centres. Zero for the k-means methods.
    pub fn indices(&self) -> Result<Array2<f64>> {
        Ok(array_of(self.0.predictor.presented(&self.0.transforms)?.indices))
    }

    /// For the k-means methods the weighted sum of squared distances; for the expectile methods the
    /// weighted mean loss.
    pub fn objective(&self) -> f64 {
        self.0.outcome.objective
    }

    /// How well it fits some rows, by their weights; higher is better. For a mixture, the mean log density.
    /// Otherwise minus the objective there, with the losses scaled so that scores compare across radii.
    pub fn score<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<f64> {
        judging::score(&self.0, &x.into_dataset())
    }

    /// The radius that was set or chosen.
    pub fn index_radius(&self) -> f64 {
        self.0.outcome.radius
    }

    /// Iterations of the run that was kept.
    pub fn n_iter(&self) -> usize {
        self.0.outcome.n_iter
    }

    /// Whether that run met its stopping rule before `max_iter`.
    pub fn converged(&self) -> bool {
        self.0.outcome.converged
    }

    /// The names that [`Self::result`] takes for this model.
    pub fn result_names(&self) -> impl Iterator<Item = &'static str> {
        self.0.results().map(Spec::name)
    }

    /// Any result, with no dimensions if it is one number. `docs/c-interface.md` lists them.
    pub fn result(&self, name: &str) -> Result<ArrayD<f64>> {
        let (spec, values) = self.0.result(name)?;
        let mut numbers = memory::zeroed(values.count())?;
        values.copy_to(&mut numbers, |place, value| *place = value);
        let shape = &values.shape[..spec.axes.count_bytes()];
        Ok(ArrayD::from_shape_vec(shape, numbers).expect("the other dimensions have length 1"))
    }

    /// The cluster where each row's loss is lowest; of equals, the first. Here and below, `x` is an
    /// array or a [`Dataset`](crate::Dataset).
    pub fn predict<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Vec<i32>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| self.labels_of(new, worker))
    }

    /// The n x k losses of the rows in every cluster.
    pub fn predict_losses<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array2<f64>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| self.losses_of(new, worker))
    }

    /// [`Self::predict`] for a precomputed kernel, from its values between the new rows and those
    /// of the fit, and each new row's value with itself.
    pub fn predict_precomputed<'a, 'b, T>(
        &self,
        cross: impl IntoDataset<'a, T>,
        diagonal: impl AsArray<'b, f64, Ix1>,
    ) -> Result<Vec<i32>> {
        self.0.on_rows(&cross.into_dataset().diagonal(diagonal.into()), |new, worker| {
            self.labels_of(new, worker)
        })
    }

    /// [`Self::predict_losses`] for a precomputed kernel.
    pub fn predict_losses_precomputed<'a, 'b, T>(
        &self,
        cross: impl IntoDataset<'a, T>,
        diagonal: impl AsArray<'b, f64, Ix1>,
    ) -> Result<Array2<f64>> {
        self.0.on_rows(&cross.into_dataset().diagonal(diagonal.into()), |new, worker| {
            self.losses_of(new, worker)
        })
    }

    fn labels_of(&self, new: NewRows, worker: Worker) -> Result<Vec<i32>> {
        self.0.predict(new, worker).map(bytemuck::cast_vec)
    }

    fn losses_of(&self, new: NewRows, worker: Worker) -> Result<Array2<f64>> {
        Ok(array_of(Matrix {
            values: self.0.losses(new, worker)?,
            n: new.x.shape().0,
            d: self.0.k(),
        }))
    }

    /// The rows after the model's transforms, up to any kernel: there, plain distances are the model's.
    pub fn transform<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array2<f64>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| {
            self.0.coordinates(new.x, worker).map(array_of)
        })
    }

    /// `x` with each NaN replaced by that column's mean in the row's cluster, or by its commonest level.
    /// The model must be a mixture, or have been fitted with [`Missing::Allow`](crate::Missing::Allow).
    pub fn fill_missing<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array2<f64>> {
        self.0.on_rows(&x.into_dataset(), |new, worker| self.0.filled(new.x, worker).map(array_of))
    }

    /// For each cluster, the largest distance of its rows of `x` from the centre over the median one.
    pub fn tail_ratios<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Array1<f64>> {
        judging::tail_ratios(&self.0, &x.into_dataset()).map(Array1::from)
    }

    /// Fails unless each row of `x` has the label and loss of the fit's row in its place.
    pub fn check_rows<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<()> {
        judging::check_rows(&self.0, &x.into_dataset())
    }

    /// The same model with a name for each column, which it keeps when it is saved.
    pub fn with_column_names(
        &self,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self> {
        self.0.with_column_names(names.into_iter().map(Into::into).collect()).map(Self)
    }

    /// The names of the columns, if it has them.
    pub fn column_names(&self) -> Option<&[String]> {
        self.0.column_names.as_deref()
    }

    /// What each column held in the fit.
    pub fn column_types(&self) -> Vec<ColumnType> {
        (0..self.0.d).map(|column| self.0.field(column).kind).collect()
    }

    /// The names of the levels that the fit saw in a column, if they had any. The results
    /// `level_columns` and `level_codes` say which cell stands for each.
    pub fn levels(&self, column: usize) -> Result<&[String]> {
        self.0.level_names(column)
    }

    /// For each of the model's columns, how many cells of `x` have a level that the fit did not see.
    pub fn count_unseen_levels<'a, T>(&self, x: impl IntoDataset<'a, T>) -> Result<Vec<usize>> {
        self.0.count_unseen_levels(&x.into_dataset())
    }

    /// For each of the model's columns, its position among `names`: what `select` needs to put
    /// other data in the model's order.
    pub fn match_columns(&self, names: &[&str]) -> Result<Vec<usize>> {
        self.0.match_columns(&owned(names))
    }

    /// A text for each thing that may have spoiled the fit, with its remedy: a column that drowns
    /// the others, or a kernel that is too narrow.
    pub fn advice(&self) -> Vec<String> {
        self.0.advice(Language::named("rust").expect("it is in the table"))
    }

    /// For a mixture, a line on its scatter and on what it made of the columns.
    pub fn choices(&self) -> Option<String> {
        self.0.form(Language::named("rust").expect("it is in the table"))
    }

    /// Bytes that any platform, any language and any later version can load.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut bytes = memory::zeroed(storage::size(&self.0)?)?;
        storage::save(&self.0, &mut bytes)?;
        Ok(bytes)
    }

    /// The model that [`Self::save`] wrote. One with a callback kernel has its results, but cannot predict.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        storage::load(bytes, None).map(Self)
    }

    /// Loads a model that was fitted with a callback kernel, and gives it that kernel again.
    pub fn load_with_kernel(bytes: &[u8], kernel: &Kernel) -> Result<Self> {
        storage::load(bytes, Some(&kernel.0)).map(Self)
    }
}

pub(super) fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}
