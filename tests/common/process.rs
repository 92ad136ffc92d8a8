//! Work that needs a process of its own.

use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus};

/// Runs `body` in a new process that does nothing else, by starting the calling test again there.
/// Call it once in a test.
pub fn isolated(environment: &[(&str, &str)], body: impl FnOnce()) {
    const MARK: &str = "GEOMEXP_TEST_IS_ISOLATED";
    if std::env::var_os(MARK).is_some() {
        return body();
    }
    // The harness names each thread after its test.
    let test = std::thread::current().name().unwrap().to_owned();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", &test, "--nocapture", "--include-ignored"])
        .env(MARK, "1")
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    print!("{text}");
    assert!(
        output.status.success() && text.contains(" 1 passed"),
        "with {environment:?}: {}",
        output.status
    );
}

/// How a forked child ended whose exit code is the value of `work`. A panic gives 101, and a hang
/// ends in SIGALRM.
pub fn forked(work: impl FnOnce() -> i32) -> ExitStatus {
    // SAFETY: the child runs only `work` and leaves by `_exit`; the parent waits for that child.
    unsafe {
        let child = libc::fork();
        assert!(child >= 0, "{}", std::io::Error::last_os_error());
        if child == 0 {
            libc::alarm(300);
            libc::_exit(catch_unwind(AssertUnwindSafe(work)).unwrap_or(101));
        }
        let mut status = 0;
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        ExitStatus::from_raw(status)
    }
}
