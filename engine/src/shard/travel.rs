//! Setting out on a road, and arriving.

use loci_genii::beliefs::census;
use loci_genii::{Act, Message};
use loci_lod::Blueprint;
use loci_rules::attempt::shut_in;
use loci_rules::{Duration, Fact, Key, Location, Place, ThingId, Time};

use super::Shard;
use super::catch_up::Depth;
use crate::access::{Bystander, ShardMut};
use crate::detail::folding;
use crate::effects::{ChangeBuffer, Deferred, clear_refs};
use crate::events::EventKind;
use crate::executor::Workspace;
use crate::lifecycle;
use crate::propagation::propagate;
use crate::social::roles::parties;
use crate::state::{Actor, Context, Notice, Party, PartyMut, ShardState, Stamp, Traveller};

impl Shard {
    pub(super) fn depart(&mut self, cx: Context, id: ThingId, road: (Location, Duration), buffer: &mut ChangeBuffer) {
        let Some(from) = self.state.things.location(id) else { return };
        let companions = if cx.world.rules.has_parties { self.muster(cx, id, buffer) } else { Vec::new() };
        for id in [id].into_iter().chain(companions) {
            self.set_out(cx, id, (from, road), buffer);
        }
    }

    /// Those of a leader's party who take the road with it, with their roles packed.
    fn muster(&mut self, cx: Context, leader: ThingId, buffer: &mut ChangeBuffer) -> Vec<ThingId> {
        let road = self.actors.get(leader).and_then(|actor| match actor.cursor.op()?.act {
            Act::Cross { passage, .. } => Some(passage),
            _ => None,
        });
        // What they have done by now must not be lost with their plans. Those in step have only walked.
        let work = &mut Workspace::default();
        for member in parties::companions(&self.open(cx, buffer), leader, |_| true) {
            let position = self.actors.position(member).filter(|_| self.state.eyes.files.leader_of(member).is_none());
            position.into_iter().for_each(|position| _ = self.turn(cx, position, work).land());
            self.open(cx, &mut work.buffer).tell(member, Message::Think);
            propagate(&mut self.open(cx, &mut work.buffer), member);
        }
        let (home, shard) = (self.state.id, &mut self.open(cx, buffer));
        let may_go = |member| {
            let truth = &shard.truth(member);
            road.is_none_or(|road| cx.world.is_open(truth, member, home, road)) && shut_in(truth, member).is_none()
        };
        let companions = parties::companions(shard, leader, may_go);
        parties::pack(shard, &[&[leader], &companions[..]].concat());
        companions
    }

    fn set_out(
        &mut self,
        cx @ Context { world, now, .. }: Context,
        id: ThingId,
        (from, (to, takes)): (Location, (Location, Duration)),
        buffer: &mut ChangeBuffer,
    ) {
        if self.state.things.state(id).is_none() {
            return;
        }
        let mut party = send_off(&mut self.open(cx, buffer), id, to);
        party.things.set_place(world, id, Place::At(to));
        let stamp = self.roads.stamp(self.state.id, now + takes);
        self.roads.outbox.push(Traveller { id, stamp, departed: now, from, to, party });
        let [from, to] = [from, to].map(|end| world.atlas.area_at(end));
        self.log.emit(now, || EventKind::Departed { actor: id, from, to });
    }

    pub fn welcome(&mut self, cx: Context, Traveller { id, to, party, .. }: Traveller, work: &mut Workspace) {
        if party.actors.get(id).is_some() {
            self.log.emit(cx.now, || EventKind::Arrived { actor: id, area: cx.world.atlas.area_at(to) });
        }
        self.admit(cx, party, work);
    }

    pub fn admit(&mut self, cx @ Context { world, now, .. }: Context, mut party: Party, work: &mut Workspace) {
        let home = self.state.id;
        if party.by_ref().keeps_awake(world, home) {
            self.catch_up(cx, Depth::Awake, work);
        }
        folding::unfold_for(&mut self.open(cx, &mut work.buffer), &party.things);
        if self.rest.fold_at == Time::NEVER {
            self.rest.put_off_folding(cx, home);
        }
        let refs = party.things.visitors().iter().flat_map(|&id| party.things.refs_of(world, id)).map(|(_, it)| it);
        let mut gone: Vec<_> = refs
            .chain(party.things.tied_to())
            .filter(|&referent| self.state.things.place(referent) == Place::Gone)
            .collect();
        gone.sort_unstable();
        clear_refs(cx, &mut party.things, &gone, &mut work.buffer);
        work.buffer.changed.extend(party.things.visitors().iter().map(|&id| Fact::new(id, Key::Place)));
        // Those who watch for any of a kind cannot have been watching these.
        work.buffer.freed.push(census(home));
        for (id, thing) in party.things.entries() {
            self.state.specialists.review_site(&world.rules, id, Some(thing.state.kind), now);
            self.state.trails.end(id);
        }
        for id in self.present_mut().absorb(world, party) {
            let Some(position) = self.actors.position(id) else { continue };
            self.state.specialists.review_actor(&world.rules, id, now);
            self.actors[position].mind.tell(Message::Reconsider, now);
            parties::unpack(&mut self.open(cx, &mut work.buffer), id);
            self.turn(cx, position, work).look_around();
            self.register_watches(position);
            self.actors[position].asleep = self.state.dormant.filter(|_| id.home() == home).map(|_| now);
            self.agenda.nudge(&mut self.actors[position], now);
        }
        self.change(cx, work, |_| ());
    }

    /// Drops the last traces of spawned things, which are sorted, here and on the way here. Their own settlement's minds
    /// let go of them by themselves, if they were removed there.
    pub fn forget(&mut self, world: &Blueprint, gone: &[ThingId]) {
        let vanished = |thing| gone.binary_search(&thing).is_ok();
        let is_news = gone.iter().any(|&thing| !self.state.things.has_vanished(thing));
        let travellers = self.roads.inbox.values_mut().map(|it| (&mut it.party.things, &mut it.party.actors, true));
        for (things, actors, is_news) in travellers.chain([(&mut self.state.things, &mut self.actors, is_news)]) {
            gone.iter().for_each(|&thing| things.forget(thing));
            actors.iter_mut().take_while(|_| is_news).for_each(|actor| actor.mind.forget(world, vanished));
        }
        gone.iter().for_each(|&thing| self.state.trails.end(thing));
        if is_news {
            self.state.specialists.watches.forget(vanished);
        }
    }

    /// Ends or changes the minds of those in a party on the road who have just been removed, or have become something
    /// else. A traveller has no claims or company, and is on no roster, so there is no more to see to.
    pub fn see_to_minds_on_road(
        &mut self,
        Context { world, seed, now, .. }: Context,
        stamp: Stamp,
        buffer: &ChangeBuffer,
    ) {
        let Some(Traveller { party, to, .. }) = self.roads.inbox.get_mut(&stamp).map(Box::as_mut) else { return };
        let changed = buffer
            .deferred
            .iter()
            .filter_map(|it| if let Deferred::Became(id, was) = it { Some((id, was)) } else { None });
        for (&id, was) in changed.chain(buffer.removed.iter().map(|(id, was)| (id, was))) {
            let kind = party.things.state(id).map(|state| state.kind);
            kind.into_iter().for_each(|kind| self.log.emit(now, || EventKind::Became(id, kind)));
            let calling = kind.and_then(|kind| Some((kind, world.persona_of(id, kind)?)));
            let stops_thinking =
                calling.is_none_or(|(kind, _)| world.rules.kind(kind).player && !world.rules.kind(was.kind).player);
            if stops_thinking && let Some(mut actor) = party.actors.remove(id) {
                for report in actor.mind.abandon().0 {
                    self.log.record(now, id, was.kind, &report, |site| self.state.stage(world, *to, site));
                }
                actor.mind.status().roles().for_each(|held| self.log.emit(now, || EventKind::RoleLeft(id, held)));
                party.pasts.remove(&id);
            }
            match (calling, party.actors.get_mut(id)) {
                (None, _) => {}
                (Some((kind, persona)), Some(actor)) => actor.mind.change_persona(world, kind, persona, seed, now),
                (Some(calling), None) => _ = party.actors.insert(Actor::new(world, id, calling, seed)),
            }
        }
    }
}

/// Common knowledge reaches no farther than the border, so one who may want to come back must remember it.
fn note_the_markets(shard: &mut ShardMut, id: ThingId) {
    let world = shard.cx.world;
    let Some(Bystander { senses, actor, .. }) = shard.bystander(id) else { return };
    let (view, things) = (senses.view(), &senses.truth().state.things);
    for (site, state) in
        things.of_kinds(world, &world.rules.far_sites).into_iter().filter_map(|it| Some((it, things.state(it)?)))
    {
        let (kind, interest) = (world.rules.kind(state.kind), &view.interests[state.kind.index()]);
        for key in kind.props.iter().filter(|spec| spec.common).map(|spec| Key::Prop(spec.id)) {
            if site != id && interest.takes_in(kind, key) {
                actor.mind.memory_mut().learn(&view, Fact::new(site, key), state);
            }
        }
    }
}

fn note_the_kinds(shard: &mut ShardMut, id: ThingId) {
    let knows_any = shard.actors.get(id).is_some_and(|actor| !actor.mind.memory().kinds.is_empty());
    if (knows_any || !shard.state.things.became().is_empty())
        && let Some(Bystander { senses, actor, .. }) = shard.bystander(id)
    {
        actor.mind.memory_mut().note_kinds(&senses.view());
    }
}

/// Takes a thing out of the settlement, with all that it holds, on its way `to` another.
pub fn send_off(shard: &mut ShardMut, root: ThingId, to: Location) -> Party {
    let world = shard.cx.world;
    for thing in shard.state.things.with_contents(root) {
        if !world.rules.far_sites.is_empty() {
            note_the_markets(shard, thing);
        }
        note_the_kinds(shard, thing);
        if world.rules.has_followers && (thing == root || shard.actors.get(thing).is_some()) {
            shard.state.trails.leave(thing, to, shard.cx.now);
        }
        lifecycle::take_leave(shard, thing);
        lifecycle::shed_members(shard, thing);
    }
    let ShardState { things, memories, outgoing, eyes, claims, .. } = &mut *shard.state;
    for thing in things.with_contents(root) {
        eyes.close(thing);
        // What is published of it is kept, or it would read as it was at the last round.
        if world.publicity.period.is_some()
            && world.publicity.sides(&world.atlas, thing, things.kind_of(world, thing)).next().is_some()
            && let Some(notice) = Notice::of(world, (things, &memories.pasts), thing, true)
        {
            outgoing.get_or_insert_default().notices.insert(thing, notice);
        }
    }
    shard.buffer.vacated.push((root, things.place(root)));
    let party = PartyMut { things, actors: shard.actors, pasts: &mut memories.pasts }.split_off(world, root);
    party.actors.iter().for_each(|actor| claims.release(actor.id, |_| true, &mut shard.buffer.freed));
    party.things.visitors().iter().for_each(|&thing| lifecycle::miss(shard, thing));
    party
}
