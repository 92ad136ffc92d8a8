//! Sums across ranks, arranged so that a failure on one rank reaches all of them.
//!
//! Every sum is announced by a small one of fixed length. A rank that has failed does not know
//! what the others will sum next, but it can always join that announcement.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, ErrorKind, Result, catch_panic, fault, require};

pub type SumCallback = Arc<dyn Fn(&mut [f64]) -> i32 + Send + Sync>;

#[derive(Clone)]
pub struct Ranks {
    pub rank: usize,
    pub size: usize,
    pub sum: SumCallback,
}

/// The sum of the squares of this many ranks' numbers is still exact.
const MAX_RANKS: i32 = 100_000;
/// Messages travel as one double a byte, cut to this length.
const MESSAGE_BYTES: usize = 512;

/// One fit's conversation with the other ranks.
pub struct Link<'a> {
    ranks: &'a Ranks,
    /// The ranks have shared a failure, or cannot: there are no more sums to join.
    closed: AtomicBool,
}

impl Ranks {
    pub fn new(rank: i32, size: i32, sum: SumCallback) -> Result<Self> {
        require!(
            (0..size).contains(&rank) && size <= MAX_RANKS,
            Argument,
            "rank is {rank} and size is {size}; they must have 0 <= rank < size <= {MAX_RANKS}"
        );
        Ok(Self { rank: rank as usize, size: size as usize, sum })
    }

    /// Runs `body` so that it succeeds on every rank or fails on every rank.
    pub fn together<T>(&self, body: impl FnOnce(&Link) -> Result<T>) -> Result<T> {
        let link = Link { ranks: self, closed: AtomicBool::new(false) };
        let outcome = catch_panic(|| body(&link));
        if !link.closed.load(Relaxed) {
            link.announce(0, outcome.as_ref().err())?;
        }
        outcome
    }
}

impl Link<'_> {
    pub fn position(&self) -> (usize, usize) {
        (self.ranks.rank, self.ranks.size)
    }

    pub fn sum(&self, values: &mut [f64]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        self.announce(values.len(), None)?;
        self.call(values)
    }

    fn call(&self, values: &mut [f64]) -> Result<()> {
        match (self.ranks.sum)(values) {
            0 => Ok(()),
            status => {
                let rank = self.ranks.rank;
                self.close(fault!(Callback, "rank {rank}: the sum callback returned {status}"))
            }
        }
    }

    fn close(&self, error: Error) -> Result<()> {
        self.closed.store(true, Relaxed);
        Err(error)
    }

    /// Tells the others the length of the next sum, or that this rank has failed.
    fn announce(&self, length: usize, failure: Option<&Error>) -> Result<()> {
        // Reduced so that its square sums exactly.
        let length = (length % 65_521) as f64;
        let (rank, size) = (self.ranks.rank as f64, self.ranks.size as f64);
        let failed = f64::from(u8::from(failure.is_some()));
        let mut header = [failed, length, length * length, size, rank * rank];
        self.call(&mut header)?;
        let [failures, lengths, squares, sizes, ranks] = header;
        if sizes != size * size || ranks != (size - 1.0) * size * (2.0 * size - 1.0) / 6.0 {
            return self.close(fault!(
                Argument,
                "rank {rank}: the processes that the sum callback reaches are not ranks 0 to {} \
                 of size {size}, once each",
                size - 1.0
            ));
        }
        if failures > 0.0 {
            let error = self.share(failure)?;
            return self.close(error);
        }
        if lengths != size * length || squares != size * length * length {
            return self.close(fault!(
                Callback,
                "rank {rank}: the ranks are out of step; the sum callback must give every rank \
                 the same bits"
            ));
        }
        Ok(())
    }

    /// The error of the lowest rank that failed.
    fn share(&self, failure: Option<&Error>) -> Result<Error> {
        let mut statuses = vec![0.0; self.ranks.size];
        statuses[self.ranks.rank] = failure.map_or(0.0, |error| f64::from(error.kind as i32));
        self.call(&mut statuses)?;
        let culprit = statuses.iter().position(|&status| status != 0.0).unwrap_or(0);
        let own = failure.filter(|_| culprit == self.ranks.rank);
        let mut bytes = [[0.0; MESSAGE_BYTES]; 2];
        for (slots, message) in bytes.iter_mut().zip(own.iter().flat_map(|error| &error.messages)) {
            slots.iter_mut().zip(message.bytes()).for_each(|(slot, byte)| *slot = byte.into());
        }
        self.call(bytes.as_flattened_mut())?;
        let shared = Error::positioned(ErrorKind::from_number(statuses[culprit] as i32), |base| {
            let text = bytes[base].iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0);
            format!("rank {culprit}: {}", String::from_utf8_lossy(&text.collect::<Vec<_>>()))
        });
        Ok(Error { cell: own.and_then(|error| error.cell), ..shared })
    }
}
