//! Shared handles, forks, and the threads that a call starts.

use crate::common::process::{forked, isolated};
use crate::common::*;
use geomexp::ffi::*;

#[test]
fn many_threads_share_a_clusterer_and_a_model() {
    for method in Method::all() {
        let x = method.threaded_rows();
        let (clusterer, shares) = (method.brief(4), [x.select(0..100), x.select(0..x.n / 2)]);
        let expected = shares.each_ref().map(|share| clusterer.fit(share));
        std::thread::scope(|scope| {
            for thread in 0..8 {
                let (clusterer, share, model) =
                    (&clusterer, &shares[thread % 2], &expected[thread % 2]);
                scope.spawn(move || {
                    assert!(clusterer.fit(share).save() == model.save(), "{method:?}");
                    assert!(model.predict(share) == model.labels(), "{method:?}");
                    let wrong = Matrix::one_row(&vec![0.0; 10 + thread]);
                    assert_refused(
                        model.try_predict(&wrong),
                        GEOMEXP_ERROR_SHAPE,
                        &[&wrong.d.to_string()],
                    );
                });
            }
        });
    }
}

#[test]
fn a_forked_child_fits_as_its_parent_did() {
    isolated(&[], || {
        for method in Method::all() {
            let (x, clusterer) = (method.threaded_rows(), method.brief(4).with("n_threads", 2));
            let model = clusterer.fit(&x);
            let same =
                || clusterer.fit(&x).save() == model.save() && model.predict(&x) == model.labels();
            let ending = forked(|| i32::from(!same()));
            assert!(ending.success(), "{method:?}: {ending}");
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_fit_starts_the_threads_asked_for_and_leaves_none() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static MOST: AtomicUsize = AtomicUsize::new(0);
    let running = || std::fs::read_dir("/proc/self/task").unwrap().count();
    isolated(&[], || {
        let before = running();
        for method in Method::all() {
            let large = method.threaded_rows();
            for (x, threads, started) in [(&large, 1, 0), (&large, 3, 2), (&waves(20), 3, 0)] {
                let watch = move |_| {
                    MOST.fetch_max(running(), Relaxed);
                    0
                };
                method.brief(4).with("n_threads", threads).with_progress(watch).fit(x);
                assert_eq!(MOST.swap(0, Relaxed), before + started, "{method:?}, {} rows", x.n);
                // The system lists a joined thread for a moment longer.
                let gone = |_| {
                    std::thread::sleep(std::time::Duration::from_millis(1));
                    running() == before
                };
                assert!((0..10_000).any(gone), "{method:?}");
            }
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_fit_goes_on_when_no_thread_can_start() {
    isolated(&[], || {
        for method in Method::all() {
            let (x, clusterer) = (method.threaded_rows(), method.brief(4).with("n_threads", 3));
            let expected = clusterer.fit(&x);
            let ending = forked(|| {
                forbid_new_threads();
                assert!(std::thread::Builder::new().spawn(|| ()).is_err());
                i32::from(
                    clusterer.fit(&x).save() != expected.save()
                        || expected.predict(&x) != expected.labels(),
                )
            });
            assert!(ending.success(), "{method:?}: {ending}");
        }
    });
}

#[cfg(target_os = "linux")]
fn forbid_new_threads() {
    const NOBODY: libc::uid_t = 65534;
    // SAFETY: plain system calls on a live local.
    unsafe {
        // The limit does not bind root.
        if libc::geteuid() == 0 {
            assert_eq!(libc::setuid(NOBODY), 0);
        }
        assert_eq!(
            libc::setrlimit(libc::RLIMIT_NPROC, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }),
            0
        );
    }
}
