//! Parses functions, sets of things, questions to a memory, and derived beliefs.

use std::ops::Range;

use super::{BRACKETS_MAX, Parser, Typed, calculation, negated};
use crate::model::expr::{Arithmetic, Comparison, PARTICIPANTS_MAX, Set, Slot};
use crate::model::rumours::{Ask, Question};
use crate::syntax::tokens::Token;
use crate::syntax::{Alias, Compiled, Compiler, Participant, SyntaxError};
use crate::{Expr, KindId, NamedBelief, NotableId, PropId, ValueType};

const FUNCTIONS: [&str; 14] = [
    "distance", "min", "max", "sees", "count", "exists", "nearest", "floor", "ceil", "round", "abs", "clamp", "sum",
    "best",
];
/// How many derived beliefs one rule may come to, and how large what one is about may be.
const EXPANSIONS_MAX: usize = 64;
const SUBJECT_NODES_MAX: usize = 200;
/// Or beliefs that rest on beliefs would make a tree too deep for the stack.
const MEANING_NODES_MAX: usize = 1000;

fn floor(number: Expr) -> Expr {
    calculation(Arithmetic::Quotient, [number, Expr::Constant(1.0)])
}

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
            "floor" => (floor(self.typed(ValueType::Number)?.expr), ValueType::Number),
            "ceil" => (negated(floor(negated(self.typed(ValueType::Number)?.expr))), ValueType::Number),
            "round" => (floor(self.operation_with(Arithmetic::Add, 0.5)?), ValueType::Number),
            "abs" => (self.operation_with(Arithmetic::Gap, 0.0)?, ValueType::Number),
            "clamp" => {
                let raised = calculation(Arithmetic::Max, self.pair(ValueType::Number)?);
                self.require(",")?;
                (calculation(Arithmetic::Min, [raised, self.typed(ValueType::Number)?.expr]), ValueType::Number)
            }
            "count" => (Expr::Count(self.set(|_| Ok(()))?.0), ValueType::Number),
            "nearest" => (Expr::Nearest(self.set(|_| Ok(()))?.0), ValueType::Thing),
            "sum" => (Expr::Sum(self.measured_set(name)?), ValueType::Number),
            "best" => (Expr::Best(self.measured_set(name)?), ValueType::Thing),
            _ => {
                let pair = [Expr::Count(self.set(|_| Ok(()))?.0), Expr::Constant(1.0)];
                (Expr::Compare(Comparison::AtLeast, Box::new(pair)), ValueType::Truth)
            }
        };
        self.require(")")?;
        let chosen_from = expr.set().filter(|_| value_type == ValueType::Thing);
        let kinds = chosen_from.map_or(Vec::new(), |set| self.rules.kind(set.kind).family.clone());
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

    fn operation_with(&mut self, operator: Arithmetic, second: f64) -> Compiled<Expr> {
        Ok(calculation(operator, [self.typed(ValueType::Number)?.expr, Expr::Constant(second)]))
    }

    /// What follows `if` in an expression.
    pub(super) fn conditional(&mut self, start: usize) -> Compiled<Typed> {
        let condition = self.typed(ValueType::Truth)?.expr;
        self.require("then")?;
        let then = self.expression()?;
        let help = Some("an `if` that gives a value needs one for both cases".into());
        self.require("else").map_err(|error| SyntaxError { help, ..error })?;
        let otherwise = self.typed(then.value_type)?;
        let may_be_any = |side: &Typed| side.kinds.is_empty() && !matches!(side.expr, Expr::Constant(_));
        let mut kinds = [&then.kinds[..], &otherwise.kinds].concat();
        kinds.retain(|_| !may_be_any(&then) && !may_be_any(&otherwise));
        let expr = Expr::If(Box::new([condition, then.expr, otherwise.expr]));
        Ok(Typed { kinds, ..self.made(expr, then.value_type, start) })
    }

    /// What follows `x.debt`, for a prop that is `toward` things of some kinds.
    pub(super) fn tie(&mut self, (owner, start): (Expr, usize), prop: PropId, others: &[KindId]) -> Compiled<Typed> {
        let (rules, name) = (self.rules, &self.rules.prop(prop).name);
        let help = Some(format!("`{name}` is a number toward another thing: write `.{name}(other)`"));
        self.require("(").map_err(|error| SyntaxError { help, ..error })?;
        let other = self.typed(ValueType::Thing)?;
        let fits = |&kind: &KindId| others.iter().any(|&wanted| rules.is_a(kind, wanted));
        if !other.kinds.is_empty() && !other.kinds.iter().any(fits) {
            let message = format!("`{}` is not of the kind that `{name}` is toward", &self.text[other.span.clone()]);
            return Err(SyntaxError::new(message, other.span));
        }
        self.require(")")?;
        Ok(self.made(Expr::Tie(Box::new([owner, other.expr]), prop), ValueType::Number, start))
    }

    /// A set, a comma, and a number for each member.
    fn measured_set(&mut self, function: &str) -> Compiled<Box<Set>> {
        let help = Some(format!("write it as in `{function}(market each where each.open, each.price)`"));
        let (set, measure) = self.set(|parser| {
            parser.require(",").map_err(|error| SyntaxError { help, ..error })?;
            parser.typed(ValueType::Number)
        })?;
        Ok(Box::new(Set { measure: Some(measure.expr), ..*set }))
    }

    /// `KIND`, `KIND NAME` or `KIND NAME where CONDITION`, and then the `rest`, in which the name still stands.
    pub(super) fn set<T>(&mut self, rest: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<(Box<Set>, T)> {
        let (span, kind) = (self.span(), self.kind()?);
        let crowded = || SyntaxError::new("this rule has too many participants to have a set too", span);
        let slot = self.free_slot().ok_or_else(crowded)?;
        let mut set = Box::new(Set { kind, slot, filter: Expr::Constant(1.0), measure: None });
        if self.peek(0) == Token::Symbol(")") {
            return Ok((set, rest(self)?));
        }
        let help = || Some("write a set as in `count(lamp each where each.lit)`".into());
        let (name, _) = self.word("a name for each of them").map_err(|error| SyntaxError { help: help(), ..error })?;
        let (expr, kinds) = (Expr::Participant(slot), self.rules.kind(kind).family.clone());
        self.variables.insert(0, Alias { name: name.into(), expr, value_type: ValueType::Thing, kinds });
        if !matches!(self.peek(0), Token::Symbol("," | ")") | Token::Word("do")) {
            self.require("where").map_err(|error| SyntaxError { help: help(), ..error })?;
            set.filter = self.typed(ValueType::Truth)?.expr;
        }
        let rest = rest(self)?;
        self.variables.remove(0);
        Ok((set, rest))
    }

    /// A slot that nothing within reach of this text is bound to.
    pub(super) fn free_slot(&self) -> Option<Slot> {
        let is_used = |slot: Slot| {
            let uses = |node: &Expr| matches!(*node, Expr::Participant(used) | Expr::Variable(used) if used == slot);
            self.durations.as_ref().is_some_and(|durations| durations.draw == Some(slot))
                || self.compiler.participants.iter().any(|participant| participant.slot == slot)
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
