//! Rows against centres over the cells that they have. NaN is a hole, whose residual is 0.

use fearless_simd::{f64x4, prelude::*};

use super::residuals::{Entry, lane_sums};
use super::{Isa, for_quads, four, load, prefetch, vectorized};
use crate::family::Clusters;
use crate::family::loss::{cost_lanes, pull};
use crate::linalg::{Element, Rows};

/// Rows in a [`Tile`].
pub const LANES: usize = 16;

/// One value for each row of a [`Tile`].
pub type Lanes = [f64; LANES];

/// Up to [`LANES`] rows, turned so that each fills a lane.
pub struct Tile {
    /// For each column, its values with 0 for a hole; and -1 for a value, with 0 for a hole.
    columns: Vec<[Lanes; 2]>,
}

/// Each row's cheapest cluster, its cost there, and its next lowest cost.
pub struct Ranking {
    pub labels: Lanes,
    pub best: Lanes,
    pub second: Lanes,
}

impl Tile {
    pub fn new(d: usize) -> Self {
        Self { columns: vec![[[0.0; LANES]; 2]; d] }
    }

    /// Takes some `rows` of `x`, and meanwhile fetches the `next`. Spare lanes hold anything.
    pub fn load<T: Element>(&mut self, isa: Isa, x: Rows<T>, rows: &[usize], next: &[usize]) {
        next.iter().for_each(|&row| prefetch(x.row(row).as_ptr(), x.d));
        for (lane, &row) in (0..LANES).zip(rows) {
            let cells = self.columns.iter_mut().zip(x.row(row));
            cells.for_each(|(column, &value)| column[0][lane] = value.into());
        }
        self.mask(isa);
    }

    fn mask(&mut self, isa: Isa) {
        vectorized!(isa, simd => {
            let (zero, minus) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, -1.0));
            for [values, signs] in &mut self.columns {
                for (values, signs) in values.as_chunks_mut().0.iter_mut().zip(signs.as_chunks_mut().0) {
                    let given = f64x4::load_array(simd, *values);
                    let seen = given.simd_eq(given);
                    (*values, *signs) =
                        (seen.select(given, zero).to_array(), seen.select(minus, zero).to_array());
                }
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
    ) -> [[f64x4<S>; 4]; 2] {
        let zero = f64x4::splat(simd, 0.0);
        let (mut squares, mut projections) = ([zero; 4], [zero; 4]);
        for (([values, signs], &center), &index) in self.columns.iter().zip(center).zip(index) {
            for part in 0..4 {
                let values = f64x4::load_array_ref(simd, &values.as_chunks().0[part]);
                let t =
                    f64x4::load_array_ref(simd, &signs.as_chunks().0[part]).mul_add(center, values);
                squares[part] = t.mul_add(t, squares[part]);
                if LEAN {
                    projections[part] = t.mul_add(index, projections[part]);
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
            let mut labels = [f64x4::splat(simd, 0.0); 4];
            let [mut best, mut second] = [[f64x4::splat(simd, f64::INFINITY); 4]; 2];
            for j in 0..clusters.k() {
                let (center, index) = (clusters.centers.row(j), clusters.indices.row(j));
                let costs = if lean {
                    let [squares, p] = self.residuals::<_, true>(simd, center, index);
                    four!(part => cost_lanes(squares[part], squares[part].sqrt(), p[part]).max(0.0))
                } else {
                    self.residuals::<_, false>(simd, center, index)[0]
                };
                let label = f64x4::splat(simd, f64::from(j as u32));
                for part in 0..4 {
                    labels[part] = costs[part].simd_lt(best[part]).select(label, labels[part]);
                    second[part] = second[part].min(costs[part].max(best[part]));
                    best[part] = best[part].min(costs[part]);
                }
            }
            Ranking { labels: lanes(labels), best: lanes(best), second: lanes(second) }
        })
    }
}

#[inline(always)]
fn lanes<S: Simd>(parts: [f64x4<S>; 4]) -> Lanes {
    bytemuck::cast(four!(part => parts[part].to_array()))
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

/// Four columns of a cluster's sums: of `w (1 + p / 2d) t`, of `w d t`, and over the observed
/// cells of `w` and of `w d`.
pub type ColumnSums = [[f64; 4]; 4];

/// Adds each entry's row to its cluster's `x.d.div_ceil(4)` column sums, given its `[d, p]`.
/// Without a `lean`, `p` is 0 and the sums with `d` in them stay as they are.
pub fn accumulate<T: Element>(
    isa: Isa,
    x: Rows<T>,
    (centers, lean): (Rows, bool),
    (entries, residuals): (&[Entry], &[[f64; 2]]),
    sums: &mut [ColumnSums],
) {
    assert!(centers.d == x.d);
    let quads = x.d.div_ceil(4);
    vectorized!(isa, simd => {
        let zero = f64x4::splat(simd, 0.0);
        for (&(row, j, weight), &[distance, p]) in entries.iter().zip(residuals) {
            let (row, center, sums) = (x.row(row), centers.row(j), &mut sums[j * quads..][..quads]);
            let pulled = if lean { weight * pull(distance.max(f64::MIN_POSITIVE), p) } else { weight };
            let (weight, size) = (f64x4::splat(simd, weight), f64x4::splat(simd, weight * distance));
            for_quads!(x.d, quad, COUNT => {
                prefetch(row.as_ptr().wrapping_add(4 * quad + entries.len() * x.d), 1);
                // SAFETY: both have `x.d` values, within which `for_quads` stays.
                let (values, center) = unsafe {
                    (load::<_, T, COUNT>(simd, row, 4 * quad), load::<_, _, COUNT>(simd, center, 4 * quad))
                };
                let (seen, own) = (values.simd_eq(values), &mut sums[quad]);
                let t = seen.select(values - center, zero);
                own[0] = t.mul_add(pulled, f64x4::load_array(simd, own[0])).to_array();
                own[2] = (seen.select(weight, zero) + f64x4::load_array(simd, own[2])).to_array();
                if lean {
                    own[1] = t.mul_add(size, f64x4::load_array(simd, own[1])).to_array();
                    own[3] = (seen.select(size, zero) + f64x4::load_array(simd, own[3])).to_array();
                }
            });
        }
    })
}
