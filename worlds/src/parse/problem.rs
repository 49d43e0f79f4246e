//! One mistake in a world, with its file, line, text and a suggestion.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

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

    fn underlined(&self) -> String {
        let [lead, offence, _] = &self.excerpt;
        let mark = AnnotationKind::Primary.span(lead.len()..lead.len() + offence.len());
        let snippet = Snippet::source(self.excerpt.concat() + "\n").line_start(self.line).annotation(mark);
        // The excerpt is cut short already, and even in wide letters it fits this.
        let renderer = Renderer::plain().term_width(8 * CONTEXT_CHARS);
        renderer.render(&[Group::with_level(Level::ERROR).element(snippet)])
    }
}

/// Control characters would let a file drive the reader's terminal.
fn printable(letter: char) -> char {
    if letter.is_control() { ' ' } else { letter }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, help, .. } = self;
        let shown = |text: &str| -> String { text.chars().map(printable).collect() };
        let (file, message) = (shown(file), shown(message));
        if *line == 0 {
            write!(out, "{file}: {message}")?;
        } else {
            write!(out, "{file}:{line}:{column}: {message}\n{}", self.underlined())?;
        }
        help.iter().try_for_each(|help| write!(out, "\n  help: {}", shown(help)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `marked` has the offending text in «».
    fn shown(marked: &str) -> String {
        let (start, end) = (marked.find('«').unwrap(), marked.replace('«', "").find('»').unwrap());
        Problem::at("a.toml", &marked.replace(['«', '»'], ""), start..end, "wrong".into(), Some("mend it".into()))
            .to_string()
    }

    #[test]
    fn a_mistake_is_marked_under_its_line_whatever_the_width_of_its_letters() {
        let wanted = "a.toml:2:8: wrong\n  |\n2 | '家家' = tru # so\n  |          ^^^\n  help: mend it";
        assert_eq!(shown("a = 1\n'家家' = «tru» # so\nb = 2"), wanted);
    }

    #[test]
    fn what_is_missing_is_marked_too() {
        assert!(shown("a =«»\nb = 2").contains("1 | a =\n  |    ^\n"), "{}", shown("a =«»\nb = 2"));
        assert!(shown("a = [\n«»").contains("2 |\n  | ^\n"), "{}", shown("a = [\n«»"));
    }

    #[test]
    fn a_long_line_is_cut_short_and_cannot_drive_the_terminal() {
        let long = "x".repeat(5000);
        let shown = shown(&format!("{long}\u{1b}[2J«\u{7}here»\u{9b}{long}"));
        assert!(shown.len() < 5 * CONTEXT_CHARS && shown.contains("[2J here x"), "{shown}");
        assert!(!shown.replace('\n', "").contains(char::is_control), "{shown:?}");
    }
}
