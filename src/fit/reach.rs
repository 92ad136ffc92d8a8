//! Reports whether a kernel that has a width was too narrow for the data.

use std::sync::Arc;

use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::reach::Reach;
use crate::methods::Input;
use crate::model::Fitted;
use crate::numeric::random::{Purpose, stream};

/// The pairs among this many rows show a share of one in a thousand.
const ROWS_USED: usize = 192;

pub fn report(input: &Input, model: &mut Fitted, worker: Worker) -> Result<()> {
    let Some(kernel) = model.kernel().filter(|kernel| kernel.bandwidth().is_some()) else {
        return Ok(());
    };
    // The same rows whatever the seed: this belongs to the data.
    let (sample, random) = (&input.sample, &mut stream(0, Purpose::Reach, 0));
    let mut rows = sample.draw(ROWS_USED, |_| 1.0, random, worker)?;
    rows.sort_unstable();
    rows.dedup();
    let transforms = model.transforms.before_kernel();
    let points = match input.x.sparse() {
        Some(_) => sample.fetch_rows(transforms.apply(input.x, worker)?.data(), &rows, worker)?,
        None => transforms.map(sample.fetch_rows(input.x, &rows, worker)?.rows())?,
    };
    if let Some(reach) = Reach::among(kernel, points, worker)? {
        let outcome = Arc::make_mut(&mut model.outcome);
        outcome.store("kernel_reach", &[], vec![reach.share]);
        outcome.store("kernel_degenerate", &[], vec![reach.is_degenerate(input.common.k).into()]);
    }
    Ok(())
}
