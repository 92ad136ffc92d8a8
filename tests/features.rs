//! No language lacks a feature of the core. `features.txt` is the table; each language's own tests
//! say that the features work.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

type Words = BTreeSet<String>;

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn read(file: &str) -> String {
    fs::read_to_string(path(file)).unwrap()
}

/// The files of a folder whose names end so, less those that only declare the C functions.
fn read_all(folder: &str, ending: &str) -> String {
    let names = path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap());
    let wanted = names.filter(|name| name.ends_with(ending) && name != "raw.jl");
    wanted.map(|name| read(&format!("{folder}/{name}"))).collect()
}

fn split(text: &str) -> impl Iterator<Item = String> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|word| !word.is_empty()).map(String::from)
}

/// The word after each of `keywords`.
fn declared(text: &str, keywords: &[&str]) -> Words {
    let rests = keywords.iter().flat_map(|keyword| text.split(keyword).skip(1));
    rests.filter_map(|rest| split(rest).next()).collect()
}

fn without_comments(text: &str, mark: &str) -> String {
    text.lines().flat_map(|line| [line.split(mark).next().unwrap(), "\n"]).collect()
}

struct Row {
    feature: String,
    exports: Vec<String>,
    cell: String,
}

fn exports() -> Vec<String> {
    read("tests/c/symbols.txt").lines().map(String::from).collect()
}

/// The table, with one language's column.
fn rows(language: &str) -> Vec<Row> {
    let (text, exports) = (without_comments(&read("tests/features.txt"), "#"), exports());
    let lines = text.lines().filter(|line| !line.is_empty());
    let mut lines = lines.map(|line| Vec::from_iter(line.split('|').map(str::trim)));
    let column = lines.next().unwrap().iter().position(|&name| name == language).unwrap();
    let matching = |pattern: &str| {
        let pattern = format!("geomexp_{pattern}");
        let suits = |name: &&String| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => **name == pattern,
        };
        let found = Vec::from_iter(exports.iter().filter(suits).cloned());
        assert!(!found.is_empty(), "C lacks {pattern}");
        found
    };
    let row = |cells: Vec<&str>| Row {
        feature: cells[0].to_owned(),
        exports: cells[1].split(' ').flat_map(matching).collect(),
        cell: cells[column].to_owned(),
    };
    lines.map(row).collect()
}

/// `glue`, where given, must call one of each feature's C functions.
#[track_caller]
fn assert_has_every_feature(language: &str, public: &Words, glue: Option<&str>) {
    let called = glue.map(|code| Words::from_iter(split(code)));
    let has = |Row { exports, cell, .. }: &Row| {
        let calls = |called: &Words| exports.iter().any(|name| called.contains(name));
        cell.split(' ').all(|word| public.contains(word)) && called.as_ref().is_none_or(calls)
    };
    let lacking = rows(language).into_iter().filter(|row| !has(row));
    let lacking = Vec::from_iter(lacking.map(|row| format!("{} ({})", row.feature, row.cell)));
    assert!(lacking.is_empty(), "{language} lacks {lacking:#?}");
}

#[test]
fn every_c_function_belongs_to_a_feature() {
    let listed = Words::from_iter(rows("C").into_iter().flat_map(|row| row.exports));
    let mut unlisted = exports();
    let is_plumbing = |name: &str| name.ends_with("_free") || name.contains("_last_error");
    unlisted.retain(|name| !listed.contains(name) && !is_plumbing(name));
    assert!(unlisted.is_empty(), "add these to tests/features.txt: {unlisted:?}");
}

#[test]
fn rust_has_every_feature() {
    let code = read_all("src/api", ".rs") + &read("src/error.rs");
    assert_has_every_feature("Rust", &declared(&code, &["pub fn ", "pub struct "]), None);
}

#[test]
fn cpp_has_every_feature() {
    let code = without_comments(&read_all("include/geomexp", ".hpp"), "//");
    assert_has_every_feature("C++", &split(&code).collect(), Some(&code));
}

#[test]
fn r_has_every_feature() {
    let manual = read_all("bindings/r/man", ".Rd");
    let usages = manual.split("\\usage{").skip(1).map(|rest| rest.split("\n}").next().unwrap());
    let public = usages.flat_map(split).collect();
    assert_has_every_feature("R", &public, Some(&read_all("bindings/r/src", ".c")));
}

#[test]
fn julia_has_every_feature() {
    let code = read_all("bindings/julia/src", ".jl");
    let docstrings = code.split("\"\"\"").skip(1).step_by(2);
    let exported = code.lines().filter_map(|line| line.strip_prefix("export "));
    let public = docstrings.chain(exported).flat_map(split).collect();
    assert_has_every_feature("Julia", &public, Some(&code));
}

/// Its functions, classes, and annotated attributes and arguments.
fn python_names() -> Words {
    let code = without_comments(&read_all("bindings/python/src/geomexp", ".py"), "#");
    let annotated = code.split(": ").filter_map(|before| split(before).last());
    annotated.chain(declared(&code, &["def ", "class "])).collect()
}

#[test]
fn python_has_every_feature() {
    assert_has_every_feature("Python", &python_names(), None);
}

fn options() -> Vec<String> {
    let table = read("src/params/table.rs");
    let rows = table.split("$use_rows! {").nth(1).unwrap().split("\n        }").next().unwrap();
    let rows = without_comments(rows, "//");
    let names = Vec::from_iter(rows.split(";\n").filter_map(|row| split(row).next()));
    assert!(names.contains(&"max_memory".to_owned()), "the options were not found");
    names
}

/// The other languages pass any option on by name, but scikit-learn must have each spelled out.
#[test]
fn python_has_every_option() {
    let names = python_names();
    let mut lacking = options();
    lacking.retain(|option| {
        !names.contains(match &**option {
            "seed" => "random_state",
            "tie_break" => "tie_break_rule",
            "empty_cluster" => "empty_cluster_rule",
            "index_directions" => "index_strategy",
            "geometry_weights" | "geometry_gram" => "geometry",
            same => same,
        })
    });
    assert!(lacking.is_empty(), "Python lacks {lacking:?}");
}

#[test]
fn the_manual_has_every_option_and_result() {
    let (manual, results) = (read("docs/c-interface.md"), read("src/model/results.rs"));
    let mut lacking = options();
    lacking.extend(declared(&results, &["result(c\""]));
    lacking.retain(|name| !manual.contains(&format!("`{name}`")));
    assert!(lacking.is_empty(), "docs/c-interface.md lacks {lacking:?}");
}
