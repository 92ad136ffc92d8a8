//! Coordinates in which anchors are near if a random walk soon leads from one to the other.
//!
//! The k lowest eigenvectors follow the k cheapest cuts. Where a graph has many of about one cost, those
//! are a matter of chance, and often cut off some small group. Here a few more take part, each weighed as
//! in commute times, and only the direction from the whole graph's middle counts. Clusters come out more even.

use super::Request;
use super::affinity::{Neighborhoods, Weighting};
use super::anchors::Anchors;
use super::eigen::Laplacian;
use super::embedding::{Embedding, normalize};
use super::graph::Graph;
use super::index::Index;
use super::pieces::Pieces;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::Matrix;
use crate::numeric::random::{Purpose, stream};

/// A walk ends with this chance at each step, so that a piece lies only so far from the rest.
pub const ENDING: f64 = 0.01;

/// `index` holds the anchors.
pub fn graph(anchors: &Anchors, index: &Index, request: Request, worker: Worker) -> Result<Graph> {
    let count = request.neighbors_among(anchors.points.n);
    let lists = index.among(anchors.points.rows(), count, worker)?;
    Neighborhoods::new(lists, anchors, request.k).graph(Weighting::EVEN, worker)
}

/// With a coordinate for each eigenvalue that is reported.
pub fn embedding(
    graph: &Graph,
    anchors: &Anchors,
    request: Request,
    worker: Worker,
) -> Result<Embedding> {
    let n = anchors.points.n;
    let (pieces, width) = (Pieces::of(graph), n.min(request.width()));
    let random = &mut stream(request.seed, Purpose::Neighbors, 1);
    let count = width.saturating_sub(pieces.count);
    let (values, vectors) = Laplacian::new(graph, &pieces).lowest(count, count, random, worker)?;
    let groups = pieces.joined(width, anchors, worker)?;
    let mut eigenvalues = vec![0.0; groups.count];
    eigenvalues.extend(values.iter().map(|value| value.max(0.0)));

    let (volumes, total) = (groups.volumes(graph), graph.degrees.iter().sum::<f64>());
    let mut coordinates = Matrix::zeros(n, width)?;
    for (i, row) in coordinates.values.chunks_mut(width).enumerate() {
        // The groups' own eigenvectors, less their part along that of the whole graph.
        for (group, volume) in volumes.iter().enumerate() {
            let membership = f64::from(group == groups.labels[i]) - volume / total;
            row[group] = membership * (graph.degrees[i] / volume).sqrt();
        }
        (0..count).for_each(|j| row[groups.count + j] = vectors.row(j)[i]);
        row.iter_mut().zip(&eigenvalues).for_each(|(cell, value)| *cell /= (value + ENDING).sqrt());
        normalize(row);
    }
    Ok(Embedding { coordinates, eigenvalues, n_pieces: pieces.count })
}
