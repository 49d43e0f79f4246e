//! The `[[renamed]]` tables.

use loci_lod::Atlas;
use loci_lod::rename::{Rename, Renamed};
use loci_rules::Rulebook;
use loci_rules::spelling::suggest;

use crate::document::Document;
use crate::fields::Fields;
use crate::format::settings::RENAMED;
use crate::node::Node;
use crate::problem::Report;

pub fn read(document: &Document, rules: &Rulebook, atlas: &Atlas, report: &Report) -> Vec<Rename> {
    let mut renames: Vec<Rename> = Vec::new();
    for table in document.root.get("renamed").map_or(&[][..], Node::items) {
        let Some(rename) = read_one(table, rules, atlas, report) else { continue };
        if renames.iter().any(|other| (other.table, &other.old) == (rename.table, &rename.old)) {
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

fn read_one(node: &Node, rules: &Rulebook, atlas: &Atlas, report: &Report) -> Option<Rename> {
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
        report.known(to, key, table.names(rules).into_iter())?;
    } else if !atlas.has_any(new) {
        report.error(to.span, format!("unknown {key} `{new}`"), suggest(new, atlas.names_like(new)));
    }
    Some(Rename { table, old: old.into(), new: new.into() })
}
