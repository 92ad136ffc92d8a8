use std::process::Command;
use std::sync::Barrier;

use super::*;
use crate::error::ErrorKind;

/// Two tasks that wait for each other, so that one of them is on a worker thread.
fn on_two_threads(task: impl Fn(Worker) + Sync) -> Result<()> {
    let (team, both) = (Team::new(2, None, None), Barrier::new(2));
    team.caller().for_each(WORK_TO_START, 0..2, |worker, _| {
        both.wait();
        task(worker);
        Ok(())
    })
}

#[test]
fn a_panic_on_a_worker_is_a_silent_error_and_the_next_call_works() {
    const MARK: &str = "GEOMEXP_TEST_IS_ISOLATED";
    if std::env::var_os(MARK).is_none() {
        let name = std::thread::current().name().unwrap().to_owned();
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", &name, "--nocapture"])
            .env(MARK, "1")
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&child.stdout).contains(" 1 passed"), "{child:?}");
        assert!(child.stderr.is_empty(), "{child:?}");
        return;
    }
    let error = on_two_threads(|worker| assert!(worker.is_caller, "trouble {}", 7)).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Panic);
    assert!(error.messages[0].ends_with("trouble 7"), "{error:?}");

    let done = AtomicUsize::new(0);
    on_two_threads(|_| _ = done.fetch_add(1, Relaxed)).unwrap();
    assert_eq!(done.into_inner(), 2);
}

#[test]
fn a_team_works_on_after_an_error_but_not_after_a_cancel() {
    for is_cancelled in [false, true] {
        let team = Team::new(2, Some(Arc::new(move |_| i32::from(is_cancelled))), None);
        let failure = team.caller().for_each(WORK_TO_START, 0..2, |_, _| {
            _ = team.caller().report();
            Err(fault!(TooFewRows, "to be handled"))
        });
        assert!(failure.is_err());
        let again = team.caller().for_each(WORK_TO_START, 0..2, |_, _| Ok(()));
        assert_eq!(again.is_err(), is_cancelled);
    }
}

#[test]
fn a_metered_loop_moves_the_progress_and_its_inner_loops_do_not() {
    let (team, seen) = (Team::new(1, None, None), Mutex::new(Vec::new()));
    let task = |worker: Worker, _| {
        worker.for_each(0.0, 0..3, |_, _| Ok(()))?;
        lock(&seen).push(f64::from_bits(team.fraction.load(Relaxed)));
        Ok(())
    };
    team.caller().stage(0.5, 1.0).metered().for_each(0.0, 0..4, task).unwrap();
    assert_eq!(*lock(&seen), [0.5, 0.625, 0.75, 0.875]);
}
