//! Clusters as the parts of a mixture's density.

use super::frame::{Blur, Frame};
use super::parameters::Mixture;
use super::pass::tile::{Evaluator, TILE, Tile};
use super::settings::Habits;
use super::waiting::Waiting;
use crate::error::{Result, fault};
use crate::exec::{Worker, memory};
use crate::model::clusters::Clusters;
use crate::numeric::linalg::{Data, Matrix, spans};

pub struct Likeliest {
    pub evaluator: Evaluator,
    pub frame: Frame,
    pub habits: Habits,
    pub waiting: Waiting,
    /// The centres among the transformed rows. The indices there are zero.
    pub clusters: Clusters,
}

impl Likeliest {
    pub fn new(evaluator: Evaluator, frame: Frame, habits: Habits) -> Result<Self> {
        let mixture = &evaluator.density.mixture;
        let mut centers = Matrix::zeros(mixture.k(), frame.axes.len())?;
        for (j, cluster) in mixture.clusters.iter().enumerate() {
            let places = frame.expand(cluster.center.as_slice());
            frame.leave(&places, cluster.chances.as_slice(), centers.row_mut(j));
        }
        let clusters = Clusters::without_lean(centers)?;
        Ok(Self { evaluator, frame, habits, waiting: Waiting::default(), clusters })
    }

    /// In the same frame.
    pub fn with_mixture(&self, mixture: Mixture, worker: Worker) -> Result<Self> {
        let evaluator = Evaluator::new(mixture, worker)?;
        let evaluator = evaluator.ok_or_else(|| fault!(Numeric, "the mixture has no density"))?;
        Self::new(evaluator, self.frame.clone(), self.habits.clone())
    }

    pub fn write_labels(&self, x: Data, out: &mut [u32]) -> Result<()> {
        self.for_rows(x, Tile::evaluate, out, 1, |tile, row, out| out[0] = tile.label(row) as u32)
    }

    /// Among the transformed rows.
    pub fn write_log_densities(&self, x: Data, out: &mut [f64]) -> Result<()> {
        self.for_rows(x, Tile::score, out, 1, |tile, row, out| out[0] = tile.log_density(row))
    }

    pub fn labels(&self, x: Data) -> Result<Vec<u32>> {
        let mut labels = memory::zeroed(x.shape().0)?;
        self.write_labels(x, &mut labels).map(|()| labels)
    }

    pub fn log_densities(&self, x: Data) -> Result<Vec<f64>> {
        let mut logs = memory::zeroed(x.shape().0)?;
        self.write_log_densities(x, &mut logs).map(|()| logs)
    }

    pub fn mixture(&self) -> &Mixture {
        &self.evaluator.density.mixture
    }

    /// Gives `put` each row's number in a tile that has `read` it, with its `width` places in `out`.
    pub fn for_rows<'a, T>(
        &'a self,
        x: Data,
        read: fn(&mut Tile<'a>, Data),
        out: &mut [T],
        width: usize,
        put: impl Fn(&mut Tile, usize, &mut [T]),
    ) -> Result<()> {
        let n = x.shape().0;
        let mut tile = Tile::new(&self.evaluator, Some(&self.frame), Blur::NONE, n)?;
        for (rows, out) in spans(0..n, TILE).zip(out.chunks_mut(TILE * width)) {
            read(&mut tile, x.slice(rows));
            out.chunks_mut(width).enumerate().for_each(|(row, out)| put(&mut tile, row, out));
        }
        Ok(())
    }

    /// [`Self::for_rows`] with a value for each row in each cluster.
    pub fn for_pairs<'a, T>(
        &'a self,
        x: Data,
        read: fn(&mut Tile<'a>, Data),
        out: &mut [T],
        value: impl Fn(&Tile, usize, usize) -> T,
    ) -> Result<()> {
        self.for_rows(x, read, out, self.clusters.k(), |tile, row, out| {
            out.iter_mut().enumerate().for_each(|(j, out)| *out = value(tile, row, j));
        })
    }
}
