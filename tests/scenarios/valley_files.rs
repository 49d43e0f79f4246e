//! The valley's files as texts to edit. The frame benchmark uses this too.

use std::path::Path;

pub fn valley_files() -> Vec<(String, String)> {
    files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("worlds/valley"), "")
}

fn files(folder: &Path, prefix: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| {
        let name = format!("{prefix}{}", path.file_name().unwrap().to_str().unwrap());
        if path.is_dir() {
            files(&path, &format!("{name}/"))
        } else {
            vec![(name, std::fs::read_to_string(path).unwrap())]
        }
    };
    entries.flat_map(read).collect()
}
