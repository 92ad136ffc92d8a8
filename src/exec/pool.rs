//! The threads that one call owns.

use std::thread::{Builder, JoinHandle};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::exec::memory;

const STACK: usize = 1 << 20;
/// glibc reserves an arena of this much address space for a thread, and twice that for a moment.
const ARENA: usize = 64 << 20;

pub struct Pool {
    // Fields drop in order: the pool tells its threads to end, then they are joined.
    pool: ThreadPool,
    _threads: Joined,
}

struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        // Tasks catch their own panics, so a join has nothing to report.
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Pool {
    /// Starts `wanted` threads, or as many as the system allows while `reserved` bytes stay free.
    pub fn start(wanted: usize, reserved: f64) -> Option<Self> {
        std::iter::successors(Some(wanted), |count| Some(count / 2))
            .take_while(|&count| count > 0)
            .filter(|count| {
                memory::probe(reserved + ((count + 1) * (STACK + ARENA)) as f64).is_ok()
            })
            .find_map(Self::start_exactly)
    }

    fn start_exactly(count: usize) -> Option<Self> {
        let mut threads = Joined(Vec::new());
        let pool = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
            threads.0.push(Builder::new().stack_size(STACK).spawn(|| thread.run())?);
            Ok(())
        });
        Some(Self { pool: pool.build().ok()?, _threads: threads })
    }

    pub fn len(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs `there` on `count` of the pool's threads while this one runs `here`.
    pub fn beside(&self, count: usize, there: &(dyn Fn() + Sync), here: impl FnOnce()) {
        self.pool.in_place_scope(|scope| {
            (0..count).for_each(|_| scope.spawn(|_| there()));
            here();
        });
    }
}
