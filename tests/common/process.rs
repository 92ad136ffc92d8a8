//! Work that needs a process of its own.

use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus};

/// Runs this binary's ignored test `name` alone in a new process, and requires that it passes.
pub fn run_ignored_test(name: &str, environment: &[(&str, &str)]) {
    let output = Command::new(std::env::current_exe().unwrap())
        .args([
            "--ignored",
            "--exact",
            name,
            "--nocapture",
            "--test-threads=1",
        ])
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && text.contains(" 1 passed"),
        "{name} with {environment:?}: {}\n{text}",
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
