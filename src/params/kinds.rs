//! The types that options have, and how a caller's value becomes a checked one.

use std::sync::Arc;

use crate::data::checks::check_small;
use crate::error::{Result, fault, quoted, require};
use crate::numeric::linalg::{Matrix, Rows};

/// A type with its range.
pub enum Kind {
    Int {
        min: i64,
        max: i64,
    },
    Double {
        rule: &'static str,
        holds: fn(f64) -> bool,
    },
    Choice(&'static [&'static str]),
    /// The check takes the option's name, the matrix and k.
    Matrix(fn(&str, Rows, usize) -> Result<()>),
}

/// A value as a caller gives it.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    Int(i64),
    Double(f64),
    Word(&'a str),
    Matrix(Rows<'a>),
}

/// A value that has passed its checks.
#[derive(Clone, Debug)]
pub enum Value {
    Int(i64),
    Double(f64),
    Word(&'static str),
    Matrix(Arc<Matrix>),
}

impl Kind {
    pub fn check(&self, name: &str, given: Given, k: usize) -> Result<Value> {
        match (self, given) {
            (&Self::Int { min, max }, Given::Int(value)) => {
                require!(
                    (min..=max).contains(&value),
                    Option,
                    "option {name} is {value}; it must be from {min} to {max}"
                );
                Ok(Value::Int(value))
            }
            (Self::Double { rule, holds }, Given::Double(value)) => {
                require!(holds(value), Option, "option {name} is {value:?}; it must be {rule}");
                Ok(Value::Double(value))
            }
            (Self::Choice(words), Given::Word(value)) => {
                let word = words.iter().find(|&&word| word == value);
                word.map(|word| Value::Word(word)).ok_or_else(|| {
                    let (value, words) = (quoted(value), words.join(", "));
                    fault!(Option, "option {name} is {value}; it must be one of {words}")
                })
            }
            (Self::Matrix(check), Given::Matrix(value)) => {
                check(name, value, k)?;
                Ok(Value::Matrix(Arc::new(value.to_matrix()?)))
            }
            _ => {
                let wanted = match self {
                    Self::Int { .. } => "an int",
                    Self::Double { .. } => "a double",
                    Self::Choice(_) => "a string",
                    Self::Matrix(_) => "a matrix",
                };
                let given = match given {
                    Given::Int(_) => "an int",
                    Given::Double(_) => "a double",
                    Given::Word(_) => "a string",
                    Given::Matrix(_) => "a matrix",
                };
                Err(fault!(
                    Option,
                    "option {name} has the wrong type: it takes {wanted}, not {given}"
                ))
            }
        }
    }
}

/// Checks a matrix option's values, if it `fits` the `shape` described.
pub fn check_matrix(name: &str, value: Rows, fits: bool, shape: &str) -> Result<()> {
    require!(fits, Shape, "{name} is {} x {}; it must have {shape}", value.n, value.d);
    check_small(name, value)
}

/// An enum whose variants are the words of an option.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];
    const WORDS: &[&str];

    fn word(self) -> &'static str;
}

/// Declares a [`Choice`].
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $crate::params::kinds::Choice for $name {
            const ALL: &[Self] = &[$(Self::$variant),+];
            const WORDS: &[&str] = &[$($word),+];

            fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }
    };
}
pub(super) use choice;
