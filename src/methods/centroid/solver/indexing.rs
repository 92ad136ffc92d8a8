//! The strategies that set each cluster's index.

use crate::error::{Error, ErrorKind, Result, require};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::settings::Settings;
use crate::methods::centroid::space::refiller::check_index;
use crate::numeric::linalg::{Data, Doubles, Matrix, dot, scale};
use crate::params::{IndexCallback, IndexCallbacks};
use crate::transform::Transforms;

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
    transforms: &'a Transforms,
}

impl<'a> Indexing<'a> {
    pub fn new(settings: &Settings<'a>, x: Data<'a>, transforms: &'a Transforms) -> Result<Self> {
        if let Some(callbacks) = settings.index_callbacks {
            return Ok(Self::Callback(Caller { callbacks, x: Doubles::new(x)?, transforms }));
        }
        let Some(given) = settings.directions else {
            return Ok(Self::BestResponse);
        };
        let mut directions = given.select((0..settings.k).map(|j| j % given.n))?;
        let nonzero: Vec<bool> =
            (0..settings.k).map(|j| normalise(directions.row_mut(j))).collect();
        let mut mapped = transforms.map_directions(directions.rows())?;
        for j in (0..settings.k).filter(|&j| nonzero[j]) {
            let vanishes = transforms.annihilates(directions.row(j))?;
            if vanishes || !normalise(mapped.row_mut(j)) {
                let message = |base| {
                    format!(
                        "row {} of index_directions has length zero under geometry_gram, scale or n_components",
                        j + base
                    )
                };
                return Err(Error::positioned(ErrorKind::Argument, message));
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
        let centers = self.transforms.unmap(&clusters.centers)?;
        let mut indices = self.transforms.unmap_directions(&clusters.indices)?;
        let status = callback(self.x.rows(), labels, &centers, radius, &mut indices);
        require!(status == 0, Callback, "the index callback returned {status}");
        let finite: Vec<bool> =
            (0..indices.n).map(|j| indices.row(j).iter().all(|value| value.is_finite())).collect();
        clusters.indices = self.transforms.map_directions(indices.rows())?;
        for (j, finite) in finite.into_iter().enumerate() {
            let index = clusters.indices.row(j);
            let norm = if finite { dot(index, index).sqrt() } else { f64::NAN };
            check_index("the index callback", j, norm)?;
        }
        Ok(())
    }
}
