//! The library refuses what it must, and survives what its host does to it.

#[path = "handles/mod.rs"]
mod common;

mod allocator;
mod bad_input;
mod bad_options;
mod cancelling;
mod concurrency;
mod curves;
mod fuzz;
mod geometry_arguments;
mod memory;
mod out_of_memory;
mod pointers;
mod ranks;
mod saved;
mod series;
mod variants;
