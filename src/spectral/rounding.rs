//! A column that was rounded lays the rows in sheets, with empty space between them that a graph
//! takes for gaps. Spreading each value over the interval that it stands for closes those.

use rand::RngExt;

use super::anchors::Anchors;
use crate::numeric::linalg::Rows;
use crate::numeric::random::Random;

/// A step hardly weakens an edge below this share of the scale of the densest anchors.
const HARMLESS_STEP: f64 = 0.75;
/// A value stands for no more than this many usual steps, however far it lies from the next.
const WIDEST_STEP: f64 = 2.0;

/// The anchors with their coarse columns spread, or none if no column is coarse beside `scale`.
pub fn undone(anchors: &Anchors, scale: f64, random: &mut Random) -> Option<Anchors> {
    let (points, mut spread) = (anchors.points.rows(), None);
    for column in 0..points.d {
        if let Some(steps) = coarse_steps(points, column, HARMLESS_STEP * scale) {
            let spread = spread.get_or_insert_with(|| anchors.clone());
            for (i, step) in steps.into_iter().enumerate() {
                spread.points.row_mut(i)[column] += step * (random.random::<f64>() - 0.5);
            }
        }
    }
    spread
}

/// Each row's distance to the nearest other value in the column, if their median passes `least`.
/// Steps need not be even, since a column may have been transformed after it was rounded.
fn coarse_steps(points: Rows, column: usize, least: f64) -> Option<Vec<f64>> {
    let values = || (0..points.n).map(|i| points.row(i)[column]);
    // Most columns are spared the sorting, as two coarse values are equal or far apart.
    let gaps = || values().zip(values().skip(1)).map(|(a, b)| (a - b).abs());
    let fine = gaps().filter(|&gap| gap > 0.0 && gap <= least).count();
    if fine > points.n / 2 || gaps().all(|gap| gap <= least) {
        return None;
    }
    let mut levels = Vec::from_iter(values());
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    let step = |value: f64| {
        let at = levels.partition_point(|&level| level < value);
        let around = levels[at.saturating_sub(1)..levels.len().min(at + 2)].windows(2);
        around.map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min)
    };
    let steps = Vec::from_iter(values().map(step));
    let usual = *steps.clone().select_nth_unstable_by(points.n / 2, f64::total_cmp).1;
    (usual > least).then(|| steps.iter().map(|step| step.min(WIDEST_STEP * usual)).collect())
}
