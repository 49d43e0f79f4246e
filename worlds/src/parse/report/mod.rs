//! Collects the mistakes and warnings of one load. Its readers of values report a wrong one, and give nothing for it.

mod names;
mod values;

use std::cell::RefCell;
use std::collections::BTreeSet;

use loci_rules::{KindId, PropId};

use super::node::Span;
use super::problem::Problem;
pub use names::NAME_BYTES_MAX;

/// Of mistakes, and of warnings. Each costs a search for its line and for what was meant.
pub const FINDINGS_MAX: usize = 200;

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
    is_muted: bool,
}

impl Report {
    /// For a first try, whose mistakes are not wanted.
    pub fn muted() -> Self {
        Self { is_muted: true, ..Self::default() }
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
        self.is_muted || self.errors.borrow().len() >= FINDINGS_MAX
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

    /// The mistakes in the files whose names end so, each with the byte at which it starts.
    pub fn errors_in(&self, ending: &str) -> Vec<(u32, Problem)> {
        let (files, errors) = (self.files.borrow(), self.errors.borrow());
        let is_within = |span: Span| files.get(span.file as usize).is_some_and(|(name, _)| name.ends_with(ending));
        let within = errors.iter().filter(|finding| is_within(finding.0));
        within.map(|finding| (finding.0.start, self.locate(finding.clone()))).collect()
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
