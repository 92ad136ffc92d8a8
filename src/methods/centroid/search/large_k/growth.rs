//! Clusters gain children at their costly rows, and the pairs that differ least are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cells::Cells;
use super::listing::{Among, Neighbours};
use super::members::Size;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::solver::problem::comparable;
use crate::numeric::linalg::{add_scaled, difference, squared_distance};
use crate::numeric::random::Random;

impl Cells<'_> {
    /// Global rows, drawn by their cost or, without `greedy`, by their weight.
    pub fn draw(
        &self,
        count: usize,
        greedy: bool,
        random: &mut Random,
        worker: Worker,
    ) -> Result<Vec<usize>> {
        let squares = &self.squares;
        let score = |row: usize| if greedy { squares[row] } else { f64::from(squares[row] > 0.0) };
        self.sample.draw(count, score, random, worker)
    }

    /// Each cluster's global row that is farthest from it. A draw would miss a few strays among many.
    pub fn farthest(&self, worker: Worker) -> Result<Vec<usize>> {
        let (sample, k) = (self.sample, self.means.n);
        let farther = |best: [f64; 2], next: [f64; 2]| if next[0] > best[0] { next } else { best };
        let mut own = vec![[0.0; 2]; k];
        for row in (0..sample.n).filter(|&row| sample.weight(row) > 0.0) {
            let best = &mut own[self.labels[row] as usize];
            *best = farther(*best, [self.squares[row], (sample.first_row + row) as f64]);
        }
        let table = worker.gather(own.as_flattened())?;
        let of_ranks =
            |j: usize| table.as_chunks().0[j..].iter().step_by(k).copied().fold([0.0; 2], farther);
        Ok((0..k).map(of_ranks).filter(|best| best[0] > 0.0).map(|best| best[1] as usize).collect())
    }

    /// Starts a child at each of some global `rows`. The rows of each cluster choose between it and
    /// its children, and the splits that gain least are undone until at `most` clusters are left.
    pub fn grow(&mut self, mut rows: Vec<usize>, most: usize, worker: Worker) -> Result<()> {
        let Self { x, sample, labels, .. } = &*self;
        let (k, d) = (self.means.n, self.means.d);
        rows.sort_unstable();
        rows.dedup();
        let copy = |row: usize, out: &mut [f64]| {
            x.copy_row(row, &mut out[..d]);
            out[d] = labels[row].into();
        };
        let mut children = sample.fetch(&rows, d + 1, copy, worker)?;
        let parents = Vec::from_iter((0..children.n).map(|at| children.row(at)[d] as usize));
        let mut families = Vec::from_iter((0..k as u32).map(|j| vec![j]));
        (k as u32..).zip(&parents).for_each(|(child, &parent)| families[parent].push(child));
        families.extend(parents.into_iter().map(|parent| vec![parent as u32]));
        children.keep_columns(d);
        self.means.append(children.rows());
        drop(children);
        self.sizes.resize(self.means.n, Size::default());
        self.step(Among { near: &families, all: false }, worker)?;
        if self.means.n > most {
            self.merge(most, families, worker.silent())?;
        }
        let is_filled = Vec::from_iter(self.sizes.iter().map(|size| size.count > 0.0));
        let any = is_filled.iter().position(|&filled| filled).expect("some row has weight");
        self.keep(|j| if is_filled[j] { j } else { any })
    }

    /// Joins neighbours by Ward's rule, until `k` clusters or no neighbours are left.
    pub fn merge(&mut self, k: usize, mut near: Neighbours, worker: Worker) -> Result<()> {
        let (count, mut left) = (self.means.n, self.means.n);
        let mut heirs = Vec::from_iter(0..count);
        let work = (count * near[0].len() * 4 * self.means.d) as f64;
        let unions =
            worker.map(work, 0..count, |_, a| Ok(self.cheapest_union(a, &near[a], &heirs)))?;
        let mut unions = BinaryHeap::from_iter(unions.into_iter().flatten());
        // A union is out of date if either side has changed since it was priced.
        let (mut changed, mut priced) = (vec![0; count], vec![0; count]);
        while left > k
            && let Some(Reverse((_, a, b))) = unions.pop()
        {
            worker.check()?;
            if heirs[a] != a {
                continue;
            }
            if changed[a].max(changed[b]) <= priced[a] {
                self.join(a, b);
                let others = std::mem::take(&mut near[b]);
                near[a].extend(others);
                (heirs[b], left) = (a, left - 1);
                (changed[a], changed[b]) = (count - left, count - left);
            }
            priced[a] = count - left;
            unions.extend(self.cheapest_union(a, &near[a], &heirs));
        }
        self.keep(|j| heir(&heirs, j))
    }

    fn rise(&self, a: usize, b: usize) -> f64 {
        let lightness = 1.0 / self.sizes[a].weight + 1.0 / self.sizes[b].weight;
        squared_distance(self.means.row(a), self.means.row(b)) / lightness
    }

    fn cheapest_union(
        &self,
        a: usize,
        near: &[u32],
        heirs: &[usize],
    ) -> Option<Reverse<(u64, usize, usize)>> {
        let others = near.iter().map(|&b| heir(heirs, b as usize)).filter(|&b| b != a);
        others.map(|b| (comparable(self.rise(a, b)), a, b)).min().map(Reverse)
    }

    fn join(&mut self, a: usize, b: usize) {
        let (own, added, rise) = (self.sizes[a], self.sizes[b], self.rise(a, b));
        let (count, weight) = (own.count + added.count, own.weight + added.weight);
        self.sizes[a] = Size { count, weight, cost: own.cost + added.cost + rise };
        if added.weight > 0.0 {
            let gap = difference(self.means.row(b), self.means.row(a));
            add_scaled(self.means.row_mut(a), added.weight / weight, &gap);
        }
    }
}

/// The cluster that has taken `j` in.
fn heir(heirs: &[usize], mut j: usize) -> usize {
    while heirs[j] != j {
        j = heirs[j];
    }
    j
}
