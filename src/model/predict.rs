//! Labels and losses for new rows: check them, replay the transforms, and ask the predictor.

use super::Fitted;
use super::predictor::{NewRows, Ranked};
use crate::data::checks::{check_each, check_within, locate_fault};
use crate::data::holes;
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::kernel::{Kernel, LARGEST_KERNEL_VALUE, largest_allowed};
use crate::numeric::linalg::{Data, Doubles, Matrix, spans, with_rows};
use crate::params::Method;
use crate::transform::curves::Curves;

/// Values of transformed rows, or of residuals, that stay in cache.
const TILE_VALUES: usize = 1 << 16;
/// Multiply-adds that make a task worth handing out.
const TASK_WORK: f64 = 4e6;

impl Fitted {
    pub fn predict(&self, new: NewRows, worker: Worker) -> Result<Vec<u32>> {
        if let Some(threshold) = self.trim_threshold {
            return self.labels_within(new, threshold, worker);
        }
        self.check_form(new, self.method.leans())?;
        let mut labels = memory::zeroed(new.x.shape().0)?;
        if self.transforms.0.is_empty() && self.predictor.notices_bad_values() {
            // The data are read only once, unless that fails.
            let rows = ((TASK_WORK / self.predictor.work(1)) as usize)
                .clamp(64, 1 << 14)
                .next_multiple_of(64);
            let tiles = spans(0..labels.len(), rows).zip(labels.chunks_mut(rows));
            let outcome = worker.for_each(
                self.predictor.work(new.x.shape().0),
                tiles,
                |_, (rows, labels)| {
                    self.predictor.label(NewRows { x: new.x.slice(rows), ..new }, labels)
                },
            );
            outcome.map_err(|error| {
                with_rows!(new.x, x => locate_fault("x", x, largest_allowed(None))).unwrap_or(error)
            })?;
        } else {
            self.for_tiles(new, &mut labels, 1, worker, |new, labels| {
                self.predictor.label(new, labels)
            })?;
        }
        Ok(labels)
    }

    /// The `n` x `k` losses.
    pub fn losses(&self, new: NewRows, worker: Worker) -> Result<Vec<f64>> {
        self.check_form(new, true)?;
        let mut losses = memory::zeroed(new.x.shape().0.saturating_mul(self.k()))?;
        self.for_tiles(new, &mut losses, self.k(), worker, |new, out| {
            self.predictor.losses(new, self.method, out)
        })?;
        require!(losses.iter().all(|loss| loss.is_finite()), Numeric, "losses overflow; rescale x");
        Ok(losses)
    }

    /// Each row's `m` cheapest clusters, cheapest first, with their losses.
    pub fn top(&self, new: NewRows, m: usize, worker: Worker) -> Result<Vec<Ranked>> {
        self.check_top_count(m)?;
        self.check_form(new, true)?;
        let mut top = memory::zeroed::<Ranked>(new.x.shape().0.saturating_mul(m))?;
        self.for_tiles(new, &mut top, m, worker, |new, out| {
            self.predictor.top(new, self.method, m, out)
        })?;
        require!(top.iter().all(|own| own.0.is_finite()), Numeric, "losses overflow; rescale x");
        Ok(top)
    }

    pub fn check_top_count(&self, m: usize) -> Result<()> {
        let k = self.k();
        require!((1..=k).contains(&m), Argument, "m is {m}; it must be from 1 to k = {k}");
        Ok(())
    }

    /// The rows in the coordinates that the model measures in, or that its kernel sees.
    pub fn coordinates(&self, x: Data, worker: Worker) -> Result<Matrix> {
        self.check_form(NewRows { x, diagonal: None }, false)?;
        self.check_values(x, worker)?;
        match self.transforms.before_kernel().apply(x, worker)?.into_doubles()? {
            Doubles::Owned(mapped) => Ok(mapped),
            Doubles::Borrowed(rows) => rows.to_matrix(),
        }
    }

    /// Checks what can be checked without reading the rows.
    pub fn check_form(&self, new: NewRows, needs_distances: bool) -> Result<()> {
        let (d, expected) = (new.x.shape().1, self.d);
        if !self.kernel().is_some_and(Kernel::is_precomputed) {
            require!(
                new.diagonal.is_none(),
                Argument,
                "a diagonal was given, but the model's kernel is not precomputed"
            );
            require!(
                d == expected,
                Shape,
                "x has {d} columns, but the model was fitted on {expected}"
            );
            return Ok(());
        }
        require!(
            d == expected,
            Shape,
            "x has {d} columns; with a precomputed kernel it needs one for each of the {expected} rows of the fit"
        );
        require!(
            new.diagonal.is_some()
                || !needs_distances
                || self.predictor.kernel().is_none()
                || new.x.shape().0 == 0,
            Argument,
            "with a precomputed kernel this needs the diagonal, k(x, x) of each new row; pass it as diagonal=, or attach it to the view of the data"
        );
        let valid = |own: f64| own.abs() <= LARGEST_KERNEL_VALUE;
        check_each(
            "diagonal",
            "row",
            new.diagonal.unwrap_or_default(),
            "finite, and small enough not to overflow",
            valid,
        )
    }

    /// Checks that the model can take these values, and returns the largest size.
    pub fn check_values(&self, x: Data, worker: Worker) -> Result<f64> {
        let limit = largest_allowed(self.kernel());
        let (largest, holes) = with_rows!(x, x => match self.allows_missing {
            true => holes::check_rows(x, limit, self.method == Method::Mixture, worker)?,
            false => (check_within("x", x, limit, worker)?, false),
        });
        require!(
            !holes || self.transforms.find::<Curves>().is_none(),
            NotFinite,
            "{}",
            holes::IN_CURVES
        );
        Ok(largest)
    }

    /// Checks and transforms the rows, and runs `task` on a few at a time, each with `width` places in `out`.
    pub fn for_tiles<T: Send>(
        &self,
        new: NewRows,
        out: &mut [T],
        width: usize,
        worker: Worker,
        task: impl Fn(NewRows, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.check_values(new.x, worker)?;
        let (n, widest) =
            (new.x.shape().0, self.predictor.clusters().centers.d.max(self.d).max(self.k()));
        let rows = (TILE_VALUES / widest).clamp(16, 1024).next_multiple_of(16);
        let tiles = spans(0..n, rows).zip(out.chunks_mut(rows * width));
        let worker = self.kernel().map_or(worker, |kernel| kernel.confine(worker));
        worker.for_each(
            self.transforms.work(n) + self.predictor.work(n),
            tiles,
            |worker, (rows, out)| {
                let mapped =
                    self.transforms.apply(new.x.slice(rows.clone()), worker.alone_if(true))?;
                task(
                    NewRows { x: mapped.data(), diagonal: new.diagonal.map(|own| &own[rows]) },
                    out,
                )
            },
        )
    }
}
