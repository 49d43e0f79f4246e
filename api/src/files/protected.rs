//! The files that no output may replace: what a world is made from, and whatever Tiled has written.
//!
//! A world's files are known by their text or their name, and not by where they are. That holds for every spelling of
//! a path and every sort of link, and for a snapshot's world too, which has no folder.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::text::{TextFile, start_of};
use crate::World;

const TILED_ENDINGS: [&str; 9] = ["tmx", "tsx", "tx", "tmj", "tsj", "tj", "world", "tiled-project", "tiled-session"];
const TILED_ROOTS: [&str; 4] = ["map", "tileset", "template", "world"];
/// How a snapshot and an event log begin. They are what is usually there, and may be too large to read.
const OUTPUT_STARTS: [&[u8]; 2] = [b"LOCISNAP", b"{\"t\":"];

/// What is at `path`, in words, if no output may replace it: a file of one of these worlds, any `.toml` file, or a
/// Tiled file.
pub fn protected<'a>(path: &Path, worlds: impl IntoIterator<Item = &'a World>) -> Option<&'static str> {
    let target = path.canonicalize().ok().filter(|target| target.is_file())?;
    let start = start_of(&target).unwrap_or_default();
    if OUTPUT_STARTS.iter().any(|known| start.starts_with(known)) {
        return None;
    }
    let (spellings, file) = ([path, &target], TextFile::read(&target));
    let ends_in =
        |ending: &&str| spellings.iter().any(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending)));
    let text = file.as_ref().map_or("", TextFile::text);
    let is_this_file = |(name, known): &(String, String)| {
        !text.is_empty() && text.lines().eq(known.lines())
            || spellings.iter().any(|path| path.file_name() == Path::new(name).file_name())
    };
    if ends_in(&"toml") || worlds.into_iter().flat_map(|world| &world.content.files).any(is_this_file) {
        Some("a world's file")
    } else {
        (TILED_ENDINGS.iter().any(ends_in) || is_tiled(text)).then_some("a Tiled file")
    }
}

/// Tiled also saves as `.xml` and `.json`.
fn is_tiled(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Root {
        r#type: Option<String>,
        tilewidth: Option<IgnoredAny>,
    }
    let root = if text.trim_start().starts_with('<') {
        let mut tags = text.split('<').filter(|tag| tag.starts_with(char::is_alphabetic));
        tags.next().and_then(|tag| tag.split(|letter: char| !letter.is_alphabetic()).next()).map(String::from)
    } else {
        match serde_json::from_str(text) {
            Ok(Root { tilewidth: Some(_), .. }) => return true,
            Ok(root) => root.r#type,
            Err(_) => None,
        }
    };
    root.is_some_and(|root| TILED_ROOTS.contains(&&*root))
}
