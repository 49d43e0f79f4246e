//! Parses the effects that hold others, and `spawn`.

use super::Parser;
use crate::syntax::tokens::{RESERVED_WORDS, Token};
use crate::syntax::{Alias, Compiled, SyntaxError};
use crate::{Compound, Dice, Effect, Expr, ValueType};

const NESTING_MAX: usize = 8;

impl Parser<'_, '_> {
    /// `None` if no `if`, `for each` or `{` comes next. `calls` counts the named effects that this text is inside.
    pub(super) fn compound(&mut self, calls: usize) -> Compiled<Option<Vec<Effect>>> {
        let parse: fn(&mut Self, usize) -> Compiled<Vec<Effect>> = match (self.peek(0), self.peek(1)) {
            // A participant or a named effect may be called by one of these words.
            (_, Token::Symbol(".")) => return Ok(None),
            (Token::Word("if"), _) if !self.rules.effects.iter().any(|it| it.name == "if") => Self::branching,
            (Token::Word("for"), Token::Word("each")) => Self::repetition,
            (Token::Symbol("{"), _) => Self::block,
            _ => return Ok(None),
        };
        if self.depth >= NESTING_MAX {
            return Err(SyntaxError::new(format!("effects may nest at most {NESTING_MAX} deep"), self.span()));
        }
        self.skip();
        self.depth += 1;
        let effects = parse(self, calls);
        self.depth -= 1;
        effects.map(Some)
    }

    /// What is spawned in these may never be, so its name stands only within them.
    fn scoped(&mut self, calls: usize) -> Compiled<Vec<Effect>> {
        let outer = self.variables.len();
        let effects = self.effects(calls);
        self.variables.truncate(outer);
        effects
    }

    fn branching(&mut self, calls: usize) -> Compiled<Vec<Effect>> {
        let start = self.span().start;
        let by_chance = (self.peek(0), self.peek(1)) == (Token::Word("chance"), Token::Symbol("("));
        let test = if by_chance { self.chance()? } else { self.typed(ValueType::Truth)?.expr };
        if by_chance && matches!(test, Expr::Constant(chance) if !(0.0..=1.0).contains(&chance)) {
            return Err(SyntaxError::new(
                "a chance is from 0 to 1, so three in ten is `chance(0.3)`",
                start..self.span().start,
            ));
        }
        self.require("then")?;
        let then = self.scoped(calls)?;
        let otherwise = if self.accept("else") { self.scoped(calls)? } else { Vec::new() };
        Ok(vec![Compound::If { test, by_chance, then, otherwise }.into()])
    }

    /// `chance(NUMBER)`.
    pub(super) fn chance(&mut self) -> Compiled<Expr> {
        self.skip();
        self.require("(")?;
        let chance = self.typed(ValueType::Number)?.expr;
        self.require(")").map(|()| chance)
    }

    fn repetition(&mut self, calls: usize) -> Compiled<Vec<Effect>> {
        self.skip();
        let help = Some("write it as in `for each lamp it where it.lit do it.oil -= 1`".into());
        let (set, then) = self.set(|parser| {
            parser.require("do").map_err(|error| SyntaxError { help, ..error })?;
            parser.scoped(calls)
        })?;
        Ok(vec![Compound::Each { members: Expr::Count(set), then }.into()])
    }

    fn block(&mut self, calls: usize) -> Compiled<Vec<Effect>> {
        let mut effects = self.effects(calls)?;
        while self.accept(";") && self.peek(0) != Token::Symbol("}") {
            effects.extend(self.effects(calls)?);
        }
        if self.accept("}") { Ok(effects) } else { Err(self.expected("`;` or `}`")) }
    }

    /// What follows `spawn`.
    pub(super) fn spawning(&mut self, calls: usize) -> Compiled<Effect> {
        let (span, kind) = (self.span(), self.kind()?);
        if self.rules.kind(kind).is_abstract {
            return Err(SyntaxError::new("this is a specialist or a role, and only a kind can be spawned", span));
        }
        let beside = self.accept("beside");
        if !beside && !self.accept("in") {
            return Err(self.expected("`in` or `beside`"));
        }
        let (holder, mut tag) = (self.thing()?, 0);
        if self.accept("as") {
            let (name, span) = self.word("a name for the new thing")?;
            let is_taken = self.variables.iter().chain(self.compiler.aliases).any(|alias| alias.name == name)
                || self.compiler.participants.iter().any(|participant| participant.name == name);
            if is_taken || RESERVED_WORDS.contains(&name) {
                return Err(SyntaxError::new(format!("`{name}` stands for something else here"), span));
            }
            // A named effect's own names are not those of its caller.
            tag = Dice::named(name).with(calls as u64).0 as u32 | 1;
            let (name, expr) = (name.into(), Expr::Newborn(tag));
            self.variables.push(Alias { name, expr, value_type: ValueType::Thing, kinds: vec![kind] });
        }
        Ok(Compound::Spawn { kind, holder, beside, tag }.into())
    }
}
