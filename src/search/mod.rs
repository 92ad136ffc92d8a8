//! Many starts on one space, from the outside in: the `radius`, the local search that `refine`s the
//! best of the `restarts`, and their `seeding`.

mod merge;
pub mod mixture;
mod moves;
pub mod radius;
pub mod refine;
pub mod restarts;
pub mod seeding;
