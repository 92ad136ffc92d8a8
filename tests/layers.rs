//! Imports run one way: down the list of modules in `lib.rs`, and in no circle among siblings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Module = Vec<String>;

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Every module under `folder` with its code, less comments. Unit tests may use anything.
fn modules(folder: &Path, parent: &[String], found: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = if name == "mod" {
            parent.to_vec()
        } else {
            [parent, std::slice::from_ref(&name)].concat()
        };
        if path.is_dir() {
            modules(&path, &module, found);
        } else if name != "tests" && name != "lib" {
            let text = fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            found.insert(
                module,
                code.lines().map(|line| line.split("//").next().unwrap()).collect(),
            );
        }
    }
}

/// The paths that `code` in `module` names through `crate` or `super`. A group gives its first words.
fn named_paths(module: &[String], code: &str) -> Vec<Module> {
    let word = |text: &str| {
        text.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned()
    };
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let mut paths = Vec::new();
    for (at, _) in starts.filter(|&(at, _)| !code[..at].ends_with("::")) {
        let (mut path, mut rest) = (module.to_vec(), &code[at..]);
        loop {
            if let Some(group) = rest.strip_prefix('{') {
                let items = group.split(';').next().unwrap().split(',');
                paths.extend(items.map(|item| [&path[..], &[word(item)]].concat()));
                break;
            }
            let next = word(rest);
            rest = &rest[next.len()..];
            match next.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                _ => path.push(next),
            }
            let Some(onward) = rest.strip_prefix("::") else { break };
            rest = onward;
        }
        paths.push(path);
    }
    paths
}

/// Each pair of modules with one parent, of which the first, or one within it, uses the second.
fn uses_among_siblings() -> BTreeSet<(Module, Module)> {
    let mut all = BTreeMap::new();
    modules(&source(), &[], &mut all);
    let mut uses = BTreeSet::new();
    for (module, code) in &all {
        for path in named_paths(module, code) {
            if let Some(fork) = module.iter().zip(&path).position(|(own, other)| own != other) {
                // Only `lib.rs` may name an item of the root, since those come from every layer.
                assert!(fork > 0 || all.contains_key(&path[..1]), "{module:?} uses {path:?}");
                if all.contains_key(&path[..=fork]) {
                    uses.insert((module[..=fork].to_vec(), path[..=fork].to_vec()));
                }
            }
        }
    }
    uses
}

#[test]
fn a_module_uses_only_those_listed_after_it() {
    let root = fs::read_to_string(source().join("lib.rs")).unwrap();
    let declared =
        root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let order = Vec::from_iter(declared.map(|line| line.trim_end_matches(';')));
    assert_eq!(order[0], "ffi");
    let level = |module: &Module| order.iter().position(|&name| name == module[0]).unwrap();
    let uses =
        Vec::from_iter(uses_among_siblings().into_iter().filter(|(user, _)| user.len() == 1));
    assert!(uses.contains(&(vec!["fit".into()], vec!["methods".into()])), "imports were not found");
    let upward = Vec::from_iter(uses.iter().filter(|(user, used)| level(user) > level(used)));
    assert!(upward.is_empty(), "these point up: {upward:?}");
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let mut uses = uses_among_siblings();
    loop {
        let users = BTreeSet::from_iter(uses.iter().map(|(user, _)| user.clone()));
        let before = uses.len();
        uses.retain(|(_, used)| users.contains(used));
        if uses.len() == before {
            break;
        }
    }
    assert!(uses.is_empty(), "these lie on a circle, or lead to one: {uses:?}");
}

#[test]
fn a_method_knows_only_the_front_of_another() {
    let mut all = BTreeMap::new();
    modules(&source().join("methods"), &["methods".to_owned()], &mut all);
    let is_method = |path: &[String]| source().join(path.join("/")).is_dir();
    let mut fronts = 0;
    for (module, code) in all.iter().filter(|(module, _)| module.len() > 1) {
        for path in named_paths(module, code) {
            if path.len() > 2
                && path[0] == "methods"
                && path[1] != module[1]
                && is_method(&path[..2])
            {
                assert!(!all.contains_key(&path[..3]), "{module:?} uses {path:?}");
                fronts += 1;
            }
        }
    }
    assert!(fronts > 0, "the mixture's use of hard clusters was not found");
}

#[test]
fn a_model_takes_no_transcendental_function_from_the_system() {
    // Those differ between machines in their last bits, as the crate libm does not.
    const METHODS: [&str; 10] =
        ["ln", "ln_1p", "log2", "exp", "exp_m1", "powf", "sin", "cos", "tanh", "hypot"];
    let mut all = BTreeMap::new();
    modules(&source(), &[], &mut all);
    let predicts =
        ["model", "transform", "spectral", "curves", "kernel", "simd", "predictor", "loss"];
    let of_a_mixture =
        ["parameters", "density", "draw", "frame", "holes", "online", "penalty", "step"];
    all.retain(|module, _| {
        module.iter().any(|name| predicts.contains(&&**name))
            || matches!(&module[..], [_, method, file] if method == "mixture" && of_a_mixture.contains(&&**file))
    });
    for (module, code) in all {
        let used = METHODS.iter().find(|method| code.contains(&format!(".{method}(")));
        assert_eq!(used, None, "in {module:?}");
    }
}
