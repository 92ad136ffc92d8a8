//! The three spaces. Each is Euclidean after one linear map of the rows.

use crate::cholesky::Cholesky;
use crate::error::{self, Error, Result, require};
use crate::input::{check_each, check_small, check_values};
use crate::matrix::{Data, Doubles, Element, Matrix, Rows, dot, with_rows};
use crate::memory;
use crate::simd::panel::{Measure, Panel};
use crate::team::Worker;

pub enum Geometry {
    Euclidean,
    /// Square roots of the quadrature weights.
    Weighted(Vec<f64>),
    /// `G = F' F`, where row `s` of the factor `F` is zero at the pivots before `s`.
    Gram {
        factor: Matrix,
        pivots: Vec<usize>,
        panel: Panel,
    },
}

/// On a Gram matrix scaled to a unit diagonal, departures from symmetry and definiteness up to
/// this size are taken for rounding.
const TOLERANCE: f64 = 1e-9;

impl Geometry {
    /// From `d` quadrature weights, or a `d` x `d` Gram matrix, or neither.
    pub fn new(
        d: usize,
        weights: Option<Rows>,
        gram: Option<Rows>,
        worker: Worker,
    ) -> Result<Self> {
        require!(
            weights.is_none() || gram.is_none(),
            OPTION,
            "geometry_weights and geometry_gram are both set; choose one"
        );
        if let Some(weights) = weights {
            require!(
                (weights.n, weights.d) == (1, d),
                SHAPE,
                "geometry_weights is {} x {}; x has {d} columns, so it must be 1 x {d}",
                weights.n,
                weights.d
            );
            check_quadrature_weights(weights.values)?;
            let mut roots = memory::copied(weights.values)?;
            roots.iter_mut().for_each(|weight| *weight = weight.sqrt());
            return Ok(Self::Weighted(roots));
        }
        let Some(gram) = gram else {
            return Ok(Self::Euclidean);
        };
        require!(
            (gram.n, gram.d) == (d, d),
            SHAPE,
            "geometry_gram is {} x {}; x has {d} columns, so it must be {d} x {d}",
            gram.n,
            gram.d
        );
        check_small("geometry_gram", gram)?;
        let Cholesky { factor, pivots, .. } = factorise(gram, worker)?;
        Self::from_factor(factor, pivots)
    }

    pub fn from_factor(factor: Matrix, pivots: Vec<usize>) -> Result<Self> {
        Ok(Self::Gram { panel: Panel::new(factor.rows())?, factor, pivots })
    }

    pub fn is_euclidean(&self) -> bool {
        matches!(self, Self::Euclidean)
    }

    /// The length of a mapped row of `d` columns.
    pub fn width(&self, d: usize) -> usize {
        match self {
            Self::Gram { factor, .. } => factor.n,
            _ => d,
        }
    }

    /// `x` in coordinates where this geometry is Euclidean, on this thread.
    pub fn map<T: Element>(&self, x: Rows<T>) -> Result<Matrix> {
        let mut mapped = Matrix::zeros(x.n, self.width(x.d))?;
        self.map_into(x, &mut mapped.values);
        Ok(mapped)
    }

    /// [`Self::map`] for data of any size, checking the result and copying only if it must.
    pub fn view<'a>(&self, x: Data<'a>, worker: Worker) -> Result<Doubles<'a>> {
        if self.is_euclidean() {
            return Doubles::new(x);
        }
        const TILE: usize = 256;
        let (n, d) = x.shape();
        let width = self.width(d);
        let mut mapped = Matrix::zeros(n, width)?;
        let tiles = mapped.values.chunks_mut(TILE * width).enumerate();
        worker.for_each(8.0 * (n * d) as f64, tiles, |_, (tile, out)| {
            let rows = tile * TILE..tile * TILE + out.len() / width;
            with_rows!(x.slice(rows), rows => self.map_into(rows, out));
            Ok(())
        })?;
        check_values("x, once in the geometry's coordinates,", mapped.rows(), worker)?;
        Ok(Doubles::Owned(mapped))
    }

    fn map_into<T: Element>(&self, x: Rows<T>, out: &mut [f64]) {
        if let Self::Gram { factor, panel, .. } = self {
            return panel.fill(Measure::Dot, x, 0..factor.n, out, factor.n);
        }
        for (i, out) in out.chunks_mut(x.d).enumerate() {
            x.copy_row(i, out);
            if let Self::Weighted(roots) = self {
                out.iter_mut().zip(roots).for_each(|(value, root)| *value *= root);
            }
        }
    }

    /// Whether `vector`, which maps to `mapped`, is within rounding of having no length.
    pub fn annihilates(&self, vector: &[f64], mapped: &[f64]) -> bool {
        let Self::Gram { factor, .. } = self else { return false };
        mapped.iter().enumerate().all(|(s, value)| {
            let terms = factor.row(s).iter().zip(vector).map(|(a, b)| (a * b).abs());
            value.abs() <= 1e-12 * terms.sum::<f64>()
        })
    }

    /// Back to the caller's coordinates. Under a singular Gram matrix, the representative that
    /// is zero off the pivots.
    pub fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        let Self::Gram { factor, pivots, .. } = self else {
            let mut original = mapped.rows().to_matrix()?;
            if let Self::Weighted(roots) = self {
                original
                    .values
                    .iter_mut()
                    .zip(roots.iter().cycle())
                    .for_each(|(value, root)| *value /= root);
            }
            return Ok(original);
        };
        let mut original = Matrix::zeros(mapped.n, factor.d)?;
        for i in 0..mapped.n {
            let row = original.row_mut(i);
            for (s, &pivot) in pivots.iter().enumerate().rev() {
                row[pivot] = (mapped.row(i)[s] - dot(factor.row(s), row)) / factor.row(s)[pivot];
            }
        }
        Ok(original)
    }
}

pub fn check_quadrature_weights(weights: &[f64]) -> Result<()> {
    let valid = |weight: f64| weight > 0.0 && weight.is_finite();
    check_each("geometry_weights", "column", weights, "finite and positive", valid)
}

/// Works on the matrix scaled to a unit diagonal, so that no column's units decide the rank.
fn factorise(gram: Rows, worker: Worker) -> Result<Cholesky> {
    let d = gram.d;
    worker.reserve(16.0 * (d * d) as f64)?;
    let largest = (0..d).map(|i| gram.row(i)[i].abs()).fold(0.0, f64::max);
    let size = |i: usize| Some(gram.row(i)[i]).filter(|&entry| entry > 0.0).unwrap_or(largest);
    let units: Vec<f64> = (0..d).map(|i| size(i).max(f64::MIN_POSITIVE).sqrt()).collect();
    let scaled = |i: usize, j: usize| gram.row(i)[j] / units[i] / units[j];
    for (i, j) in (0..d).flat_map(|i| (0..i).map(move |j| (i, j))) {
        if (scaled(i, j) - scaled(j, i)).abs() > TOLERANCE {
            return Err(asymmetric("geometry_gram", gram, i, j));
        }
    }
    let floor = 4.0 * d as f64 * f64::EPSILON;
    let mut cholesky = Cholesky::new(d, scaled, d, floor, worker)?;
    let rest: Vec<usize> = (0..d).filter(|i| !cholesky.pivots.contains(i)).collect();
    for &i in &rest {
        worker.check()?;
        let explained =
            |j: usize| cholesky.factor.values.chunks(d).map(|row| row[i] * row[j]).sum::<f64>();
        let vanishes = rest.iter().all(|&j| (scaled(i, j) - explained(j)).abs() <= TOLERANCE);
        require!(
            vanishes,
            NUMERIC,
            "geometry_gram is not positive semi-definite: it has a negative eigenvalue"
        );
    }
    require!(rest.len() < d, NUMERIC, "geometry_gram is zero, so all rows would be the same point");
    cholesky
        .factor
        .values
        .iter_mut()
        .zip(units.iter().cycle())
        .for_each(|(value, unit)| *value *= unit);
    Ok(cholesky)
}

pub fn asymmetric(name: &str, matrix: Rows, i: usize, j: usize) -> Error {
    let (here, there) = (matrix.row(i)[j], matrix.row(j)[i]);
    Error::positioned(error::NUMERIC, |base| {
        let (i, j) = (i + base, j + base);
        format!(
            "{name} is not symmetric: it has {here:?} at row {i}, column {j} and {there:?} at row {j}, column {i}"
        )
    })
}

/// The trapezoid rule's weights on a rising grid.
pub fn quadrature_weights(grid: &[f64]) -> Result<Vec<f64>> {
    let d = grid.len();
    require!(d >= 2, SHAPE, "grid has {d} point; it needs at least 2");
    check_each("grid", "position", grid, "finite", f64::is_finite)?;
    if let Some(at) = grid.windows(2).position(|pair| pair[0] >= pair[1]) {
        return Err(Error::positioned(error::ARGUMENT, |base| {
            format!(
                "grid goes from {:?} to {:?} at position {}; it must rise strictly",
                grid[at],
                grid[at + 1],
                at + 1 + base
            )
        }));
    }
    let mut weights = memory::zeroed(d)?;
    for (i, weight) in weights.iter_mut().enumerate() {
        *weight = grid[(i + 1).min(d - 1)] / 2.0 - grid[i.saturating_sub(1)] / 2.0;
    }
    Ok(weights)
}
