//! The options of k-means and expectile clustering, with the defaults filled in and the
//! combinations checked.

use std::sync::LazyLock;

use crate::error::{Result, require};
use crate::numeric::linalg::Rows;
use crate::params::{
    Common, Effort, EmptyCluster, IndexCallbacks, Method, Options, RadiusRule, Sampling, Start,
    TieBreak,
};

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub method: Method,
    pub k: usize,
    pub published: bool,
    /// Whether the rows have length 1, and the centres must.
    pub spherical: bool,
    /// 0 for the k-means methods.
    pub radius: f64,
    pub radius_rule: RadiusRule,
    pub directions: Option<Rows<'a>>,
    pub index_callbacks: Option<&'a IndexCallbacks>,
    /// Whether the caller has a rule of any kind, which must see all rows on the calling thread.
    pub calls_back: bool,
    pub trim: f64,
    pub start: Start<'a>,
    pub init_indices: Option<Rows<'a>>,
    pub effort: Effort,
    pub n_init: usize,
    /// Whether the caller set it.
    pub counts_restarts: bool,
    /// Absent if the search may choose.
    pub n_refine: Option<usize>,
    /// Whether the search may choose its own effort, and work on samples.
    pub samples: bool,
    /// Whether k-means may leave the path of Lloyd's algorithm. Only that search sets it.
    pub momentum: bool,
    /// Whether passes round the centres to `f32`. Only a fit that has seen its rows sets it.
    pub single_centers: bool,
    pub max_iter: usize,
    pub tol: f64,
    pub rtol: f64,
    /// Whether the search may loosen `rtol`, since the caller left both that and the effort to it.
    pub may_loosen: bool,
    pub center_lr: f64,
    pub center_steps: usize,
    pub tie_break: TieBreak,
    pub empty_cluster: EmptyCluster,
    pub seed: u64,
    pub max_memory: f64,
}

impl<'a> Settings<'a> {
    pub fn new(common: &Common<'a>) -> Result<Self> {
        let Common { options, method, k, start, effort, seed, max_memory, .. } = *common;
        let (published, index_callbacks) =
            (options.is_published(), options.index_callbacks.as_ref());
        let calls_back = callback_name(options).is_some();
        let double = |name| options.double(name).unwrap_or(0.0);
        let samples = options.choice("sampling") == Some(Sampling::Auto)
            && !(published || start.is_given() || calls_back)
            && !(options.is_set("n_init") || options.is_set("n_refine"));
        let settings = Self {
            method,
            k,
            published,
            spherical: common.is_spherical(),
            radius: if method.leans() { double("index_radius") } else { 0.0 },
            radius_rule: options.choice("index_radius_rule").unwrap_or(RadiusRule::Fixed),
            directions: options.matrix("index_directions"),
            index_callbacks,
            calls_back,
            trim: double("trim"),
            start,
            init_indices: options.matrix("init_indices"),
            effort,
            n_init: match options.count("n_init") {
                _ if start.is_given() => 1,
                count if options.is_set("n_init") => count,
                usual => effort.scaled(usual),
            },
            counts_restarts: options.is_set("n_init"),
            n_refine: (options.int("n_refine").map(|moves| moves as usize))
                .or(start.is_given().then_some(0)),
            samples,
            momentum: false,
            single_centers: false,
            max_iter: options.count("max_iter"),
            tol: double("tol"),
            rtol: double("rtol"),
            may_loosen: samples && !options.is_set("rtol"),
            center_lr: double("center_lr"),
            center_steps: options.count("center_steps"),
            tie_break: options.choice("tie_break").unwrap_or(TieBreak::Lowest),
            empty_cluster: options.choice("empty_cluster").unwrap_or(EmptyCluster::Random),
            seed,
            max_memory,
        };
        settings.check_combinations(options)?;
        settings.check_callbacks(options)?;
        Ok(settings)
    }

    /// The defaults, for a fit within some other piece of work. At radius 0 that is k-means.
    pub fn inner(k: usize, radius: f64, seed: u64) -> Result<Self> {
        static UNSET: LazyLock<Options> = LazyLock::new(|| Options::unset(Method::KMeans, 1, None));
        let method = if radius > 0.0 { Method::Expectile } else { Method::KMeans };
        Ok(Self { method, k, radius, seed, ..Self::new(&UNSET.common()?)? })
    }

    fn check_combinations(&self, options: &Options) -> Result<()> {
        for name in ["center_lr", "center_steps"] {
            require!(
                self.published || !options.is_set(name),
                Option,
                "option {name} would be ignored: only solver \"published\" uses it"
            );
        }
        require!(
            self.effort == Effort::Normal || !options.is_set("n_init") || self.n_refine.is_none(),
            Option,
            "option effort would be ignored: n_init and n_refine say how long the search goes on"
        );
        if self.init_indices.is_some() {
            require!(
                options.is_set("init_centers"),
                Option,
                "option init_indices needs init_centers"
            );
            require!(
                self.directions.is_none() && self.radius_rule == RadiusRule::Fixed,
                Option,
                "option init_indices would be ignored: index_directions or index_radius_rule sets the first indices"
            );
        }
        require!(
            self.radius_rule == RadiusRule::Fixed || !options.is_set("index_radius"),
            Option,
            "option index_radius would be ignored: index_radius_rule chooses the radius"
        );
        Ok(())
    }

    fn check_callbacks(&self, options: &Options) -> Result<()> {
        let Some(callback) = callback_name(options) else { return Ok(()) };
        for (option, is_replaced) in [
            ("index_directions", self.index_callbacks.is_some()),
            ("tie_break", options.tie_callback.is_some()),
            ("empty_cluster", options.empty_cluster_callback.is_some()),
        ] {
            require!(
                !is_replaced || !options.is_set(option),
                Option,
                "option {option} and a callback that takes its place are both set; choose one"
            );
        }
        require!(
            self.radius_rule == RadiusRule::Fixed || self.index_callbacks.is_none(),
            Option,
            "index_radius_rule must be \"fixed\" with an index callback, which sets its own lengths"
        );
        require!(
            self.trim == 0.0,
            Option,
            "option trim must be 0 with {callback}, which would see the outliers as members"
        );
        require!(
            options.ranks.is_none(),
            Unsupported,
            "{callback} sees all rows, so it cannot be spread across ranks"
        );
        Ok(())
    }
}

/// That of the first of the caller's rules.
fn callback_name(options: &Options) -> Option<&'static str> {
    (options.index_callbacks.as_ref().map(|_| "an index callback"))
        .or(options.tie_callback.as_ref().map(|_| "a tie callback"))
        .or(options.empty_cluster_callback.as_ref().map(|_| "an empty-cluster callback"))
}
