//! Puts every column on one scale, whatever its units. A hole stays a hole.

use super::Mapped;
use super::{Loading, Transform, yeo_johnson};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::checks::LARGEST_VALUE;
use crate::data::moments::{self, Moment};
use crate::data::sample::Sample;
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::{Data, Matrix, Rows, with_rows};
use crate::numeric::linalg::{SparseRows, needs_dense};
use crate::numeric::quantiles::{Weighted, quantiles};
use crate::numeric::simd::Isa;
use crate::numeric::simd::columns::{largest_observed, shift_and_scale};

/// A spread of no more than this share of the centre is the rounding of a constant.
const ROUNDING: f64 = 4.0 * f64::EPSILON;
/// Narrow rows are mapped several at a time, so that the loop is at least this long.
const RUN: usize = 64;
/// Multiply-adds that a logarithm and an exponential are worth, or a value's part in a selection.
const COSTLY_VALUE: f64 = 200.0;
/// The bend that changes nothing.
const STRAIGHT: [f64; 3] = [1.0, 0.0, 1.0];

/// A column becomes `z = (x - centre) / spread`. One that was constant has spread 0 and becomes 0,
/// since nothing says how far a new value is from it.
pub struct Scaling {
    pub centers: Vec<f64>,
    pub spreads: Vec<f64>,
    /// For each column or for none: the power applied to `z`, and the mean and the standard
    /// deviation by which the result is standardised.
    pub bends: Vec<[f64; 3]>,
    /// The centres and the spreads' reciprocals, for a run of rows.
    shifts: Vec<f64>,
    factors: Vec<f64>,
}

impl Scaling {
    pub const TAG: &str = "scale";

    /// By the mean and the standard deviation.
    pub fn standard(x: Data, sample: &Sample, worker: Worker) -> Result<Self> {
        let moments = moments::of_columns(x, sample, worker)?;
        let describe = |own: Moment| [own.mean, own.variance().sqrt()];
        Self::learned(moments.into_iter().map(describe))
    }

    /// By the median and the interquartile range. Where ties close that range, the spread is the
    /// median distance of the other values from the median.
    pub fn robust(x: Data, sample: &Sample, worker: Worker) -> Result<Self> {
        let columns = for_columns(x, sample, worker, |_, mut values, worker| {
            let [low, median, high] = quantiles(&values, &[0.25, 0.5, 0.75], worker)?[..] else {
                return Ok([0.0; 2]);
            };
            if is_spread(median, high - low) {
                return Ok([median, high - low]);
            }
            values.iter_mut().for_each(|[value, _]| *value = (*value - median).abs());
            values.retain(|&[distance, _]| is_spread(median, distance));
            Ok([median, quantiles(&values, &[0.5], worker)?.pop().unwrap_or(0.0)])
        })?;
        Self::learned(columns.into_iter())
    }

    /// Standardises, applies each column's likeliest Yeo-Johnson power, and standardises again.
    pub fn power(x: Data, sample: &Sample, worker: Worker) -> Result<Self> {
        let standard = Self::standard(x, sample, worker)?;
        let bends = for_columns(x, sample, worker, |j, mut values, worker| {
            if standard.spreads[j] == 0.0 {
                return Ok(STRAIGHT);
            }
            let (center, factor) = (standard.centers[j], standard.factors[j]);
            values.iter_mut().for_each(|[value, _]| *value = (*value - center) * factor);
            let [power, mean, variance] = yeo_johnson::fit(&mut values, worker)?;
            Ok([power, mean, variance.sqrt()])
        })?;
        require!(bends.iter().all(is_bend), Numeric, "scale \"power\" overflows; use \"robust\"");
        Ok(Self { bends, ..standard })
    }

    /// One that leaves these columns as they are, to the bit.
    pub fn sparing(mut self, columns: impl Iterator<Item = usize>) -> Self {
        for j in columns {
            (self.centers[j], self.spreads[j]) = (0.0, 1.0);
            self.bends.get_mut(j).into_iter().for_each(|bend| *bend = STRAIGHT);
        }
        Self::new(self.centers, self.spreads, self.bends)
    }

    /// From each column's centre and spread.
    fn learned(columns: impl Iterator<Item = [f64; 2]>) -> Result<Self> {
        let (mut centers, mut spreads) = (Vec::new(), Vec::new());
        for (j, [center, spread]) in columns.enumerate() {
            let size = center.abs().max(spread);
            if size > 0.0 && size < 1.0 / LARGEST_VALUE {
                let what = format!(
                    "has values near {size:e}; squares underflow below {:e}, so rescale it",
                    1.0 / LARGEST_VALUE
                );
                return Err(Error::in_column(ErrorKind::Numeric, j, &what));
            }
            centers.push(center);
            spreads.push(if is_spread(center, spread) { spread } else { 0.0 });
        }
        Ok(Self::new(centers, spreads, Vec::new()))
    }

    fn new(centers: Vec<f64>, spreads: Vec<f64>, bends: Vec<[f64; 3]>) -> Self {
        let reciprocal = |&spread: &f64| if spread > 0.0 { 1.0 / spread } else { 0.0 };
        let rows = RUN.div_ceil(centers.len());
        let factors = Vec::from_iter(spreads.iter().map(reciprocal)).repeat(rows);
        Self { shifts: centers.repeat(rows), factors, centers, spreads, bends }
    }

    pub fn load(reader: &mut Reader, &Loading { width: d, .. }: &Loading) -> Result<Self> {
        let (centers, spreads, bends): (Vec<f64>, Vec<f64>, Vec<[f64; 3]>) =
            (reader.list()?, reader.list()?, reader.list()?);
        let valid = centers.len() == d
            && spreads.len() == d
            && [0, d].contains(&bends.len())
            && all_finite(&centers)
            && spreads.iter().all(|&spread| spread == 0.0 || (spread > 0.0 && spread.is_normal()))
            && bends.iter().all(is_bend);
        require!(valid, Format, "its scaling does not suit {d} columns");
        Ok(Self::new(centers, spreads, bends))
    }

    /// How fast column `j` changes with its image, at its centre.
    pub fn unit(&self, j: usize) -> f64 {
        self.spreads[j] * self.bends.get(j).map_or(1.0, |&[_, _, sd]| sd)
    }
}

fn is_spread(center: f64, spread: f64) -> bool {
    spread > ROUNDING * center.abs() && spread.is_normal()
}

fn is_bend(&[power, mean, sd]: &[f64; 3]) -> bool {
    (power - 1.0).abs() <= yeo_johnson::REACH && mean.is_finite() && sd > 0.0 && sd.is_normal()
}

/// `learn` for each column, from its observed values of positive weight on this rank.
fn for_columns<T: Send>(
    x: Data,
    sample: &Sample,
    worker: Worker,
    learn: impl Fn(usize, Vec<Weighted>, Worker) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (n, d) = x.shape();
    let work = COSTLY_VALUE * n as f64 * d as f64;
    worker.alone_if(worker.is_distributed()).map(work, 0..d, |worker, j| {
        let (mut values, mut count) = (memory::zeroed::<Weighted>(n)?, 0);
        for i in 0..n {
            let value: f64 = with_rows!(x, x => x.cell(i, j));
            values[count] = [value, sample.weight(i) / sample.heaviest];
            count += usize::from(!value.is_nan() && values[count][1] > 0.0);
        }
        values.truncate(count);
        learn(j, values, worker)
    })
}

/// `change(column, value)` for every value of a copy.
fn changed(x: Rows, change: impl Fn(usize, f64) -> f64) -> Result<Matrix> {
    let mut copy = x.to_matrix()?;
    for (j, value) in (0..x.d).cycle().zip(&mut copy.values) {
        *value = change(j, *value);
    }
    Ok(copy)
}

impl Transform for Scaling {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.centers.len()
    }

    fn work(&self, n: usize) -> f64 {
        n as f64 * self.width() as f64 * if self.bends.is_empty() { 8.0 } else { COSTLY_VALUE }
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        shift_and_scale(Isa::current(), x.values, &self.shifts, &self.factors, out);
        let cells = self.bends.iter().cycle().zip(&mut *out);
        for (&[power, mean, sd], z) in cells.filter(|own| *own.0 != STRAIGHT) {
            *z = (yeo_johnson::forward(power, *z) - mean) / sd;
        }
        require!(
            largest_observed(Isa::current(), out).0 <= LARGEST_VALUE,
            Numeric,
            "a value is more than {LARGEST_VALUE:e} spreads from its column's centre, so sums of squares overflow"
        );
        Ok(())
    }

    fn map_sparse<'a>(&self, _: SparseRows<'a>, _: Worker) -> Result<Mapped<'a>> {
        Err(needs_dense("the model's option scale moves each column's 0"))
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        changed(mapped.rows(), |j, y| {
            let unbend =
                |&[power, mean, sd]: &[f64; 3]| yeo_johnson::backward(power, mean + sd * y);
            self.centers[j]
                + self.spreads[j]
                    * self.bends.get(j).filter(|&&own| own != STRAIGHT).map_or(y, unbend)
        })
    }

    fn map_directions(&self, directions: Rows) -> Result<Matrix> {
        changed(directions, |j, step| if self.unit(j) > 0.0 { step / self.unit(j) } else { 0.0 })
    }

    fn unmap_directions(&self, mapped: &Matrix) -> Result<Matrix> {
        changed(mapped.rows(), |j, step| step * self.unit(j))
    }

    fn add_log_jacobians(&self, x: Rows, out: &mut [f64]) {
        for j in (0..x.d).filter(|&j| self.spreads[j] > 0.0) {
            let at_center = -libm::log(self.unit(j));
            for (row, out) in x.values.chunks(x.d).zip(&mut *out) {
                let z = (row[j] - self.centers[j]) * self.factors[j];
                let bent = |&[power, ..]: &[f64; 3]| yeo_johnson::log_slope(power, z);
                *out +=
                    if z.is_nan() { 0.0 } else { at_center + self.bends.get(j).map_or(0.0, bent) };
            }
        }
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&(&self.centers, &self.spreads, &self.bends))
    }
}
