//! A space in which the caller's rules assign the rows or fill empty clusters.
//!
//! It has no subsets and shows no coordinates, so no search takes a short cut around the rules.

use super::refiller::Refiller;
use super::{Partition, Pass, Probe, Space, Ties};
use crate::data::sample::Sample;
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::{Clusters, InnerProduct, Summary};
use crate::methods::centroid::loss::cost;
use crate::numeric::linalg::Matrix;
use crate::params::TieCallback;

pub struct Ruled<'a> {
    pub space: &'a dyn Space,
    pub tie_callback: Option<&'a TieCallback>,
    pub refiller: Option<Refiller<'a>>,
    /// The loss that the caller sees, per unit of cost.
    pub loss_unit: f64,
}

impl InnerProduct for Ruled<'_> {
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        self.space.inner(a, b)
    }

    fn rounding(&self, a: &[f64]) -> f64 {
        self.space.rounding(a)
    }

    fn has_drifted(&self, a: &[f64]) -> bool {
        self.space.has_drifted(a)
    }
}

impl Space for Ruled<'_> {
    fn sample(&self) -> &Sample<'_> {
        self.space.sample()
    }

    fn width(&self) -> usize {
        self.space.width()
    }

    fn work(&self, k: usize) -> f64 {
        self.space.work(k)
    }

    fn probe_work(&self) -> f64 {
        self.space.probe_work()
    }

    fn points(&self, rows: &[usize], worker: Worker) -> Result<Matrix> {
        self.space.points(rows, worker)
    }

    fn probe<'a>(&'a self, points: &Matrix) -> Result<Probe<'a>> {
        self.space.probe(points)
    }

    fn per_row(
        &self,
        clusters: &Clusters,
        labels: &[u32],
        value: fn(f64, f64) -> f64,
        worker: Worker,
    ) -> Result<Vec<f64>> {
        self.space.per_row(clusters, labels, value, worker)
    }

    fn partition(&self, ties: Ties) -> Result<Box<dyn Partition + '_>> {
        let sums = self.space.partition(ties)?;
        Ok(match self.tie_callback {
            Some(callback) => Box::new(RuledPartition { ruled: self, callback, sums }),
            None => sums,
        })
    }

    fn refiller(&self) -> Option<&Refiller<'_>> {
        self.refiller.as_ref()
    }
}

struct RuledPartition<'a> {
    ruled: &'a Ruled<'a>,
    callback: &'a TieCallback,
    /// Holds the labels that the callback chose, and adds up their rows.
    sums: Box<dyn Partition + 'a>,
}

impl RuledPartition<'_> {
    fn ask(&self, clusters: &Clusters, worker: Worker) -> Result<Vec<u32>> {
        let (n, k) = (self.ruled.sample().n, clusters.k());
        let (mut losses, mut labels) = (Matrix::zeros(n, k)?, memory::zeroed::<u32>(n)?);
        for j in 0..k {
            labels.fill(j as u32);
            let costs = self.ruled.per_row(clusters, &labels, cost, worker)?;
            for (losses, cost) in losses.values.chunks_mut(k).zip(costs) {
                losses[j] = self.ruled.loss_unit * cost;
            }
        }
        for (label, losses) in labels.iter_mut().zip(losses.values.chunks(k)) {
            *label = Ties::Lowest.choose(0, losses.iter().copied()).0;
        }
        let status = (self.callback)(losses.rows(), bytemuck::cast_slice_mut(&mut labels));
        require!(status == 0, Callback, "the tie callback returned {status}");
        let Some(row) = labels.iter().position(|&label| label as usize >= k) else {
            return Ok(labels);
        };
        Err(Error::positioned(ErrorKind::Callback, |base| {
            let label = i64::from(labels[row].cast_signed()) + base as i64;
            format!(
                "the tie callback gave row {} the label {label}; it must be from {base} to {}",
                row + base,
                k - 1 + base
            )
        }))
    }
}

impl Partition for RuledPartition<'_> {
    fn pass(&mut self, clusters: &Clusters, pass: Pass, worker: Worker) -> Result<Summary> {
        let clusters = match pass {
            Pass::Held => return self.sums.pass(clusters, pass, worker),
            Pass::Means => &Clusters::without_lean(clusters.centers.clone())?,
            Pass::Leaning => clusters,
        };
        let (labels, sample) = (self.ask(clusters, worker)?, self.ruled.sample());
        let has_moved = |&i: &usize| labels[i] != self.labels()[i] && sample.weight(i) > 0.0;
        let moved = (0..sample.n).filter(has_moved).count() as f64;
        self.sums.impose(&labels)?;
        Ok(Summary { moved, ..self.sums.pass(clusters, Pass::Held, worker)? })
    }

    fn labels(&self) -> &[u32] {
        self.sums.labels()
    }
}
