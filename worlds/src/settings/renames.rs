//! The `[[renamed]]` tables.

use std::collections::{HashMap, HashSet};

use loci_lod::Atlas;
use loci_lod::rename::{Rename, Renamed};
use loci_rules::Rulebook;
use loci_rules::spelling::suggest;

use crate::format::settings::RENAMED;
use crate::parse::{Fields, Node, Report};
use crate::source::document::Document;

/// The names that the rules have, by the key for their sort. Each sort is gathered when it is first renamed.
type PresentNames<'a> = HashMap<&'static str, HashSet<&'a str>>;

pub fn read(document: &Document, rules: &Rulebook, atlas: &Atlas, report: &Report) -> Vec<Rename> {
    let (mut renames, mut old_names, mut present) = (Vec::new(), HashSet::new(), PresentNames::new());
    for table in document.root.list("renamed") {
        let Some(rename) = read_one(table, rules, atlas, &mut present, report) else { continue };
        if !old_names.insert((rename.table.key(), rename.old.clone())) {
            report.error(
                table.span,
                format!("`{}` is renamed twice", rename.old),
                Some("give only its present name".into()),
            );
        }
        renames.push(rename);
    }
    renames
}

fn read_one<'a>(
    node: &Node,
    rules: &'a Rulebook,
    atlas: &Atlas,
    present: &mut PresentNames<'a>,
    report: &Report,
) -> Option<Rename> {
    let fields = Fields::new(node, &RENAMED, report);
    let given: Vec<_> = Renamed::ALL.into_iter().filter(|(_, key)| fields.get(key).is_some()).collect();
    let to = fields.require("to", node.span);
    let [(table, key)] = given[..] else {
        report.error(
            node.span,
            "`renamed` needs one old name",
            Some("write it as `goods = \"coal\"`, or with `thing`, `kind` and so on".into()),
        );
        return None;
    };
    let (old, to) = (fields.text(key)?, to?);
    let new = report.text(to)?;
    if !matches!(table, Renamed::Area | Renamed::Thing) {
        if !present.entry(key).or_insert_with(|| table.names(rules).into_iter().collect()).contains(new) {
            return report.unknown(new, to.span, key, table.names(rules).into_iter());
        }
    } else if !atlas.has_any(new) {
        report.error(to.span, format!("unknown {key} `{new}`"), suggest(new, atlas.names_like(new)));
    }
    Some(Rename { table, old: old.into(), new: new.into() })
}
