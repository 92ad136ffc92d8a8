//! Collective fits, with threads for ranks.

mod failures;
mod levels;
mod results;
mod sparse;

use crate::common::*;
pub use results::fit_together;
use std::sync::{Arc, Condvar, Mutex};

/// An all-reduce that notices what would hang MPI, and fails instead.
#[derive(Default)]
struct World {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    offered: Vec<Option<Vec<f64>>>,
    sum: Vec<f64>,
    /// The length of each sum so far.
    traffic: Vec<usize>,
    a_rank_has_left: bool,
    fault: Option<&'static str>,
}

impl World {
    fn sum(&self, rank: usize, values: &mut [f64]) -> i32 {
        let mut state = self.state.lock().unwrap();
        let round = state.traffic.len();
        state.offered[rank] = Some(values.to_vec());
        if state.offered.iter().flatten().any(|other| other.len() != values.len()) {
            state.fault = Some("ranks offered sums of different lengths");
        } else if state.offered.iter().all(Option::is_some) {
            let offered: Vec<_> = state.offered.iter_mut().filter_map(Option::take).collect();
            state.sum =
                (0..values.len()).map(|i| offered.iter().map(|share| share[i]).sum()).collect();
            state.traffic.push(values.len());
        }
        self.changed.notify_all();
        let waiting = |state: &mut State| {
            state.traffic.len() == round && !state.a_rank_has_left && state.fault.is_none()
        };
        let mut state = self.changed.wait_while(state, waiting).unwrap();
        if state.traffic.len() == round {
            state.fault.get_or_insert("a rank returned while another waited for it");
            return 1;
        }
        values.copy_from_slice(&state.sum);
        0
    }

    fn leave(&self) {
        self.state.lock().unwrap().a_rank_has_left = true;
        self.changed.notify_all();
    }
}

/// Each rank's outcome, and the length of each sum.
fn run(
    clusterers: Vec<Clusterer>,
    fit: impl Fn(usize, &Clusterer) -> Outcome<Model> + Sync,
) -> (Vec<Outcome<Model>>, Vec<usize>) {
    let (world, size) = (Arc::new(World::default()), clusterers.len());
    world.state.lock().unwrap().offered = vec![None; size];
    let outcomes = std::thread::scope(|scope| {
        let start = |(rank, mut clusterer): (usize, Clusterer)| {
            let (world, peer, fit) = (&world, world.clone(), &fit);
            clusterer
                .set_ranks(rank as i32, size as i32, move |values| peer.sum(rank, values))
                .unwrap();
            scope.spawn(move || (fit(rank, &clusterer), world.leave()).0)
        };
        let threads: Vec<_> = clusterers.into_iter().enumerate().map(start).collect();
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });
    let state = world.state.lock().unwrap();
    assert_eq!(
        state.fault,
        None,
        "{:?}",
        Vec::from_iter(outcomes.iter().map(|outcome| outcome.as_ref().err()))
    );
    (outcomes, state.traffic.clone())
}

fn spreadable() -> impl Iterator<Item = Method> {
    Method::all().filter(|method| method.engine != Engine::ExactKernel)
}
