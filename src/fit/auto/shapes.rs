//! Whether a graph's clusters are separate shapes.

use crate::model::Fitted;
use crate::numeric::linalg::Data;

/// Each number of shapes takes a graph of its own.
pub const MOST_SHAPES: usize = 20;
/// With more columns, a graph's pieces are seldom shapes.
const MOST_COLUMNS: usize = 6;
/// A value that this share of a column has makes a sheet, which a graph takes for a piece.
const SHEET: f64 = 0.1;
/// A jump among the eigenvalues that one population does not give. Along a line they rise fourfold.
const CLEAR_JUMP: f64 = 40.0;
/// Smaller eigenvalues are as good as 0.
const NEGLIGIBLE: f64 = 1e-9;
/// Unless this share of the weight lies outside its largest cluster, the graph has only cut off strays.
const LEAST_SHARE: f64 = 0.05;
/// Where its pieces are no shapes, their sizes must have this share of the entropy of the mixture's.
const LEAST_EVENNESS: f64 = 0.9;

pub fn may_show(x: Data) -> bool {
    let Data::Double(x) = x else { return false };
    let has_sheet = |j: usize| {
        let mut cells = Vec::from_iter((0..x.n).map(|i| x.row(i)[j]));
        cells.sort_unstable_by(f64::total_cmp);
        let is_sheet = |run: &[f64]| run.len() < x.n && run.len() as f64 > SHEET * x.n as f64;
        cells.chunk_by(|a, b| a == b).any(is_sheet)
    };
    let whole = x.values.chunks(x.d).filter(|row| !row.iter().any(|cell| cell.is_nan()));
    x.d <= MOST_COLUMNS && 2 * whole.count() > x.n && !(0..x.d).any(has_sheet)
}

pub fn are_clear(graph: &Fitted) -> bool {
    let (values, k) = (graph.numbers("eigenvalues").unwrap_or_default(), graph.k());
    values.get(k).is_some_and(|next| next + NEGLIGIBLE >= CLEAR_JUMP * (values[k - 1] + NEGLIGIBLE))
}

/// In many columns a graph's cheapest cuts take off small tight groups, and leave the rest as one.
pub fn are_more_than_strays(graph: &Fitted, mixture: &Fitted) -> bool {
    let shares = |model: &Fitted| {
        let weights = model.seen_weights();
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(move |own| own / total).filter(|&share| share > 0.0)
    };
    let entropy = |model| shares(model).map(|share| -share * libm::log(share)).sum::<f64>();
    let is_even = entropy(graph) >= LEAST_EVENNESS * entropy(mixture);
    shares(graph).all(|share| share <= 1.0 - LEAST_SHARE) && (graph.d <= MOST_COLUMNS || is_even)
}
