//! Parses and type-checks an expression in one pass.

mod clock;
mod compound;
mod functions;
mod statement;
mod steps;

use std::ops::Range;

use super::tokens::{Token, tokenize};
use super::{Alias, Compiled, Compiler, SyntaxError};
use crate::base::spelling::position;

use crate::model::expr::{Arithmetic, Comparison};
use crate::{Condition, Expr, GoodId, KindId, PropId, PropSpec, Rulebook, ThingId, ValueType};

pub const BRACKETS_MAX: usize = 48;

pub struct Typed {
    pub expr: Expr,
    pub value_type: ValueType,
    /// For a thing, the kinds that it may have. Empty stands for any.
    pub kinds: Vec<KindId>,
    pub span: Range<usize>,
}

pub struct Parser<'p, 'a> {
    pub compiler: &'p mut Compiler<'a>,
    pub rules: &'a Rulebook,
    pub text: &'p str,
    tokens: Vec<(Token<'p>, Range<usize>)>,
    next: usize,
    pub depth: usize,
    /// The variables of the sets that the parser is inside.
    pub variables: Vec<Alias>,
    /// How many derived beliefs have been spelt out for the whole rule.
    pub expansions: usize,
    /// Only a `takes` may have durations in it.
    pub durations: Option<clock::Durations>,
}

impl<'p, 'a> Parser<'p, 'a> {
    pub fn new(compiler: &'p mut Compiler<'a>, text: &'p str) -> Compiled<Self> {
        Ok(Self {
            rules: compiler.rules,
            compiler,
            text,
            tokens: tokenize(text)?,
            next: 0,
            depth: 0,
            variables: Vec::new(),
            expansions: 0,
            durations: None,
        })
    }

    /// Parses one item, which must be all of the text.
    pub fn whole<T>(mut self, item: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<T> {
        let parsed = item(&mut self)?;
        match self.peek(0) {
            Token::End => Ok(parsed),
            Token::Symbol("=") => {
                Err(SyntaxError { help: Some("to compare, write `==`".into()), ..self.expected("the end") })
            }
            _ => Err(self.expected("the end")),
        }
    }

    pub fn peek(&self, ahead: usize) -> Token<'p> {
        self.tokens.get(self.next + ahead).map_or(Token::End, |(token, _)| *token)
    }

    pub fn span(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    pub fn skip(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    /// Takes this word or symbol if it comes next.
    pub fn accept(&mut self, wanted: &str) -> bool {
        let found = matches!(self.peek(0), Token::Word(text) | Token::Symbol(text) if text == wanted);
        if found {
            self.skip();
        }
        found
    }

    pub fn require(&mut self, wanted: &str) -> Compiled<()> {
        if self.accept(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    pub fn word(&mut self, what: &str) -> Compiled<(&'p str, Range<usize>)> {
        let (Token::Word(word), span) = (self.peek(0), self.span()) else { return Err(self.expected(what)) };
        self.skip();
        Ok((word, span))
    }

    pub fn expected(&self, what: &str) -> SyntaxError {
        let found =
            if self.peek(0) == Token::End { "nothing".into() } else { format!("`{}`", &self.text[self.span()]) };
        SyntaxError::new(format!("expected {what}, found {found}"), self.span())
    }

    pub fn made(&self, expr: Expr, value_type: ValueType, start: usize) -> Typed {
        Typed { expr, value_type, kinds: Vec::new(), span: start..self.tokens[self.next - 1].1.end }
    }

    pub fn check(&self, typed: Typed, wanted: ValueType) -> Compiled<Typed> {
        if typed.value_type == wanted {
            return Ok(typed);
        }
        let (text, found) = (&self.text[typed.span.clone()], typed.value_type.described());
        Err(SyntaxError::new(format!("`{text}` is {found}, where {} is needed", wanted.described()), typed.span))
    }

    pub fn condition(&mut self) -> Compiled<Condition> {
        let Typed { expr, span, .. } = self.typed(ValueType::Truth)?;
        let timed = expr.is_timed(self.rules);
        Ok(Condition { expr: expr.into(), text: self.text[span].into(), timed })
    }

    pub fn typed(&mut self, wanted: ValueType) -> Compiled<Typed> {
        let typed = self.expression()?;
        self.check(typed, wanted)
    }

    pub fn input(&mut self) -> Compiled<Expr> {
        let typed = self.expression()?;
        Ok(if typed.value_type == ValueType::Truth { typed } else { self.check(typed, ValueType::Number)? }.expr)
    }

    pub fn expression(&mut self) -> Compiled<Typed> {
        self.nested(|parser| parser.chain("or", Expr::Any, |parser| parser.chain("and", Expr::All, Self::negation)))
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Compiled<Typed>) -> Compiled<Typed> {
        if self.depth == BRACKETS_MAX {
            return Err(SyntaxError::new(format!("an expression may nest at most {BRACKETS_MAX} deep"), self.span()));
        }
        self.depth += 1;
        let typed = inner(self);
        self.depth -= 1;
        typed
    }

    fn chain(
        &mut self,
        word: &str,
        join: fn(Vec<Expr>) -> Expr,
        part: fn(&mut Self) -> Compiled<Typed>,
    ) -> Compiled<Typed> {
        let first = part(self)?;
        if self.peek(0) != Token::Word(word) {
            return Ok(first);
        }
        let start = first.span.start;
        let mut parts = vec![self.check(first, ValueType::Truth)?.expr];
        while self.accept(word) {
            let next = part(self)?;
            parts.push(self.check(next, ValueType::Truth)?.expr);
        }
        Ok(self.made(join(parts), ValueType::Truth, start))
    }

    fn negation(&mut self) -> Compiled<Typed> {
        let start = self.span().start;
        if !self.accept("not") {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        let inner = self.check(inner, ValueType::Truth)?;
        Ok(self.made(Expr::Not(Box::new(inner.expr)), ValueType::Truth, start))
    }

    fn comparison(&mut self) -> Compiled<Typed> {
        let left = self.sum()?;
        let number = left.value_type == ValueType::Number;
        let operator = match self.peek(0) {
            Token::Symbol("<") => Comparison::Less,
            Token::Symbol("<=") => Comparison::AtMost,
            Token::Symbol(">") => Comparison::Greater,
            Token::Symbol(">=") => Comparison::AtLeast,
            Token::Symbol("==") if number => Comparison::Equal,
            Token::Symbol("!=") if number => Comparison::Unequal,
            Token::Symbol("==") => Comparison::Same,
            Token::Symbol("!=") => Comparison::Different,
            Token::Symbol("=") => {
                return Err(SyntaxError {
                    help: Some("to compare, write `==`".into()),
                    ..self.expected("a comparison")
                });
            }
            _ => return Ok(left),
        };
        self.skip();
        let ordered = !matches!(operator, Comparison::Same | Comparison::Different);
        let wanted = if ordered { ValueType::Number } else { left.value_type };
        let right = self.sum()?;
        let (left, right) = (self.check(left, wanted)?, self.check(right, wanted)?);
        self.check_date(&left, &right).and(self.check_date(&right, &left))?;
        let drifts = || left.expr.is_timed(self.rules) || right.expr.is_timed(self.rules);
        let operator = match operator {
            Comparison::Equal if drifts() => Comparison::Meets,
            Comparison::Unequal if drifts() => Comparison::Misses,
            other => other,
        };
        Ok(self.made(Expr::Compare(operator, Box::new([left.expr, right.expr])), ValueType::Truth, left.span.start))
    }

    fn sum(&mut self) -> Compiled<Typed> {
        self.operations(&[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)], |parser| {
            let products = [("*", Arithmetic::Multiply), ("/", Arithmetic::Divide), ("%", Arithmetic::Remainder)];
            parser.operations(&products, Self::signed)
        })
    }

    fn operations(
        &mut self,
        operators: &[(&str, Arithmetic)],
        part: fn(&mut Self) -> Compiled<Typed>,
    ) -> Compiled<Typed> {
        let mut left = part(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.accept(symbol)) {
            let right = part(self)?;
            self.check_units(operator, [&left, &right])?;
            let start = left.span.start;
            let pair = [self.check(left, ValueType::Number)?.expr, self.check(right, ValueType::Number)?.expr];
            left = self.made(calculation(operator, pair), ValueType::Number, start);
        }
        Ok(left)
    }

    fn signed(&mut self) -> Compiled<Typed> {
        let start = self.span().start;
        if !self.accept("-") {
            return self.path();
        }
        let inner = self.nested(Self::signed)?;
        let inner = self.check(inner, ValueType::Number)?;
        Ok(self.made(negated(inner.expr), ValueType::Number, start))
    }

    /// An atom and the `.member`s after it.
    pub fn path(&mut self) -> Compiled<Typed> {
        let mut owner = self.atom()?;
        while self.accept(".") {
            let thing = self.check(owner, ValueType::Thing)?;
            owner = self.member(thing)?;
        }
        Ok(owner)
    }

    fn member(&mut self, owner: Typed) -> Compiled<Typed> {
        let (name, span) = self.word("a prop, a good or `has`")?;
        let (rules, start) = (self.rules, owner.span.start);
        if name == "has" && self.accept("(") {
            let thing = self.typed(ValueType::Thing)?;
            self.require(")")?;
            return Ok(self.made(Expr::Has(Box::new([owner.expr, thing.expr])), ValueType::Truth, start));
        }
        if name == "is" && self.accept("(") {
            let kind = self.kind()?;
            self.require(")")?;
            let is = Expr::Is(Box::new(owner.expr), rules.kind(kind).family.clone().into());
            return Ok(self.made(is, ValueType::Truth, start));
        }
        if ["knows", "recalls", "opinion"].contains(&name) && self.accept("(") {
            return self.question(name, owner);
        }
        if let Some(belief) = position(name, &rules.beliefs, |belief| &belief.name) {
            return self.derived(&rules.beliefs[belief], owner, span);
        }
        if let Some(good) = position(name, &rules.goods, |good| good) {
            return Ok(self.made(Expr::Stock(Box::new(owner.expr), GoodId::at(good)), ValueType::Number, start));
        }
        // A role that no specialist hands out has given its props to no kind, and its rules must still make sense.
        let roles = rules.roles.iter().map(|role| rules.kind(role.kind));
        let open_to_them = roles.filter(|role| owner.kinds.iter().any(|kind| role.family.binary_search(kind).is_ok()));
        let any = if owner.kinds.is_empty() { &rules.kinds[..] } else { &[] };
        let kinds = any.iter().chain(owner.kinds.iter().map(|&kind| rules.kind(kind))).chain(open_to_them);
        // Props are in order of name. An actor may be of thousands of kinds, so no more are gone through than must be.
        let place = |is_before: fn(&str, &str) -> bool| rules.props.partition_point(|it| is_before(&it.name, name));
        let namesakes = (place(|one, other| one < other)..place(|one, other| one <= other)).map(PropId::at);
        let found = kinds.clone().flat_map(|kind| namesakes.clone().filter_map(|id| kind.prop(id)));
        let owner_text = &self.text[owner.span];
        let Some(first) = found.clone().next() else {
            let valid = kinds
                .flat_map(|kind| &kind.props)
                .map(|spec| &rules.prop(spec.id).name)
                .chain(&rules.goods)
                .chain(rules.beliefs.iter().map(|belief| &belief.name));
            let error = SyntaxError::unknown("prop", name, span, valid);
            let help = spacing_hint(name).or(error.help);
            return Err(SyntaxError { message: format!("`{owner_text}` has no prop or good `{name}`"), help, ..error });
        };
        let differs = |spec: &PropSpec| spec.id != first.id || spec.toward.is_some() != first.toward.is_some();
        if (namesakes.len() > 1 || rules.prop(first.id).may_tie) && found.clone().any(differs) {
            let message = format!("`{name}` has different types in the kinds that `{owner_text}` may have");
            return Err(SyntaxError {
                help: Some("give one of the props another name".into()),
                ..SyntaxError::new(message, span)
            });
        }
        self.compiler.lexicon.note_prop(first.id, &owner.kinds);
        if first.toward.is_some() {
            let others: Vec<KindId> = found.filter_map(|spec| spec.toward).collect();
            return self.tie((owner.expr, start), first.id, &others);
        }
        let mut kinds: Vec<KindId> =
            found.map_while(|spec| spec.refers_to).flat_map(|kind| rules.kind(kind).family.clone()).collect();
        kinds.sort_unstable();
        kinds.dedup();
        Ok(Typed {
            kinds,
            ..self.made(Expr::Prop(Box::new(owner.expr), first.id), rules.prop(first.id).value_type, start)
        })
    }

    fn atom(&mut self) -> Compiled<Typed> {
        let (token, span) = (self.peek(0), self.span());
        if matches!(token, Token::End) || matches!(token, Token::Symbol(symbol) if symbol != "(") {
            return Err(self.expected("a value"));
        }
        self.skip();
        let (value, value_type) = match token {
            Token::Number(_) if self.is_at_a_unit(&span) => return self.span_of_time(span.start),
            Token::Number(number) => (number, ValueType::Number),
            Token::Text(text) => (f64::from(self.compiler.lexicon.text(text).0), ValueType::Text),
            Token::Word("true") => (1.0, ValueType::Truth),
            Token::Word("false") => (0.0, ValueType::Truth),
            Token::Word("none") => (ThingId::NONE.to_value(), ValueType::Thing),
            Token::Word("if") if !self.is_a_name("if") => return self.conditional(span.start),
            Token::Word(name) if self.peek(0) == Token::Symbol("(") => return self.call(name, span),
            Token::Word(name) => return self.name(name, span),
            Token::Symbol(_) | Token::End => {
                let inner = self.expression()?;
                self.require(")")?;
                return Ok(Typed { kinds: inner.kinds, ..self.made(inner.expr, inner.value_type, span.start) });
            }
        };
        Ok(self.made(Expr::Constant(value), value_type, span.start))
    }

    /// A world may have called a thing or a participant what is otherwise a word of the language.
    fn is_a_name(&mut self, word: &str) -> bool {
        self.variables.iter().chain(self.compiler.aliases).any(|alias| alias.name == word)
            || self.compiler.participants.iter().any(|participant| participant.name == word)
            || self.compiler.lexicon.thing(word, self.compiler.seen_from).is_some()
    }

    fn name(&mut self, name: &str, span: Range<usize>) -> Compiled<Typed> {
        if let Some(alias) = self.variables.iter().chain(self.compiler.aliases).find(|alias| alias.name == name) {
            return Ok(Typed {
                expr: alias.expr.clone(),
                value_type: alias.value_type,
                kinds: alias.kinds.clone(),
                span,
            });
        }
        let participants = self.compiler.participants;
        let participant = participants.iter().find(|participant| participant.name == name);
        let found = participant
            .map(|participant| (Expr::Participant(participant.slot), participant.kinds.clone()))
            .or_else(|| self.compiler.lexicon.thing(name, self.compiler.seen_from));
        if name == "clock"
            && let Some(hand) = self.clock_hand(span.clone(), found.is_some())?
        {
            return Ok(hand);
        }
        match found {
            Some((expr, kinds)) => Ok(Typed { expr, value_type: ValueType::Thing, kinds, span }),
            None => {
                let aliases = self.variables.iter().chain(self.compiler.aliases).map(|alias| alias.name.clone());
                let valid = participants.iter().map(|participant| participant.name.clone()).chain(aliases);
                Err(SyntaxError::unknown("name", name, span, valid.chain(self.compiler.lexicon.things_like(name))))
            }
        }
    }
}

fn spacing_hint(name: &str) -> Option<String> {
    let symbol = name.chars().find(|c| matches!(c, '-' | '/'))?;
    Some(format!("to calculate, put spaces around `{symbol}`"))
}

pub fn calculation(operator: Arithmetic, pair: [Expr; 2]) -> Expr {
    match pair {
        [Expr::Constant(left), Expr::Constant(right)] => Expr::Constant(operator.apply(left, right)),
        pair => Expr::Arithmetic(operator, Box::new(pair)),
    }
}

pub fn negated(expr: Expr) -> Expr {
    calculation(Arithmetic::Subtract, [Expr::Constant(0.0), expr])
}
