//! Splits a rule's text into tokens.

use std::ops::Range;

use super::{Compiled, SyntaxError};
use crate::base::spelling::is_invisible;

/// Bounds the depth of every tree that is built from one text, and so the stack that evaluating it needs.
const TOKENS_MAX: usize = 1000;

const SYMBOLS: [&str; 21] =
    ["==", "!=", "<=", ">=", "+=", "-=", "<", ">", "=", "+", "-", "*", "/", "(", ")", ",", ".", "%", "{", "}", ";"];

/// Words that cannot name a thing or a participant.
pub const RESERVED_WORDS: [&str; 12] =
    ["actor", "and", "any", "false", "none", "not", "or", "self", "site", "target", "true", "where"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Number(f64),
    Text(&'a str),
    Symbol(&'static str),
    End,
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// Anything beyond ASCII that is not a space may continue a name, so that combining accents do.
fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace() || c.is_control())
}

/// Whether rules can spell this as one name.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && word_length(text) == text.len() && !text.contains('/')
}

/// `-` and `/` belong to a word when a name goes on after them: `bed-1`, `village-2/anna`.
fn word_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        !(continues_name(c) || matches!(c, '-' | '/') && text[at + 1..].starts_with(continues_name))
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

pub fn tokenize(text: &str) -> Compiled<Vec<(Token<'_>, Range<usize>)>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        let Some(first) = rest.chars().next() else { break };
        let fault = |message: String, length: usize| SyntaxError::new(message, at..at + length);
        let (token, length) = if starts_name(first) {
            let length = word_length(rest);
            (Token::Word(&rest[..length]), length)
        } else if first.is_ascii_digit() {
            let length = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
            let number = rest[..length].parse().ok().filter(|number: &f64| number.is_finite());
            (
                Token::Number(number.ok_or_else(|| fault(format!("`{}` is not a number", &rest[..length]), length))?),
                length,
            )
        } else if matches!(first, '\'' | '"') {
            let inside = rest[1..].find(first).ok_or_else(|| fault("this text is never closed".into(), rest.len()))?;
            (Token::Text(&rest[1..=inside]), inside + 2)
        } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            (Token::Symbol(symbol), symbol.len())
        } else {
            let word = [('&', "and"), ('|', "or"), ('!', "not")].into_iter().find(|(symbol, _)| *symbol == first);
            let help = match first {
                '‘' | '’' | '“' | '”' => {
                    Some("write a straight quote; a word processor has curled this one".into())
                }
                '–' | '—' | '−' => Some("write `-`; this is a longer dash".into()),
                _ if is_invisible(first) => Some(format!("this is the invisible character U+{:04X}", u32::from(first))),
                _ => word.map(|(_, word)| format!("write `{word}`")),
            };
            return Err(SyntaxError { help, ..fault(format!("unexpected `{first}`"), first.len_utf8()) });
        };
        if tokens.len() == TOKENS_MAX {
            return Err(fault(format!("a rule may have at most {TOKENS_MAX} words and symbols"), length));
        }
        tokens.push((token, at..at + length));
        at += length;
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}
