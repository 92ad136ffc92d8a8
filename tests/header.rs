//! The committed header is the one that the source generates. `make header` rewrites it.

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
