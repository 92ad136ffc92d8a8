//! Quadrature weights or a Gram matrix, as the linear map after which distances are Euclidean.

use super::Mapped;
use super::{Loading, Transform};
use crate::data::bytes::{Reader, Writer};
use crate::data::checks::{
    LARGEST_VALUE, asymmetric, check_each, check_quadrature_weights, check_small,
};
use crate::data::holes::largest_value;
use crate::error::{Error, ErrorKind, Result, fault, require};
use crate::exec::Worker;
use crate::exec::memory;
use crate::numeric::linalg::Cholesky;
use crate::numeric::linalg::{Data, SparseRows, needs_dense};
use crate::numeric::linalg::{Matrix, Rows, dot};
use crate::numeric::simd::Isa;
use crate::numeric::simd::columns::largest_observed;
use crate::numeric::simd::panel::{Measure, Panel};

pub enum Geometry {
    /// Square roots of the quadrature weights.
    Weighted(Vec<f64>),
    /// `G = F' F`, where row `s` of the factor `F` is zero at the pivots before `s`.
    Gram { factor: Matrix, pivots: Vec<usize>, panel: Panel },
}

/// On a Gram matrix scaled to a unit diagonal, departures from symmetry and definiteness up to
/// this size are taken for rounding.
const TOLERANCE: f64 = 1e-9;

/// A sum that is no more than this share of its terms has cancelled.
const CANCELLED: f64 = 1e-12;

/// The kinds, as saved.
const WEIGHTED: u8 = 1;
const GRAM: u8 = 2;

impl Geometry {
    pub const TAG: &str = "geometry";

    /// From `d` quadrature weights, or a `d` x `d` Gram matrix. With neither there is none.
    pub fn new(
        d: usize,
        weights: Option<Rows>,
        gram: Option<Rows>,
        worker: Worker,
    ) -> Result<Option<Self>> {
        require!(
            weights.is_none() || gram.is_none(),
            Option,
            "geometry_weights and geometry_gram are both set; choose one"
        );
        if let Some(weights) = weights {
            require!(
                (weights.n, weights.d) == (1, d),
                Shape,
                "geometry_weights is {} x {}; x has {d} columns, so it must be 1 x {d}",
                weights.n,
                weights.d
            );
            check_quadrature_weights(weights.values)?;
            let mut roots = memory::copied(weights.values)?;
            roots.iter_mut().for_each(|weight| *weight = weight.sqrt());
            return Ok(Some(Self::Weighted(roots)));
        }
        let Some(gram) = gram else {
            return Ok(None);
        };
        require!(
            (gram.n, gram.d) == (d, d),
            Shape,
            "geometry_gram is {} x {}; x has {d} columns, so it must be {d} x {d}",
            gram.n,
            gram.d
        );
        check_small("geometry_gram", gram)?;
        let Cholesky { factor, pivots, .. } = factorise(gram, worker)?;
        Self::from_factor(factor, pivots).map(Some)
    }

    fn from_factor(factor: Matrix, pivots: Vec<usize>) -> Result<Self> {
        Ok(Self::Gram { panel: Panel::new(factor.rows())?, factor, pivots })
    }

    pub fn load(reader: &mut Reader, &Loading { width: d, .. }: &Loading) -> Result<Self> {
        match reader.read::<u8>()? {
            WEIGHTED => {
                let roots: Vec<f64> = reader.list()?;
                let valid =
                    roots.len() == d && roots.iter().all(|&root| root > 0.0 && root.is_finite());
                require!(valid, Format, "its quadrature weights do not suit {d} columns");
                Ok(Self::Weighted(roots))
            }
            GRAM => {
                let (factor, pivots): (Matrix, Vec<usize>) = (reader.matrix()?, reader.list()?);
                let sound = |(s, &pivot): (usize, &usize)| pivot < d && factor.row(s)[pivot] > 0.0;
                let valid = factor.d == d
                    && factor.n <= d
                    && pivots.len() == factor.n
                    && pivots.iter().enumerate().all(sound);
                require!(valid, Format, "its Gram factor does not suit {d} columns");
                Self::from_factor(factor, pivots)
            }
            kind => Err(fault!(Format, "there is no geometry of kind {kind}")),
        }
    }
}

fn check_size(largest: f64) -> Result<()> {
    require!(
        largest <= LARGEST_VALUE,
        Numeric,
        "sums of squares overflow beyond {LARGEST_VALUE:e} once values are in the geometry's coordinates; rescale them"
    );
    Ok(())
}

impl Transform for Geometry {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        match self {
            Self::Weighted(roots) => roots.len(),
            Self::Gram { factor, .. } => factor.n,
        }
    }

    fn work(&self, n: usize) -> f64 {
        let per_row = match self {
            Self::Weighted(roots) => 8 * roots.len(),
            Self::Gram { factor, .. } => (8 + factor.n) * factor.d,
        };
        n as f64 * per_row as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Weighted(roots) => {
                for (out, row) in out.chunks_mut(x.d).zip(x.values.chunks(x.d)) {
                    out.iter_mut()
                        .zip(row)
                        .zip(roots)
                        .for_each(|((out, value), root)| *out = value * root);
                }
            }
            Self::Gram { factor, panel, .. } => {
                panel.fill(Measure::Dot, x, 0..factor.n, out, factor.n)
            }
        }
        check_size(largest_observed(Isa::current(), out).0)
    }

    fn map_sparse<'a>(&self, mut x: SparseRows<'a>, _: Worker) -> Result<Mapped<'a>> {
        let Self::Weighted(roots) = self else {
            return Err(needs_dense("geometry_gram mixes every column into every coordinate"));
        };
        x.scale_columns(&roots[..].into());
        check_size(largest_value(Data::Sparse(x.rows())))?;
        Ok(Mapped::Sparse(x))
    }

    /// Under a singular Gram matrix, the representative that is zero off the pivots.
    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        match self {
            Self::Weighted(roots) => {
                let mut original = mapped.rows().to_matrix()?;
                original
                    .values
                    .iter_mut()
                    .zip(roots.iter().cycle())
                    .for_each(|(value, root)| *value /= root);
                Ok(original)
            }
            Self::Gram { factor, pivots, .. } => {
                let mut original = Matrix::zeros(mapped.n, factor.d)?;
                for i in 0..mapped.n {
                    let row = original.row_mut(i);
                    for (s, &pivot) in pivots.iter().enumerate().rev() {
                        row[pivot] =
                            (mapped.row(i)[s] - dot(factor.row(s), row)) / factor.row(s)[pivot];
                    }
                }
                Ok(original)
            }
        }
    }

    fn annihilates(&self, direction: &[f64], mapped: &[f64]) -> bool {
        let Self::Gram { factor, .. } = self else { return false };
        mapped.iter().enumerate().all(|(s, value)| {
            let terms = factor.row(s).iter().zip(direction).map(|(a, b)| (a * b).abs());
            value.abs() <= CANCELLED * terms.sum::<f64>()
        })
    }

    fn add_log_jacobians(&self, x: Rows, out: &mut [f64]) {
        let logs: Vec<f64> = match self {
            Self::Weighted(roots) => roots.iter().map(|&root| libm::log(root)).collect(),
            Self::Gram { factor, pivots, .. } => {
                pivots.iter().enumerate().map(|(s, &j)| libm::log(factor.row(s)[j])).collect()
            }
        };
        for (row, out) in x.values.chunks(x.d).zip(out) {
            let observed = logs.iter().zip(row).filter(|(_, value)| !value.is_nan());
            *out += observed.map(|(log, _)| log).sum::<f64>();
        }
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        match self {
            Self::Weighted(roots) => out.put(&(WEIGHTED, roots)),
            Self::Gram { factor, pivots, .. } => out.put(&(GRAM, factor, pivots)),
        }
    }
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
            Numeric,
            "geometry_gram is not positive semi-definite: it has a negative eigenvalue"
        );
    }
    require!(rest.len() < d, Numeric, "geometry_gram is zero, so all rows would be the same point");
    cholesky
        .factor
        .values
        .iter_mut()
        .zip(units.iter().cycle())
        .for_each(|(value, unit)| *value *= unit);
    Ok(cholesky)
}

/// The trapezoid rule's weights on a rising grid.
pub fn quadrature_weights(grid: &[f64]) -> Result<Vec<f64>> {
    let d = grid.len();
    require!(d >= 2, Shape, "grid has {d} point; it needs at least 2");
    check_each("grid", "position", grid, "finite", f64::is_finite)?;
    if let Some(at) = grid.windows(2).position(|pair| pair[0] >= pair[1]) {
        return Err(Error::positioned(ErrorKind::Argument, |base| {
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
