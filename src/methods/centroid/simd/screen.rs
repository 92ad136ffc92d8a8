//! Finds each row's cheapest cluster in `f32`, with rigorous bounds on what rounding can hide.
//!
//! Rows are shifted to the data's middle, scaled by a power of two, and transposed so that lanes
//! run across rows. With `y` such a row and `z` a centre, `|y|^2 - 2 y.z + |z|^2` and the cost made
//! from it are within `slack * (|y|^2 + |z|^2)` of the truth.

pub mod rivals;

use fearless_simd::{f32x16, f64x4, prelude::*};

use crate::error::Result;
use crate::exec::memory::{self, Aligned};
use crate::methods::centroid::loss::cost_lanes;
use crate::numeric::linalg::{Data, Element, Matrix, Rows, add_scaled, with_rows};
use crate::numeric::simd::wide::with_wide;
use crate::numeric::simd::{Isa, for_quads, four, load, prefetch, vectorized};

/// Rows screened at a time.
pub const BATCH: usize = 32;

/// The numbers of the rows of a batch, and of the next.
pub const IN_ORDER: [u32; 2 * BATCH] = {
    let (mut rows, mut row) = ([0; 2 * BATCH], 0);
    while row < 2 * BATCH {
        rows[row] = row as u32;
        row += 1;
    }
    rows
};

/// Scaled rows whose squared length passes this are left undecided, well short of overflow.
const LARGEST: f32 = 1e30;
/// Covers products that underflow.
const SMALLEST: f32 = 1e-25;

/// The clusters as the screen sees them.
pub struct Screen {
    /// Distances in the screen are this many times the true ones.
    pub scale: f64,
    /// Minus the scaled origin, four columns at a time.
    shift: Vec<[f64; 4]>,
    /// Groups of four `-2 z`, or when leaning of two `-2 z` and their two `u`, column by column.
    /// A group starts with what its sums start from: `|z|^2`, or `-u.z`.
    groups: Vec<[f32; 4]>,
    /// `slack * |z|^2` for each cluster.
    errors: Vec<f32>,
    slack: f32,
    lean: bool,
    /// Whether [`Verdicts::lower`] bounds every cluster, the cheapest too.
    pub bounds_all: bool,
}

/// For each row of a batch: the cluster that looks cheapest, and bounds on the square root of
/// the scaled cost there (above) and everywhere else (below).
#[derive(Default)]
pub struct Verdicts {
    pub labels: [u32; BATCH],
    pub upper: [f32; BATCH],
    pub lower: [f32; BATCH],
    /// A bit for each row whose bounds prove its label.
    pub certain: u32,
}

/// A batch of rows, transposed.
pub struct Tile(Aligned<f32>);

impl Tile {
    pub fn new(d: usize) -> Result<Self> {
        Aligned::zeroed(d.next_multiple_of(4) * BATCH).map(Self)
    }
}

/// Rows to fetch a few at a time, so that memory and arithmetic work at once.
pub struct Ahead<'a> {
    start: *const u8,
    row_bytes: usize,
    rows: &'a [u32],
}

impl<'a> Ahead<'a> {
    pub fn new(x: Data, rows: &'a [u32]) -> Self {
        let start = with_rows!(x, x => x.values.as_ptr().cast::<u8>());
        Self { start, row_bytes: x.shape().1 * x.cell_bytes(), rows }
    }

    #[inline(always)]
    pub fn fetch(&mut self, count: usize) {
        let now;
        (now, self.rows) = self.rows.split_at(count.min(self.rows.len()));
        for &row in now {
            // The processor follows a longer row by itself. One may start anywhere in a line.
            let bytes = self.row_bytes.min(2048) + 56;
            prefetch(self.start.wrapping_add(row as usize * self.row_bytes), bytes);
        }
    }
}

impl Screen {
    /// `masses` say roughly how much of the data lies at each centre.
    pub fn new(centers: &Matrix, indices: Option<&Matrix>, masses: &[f64]) -> Result<Self> {
        let (k, d, lean) = (centers.n, centers.d, indices.is_some());
        let total: f64 = masses.iter().sum();
        let mut origin = vec![0.0; d.next_multiple_of(4)];
        (0..k).for_each(|j| add_scaled(&mut origin, masses[j] / total, centers.row(j)));
        let offsets = |j| centers.row(j).iter().zip(&origin).map(|(c, o)| c - o);
        let farthest =
            |reach: f64, offset: f64| if offset.abs() > reach { offset.abs() } else { reach };
        let reach = (0..k).map(|j| offsets(j).fold(0.0, farthest)).fold(0.0, f64::max);
        let scale =
            if reach > 1e-200 { libm::ldexp(1.0, 10 - libm::ilogb(reach).min(900)) } else { 1.0 };

        // Summing `d` terms loses `d` roundings of their size. A squared distance has three such
        // sums; through `d p` the cost inherits that error once more, and that of `p` twice.
        // The 8 stands for the conversions and the last few operations.
        let rounding = (d + 8) as f32 * f32::EPSILON / 2.0;
        let slack = if lean { 8.0 * rounding } else { 3.0 * rounding };
        let per_group = if lean { 2 } else { 4 };
        let mut groups = memory::zeroed::<[f32; 4]>(k.div_ceil(per_group) * (d + 1))?;
        let mut errors = vec![0.0; k.next_multiple_of(per_group)];
        let mut z = vec![0.0; d];
        for j in 0..errors.len() {
            let (group, slot) = (&mut groups[j / per_group * (d + 1)..][..=d], j % per_group);
            if j >= k {
                group[0][slot] = 100.0 * LARGEST;
                continue;
            }
            z.iter_mut().zip(offsets(j)).for_each(|(z, offset)| *z = offset * scale);
            let norm = crate::numeric::linalg::dot(&z, &z) as f32;
            errors[j] = slack * norm;
            group[0][slot] = if lean { norm } else { norm - errors[j] };
            group[1..].iter_mut().zip(&z).for_each(|(to, z)| to[slot] = (-2.0 * z) as f32);
            if let Some(u) = indices.map(|indices| indices.row(j)) {
                group[0][slot + 2] = -crate::numeric::linalg::dot(u, &z) as f32;
                group[1..].iter_mut().zip(u).for_each(|(to, &u)| to[slot + 2] = u as f32);
            }
        }
        let shift = origin.as_chunks::<4>().0.iter().map(|quad| quad.map(|o| -o * scale)).collect();
        // The analysis above is of first order, and very long rows are past it.
        let slack = if slack < 0.1 { slack } else { f32::INFINITY };
        Ok(Self { scale, shift, groups, errors, slack, lean, bounds_all: false })
    }

    /// Screens up to [`BATCH`] rows of `x`, while the `next` ones come into cache.
    pub fn judge(
        &self,
        isa: Isa,
        x: Data,
        rows: &[u32],
        next: &[u32],
        tile: &mut Tile,
        out: &mut Verdicts,
    ) {
        let mut norms = [0.0; BATCH];
        self.load(isa, x, rows, tile, &mut norms);
        let columns = tile.0.as_chunks::<BATCH>().0;
        self.rank(isa, &columns[..x.shape().1], &norms, Ahead::new(x, next), out);
    }

    fn load(&self, isa: Isa, x: Data, rows: &[u32], tile: &mut Tile, norms: &mut [f32; BATCH]) {
        let columns = tile.0.as_chunks_mut::<BATCH>().0;
        let picked = x.pick(rows.iter().map(|&row| row as usize));
        let rows = if picked.is_copy() { &IN_ORDER[..rows.len()] } else { rows };
        with_wide!(picked, x => vectorized!(isa, simd => self.transpose(simd, x, rows, columns, norms)));
    }

    fn rank(
        &self,
        isa: Isa,
        columns: &[[f32; BATCH]],
        norms: &[f32; BATCH],
        ahead: Ahead,
        out: &mut Verdicts,
    ) {
        match self.lean {
            true => {
                vectorized!(isa, simd => self.best_two::<_, true>(simd, columns, norms, ahead, out))
            }
            false => {
                vectorized!(isa, simd => self.best_two::<_, false>(simd, columns, norms, ahead, out))
            }
        }
    }

    #[inline(always)]
    fn transpose<S: Simd, T: Element>(
        &self,
        simd: S,
        x: Rows<T>,
        rows: &[u32],
        columns: &mut [[f32; BATCH]],
        norms: &mut [f32; BATCH],
    ) {
        let scale = f64x4::splat(simd, self.scale);
        let scale = scale.combine(scale);
        for first in (0..rows.len()).step_by(16) {
            let mut sixteen = [&x.values[..0]; 16];
            for (lane, row) in sixteen.iter_mut().enumerate() {
                *row = x.row(rows[(first + lane).min(rows.len() - 1)] as usize);
            }
            let mut norm = [f32x16::splat(simd, 0.0); 2];
            for_quads!(x.d, quad, COUNT => {
                let shift = f64x4::load_array_ref(simd, &self.shift[quad]);
                let shift = shift.combine(shift);
                let [a, b, c, d] = four!(part => {
                    // SAFETY: each row has `x.d` columns, within which `for_quads` stays.
                    let [p, q, r, s] = four!(lane => unsafe {
                        load::<S, T, COUNT>(simd, sixteen[4 * part + lane], 4 * quad)
                    });
                    p.combine(q).mul_add(scale, shift).narrow(r.combine(s).mul_add(scale, shift))
                });
                let ((ab_even, ab_odd), (cd_even, cd_odd)) = (a.deinterleave(b), c.deinterleave(d));
                let ((y0, y2), (y1, y3)) = (ab_even.deinterleave(cd_even), ab_odd.deinterleave(cd_odd));
                let (ys, to) = ([y0, y1, y2, y3], &mut columns[4 * quad..][..COUNT]);
                for (column, to) in to.iter_mut().enumerate() {
                    norm[column % 2] = ys[column].mul_add(ys[column], norm[column % 2]);
                    ys[column].store_slice(&mut to[first..first + 16]);
                }
            });
            (norm[0] + norm[1]).store_slice(&mut norms[first..first + 16]);
        }
    }

    #[inline(always)]
    fn best_two<S: Simd, const LEAN: bool>(
        &self,
        simd: S,
        columns: &[[f32; BATCH]],
        norms: &[f32; BATCH],
        mut ahead: Ahead,
        out: &mut Verdicts,
    ) {
        let lanes = S::f32s::LEN;
        let per_group = if LEAN { 2 } else { 4 };
        let steps = self.errors.len() / per_group * (BATCH / 2 / lanes);
        let rows_per_step = BATCH.div_ceil(steps);
        out.certain = 0;
        for first in (0..BATCH).step_by(2 * lanes) {
            let halves = [first..first + lanes, first + lanes..first + 2 * lanes];
            let norm = [
                S::f32s::from_slice(simd, &norms[halves[0].clone()]),
                S::f32s::from_slice(simd, &norms[halves[1].clone()]),
            ];
            let mut best = [S::f32s::splat(simd, f32::MAX); 2];
            let mut second = best;
            let mut label = [S::u32s::splat(simd, 0); 2];
            for (number, group) in self.groups.chunks_exact(columns.len() + 1).enumerate() {
                ahead.fetch(rows_per_step);
                let sums = products(simd, columns, first, group);
                for slot in 0..per_group {
                    let j = number * per_group + slot;
                    for half in 0..2 {
                        // A bound below the cost, but for terms that all clusters share.
                        let mut score = sums[half][slot];
                        if LEAN {
                            let square = (score + norm[half]).max(0.0);
                            score = cost_lanes(
                                square - self.errors[j],
                                square.sqrt(),
                                sums[half][slot + 2],
                            );
                        }
                        label[half] = score
                            .simd_lt(best[half])
                            .select(S::u32s::splat(simd, j as u32), label[half]);
                        second[half] = second[half].min(best[half].max(score));
                        best[half] = best[half].min(score);
                    }
                }
            }
            for (half, range) in halves.into_iter().enumerate() {
                label[half].store_slice(&mut out.labels[range.clone()]);
                for lane in range.clone() {
                    out.upper[lane] = self.errors[out.labels[lane] as usize];
                }
                let own_error = S::f32s::from_slice(simd, &out.upper[range.clone()]);
                let row_error = norm[half].mul_add(self.slack, SMALLEST);
                let shared = if LEAN { S::f32s::splat(simd, 0.0) } else { norm[half] };
                let upper = own_error.mul_add(2.0, best[half] + shared + row_error).sqrt();
                if self.bounds_all {
                    second[half] = norm[half]
                        .simd_lt(LARGEST)
                        .select(best[half], S::f32s::splat(simd, f32::NEG_INFINITY));
                }
                let lower = (second[half] + shared - row_error).max(0.0).sqrt();
                upper.store_slice(&mut out.upper[range.clone()]);
                lower.store_slice(&mut out.lower[range.clone()]);
                let certain = upper.simd_lt(lower) & norm[half].simd_lt(LARGEST);
                out.certain |= (certain.to_bitmask() as u32) << range.start;
            }
        }
    }
}

/// The four sums of a group, for two vectors of rows from lane `first` on.
#[inline(always)]
fn products<S: Simd>(
    simd: S,
    columns: &[[f32; BATCH]],
    first: usize,
    group: &[[f32; 4]],
) -> [[S::f32s; 4]; 2] {
    let lanes = S::f32s::LEN;
    let mut sums = [four!(slot => S::f32s::splat(simd, group[0][slot])); 2];
    for (column, factors) in columns.iter().zip(&group[1..]) {
        for half in 0..2 {
            let y = S::f32s::from_slice(simd, &column[first + half * lanes..][..lanes]);
            sums[half] = four!(slot => y.mul_add(factors[slot], sums[half][slot]));
        }
    }
    sums
}
