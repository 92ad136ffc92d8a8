//! A method and its options, checked one at a time as they are set.

mod settings;
mod table;

use std::sync::Arc;

use crate::error::{Result, fault, require};
use crate::geometry::check_quadrature_weights;
use crate::input::{MAX_CLUSTERS, check_small};
use crate::kernel::Kernel;
use crate::matrix::{Matrix, Rows};
use crate::memory;
use crate::team::{Progress, Ranks};
pub use settings::{RadiusRule, Settings, Start};
pub use table::Kind;
use table::TABLE;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Method {
    KMeans,
    Expectile,
    KernelKMeans,
    KernelExpectile,
}

impl Method {
    pub const ALL: [Self; 4] =
        [Self::KMeans, Self::Expectile, Self::KernelKMeans, Self::KernelExpectile];

    /// As in the C interface and in saved models.
    pub fn code(self) -> i32 {
        use crate::ffi::*;
        match self {
            Self::KMeans => GEOMEXP_METHOD_KMEANS,
            Self::Expectile => GEOMEXP_METHOD_EXPECTILE,
            Self::KernelKMeans => GEOMEXP_METHOD_KERNEL_KMEANS,
            Self::KernelExpectile => GEOMEXP_METHOD_KERNEL_EXPECTILE,
        }
    }

    pub fn leans(self) -> bool {
        matches!(self, Self::Expectile | Self::KernelExpectile)
    }

    pub fn has_kernel(self) -> bool {
        matches!(self, Self::KernelKMeans | Self::KernelExpectile)
    }

    /// A row's reported loss, per unit of its cost.
    pub fn loss_unit(self) -> f64 {
        if self.leans() { 0.5 } else { 1.0 }
    }

    /// The reported objective, per unit of the weighted sum of costs.
    pub fn objective_unit(self, total_weight: f64) -> f64 {
        if self.leans() { 0.5 / total_weight } else { 1.0 }
    }

    fn name(self) -> &'static str {
        match self {
            Self::KMeans => "k-means",
            Self::Expectile => "expectile clustering",
            Self::KernelKMeans => "kernel k-means",
            Self::KernelExpectile => "kernel expectile clustering",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Value {
    Int(i64),
    Double(f64),
    Word(&'static str),
    Matrix(Arc<Matrix>),
}

/// Takes the rows, their labels, the centres and the radius, overwrites the indices, and returns
/// 0 on success. All are in the caller's coordinates.
pub type IndexCallback = Arc<dyn Fn(Rows, &[u32], &Matrix, f64, &mut Matrix) -> i32 + Send + Sync>;

#[derive(Clone)]
pub struct IndexCallbacks {
    pub update: IndexCallback,
    pub initial: Option<IndexCallback>,
}

#[derive(Clone)]
pub struct Clusterer {
    pub method: Method,
    pub k: usize,
    pub kernel: Option<Kernel>,
    /// What the caller has set, in the order of the table.
    values: [Option<Value>; TABLE.len()],
    init_rows: Option<Vec<usize>>,
    index_callbacks: Option<IndexCallbacks>,
    pub progress: Option<Progress>,
    pub ranks: Option<Ranks>,
}

fn position(name: &str) -> Result<usize> {
    TABLE.iter().position(|spec| spec.name == name).ok_or_else(|| {
        let names: Vec<&str> = TABLE.iter().map(|spec| spec.name).collect();
        fault!(OPTION, "unknown option {}; the options are {}", quoted(name), names.join(", "))
    })
}

fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(80).collect::<String>())
}

pub fn kind_of(name: &str) -> Result<&'static Kind> {
    Ok(&TABLE[position(name)?].kind)
}

impl Clusterer {
    pub fn new(method: Method, k: usize, kernel: Option<Kernel>) -> Result<Self> {
        require!(
            (1..=MAX_CLUSTERS).contains(&k),
            SHAPE,
            "k is {k}; it must be from 1 to the limit of {MAX_CLUSTERS}"
        );
        let values = [const { None }; TABLE.len()];
        Ok(Self {
            method,
            k,
            kernel,
            values,
            init_rows: None,
            index_callbacks: None,
            progress: None,
            ranks: None,
        })
    }

    /// Stores what `convert` makes of the option's kind, which is nothing if the type is wrong.
    fn set(
        &mut self,
        name: &str,
        given: &str,
        convert: impl FnOnce(&Kind) -> Result<Option<Value>>,
    ) -> Result<()> {
        let at = position(name)?;
        let spec = &TABLE[at];
        require!(
            (spec.applies)(self.method),
            OPTION,
            "option {name} does not apply to {}, which would ignore it",
            self.method.name()
        );
        let wanted = match spec.kind {
            Kind::Int { .. } => "an int",
            Kind::Double { .. } => "a double",
            Kind::Choice(_) => "a string",
            Kind::Matrix => "a matrix",
        };
        let value = convert(&spec.kind)?.ok_or_else(|| {
            fault!(OPTION, "option {name} has the wrong type: it takes {wanted}, not {given}")
        })?;
        self.values[at] = Some(value);
        Ok(())
    }

    pub fn set_int(&mut self, name: &str, value: i64) -> Result<()> {
        self.set(name, "an int", |kind| {
            let &Kind::Int { min, max } = kind else { return Ok(None) };
            require!(
                (min..=max).contains(&value),
                OPTION,
                "option {name} is {value}; it must be from {min} to {max}"
            );
            Ok(Some(Value::Int(value)))
        })
    }

    pub fn set_double(&mut self, name: &str, value: f64) -> Result<()> {
        self.set(name, "a double", |kind| {
            let Kind::Double { rule, holds } = kind else { return Ok(None) };
            require!(holds(value), OPTION, "option {name} is {value:?}; it must be {rule}");
            Ok(Some(Value::Double(value)))
        })
    }

    pub fn set_string(&mut self, name: &str, value: &str) -> Result<()> {
        self.set(name, "a string", |kind| {
            let Kind::Choice(words) = kind else { return Ok(None) };
            let word = words.iter().find(|&&word| word == value);
            let word = word.ok_or_else(|| {
                fault!(
                    OPTION,
                    "option {name} is {}; it must be one of {}",
                    quoted(value),
                    words.join(", ")
                )
            })?;
            Ok(Some(Value::Word(word)))
        })
    }

    pub fn set_matrix(&mut self, name: &str, value: Rows) -> Result<()> {
        let (k, n, d) = (self.k, value.n, value.d);
        self.set(name, "a matrix", |kind| {
            let Kind::Matrix = kind else { return Ok(None) };
            let (fits, shape) = match name {
                "geometry_weights" => (n == 1, "one row".to_owned()),
                "geometry_gram" => (n == d, "as many rows as columns".to_owned()),
                "index_directions" => (n == 1 || n == k, format!("one row or k = {k}")),
                _ => (n == k, format!("k = {k} rows")),
            };
            require!(fits, SHAPE, "{name} is {n} x {d}; it must have {shape}");
            check_small(name, value)?;
            match name {
                "geometry_weights" => check_quadrature_weights(value.values)?,
                "index_directions" if n == 1 => {
                    require!(
                        value.values.iter().any(|&entry| entry != 0.0),
                        ARGUMENT,
                        "index_directions is zero; a direction for all clusters must have a length"
                    );
                }
                _ => {}
            }
            Ok(Some(Value::Matrix(Arc::new(value.to_matrix()?))))
        })
    }

    pub fn set_init_rows(&mut self, rows: &[usize]) -> Result<()> {
        self.init_rows = Some(memory::copied(rows)?);
        Ok(())
    }

    pub fn set_index_callbacks(&mut self, callbacks: Option<IndexCallbacks>) -> Result<()> {
        require!(
            callbacks.is_none() || self.method == Method::Expectile,
            OPTION,
            "an index callback does not apply to {}; it needs expectile clustering without a kernel",
            self.method.name()
        );
        self.index_callbacks = callbacks;
        Ok(())
    }

    /// A number for each thing that all ranks must have set alike.
    pub fn fingerprints(&self) -> Vec<(&'static str, f64)> {
        let digest = |bytes: &[u8]| f64::from(crc32fast::hash(bytes));
        let described = |value: &dyn std::fmt::Debug| digest(format!("{value:?}").as_bytes());
        let mut prints = vec![
            ("the method", described(&self.method)),
            ("k", self.k as f64),
            ("the kernel", described(&self.kernel.as_ref().map(Kernel::describe))),
            ("the initial rows", described(&self.init_rows)),
        ];
        let published = usize::from(self.is_published());
        for (spec, value) in TABLE.iter().zip(&self.values) {
            match value.as_ref().or(spec.defaults[published].as_ref()) {
                _ if matches!(spec.name, "n_threads" | "max_memory") => {}
                Some(Value::Matrix(matrix)) => {
                    prints.push((spec.name, digest(bytemuck::cast_slice(&matrix.values))))
                }
                value => prints.push((spec.name, described(&value))),
            }
        }
        prints
    }

    fn given(&self, name: &str) -> Option<&Value> {
        self.values[position(name).expect("the name is in the table")].as_ref()
    }

    fn is_published(&self) -> bool {
        matches!(self.given("solver"), Some(Value::Word("published")))
    }

    /// As set, or else by default.
    fn value(&self, name: &str) -> Option<&Value> {
        let at = position(name).expect("the name is in the table");
        self.values[at].as_ref().or(TABLE[at].defaults[usize::from(self.is_published())].as_ref())
    }
}
