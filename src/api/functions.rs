//! Measures that need no clusterer.

use ndarray::{Array1, AsArray, Axis, Ix1, Ix2};

use super::judging;
use super::model::{Model, owned};
use crate::data::arrays::RowMajor;
use crate::data::checks::check_shape;
use crate::data::dataset::IntoDataset;
use crate::data::names;
use crate::error::{Result, require};
use crate::exec::Team;
use crate::metrics::{loss, pairwise};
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

/// Each row's silhouette width, by the distances of a model's `space` or else Euclidean ones.
pub fn silhouette<'a, T>(
    x: impl IntoDataset<'a, T>,
    labels: &[i32],
    space: Option<&Model>,
) -> Result<Array1<f64>> {
    let space = space.map(|model| &model.0);
    Ok(judging::silhouette(space, &x.into_dataset(), labels, &judging::team(space))?.widths.into())
}

/// The widths of [`silhouette`] and their weighted mean, where a row of whole weight counts as
/// that many equal rows.
pub fn silhouette_weighted<'a, 'w, T>(
    x: impl IntoDataset<'a, T>,
    labels: &[i32],
    weights: impl AsArray<'w, f64, Ix1>,
    space: Option<&Model>,
) -> Result<(Array1<f64>, f64)> {
    let (x, space) = (x.into_dataset().weights(weights.into()), space.map(|model| &model.0));
    let found = judging::silhouette(space, &x, labels, &judging::team(space))?;
    Ok((found.widths.into(), found.mean))
}

/// The Davies-Bouldin index, by the distances of a model's `space` or else Euclidean ones.
pub fn davies_bouldin<'a, T>(
    x: impl IntoDataset<'a, T>,
    labels: &[i32],
    space: Option<&Model>,
) -> Result<f64> {
    judging::davies_bouldin(space.map(|model| &model.0), &x.into_dataset(), labels)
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

/// For each of the names `wanted`, its position among `names`, which may have others too: what `select`
/// needs to put a table of centres in the order of the data. A name that is missing, repeated or empty
/// is an error, unless the lists are equal.
pub fn match_columns(wanted: &[&str], names: &[&str]) -> Result<Vec<usize>> {
    names::match_columns(&owned(wanted), &owned(names), "the table")
}

/// The vector instructions in use: "avx512", "avx2", "neon" or "plain". One seed gives the same bits
/// within a release and an instruction set.
pub fn instruction_set() -> &'static str {
    Isa::current().name().to_str().expect("names are ASCII")
}
