//! A weighted graph and its Laplacian.

use fearless_simd::{f64x8, prelude::*};

use crate::numeric::simd::{Isa, vectorized};

/// Vectors to a strip. Their entries for one point fill a cache line.
pub const LANES: usize = 8;
pub type Lanes = [f64; LANES];

/// For each point in turn, some other points with a weight each.
#[derive(Default)]
pub struct Lists {
    ends: Vec<usize>,
    entries: Vec<(u32, f64)>,
}

impl Lists {
    pub fn push(&mut self, list: impl Iterator<Item = (u32, f64)>) {
        self.entries.extend(list);
        self.ends.push(self.entries.len());
    }

    #[inline(always)]
    pub fn list(&self, i: usize) -> &[(u32, f64)] {
        &self.entries[if i == 0 { 0 } else { self.ends[i - 1] }..self.ends[i]]
    }

    /// Multiply-adds that take as long as one pass with a strip of vectors, roughly.
    pub fn work(&self) -> f64 {
        32.0 * self.entries.len() as f64
    }
}

pub struct Graph {
    /// An edge is in the list of just one of its ends, or else counts twice.
    pub edges: Lists,
    /// The weight at each point, with that of its loop.
    pub degrees: Vec<f64>,
}

impl Graph {
    pub fn new(edges: Lists, loops: Vec<f64>) -> Self {
        let mut degrees = loops;
        for i in 0..degrees.len() {
            for &(j, weight) in edges.list(i) {
                degrees[i] += weight;
                degrees[j as usize] += weight;
            }
        }
        Self { edges, degrees }
    }

    /// Takes the Laplacian times `values` from `out`. Summing differences keeps the digits of a
    /// vector that is nearly constant.
    pub fn subtract_laplacian(&self, values: &[Lanes], out: &mut [Lanes]) {
        vectorized!(Isa::current(), simd => {
            for i in 0..values.len() {
                let own = f64x8::load_array_ref(simd, &values[i]);
                let mut sum = f64x8::load_array_ref(simd, &out[i]);
                for &(j, weight) in self.edges.list(i) {
                    let flow = (f64x8::load_array_ref(simd, &values[j as usize]) - own) * weight;
                    sum += flow;
                    let other = &mut out[j as usize];
                    *other = (f64x8::load_array_ref(simd, other) - flow).to_array();
                }
                out[i] = sum.to_array();
            }
        });
    }
}
