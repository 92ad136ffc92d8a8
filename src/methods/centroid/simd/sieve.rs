//! Narrows a row's cheapest clusters down to a few in 8-bit integers, with rigorous bounds.
//!
//! Rows and centres are shifted to the centres' middle and scaled by a power of two. If rounding takes
//! `e` off such a row `y` and `f` off a centre `z`, their product is off by at most
//! `|e| |z| + (|y| + |e|) |f|`, which is a few percent of `|y| |z|`. An index is rounded likewise.

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::bytes::products::{LANES, Multiplier, TOGETHER, Word};
use super::bytes::{Grid, Points, Rounded, Tiles, middle, multiplier, unit_scale};
use super::screen::Ahead;
use crate::error::Result;
use crate::exec::memory::{self, Aligned};
use crate::numeric::linalg::{Data, Matrix, difference, dot, spans};
use crate::numeric::simd::{Isa, vectorized};

/// Rows that share one reading of the centres.
const ROWS: usize = 32;
/// Measuring a listed cluster takes as long as screening this many in `f32`.
pub const SCREENED_FOR_ONE_MEASURED: usize = 10;
/// Covers products that underflow.
const SMALLEST: f32 = 1e-25;

/// What the bounds need of the vectors of one tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Sizes {
    steps: [f32; LANES],
    lengths: [f32; LANES],
    errors: [f32; LANES],
    /// For centres `|z|^2`, and for indices `u.z`.
    terms: [f32; LANES],
}

pub struct Sieve {
    isa: Isa,
    multiplier: Multiplier,
    k: usize,
    origin: Vec<f64>,
    /// Distances here are this many times the true ones.
    pub scale: f64,
    /// Of the centres, and after them of any indices.
    tiles: Tiles,
    sizes: Vec<Sizes>,
    /// Covers the arithmetic in `f32`.
    slack: f32,
    lean: bool,
}

/// One row's clusters. Costs are scaled.
pub struct Sifted<'a> {
    /// In rising order, at least `m`. Every other costs the row more than `m` of these do.
    pub listed: &'a [u32],
    /// A bound above the costs of those `m`.
    pub upper: f32,
    /// A bound below the costs of all that are not listed.
    pub rest: f32,
    /// A bound below each cluster's cost, if `m` is above 1 or there is a lean.
    pub lowers: &'a [f32],
}

/// One thread's working space.
pub struct Tray {
    grid: Grid,
    points: Points,
    products: Aligned<i32>,
    lowers: Vec<[f32; LANES]>,
    uppers: Vec<[f32; LANES]>,
    listed: Vec<u32>,
    /// For each row, the clusters that were within its bound when it met them, with their bounds below.
    found: Vec<Vec<(u32, f32)>>,
    /// Rows to fetch meanwhile.
    pub next: Vec<u32>,
}

impl Sieve {
    /// None where `f32` would be faster: among few clusters or columns, without the instructions, or
    /// if the centres huddle so that bytes cannot tell them apart.
    pub fn if_faster(isa: Isa, centers: &Matrix, indices: Option<&Matrix>) -> Result<Option<Self>> {
        /// Centres that stand in for rows in a trial.
        const TRIED: usize = 12;
        let (k, d) = (centers.n, centers.d);
        let is_large = k >= 96 && (32..=1 << 14).contains(&d) && k * d >= 1 << 13;
        if !is_large || multiplier(isa) == Multiplier::PLAIN {
            return Ok(None);
        }
        let (sieve, mut listed) = (Self::new(isa, centers, indices)?, 0);
        let (x, tray) = (centers.rows().into(), &mut sieve.tray(TRIED)?);
        sieve.for_each(
            x,
            TRIED,
            |at| at * k / TRIED,
            2,
            tray,
            |_, own| {
                listed += own.listed.len() - 2;
                Ok(())
            },
        )?;
        Ok((listed * SCREENED_FOR_ONE_MEASURED <= TRIED * k).then_some(sieve))
    }

    pub fn new(isa: Isa, centers: &Matrix, indices: Option<&Matrix>) -> Result<Self> {
        let (k, d, lean, origin) = (centers.n, centers.d, indices.is_some(), middle(centers));
        let size = |values: &[f64]| {
            values
                .iter()
                .fold(0.0, |most: f64, value| if value.abs() > most { value.abs() } else { most })
        };
        let scale = unit_scale(
            2.0 * size(&Vec::from_iter((0..k).map(|j| size(&difference(centers.row(j), &origin))))),
        );
        let padded = k.next_multiple_of(LANES);
        let mut tiles = Tiles::new(padded << usize::from(lean), d)?;
        let mut sizes = vec![Sizes::default(); (padded / LANES) << usize::from(lean)];
        let (mut grid, zero) = (Grid::new(isa, d)?, vec![0.0; d]);
        let mut put = |at: usize, own: Rounded, term: f32, grid: &Grid| {
            let (to, lane) = (&mut sizes[at / LANES], at % LANES);
            (to.steps[lane], to.lengths[lane]) = (own.step, own.square.sqrt());
            (to.errors[lane], to.terms[lane]) = (own.error, term);
            tiles.set(at, grid);
        };
        for j in 0..k {
            let own = grid.round(centers.rows().into(), j, &origin, scale);
            put(j, own, own.square, &grid);
            if let Some(indices) = indices {
                let term = scale * dot(indices.row(j), &difference(centers.row(j), &origin));
                put(
                    padded + j,
                    grid.round(indices.rows().into(), j, &zero, 1.0),
                    term as f32,
                    &grid,
                );
            }
        }
        // The padding is farther than any row that can be rounded.
        (k..padded).for_each(|j| sizes[j / LANES].terms[j % LANES] = 1e34);
        let slack = 2.0 * (d + 16) as f32 * f32::EPSILON;
        Ok(Self { isa, multiplier: multiplier(isa), k, origin, scale, tiles, sizes, slack, lean })
    }

    /// For calls with up to so many rows.
    pub fn tray(&self, rows: usize) -> Result<Tray> {
        let (rows, d, tiles) = (rows.min(ROWS), self.origin.len(), self.k.div_ceil(LANES));
        Ok(Tray {
            grid: Grid::new(self.isa, d)?,
            points: Points::new(rows, d)?,
            products: Aligned::zeroed(rows * self.sizes.len() * LANES)?,
            found: vec![Vec::new(); rows],
            next: Vec::new(),
            lowers: memory::zeroed(tiles)?,
            uppers: memory::zeroed(tiles)?,
            listed: Vec::new(),
        })
    }

    /// Gives `take` the place and the `m` cheapest clusters of each of `count` rows of `x`.
    pub fn for_each(
        &self,
        x: Data,
        count: usize,
        row: impl Fn(usize) -> usize,
        m: usize,
        tray: &mut Tray,
        mut take: impl FnMut(usize, Sifted) -> Result<()>,
    ) -> Result<()> {
        let mut rounded = [Rounded::default(); ROWS];
        for places in spans(0..count, ROWS) {
            for (at, place) in places.clone().enumerate() {
                rounded[at] = tray.grid.round(x, row(place), &self.origin, self.scale);
                tray.points.set(at, &tray.grid);
            }
            if m == 1 && !self.lean {
                let bounds = self.race(x, &rounded[..places.len()], tray);
                for (at, place) in places.enumerate() {
                    let (upper, rest) = self.finalists(at, bounds[at], tray);
                    take(place, Sifted { listed: &tray.listed, upper, rest, lowers: &[] })?;
                }
                continue;
            }
            self.multiply(x, places.len(), tray);
            for (at, place) in places.enumerate() {
                let (upper, rest) = self.list(at, rounded[at], m, tray);
                let lowers = tray.lowers.as_flattened();
                take(place, Sifted { listed: &tray.listed, upper, rest, lowers })?;
            }
        }
        Ok(())
    }

    fn multiply(&self, x: Data, rows: usize, Tray { points, products, next, .. }: &mut Tray) {
        let (tiles, mut ahead, points) =
            (self.sizes.len(), Ahead::new(x, next), listed(points, rows));
        let products = products.as_chunks_mut::<LANES>().0;
        for number in 0..tiles {
            ahead.fetch(ROWS.div_ceil(tiles));
            self.multiply_tile(number, &points[..rows], &mut products[number..], tiles);
        }
    }

    #[inline(always)]
    fn multiply_tile(
        &self,
        number: usize,
        points: &[&[Word]],
        out: &mut [[i32; LANES]],
        stride: usize,
    ) {
        let (multiplier, tile, mut at) = (self.multiplier, self.tiles.tile(number), 0);
        let (groups, rest) = points.as_chunks::<TOGETHER>();
        let (pairs, last) = rest.as_chunks::<2>();
        for &group in groups {
            multiplier.multiply(tile, group, &mut out[at..], stride);
            at += TOGETHER * stride;
        }
        for &pair in pairs {
            multiplier.multiply(tile, pair, &mut out[at..], stride);
            at += 2 * stride;
        }
        if let &[point] = last {
            multiplier.multiply(tile, [point], &mut out[at..], stride);
        }
    }

    /// For the one nearest centre, a row needs only its lowest bound above so far, and few tiles come
    /// within that. Returns each row's, and its lowest bound below among the clusters not `found`.
    fn race(&self, x: Data, rows: &[Rounded], tray: &mut Tray) -> [[f32; 2]; ROWS] {
        let Tray { points, products, found, next, .. } = tray;
        let (mut ahead, points) = (Ahead::new(x, next), listed(points, rows.len()));
        let (products, each) =
            (products.as_chunks_mut::<LANES>().0, ROWS.div_ceil(self.sizes.len()));
        let (mut bounds, mut rests) = ([[f32::MAX; 2]; ROWS], [[f32::MAX; LANES]; ROWS]);
        let mut terms = [[0.0; 4]; ROWS];
        for ((terms, y), found) in terms.iter_mut().zip(rows).zip(found.iter_mut()) {
            *terms = y.terms();
            found.clear();
        }
        vectorized!(self.isa, simd => {
            for (number, z) in self.sizes.iter().enumerate() {
                ahead.fetch(each);
                self.multiply_tile(number, &points[..rows.len()], products, 1);
                for (at, sums) in products[..rows.len()].iter().enumerate() {
                    let (mut lower, upper) = self.squares(simd, sums, z, terms[at]);
                    if lower.simd_le(bounds[at][0]).to_bitmask() != 0 {
                        bounds[at][0] = bounds[at][0].min(upper.reduce_min());
                        let (is_within, lowers) = (lower.simd_le(bounds[at][0]), lower.to_array());
                        let mut within = is_within.to_bitmask();
                        while within != 0 {
                            let lane = within.trailing_zeros() as usize;
                            found[at].push(((number * LANES + lane) as u32, lowers[lane]));
                            within &= within - 1;
                        }
                        lower = is_within.select(f32x16::splat(simd, f32::MAX), lower);
                    }
                    load(simd, &rests[at]).min(lower).store_array(&mut rests[at]);
                }
            }
            for ((bounds, rest), y) in bounds.iter_mut().zip(&rests).zip(rows) {
                *bounds = if y.square.is_finite() { [bounds[0], load(simd, rest).reduce_min()] } else { [f32::INFINITY; 2] };
            }
        });
        bounds
    }

    /// [`Self::list`] after a race.
    fn finalists(&self, at: usize, [upper, mut rest]: [f32; 2], tray: &mut Tray) -> (f32, f32) {
        tray.listed.clear();
        if upper == f32::INFINITY {
            tray.listed.extend(0..self.k as u32);
            return (upper, rest);
        }
        for &(j, lower) in &tray.found[at] {
            if lower <= upper { tray.listed.push(j) } else { rest = rest.min(lower) }
        }
        (upper, rest.max(0.0))
    }

    /// Bounds below and above on a row's squared distances to the centres of a tile.
    #[inline(always)]
    fn squares<S: Simd>(
        &self,
        simd: S,
        sums: &[i32; LANES],
        z: &Sizes,
        [square, slope, for_error, for_length]: [f32; 4],
    ) -> (f32x16<S>, f32x16<S>) {
        let squares = load(simd, &z.terms) + square;
        let middle = product(simd, sums, z).mul_add(slope, squares);
        let error = load(simd, &z.errors).mul_add(for_error, squares.mul_add(self.slack, SMALLEST));
        let error = load(simd, &z.lengths).mul_add(for_length, error);
        (middle - error, middle + error)
    }

    /// Lists the clusters whose bound below is within the `m`th lowest bound above, for the row at
    /// some place in the tray. Returns that bound, and the lowest of the others.
    fn list(&self, at: usize, y: Rounded, m: usize, tray: &mut Tray) -> (f32, f32) {
        let Tray { products, lowers, uppers, listed, .. } = tray;
        listed.clear();
        if y.square == f32::INFINITY {
            lowers.fill([0.0; LANES]);
            listed.extend(0..self.k as u32);
            return (f32::INFINITY, f32::INFINITY);
        }
        let (tiles, products) = (
            lowers.len(),
            &products.as_chunks::<LANES>().0[at * self.sizes.len()..][..self.sizes.len()],
        );
        let (length, slack) = (y.square.sqrt(), self.slack);
        let (reach, terms) = (length + y.error, y.terms());
        vectorized!(self.isa, simd => {
            let mut lowest = f32x16::splat(simd, f32::MAX);
            for (tile, (lowers, uppers)) in lowers.iter_mut().zip(uppers.iter_mut()).enumerate() {
                let z = &self.sizes[tile];
                let (mut lower, mut upper) = self.squares(simd, &products[tile], z, terms);
                if self.lean {
                    let u = &self.sizes[tiles + tile];
                    let middle = product(simd, &products[tiles + tile], u) * y.step - load(simd, &u.terms);
                    let error = load(simd, &u.errors).mul_add(reach, (load(simd, &z.lengths) + length) * slack);
                    let error = load(simd, &u.lengths).mul_add(y.error, error);
                    let (near, far) = (lower.max(0.0).sqrt(), upper.sqrt());
                    (lower, upper) = (near * (near + middle - error).max(0.0), far * (far + middle + error));
                }
                lower.store_array(lowers);
                if m > 1 { upper.store_array(uppers); }
                lowest = lowest.min(upper);
            }
            // Each lane's lowest is some cluster's own, so a few of them give a bound at less cost.
            let mut lanes = lowest.to_array();
            let among = if m <= LANES / 4 { &mut lanes[..] } else { &mut uppers.as_flattened_mut()[..self.k] };
            let bound = match m {
                1 => lowest.reduce_min(),
                _ => *among.select_nth_unstable_by(m - 1, f32::total_cmp).1,
            };
            let mut rest = f32x16::splat(simd, f32::MAX);
            for (tile, lowers) in (0..).zip(lowers.iter()) {
                let is_within = load(simd, lowers).simd_le(bound);
                rest = rest.min(is_within.select(rest, load(simd, lowers)));
                let mut within = is_within.to_bitmask();
                while within != 0 {
                    listed.push(tile * LANES as u32 + within.trailing_zeros());
                    within &= within - 1;
                }
            }
            (bound, rest.reduce_min().max(0.0))
        })
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x16<S> {
    f32x16::load_array_ref(simd, values)
}

/// Of a tile's vectors with a row's bytes.
#[inline(always)]
fn product<S: Simd>(simd: S, sums: &[i32; LANES], sizes: &Sizes) -> f32x16<S> {
    let sums: f32x16<S> = i32x16::load_array_ref(simd, sums).to_float();
    sums * load(simd, &sizes.steps)
}

/// The first so many, and then any.
fn listed(points: &Points, count: usize) -> [&[Word]; ROWS] {
    std::array::from_fn(|at| points.point(if at < count { at } else { 0 }))
}

impl Rounded {
    /// `|y|^2`, and its factors on a centre's product, error and length.
    fn terms(self) -> [f32; 4] {
        [self.square, -2.0 * self.step, 2.0 * (self.square.sqrt() + self.error), 2.0 * self.error]
    }
}
