//! The clusterers.

/// Which clusterer. The numbers are those of the C interface and of saved models.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Method {
    /// k-means.
    KMeans = 1,
    /// Geometric expectile clustering.
    Expectile = 2,
    /// k-means in a kernel's feature space.
    KernelKMeans = 3,
    /// Geometric expectile clustering in a kernel's feature space.
    KernelExpectile = 4,
    /// The expectile mixture.
    Mixture = 5,
}

impl Method {
    pub(crate) const ALL: &[Self] =
        &[Self::KMeans, Self::Expectile, Self::KernelKMeans, Self::KernelExpectile, Self::Mixture];

    /// Whether it is a hard method whose loss leans.
    pub(crate) fn leans(self) -> bool {
        matches!(self, Self::Expectile | Self::KernelExpectile)
    }

    pub(crate) fn has_kernel(self) -> bool {
        matches!(self, Self::KernelKMeans | Self::KernelExpectile)
    }

    /// A row's reported loss, per unit of its cost.
    pub(crate) fn loss_unit(self) -> f64 {
        if self.leans() { 0.5 } else { 1.0 }
    }

    /// The reported objective, per unit of the weighted sum of costs.
    pub(crate) fn objective_unit(self, total_weight: f64) -> f64 {
        if self.leans() { 0.5 / total_weight } else { 1.0 }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::KMeans => "k-means",
            Self::Expectile => "expectile clustering",
            Self::KernelKMeans => "kernel k-means",
            Self::KernelExpectile => "kernel expectile clustering",
            Self::Mixture => "the expectile mixture",
        }
    }
}
