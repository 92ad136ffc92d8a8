//! A method and its options, checked one at a time as they are set.

use std::sync::Arc;

use super::callbacks::{EmptyClusterCallback, IndexCallbacks, TieCallback};
use super::kinds::{Choice, Given, Kind, Value};
use super::method::Method;
use super::table::TABLE;
use crate::curves::Smoother;
use crate::data::checks::MAX_CLUSTERS;
use crate::data::schema::Schema;
use crate::error::{Result, fault, quoted, require};
use crate::exec::{Progress, Ranks, memory};
use crate::kernel::Kernel;
use crate::numeric::linalg::Rows;
use crate::transform::Transforms;

#[derive(Clone)]
pub struct Options {
    pub method: Method,
    pub k: usize,
    pub kernel: Option<Kernel>,
    /// Present if the rows are the coefficients of curves.
    pub smoother: Option<Arc<Smoother>>,
    /// Present once the rows are known, if their columns have types.
    pub schema: Option<Arc<Schema>>,
    /// Whether the mixture that these describe is one candidate among others.
    pub chooses_method: bool,
    /// Transforms that were learned beforehand, in place of all those before a kernel's.
    pub view: Option<Transforms>,
    /// Whether a neighbour kernel's coordinates follow random walks.
    pub walks: bool,
    /// What the caller has set, in the order of the table.
    values: Vec<Option<Value>>,
    pub(super) init_rows: Option<Vec<usize>>,
    pub index_callbacks: Option<IndexCallbacks>,
    pub tie_callback: Option<TieCallback>,
    pub empty_cluster_callback: Option<EmptyClusterCallback>,
    pub progress: Option<Progress>,
    pub ranks: Option<Ranks>,
    /// From `k_min` to k, the numbers of clusters that a sweep leaves out.
    pub skipped_ks: Vec<usize>,
}

fn position(name: &str) -> Result<usize> {
    TABLE.iter().position(|spec| spec.name == name).ok_or_else(|| {
        let names: Vec<&str> = TABLE.iter().map(|spec| spec.name).collect();
        fault!(Option, "unknown option {}; the options are {}", quoted(name), names.join(", "))
    })
}

pub fn kind_of(name: &str) -> Result<&'static Kind> {
    Ok(&TABLE[position(name)?].kind)
}

impl Options {
    pub fn new(method: Method, k: usize, kernel: Option<Kernel>) -> Result<Self> {
        require!(
            (1..=MAX_CLUSTERS).contains(&k),
            Shape,
            "k is {k}; it must be from 1 to the limit of {MAX_CLUSTERS}"
        );
        Ok(Self::unset(method, k, kernel))
    }

    /// For a k that is known to be in range.
    pub fn unset(method: Method, k: usize, kernel: Option<Kernel>) -> Self {
        let values = vec![None; TABLE.len()];
        Self {
            method,
            k,
            kernel,
            smoother: None,
            schema: None,
            chooses_method: false,
            view: None,
            walks: false,
            values,
            init_rows: None,
            index_callbacks: None,
            tie_callback: None,
            empty_cluster_callback: None,
            progress: None,
            ranks: None,
            skipped_ks: Vec::new(),
        }
    }

    pub fn set(&mut self, name: &str, given: Given) -> Result<()> {
        let at = position(name)?;
        require!(
            (TABLE[at].applies)(self.method),
            Option,
            "option {name} does not apply to {}, which would ignore it",
            self.method.name()
        );
        self.values[at] = Some(TABLE[at].kind.check(name, given, self.k)?);
        Ok(())
    }

    /// Takes these options as `other` has them, set or not.
    pub(super) fn copy_values(&mut self, other: &Self, names: &[&str]) {
        for (at, _) in TABLE.iter().enumerate().filter(|own| names.contains(&own.1.name)) {
            self.values[at].clone_from(&other.values[at]);
        }
    }

    /// Checks the count before `rows` is asked for that many.
    pub fn set_init_rows<'a>(
        &mut self,
        count: usize,
        rows: impl FnOnce() -> Result<&'a [usize]>,
    ) -> Result<()> {
        require!(count == self.k, Shape, "init_rows has {count} rows; it must have k = {}", self.k);
        self.init_rows = Some(memory::copied(rows()?)?);
        Ok(())
    }

    pub fn set_index_callbacks(&mut self, callbacks: Option<IndexCallbacks>) -> Result<()> {
        require!(
            callbacks.is_none() || self.method == Method::Expectile,
            Option,
            "an index callback does not apply to {}; it needs expectile clustering without a kernel",
            self.method.name()
        );
        self.index_callbacks = callbacks;
        Ok(())
    }

    pub fn set_tie_callback(&mut self, callback: Option<TieCallback>) -> Result<()> {
        callback.iter().try_for_each(|_| self.check_takes_rule("a tie callback"))?;
        self.tie_callback = callback;
        Ok(())
    }

    pub fn set_empty_cluster_callback(
        &mut self,
        callback: Option<EmptyClusterCallback>,
    ) -> Result<()> {
        callback.iter().try_for_each(|_| self.check_takes_rule("an empty-cluster callback"))?;
        self.empty_cluster_callback = callback;
        Ok(())
    }

    fn check_takes_rule(&self, rule: &str) -> Result<()> {
        require!(
            matches!(self.method, Method::KMeans | Method::Expectile),
            Option,
            "{rule} does not apply to {}; it needs k-means or expectile clustering without a kernel",
            self.method.name()
        );
        Ok(())
    }

    /// A number for each thing that all ranks must have set alike. Setting an option can change the
    /// search even at its default, so that differs from leaving it.
    pub fn fingerprints(&self) -> Vec<(&'static str, f64)> {
        let digest = |bytes: &[u8]| f64::from(crc32fast::hash(bytes));
        let described = |value: &dyn std::fmt::Debug| digest(format!("{value:?}").as_bytes());
        let mut prints = vec![
            ("the method", described(&(self.method, self.chooses_method))),
            ("k", self.k as f64),
            ("the kernel", described(&self.kernel.as_ref().map(Kernel::describe))),
            ("the smoother", described(&self.smoother.as_ref().map(|own| own.to_bytes().ok()))),
            ("the initial rows", described(&self.init_rows)),
        ];
        for (spec, value) in TABLE.iter().zip(&self.values) {
            match value {
                _ if matches!(spec.name, "n_threads" | "max_memory") => {}
                Some(Value::Matrix(matrix)) => {
                    prints.push((spec.name, digest(bytemuck::cast_slice(&matrix.values))))
                }
                value => prints.push((spec.name, described(&value))),
            }
        }
        prints
    }

    pub fn given(&self, name: &str) -> Option<&Value> {
        self.values[position(name).expect("the name is in the table")].as_ref()
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.given(name).is_some()
    }

    pub fn is_published(&self) -> bool {
        matches!(self.given("solver"), Some(Value::Word("published")))
    }

    /// As set, or else by default.
    fn value(&self, name: &str) -> Option<&Value> {
        let at = position(name).expect("the name is in the table");
        self.values[at].as_ref().or(TABLE[at].defaults[usize::from(self.is_published())].as_ref())
    }

    /// This and the like give the [`Self::value`] of an option of their type, if it has one.
    pub fn int(&self, name: &str) -> Option<i64> {
        let &Value::Int(value) = self.value(name)? else { return None };
        Some(value)
    }

    /// 0 if it has none.
    pub fn count(&self, name: &str) -> usize {
        self.int(name).map_or(0, |value| usize::try_from(value).unwrap_or(usize::MAX))
    }

    pub fn double(&self, name: &str) -> Option<f64> {
        let &Value::Double(value) = self.value(name)? else { return None };
        Some(value)
    }

    pub fn choice<T: Choice>(&self, name: &str) -> Option<T> {
        let &Value::Word(word) = self.value(name)? else { return None };
        T::ALL.iter().copied().find(|choice| choice.word() == word)
    }

    pub fn matrix(&self, name: &str) -> Option<Rows<'_>> {
        let Value::Matrix(matrix) = self.value(name)? else { return None };
        Some(matrix.rows())
    }
}
