//! What a smoother means for the other options.

use super::method::Method;
use super::options::Options;
use super::table::choices::Scale;
use crate::error::{Result, require};
use crate::kernel::Kernel;

impl Options {
    pub fn chooses_components(&self) -> bool {
        let is_mixture = self.method == Method::Mixture;
        is_mixture && self.smoother.is_some() && self.given("n_components").is_none()
    }

    pub(super) fn check_curves(&self) -> Result<()> {
        if self.smoother.is_none() {
            return Ok(());
        }
        for name in ["geometry_weights", "geometry_gram"] {
            require!(
                self.given(name).is_none(),
                Option,
                "option {name} cannot be set for smoothed curves or the features of series, which bring their own geometry"
            );
        }
        require!(
            matches!(self.choice("scale"), None | Some(Scale::None)),
            Option,
            "option scale cannot be set for smoothed curves or the features of series: their columns are already weighed, and scaling them would bend the distances"
        );
        require!(
            !self.kernel.as_ref().is_some_and(Kernel::is_precomputed),
            Option,
            "a precomputed kernel takes a Gram matrix, not smoothed curves or the features of series"
        );
        Ok(())
    }
}
