//! The error type, and the guard that turns a panic into one.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

pub use crate::ffi::{
    GEOMEXP_ERROR_ARGUMENT as ARGUMENT, GEOMEXP_ERROR_BUFFER as BUFFER,
    GEOMEXP_ERROR_CALLBACK as CALLBACK, GEOMEXP_ERROR_CANCELLED as CANCELLED,
    GEOMEXP_ERROR_FORMAT as FORMAT, GEOMEXP_ERROR_MEMORY as MEMORY,
    GEOMEXP_ERROR_NOT_FINITE as NOT_FINITE, GEOMEXP_ERROR_NULL as NULL,
    GEOMEXP_ERROR_NUMERIC as NUMERIC, GEOMEXP_ERROR_OPTION as OPTION, GEOMEXP_ERROR_PANIC as PANIC,
    GEOMEXP_ERROR_SHAPE as SHAPE, GEOMEXP_ERROR_TOO_FEW_ROWS as TOO_FEW_ROWS,
    GEOMEXP_ERROR_UNSUPPORTED as UNSUPPORTED,
};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Error {
    pub status: i32,
    /// The message with positions counted from 0, and from 1.
    pub messages: [String; 2],
    /// The row and column of the data at fault.
    pub cell: Option<(usize, usize)>,
}

impl Error {
    pub fn new(status: i32, message: String) -> Self {
        Self::positioned(status, |_| message.clone())
    }

    /// An error that names positions: `message` gets the number of the first row.
    pub fn positioned(status: i32, message: impl Fn(usize) -> String) -> Self {
        Self { status, messages: [message(0), message(1)], cell: None }
    }

    /// With a hint at the end of the message.
    pub fn hinting(mut self, hint: &str) -> Self {
        self.messages.iter_mut().for_each(|message| *message += &format!("; {hint}"));
        self
    }
}

/// `fault!(SHAPE, "d is {d}")` makes an [`Error`].
macro_rules! fault {
    ($status:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::$status, format!($($message)+))
    };
}

/// Returns a [`fault!`] unless the condition holds. A comparison with NaN does not hold.
macro_rules! require {
    ($condition:expr, $status:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::fault!($status, $($message)+));
        }
    };
}
pub(crate) use {fault, require};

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
        Err(fault!(PANIC, "internal error in geomexp: {}", text.unwrap_or("unknown panic")))
    })
}
