//! Which props the `--set`s have added, for the lint that refuses those which no rule names.

use std::collections::BTreeSet;

use crate::parse::{Node, Span};

/// The prop `name` of the table `sort.table`.
pub struct DeclaredProp {
    pub sort: &'static str,
    pub table: String,
    pub name: String,
    pub span: Span,
}

/// The props that the tables of the world's own files and packs declare.
pub fn declared(root: &Node) -> Vec<DeclaredProp> {
    let mut all = Vec::new();
    for sort in ["kind", "specialist", "role", "area"] {
        for table in root.under(sort) {
            all.extend(table.node.under("props").iter().map(|prop| DeclaredProp {
                sort,
                table: table.key.clone(),
                name: prop.key.clone(),
                span: prop.key_span,
            }));
        }
    }
    all
}

/// Those that `root` declares now, and did not `before`.
pub fn added(root: &Node, before: &[DeclaredProp]) -> impl Iterator<Item = DeclaredProp> {
    let before: BTreeSet<_> = before.iter().map(|prop| (prop.sort, &prop.table, &prop.name)).collect();
    declared(root).into_iter().filter(move |prop| !before.contains(&(prop.sort, &prop.table, &prop.name)))
}
