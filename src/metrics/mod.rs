//! Judging a partition: against another, and by its shape.

pub mod agreement;
mod contingency;
mod distances;
mod groups;
pub mod loss;
mod matching;
pub mod own_rows;
pub mod pairwise;
pub mod separation;
pub mod tails;
