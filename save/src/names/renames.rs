//! The renames that a snapshot has yet to go through.

use loci_lod::Blueprint;
use loci_lod::rename::{Rename, Renamed};

use crate::records::*;

pub struct Renames<'a>(Vec<&'a Rename>);

impl<'a> Renames<'a> {
    /// A rename that the snapshot's own world had is behind it, so the old name is free for something else.
    pub fn new(glossary: &Glossary, world: &'a Blueprint) -> Self {
        let is_new = |rename: &&Rename| {
            !glossary.renamed.iter().any(|(table, old)| table == rename.table.key() && *old == rename.old)
        };
        Self(world.renames.iter().filter(is_new).collect())
    }

    pub fn of_rule<'n>(&'n self, table: Renamed, name: &'n str) -> &'n str {
        self.0.iter().find(|rename| rename.table == table && rename.old == name).map_or(name, |rename| &rename.new)
    }

    /// The rename that spells out most of the name wins.
    pub fn of_thing(&self, name: &str) -> Option<String> {
        let places = self.0.iter().filter(|rename| matches!(rename.table, Renamed::Area | Renamed::Thing));
        let matches =
            places.filter_map(|rename| Some((rename.old.split('/').count(), rename.old.len(), rename.apply(name)?)));
        matches.max().map(|(.., new)| new)
    }
}
