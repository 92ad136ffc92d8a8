//! Every option's name, type, range and default.

use super::{Method, Value};
use crate::team::MAX_THREADS;

pub enum Kind {
    Int { min: i64, max: i64 },
    Double { rule: &'static str, holds: fn(f64) -> bool },
    Choice(&'static [&'static str]),
    Matrix,
}

pub struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    /// Whether a method has any use for it.
    pub applies: fn(Method) -> bool,
    /// Under the converged and the published solver. `Settings` works out those that are absent.
    pub defaults: [Option<Value>; 2],
}

const fn option(
    name: &'static str,
    kind: Kind,
    applies: fn(Method) -> bool,
    defaults: [Option<Value>; 2],
) -> Spec {
    Spec { name, kind, applies, defaults }
}

const fn ints(converged: i64, published: i64) -> [Option<Value>; 2] {
    [Some(Value::Int(converged)), Some(Value::Int(published))]
}

const fn doubles(converged: f64, published: f64) -> [Option<Value>; 2] {
    [Some(Value::Double(converged)), Some(Value::Double(published))]
}

/// A choice whose default is its first word.
const fn choice(
    name: &'static str,
    words: &'static [&'static str],
    applies: fn(Method) -> bool,
) -> Spec {
    option(
        name,
        Kind::Choice(words),
        applies,
        [Some(Value::Word(words[0])), Some(Value::Word(words[0]))],
    )
}

const fn at_least(min: i64) -> Kind {
    Kind::Int { min, max: i32::MAX as i64 }
}

const NONE: [Option<Value>; 2] = [None, None];
const ALL: fn(Method) -> bool = |_| true;
const RADIUS: Kind = Kind::Double { rule: "in [0, 1)", holds: |r| (0.0..1.0).contains(&r) };
const TOLERANCE: Kind =
    Kind::Double { rule: "finite and not negative", holds: |tol| tol >= 0.0 && tol.is_finite() };
const STEP: Kind =
    Kind::Double { rule: "above 0 and below 2", holds: |step| step > 0.0 && step < 2.0 };

#[rustfmt::skip]
pub static TABLE: [Spec; 21] = [
    choice("solver", &["converged", "published"], ALL),
    option("index_radius", RADIUS, Method::leans, doubles(0.5, 0.5)),
    choice("index_radius_rule", &["fixed", "auto", "skewness"], Method::leans),
    option("index_directions", Kind::Matrix, |method| method == Method::Expectile, NONE),
    option("geometry_weights", Kind::Matrix, ALL, NONE),
    option("geometry_gram", Kind::Matrix, ALL, NONE),
    option("init", Kind::Choice(&["kmeans++", "random"]), ALL, NONE),
    option("init_centers", Kind::Matrix, |method| !method.has_kernel(), NONE),
    option("n_init", at_least(1), ALL, ints(10, 10)),
    option("n_refine", at_least(0), ALL, [None, Some(Value::Int(0))]),
    option("max_iter", Kind::Int { min: 1, max: i64::MAX }, ALL, ints(500, 100)),
    option("tol", TOLERANCE, ALL, doubles(0.0, 1e-7)),
    option("rtol", TOLERANCE, ALL, doubles(1e-8, 0.0)),
    option("center_lr", STEP, Method::leans, doubles(0.1, 0.1)),
    option("center_steps", at_least(1), Method::leans, ints(50, 50)),
    choice("tie_break", &["lowest", "random"], ALL),
    choice("empty_cluster", &["random", "farthest"], ALL),
    option("seed", Kind::Int { min: i64::MIN, max: i64::MAX }, ALL, ints(0, 0)),
    option("n_threads", Kind::Int { min: 0, max: MAX_THREADS as i64 }, ALL, ints(0, 0)),
    option("n_landmarks", Kind::Int { min: 0, max: 1 << 16 }, Method::has_kernel, ints(0, 0)),
    option("max_memory", Kind::Int { min: 1, max: i64::MAX }, ALL, NONE),
];
