//! A prefab's parameters: each `"$name"` in its file stands for a value that the area which uses it may give.

use loci_rules::syntax::is_name;

use crate::format::Form;
use crate::format::files::ANY_FILE;
use crate::parse::{Node, Report, Value};

/// A prefab's file with each `"$name"` replaced by the parameter's default.
pub fn with_default_params(file: &Node) -> Node {
    let (mut file, defaults) =
        (file.clone(), file.get("prefab").and_then(|own| own.get("params")).unwrap_or(Node::EMPTY));
    substitute(&mut file, defaults, &Report::default());
    file
}

pub fn substitute(file: &mut Node, params: &Node, report: &Report) {
    fill_in(file, &ANY_FILE, params, report);
}

fn fill_in(node: &mut Node, form: &'static Form, params: &Node, report: &Report) {
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| fill_in(item, form, params, report)),
        Value::Table(entries) => {
            let open = entries.iter_mut().filter_map(|entry| Some((form.under(&entry.key)?, entry)));
            open.for_each(|(form, entry)| fill_in(&mut entry.node, form, params, report));
        }
        Value::Text(text) => {
            let Some(name) = text.strip_prefix('$').filter(|name| is_name(name)) else { return };
            match params.get(name) {
                Some(value) => *node = value.clone(),
                None => drop(report.find(
                    name,
                    node.span,
                    "parameter",
                    params.entries().iter().map(|entry| entry.key.as_str()),
                )),
            }
        }
        Value::Truth(_) | Value::Integer(_) | Value::Float(_) => {}
    }
}
