//! One population that is like a table in all but its clusters. The columns keep their rank
//! correlations, through a Gaussian copula, and each keeps its range, skew, ties and holes; but it has
//! one mode.

use std::f64::consts::SQRT_2;

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::data::schema::Schema;
use crate::error::Result;
use crate::numeric::linalg::dense::{outer_products, product, symmetric_eigen};
use crate::numeric::linalg::{Matrix, Rows, dot, scale};
use crate::numeric::random::Random;

/// A column with no more values than this is a category, whose shares say nothing of clusters.
const FEW_VALUES: usize = 5;

pub struct Reference<'a> {
    x: Rows<'a>,
    margins: Vec<Margin>,
    /// Its rows' outer products add up to the correlations.
    root: Matrix,
}

struct Margin {
    /// Evenly spaced in probability.
    quantiles: Vec<f64>,
    /// The grid that its values lie on, or None if the quantiles are the only ones.
    step: Option<f64>,
}

impl<'a> Reference<'a> {
    pub fn new(x: Rows<'a>, schema: Option<&Schema>) -> Result<Self> {
        let (mut scores, mut margins) = (Matrix::zeros(x.d, x.n)?, Vec::new());
        for (j, scores) in scores.values.chunks_mut(x.n).enumerate() {
            let cells = (0..x.n).map(|i| x.row(i)[j]);
            let mut sorted = Vec::from_iter(cells.clone().filter(|cell| !cell.is_nan()));
            sorted.sort_unstable_by(f64::total_cmp);
            for (score, cell) in scores.iter_mut().zip(cells).filter(|own| !own.1.is_nan()) {
                let below = sorted.partition_point(|&own| own < cell);
                let through = sorted.partition_point(|&own| own <= cell);
                *score = (below + through) as f64 - sorted.len() as f64;
            }
            scale(scores, dot(scores, scores).max(1.0).sqrt().recip());
            margins.push(Margin::new(
                sorted,
                schema.is_some_and(|own| own.fields[j].kind.has_levels()),
            ));
        }
        let mut root = Matrix::zeros(x.n, x.d)?;
        root.values.iter_mut().zip(scores.rows().view().t()).for_each(|(to, score)| *to = *score);
        if x.d * x.d < x.n * 8 {
            let variances;
            (variances, root) = symmetric_eigen(outer_products(root.rows())?.rows())?;
            let axes = root.values.chunks_mut(x.d).zip(variances);
            axes.for_each(|(axis, variance)| scale(axis, variance.max(0.0).sqrt()));
        }
        Ok(Self { x, margins, root })
    }

    pub fn draw(&self, n: usize, random: &mut Random) -> Result<Matrix> {
        let mut normals = Matrix::zeros(n, self.root.n)?;
        normals.values.fill_with(|| random.sample(StandardNormal));
        let mut rows = product(normals.rows().view(), self.root.rows().view())?;
        let given = self.x.values.iter().cycle().zip(self.margins.iter().cycle());
        for (cell, (given, margin)) in rows.values.iter_mut().zip(given) {
            *cell = if given.is_nan() {
                f64::NAN
            } else {
                margin.at(libm::erfc(-*cell / SQRT_2) / 2.0)
            };
        }
        Ok(rows)
    }
}

impl Margin {
    fn new(mut sorted: Vec<f64>, has_levels: bool) -> Self {
        let runs = Vec::from_iter(sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())));
        if has_levels || runs.len() <= FEW_VALUES {
            return Self { quantiles: sorted, step: None };
        }
        let step = runs.windows(2).map(|pair| pair[1].0 - pair[0].0).fold(f64::MAX, f64::min);
        // Ties at an end are zeros or a ceiling, and stay. Others stand for the step around them.
        let inner = runs[0].1 - 1..=sorted.len() - runs[runs.len() - 1].1;
        let mut places = sorted[runs[0].1..].iter_mut();
        for &(value, count) in &runs[1..runs.len() - 1] {
            for (at, place) in places.by_ref().take(count).enumerate() {
                *place = value + step * ((at as f64 + 0.5) / count as f64 - 0.5);
            }
        }
        make_unimodal(&mut sorted[inner]);
        Self { quantiles: sorted, step: Some(step) }
    }

    fn at(&self, level: f64) -> f64 {
        let (quantiles, last) = (&self.quantiles, self.quantiles.len() - 1);
        let Some(step) = self.step else {
            return quantiles[last.min((level * quantiles.len() as f64) as usize)];
        };
        let place = (level * quantiles.len() as f64 - 0.5).clamp(0.0, last as f64);
        let below = (place as usize).min(last - 1);
        let value =
            quantiles[below] + (place - below as f64) * (quantiles[below + 1] - quantiles[below]);
        let steps = ((value - quantiles[0]) / step).round();
        if steps.is_finite() { quantiles[0] + steps * step } else { value }
    }
}

/// Moves rising values, between the same ends, to the likeliest places whose spacings fall and then
/// rise: Grenander's estimate on either side of a mode.
fn make_unimodal(sorted: &mut [f64]) {
    let mut gaps = Vec::from_iter(sorted.windows(2).map(|pair| pair[1] - pair[0]));
    let before = pool_into_falling(&mut gaps.clone());
    let after = pool_into_falling(&mut Vec::from_iter(gaps.iter().rev().copied()));
    let misfit = |&mode: &usize| before[mode] + after[gaps.len() - mode];
    let mode = (0..=gaps.len()).min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(0);
    let (falling, rising) = gaps.split_at_mut(mode);
    pool_into_falling(falling);
    rising.reverse();
    pool_into_falling(rising);
    rising.reverse();
    (1..gaps.len()).for_each(|at| sorted[at] = sorted[at - 1] + gaps[at - 1]);
}

/// Pools adjacent violators. Returns minus the log likelihood for each length of the beginning, from 0.
fn pool_into_falling(gaps: &mut [f64]) -> Vec<f64> {
    let misfit = |(sum, count): (f64, f64)| count * libm::log(sum / count + f64::MIN_POSITIVE);
    let (mut pools, mut misfits, mut total) = (Vec::<(f64, f64)>::new(), vec![0.0], 0.0);
    for &gap in &*gaps {
        let mut pool = (gap, 1.0);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 < pool.0 / pool.1) {
            total -= misfit(last);
            pool = (pool.0 + last.0, pool.1 + last.1);
        }
        pools.push(pool);
        total += misfit(pool);
        misfits.push(total);
    }
    let means =
        pools.iter().flat_map(|&(sum, count)| std::iter::repeat_n(sum / count, count as usize));
    gaps.iter_mut().zip(means).for_each(|(gap, mean)| *gap = mean);
    misfits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::{Purpose, stream};

    #[test]
    fn a_reference_keeps_zeros_whole_numbers_and_holes_and_fills_a_gap() {
        let row = |i: usize| {
            let spent = if i.is_multiple_of(3) { 0.0 } else { (i as f64 / 200.0).exp() };
            let split = (i % 2 * 10) as f64 + i as f64 / 900.0;
            [spent, (i % 7) as f64, if i.is_multiple_of(10) { f64::NAN } else { split }]
        };
        let cells = Vec::from_iter((0..900).flat_map(row));
        let reference = Reference::new(Rows::new(&cells, 3), None).unwrap();
        let drawn = reference.draw(9000, &mut stream(0, Purpose::Reference, 0)).unwrap();
        let share = |holds: &dyn Fn(&[f64]) -> bool| {
            drawn.values.chunks(3).filter(|row| holds(row)).count() as f64 / 9000.0
        };
        assert!((share(&|row| row[0] == 0.0) - 1.0 / 3.0).abs() < 0.02);
        assert_eq!(share(&|row| row[1].fract() == 0.0 && (0.0..=6.0).contains(&row[1])), 1.0);
        assert_eq!(share(&|row| row[2].is_nan()), 0.1);
        // The lighter group, 0.4 of the rows, is spread from 0 to 10.
        assert!((share(&|row| (1.0..10.0).contains(&row[2])) - 0.36).abs() < 0.03);
    }
}
