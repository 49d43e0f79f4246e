//! What can go wrong, always with its cause and its place.

use std::fmt;
use std::path::{Path, PathBuf};

use loci_worlds::{FINDINGS_MAX, Problem};

/// How many mistakes a message spells out. [`Error::Mistakes`] holds them all.
const MISTAKES_SHOWN_MAX: usize = 100;

/// Why a call was refused. A refused call leaves the simulation as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What is wrong with a world or a script. Checking stops at 200 mistakes.
    #[error("{}", list(.0))]
    Mistakes(Vec<Mistake>),
    /// A snapshot is damaged, too new, or does not fit the world that it was to be resumed in.
    #[error("{0}")]
    Snapshot(String),
    /// A command names something that does not exist, or cannot apply now.
    #[error("{0}")]
    Command(String),
    /// A file could not be read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    #[non_exhaustive]
    File {
        /// `"read"` or `"write"`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
}

impl Error {
    pub(crate) fn mistakes(problems: impl IntoIterator<Item = Problem>) -> Self {
        Self::Mistakes(problems.into_iter().map(Mistake).collect())
    }

    /// Makes the system's error an [`Error::File`], as in `fs::read(path).map_err(Error::reading(path))`.
    pub fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::File { action: "read", path: path.into(), source }
    }

    /// The same for writing.
    pub fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::File { action: "write", path: path.into(), source }
    }

    /// Adds a note, such as which of many runs it came from. Mistakes stay so, and any other becomes [`Error::Command`].
    #[must_use]
    pub fn noting(self, note: &str) -> Self {
        let Self::Mistakes(mut mistakes) = self else { return Self::Command(format!("{note}: {self}")) };
        mistakes.iter_mut().for_each(|mistake| mistake.0.message += &format!(" ({note})"));
        Self::Mistakes(mistakes)
    }
}

fn list(mistakes: &[Mistake]) -> String {
    let mut parts: Vec<String> = mistakes.iter().take(MISTAKES_SHOWN_MAX).map(Mistake::to_string).collect();
    match mistakes.len() {
        0 | 1 => {}
        count @ ..=MISTAKES_SHOWN_MAX => parts.push(format!("{count} mistakes")),
        FINDINGS_MAX.. => parts.push(format!("too many mistakes to go on, of which these are {MISTAKES_SHOWN_MAX}")),
        count => parts.push(format!("{count} mistakes, of which these are the first {MISTAKES_SHOWN_MAX}")),
    }
    parts.join("\n\n")
}

/// One mistake in a file, or one warning. It displays with the offending line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake(pub(crate) Problem);

impl Mistake {
    /// The file, as its user would look for it.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// Counted from 1. `None` if the mistake is with the file as a whole.
    pub fn line(&self) -> Option<usize> {
        Some(self.0.line).filter(|&line| line > 0)
    }

    /// The offending text.
    pub fn text(&self) -> &str {
        &self.0.excerpt[1]
    }

    /// Where the offending text starts in its line, counted from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// The line, cut into what comes before the offending text, that text, and what follows.
    pub fn excerpt(&self) -> [&str; 3] {
        self.0.excerpt.each_ref().map(String::as_str)
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What may have been meant, or how to mend it.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
