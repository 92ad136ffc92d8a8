//! Which of a row's cells make it strange.

use super::ordinary::{counterparts, strangeness};
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::kernel::Kernel;
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::{Data, Matrix, Rows, scale, spans};
use crate::params::Method;
use crate::transform::curves::Curves;

/// Of more columns, only those that lie farthest from the cluster's means are tried.
const MOST_SUSPECTS: usize = 64;
/// Rows to a task.
const TILE: usize = 16;

impl Fitted {
    /// `n` x `d`: how much less strange a row is with each cell put right, as a share of the row's sum.
    pub fn blame(&self, new: NewRows, worker: Worker) -> Result<Vec<f64>> {
        require!(
            !self.kernel().is_some_and(Kernel::is_precomputed),
            Unsupported,
            "with a precomputed kernel there are no columns to blame"
        );
        let ((n, d), scores) = (new.x.shape(), strangeness(self, new, None, worker)?);
        let (usual, mut blame) = (counterparts(self, new.x, worker)?, memory::zeroed(n * d)?);
        let spreads = self.outcome.stored.get("cluster_sds").map(|own| &own.values);
        let spread = |j: usize| {
            spreads.map_or(1.0, |own| own[j..].iter().step_by(d).map(|sd| sd.max(0.0)).sum())
        };
        let spreads = Vec::from_iter((0..d).map(spread));
        // A mixture knows what each cell should be, given the others.
        let infers = self.method == Method::Mixture && self.transforms.find::<Curves>().is_none();
        let model = Self { allows_missing: self.allows_missing || infers, ..self.clone() };

        let work =
            d.min(MOST_SUSPECTS) as f64 * (self.transforms.work(n) + self.predictor.work(4 * n));
        let tiles = spans(0..n, TILE).zip(blame.chunks_mut(TILE * d));
        let worker = self.kernel().map_or(worker, |kernel| kernel.confine(worker));
        worker.for_each(work, tiles, |worker, (rows, blame)| {
            let (mut row, mut cells, mut places) = (vec![0.0; d], Vec::new(), Vec::new());
            for i in rows.clone() {
                new.x.copy_row(i, &mut row);
                for j in suspects(&row, usual.row(i), &spreads) {
                    cells.extend(&row);
                    cells[places.len() * d + j] = if infers { f64::NAN } else { usual.row(i)[j] };
                    places.push((i, j));
                }
            }
            let (mut mended, worker) =
                (Matrix { values: cells, n: places.len(), d }, worker.alone_if(true));
            if infers {
                let filled = model.filled(Data::Double(mended.rows()), worker)?;
                (0..)
                    .zip(&places)
                    .for_each(|(at, &(_, j))| mended.row_mut(at)[j] = filled.row(at)[j]);
            }
            let mended = NewRows { x: Data::Double(Rows::new(&mended.values, d)), diagonal: None };
            for (&(i, j), score) in places.iter().zip(strangeness(&model, mended, None, worker)?) {
                blame[(i - rows.start) * d + j] = (scores[i] - score).max(0.0);
            }
            for row in blame.chunks_mut(d) {
                scale(row, row.iter().sum::<f64>().max(f64::MIN_POSITIVE).recip());
            }
            Ok(())
        })?;
        Ok(blame)
    }
}

fn suspects(row: &[f64], usual: &[f64], spreads: &[f64]) -> Vec<usize> {
    let mut columns = Vec::from_iter((0..row.len()).filter(|&j| !row[j].is_nan()));
    if columns.len() > MOST_SUSPECTS {
        let distance = |&j: &usize| (row[j] - usual[j]).abs() / spreads[j].max(f64::MIN_POSITIVE);
        columns.select_nth_unstable_by(MOST_SUSPECTS, |a, b| distance(b).total_cmp(&distance(a)));
        columns.truncate(MOST_SUSPECTS);
    }
    columns
}
