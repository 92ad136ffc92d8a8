//! Labels and losses for new rows.

use super::{Embedding, Model};
use crate::error::{Result, require};
use crate::geometry::Geometry;
use crate::input::{
    LARGEST_VALUE, check_each, check_small, check_values, check_within, locate_fault,
};
use crate::kernel::{Kernel, LARGEST_KERNEL_VALUE};
use crate::matrix::{Data, Doubles, Matrix, Rows, dot, with_rows};
use crate::memory;
use crate::simd::Isa;
use crate::simd::residuals::{Packed, measure};
use crate::space::coordinates::{self, Assigner};
use crate::space::{Ties, cost};
use crate::team::Worker;

/// New rows. With a precomputed kernel they are kernel values against the rows of the fit, and
/// `diagonal` has each one's value with itself.
#[derive(Clone, Copy)]
pub struct NewRows<'a> {
    pub x: Data<'a>,
    pub diagonal: Option<&'a [f64]>,
}

impl Model {
    pub fn predict(&self, new: NewRows, worker: Worker) -> Result<Vec<u32>> {
        let (n, k) = (new.x.shape().0, self.clusters.k());
        self.check_form(new, self.method.leans())?;
        let mut labels = memory::zeroed(n)?;
        if let Embedding::Exact(_) = self.embedding {
            self.for_residuals(new, &mut labels, 1, worker, |residuals, label| {
                let costs = residuals
                    .iter()
                    .map(|&[square, p]| if self.method.leans() { cost(square, p) } else { square });
                label[0] = Ties::Lowest.choose(0, costs).0;
            })?;
            return Ok(labels);
        }
        let (centers, indices) =
            (&self.clusters.centers, self.method.leans().then_some(&self.clusters.indices));
        let assigner = Assigner::new(
            Isa::current(),
            centers,
            indices,
            &self.outcome.cluster_weights(),
            Ties::Lowest,
        )?;
        if self.geometry.is_euclidean() && self.kernel().is_none() {
            // A bad value cannot pass the screen, so the data need not be read twice.
            let rows =
                ((1 << 22) / ((self.d + 4) * (k + 12))).clamp(64, 1 << 14).next_multiple_of(64);
            let outcome = worker.for_each(
                self.work(n),
                labels.chunks_mut(rows).enumerate(),
                |_, (tile, labels)| {
                    let x = new.x.slice(tile * rows..tile * rows + labels.len());
                    with_rows!(x, x => assigner.label(x, labels, &mut assigner.scratch(x.d)?))
                },
            );
            outcome.map_err(|error| {
                with_rows!(new.x, x => locate_fault("x", x, LARGEST_VALUE)).unwrap_or(error)
            })?;
        } else {
            self.for_tiles(new, &mut labels, 1, worker, |new, labels| {
                let points = self.embed(new.x)?;
                assigner.label(points.rows(), labels, &mut assigner.scratch(centers.d)?)
            })?;
        }
        Ok(labels)
    }

    /// The `n` x `k` losses.
    pub fn losses(&self, new: NewRows, worker: Worker) -> Result<Vec<f64>> {
        let (k, unit) = (self.clusters.k(), self.method.loss_unit());
        self.check_form(new, true)?;
        let mut losses = memory::zeroed(new.x.shape().0.saturating_mul(k))?;
        self.for_residuals(new, &mut losses, k, worker, |residuals, losses| {
            losses
                .iter_mut()
                .zip(residuals)
                .for_each(|(loss, &[square, p])| *loss = unit * cost(square, p));
        })?;
        require!(losses.iter().all(|loss| loss.is_finite()), NUMERIC, "losses overflow; rescale x");
        Ok(losses)
    }

    /// Checks what can be checked without reading the rows.
    pub fn check_form(&self, new: NewRows, needs_distances: bool) -> Result<()> {
        let (d, expected) = (new.x.shape().1, self.d);
        if !self.kernel().is_some_and(Kernel::is_precomputed) {
            require!(
                new.diagonal.is_none(),
                ARGUMENT,
                "a diagonal was given, but the model's kernel is not precomputed"
            );
            require!(
                d == expected,
                SHAPE,
                "x has {d} columns, but the model was fitted on {expected}"
            );
            return Ok(());
        }
        require!(
            d == expected,
            SHAPE,
            "x has {d} columns; with a precomputed kernel it needs one for each of the {expected} rows of the fit"
        );
        require!(
            new.diagonal.is_some() || !needs_distances || self.landmarks().is_some(),
            ARGUMENT,
            "with a precomputed kernel this needs the diagonal, k(x, x) of each new row (geomexp_predict_precomputed, geomexp_predict_losses_precomputed)"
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

    /// Gives `visit` each row's `[d^2, p]` against every cluster, and its `width` places in `out`.
    pub fn for_residuals<T: Send>(
        &self,
        new: NewRows,
        out: &mut [T],
        width: usize,
        worker: Worker,
        visit: impl Fn(&[[f64; 2]], &mut [T]) + Sync,
    ) -> Result<()> {
        let k = self.clusters.k();
        if let Embedding::Exact(exact) = &self.embedding {
            return self.for_tiles(new, out, width, worker, |new, out| {
                let (points, basis) = (self.embed(new.x)?, &exact.basis);
                let x = points.rows();
                let residuals = if basis.kernel.is_precomputed() {
                    exact.residuals(x, new.diagonal)?
                } else {
                    let mut values = Matrix::zeros(x.n, basis.len())?;
                    basis.fill(x, 0..basis.len(), &mut values.values, basis.len())?;
                    let team = crate::team::Team::new(1, None, None);
                    exact
                        .residuals(values.rows(), Some(&basis.kernel.diagonal(x, team.caller())?))?
                };
                residuals
                    .chunks(k)
                    .zip(out.chunks_mut(width))
                    .for_each(|(residuals, out)| visit(residuals, out));
                Ok(())
            });
        }
        let packed = Packed::new(&self.clusters.centers, Some(&self.clusters.indices))?;
        self.for_tiles(new, out, width, worker, |new, out| {
            let (points, mut residuals) = (self.embed(new.x)?, memory::zeroed::<[f64; 2]>(k)?);
            for (i, out) in out.chunks_mut(width).enumerate() {
                measure(Isa::current(), points.rows(), &packed, |j| (i, j), &mut residuals);
                require!(
                    residuals.iter().all(|pair| pair[0].is_finite()),
                    NUMERIC,
                    "squared distances overflow; rescale x"
                );
                visit(&residuals, out);
            }
            Ok(())
        })
    }

    /// Checks the rows, and runs `task` on a few at a time with their part of `out`.
    fn for_tiles<T: Send>(
        &self,
        new: NewRows,
        out: &mut [T],
        width: usize,
        worker: Worker,
        task: impl Fn(NewRows, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let limit = if self.kernel().is_some_and(Kernel::is_precomputed) {
            LARGEST_KERNEL_VALUE
        } else {
            LARGEST_VALUE
        };
        with_rows!(new.x, x => check_within("x", x, limit, worker)?);
        let rows =
            ((1 << 16) / self.clusters.centers.d.max(self.d)).clamp(16, 1024).next_multiple_of(16);
        let worker = self.kernel().map_or(worker, |kernel| kernel.confine(worker));
        worker.for_each(
            self.work(new.x.shape().0),
            out.chunks_mut(rows * width).enumerate(),
            |_, (tile, out)| {
                let rows = tile * rows..tile * rows + out.len() / width;
                task(
                    NewRows {
                        x: new.x.slice(rows.clone()),
                        diagonal: new.diagonal.map(|own| &own[rows]),
                    },
                    out,
                )
            },
        )
    }

    /// A few checked rows through the geometry and any landmarks.
    pub fn embed<'a>(&self, x: Data<'a>) -> Result<Doubles<'a>> {
        let mapped = match self.geometry {
            Geometry::Euclidean => Doubles::new(x)?,
            _ => Doubles::Owned(with_rows!(x, x => self.geometry.map(x)?)),
        };
        if !self.geometry.is_euclidean() {
            require!(
                locate_fault("x", mapped.rows(), LARGEST_VALUE).is_none(),
                NUMERIC,
                "sums of squares overflow once x is in the geometry's coordinates; rescale x"
            );
        }
        match self.landmarks() {
            Some(landmarks) => landmarks.features(mapped.rows()).map(Doubles::Owned),
            None => Ok(mapped),
        }
    }

    fn work(&self, n: usize) -> f64 {
        let assigning = coordinates::work(n, self.clusters.centers.d, self.clusters.k());
        match &self.embedding {
            Embedding::Coordinates => assigning,
            Embedding::Landmarks(landmarks) => assigning + landmarks.work(n),
            Embedding::Exact(exact) => assigning + exact.basis.work(n),
        }
    }
}

/// The expectile loss of each row about one centre and index.
pub fn expectile_loss(
    x: Rows,
    center: Rows,
    index: Rows,
    geometry: &Geometry,
    worker: Worker,
) -> Result<Vec<f64>> {
    check_values("x", x, worker)?;
    check_small("center", center)?;
    check_small("index", index)?;
    let clusters =
        crate::space::Clusters { centers: geometry.map(center)?, indices: geometry.map(index)? };
    check_small("center, once in the geometry's coordinates,", clusters.centers.rows())?;
    let norm = dot(&clusters.indices.values, &clusters.indices.values).sqrt();
    require!(norm < 1.0, ARGUMENT, "index has norm {norm:?}; it must be below 1");
    let mapped = geometry.view(Data::Double(x), worker)?;
    let space = coordinates::Coordinates::new(mapped.rows(), crate::sample::Sample::plain(x.n));
    crate::space::Space::per_row(
        &space,
        &clusters,
        &memory::zeroed(x.n)?,
        |square, p| cost(square, p) / 2.0,
        worker,
    )
}
