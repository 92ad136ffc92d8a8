//! Distances between rows in a model's space, summed group by group.

use std::ops::Range;

use crate::data::checks::LARGEST_VALUE;
use crate::data::checks::{check_scale, check_values};
use crate::data::holes::has_holes;
use crate::data::sample::Sample;
use crate::data::sparse::check_sparse_values;
use crate::error::{Result, require};
use crate::exec::Worker;
use crate::exec::memory;
use crate::kernel::gram::{self, indefinite, squared_distance};
use crate::kernel::{Basis, Kernel};
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::groups::Groups;
use crate::numeric::linalg::{CellReader, Sparse, with_rows};
use crate::numeric::linalg::{Data, Doubles, Matrix, dot, spans};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::sum_of_roots;
use crate::numeric::simd::lookup::Lookup;
use crate::numeric::simd::panel::{Measure, Panel, STRIP};
use crate::params::Method;
use crate::transform::encoding::Encoding;
use crate::transform::{Mapped, Transform};

/// Checked rows, and the kernel that measures them if their own distance does not.
pub struct Points<'a> {
    pub x: Mapped<'a>,
    pub kernel: Option<&'a Kernel>,
}

impl<'a> Points<'a> {
    /// Without a model, the space is Euclidean.
    pub fn new(model: Option<&'a Fitted>, x: Data<'a>, worker: Worker) -> Result<Self> {
        let Some(model) = model else {
            let largest = match x {
                Data::Sparse(x) => check_sparse_values(x, LARGEST_VALUE, worker)?,
                _ => with_rows!(x, x => check_values("x", x, worker)?),
            };
            check_scale(largest, 1.0)?;
            return Ok(Self { x: Mapped::Borrowed(x), kernel: None });
        };
        model.check_values(x, worker)?;
        model.check_form(NewRows { x, diagonal: None }, false)?;
        // Differences keep the digits that the linear kernel's products lose.
        let kernel = model.predictor.kernel().filter(|kernel| !matches!(kernel, Kernel::Linear));
        if kernel.is_some_and(Kernel::is_precomputed) {
            check_square(x)?;
            gram::check(Doubles::new(x)?.rows(), worker)?;
        }
        // Two rows may share no cell, so distances are between rows with their holes filled.
        let holes = model.allows_missing && has_holes(x);
        let x = match holes {
            true => Mapped::Owned(model.filled(x, worker)?),
            false => Mapped::Borrowed(x),
        };
        let x = model.transforms.0.iter().try_fold(x, |x, step| x.through(&**step, worker))?;
        match model.method {
            Method::Mixture => Ok(Self {
                x: Mapped::Owned(without_units(model, x.into_doubles()?, worker)?),
                kernel,
            }),
            _ => Ok(Self { x, kernel }),
        }
    }
}

/// A mixture learns the units of its columns, so each is measured in its spread within the clusters.
/// Levels are encoded as for the other methods.
fn without_units(model: &Fitted, x: Doubles, worker: Worker) -> Result<Matrix> {
    let mut x = match x {
        Doubles::Borrowed(rows) => rows.to_matrix()?,
        Doubles::Owned(matrix) => matrix,
    };
    let factor = |variance: f64| if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
    let mut factors =
        Vec::from_iter(model.mixture("scatters")?.pooled_variances().into_iter().map(factor));
    let schema = model
        .schema
        .as_deref()
        .filter(|own| own.needs_encoding() && model.transforms.keep_columns());
    schema.iter().flat_map(|own| own.categories()).for_each(|(j, _)| factors[j] = 1.0);
    for row in x.values.chunks_mut(x.d) {
        row.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
    }
    let Some(schema) = schema else { return Ok(x) };
    Encoding::learn(Data::Double(x.rows()), schema, &Sample::plain(x.n), worker)?.map(x.rows())
}

/// What a prediction needs beside `x`, if that is the Gram matrix of an exact precomputed kernel.
pub fn own_diagonal(model: &Fitted, x: Data, worker: Worker) -> Result<Option<Vec<f64>>> {
    let Some(kernel) = model.predictor.kernel().filter(|kernel| kernel.is_precomputed()) else {
        return Ok(None);
    };
    check_square(x)?;
    model.check_values(x, worker)?;
    kernel.diagonal(Doubles::new(x)?.rows(), worker).map(Some)
}

fn check_square(x: Data) -> Result<()> {
    let (n, d) = x.shape();
    require!(
        n == d,
        Shape,
        "x is {n} x {d}; with a precomputed kernel it must be the square Gram matrix"
    );
    Ok(())
}

/// Every row as a fixed point, in the order of the groups.
enum Targets<'a> {
    Coordinates(Panel),
    /// With their squares, by row.
    Sparse(Sparse<'a>, Vec<f64>),
    /// With the kernel's diagonal, by row.
    Features(Basis, Vec<f64>),
}

/// A few rows, ready to meet the others.
enum Tile {
    Dense(Matrix),
    Sparse(Lookup),
}

/// What is added up over a group's rows.
#[derive(Clone, Copy)]
pub enum Summand<'a> {
    Distance,
    /// Times the weight at each place.
    Weighted(&'a [f64]),
    Square,
    /// Times the weight at each place.
    WeightedSquare(&'a [f64]),
}

pub struct Distances<'a> {
    x: Data<'a>,
    groups: &'a Groups,
    targets: Targets<'a>,
}

impl<'a> Distances<'a> {
    /// Places that are worth asking [`Self::sums`] for at once.
    pub const TILE: usize = 32;

    pub fn new(points: &'a Points, groups: &'a Groups, worker: Worker) -> Result<Self> {
        let (x, order) = (points.x.data(), groups.order.iter().copied());
        let targets = match (points.kernel, x) {
            (_, Data::Sparse(x)) => {
                let (mut reader, mut squares) =
                    (CellReader::default(), memory::zeroed::<f64>(x.shape().0)?);
                order.for_each(|row| squares[row] = reader.sparse(x, row).square());
                Targets::Sparse(x, squares)
            }
            (None, _) => Targets::Coordinates(Panel::new(x.select(order)?.rows())?),
            (Some(kernel), _) => {
                let x = Doubles::new(x)?;
                Targets::Features(
                    Basis::of_some(kernel, x.rows(), order)?,
                    kernel.diagonal(x.rows(), worker)?,
                )
            }
        };
        Ok(Self { x, groups, targets })
    }

    /// Multiply-adds for `count` rows against all, roughly.
    pub fn work(&self, count: usize) -> f64 {
        let (n, d) = self.x.shape();
        count as f64 * n as f64 * (2 * d + 20) as f64
    }

    /// For each of `places` and each of the groups `among`, the sum over the group's rows.
    pub fn sums(
        &self,
        places: Range<usize>,
        among: Range<usize>,
        summand: Summand,
        worker: Worker,
    ) -> Result<Matrix> {
        const SPAN: usize = 32 * STRIP;
        let groups = self.groups;
        let own = &groups.order[places.clone()];
        let rows = match self.x {
            Data::Sparse(x) => Tile::Sparse(Lookup::of_sparse(x, own)?),
            x => Tile::Dense(x.select(own.iter().copied())?),
        };
        let mut sums = Matrix::zeros(own.len(), among.len())?;
        let mut squares = memory::zeroed(own.len() * SPAN)?;
        let (first, end) = (groups.places(among.start).start, groups.places(among.end - 1).end);
        for span in spans(first / STRIP * STRIP..end, SPAN) {
            worker.check()?;
            self.fill(&rows, places.clone(), span.clone(), &mut squares)?;
            for group in groups.at_place(span.start.max(first))..=groups.at_place(span.end - 1) {
                let members = groups.places(group);
                let part = members.start.saturating_sub(span.start)
                    ..members.end.min(span.end) - span.start;
                for (i, squares) in squares.chunks_mut(span.len()).take(own.len()).enumerate() {
                    let squares = &mut squares[part.clone()];
                    sums.row_mut(i)[group - among.start] += match summand {
                        Summand::Square => squares.iter().sum(),
                        Summand::WeightedSquare(weights) => {
                            dot(squares, &weights[span.clone()][part.clone()])
                        }
                        Summand::Distance => sum_of_roots(Isa::current(), squares),
                        Summand::Weighted(weights) => {
                            squares.iter_mut().for_each(|square| *square = square.sqrt());
                            dot(squares, &weights[span.clone()][part.clone()])
                        }
                    };
                }
            }
        }
        Ok(sums)
    }

    /// The squared distances from `rows`, which stand at `places`, to the rows at `span`.
    fn fill(
        &self,
        rows: &Tile,
        places: Range<usize>,
        span: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let (order, width) = (&self.groups.order, span.len());
        match (&self.targets, rows) {
            (Targets::Sparse(x, squares), Tile::Sparse(rows)) => {
                /// Of the rows' own squares: less is the rounding of equal rows.
                const ROUNDING: f64 = 1e-14;
                let (mut reader, mut products) = (CellReader::default(), vec![0.0; rows.lanes()]);
                for (at, &other) in order[span].iter().enumerate() {
                    rows.products(reader.sparse(*x, other), 0, &mut products);
                    for (i, (&row, product)) in
                        order[places.clone()].iter().zip(&products).enumerate()
                    {
                        let both = squares[row] + squares[other];
                        let square = both - 2.0 * product;
                        out[i * width + at] = if square > ROUNDING * both { square } else { 0.0 };
                    }
                }
            }
            (Targets::Sparse(..), _) | (_, Tile::Sparse(_)) => {
                unreachable!("both are of the same rows")
            }
            (Targets::Coordinates(panel), Tile::Dense(rows)) => {
                panel.fill(Measure::SquaredDistance, rows.rows(), span, out, width)
            }
            (Targets::Features(basis, diagonal), Tile::Dense(rows)) => {
                basis.fill(rows.rows(), span.clone(), out, width)?;
                for (out, &row) in out.chunks_mut(width).zip(&order[places]) {
                    for (value, &other) in out.iter_mut().zip(&order[span.clone()]) {
                        *value = squared_distance(diagonal[row], *value, diagonal[other]);
                        if *value < 0.0 {
                            return Err(indefinite(*value));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
