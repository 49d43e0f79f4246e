//! What a search can be in the middle of bringing about. The AND/OR graph has a node for each.

use loci_rules::{ActivityId, Bindings, Expr, GoalId, GoodId, InteractionId, KindId, Reach, ThingId};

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
