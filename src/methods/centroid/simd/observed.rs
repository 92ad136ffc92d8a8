//! Rows against centres over the cells that they have. NaN is a hole, whose residual is 0.

use fearless_simd::{f64x4, f64x8, prelude::*};

use super::residuals::{Entry, lane_sums, transpose};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost_lanes;
use crate::numeric::linalg::{Element, Rows};
use crate::numeric::simd::{Isa, for_quads, four, load, prefetch, vectorized};

/// Rows in a [`Tile`].
pub const LANES: usize = 16;

/// One value for each row of a [`Tile`].
pub type Lanes = [f64; LANES];

/// Up to [`LANES`] rows, turned so that each fills a lane.
pub struct Tile {
    columns: Vec<Column>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column {
    /// 0 for a hole.
    values: Lanes,
    /// -1 for a value, and 0 for a hole.
    signs: Lanes,
}

/// Each row's cheapest cluster, its cost there, and its next lowest cost.
pub struct Ranking {
    pub labels: Lanes,
    pub best: Lanes,
    pub second: Lanes,
}

impl Tile {
    pub fn new(d: usize) -> Self {
        Self { columns: vec![Column::default(); d] }
    }

    /// Takes one or more `rows` of `x`, and meanwhile fetches the `next`. Spare lanes hold anything.
    pub fn load<T: Element>(&mut self, isa: Isa, x: Rows<T>, rows: &[usize], next: &[usize]) {
        assert!(x.d == self.columns.len());
        for &row in next {
            let start = x.values.as_ptr().wrapping_add(row * x.d);
            prefetch(start, x.d);
            // A row seldom starts on a cache line.
            prefetch(start.wrapping_add(x.d - 1), 1);
        }
        vectorized!(isa, simd => {
            let (zero, minus) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, -1.0));
            for part in 0..LANES / 4 {
                let own = four!(lane => x.row(rows[(4 * part + lane).min(rows.len() - 1)]));
                for_quads!(x.d, quad, COUNT => {
                    // SAFETY: each row has `x.d` values, within which `for_quads` stays.
                    let quads = four!(lane => unsafe { load::<_, T, COUNT>(simd, own[lane], 4 * quad) });
                    let columns = self.columns[4 * quad..][..COUNT].iter_mut();
                    for (column, mut values) in columns.zip(transpose(quads)) {
                        let seen = values.simd_eq(values);
                        seen.select(minus, zero).store_array(&mut column.signs.as_chunks_mut().0[part]);
                        values = seen.select(values, zero);
                        values.store_array(&mut column.values.as_chunks_mut().0[part]);
                    }
                });
            }
        })
    }

    /// `d^2` and `p` of every row against one centre and index.
    #[inline(always)]
    fn residuals<S: Simd, const LEAN: bool>(
        &self,
        simd: S,
        center: &[f64],
        index: &[f64],
    ) -> [Halves<S>; 2] {
        let zero = f64x8::splat(simd, 0.0);
        let (mut squares, mut projections) = ([zero; 2], [zero; 2]);
        for ((Column { values, signs }, &center), &index) in
            self.columns.iter().zip(center).zip(index)
        {
            for half in 0..2 {
                let values = f64x8::load_array_ref(simd, &values.as_chunks().0[half]);
                let t =
                    f64x8::load_array_ref(simd, &signs.as_chunks().0[half]).mul_add(center, values);
                squares[half] = t.mul_add(t, squares[half]);
                if LEAN {
                    projections[half] = t.mul_add(index, projections[half]);
                }
            }
        }
        [squares, projections]
    }

    /// Each row's squared distance from a point.
    pub fn squares(&self, isa: Isa, point: &[f64]) -> Lanes {
        vectorized!(isa, simd => lanes(self.residuals::<_, false>(simd, point, point)[0]))
    }

    /// Its costs differ from those of [`measure`] by rounding.
    pub fn rank(&self, isa: Isa, clusters: &Clusters, lean: bool) -> Ranking {
        vectorized!(isa, simd => {
            let mut labels = [f64x8::splat(simd, 0.0); 2];
            let [mut best, mut second] = [[f64x8::splat(simd, f64::INFINITY); 2]; 2];
            let d = self.columns.len();
            let vectors = clusters.centers.values.chunks(d).zip(clusters.indices.values.chunks(d));
            for (j, (center, index)) in (0_u32..).zip(vectors) {
                let costs = if lean {
                    let [[low, high], p] = self.residuals::<_, true>(simd, center, index);
                    [cost_lanes(low, low.sqrt(), p[0]).max(0.0), cost_lanes(high, high.sqrt(), p[1]).max(0.0)]
                } else {
                    self.residuals::<_, false>(simd, center, index)[0]
                };
                let label = f64x8::splat(simd, f64::from(j));
                for half in 0..2 {
                    labels[half] = costs[half].simd_lt(best[half]).select(label, labels[half]);
                    second[half] = second[half].min(costs[half].max(best[half]));
                    best[half] = best[half].min(costs[half]);
                }
            }
            Ranking { labels: lanes(labels), best: lanes(best), second: lanes(second) }
        })
    }
}

type Halves<S> = [f64x8<S>; 2];

#[inline(always)]
fn lanes<S: Simd>([low, high]: Halves<S>) -> Lanes {
    bytemuck::cast([low.to_array(), high.to_array()])
}

/// Writes `[d^2, p]` of each entry's row in its cluster. A whole row gets the bits that
/// `residuals::measure` gives it.
pub fn measure<T: Element>(
    isa: Isa,
    x: Rows<T>,
    clusters: &Clusters,
    entries: &[Entry],
    out: &mut [[f64; 2]],
) {
    let (centers, indices) = (clusters.centers.rows(), clusters.indices.rows());
    assert!(centers.d == x.d && indices.d == x.d);
    vectorized!(isa, simd => {
        let zero = f64x4::splat(simd, 0.0);
        for (entries, out) in entries.chunks(4).zip(out.chunks_mut(4)) {
            let vectors = four!(lane => {
                let (row, j, _) = entries[lane.min(entries.len() - 1)];
                (x.row(row), centers.row(j), indices.row(j))
            });
            let (mut squares, mut projections) = ([zero; 4], [zero; 4]);
            for_quads!(x.d, quad, COUNT => {
                for (lane, (row, center, index)) in vectors.into_iter().enumerate() {
                    // SAFETY: all three have `x.d` values, within which `for_quads` stays.
                    let (values, center, index) = unsafe {
                        let at = 4 * quad;
                        let own = load::<_, T, COUNT>(simd, row, at);
                        (own, load::<_, _, COUNT>(simd, center, at), load::<_, _, COUNT>(simd, index, at))
                    };
                    let t = values.simd_eq(values).select(values - center, zero);
                    squares[lane] = t.mul_add(t, squares[lane]);
                    projections[lane] = t.mul_add(index, projections[lane]);
                }
            });
            let (squares, projections) = (lane_sums(squares), lane_sums(projections));
            for (lane, out) in (0..4).zip(out) {
                *out = [squares[lane], projections[lane]];
            }
        }
    })
}
