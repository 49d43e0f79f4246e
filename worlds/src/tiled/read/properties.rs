//! The custom properties of Tiled's objects and tiles.

use super::element::{Element, Word};
use crate::parse::{Entry, Node, Report, Value};

#[derive(Clone, Debug)]
pub struct Property {
    pub entry: Entry,
    /// Its value is the id of another object, or 0.
    pub is_link: bool,
}

impl Property {
    /// Before Tiled 0.16, every property was a text.
    pub fn is_true(&self) -> bool {
        self.entry.node.value == Value::Truth(true) || self.entry.node.text() == Some("true")
    }
}

/// Adds an element's properties to those that it inherits, and replaces any of the same name.
pub fn add(owner: &Element, properties: &mut Vec<Property>, report: &Report) {
    for property in owner.all("properties").flat_map(|list| list.all("property")) {
        let Some(property) = read(property, report) else { continue };
        properties.retain(|other| other.entry.key != property.entry.key);
        properties.push(property);
    }
}

/// A property, or a member of a class.
pub fn read(property: &Element, report: &Report) -> Option<Property> {
    let (name, node) = property.get("name").zip(value(property, report))?;
    let entry = Entry { key: name.text.clone(), key_span: name.span, node };
    Some(Property { entry, is_link: property.text("type") == Some("object") })
}

fn value(property: &Element, report: &Report) -> Option<Node> {
    let unset = Word { text: String::new(), span: property.span };
    let Word { text, span } = property.get("value").or(property.content.as_ref()).unwrap_or(&unset);
    let sort = property.text("type").unwrap_or("string");
    let value = match sort {
        "bool" => text.parse().ok().map(Value::Truth),
        "int" | "float" | "object" => number(text),
        "list" => Some(Value::List(property.all("item").filter_map(|item| value(item, report)).collect())),
        "class" => {
            let (mut members, mut table) = (Vec::new(), Node::EMPTY.clone());
            add(property, &mut members, report);
            members.into_iter().for_each(|member| table.put(member.entry));
            Some(table.value)
        }
        _ => Some(Value::Text(text.clone())),
    };
    if value.is_none() {
        report.error(*span, format!("this is no value for a property of type `{sort}`"), None);
    }
    Some(Node { value: value?, span: *span })
}

pub fn number(text: &str) -> Option<Value> {
    let text = text.trim();
    text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Float)).ok()
}
