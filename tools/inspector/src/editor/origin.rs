//! From an area's full name to the place in the world's files where it is declared.

use std::ops::Range;

use loci_api::WorldFiles;
use toml_edit::{Document, Item, TableLike};
use unicode_normalization::UnicodeNormalization;

use crate::refusal::{Refusal, refuse};

pub struct Origin {
    /// The innermost file in which things can be put into the area.
    pub file: String,
    /// What that file's names are prefixed with, and what it calls the area. A prefab needs no name for its own.
    pub scope: String,
    pub local_name: Option<String>,
    map: Result<(String, Range<usize>), &'static str>,
}

type Table<'a> = (&'a str, &'a dyn TableLike);

fn under<'a>(table: &'a dyn TableLike, key: &str) -> Option<&'a dyn TableLike> {
    table.iter().find(|(other, _)| other.nfc().eq(key.chars()))?.1.as_table_like()
}

/// The tables of one area, which is several with `extend`. The one that has the last word comes first.
fn tables_of<'a>(files: &[Table<'a>], name: &str) -> Vec<Table<'a>> {
    let named = |key: &str| -> Vec<Table<'a>> {
        files.iter().filter_map(|&(file, root)| Some((file, under(under(root, "area")?, key)?))).collect()
    };
    let counted = name.rsplit_once('-').filter(|(_, number)| number.parse::<u64>().is_ok());
    let mut tables =
        Some(named(name)).filter(|own| !own.is_empty()).or(counted.map(|(key, _)| named(key))).unwrap_or_default();
    tables.sort_by_key(|(_, table)| table.contains_key("extend"));
    tables.reverse();
    tables
}

fn value_in<'a>(tables: &[Table<'a>], key: &str) -> Option<(&'a str, &'a Item)> {
    tables.iter().find_map(|&(file, table)| Some((file, table.get(key)?)))
}

impl Origin {
    pub fn of(world: &WorldFiles, area: &str) -> Result<Self, Refusal> {
        let parsed: Vec<_> = (world.files.iter())
            .filter_map(|(name, text)| Some((name.as_str(), Document::parse(text.as_str()).ok()?)))
            .collect();
        let all = || parsed.iter().map(|(name, root)| (*name, root.as_table() as &dyn TableLike));
        let mut files: Vec<Table> = all().filter(|(_, root)| !root.contains_key("prefab")).collect();
        let (mut origin, mut scope) = (None, String::new());
        for name in area.split('/') {
            let mut tables = tables_of(&files, name);
            let Some(&(declaring, _)) = tables.last() else {
                return refuse(format!("no file declares an area `{area}`"));
            };
            let prefab =
                value_in(&tables, "prefab").and_then(|(file, path)| Some(WorldFiles::resolve(file, path.as_str()?)));
            files = all().filter(|(file, _)| Some(*file) == prefab.as_deref()).collect();
            tables.extend(files.iter().filter_map(|&(file, root)| Some((file, under(root, "prefab")?))));
            let map = match value_in(&tables, "map").map(|(file, map)| (file, map.as_str(), map.span())) {
                None => Err("has no map of its own"),
                Some((_, Some(text), _)) if text.starts_with('$') => Err("has its map from a parameter"),
                Some((file, Some(_), Some(span))) => Ok((file.into(), span)),
                Some(_) => Err("has its map from Tiled; paint it there, and it reloads when you save"),
            };
            scope.extend(prefab.as_ref().map(|_| format!("{name}/")));
            let local_name = prefab.is_none().then(|| name.to_owned());
            origin = Some(Self { file: prefab.unwrap_or(declaring.into()), scope: scope.clone(), local_name, map });
        }
        origin.map_or_else(|| refuse("an area needs a name"), Ok)
    }

    /// The file that has the area's map, and where in its text.
    pub fn map(self, area: &str) -> Result<(String, Range<usize>), Refusal> {
        self.map.or_else(|cause| refuse(format!("`{area}` {cause}")))
    }
}
