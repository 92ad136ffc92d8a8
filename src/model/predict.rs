//! Labels and losses for new rows: check them, replay the transforms, and ask the predictor.

use super::Fitted;
use super::directions::{COST_WITHOUT_DIRECTION, without_direction};
use super::predictor::{NewRows, Ranked};
use crate::data::checks::{check_each, check_within, locate_fault};
use crate::data::holes;
use crate::data::sparse::check_sparse_values;
use crate::data::trim::OUTLIER;
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::kernel::{Kernel, LARGEST_KERNEL_VALUE, largest_allowed};
use crate::numeric::linalg::{Data, Doubles, Matrix, needs_dense, spans, with_rows};
use crate::params::Method;
use crate::transform::components::Components;
use crate::transform::curves::Curves;
use crate::transform::lens::Lens;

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
        if self.transforms.0.is_empty()
            && self.predictor.notices_bad_values()
            && new.x.sparse().is_none()
        {
            // The data are read only once, unless that fails.
            // Each task sets up its working space, so many rows go in larger ones.
            let rows = ((TASK_WORK / self.predictor.work(1)) as usize)
                .clamp((labels.len() / 64).clamp(64, 512), 1 << 14)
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
            let label = |new: NewRows, labels: &mut [u32]| self.predictor.label(new, labels);
            self.for_directions(new, &mut labels, 1, worker, label, |own| own.fill(OUTLIER))?;
        }
        Ok(labels)
    }

    /// The `n` x `k` losses.
    pub fn losses(&self, new: NewRows, worker: Worker) -> Result<Vec<f64>> {
        self.check_form(new, true)?;
        let mut losses = memory::zeroed(new.x.shape().0.saturating_mul(self.k()))?;
        let task = |new: NewRows, out: &mut [f64]| self.predictor.losses(new, self.method, out);
        let blank = COST_WITHOUT_DIRECTION * self.method.loss_unit();
        self.for_directions(new, &mut losses, self.k(), worker, task, |own| own.fill(blank))?;
        require!(losses.iter().all(|loss| loss.is_finite()), Numeric, "losses overflow; rescale x");
        Ok(losses)
    }

    /// Each row's `m` cheapest clusters, cheapest first, with their losses.
    pub fn top(&self, new: NewRows, m: usize, worker: Worker) -> Result<Vec<Ranked>> {
        self.top_from(new, m, 0, worker)
    }

    /// [`Self::top`], where a row without a direction gets the labels from `first` on.
    pub(super) fn top_from(
        &self,
        new: NewRows,
        m: usize,
        first: u32,
        worker: Worker,
    ) -> Result<Vec<Ranked>> {
        self.check_top_count(m)?;
        self.check_form(new, true)?;
        let mut top = memory::zeroed::<Ranked>(new.x.shape().0.saturating_mul(m))?;
        let task = |new: NewRows, out: &mut [Ranked]| self.predictor.top(new, self.method, m, out);
        let blank = COST_WITHOUT_DIRECTION * self.method.loss_unit();
        self.for_directions(new, &mut top, m, worker, task, |own| {
            own.iter_mut().zip(first..=OUTLIER).for_each(|(place, label)| *place = (blank, label))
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

    fn takes_empty_rows(&self) -> bool {
        self.method == Method::Mixture || self.transforms.find::<Lens>().is_some()
    }

    /// Checks that the model can take these values, and returns the largest size.
    pub fn check_values(&self, x: Data, worker: Worker) -> Result<f64> {
        let limit = largest_allowed(self.kernel());
        if let Data::Sparse(x) = x {
            let is_centroid = self.method != Method::Mixture && self.kernel().is_none();
            if !is_centroid && self.transforms.find::<Components>().is_none() {
                return Err(needs_dense("this model reads rows in full; fit it with n_components"));
            }
            return check_sparse_values(x, limit, worker);
        }
        let (largest, holes) = with_rows!(x, x => match self.allows_missing {
            true => holes::check_rows(x, limit, self.takes_empty_rows(), worker)?,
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
        self.for_directions(new, out, width, worker, task, |_| ())
    }

    /// [`Self::for_tiles`], after which `blank` gets the places of each row that has no direction.
    pub fn for_directions<T: Send>(
        &self,
        new: NewRows,
        out: &mut [T],
        width: usize,
        worker: Worker,
        task: impl Fn(NewRows, &mut [T]) -> Result<()> + Sync,
        blank: impl Fn(&mut [T]) + Sync,
    ) -> Result<()> {
        /// Sparse rows stay in their arrays, so more of them fit.
        const SPARSE_ROWS: usize = 256;
        self.check_values(new.x, worker)?;
        let (n, widest) =
            (new.x.shape().0, self.predictor.clusters().centers.d.max(self.d).max(self.k()));
        let rows = (TILE_VALUES / widest).clamp(16, 1024).next_multiple_of(16);
        let rows = if new.x.sparse().is_some() { SPARSE_ROWS } else { rows };
        let tiles = spans(0..n, rows).zip(out.chunks_mut(rows * width));
        let worker = self.kernel().map_or(worker, |kernel| kernel.confine(worker));
        worker.for_each(
            self.transforms.work(n) + self.predictor.work(n),
            tiles,
            |worker, (rows, out)| {
                let x = new.x.slice(rows.clone());
                let mapped = self.transforms.apply(x, worker.alone_if(true))?;
                task(
                    NewRows { x: mapped.data(), diagonal: new.diagonal.map(|own| &own[rows]) },
                    out,
                )?;
                if self.spherical {
                    without_direction(&self.transforms, x, mapped.data())
                        .for_each(|row| blank(&mut out[row * width..][..width]));
                }
                Ok(())
            },
        )
    }
}
