//! A prefab's parameters: each `"$name"` in its file stands for a value that the area which uses it may give.

use loci_rules::syntax::is_name;

use crate::node::{Node, Value};
use crate::problem::Report;

/// A prefab's file with each `"$name"` replaced by the parameter's default.
pub fn with_default_params(file: &Node) -> Node {
    let (mut file, defaults) =
        (file.clone(), file.get("prefab").and_then(|own| own.get("params")).unwrap_or(Node::EMPTY));
    substitute(&mut file, defaults, &Report::default());
    file
}

pub fn substitute(node: &mut Node, params: &Node, report: &Report) {
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| substitute(item, params, report)),
        Value::Table(entries) => {
            let open = entries.iter_mut().filter(|entry| entry.key != "host");
            open.for_each(|entry| substitute(&mut entry.node, params, report));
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
