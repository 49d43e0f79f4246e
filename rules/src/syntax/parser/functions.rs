//! Parses functions, sets of things, questions to a memory, and derived beliefs.

use std::ops::Range;

use super::{BRACKETS_MAX, Parser, Typed, calculation};
use crate::model::expr::{Arithmetic, Comparison, PARTICIPANTS_MAX, Set, Slot};
use crate::model::rumours::{Ask, Question};
use crate::syntax::tokens::Token;
use crate::syntax::{Alias, Compiled, Compiler, Participant, SyntaxError};
use crate::{Expr, NamedBelief, NotableId, ValueType};

const FUNCTIONS: [&str; 7] = ["distance", "min", "max", "sees", "count", "exists", "nearest"];
/// How many derived beliefs one rule may come to, and how large what one is about may be.
const EXPANSIONS_MAX: usize = 64;
const SUBJECT_NODES_MAX: usize = 200;
/// Or beliefs that rest on beliefs would make a tree too deep for the stack.
const MEANING_NODES_MAX: usize = 1000;

impl Parser<'_, '_> {
    pub fn call(&mut self, name: &str, span: Range<usize>) -> Compiled<Typed> {
        if !FUNCTIONS.contains(&name) {
            let help = Some(format!("the functions are {}", FUNCTIONS.map(|name| format!("`{name}`")).join(", ")));
            return Err(SyntaxError { help, ..SyntaxError::new(format!("unknown function `{name}`"), span) });
        }
        self.require("(")?;
        let (expr, value_type) = match name {
            "distance" => (Expr::Distance(Box::new(self.pair(ValueType::Thing)?)), ValueType::Number),
            "min" => (calculation(Arithmetic::Min, self.pair(ValueType::Number)?), ValueType::Number),
            "max" => (calculation(Arithmetic::Max, self.pair(ValueType::Number)?), ValueType::Number),
            "sees" => (Expr::Sees(Box::new(self.typed(ValueType::Thing)?.expr)), ValueType::Truth),
            "count" => (Expr::Count(self.set()?), ValueType::Number),
            "nearest" => (Expr::Nearest(self.set()?), ValueType::Thing),
            _ => {
                let pair = [Expr::Count(self.set()?), Expr::Constant(1.0)];
                (Expr::Compare(Comparison::AtLeast, Box::new(pair)), ValueType::Truth)
            }
        };
        self.require(")")?;
        let kinds = if let Expr::Nearest(set) = &expr { self.rules.kind(set.kind).family.clone() } else { Vec::new() };
        Ok(Typed { kinds, ..self.made(expr, value_type, span.start) })
    }

    /// What follows `x.knows(`, `x.recalls(` or `x.opinion(`.
    pub fn question(&mut self, verb: &str, knower: Typed) -> Compiled<Typed> {
        let (rules, mut things, mut kinds) = (self.rules, vec![knower.expr], Vec::new());
        let (ask, value_type) = if verb == "opinion" {
            things.push(self.typed(ValueType::Thing)?.expr);
            (Ask::Opinion, ValueType::Number)
        } else {
            let notable = NotableId::at(self.known("notable event", &rules.notables, |it| &it.name)?);
            let parts = &rules.notable(notable).parts;
            let asked = if verb == "knows" {
                (Ask::Knows(notable), ValueType::Truth)
            } else {
                self.require(".")?;
                let part = self.known("part", parts, |part| &part.name)?;
                kinds.extend(parts[part].kind.iter().flat_map(|&kind| &rules.kind(kind).family));
                (Ask::Recalls(notable, part), ValueType::Thing)
            };
            if self.accept(",") {
                things.push(self.typed(ValueType::Thing)?.expr);
            }
            asked
        };
        self.require(")")?;
        let expr = Expr::Memory(Box::new(Question { ask, things }));
        Ok(Typed { kinds, ..self.made(expr, value_type, knower.span.start) })
    }

    fn pair(&mut self, wanted: ValueType) -> Compiled<[Expr; 2]> {
        let first = self.typed(wanted)?.expr;
        self.require(",")?;
        Ok([first, self.typed(wanted)?.expr])
    }

    /// `KIND`, or `KIND NAME where CONDITION`.
    fn set(&mut self) -> Compiled<Box<Set>> {
        let (span, kind) = (self.span(), self.kind()?);
        let crowded = || SyntaxError::new("this rule has too many participants to have a set too", span);
        let slot = self.free_slot().ok_or_else(crowded)?;
        if self.peek(0) == Token::Symbol(")") {
            return Ok(Box::new(Set { kind, slot, filter: Expr::Constant(1.0) }));
        }
        let help = || Some("write a set as in `count(lamp each where each.lit)`".into());
        let (name, _) = self.word("a name for each of them").map_err(|error| SyntaxError { help: help(), ..error })?;
        self.require("where").map_err(|error| SyntaxError { help: help(), ..error })?;
        let (expr, kinds) = (Expr::Participant(slot), self.rules.kind(kind).family.clone());
        self.variables.insert(0, Alias { name: name.into(), expr, value_type: ValueType::Thing, kinds });
        let filter = self.typed(ValueType::Truth)?.expr;
        self.variables.remove(0);
        Ok(Box::new(Set { kind, slot, filter }))
    }

    /// A slot that nothing within reach of this text is bound to.
    fn free_slot(&self) -> Option<Slot> {
        let is_used = |slot: Slot| {
            let uses = |node: &Expr| matches!(*node, Expr::Participant(used) | Expr::Variable(used) if used == slot);
            self.compiler.participants.iter().any(|participant| participant.slot == slot)
                || self.variables.iter().chain(self.compiler.aliases).any(|alias| alias.expr.contains(uses))
        };
        (2..PARTICIPANTS_MAX as u8).rev().map(Slot).find(|&slot| !is_used(slot))
    }

    /// A derived belief about `owner`, spelt out. `span` is its name.
    pub fn derived(&mut self, belief: &NamedBelief, owner: Typed, span: Range<usize>) -> Compiled<Typed> {
        let (name, start) = (&belief.name, owner.span.start);
        if !owner.kinds.is_empty() && !owner.kinds.iter().any(|kind| belief.kinds.contains(kind)) {
            let message = format!("the belief `{name}` is not about the kind of `{}`", &self.text[owner.span]);
            return Err(SyntaxError::new(message, span));
        }
        let too_much =
            |span| SyntaxError::new(format!("the belief `{name}` rests on itself, or comes to too much"), span);
        let is_too_deep = self.depth >= BRACKETS_MAX;
        if is_too_deep || self.expansions >= EXPANSIONS_MAX || owner.expr.size() > SUBJECT_NODES_MAX {
            return Err(too_much(span));
        }
        let subject =
            Alias { name: "self".into(), expr: owner.expr, value_type: ValueType::Thing, kinds: belief.kinds.clone() };
        let mut inner = Compiler {
            rules: self.rules,
            lexicon: self.compiler.lexicon,
            participants: &[Participant { name: "actor".into(), slot: Slot::ACTOR, kinds: Vec::new() }],
            aliases: &[subject],
            seen_from: self.compiler.seen_from,
        };
        let (expansions, depth) = (self.expansions + 1, self.depth);
        let spelt = Parser::new(&mut inner, &belief.means).and_then(|mut parser| {
            (parser.expansions, parser.depth) = (expansions, depth);
            parser.whole(|parser| Ok((parser.expression()?, parser.expansions)))
        });
        let (meaning, expansions) = spelt.map_err(|error| SyntaxError { span: span.clone(), ..error })?;
        if meaning.expr.size() > MEANING_NODES_MAX {
            return Err(too_much(span));
        }
        self.expansions = expansions;
        Ok(Typed { kinds: meaning.kinds, ..self.made(meaning.expr, meaning.value_type, start) })
    }
}
