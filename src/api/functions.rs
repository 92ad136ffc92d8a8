//! Measures that need no clusterer.

use ndarray::{Array1, AsArray, Axis, Ix1, Ix2};

use super::model::Model;
use crate::data::arrays::{RowMajor, one_for_each_row};
use crate::data::checks::check_shape;
use crate::error::{Result, require};
use crate::exec::Team;
use crate::metrics::{loss, pairwise, separation};
use crate::numeric::agreement::Table;
use crate::numeric::simd::Isa;
use crate::transform::{Transforms, geometry};

fn table(a: &[i32], b: &[i32]) -> Result<Table> {
    check_shape("each partition", a.len(), 1)?;
    require!(
        a.len() == b.len(),
        Shape,
        "a has {} labels and b has {}; they must have the same",
        a.len(),
        b.len()
    );
    Table::new(a, b)
}

/// 1 if two partitions are the same, and near 0 by chance. Only which labels are equal matters.
pub fn adjusted_rand_index(a: &[i32], b: &[i32]) -> Result<f64> {
    Ok(table(a, b)?.adjusted_rand_index())
}

/// The mutual information of two partitions over the mean of their entropies.
pub fn normalized_mutual_information(a: &[i32], b: &[i32]) -> Result<f64> {
    Ok(table(a, b)?.normalized_mutual_information())
}

/// The variation of information between two partitions, in nats.
pub fn variation_of_information(a: &[i32], b: &[i32]) -> Result<f64> {
    Ok(table(a, b)?.variation_of_information())
}

/// The share of rows on which two partitions differ, under the best matching of their labels.
pub fn misclassification(a: &[i32], b: &[i32]) -> Result<f64> {
    table(a, b)?.misclassification()
}

fn labelled<'a>(x: impl AsArray<'a, f64, Ix2>, labels: &[i32]) -> Result<RowMajor<'a>> {
    let x = RowMajor::not_empty("x", x.into())?;
    require!(
        labels.len() == x.rows().n,
        Shape,
        "labels has {} entries; it must have one for each of the {} rows of x",
        labels.len(),
        x.rows().n
    );
    Ok(x)
}

/// Each row's silhouette width, by the distances of a model's `space` or else Euclidean ones.
pub fn silhouette<'a>(
    x: impl AsArray<'a, f64, Ix2>,
    labels: &[i32],
    space: Option<&Model>,
) -> Result<Array1<f64>> {
    let (x, team) = (labelled(x, labels)?, Team::new(0, None, None));
    separation::silhouette(space.map(|model| &model.0), x.rows(), labels, None, team.caller())
        .map(|found| found.widths.into())
}

/// The widths of [`silhouette`] and their weighted mean, where a row of whole weight counts as
/// that many equal rows.
pub fn silhouette_weighted<'a, 'w>(
    x: impl AsArray<'a, f64, Ix2>,
    labels: &[i32],
    weights: impl AsArray<'w, f64, Ix1>,
    space: Option<&Model>,
) -> Result<(Array1<f64>, f64)> {
    let (x, team) = (labelled(x, labels)?, Team::new(0, None, None));
    let weights = one_for_each_row("weights", weights.into(), labels.len())?;
    let space = space.map(|model| &model.0);
    separation::silhouette(space, x.rows(), labels, Some(&weights), team.caller())
        .map(|found| (found.widths.into(), found.mean))
}

/// The Davies-Bouldin index, by the distances of a model's `space` or else Euclidean ones.
pub fn davies_bouldin<'a>(
    x: impl AsArray<'a, f64, Ix2>,
    labels: &[i32],
    space: Option<&Model>,
) -> Result<f64> {
    let (x, team) = (labelled(x, labels)?, Team::new(0, None, None));
    separation::davies_bouldin(space.map(|model| &model.0), x.rows(), labels, team.caller())
}

/// Each row's loss `|t| (|t| + <index, t>) / 2`, where `t = x - center`.
pub fn expectile_loss<'a>(
    x: impl AsArray<'a, f64, Ix2>,
    center: impl AsArray<'a, f64, Ix1>,
    index: impl AsArray<'a, f64, Ix1>,
) -> Result<Array1<f64>> {
    let x = RowMajor::not_empty("x", x.into())?;
    let center = RowMajor::new("center", center.into().insert_axis(Axis(0)))?;
    let index = RowMajor::new("index", index.into().insert_axis(Axis(0)))?;
    let (x, center, index) = (x.rows(), center.rows(), index.rows());
    require!(
        [center.d, index.d] == [x.d; 2],
        Shape,
        "center and index must have the {} columns of x",
        x.d
    );
    let team = Team::new(0, None, None);
    loss::expectile_loss(x, center, index, &Transforms::default(), team.caller()).map(Array1::from)
}

/// The median of the distances between rows that differ: of all pairs up to 1,024 rows, and beyond
/// that of the pairs in a fixed draw of as many.
pub fn median_distance<'a>(x: impl AsArray<'a, f64, Ix2>) -> Result<f64> {
    let x = RowMajor::not_empty("x", x.into())?;
    pairwise::median_distance(x.rows(), &Transforms::default(), Team::new(0, None, None).caller())
}

/// The trapezoid rule's weights on a strictly rising grid, for the option `geometry_weights`.
pub fn quadrature_weights(grid: &[f64]) -> Result<Array1<f64>> {
    geometry::quadrature_weights(grid).map(Array1::from)
}

/// The vector instructions in use: "avx512", "avx2", "neon" or "plain". One seed gives the same bits
/// within a release and an instruction set.
pub fn instruction_set() -> &'static str {
    Isa::current().name().to_str().expect("names are ASCII")
}
