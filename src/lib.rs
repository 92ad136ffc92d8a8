//! k-means and geometric expectile clustering, with kernels. The product is the C interface in
//! [`ffi`]; `docs/architecture.md` is the map of the rest.

mod cholesky;
mod error;
pub mod ffi;
mod fit;
mod geometry;
mod input;
mod kernel;
mod matrix;
mod memory;
mod metrics;
mod model;
mod options;
mod sample;
mod simd;
mod space;
mod team;
