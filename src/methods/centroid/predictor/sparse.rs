//! Sparse rows against clusters in coordinates.

use crate::error::{Result, require};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::simd::sparse::{Measured, SparseCenters};
use crate::numeric::linalg::{CellReader, Sparse};

/// Gives `take` each row's results in every cluster, with its `width` places in `out`.
pub fn for_rows<T>(
    (centers, clusters): (&SparseCenters, &Clusters),
    x: Sparse,
    out: &mut [T],
    width: usize,
    mut take: impl FnMut(&Measured, &mut [T]),
) -> Result<()> {
    let (mut reader, mut measured) = (CellReader::default(), Measured::default());
    for (row, out) in out.chunks_mut(width).enumerate() {
        let cells = reader.sparse(x, row);
        centers.measure(clusters, cells, &mut measured);
        centers.settle_ties(clusters, cells, &mut measured);
        let finite = measured.residuals.iter().all(|[square, _]| square.is_finite());
        require!(finite, Numeric, "squared distances overflow; rescale x");
        take(&measured, out);
    }
    Ok(())
}
