//! Questions that take many fits.

pub mod evidence;
pub mod stability;
pub mod suggestion;
pub mod sweep;
