//! Mistakes in a world, each with its file, line, text and a suggestion.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;

use loci_rules::{KindId, PropId};

/// How much of a long line is shown on each side of a mistake.
const CONTEXT_CHARS: usize = 100;
/// Of mistakes, and of warnings. Each costs a search for its line and for what was meant.
pub const FINDINGS_MAX: usize = 200;

/// Bytes of one of the files that a [`Report`] has been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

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

type Finding = (Span, String, Option<String>);

/// Collects problems. A mistake in a prefab is listed once, however many instances it has.
#[derive(Debug, Default)]
pub struct Report {
    /// Each file's name as the user knows it, and its text.
    files: RefCell<Vec<(String, String)>>,
    errors: RefCell<BTreeSet<Finding>>,
    warnings: RefCell<BTreeSet<Finding>>,
    unplaced: RefCell<Vec<Problem>>,
    /// Each prop that a rule names, with the kinds that its owner may have. None stands for any.
    named_props: RefCell<BTreeSet<(PropId, Vec<KindId>)>>,
    is_deaf: bool,
}

impl Report {
    /// For a first try, whose mistakes are not wanted.
    pub fn deaf() -> Self {
        Self { is_deaf: true, ..Self::default() }
    }

    pub fn add_file(&self, name: String, text: &str) -> u32 {
        let mut files = self.files.borrow_mut();
        files.push((name, text.into()));
        files.len() as u32 - 1
    }

    pub fn error(&self, span: Span, message: impl Into<String>, help: Option<String>) {
        if !self.is_full() {
            self.errors.borrow_mut().insert((span, message.into(), help));
        }
    }

    pub fn warn(&self, span: Span, message: impl Into<String>, help: Option<String>) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < FINDINGS_MAX {
            warnings.insert((span, message.into(), help));
        }
    }

    /// No more mistakes are taken, so looking for them can stop.
    pub fn is_full(&self) -> bool {
        self.is_deaf || self.errors.borrow().len() >= FINDINGS_MAX
    }

    pub fn unplaced(&self, problem: Problem) {
        self.unplaced.borrow_mut().push(problem);
    }

    /// Whether this place has been faulted already, which spares looking for a suggestion again.
    pub fn has_error_at(&self, span: Span) -> bool {
        self.errors.borrow().range((span, String::new(), None)..).next().is_some_and(|finding| finding.0 == span)
    }

    pub fn note_prop(&self, prop: PropId, owners: &[KindId]) {
        self.named_props.borrow_mut().insert((prop, owners.into()));
    }

    /// Whether some rule names this prop of a thing that may have one of these kinds.
    pub fn is_named_on(&self, prop: PropId, kinds: &[KindId]) -> bool {
        let may_be = |owners: &[KindId]| owners.is_empty() || owners.iter().any(|owner| kinds.contains(owner));
        self.named_props.borrow().iter().any(|(named, owners)| *named == prop && may_be(owners))
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.borrow().is_empty() || !self.unplaced.borrow().is_empty()
    }

    /// `file:line`, for pointing at a second place.
    pub fn place(&self, span: Span) -> String {
        let problem = self.locate((span, String::new(), None));
        format!("{}:{}", problem.file, problem.line)
    }

    /// The part of a string value's span that holds these bytes of its content, if it was written without escapes.
    pub fn narrow(&self, span: Span, content: &str, part: std::ops::Range<usize>) -> Span {
        let files = self.files.borrow();
        let written =
            files.get(span.file as usize).and_then(|(_, text)| text.get(span.start as usize..span.end as usize));
        let start = written.and_then(|written| written.find(content)).map(|offset| span.start + offset as u32);
        start.map_or(span, |start| Span { start: start + part.start as u32, end: start + part.end as u32, ..span })
    }

    fn locate(&self, (span, message, help): Finding) -> Problem {
        let files = self.files.borrow();
        let (name, text) = files.get(span.file as usize).map_or(("", ""), |(name, text)| (name, text));
        Problem::at(name, text, span.start as usize..span.end as usize, message, help)
    }

    /// The errors and the warnings, each in the order of the files.
    pub fn finish(self) -> (Vec<Problem>, Vec<Problem>) {
        let [errors, warnings] = [&self.errors, &self.warnings]
            .map(|findings| findings.take().into_iter().map(|finding| self.locate(finding)));
        (self.unplaced.take().into_iter().chain(errors).collect(), warnings.collect())
    }
}
