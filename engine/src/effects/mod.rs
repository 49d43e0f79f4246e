//! The one way in which things change, whether by a turn, a role, the game or a plot: [`validate`] the changes that
//! effects come to, [`apply`] them, and have the shard propagate the [`ChangeBuffer`]. Only this keeps the ledger.
//!
//! What an effect means is in `loci_rules`: its syntax, and the changes that it resolves to.

mod buffer;
mod gossip;

use loci_lod::Blueprint;
use loci_rules::attempt::check_changes;
use loci_rules::ledger::Account;
use loci_rules::state::Changed;
use loci_rules::{
    Bindings, Birth, Change, Changes, Effect, Fact, Facts, Geography, Key, KindId, Ledger, Location, Luck, Need,
    Obstacle, Place, PropSpec, ThingId, Time, ValueType, Void,
};

use crate::events::Emission;
use crate::state::{Context, Letter, Others, Outgoing, ShardState, Things};

pub use buffer::{ChangeBuffer, Deferred, Noise};
pub use gossip::{Gossip, Incident, notable_of};

/// The ref that says whose a thing is, and that `bequeath` passes on.
const OWNER: &str = "owner";

/// Who changes things, and where. The context says when.
#[derive(Clone, Copy)]
pub struct Cause<'a> {
    pub cx: Context<'a>,
    /// `NONE` for the host.
    pub actor: ThingId,
    pub at: Location,
    pub walkers: Others<'a>,
}

impl Cause<'_> {
    /// Where a thing is at that instant. Where a walk last landed depends on the detail, and this does not.
    fn place(&self, things: &Things, thing: ThingId) -> Place {
        self.walkers.moved_on(self.cx.world, things, (thing, things.place(thing)), self.cx.now)
    }

    fn location(&self, things: &Things, thing: ThingId) -> Option<Location> {
        self.walkers.location(self.cx.world, things, thing, self.cx.now)
    }
}

/// All that changes can touch.
pub struct Subject<'a> {
    pub things: &'a mut Things,
    pub ledger: &'a mut Ledger,
    pub outgoing: &'a mut Option<Box<Outgoing>>,
}

impl<'a> From<&'a mut ShardState> for Subject<'a> {
    #[inline]
    fn from(ShardState { things, ledger, outgoing, .. }: &'a mut ShardState) -> Self {
        Self { things, ledger, outgoing }
    }
}

/// Whether changes can be made, and entered in a settlement's ledger.
pub fn validate(world: &Blueprint, facts: &impl Facts, ledger: &Ledger, changes: &[Change]) -> Result<(), Obstacle> {
    check_changes(facts, changes).and_then(|()| fits_ledger(world, ledger, changes))
}

/// The half of [`validate`] that is left once an [`Attempt`](loci_rules::Attempt) has been checked.
#[inline]
pub fn fits_ledger(world: &Blueprint, ledger: &Ledger, changes: &[Change]) -> Result<(), Obstacle> {
    ledger.check(changes, world.atlas.settlements().len())
}

/// The changes must be valid. A thing that is moved to an area lands at the cause if that is in it.
pub fn apply(
    Subject { things, ledger, outgoing }: Subject,
    changes: &[Change],
    cause: Cause,
    buffer: &mut ChangeBuffer,
) {
    let Cause { cx: cx @ Context { world, seed, now: time, .. }, actor, at: mover, .. } = cause;
    unfold_needed(cx, things, touched_by(changes), buffer);
    let first_deferred = buffer.deferred.len();
    if changes.iter().any(|change| matches!(change, Change::Goods { .. } | Change::Spawn(_))) {
        Change::births(changes).for_each(|birth| bear(&cause, things, birth, buffer));
        for &Need { holder, good, taken, given } in &Need::of(changes) {
            if let Some(state) = things.touch(world, holder, Changed::GOODS) {
                state.set_stock(good, state.stock(good) + given - taken);
                buffer.changed.push(Fact::new(holder, Key::Stock(good)));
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
                if !things.set_prop(world, owner, prop, value, time) && things.is_abroad(owner) {
                    outgoing
                        .get_or_insert_default()
                        .send(cx, Letter { sent: time, owner, prop, toward: None, value, adds: false });
                }
                buffer.changed.push(Fact::new(owner, Key::Prop(prop)));
            }
            Change::Add { owner, prop, amount } => {
                if things.is_abroad(owner) {
                    outgoing
                        .get_or_insert_default()
                        .send(cx, Letter { sent: time, owner, prop, toward: None, value: amount, adds: true });
                }
                buffer.changed.push(Fact::new(owner, Key::Prop(prop)));
            }
            Change::Tie { owner, prop, other, value, adds } => {
                if things.is_abroad(owner) {
                    let letter = Letter { sent: time, owner, prop, toward: Some(other), value, adds };
                    outgoing.get_or_insert_default().send(cx, letter);
                } else {
                    things.set_tie(world, (owner, prop, other), value, time);
                }
                buffer.changed.push(Fact::new(owner, Key::Prop(prop)));
            }
            Change::Move { thing, to } => relocate(&cause, things, thing, world.atlas.place_in(to, mover), buffer),
            Change::Bequeath { from, to } => bequeath(&cause, things, from, to, buffer),
            Change::Goal { actor, goal, posts } => buffer.deferred.push(Deferred::Goal { actor, goal, posts }),
            Change::Emit(what) => buffer.deferred.push(Deferred::Emitted(Emission { what, actor, values: Vec::new() })),
            Change::Emitted { name, value_type, value } => {
                if let Some(Deferred::Emitted(emission)) = buffer.deferred.last_mut() {
                    emission.values.push((name, value_type, value));
                }
            }
            Change::Talk { one, other } => buffer.deferred.push(Deferred::Gossip(Gossip::Talk([one, other], 0))),
            Change::Spawn(_) | Change::Remove { .. } | Change::Become { .. } => {}
        }
    }
    if !world.rules.notables.is_empty() {
        for nth in first_deferred..buffer.deferred.len() {
            if let Deferred::Emitted(emission) = &buffer.deferred[nth] {
                buffer.deferred.extend(Gossip::of(&cause, things, emission).map(Deferred::Gossip));
            }
        }
    }
    // Last, so that what the same interaction takes out of a thing is not lost with it.
    for change in changes {
        match *change {
            Change::Remove { thing } => {
                remove(&cause, things, ledger, thing, buffer);
                if world.publicity.tells_removals && !actor.is_none() {
                    outgoing.get_or_insert_default().removed.push(thing);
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
                buffer.changed.extend(props.chain([Key::Place]).map(|key| Fact::new(thing, key)));
                buffer.deferred.push(Deferred::Became(thing, old));
            }
            _ => {}
        }
    }
}

#[inline(never)]
fn bear(
    cause: &Cause,
    things: &mut Things,
    Birth { thing, kind, holder, beside, .. }: Birth,
    buffer: &mut ChangeBuffer,
) {
    let Context { world, seed, now, .. } = cause.cx;
    let place = match beside && !world.atlas.is_area(holder) {
        true => Place::At(cause.location(things, holder).unwrap_or(cause.at)),
        false => world.atlas.place_in(holder, cause.at),
    };
    let id = things.spawn(world, kind, place, (seed, now));
    debug_assert_eq!(id, thing, "it was resolved against other facts than the truth");
    buffer.changed.push(Fact::new(id, Key::Place));
    buffer.deferred.push(Deferred::Spawned(id, kind));
}

fn bequeath(cause: &Cause, things: &mut Things, from: ThingId, to: ThingId, buffer: &mut ChangeBuffer) {
    let world = cause.cx.world;
    if let Some(at) = things.location(to) {
        for held in things.contents(from).to_vec() {
            relocate(cause, things, held, world.atlas.place_in(to, at), buffer);
        }
    }
    let heir = things.kind_of(world, to);
    pass_ownership(cause.cx, things, from, (to, heir), buffer);
}

/// Gives an heir of some kind all that `from` owns among these things, and that such a kind may own.
pub fn pass_ownership(
    cx @ Context { world, .. }: Context,
    things: &mut Things,
    from: ThingId,
    (to, heir): (ThingId, KindId),
    buffer: &mut ChangeBuffer,
) {
    let is_owned = |prop: &PropSpec| {
        world.rules.prop(prop.id).name == OWNER && prop.refers_to.is_some_and(|kind| world.rules.is_a(heir, kind))
    };
    redirect_refs(cx, things, is_owned, (&[from], to), buffer);
}

fn relocate(cause: &Cause, things: &mut Things, thing: ThingId, place: Place, buffer: &mut ChangeBuffer) {
    buffer.vacated.push((thing, cause.place(things, thing)));
    buffer.changed.push(Fact::new(thing, Key::Place));
    buffer.displaced.push(thing);
    things.set_place(cause.cx.world, thing, place);
}

fn remove(cause: &Cause, things: &mut Things, ledger: &mut Ledger, thing: ThingId, buffer: &mut ChangeBuffer) {
    let world = cause.cx.world;
    let (Some(mut state), Some(location)) = (things.state(thing).cloned(), cause.location(things, thing)) else {
        return;
    };
    state.place = cause.place(things, thing);
    state.stocks().for_each(|(good, used)| ledger.enter(good, Account { used, ..Account::default() }));
    buffer.vacated.push((thing, state.place));
    for held in things.contents(thing).to_vec() {
        relocate(cause, things, held, Place::At(location), buffer);
    }
    things.bury(world, thing);
    buffer.removed.push((thing, state));
    clear_refs(cause.cx, things, &[thing], buffer);
}

/// Sets to `none` every ref to the things that are `gone`, which are sorted, and cuts every tie toward them.
pub fn clear_refs(cx: Context, things: &mut Things, gone: &[ThingId], buffer: &mut ChangeBuffer) {
    things.cut_ties(gone, &mut buffer.changed);
    redirect_refs(cx, things, |_| true, (gone, ThingId::NONE), buffer);
}

/// A folded thing has nowhere to keep another ref, so it comes back.
fn redirect_refs(
    cx @ Context { world, .. }: Context,
    things: &mut Things,
    counts: impl Fn(&PropSpec) -> bool,
    (from, to): (&[ThingId], ThingId),
    buffer: &mut ChangeBuffer,
) {
    let mut dangling = Vec::new();
    for id in things.may_refer_to(world, from) {
        let refs =
            things.refs_of(world, id).filter(|(prop, referent)| from.binary_search(referent).is_ok() && counts(prop));
        dangling.extend(refs.map(|(prop, _)| (id, prop)));
    }
    unfold_needed(cx, things, dangling.iter().map(|&(id, _)| id), buffer);
    for (id, prop) in dangling {
        if let Some(state) = things.touch(world, id, Changed::prop(prop)) {
            state.write(prop, to.to_value(), Time(0));
            buffer.changed.push(Fact::new(id, Key::Prop(prop.id)));
        }
    }
}

/// The changes of those effects that can apply here and now. The others are left out, and it gives the first one's cause.
#[must_use]
pub fn resolve_what_can_be(
    Context { world, seed, now, .. }: Context,
    ledger: &Ledger,
    facts: &impl Facts,
    effects: &[Effect],
    with: &Bindings,
    changes: &mut Changes,
) -> Option<Obstacle> {
    changes.clear();
    let (luck, mut left_out) = (&mut Luck::at(seed, now, with), None);
    for effect in effects {
        let before = changes.len();
        let resolved = effect.resolve(facts, with, luck, changes);
        if let Err(obstacle) = resolved.and_then(|()| validate(world, facts, ledger, changes)) {
            // An effect on a ref that may be `none` is the way to say "if there is one".
            let is_meant = matches!(obstacle, Obstacle::NoValue(Void::RefIsNone(..)));
            left_out = left_out.or(luck.left_out()).or((!is_meant).then(|| obstacle.without_newborn(facts, changes)));
            changes.truncate(before);
        }
    }
    left_out.or(luck.left_out())
}

/// The changes of the game or a plot, which are applied one at a time: each by itself, or an event with its values.
/// As in [`apply`], what removes or transforms a thing comes last.
pub fn one_by_one(changes: &mut [Change]) -> impl Iterator<Item = &[Change]> {
    changes.sort_by_key(|change| matches!(change, Change::Remove { .. } | Change::Become { .. }));
    changes.chunk_by(|_, next| matches!(next, Change::Emitted { .. }))
}

/// The things among the values of what is emitted.
pub fn things_emitted(changes: &[Change]) -> impl Iterator<Item = ThingId> {
    changes.iter().filter_map(|change| match *change {
        Change::Emitted { value_type: ValueType::Thing, value, .. } => ThingId::from_value(value).some(),
        _ => None,
    })
}

/// The things that changes are made to, and some `NONE`s.
pub fn touched_by(changes: &[Change]) -> impl Iterator<Item = ThingId> {
    changes.iter().flat_map(|change| match *change {
        Change::Goods { from, to, .. } | Change::Bequeath { from, to } | Change::Move { thing: from, to } => [from, to],
        Change::Talk { one, other } | Change::Tie { owner: one, other, .. } => [one, other],
        Change::Spawn(birth) => [birth.holder, ThingId::NONE],
        Change::Set { owner: thing, .. }
        | Change::Add { owner: thing, .. }
        | Change::Goal { actor: thing, .. }
        | Change::Remove { thing }
        | Change::Become { thing, .. } => [thing, ThingId::NONE],
        Change::Emit(_) | Change::Emitted { .. } => [ThingId::NONE; 2],
    })
}

/// What is needed comes back where it was, so that folding changes nothing that gets done.
#[inline]
pub fn unfold_needed(
    Context { world, seed, now, .. }: Context,
    things: &mut Things,
    needed: impl IntoIterator<Item = ThingId>,
    buffer: &mut ChangeBuffer,
) {
    if things.folded.is_empty() {
        return;
    }
    for id in needed {
        if things.unfold(world, id, None, (seed, now)) && world.atlas.is_actor(id) {
            buffer.deferred.push(Deferred::Unfolded(id));
        }
    }
}
