//! Text to checked rules: expressions, effects, steps and selectors. Only loading and host commands come here.

mod parser;
mod tokens;

use std::ops::Range;

use crate::base::spelling::suggest;
use crate::model::expr::Slot;
use crate::{
    Candidates, Condition, Effect, Expr, InteractionId, KindId, PropId, Rulebook, Selector, Step, TextId, Timing,
    ValueType,
};
use parser::Parser;

pub use tokens::{RESERVED_WORDS, is_name};

/// All that could be names in a text.
pub fn words_in(text: &str) -> Compiled<Vec<&str>> {
    let word = |(token, _)| if let tokens::Token::Word(word) = token { Some(word) } else { None };
    Ok(tokens::tokenize(text)?.into_iter().filter_map(word).collect())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    /// Bytes of the text that was compiled.
    pub span: Range<usize>,
    pub help: Option<String>,
}

impl std::fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(out, "; {help}"))
    }
}

impl SyntaxError {
    fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self { message: message.into(), span, help: None }
    }

    fn unknown<S: AsRef<str>>(what: &str, name: &str, span: Range<usize>, valid: impl IntoIterator<Item = S>) -> Self {
        Self { message: format!("unknown {what} `{name}`"), span, help: suggest(name, valid) }
    }
}

pub type Compiled<T> = Result<T, SyntaxError>;

/// The names that a world has beyond its rulebook.
pub trait Lexicon {
    /// The thing or area with this name, and the kinds that it may have.
    fn thing(&mut self, name: &str, seen_from: Slot) -> Option<(Expr, Vec<KindId>)>;
    /// Valid names to offer in place of an unknown one.
    fn things_like(&self, name: &str) -> Vec<String>;
    fn text(&mut self, text: &str) -> TextId;
    /// Is told of each prop that a rule names, with the kinds that its owner may have. None stands for any.
    fn note_prop(&mut self, _prop: PropId, _owners: &[KindId]) {}
    /// An interaction's further participants, which the rulebook lacks while steps are compiled.
    fn participants(&self, _of: InteractionId) -> &[Selector] {
        &[]
    }
}

#[derive(Clone, Debug)]
pub struct Participant {
    pub name: String,
    pub slot: Slot,
    /// The kinds that it may have. Empty stands for any.
    pub kinds: Vec<KindId>,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub name: String,
    pub expr: Expr,
    pub value_type: ValueType,
    pub kinds: Vec<KindId>,
}

/// What the names in one rule can mean.
pub struct Compiler<'a> {
    pub rules: &'a Rulebook,
    pub lexicon: &'a mut dyn Lexicon,
    pub participants: &'a [Participant],
    /// Names that stand for expressions: a named effect's parameters, or a motivation's variables.
    pub aliases: &'a [Alias],
    /// The participant from whose scope the names of things are looked up.
    pub seen_from: Slot,
}

/// A selector before its filter is compiled, which needs the kinds of all participants.
pub struct SelectorHead {
    pub candidates: Candidates,
    pub kinds: Vec<KindId>,
    /// Where the condition after `where` starts.
    pub filter_at: Option<usize>,
}

impl Compiler<'_> {
    pub fn condition(&mut self, text: &str) -> Compiled<Condition> {
        Parser::new(self, text)?.whole(|parser| parser.condition())
    }

    pub fn number(&mut self, text: &str) -> Compiled<Expr> {
        Parser::new(self, text)?.whole(|parser| parser.typed(ValueType::Number).map(|typed| typed.expr))
    }

    /// An expression of whatever type.
    pub fn anything(&mut self, text: &str) -> Compiled<(Expr, ValueType)> {
        Parser::new(self, text)?.whole(|parser| parser.expression().map(|typed| (typed.expr, typed.value_type)))
    }

    /// One effect, or all that a named effect comes to.
    pub fn effects(&mut self, text: &str) -> Compiled<Vec<Effect>> {
        Parser::new(self, text)?.whole(|parser| parser.effects(0))
    }

    /// The same for one line of a list. `newborn` carries the names of what is spawned from each line to the next.
    pub fn line_of_effects(&mut self, text: &str, newborn: &mut Vec<Alias>) -> Compiled<Vec<Effect>> {
        Parser::new(self, text)?.whole(|parser| parser.line_of_effects(0, newborn))
    }

    /// A `takes` that is more than a duration or a range.
    pub fn timing(&mut self, text: &str) -> Compiled<Timing> {
        Parser::new(self, text)?.whole(|parser| parser.timing())
    }

    /// A number, or a truth as 0 or 1.
    pub fn input(&mut self, text: &str) -> Compiled<Expr> {
        Parser::new(self, text)?.whole(|parser| parser.input())
    }

    /// One step, or all that an `if` comes to.
    pub fn steps(&mut self, text: &str) -> Compiled<Vec<Step>> {
        Parser::new(self, text)?.whole(|parser| parser.steps(0))
    }

    /// A goal's `do`, such as `push(bell)`.
    pub fn deed(&mut self, text: &str) -> Compiled<Step> {
        Parser::new(self, text)?.whole(|parser| parser.deed())
    }

    pub fn selector(&mut self, text: &str) -> Compiled<SelectorHead> {
        Parser::new(self, text)?.selector()
    }
}

/// A rule's text with one participant's name replaced. A prop of that name is left alone, and so is a text that is wrong.
pub fn with_participant_as(text: &str, name: &str, replacement: &str) -> String {
    let tokens = tokens::tokenize(text).unwrap_or_default();
    let mut changed = text.to_owned();
    for (nth, (token, span)) in tokens.iter().enumerate().rev() {
        if *token == tokens::Token::Word(name) && (nth == 0 || tokens[nth - 1].0 != tokens::Token::Symbol(".")) {
            changed.replace_range(span.clone(), replacement);
        }
    }
    changed
}
