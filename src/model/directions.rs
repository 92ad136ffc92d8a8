//! Under the cosine metric a row of zeros has no direction. It is in no cluster, moves none, and has
//! the cosine 0 with every centre.

use crate::numeric::linalg::Data;
use crate::transform::Transforms;
use crate::transform::encoding::Encoding;
use crate::transform::scaling::Scaling;

/// Of a row at right angles to a centre.
pub const COST_WITHOUT_DIRECTION: f64 = 2.0;

/// Those rows of `x`, which the `transforms` have `mapped`.
pub fn without_direction<'a>(
    transforms: &Transforms,
    x: Data<'a>,
    mapped: Data<'a>,
) -> impl Iterator<Item = usize> + use<'a> {
    // Principal components move the origin, after the rows have been brought to length 1.
    let keeps_origin =
        transforms.find::<Scaling>().is_none() && transforms.find::<Encoding>().is_none();
    (0..x.shape().0).filter(move |&row| mapped.is_zero(row) || (keeps_origin && x.is_zero(row)))
}
