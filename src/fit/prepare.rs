//! Learns each transform in turn, from the rows as those before it leave them.

use super::low_rank;
use crate::data::checks::check_scale;
use crate::data::holes::{has_holes, largest_value};
use crate::data::sample::Sample;
use crate::error::Result;
use crate::exec::{Worker, memory};
use crate::kernel::{Kernel, bandwidth, gram};
use crate::methods::{Input, Prepared};
use crate::numeric::linalg::{Data, Doubles};
use crate::params::Metric;
use crate::params::Scale;
use crate::spectral::{self as neighbors, Neighbors};
use crate::transform::components::Components;
use crate::transform::curves::Curves;
use crate::transform::encoding::Encoding;
use crate::transform::geometry::Geometry;
use crate::transform::scaling::Scaling;
use crate::transform::unit_length::UnitLength;
use crate::transform::{Mapped, Transforms};

/// The share of a kernel fit's progress that comes before its search.
const KERNEL_SHARE: f64 = 0.1;

/// Also returns the handle for the rest of the progress.
pub fn transform<'a, 'w>(
    input: &Input<'a>,
    curves: Option<Curves>,
    worker: Worker<'w>,
) -> Result<(Prepared<'a>, Worker<'w>)> {
    let common = input.common;
    let (mut transforms, x) = match &common.options.view {
        Some(view) => (view.clone(), view.apply(input.x, worker)?),
        None => coordinates(input, curves, worker)?,
    };
    let Some(kernel) = common.kernel else {
        return Ok((Prepared { transforms, x, kernel: None }, worker));
    };
    if let Some(request) = common.neighbors() {
        let learning = worker.stage(0.0, neighbors::SHARE_OF_FIT);
        let whole = whole_rows(input, learning)?;
        let weights = whole.as_deref().or(input.sample.weights);
        let sample = if whole.is_some() {
            Sample::new(input.sample.n, weights, learning)?
        } else {
            input.sample
        };
        let learned = Neighbors::fit(x.data(), &sample, request, learning)?;
        let x = transforms.push(learned, x, learning)?;
        let rest = worker.stage(neighbors::SHARE_OF_FIT, 1.0);
        return Ok((Prepared { transforms, x, kernel: None }, rest));
    }
    let prepared =
        with_kernel(input, kernel, transforms, x.into_doubles()?, worker.stage(0.0, KERNEL_SHARE))?;
    Ok((prepared, worker.stage(KERNEL_SHARE, 1.0)))
}

/// Weights that keep a view's filled rows out of its graph, where they would bridge gaps; if most are whole.
fn whole_rows(input: &Input, worker: Worker) -> Result<Option<Vec<f64>>> {
    if !input.holes || input.common.options.view.is_none() {
        return Ok(None);
    }
    let mut weights = memory::zeroed(input.sample.n)?;
    for (i, weight) in weights.iter_mut().enumerate() {
        *weight = if has_holes(input.x.slice(i..i + 1)) { 0.0 } else { input.sample.weight(i) };
    }
    let mut total = [weights.iter().sum()];
    worker.sum(&mut total)?;
    Ok((2.0 * total[0] > input.sample.total_weight).then_some(weights))
}

/// The transforms before any kernel's, and the rows after them.
pub fn coordinates<'a>(
    input: &Input<'a>,
    curves: Option<Curves>,
    worker: Worker,
) -> Result<(Transforms, Mapped<'a>)> {
    let (common, d) = (input.common, input.x.shape().1);
    let (mut transforms, mut x) = (Transforms::default(), Mapped::Borrowed(input.x));
    let scaling = match common.scale {
        Scale::None | Scale::Tfidf => None,
        Scale::Standard => Some(Scaling::standard(input.x, &input.sample, worker)?),
        Scale::Robust => Some(Scaling::robust(input.x, &input.sample, worker)?),
        Scale::Power => Some(Scaling::power(input.x, &input.sample, worker)?),
    };
    let mut largest = input.largest;
    if let Some(mut scaling) = scaling {
        if let Some(schema) = common.schema.filter(|schema| schema.is_mixed()) {
            scaling = scaling.sparing(schema.categories().map(|own| own.0));
        }
        // Scaled values are about 1, which saves reading them.
        (x, largest) = (transforms.push(scaling, x, worker)?, 1.0);
    }
    if common.scale == Scale::Tfidf {
        let tfidf = UnitLength::tfidf(input.x, &input.sample, worker)?;
        (x, largest) = (transforms.push(tfidf, x, worker)?, 1.0);
    }
    if let Some(curves) = curves {
        x = transforms.push(curves, x, worker)?;
        largest = largest_value(x.data());
    }
    let mut geometry = Geometry::new(d, common.geometry_weights, common.geometry_gram, worker)?;
    if let Some(schema) = common.encoded() {
        let encoding = Encoding::learn(input.x, schema, &input.sample, worker)?;
        if let Some(Geometry::Weighted(roots)) = &mut geometry {
            *roots = encoding.spread(roots);
        }
        (x, largest) = (transforms.push(encoding, x, worker)?, largest.max(1.0));
    }
    if let Some(geometry) = geometry {
        x = transforms.push(geometry, x, worker)?;
        largest = largest_value(x.data());
    }
    let is_cosine = common.metric == Metric::Cosine;
    if is_cosine {
        (x, largest) = (to_unit_length(&mut transforms, x, worker)?, 1.0);
    }
    // Sums of squares must keep their digits.
    let largest = worker.gather(&[largest])?.into_iter().fold(0.0, f64::max);
    let is_squared = common.kernel.is_some_and(Kernel::is_precomputed);
    check_scale(if is_squared { largest.sqrt() } else { largest }, input.sample.heaviest)?;
    if let count @ 1.. = common.n_components {
        let components = Components::learn(x.data(), &input.sample, count, input.holes, worker)?;
        x = transforms.push(components, x, worker)?;
        if is_cosine {
            x = to_unit_length(&mut transforms, x, worker)?;
        }
    }
    Ok((transforms, x))
}

/// Unless the latest transform has left the rows so.
fn to_unit_length<'a>(
    transforms: &mut Transforms,
    x: Mapped<'a>,
    worker: Worker,
) -> Result<Mapped<'a>> {
    match transforms.0.last().is_some_and(|last| last.tag() == UnitLength::TAG) {
        true => Ok(x),
        false => transforms.push(UnitLength::new(x.data().shape().1), x, worker),
    }
}

fn with_kernel<'a>(
    input: &Input,
    kernel: &Kernel,
    mut transforms: Transforms,
    x: Doubles<'a>,
    worker: Worker,
) -> Result<Prepared<'a>> {
    let Input { common, sample, .. } = input;
    let kernel = bandwidth::settle(kernel, x.rows(), sample, worker)?;
    if kernel.is_precomputed() {
        gram::check(x.rows(), worker)?;
    }
    if common.n_landmarks > 0 {
        let features = low_rank::features(input, &kernel, &mut transforms, x.rows(), worker)?;
        return Ok(Prepared { transforms, x: Mapped::Owned(features), kernel: None });
    }
    let x = match x {
        Doubles::Borrowed(rows) => Mapped::Borrowed(Data::Double(rows)),
        Doubles::Owned(matrix) => Mapped::Owned(matrix),
    };
    Ok(Prepared { transforms, x, kernel: Some(kernel) })
}
