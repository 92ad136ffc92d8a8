//! Format 1, which is only read: the same parts in a fixed order, with no tags.

use std::sync::Arc;

use super::parts::{read_head, read_outcome};
use crate::data::bytes::Reader;
use crate::error::{Result, require};
use crate::kernel::Kernel;
use crate::methods::centroid::predictor::exact::ExactKernel;
use crate::methods::centroid::predictor::nearest::Nearest;
use crate::model::Fitted;
use crate::model::clusters::Clusters;
use crate::model::predictor::Predictor;
use crate::params::Method;
use crate::transform::geometry::Geometry;
use crate::transform::landmarks::Landmarks;
use crate::transform::{Loading, Transforms};

const EUCLIDEAN: u8 = 0;
const EXACT_KERNEL: u8 = 1;
const LANDMARKS: u8 = 2;

pub fn read(mut reader: Reader, callback: Option<&Kernel>) -> Result<Fitted> {
    let ((method, d), clusters) = (read_head(&mut reader)?, Clusters::load(&mut reader)?);
    require!(method != Method::Mixture, Format, "its method and its clusters disagree");
    let mut transforms = Transforms::default();
    let after = |transforms: &Transforms| Loading { width: transforms.width(d), callback };
    match reader.0.strip_prefix(&[EUCLIDEAN]) {
        Some(rest) => reader.0 = rest,
        None => transforms.0.push(Arc::new(Geometry::load(&mut reader, &after(&transforms))?)),
    }
    let embedding: u8 = reader.read()?;
    require!(embedding <= LANDMARKS, Format, "there is no embedding of kind {embedding}");
    if embedding == LANDMARKS {
        transforms.0.push(Arc::new(Landmarks::load(&mut reader, &after(&transforms))?));
    }
    let predictor: Arc<dyn Predictor> = match embedding {
        EXACT_KERNEL => {
            Arc::new(ExactKernel::load(clusters, &mut reader, method, &after(&transforms))?)
        }
        _ => Arc::new(Nearest::checked(clusters, method, &after(&transforms))?),
    };
    let outcome = read_outcome(&mut reader)?;
    reader.finish()?;
    Ok(Fitted::new(method, d, transforms, predictor, outcome))
}
