//! Another Rust library in the user's program.

/// 1 if this library can still catch its own panics.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_unwinds() -> i32 {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err().into()
}
