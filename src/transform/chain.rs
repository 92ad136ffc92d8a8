//! Transforms in a row, and rows on their way through them.

use std::any::Any;
use std::sync::Arc;

use super::Transform;
use super::scaling::Scaling;
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::Kernel;
use crate::numeric::linalg::{Data, Doubles, Matrix, Rows, SparseRows, spans};

/// The caller's rows, read in place until a transform needs others.
pub enum Mapped<'a> {
    Borrowed(Data<'a>),
    Owned(Matrix),
    Sparse(SparseRows<'a>),
}

impl<'a> Mapped<'a> {
    pub fn data(&self) -> Data<'_> {
        match self {
            Self::Borrowed(data) => *data,
            Self::Owned(matrix) => Data::Double(matrix.rows()),
            Self::Sparse(rows) => Data::Sparse(rows.rows()),
        }
    }

    pub fn into_doubles(self) -> Result<Doubles<'a>> {
        match self {
            Self::Borrowed(data) => Doubles::new(data),
            Self::Owned(matrix) => Ok(Doubles::Owned(matrix)),
            Self::Sparse(_) => self.data().to_matrix().map(Doubles::Owned),
        }
    }

    /// Through one more transform, for any number of rows.
    pub fn through(self, transform: &dyn Transform, worker: Worker) -> Result<Self> {
        /// Rows to a task, which stay in cache while they are converted and mapped.
        const TILE: usize = 256;
        match self {
            Self::Sparse(x) => return transform.map_sparse(x, worker),
            Self::Borrowed(Data::Sparse(x)) => {
                return transform.map_sparse(x.pick(0..x.shape().0)?, worker);
            }
            _ => {}
        }
        let (x, width) = (self.data(), transform.width());
        let mut mapped = Matrix::zeros(x.shape().0, width)?;
        let tiles = spans(0..mapped.n, TILE).zip(mapped.values.chunks_mut(TILE * width));
        let worker = transform.kernel().map_or(worker, |kernel| kernel.confine(worker));
        worker.for_each(transform.work(mapped.n), tiles, |_, (rows, out)| {
            transform.map_into(Doubles::new(x.slice(rows))?.rows(), out)
        })?;
        Ok(Self::Owned(mapped))
    }
}

#[derive(Clone, Default)]
pub struct Transforms(pub Vec<Arc<dyn Transform>>);

impl Transforms {
    /// Only this one, if there is one.
    pub fn only(transform: Option<impl Transform>) -> Self {
        Self(Vec::from_iter(transform.map(|transform| Arc::new(transform) as Arc<dyn Transform>)))
    }

    /// Keeps a transform that was learned from `x`, and applies it.
    pub fn push<'a>(
        &mut self,
        transform: impl Transform,
        x: Mapped<'a>,
        worker: Worker,
    ) -> Result<Mapped<'a>> {
        let mapped = x.through(&transform, worker)?;
        self.0.push(Arc::new(transform));
        Ok(mapped)
    }

    pub fn find<T: Transform>(&self) -> Option<&T> {
        self.0.iter().find_map(|transform| (&**transform as &dyn Any).downcast_ref())
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        self.0.iter().find_map(|transform| transform.kernel())
    }

    /// Whether they do no more than scale each column.
    pub fn keep_columns(&self) -> bool {
        self.0.len() == usize::from(self.find::<Scaling>().is_some())
    }

    /// Those before any kernel's.
    pub fn before_kernel(&self) -> Self {
        Self(self.0.iter().take_while(|transform| transform.kernel().is_none()).cloned().collect())
    }

    /// The columns of a mapped row that had `d`.
    pub fn width(&self, d: usize) -> usize {
        self.0.last().map_or(d, |last| last.width())
    }

    pub fn work(&self, n: usize) -> f64 {
        self.0.iter().map(|transform| transform.work(n)).sum()
    }

    /// Maps checked rows.
    pub fn apply<'a>(&self, x: Data<'a>, worker: Worker) -> Result<Mapped<'a>> {
        self.0.iter().try_fold(Mapped::Borrowed(x), |x, transform| x.through(&**transform, worker))
    }

    /// What to add to the log density of each of a few mapped rows to have it in the caller's units.
    pub fn log_jacobians(&self, x: Data) -> Result<Vec<f64>> {
        if let Data::Sparse(x) = x {
            // Whatever takes sparse rows stretches them all alike.
            let origin = Matrix::zeros(1, x.shape().1)?;
            return Ok(self.log_jacobians(origin.rows().into())?.repeat(x.shape().0));
        }
        let (mut x, mut logs) = (Doubles::new(x)?, vec![0.0; x.shape().0]);
        for (step, transform) in (1..).zip(&self.0) {
            transform.add_log_jacobians(x.rows(), &mut logs);
            if step < self.0.len() {
                x = Doubles::Owned(transform.map(x.rows())?);
            }
        }
        Ok(logs)
    }

    /// Maps a few points on this thread.
    pub fn map(&self, points: Rows) -> Result<Matrix> {
        self.0
            .iter()
            .try_fold(points.to_matrix()?, |points, transform| transform.map(points.rows()))
    }

    /// Undoes [`Self::unmap`].
    pub fn map_centers(&self, centers: Rows) -> Result<Matrix> {
        self.0
            .iter()
            .try_fold(centers.to_matrix()?, |own, transform| transform.map_centers(own.rows()))
    }

    pub fn map_directions(&self, directions: Rows) -> Result<Matrix> {
        let step = |directions: Matrix, transform: &Arc<dyn Transform>| {
            transform.map_directions(directions.rows())
        };
        self.0.iter().try_fold(directions.to_matrix()?, step)
    }

    /// Mapped points as the caller sees them.
    pub fn unmap(&self, points: &Matrix) -> Result<Matrix> {
        self.reversed()
            .try_fold(points.rows().to_matrix()?, |points, transform| transform.unmap(&points))
    }

    pub fn unmap_directions(&self, directions: &Matrix) -> Result<Matrix> {
        let step =
            |directions: Matrix, transform: &dyn Transform| transform.unmap_directions(&directions);
        self.reversed().try_fold(directions.rows().to_matrix()?, step)
    }

    /// Last first. A kernel's features have no way back to the columns, so it ends there.
    fn reversed(&self) -> impl Iterator<Item = &dyn Transform> {
        let kernel = self.0.iter().rposition(|transform| transform.kernel().is_some());
        self.0[kernel.unwrap_or(0)..].iter().rev().map(|transform| &**transform)
    }

    /// Whether a direction is within rounding of losing its length on the way.
    pub fn annihilates(&self, direction: &[f64]) -> Result<bool> {
        let mut direction = direction.to_vec();
        for transform in &self.0 {
            let mapped = transform.map_directions(Rows::new(&direction, direction.len()))?.values;
            if transform.annihilates(&direction, &mapped) {
                return Ok(true);
            }
            direction = mapped;
        }
        Ok(false)
    }
}
