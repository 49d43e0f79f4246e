//! The one place where things change by an effect, and so the one place that keeps the ledger.

use loci_genii::Request;
use loci_lod::Blueprint;
use loci_rules::attempt::check_changes;
use loci_rules::ledger::Account;
use loci_rules::state::Changed;
use loci_rules::{
    Bindings, Change, Changes, Effect, Fact, Facts, GoalId, Key, Ledger, Location, Need, Place, PropSpec, State,
    ThingId, Time,
};

use crate::events::Emission;
use crate::folding::touched_by;
use crate::news::{Bulletin, Letter};
use crate::past::Word;
use crate::things::Things;

/// The ref that says whose a thing is, and that `bequeath` passes on.
const OWNER: &str = "owner";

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
    /// Each as it was.
    pub removed: Vec<(ThingId, State)>,
    pub noises: Vec<Noise>,
    pub affairs: Vec<Affair>,
}

impl Aftermath {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
            && self.vacated.is_empty()
            && self.freed.is_empty()
            && self.removed.is_empty()
            && self.noises.is_empty()
            && self.affairs.is_empty()
    }
}

/// What takes the whole settlement to see to, and so waits for the end of the turn.
#[derive(Debug)]
pub enum Affair {
    Asks(ThingId, Request),
    /// With the thing as it was.
    Became(ThingId, State),
    Goal {
        actor: ThingId,
        goal: GoalId,
        posts: bool,
    },
    Emitted(Emission),
    Word(Word),
    /// This actor still wants help, and its helpers are to hear how things stand.
    Plea(ThingId),
    /// An interaction has changed a fact that this actor's goals may rest on. See [`loci_genii::Genius::note_work`].
    Work {
        concerns: ThingId,
        fact: Fact,
        undone: Option<u8>,
    },
    /// This actor's claims have gone to one who can be there sooner.
    Outbid(ThingId),
    /// An extra that was needed, and has no mind yet.
    Unfolded(ThingId),
}

/// Who changes things, where and when.
#[derive(Clone, Copy, Debug)]
pub struct Cause<'a> {
    /// `NONE` for the host.
    pub actor: ThingId,
    pub at: Location,
    pub time: Time,
    pub seed: u64,
    pub bulletin: &'a Bulletin,
}

/// An interaction that can be heard, and what it changed.
#[derive(Clone, Debug)]
pub struct Noise {
    pub source: ThingId,
    pub at: Location,
    pub tiles: u32,
    pub changed: Vec<Fact>,
}

/// The changes must have passed `check_changes`. A thing that is moved to an area lands at the cause if that is in it.
pub fn apply(
    world: &Blueprint,
    things: &mut Things,
    ledger: &mut Ledger,
    changes: &[Change],
    cause @ Cause { actor, at: mover, time, seed, .. }: Cause,
    aftermath: &mut Aftermath,
) {
    things.unfold_needed(world, touched_by(changes), (seed, time), aftermath);
    let first_affair = aftermath.affairs.len();
    if changes.iter().any(|change| matches!(change, Change::Goods { .. })) {
        for &Need { holder, good, taken, given } in &Need::of(changes) {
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
                if let Some(spec) = world.rules.kind(things.kind_of(world, owner)).prop(prop)
                    && let Some(state) = things.touch(owner, Changed::prop(spec))
                {
                    state.write(spec, value, time);
                } else {
                    things.send(world, Letter { sent: time, owner, prop, value, adds: false }, cause);
                }
                aftermath.changed.push(Fact::new(owner, Key::Prop(prop)));
            }
            Change::Add { owner, prop, amount } => {
                things.send(world, Letter { sent: time, owner, prop, value: amount, adds: true }, cause);
                aftermath.changed.push(Fact::new(owner, Key::Prop(prop)));
            }
            Change::Move { thing, to } => relocate(world, things, thing, world.atlas.place_in(to, mover), aftermath),
            Change::Bequeath { from, to } => bequeath(world, things, from, to, aftermath),
            Change::Goal { actor, goal, posts } => aftermath.affairs.push(Affair::Goal { actor, goal, posts }),
            Change::Emit(what) => aftermath.affairs.push(Affair::Emitted(Emission { what, actor, values: Vec::new() })),
            Change::Emitted { name, value_type, value } => {
                if let Some(Affair::Emitted(emission)) = aftermath.affairs.last_mut() {
                    emission.values.push((name, value_type, value));
                }
            }
            Change::Talk { one, other } => aftermath.affairs.push(Affair::Word(Word::Talk([one, other], 0))),
            Change::Remove { .. } | Change::Become { .. } => {}
        }
    }
    if !world.rules.notables.is_empty() {
        for nth in first_affair..aftermath.affairs.len() {
            if let Affair::Emitted(emission) = &aftermath.affairs[nth] {
                aftermath.affairs.extend(Word::of(world, things, emission, mover, time).map(Affair::Word));
            }
        }
    }
    // Last, so that what the same interaction takes out of a thing is not lost with it.
    for change in changes {
        match *change {
            Change::Remove { thing } => {
                remove(world, things, ledger, thing, aftermath);
                if world.publicity.tells_removals && !actor.is_none() {
                    things.outgoing.get_or_insert_default().removed.push(thing);
                }
            }
            Change::Become { thing, kind } => {
                let Some(old) = things.change_kind(world, thing, kind, (seed, time)) else { continue };
                let props = world
                    .rules
                    .kind(old.kind)
                    .props
                    .iter()
                    .chain(&world.rules.kind(kind).props)
                    .map(|spec| Key::Prop(spec.id));
                aftermath.changed.extend(props.chain([Key::Place]).map(|key| Fact::new(thing, key)));
                aftermath.affairs.push(Affair::Became(thing, old));
            }
            _ => {}
        }
    }
}

fn bequeath(world: &Blueprint, things: &mut Things, from: ThingId, to: ThingId, aftermath: &mut Aftermath) {
    if let Some(at) = things.location(to) {
        for held in things.contents(from).to_vec() {
            relocate(world, things, held, world.atlas.place_in(to, at), aftermath);
        }
    }
    let heir = things.kind_of(world, to);
    let is_owned = |prop: &PropSpec, referent| {
        referent == from
            && world.rules.prop(prop.id).name == OWNER
            && prop.refers_to.is_some_and(|kind| world.rules.is_a(heir, kind))
    };
    redirect_refs(world, things, is_owned, to, &mut aftermath.changed);
}

fn relocate(world: &Blueprint, things: &mut Things, thing: ThingId, place: Place, aftermath: &mut Aftermath) {
    aftermath.vacated.push((thing, things.place(thing)));
    aftermath.changed.push(Fact::new(thing, Key::Place));
    aftermath.displaced.push(thing);
    things.set_place(world, thing, place);
}

fn remove(world: &Blueprint, things: &mut Things, ledger: &mut Ledger, thing: ThingId, aftermath: &mut Aftermath) {
    let (Some(state), Some(location)) = (things.state(thing).cloned(), things.location(thing)) else { return };
    state.stocks().for_each(|(good, used)| ledger.enter(good, Account { used, ..Account::default() }));
    aftermath.vacated.push((thing, state.place));
    for held in things.contents(thing).to_vec() {
        relocate(world, things, held, Place::At(location), aftermath);
    }
    things.bury(world, thing);
    aftermath.removed.push((thing, state));
    clear_refs(world, things, |referent| referent == thing, &mut aftermath.changed);
}

/// Sets to `none` every ref to a thing that is gone.
pub fn clear_refs(world: &Blueprint, things: &mut Things, is_gone: impl Fn(ThingId) -> bool, changed: &mut Vec<Fact>) {
    redirect_refs(world, things, |_, referent| is_gone(referent), ThingId::NONE, changed);
}

fn redirect_refs(
    world: &Blueprint,
    things: &mut Things,
    matches: impl Fn(&PropSpec, ThingId) -> bool,
    to: ThingId,
    changed: &mut Vec<Fact>,
) {
    let mut dangling = Vec::new();
    for (id, _) in things.entries() {
        let Some(state) = things.state(id) else { continue };
        let refs = world.rules.kind(state.kind).props.iter().filter(|prop| prop.refers_to.is_some());
        dangling.extend(
            refs.filter(|prop| {
                ThingId::from_value(state.read(prop).value).some().is_some_and(|referent| matches(prop, referent))
            })
            .map(|prop| (id, prop)),
        );
    }
    for (id, prop) in dangling {
        if let Some(state) = things.touch(id, Changed::prop(prop)) {
            state.write(prop, to.to_value(), Time(0));
            changed.push(Fact::new(id, Key::Prop(prop.id)));
        }
    }
}

/// The changes of those effects that can apply here and now. The others are left out.
pub fn resolve_what_can_be(
    world: &Blueprint,
    ledger: &Ledger,
    facts: &impl Facts,
    effects: &[Effect],
    with: &Bindings,
    changes: &mut Changes,
) {
    changes.clear();
    for effect in effects {
        let before = changes.len();
        let checked = effect.resolve(facts, with, changes).and_then(|()| check_changes(facts, changes));
        if checked.and_then(|()| ledger.check(changes, world.atlas.settlements().len())).is_err() {
            changes.truncate(before);
        }
    }
}
