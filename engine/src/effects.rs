//! The one place where things change by an effect, and so the one place that keeps the ledger.

use loci_lod::Blueprint;
use loci_rules::ledger::Account;
use loci_rules::state::Changed;
use loci_rules::{Change, Fact, Geography, Key, Ledger, Location, Need, Place, ThingId, Time};

use crate::things::Things;

/// What others have yet to hear of.
#[derive(Debug, Default)]
pub struct Aftermath {
    /// For those who perceive the thing.
    pub changed: Vec<Fact>,
    /// A thing and the place that it left, for those who had that place in view.
    pub vacated: Vec<(ThingId, Place)>,
    /// Claims that ended, for all who care.
    pub freed: Vec<Fact>,
    /// Things that were moved by an effect. If they are actors, their plans start from the wrong place.
    pub displaced: Vec<ThingId>,
    pub removed: Vec<ThingId>,
    pub noises: Vec<Noise>,
}

/// An interaction that can be heard, and what it changed.
#[derive(Clone, Debug)]
pub struct Noise {
    pub source: ThingId,
    pub at: Location,
    pub tiles: u32,
    pub changed: Vec<Fact>,
}

/// The changes must have passed `check_changes`. A thing that is moved to an area lands at `mover` if that is in it.
pub fn apply(
    world: &Blueprint,
    things: &mut Things,
    ledger: &mut Ledger,
    changes: &[Change],
    (time, mover): (Time, Location),
    aftermath: &mut Aftermath,
) {
    if changes.iter().any(|change| matches!(change, Change::Goods { .. })) {
        for Need { holder, good, taken, given } in Need::of(changes) {
            if let Some(state) = things.touch(holder, Changed::GOODS) {
                state.set_stock(good, state.stock(good) + given - taken);
                aftermath.changed.push(Fact::new(holder, Key::Stock(good)));
            }
        }
    }
    for change in changes {
        match *change {
            Change::Goods { amount, good, from, to } => {
                let [made, used] = [from, to].map(|end| if end.is_none() { amount } else { 0 });
                ledger.enter(good, Account { start: 0, made, used });
            }
            Change::Set { owner, prop, value } => {
                if let Some(spec) = world.rules.kind(world.atlas.kind_of(owner)).prop(prop)
                    && let Some(state) = things.touch(owner, Changed::prop(spec))
                {
                    state.write(spec, value, time);
                    aftermath.changed.push(Fact::new(owner, Key::Prop(prop)));
                }
            }
            Change::Move { thing, to } => relocate(world, things, thing, world.atlas.place_in(to, mover), aftermath),
            Change::Remove { .. } => {}
        }
    }
    // Last, so that what the same interaction takes out of a thing is not lost with it.
    for change in changes {
        if let Change::Remove { thing } = *change {
            remove(world, things, ledger, thing, aftermath);
        }
    }
}

fn relocate(world: &Blueprint, things: &mut Things, thing: ThingId, place: Place, aftermath: &mut Aftermath) {
    aftermath.vacated.push((thing, things.place(thing)));
    aftermath.changed.push(Fact::new(thing, Key::Place));
    aftermath.displaced.push(thing);
    things.set_place(world, thing, place);
}

fn remove(world: &Blueprint, things: &mut Things, ledger: &mut Ledger, thing: ThingId, aftermath: &mut Aftermath) {
    let (Some(state), Some(location)) = (things.state(thing), things.location(thing)) else { return };
    state.stocks().for_each(|(good, used)| ledger.enter(good, Account { used, ..Account::default() }));
    aftermath.vacated.push((thing, state.place));
    for held in things.contents(thing).to_vec() {
        relocate(world, things, held, Place::At(location), aftermath);
    }
    things.bury(world, thing);
    aftermath.removed.push(thing);
    clear_refs(world, things, |referent| referent == thing, &mut aftermath.changed);
}

/// Sets to `none` every ref to a thing that is gone.
pub fn clear_refs(world: &Blueprint, things: &mut Things, is_gone: impl Fn(ThingId) -> bool, changed: &mut Vec<Fact>) {
    let mut dangling = Vec::new();
    for (id, _) in things.entries() {
        let Some(state) = things.state(id) else { continue };
        let refs = world.rules.kind(world.atlas.kind_of(id)).props.iter().filter(|prop| prop.refers_to.is_some());
        dangling.extend(
            refs.filter(|prop| ThingId::from_value(state.read(prop).value).some().is_some_and(&is_gone))
                .map(|prop| (id, prop)),
        );
    }
    for (id, prop) in dangling {
        if let Some(state) = things.touch(id, Changed::prop(prop)) {
            state.write(prop, ThingId::NONE.to_value(), Time(0));
            changed.push(Fact::new(id, Key::Prop(prop.id)));
        }
    }
}
