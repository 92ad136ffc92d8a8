//! From raw series to rows: the coefficients of cubic splines, or the features of their patterns.
//!
//! For splines, a curve's gaps are filled with what the population of curves expects there, and
//! then one penalised spline, the same for all, is fitted. Their times run from 0 to 1 in here.

mod align;
mod banded;
mod basis;
mod cohorts;
mod groups;
mod learn;
mod measurements;
mod minimise;
mod modes;
pub mod patterns;
mod penalty;
mod population;
mod removal;
mod results;
mod series;
mod size;
mod smooth;
mod smoothed;
mod smoother;
mod spline;
mod splines;
mod start;
mod storage;
mod strays;

pub use banded::Triangle;
pub use learn::Choices;

pub use removal::Remove;
pub use series::{Series, Source};
pub use smoother::{Kind, Smoother};
pub use splines::Splines;
