//! Format 2, with its sections taken apart and put together without the library's help.

use super::{behaviour, kinds, load, load_frugally, reseal};
use crate::common::*;
use borsh::BorshDeserialize;
use geomexp::ffi::*;

#[derive(Clone)]
struct Section {
    tag: String,
    needed: bool,
    body: Vec<u8>,
}

fn split(bytes: &[u8]) -> Vec<Section> {
    let mut rest = bytes[..bytes.len() - 4].strip_prefix(b"GEOMEXP\0\x02\0\0\0").unwrap();
    let mut sections = Vec::new();
    while !rest.is_empty() {
        let (tag, needed, size) = <(String, bool, u64)>::deserialize(&mut rest).unwrap();
        let body = rest.split_off(..size as usize).unwrap().to_vec();
        sections.push(Section { tag, needed, body });
    }
    sections
}

fn join(sections: &[Section]) -> Vec<u8> {
    let mut bytes = b"GEOMEXP\0\x02\0\0\0".to_vec();
    for Section { tag, needed, body } in sections {
        bytes.extend(borsh::to_vec(&(tag, needed, body.len() as u64)).unwrap());
        bytes.extend(body);
    }
    bytes.extend([0; 4]);
    reseal(&mut bytes);
    bytes
}

fn with(sections: &[Section], at: usize, tag: &str, needed: bool, body: Vec<u8>) -> Vec<u8> {
    let section = Section { tag: tag.to_owned(), needed, body };
    join(&[&sections[..at], &[section], &sections[at..]].concat())
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_needed() {
    for (name, model) in kinds() {
        let sections = split(&model.save());
        assert_eq!(join(&sections), model.save(), "{name}");
        for at in [1, sections.len()] {
            let skipped = load(name, &with(&sections, at, "to_come", false, vec![255; 9]));
            assert_eq!(behaviour(name, &skipped), behaviour(name, &model), "{name}");
            let refused = load_frugally(&with(&sections, at, "to_come", true, vec![255; 9]));
            assert_refused(refused, GEOMEXP_ERROR_FORMAT, &["\"to_come\"", "upgrade"]);
        }
    }
}

#[test]
fn a_section_that_is_missing_repeated_or_too_long_is_refused() {
    let sections = split(&Clusterer::kmeans(2).fit(&waves(9)).save());
    let refused = |bytes: Vec<u8>| assert_refused(load_frugally(&bytes), GEOMEXP_ERROR_FORMAT, &[]);
    for (at, Section { tag, needed, body }) in sections.iter().enumerate() {
        let others = [&sections[..at], &sections[at + 1..]].concat();
        assert_eq!(load_frugally(&join(&others)).is_err(), *needed, "without {tag}");
        refused(with(&sections, at, tag, *needed, body.clone()));
        refused(with(&others, at, tag, *needed, [body, &[0][..]].concat()));
    }
}

#[test]
fn a_result_from_a_later_version_survives_saving_again() {
    let sections = split(&Clusterer::expectile(2).fit(&waves(9)).save());
    let result = |name: &str, shape: [u64; 3]| {
        let body = borsh::to_vec(&(name, shape, vec![1.5, 2.5])).unwrap();
        with(&sections, sections.len(), "result", false, body)
    };
    let bytes = result("zz_to_come", [2, 1, 1]);
    assert_eq!(load_frugally(&bytes).unwrap().save(), bytes);
    for bytes in [result("zz_to_come", [3, 1, 1]), result("total_loss", [2, 1, 1])] {
        assert_refused(load_frugally(&bytes), GEOMEXP_ERROR_FORMAT, &["shape"]);
    }
}

#[test]
fn the_names_must_be_one_for_each_column() {
    let sections = split(&Clusterer::kmeans(2).fit(&waves(9)).save());
    let named = |names: &[&str]| {
        let body = borsh::to_vec(names).unwrap();
        load_frugally(&with(&sections, sections.len(), "column_names", false, body))
    };
    assert!(named(&["a", "b"]).is_ok());
    assert_refused(named(&["a"]), GEOMEXP_ERROR_FORMAT, &["columns"]);
}
