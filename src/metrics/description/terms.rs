//! The columns of sparse rows. One that most rows lack is a term, which a row has or has not.

use super::column::{Counts, Member, summarise};
use super::cuts::entropy;
use super::{ColumnSummary, Profile};
use crate::data::schema::{ColumnType, Field};
use crate::data::sparse::check_sparse_values;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{CellReader, Sparse};

/// The one level by which a term is described.
const PRESENT: &str = "non-zero";
/// For each cluster. A vocabulary is too long to list.
const MOST_TERMS: usize = 20;
/// Chance gives a telling term in about one description out of this many.
const ODDS: f64 = 20.0;

impl Profile {
    pub(super) fn is_of_term(&self) -> bool {
        self.level.as_deref() == Some(PRESENT)
    }
}

/// The clusters, as a term is judged against them.
struct Clusters<'a> {
    weights: &'a [f64],
    total: f64,
    /// The weight of one row.
    unit: f64,
    /// The log-likelihood ratio that chance seldom reaches, with so many terms and clusters to try.
    bar: f64,
}

impl Clusters<'_> {
    /// The cluster's share of rows with the term, less the others'; or 0 if chance could give as much.
    fn contrast(&self, having: &[f64], all: f64, cluster: usize) -> f64 {
        let (own, size) = (having[cluster], self.weights[cluster]);
        let (other, rest) = (all - own, self.total - size);
        let apart = entropy(&[own, size - own]) + entropy(&[other, rest - other]);
        match entropy(&[all, self.total - all]) - apart > self.bar * self.unit {
            true => own / size - other / rest,
            false => 0.0,
        }
    }

    fn summary(&self, column: usize, having: &[f64]) -> ColumnSummary {
        let all = having.iter().sum();
        let profile = |(cluster, &weight): (usize, &f64)| Profile {
            level: Some(PRESENT.to_owned()),
            share: [having[cluster] / weight, all / self.total],
            contrast: self.contrast(having, all, cluster),
            ..Profile::blank(cluster, weight)
        };
        let profiles = self.weights.iter().enumerate().map(profile).collect();
        let cells = having.iter().zip(self.weights).flat_map(|(&own, size)| [size - own, own]);
        let counts = Counts { cells: cells.collect(), width: 2, unit: self.unit };
        let (importance, kind) = (counts.mutual_information(), ColumnType::Binary);
        ColumnSummary { column, name: String::new(), kind, importance, profiles }
    }
}

/// Each cluster's most telling terms, and as numbers the columns that most rows have.
pub fn summaries(
    x: Sparse,
    members: &[Member],
    weights: &[f64],
    worker: Worker,
) -> Result<Vec<ColumnSummary>> {
    check_sparse_values(x, f64::MAX, worker)?;
    let (d, k, reader) = (x.shape().1, weights.len(), &mut CellReader::default());
    let mut having = memory::zeroed::<f64>(d.saturating_mul(k))?;
    let mut rows_with = memory::zeroed::<usize>(d)?;
    for member in members {
        for (j, _) in reader.sparse(x, member.row).iter() {
            having[j * k + member.cluster] += member.weight;
            rows_with[j] += 1;
        }
    }
    let (common, terms): (Vec<_>, Vec<_>) =
        (0..d).filter(|&j| rows_with[j] > 0).partition(|&j| 2 * rows_with[j] > members.len());

    let total: f64 = weights.iter().sum();
    let bar = libm::log(ODDS * (terms.len() * k) as f64);
    let clusters = Clusters { weights, total, unit: total / members.len() as f64, bar };
    let mut ranked = vec![Vec::new(); k];
    for &j in &terms {
        let (own, all) = (&having[j * k..][..k], having[j * k..][..k].iter().sum::<f64>());
        for cluster in (0..k).filter(|&at| own[at] * total > all * weights[at]) {
            ranked[cluster]
                .extend(Some((clusters.contrast(own, all, cluster), j)).filter(|own| own.0 > 0.0));
        }
    }
    let mut telling = Vec::new();
    for mut own in ranked {
        own.sort_by(|a, b| b.0.total_cmp(&a.0));
        telling.extend(own.iter().take(MOST_TERMS).map(|own| own.1));
    }
    telling.sort_unstable();
    telling.dedup();

    let mut found = of_common(x, members, &common, k, worker)?;
    found.extend(telling.into_iter().map(|j| clusters.summary(j, &having[j * k..][..k])));
    Ok(found)
}

/// These columns have fewer zeros than values, so they can be held in full.
fn of_common(
    x: Sparse,
    members: &[Member],
    columns: &[usize],
    k: usize,
    worker: Worker,
) -> Result<Vec<ColumnSummary>> {
    let (n, reader) = (members.len(), &mut CellReader::default());
    let mut values = memory::zeroed::<f64>(n * columns.len())?;
    for (i, member) in members.iter().enumerate() {
        for (j, value) in reader.sparse(x, member.row).iter() {
            if let Ok(at) = columns.binary_search(&j) {
                values[at * n + i] = value;
            }
        }
    }
    worker.map(200.0 * values.len() as f64, 0..columns.len(), |worker, at| {
        let cells =
            members.iter().zip(&values[at * n..]).map(|(own, &value)| own.cell(value)).collect();
        summarise(columns[at], Field::CONTINUOUS, cells, k, worker)
    })
}
