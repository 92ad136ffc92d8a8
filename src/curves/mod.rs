//! From noisy measurements to the coefficients of cubic splines.
//!
//! A curve's gaps are filled with what the population of curves expects there, and then one
//! penalised spline, the same for all, is fitted. Times run from 0 to 1 in here.

mod banded;
mod basis;
mod cohorts;
mod groups;
mod learn;
mod measurements;
mod minimise;
mod modes;
mod penalty;
mod population;
mod results;
mod size;
mod smooth;
mod smoother;
mod start;
mod storage;
mod strays;

pub use banded::Triangle;
pub use learn::{Choices, learn};
pub use measurements::Measurements;
pub use smoother::Smoother;
