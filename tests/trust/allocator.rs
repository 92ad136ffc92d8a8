//! This binary's allocator, and so the library's: it counts bytes, and fails on request.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

/// Rust cannot recover from every small allocation, only from those that grow with the rows.
const LARGE: usize = 128 << 10;

static HELD_BY_PROCESS: AtomicIsize = AtomicIsize::new(0);
static PEAK_OF_PROCESS: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static LARGE_ONES_BEFORE_FAILURE: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// The library asks whether memory can be had by reserving bytes that it never touches.
fn is_probe(layout: Layout) -> bool {
    layout.align() == 1 && layout.size() >= 4 << 20
}

fn count(layout: Layout, sign: isize) {
    let bytes = if is_probe(layout) { 0 } else { sign * layout.size() as isize };
    PEAK_OF_PROCESS.fetch_max(HELD_BY_PROCESS.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    HELD.set(HELD.get() + bytes);
    PEAK.set(PEAK.get().max(HELD.get()));
}

fn counted(layout: Layout, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if let (LARGE.., Some(left)) = (layout.size(), LARGE_ONES_BEFORE_FAILURE.get()) {
        LARGE_ONES_BEFORE_FAILURE.set(left.checked_sub(1));
        if left == 0 {
            return std::ptr::null_mut();
        }
    }
    let block = allocate();
    if !block.is_null() {
        count(layout, 1);
    }
    block
}

// SAFETY: every block comes from the system's allocator and goes back to it.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        counted(layout, || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        counted(layout, || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout, -1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The most bytes that this thread held during `work`, beyond what it held before.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = HELD.get();
    PEAK.set(before);
    (work(), (PEAK.get() - before) as usize)
}

/// As `peak_of`, over all threads: for a test that has the process to itself.
pub fn process_peak_of<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = held_by_process();
    PEAK_OF_PROCESS.store(before, Relaxed);
    (work(), (PEAK_OF_PROCESS.load(Relaxed) - before) as usize)
}

pub fn held_by_process() -> isize {
    HELD_BY_PROCESS.load(Relaxed)
}

/// Fails this thread's large allocation `number`, from 0, and tells whether `work` got that far.
pub fn failing_allocation<T>(number: usize, work: impl FnOnce() -> T) -> (T, bool) {
    LARGE_ONES_BEFORE_FAILURE.set(Some(number));
    (work(), LARGE_ONES_BEFORE_FAILURE.take().is_none())
}
