//! The options that every method heeds, with the defaults filled in and the combinations checked.

use std::sync::Arc;

use super::method::Method;
use super::options::Options;
use super::table::choices::*;
use crate::curves::Smoother;
use crate::data::schema::Schema;
use crate::error::{Result, require};
use crate::exec::memory;
use crate::kernel::Kernel;
use crate::numeric::linalg::Rows;
use crate::spectral::Request;

#[derive(Clone, Copy)]
pub enum Start<'a> {
    KMeansPlusPlus,
    RandomRows,
    Centers(Rows<'a>),
    /// Global row numbers.
    Rows(&'a [usize]),
}

impl Start<'_> {
    pub fn is_given(self) -> bool {
        matches!(self, Self::Centers(_) | Self::Rows(_))
    }
}

/// What a fit reads whatever its method: how the rows are prepared, where it starts and what it may use.
#[derive(Clone, Copy)]
pub struct Common<'a> {
    /// From which each method reads its own settings.
    pub options: &'a Options,
    pub method: Method,
    pub k: usize,
    pub kernel: Option<&'a Kernel>,
    pub n_landmarks: usize,
    pub scale: Scale,
    pub metric: Metric,
    pub allows_missing: bool,
    /// 0 for the columns themselves.
    pub n_components: usize,
    pub geometry_weights: Option<Rows<'a>>,
    pub geometry_gram: Option<Rows<'a>>,
    pub smoother: Option<&'a Arc<Smoother>>,
    pub schema: Option<&'a Schema>,
    pub start: Start<'a>,
    pub effort: Effort,
    pub seed: u64,
    pub n_threads: usize,
    pub max_memory: f64,
}

impl Common<'_> {
    /// With the neighbour kernel, what it is asked for.
    pub fn neighbors(&self) -> Option<Request> {
        let &Kernel::Neighbors { n_neighbors } = self.kernel? else { return None };
        let (&Self { k, seed, .. }, walks) = (self, self.options.walks);
        Some(Request { k, n_neighbors, n_anchors: self.n_landmarks, seed, walks })
    }

    /// Whether the centres have length 1.
    pub fn is_spherical(&self) -> bool {
        self.metric == Metric::Cosine && matches!(self.method, Method::KMeans | Method::Expectile)
    }

    /// Whether rows are brought to length 1.
    pub fn has_unit_rows(&self) -> bool {
        self.metric == Metric::Cosine || self.scale == Scale::Tfidf
    }

    /// Whether there is a kernel that no transform turns into coordinates.
    pub fn has_exact_kernel(&self) -> bool {
        self.kernel.is_some() && self.n_landmarks == 0 && self.neighbors().is_none()
    }

    /// Whether the columns go into one distance, or are mixed with each other. If not, a mixture
    /// reads each by its own type.
    fn blends_columns(&self) -> bool {
        self.method != Method::Mixture
            || self.n_components > 0
            || self.has_unit_rows()
            || self.geometry_weights.is_some()
            || self.geometry_gram.is_some()
    }

    /// The schema, if its levels are to become coordinates.
    pub fn encoded(&self) -> Option<&Schema> {
        self.schema.filter(|schema| schema.needs_encoding() && self.blends_columns())
    }

    /// The columns that a method will see if the data have `d`, or a bound on them.
    pub fn width(&self, d: usize, total_rows: usize) -> usize {
        let d = self.encoded().map_or(d, Schema::encoded_width);
        match (self.neighbors(), self.n_landmarks, self.n_components) {
            (Some(request), ..) => request.width(),
            (_, landmarks @ 1.., _) => landmarks.min(total_rows),
            (_, _, components @ 1..) => components.min(d),
            _ => d,
        }
    }
}

impl Options {
    pub fn common(&self) -> Result<Common<'_>> {
        let start = match (self.matrix("init_centers"), &self.init_rows, self.choice("init")) {
            (Some(centers), _, _) => Start::Centers(centers),
            (_, Some(rows), _) => Start::Rows(rows),
            (_, _, Some(Init::Random)) => Start::RandomRows,
            (_, _, None) if self.is_published() && self.kernel.is_none() => Start::RandomRows,
            _ => Start::KMeansPlusPlus,
        };
        let mut common = Common {
            options: self,
            method: self.method,
            k: self.k,
            kernel: self.kernel.as_ref(),
            n_landmarks: self.count("n_landmarks"),
            scale: self.choice("scale").unwrap_or(Scale::None),
            allows_missing: self.allows_missing(),
            metric: self.choice("metric").unwrap_or(Metric::Euclidean),
            n_components: self.count("n_components"),
            geometry_weights: self.matrix("geometry_weights"),
            geometry_gram: self.matrix("geometry_gram"),
            smoother: self.smoother.as_ref(),
            schema: self.schema.as_deref(),
            start,
            effort: self.choice("effort").unwrap_or(Effort::Normal),
            seed: self.int("seed").unwrap_or(0) as u64,
            n_threads: self.count("n_threads"),
            max_memory: self
                .int("max_memory")
                .map_or_else(memory::default_limit, |bytes| bytes as f64),
        };
        if common.schema.is_some_and(Schema::is_mixed) {
            check_mixed(&common)?;
            // No unit of the caller's weighs a number against a level or a second.
            if common.blends_columns() && !self.is_set("scale") {
                common.scale = Scale::Standard;
            }
        }
        if start.is_given() {
            self.check_given_start()?;
        }
        self.check_curves()?;
        check_table_options(&common)?;
        if self.ranks.is_some() {
            check_spreadable(&common)?;
        }
        Ok(common)
    }

    /// A mixture does by default, where it can.
    pub fn allows_missing(&self) -> bool {
        let has_unit_rows = self.choice("metric") == Some(Metric::Cosine)
            || self.choice("scale") == Some(Scale::Tfidf);
        let can = self.smoother.is_none() && !self.is_set("geometry_gram") && !has_unit_rows;
        self.choice("missing")
            .map_or(self.method == Method::Mixture && can, |own| matches!(own, Missing::Allow))
    }

    fn check_given_start(&self) -> Result<()> {
        require!(
            !self.is_set("init_centers") || self.init_rows.is_none(),
            Option,
            "init_centers and initial rows are both set; choose one"
        );
        require!(!self.is_set("init"), Option, "option init would be ignored: the start is given");
        require!(
            self.choice("effort") == Some(Effort::Normal),
            Option,
            "option effort would be ignored: the start is given, so there is no search"
        );
        require!(
            !self.is_set("n_init") || self.count("n_init") == 1,
            Option,
            "option n_init must be 1 when the start is given: restarts would repeat one fit"
        );
        Ok(())
    }
}

fn check_mixed(common: &Common) -> Result<()> {
    let options = common.options;
    let calls_back = options.index_callbacks.is_some() || options.empty_cluster_callback.is_some();
    for (is_used, what) in [
        (common.kernel.is_some_and(Kernel::is_precomputed), "a precomputed kernel"),
        (common.smoother.is_some(), "a smoother"),
        (common.scale == Scale::Tfidf, "scale \"tfidf\""),
        (common.geometry_gram.is_some(), "option geometry_gram"),
        (calls_back && common.encoded().is_some(), "a callback that moves clusters"),
    ] {
        require!(
            !is_used,
            Unsupported,
            "{what} needs plain numbers, but x has categories or times"
        );
    }
    Ok(())
}

fn check_table_options(common: &Common) -> Result<()> {
    let Common { scale, allows_missing, n_components, kernel, .. } = *common;
    for name in ["geometry_weights", "geometry_gram"] {
        require!(
            !kernel.is_some_and(Kernel::is_precomputed) || !common.options.is_set(name),
            Option,
            "option {name} would be ignored: the kernel is precomputed"
        );
    }
    require!(
        !kernel.is_some_and(Kernel::is_precomputed)
            || (scale == Scale::None
                && !common.has_unit_rows()
                && !allows_missing
                && n_components == 0),
        Option,
        "options scale, missing and n_components need the columns, as does metric, and the kernel is precomputed"
    );
    require!(
        !allows_missing || !common.has_unit_rows(),
        Option,
        "option missing cannot be \"allow\" with metric \"cosine\" or scale \"tfidf\": a row with holes has no length"
    );
    require!(
        common.metric == Metric::Euclidean || common.smoother.is_none(),
        Option,
        "option metric must be \"euclidean\" with a smoother, which sets the geometry"
    );
    require!(
        !allows_missing || kernel.is_none() || n_components > 0 || common.options.view.is_some(),
        Option,
        "option missing cannot be \"allow\" with a kernel, which needs whole rows; set n_components too, whose scores are whole"
    );
    require!(
        !allows_missing || common.geometry_gram.is_none(),
        Option,
        "option missing cannot be \"allow\" with geometry_gram, which mixes every column into every coordinate"
    );
    Ok(())
}

fn check_spreadable(common: &Common) -> Result<()> {
    require!(
        !common.kernel.is_some_and(Kernel::is_precomputed),
        Unsupported,
        "a precomputed kernel cannot be spread across ranks"
    );
    require!(
        !common.has_exact_kernel(),
        Unsupported,
        "an exact kernel cannot be spread across ranks; set n_landmarks"
    );
    Ok(())
}
