//! The error type, and the guard that turns a panic into one.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// The result of everything here that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong. The numbers are the C interface's status codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A pointer from C is NULL or misaligned.
    Null = 1,
    /// An argument has a value that it may not have.
    Argument = 2,
    /// A size is zero, past its limit, or at odds with another.
    Shape = 3,
    /// An array holds NaN or an infinity.
    NotFinite = 4,
    /// An output buffer from C is too short.
    Buffer = 5,
    /// An option is out of range, of no use here, or at odds with another.
    Option = 6,
    /// There are too few distinct rows.
    TooFewRows = 7,
    /// Overflow, underflow, or a matrix that is not symmetric or not positive semi-definite.
    Numeric = 8,
    /// A callback failed, or gave values that it may not give.
    Callback = 9,
    /// The progress callback cancelled the call.
    Cancelled = 10,
    /// Memory ran out, or the fit would pass `max_memory`.
    Memory = 11,
    /// A saved model is damaged, or from a newer version.
    Format = 12,
    /// The request is sound, but cannot be met with this kernel, model or spread of ranks.
    Unsupported = 13,
    /// A bug in the library.
    Panic = 14,
}

impl ErrorKind {
    /// The kind whose number another rank has sent.
    pub(crate) fn from_number(number: i32) -> Self {
        use ErrorKind::*;
        #[rustfmt::skip]
        let kinds = [
            Null, Argument, Shape, NotFinite, Buffer, Option, TooFewRows, Numeric, Callback,
            Cancelled, Memory, Format, Unsupported,
        ];
        kinds.into_iter().find(|&kind| kind as i32 == number).unwrap_or(Panic)
    }
}

/// A failure, whose message names the argument, its value and the rule that it broke.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", messages[0])]
pub struct Error {
    pub(crate) kind: ErrorKind,
    /// The message with positions counted from 0, and from 1.
    pub(crate) messages: [String; 2],
    pub(crate) cell: Option<(usize, usize)>,
    /// The column of the data that the messages give by number, if it is at fault as a whole.
    pub(crate) column: Option<usize>,
}

/// None in place of the error that there are too few rows, for a caller that can do without.
pub(crate) fn unless_too_few<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::TooFewRows => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The row and column of the data, if one value is at fault.
    pub fn cell(&self) -> Option<(usize, usize)> {
        self.cell
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self::positioned(kind, |_| message.clone())
    }

    /// An error that names positions: `message` gets the number of the first row.
    pub(crate) fn positioned(kind: ErrorKind, message: impl Fn(usize) -> String) -> Self {
        Self { kind, messages: [message(0), message(1)], cell: None, column: None }
    }

    /// An error that says `what` of a whole column of the data.
    pub(crate) fn in_column(kind: ErrorKind, column: usize, what: &str) -> Self {
        let error = Self::positioned(kind, |base| format!("column {} of x {what}", column + base));
        Self { column: Some(column), ..error }
    }

    /// An error that says which `rule` one value of the data breaks.
    pub(crate) fn in_cell(
        kind: ErrorKind,
        (row, column): (usize, usize),
        value: f64,
        rule: &str,
    ) -> Self {
        let error = Self::positioned(kind, |base| {
            format!("x has {value:?} at row {}, column {}; {rule}", row + base, column + base)
        });
        Self { cell: Some((row, column)), ..error }
    }

    /// With a hint at the end of the message.
    pub(crate) fn hinting(mut self, hint: &str) -> Self {
        self.messages.iter_mut().for_each(|message| *message += &format!("; {hint}"));
        self
    }
}

/// `fault!(Shape, "d is {d}")` makes an [`Error`].
macro_rules! fault {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns a [`fault!`] unless the condition holds. A comparison with NaN does not hold.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::fault!($kind, $($message)+));
        }
    };
}
pub(crate) use {fault, require};

/// A caller's text as a message shows it: in quotes, escaped, and not too long.
pub fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(80).collect::<String>())
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `body`, returning a panic as an error and printing nothing.
pub fn catch_panic<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        // A host that links us statically may have Rust code of its own, whose panics still print.
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !GUARDED.get() {
                previous(info);
            }
        }));
    });
    let outer = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    GUARDED.set(outer);
    outcome.unwrap_or_else(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let text = owned.or(payload.downcast_ref::<&str>().copied());
        Err(fault!(Panic, "internal error in geomexp: {}", text.unwrap_or("unknown panic")))
    })
}
