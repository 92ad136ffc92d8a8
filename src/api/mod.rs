//! The safe Rust interface: `ndarray` views in, models and arrays out.

mod clusterer;
mod curves;
pub(crate) mod explaining;
mod functions;
pub(crate) mod judging;
mod kernel;
mod mixture;
mod model;
mod serving;
mod update;

pub use clusterer::{Clusterer, EmptyClusterState, IndexState};
pub use curves::{LongTable, SeriesFeatures, Smoother, Smoothing};
pub use functions::*;
pub use kernel::Kernel;
pub use model::Model;
pub(crate) use {clusterer::fitted, update::updated};

pub use crate::curves::{Remove, Series};
pub use crate::data::dataset::{Dataset, IntoDataset, Number};
pub use crate::data::schema::ColumnType;
pub use crate::data::sparse::SparseIndex;
pub use crate::metrics::description::{ColumnSummary, Description, Profile};
pub use crate::select::evidence::Evidence;
pub use crate::select::suggestion::{SuggestedBy, SweepRow, suggested_k};
pub use crate::select::sweep::Measures;
