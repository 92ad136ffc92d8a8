//! The median rule.

use super::Kernel;
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::{Place, Worker, memory};
use crate::numeric::linalg::{Data, Matrix, Rows};
use crate::numeric::quantiles::select;
use crate::numeric::random::{Purpose, stream};
use crate::numeric::simd::panel::{Measure, Panel};

/// Up to this many rows, every pair counts. Beyond, the pairs among this many drawn rows do.
pub const ROWS_USED: usize = 1024;

/// The kernel with its bandwidth set, by the median rule if it has none.
pub fn settle(kernel: &Kernel, x: Rows, sample: &Sample, worker: Worker) -> Result<Kernel> {
    match kernel {
        Kernel::Rbf { gamma: None } => {
            Kernel::rbf(Some(0.5 / median_distance(x, sample, worker)?.powi(2)))
        }
        Kernel::Matern { shape, lengthscale: None } => {
            Kernel::matern(shape.nu, Some(median_distance(x, sample, worker)?))
        }
        _ => Ok(kernel.clone()),
    }
}

/// The median of the distances between rows that differ. A pair weighs the product of its rows'
/// weights.
pub fn median_distance(x: Rows, sample: &Sample, worker: Worker) -> Result<f64> {
    let fetch = |rows: &[usize]| sample.fetch_rows(Data::Double(x), rows, worker);
    // The same rows whatever the seed: a bandwidth belongs to the data.
    let random = &mut stream(0, Purpose::Bandwidth, 0);
    let pairs = if let Some(rows) = few_rows(sample, worker)? {
        let weights =
            sample.fetch(&rows, 1, |i, out| out[0] = sample.weight(i) / sample.heaviest, worker)?;
        distinct_pairs(&fetch(&rows)?, &weights.values, worker)?
    } else {
        let mut points = fetch(&sample.draw(ROWS_USED, |_| 1.0, random, worker)?)?;
        if (1..points.n).all(|i| points.row(i) == points.row(0)) {
            // Nearly all rows are equal, so nearly all distances run from that value to another.
            let differs = |i| f64::from(u8::from(x.row(i) != points.row(0)));
            let others = fetch(&sample.draw(ROWS_USED / 16, differs, random, worker)?)?;
            points.values[..others.values.len()].copy_from_slice(&others.values);
        }
        distinct_pairs(&points, &[1.0; ROWS_USED], worker)?
    };
    require!(
        !pairs.is_empty(),
        TooFewRows,
        "the median rule needs two distinct rows, but all rows of x are equal"
    );
    let half = pairs.iter().map(|pair| pair[1]).sum::<f64>() / 2.0;
    // Either side of the middle, so that an even count gives the mean of two.
    let sides =
        select(&pairs, &[1.0 - 1e-10, 1.0 + 1e-10].map(|side| half * side), worker.local())?;
    let median = (sides[0].value.sqrt() + sides[1].value.sqrt()) / 2.0;
    require!(
        median >= 1e-150,
        Numeric,
        "the median distance is {median:e}; its square underflows, so rescale x"
    );
    Ok(median)
}

/// The global numbers of the rows of positive weight, if there are at most [`ROWS_USED`].
fn few_rows(sample: &Sample, worker: Worker) -> Result<Option<Vec<usize>>> {
    let own = (0..sample.n).filter(|&i| sample.weight(i) > 0.0).take(ROWS_USED + 1);
    let own = Vec::from_iter(own.map(|i| (sample.first_row + i) as f64));
    let Place { before, total: count } = worker.place(own.len())?;
    if count > ROWS_USED {
        return Ok(None);
    }
    let mut rows = vec![0.0; count];
    rows[before..][..own.len()].copy_from_slice(&own);
    worker.sum(&mut rows)?;
    Ok(Some(rows.into_iter().map(|row| row as usize).collect()))
}

/// The squared distance and weight of each pair for which both are positive.
fn distinct_pairs(points: &Matrix, weights: &[f64], worker: Worker) -> Result<Vec<[f64; 2]>> {
    let (n, panel) = (points.n, Panel::new(points.rows())?);
    let (mut pairs, mut count) = (memory::zeroed::<[f64; 2]>(n * (n - 1) / 2)?, 0);
    let mut squares = vec![0.0; 4 * n];
    for rows in crate::numeric::linalg::spans(0..n, 4) {
        worker.check()?;
        panel.fill(
            Measure::SquaredDistance,
            points.rows().slice(rows.clone()),
            0..rows.end,
            &mut squares,
            n,
        );
        for (i, squares) in rows.zip(squares.chunks(n)) {
            for j in (0..i).filter(|&j| squares[j] > 0.0 && weights[i] * weights[j] > 0.0) {
                pairs[count] = [squares[j], weights[i] * weights[j]];
                count += 1;
            }
        }
    }
    pairs.truncate(count);
    Ok(pairs)
}
