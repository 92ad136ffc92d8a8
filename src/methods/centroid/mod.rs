//! k-means and geometric expectile clustering, in coordinates or under a kernel.

pub mod clusters;
pub mod expectile;
pub mod fit;
pub mod loss;
pub mod means;
pub mod predictor;
pub mod search;
pub mod simd;
pub mod solver;
pub mod space;
pub mod update;
