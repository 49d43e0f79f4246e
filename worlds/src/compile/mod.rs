//! The rule compiler. In a rule's text, a name is a participant or else a thing in some scope. Each sort of rule has
//! a file here, and `passes` runs them.

mod activities;
pub mod extensions;
mod goals;
mod interactions;
mod kinds;
pub mod notables;
pub mod passes;
mod roles;

use std::collections::HashMap;

use loci_rules::expr::{PARTICIPANTS_MAX, Slot};
use loci_rules::syntax::{Alias, Compiled, Compiler, Lexicon, Participant, SelectorHead};
use loci_rules::{
    Candidates, Condition, Effect, Expr, InteractionId, KindId, NameId, PropId, Rulebook, Selector, TextId,
};

use crate::format::NOT_NEGATIVE;
use crate::parse::{Entry, Node, Report, Value};
use crate::space::scopes::FlatWorld;
use crate::texts::TextTable;

pub fn participant(name: &str, slot: Slot, kinds: Vec<KindId>) -> Participant {
    Participant { name: name.into(), slot, kinds }
}

/// The names of things, in whichever scope has them. Which one a rule means is settled for each actor.
struct Names<'a> {
    flat: &'a FlatWorld,
    texts: &'a mut TextTable,
    report: &'a Report,
    /// Each that a rule has used, with the kinds that it may have.
    used: HashMap<String, (NameId, Vec<KindId>)>,
    /// Each interaction's `with`, once those have been compiled.
    participants: Vec<Vec<Selector>>,
}

impl Names<'_> {
    /// `None` if no scope has the name. The list is empty if one of the kinds is not known.
    fn kinds_of(&self, name: &str) -> Option<Vec<KindId>> {
        let FlatWorld { directory, templates, declarations, notes, .. } = self.flat;
        let found = directory.listings.iter().zip(templates).filter_map(|(listing, template)| {
            Some(template.entities.get(directory.find(listing, 0, name)?).declaration as usize)
        });
        let found: Vec<usize> = found.collect();
        let all_known = found.iter().all(|&declared| notes[declared].has_kind);
        let kinds = found.iter().filter(|_| all_known).map(|&declared| declarations[declared].kind);
        (!found.is_empty()).then(|| kinds.collect())
    }
}

impl Lexicon for Names<'_> {
    fn thing(&mut self, name: &str, seen_from: Slot) -> Option<(Expr, Vec<KindId>)> {
        if !self.used.contains_key(name) {
            let meaning = (NameId::at(self.used.len()), self.kinds_of(name)?);
            self.used.insert(name.into(), meaning);
        }
        let (name, kinds) = self.used[name].clone();
        Some((Expr::Named { name, seen_from }, kinds))
    }

    fn things_like(&self, name: &str) -> Vec<String> {
        let directory = &self.flat.directory;
        directory.listings.iter().flat_map(|listing| directory.names_like(listing, name, false)).collect()
    }

    fn text(&mut self, text: &str) -> TextId {
        TextId(self.texts.intern(text))
    }

    fn note_prop(&mut self, prop: PropId, owners: &[KindId]) {
        self.report.note_prop(prop, owners);
    }

    fn participants(&self, of: InteractionId) -> &[Selector] {
        self.participants.get(of.index()).map_or(&[], Vec::as_slice)
    }
}

pub struct RuleCompiler<'a> {
    pub rules: &'a Rulebook,
    names: Names<'a>,
    pub aliases: Vec<Alias>,
    pub report: &'a Report,
}

impl<'a> RuleCompiler<'a> {
    pub fn new(rules: &'a Rulebook, flat: &'a FlatWorld, texts: &'a mut TextTable, report: &'a Report) -> Self {
        Self {
            rules,
            names: Names { flat, texts, report, used: HashMap::new(), participants: Vec::new() },
            aliases: Vec::new(),
            report,
        }
    }

    /// The names of things that the rules have used, in the order of their ids.
    pub fn into_names(self) -> Vec<String> {
        let mut used: Vec<_> = self.names.used.into_iter().collect();
        used.sort_unstable_by_key(|(_, (id, _))| id.index());
        used.into_iter().map(|(name, _)| name).collect()
    }

    /// Compiles a text from byte `from` on, and reports a mistake at its place in the file.
    pub fn run<T>(
        &mut self,
        node: &Node,
        from: usize,
        cast: &[Participant],
        seen_from: Slot,
        compile: impl FnOnce(&mut Compiler, &str) -> Compiled<T>,
    ) -> Option<T> {
        let mut compiler = Compiler {
            rules: self.rules,
            lexicon: &mut self.names,
            participants: cast,
            aliases: &self.aliases,
            seen_from,
        };
        self.report.compiled(node, from, |text| compile(&mut compiler, text))
    }

    pub fn condition(&mut self, node: Option<&Node>, cast: &[Participant], seen_from: Slot) -> Option<Condition> {
        if let Value::Truth(truth) = node?.value {
            return Some(Condition::constant(truth));
        }
        self.run(node?, 0, cast, seen_from, |compiler, text| compiler.condition(text))
    }

    pub fn number(&mut self, node: Option<&Node>, cast: &[Participant]) -> Option<Expr> {
        match node?.number() {
            Some(_) => self.report.number(node?, NOT_NEGATIVE).map(Expr::Constant),
            None => self.run(node?, 0, cast, Slot::ACTOR, |compiler, text| compiler.number(text)),
        }
    }

    pub fn effects(&mut self, nodes: &[Node], cast: &[Participant], seen_from: Slot) -> Vec<Effect> {
        let mut newborn = Vec::new();
        let line =
            |node| self.run(node, 0, cast, seen_from, |compiler, text| compiler.line_of_effects(text, &mut newborn));
        nodes.iter().filter_map(line).flatten().collect()
    }

    /// Adds participants to a cast. A filter may name any of them, and an expression only those who were there before.
    pub fn selectors<'n>(
        &mut self,
        entries: impl IntoIterator<Item = (&'n str, &'n Entry)>,
        cast: &mut Vec<Participant>,
    ) -> Vec<Selector> {
        let (earlier, mut heads) = (cast.clone(), Vec::new());
        for (name, entry) in entries {
            let slot = if name == "site" {
                Slot::FOCUS
            } else {
                Slot(cast.iter().map(|member| member.slot.0).max().unwrap_or(0).max(1) + 1)
            };
            if usize::from(slot.0) == PARTICIPANTS_MAX {
                self.report.error(
                    entry.key_span,
                    format!("a rule may have at most {} further participants", PARTICIPANTS_MAX - 2),
                    None,
                );
                break;
            }
            if cast.iter().any(|member| member.name == name) {
                self.report.error(entry.key_span, format!("`{name}` is a participant already"), None);
            }
            let head = self.run(&entry.node, 0, &earlier, Slot::ACTOR, |compiler, text| compiler.selector(text));
            cast.push(participant(name, slot, head.as_ref().map_or(Vec::new(), |head| head.kinds.clone())));
            heads.push((name, slot, entry, head));
        }
        let finish = |(name, slot, entry, head): (&str, Slot, &Entry, Option<SelectorHead>)| {
            let from = head.as_ref().and_then(|head| head.filter_at);
            let filter = from.and_then(|from| {
                self.run(&entry.node, from, cast, Slot::ACTOR, |compiler, text| compiler.condition(text))
            });
            Selector {
                name: name.into(),
                slot,
                candidates: head.map_or(Candidates::OfKind(KindId(0)), |head| head.candidates),
                filter,
            }
        };
        heads.into_iter().map(finish).collect()
    }

    pub fn named<'n>(&self, entries: &'n [Entry]) -> Vec<(&'n str, &'n Entry)> {
        entries.iter().for_each(|entry| self.report.check_name(&entry.key, entry.key_span, true));
        entries.iter().filter(|entry| entry.key != "site").map(|entry| (entry.key.as_str(), entry)).collect()
    }
}
