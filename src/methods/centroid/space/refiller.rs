//! The caller's rule for empty clusters.

use crate::data::bytes::all_finite;
use crate::error::{Error, ErrorKind, Result, require};
use crate::methods::centroid::clusters::Clusters;
use crate::numeric::linalg::{Doubles, dot};
use crate::params::EmptyClusterCallback;
use crate::transform::Transforms;

/// The callback, and what it takes to speak in the caller's coordinates.
pub struct Refiller<'a> {
    pub callback: &'a EmptyClusterCallback,
    pub x: Doubles<'a>,
    pub transforms: &'a Transforms,
}

impl Refiller<'_> {
    /// Takes the centres and indices that the callback changes. The others keep their bits, which
    /// the way through the transforms and back would not.
    pub fn ask(&self, labels: &[u32], clusters: &mut Clusters) -> Result<()> {
        let shown = Clusters {
            centers: self.transforms.unmap(&clusters.centers)?,
            indices: self.transforms.unmap_directions(&clusters.indices)?,
        };
        let Clusters { mut centers, mut indices } = shown.clone();
        let status = (self.callback)(self.x.rows(), labels, &mut centers, &mut indices);
        require!(status == 0, Callback, "the empty-cluster callback returned {status}");
        require!(
            all_finite(&centers.values) && all_finite(&indices.values),
            Callback,
            "the empty-cluster callback gave a centre or an index that is not finite"
        );
        for j in 0..clusters.k() {
            if centers.row(j) != shown.centers.row(j) {
                let center = self.transforms.map_centers(centers.rows().slice(j..j + 1))?;
                clusters.centers.row_mut(j).copy_from_slice(&center.values);
            }
            if indices.row(j) != shown.indices.row(j) {
                let index = self.transforms.map_directions(indices.rows().slice(j..j + 1))?.values;
                check_index("the empty-cluster callback", j, dot(&index, &index).sqrt())?;
                clusters.indices.row_mut(j).copy_from_slice(&index);
            }
        }
        Ok(())
    }
}

/// Checks the `norm` of an index that a `callback` gave cluster `j`.
pub fn check_index(callback: &str, j: usize, norm: f64) -> Result<()> {
    let message = |base| {
        format!(
            "{callback} gave cluster {} an index of norm {norm:?}; it must be below 1",
            j + base
        )
    };
    if norm < 1.0 { Ok(()) } else { Err(Error::positioned(ErrorKind::Callback, message)) }
}
