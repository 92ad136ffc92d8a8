//! The memory that a fit needs, and what more it may do with any that is left.

use super::settings::Settings;
use super::solver::lbfgs;
use super::solver::problem::Problem;
use super::space::subset::MOST_GATHERED;
use super::space::{coordinates, features};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::exec::memory::matrix_bytes;
use crate::kernel::Kernel;
use crate::methods::{Input, Memory};
use crate::numeric::linalg::Data;
use crate::params::{Common, RadiusRule};

pub struct Needs {
    /// Bytes that all runs share.
    shared: f64,
    per_run: f64,
    /// Doubles in a vector of the space.
    width: usize,
    /// Multiply-adds in a pass.
    work: f64,
    has_gram: bool,
}

/// What the spare memory allows a search.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub runs_at_once: usize,
    /// On every rank.
    pub samples: bool,
}

impl Needs {
    pub fn new(settings: &Settings, common: &Common, x: Data, sample: &Sample) -> Self {
        let ((n, d), k) = (x.shape(), settings.k);
        let columns = common.width(d, sample.total_rows);
        // The best labels so far and the losses that are reported.
        let mut shared = 12.0 * n as f64;
        if settings.calls_back && !matches!(x, Data::Double(_)) {
            shared += matrix_bytes(n, d);
        }
        if common.options.tie_callback.is_some() {
            shared += matrix_bytes(n, k + 2);
        }
        let d = if x.sparse().is_some() && common.n_components > 0 { columns } else { d };
        let exact = common.kernel.filter(|_| common.has_exact_kernel());
        if let Some(Kernel::Linear) = exact {
            // The weights on the rows, and the rows in standard units with their factor.
            shared += matrix_bytes(n, 2 * k + 2 * d + 2) + 8.0 * matrix_bytes(d.min(n) + 8, d);
        }
        let sparse = x.sparse().filter(|_| common.n_components == 0);
        let shape = coordinates::Shape {
            sparse: sparse.is_some(),
            holes: common.allows_missing,
            trimmed: settings.trim > 0.0,
        };
        let (width, pass, work) = match exact {
            None | Some(Kernel::Linear) => (
                columns,
                coordinates::bytes_per_run(n, columns, k, shape),
                sparse.map_or(coordinates::work(n, columns, k), |x| {
                    coordinates::sparse_work(n, x.stored(), d, k)
                }),
            ),
            Some(kernel) => {
                let gram_and_points = if kernel.is_precomputed() { 2 } else { n + 2 * d };
                shared += matrix_bytes(n, gram_and_points + 40);
                let trimming = if shape.trimmed { 64.0 * n as f64 } else { 0.0 };
                (2 * n, features::bytes_per_run(n, k) + trimming, matrix_bytes(n, n))
            }
        };

        if settings.radius_rule != RadiusRule::Fixed {
            // Each row's two lowest costs, and the clusters of each radius.
            shared += matrix_bytes(n, 2) + 20.0 * matrix_bytes(k, width);
        }
        // Copies of the k centres: in the solver's states and sums, and in its history.
        let copies = 16 + if settings.method.leans() { lbfgs::COPIES } else { 0 };
        let per_run = pass + 12.0 * n as f64 + matrix_bytes(k, width + 8) * copies as f64;
        Self { shared, per_run, width, work, has_gram: common.has_exact_kernel() }
    }

    pub fn least(&self) -> Memory {
        let remedy = match self.has_gram {
            true => {
                "set n_landmarks (256, say) to use a low-rank factor instead of the whole Gram matrix, or raise max_memory"
            }
            false => "raise max_memory or fit fewer rows",
        };
        Memory { bytes: self.shared + self.per_run, remedy }
    }

    pub fn allowance(
        &self,
        settings: &Settings,
        input: &Input,
        x: Data,
        worker: Worker,
    ) -> Result<Allowance> {
        let (n, threads) = (input.sample.n, worker.threads());
        // Half the rows at most, what it takes to draw them, and the lists of single rows' moves.
        let mut samples = (n / 2 * self.width * x.cell_bytes()) as f64 + 40.0 * n as f64;
        if coordinates::bounds_prove_little(settings.k, self.width) {
            // New lists beside the old, and the rows in the order of their clusters.
            samples += 24.0 * n as f64;
        }
        if worker.is_distributed() {
            // A gathered sample, with the labels, bounds and weights of its rows.
            let rows = (input.sample.total_rows / 2).min(MOST_GATHERED / self.width);
            samples += matrix_bytes(rows, self.width + 12);
        }
        let mut cramped = [f64::from(u8::from(samples > input.spare_bytes))];
        if settings.samples {
            worker.sum(&mut cramped)?;
        }
        let on_caller = worker.is_distributed() || settings.calls_back;
        let several = settings.n_init > 1 || settings.n_refine != Some(0);
        let side_by_side = several
            && !on_caller
            && threads > 1
            && self.work < Problem::LARGE_PASS
            && self.per_run * (threads - 1) as f64 <= input.spare_bytes
            && worker.reserve(self.shared + self.per_run * threads as f64).is_ok();
        let runs_at_once = if side_by_side { threads } else { 1 };
        Ok(Allowance { runs_at_once, samples: settings.samples && cramped == [0.0] })
    }
}
