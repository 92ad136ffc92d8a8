//! Each row's cheapest few clusters: a shortlist in bytes or `f32`, ranked by the arithmetic that defines labels.

use crate::error::{Result, require};
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::simd::residuals::{Packed, measure};
use crate::methods::centroid::simd::shortlist::Shortlister;
use crate::methods::centroid::simd::sieve::Sieve;
use crate::model::predictor::{Ranked, rank};
use crate::numeric::linalg::{Data, Matrix};
use crate::numeric::simd::Isa;
use crate::numeric::simd::wide::with_wide;

pub struct Cheapest {
    isa: Isa,
    shortlister: Shortlister,
    sieve: Option<Sieve>,
    packed: Packed,
}

impl Cheapest {
    pub fn new(isa: Isa, centers: &Matrix, indices: Option<&Matrix>) -> Result<Self> {
        let shortlister = Shortlister::new(isa, centers, indices)?;
        let sieve = Sieve::if_faster(isa, centers, indices)?;
        Ok(Self { isa, shortlister, sieve, packed: Packed::new(centers, indices)? })
    }

    /// Gives `take` each row's number and its `m` cheapest clusters. A value that is not finite is
    /// an error, which names no row.
    pub fn for_each(
        &self,
        x: Data,
        m: usize,
        mut take: impl FnMut(usize, &[Ranked]),
    ) -> Result<()> {
        /// Clusters measured at a time, on the stack.
        const GROUP: usize = 16;
        /// The sieve lists several clusters for each that is wanted, so it pays among this many times as many.
        const CLUSTERS_PER_WANTED: usize = 40;
        let (mut costs, n, x) = (Vec::new(), x.shape().0, x.widened());
        let mut rank_listed = |row: usize, listed: &[u32]| {
            costs.clear();
            for group in listed.chunks(GROUP) {
                let residuals = &mut [[0.0; 2]; GROUP][..group.len()];
                measure(
                    self.isa,
                    x.data(),
                    &self.packed,
                    |at| (row, group[at] as usize),
                    residuals,
                );
                costs.extend(residuals.iter().zip(group).map(|(&[square, p], &j)| {
                    (if square.is_finite() { cost(square, p) } else { f64::INFINITY }, j)
                }));
            }
            let ranked = rank(&mut costs, m);
            require!(ranked[m - 1].0.is_finite(), Numeric, "squared distances overflow; rescale x");
            take(row, ranked);
            Ok(())
        };
        match self.sieve.as_ref().filter(|_| m * CLUSTERS_PER_WANTED <= self.packed.k) {
            Some(sieve) => sieve.for_each(
                x.data(),
                n,
                |row| row,
                m,
                &mut sieve.tray(n)?,
                |row, own| rank_listed(row, own.listed),
            ),
            None => with_wide!(x, x => self.shortlister.for_each(x, m, rank_listed)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rand::RngExt;

    use super::*;
    use crate::numeric::linalg::{dot, scale};
    use crate::numeric::random::{Purpose, stream};

    proptest! {
            #![proptest_config(ProptestConfig {
                cases: 400,
                rng_seed: RngSeed::Fixed(1),
                failure_persistence: None,
                ..ProptestConfig::default()
            })]

            /// Points on a lattice tie, and a jitter below the precision of `f32` breaks the ties.
            #[test]
            fn the_shortlist_and_the_sieve_lose_no_cluster(
                (n, d, k, m) in (1..9_usize, 1..80_usize, 1..100_usize, 1..20_usize),
                radius in prop::sample::select(&[0.0, 0.0, 0.5, 0.999][..]),
                jitter in prop::sample::select(&[0.0, 1e-9, 1e-7, 1.0][..]),
                unit in prop::sample::select(&[1.0, 1e-100, 1e100][..]),
                offset in prop::sample::select(&[0.0, 1e6][..]),
                far in prop::sample::select(&[1.0, 1.0, 1e5, 1e20][..]),
                seed in any::<u64>(),
            ) {
                let (random, m) = (&mut stream(seed, Purpose::Restart, 0), m.min(k));
                let mut draw = |n: usize, offset: f64, unit: f64| {
                    let value = |_| {
                        let whole = f64::from(random.random_range(-1..=1));
                        (whole + jitter * random.random::<f64>() + offset) * unit
                    };
                    Matrix { values: (0..n * d).map(value).collect(), n, d }
                };
                let (mut x, centers) = (draw(n, offset, unit), draw(k, offset, unit));
                scale(x.row_mut(0), far);
                let mut indices = draw(k, 0.0, 1.0);
                for index in indices.values.chunks_mut(d) {
                    scale(index, radius / dot(index, index).sqrt().max(1e-3));
                }
                let indices = (radius > 0.0).then_some(&indices);
                for isa in Isa::available() {
                    let cheapest = Cheapest::new(isa, &centers, indices).unwrap();
                    let (sieve, mut found) = (Sieve::new(isa, &centers, indices).unwrap(), Vec::new());
                    cheapest.for_each(x.rows().into(), m, |_, ranked| found.push(ranked.to_vec())).unwrap();
                    prop_assert_eq!(found.len(), n);
                    for (i, found) in found.iter().enumerate() {
                        let mut residuals = vec![[0.0; 2]; k];
                        measure(isa, x.rows().into(), &cheapest.packed, |j| (i, j), &mut residuals);
                        let costs = residuals.iter().map(|&[square, p]| cost(square, p));
                        let mut all = Vec::from_iter(costs.zip(0..));
                        all.sort_by(|a: &Ranked, b| a.partial_cmp(b).unwrap());
                        prop_assert_eq!(found, &all[..m], "{:?}", isa);
                        sieve.for_each(x.rows().into(), 1, |_| i, m, &mut sieve.tray(1).unwrap(), |_, own| {
                            let scaled = |cost: f64| cost * sieve.scale * sieve.scale;
                            assert!(all[..m].iter().all(|(_, j)| own.listed.contains(j)), "{isa:?}");
                            assert!(scaled(all[m - 1].0) <= own.upper.into(), "{isa:?}");
                            for &(cost, j) in &all {
                                let lower = own.lowers.get(j as usize).copied().unwrap_or(0.0);
    assert!(scaled(cost) >= lower.into(), "{isa:?}");
                                assert!(own.listed.contains(&j) || scaled(cost) >= own.rest.into());
                            }
                            Ok(())
                        }).unwrap();
                    }
                }
            }
        }
}
