//! Whether a fit's clusters are more than one population would give.

mod reference;

use super::stability::Refits;
use crate::data::excerpt::Excerpt;
use crate::data::sample::Sample;
use crate::error::{Result, require, unless_too_few};
use crate::exec::{Team, Worker};
use crate::fit::fit_with;
use crate::kernel::Kernel;
use crate::metrics::leak::leak;
use crate::model::Fitted;
use crate::model::predictor::NewRows;
use crate::numeric::linalg::{Data, Matrix, Rows};
use crate::numeric::random::{Purpose, stream};
use crate::params::{Given, Method, Options};
use reference::Reference;

/// The fewest with which a p-value can reach [`LEVEL`].
pub const USUAL_REFERENCES: usize = 19;
const MOST_REFERENCES: usize = 9999;
const LEVEL: f64 = 0.05;
/// The rows on which the data and the references are compared.
const COMPARED_ROWS: usize = 1000;
/// Those that the mixture is asked about, among which a rare group still shows; but no more cells than this.
const SEARCHED_ROWS: usize = 50_000;
const SEARCHED_CELLS: usize = 1 << 21;
/// Stability is measured by this many fits to halves. Larger subsamples share so many rows that
/// arbitrary cuts recur.
const REFITS: (usize, f64) = (10, 0.5);

/// How sure a fit's clusters are. What needs two clusters is NaN for a fit of one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// Whether the data are more than one population: `p_value` is at most 0.05, or `mixture_k` above 1.
    pub has_structure: bool,
    /// The chance that one population, clustered in the same way, leaks as little.
    pub p_value: f64,
    /// The share of rows' near neighbours that lie in another cluster, over the share of all rows that do.
    pub leak: f64,
    /// Its mean over the references.
    pub reference_leak: f64,
    /// The number of distinct clusters that a default mixture finds. It sees those that the fit has missed.
    pub mixture_k: usize,
    /// The mean adjusted Rand index between fits to halves of the rows.
    pub stability: f64,
    /// Its mean over five references.
    pub reference_stability: f64,
    /// For each cluster, its mean Jaccard index with the cluster most like it in those fits.
    pub cluster_stability: Vec<f64>,
}

/// The caller's rows, and the options of a fit to them.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub options: &'a Options,
    pub x: Rows<'a>,
    pub weights: Option<&'a [f64]>,
}

impl Question<'_> {
    pub fn has_columns(&self) -> bool {
        !self.options.kernel.as_ref().is_some_and(Kernel::is_precomputed)
    }

    /// About a `model` that these options gave.
    pub fn evidence(&self, model: &Fitted, n_references: usize) -> Result<Evidence> {
        require!(
            (USUAL_REFERENCES..=MOST_REFERENCES).contains(&n_references),
            Argument,
            "n_references is {n_references}; it must be from {USUAL_REFERENCES}, with which a p-value can reach {LEVEL}, to {MOST_REFERENCES}"
        );
        require!(
            self.options.ranks.is_none(),
            Unsupported,
            "evidence cannot be spread across ranks, since it fits many tables; give one rank a sample of the rows"
        );
        require!(
            self.has_columns(),
            Unsupported,
            "evidence needs the columns to draw references like them, and the kernel is precomputed"
        );
        let (k, settings) = (model.k(), self.options.settings()?);
        let team = Team::new(settings.n_threads, self.options.progress.clone(), None);
        let (worker, options) = (team.caller(), &self.options.for_other_rows(k));
        let labels = model.predict(NewRows { x: Data::Double(self.x), diagonal: None }, worker)?;
        let mixture_k = self.mixture_k(k, worker.stage(0.0, 0.2))?;
        let mut evidence = Evidence {
            has_structure: mixture_k > 1,
            p_value: f64::NAN,
            leak: f64::NAN,
            reference_leak: f64::NAN,
            mixture_k,
            stability: f64::NAN,
            reference_stability: f64::NAN,
            cluster_stability: vec![f64::NAN; k],
        };
        if k > 1 {
            let comparison = Comparison::new(self, options, worker)?;
            let (leak, others) = comparison.leaks(n_references, false, worker.stage(0.2, 0.6))?;
            evidence.p_value = p_value(leak, &others);
            evidence.has_structure |= evidence.p_value <= LEVEL;
            (evidence.leak, evidence.reference_leak) =
                (leak, others.iter().sum::<f64>() / others.len() as f64);

            let (settings, stage) = (options.settings()?, worker.stage(0.6, 0.8));
            if let Some(refits) = unless_too_few(Refits::new(
                &settings,
                Data::Double(self.x),
                self.weights,
                REFITS,
                stage,
            ))? {
                evidence.stability = unless_too_few(refits.agreement(worker))?.unwrap_or(f64::NAN);
                evidence.cluster_stability = refits.recovery(&labels);
            }
            let usual =
                comparison.stability(self.x.n.min(self.searched_rows()), worker.stage(0.8, 1.0));
            evidence.reference_stability = unless_too_few(usual)?.unwrap_or(f64::NAN);
        }
        worker.advance(1.0);
        worker.report()?;
        Ok(evidence)
    }

    /// [`Evidence::has_structure`] for a fit of `k`, with no more work than that needs.
    pub fn has_structure(&self, k: usize, worker: Worker) -> Result<bool> {
        if self.mixture_k(k, worker.stage(0.0, 0.5))? > 1 {
            return Ok(true);
        }
        let options = &self.options.for_other_rows(k);
        let comparison = Comparison::new(self, options, worker)?;
        let (leak, others) = comparison.leaks(USUAL_REFERENCES, true, worker.stage(0.5, 1.0))?;
        Ok(p_value(leak, &others) <= LEVEL)
    }

    fn searched_rows(&self) -> usize {
        (SEARCHED_CELLS / self.x.d).clamp(COMPARED_ROWS, SEARCHED_ROWS)
    }

    fn mixture_k(&self, k: usize, worker: Worker) -> Result<usize> {
        let most = k.clamp(Options::USUAL_MOST_CLUSTERS / 2, Options::USUAL_MOST_CLUSTERS);
        let mut options = self.options.for_method(Method::Mixture, most);
        options.smoother.clone_from(&self.options.smoother);
        options.set("k_min", Given::Int(1))?;
        let (settings, sample) =
            (options.settings()?, Sample::new(self.x.n, self.weights, worker)?);
        let excerpt = Excerpt::new(
            Data::Double(self.x),
            &sample,
            self.searched_rows(),
            settings.seed,
            worker,
        )?;
        Ok(fit_with(&settings, excerpt.data(), excerpt.weights.as_deref(), worker)?.k())
    }
}

fn p_value(leak: f64, others: &[f64]) -> f64 {
    (1 + others.iter().filter(|&&other| other <= leak).count()) as f64 / (1 + others.len()) as f64
}

/// Rows of equal weight, to be clustered as references of their size are.
struct Comparison<'a> {
    options: &'a Options,
    rows: Matrix,
    seed: u64,
}

impl<'a> Comparison<'a> {
    fn new(question: &Question, options: &'a Options, worker: Worker) -> Result<Self> {
        let (Question { x, weights, .. }, seed) = (*question, options.settings()?.seed);
        let sample = Sample::new(x.n, weights, worker)?;
        // Repeats would look like clusters, so uneven weights thin the rows to as many as they are worth.
        let squares: f64 = (0..x.n).map(|i| (sample.weight(i) / sample.total_weight).powi(2)).sum();
        let size = (squares.recip().ceil() as usize).min(COMPARED_ROWS.max(10 * options.k));
        let rows =
            Excerpt::drawn(Data::Double(x), &sample, size, seed, worker)?.data().to_matrix()?;
        require!(rows.n > 0, TooFewRows, "the weights leave too few rows to compare");
        Ok(Self { options, rows, seed })
    }

    fn model(&self) -> Result<Reference<'_>> {
        Reference::new(self.rows.rows(), self.options.schema.as_deref())
    }

    /// Of references of `n` rows. They differ more than the fits to one do, so there are several.
    fn stability(&self, n: usize, worker: Worker) -> Result<f64> {
        const TABLES: usize = 5;
        const FITS: usize = 3;
        let (reference, settings) = (self.model()?, self.options.settings()?);
        let (random, mut total) = (&mut stream(self.seed, Purpose::Reference, 0), 0.0);
        for at in 0..TABLES {
            let worker = worker.stage(at as f64 / TABLES as f64, (at + 1) as f64 / TABLES as f64);
            let rows = reference.draw(n, random)?;
            total +=
                Refits::new(&settings, Data::Double(rows.rows()), None, (FITS, REFITS.1), worker)?
                    .agreement(worker)?;
        }
        Ok(total / TABLES as f64)
    }

    /// The rows' leak and the references'. `is_hasty` stops at the first that leaks as little.
    fn leaks(&self, count: usize, is_hasty: bool, worker: Worker) -> Result<(f64, Vec<f64>)> {
        let stage = |at: usize| {
            worker.stage(at as f64 / (count + 1) as f64, (at + 1) as f64 / (count + 1) as f64)
        };
        let (own, reference) = (self.leak(self.rows.rows(), stage(0))?, self.model()?);
        let mut others = Vec::new();
        for number in 1..=count {
            let random = &mut stream(self.seed, Purpose::Reference, number as u64);
            others.push(self.leak(reference.draw(self.rows.n, random)?.rows(), stage(number))?);
            if is_hasty && others[number - 1] <= own {
                break;
            }
        }
        Ok((own, others))
    }

    /// 1 for labels that have nothing to do with the rows, and for rows that cannot be parted.
    fn leak(&self, x: Rows, worker: Worker) -> Result<f64> {
        let fitted = fit_with(&self.options.settings()?, Data::Double(x), None, worker);
        let Some(model) = unless_too_few(fitted)? else { return Ok(1.0) };
        let labels = model.cheapest(NewRows { x: Data::Double(x), diagonal: None }, worker)?;
        let mut sizes = vec![0.0; model.k()];
        labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
        let chance: f64 = sizes.iter().map(|size| size * (x.n as f64 - size)).sum();
        if chance == 0.0 {
            return Ok(1.0);
        }
        Ok(leak(&model, Data::Double(x), &labels, worker)? * (x.n * (x.n - 1)) as f64 / chance)
    }
}
