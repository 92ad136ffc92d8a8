//! Sums from the Gram matrix's triangle and from its rows, against a plain product.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;
use crate::exec::Team;
use crate::numeric::random::{Purpose, stream};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn sums_equal_the_plain_product(
        n in prop_oneof![1..12_usize, 12..500_usize],
        k in prop_oneof![1..4_usize, 4..40_usize],
        (sorted, seed) in any::<(bool, u64)>(),
    ) {
        // Whole numbers add exactly in any order.
        let random = &mut stream(seed, Purpose::Restart, 0);
        let mut whole = |below: usize| random.random_range(0..below);
        let mut gram = Matrix::zeros(n, n).unwrap();
        for (i, m) in (0..n).flat_map(|i| (0..=i).map(move |m| (i, m))) {
            gram.values[i * n + m] = whole(99) as f64 - 49.0;
            gram.values[m * n + i] = gram.values[i * n + m];
        }
        let mut terms = Vec::from_iter((0..n).map(|_| (whole(k), [whole(9) as f64, whole(9) as f64])));
        if sorted {
            terms.sort_by_key(|term| term.0);
        }
        let before = Matrix { values: vec![3.0; k * 2 * n], n: k, d: 2 * n };
        let (mut plain, mut members) = ([before.clone(), before.clone()], vec![Vec::new(); k]);
        for (i, &(j, factors)) in terms.iter().enumerate() {
            members[j].push((i, factors));
            for (sums, factor) in plain.iter_mut().zip(factors) {
                sums.row_mut(j)[i] += factor;
                add_scaled(&mut sums.row_mut(j)[n..], factor, gram.row(i));
            }
        }
        let team = Team::new(1, None, None);
        for isa in Isa::available() {
            let [mut a, mut b, mut c, mut d] = std::array::from_fn(|_| before.clone());
            combine::add_by_triangle(isa, gram.rows(), &terms, [&mut a, &mut b], team.caller()).unwrap();
            add_members(isa, gram.rows(), &members, [&mut c, &mut d], team.caller()).unwrap();
            for (found, plain) in [a, b, c, d].iter().zip(plain.iter().cycle()) {
                prop_assert_eq!(&found.values, &plain.values, "{:?}", isa.name());
            }
        }
    }
}
