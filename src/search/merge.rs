//! Merging of clusters that are known only by their means and weights (Ward 1963, "Hierarchical
//! grouping to optimize an objective function").

use crate::error::Result;
use crate::exec::Worker;
use crate::linalg::{Matrix, add_scaled, difference};
use crate::solver::problem::comparable;
use crate::space::Space;

/// The means left after joining, until `k` remain, the two clusters whose union costs least.
pub fn merge(
    space: &dyn Space,
    mut means: Matrix,
    mut weights: Vec<f64>,
    k: usize,
    worker: Worker,
) -> Result<Matrix> {
    let mut left = Vec::from_iter(0..means.n);
    // For each cluster, the rise in cost from its cheapest union, and with which cluster.
    let mut partners: Vec<Option<(u64, usize)>> = vec![None; means.n];
    let mut gap = vec![0.0; means.d];
    while left.len() > k {
        for &a in &left {
            if partners[a].is_none() {
                worker.check()?;
                let unions = left.iter().filter(|&&b| b != a).map(|&b| {
                    gap.copy_from_slice(means.row(a));
                    add_scaled(&mut gap, -1.0, means.row(b));
                    (comparable(space.inner(&gap, &gap) / (1.0 / weights[a] + 1.0 / weights[b])), b)
                });
                partners[a] = unions.min();
            }
        }
        let unions = left.iter().filter_map(|&a| partners[a].map(|(rise, b)| (rise, a, b)));
        let (_, a, b) = unions.min().expect("there are at least two clusters");
        weights[a] += weights[b];
        if weights[b] > 0.0 {
            let gap = difference(means.row(b), means.row(a));
            add_scaled(means.row_mut(a), weights[b] / weights[a], &gap);
        }
        left.retain(|&j| j != b);
        // A union is never cheaper to join than the cheaper of its parts, so other partners stand.
        for partner in &mut partners {
            partner.take_if(|&mut (_, j)| j == a || j == b);
        }
    }
    means.rows().select(left.into_iter())
}
