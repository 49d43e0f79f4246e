//! The committed header is what cbindgen makes of the source.

use std::path::Path;

#[test]
fn the_header_is_fresh() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, config) =
        (root.join("include/loci.h"), cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap());
    let mut fresh = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut fresh);
    let fresh = String::from_utf8(fresh).unwrap();
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(
        committed.lines().eq(fresh.lines()),
        "include/loci.h is stale; run `UPDATE_HEADER=1 cargo test` in bindings/c"
    );
}
