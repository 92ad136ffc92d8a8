//! A model's measure of how strange a row is, and rows that stand for ordinary ones.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::error::{Result, fault};
use crate::exec::{Worker, memory};
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::{Data, Matrix};
use crate::numeric::random::{Purpose, stream};
use crate::params::Method;
use crate::spectral::Neighbors;

/// Enough to place the last twentieth within a seventh of it.
const STAND_INS: usize = 1024;
/// They are dense, so a very wide model gets fewer.
const MOST_CELLS: usize = 1 << 24;
const FEWEST_STAND_INS: usize = 32;
/// A graph judges a row by its distance from this many anchors.
const ANCHORS: usize = 5;

/// A row's lowest loss. A graph's losses say only which piece is nearest, so it takes the mean distance
/// to the nearest anchors, less the row's `own` or one that it coincides with.
pub fn strangeness(
    model: &Fitted,
    new: NewRows,
    own: Option<&[usize]>,
    worker: Worker,
) -> Result<Vec<f64>> {
    let Some(graph) = model.transforms.find::<Neighbors>() else {
        return Ok(model.top(new, 1, worker)?.into_iter().map(|ranked| ranked.0).collect());
    };
    let points = model.coordinates(new.x, worker)?;
    let mut scores = memory::zeroed(points.n)?;
    graph.for_nearest(points.rows(), ANCHORS + 1, &mut scores, worker, |i, nearest| {
        let is_own = |at: &usize| match own {
            Some(own) => nearest[*at].point as usize == own[i],
            None => nearest[*at].squared == 0.0,
        };
        let spared = (0..nearest.len()).find(is_own).unwrap_or(nearest.len() - 1);
        let others = (0..nearest.len()).filter(|&at| at != spared || nearest.len() == 1);
        others.map(|at| nearest[at].squared.sqrt()).sum()
    })?;
    Ok(scores)
}

/// Whole rows in the caller's columns: a mixture's draws, a graph's anchors, or else draws with each
/// cluster's means and deviations.
pub struct StandIns {
    rows: Matrix,
    anchors: Option<Vec<usize>>,
}

fn n_stand_ins(model: &Fitted) -> usize {
    (MOST_CELLS / model.d).clamp(FEWEST_STAND_INS, STAND_INS)
}

impl StandIns {
    pub fn of(model: &Fitted, worker: Worker) -> Result<Self> {
        if let Some(Neighbors { anchors, .. }) = model.transforms.find() {
            let count = anchors.n.min(n_stand_ins(model));
            let chosen = Vec::from_iter((0..count).map(|at| at * anchors.n / count));
            let points = anchors.rows().select(chosen.iter().copied())?;
            let rows = model.transforms.before_kernel().unmap(&points)?;
            return Ok(Self { rows, anchors: Some(chosen) });
        }
        let rows = match model.method {
            Method::Mixture => model.draw(n_stand_ins(model), 0, worker)?.0,
            _ => by_moments(model)?,
        };
        Ok(Self { rows, anchors: None })
    }

    /// Their strangeness with holes in these columns.
    pub fn scores(&self, model: &Fitted, holes: &[usize], worker: Worker) -> Result<Vec<f64>> {
        let mut rows = self.rows.rows().to_matrix()?;
        for row in rows.values.chunks_mut(model.d) {
            holes.iter().for_each(|&column| row[column] = f64::NAN);
        }
        let new = NewRows { x: Data::Double(rows.rows()), diagonal: None };
        strangeness(model, new, self.anchors.as_deref(), worker)
    }
}

fn by_moments(model: &Fitted) -> Result<Matrix> {
    let spreads = model.outcome.stored.get("cluster_sds").ok_or_else(|| {
        fault!(
            Unsupported,
            "this model knows nothing of ordinary rows; fit it, or update it with some"
        )
    })?;
    let (means, weights, d) = (model.fillers()?, model.seen_weights(), model.d);
    let (random, mut rows) =
        (&mut stream(0, Purpose::Draw, 0), Matrix::zeros(n_stand_ins(model), d)?);
    let (each, mut cluster, mut passed) = (weights.iter().sum::<f64>() / rows.n as f64, 0, 0.0);
    for (at, row) in rows.values.chunks_mut(d).enumerate() {
        while cluster + 1 < means.n && passed + weights[cluster] < (at as f64 + 0.5) * each {
            (passed, cluster) = (passed + weights[cluster], cluster + 1);
        }
        for (j, cell) in row.iter_mut().enumerate() {
            let step =
                spreads.values[cluster * d + j].max(0.0) * random.sample::<f64, _>(StandardNormal);
            *cell = model.field(j).snap(means.row(cluster)[j] + step);
        }
    }
    Ok(rows)
}

/// For each row, an ordinary one that is like it: the nearest anchor, or its cluster's means.
pub fn counterparts(model: &Fitted, x: Data, worker: Worker) -> Result<Matrix> {
    let Some(graph) = model.transforms.find::<Neighbors>() else {
        let labels = model.cheapest(NewRows { x, diagonal: None }, worker)?;
        return model.fillers()?.rows().select(labels.into_iter().map(|label| label as usize));
    };
    let points = model.coordinates(x, worker)?;
    let mut nearest = memory::zeroed(x.shape().0)?;
    graph.for_nearest(points.rows(), 2, &mut nearest, worker, |_, found| {
        found[usize::from(found[0].squared == 0.0).min(found.len() - 1)].point as usize
    })?;
    model.transforms.before_kernel().unmap(&graph.anchors.rows().select(nearest.into_iter())?)
}
