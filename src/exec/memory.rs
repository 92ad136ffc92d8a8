//! Allocation that fails with an error instead of aborting.
//!
//! Whatever grows with the number of rows comes from [`zeroed`]. A call also [`probe`]s for its
//! whole estimate before it starts, which covers the small allocations in between.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use bytemuck::Zeroable;

use crate::error::{Error, Result, fault};

/// Room for messages, scratch tiles and the allocator's own growth.
const HEADROOM: usize = 4 << 20;

pub fn zeroed<T: Zeroable>(count: usize) -> Result<Vec<T>> {
    let mut values = bytemuck::allocation::try_zeroed_vec(count)
        .map_err(|()| exhausted(count as f64 * size_of::<T>() as f64))?;
    if size_of_val(values.as_slice()) >= HEADROOM {
        prefer_huge_pages(&mut values);
        probe(0.0)?;
    }
    Ok(values)
}

pub fn copied<T: Zeroable + Copy>(values: &[T]) -> Result<Vec<T>> {
    let mut copy = zeroed(values.len())?;
    copy.copy_from_slice(values);
    Ok(copy)
}

/// What `cell` holds, made now if need be.
pub fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(held) => Ok(held),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

/// Makes room for `more` values at the end.
#[inline]
pub fn grow<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    values
        .try_reserve(more)
        .map_err(|_| exhausted((values.len() + more) as f64 * size_of::<T>() as f64))
}

/// Checks that `bytes` could be allocated now, without touching them.
pub fn probe(bytes: f64) -> Result<()> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact((bytes as usize).saturating_add(HEADROOM))
        .map_err(|_| exhausted(bytes + HEADROOM as f64))?;
    std::hint::black_box(&room);
    Ok(())
}

fn exhausted(bytes: f64) -> Error {
    fault!(Memory, "out of memory: could not allocate {}", describe(bytes))
}

pub fn describe(bytes: f64) -> String {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|&(power, _)| bytes >= 2_f64.powi(power)) {
        Some((power, unit)) => {
            format!("{bytes:.0} bytes ({:.1} {unit})", bytes / 2_f64.powi(power))
        }
        None => format!("{bytes:.0} bytes"),
    }
}

/// Of a matrix of doubles.
pub fn matrix_bytes(rows: usize, columns: usize) -> f64 {
    8.0 * rows as f64 * columns as f64
}

/// Three quarters of the machine's memory, or of the container's where that is less.
pub fn default_limit() -> f64 {
    static LIMIT: OnceLock<f64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let container = super::cgroup::memory_limit(|path| std::fs::read_to_string(path).ok());
        0.75 * physical_memory().min(container.map_or(f64::INFINITY, |bytes| bytes as f64))
    })
}

#[cfg(unix)]
fn physical_memory() -> f64 {
    // SAFETY: sysconf takes no pointers.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as f64 * libc::sysconf(libc::_SC_PAGESIZE) as f64 }
}

/// Elsewhere the allocator does not overcommit, so its refusal is the limit.
#[cfg(not(unix))]
fn physical_memory() -> f64 {
    f64::INFINITY
}

/// Faulting in 4 KiB pages takes longer than computing a Gram matrix.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(values: &mut [T]) {
    const PAGE: usize = 64 << 10;
    let start = values.as_mut_ptr().cast::<u8>();
    let skip = start.align_offset(PAGE);
    let length = size_of_val(values).saturating_sub(skip) / PAGE * PAGE;
    // SAFETY: the range lies inside `values`, and the advice does not change its contents.
    unsafe { libc::madvise(start.wrapping_add(skip).cast(), length, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}

/// A zeroed buffer that starts on a cache line, so that no vector straddles two.
pub struct Aligned<T> {
    values: Vec<T>,
    start: usize,
}

impl<T: Zeroable> Aligned<T> {
    pub fn zeroed(count: usize) -> Result<Self> {
        const LINE: usize = 64;
        let mut values = zeroed::<T>(count.saturating_add(LINE / size_of::<T>()))?;
        let start = values.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        values.truncate(start + count);
        Ok(Self { values, start })
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.values[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.start..]
    }
}
