//! Models made of the caller's centres.

use std::sync::Arc;

use super::clusters::Clusters;
use super::expectile::index_lengths;
use super::predictor::nearest::Nearest;
use crate::data::checks::{MAX_CLUSTERS, check_each, check_scale, check_within};
use crate::error::{Result, require};
use crate::exec::Team;
use crate::kernel::largest_allowed;
use crate::model::Fitted;
use crate::model::outcome::{Outcome, Totals};
use crate::model::serving::Serving;
use crate::numeric::linalg::Rows;
use crate::params::Method;
use crate::transform::Transforms;

/// Indices whose lengths agree this closely have one radius, even if they were kept as floats.
const SAME_LENGTH: f64 = 1e-6;

impl Fitted {
    /// A slim model that was never fitted. `weights` are what the centres stand for in an update.
    pub fn from_centers(
        centers: Rows,
        indices: Option<Rows>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let (k, d, team) = (centers.n, centers.d, Team::new(1, None, None));
        require!(k <= MAX_CLUSTERS, Shape, "centers has {k} rows; the limit is {MAX_CLUSTERS}");
        let largest = check_within("centers", centers, largest_allowed(None), team.caller())?;
        let mut totals = vec![Totals::default(); k];
        if let Some(weights) = weights {
            require!(
                weights.len() == k,
                Shape,
                "weights has {} entries; it must have one for each of the {k} centres",
                weights.len()
            );
            let valid = |weight: f64| weight >= 0.0 && weight.is_finite();
            check_each("weights", "cluster", weights, "finite and not negative", valid)?;
            totals.iter_mut().zip(weights).for_each(|(own, &weight)| own.weight = weight);
        }
        let heaviest = totals.iter().map(|own| own.weight).fold(0.0, f64::max);
        check_scale(largest, if heaviest > 0.0 { heaviest } else { 1.0 })
            .map_err(|error| error.hinting("x stands for the centres"))?;

        let (mut clusters, mut lengths) = (Clusters::without_lean(centers.to_matrix()?)?, vec![]);
        if let Some(indices) = indices {
            require!(
                (indices.n, indices.d) == (k, d),
                Shape,
                "indices is {} x {}; it must be {k} x {d}, as centers is",
                indices.n,
                indices.d
            );
            check_within("indices", indices, largest_allowed(None), team.caller())?;
            clusters.indices = indices.to_matrix()?;
            lengths = index_lengths("indices", &clusters.indices)?;
        }
        let radius = lengths.iter().copied().fold(0.0, f64::max);
        let indices_respond = lengths.iter().all(|length| radius - length <= SAME_LENGTH);
        let method = if indices.is_some() { Method::Expectile } else { Method::KMeans };
        let predictor = Arc::new(Nearest::new(clusters, method));
        let outcome = Outcome { totals, radius, converged: true, ..Outcome::default() };
        Ok(Self {
            serving: Serving { slim: true, indices_respond, ..Serving::default() },
            ..Self::new(method, d, Transforms::default(), predictor, outcome)
        })
    }
}
