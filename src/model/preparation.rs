//! The results that say how a model scales its columns and which components it keeps.

use super::Fitted;
use super::results::{Found, Values};
use crate::transform::Transform;
use crate::transform::components::Components;
use crate::transform::geometry::Geometry;
use crate::transform::scaling::Scaling;

pub fn is_scaled(model: &Fitted) -> bool {
    model.transforms.find::<Scaling>().is_some()
}

pub fn has_powers(model: &Fitted) -> bool {
    is_scaled(model) && !scaling(model).bends.is_empty()
}

pub fn has_components(model: &Fitted) -> bool {
    model.transforms.find::<Components>().is_some()
}

fn scaling(model: &Fitted) -> &Scaling {
    model.transforms.find().expect("the result is only in scaled models")
}

fn components(model: &Fitted) -> &Components {
    model.transforms.find().expect("the result is only in models with components")
}

pub fn centers(model: &Fitted) -> Found<'_> {
    Ok(Values::vector(&scaling(model).centers))
}

pub fn spreads(model: &Fitted) -> Found<'_> {
    Ok(Values::vector(&scaling(model).spreads))
}

pub fn powers(model: &Fitted) -> Found<'_> {
    Ok(Values::vector(Vec::from_iter(scaling(model).bends.iter().map(|&[power, ..]| power))))
}

/// On the scaled columns; under a geometry, of length 1 in its norm.
pub fn loadings(model: &Fitted) -> Found<'_> {
    let loadings = &components(model).loadings;
    Ok(Values::matrix(match model.transforms.find::<Geometry>() {
        Some(geometry) if geometry.width() == loadings.d => geometry.unmap_directions(loadings)?,
        _ => loadings.rows().to_matrix()?,
    }))
}

pub fn variance_shares(model: &Fitted) -> Found<'_> {
    Ok(Values::vector(&components(model).shares))
}

pub fn variance_kept(model: &Fitted) -> Found<'_> {
    Ok(Values::vector(vec![components(model).shares.iter().sum::<f64>().min(1.0)]))
}
