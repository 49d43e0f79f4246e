//! The page's files, which are built into the command.

use std::borrow::Cow;
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const FRONT: &str = "index.html";

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "address.js",
    "bars/header.js",
    "bars/key.js",
    "bars/notices.js",
    "bars/people.js",
    "bars/popovers.js",
    "bars/search.js",
    "bars/timebar.js",
    "bars/toolbar.js",
    "bars/tree.js",
    "colours.js",
    "dom.js",
    "focus.js",
    "icon.svg",
    "icons.js",
    "index.html",
    "keys.js",
    "layout.css",
    "main.js",
    "map/camera.js",
    "map/canvas.js",
    "map/figures.js",
    "map/ground.js",
    "map/ink.js",
    "map/marks.js",
    "map/motion.js",
    "map/outlines.js",
    "map/overlays.js",
    "map/parties.js",
    "map/plans.js",
    "map/pointer.js",
    "panels.css",
    "panels/beliefs.js",
    "panels/chart.js",
    "panels/choices.js",
    "panels/day.js",
    "panels/family.js",
    "panels/goods.js",
    "panels/graph.js",
    "panels/history.js",
    "panels/layers.js",
    "panels/markets.js",
    "panels/memory.js",
    "panels/mind.js",
    "panels/net.js",
    "panels/parts.js",
    "panels/place.js",
    "panels/player.js",
    "panels/plots.js",
    "panels/props.js",
    "panels/residents.js",
    "panels/rumours.js",
    "panels/subject.js",
    "people.css",
    "selection.js",
    "server.js",
    "state.js",
    "words.js",
];

/// All but the front page lies under a name that changes with the page. So a tab from another version finds nothing
/// and loads itself again, and no other program comes to rely on routes that are only the page's.
pub fn folder() -> &'static str {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let hash = FILES.iter().fold(0, |hash, (_, text)| xxh3_64_with_seed(text.as_bytes(), hash));
        format!("/page-{:08x}/", hash as u32)
    });
    &FOLDER
}

/// A file's media type and its text.
pub fn file(name: &str) -> Option<(&'static str, Cow<'static, str>)> {
    let &(_, text) = FILES.iter().find(|(own, _)| *own == name)?;
    Some(match name.rsplit('.').next() {
        Some("html") => ("text/html; charset=utf-8", text.replace("PAGE/", folder()).into()),
        Some("css") => ("text/css; charset=utf-8", text.into()),
        Some("svg") => ("image/svg+xml", text.into()),
        _ => ("text/javascript; charset=utf-8", text.into()),
    })
}
