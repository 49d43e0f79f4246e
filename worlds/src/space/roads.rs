//! A path with a `name` is spelt out as what an author could have drawn: an area that is one long row of tiles, with a
//! short path at each end. So meeting on a road takes nothing that meeting in a street does not.

use loci_lod::tile_map::TILES_MAX;
use loci_rules::Duration;

use crate::format::places::PATH;
use crate::parse::{Entry, Fields, Node, Report, Value};

/// Each end takes one part in so many of the time. The shortest road is how far settlements may run ahead of each other,
/// so these must not be too short.
const PARTS: i64 = 20;

/// How a road's time is divided.
#[derive(Clone, Copy, Debug)]
pub struct Stretches {
    /// Between each of its ends and the ground that is walked.
    pub ends: [Duration; 2],
    /// From the first tile to the last, at a second each.
    pub steps: u32,
}

impl Stretches {
    /// `None` if no ground is left, or too much.
    pub fn of(takes: Duration, min_crossing: Duration) -> Option<Self> {
        // A name must not join two settlements.
        let least = if takes < min_crossing { Duration::SECOND } else { min_crossing };
        let end = Duration(takes.0 / PARTS / Duration::SECOND.0 * Duration::SECOND.0).max(least);
        let steps = u32::try_from((takes.0 - 2 * end.0) / Duration::SECOND.0).ok();
        let steps = steps.filter(|&steps| (10..TILES_MAX as u32).contains(&steps))?;
        Some(Self { ends: [end, Duration(takes.0 - end.0 - i64::from(steps) * Duration::SECOND.0)], steps })
    }

    /// The marks `1` to `9` are at the tenths of the way.
    fn map(self) -> String {
        let (mut row, whole) = (vec![b'.'; self.steps as usize + 1], self.ends[0] + self.ends[1]);
        let seconds = |span: Duration| span.0 / Duration::SECOND.0;
        for tenth in 1..=9 {
            let tile = (seconds(whole) + i64::from(self.steps)) * i64::from(tenth) / 10 - seconds(self.ends[0]);
            row[tile.clamp(tenth.into(), i64::from(self.steps) + i64::from(tenth) - 10) as usize] = b'0' + tenth;
        }
        row.into_iter().map(char::from).collect()
    }
}

/// The area of each of a file's paths that has a name.
pub fn areas(file: &Node, min_crossing: Duration, report: &Report) -> Vec<Entry> {
    file.list("path").iter().filter_map(|path| area(file, path, min_crossing, report)).collect()
}

fn area(file: &Node, path: &Node, min_crossing: Duration, report: &Report) -> Option<Entry> {
    let Some(name) = path.get("name") else {
        let idle = ["kind", "in"].into_iter().find_map(|key| path.entry(key))?;
        report.error(idle.key_span, "only a path with a `name` is an area", None);
        return None;
    };
    let fields = Fields::new(path, &PATH, report);
    let (mut table, span) = (Entry::empty_table(report.text(name)?, name.span), name.span);
    let stretches = Stretches::of(fields.parsed("takes", Duration::parse)?, min_crossing);
    if stretches.is_none() {
        let message = "a path with a name takes from 12s to 24 days, and a road 10s more than twice `world.min_crossing` at least";
        report.error(fields.get("takes")?.span, message, None);
    }
    table.node.put(Entry::new("map", Value::Text(stretches.map_or("123456789".into(), Stretches::map)), span));
    let [from, to] = ["from", "to"].map(|key| areas_at(file, path.get(key)));
    let count = |areas: &[Option<&Node>]| -> i64 {
        areas.iter().map(|area| area.and_then(|area| area.get("count")?.integer()).unwrap_or(1)).sum()
    };
    let count = count(&from).max(count(&to));
    if count > 1 {
        table.node.put(Entry::new("count", Value::Integer(count), span));
    }
    let mut parents = from.iter().chain(&to).map(|area| area.and_then(|area| area.entry("in")));
    let first = parents.next().flatten().filter(|first| first.node.text().is_some());
    let shared = first.filter(|first| parents.all(|other| other.is_some_and(|it| it.node.text() == first.node.text())));
    path.entry("kind").into_iter().chain(path.entry("in").or(shared)).for_each(|entry| table.node.put(entry.clone()));
    Some(table)
}

/// The file's own table for each name at one end, or for the prefab's instance that the name leads into.
fn areas_at<'n>(file: &'n Node, end: Option<&'n Node>) -> Vec<Option<&'n Node>> {
    let names = end.into_iter().flat_map(|end| end.get("area").unwrap_or(end).items());
    names.map(|name| file.get("area")?.get(name.text()?.split('/').next()?)).collect()
}
