//! Whether a graph's clusters are separate shapes.

use crate::model::Fitted;
use crate::numeric::linalg::{Data, dot, scale};

/// Each number of shapes takes a graph of its own.
pub const MOST_SHAPES: usize = 20;
/// With more columns, a graph's pieces are seldom shapes.
const MOST_COLUMNS: usize = 6;
/// A value that this share of a column has makes a sheet, which a graph takes for a piece.
const SHEET: f64 = 0.1;
/// Columns with this correlation are one.
const COLLINEAR: f64 = 0.99;
/// A jump among the eigenvalues that one population does not give. Along a line they rise fourfold.
const CLEAR_JUMP: f64 = 40.0;
/// Smaller eigenvalues are as good as 0.
const NEGLIGIBLE: f64 = 1e-9;
/// Unless this share of the weight lies outside its largest cluster, the graph has only cut off strays.
const LEAST_SHARE: f64 = 0.05;
/// Where its pieces are no shapes, their sizes must have this share of the entropy of the mixture's.
const LEAST_EVENNESS: f64 = 0.9;

/// By the columns that `categories` does not flag, since graphs pass over the others.
pub fn may_show(x: Data, categories: &[f64]) -> bool {
    let Data::Double(x) = x else { return false };
    let numbers = Vec::from_iter((0..x.d).filter(|&j| categories.get(j) != Some(&1.0)));
    let whole =
        Vec::from_iter((0..x.n).filter(|&i| !numbers.iter().any(|&j| x.row(i)[j].is_nan())));
    if numbers.len() > MOST_COLUMNS || 2 * whole.len() <= x.n {
        return false;
    }
    let column = |&j: &usize| Vec::from_iter(whole.iter().map(|&i| x.row(i)[j]));
    let varies = |cells: &Vec<f64>| cells.iter().any(|&cell| cell != cells[0]);
    let columns = Vec::from_iter(numbers.iter().map(column).filter(varies));
    !columns.iter().any(|own| has_sheet(own)) && !lie_on_a_line(&columns)
}

fn has_sheet(cells: &[f64]) -> bool {
    let mut cells = cells.to_vec();
    cells.sort_unstable_by(f64::total_cmp);
    cells.chunk_by(|a, b| a == b).any(|run| run.len() as f64 > SHEET * cells.len() as f64)
}

/// There a graph breaks at chance gaps, and the mixture has already seen every real one.
fn lie_on_a_line(columns: &[Vec<f64>]) -> bool {
    let direction = |cells: &Vec<f64>| {
        let mean = cells.iter().sum::<f64>() / cells.len() as f64;
        let mut offsets = Vec::from_iter(cells.iter().map(|cell| cell - mean));
        let length = dot(&offsets, &offsets).sqrt();
        scale(&mut offsets, length.recip());
        offsets
    };
    let directions = Vec::from_iter(columns.iter().map(direction));
    directions.iter().all(|own| dot(own, &directions[0]).abs() > COLLINEAR)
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
