//! Effects, and the concrete changes that they come to in one state. All of them read the state before any applies.

use smallvec::SmallVec;

use crate::state::STOCK_MAX;
use crate::{Bindings, Expr, Facts, GoodId, Key, Obstacle, PropId, ThingId};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// `=`, or with `relative`, `+=`. A `-=` is compiled to a `+=`.
    Set {
        owner: Expr,
        prop: PropId,
        value: Expr,
        relative: bool,
    },
    /// `make` has no `from`, and `use` has no `to`.
    Goods {
        amount: Expr,
        good: GoodId,
        from: Option<Expr>,
        to: Option<Expr>,
    },
    Move {
        thing: Expr,
        to: Expr,
    },
    Remove {
        thing: Expr,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Set {
        owner: ThingId,
        prop: PropId,
        value: f64,
    },
    /// `from` is `NONE` for goods that are made, and `to` for goods that are used.
    Goods {
        amount: u64,
        good: GoodId,
        from: ThingId,
        to: ThingId,
    },
    Move {
        thing: ThingId,
        to: ThingId,
    },
    Remove {
        thing: ThingId,
    },
}

pub type Changes = SmallVec<[Change; 4]>;

impl Effect {
    /// Adds what this effect would change to `changes`, which holds those of the effects before it.
    pub fn resolve(&self, facts: &impl Facts, with: &Bindings, changes: &mut Changes) -> Result<(), Obstacle> {
        let thing = |expr: &Expr| expr.thing(facts, with).some().ok_or(Obstacle::NoValue);
        let change = match self {
            Self::Set { owner, prop, value, relative } => {
                let (owner, prop) = (thing(owner)?, *prop);
                let old = facts.prop(owner, prop).at(facts.now());
                let mut value = value.value(facts, with);
                if *relative {
                    // Two additions to one prop both count.
                    let pending = changes.iter().rev().find_map(|change| match *change {
                        Change::Set { owner: o, prop: p, value } if (o, p) == (owner, prop) => Some(value),
                        _ => None,
                    });
                    value += pending.unwrap_or(old);
                }
                if old.is_nan() || !value.is_finite() {
                    return Err(Obstacle::NoValue);
                }
                Change::Set { owner, prop, value }
            }
            Self::Goods { amount, good, from, to } => {
                let amount = amount.value(facts, with);
                if !(0.0..=STOCK_MAX as f64).contains(&amount) {
                    return Err(Obstacle::BadAmount(*good));
                }
                let end = |expr: &Option<Expr>| expr.as_ref().map_or(Ok(ThingId::NONE), thing);
                Change::Goods { amount: amount as i64 as u64, good: *good, from: end(from)?, to: end(to)? }
            }
            Self::Move { thing: moved, to } => Change::Move { thing: thing(moved)?, to: thing(to)? },
            Self::Remove { thing: removed } => Change::Remove { thing: thing(removed)? },
        };
        changes.push(change);
        Ok(())
    }

    pub fn expressions(&self) -> SmallVec<[&Expr; 3]> {
        match self {
            Self::Set { owner, value, .. } => [owner, value].into_iter().collect(),
            Self::Goods { amount, from, to, .. } => from.iter().chain(to).chain([amount]).collect(),
            Self::Move { thing, to } => [thing, to].into_iter().collect(),
            Self::Remove { thing } => [thing].into_iter().collect(),
        }
    }

    /// Each key that the effect writes, and of whom.
    pub fn writes(&self) -> SmallVec<[(&Expr, Key); 2]> {
        match self {
            Self::Set { owner, prop, .. } => [(owner, Key::Prop(*prop))].into_iter().collect(),
            Self::Goods { good, from, to, .. } => from.iter().chain(to).map(|end| (end, Key::Stock(*good))).collect(),
            Self::Move { thing, .. } | Self::Remove { thing } => [(thing, Key::Place)].into_iter().collect(),
        }
    }
}

/// What a set of changes takes from one holder's stock of one good, and what it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub holder: ThingId,
    pub good: GoodId,
    pub taken: u64,
    pub given: u64,
}

impl Need {
    pub fn of(changes: &[Change]) -> SmallVec<[Self; 4]> {
        let mut needs: SmallVec<[Self; 4]> = SmallVec::new();
        for change in changes {
            let Change::Goods { amount, good, from, to } = *change else { continue };
            for (holder, taken, given) in [(from, amount, 0), (to, 0, amount)] {
                match needs.iter_mut().find(|need| (need.holder, need.good) == (holder, good)) {
                    Some(need) => (need.taken, need.given) = (need.taken + taken, need.given + given),
                    None if holder.is_none() => {}
                    None => needs.push(Self { holder, good, taken, given }),
                }
            }
        }
        needs
    }

    /// The free room that it needs.
    pub fn room(self) -> u64 {
        self.given.saturating_sub(self.taken)
    }
}
