//! Turns a kernel into coordinates by landmarks, and sees that those keep the rows' differences.

use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::{Kernel, gram};
use crate::methods::Input;
use crate::numeric::linalg::{Data, Matrix, Rows, dot};
use crate::transform::landmarks::Landmarks;
use crate::transform::linear_landmarks::LinearLandmarks;
use crate::transform::{Mapped, Transforms};
use std::sync::Arc;

/// Pivots of the landmarks' triangle that differ by this factor cost their features six digits.
const ILL_CONDITIONED: f64 = 1e3;
/// Landmarks overlook directions that hold a tenth of this share of the kernel's values. Where
/// the rows' whole spread is no more, those directions may matter.
const LEAST_SPREAD: f64 = 1e-11;

/// Adds the transform, and returns the features of `x`.
pub fn features(
    input: &Input,
    kernel: &Kernel,
    transforms: &mut Transforms,
    x: Rows,
    worker: Worker,
) -> Result<Matrix> {
    let Input { common, sample, .. } = input;
    let most = common.n_landmarks.min(sample.total_rows);
    let (landmarks, features) = Landmarks::choose(kernel, x, sample, most, common.seed, worker)?;
    let stopped_short = landmarks.len() < most;
    if matches!(kernel, Kernel::Linear) {
        if landmarks.len() < most.min(x.d) || is_ill_conditioned(landmarks.triangle()) {
            drop(features);
            let precise = LinearLandmarks::choose(x, sample, most, common.seed, worker)?;
            return match transforms.push(precise, Mapped::Borrowed(Data::Double(x)), worker)? {
                Mapped::Owned(features) => Ok(features),
                _ => unreachable!("a transform owns what it makes"),
            };
        }
    } else if stopped_short && x.d > 1 && !kernel.is_radial() {
        check_spread(&features, landmarks.rows[0], sample, worker)?;
    }
    transforms.0.push(Arc::new(landmarks));
    Ok(features)
}

fn is_ill_conditioned(triangle: &Matrix) -> bool {
    let pivots = || (0..triangle.n).map(|s| triangle.row(s)[s]);
    pivots().fold(0.0, f64::max) > ILL_CONDITIONED * pivots().fold(f64::INFINITY, f64::min)
}

/// Compares the rows' squared distances from the global row `origin` with their squared lengths.
fn check_spread(features: &Matrix, origin: usize, sample: &Sample, worker: Worker) -> Result<()> {
    let x = features.rows();
    let origin = sample.fetch_rows(Data::Double(x), &[origin], worker)?.values;
    let mut sums = [0.0; 2];
    for i in 0..x.n {
        let square: f64 = x.row(i).iter().zip(&origin).map(|(a, b)| (a - b) * (a - b)).sum();
        sums[0] += sample.weight(i) * square;
        sums[1] += sample.weight(i) * dot(x.row(i), x.row(i));
    }
    worker.sum(&mut sums)?;
    let [spread, size] = sums;
    if spread > 0.0 && spread < LEAST_SPREAD * size { Err(gram::lost_digits()) } else { Ok(()) }
}
