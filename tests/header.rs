//! The committed header is the one that the source generates, and its manual lacks no name.
//! `make header` rewrites the header.

use std::ffi::CStr;
use std::fs;
use std::path::Path;

#[test]
fn the_header_has_not_drifted() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let source = cbindgen::Builder::new().with_config(config).with_src(root.join("src/ffi/mod.rs"));
    let mut generated = Vec::new();
    source.generate().unwrap().write(&mut generated);

    let path = root.join("include/geomexp.h");
    if std::env::var_os("GEOMEXP_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read(&path).unwrap() == generated,
        "include/geomexp.h is out of date: run `make header`"
    );
}

#[test]
fn the_manual_has_every_option_and_result() {
    // The refusal of an unknown name ends with all those that there are.
    // SAFETY: the pointers are to a C string and a local, and the message is copied at once.
    let options = unsafe {
        geomexp::ffi::geomexp_option_type(c"?".as_ptr(), &mut 0);
        CStr::from_ptr(geomexp::ffi::geomexp_last_error()).to_str().unwrap().to_owned()
    };
    let model = geomexp::Model::from_centers(&[[0.0]][..], None, None).unwrap();
    let results = model.result("?").unwrap_err().to_string();
    let manual = include_str!("../docs/c-interface.md");
    let names =
        [&options, &results].map(|message| message.split_once(" are ").unwrap().1.split(", "));
    let lacking = Vec::from_iter(
        names.into_iter().flatten().filter(|name| !manual.contains(&format!("`{name}`"))),
    );
    assert!(lacking.is_empty(), "docs/c-interface.md lacks {lacking:?}");
}
