//! Rows with holes: many are labelled at a time, and close calls by the arithmetic that defines
//! every label.

use crate::error::{Result, require};
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::simd::observed::{self, LANES, Tile};
use crate::methods::centroid::simd::residuals::Entry;
use crate::methods::centroid::space::{Probe, Ties};
use crate::numeric::linalg::{Data, Matrix, spans, with_rows};
use crate::numeric::simd::Isa;

/// Costs within this share of each other are a close call. Near the largest radius they lose
/// digits, and this allows for all but the last few.
const CLOSE: f64 = 1e-6;

/// One thread's.
pub struct Assigner<'a> {
    clusters: &'a Clusters,
    lean: bool,
    ties: Ties,
    tile: Tile,
}

impl<'a> Assigner<'a> {
    pub fn new(clusters: &'a Clusters, lean: bool, ties: Ties) -> Self {
        Self { clusters, lean, ties, tile: Tile::new(clusters.centers.d) }
    }

    /// Gives `keep` each of some `rows` of `x`, with its label and its two lowest costs, and fetches
    /// the `next`. Row 0 of `x` has the global number `first_row`.
    pub fn assign(
        &mut self,
        x: Data,
        first_row: usize,
        [rows, next]: [&[usize]; 2],
        mut keep: impl FnMut(usize, u32, [f64; 2]),
    ) -> Result<()> {
        let (isa, mut ahead) =
            (Isa::current(), rows.chunks(LANES).chain(next.chunks(LANES)).skip(2));
        for batch in rows.chunks(LANES) {
            with_rows!(x, x => self.tile.load(isa, x, batch, ahead.next().unwrap_or_default()));
            let ranking = self.tile.rank(isa, self.clusters, self.lean);
            for (lane, &row) in (0..LANES).zip(batch) {
                let (best, second) = (ranking.best[lane], ranking.second[lane]);
                let (label, best, second) = match best < second * (1.0 - CLOSE) {
                    true => (ranking.labels[lane] as u32, best, second),
                    false => self.decide(x, row, first_row + row)?,
                };
                keep(row, label, [best, second]);
            }
        }
        Ok(())
    }

    #[cold]
    fn decide(&self, x: Data, row: usize, global_row: usize) -> Result<(u32, f64, f64)> {
        let mut all = vec![[0.0; 2]; self.clusters.k()];
        residuals(x, row, self.clusters, &mut all);
        let price = |&[square, p]: &[f64; 2]| if self.lean { cost(square, p) } else { square };
        let chosen = self.ties.choose(global_row, all.iter().map(price));
        require!(chosen.1.is_finite(), Numeric, "squared distances overflow; rescale x");
        Ok(chosen)
    }
}

/// Writes `[d^2, p]` of each entry's row in its cluster.
pub fn measure(x: Data, clusters: &Clusters, entries: &[Entry], out: &mut [[f64; 2]]) {
    with_rows!(x, x => observed::measure(Isa::current(), x, clusters, entries, out));
}

/// The same for one row in every cluster.
pub fn residuals(x: Data, row: usize, clusters: &Clusters, out: &mut [[f64; 2]]) {
    measure(x, clusters, &Vec::from_iter((0..clusters.k()).map(|j| (row, j, 0.0))), out);
}

pub(super) fn probe(x: Data<'_>, points: Matrix) -> Probe<'_> {
    Box::new(move |rows, out| {
        let (isa, mut tile) = (Isa::current(), Tile::new(points.d));
        for (rows, out) in spans(rows, LANES).zip(out.chunks_mut(LANES)) {
            let numbers: [usize; LANES] = std::array::from_fn(|lane| rows.start + lane);
            with_rows!(x, x => tile.load(isa, x, &numbers[..rows.len()], &[]));
            for point in 0..points.n {
                let squares = tile.squares(isa, points.row(point));
                out.iter_mut().zip(squares).for_each(|(out, square)| out[point] = square);
            }
        }
    })
}
