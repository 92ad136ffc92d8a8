//! The options that only a mixture has.

use super::kinds::{Choice, Kind, choice};

choice! {
    /// How fast a mixture's densities fall.
    Tails {
        /// As Student's t, with degrees of freedom that all clusters share.
        Student = "student",
        /// As a Gaussian.
        Gaussian = "gaussian",
    }
}
choice! {
    /// Whether a mixture's clusters may be skewed.
    Lean {
        /// Each has an index of its own.
        Fitted = "fitted",
        /// All are symmetric.
        None = "none",
    }
}
choice! {
    /// What chooses a mixture's number of clusters.
    Criterion {
        /// A price for each parameter, and for clusters that overlap.
        Balanced = "balanced",
        /// Schwarz's, which suits an estimate of the density.
        Bic = "bic",
        /// The integrated completed likelihood: BIC, and a price for overlap.
        Icl = "icl",
    }
}

choice! {
    /// The form of a mixture's scatter matrices.
    Scatter {
        /// Each cluster has any ellipsoid.
        Full = "full",
        /// Each has its own, along the columns.
        Diagonal = "diagonal",
        /// All have the same.
        Shared = "shared",
        /// Each has a ball, in the units of the columns.
        Spherical = "spherical",
        /// All have the same, along the columns.
        SharedDiagonal = "shared_diagonal",
    }
}
choice! {
    /// What a mixture makes of the columns.
    Columns {
        /// It finds those that are categories, and those that do not part the clusters.
        Auto = "auto",
        /// Each is a number in every cluster's scatter.
        All = "all",
    }
}

impl Scatter {
    /// In the order of their codes in saved models.
    pub(crate) const FORMS: &[Self] = Self::ALL;

    pub(crate) fn is_diagonal(self) -> bool {
        matches!(self, Self::Diagonal | Self::Spherical | Self::SharedDiagonal)
    }

    pub(crate) fn is_shared(self) -> bool {
        matches!(self, Self::Shared | Self::SharedDiagonal)
    }
}

/// Below 0.1 a draw can overflow; above 1e6 the density loses digits, and is Gauss's in all but name.
pub const DEGREES: Kind =
    Kind::Double { rule: "from 0.1 to 1e6", holds: |degrees| (0.1..=1e6).contains(&degrees) };
pub const SHRINKAGE: Kind =
    Kind::Double { rule: "from 0 to 1e6", holds: |strength| (0.0..=1e6).contains(&strength) };
