//! The expectile mixture.

pub mod budget;
pub mod curves;
pub mod density;
pub mod draw;
pub mod em;
pub mod fit;
pub mod form;
pub mod frame;
pub mod holes;
pub mod online;
pub mod parameters;
pub mod pass;
pub mod penalty;
pub mod predictor;
pub mod queries;
pub mod search;
pub mod settings;
pub mod simd;
pub mod step;
pub mod summary;
pub mod sums;
pub mod update;
pub mod wide;
