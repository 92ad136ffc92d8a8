//! The M-step: where the sums of one pass send a mixture.
//!
//! Without a lean it is that of Gaussian and t mixtures. With one, centre, index and scatter all
//! shift a cluster's mean, and would overshoot if each moved on its own. So the centre takes the
//! unit step, and then makes up for what the other two do to the mean.

use nalgebra::{DMatrix, DVector};

use super::density::{Density, Derived, factorise, invert_root, peak_derivatives, volume_slope};
use super::form::{Form, Scatter};
use super::parameters::{Cluster, DEGREES, MAX_RADIUS, Mixture};
use super::penalty::{CommonShape, Penalty, size};
use super::sums::{Moment, Sums};
use crate::error::Result;
use crate::exec::Worker;

/// Fitted tails start here: light, but enough that one wild row does not take a cluster.
const FIRST_DEGREES: f64 = 25.0;

/// The sums of squares that a scatter is estimated from, and the rows that they stand for.
#[derive(Clone)]
pub struct Evidence {
    pub squares: DMatrix<f64>,
    pub rows: f64,
}

/// One cluster of a hard partition.
#[derive(Clone)]
pub struct Part {
    pub mean: DVector<f64>,
    pub evidence: Evidence,
    /// The count of each level.
    pub levels: DVector<f64>,
}

/// A mixture without a lean.
pub fn first_mixture(form: &Form, penalty: &Penalty, parts: Vec<Part>) -> Option<Mixture> {
    let m = parts[0].mean.len();
    let mut pooled = DMatrix::zeros(m, m);
    parts.iter().for_each(|part| pooled += &part.evidence.squares);
    pooled /= parts.iter().map(|part| part.evidence.rows).sum::<f64>();
    let shrunk = parts.iter().map(|Part { evidence: own, .. }| Evidence {
        squares: &own.squares + &pooled * penalty.shape_rows,
        rows: own.rows + penalty.shape_rows,
    });
    let scatters = constrain(form.scatter, penalty, shrunk.collect());
    let clusters = parts.into_iter().zip(scatters).map(|(part, scatter)| {
        Some(Cluster {
            share: part.evidence.rows + penalty.share_rows,
            center: part.mean,
            root: factorise(scatter)?.unpack(),
            index: DVector::zeros(m),
            chances: penalty.chances(part.levels),
        })
    });
    let degrees = form.degrees.unwrap_or(FIRST_DEGREES);
    Some(Mixture::normalised(clusters.collect::<Option<_>>()?, degrees))
}

pub fn next_mixture(
    form: &Form,
    penalty: &Penalty,
    density: &Density,
    shape: Option<&CommonShape>,
    sums: &Sums,
    worker: Worker,
) -> Result<Mixture> {
    let degrees = density.mixture.degrees;
    let (moves, mut evidence): (Vec<Move>, Vec<Evidence>) = (density.clusters().enumerate())
        .map(|(j, (cluster, own))| Move::new(form, penalty, cluster, own, sums, j))
        .unzip();
    if let Some(shape) = shape {
        for (evidence, own) in evidence.iter_mut().zip(&density.derived) {
            let m = own.precision.nrows();
            let factor = penalty.shape_rows * size(own.log_size, m);
            evidence.squares.zip_apply(&shape.scatter, |sum, entry| *sum += factor * entry);
            evidence.rows += factor * shape.scatter.dot(&own.precision) / m as f64;
        }
    }
    let scatters = constrain(form.scatter, penalty, evidence);
    let (work, pairs) =
        (density.mixture.algebra(), scatters.into_iter().zip(&density.mixture.clusters));
    let mut roots = worker.map(work, pairs, |_, (new, old)| Ok(root_near(new, old)))?;
    if degrees.is_finite() {
        expand(&mut roots, form.scatter, penalty, sums, degrees, worker)?;
    }
    let clusters = (moves.into_iter().zip(roots).zip(density.clusters()))
        .map(|((own_move, root), (cluster, own))| own_move.finish(root, cluster, own));
    let degrees = form.degrees.unwrap_or_else(|| next_degrees(degrees, sums));
    Ok(Mixture::normalised(clusters.collect(), degrees))
}

/// One cluster's step, before its new scatter is known.
struct Move {
    share: f64,
    center: DVector<f64>,
    /// In the old whitened coordinates.
    index: DVector<f64>,
    /// From the centre to the weighted mean, once the centre has taken its step.
    to_mean: DVector<f64>,
    chances: DVector<f64>,
}

impl Move {
    fn new(
        form: &Form,
        penalty: &Penalty,
        cluster: &Cluster,
        own: &Derived,
        sums: &Sums,
        j: usize,
    ) -> (Self, Evidence) {
        let (totals, m) = (sums.totals[j], cluster.center.len() as f64);
        let per = |total: f64| 1.0 / total.max(f64::EPSILON);
        let skew = sums.first(j, Moment::Distance);
        let descent = sums.descent(j, own);
        let step = &descent * per(totals.pull);
        let mean = sums.first(j, Moment::Weight) * per(totals.weight);

        let mut squares = sums.second(j);
        for (factor, a, b) in [(0.25, &own.direction, &skew), (-0.5, &descent, &mean)] {
            squares.ger(factor, a, b, 1.0);
            squares.ger(factor, b, a, 1.0);
        }

        let (mut center, mut index) = (&cluster.center + &step, cluster.index.clone());
        if form.leans {
            // How far the best centre moves with the index.
            let coupling = totals.distance * per(totals.pull) * (1.0 + 0.5 / m) / 2.0;
            let push = skew * -0.5 + descent * coupling + sums.first(j, Moment::Unseen);
            index = best_index(&own.whitening * push / (totals.count + penalty.lean_rows));
            center += (&cluster.root * &index - &own.direction) * coupling;
        }
        let share = totals.count + penalty.share_rows;
        let chances = penalty.chances(sums.levels.column(j).into_owned());
        (
            Self { share, center, index, to_mean: mean - step, chances },
            Evidence { squares, rows: totals.count },
        )
    }

    fn finish(self, root: DMatrix<f64>, old: &Cluster, own: &Derived) -> Cluster {
        // To first order, the symmetric map that takes the old scatter to the new one.
        let stretch = |v: &DVector<f64>| (v + &root * root.tr_mul(&(&own.precision * v))) / 2.0;
        let center = self.center + &self.to_mean - stretch(&self.to_mean);
        let turned = root.solve_lower_triangular_unchecked(&stretch(&(&old.root * &self.index)));
        let index = turned.try_normalize(0.0).map_or(turned, |unit| unit * self.index.norm());
        Cluster { share: self.share, center, root, index, chances: self.chances }
    }
}

/// The index that maximises `<push, u> - ln Z(u)`.
fn best_index(push: DVector<f64>) -> DVector<f64> {
    let (length, m) = (push.norm(), push.len() as f64);
    let (mut low, mut high) = (0.0, MAX_RADIUS);
    for _ in 0..f64::MANTISSA_DIGITS {
        let r = (low + high) / 2.0;
        *(if r * volume_slope(r * r, m) < length { &mut low } else { &mut high }) = r;
    }
    push * (low / length.max(f64::MIN_POSITIVE))
}

/// The scatters of the given form that best fit the evidence and the ridge.
fn constrain(
    scatter: Scatter,
    penalty: &Penalty,
    mut evidence: Vec<Evidence>,
) -> Vec<DMatrix<f64>> {
    let m = evidence[0].squares.nrows();
    for own in &mut evidence {
        own.squares.set_diagonal(&(own.squares.diagonal() + &penalty.ridge_squares));
        own.rows += penalty.ridge_rows;
    }
    let estimate = |Evidence { squares, rows }| match scatter {
        Scatter::Spherical => DMatrix::identity(m, m) * (squares.trace() / (m as f64 * rows)),
        _ if scatter.is_diagonal() => DMatrix::from_diagonal(&(squares.diagonal() / rows)),
        _ => squares / rows,
    };
    if scatter.is_shared() {
        let mut squares = DMatrix::zeros(m, m);
        evidence.iter().for_each(|own| squares += &own.squares);
        let rows = evidence.iter().map(|own| own.rows).sum();
        return vec![estimate(Evidence { squares, rows }); evidence.len()];
    }
    evidence.into_iter().map(estimate).collect()
}

/// The root of `scatter`. A strong lean can make that indefinite: then of one nearer the old.
fn root_near(mut scatter: DMatrix<f64>, old: &Cluster) -> DMatrix<f64> {
    const HALVINGS: usize = 8;
    for _ in 0..HALVINGS {
        match factorise(scatter.clone()) {
            Some(factor) => return factor.unpack(),
            None => scatter = (scatter + &old.root * old.root.transpose()) / 2.0,
        }
    }
    old.root.clone()
}

/// Under heavy tails in many dimensions, EM finds a scatter's size very slowly. This rescales it
/// as in Liu, Rubin and Wu (1998), "Parameter expansion to accelerate EM".
fn expand(
    roots: &mut [DMatrix<f64>],
    scatter: Scatter,
    penalty: &Penalty,
    sums: &Sums,
    degrees: f64,
    worker: Worker,
) -> Result<()> {
    let ridge = penalty.ridge_rows * roots[0].nrows() as f64;
    let together = if scatter.is_shared() { roots.len() } else { 1 };
    for (roots, first) in roots.chunks_mut(together).zip(0..) {
        worker.check()?;
        let Some(whitening) = invert_root(&roots[0]) else { continue };
        let precisions = whitening.map(|entry| entry * entry).row_sum_tr();
        let (mut wanted, mut found) = (0.0, 0.0);
        for j in first..first + together {
            wanted += degrees * sums.totals[j].count + penalty.ridge_squares.dot(&precisions);
            found += degrees * sums.totals[j].weight + ridge;
        }
        roots.iter_mut().for_each(|root| *root *= (wanted / found).sqrt());
    }
    Ok(())
}

/// A Newton step in `ln nu`, of length 1 at most.
fn next_degrees(degrees: f64, sums: &Sums) -> f64 {
    let mut slope: f64 = sums.totals.iter().map(|own| own.tail_slope).sum();
    let mut curvature: f64 = sums.totals.iter().map(|own| own.tail_curvature).sum();
    for (m, &count) in sums.observed.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
        let (first, second) = peak_derivatives(degrees, m as f64);
        slope += count * first;
        curvature += count * second;
    }
    let step = slope / (-curvature).max(slope.abs()).max(f64::MIN_POSITIVE);
    (degrees * libm::exp(step)).clamp(DEGREES.0, DEGREES.1)
}
