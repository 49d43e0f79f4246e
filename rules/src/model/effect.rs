//! Effects, and the concrete changes that they come to in one state. All of them read the state before any applies.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::compound::{Compound, Luck};
use super::newborn::Birth;
use super::state::{LEDGER_MAX, STOCK_MAX};
use super::void::why_void;
use crate::base::number;
use crate::{
    Bindings, Expr, Facts, GoalId, GoodId, Key, KindId, Obstacle, PropId, Reserve, TextId, ThingId, ValueType, Void,
};

#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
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
    Become {
        thing: Expr,
        kind: KindId,
    },
    /// All that `from` holds and owns goes to `to`. With no heir nothing does.
    Bequeath {
        from: Expr,
        to: Expr,
    },
    /// `post`, or without `posts`, `drop`.
    Goal {
        actor: Expr,
        goal: GoalId,
        posts: bool,
    },
    Emit {
        what: TextId,
        values: Vec<(TextId, ValueType, Expr)>,
    },
    /// The two swap news. With no `other`, that is somebody in the same room.
    Talk {
        one: Expr,
        other: Option<Expr>,
    },
    Compound(Box<Compound>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Set {
        owner: ThingId,
        prop: PropId,
        value: f64,
    },
    /// A `+=` to a prop in another settlement, where others may be adding too.
    Add {
        owner: ThingId,
        prop: PropId,
        amount: f64,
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
    Become {
        thing: ThingId,
        kind: KindId,
    },
    /// The things alone. The goods are changes of their own.
    Bequeath {
        from: ThingId,
        to: ThingId,
    },
    Goal {
        actor: ThingId,
        goal: GoalId,
        posts: bool,
    },
    /// `other` is `NONE` for whoever is in the room.
    Talk {
        one: ThingId,
        other: ThingId,
    },
    Spawn(Birth),
    /// With `adds`, it is like an `Add`.
    Tie {
        owner: ThingId,
        prop: PropId,
        other: ThingId,
        value: f64,
        adds: bool,
    },
    /// Its values follow it.
    Emit(TextId),
    Emitted {
        name: TextId,
        value_type: ValueType,
        value: f64,
    },
}

pub type Changes = SmallVec<[Change; 4]>;

/// Up to so many changes, searching them again and again is quicker than making an index.
pub(crate) const FEW_CHANGES: usize = 32;

impl Change {
    pub fn births(changes: &[Self]) -> impl Iterator<Item = Birth> {
        changes.iter().filter_map(|change| if let Self::Spawn(birth) = *change { Some(birth) } else { None })
    }
}

impl From<Compound> for Effect {
    fn from(compound: Compound) -> Self {
        Self::Compound(Box::new(compound))
    }
}

impl Effect {
    /// Adds what this effect would change to `changes`, which holds those of the effects before it.
    #[inline(always)]
    pub fn resolve(
        &self,
        facts: &impl Facts,
        with: &Bindings,
        luck: &mut Luck,
        changes: &mut Changes,
    ) -> Result<(), Obstacle> {
        let thing = |expr: &Expr| expr.thing(facts, with).some().ok_or_else(|| why_void(expr, facts, with));
        let change = match self {
            Self::Compound(compound) => return compound.resolve(facts, with, luck, changes),
            Self::Set { owner, prop, value: expr, relative } => {
                let (owner, prop) = (thing(owner)?, *prop);
                let old = facts.prop(owner, prop).at(facts.now());
                let mut value = expr.operand(facts, with);
                if old.is_nan() {
                    return Err(Void::of_prop(facts, owner, prop));
                } else if !value.is_finite() {
                    return Err(why_void(expr, facts, with));
                } else if *relative && facts.afar(owner).is_some() {
                    changes.push(Change::Add { owner, prop, amount: value });
                    return Ok(());
                } else if *relative {
                    // Two additions to one prop both count.
                    let pending = changes.iter().rev().find_map(|change| match *change {
                        Change::Set { owner: o, prop: p, value } if (o, p) == (owner, prop) => Some(value),
                        _ => None,
                    });
                    value = number::sum(value, pending.unwrap_or(old));
                }
                if !value.is_finite() {
                    return Err(Obstacle::NoValue(Void::TooLarge));
                }
                Change::Set { owner, prop, value: number::tidy(value) }
            }
            Self::Goods { amount: expr, good, from, to } => {
                let amount = expr.operand(facts, with);
                if !(0.0..=STOCK_MAX as f64).contains(&amount) {
                    let is_negative = amount < 0.0;
                    return Err(if amount.is_finite() {
                        Obstacle::BadAmount { good: *good, is_negative }
                    } else {
                        why_void(expr, facts, with)
                    });
                }
                let end = |expr: &Option<Expr>| expr.as_ref().map_or(Ok(ThingId::NONE), thing);
                Change::Goods { amount: number::floor(amount) as u64, good: *good, from: end(from)?, to: end(to)? }
            }
            Self::Move { thing: moved, to } => Change::Move { thing: thing(moved)?, to: thing(to)? },
            Self::Remove { thing: removed } => Change::Remove { thing: thing(removed)? },
            Self::Become { thing: changed, kind } => Change::Become { thing: thing(changed)?, kind: *kind },
            Self::Goal { actor, goal, posts } => Change::Goal { actor: thing(actor)?, goal: *goal, posts: *posts },
            Self::Talk { one, other } => {
                Change::Talk { one: thing(one)?, other: other.as_ref().map_or(Ok(ThingId::NONE), thing)? }
            }
            Self::Bequeath { from, to } => {
                bequeath(facts, thing(from)?, to.thing(facts, with), changes);
                return Ok(());
            }
            Self::Emit { what, values } => {
                changes.push(Change::Emit(*what));
                changes.extend(values.iter().map(|&(name, value_type, ref expr)| Change::Emitted {
                    name,
                    value_type,
                    value: number::tidy(expr.value(facts, with)),
                }));
                return Ok(());
            }
        };
        changes.push(change);
        Ok(())
    }

    pub fn compound(&self) -> Option<&Compound> {
        if let Self::Compound(compound) = self { Some(compound) } else { None }
    }

    /// Itself, and every effect that is in it.
    pub fn with_inner(&self) -> Vec<&Self> {
        let inner = self.compound().into_iter().flat_map(Compound::inner).flat_map(Self::with_inner);
        [self].into_iter().chain(inner).collect()
    }

    /// The kind that it gives a thing, new or old.
    pub fn makes(&self) -> Option<KindId> {
        match (self, self.compound()) {
            (&Self::Become { kind, .. }, _) | (_, Some(&Compound::Spawn { kind, .. })) => Some(kind),
            _ => None,
        }
    }

    /// With those of the effects that are in it.
    pub fn expressions(&self) -> SmallVec<[&Expr; 3]> {
        match self {
            Self::Compound(compound) => {
                compound.expressions().into_iter().chain(compound.inner().flat_map(Self::expressions)).collect()
            }
            Self::Set { owner, value, .. } => [owner, value].into_iter().collect(),
            Self::Goods { amount, from, to, .. } => from.iter().chain(to).chain([amount]).collect(),
            Self::Move { thing, to } => [thing, to].into_iter().collect(),
            Self::Remove { thing } | Self::Become { thing, .. } | Self::Goal { actor: thing, .. } => {
                [thing].into_iter().collect()
            }
            Self::Bequeath { from, to } => [from, to].into_iter().collect(),
            Self::Talk { one, other } => [one].into_iter().chain(other).collect(),
            Self::Emit { values, .. } => values.iter().map(|(.., expr)| expr).collect(),
        }
    }

    /// Each key that the effect itself writes, and of whom.
    pub fn writes(&self) -> SmallVec<[(&Expr, Key); 2]> {
        match self {
            Self::Set { owner, prop, .. } => [(owner, Key::Prop(*prop))].into_iter().collect(),
            Self::Compound(compound) => match &**compound {
                Compound::Tie { owner, prop, .. } => [(owner, Key::Prop(*prop))].into_iter().collect(),
                _ => SmallVec::new(),
            },
            Self::Goods { good, from, to, .. } => from.iter().chain(to).map(|end| (end, Key::Stock(*good))).collect(),
            Self::Move { thing, .. } | Self::Remove { thing } => [(thing, Key::Place)].into_iter().collect(),
            Self::Become { .. } | Self::Bequeath { .. } | Self::Goal { .. } | Self::Emit { .. } | Self::Talk { .. } => {
                SmallVec::new()
            }
        }
    }
}

/// What the heir has no room for, and what others have claimed, stays where it is.
#[inline(never)]
fn bequeath(facts: &impl Facts, from: ThingId, to: ThingId, changes: &mut Changes) {
    // An heir who is abroad must not keep anybody from dying.
    if to.is_none() || to == from || facts.afar(to).is_some() {
        return;
    } else if facts.afar(from).is_some() {
        // It is refused, like anything else that would cross a border.
        return changes.push(Change::Bequeath { from, to });
    } else if facts.location(to).is_none() || facts.has(from, to) {
        return;
    }
    let (heir, earlier) = (facts.rules().kind(facts.kind_of(to)), Need::of(changes));
    for good in (0..facts.rules().goods.len()).map(GoodId::at) {
        let need = |holder| earlier.iter().find(|need| (need.holder, need.good) == (holder, good));
        let (Some(left), Some(held)) = (facts.stock(from, good), facts.stock(to, good)) else { return };
        let spoken_for = facts.reserved(from, Reserve::Goods(good)) + need(from).map_or(0, |need| need.taken);
        let filled = held + facts.reserved(to, Reserve::Room(good)) + need(to).map_or(0, |need| need.given);
        let amount = left.saturating_sub(spoken_for).min(heir.capacity(good).saturating_sub(filled));
        changes.extend((amount > 0).then_some(Change::Goods { amount, good, from, to }));
    }
    changes.push(Change::Bequeath { from, to });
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
    #[inline(always)]
    pub fn of(changes: &[Change]) -> SmallVec<[Self; 4]> {
        let mut needs = SmallVec::new();
        if changes.iter().any(|change| matches!(change, Change::Goods { .. })) {
            Self::add_up(changes, &mut needs);
        }
        needs
    }

    fn add_up(changes: &[Change], needs: &mut SmallVec<[Self; 4]>) {
        if changes.len() > FEW_CHANGES {
            return Self::add_up_many(changes, needs);
        }
        Self::each_in(changes, |more| {
            match needs.iter_mut().find(|need| need.holder == more.holder && need.good == more.good) {
                Some(need) => need.absorb(more),
                None => needs.push(more),
            }
        });
    }

    #[cold]
    fn add_up_many(changes: &[Change], needs: &mut SmallVec<[Self; 4]>) {
        let mut positions = BTreeMap::new();
        Self::each_in(changes, |more| {
            let position = *positions.entry((more.holder, more.good)).or_insert(needs.len());
            match needs.get_mut(position) {
                Some(need) => need.absorb(more),
                None => needs.push(more),
            }
        });
    }

    /// What each change needs by itself.
    #[inline(always)]
    fn each_in(changes: &[Change], mut add: impl FnMut(Self)) {
        for change in changes {
            if let Change::Goods { amount, good, from, to } = *change {
                from.some().into_iter().for_each(|holder| add(Self { holder, good, taken: amount, given: 0 }));
                to.some().into_iter().for_each(|holder| add(Self { holder, good, taken: 0, given: amount }));
            }
        }
    }

    #[inline(always)]
    fn absorb(&mut self, more: Self) {
        // Sets within sets could overflow a sum. No holder has or takes this much, so it is refused all the same.
        let plus = |sum: u64, amount: u64| (sum + amount).min(LEDGER_MAX);
        (self.taken, self.given) = (plus(self.taken, more.taken), plus(self.given, more.given));
    }

    /// The free room that it needs.
    pub fn room(self) -> u64 {
        self.given.saturating_sub(self.taken)
    }
}
