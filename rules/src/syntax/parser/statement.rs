//! Parses what is built from expressions: effects, deeds and selectors.

use super::{Parser, Typed, negated};
use crate::base::spelling::position;
use crate::native::extension::NativeAmount;
use crate::syntax::tokens::{Token, is_name};
use crate::syntax::{Alias, Compiled, Compiler, SelectorHead, SyntaxError};
use crate::{
    Candidates, Compound, Effect, Expr, GoalId, GoodId, InteractionId, KindId, NamedEffect, Step, Target, TextId,
    ValueType,
};

const VERBS: [&str; 11] =
    ["move", "make", "use", "spawn", "remove", "become", "bequeath", "post", "drop", "emit", "talk"];
/// How deep named effects may call each other, and how much one call may come to.
const CALLS_MAX: usize = 8;
const EFFECTS_MAX: usize = 1000;

impl Parser<'_, '_> {
    /// `depth` counts the named effects that this text is inside.
    pub fn effects(&mut self, depth: usize) -> Compiled<Vec<Effect>> {
        if let Some(effects) = self.compound(depth)? {
            return Ok(effects);
        }
        let is_call = matches!((self.peek(0), self.peek(1)), (Token::Word(name), Token::Symbol("("))
            if name == "spawn" || !VERBS.contains(&name));
        if !is_call {
            let effect = self.effect(depth)?;
            let names_newborn = |expr: &&Expr| expr.contains(|node| matches!(node, Expr::Newborn(_)));
            let is_plain = effect.compound().is_some() || !effect.expressions().iter().any(names_newborn);
            return Ok(vec![if is_plain { effect } else { Compound::OfNewborn(effect).into() }]);
        }
        let (rules, span) = (self.rules, self.span());
        let named = &rules.effects[self.known("effect", &rules.effects, |effect| &effect.name)?];
        let mut aliases = Vec::new();
        self.require("(")?;
        for name in &named.parameters {
            if !aliases.is_empty() {
                self.require(",")?;
            }
            let Typed { expr, value_type, kinds, .. } = self.expression()?;
            aliases.push(Alias { name: name.clone(), expr, value_type, kinds });
        }
        self.require(")")?;
        let size: usize = aliases.iter().map(|alias| alias.expr.size()).sum();
        let effects = if depth < CALLS_MAX && size <= EFFECTS_MAX {
            self.expand(named, aliases, depth + 1)
        } else {
            Ok(Vec::new())
        };
        match effects {
            Ok(effects) if (1..=EFFECTS_MAX).contains(&size_of_all(&effects)) => Ok(effects),
            Ok(_) => Err(SyntaxError::new(
                format!("`{}` does nothing, calls itself, or comes to too much", named.name),
                span,
            )),
            Err(error) if depth > 0 => Err(SyntaxError { span, ..error }),
            Err(error) => Err(SyntaxError {
                message: format!("in the effect `{}`: {}", named.name, error.message),
                span,
                ..error
            }),
        }
    }

    fn expand(&mut self, named: &NamedEffect, mut aliases: Vec<Alias>, depth: usize) -> Compiled<Vec<Effect>> {
        let (rules, seen_from, parameters) = (self.rules, self.compiler.seen_from, aliases.len());
        let (mut effects, mut newborn) = (Vec::new(), Vec::new());
        for (effect, text) in named.then.iter().enumerate() {
            aliases.truncate(parameters);
            if let Some((code, inputs)) = &named.native {
                let mut inner =
                    Compiler { rules, lexicon: self.compiler.lexicon, participants: &[], aliases: &aliases, seen_from };
                let inputs = inputs.iter().map(|input| inner.input(input)).collect::<Compiled<_>>()?;
                let expr = Expr::Native(NativeAmount { code: code.clone(), effect }, inputs);
                aliases.push(Alias { name: "amount".into(), expr, value_type: ValueType::Number, kinds: Vec::new() });
            }
            let mut inner =
                Compiler { rules, lexicon: self.compiler.lexicon, participants: &[], aliases: &aliases, seen_from };
            effects.extend(Parser::new(&mut inner, text)?.whole(|parser| parser.line_of_effects(depth, &mut newborn))?);
            if size_of_all(&effects) > EFFECTS_MAX {
                break;
            }
        }
        Ok(effects)
    }

    /// One line of a list. `newborn` has the names that its earlier lines gave to what they spawn, and gains this one's.
    pub fn line_of_effects(&mut self, depth: usize, newborn: &mut Vec<Alias>) -> Compiled<Vec<Effect>> {
        self.variables.clone_from(newborn);
        let effects = self.effects(depth)?;
        *newborn = std::mem::take(&mut self.variables);
        Ok(effects)
    }

    fn effect(&mut self, depth: usize) -> Compiled<Effect> {
        // A participant may be called `use`; then a dot follows.
        let verb = match (self.peek(0), self.peek(1)) {
            (Token::Word(verb), next) if next != Token::Symbol(".") => verb,
            _ => return self.assignment(),
        };
        if !VERBS.contains(&verb) {
            let help =
                Some(format!("an effect is `x.prop = …`, or starts with one of: {}, if, for each", VERBS.join(", ")));
            return Err(SyntaxError { help, ..SyntaxError::new(format!("unknown effect `{verb}`"), self.span()) });
        }
        self.skip();
        match verb {
            "remove" => return Ok(Effect::Remove { thing: self.thing()? }),
            "spawn" => return self.spawning(depth),
            "become" => return self.becoming(),
            "bequeath" => return Ok(Effect::Bequeath { from: self.thing()?, to: self.thing_after("to")? }),
            "post" => return Ok(Effect::Goal { goal: self.goal()?, actor: self.thing_after("to")?, posts: true }),
            "drop" => return Ok(Effect::Goal { goal: self.goal()?, actor: self.thing_after("from")?, posts: false }),
            "emit" => return self.emission(),
            "talk" => {
                let one = self.thing()?;
                return Ok(Effect::Talk { one, other: self.accept("with").then(|| self.thing()).transpose()? });
            }
            _ => {}
        }
        let subject = self.path()?;
        if verb == "move" && subject.value_type == ValueType::Thing {
            return Ok(Effect::Move { thing: subject.expr, to: self.thing_after("to")? });
        }
        let amount = self.check(subject, ValueType::Number)?.expr;
        let good = GoodId::at(self.known("good", &self.rules.goods, |good| good)?);
        let from = if verb == "make" { None } else { Some(self.thing_after("from")?) };
        let to = if verb == "use" { None } else { Some(self.thing_after(if verb == "make" { "in" } else { "to" })?) };
        Ok(Effect::Goods { amount, good, from, to })
    }

    fn becoming(&mut self) -> Compiled<Effect> {
        let (thing, span) = (self.thing()?, self.span());
        let kind = self.kind()?;
        if self.rules.kind(kind).is_abstract {
            return Err(SyntaxError::new("this is a specialist, and a thing can only become a kind", span));
        }
        Ok(Effect::Become { thing, kind })
    }

    fn emission(&mut self) -> Compiled<Effect> {
        let (what, _) = self.word("the name of the event")?;
        let (what, mut values) = (self.compiler.lexicon.text(what), Vec::<(TextId, _, _)>::new());
        let mut more = self.accept("(");
        while more {
            let (name, span) = self.word("the name of a value")?;
            let name = self.compiler.lexicon.text(name);
            if values.iter().any(|(other, ..)| *other == name) {
                return Err(SyntaxError::new("this value is given twice", span));
            }
            self.require("=")?;
            let Typed { expr, value_type, .. } = self.expression()?;
            values.push((name, value_type, expr));
            more = self.accept(",");
            if !more {
                self.require(")")?;
            }
        }
        Ok(Effect::Emit { what, values })
    }

    pub fn goal(&mut self) -> Compiled<GoalId> {
        Ok(GoalId::at(self.known("goal", &self.rules.goals, |goal| &goal.name)?))
    }

    fn assignment(&mut self) -> Compiled<Effect> {
        let Typed { expr, value_type, kinds, span } = self.path()?;
        let (owner, prop, other) = match expr {
            Expr::Prop(owner, prop) => (*owner, prop, None),
            Expr::Tie(pair, prop) => {
                let [owner, other] = *pair;
                (owner, prop, Some(other))
            }
            _ => {
                let help =
                    matches!(expr, Expr::Stock(..)).then(|| "goods change only by `make`, `use` and `move`".into());
                let message = format!("`{}` is not a prop, so it cannot be set", &self.text[span.clone()]);
                return Err(SyntaxError { message, span, help });
            }
        };
        if let Some(role) = self.rules.roles.iter().find(|role| role.tells.includes(prop)) {
            return Err(SyntaxError::new(format!("only the specialist of `{}` sets this prop", role.name), span));
        }
        let Some(operator) = ["=", "+=", "-="].into_iter().find(|operator| self.accept(operator)) else {
            return Err(self.expected("`=`, `+=` or `-=`"));
        };
        if operator != "=" && value_type != ValueType::Number {
            let message = format!("`{operator}` needs a number, and this is {}", value_type.described());
            return Err(SyntaxError::new(message, span));
        }
        let value = self.typed(value_type)?;
        if !kinds.is_empty() && !value.kinds.is_empty() && !value.kinds.iter().any(|kind| kinds.contains(kind)) {
            let (value_text, prop_text) = (&self.text[value.span.clone()], &self.text[span]);
            let message = format!("`{value_text}` is not of the kind that `{prop_text}` refers to");
            return Err(SyntaxError::new(message, value.span));
        }
        let value = if operator == "-=" { negated(value.expr) } else { value.expr };
        let relative = operator != "=";
        Ok(match other {
            Some(other) => Compound::Tie { owner, prop, other, value, relative }.into(),
            None => Effect::Set { owner, prop, value, relative },
        })
    }

    pub fn deed(&mut self) -> Compiled<Step> {
        let rules = self.rules;
        let interaction = InteractionId::at(self.known("interaction", &rules.interactions, |rule| &rule.name)?);
        self.require("(")?;
        let start = self.span().start;
        let (target, kinds) = if !self.accept("any") {
            let given = self.typed(ValueType::Thing)?;
            (Target::Given(given.expr), given.kinds)
        } else if matches!(self.peek(0), Token::Symbol(")" | ",")) {
            (Target::Any, Vec::new())
        } else {
            let kind = self.kind()?;
            (Target::AnyOf(kind), rules.kind(kind).family.clone())
        };
        let rule = rules.interaction(interaction);
        if !kinds.is_empty() && !kinds.iter().any(|kind| rule.targets.contains(kind)) {
            let span = start..self.span().start;
            return Err(SyntaxError {
                message: format!("`{}` does not suffer `{}`", self.text[span.clone()].trim(), rule.name),
                help: Some(format!("add \"{}\" to the `suffers` of its kind", rule.name)),
                span,
            });
        }
        let with = self.further_participants(interaction)?;
        self.require(")")?;
        Ok(Step::Do { interaction, target, with })
    }

    fn further_participants(&mut self, of: InteractionId) -> Compiled<Box<[Expr]>> {
        let (rule, mut with) = (self.rules.interaction(of), Vec::new());
        while self.accept(",") {
            let given = self.typed(ValueType::Thing)?;
            let Some(selector) = self.compiler.lexicon.participants(of).get(with.len()) else {
                let message = format!("`{}` takes nothing more: only its target, and what its `with` lists", rule.name);
                return Err(SyntaxError::new(message, given.span));
            };
            if let Candidates::OfKind(kind) = selector.candidates
                && !given.kinds.is_empty()
                && !given.kinds.iter().any(|&own| self.rules.is_a(own, kind))
            {
                let kind = &self.rules.kind(kind).name;
                let message = format!("the `{}` of `{}` must be a {kind}", selector.name, rule.name);
                return Err(SyntaxError::new(message, given.span));
            }
            with.push(given.expr);
        }
        Ok(with.into())
    }

    pub fn selector(mut self) -> Compiled<SelectorHead> {
        let names_a_thing = match self.peek(0) {
            Token::Word(word) if find(word, &self.rules.kinds, |kind| &kind.name).is_none() => {
                self.compiler.participants.iter().any(|participant| participant.name == word)
                    || self.compiler.lexicon.thing(word, self.compiler.seen_from).is_some()
            }
            _ => false,
        };
        let (candidates, kinds) = if names_a_thing || matches!(self.peek(1), Token::Symbol("." | "(")) {
            let thing = self.path().and_then(|thing| self.check(thing, ValueType::Thing))?;
            (Candidates::Exactly(thing.expr), thing.kinds)
        } else {
            let kind = self.kind()?;
            (Candidates::OfKind(kind), self.rules.kind(kind).family.clone())
        };
        let filter_at = self.accept("where").then(|| self.span().start);
        if filter_at.is_none() && self.peek(0) != Token::End {
            return Err(self.expected("`where` or the end"));
        }
        Ok(SelectorHead { candidates, kinds, filter_at })
    }

    pub fn thing(&mut self) -> Compiled<Expr> {
        let thing = self.path()?;
        Ok(self.check(thing, ValueType::Thing)?.expr)
    }

    fn thing_after(&mut self, word: &str) -> Compiled<Expr> {
        self.require(word)?;
        self.thing()
    }

    pub fn kind(&mut self) -> Compiled<KindId> {
        Ok(KindId::at(self.known("kind", &self.rules.kinds, |kind| &kind.name)?))
    }

    /// The position of the next word in a table.
    pub fn known<T>(&mut self, what: &str, table: &[T], name_of: fn(&T) -> &String) -> Compiled<usize> {
        let ((word, span), names) = (self.word(&format!("the name of the {what}"))?, table.iter().map(name_of));
        let found = find(word, table, name_of);
        found.ok_or_else(|| SyntaxError::unknown(what, word, span, names.filter(|name| is_name(name))))
    }
}

fn size_of_all(effects: &[Effect]) -> usize {
    effects.iter().map(|effect| effect.with_inner().len()).sum()
}

/// In a table most of which is usually in the order of its names.
fn find<T>(word: &str, table: &[T], name_of: fn(&T) -> &String) -> Option<usize> {
    position(word, table, name_of).or_else(|| table.iter().position(|entry| name_of(entry) == word))
}
