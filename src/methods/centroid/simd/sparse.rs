//! Sparse rows against centres: by inner products, and where those lose digits or leave a close
//! call, by the differences that define every label, to the bit.

use std::sync::OnceLock;

use fearless_simd::{f64x4, prelude::*};

use crate::error::Result;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost;
use crate::numeric::linalg::{Cells, dot};
use crate::numeric::simd::lookup::Lookup;
use crate::numeric::simd::{Isa, vectorized};

/// A squared distance below this share of the centre's own square has too few digits left.
const CANCELLED: f64 = 1e-4;
/// Costs that differ by less than this share of the squared distances are a close call.
const CLOSE: f64 = 1e-9;

/// A cluster's centre, and its index or, without a lean, nothing.
pub type Vectors<'a> = [&'a [f64]; 2];

pub fn vectors(clusters: &Clusters, j: usize, lean: bool) -> Vectors<'_> {
    [clusters.centers.row(j), if lean { clusters.indices.row(j) } else { &[] }]
}

/// What a cluster's [`Vectors`] make of the cells that a row lacks.
pub struct Origin {
    square: f64,
    projection: f64,
    /// The groups of four columns in which the centre is not 0.
    quads: OnceLock<Vec<u32>>,
}

impl Origin {
    pub fn new([center, index]: Vectors) -> Self {
        let projection = if index.is_empty() { 0.0 } else { -dot(center, index) };
        Self { square: dot(center, center), projection, quads: OnceLock::new() }
    }

    /// `[d^2, p]` of a row.
    pub fn residual(&self, vectors: Vectors, cells: Cells) -> [f64; 2] {
        let products =
            vectors.map(|vector| if vector.is_empty() { 0.0 } else { cells.dot(vector) });
        self.expanded(cells.square(), products)
            .unwrap_or_else(|| self.by_differences(vectors, cells))
    }

    #[inline(always)]
    fn expanded(&self, square: f64, [with_center, with_index]: [f64; 2]) -> Option<[f64; 2]> {
        let square = square - 2.0 * with_center + self.square;
        (square >= CANCELLED * self.square).then_some([square, with_index + self.projection])
    }

    /// The sums of `residuals::measure`, less the terms that are 0.
    #[cold]
    fn by_differences(&self, [center, index]: Vectors, cells: Cells) -> [f64; 2] {
        let quads = self.quads.get_or_init(|| {
            let is_used = |(_, quad): &(u32, &[f64])| quad.iter().any(|&entry| entry != 0.0);
            (0..).zip(center.chunks(4)).filter(is_used).map(|own| own.0).collect()
        });
        let four = |vector: &[f64], quad: usize| -> [f64; 4] {
            std::array::from_fn(|lane| vector.get(4 * quad + lane).copied().unwrap_or(0.0))
        };
        let (mut quads, mut cells) =
            (quads.iter().map(|&own| own as usize).peekable(), cells.iter().peekable());
        vectorized!(Isa::current(), simd => {
            let mut sums = [f64x4::splat(simd, 0.0); 2];
            loop {
                let of_row = cells.peek().map(|cell| cell.0 / 4);
                let Some(quad) = of_row.into_iter().chain(quads.peek().copied()).min() else { break };
                quads.next_if_eq(&quad);
                let mut values = [0.0; 4];
                while let Some((column, value)) = cells.next_if(|cell| cell.0 / 4 == quad) {
                    values[column % 4] = value;
                }
                let t = f64x4::load_array(simd, values) - f64x4::load_array(simd, four(center, quad));
                sums = [t.mul_add(t, sums[0]), t.mul_add(f64x4::load_array(simd, four(index, quad)), sums[1])];
            }
            [sums[0].to_array(), sums[1].to_array()].map(|[a, b, c, d]| (a + b) + (c + d))
        })
    }
}

/// Some clusters, ready to meet a row all at once.
pub struct SparseCenters {
    /// The centres, and then with a lean the indices.
    lookup: Lookup,
    origins: Vec<Origin>,
    lean: bool,
}

/// One thread's room, and a row's results in each cluster.
#[derive(Default)]
pub struct Measured {
    products: Vec<f64>,
    pub residuals: Vec<[f64; 2]>,
    pub costs: Vec<f64>,
}

impl SparseCenters {
    pub fn new(clusters: &Clusters, lean: bool) -> Result<Self> {
        let all = Vec::from_iter((0..clusters.k()).map(|j| vectors(clusters, j, lean)));
        let sides = (0..=usize::from(lean)).flat_map(|side| all.iter().map(move |own| own[side]));
        let lookup = Lookup::of(&Vec::from_iter(sides))?;
        Ok(Self { lookup, origins: all.into_iter().map(Origin::new).collect(), lean })
    }

    /// Measures a row against the `clusters` that these were made from.
    pub fn measure(&self, clusters: &Clusters, cells: Cells, out: &mut Measured) {
        let (Measured { products, residuals, costs }, k) = (out, self.origins.len());
        products.resize(self.lookup.lanes(), 0.0);
        self.lookup.products(cells, 0, products);
        let direct =
            |j: usize| self.origins[j].by_differences(vectors(clusters, j, self.lean), cells);
        let square = cells.square();
        residuals.clear();
        residuals.extend(self.origins.iter().enumerate().map(|(j, origin)| {
            let with_index = if self.lean { products[k + j] } else { 0.0 };
            origin.expanded(square, [products[j], with_index]).unwrap_or_else(|| direct(j))
        }));
        costs.clear();
        costs.extend(residuals.iter().map(|&residual| self.price(residual)));
    }

    /// Measures again those clusters that are too close to the cheapest to call.
    pub fn settle_ties(&self, clusters: &Clusters, cells: Cells, out: &mut Measured) {
        let Measured { residuals, costs, .. } = out;
        let best =
            (0..costs.len()).fold(0, |best, j| if costs[j] < costs[best] { j } else { best });
        let limit = costs[best] + CLOSE * residuals[best][0];
        let is_close = |cost: f64, [square, _]: [f64; 2]| cost - CLOSE * square <= limit;
        if costs.iter().zip(&*residuals).filter(|own| is_close(*own.0, *own.1)).count() < 2 {
            return;
        }
        for (j, (cost, residual)) in costs.iter_mut().zip(residuals).enumerate() {
            if is_close(*cost, *residual) {
                *residual = self.origins[j].by_differences(vectors(clusters, j, self.lean), cells);
                *cost = self.price(*residual);
            }
        }
    }

    #[inline(always)]
    fn price(&self, [square, p]: [f64; 2]) -> f64 {
        if self.lean { cost(square, p) } else { square }
    }
}
