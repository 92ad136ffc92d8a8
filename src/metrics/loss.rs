//! The expectile loss on its own.

use crate::data::checks::{check_small, check_values};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::space::Space;
use crate::methods::centroid::space::coordinates::Coordinates;
use crate::numeric::linalg::{Data, Rows, dot};
use crate::transform::Transforms;

/// Of each row about one centre and index.
pub fn expectile_loss(
    x: Rows,
    center: Rows,
    index: Rows,
    geometry: &Transforms,
    worker: Worker,
) -> Result<Vec<f64>> {
    check_values("x", x, worker)?;
    check_small("center", center)?;
    check_small("index", index)?;
    let clusters =
        Clusters { centers: geometry.map(center)?, indices: geometry.map_directions(index)? };
    let norm = dot(&clusters.indices.values, &clusters.indices.values).sqrt();
    require!(norm < 1.0, Argument, "index has norm {norm:?}; it must be below 1");
    let mapped = geometry.apply(Data::Double(x), worker)?.into_doubles()?;
    let space = Coordinates::new(mapped.rows(), Sample::plain(x.n));
    space.per_row(&clusters, &memory::zeroed(x.n)?, |square, p| cost(square, p) / 2.0, worker)
}
