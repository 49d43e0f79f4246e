//! A `--set` that adds a prop which no rule names is a typing mistake, and would change nothing in silence.

use loci_rules::spelling::suggest;
use loci_rules::{KindId, Rulebook};

use crate::kinds::own_kind_name;
use crate::parse::Report;
use crate::source::set_props::DeclaredProp;

/// All the rules must have been compiled.
pub fn refuse_unread(added: &[DeclaredProp], rules: &Rulebook, report: &Report) {
    for DeclaredProp { sort, table, name, span } in added {
        let kind = match *sort {
            "role" => format!("(role {table})"),
            "area" => own_kind_name("", table),
            _ => table.clone(),
        };
        // An area with a kind or a prefab only gives props a start, and those are checked already.
        let Some(id) = rules.kinds.iter().position(|other| other.name == kind).map(KindId::at) else { continue };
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
            report.error(
                *span,
                format!("`{sort}.{table}` has no prop `{name}`, and no rule would read it"),
                Some(help),
            );
        }
    }
}
