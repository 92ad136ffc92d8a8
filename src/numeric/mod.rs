//! Arithmetic that belongs to no one method: linear algebra, quantiles, random streams, vector code.

pub mod agreement;
pub mod groups;
pub mod iterate;
pub mod linalg;
pub mod quantiles;
pub mod random;
pub mod sampling;
pub mod simd;
pub mod ward;
