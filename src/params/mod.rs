//! A method and its options: their one table, their checks, and the settings that a fit reads.

mod builder;
mod curves;
mod kinds;
pub mod method;
pub mod mixture;
pub mod options;
mod settings;
mod table;

pub use builder::Params;
pub use kinds::{Given, Kind};
pub use method::Method;
pub use options::{IndexCallback, IndexCallbacks, Options, kind_of};
pub use settings::{Settings, Start};
pub use table::choices::{self, *};
