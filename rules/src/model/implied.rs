//! The conditions that changes imply, whatever the rule that they come from states.

use super::facts::NESTING_MAX;
use super::newborn::WithNewborn;
use crate::{Change, Facts, Need, Obstacle, Place, Reserve, ThingId};

/// The goods are there, the room is free, and what moves may move.
#[inline]
pub fn check_changes(facts: &impl Facts, changes: &[Change]) -> Result<(), Obstacle> {
    check_each(facts, changes, false)
}

#[cold]
fn check_with_newborn(facts: &dyn Facts, changes: &[Change]) -> Result<(), Obstacle> {
    let facts = WithNewborn::of(facts, changes);
    check_each(&facts, changes, true).map_err(|obstacle| facts.without_their_names(obstacle))
}

fn check_each(facts: &impl Facts, changes: &[Change], knows_newborn: bool) -> Result<(), Obstacle> {
    let (geography, repertoire) = (facts.geography(), &facts.rules().repertoire);
    let present = |thing| match facts.place(thing) {
        Place::Gone => Err(Obstacle::Gone(thing)),
        Place::Unknown => Err(Obstacle::Missing(thing)),
        Place::At(_) | Place::In(_) => Ok(()),
    };
    let mut moves_goods = false;
    for (position, change) in changes.iter().enumerate() {
        check_border(facts, change)?;
        let (thing, to) = match *change {
            Change::Move { thing, to } => (thing, Some(to)),
            Change::Spawn(_) if !knows_newborn => return check_with_newborn(facts, changes),
            Change::Spawn(birth) => {
                present(birth.holder)?;
                if !birth.beside && ends_inside(facts, &changes[..position], birth.holder, birth.thing) {
                    return Err(Obstacle::Immovable(birth.holder));
                }
                continue;
            }
            Change::Remove { thing } if repertoire.shields(facts, thing, None) => {
                return Err(Obstacle::Essential(thing));
            }
            Change::Become { thing, kind } if repertoire.shields(facts, thing, Some(kind)) => {
                return Err(Obstacle::Essential(thing));
            }
            Change::Remove { thing } => (thing, None),
            Change::Become { thing, .. } if geography.is_area(thing) => return Err(Obstacle::Immovable(thing)),
            Change::Become { thing, .. } | Change::Goal { actor: thing, .. } => {
                present(thing)?;
                continue;
            }
            _ => {
                moves_goods |= matches!(change, Change::Goods { .. });
                continue;
            }
        };
        present(thing)?;
        to.map_or(Ok(()), present)?;
        if geography.is_area(thing) || to.is_some_and(|to| ends_inside(facts, &changes[..position], to, thing)) {
            return Err(Obstacle::Immovable(thing));
        }
        if facts.reserved(thing, Reserve::Whole) > 0 {
            return Err(Obstacle::Claimed(thing));
        }
    }
    if !moves_goods {
        return Ok(());
    }
    for &need in &Need::of(changes) {
        let Need { holder, good, .. } = need;
        let stock = facts.stock(holder, good).ok_or(Obstacle::Missing(holder))?;
        if need.taken > 0 && stock < need.taken + facts.reserved(holder, Reserve::Goods(good)) {
            return Err(Obstacle::Lacks { holder, good, amount: need.taken });
        }
        let capacity = facts.rules().kind(facts.kind_of(holder)).capacity(good);
        if need.room() > 0 && stock + need.room() + facts.reserved(holder, Reserve::Room(good)) > capacity {
            return Err(Obstacle::NoRoom { holder, good, amount: need.room() });
        }
    }
    Ok(())
}

/// Of all changes, only a prop's can be made in another settlement.
#[inline]
fn check_border(facts: &impl Facts, change: &Change) -> Result<(), Obstacle> {
    let ends = match *change {
        Change::Goods { from, to, .. } | Change::Bequeath { from, to } | Change::Move { thing: from, to } => [from, to],
        Change::Remove { thing } | Change::Become { thing, .. } | Change::Goal { actor: thing, .. } => {
            [thing, ThingId::NONE]
        }
        Change::Spawn(birth) => [birth.holder, ThingId::NONE],
        // Those who are apart merely have nothing to say.
        Change::Talk { .. } => return Ok(()),
        Change::Set { .. } | Change::Add { .. } | Change::Tie { .. } | Change::Emit(_) | Change::Emitted { .. } => {
            return Ok(());
        }
    };
    let afar = |end: ThingId| facts.afar(end.some()?);
    let Some(here) = ends.into_iter().find_map(afar).map(|afar| afar.here) else { return Ok(()) };
    let settlement = |end| afar(end).map_or(here, |afar| afar.there.unwrap_or(ThingId::NONE.home()));
    let ends = if ends[0].is_none() { [ends[1], ends[0]] } else { ends };
    Err(Obstacle::Apart(ends, ends.map(settlement)))
}

/// Whether `inner` is `outer` or lies in it once the `earlier` moves are made, or lies too deep to take more.
fn ends_inside(facts: &impl Facts, earlier: &[Change], mut inner: ThingId, outer: ThingId) -> bool {
    for _ in 0..NESTING_MAX {
        if inner == outer {
            return true;
        }
        let moved = earlier.iter().rev().find_map(|change| match *change {
            Change::Move { thing, to } if thing == inner => Some(Place::In(to)),
            _ => None,
        });
        let Place::In(holder) = moved.unwrap_or_else(|| facts.place(inner)) else { return false };
        inner = holder;
    }
    true
}
