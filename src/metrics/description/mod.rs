//! What sets clusters apart, in any columns that their rows have.

mod column;
mod cuts;
mod terms;
mod words;

use crate::data::dataset::Dataset;
use crate::data::packed::Packed;
use crate::data::sample::Sample;
use crate::data::schema::{self, ColumnType, Field};
use crate::error::{ErrorKind, Result, require};
use crate::exec::{Worker, memory};
use crate::kernel::Kernel;
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::{Data, Rows, with_rows};
use column::{Member, summarise};
use cuts::entropy;

/// Each column of some data within each cluster.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// Those that part the clusters most come first. Ids, free text and columns without a value are left out.
    /// Of the columns that most sparse rows lack, it has each cluster's 20 most telling, as the level "non-zero".
    pub columns: Vec<ColumnSummary>,
    /// Of each cluster's rows.
    pub weights: Vec<f64>,
}

/// One column of a [`Description`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// Its position in the data.
    pub column: usize,
    /// Empty if it has none.
    pub name: String,
    /// What it holds.
    pub kind: ColumnType,
    /// The share of the clusters' entropy that it explains, from 0 to 1. Only the order of numbers counts.
    pub importance: f64,
    /// For each cluster in turn: one, or one for each level.
    pub profiles: Vec<Profile>,
}

/// A column, or one of its levels, in one cluster. NaN stands for what does not apply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// From 0.
    pub cluster: usize,
    /// None for numbers.
    pub level: Option<String>,
    /// Of the cluster's rows that have a value.
    pub weight: f64,
    /// The level's, in the cluster and overall.
    pub share: [f64; 2],
    /// The lower quartile, the median and the upper quartile, in the cluster and overall.
    pub quartiles: [[f64; 3]; 2],
    /// Where the cluster's quartiles rank among all rows, from 0 to 1.
    pub ranks: [f64; 3],
    /// How far it differs from the other clusters: a level's difference in share, or the total variation
    /// between numbers. It is 0 if chance could give as much.
    pub contrast: f64,
}

impl Profile {
    fn blank(cluster: usize, weight: f64) -> Self {
        let none = f64::NAN;
        let (share, quartiles, ranks) = ([none; 2], [[none; 3]; 2], [none; 3]);
        Self { cluster, level: None, weight, share, quartiles, ranks, contrast: 0.0 }
    }
}

impl Description {
    /// A row with a label of `k` or more is in no cluster.
    pub(crate) fn new(x: &Dataset, labels: &[u32], k: usize, worker: Worker) -> Result<Self> {
        let packed = Packed::not_empty(x, None)?;
        let n = packed.x().shape().0;
        require!(
            labels.len() == n,
            Shape,
            "labels has {} entries; it must have one for each of the {n} rows of x",
            labels.len()
        );
        let sample = Sample::new(n, packed.weights(), worker)?;
        memory::probe((n * size_of::<Member>()) as f64)?;
        let member =
            |row| Member { row, weight: sample.weight(row), cluster: labels[row] as usize };
        let members =
            Vec::from_iter((0..n).map(member).filter(|own| own.cluster < k && own.weight > 0.0));
        let mut weights = vec![0.0; k];
        members.iter().for_each(|own| weights[own.cluster] += own.weight);
        let mut columns = match packed.x() {
            Data::Sparse(rows) => terms::summaries(rows, &members, &weights, worker)?,
            rows => of_table(x, rows, &sample, &members, k, worker)?,
        };
        let whole = entropy(&weights);
        for own in &mut columns {
            own.importance = if whole > 0.0 { (own.importance / whole).min(1.0) } else { 0.0 };
            own.name = x.names.as_ref().map_or(String::new(), |names| names[own.column].clone());
        }
        columns.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        Ok(Self { columns, weights })
    }

    /// With the model's labels. As many rows as its fit had are taken for those, which may since have been
    /// rescaled or given other columns, unless they plainly are not.
    pub(crate) fn of_model(model: &Fitted, x: &Dataset, worker: Worker) -> Result<Self> {
        let (own, k) = (&model.outcome.labels, model.k());
        let predicted = model.on_rows(x, |new: NewRows, worker| model.predict(new, worker));
        let is_gram = model.kernel().is_some_and(Kernel::is_precomputed);
        if own.len() != x.n_rows() || own.is_empty() {
            return Self::new(x, &predicted?, k, worker);
        }
        let described = Self::new(x, own, k, worker)?;
        let mut profiles = described.columns.iter().flat_map(|column| &column.profiles);
        match predicted {
            Ok(labels)
                if labels != *own && !is_gram && !profiles.any(|own| own.contrast.abs() > 0.5) =>
            {
                Self::new(x, &labels, k, worker)
            }
            _ => Ok(described),
        }
    }
}

fn of_table(
    dataset: &Dataset,
    x: Data,
    sample: &Sample,
    members: &[Member],
    k: usize,
    worker: Worker,
) -> Result<Vec<ColumnSummary>> {
    let (n, d) = x.shape();
    memory::probe((8 * n * worker.threads().min(d) * 12 + d * k * size_of::<Profile>()) as f64)?;
    let summaries = worker.map(200.0 * (n * d) as f64, 0..d, |worker, j| {
        let cells = with_rows!(x, x => Vec::<f64>::from_iter((0..n).map(|i| Into::<f64>::into(x.row(i)[j]))));
        let declared = Vec::from_iter(dataset.types.get(&j).map(Some));
        let alone = Data::Double(Rows::new(&cells, 1));
        let schema = match schema::learn(alone, &declared, sample.weights, false, worker) {
            Err(error) if error.column.is_some() && error.kind != ErrorKind::Memory => return Ok(None),
            learned => learned?,
        };
        let field = schema.as_ref().map_or(Field::CONTINUOUS, |own| &own.fields[0]);
        let cells = members.iter().map(|own| own.cell(cells[own.row]));
        let cells = Vec::from_iter(cells.filter(|own| own.value.is_finite()));
        (!cells.is_empty()).then(|| summarise(j, field, cells, k, worker)).transpose()
    })?;
    Ok(summaries.into_iter().flatten().collect())
}
