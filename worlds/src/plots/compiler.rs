//! Compiles the texts of one plot, in which a name is a part or else the full name of a thing.

use loci_lod::Atlas;
use loci_rules::expr::{PARTICIPANTS_MAX, Slot};
use loci_rules::plot::{Line, PartIndex};
use loci_rules::syntax::{Compiled, Compiler, Lexicon, SelectorHead, SyntaxError, words_in};
use loci_rules::{
    Candidates, Condition, Effect, Expr, Geography, KindId, PropId, Rulebook, TextId, ThingId, ValueType,
};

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
    pub named: Vec<ThingId>,
    report: &'a Report,
}

impl Lexicon for PlotCompiler<'_> {
    fn thing(&mut self, name: &str, _: Slot) -> Option<(Expr, Vec<KindId>)> {
        let thing = self.atlas.find(name).filter(|&thing| !self.atlas.is_spawned(thing))?;
        self.named.push(thing);
        Some((Expr::Constant(thing.to_value()), vec![self.atlas.kind_of(thing)]))
    }

    fn things_like(&self, name: &str) -> Vec<String> {
        self.parts.iter().map(|(name, ..)| name.clone()).chain(self.atlas.names_like(name)).collect()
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
    if let Candidates::Exactly(expr) = &head.candidates { vec![expr] } else { Vec::new() }
}

impl<'a> PlotCompiler<'a> {
    pub fn new(rules: &'a Rulebook, atlas: &'a Atlas, texts: &'a mut TextTable, report: &'a Report) -> Self {
        Self { rules, atlas, texts, parts: Vec::new(), named: Vec::new(), report }
    }

    /// `expressions` lists those of what has been compiled.
    fn compile<T>(
        &mut self,
        text: &str,
        compile: impl FnOnce(&mut Compiler, &str) -> Compiled<T>,
        expressions: impl Fn(&T) -> Vec<&Expr>,
    ) -> Compiled<Line<T>> {
        let words = words_in(text)?;
        let mentioned: Vec<PartIndex> =
            (0..self.parts.len()).filter(|&part| words.contains(&&*self.parts[part].0)).collect();
        if mentioned.len() >= PARTICIPANTS_MAX {
            return Err(refusal(text, &format!("one text may name at most {} parts", PARTICIPANTS_MAX - 1), None));
        }
        let mut parts: Vec<(Slot, PartIndex)> = (1..).map(Slot).zip(mentioned).collect();
        let cast: Vec<_> = parts
            .iter()
            .map(|&(slot, part)| participant(&self.parts[part].0, slot, self.parts[part].1.clone()))
            .collect();
        let (rules, seen_from) = (self.rules, Slot::ACTOR);
        let rule = compile(&mut Compiler { rules, lexicon: self, participants: &cast, aliases: &[], seen_from }, text)?;
        let has = |test: &dyn Fn(&Expr) -> bool| expressions(&rule).into_iter().any(|expr| expr.contains(test));
        // A word may as well have been a prop, a goal or the name of a value.
        parts.retain(|&(slot, _)| has(&|node| *node == Expr::Participant(slot)));
        if has(&|node| matches!(node, Expr::Nearest(_) | Expr::Sees(_) | Expr::Participant(Slot::ACTOR))) {
            return Err(refusal(text, "this needs an `actor`, and a plot has none", Some("name a part instead")));
        }
        if self.atlas.settlements().len() > 1 && has(&|node| matches!(node, Expr::Count(set) if !set.is_confined())) {
            let help = "write it as in `count(person each where AREA.has(each))`";
            return Err(refusal(text, "in a world of several settlements, a plot must say where to count", Some(help)));
        }
        if parts.iter().filter(|&&(_, part)| self.parts[part].2).count() > CROWDS_MAX {
            return Err(refusal(text, &format!("one text may name at most {CROWDS_MAX} parts with a `count`"), None));
        }
        Ok(Line { rule, parts })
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
            return Some(Line { rule: Condition::constant(truth), parts: Vec::new() });
        }
        self.line((node, from), |compiler, text| compiler.condition(text), |condition| vec![&condition.expr])
    }

    pub fn number(&mut self, node: &Node) -> Option<Line<Expr>> {
        if node.number().is_some() {
            return Some(Line { rule: Expr::Constant(self.report.number(node, NOT_NEGATIVE)?), parts: Vec::new() });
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

    pub fn effects(&mut self, node: &Node) -> Option<Line<Vec<Effect>>> {
        let compile = |compiler: &mut Compiler, text: &str| compiler.effects(text);
        self.line((node, 0), compile, |effects| effects.iter().flat_map(Effect::expressions).collect())
    }

    /// It comes with its filter.
    pub fn selector(&mut self, node: &Node) -> Option<(Line<Candidates>, Option<Line<Condition>>)> {
        let Line { rule: head, parts } =
            self.line((node, 0), |compiler, text| compiler.selector(text), expression_of)?;
        let filter = head.filter_at.and_then(|from| self.condition(node, from));
        Some((Line { rule: head.candidates, parts }, filter))
    }

    /// A part that an effect makes into another kind may have that kind's props afterwards.
    pub fn allow_for_becoming(&mut self, effect: &str) {
        let ["become", part, kind] = words_in(effect).unwrap_or_default()[..] else { return };
        let kind = lookup::kind(kind, self.rules);
        let parts = self.parts.iter_mut().filter(|(name, kinds, _)| name == part && !kinds.is_empty());
        parts.for_each(|(_, kinds, _)| kinds.extend(kind));
    }

    /// Those that a selector may come to, as far as the parts' kinds are known yet. It reports nothing.
    pub fn kinds_of(&mut self, selector: &Node) -> Vec<KindId> {
        let head =
            selector.text().map(|text| self.compile(text, |compiler, text| compiler.selector(text), expression_of));
        head.and_then(Result::ok).map_or(Vec::new(), |head| head.rule.kinds)
    }
}
