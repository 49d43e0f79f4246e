//! The record that a thought keeps of itself: what it read, what it has worked out already, and where its time went.

use std::cell::RefCell;
use std::ops::Range;

use loci_rules::{Fact, ThingId, Time};

use super::stopwatch::{Account, Stopwatch};

/// What a stretch of thinking depended on.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub reads: Vec<Fact>,
    /// Reads that stood in the way, and so are worth checking if they are only remembered.
    pub doubts: Vec<Fact>,
    /// Seen because the thought turned to it: other actors, what is not noted in passing, and things missing from
    /// their place.
    pub noticed: Vec<(Fact, u64)>,
    /// The facts that have come to be watched.
    pub watched: Vec<Fact>,
    /// How often it has read what can change with no word to the actor: who is in view, or which things there are.
    pub glimpses: u32,
    /// Whom the plan that came of it keeps up with.
    pub leader: Option<ThingId>,
    /// The first thing that a search has had to pass over, since somebody else has claimed it.
    pub taken: Option<ThingId>,
    pub(crate) shared: SharedClauses,
    pub stopwatch: Option<Box<Stopwatch>>,
}

impl Trace {
    #[inline]
    pub fn clear(&mut self) {
        self.reads.clear();
        self.doubts.clear();
        self.noticed.clear();
        self.watched.clear();
        self.shared.clear();
        (self.glimpses, self.leader) = (0, None);
    }

    #[inline]
    pub fn begin_search(&mut self) {
        self.doubts.clear();
        self.taken = None;
    }

    #[cold]
    pub fn shrink_to(&mut self, room: usize) {
        self.reads.shrink_to(room);
        self.doubts.shrink_to(room);
        self.noticed.shrink_to(room);
    }
}

/// What came of one clause of a goal's `when`.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub holds: bool,
    pub horizon: Time,
    pub glimpses: u32,
    /// Where its reads are in the trace.
    pub reads: Range<usize>,
}

/// The verdicts so far on the clauses that several goals have.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedClauses {
    by_number: Vec<Option<Verdict>>,
    filled: Vec<usize>,
}

impl SharedClauses {
    #[inline]
    pub fn get(&self, number: usize) -> Option<Verdict> {
        self.by_number.get(number)?.clone()
    }

    #[inline]
    pub fn keep(&mut self, number: usize, verdict: Verdict) {
        self.by_number.resize(self.by_number.len().max(number + 1), None);
        self.by_number[number] = Some(verdict);
        self.filled.push(number);
    }

    #[inline]
    fn clear(&mut self) {
        self.filled.drain(..).for_each(|number| self.by_number[number] = None);
    }
}

/// While it lives, time goes to one account.
pub(crate) struct Lap<'a>(Option<(&'a RefCell<Trace>, Account)>);

impl<'a> Lap<'a> {
    #[inline]
    pub fn begin(trace: &'a RefCell<Trace>, account: Account) -> Self {
        Self(trace.borrow_mut().stopwatch.as_mut().map(|stopwatch| (trace, stopwatch.begin(account))))
    }
}

impl Drop for Lap<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((trace, outer)) = self.0
            && let Some(stopwatch) = &mut trace.borrow_mut().stopwatch
        {
            stopwatch.switch_to(outer);
        }
    }
}
