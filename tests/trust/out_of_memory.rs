//! Too little memory is a status and never an abort.

use crate::allocator::failing_allocation;
use crate::common::process::{forked, isolated};
use crate::common::*;
use geomexp::ffi::*;

/// Fails each large allocation of `call` in turn. `call` must make none of its own.
pub fn assert_survives_failed_allocations(what: &str, call: &mut dyn FnMut() -> i32) {
    // The only trace that an abort leaves.
    println!("{what}");
    for number in 0.. {
        match failing_allocation(number, &mut *call) {
            (status, false) => return check(status).unwrap(),
            // It may do without.
            (GEOMEXP_OK, true) => {}
            (status, true) => {
                drop(assert_refused(check(status), GEOMEXP_ERROR_MEMORY, &["memory"]))
            }
        }
    }
}

/// Lets this process map at most `room` more bytes.
#[cfg(target_os = "linux")]
fn cap_address_space(room: u64) {
    let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
    let pages: u64 = sizes.split(' ').next().unwrap().parse().unwrap();
    // SAFETY: plain system calls on a live local.
    unsafe {
        let cap = pages * libc::sysconf(libc::_SC_PAGESIZE) as u64 + room;
        assert_eq!(
            libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: cap, rlim_max: cap }),
            0
        );
    }
}

#[test]
fn any_allocation_that_grows_with_the_rows_may_fail() {
    isolated(&[], || {
        let x = waves(40_000);
        for method in Method::all().filter(|method| method.engine != Engine::ExactKernel) {
            let mut clusterer = method.brief(3).with("n_threads", 1).with("max_iter", 1);
            if method.loss == Loss::Expectile {
                clusterer.set("geometry_weights", &Matrix::one_row(&[1.0, 2.0])).unwrap();
            }
            if method.has_kernel() {
                clusterer.set("n_landmarks", 4).unwrap();
            }
            let survives = |step: &str, call: &mut dyn FnMut() -> i32| {
                assert_survives_failed_allocations(&format!("{method:?}: {step}"), call)
            };
            survives("fit", &mut || status_of(clusterer.try_fit(&x, None)));
            let model = clusterer.fit(&x);
            let (mut bytes, mut labels, mut losses) =
                (model.save(), model.labels(), model.losses(&x).values);
            survives("load", &mut || status_of(Model::load(&bytes)));
            // SAFETY: a live handle, and each pointer comes with its own size.
            unsafe {
                survives("save", &mut || {
                    geomexp_model_save(model.raw, bytes.as_mut_ptr(), bytes.len(), &mut 0)
                });
                survives("predict", &mut || {
                    geomexp_predict(model.raw, x.ptr(), x.n, x.d, labels.as_mut_ptr(), x.n)
                });
                survives("losses", &mut || {
                    geomexp_predict_losses(
                        model.raw,
                        x.ptr(),
                        x.n,
                        x.d,
                        losses.as_mut_ptr(),
                        losses.len(),
                    )
                });
            }
        }
    });
}

/// Otherwise glibc keeps address space in reserve, where the cap does not reach.
#[cfg(target_os = "linux")]
pub const NO_RESERVE: (&str, &str) = (
    "GLIBC_TUNABLES",
    "glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=65536:glibc.pthread.stack_cache_size=0",
);

/// Runs `call` in a child under ever higher caps: it is refused for memory until it succeeds.
#[cfg(target_os = "linux")]
pub fn assert_survives_every_cap(what: &str, call: impl Fn() -> Outcome<()>) {
    const REFUSED: i32 = 1;
    let succeeds = |room: u64| {
        let ending = forked(|| {
            cap_address_space(room);
            let outcome = call();
            if outcome.is_ok() {
                return 0;
            }
            assert_refused(outcome, GEOMEXP_ERROR_MEMORY, &["memory"]);
            REFUSED
        });
        assert!(matches!(ending.code(), Some(0 | REFUSED)), "{what} in {room} bytes: {ending}");
        ending.success()
    };
    let rooms = std::iter::successors(Some(500_000), |room| Some(room + room / 8));
    let least = rooms.take(80).find(|&room| succeeds(room)).expect(what);
    assert!(least > 500_000, "{what} was never short of memory");
    // Room for one more thread, and for several.
    assert!(succeeds(least + (140 << 20)) && succeeds(least + (210 << 20)), "{what}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_cap_on_address_space_gives_a_status_or_the_same_answer() {
    isolated(&[NO_RESERVE], || {
        for (what, clusterer, x) in crate::memory::demanding_fits() {
            let clusterer = clusterer.with("n_threads", 3);
            let objective = clusterer.fit(&x).objective();
            assert_survives_every_cap(&what, || {
                clusterer.try_fit(&x, None).map(|model| assert_eq!(model.objective(), objective))
            });
        }
    });
}
