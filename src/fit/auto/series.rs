//! The choice for features of series, which form many small groups, or bent lines, far more often than
//! the clouds that a mixture expects. Two cuts of their graph meet: the cheapest, and the more even one
//! that random walks give.

use super::contest::{Contest, Entry, agreement};
use super::groups::Groups;
use crate::error::Result;
use crate::model::Fitted;
use crate::model::verdict::{Candidate, Reason};

/// With this adjusted Rand index, the two differ at their borders. There the cheapest is the better, as it
/// heeds the density.
const BUT_FOR_BORDERS: f64 = 0.8;
/// It also wins if it is this many times as clean, or explains this many times as much.
const CLEARLY: f64 = 3.0;
/// Leaks that differ by no more are alike.
const ROWS_BY_CHANCE: f64 = 2.0;

impl Contest<'_> {
    pub(super) fn decide_for_series(&mut self) -> Result<(Candidate, Reason)> {
        let (k, graphs) = (self.mixture.k(), self.lineup());
        if k == 1 {
            return Ok((Candidate::Mixture, Reason::NoValley));
        }
        for (done, &candidate) in graphs.iter().enumerate() {
            if let Some(graph) = self.graph(candidate, k)? {
                self.entries.push(self.measured(candidate, k, graph)?);
            }
            self.worker.advance((done + 1) as f64 / graphs.len() as f64);
        }
        self.tally()?;
        let (winner, reason) = match &self.entries[1..] {
            [] => return Ok((Candidate::Mixture, Reason::Alone)),
            [even, cheapest] if agreement(even, cheapest)? >= BUT_FOR_BORDERS => {
                (cheapest, Reason::Borders)
            }
            [even, cheapest] => self.better_of(even, cheapest)?,
            [only, ..] => (only, Reason::Agrees),
        };
        if self.entries[0].is_same_as(winner)? && self.leaves_no_doubt()? {
            return Ok((Candidate::Mixture, Reason::Same));
        }
        Ok((winner.candidate, reason))
    }

    /// Even clusters suit most real series, but would cut a large group in two beside a small one.
    fn better_of<'e>(
        &'e self,
        even: &'e Entry,
        cheapest: &'e Entry,
    ) -> Result<(&'e Entry, Reason)> {
        let worker = self.worker.silent();
        let groups = Groups::find(self.common, self.mixture, self.excerpt, worker)?;
        if groups.count == even.k {
            let mut best = (f64::NEG_INFINITY, even);
            for entry in [even, cheapest, &self.entries[0]] {
                let agreement = groups.agreement(self.model_of(entry), worker)?;
                best = if agreement > best.0 { (agreement, entry) } else { best };
            }
            return Ok((best.1, Reason::Groups));
        }
        let by_chance = ROWS_BY_CHANCE / even.labels.len() as f64;
        let explained = |own: &Entry| groups.explained_by(self.model_of(own), worker);
        Ok(if even.leak > CLEARLY * cheapest.leak + by_chance {
            (cheapest, Reason::Cleanest)
        } else if cheapest.leak <= even.leak + by_chance
            && explained(cheapest)? > CLEARLY * explained(even)?
        {
            (cheapest, Reason::Farthest)
        } else {
            (even, Reason::Even)
        })
    }

    fn model_of<'e>(&'e self, entry: &'e Entry) -> &'e Fitted {
        entry.graph.as_ref().map_or(self.mixture, |own| &own.1)
    }
}
