//! A clusterer's options with the defaults filled in and the combinations checked.

use std::sync::Arc;

use super::kinds::Value;
use super::method::Method;
use super::options::{IndexCallbacks, Options};
use super::table::choices::*;
use crate::curves::Smoother;
use crate::error::{Result, require};
use crate::exec::memory;
use crate::kernel::Kernel;
use crate::methods::mixture::settings::MixtureSettings;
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

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub method: Method,
    pub k: usize,
    pub kernel: Option<&'a Kernel>,
    pub published: bool,
    /// 0 for the k-means methods.
    pub radius: f64,
    pub radius_rule: RadiusRule,
    pub directions: Option<Rows<'a>>,
    pub index_callbacks: Option<&'a IndexCallbacks>,
    pub scale: Scale,
    pub allows_missing: bool,
    pub trim: f64,
    /// 0 for the columns themselves.
    pub n_components: usize,
    /// Whether this is a mixture of curves, and `n_components` is left to it.
    pub chooses_components: bool,
    pub geometry_weights: Option<Rows<'a>>,
    pub geometry_gram: Option<Rows<'a>>,
    pub mixture: MixtureSettings,
    pub smoother: Option<&'a Arc<Smoother>>,
    pub start: Start<'a>,
    pub init_indices: Option<Rows<'a>>,
    pub n_init: usize,
    /// Absent if the search may choose.
    pub n_refine: Option<usize>,
    /// Whether the search may choose its own effort, and work on samples.
    pub samples: bool,
    /// Whether k-means may leave the path of Lloyd's algorithm. Only that search sets it.
    pub momentum: bool,
    pub max_iter: usize,
    pub tol: f64,
    pub rtol: f64,
    pub center_lr: f64,
    pub center_steps: usize,
    pub tie_break: TieBreak,
    pub empty_cluster: EmptyCluster,
    pub seed: u64,
    pub n_threads: usize,
    pub n_landmarks: usize,
    pub max_memory: f64,
}

impl Settings<'_> {
    /// With the neighbour kernel, what it is asked for.
    pub fn neighbors(&self) -> Option<Request> {
        let &Kernel::Neighbors { n_neighbors } = self.kernel? else { return None };
        Some(Request { k: self.k, n_neighbors, n_anchors: self.n_landmarks, seed: self.seed })
    }
}

impl Options {
    pub fn settings(&self) -> Result<Settings<'_>> {
        let count =
            |name| self.int(name).map_or(0, |value| usize::try_from(value).unwrap_or(usize::MAX));
        let double = |name| self.double(name).unwrap_or(0.0);
        let matrix = |name| self.matrix(name);
        let published = self.is_published();
        let start = match (matrix("init_centers"), &self.init_rows, self.choice("init")) {
            (Some(centers), _, _) => Start::Centers(centers),
            (_, Some(rows), _) => Start::Rows(rows),
            (_, _, Some(Init::Random)) => Start::RandomRows,
            (_, _, None) if published && self.kernel.is_none() => Start::RandomRows,
            _ => Start::KMeansPlusPlus,
        };
        let settings = Settings {
            method: self.method,
            k: self.k,
            kernel: self.kernel.as_ref(),
            published,
            radius: if self.method.leans() { double("index_radius") } else { 0.0 },
            radius_rule: self.choice("index_radius_rule").unwrap_or(RadiusRule::Fixed),
            directions: matrix("index_directions"),
            index_callbacks: self.index_callbacks.as_ref(),
            scale: self.choice("scale").unwrap_or(Scale::None),
            allows_missing: self.choice("missing") == Some(Missing::Allow),
            trim: double("trim"),
            n_components: count("n_components"),
            chooses_components: self.chooses_components(),
            geometry_weights: matrix("geometry_weights"),
            geometry_gram: matrix("geometry_gram"),
            mixture: self.mixture_settings(start.is_given())?,
            smoother: self.smoother.as_ref(),
            start,
            init_indices: matrix("init_indices"),
            n_init: if start.is_given() { 1 } else { count("n_init") },
            n_refine: self
                .int("n_refine")
                .map(|moves| moves as usize)
                .or(start.is_given().then_some(0)),
            samples: self.choice("sampling") == Some(Sampling::Auto)
                && !(published || start.is_given() || self.index_callbacks.is_some())
                && ["n_init", "n_refine"].iter().all(|name| self.given(name).is_none()),
            momentum: false,
            max_iter: count("max_iter"),
            tol: double("tol"),
            rtol: double("rtol"),
            center_lr: double("center_lr"),
            center_steps: count("center_steps"),
            tie_break: self.choice("tie_break").unwrap_or(TieBreak::Lowest),
            empty_cluster: self.choice("empty_cluster").unwrap_or(EmptyCluster::Random),
            seed: self.int("seed").unwrap_or(0) as u64,
            n_threads: count("n_threads"),
            n_landmarks: count("n_landmarks"),
            max_memory: self
                .int("max_memory")
                .map_or_else(memory::default_limit, |bytes| bytes as f64),
        };
        self.check_combinations(&settings)?;
        self.check_curves()?;
        check_table_options(&settings)?;
        if self.ranks.is_some() {
            check_spreadable(&settings)?;
        }
        Ok(settings)
    }

    fn check_combinations(&self, settings: &Settings) -> Result<()> {
        let given = |name| self.given(name).is_some();
        for name in ["center_lr", "center_steps"] {
            require!(
                settings.published || !given(name),
                Option,
                "option {name} would be ignored: only solver \"published\" uses it"
            );
        }
        if settings.start.is_given() {
            require!(
                !given("init_centers") || self.init_rows.is_none(),
                Option,
                "init_centers and initial rows are both set; choose one"
            );
            require!(!given("init"), Option, "option init would be ignored: the start is given");
            let repeats = matches!(self.given("n_init"), Some(Value::Int(2..)));
            require!(
                !repeats,
                Option,
                "option n_init must be 1 when the start is given: restarts would repeat one fit"
            );
        }
        if given("init_indices") {
            require!(given("init_centers"), Option, "option init_indices needs init_centers");
            require!(
                settings.directions.is_none() && settings.radius_rule == RadiusRule::Fixed,
                Option,
                "option init_indices would be ignored: index_directions or index_radius_rule sets the first indices"
            );
        }
        if settings.radius_rule != RadiusRule::Fixed {
            require!(
                !given("index_radius"),
                Option,
                "option index_radius would be ignored: index_radius_rule chooses the radius"
            );
            require!(
                settings.index_callbacks.is_none(),
                Option,
                "index_radius_rule must be \"fixed\" with an index callback, which sets its own lengths"
            );
        }
        require!(
            settings.directions.is_none() || settings.index_callbacks.is_none(),
            Option,
            "index_directions and an index callback are both set; choose one"
        );
        if settings.kernel.is_some_and(Kernel::is_precomputed) {
            for name in ["geometry_weights", "geometry_gram"] {
                require!(
                    !given(name),
                    Option,
                    "option {name} would be ignored: the kernel is precomputed"
                );
            }
        }
        Ok(())
    }
}

fn check_table_options(settings: &Settings) -> Result<()> {
    let Settings { scale, allows_missing, n_components, kernel, .. } = *settings;
    require!(
        !kernel.is_some_and(Kernel::is_precomputed)
            || (scale == Scale::None && !allows_missing && n_components == 0),
        Option,
        "options scale, missing and n_components need the columns, and the kernel is precomputed"
    );
    require!(
        !allows_missing || kernel.is_none() || n_components > 0,
        Option,
        "option missing cannot be \"allow\" with a kernel, which needs whole rows; set n_components too, whose scores are whole"
    );
    require!(
        !allows_missing || settings.geometry_gram.is_none(),
        Option,
        "option missing cannot be \"allow\" with geometry_gram, which mixes every column into every coordinate"
    );
    require!(
        settings.trim == 0.0 || settings.index_callbacks.is_none(),
        Option,
        "option trim must be 0 with an index callback, which would see the outliers as members"
    );
    Ok(())
}

fn check_spreadable(settings: &Settings) -> Result<()> {
    require!(
        settings.index_callbacks.is_none(),
        Unsupported,
        "an index callback sees all rows, so it cannot be spread across ranks"
    );
    if let Some(kernel) = settings.kernel {
        require!(
            !kernel.is_precomputed(),
            Unsupported,
            "a precomputed kernel cannot be spread across ranks"
        );
        require!(
            settings.n_landmarks > 0 || settings.neighbors().is_some(),
            Unsupported,
            "an exact kernel cannot be spread across ranks; set n_landmarks"
        );
    }
    Ok(())
}
