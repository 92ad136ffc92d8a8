//! Judging a partition: by its shape.

pub mod description;
mod distances;
pub mod leak;
pub mod loss;
pub mod own_rows;
pub mod pairwise;
pub mod score;
pub mod separation;
pub mod tails;
pub mod typical;
mod typicality;
