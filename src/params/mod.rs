//! A method and its options: their one table, their checks, and the settings that a fit reads.

mod builder;
mod callbacks;
mod common;
mod curves;
mod derived;
mod kinds;
mod method;
mod mixture;
mod options;
mod sweep;
mod table;

pub use builder::Params;
pub use callbacks::{EmptyClusterCallback, IndexCallback, IndexCallbacks, TieCallback};
pub use common::{Common, Start};
pub use kinds::{Given, Kind};
pub use method::Method;
pub use options::{Options, kind_of};
pub use table::choices::{self, *};
