//! Raw curves, as a matrix or a long table, checked and read one at a time.

use crate::data::checks::{LARGEST_VALUE, MAX_ROWS, check_each};
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::{Worker, memory};
use crate::numeric::linalg::needs_dense;
use crate::numeric::linalg::{Data, Element, Rows, spans, with_rows};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::largest_magnitude;

/// Values to a task.
const BLOCK: usize = 1 << 16;

/// A time this share of the range beyond its end has only been rounded.
const ROUNDING: f64 = 1e-9;

pub const ONE_TIME: &str =
    "all values were measured at one time; curves need at least two times between them";

/// The times that curves cover, in the caller's units.
#[derive(Clone, Copy)]
pub struct Span {
    pub from: f64,
    pub to: f64,
}

impl Span {
    /// The penalty goes as the cube of the length, and is multiplied by squares of values.
    const LENGTHS: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

    pub fn new(from: f64, to: f64) -> Result<Self> {
        require!(from != to, Argument, "{ONE_TIME}");
        require!(
            Self::LENGTHS.contains(&(to - from)),
            Argument,
            "the times range from {from:?} to {to:?}; curves need a rising range, of a length from {:e} to {:e}",
            Self::LENGTHS.start(),
            Self::LENGTHS.end()
        );
        Ok(Self { from, to })
    }

    pub fn length(self) -> f64 {
        self.to - self.from
    }

    pub fn contains(self, time: f64) -> bool {
        (-ROUNDING..=1.0 + ROUNDING).contains(&((time - self.from) / self.length()))
    }

    pub fn to_unit(self, time: f64) -> f64 {
        ((time - self.from) / self.length()).clamp(0.0, 1.0)
    }
}

/// One curve's points, in the order of time.
#[derive(Clone)]
pub struct Points {
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

/// Every curve has a value, and every value is finite, with a finite time. NaN is a hole.
pub enum Measurements<'a> {
    Grid {
        x: Data<'a>,
        grid: Vec<f64>,
        /// The columns in the order of time.
        order: Vec<usize>,
    },
    Long {
        times: &'a [f64],
        values: &'a [f64],
        /// The lines that have a value, by curve and then by time.
        order: Vec<usize>,
        /// Where each curve starts in `order`, and where the last ends.
        starts: Vec<usize>,
    },
}

/// `place` is the column of a matrix or the line of a long table.
pub fn blame(kind: ErrorKind, curve: usize, place: usize, fault: &str) -> Error {
    let error = Error::positioned(kind, |base| format!("curve {} {fault}", curve + base));
    Error { cell: Some((curve, place)), ..error }
}

fn empty(curve: usize) -> Error {
    blame(ErrorKind::NotFinite, curve, 0, "has no value; each curve needs at least one")
}

fn check_point(curve: usize, place: usize, time: f64, value: f64) -> Result<()> {
    let (kind, rule) = match value.abs() {
        size if size.is_nan() => return Ok(()),
        _ if !time.is_finite() => (ErrorKind::NotFinite, "the time of a value must be finite"),
        f64::INFINITY => (ErrorKind::NotFinite, "a value must be finite, or missing"),
        ..=LARGEST_VALUE => return Ok(()),
        _ => (ErrorKind::Numeric, "sums of squares would overflow, so rescale the values"),
    };
    Err(blame(kind, curve, place, &format!("has {value:?} at time {time:?}; {rule}")))
}

fn check_row<T: Element>(x: Rows<T>, curve: usize, grid: &[f64]) -> Result<()> {
    let values = || x.row(curve).iter().map(|&value| value.into());
    for (column, value) in values().enumerate() {
        check_point(curve, column, grid[column], value)?;
    }
    if values().all(f64::is_nan) { Err(empty(curve)) } else { Ok(()) }
}

impl<'a> Measurements<'a> {
    /// Without a grid, the times are 1, 2 and so on.
    pub fn grid(x: Data<'a>, grid: Option<&[f64]>, worker: Worker) -> Result<Self> {
        if x.sparse().is_some() {
            return Err(needs_dense("a curve has a value at every time of its grid"));
        }
        let (n, d) = x.shape();
        memory::probe(32.0 * d as f64)?;
        let grid = grid.map_or_else(|| (1..=d).map(|time| time as f64).collect(), <[f64]>::to_vec);
        require!(
            grid.len() == d,
            Shape,
            "grid has {} times; it must have one for each of the {d} columns of x",
            grid.len()
        );
        check_each("grid", "position", &grid, "finite", f64::is_finite)?;
        let blocks = spans(0..n, BLOCK.div_ceil(d));
        // Faults are results here, so that the first is reported on any number of threads.
        let faults = worker.map(4.0 * (n * d) as f64, blocks, |_, mut block| {
            Ok(with_rows!(x, x => {
                let largest = largest_magnitude(Isa::current(), x.slice(block.clone()).values);
                if largest <= LARGEST_VALUE {
                    return Ok(None);
                }
                block.find_map(|curve| check_row(x, curve, &grid).err())
            }))
        })?;
        faults.into_iter().flatten().next().map_or(Ok(()), Err)?;
        let mut order = Vec::from_iter(0..d);
        order.sort_by(|&a, &b| grid[a].total_cmp(&grid[b]));
        Ok(Self::Grid { x, grid, order })
    }

    /// Line `i` says that curve `curves[i]`, one of `n`, has `values[i]` at `times[i]`.
    pub fn long(
        curves: &[i32],
        times: &'a [f64],
        values: &'a [f64],
        n: usize,
        worker: Worker,
    ) -> Result<Self> {
        let count = curves.len();
        require!(
            times.len() == count && values.len() == count,
            Shape,
            "there are {count} curve numbers, {} times and {} values; each line needs one of each",
            times.len(),
            values.len()
        );
        require!(n <= MAX_ROWS, Shape, "n is {n}; the limit is {MAX_ROWS} curves");
        // With more curves than lines, one of these has no value.
        let mut starts = memory::zeroed::<usize>(n.min(count + 1) + 1)?;
        for block in spans(0..count, BLOCK) {
            worker.check()?;
            for line in block {
                let Some(curve) = usize::try_from(curves[line]).ok().filter(|&curve| curve < n)
                else {
                    return Err(Error::positioned(ErrorKind::Argument, |base| {
                        let (line, curve) = (line + base, i64::from(curves[line]) + base as i64);
                        format!("line {line} names curve {curve}, but there are {n} curves")
                    }));
                };
                check_point(curve, line, times[line], values[line])?;
                if let Some(points) = starts.get_mut(curve + 1) {
                    *points += usize::from(!values[line].is_nan());
                }
            }
        }
        starts[1..].iter().position(|&points| points == 0).map(empty).map_or(Ok(()), Err)?;
        (0..n).for_each(|curve| starts[curve + 1] += starts[curve]);

        let (mut order, mut next) = (memory::zeroed(starts[n])?, memory::copied(&starts)?);
        for block in spans(0..count, BLOCK) {
            worker.check()?;
            for line in block.filter(|&line| !values[line].is_nan()) {
                let place = &mut next[curves[line] as usize];
                order[*place] = line;
                *place += 1;
            }
        }
        for bounds in starts.windows(2) {
            worker.check()?;
            order[bounds[0]..bounds[1]].sort_unstable_by(|&a: &usize, &b| {
                times[a].total_cmp(&times[b]).then_with(|| values[a].total_cmp(&values[b]))
            });
        }
        Ok(Self::Long { times, values, order, starts })
    }

    pub fn n_curves(&self) -> usize {
        match self {
            Self::Grid { x, .. } => x.shape().0,
            Self::Long { starts, .. } => starts.len() - 1,
        }
    }

    /// The mean number of a curve's points, or of its cells.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Grid { grid, .. } => grid.len(),
            Self::Long { order, .. } => order.len().div_ceil(self.n_curves().max(1)).max(1),
        }
    }

    /// A curve has at most this many points.
    pub(super) fn n_places(&self, curve: usize) -> usize {
        match self {
            Self::Grid { grid, .. } => grid.len(),
            Self::Long { starts, .. } => starts[curve + 1] - starts[curve],
        }
    }

    /// As given, with those of holes, which may be anything.
    pub(super) fn times(&self) -> &[f64] {
        match self {
            Self::Grid { grid, .. } => grid,
            Self::Long { times, .. } => times,
        }
    }

    /// From the first time to the last, those of holes included.
    pub(super) fn span(&self) -> Result<Span> {
        let finite = || self.times().iter().copied().filter(|time| time.is_finite());
        Span::new(finite().fold(f64::MAX, f64::min), finite().fold(f64::MIN, f64::max))
    }

    /// The place, time and value of each of a curve's points, in the order of time.
    pub(super) fn points(
        &self,
        curve: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, f64, f64)> {
        let places = match self {
            Self::Grid { order, .. } => &order[..],
            Self::Long { order, starts, .. } => &order[starts[curve]..starts[curve + 1]],
        };
        let point = move |&place: &usize| match self {
            Self::Grid { x, grid, .. } => {
                (place, grid[place], with_rows!(*x, x => widen(x.row(curve)[place])))
            }
            Self::Long { times, values, .. } => (place, times[place], values[place]),
        };
        places.iter().map(point).filter(|point| !point.2.is_nan())
    }

    pub(super) fn read(&self, curve: usize, span: Span) -> Points {
        let points = self.points(curve).map(|(_, time, value)| (span.to_unit(time), value));
        let (times, values) = points.unzip();
        Points { times, values }
    }

    pub(super) fn check_inside(&self, span: Span) -> Result<()> {
        if matches!(self, Self::Grid { grid, .. } if grid.iter().all(|&time| span.contains(time))) {
            return Ok(());
        }
        for curve in 0..self.n_curves() {
            let mut points = self.points(curve);
            let mut ends = points.next().into_iter().chain(points.next_back());
            if let Some((place, time, _)) = ends.find(|point| !span.contains(point.1)) {
                let Span { from, to } = span;
                let fault = format!(
                    "has a value at time {time:?}, outside the range from {from:?} to {to:?}; drop it, or smooth all curves with a wider range"
                );
                return Err(blame(ErrorKind::Argument, curve, place, &fault));
            }
        }
        Ok(())
    }
}

fn widen(value: impl Element) -> f64 {
    value.into()
}
