//! The format as a JSON Schema, for editors. It is of draft 7, the newest that the TOML editors read.
//!
//! One schema serves every file, since an editor cannot tell a prefab by its name.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::files::{OWN_AREA, PATHS, PLACES, RULES, SETTINGS};
use super::{Form, HOST, Key, Standing, Table};

const PARAMETER: &str = "^\\$";

pub fn schema() -> String {
    let mut writer = Writer { definitions: Map::new(), takes_params: false };
    let mut properties = writer.properties(RULES.iter().chain(SETTINGS).chain([&HOST]));
    writer.takes_params = true;
    properties.extend(writer.properties([PLACES, PATHS, OWN_AREA].into_iter().flatten()));
    let settings: Vec<Value> = SETTINGS.iter().map(|key| json!({ "required": [key.name] })).collect();
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Genius Loci world",
        "description": "A file of a world, a pack or a prefab.",
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
        "dependencies": { "prefab": { "not": { "anyOf": settings } } },
        "definitions": writer.definitions,
    });
    format!("{schema:#}\n")
}

struct Writer {
    definitions: Map<String, Value>,
    /// Within areas, things and paths, any value may be a prefab's `"$name"`.
    takes_params: bool,
}

impl Writer {
    fn properties(&mut self, keys: impl Iterator<Item = &'static Key>) -> Map<String, Value> {
        let property = |key: &Key| {
            let mut schema = self.value(&key.form);
            schema["description"] = key.about.into();
            (key.name.to_owned(), schema)
        };
        keys.map(property).collect()
    }

    fn value(&mut self, form: &Form) -> Value {
        let mut options = self.options(form);
        if self.takes_params && !matches!(form, Form::Anything) {
            match options.iter_mut().find(|option| option["type"] == "string") {
                Some(text) => {
                    if let Some(pattern) = text["pattern"].as_str() {
                        text["pattern"] = format!("{pattern}|{PARAMETER}").into();
                    }
                }
                None => options.push(json!({ "type": "string", "pattern": PARAMETER })),
            }
        }
        let schema = union(options);
        match table_in(form) {
            Some(table) => self.define(table.id, schema),
            None => schema,
        }
    }

    /// A reference to a schema. A table that is used in several ways has a numbered definition for each.
    fn define(&mut self, id: &str, schema: Value) -> Value {
        let (mut name, mut number) = (id.to_owned(), 1);
        while self.definitions.get(&name).is_some_and(|other| *other != schema) {
            number += 1;
            name = format!("{id}-{number}");
        }
        let reference = json!({ "$ref": format!("#/definitions/{name}") });
        self.definitions.insert(name, schema);
        reference
    }

    fn options(&mut self, form: &Form) -> Vec<Value> {
        let only = match form {
            Form::Either(forms) => return forms.iter().flat_map(|form| self.options(form)).collect(),
            Form::List(item) => {
                let list = json!({ "type": "array", "items": self.value(item) });
                return [list].into_iter().chain(self.options(item)).collect();
            }
            Form::Anything => json!({}),
            Form::Truth => json!({ "type": "boolean" }),
            Form::False => json!({ "enum": [false] }),
            Form::Text => json!({ "type": "string" }),
            Form::Duration => json!({ "type": "string", "pattern": "^\\s*[0-9.][\\s\\S]*[A-Za-z]\\s*$" }),
            Form::Choice(words) => json!({ "enum": words }),
            Form::Whole(range) => {
                bounded("integer", Some(*range.start()), Some(*range.end()).filter(|&most| most < u64::MAX))
            }
            Form::Number(range) => {
                let [least, most] =
                    [*range.start(), *range.end()].map(|bound| (bound.abs() < f64::MAX).then_some(bound));
                bounded("number", least, most)
            }
            Form::Row(item, length) => {
                json!({ "type": "array", "items": self.value(item), "minItems": length.start(), "maxItems": length.end() })
            }
            Form::Named(value) => json!({ "type": "object", "additionalProperties": self.value(value) }),
            Form::Table(table) => self.table(table),
        };
        vec![only]
    }

    fn table(&mut self, table: &Table) -> Value {
        let mut schema =
            json!({ "type": "object", "properties": self.properties(table.keys()), "additionalProperties": false });
        let required: Vec<&str> = table.keys().filter(|key| key.is_required).map(|key| key.name).collect();
        if table.standing == Standing::Extensible {
            let about = "Changes a table that is defined elsewhere, instead of defining one.";
            schema["properties"]["extend"] = json!({ "type": "boolean", "description": about });
        }
        match table.standing {
            _ if required.is_empty() => {}
            Standing::Entire => schema["required"] = required.into(),
            Standing::Extensible => {
                schema["if"] = json!({ "required": ["extend"] });
                schema["else"] = json!({ "required": required });
            }
            Standing::Partial => {}
        }
        schema
    }
}

fn table_in(form: &Form) -> Option<&'static Table> {
    match form {
        Form::Table(table) => Some(table),
        Form::List(item) => table_in(item),
        Form::Either(forms) => forms.iter().find_map(table_in),
        _ => None,
    }
}

/// Options of different types make one schema, since each keyword bears on one type alone. An editor then marks the very
/// value that is wrong, where with `anyOf` it would mark all that is around it.
fn union(mut options: Vec<Value>) -> Value {
    if options.len() == 1 {
        return options.remove(0);
    }
    let types: BTreeSet<&str> = options.iter().filter_map(|option| option["type"].as_str()).collect();
    if types.len() < options.len() || types.contains("integer") && types.contains("number") {
        return json!({ "anyOf": options });
    }
    let mut merged: Map<String, Value> = options.iter().filter_map(Value::as_object).flat_map(Map::clone).collect();
    merged.insert("type".into(), json!(types));
    merged.into()
}

fn bounded<T: Into<Value>>(sort: &str, least: Option<T>, most: Option<T>) -> Value {
    let bounds =
        [("minimum", least), ("maximum", most)].into_iter().filter_map(|(key, bound)| Some((key, bound?.into())));
    bounds.chain([("type", sort.into())]).collect()
}
