//! Many rows against many fixed points: squared distances or inner products, in `f64`.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};

use super::{Isa, four, prefetch, vectorized};
use crate::error::Result;
use crate::exec::memory::Aligned;
use crate::numeric::linalg::{Element, Rows};

/// Points that share a vector.
pub const STRIP: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    SquaredDistance,
    Dot,
}

/// Points laid out so that lanes run across them. Each result adds its columns in order, so it
/// does not depend on where the row or the point stands, and a Gram matrix is exactly symmetric.
pub struct Panel {
    strips: Aligned<f64>,
    d: usize,
}

impl Panel {
    pub fn new(points: Rows) -> Result<Self> {
        let d = points.d;
        let mut strips = Aligned::zeroed(points.n.next_multiple_of(STRIP) * d)?;
        let columns = strips.as_chunks_mut::<STRIP>().0;
        for i in 0..points.n {
            let strip = &mut columns[i / STRIP * d..][..d];
            strip.iter_mut().zip(points.row(i)).for_each(|(to, &value)| to[i % STRIP] = value);
        }
        Ok(Self { strips, d })
    }

    /// Writes the measure of row `i` and point `points.start + j` to `out[i * stride + j]`.
    /// `points` starts at a multiple of [`STRIP`].
    pub fn fill<T: Element>(
        &self,
        measure: Measure,
        x: Rows<T>,
        points: Range<usize>,
        out: &mut [f64],
        stride: usize,
    ) {
        self.fill_on(Isa::current(), measure, x, self.d, points, out, stride);
    }

    /// [`Self::fill`] with inner products, for points that are the rows of a lower triangle.
    pub fn fill_triangular(&self, x: Rows, points: Range<usize>, out: &mut [f64], stride: usize) {
        for span in crate::numeric::linalg::spans(points.clone(), 2 * STRIP) {
            let out = &mut out[span.start - points.start..];
            self.fill_on(Isa::current(), Measure::Dot, x, span.end, span, out, stride);
        }
    }

    /// Uses only the first `depth` columns.
    #[allow(clippy::too_many_arguments)]
    pub(super) fn fill_on<T: Element>(
        &self,
        isa: Isa,
        measure: Measure,
        x: Rows<T>,
        depth: usize,
        points: Range<usize>,
        out: &mut [f64],
        stride: usize,
    ) {
        assert!(points.start.is_multiple_of(STRIP));
        match measure {
            Measure::Dot => {
                vectorized!(isa, simd => self.sweep::<_, T, true>(simd, x, depth, points, out, stride))
            }
            Measure::SquaredDistance => {
                vectorized!(isa, simd => self.sweep::<_, T, false>(simd, x, depth, points, out, stride))
            }
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, T: Element, const DOT: bool>(
        &self,
        simd: S,
        x: Rows<T>,
        depth: usize,
        points: Range<usize>,
        out: &mut [f64],
        stride: usize,
    ) {
        let columns = self.strips.as_chunks::<STRIP>().0;
        for first in (0..x.n).step_by(4) {
            let rows = four!(lane => &x.row((first + lane).min(x.n - 1))[..depth]);
            prefetch(x.values.as_ptr().wrapping_add((first + 8) * x.d), 4 * x.d.min(512));
            for start in points.clone().step_by(STRIP) {
                let strip = &columns[start / STRIP * self.d..][..depth];
                let mut sums = [f64x8::splat(simd, 0.0); 4];
                for (column, values) in strip.iter().enumerate() {
                    let y = f64x8::load_array_ref(simd, values);
                    sums = four!(lane => {
                        let value = f64x8::splat(simd, rows[lane][column].into());
                        if DOT { y.mul_add(value, sums[lane]) } else { (y - value).mul_add(y - value, sums[lane]) }
                    });
                }
                let width = STRIP.min(points.end - start);
                for (lane, sum) in sums.into_iter().enumerate() {
                    if first + lane < x.n {
                        let to = &mut out[(first + lane) * stride + start - points.start..];
                        match width {
                            STRIP => sum.store_slice(&mut to[..STRIP]),
                            _ => to[..width].copy_from_slice(&sum.to_array()[..width]),
                        }
                    }
                }
            }
        }
    }
}
