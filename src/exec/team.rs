//! Who does the work of one call: its threads, its peers on other ranks, and the progress callback.

#[cfg(test)]
mod tests;

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::*};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::pool::Pool;
use super::ranks::Link;
use super::{Additive, memory};
use crate::error::{Result, catch_panic, fault, require};

pub const MAX_THREADS: usize = 1024;

/// Takes the fraction done, and returns 0 to go on.
pub type Progress = Arc<dyn Fn(f64) -> i32 + Send + Sync>;

/// Work is counted in multiply-adds, roughly. Less than this is not worth waking a thread.
const WORK_TO_SPLIT: f64 = 4e5;
/// Threads start once a call has had this much work that they could have shared.
const WORK_TO_START: f64 = 2.4e7;
const REPORT_INTERVAL: Duration = Duration::from_millis(50);
const EARLY_REPORTS: usize = 32;

/// Lives for one call, so that no thread outlives it and a forked child inherits none.
pub struct Team<'a> {
    /// 0 is all that the machine offers.
    threads: usize,
    pool: OnceLock<Option<Pool>>,
    work_seen: AtomicU64,
    /// Bytes that the call will still need, which new threads must leave free.
    reserved: AtomicU64,
    /// A task of the work that is being shared has failed.
    stopping: AtomicBool,
    /// By the progress callback, and for good.
    cancelled: AtomicBool,
    progress: Option<Progress>,
    /// Bits of a non-negative `f64`, which order as the number does.
    fraction: AtomicU64,
    last_report: Mutex<Instant>,
    reports: AtomicUsize,
    ranks: Option<&'a Link<'a>>,
}

impl<'a> Team<'a> {
    pub fn new(threads: usize, progress: Option<Progress>, ranks: Option<&'a Link<'a>>) -> Self {
        Self {
            threads,
            pool: OnceLock::new(),
            work_seen: AtomicU64::new(0),
            reserved: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
            cancelled: AtomicBool::new(false),
            progress,
            fraction: AtomicU64::new(0),
            last_report: Mutex::new(Instant::now()),
            reports: AtomicUsize::new(0),
            ranks,
        }
    }

    /// The handle of the thread that called the library.
    pub fn caller(&self) -> Worker<'_> {
        Worker {
            team: self,
            is_caller: true,
            may_split: true,
            is_metered: false,
            ranks: self.ranks,
            stage: (0.0, 1.0),
        }
    }
}

/// One thread's handle on its [`Team`].
#[derive(Clone, Copy)]
pub struct Worker<'a> {
    team: &'a Team<'a>,
    is_caller: bool,
    may_split: bool,
    is_metered: bool,
    ranks: Option<&'a Link<'a>>,
    /// The start and length of the part of the whole call that this handle reports on.
    stage: (f64, f64),
}

impl<'a> Worker<'a> {
    /// With `alone`, a handle that keeps all work on this thread, as callbacks need.
    pub fn alone_if(self, alone: bool) -> Self {
        Self { may_split: self.may_split && !alone, ..self }
    }

    /// A handle that knows of no other ranks, for work on rows that every rank holds.
    pub fn local(self) -> Self {
        Self { ranks: None, ..self }
    }

    /// A handle whose progress from 0 to 1 is this one's from `from` to `to`.
    pub fn stage(self, from: f64, to: f64) -> Self {
        let (start, length) = self.stage;
        Self { stage: (start + from * length, (to - from) * length), ..self }
    }

    /// A handle that moves no progress, for work that its caller counts.
    pub fn silent(self) -> Self {
        self.stage(0.0, 0.0)
    }

    /// The part of this handle's progress for step `number` of a loop of unknown length. It is half
    /// done after `typical` steps.
    pub fn step(self, number: usize, typical: f64) -> Self {
        let after = |steps: usize| steps as f64 / (steps as f64 + typical);
        self.stage(after(number), after(number + 1))
    }

    /// A handle whose progress follows the items of [`Self::for_each`].
    pub fn metered(self) -> Self {
        Self { is_metered: true, ..self }
    }

    /// Shares this handle's progress among `count` tasks that may run in any order.
    pub fn turns(self, count: usize) -> Turns {
        Turns { count: count as f64, done: AtomicUsize::new(0) }
    }

    pub fn threads(self) -> usize {
        match self.team.threads {
            0 => all_cores(),
            threads => threads,
        }
    }

    /// Checks that `bytes` can be had, and keeps threads that start later from taking them.
    pub fn reserve(self, bytes: f64) -> Result<()> {
        memory::probe(bytes).inspect(|()| self.team.reserved.store(bytes as u64, Relaxed))
    }

    /// Records that `fraction` of this handle's stage is done.
    pub fn advance(self, fraction: f64) {
        let overall = (self.stage.0 + fraction * self.stage.1).clamp(0.0, 1.0);
        self.team.fraction.fetch_max(overall.to_bits(), Relaxed);
    }

    /// Fails if the call is being stopped. Long loops call this every millisecond or so.
    pub fn check(self) -> Result<()> {
        let team = self.team;
        if self.is_caller && team.progress.is_some() {
            let due = lock(&team.last_report).elapsed() >= REPORT_INTERVAL;
            if due {
                return self.report();
            }
        }
        self.check_stopping()
    }

    /// [`Self::check`], calling the progress callback even if it ran a moment ago.
    pub fn report(self) -> Result<()> {
        self.check_stopping()?;
        if let (true, Some(progress)) = (self.is_caller, &self.team.progress) {
            let status = progress(f64::from_bits(self.team.fraction.load(Relaxed)));
            *lock(&self.team.last_report) = Instant::now();
            self.team.cancelled.fetch_or(status != 0, Relaxed);
            require!(status == 0, Cancelled, "cancelled: the progress callback returned {status}");
        }
        Ok(())
    }

    /// [`Self::report`] for a call's first few steps, so that a short call is heard from, and then
    /// [`Self::check`], so that a slow callback does not set the pace.
    pub fn report_early(self) -> Result<()> {
        let early = self.is_caller && self.team.reports.fetch_add(1, Relaxed) < EARLY_REPORTS;
        if early { self.report() } else { self.check() }
    }

    fn check_stopping(self) -> Result<()> {
        require!(!self.team.stopping.load(Relaxed), Cancelled, "cancelled by an earlier error");
        Ok(())
    }

    /// This rank's number, and how many ranks there are.
    pub fn rank(self) -> (usize, usize) {
        self.ranks.map_or((0, 1), Link::position)
    }

    /// Adds `values` across ranks, in place. Every rank must come here with the same length.
    pub fn sum(self, values: &mut [f64]) -> Result<()> {
        match self.ranks {
            Some(link) if self.is_caller => link.sum(values),
            Some(_) => {
                Err(fault!(Panic, "internal error in geomexp: a sum off the calling thread"))
            }
            None => Ok(()),
        }
    }

    /// [`Self::sum`] for named sums.
    pub fn sum_each<T: Additive>(self, sums: &mut [T]) -> Result<()> {
        if self.is_distributed() {
            let mut values: Vec<f64> =
                sums.iter_mut().flat_map(T::fields).map(|field| *field).collect();
            self.sum(&mut values)?;
            sums.iter_mut().flat_map(T::fields).zip(values).for_each(|(field, sum)| *field = sum);
        }
        Ok(())
    }

    /// Every rank's `values`, one rank after another.
    pub fn gather(self, values: &[f64]) -> Result<Vec<f64>> {
        let (rank, size) = self.rank();
        let mut table = memory::zeroed(size * values.len())?;
        table[rank * values.len()..][..values.len()].copy_from_slice(values);
        self.sum(&mut table)?;
        Ok(table)
    }

    /// Where this rank's `count` items lie among those of all ranks.
    pub fn place(self, count: usize) -> Result<Place> {
        let counts = self.gather(&[count as f64])?;
        let up_to = |rank: usize| counts[..rank].iter().sum::<f64>() as usize;
        Ok(Place { before: up_to(self.rank().0), total: up_to(counts.len()) })
    }

    pub fn is_distributed(self) -> bool {
        self.ranks.is_some()
    }

    /// Runs `task` on each item and returns the results in order. Threads share the items if
    /// `work` makes that worth while. An error stops the other tasks, and the caller may handle it.
    pub fn map<I: Send, T: Send>(
        self,
        work: f64,
        items: impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Send,
        task: impl Fn(Worker<'a>, I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let results = Mutex::new(Vec::from_iter((0..items.len()).map(|_| None)));
        self.for_each(work, items.enumerate(), |worker, (position, item)| {
            let result = task(worker, item)?;
            lock(&results)[position] = Some(result);
            Ok(())
        })?;
        Ok(lock(&results).drain(..).flatten().collect())
    }

    /// [`Self::map`] without results.
    pub fn for_each<I: Send>(
        self,
        work: f64,
        items: impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Send,
        task: impl Fn(Worker<'a>, I) -> Result<()> + Sync,
    ) -> Result<()> {
        let count = items.len();
        let queue = Mutex::new(items);
        Self { is_metered: false, ..self }.share(work, count, &|worker| {
            loop {
                if self.is_metered {
                    worker.advance(1.0 - lock(&queue).len() as f64 / count.max(1) as f64);
                }
                worker.check()?;
                // From opposite ends, so that a thread finds its rows in its cache in the next pass.
                let item = match worker.is_caller {
                    true => lock(&queue).next(),
                    false => lock(&queue).next_back(),
                };
                match item {
                    Some(item) => task(worker, item)?,
                    None => return Ok(()),
                }
            }
        })
    }

    /// Runs `drain` here and on up to `count - 1` other threads, and returns the first error.
    fn share(
        self,
        work: f64,
        count: usize,
        drain: &(dyn Fn(Worker<'a>) -> Result<()> + Sync),
    ) -> Result<()> {
        let Some(pool) = self.pool_for(work, count) else {
            return drain(self);
        };
        let first_error = Mutex::new(None);
        let attempt = |body: &dyn Fn() -> Result<()>| {
            if let Err(error) = catch_panic(body) {
                lock(&first_error).get_or_insert(error);
                self.team.stopping.store(true, Relaxed);
            }
        };
        let helpers = pool.len().min(count - 1);
        let running = AtomicUsize::new(helpers);
        let caller = self.alone_if(true);
        pool.beside(
            helpers,
            &|| {
                attempt(&|| drain(Worker { is_caller: false, ..caller }));
                running.fetch_sub(1, Release);
            },
            || {
                attempt(&|| drain(caller));
                let since = Instant::now();
                while running.load(Acquire) > 0 {
                    // Most waits are shorter than a sleep. During the rest, callbacks still run.
                    if since.elapsed() < Duration::from_millis(2) {
                        std::thread::yield_now();
                    } else {
                        attempt(&|| caller.check());
                        std::thread::sleep(Duration::from_micros(50));
                    }
                }
            },
        );
        self.team.stopping.store(self.team.cancelled.load(Relaxed), Relaxed);
        lock(&first_error).take().map_or(Ok(()), Err)
    }

    /// Says that this much work is coming, so that threads need not wait to see it before they start.
    pub fn expect(self, work: f64) {
        self.team.work_seen.fetch_add(work.min(WORK_TO_START) as u64, Relaxed);
    }

    fn pool_for(self, work: f64, count: usize) -> Option<&'a Pool> {
        let team = self.team;
        if !self.may_split || count < 2 || work < WORK_TO_SPLIT {
            return None;
        }
        let earlier = team.work_seen.fetch_add(work.min(WORK_TO_START) as u64, Relaxed);
        if earlier as f64 + work < WORK_TO_START {
            return None;
        }
        let start = || Pool::start(self.threads() - 1, team.reserved.load(Relaxed) as f64);
        team.pool.get_or_init(start).as_ref()
    }
}

/// How many items are on the ranks before this one, and on all.
pub struct Place {
    pub before: usize,
    pub total: usize,
}

pub struct Turns {
    count: f64,
    done: AtomicUsize,
}

impl Turns {
    /// Runs one task with its share of the progress.
    pub fn take<T>(&self, worker: Worker, task: impl FnOnce(Worker) -> Result<T>) -> Result<T> {
        let done = self.done.load(Relaxed) as f64;
        let result = task(worker.stage(done / self.count, (done + 1.0) / self.count))?;
        worker.advance((self.done.fetch_add(1, Relaxed) + 1) as f64 / self.count);
        Ok(result)
    }
}

/// The machine's, or fewer if `GEOMEXP_MAX_THREADS` says so at the first call.
fn all_cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| {
        let allowed = std::env::var("GEOMEXP_MAX_THREADS").ok().and_then(|text| text.parse().ok());
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        cores.min(allowed.map_or(MAX_THREADS, NonZero::get))
    })
}

/// A panic is reported as an error, so a poisoned lock has nothing to add.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
