//! Judging a partition: against another, by its shape, and by how it survives subsampling.

pub mod agreement;
mod distances;
mod groups;
mod matching;
pub mod separation;
pub mod stability;
pub mod tails;
