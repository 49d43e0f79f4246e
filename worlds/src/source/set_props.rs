//! A `--set` that adds a prop which no rule names is a typing mistake, and would change nothing in silence.

use std::collections::BTreeSet;

use loci_rules::spelling::suggest;
use loci_rules::{KindId, Rulebook};

use crate::kinds::own_kind_name;
use crate::node::Node;
use crate::problem::{Report, Span};

/// A prop as one table declares it.
pub struct Declared {
    /// The kind that the table makes.
    kind: String,
    /// The table, as its author knows it.
    table: String,
    name: String,
    span: Span,
}

/// The props that the tables of the world's own files and packs declare.
pub fn declared(root: &Node) -> Vec<Declared> {
    let mut all = Vec::new();
    for sort in ["kind", "specialist", "role", "area"] {
        for table in root.under(sort) {
            let kind = match sort {
                "role" => format!("(role {})", table.key),
                "area" => own_kind_name("", &table.key),
                _ => table.key.clone(),
            };
            all.extend(table.node.under("props").iter().map(|prop| Declared {
                kind: kind.clone(),
                table: format!("{sort}.{}", table.key),
                name: prop.key.clone(),
                span: prop.key_span,
            }));
        }
    }
    all
}

/// Those that `root` declares now, and did not `before`.
pub fn added(root: &Node, before: &[Declared]) -> impl Iterator<Item = Declared> {
    let before: BTreeSet<_> = before.iter().map(|prop| (&prop.table, &prop.name)).collect();
    declared(root).into_iter().filter(move |prop| !before.contains(&(&prop.table, &prop.name)))
}

/// All the rules must have been compiled.
pub fn refuse_unread(added: &[Declared], rules: &Rulebook, report: &Report) {
    for Declared { kind, table, name, span } in added {
        // An area with a kind or a prefab only gives props a start, and those are checked already.
        let Some(id) = rules.kinds.iter().position(|other| other.name == *kind).map(KindId::at) else { continue };
        let (kind, name_of) = (rules.kind(id), |prop| &rules.prop(prop).name);
        let is_meant = |prop| {
            let mut parents = rules.kinds.iter().filter(|other| other.name != kind.name && other.family.contains(&id));
            parents.any(|parent| parent.prop(prop).is_some())
                || rules.prop(prop).skill.is_some()
                || report.is_named_on(prop, &kind.family)
        };
        let props = kind.props.iter().map(|spec| spec.id);
        if !props.clone().any(|prop| name_of(prop) == name && is_meant(prop)) {
            let help = suggest(name, props.map(name_of).filter(|other| *other != name));
            let help =
                help.unwrap_or_else(|| "a prop that only the game reads is declared in the world's files".into());
            report.error(*span, format!("`{table}` has no prop `{name}`, and no rule would read it"), Some(help));
        }
    }
}
