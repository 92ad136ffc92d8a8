use rand::RngExt;

use super::filters::{Filter, Lens, Signal, TAPS, THRESHOLDS, WHOLE};
use crate::numeric::random::{Purpose, stream};
use crate::numeric::simd::Isa;

/// By the definition, with a weight of 2/3 on the raised taps and -1/3 on the others.
fn plain_responses(values: &[f64], Filter { lens, raised, .. }: &Filter) -> Vec<f64> {
    let (length, dilation) = (values.len() as isize, lens.dilation as isize);
    let value = |at: isize| values[at.clamp(0, length - 1) as usize];
    let reading = |at: isize| {
        let window = at + 1 - dilation..at + dilation;
        match lens.reads_slopes {
            true => window.map(|at| value(at) - value(at - 1)).sum(),
            false => window.map(value).sum::<f64>() / (2 * dilation - 1) as f64,
        }
    };
    let weight = |tap: u8| if raised.contains(&tap) { 2.0 / 3.0 } else { -1.0 / 3.0 };
    let response = |at: isize| {
        (0..TAPS as u8).map(|tap| weight(tap) * reading(at + (tap as isize - 4) * dilation)).sum()
    };
    let all = Vec::from_iter((0..length).step_by(lens.stride()).map(response));
    let margin =
        if lens.stays_inside { (4 * lens.dilation / lens.stride()).min(all.len() / 3) } else { 0 };
    all[margin..all.len() - margin].to_vec()
}

#[test]
fn every_instruction_set_counts_what_the_definition_does() {
    let (mut random, mut signal) = (stream(1, Purpose::Series, 0), Signal::default());
    for length in [64, 9, 10, 23, 131] {
        let values = Vec::from_iter((0..length).map(|_| random.random::<f64>()));
        let filters = Vec::from_iter((0..40).map(|i| Filter {
            lens: Lens {
                dilation: [1, 2, 3, 6, 24][i / 8],
                reads_slopes: i & 4 != 0,
                stays_inside: i & 2 != 0,
            },
            raised: [0, 3, 6].map(|first| first + random.random_range(0..3)),
            thresholds: [(); THRESHOLDS].map(|()| random.random_range(-0.3..0.3)),
        }));
        signal.set(&values, 24).unwrap();
        for isa in Isa::available() {
            let mut shares = vec![0; filters.len() * THRESHOLDS];
            signal.shares(isa, &filters, &mut shares);
            for (filter, shares) in filters.iter().zip(shares.chunks(THRESHOLDS)) {
                let responses = plain_responses(&values, filter);
                for (&threshold, &share) in filter.thresholds.iter().zip(shares) {
                    let above = responses.iter().filter(|&&own| own > threshold.into()).count();
                    let expected = (above * usize::from(WHOLE)) as f64 / responses.len() as f64;
                    assert!((f64::from(share) - expected).abs() <= 1.0, "{isa:?}, length {length}");
                }
            }
        }
    }
}

#[test]
fn a_moved_wave_or_step_is_the_same_one_at_other_times() {
    let shapes: [fn(i32) -> f64; 2] = [|t| t.rem_euclid(23).into(), |t| (t > 50).into()];
    for (shape, lead) in shapes.into_iter().flat_map(|own| [(own, 0.25), (own, -0.125)]) {
        let mut values = Vec::from_iter((0..104).map(shape));
        super::moving::advance(&mut values, lead);
        assert_eq!(values, Vec::from_iter((0..104).map(|t| shape(t + (104.0 * lead) as i32))));
    }
}

#[test]
fn a_peak_that_is_moved_past_a_calm_end_comes_round() {
    let peak_at = |at: usize| Vec::from_iter((0..104).map(|t| f64::from(t == at) - 1.0 / 104.0));
    let mut values = peak_at(20);
    super::moving::advance(&mut values, 0.25);
    assert_eq!(values, peak_at(98));
}
