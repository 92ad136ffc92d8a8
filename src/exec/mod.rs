//! What a call runs on: threads, ranks, memory, progress and cancelling.

mod additive;
mod cgroup;
mod cheapest;
pub mod memory;
mod pool;
mod ranks;
mod team;

pub use additive::Additive;
pub(crate) use additive::additive;
pub use cheapest::cheapest;
pub use ranks::{Link, Ranks, SumCallback};
pub use team::{MAX_THREADS, Place, Progress, Team, Worker, lock};
