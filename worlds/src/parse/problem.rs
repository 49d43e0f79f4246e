//! One mistake in a world, with its file, line, text and a suggestion.

use std::fmt;

/// How much of a long line is shown on each side of a mistake.
const CONTEXT_CHARS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub file: String,
    /// Counted from 1. It is 0 for a problem with a whole file.
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub help: Option<String>,
    /// The line, cut into what comes before the offending text, that text, and what follows.
    pub excerpt: [String; 3],
}

impl Problem {
    pub fn in_file(file: &str, message: String, help: Option<String>) -> Self {
        Self { file: file.into(), line: 0, column: 0, message, help, excerpt: Default::default() }
    }

    /// `span` is in bytes of `text`.
    pub fn at(file: &str, text: &str, span: std::ops::Range<usize>, message: String, help: Option<String>) -> Self {
        let (before, rest) = text.split_at_checked(span.start).unwrap_or((text, ""));
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let rest = rest.lines().next().unwrap_or_default();
        let (offence, tail) = rest.split_at_checked(span.len()).unwrap_or((rest, ""));
        let column = lead.chars().count();
        let shown = |text: &str, skip| text.chars().skip(skip).take(CONTEXT_CHARS).map(printable).collect();
        let excerpt = [shown(lead, column.saturating_sub(CONTEXT_CHARS)), shown(offence, 0), shown(tail, 0)];
        Self {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: column + 1,
            excerpt,
            ..Self::in_file(file, message, help)
        }
    }
}

/// Control characters would let a file drive the reader's terminal.
fn printable(letter: char) -> char {
    if letter.is_control() { ' ' } else { letter }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, help, excerpt: [lead, offence, tail] } = self;
        let message: String = message.chars().map(printable).collect();
        if *line == 0 {
            write!(out, "{file}: {message}")?;
        } else {
            let (indent, carets) = (" ".repeat(lead.chars().count()), "^".repeat(offence.chars().count().max(1)));
            write!(
                out,
                "{file}:{line}:{column}: {message}\n{line:>6} | {lead}{offence}{tail}\n       | {indent}{carets}"
            )?;
        }
        help.iter().try_for_each(|help| write!(out, "\n  help: {help}"))
    }
}
