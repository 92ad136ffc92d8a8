//! An approximate inverse of a graph's Laplacian, by approximate Gaussian elimination (Kyng and
//! Sachdeva, 2016) with the sampling of Gao, Kyng and Spielman (2023).
//!
//! Eliminating a point joins all its neighbours to one another. A random tree on them, with the
//! same expected weights, stands in for that clique, so the factor stays sparse in any dimension.
//! Nothing is subtracted, so the weakest links keep their digits.

use fearless_simd::{f64x8, prelude::*};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::graph::{Graph, Lanes, Lists};
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::random::Random;
use crate::numeric::simd::{Isa, vectorized};

/// Points between two looks at whether the call was cancelled.
const CHECK_EVERY: usize = 256;

pub struct Elimination {
    /// The points in the order of their elimination, each with its pivot.
    pivots: Vec<(usize, f64)>,
    /// For each step, the neighbours that were left, with their weights over the pivot.
    pub shares: Lists,
}

impl Elimination {
    /// For the Laplacian plus `shift` times the degrees, which makes it definite.
    pub fn new(graph: &Graph, shift: f64, random: &mut Random, worker: Worker) -> Result<Self> {
        let n = graph.degrees.len();
        let mut order: Vec<usize> = (0..n).collect();
        order.shuffle(random);
        let mut remaining = Remaining::new(graph, &order);
        let mut excess: Vec<f64> = graph.degrees.iter().map(|degree| shift * degree).collect();
        let mut done = Self { pivots: Vec::with_capacity(n), shares: Lists::default() };
        let (mut star, mut tails) = (Vec::new(), Vec::new());
        for (step, point) in order.into_iter().enumerate() {
            if step.is_multiple_of(CHECK_EVERY) {
                worker.check()?;
            }
            remaining.remove(point, &mut star);
            // `tails[i]` is the weight of the `i` heaviest edges.
            tails.clear();
            tails.push(0.0);
            star.iter().for_each(|&(_, weight)| tails.push(tails[tails.len() - 1] + weight));
            let pivot = tails[star.len()] + excess[point];
            for (i, &(other, weight)) in star.iter().enumerate() {
                excess[other as usize] += weight / pivot * excess[point];
                if i > 0 {
                    let target = random.random::<f64>() * tails[i];
                    let heavier = tails[1..i].partition_point(|&tail| tail <= target);
                    remaining.add(other, star[heavier].0, weight * (tails[i] / pivot));
                }
            }
            done.pivots.push((point, pivot));
            done.shares.push(star.iter().map(|&(other, weight)| (other, weight / pivot)));
        }
        Ok(done)
    }

    /// Multiplies `values` by the approximate inverse.
    pub fn solve(&self, values: &mut [Lanes]) {
        vectorized!(Isa::current(), simd => {
            for (step, &(point, _)) in self.pivots.iter().enumerate() {
                let own = f64x8::load_array_ref(simd, &values[point]);
                for &(other, share) in self.shares.list(step) {
                    let other = &mut values[other as usize];
                    *other = (f64x8::load_array_ref(simd, other) + own * share).to_array();
                }
            }
            for (step, &(point, pivot)) in self.pivots.iter().enumerate().rev() {
                let mut sum = f64x8::load_array_ref(simd, &values[point]) * pivot.recip();
                for &(other, share) in self.shares.list(step) {
                    sum += f64x8::load_array_ref(simd, &values[other as usize]) * share;
                }
                values[point] = sum.to_array();
            }
        });
    }
}

/// The edges among the points still to go, each listed at the end that goes first.
struct Remaining {
    lists: Vec<Vec<(u32, f64)>>,
    steps: Vec<usize>,
    /// Zeros, between calls.
    sums: Vec<f64>,
}

impl Remaining {
    fn new(graph: &Graph, order: &[usize]) -> Self {
        let n = order.len();
        let mut all = Self { lists: vec![Vec::new(); n], steps: vec![0; n], sums: vec![0.0; n] };
        order.iter().enumerate().for_each(|(step, &point)| all.steps[point] = step);
        for i in 0..n {
            graph.edges.list(i).iter().for_each(|&(j, weight)| all.add(i as u32, j, weight));
        }
        all
    }

    #[inline(always)]
    fn add(&mut self, a: u32, b: u32, weight: f64) {
        let ordered = self.steps[a as usize] < self.steps[b as usize];
        let (first, second) = std::hint::select_unpredictable(ordered, (a, b), (b, a));
        self.lists[first as usize].push((second, weight));
    }

    /// Moves the point's edges to `star`: one for each neighbour, heaviest first.
    fn remove(&mut self, point: usize, star: &mut Vec<(u32, f64)>) {
        let edges = std::mem::take(&mut self.lists[point]);
        edges.iter().for_each(|&(other, weight)| self.sums[other as usize] += weight);
        let totals =
            edges.iter().map(|&(other, _)| (other, std::mem::take(&mut self.sums[other as usize])));
        star.clear();
        star.extend(totals.filter(|&(_, total)| total > 0.0));
        // Positive doubles order as their bits do.
        star.sort_unstable_by_key(|&(_, weight)| !weight.to_bits());
    }
}
