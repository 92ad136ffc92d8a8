//! What a fit checks before it starts.

use crate::data::checks::check_within;
use crate::data::holes;
use crate::data::sample::Sample;
use crate::data::sparse::check_sparse_values;
use crate::error::{Error, ErrorKind, Result, require};
use crate::exec::Worker;
use crate::kernel::{Kernel, largest_allowed};
use crate::methods::Input;
use crate::numeric::linalg::needs_dense;
use crate::numeric::linalg::{Data, with_rows};
use crate::numeric::simd::Isa;
use crate::params::Scale;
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

/// Refuses whatever would fill in the zeros of sparse rows.
pub fn check_sparse(common: &Common, x: Data, worker: Worker) -> Result<()> {
    let forms = worker.gather(&[x.sparse().is_some().into()])?;
    require!(
        forms.iter().all(|&form| form == forms[0]),
        Argument,
        "x is sparse on some ranks and dense on others; all must have one form"
    );
    let options = common.options;
    let sees_rows = options.index_callbacks.is_some() || options.empty_cluster_callback.is_some();
    let reasons = [
        (
            !matches!(common.scale, Scale::None | Scale::Tfidf),
            "this option scale moves each column's 0; use \"tfidf\" for counts, or geometry_weights",
        ),
        (common.geometry_gram.is_some(), "geometry_gram mixes every column into every coordinate"),
        (common.smoother.is_some(), "the coefficients of smoothed curves are dense"),
        (
            common.kernel.is_some_and(Kernel::is_precomputed),
            "a precomputed kernel has a value for every pair of rows",
        ),
        (
            common.kernel.is_some() && common.n_components == 0 && options.view.is_none(),
            "a kernel reads rows in full; set n_components",
        ),
        (
            common.method == Method::Mixture && common.n_components == 0,
            "a mixture has a scatter among all the columns; set n_components",
        ),
        (sees_rows, "an index or empty-cluster callback is shown all rows in full"),
    ];
    let reason = reasons.into_iter().find(|reason| reason.0 && x.sparse().is_some());
    reason.map_or(Ok(()), |(_, why)| Err(needs_dense(why)))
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
    let may_be_empty = common.method == Method::Mixture || common.options.view.is_some();
    let (largest, holes) = match x {
        Data::Sparse(x) => (check_sparse_values(x, limit, worker)?, false),
        _ => with_rows!(x, x => match common.allows_missing {
        true => holes::check_table(x, limit, may_be_empty, &sample, worker)?,
        false => (check_within("x", x, limit, worker)?, false),
        }),
    };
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
