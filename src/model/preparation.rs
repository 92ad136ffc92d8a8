//! The results that say how a model scales its columns and which components it keeps.

use super::Fitted;
use crate::error::Result;
use crate::numeric::linalg::Matrix;
use crate::transform::Transform;
use crate::transform::components::Components;
use crate::transform::curves::Curves;
use crate::transform::encoding::Encoding;
use crate::transform::geometry::Geometry;
use crate::transform::scaling::Scaling;
use crate::transform::unit_length::UnitLength;

pub fn is_scaled(model: &Fitted) -> bool {
    model.transforms.find::<Scaling>().is_some()
}

pub fn has_powers(model: &Fitted) -> bool {
    is_scaled(model) && !scaling(model).bends.is_empty()
}

pub fn has_components(model: &Fitted) -> bool {
    model.transforms.find::<Components>().is_some()
}

pub fn scaling(model: &Fitted) -> &Scaling {
    model.transforms.find().expect("the result is only in scaled models")
}

pub fn components(model: &Fitted) -> &Components {
    model.transforms.find().expect("the result is only in models with components")
}

pub fn powers(model: &Fitted) -> Vec<f64> {
    scaling(model).bends.iter().map(|&[power, ..]| power).collect()
}

/// On the scaled columns; under a geometry or as curves, of length 1 in that norm.
pub fn loadings(model: &Fitted) -> Result<Matrix> {
    let loadings = &components(model).loadings;
    let curves = model.transforms.find::<Curves>().map(|curves| curves as &dyn Transform);
    let on_coordinates =
        match curves.or(model.transforms.find::<Geometry>().map(|geometry| geometry as _)) {
            Some(geometry) if geometry.width() == loadings.d => geometry.unmap_directions(loadings),
            _ => loadings.rows().to_matrix(),
        }?;
    match model.transforms.find::<Encoding>().filter(|own| own.width() == on_coordinates.d) {
        Some(encoding) => encoding.unmap_directions(&on_coordinates),
        None => Ok(on_coordinates),
    }
}

pub fn variance_kept(model: &Fitted) -> f64 {
    components(model).shares.iter().sum::<f64>().min(1.0)
}

pub fn idf(model: &Fitted) -> Option<&[f64]> {
    model.transforms.find::<UnitLength>()?.idf.as_deref()
}

/// Whether its lengths are not those of the caller's columns.
pub fn has_own_units(model: &Fitted) -> bool {
    is_scaled(model) || model.transforms.find::<Geometry>().is_some() || model.schema.is_some()
}
