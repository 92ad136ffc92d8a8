//! The strategies that set each cluster's index.

use crate::error::{self, Error, Result, require};
use crate::geometry::Geometry;
use crate::matrix::{Data, Doubles, Matrix, dot, scale};
use crate::options::{IndexCallback, IndexCallbacks, Settings};
use crate::space::{Clusters, Space, Sums};

pub enum Indexing<'a> {
    BestResponse,
    /// For each cluster, a vector of length 1 or 0.
    Fixed(Matrix),
    Callback(Caller<'a>),
}

/// The caller's functions, and what it takes to speak in the caller's coordinates.
pub struct Caller<'a> {
    pub callbacks: &'a IndexCallbacks,
    x: Doubles<'a>,
    geometry: &'a Geometry,
}

impl<'a> Indexing<'a> {
    pub fn new(settings: &Settings<'a>, x: Data<'a>, geometry: &'a Geometry) -> Result<Self> {
        if let Some(callbacks) = settings.index_callbacks {
            return Ok(Self::Callback(Caller { callbacks, x: Doubles::new(x)?, geometry }));
        }
        let Some(given) = settings.directions else {
            return Ok(Self::BestResponse);
        };
        let mut directions = given.select((0..settings.k).map(|j| j % given.n))?;
        let nonzero: Vec<bool> =
            (0..settings.k).map(|j| normalise(directions.row_mut(j))).collect();
        let mut mapped = geometry.map(directions.rows())?;
        for j in (0..settings.k).filter(|&j| nonzero[j]) {
            let vanishes = geometry.annihilates(directions.row(j), mapped.row(j));
            if vanishes || !normalise(mapped.row_mut(j)) {
                let message = |base| {
                    format!(
                        "row {} of index_directions has length zero under geometry_gram",
                        j + base
                    )
                };
                return Err(Error::positioned(error::ARGUMENT, message));
            }
        }
        Ok(Self::Fixed(mapped))
    }
}

/// Scales a vector to length 1, without overflow, unless it is zero.
fn normalise(vector: &mut [f64]) -> bool {
    let largest = vector.iter().fold(0.0, |largest, value| value.abs().max(largest));
    if largest > 0.0 {
        vector.iter_mut().for_each(|value| *value /= largest);
        scale(vector, 1.0 / dot(vector, vector).sqrt());
    }
    largest > 0.0
}

impl Caller<'_> {
    pub fn ask(
        &self,
        callback: &IndexCallback,
        labels: &[u32],
        radius: f64,
        clusters: &mut Clusters,
    ) -> Result<()> {
        let centers = self.geometry.unmap(&clusters.centers)?;
        let mut indices = self.geometry.unmap(&clusters.indices)?;
        let status = callback(self.x.rows(), labels, &centers, radius, &mut indices);
        require!(status == 0, CALLBACK, "the index callback returned {status}");
        let finite: Vec<bool> =
            (0..indices.n).map(|j| indices.row(j).iter().all(|value| value.is_finite())).collect();
        clusters.indices = self.geometry.map(indices.rows())?;
        for (j, finite) in finite.into_iter().enumerate() {
            let index = clusters.indices.row(j);
            let norm = if finite { dot(index, index).sqrt() } else { f64::NAN };
            if norm >= 1.0 || norm.is_nan() {
                let message = |base| {
                    format!(
                        "the index callback gave cluster {} an index of norm {norm:?}; it must be below 1",
                        j + base
                    )
                };
                return Err(Error::positioned(error::CALLBACK, message));
            }
        }
        Ok(())
    }
}

/// Sets `index` to `-radius * skew / |skew|` and returns `|skew|`. If the skew of cluster `j` is
/// nothing but rounding, the index stays.
pub fn respond(
    space: &dyn Space,
    sums: &Sums,
    j: usize,
    skew: &[f64],
    radius: f64,
    index: &mut [f64],
) -> Option<f64> {
    // The skew is about as large as the cost, so its own square could overflow.
    let size = sums.costs[j].max(sums.distances[j] * (sums.distances[j] / sums.weights[j]));
    let relative: Vec<f64> = skew.iter().map(|value| value / size).collect();
    let norm = space.norm(&relative);
    let significant = size > 0.0 && norm > 1e-12 + space.blur(&relative);
    significant.then(|| {
        index.iter_mut().zip(relative).for_each(|(index, skew)| *index = -radius / norm * skew);
        norm * size
    })
}
