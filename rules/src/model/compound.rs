//! The effects that hold others, spawn, or name what is spawned. They are rare, so they are compiled once for all facts.

use std::collections::BTreeMap;

use super::effect::FEW_CHANGES;
use super::implied::check_changes;
use super::newborn::{Birth, WithNewborn};
use super::ties::tie_between;
use super::void::why_void;
use crate::base::number;
use crate::{Bindings, Change, Changes, Dice, Effect, Expr, Facts, KindId, Obstacle, PropId, ThingId, Time, Void};

/// How many changes one list of effects may come to, and how many members one effect's inner sets may go through in
/// vain. Only sets within sets come near it.
pub const CHANGES_MAX: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Compound {
    Spawn {
        kind: KindId,
        holder: Expr,
        beside: bool,
        tag: u32,
    },
    /// Like [`Effect::Set`], for the number that `owner` has toward `other`.
    Tie {
        owner: Expr,
        prop: PropId,
        other: Expr,
        value: Expr,
        relative: bool,
    },
    /// With `by_chance`, the test is a number from 0 to 1.
    If {
        test: Expr,
        by_chance: bool,
        then: Vec<Effect>,
        otherwise: Vec<Effect>,
    },
    /// `members` is the count of their set.
    Each {
        members: Expr,
        then: Vec<Effect>,
    },
    /// A plain effect that names what an earlier one spawns.
    OfNewborn(Effect),
}

/// What decides an `if chance(…)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Luck {
    /// Neither side is counted on, as in checking and planning.
    Unknown,
    /// Each goes this way, if it can.
    Hoped(bool),
    /// With what stood in the way of the first pick that could not apply.
    Dice(Dice, Option<Obstacle>),
}

impl Luck {
    /// For effects that come once at an instant to these participants.
    pub fn at(seed: u64, now: Time, with: &Bindings) -> Self {
        Self::Dice(with.mixed_into(Dice(seed).with(now.0 as u64)), None)
    }

    pub fn left_out(self) -> Option<Obstacle> {
        if let Self::Dice(_, left_out) = self { left_out } else { None }
    }

    fn roll(&mut self, chance: f64) -> Option<bool> {
        match self {
            Self::Unknown => None,
            Self::Hoped(hoped) => Some(chance >= 1.0 || *hoped && chance > 0.0),
            Self::Dice(dice, _) => {
                *dice = dice.with(1);
                Some(dice.fraction() < chance)
            }
        }
    }
}

/// A prop's owner, the prop, and for a tie the thing that it is toward, or else `NONE`.
type Written = (ThingId, PropId, ThingId);

/// What is kept track of while one effect, with all that are in it, is resolved.
#[derive(Default)]
struct Progress {
    /// Where each number is last written, among the first `indexed` changes.
    latest: BTreeMap<Written, usize>,
    indexed: usize,
    /// How many sets are being gone through.
    depth: usize,
    /// The members of inner sets that have changed nothing, and the changes that have been taken back.
    in_vain: usize,
}

impl Progress {
    /// A few of the changes, with the last that writes this number if there is one.
    fn pending<'c>(&mut self, changes: &'c [Change], written: Written) -> &'c [Change] {
        if changes.len() <= FEW_CHANGES {
            return changes;
        }
        for (position, change) in changes.iter().enumerate().skip(self.indexed) {
            let key = match *change {
                Change::Set { owner, prop, .. } => (owner, prop, ThingId::NONE),
                Change::Tie { owner, prop, other, .. } => (owner, prop, other),
                _ => continue,
            };
            self.latest.insert(key, position);
        }
        self.indexed = changes.len();
        &changes[self.latest.get(&written).map_or(0..0, |&position| position..position + 1)]
    }

    /// Gives up all but so many changes.
    fn take_back(&mut self, changes: &mut Changes, kept: usize) {
        self.in_vain += changes.len() - kept;
        changes.truncate(kept);
        if self.indexed > kept {
            self.latest.clear();
            self.indexed = 0;
        }
    }
}

impl Compound {
    #[inline(never)]
    pub(super) fn resolve(
        &self,
        facts: &dyn Facts,
        with: &Bindings,
        luck: &mut Luck,
        changes: &mut Changes,
    ) -> Result<(), Obstacle> {
        let facts = &mut WithNewborn::of(facts, changes);
        let resolved = self.resolve_among(facts, with, luck, changes, &mut Progress::default());
        resolved.map_err(|obstacle| facts.without_their_names(obstacle))
    }

    fn resolve_among(
        &self,
        facts: &mut WithNewborn,
        with: &Bindings,
        luck: &mut Luck,
        changes: &mut Changes,
        progress: &mut Progress,
    ) -> Result<(), Obstacle> {
        let thing = |expr: &Expr| expr.thing(facts, with).some().ok_or_else(|| why_void(expr, facts, with));
        match self {
            &Self::Spawn { kind, ref holder, beside, tag } => {
                let birth = Birth { thing: ThingId::NONE, kind, holder: thing(holder)?, beside, tag };
                changes.push(Change::Spawn(facts.expect(birth)?));
            }
            &Self::Tie { ref owner, prop, ref other, value: ref expr, relative } => {
                let (pair, value) = ([thing(owner)?, thing(other)?], expr.value(facts, with));
                if !value.is_finite() {
                    return Err(why_void(expr, facts, with));
                }
                let earlier = progress.pending(changes, (pair[0], prop, pair[1]));
                let change = tie(facts, (pair, prop), (value, relative), earlier)?;
                changes.push(change);
            }
            Self::If { test, by_chance: false, then, otherwise } => {
                let side = if test.holds(facts, with) { then } else { otherwise };
                resolve_all(side, facts, with, luck, changes, progress)?;
            }
            Self::If { test, then, otherwise, .. } => {
                let Some(is_lucky) = luck.roll(test.value(facts, with)) else { return Ok(()) };
                // Nobody could have checked for it beforehand, so it cannot make the rest fail.
                let before = changes.len();
                let resolved =
                    resolve_all(if is_lucky { then } else { otherwise }, facts, with, luck, changes, progress);
                if let Err(obstacle) = resolved.and_then(|()| check_changes(facts, changes)) {
                    if let Luck::Dice(_, left_out @ None) = luck {
                        *left_out = Some(facts.without_their_names(obstacle));
                    }
                    progress.take_back(changes, before);
                    facts.keep_to(changes);
                }
            }
            Self::Each { members, then } => {
                let Some(set) = members.set() else { return Ok(()) };
                let is_inner = progress.depth > 0;
                progress.depth += 1;
                let resolved = set.members(facts, with).into_iter().try_for_each(|member| {
                    let before = changes.len();
                    resolve_all(then, facts, &with.and(set.slot, member), luck, changes, progress)?;
                    progress.in_vain += usize::from(is_inner && changes.len() == before);
                    if changes.len() > CHANGES_MAX {
                        Err(Obstacle::TooManyChanges)
                    } else if is_inner && progress.in_vain > CHANGES_MAX {
                        Err(Obstacle::TooManyInVain)
                    } else {
                        Ok(())
                    }
                });
                progress.depth -= 1;
                resolved?;
            }
            Self::OfNewborn(effect) => effect.resolve(facts, with, luck, changes)?,
        }
        Ok(())
    }

    /// Those that it evaluates itself.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Spawn { holder: expr, .. } | Self::If { test: expr, .. } | Self::Each { members: expr, .. } => {
                vec![expr]
            }
            Self::Tie { owner, other, value, .. } => vec![owner, other, value],
            Self::OfNewborn(_) => Vec::new(),
        }
    }

    /// The effects that are directly in it.
    pub fn inner(&self) -> impl Iterator<Item = &Effect> {
        let [first, second]: [&[Effect]; 2] = match self {
            Self::Spawn { .. } | Self::Tie { .. } => [&[], &[]],
            Self::If { then, otherwise, .. } => [then, otherwise],
            Self::Each { then, .. } => [then, &[]],
            Self::OfNewborn(effect) => [std::slice::from_ref(effect), &[]],
        };
        first.iter().chain(second)
    }
}

fn resolve_all(
    effects: &[Effect],
    facts: &mut WithNewborn,
    with: &Bindings,
    luck: &mut Luck,
    changes: &mut Changes,
    progress: &mut Progress,
) -> Result<(), Obstacle> {
    effects.iter().try_for_each(|effect| match effect {
        Effect::Compound(compound) => compound.resolve_among(facts, with, luck, changes, progress),
        // It would search all the changes for an earlier addition.
        Effect::Set { owner, prop, relative: true, .. } if changes.len() > FEW_CHANGES => {
            let written = (owner.thing(facts, with), *prop, ThingId::NONE);
            let mut few = Changes::from_slice(progress.pending(changes, written));
            effect.resolve(facts, with, luck, &mut few)?;
            changes.extend(few.pop());
            Ok(())
        }
        plain => plain.resolve(facts, with, luck, changes),
    })
}

fn tie(
    facts: &WithNewborn,
    ([owner, other], prop): ([ThingId; 2], PropId),
    (mut value, relative): (f64, bool),
    earlier: &[Change],
) -> Result<Change, Obstacle> {
    let old = tie_between(facts, owner, prop, other).at(facts.now());
    if old.is_nan() {
        return Err(Void::of_prop(facts, owner, prop));
    }
    let adds = relative && facts.afar(owner).is_some();
    if relative && !adds {
        let pending = earlier.iter().rev().find_map(|change| match *change {
            Change::Tie { owner: o, prop: p, other: t, value, .. } if (o, p, t) == (owner, prop, other) => Some(value),
            _ => None,
        });
        value = number::sum(value, pending.unwrap_or(old));
    }
    let change = Change::Tie { owner, prop, other, value: number::tidy(value), adds };
    value.is_finite().then_some(change).ok_or(Obstacle::NoValue(Void::TooLarge))
}
