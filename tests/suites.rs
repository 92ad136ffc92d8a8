//! Every test file, in every language, is run by `make test` or by CI.
//!
//! The search starts at the recipes that those reach, and follows what each file declares or names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Texts without comments, by their paths from the root.
type Files = BTreeMap<String, String>;

/// A tool finds a folder's tests by their names: the words that start it, the folder, and the names.
const DISCOVERY: [(&str, &str, &[&str]); 4] = [
    ("cargo test", "src", &["lib.rs"]),
    ("cargo test", "tests", &["*.rs", "*/main.rs"]),
    ("pytest --quiet bindings/python\n", "bindings/python/tests", &["test_*.py", "conftest.py"]),
    ("bindings/r/tests/testthat", "bindings/r/tests/testthat", &["test-*.R", "helper*.R"]),
];

fn read(root: &Path, relative: &str, files: &mut Files) {
    let (path, name) = (root.join(relative), relative.rsplit('/').next().unwrap());
    // A folder of saved models is data, with the scripts that once wrote them.
    let is_data = name == "saved" && !path.join("mod.rs").exists();
    if path.is_dir() && !is_data {
        for entry in path.read_dir().unwrap() {
            read(root, &format!("{relative}/{}", entry.unwrap().file_name().display()), files);
        }
        return;
    }
    let comment = match name.rsplit('.').next().unwrap() {
        "rs" | "c" | "h" | "cpp" | "hpp" => "//",
        "py" | "R" | "jl" | "sh" | "mk" | "Makefile" | "run" => "#",
        _ if name == "CMakeLists.txt" => "#",
        _ => return,
    };
    let text = fs::read_to_string(path).unwrap();
    let code = text.lines().filter(|line| !line.trim_start().starts_with(comment));
    files.insert(relative.to_owned(), code.flat_map(|line| [line, "\n"]).collect());
}

fn checkout() -> Files {
    let mut files = Files::new();
    let bindings = ["bindings/julia/test", "bindings/python/tests", "bindings/r/tests"];
    for start in ["Makefile", "mk", ".ci/run", "src", "tests"].into_iter().chain(bindings) {
        read(Path::new(env!("CARGO_MANIFEST_DIR")), start, &mut files);
    }
    files
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-./*".contains(c))
}

/// The rules that `.ci/run` leads to, with their variables filled in.
fn recipes(files: &Files) -> String {
    let makefiles = files.iter().filter(|(path, _)| *path == "Makefile" || path.ends_with(".mk"));
    let mut text = String::from_iter(makefiles.map(|(_, text)| text.replace("\\\n", " ")));
    for line in 0..text.lines().count() {
        if let Some((name, value)) = text.lines().nth(line).unwrap().split_once(" := ") {
            text = text.replace(&format!("$({name})"), value);
        }
    }
    let text = text.replace("\n\t", "\t").replace("build/", "");
    let rules =
        text.lines().filter(|line| !line.starts_with('.')).filter_map(|line| line.split_once(':'));
    let mut rules = Vec::from_iter(rules.filter(|(_, body)| !body.starts_with('=')));
    let mut reached = files[".ci/run"].clone();
    let is_wanted =
        |targets: &str, by: &str| targets.split(' ').any(|own| words(by).any(|word| word == own));
    while let Some(at) = rules.iter().position(|(targets, _)| is_wanted(targets, &reached)) {
        reached += &(rules.swap_remove(at).1.replace('\t', "\n") + "\n");
    }
    reached
}

fn matches(pattern: &str, path: &str) -> bool {
    let Some((start, end)) = pattern.split_once('*') else { return pattern == path };
    let middle = path.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    middle.is_some_and(|middle| !middle.contains('/'))
}

fn joined(folder: &str, relative: &str) -> String {
    match (relative.strip_prefix("../"), folder.rsplit_once('/')) {
        (Some(rest), Some((parent, _))) => joined(parent, rest),
        _ => format!("{folder}/{relative}"),
    }
}

/// The paths that a file may bring in.
fn named_by(path: &str, text: &str) -> Vec<String> {
    let (folder, name) = path.rsplit_once('/').unwrap();
    let (stem, extension) = name.rsplit_once('.').unwrap();
    let is_root = ["lib", "main", "mod"].contains(&stem) || folder == "tests";
    let own_folder = if is_root { folder.to_owned() } else { format!("{folder}/{stem}") };
    let mut named = Vec::new();
    for word in words(text).filter(|word| word.contains('.') && !word.contains('*')) {
        // A script's path may start with a variable.
        let name = word.rsplit('/').next().unwrap();
        named.extend([word.to_owned(), joined(folder, word), joined(folder, name)]);
    }
    for line in text.lines().map(str::trim) {
        let quoted = Vec::from_iter(line.split('"').skip(1).step_by(2));
        let after = |keywords: &[&str]| {
            let rest = keywords.iter().find_map(|keyword| line.split_once(keyword))?.1;
            words(rest).next()
        };
        match extension {
            "rs" if line.ends_with(';') => {
                named.extend(after(&["mod "]).into_iter().flat_map(|module| {
                    [format!("{own_folder}/{module}.rs"), format!("{own_folder}/{module}/mod.rs")]
                }))
            }
            "py" => named
                .extend(after(&["from ", "import "]).map(|module| format!("{folder}/{module}.py"))),
            // Suites are listed without their ending, and paths are joined from their parts.
            "jl" => {
                named.extend(quoted.iter().map(|suite| format!("{folder}/{suite}.jl")));
                named.extend(quoted.iter().map(|suite| format!("{folder}/{stem}/{suite}.jl")));
                named.extend(quoted.windows(2).map(|parts| joined(folder, &parts.join("/"))));
            }
            "sh" if line.contains("cmake -S") => named.push(format!("{folder}/CMakeLists.txt")),
            _ => {}
        }
    }
    named
}

fn never_run(files: &Files) -> Vec<String> {
    let recipes = recipes(files);
    let mut patterns =
        Vec::from_iter(words(&recipes).flat_map(|word| [word.into(), format!("{word}.c")]));
    for (_, folder, names) in DISCOVERY.iter().filter(|(command, ..)| recipes.contains(command)) {
        patterns.extend(names.iter().map(|name| format!("{folder}/{name}")));
    }
    for (_, chosen) in recipes.lines().filter_map(|line| line.split_once("runtests.jl")) {
        patterns.extend(words(chosen).map(|suite| format!("bindings/julia/test/{suite}.jl")));
    }
    // R CMD check looks for this one.
    patterns.push("bindings/r/tests/testthat.R".into());
    let mut unseen = BTreeSet::from_iter(
        files.keys().filter(|path| path.contains("test") || path.starts_with("src/")),
    );
    let mut tried = BTreeSet::new();
    while let Some(pattern) = patterns.pop() {
        if !pattern.contains('/') || !tried.insert(pattern.clone()) {
            continue;
        }
        for path in Vec::from_iter(unseen.iter().copied().filter(|path| matches(&pattern, path))) {
            unseen.remove(path);
            // This file names others only to say how they are found.
            if path != file!() {
                patterns.extend(named_by(path, &files[path]));
            }
        }
    }
    unseen.into_iter().cloned().collect()
}

#[test]
fn every_test_file_is_run_by_some_suite() {
    let idle = never_run(&checkout());
    assert!(idle.is_empty(), "no suite runs these: {idle:#?}");
}

#[test]
fn a_new_file_that_no_suite_would_find_is_noticed() {
    let strays = [
        "bindings/julia/test/extensions/stray.jl",
        "bindings/julia/test/stray.jl",
        "bindings/python/tests/stray_tests.py",
        "bindings/r/tests/testthat/stray.R",
        "src/select/tests.rs",
        "tests/answers/stray.rs",
        "tests/c/eigen/stray.cpp",
        "tests/mpi/stray.sh",
    ];
    let mut files = checkout();
    files.extend(strays.map(|path| (path.to_owned(), String::new())));
    assert_eq!(never_run(&files), strays);
}

#[test]
fn a_file_that_drops_out_of_its_suite_is_noticed() {
    for (list, entry, lost) in [
        ("tests/answers/main.rs", "mod mixture;", "tests/answers/mixture/mod.rs"),
        ("bindings/julia/test/runtests.jl", "\"kernels\"", "bindings/julia/test/kernels.jl"),
        ("mk/mpi.mk", "test: test-mpi ", "tests/mpi/results.c"),
        ("mk/python.mk", "test: test-python ", "bindings/python/tests/test_fits.py"),
    ] {
        let mut files = checkout();
        files.insert(list.to_owned(), files[list].replace(entry, ""));
        assert!(never_run(&files).contains(&lost.to_owned()), "{lost}");
    }
}
