//! What an updated model remembers of all its rows. Its size depends on the clusters' shape alone.

use super::clusters::Clusters;
use crate::data::bytes::{Reader, Writer};
use crate::error::{Result, require};
use crate::numeric::linalg::Matrix;

#[derive(Clone)]
pub struct History {
    /// Whatever their weight, and with none forgotten.
    pub rows: f64,
    /// For each cluster, after forgetting.
    pub weights: Vec<f64>,
    /// Each cluster's weighted sum of costs, as they were when its rows came.
    pub costs: Vec<f64>,
    /// Absent where clusters are never regrouped.
    pub parts: Option<Parts>,
}

/// Each cluster cut into the same number of finer ones, some perhaps of no weight.
#[derive(Clone)]
pub struct Parts {
    /// A row for each part: its mean, its weight, and its mean squared distance from that mean.
    pub table: Matrix,
    /// The weight that has come since the latest regrouping.
    pub fresh_weight: f64,
    /// The multiply-adds that the next one may spend.
    pub credit: f64,
    /// Whether the latest found nothing better.
    pub settled: bool,
}

impl Parts {
    /// Columns of the table after the mean.
    pub const TOTALS: usize = 2;

    /// Parts to a cluster. Many clusters get fewer, which keeps a large model's size in bounds.
    pub fn per_cluster(k: usize) -> usize {
        (2048 / k).clamp(4, 16)
    }
}

impl History {
    pub fn save(&self, out: &mut Writer) -> Result<()> {
        let parts =
            self.parts.as_ref().map(|own| (&own.table, own.fresh_weight, own.credit, own.settled));
        out.put(&(self.rows, &self.weights, &self.costs, parts))
    }

    pub fn load(reader: &mut Reader) -> Result<Self> {
        let (rows, weights, costs) = (reader.read()?, reader.list()?, reader.list()?);
        let mut parts = None;
        if reader.read()? {
            let (table, (fresh_weight, credit, settled)) = (reader.matrix()?, reader.read()?);
            parts = Some(Parts { table, fresh_weight, credit, settled });
        }
        Ok(Self { rows, weights, costs, parts })
    }

    /// Checks one that was loaded, or that sums have not overflowed.
    pub fn check(&self, clusters: &Clusters) -> Result<()> {
        let (k, d) = (clusters.k(), clusters.centers.d);
        let sizes = |values: &[f64]| values.iter().all(|size| (0.0..f64::INFINITY).contains(size));
        let suits = |Parts { table, fresh_weight, credit, .. }: &Parts| {
            (table.n, table.d) == (k * Parts::per_cluster(k), d + Parts::TOTALS)
                && table.values.chunks(table.d).all(|part| sizes(&part[d..]))
                && sizes(&[*fresh_weight, *credit])
        };
        require!(
            (self.weights.len(), self.costs.len()) == (k, k)
                && [&[self.rows][..], &self.weights, &self.costs].into_iter().all(sizes)
                && self.parts.as_ref().is_none_or(suits),
            Format,
            "its summary of the rows seen is out of range, or does not suit its clusters"
        );
        Ok(())
    }
}
