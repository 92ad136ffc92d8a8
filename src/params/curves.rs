//! What cannot be combined with a smoother.

use super::options::Options;
use crate::error::{Result, require};
use crate::kernel::Kernel;

impl Options {
    pub(super) fn check_curves(&self) -> Result<()> {
        if self.smoother.is_none() {
            return Ok(());
        }
        for name in ["geometry_weights", "geometry_gram"] {
            require!(
                self.given(name).is_none(),
                Option,
                "option {name} cannot be set for smoothed curves, which bring their own geometry"
            );
        }
        require!(
            !self.kernel.as_ref().is_some_and(Kernel::is_precomputed),
            Option,
            "a precomputed kernel takes a Gram matrix, not smoothed curves"
        );
        Ok(())
    }
}
