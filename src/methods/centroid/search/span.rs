//! With far more columns than rows, the search runs in the rows' own span, where centres and
//! indices lie, and only its result is taken back to the columns.

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::solver::indexing::Indexing;
use crate::methods::centroid::solver::problem::Problem;
use crate::methods::centroid::space::coordinates::work;
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Cholesky, Data, Matrix, add_scaled, dot, scale, spans, with_rows};

/// Columns for each row, from which passes in the span are enough cheaper.
const WIDE: usize = 4;
/// The factorisation takes the cube of the rows.
const MOST_ROWS: usize = 2048;
/// Columns multiplied at a time.
const BLOCK: usize = 256;
/// Of the largest squared length: what a Gram matrix resolves.
const RESOLVED: f64 = 1e-13;
/// The span is trusted if it leaves each row this far, in units of that, from every other.
const CLEARLY: f64 = 1e6;

pub struct Span<'a> {
    x: Data<'a>,
    /// Those of positive weight. The first is the origin.
    rows: Vec<usize>,
    factor: Cholesky,
    /// Of those rows, in an orthonormal basis.
    pub coordinates: Matrix,
    pub weights: Option<Vec<f64>>,
}

impl<'a> Span<'a> {
    /// None unless it pays and tells the rows apart.
    pub fn of(problem: &Problem<'a>, worker: Worker) -> Result<Option<Self>> {
        let Problem { space, settings, indexing, .. } = *problem;
        let free = matches!(indexing, Indexing::BestResponse) && !settings.start.is_given();
        // The span has its origin on a row, and a sphere has its own.
        let suits = free && !settings.spherical && !settings.published && !worker.is_distributed();
        let Some(x) = space.coordinates().filter(|x| suits && x.shape().1 >= WIDE) else {
            return Ok(None);
        };
        let (sample, d) = (space.sample(), x.shape().1);
        let weighty = (0..sample.n).filter(|&row| sample.weight(row) > 0.0);
        let rows = Vec::from_iter(weighty.take(MOST_ROWS + 1));
        let n = rows.len();
        let passes = if settings.method.leans() { 100.0 } else { 10.0 };
        let pays = (n * n * d) as f64 <= passes * work(n, d, settings.k);
        // The Gram matrix, its factor and the coordinates, well within the limit.
        let fits = 100.0 * (n * n) as f64 <= settings.max_memory;
        if n > MOST_ROWS || WIDE * n > d || n <= settings.k || !pays || !fits {
            return Ok(None);
        }
        let gram = gram(x, &rows, worker)?;
        let floor = RESOLVED * (0..n).map(|i| gram.row(i)[i]).fold(0.0, f64::max);
        let factor = Cholesky::new(n, |i, j| gram.row(i)[j], n, floor, worker)?;
        let gap = |i: usize, j: usize| gram.row(i)[i] + gram.row(j)[j] - 2.0 * gram.row(i)[j];
        let unclear = |i: usize| (0..i).any(|j| gap(i, j) <= CLEARLY * floor);
        // Repeated rows are unclear too, and harmless while they are few.
        let clear = n - (0..n).filter(|&i| unclear(i)).count();
        if clear <= settings.k || 2 * clear < n {
            return Ok(None);
        }
        let rank = factor.pivots.len();
        let mut coordinates = Matrix::zeros(n, rank)?;
        for s in 0..rank {
            (0..n).for_each(|i| coordinates.row_mut(i)[s] = factor.factor.row(s)[i]);
        }
        let weights = sample.weights.map(|all| rows.iter().map(|&row| all[row]).collect());
        Ok(Some(Self { x, rows, factor, coordinates, weights }))
    }

    pub fn sample(&self, worker: Worker) -> Result<Sample<'_>> {
        Sample::new(self.rows.len(), self.weights.as_deref(), worker)
    }

    /// Clusters of the span, in the columns.
    pub fn lift(&self, clusters: &Clusters, worker: Worker) -> Result<Clusters> {
        let (k, d) = (clusters.k(), self.x.shape().1);
        let Cholesky { factor, pivots, .. } = &self.factor;
        // Each vector as a combination of the pivots, whose coordinates form a triangle.
        let mut mix = Matrix::zeros(2 * k, self.rows.len())?;
        let vectors =
            [&clusters.centers, &clusters.indices].map(|all| all.values.chunks(pivots.len()));
        for (at, vector) in vectors.into_iter().flatten().enumerate() {
            for (s, &pivot) in pivots.iter().enumerate().rev() {
                mix.row_mut(at)[pivot] =
                    (vector[s] - dot(factor.row(s), mix.row(at))) / factor.row(s)[pivot];
            }
        }
        let mut lifted = Clusters::without_lean(Matrix::zeros(k, d)?)?;
        for columns in spans(0..d, BLOCK) {
            worker.check()?;
            let part = product(
                mix.rows().view(),
                block(self.x, &self.rows, columns.clone())?.rows().view(),
            )?;
            for j in 0..k {
                lifted.centers.row_mut(j)[columns.clone()].copy_from_slice(part.row(j));
                lifted.indices.row_mut(j)[columns.clone()].copy_from_slice(part.row(k + j));
            }
        }
        let origin = self.x.select(self.rows[..1].iter().copied())?;
        for j in 0..k {
            add_scaled(lifted.centers.row_mut(j), 1.0, origin.row(0));
            let (wanted, index) = (clusters.indices.row(j), lifted.indices.row_mut(j));
            let square = dot(index, index);
            scale(index, if square > 0.0 { (dot(wanted, wanted) / square).sqrt() } else { 0.0 });
        }
        Ok(lifted)
    }
}

/// Some columns of some rows, less the first of those.
fn block(x: Data, rows: &[usize], columns: std::ops::Range<usize>) -> Result<Matrix> {
    let mut block = Matrix::zeros(rows.len(), columns.len())?;
    with_rows!(x, x => for (at, &row) in rows.iter().enumerate() {
        let pairs = x.row(row)[columns.clone()].iter().zip(&x.row(rows[0])[columns.clone()]);
        for (out, (&value, &origin)) in block.row_mut(at).iter_mut().zip(pairs) {
            *out = Into::<f64>::into(value) - Into::<f64>::into(origin);
        }
    });
    Ok(block)
}

fn gram(x: Data, rows: &[usize], worker: Worker) -> Result<Matrix> {
    let mut gram = Matrix::zeros(rows.len(), rows.len())?;
    for columns in spans(0..x.shape().1, BLOCK) {
        worker.check()?;
        let block = block(x, rows, columns)?;
        let view = block.rows().view();
        add_scaled(&mut gram.values, 1.0, &product(view, view.t())?.values);
    }
    Ok(gram)
}
