//! A pass with bounds and a screen against one with neither, along walks that no solver would take.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;
use crate::exec::Team;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::space::Pass;
use crate::numeric::linalg::{add_scaled, scale};
use crate::numeric::random::{Purpose, Random, stream};

/// With `whole`, small whole numbers, among which ties are common.
fn draw(n: usize, d: usize, whole: bool, random: &mut Random) -> Matrix {
    let value = |_| random.random_range(-3.0..3.0_f64);
    let values = (0..n * d).map(value).map(|v| if whole { v.round() } else { v }).collect();
    Matrix { values, n, d }
}

fn plain_labels(isa: Isa, x: Rows, clusters: &Clusters, ties: Ties) -> Vec<u32> {
    let packed = Packed::new(&clusters.centers, Some(&clusters.indices)).unwrap();
    let mut residuals = vec![[0.0; 2]; clusters.k()];
    let label = |i| {
        measure(isa, x.into(), &packed, |j| (i, j), &mut residuals);
        ties.choose(i, residuals.iter().map(|&[square, p]| cost(square, p))).0
    };
    (0..x.n).map(label).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_pass_gives_the_plain_labels(
        (n, d, k) in (1..400_usize, 1..20_usize, 1..24_usize),
        radius in prop::sample::select(&[0.0, 0.0, 0.3, 0.9, 0.999][..]),
        (whole, random_ties, seed) in any::<(bool, bool, u64)>(),
    ) {
        let ties = if random_ties { Ties::Random(seed) } else { Ties::Lowest };
        let pass = if radius > 0.0 { Pass::Leaning } else { Pass::Means };
        let team = Team::new(1, None, None);
        for isa in Isa::available() {
            let random = &mut stream(seed, Purpose::Restart, 0);
            let x = draw(n, d, whole, random);
            let space = Coordinates { isa, ..Coordinates::new(x.rows(), Sample::plain(n)) };
            let mut partition = space.partition(ties).unwrap();
            let mut clusters = Clusters::without_lean(draw(k, d, whole, random)).unwrap();
            for size in [0.0, 1e-7, 0.01, 0.0, 0.1, 0.003, 1.0, 0.03, 0.03] {
                let j = random.random_range(0..k);
                add_scaled(clusters.centers.row_mut(j), size, &draw(1, d, whole, random).values);
                add_scaled(&mut clusters.indices.values, size, &draw(k, d, false, random).values);
                for index in clusters.indices.values.chunks_mut(d) {
                    scale(index, radius / dot(index, index).sqrt().max(1e-3));
                }
                let sums = partition.pass(&clusters, pass, team.caller()).unwrap();
                let expected = plain_labels(isa, x.rows(), &clusters, ties);
                prop_assert_eq!(partition.labels(), &expected, "{:?}, step of {}", isa, size);
                for (j, &count) in (0..).zip(&sums.counts) {
                    prop_assert_eq!(count as usize, expected.iter().filter(|&&l| l == j).count());
                }
            }
        }
    }
}

/// Enough clusters and columns for assigning apart from adding, and for measuring the movers.
#[test]
fn many_clusters_of_which_few_move_give_the_plain_labels_and_means() {
    let (n, d, k, team) = (900, 17, 140, Team::new(1, None, None));
    for (isa, unit) in Isa::available().zip([1.0, 1e-25, 1e25]) {
        let random = &mut stream(1, Purpose::Restart, 0);
        let mut x = draw(n, d, false, random);
        scale(&mut x.values, unit);
        let space = Coordinates { isa, ..Coordinates::new(x.rows(), Sample::plain(n)) };
        let mut partition = space.partition(Ties::Lowest).unwrap();
        let mut clusters =
            Clusters::without_lean(x.rows().slice(0..k).to_matrix().unwrap()).unwrap();
        for (movers, size) in
            [(0, 0.0), (1, 1.0), (5, 0.3), (30, 0.5), (2, 1e-3), (100, 0.1), (9, 1.0)]
        {
            for _ in 0..movers {
                let (j, step) = (random.random_range(0..k), draw(1, d, false, random));
                add_scaled(clusters.centers.row_mut(j), size * unit, &step.values);
            }
            let sums = partition.pass(&clusters, Pass::Means, team.caller()).unwrap();
            let expected = plain_labels(isa, x.rows(), &clusters, Ties::Lowest);
            assert_eq!(partition.labels(), expected, "{isa:?}, {movers} movers");
            let mut totals = vec![0.0; k];
            (0..n).for_each(|i| totals[expected[i] as usize] += x.row(i)[0]);
            for (j, total) in totals.into_iter().enumerate() {
                assert!((sums.targets.row(j)[0] * sums.counts[j] - total).abs() < 1e-11 * unit);
            }
        }
    }
}

/// Enough clusters and columns for the sieve. Whole numbers tie, and rows far out or in a huddle of
/// centres give it lists too long to measure.
#[test]
fn the_sieve_gives_the_plain_labels() {
    let (n, d, k, team) = (150, 83, 100, Team::new(1, None, None));
    let cases = [(0.0, true, 1.0), (0.0, false, 1e-30), (0.7, false, 1e30), (0.99, true, 1.0)];
    for (seed, (radius, whole, unit)) in (0..).zip(cases) {
        let (random, isa) = (&mut stream(seed, Purpose::Restart, 0), Isa::current());
        let (mut x, mut centers) = (draw(n, d, whole, random), draw(k, d, whole, random));
        centers.values.copy_within(..5 * d, 5 * d);
        scale(&mut centers.values[..20 * d], 1e-4);
        scale(&mut x.values[..40 * d], 1e-4);
        scale(x.row_mut(n - 1), 1e20);
        x.values[40 * d..60 * d].copy_from_slice(&centers.values[..20 * d]);
        x.values[64 * d..128 * d].copy_from_slice(&centers.values[20 * d..84 * d]);
        add_scaled(&mut x.values[64 * d..128 * d], 2.0, &draw(64, d, whole, random).values);
        [&mut x, &mut centers].into_iter().for_each(|matrix| scale(&mut matrix.values, unit));
        let mut clusters = Clusters { centers, indices: draw(k, d, false, random) };
        for index in clusters.indices.values.chunks_mut(d) {
            scale(index, radius / dot(index, index).sqrt());
        }
        let space = Coordinates::new(x.rows(), Sample::plain(n));
        let (ties, pass) =
            (Ties::Random(seed), if radius > 0.0 { Pass::Leaning } else { Pass::Means });
        let mut partition = space.partition(ties).unwrap();
        for size in [0.0, 1e-6, 0.05, 0.3] {
            let step = draw(k - 20, d, false, random);
            add_scaled(&mut clusters.centers.values[20 * d..], size * unit, &step.values);
            partition.pass(&clusters, pass, team.caller()).unwrap();
            assert_eq!(
                partition.labels(),
                plain_labels(isa, x.rows(), &clusters, ties),
                "{seed} {size}"
            );
        }
    }
}
