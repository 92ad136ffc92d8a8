//! The clusters where each row would add least, by products of bytes. The lists only propose, so
//! their rounding needs no bound.

use bytemuck::Zeroable;
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use super::members::{Members, Size};
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::methods::centroid::simd::bytes::products::{LANES, TOGETHER};
use crate::methods::centroid::simd::bytes::{
    Grid, Points, Rounded, Tiles, middle, multiplier, unit_scale,
};
use crate::methods::centroid::simd::screen::Ahead;
use crate::methods::centroid::simd::shortlist::Shortlister;
use crate::methods::centroid::simd::sieve::Sieve;
use crate::methods::centroid::space::coordinates::work;
use crate::numeric::linalg::{Data, Matrix, spans, squared_distance};
use crate::numeric::simd::{Isa, vectorized};

/// Rows or centres to a task.
const TASK: usize = 256;
/// Bytes about the middle blur a cluster whose squared distance from there passes this many times its
/// spread. Its rows are rounded about its own mean, and meet only its neighbours.
const TIGHT: f64 = 2.0;

/// For each cluster, those that its rows may join. It is among them.
pub type Neighbours = Vec<Vec<u32>>;

/// The centres that a row meets.
#[derive(Clone, Copy)]
pub struct Among<'a> {
    pub near: &'a Neighbours,
    /// Whether it meets all the others too, unless its cluster is tight.
    pub all: bool,
}

/// About `count` of the nearest means to each.
pub fn neighbours(means: &Matrix, count: usize, worker: Worker) -> Result<Neighbours> {
    let (k, isa) = (means.n, Isa::current());
    if k <= count {
        return Ok(vec![Vec::from_iter(0..k as u32); k]);
    }
    let sieve = Sieve::if_faster(isa, means, None)?;
    let shortlister = sieve.is_none().then(|| Shortlister::new(isa, means, None)).transpose()?;
    let lists = worker.metered().map(work(k, means.d, k), spans(0..k, TASK), |_, span| {
        let (x, mut lists) = (means.rows().slice(span.clone()), Vec::new());
        let mut keep = |at: usize, listed: &[u32], key: &dyn Fn(usize) -> f64| {
            let own = (span.start + at) as u32;
            let others = listed.iter().filter(|&&j| j != own);
            let mut keyed = Vec::from_iter(others.map(|&j| (key(j as usize), j)));
            keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            lists.push(Vec::from_iter(
                [own].into_iter().chain(keyed.iter().map(|own| own.1)).take(count),
            ));
            Ok(())
        };
        if let Some(sieve) = &sieve {
            let tray = &mut sieve.tray(x.n)?;
            sieve.for_each(
                x.into(),
                x.n,
                |at| at,
                count,
                tray,
                |at, own| keep(at, own.listed, &|j| own.lowers[j].into()),
            )?;
        } else if let Some(shortlister) = &shortlister {
            shortlister.for_each(x, count, |at, listed| {
                keep(at, listed, &|j| squared_distance(x.row(at), means.row(j)))
            })?;
        }
        Ok(lists)
    })?;
    Ok(lists.into_iter().flatten().collect())
}

/// Rows in their clusters.
pub struct Layout<'a> {
    pub x: Data<'a>,
    pub members: Members,
    pub means: &'a Matrix,
    pub sizes: &'a [Size],
}

/// Some of the means as bytes, about an origin.
struct Frame<'a> {
    origin: &'a [f64],
    scale: f64,
    points: Points,
    rounded: Vec<Rounded>,
}

impl<'a> Frame<'a> {
    fn new(means: &Matrix, chosen: &[u32], origin: &'a [f64], scale: f64) -> Result<Self> {
        let (mut grid, mut points) =
            (Grid::new(Isa::current(), means.d)?, Points::new(chosen.len(), means.d)?);
        let round = |(at, &j): (usize, &u32)| {
            let rounded = grid.round(means.rows().into(), j as usize, origin, scale);
            points.set(at, &grid);
            rounded
        };
        let rounded = chosen.iter().enumerate().map(round).collect();
        Ok(Self { origin, scale, points, rounded })
    }
}

/// A cluster that some rows meet.
#[derive(Clone, Copy)]
struct Met {
    /// Its place in the frame.
    place: usize,
    /// `-2 step` and `|z|^2`, each times the factor, and that factor.
    terms: [f32; 3],
}

impl Layout<'_> {
    /// For each member in turn, the `L` clusters where it adds least, in order. A list that would be
    /// shorter repeats the row's own.
    pub fn list<const L: usize>(&self, among: Among, worker: Worker) -> Result<Vec<[u32; L]>>
    where
        [u32; L]: Zeroable,
    {
        let Self { members, means, sizes, .. } = self;
        let near = among.near;
        let (origin, all) = (middle(means), Vec::from_iter(0..means.n as u32));
        let spread = |j: usize| sizes[j].cost / sizes[j].weight.max(f64::MIN_POSITIVE);
        let offsets = Vec::from_iter((0..means.n).map(|j| squared_distance(means.row(j), &origin)));
        let mut reaches = Vec::from_iter((0..means.n).map(|j| offsets[j] + spread(j)));
        let usual = *reaches.select_nth_unstable_by(means.n / 2, f64::total_cmp).1;
        let shared = Frame::new(means, &all, &origin, unit_scale(usual.sqrt()))?;

        let mut lists = memory::zeroed::<[u32; L]>(members.rows.len())?;
        let count = if among.all { means.n } else { near[0].len() };
        let tasks = members.tasks(&mut lists, TASK).into_iter();
        worker.metered().for_each(
            work(members.rows.len(), means.d, count),
            tasks,
            |_, (j, rows, out)| {
                let is_tight = offsets[j] > TIGHT * spread(j) || spread(j) > 1e12 * usual;
                let own_scale =
                    if spread(j) > 0.0 { unit_scale(spread(j).sqrt()) } else { shared.scale };
                let own = is_tight
                    .then(|| Frame::new(means, &near[j], means.row(j), own_scale))
                    .transpose()?;
                let frame = own.as_ref().unwrap_or(&shared);
                let clusters = if among.all && !is_tight { &all } else { &near[j] };
                let meet = |(at, &other): (usize, &u32)| {
                    // Hartigan's factors: a row pulls its own centre toward it, and would pull any other.
                    let count = sizes[other as usize].count.max(1.0) as f32;
                    let factor = count
                        / if other as usize == j { (count - 1.0).max(1.0) } else { count + 1.0 };
                    let place = if is_tight { at } else { other as usize };
                    let Rounded { step, square, .. } = frame.rounded[place];
                    Met { place, terms: [-2.0 * step * factor, square * factor, factor] }
                };
                let met = Vec::from_iter(clusters.iter().enumerate().map(meet));
                lowest(self.x, rows, frame, &met, out)?;
                let cluster =
                    |at: &mut u32| *at = clusters.get(*at as usize).copied().unwrap_or(j as u32);
                out.as_flattened_mut().iter_mut().for_each(cluster);
                Ok(())
            },
        )?;
        Ok(lists)
    }
}

/// Writes the places among those `met` of each row's lowest few, or places past their end.
fn lowest<const L: usize>(
    x: Data,
    rows: &[u32],
    frame: &Frame,
    met: &[Met],
    out: &mut [[u32; L]],
) -> Result<()> {
    let (isa, d) = (Isa::current(), frame.origin.len());
    let (mut grid, mut tiles, multiplier) =
        (Grid::new(isa, d)?, Tiles::new(LANES, d)?, multiplier(isa));
    // Non-negative floats order as their bits do, whose last few make room for the place.
    let places = (met.len() + 1).next_power_of_two() as u32 - 1;
    Ahead::new(x, rows).fetch(LANES);
    for (first, out) in (0..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let (mut steps, mut squares) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..out.len() {
            let rounded = grid.round(x, rows[first + lane] as usize, frame.origin, frame.scale);
            (steps[lane], squares[lane]) = (rounded.step, rounded.square);
            tiles.set(lane, &grid);
        }
        let (mut keys, mut products) = ([[0; LANES]; L], [[0; LANES]; TOGETHER]);
        let next = &rows[first + out.len()..];
        let mut ahead = Ahead::new(x, &next[..next.len().min(LANES)]);
        let each = LANES.div_ceil(met.len().div_ceil(TOGETHER));
        vectorized!(isa, simd => {
            let (steps, squares) = (f32x16::load_array(simd, steps), f32x16::load_array(simd, squares));
            let mut lowest = [u32x16::splat(simd, f32::MAX.to_bits() | places); L];
            for (number, group) in met.chunks(TOGETHER).enumerate() {
                ahead.fetch(each);
                let mut points = [frame.points.point(group[0].place); TOGETHER];
                for (point, met) in points.iter_mut().zip(group) {
                    *point = frame.points.point(met.place);
                }
                multiplier.multiply(tiles.tile(0), points, &mut products, 1);
                for (at, (sums, met)) in products.iter().zip(group).enumerate() {
                    let (sums, [slope, start, factor]): (f32x16<_>, _) = (i32x16::load_array_ref(simd, sums).to_float(), met.terms);
                    let bits: u32x16<_> = (sums * steps).mul_add(slope, squares.mul_add(factor, start)).max(0.0).bitcast();
                    let mut key = bits & !places | (number * TOGETHER + at) as u32;
                    if L == 1 || key.simd_lt(lowest[L - 1]).to_bitmask() != 0 {
                        for kept in &mut lowest {
                            (*kept, key) = ((*kept).min(key), (*kept).max(key));
                        }
                    }
                }
            }
            for (keys, lowest) in keys.iter_mut().zip(lowest) {
                lowest.store_array(keys);
            }
        });
        for (lane, out) in out.iter_mut().enumerate() {
            *out = keys.map(|keys| keys[lane] & places);
        }
    }
    Ok(())
}
