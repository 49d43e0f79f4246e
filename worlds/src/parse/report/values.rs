//! Reading single values: texts, numbers and rules.

use std::ops::RangeInclusive;

use loci_rules::syntax::SyntaxError;

use super::Report;
use crate::parse::node::Node;

impl Report {
    pub fn mismatch<T>(&self, node: &Node, wanted: &str) -> Option<T> {
        self.error(node.span, format!("expected {wanted}, found {}", node.described()), None);
        None
    }

    pub fn text<'a>(&self, node: &'a Node) -> Option<&'a str> {
        node.text().or_else(|| self.mismatch(node, "a text in quotes"))
    }

    /// Those of the nodes that are texts, each with its text.
    pub fn texts<'a>(&self, nodes: &'a [Node]) -> impl Iterator<Item = (&'a Node, &'a str)> {
        nodes.iter().filter_map(|node| Some((node, self.text(node)?)))
    }

    /// Compiles a text from byte `from` on, and reports a mistake at its place in the file.
    pub fn compiled<T>(
        &self,
        node: &Node,
        from: usize,
        compile: impl FnOnce(&str) -> Result<T, SyntaxError>,
    ) -> Option<T> {
        let text = self.text(node)?;
        let fault = |SyntaxError { message, span, help }| {
            self.error(self.narrow(node.span, text, from + span.start..from + span.end), message, help);
        };
        compile(&text[from..]).map_err(fault).ok()
    }

    pub fn number(&self, node: &Node, range: RangeInclusive<f64>) -> Option<f64> {
        let number = node.number().or_else(|| self.mismatch(node, "a number"))?;
        if !range.contains(&number) {
            let upper = if *range.end() == f64::MAX { String::new() } else { format!(" and at most {}", range.end()) };
            self.error(node.span, format!("this must be at least {}{upper}", range.start()), None);
        }
        range.contains(&number).then_some(number)
    }

    pub fn whole(&self, node: &Node, range: RangeInclusive<u64>) -> Option<u64> {
        let number = node.integer().or_else(|| self.mismatch(node, "a whole number"))?;
        self.number(node, *range.start() as f64..=*range.end() as f64).map(|_| number as u64)
    }
}
