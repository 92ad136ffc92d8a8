//! Questions that take many fits.

pub mod stability;
