//! What a patch of the world has changed in a saved or running simulation.

use std::collections::HashMap;
use std::fmt;

use loci_save::PatchReport;
use serde::Serialize;

use crate::{Amended, Error};

/// All that a patch has changed. It is empty if the world was not patched. It displays as a report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Migration(Vec<Amendment>);

/// One change that a patch has made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Amendment {
    /// What was done.
    pub change: Amended,
    /// To what sort of thing: `area`, `thing`, `actor`, `prop`, `good`, `kind`, `activity`, `file` and so on.
    pub what: String,
    /// To which. For one that is renamed or removed this is the old name.
    pub name: String,
    /// What more there is to say, in words, or nothing. For a rename it is `to` and the new name.
    pub note: String,
}

impl Migration {
    pub(crate) fn new(report: PatchReport) -> Self {
        let amendment =
            |(change, what, name, note): (_, &str, _, _)| Amendment { change, what: what.into(), name, note };
        let mut migration = Self(report.lines.into_iter().map(amendment).collect());
        migration.sort();
        migration
    }

    /// For a snapshot that had to be fitted without its own world.
    pub(crate) fn note_lost_world(&mut self, name: &str, cause: &Error) {
        let cause = match cause {
            Error::Mistakes(mistakes) if !mistakes.is_empty() => mistakes[0].message().to_owned(),
            other => other.to_string(),
        };
        let note = format!("the snapshot's own does not open, so unwritten props take their new first values: {cause}");
        self.0.push(Amendment { change: Amended::Changed, what: "world".into(), name: name.into(), note });
        self.sort();
    }

    fn sort(&mut self) {
        self.0.sort_by(|a, b| {
            (a.change, &a.what)
                .cmp(&(b.change, &b.what))
                .then_with(|| loci_rules::spelling::natural_order(&a.name, &b.name))
        });
    }

    /// In order of change, sort and name.
    pub fn amendments(&self) -> &[Amendment] {
        &self.0
    }

    pub(crate) fn new_name_of(&self, thing: String) -> String {
        let mut renames = self.0.iter().filter(|it| it.change == Amended::Renamed && it.what == "thing");
        renames.find(|it| it.name == thing).and_then(|it| it.note.strip_prefix("to ")).map_or(thing, String::from)
    }
}

impl fmt::Display for Amendment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = format!("{:?}", self.change).to_lowercase();
        let joint = match self.change {
            _ if self.note.is_empty() => "",
            Amended::Changed | Amended::Interrupted => ": ",
            _ => " ",
        };
        write!(out, "{change} {} {}{joint}{}", self.what, self.name, self.note)
    }
}

/// Lines that differ only in their numbers are one line, since a patched prefab changes all its instances.
impl fmt::Display for Migration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut lines, mut seen) = (Vec::<(String, usize)>::new(), HashMap::new());
        for line in self.0.iter().map(Amendment::to_string) {
            let nth = *seen.entry(line.replace(|letter: char| letter.is_ascii_digit(), "")).or_insert(lines.len());
            match lines.get_mut(nth) {
                Some((_, more)) => *more += 1,
                None => lines.push((line, 0)),
            }
        }
        lines.iter().try_for_each(|(line, more)| match more {
            0 => writeln!(out, "{line}"),
            _ => writeln!(out, "{line} (and {more} more like it)"),
        })
    }
}
