//! The best of some attempts, whatever the number of threads.

use std::sync::Mutex;

use super::team::{Worker, lock};
use crate::error::Result;

/// Of `count` attempts, the one of lowest rank, and of equals the first, in whatever order they
/// finish. Given the work of one, they may run side by side; then none may sum across ranks.
pub fn cheapest<Rank: Ord + Send, T: Send>(
    count: usize,
    work_of_one: Option<f64>,
    worker: Worker,
    attempt: impl Fn(usize, Worker) -> Result<(Rank, T)> + Sync,
) -> Result<T> {
    let (best, turns) = (Mutex::new(None::<((Rank, usize), T)>), worker.turns(count));
    worker.for_each(work_of_one.unwrap_or(0.0) * count as f64, 0..count, |worker, number| {
        let (rank, found) = turns.take(worker, |worker| attempt(number, worker))?;
        let (rank, mut best) = ((rank, number), lock(&best));
        if best.as_ref().is_none_or(|(best, _)| rank < *best) {
            *best = Some((rank, found));
        }
        Ok(())
    })?;
    let (_, best) = lock(&best).take().expect("there was at least one attempt");
    Ok(best)
}
