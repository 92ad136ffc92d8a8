//! Merging of clusters that are known only by their means and weights (Ward 1963, "Hierarchical
//! grouping to optimize an objective function").

use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::solver::problem::comparable;
use crate::methods::centroid::space::Space;
use crate::numeric::linalg::{Matrix, add_scaled, difference};

/// The means left after joining, until `k` remain, the two clusters whose union costs least; and
/// the rise in cost.
pub fn merge(
    space: &dyn Space,
    mut means: Matrix,
    mut weights: Vec<f64>,
    k: usize,
    worker: Worker,
) -> Result<(Matrix, f64)> {
    let (mut left, mut rise) = (Vec::from_iter(0..means.n), 0.0);
    let union = |a: usize, b: usize, means: &Matrix, weights: &[f64]| {
        space.squared_distance(means.row(a), means.row(b)) / (1.0 / weights[a] + 1.0 / weights[b])
    };
    // The rise in cost from a cluster's cheapest union, and with which cluster.
    let cheapest = |a: usize, left: &[usize], means: &Matrix, weights: &[f64]| {
        let others = left.iter().filter(|&&b| b != a);
        others
            .map(|&b| (comparable(union(a, b, means, weights)), Some(b)))
            .min()
            .unwrap_or_default()
    };
    let work = 4.0 * (means.n * means.n) as f64 * means.d as f64;
    let mut partners =
        worker.map(work, 0..means.n, |_, a| Ok(cheapest(a, &left, &means, &weights)))?;
    while left.len() > k {
        let a = left.iter().copied().min_by_key(|&a| partners[a].0).expect("k is positive");
        let Some(b) = partners[a].1 else {
            worker.check()?;
            partners[a] = cheapest(a, &left, &means, &weights);
            continue;
        };
        rise += union(a, b, &means, &weights);
        weights[a] += weights[b];
        if weights[b] > 0.0 {
            let gap = difference(means.row(b), means.row(a));
            add_scaled(means.row_mut(a), weights[b] / weights[a], &gap);
        }
        left.retain(|&j| j != b);
        // A union is never cheaper to join than the cheaper of its parts. So other partners stand,
        // and a rise whose partner is gone stays a lower bound, to be mended only if it comes first.
        partners[a].1 = None;
        for (_, partner) in &mut partners {
            partner.take_if(|&mut j| j == a || j == b);
        }
    }
    Ok((means.rows().select(left.into_iter())?, rise))
}
