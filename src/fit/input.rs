//! What a fit checks before it starts.

use super::budget;
use crate::data::checks::{check_scale, check_within};
use crate::data::holes;
use crate::data::sample::Sample;
use crate::data::trim::Trim;
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::Worker;
use crate::kernel::{Kernel, largest_allowed};
use crate::numeric::linalg::{Data, with_rows};
use crate::numeric::simd::Isa;
use crate::params::{Options, Settings, Start};

/// Settings and data that suit each other and the memory.
pub struct Input<'a> {
    pub settings: &'a Settings<'a>,
    /// As the caller gave it.
    pub x: Data<'a>,
    pub sample: Sample<'a>,
    /// The size of this rank's largest value.
    pub largest: f64,
    pub room: budget::Room,
    /// Whether any rank has one.
    pub holes: bool,
    pub trim: Option<Trim>,
}

impl<'a> Input<'a> {
    pub fn check(
        settings: &'a Settings<'a>,
        x: Data<'a>,
        weights: Option<&'a [f64]>,
        worker: Worker,
    ) -> Result<Self> {
        let (n, d) = x.shape();
        require!(
            !settings.kernel.is_some_and(Kernel::is_precomputed) || n == d,
            Shape,
            "x is {n} x {d}; with a precomputed kernel it must be the square Gram matrix"
        );
        let sample = Sample::new(n, weights, worker)?;
        check_start(settings, d, &sample)?;
        let room = budget::check(settings, x, &sample, worker)?;
        worker.report()?;
        let limit = largest_allowed(settings.kernel);
        let (largest, holes) = with_rows!(x, x => match settings.allows_missing {
            true => holes::check_table(x, limit, &sample, worker)?,
            false => (check_within("x", x, limit, worker)?, false),
        });
        require!(!holes || settings.smoother.is_none(), NotFinite, "{}", holes::IN_CURVES);
        let trim = Trim::new(settings.trim, &sample, worker)?;
        Ok(Self { settings, x, sample, largest, holes, trim, room })
    }

    /// Checks that sums of squares keep their digits, given this rank's largest value.
    pub fn check_scale(&self, largest: f64, worker: Worker) -> Result<()> {
        let largest = worker.gather(&[largest])?.into_iter().fold(0.0, f64::max);
        let squared = self.settings.kernel.is_some_and(Kernel::is_precomputed);
        check_scale(if squared { largest.sqrt() } else { largest }, self.sample.heaviest)
    }
}

/// Checks that all ranks were asked for the same fit.
pub fn check_agreement(options: &Options, d: usize, worker: Worker) -> Result<()> {
    let mut prints = vec![("d, the number of columns", d as f64)];
    prints.extend(options.fingerprints());
    // Every rank repeats the small factorisations, and must round them alike.
    prints.push((
        "having vector instructions",
        f64::from(u8::from(matches!(Isa::current(), Isa::Plain(_)))),
    ));
    let values: Vec<f64> = prints.iter().map(|print| print.1).collect();
    let table = worker.gather(&values)?;
    let rank = worker.rank().0;
    for ((name, own), first) in prints.into_iter().zip(table) {
        require!(
            own == first,
            Option,
            "ranks {rank} and 0 disagree on {name}; every rank must have the same"
        );
    }
    Ok(())
}

fn check_start(settings: &Settings, d: usize, sample: &Sample) -> Result<()> {
    let (k, n) = (settings.mixture.k_min, sample.total_rows);
    require!(k <= n, TooFewRows, "k is {k}, but x has only {n} rows");
    if let Some(directions) = settings.directions {
        require!(
            directions.d == d,
            Shape,
            "index_directions has {} columns; it must have the {d} of x",
            directions.d
        );
    }
    match settings.start {
        Start::Centers(centers) => {
            require!(
                centers.d == d,
                Shape,
                "init_centers has {} columns; it must have the {d} of x",
                centers.d
            );
        }
        Start::Rows(rows) => {
            if let Some(&row) = rows.iter().find(|&&row| row >= n) {
                let message = |base| {
                    format!(
                        "init_rows names row {}, but x has only {n} rows",
                        row.saturating_add(base)
                    )
                };
                return Err(Error::positioned(ErrorKind::Argument, message));
            }
        }
        _ => {}
    }
    Ok(())
}
