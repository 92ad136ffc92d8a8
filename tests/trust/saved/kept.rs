//! The files in `tests/saved`, which every later version must load. Those of format 1 lie at its top.

use super::{behaviour, kinds, load};
use crate::common::*;
use serde_json::Value;
use std::path::{Path, PathBuf};

const FOLDERS: [&str; 2] = ["tests/saved", "tests/saved/format2"];

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub fn kept_files() -> Vec<PathBuf> {
    let entries = FOLDERS.iter().flat_map(|name| folder(name).read_dir()).flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "bin"));
    paths.sort();
    paths
}

#[test]
fn files_saved_by_earlier_releases_still_load() {
    let numbers = |value: &Value| {
        serde_json::from_value::<Vec<f64>>(value.clone())
            .ok()
            .or(value.as_f64().map(|one| vec![one]))
    };
    let mut versions = Vec::new();
    for path in kept_files() {
        let (name, bytes) =
            (path.file_stem().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        versions.push(bytes[8]);
        let model = load(name, &bytes);
        let actual = behaviour(name, &model);
        assert_eq!(behaviour(name, &load(name, &model.save())), actual, "{path:?}, saved again");
        let expected: Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        for (query, expected) in expected.as_object().unwrap() {
            match (numbers(&actual[query]), numbers(expected)) {
                (Some(actual), Some(expected)) => {
                    assert_all_close(&actual, &expected, 1e-10, &format!("{path:?}: {query}"))
                }
                _ => assert_eq!(&actual[query], expected, "{path:?}: {query}"),
            }
        }
    }
    assert_eq!(versions.iter().filter(|&&version| version == 1).count(), 14);
    assert_eq!(versions.iter().filter(|&&version| version == 2).count(), kinds().len());
}

#[test]
#[ignore = "run once after adding a kind; files that exist are never rewritten"]
fn keep_a_file_of_each_new_kind() {
    std::fs::create_dir_all(folder(FOLDERS[1])).unwrap();
    for (name, model) in kinds() {
        let path = folder(FOLDERS[1]).join(name).with_extension("bin");
        if !path.exists() {
            std::fs::write(&path, model.save()).unwrap();
            std::fs::write(path.with_extension("json"), format!("{}\n", behaviour(name, &model)))
                .unwrap();
        }
    }
}
