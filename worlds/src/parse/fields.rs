//! Reads one table's keys as the format declares them. A wrong key or value is reported and read as absent, so that
//! checking goes on.

use loci_rules::spelling::suggest;

use super::node::{Entry, Node, Span, Value};
use super::report::Report;
use crate::format::{Form, Table};

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub node: &'a Node,
    table: &'static Table,
    report: &'a Report,
}

impl<'a> Fields<'a> {
    pub fn new(node: &'a Node, table: &'static Table, report: &'a Report) -> Self {
        if !node.is_table() {
            report.mismatch::<()>(node, "a table");
        }
        for entry in node.entries().iter().filter(|entry| table.key(&entry.key).is_none() && !report.is_full()) {
            let help = suggest(&entry.key, table.keys().map(|key| key.name));
            report.error(entry.key_span, format!("{} has no key `{}`", table.what, entry.key), help);
        }
        Self { node, table, report }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        debug_assert!(self.table.key(key).is_some(), "the format gives {} no key `{key}`", self.table.what);
        self.node.get(key)
    }

    /// A key's value, and what `declared` takes from the form that the format gives it.
    fn with_form<T>(&self, key: &str, declared: impl Fn(&'static Form) -> Option<T>) -> Option<(&'a Node, T)> {
        let form = self.table.key(key).and_then(|key| declared(&key.form));
        debug_assert!(form.is_some(), "the format gives `{key}` of {} another form", self.table.what);
        self.node.get(key).zip(form)
    }

    /// `at` is where the lack is reported.
    pub fn require(&self, key: &str, at: Span) -> Option<&'a Node> {
        if self.get(key).is_none() && self.node.is_table() {
            let example = self.table.key(key).and_then(|key| key.example);
            let help = example.map(|example| format!("add a line such as `{key} = {example}`"));
            self.report.error(at, format!("`{key}` is missing here"), help);
        }
        self.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.report.text(self.get(key)?)
    }

    pub fn truth(&self, key: &str) -> Option<bool> {
        let (node, ()) = self.with_form(key, |form| matches!(form, Form::Truth).then_some(()))?;
        if let Value::Truth(truth) = node.value { Some(truth) } else { self.report.mismatch(node, "true or false") }
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        let (node, range) =
            self.with_form(key, |form| if let Form::Number(range) = form { Some(range) } else { None })?;
        self.report.number(node, range.clone())
    }

    pub fn whole(&self, key: &str) -> Option<u64> {
        let (node, range) =
            self.with_form(key, |form| if let Form::Whole(range) = form { Some(range) } else { None })?;
        self.report.whole(node, range.clone())
    }

    pub fn parsed<T>(&self, key: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let node = self.get(key)?;
        let written = node.number().map(|number| number.to_string());
        let text = written.as_deref().or_else(|| self.report.text(node))?;
        parse(text).map_err(|message| self.report.error(node.span, message, None)).ok()
    }

    pub fn choice(&self, key: &str) -> Option<&'static str> {
        let (node, words) =
            self.with_form(key, |form| if let Form::Choice(words) = form { Some(words) } else { None })?;
        self.report.known(node, &format!("`{key}`"), words.iter().copied()).map(|position| words[position])
    }

    pub fn list(&self, key: &str) -> &'a [Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn table(&self, key: &str) -> &'a [Entry] {
        let Some(node) = self.get(key) else { return &[] };
        if node.is_table() { node.entries() } else { self.report.mismatch(node, "a table").unwrap_or_default() }
    }

    /// The game's own data, as JSON.
    pub fn host(&self) -> Option<String> {
        self.get("host").map(|host| host.to_json().to_string())
    }
}
