//! Builds the programs of `tests/c` and `examples`, links them to the shared library, and runs them.
#![cfg(unix)]

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::process::Command;

/// What a command that must succeed wrote to its standard output. It must write no errors.
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && errors.is_empty(),
        "{command:?}: {}\n{errors}",
        output.status
    );
    String::from_utf8(output.stdout).unwrap()
}

fn build_and_run(source: &str, arguments: &[&str]) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.replace(['/', '.'], "_"));
    // Cargo builds the library for this run beside the test's own executable.
    let library =
        std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}geomexp{DLL_SUFFIX}"));
    let host = output_of(Command::new("rustc").args(["--print", "host-tuple"]));
    let is_cpp = source.ends_with(".cpp");

    let compiler = cc::Build::new()
        .cargo_metadata(false)
        .host(host.trim())
        .target(host.trim())
        .opt_level(0)
        .cpp(is_cpp)
        .std(if is_cpp { "c++17" } else { "c99" })
        .include(root.join("include"))
        .warnings(true)
        .extra_warnings(true)
        .warnings_into_errors(true)
        .get_compiler();
    output_of(
        compiler
            .to_command()
            .args([&root.join(source), &library])
            .args(["-Wpedantic", "-lm", "-pthread", "-o"])
            .arg(&program),
    );
    output_of(Command::new(program).args(arguments))
}

/// The programs check their own results. They print nothing, and neither may the library.
fn passes(source: &str) {
    assert_eq!(build_and_run(source, &[]), "");
}

#[test]
fn c_fits_with_every_method() {
    passes("tests/c/fit.c");
}

#[test]
fn c_views_its_data_and_sweeps_k() {
    passes("tests/c/views.c");
}

#[test]
fn c_gets_a_status_for_bad_input() {
    passes("tests/c/errors.c");
}

#[test]
fn c_callbacks_stop_a_fit() {
    passes("tests/c/callbacks.c");
}

#[test]
fn c_callbacks_may_change_and_free_the_running_handles() {
    passes("tests/c/meddling.c");
}

#[test]
fn c_threads_share_handles() {
    passes("tests/c/threads.c");
}

#[test]
fn cpp_wraps_every_call() {
    passes("tests/c/wrapper.cpp");
}

#[test]
fn cpp_reaches_mixtures_tables_curves_and_serving() {
    passes("tests/c/features.cpp");
}

#[test]
fn cpp_reads_any_layout_rightly_or_refuses_it() {
    passes("tests/c/layouts.cpp");
}

#[test]
fn cpp_keeps_temporaries_alive() {
    passes("tests/c/lifetimes.cpp");
}

#[test]
fn cpp_lambdas_may_throw() {
    passes("tests/c/lambdas.cpp");
}

#[test]
fn the_example_shows_expectiles_ahead_on_skewed_data() {
    let printed = build_and_run("examples/skewed.c", &[]);
    let scores: Vec<f64> = printed
        .split("adjusted Rand index ")
        .skip(1)
        .map(|rest| rest.split(',').next().unwrap().parse().unwrap())
        .collect();
    let [kmeans, expectile] = scores[..] else {
        panic!("expected two scores in:\n{printed}");
    };
    assert!(expectile > kmeans + 0.1, "{printed}");
}

#[test]
fn the_example_clusters_a_file_batch_by_batch() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("batches.f32");
    let rows = [1_f32, 3.0, 10.0].into_iter().cycle().take(120_000);
    std::fs::write(&file, Vec::from_iter(rows.flat_map(f32::to_ne_bytes))).unwrap();
    let printed = build_and_run("examples/batches.c", &[file.to_str().unwrap(), "1", "2"]);
    let mut lines = Vec::from_iter(printed.lines());
    lines.sort_unstable();
    assert_eq!(lines, ["40000 rows about 10", "80000 rows about 2"]);
}
