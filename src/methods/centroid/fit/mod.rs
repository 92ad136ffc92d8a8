//! A fit, on the space that suits its rows.

pub mod coordinates;
pub mod exact;
pub mod searching;
