//! What a fit checks before it starts.

use crate::data::checks::check_within;
use crate::data::holes;
use crate::data::sample::Sample;
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::Worker;
use crate::kernel::{Kernel, largest_allowed};
use crate::methods::Input;
use crate::numeric::linalg::{Data, with_rows};
use crate::numeric::simd::Isa;
use crate::params::{Common, Method, Options, Start};

pub fn check_shape(common: &Common, x: Data) -> Result<()> {
    let (n, d) = x.shape();
    require!(
        !common.kernel.is_some_and(Kernel::is_precomputed) || n == d,
        Shape,
        "x is {n} x {d}; with a precomputed kernel it must be the square Gram matrix"
    );
    Ok(())
}

/// The last check, since it reads all of `x`.
pub fn check_values<'a>(
    common: &'a Common<'a>,
    x: Data<'a>,
    sample: Sample<'a>,
    spare_bytes: f64,
    worker: Worker,
) -> Result<Input<'a>> {
    worker.report()?;
    let limit = largest_allowed(common.kernel);
    let (largest, holes) = with_rows!(x, x => match common.allows_missing {
        true => holes::check_table(x, limit, common.method == Method::Mixture, &sample, worker)?,
        false => (check_within("x", x, limit, worker)?, false),
    });
    require!(!holes || common.smoother.is_none(), NotFinite, "{}", holes::IN_CURVES);
    Ok(Input { common, x, sample, largest, holes, spare_bytes })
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
            "ranks {rank} and 0 disagree on {name}; every rank must have the same, or none set it"
        );
    }
    Ok(())
}

pub fn check_start(start: Start, d: usize, sample: &Sample) -> Result<()> {
    let n = sample.total_rows;
    match start {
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
