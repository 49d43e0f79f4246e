//! Compiles the texts of one plot, in which a name is a part, a value or else a thing.

use loci_lod::Atlas;
use loci_rules::expr::{PARTICIPANTS_MAX, Slot};
use loci_rules::plot::{Landmark, Line, PartIndex, PlotValue, ValueIndex};
use loci_rules::syntax::{Alias, Compiled, Compiler, Lexicon, SelectorHead, SyntaxError, words_in};
use loci_rules::{Candidates, Condition, Effect, Expr, Geography, KindId, PropId, Rulebook, TextId, ValueType};

use super::scoped::ScopedNames;
use crate::compile::participant;
use crate::format::NOT_NEGATIVE;
use crate::parse::{Node, Report, Value, lookup};
use crate::texts::TextTable;

/// One text is read for every pairing of the members of the parts with a `count` that it names.
const CROWDS_MAX: usize = 2;

pub struct PlotCompiler<'a> {
    pub rules: &'a Rulebook,
    pub atlas: &'a Atlas,
    pub texts: &'a mut TextTable,
    /// Each part's name, the kinds that it may have, and whether it has a `count`.
    pub parts: Vec<(String, Vec<KindId>, bool)>,
    pub values: Vec<PlotValue>,
    /// The part that stands for the site, in a plot with `each`.
    pub site: Option<PartIndex>,
    scoped: &'a ScopedNames,
    /// Each time that a text has called a thing by name.
    pub named: Vec<Landmark>,
    report: &'a Report,
}

impl Lexicon for PlotCompiler<'_> {
    fn thing(&mut self, name: &str, _: Slot) -> Option<(Expr, Vec<KindId>)> {
        if let Some((name, kinds)) = self.site.and_then(|_| self.scoped.find(name)) {
            self.named.push(Landmark::Named(name));
            return Some((Expr::Named { name, seen_from: Slot::FOCUS }, kinds));
        }
        let thing = self.atlas.find(name).filter(|&thing| !self.atlas.is_spawned(thing))?;
        self.named.push(Landmark::Thing(thing));
        Some((Expr::Constant(thing.to_value()), vec![self.atlas.kind_of(thing)]))
    }

    fn things_like(&self, name: &str) -> Vec<String> {
        let own = self.parts.iter().map(|(name, ..)| name).chain(self.values.iter().map(|value| &value.name));
        let scoped = self.site.iter().flat_map(|_| self.scoped.like(name));
        own.cloned().chain(scoped).chain(self.atlas.names_like(name)).collect()
    }

    fn text(&mut self, text: &str) -> TextId {
        TextId(self.texts.intern(text))
    }

    fn note_prop(&mut self, prop: PropId, owners: &[KindId]) {
        self.report.note_prop(prop, owners);
    }
}

fn refusal(text: &str, message: &str, help: Option<&str>) -> SyntaxError {
    SyntaxError { message: message.into(), span: 0..text.len(), help: help.map(String::from) }
}

fn expression_of(head: &SelectorHead) -> Vec<&Expr> {
    Vec::from_iter(head.candidates.expr())
}

impl<'a> PlotCompiler<'a> {
    pub fn new(
        rules: &'a Rulebook,
        (atlas, scoped): (&'a Atlas, &'a ScopedNames),
        texts: &'a mut TextTable,
        report: &'a Report,
    ) -> Self {
        let (parts, values, named) = Default::default();
        Self { rules, atlas, texts, parts, values, site: None, scoped, named, report }
    }

    /// `expressions` lists those of what has been compiled.
    fn compile<T>(
        &mut self,
        text: &str,
        compile: impl FnOnce(&mut Compiler, &str) -> Compiled<T>,
        expressions: impl Fn(&T) -> Vec<&Expr>,
    ) -> Compiled<Line<T>> {
        let words = words_in(text)?;
        let others =
            (0..self.parts.len()).filter(|&part| Some(part) != self.site && words.contains(&&*self.parts[part].0));
        let mut parts: Vec<(Slot, PartIndex)> =
            (1..=u8::MAX).map(Slot).zip(self.site.into_iter().chain(others)).collect();
        let values: Vec<ValueIndex> =
            (0..self.values.len()).filter(|&at| words.contains(&&*self.values[at].name)).collect();
        if parts.len() + values.len() >= PARTICIPANTS_MAX {
            let what = if values.is_empty() { "parts" } else { "parts and values" };
            return Err(refusal(text, &format!("one text may name at most {} {what}", PARTICIPANTS_MAX - 1), None));
        }
        let values: Vec<(Slot, ValueIndex)> = (1 + parts.len() as u8..).map(Slot).zip(values).collect();
        let alias = |&(slot, at): &(Slot, ValueIndex)| {
            let PlotValue { name, value_type, .. } = self.values[at].clone();
            Alias { name, expr: Expr::Variable(slot), value_type, kinds: Vec::new() }
        };
        let aliases: Vec<_> = values.iter().map(alias).collect();
        let cast: Vec<_> = parts
            .iter()
            .map(|&(slot, part)| participant(&self.parts[part].0, slot, self.parts[part].1.clone()))
            .collect();
        let (rules, seen_from) = (self.rules, Slot::ACTOR);
        let rule =
            compile(&mut Compiler { rules, lexicon: self, participants: &cast, aliases: &aliases, seen_from }, text)?;
        let has = |test: &dyn Fn(&Expr) -> bool| expressions(&rule).into_iter().any(|expr| expr.contains(test));
        // A word may as well have been a prop, a goal or the name of a value.
        parts.retain(|&(slot, part)| Some(part) == self.site || has(&|node| *node == Expr::Participant(slot)));
        if has(&|node| matches!(node, Expr::Nearest(_) | Expr::Sees(_) | Expr::Participant(Slot::ACTOR))) {
            return Err(refusal(text, "this needs an `actor`, and a plot has none", Some("name a part instead")));
        }
        if self.atlas.settlements().len() > 1 && has(&|node| node.set().is_some_and(|set| !set.is_confined())) {
            let area = if self.site.is_some() { "site" } else { "AREA" };
            let help = &format!("write it as in `count(person each where {area}.has(each))`");
            return Err(refusal(text, "in a world of several settlements, a plot must say where to count", Some(help)));
        }
        if parts.iter().filter(|&&(_, part)| self.parts[part].2).count() > CROWDS_MAX {
            return Err(refusal(text, &format!("one text may name at most {CROWDS_MAX} parts with a `count`"), None));
        }
        Ok(Line { rule, parts, values })
    }

    /// Compiles a text from byte `from` on, and reports a mistake at its place in the file.
    fn line<T>(
        &mut self,
        (node, from): (&Node, usize),
        compile: impl FnOnce(&mut Compiler, &str) -> Compiled<T>,
        expressions: impl Fn(&T) -> Vec<&Expr>,
    ) -> Option<Line<T>> {
        let report = self.report;
        report.compiled(node, from, |text| self.compile(text, compile, expressions))
    }

    pub fn condition(&mut self, node: &Node, from: usize) -> Option<Line<Condition>> {
        if let Value::Truth(truth) = node.value {
            return Some(Line::bare(Condition::constant(truth)));
        }
        self.line((node, from), |compiler, text| compiler.condition(text), |condition| vec![&condition.expr])
    }

    pub fn number(&mut self, node: &Node) -> Option<Line<Expr>> {
        if node.number().is_some() {
            return Some(Line::bare(Expr::Constant(self.report.number(node, NOT_NEGATIVE)?)));
        }
        self.line((node, 0), |compiler, text| compiler.number(text), |expr| vec![expr])
    }

    pub fn thing(&mut self, node: &Node, from: usize) -> Option<Line<Expr>> {
        let compile = |compiler: &mut Compiler, text: &str| match compiler.anything(text)? {
            (expr, ValueType::Thing) => Ok(expr),
            (_, other) => {
                Err(refusal(text, &format!("this must be an area or a thing, not {}", other.described()), None))
            }
        };
        self.line((node, from), compile, |expr| vec![expr])
    }

    /// What one of them spawns, those after it can name.
    pub fn effects(&mut self, nodes: &[Node]) -> Vec<Line<Vec<Effect>>> {
        let mut newborn = Vec::new();
        let line = |node| {
            let compile = |compiler: &mut Compiler, text: &str| compiler.line_of_effects(text, &mut newborn);
            self.line((node, 0), compile, |effects| effects.iter().flat_map(Effect::expressions).collect())
        };
        nodes.iter().filter_map(line).collect()
    }

    /// It comes with its filter.
    pub fn selector(&mut self, node: &Node) -> Option<(Line<Candidates>, Option<Line<Condition>>)> {
        let Line { rule: head, parts, values } =
            self.line((node, 0), |compiler, text| compiler.selector(text), expression_of)?;
        let filter = head.filter_at.and_then(|from| self.condition(node, from));
        Some((Line { rule: head.candidates, parts, values }, filter))
    }

    /// A part that an effect makes into another kind may have that kind's props afterwards.
    pub fn allow_for_becoming(&mut self, effect: &str) {
        for words in words_in(effect).unwrap_or_default().windows(3) {
            let ["become", part, kind] = *words else { continue };
            let kind = lookup::kind(kind, self.rules);
            let parts = self.parts.iter_mut().filter(|(name, kinds, _)| name == part && !kinds.is_empty());
            parts.for_each(|(_, kinds, _)| kinds.extend(kind));
        }
    }

    /// Those that a selector may come to, as far as the parts' kinds are known yet. It reports nothing.
    pub fn kinds_of(&mut self, selector: &Node) -> Vec<KindId> {
        let head =
            selector.text().map(|text| self.compile(text, |compiler, text| compiler.selector(text), expression_of));
        head.and_then(Result::ok).map_or(Vec::new(), |head| head.rule.kinds)
    }
}
