//! Reports whether a kernel that has a width was too narrow for the data.

use super::input::Input;
use super::prepare::Prepared;
use crate::error::Result;
use crate::exec::Worker;
use crate::kernel::reach::Reach;
use crate::model::outcome::Outcome;
use crate::numeric::linalg::with_rows;
use crate::numeric::random::{Purpose, stream};

/// The pairs among this many rows show a share of one in a thousand.
const ROWS_USED: usize = 192;

pub fn report(
    input: &Input,
    prepared: &Prepared,
    outcome: &mut Outcome,
    worker: Worker,
) -> Result<()> {
    let kernel = prepared.kernel.as_ref().or(prepared.transforms.kernel());
    let Some(kernel) = kernel.filter(|kernel| kernel.bandwidth().is_some()) else {
        return Ok(());
    };
    // The same rows whatever the seed: this belongs to the data.
    let (sample, random) = (&input.sample, &mut stream(0, Purpose::Reach, 0));
    let mut rows = sample.draw(ROWS_USED, |_| 1.0, random, worker)?;
    rows.sort_unstable();
    rows.dedup();
    let drawn =
        with_rows!(input.x, x => sample.fetch(&rows, x.d, |i, out| x.copy_row(i, out), worker))?;
    let points = prepared.transforms.before_kernel().map(drawn.rows())?;
    if let Some(reach) = Reach::among(kernel, points, worker)? {
        outcome.store("kernel_reach", &[], vec![reach.share]);
        outcome.store("kernel_degenerate", &[], vec![reach.is_degenerate(input.settings.k).into()]);
    }
    Ok(())
}
