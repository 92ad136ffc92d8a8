//! Every option: its name, type, range, methods and defaults.

use super::kinds::{Choice, Kind, Value, check_matrix};
use super::method::Method;
use super::mixture::{DEGREES, SHRINKAGE};
use crate::data::checks::check_quadrature_weights;
use crate::error::{Result, require};
use crate::exec::MAX_THREADS;
use crate::numeric::linalg::Rows;
use choices::*;

pub mod choices {
    use crate::params::kinds::choice;
    pub use crate::params::mixture::{Columns, Criterion, Lean, Scatter, Tails};

    choice! {
        /// How one start is taken to its end.
        Solver {
            /// Until centres, indices and labels all agree.
            Converged = "converged",
            /// Step for step as the method was published.
            Published = "published",
        }
    }
    choice! {
        /// How the length of the indices is chosen.
        RadiusRule {
            /// It is `index_radius`.
            Fixed = "fixed",
            /// By likelihood, among several.
            Auto = "auto",
            /// From the clusters' skewness, as in the original study.
            Skewness = "skewness",
        }
    }
    choice! {
        /// How columns are put on one scale.
        Scale {
            /// They stay as they are.
            None = "none",
            /// By mean and standard deviation.
            Standard = "standard",
            /// By median and interquartile range.
            Robust = "robust",
            /// Standardised, made less skew by a Yeo-Johnson power, and standardised again.
            Power = "power",
            /// For counts: columns weighed by their inverse document frequency, and then rows of length 1.
            Tfidf = "tfidf",
        }
    }
    choice! {
        /// What makes two rows alike.
        Metric {
            /// The distance between them.
            Euclidean = "euclidean",
            /// Their direction alone. The centres of k-means and expectile clustering have length 1.
            Cosine = "cosine",
        }
    }
    choice! {
        /// Whether the default search may work on samples of the rows.
        Sampling {
            /// Where the data are large enough to gain by it.
            Auto = "auto",
            /// Every restart and move runs on all rows.
            None = "none",
        }
    }
    choice! {
        /// How long the search goes on.
        Effort {
            /// A quarter of the starts and moves. Among many clusters it stops short of convergence.
            Quick = "quick",
            /// Until more would seldom gain.
            Normal = "normal",
            /// Four times the starts and moves.
            Thorough = "thorough",
        }
    }
    impl Effort {
        /// The factor on a search's budgets.
        pub(crate) fn scale(self) -> f64 {
            match self {
                Self::Quick => 0.25,
                Self::Normal => 1.0,
                Self::Thorough => 4.0,
            }
        }

        /// So many starts or moves, at this effort.
        pub(crate) fn scaled(self, count: usize) -> usize {
            (self.scale() * count as f64).ceil() as usize
        }
    }
    choice! {
        /// What NaN in the data means.
        Missing {
            /// It is an error.
            Error = "error",
            /// It is a hole, and the row is placed by its other cells.
            Allow = "allow",
        }
    }
    choice! {
        /// How first centres are drawn.
        Init {
            /// Greedy k-means++.
            KMeansPlusPlus = "kmeans++",
            /// Distinct rows at random.
            Random = "random",
        }
    }
    choice! {
        /// Which of several equally cheap clusters gets a row.
        TieBreak {
            /// The one of lowest number.
            Lowest = "lowest",
            /// Any, with equal chances.
            Random = "random",
        }
    }
    choice! {
        /// The row to which an empty cluster moves.
        EmptyCluster {
            /// Any.
            Random = "random",
            /// The one farthest from its own centre.
            Farthest = "farthest",
        }
    }
}

/// Passes the table to a macro. A row is `name: Rust type = kind, methods, defaults;`.
macro_rules! with_options {
    ($use_rows:ident) => {
        $use_rows! {
            /// The solver; [`Solver::Converged`] by default.
            solver: Solver = words::<Solver>(), HARD, word("converged");
            /// How far the loss leans, in `[0, 1)`; 0.5 by default.
            index_radius: f64 = RADIUS, Method::leans, doubles(0.5, 0.5);
            /// Chooses the radius, in place of `index_radius`.
            index_radius_rule: RadiusRule = words::<RadiusRule>(), Method::leans, word("fixed");
            /// Fixes the indices' directions: one row for all clusters, or k.
            index_directions: ArrayView2<'_, f64> = Kind::Matrix(directions), EXPECTILE, NONE;
            /// Scales each column first. Centres go in and come out in the caller's units, or in TF-IDF's. By default they
            /// stay as they are, unless distances must weigh them against categories or times.
            scale: Scale = words::<Scale>(), ALL, NONE;
            /// Whether only a row's direction counts; [`Metric::Euclidean`] by default.
            metric: Metric = words::<Metric>(), ALL, word("euclidean");
            /// Whether rows may have holes; by default only a mixture's may.
            missing: Missing = words::<Missing>(), ALL, NONE;
            /// The share of the weight, in `[0, 0.5)`, that is left out as outliers with the label -1.
            trim: f64 = TRIM, HARD, doubles(0.0, 0.0);
            /// Clusters on this many principal components; by default 0, which is on the columns.
            n_components: usize = at_least(0), ALL, ints(0, 0);
            /// Positive quadrature weights, one for each column.
            geometry_weights: ArrayView1<'_, f64> = Kind::Matrix(quadrature), ALL, NONE;
            /// The d x d Gram matrix of the basis whose coefficients the columns are.
            geometry_gram: ArrayView2<'_, f64> = Kind::Matrix(square), ALL, NONE;
            /// How first centres are drawn.
            init: Init = words::<Init>(), HARD, NONE;
            /// Starts from these k x d centres.
            init_centers: ArrayView2<'_, f64> = Kind::Matrix(k_rows), NO_KERNEL, NONE;
            /// Beside `init_centers`, starts from these k x d indices, scaled to `index_radius`.
            init_indices: ArrayView2<'_, f64> = Kind::Matrix(k_rows), EXPECTILE, NONE;
            /// How long the search goes on; [`Effort::Normal`] by default.
            effort: Effort = words::<Effort>(), ALL, word("normal");
            /// Restarts on all rows, in place of the search on samples; 10 where there is none.
            n_init: usize = at_least(1), ALL, ints(10, 10);
            /// Moves of the local search; by default as many as a budget of passes allows.
            n_refine: usize = at_least(0), HARD, [None, Some(Value::Int(0))];
            /// Whether the search may use samples, as it does unless `n_init`, `n_refine` or a start is set.
            sampling: Sampling = words::<Sampling>(), HARD, word("auto");
            /// Iterations of each run. Reaching it is no error, and leaves the model not converged.
            max_iter: usize = Kind::Int { min: 1, max: i64::MAX }, ALL, ints(500, 100);
            /// A run stops at a fall of at most `tol + rtol * objective`.
            tol: f64 = TOLERANCE, ALL, doubles(0.0, 1e-7);
            /// See [`Self::tol`].
            rtol: f64 = TOLERANCE, ALL, doubles(1e-8, 0.0);
            /// The size of the published solver's gradient steps.
            center_lr: f64 = STEP, Method::leans, doubles(0.1, 0.1);
            /// How many of them it takes in an iteration.
            center_steps: usize = at_least(1), Method::leans, ints(50, 50);
            /// The rule for ties in a fit. Prediction always takes the lowest.
            tie_break: TieBreak = words::<TieBreak>(), HARD, word("lowest");
            /// The rule for empty clusters.
            empty_cluster: EmptyCluster = words::<EmptyCluster>(), HARD, word("random");
            /// The form of a mixture's scatter matrices, which by default the fit chooses.
            scatter: Scatter = words::<Scatter>(), MIXTURE, NONE;
            /// What a mixture makes of the columns; [`Columns::Auto`] by default.
            columns: Columns = words::<Columns>(), MIXTURE, word("auto");
            /// A mixture's tails; [`Tails::Student`] by default.
            tails: Tails = words::<Tails>(), MIXTURE, word("student");
            /// Fixes the degrees of freedom of Student's tails, which by default are fitted.
            tail_degrees: f64 = DEGREES, MIXTURE, NONE;
            /// Whether a mixture's clusters may be skewed; [`Lean::Fitted`] by default.
            lean: Lean = words::<Lean>(), MIXTURE, word("fitted");
            /// The strength of a mixture's penalty; 1 by default, and 0 for maximum likelihood.
            shrinkage: f64 = SHRINKAGE, MIXTURE, doubles(1.0, 1.0);
            /// Lets a mixture choose its number of clusters, from this to k.
            k_min: usize = at_least(1), MIXTURE, NONE;
            /// What makes that choice; [`Criterion::Balanced`] by default.
            criterion: Criterion = words::<Criterion>(), MIXTURE, word("balanced");
            /// One seed gives the same bits on any number of threads; 0 by default.
            seed: u64 = Kind::Int { min: i64::MIN, max: i64::MAX }, ALL, ints(0, 0);
            /// Threads; by default 0, which is all cores.
            n_threads: usize = THREADS, ALL, ints(0, 0);
            /// The rank of an approximate kernel; by default 0, which is the exact one.
            n_landmarks: usize = Kind::Int { min: 0, max: 1 << 16 }, Method::has_kernel, ints(0, 0);
            /// Bytes of working memory that a fit may take; by default 3/4 of what the process may have.
            max_memory: usize = Kind::Int { min: 1, max: i64::MAX }, ALL, NONE;
        }
    };
}
pub(super) use with_options;

pub struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    /// Whether a method has any use for it.
    pub applies: fn(Method) -> bool,
    pub defaults: Defaults,
}

/// Under the converged and the published solver. The method works out those that are absent.
type Defaults = [Option<Value>; 2];

macro_rules! specs {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $kind:expr, $applies:expr, $defaults:expr;)+) => {
        pub static TABLE: &[Spec] =
            &[$(Spec { name: stringify!($name), kind: $kind, applies: $applies, defaults: $defaults }),+];
    };
}
with_options!(specs);

const NONE: Defaults = [None, None];

const fn ints(converged: i64, published: i64) -> Defaults {
    [Some(Value::Int(converged)), Some(Value::Int(published))]
}

const fn doubles(converged: f64, published: f64) -> Defaults {
    [Some(Value::Double(converged)), Some(Value::Double(published))]
}

const fn word(word: &'static str) -> Defaults {
    [Some(Value::Word(word)), Some(Value::Word(word))]
}

const ALL: fn(Method) -> bool = |_| true;
const EXPECTILE: fn(Method) -> bool = |method| method == Method::Expectile;
const MIXTURE: fn(Method) -> bool = |method| method == Method::Mixture;
const HARD: fn(Method) -> bool = |method| method != Method::Mixture;
const NO_KERNEL: fn(Method) -> bool = |method| !method.has_kernel();

const THREADS: Kind = Kind::Int { min: 0, max: MAX_THREADS as i64 };
const RADIUS: Kind = Kind::Double { rule: "in [0, 1)", holds: |r| (0.0..1.0).contains(&r) };
const TRIM: Kind = Kind::Double { rule: "in [0, 0.5)", holds: |share| (0.0..0.5).contains(&share) };
const TOLERANCE: Kind =
    Kind::Double { rule: "finite and not negative", holds: |tol| tol >= 0.0 && tol.is_finite() };
const STEP: Kind =
    Kind::Double { rule: "above 0 and below 2", holds: |step| step > 0.0 && step < 2.0 };

const fn words<T: Choice>() -> Kind {
    Kind::Choice(T::WORDS)
}

const fn at_least(min: i64) -> Kind {
    Kind::Int { min, max: i32::MAX as i64 }
}

fn k_rows(name: &str, value: Rows, k: usize) -> Result<()> {
    check_matrix(name, value, value.n == k, &format!("k = {k} rows"))
}

fn square(name: &str, value: Rows, _: usize) -> Result<()> {
    check_matrix(name, value, value.n == value.d, "as many rows as columns")
}

fn quadrature(name: &str, value: Rows, _: usize) -> Result<()> {
    check_matrix(name, value, value.n == 1, "one row")?;
    check_quadrature_weights(value.values)
}

fn directions(name: &str, value: Rows, k: usize) -> Result<()> {
    check_matrix(name, value, value.n == 1 || value.n == k, &format!("one row or k = {k}"))?;
    require!(
        value.n > 1 || value.values.iter().any(|&entry| entry != 0.0),
        Argument,
        "{name} is zero; a direction for all clusters must have a length"
    );
    Ok(())
}
