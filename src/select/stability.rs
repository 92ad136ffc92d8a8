//! How far fits to subsamples agree.

use std::collections::BTreeMap;

use rand::RngExt;

use crate::data::sample::Sample;
use crate::error::{ErrorKind, Result, fault, require};
use crate::exec::{Team, Worker, memory};
use crate::fit::fit_with;
use crate::model::Fitted;
use crate::numeric::agreement::Table;
use crate::numeric::linalg::Data;
use crate::numeric::random::{Purpose, Random, stream};
use crate::params::{Common, Options};

const MAX_FITS: usize = 1000;
/// Classes are these two, and then the clusters.
const LEFT_OUT: u32 = 0;
const OUTLIER: u32 = 1;
const FIRST_CLUSTER: u32 = OUTLIER + 1;

pub fn check_plan(n_fits: usize, fraction: f64) -> Result<()> {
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
    Ok(())
}

/// The mean adjusted Rand index, on the rows they share, between fits to random subsamples. The
/// rows left out get weight 0, so every option keeps its meaning and `x` is not copied.
pub fn stability(
    clusterer: &Options,
    x: Data,
    weights: Option<&[f64]>,
    n_fits: usize,
    fraction: f64,
) -> Result<f64> {
    check_plan(n_fits, fraction)?;
    require!(clusterer.ranks.is_none(), Unsupported, "stability cannot be spread across ranks");
    let settings = clusterer.settings()?;
    let team = Team::new(settings.n_threads, clusterer.progress.clone(), None);
    let worker = team.caller();
    let agreement =
        Refits::new(&settings, x, weights, (n_fits, fraction), worker)?.agreement(worker)?;
    worker.advance(1.0);
    worker.report()?;
    Ok(agreement)
}

/// Each row's class in each of some fits to subsamples.
pub struct Refits {
    classes: Vec<u32>,
    n: usize,
    k: usize,
}

impl Refits {
    pub fn new(
        settings: &Common,
        x: Data,
        weights: Option<&[f64]>,
        (n_fits, fraction): (usize, f64),
        worker: Worker,
    ) -> Result<Self> {
        let n = x.shape().0;
        let sample = Sample::new(n, weights, worker)?;
        let available = (0..n).filter(|&i| sample.weight(i) > 0.0).count();
        let (size, k) = ((fraction * available as f64).round() as usize, settings.k);
        require!(
            size >= k,
            TooFewRows,
            "k is {k}, but a fraction {fraction} of x is only {size} rows"
        );

        let mut classes = memory::zeroed::<u32>(n_fits.saturating_mul(n))?;
        let mut subsamples = Subsamples { x, sample, representatives: None };
        for (number, classes) in classes.chunks_mut(n).enumerate() {
            let random = &mut stream(settings.seed, Purpose::Subsample, number as u64);
            let mut kept = subsample(&sample, size, available, random)?;
            let settings = Common { seed: random.random(), ..*settings };
            let stage =
                worker.stage(number as f64 / n_fits as f64, (number + 1) as f64 / n_fits as f64);
            let model = subsamples.fit(&settings, &mut kept, stage)?;
            for ((out, &label), weight) in classes.iter_mut().zip(&model.outcome.labels).zip(kept) {
                if weight > 0.0 {
                    *out = if (label as usize) < k { label + FIRST_CLUSTER } else { OUTLIER };
                }
            }
        }
        Ok(Self { classes, n, k })
    }

    pub fn agreement(&self, worker: Worker) -> Result<f64> {
        let (mut total, mut pairs) = (0.0, 0);
        for (number, a) in self.classes.chunks(self.n).enumerate() {
            for b in self.classes.chunks(self.n).take(number) {
                worker.check()?;
                let table = shared(a, b, self.k + FIRST_CLUSTER as usize)?;
                if table.n > 1 {
                    total += table.adjusted_rand_index();
                    pairs += 1;
                }
            }
        }
        require!(pairs > 0, TooFewRows, "no two subsamples share 2 rows; raise fraction");
        Ok(total / f64::from(pairs))
    }

    /// For each of k clusters with these `labels`, its mean Jaccard index with the one most like it:
    /// Hennig (2007), "Cluster-wise assessment of cluster stability".
    pub fn recovery(&self, labels: &[u32]) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.k];
        for classes in self.classes.chunks(self.n) {
            let (mut both, mut own, mut found) =
                (BTreeMap::new(), vec![0.0; self.k], vec![0.0; self.k]);
            for (&label, &class) in labels.iter().zip(classes).filter(|pair| *pair.1 != LEFT_OUT) {
                let pair = (label as usize, class.wrapping_sub(FIRST_CLUSTER) as usize);
                own.get_mut(pair.0)
                    .into_iter()
                    .chain(found.get_mut(pair.1))
                    .for_each(|size| *size += 1.0);
                if pair.0.max(pair.1) < self.k {
                    *both.entry(pair).or_insert(0.0) += 1.0;
                }
            }
            let mut best = vec![0.0_f64; self.k];
            for ((a, b), rows) in both {
                best[a] = best[a].max(rows / (own[a] + found[b] - rows));
            }
            for (j, sum) in sums.iter_mut().enumerate().filter(|&(j, _)| own[j] > 0.0) {
                *sum = (sum.0 + best[j], sum.1 + 1.0);
            }
        }
        sums.into_iter().map(|(sum, fits)| sum / fits).collect()
    }
}

struct Subsamples<'a> {
    x: Data<'a>,
    sample: Sample<'a>,
    /// A row from each cluster of a fit to all rows, once one is needed.
    representatives: Option<Vec<usize>>,
}

impl Subsamples<'_> {
    /// A subsample with too few distinct rows is given some that are known to differ.
    fn fit(&mut self, settings: &Common, kept: &mut [f64], worker: Worker) -> Result<Fitted> {
        let Self { x, sample, .. } = *self;
        let fit = |weights: Option<&[f64]>| fit_with(settings, x, weights, worker);
        match fit(Some(kept)) {
            Err(error) if error.kind == ErrorKind::TooFewRows => {}
            outcome => return outcome,
        }
        if self.representatives.is_none() {
            let (whole, mut rows) = (fit(sample.weights)?, vec![None; settings.k]);
            for i in (0..x.shape().0).filter(|&i| sample.weight(i) > 0.0) {
                rows.get_mut(whole.outcome.labels[i] as usize).map(|row| row.get_or_insert(i));
            }
            self.representatives = Some(rows.into_iter().flatten().collect());
        }
        self.representatives.iter().flatten().for_each(|&i| kept[i] = sample.weight(i));
        fit(Some(kept)).map_err(|error| match error.kind {
            ErrorKind::TooFewRows => fault!(
                TooFewRows,
                "x can be fitted, but a subsample of it has too few distinct rows; raise fraction"
            ),
            _ => error,
        })
    }
}

/// The table of two fits on the rows that both kept, with classes below `count`.
fn shared(a: &[u32], b: &[u32], count: usize) -> Result<Table> {
    if count.saturating_mul(count) <= a.len() {
        // Without the sorting that any labels need, which would take longer than the fits.
        let mut counts = memory::zeroed::<usize>(count * count)?;
        a.iter().zip(b).for_each(|(&a, &b)| counts[a as usize * count + b as usize] += 1);
        counts.iter_mut().step_by(count).for_each(|left_out| *left_out = 0);
        return Ok(Table::from_counts(&counts[count..], count));
    }
    memory::probe(4.0 * size_of_val(a) as f64)?;
    let kept = a.iter().zip(b).filter(|&(&a, &b)| a != LEFT_OUT && b != LEFT_OUT);
    let (a, b): (Vec<_>, Vec<_>) = kept.map(|(a, b)| (a.cast_signed(), b.cast_signed())).unzip();
    Table::new(&a, &b)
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
