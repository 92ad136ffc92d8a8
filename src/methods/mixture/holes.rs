//! Rows with missing cells.
//!
//! The density has no closed marginal, so such a row gets the member of the same family on its
//! observed columns, with their block of the scatter and the part of the index that they see.
//! Without a lean that is the exact marginal. Its `d` and `p` are those of the row completed by
//! regression on the observed cells, as in Ghahramani and Jordan (1994), "Supervised learning from
//! incomplete data via an EM approach".
//!
//! Each row has its own holes, so here lanes run across clusters.

use std::array::from_fn;

use fearless_simd::{f64x8, prelude::*};

use super::density::{Density, Derived};
use super::parameters::Cluster;
use super::simd::ln;
use super::sums::{LANES, Vector};

#[inline(always)]
pub fn load<S: Simd>(simd: S, vector: &Vector) -> f64x8<S> {
    f64x8::load_array_ref(simd, vector)
}

/// A cluster in each lane. The last one also fills any that are left over.
pub struct Bundle {
    precision: Vec<Vector>,
    pub center: Vec<Vector>,
    gradient: Vec<Vector>,
    pub direction: Vec<Vector>,
    /// The squared length of the index.
    pub square: Vector,
    /// Of the share over `det L`.
    log_height: Vector,
}

impl Bundle {
    pub fn all(density: &Density) -> Vec<Self> {
        let (clusters, m) = (Vec::from_iter(density.clusters()), density.mixture.width());
        let bundle = |own: &[(&Cluster, &Derived)]| {
            let lanes: [_; LANES] = from_fn(|lane| own[lane.min(own.len() - 1)]);
            Self {
                precision: (0..m * m).map(|at| lanes.map(|own| own.1.precision[at])).collect(),
                center: (0..m).map(|at| lanes.map(|own| own.0.center[at])).collect(),
                gradient: (0..m).map(|at| lanes.map(|own| own.1.gradient[at])).collect(),
                direction: (0..m).map(|at| lanes.map(|own| own.1.direction[at])).collect(),
                square: lanes.map(|own| own.0.index.norm_squared()),
                log_height: lanes.map(|own| libm::log(own.0.share) - own.1.log_size),
            }
        };
        clusters.chunks(LANES).map(bundle).collect()
    }
}

/// One row's holes in a bundle's clusters. It is reused from row to row.
#[derive(Default)]
pub struct Completion {
    /// The completed row less the centre.
    pub residuals: Vec<Vector>,
    /// The scatter of the holes given the other cells.
    pub scatter: Vec<Vector>,
    /// For each hole, the part of `L u` that the observed cells do not see.
    pub unseen: Vec<Vector>,
    /// The squared length of the index that they do see.
    pub seen_square: Vector,
    /// What inverting the holes' precision divided by.
    pivots: Vec<Vector>,
    pulls: Vec<Vector>,
}

impl Completion {
    /// `row` may hold anything finite in its `holes`.
    #[inline(always)]
    pub fn complete<S: Simd>(&mut self, simd: S, row: &[f64], holes: &[usize], bundle: &Bundle) {
        let (m, h, zero) = (row.len(), holes.len(), f64x8::splat(simd, 0.0));
        let lists = [
            &mut self.residuals,
            &mut self.scatter,
            &mut self.unseen,
            &mut self.pivots,
            &mut self.pulls,
        ];
        for (list, length) in lists.into_iter().zip([m, h * h, h, h, h]) {
            list.resize(length, Vector::default());
        }
        for ((out, &cell), center) in self.residuals.iter_mut().zip(row).zip(&bundle.center) {
            (f64x8::splat(simd, cell) - load(simd, center)).store_array(out);
        }
        holes.iter().for_each(|&hole| self.residuals[hole] = Vector::default());
        for (a, &hole) in holes.iter().enumerate() {
            let precision = &bundle.precision[hole * m..][..m];
            let mut pull = zero;
            for (entry, residual) in precision.iter().zip(&self.residuals) {
                pull = load(simd, entry).mul_add(load(simd, residual), pull);
            }
            pull.store_array(&mut self.pulls[a]);
            self.scatter[a * h..].iter_mut().zip(holes).for_each(|(out, &b)| *out = precision[b]);
        }
        self.invert(simd, h);
        let mut hidden = zero;
        for (a, &hole) in holes.iter().enumerate() {
            let (mut residual, mut unseen) = (zero, zero);
            for ((entry, pull), &other) in self.scatter[a * h..].iter().zip(&self.pulls).zip(holes)
            {
                residual -= load(simd, entry) * load(simd, pull);
                unseen += load(simd, entry) * load(simd, &bundle.gradient[other]);
            }
            residual.store_array(&mut self.residuals[hole]);
            unseen.store_array(&mut self.unseen[a]);
            hidden += unseen * load(simd, &bundle.gradient[hole]);
        }
        let square = load(simd, &bundle.square);
        (square - hidden).max(zero).min(square).store_array(&mut self.seen_square);
    }

    /// Turns the holes' precision into their scatter, by sweeps.
    #[inline(always)]
    fn invert<S: Simd>(&mut self, simd: S, h: usize) {
        let matrix = &mut self.scatter[..];
        for sweep in 0..h {
            let pivot = load(simd, &matrix[sweep * h + sweep]).max(f64::MIN_POSITIVE.sqrt());
            pivot.store_array(&mut self.pivots[sweep]);
            matrix[sweep * h + sweep] = [1.0; LANES];
            let inverse = f64x8::splat(simd, 1.0) / pivot;
            for entry in &mut matrix[sweep * h..][..h] {
                (load(simd, entry) * inverse).store_array(entry);
            }
            for row in (0..h).filter(|&row| row != sweep) {
                let factor = load(simd, &std::mem::take(&mut matrix[row * h + sweep]));
                for column in 0..h {
                    let part = factor * load(simd, &matrix[sweep * h + column]);
                    let entry = &mut matrix[row * h + column];
                    (load(simd, entry) - part).store_array(entry);
                }
            }
        }
    }

    /// The log of the share over what divides the generator on the `observed` cells.
    #[inline(always)]
    pub fn log_height<S: Simd>(&self, simd: S, observed: f64, bundle: &Bundle) -> Vector {
        let q = (f64x8::splat(simd, 1.0) - load(simd, &self.seen_square)).sqrt();
        let log_volume = ln(simd, (q + 1.0) * 0.5) * (1.0 - observed / 2.0) - ln(simd, q);
        let mut sum = load(simd, &bundle.log_height) - log_volume;
        for pivot in &self.pivots {
            sum -= ln(simd, load(simd, pivot)) * 0.5;
        }
        sum.to_array()
    }
}
