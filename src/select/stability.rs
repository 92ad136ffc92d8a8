//! How far fits to subsamples agree.

use rand::RngExt;

use crate::data::random::{Purpose, Random, stream};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::Team;
use crate::exec::memory;
use crate::fit::fit_with;
use crate::linalg::{Data, Rows};
use crate::metrics::agreement::Table;
use crate::params::{Options, Settings};

const MAX_FITS: usize = 1000;
const LEFT_OUT: i32 = -1;

/// The mean adjusted Rand index, on the rows they share, between fits to random subsamples. The
/// rows left out get weight 0, so every option keeps its meaning and `x` is not copied.
pub fn stability(
    clusterer: &Options,
    x: Rows,
    weights: Option<&[f64]>,
    n_fits: usize,
    fraction: f64,
) -> Result<f64> {
    require!(
        (2..=MAX_FITS).contains(&n_fits),
        Argument,
        "n_fits is {n_fits}; it must be from 2 to {MAX_FITS}"
    );
    require!(
        fraction > 0.0 && fraction <= 1.0,
        Argument,
        "fraction is {fraction:?}; it must be above 0 and at most 1"
    );
    require!(clusterer.ranks.is_none(), Unsupported, "stability cannot be spread across ranks");
    let settings = clusterer.settings()?;
    let team = Team::new(settings.n_threads, clusterer.progress.clone(), None);
    let worker = team.caller();
    let sample = Sample::new(x.n, weights, worker)?;
    let available = (0..x.n).filter(|&i| sample.weight(i) > 0.0).count();
    let (size, k) = ((fraction * available as f64).round() as usize, settings.k);
    require!(size >= k, TooFewRows, "k is {k}, but a fraction {fraction} of x is only {size} rows");

    let mut labels = memory::zeroed::<i32>(n_fits.saturating_mul(x.n))?;
    for (number, labels) in labels.chunks_mut(x.n).enumerate() {
        let random = &mut stream(settings.seed, Purpose::Subsample, number as u64);
        let kept = subsample(&sample, size, available, random)?;
        let settings = Settings { seed: random.random(), ..settings };
        let stage =
            worker.stage(number as f64 / n_fits as f64, (number + 1) as f64 / n_fits as f64);
        let model = fit_with(&settings, Data::Double(x), Some(&kept), stage)?;
        for ((out, &label), weight) in labels.iter_mut().zip(&model.outcome.labels).zip(kept) {
            *out = if weight > 0.0 { label as i32 } else { LEFT_OUT };
        }
    }

    let (mut total, mut pairs) = (0.0, 0);
    let (mut first, mut second) = (memory::zeroed(size)?, memory::zeroed(size)?);
    for (number, a) in labels.chunks(x.n).enumerate() {
        for b in labels.chunks(x.n).take(number) {
            worker.check()?;
            first.clear();
            second.clear();
            for (&a, &b) in a.iter().zip(b).filter(|&(&a, &b)| a != LEFT_OUT && b != LEFT_OUT) {
                first.push(a);
                second.push(b);
            }
            if first.len() > 1 {
                total += Table::new(&first, &second)?.adjusted_rand_index();
                pairs += 1;
            }
        }
    }
    require!(pairs > 0, TooFewRows, "no two subsamples share 2 rows; raise fraction");
    worker.advance(1.0);
    worker.report()?;
    Ok(total / f64::from(pairs))
}

/// Weights that keep `wanted` of the `available` rows of positive weight, each as likely as another.
fn subsample(
    sample: &Sample,
    mut wanted: usize,
    mut available: usize,
    random: &mut Random,
) -> Result<Vec<f64>> {
    let mut kept = memory::zeroed(sample.n)?;
    for i in (0..sample.n).filter(|&i| sample.weight(i) > 0.0) {
        if random.random_range(0..available) < wanted {
            kept[i] = sample.weight(i);
            wanted -= 1;
        }
        available -= 1;
    }
    Ok(kept)
}
