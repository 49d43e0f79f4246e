//! How far a round has got, in the author's terms, which outlast any change to how steps are compiled.

use crate::Activity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    GoingToSite,
    /// Waiting for the rest of the `cast`.
    Gathering,
    /// A line of `steps` or `finally`, and a clause of it: each `if`, `else` and step is one. Both count from 0.
    At {
        line: u16,
        clause: u16,
    },
    /// Asking for the activity's `role`.
    Passing,
    Complete,
}

impl Position {
    /// All that a round goes through, in order, and so by the number of its compiled step. With no activity it is a
    /// goal's own step.
    pub fn all(activity: Option<&Activity>, cleans_up: bool) -> impl Iterator<Item = Self> {
        let lines = activity.map_or(&[1][..], |activity| &activity.lines[usize::from(cleans_up)]);
        let written =
            (0..).zip(lines).flat_map(|(line, &count)| (0..count).map(move |clause| Self::At { line, clause }));
        let main = activity.filter(|_| !cleans_up);
        let gathering = main.and_then(|activity| activity.casting.as_ref()).map(|_| Self::Gathering);
        let passing = main.and_then(|activity| activity.role).map(|_| Self::Passing);
        [Self::GoingToSite].into_iter().chain(gathering).chain(written).chain(passing).chain([Self::Complete])
    }
}
