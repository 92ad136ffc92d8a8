//! Keeps a vector's image equal to `G` times its weights.
//!
//! To the solver, an error in an image is a direction in which no row lies. Where a cluster's skew
//! nearly cancels, leaning that way lowers the cost, so each step multiplies the error. One product
//! with a random vector shows it (Freivalds 1977), without reading `G` again.

use rand::RngExt;

use super::Features;
use super::combine::add_members;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::clusters::Summary;
use crate::numeric::linalg::{add_scaled, dot};
use crate::numeric::random::{Purpose, stream};
use crate::numeric::simd::Isa;

/// For each row, the share of a vector's terms that honest rounding stays well within.
const ROUNDING: f64 = 64.0 * f64::EPSILON;
/// Times what the witness shows of the matrix's asymmetry, since passes read either triangle.
const ASYMMETRY_MARGIN: f64 = 10.0;

/// A random vector and its image.
pub struct Witness {
    weights: Vec<f64>,
    image: Vec<f64>,
    /// The share of another vector's terms by which its two products with this may differ.
    slack: f64,
}

impl Witness {
    fn new(space: &Features, worker: Worker) -> Result<Self> {
        let (gram, mut random) = (space.gram, stream(0, Purpose::Finish, 0));
        let per = |value: f64, length: f64| if length > 0.0 { value / length } else { 0.0 };
        let weights = Vec::from_iter(
            space.lengths.iter().map(|&length| per(random.random_range(-1.0..1.0), length)),
        );
        let (mut image, mut mirrored) = (vec![0.0; gram.n], vec![0.0; gram.n]);
        for (i, own) in image.iter_mut().enumerate() {
            worker.check()?;
            *own = dot(gram.row(i), &weights);
            add_scaled(&mut mirrored, weights[i], gram.row(i));
        }
        let gaps = (0..gram.n).map(|i| per((image[i] - mirrored[i]).abs(), space.lengths[i]));
        let slack = ROUNDING * gram.n as f64 + ASYMMETRY_MARGIN * gaps.fold(0.0, f64::max);
        Ok(Self { weights, image, slack })
    }

    pub fn doubts(&self, space: &Features, vector: &[f64]) -> bool {
        let (weights, image) = vector.split_at(space.gram.n);
        let gap = dot(&self.weights, image) - dot(&self.image, weights);
        gap.abs() > self.slack * space.terms(vector).sum::<f64>()
    }
}

impl Features<'_> {
    /// Works out afresh the images of each cluster whose target or skew has drifted.
    pub(super) fn mend_drift(&self, sums: &mut Summary, worker: Worker) -> Result<()> {
        let witness = match self.witness.get() {
            Some(witness) => witness,
            None => Witness::new(self, worker).map(|made| self.witness.get_or_init(|| made))?,
        };
        let mut members = vec![Vec::new(); sums.counts.len()];
        for (j, members) in members.iter_mut().enumerate() {
            let (target, skew) = (sums.targets.row_mut(j), sums.skews.row_mut(j));
            if witness.doubts(self, target) || witness.doubts(self, skew) {
                let weights = (0..self.gram.n).map(|i| (i, [target[i], skew[i]]));
                members.extend(weights.filter(|(_, both)| *both != [0.0; 2]));
                target.fill(0.0);
                skew.fill(0.0);
            }
        }
        if members.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let vectors = [&mut sums.targets, &mut sums.skews];
        add_members(Isa::current(), self.gram, &members, vectors, worker)
    }
}
