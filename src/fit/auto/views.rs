//! The ways in which graphs see the rows.

use std::sync::Arc;

use crate::data::excerpt::Excerpt;
use crate::data::holes::{has_holes, largest_value};
use crate::error::Result;
use crate::exec::Worker;
use crate::fit::prepare;
use crate::kernel::Kernel;
use crate::methods::Input;
use crate::model::Fitted;
use crate::model::verdict::Candidate;
use crate::params::{Common, Given, Method, Options};
use crate::transform::Transforms;
use crate::transform::directions::Directions;
use crate::transform::encoding::Encoding;
use crate::transform::lens::{Focus, Lens};

/// Up to this many columns, clusters may be shapes that thin gaps part, and ranks would close those.
pub const FEW_COLUMNS: usize = 3;

/// The graphs that meet the mixture, in the order in which they are tried.
pub fn lineup(common: &Common, d: usize) -> Vec<Candidate> {
    match d {
        _ if has_features(common) => vec![Candidate::Walks, Candidate::Directions],
        ..=FEW_COLUMNS => vec![Candidate::Plain, Candidate::Standard, Candidate::Guided],
        _ => vec![Candidate::Guided, Candidate::Ranks, Candidate::Plain],
    }
}

/// Flags the caller's columns that the mixture reads as categories; none if it sees other columns.
pub fn categories(common: &Common, mixture: &Fitted) -> Vec<f64> {
    let is_own =
        common.smoother.is_none() && common.n_components == 0 && common.encoded().is_none();
    mixture
        .numbers("category_columns")
        .filter(|_| is_own && common.geometry_gram.is_none())
        .unwrap_or_default()
}

pub fn has_features(common: &Common) -> bool {
    common.smoother.is_some_and(|smoother| smoother.splines().is_none())
}

/// The mixture's fit, which the graphs build on.
#[derive(Clone, Copy)]
pub struct Guide<'a> {
    pub common: &'a Common<'a>,
    pub mixture: &'a Fitted,
    pub excerpt: &'a Excerpt,
    /// Of the excerpt.
    pub labels: &'a [u32],
}

impl Guide<'_> {
    /// The options of a graph, with its view learned.
    pub fn graph(&self, candidate: Candidate, k: usize, worker: Worker) -> Result<Options> {
        let mut options = self.options(Method::KernelKMeans, k)?;
        options.kernel = Some(Kernel::Neighbors { n_neighbors: 0 });
        options.view = Some(self.view(candidate, worker)?);
        options.walks = candidate == Candidate::Walks;
        Ok(options)
    }

    pub fn view(&self, candidate: Candidate, worker: Worker) -> Result<Transforms> {
        let focus = match candidate {
            Candidate::Standard => Focus::Standard,
            Candidate::Ranks => Focus::Ranks,
            Candidate::Guided => Focus::Clusters,
            _ => Focus::Plain,
        };
        let mut view = self.preparation(focus == Focus::Clusters, worker)?;
        if has_features(self.common) && self.common.n_components == 0 {
            // The smoother's own map, without the few components that the mixture chose.
            view.0.truncate(1);
        }
        let rows = view.apply(self.excerpt.data(), worker)?.into_doubles()?;
        let (known, sample) = ((self.labels, self.mixture.k()), self.excerpt.sample(worker)?);
        let flags = self.categories_in(&view);
        view.0.push(match candidate {
            Candidate::Directions | Candidate::Walks => {
                Arc::new(Directions::learn(rows.rows(), &sample))
            }
            _ => Arc::new(Lens::learn(focus, rows.rows(), known, &sample, worker)?.without(&flags)),
        });
        Ok(view)
    }

    /// A flag for each coordinate of a `view`, or for none. A graph would fall into a category's levels.
    fn categories_in(&self, view: &Transforms) -> Vec<f64> {
        let flags = categories(self.common, self.mixture);
        match view.find::<Encoding>() {
            Some(encoding) => encoding.spread(&flags),
            None => flags,
        }
    }

    fn options(&self, method: Method, k: usize) -> Result<Options> {
        let mut options = self.common.options.for_method(method, k);
        options.set("seed", Given::Int(self.common.seed.cast_signed()))?;
        if self.common.allows_missing {
            options.set("missing", Given::Word("allow"))?;
        }
        Ok(options)
    }

    /// What makes coordinates of the columns, as for k-means.
    fn preparation(&self, straightens: bool, worker: Worker) -> Result<Transforms> {
        let caller = self.common.options;
        if self.excerpt.data().sparse().is_some() || caller.smoother.is_some() {
            return Ok(self.mixture.transforms.clone());
        }
        let mut options = self.options(Method::KMeans, 1)?.prepared_as(caller);
        if straightens && !caller.weighs_columns() {
            options.set("scale", Given::Word("power"))?;
        }
        let (x, sample) = (self.excerpt.data(), self.excerpt.sample(worker)?);
        let (common, largest, holes) = (&options.common()?, largest_value(x), has_holes(x));
        let input = &Input { common, x, sample, largest, holes, spare_bytes: 0.0 };
        Ok(prepare::coordinates(input, None, worker)?.0)
    }
}
