//! The files in `tests/saved`, which every later version must load.

use super::{behaviour, kinds, load};
use crate::common::*;
use serde_json::Value;
use std::path::PathBuf;

fn kept_file(name: &str, extension: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "saved", &format!("{name}.{extension}")].iter().collect()
}

#[test]
fn files_saved_by_earlier_releases_still_load() {
    let numbers = |value: &Value| {
        serde_json::from_value::<Vec<f64>>(value.clone())
            .ok()
            .or(value.as_f64().map(|one| vec![one]))
    };
    for (name, _) in kinds() {
        let model = load(name, &std::fs::read(kept_file(name, "bin")).unwrap());
        let actual = behaviour(name, &model);
        let expected: Value =
            serde_json::from_slice(&std::fs::read(kept_file(name, "json")).unwrap()).unwrap();
        for (query, expected) in expected.as_object().unwrap() {
            match (numbers(&actual[query]), numbers(expected)) {
                (Some(actual), Some(expected)) => {
                    assert_all_close(&actual, &expected, 1e-10, &format!("{name}: {query}"))
                }
                _ => assert_eq!(&actual[query], expected, "{name}: {query}"),
            }
        }
    }
}

#[test]
#[ignore = "run once after adding a kind; files that exist are never rewritten"]
fn keep_a_file_of_each_new_kind() {
    for (name, model) in kinds().into_iter().filter(|(name, _)| !kept_file(name, "bin").exists()) {
        std::fs::write(kept_file(name, "bin"), model.save()).unwrap();
        std::fs::write(kept_file(name, "json"), format!("{}\n", behaviour(name, &model))).unwrap();
    }
}
