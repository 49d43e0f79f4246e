//! What a search can be in the middle of bringing about, and the store that may know the ways to it already.
//!
//! An expanded actor's graph is that store, and has a node for each aim.

use loci_rules::{ActivityId, Bindings, Expr, Fact, GoalId, GoodId, InteractionId, KindId, Reach, ThingId};

use super::Owner;
use super::draft::Draft;
use super::options::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeedTarget {
    Named(ThingId),
    AnyOf(KindId),
    Any,
}

/// In a graph, two nodes with the same aim are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    Goal(GoalId),
    Activity(ActivityId, Bindings),
    /// `address` tells one expression from another. It never reaches an order that matters.
    Condition {
        address: usize,
        with: Bindings,
        value: bool,
    },
    Goods {
        holder: ThingId,
        good: GoodId,
        amount: u64,
    },
    Room {
        holder: ThingId,
        good: GoodId,
        amount: u64,
    },
    Deed(InteractionId, DeedTarget),
    Act(InteractionId, Bindings),
    /// Its children are the conditions on the route.
    Move(ThingId, Reach),
    Explore,
}

/// What tells one expression from another.
pub fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr).addr()
}

/// A condition's options, and all that finding them came to, so that using them is no different.
#[derive(Clone, Debug)]
pub struct Stored {
    pub options: Options,
    pub reads: Vec<Fact>,
    pub work: u32,
    /// A filter of the facts that they rest on.
    pub filter: u64,
    /// It depends on where the actor stands.
    pub located: bool,
}

/// Where the planner looks up a condition's options.
pub trait Store {
    /// `None` if the draft has supposed something that they rest on.
    fn options(&mut self, owner: Owner, aim: Aim, draft: &Draft) -> Option<&Stored>;
}
