//! Changes from outside any turn, within one settlement or one party on the road, and to refs in all of them.

use loci_genii::beliefs::census;
use loci_rules::{Change, Fact, Facts, Key, Ledger, Location, Place, SettlementId, ThingId};

use super::Realm;
use crate::effects::{self, Cause, ChangeBuffer, Subject, clear_refs, pass_ownership};
use crate::shard::{Shard, send_off};
use crate::state::{Context, Stamp, Things, Traveller};

impl Realm {
    /// Applies and propagates changes that lie within the party of `subject`. Half of a move of goods is not `on_the_books`.
    /// Returns the facts that have changed, in a world where any could be news.
    pub(crate) fn apply(
        &mut self,
        subject: ThingId,
        changes: &[Change],
        on_the_books: bool,
        at: Option<Location>,
    ) -> Vec<Fact> {
        let (stamp, settlement) =
            (self.traveller_with(subject).map(|traveller| traveller.stamp), self.settlement_of(subject));
        let mut changed = Vec::new();
        self.with_shard(settlement, |shard, cx @ Context { world, .. }, work| {
            let (own, mut off_the_books) = (Subject::from(&mut shard.state), Ledger::new(world.rules.goods.len()));
            let traveller = stamp.and_then(|stamp| shard.roads.inbox.get_mut(&stamp));
            let things = traveller.map_or(own.things, |traveller| &mut traveller.party.things);
            let Some(at) = things.location(subject).map(|own| at.unwrap_or(own)) else { return };
            let (ledger, buffer) = (if on_the_books { own.ledger } else { &mut off_the_books }, &mut work.buffer);
            let cause = Cause { cx, actor: ThingId::NONE, at, walkers: shard.actors.all() };
            effects::apply(Subject { things, ledger, outgoing: own.outgoing }, changes, cause, buffer);
            let is_fixture = !world.rules.kind(things.kind_of(world, subject)).moves;
            if is_fixture && matches!(changes, [Change::Move { .. } | Change::Remove { .. }]) {
                buffer.freed.push(census(settlement));
            }
            if world.publicity.period.is_some() {
                let removed = buffer.removed.iter().map(|&(thing, _)| Fact::new(thing, Key::Place));
                changed.extend(buffer.changed.iter().copied().chain(removed));
            }
            stamp.into_iter().for_each(|stamp| shard.see_to_minds_on_road(cx, stamp, buffer));
            shard.change(cx, work, |_| ());
            if !matches!(changes, [Change::Emit(_), ..]) {
                shard.unsettle_plans_on(cx, subject, &mut work.buffer);
            }
        });
        stamp.into_iter().for_each(|stamp| self.regroup_on_road(settlement, stamp));
        changed
    }

    /// Brings a thing into the party of `holder`, beside it.
    pub(crate) fn bring(&mut self, thing: ThingId, holder: ThingId, spot: Option<Location>) {
        if self.party_of(thing).is(self.party_of(holder)) {
            return;
        }
        let Some(beside) = spot.or(self.party_of(holder).things.location(holder)) else { return };
        let [from, to] = [thing, holder].map(|thing| self.traveller_with(thing).map(|traveller| traveller.stamp));
        let origin = self.settlement_of(thing);
        let mut party = self.with_shard(origin, |shard, cx, work| {
            let Some(traveller) = from.and_then(|stamp| shard.roads.inbox.get_mut(&stamp)) else {
                let party = shard.change(cx, work, |shard| send_off(shard, thing, beside));
                shard.unsettle_plans_on(cx, thing, &mut work.buffer);
                return party;
            };
            traveller.party.by_mut().split_off(cx.world, thing)
        });
        from.into_iter().for_each(|stamp| self.regroup_on_road(origin, stamp));
        party.things.set_place(&self.world, thing, Place::At(beside));
        self.note_whereabouts(party.things.visitors(), beside.settlement);
        self.with_shard(beside.settlement, |shard, cx, work| match to.and_then(|it| shard.roads.inbox.get_mut(&it)) {
            Some(traveller) => drop(traveller.party.by_mut().absorb(cx.world, party)),
            None => shard.admit(cx, party, work),
        });
    }

    /// Makes a traveller of each thing in a party that nothing holds, such as the passengers of a coach that is gone.
    /// Each arrives when it would have.
    fn regroup_on_road(&mut self, settlement: SettlementId, stamp: Stamp) {
        let Some(traveller) = self.shards.shell(settlement).roads.inbox.get(&stamp) else { return };
        let loose = traveller.party.things.entries().filter(|(_, thing)| matches!(thing.state.place, Place::At(_)));
        let loose: Vec<ThingId> = loose.map(|(id, _)| id).collect();
        if loose == [traveller.id] {
            return;
        }
        self.settle_shard(stamp.sender);
        let departures = &mut self.shards.shell_mut(stamp.sender).roads.departures;
        let first = std::mem::replace(departures, departures.wrapping_add(loose.len() as u64));
        self.with_shard(settlement, |shard, cx, _| {
            let Some(Traveller { id: leader, departed, from, to, mut party, .. }) =
                shard.roads.inbox.remove(&stamp).map(|it| *it)
            else {
                return;
            };
            for (nth, id) in (0..).zip(loose) {
                let stamp = if id == leader { stamp } else { Stamp { sequence: first.wrapping_add(nth), ..stamp } };
                let party = party.by_mut().split_off(cx.world, id);
                shard.roads.inbox.insert(stamp, Box::new(Traveller { id, stamp, departed, from, to, party }));
            }
            // All that is left is the record of what has been removed.
            shard.present_mut().absorb(cx.world, party);
        });
    }

    /// Sets to `none` all refs to these things, which are sorted and have been removed, and returns those refs. Of one that
    /// was spawned nothing is left after that.
    pub(crate) fn forget_everywhere(&mut self, gone: &[ThingId]) -> Vec<Fact> {
        self.settle(None);
        let spawned: Vec<_> = gone.iter().copied().filter(|&thing| self.world.atlas.is_spawned(thing)).collect();
        for thing in &spawned {
            self.abroad.remove(thing);
            if self.world.publicity.period.is_some() {
                let bulletin = self.news.bulletin_mut();
                _ = (bulletin.notices.remove(thing), bulletin.away.remove(thing));
            }
        }
        self.change_refs_to(
            gone,
            |cx, things, buffer| clear_refs(cx, things, gone, buffer),
            |cx, shard| {
                if !spawned.is_empty() {
                    shard.forget(cx.world, &spawned);
                }
            },
        )
    }

    /// Gives an heir all that `from` owns, in any settlement or on any road, and returns the refs that this changes.
    pub(crate) fn bequeath_everywhere(&mut self, from: ThingId, to: ThingId) -> Vec<Fact> {
        self.settle(None);
        let heir = (to, self.kind_of(to));
        self.change_refs_to(&[from], |cx, things, buffer| pass_ownership(cx, things, from, heir, buffer), |_, _| ())
    }

    /// Makes a change in each party that may refer to the `referents`, which are sorted, and returns the facts changed.
    /// No shard may be behind, or a traveller who has yet to set out could take a ref to one that has been seen to.
    fn change_refs_to(
        &mut self,
        referents: &[ThingId],
        change: impl Fn(Context, &mut Things, &mut ChangeBuffer),
        afterwards: impl Fn(Context, &mut Shard),
    ) -> Vec<Fact> {
        let (is_referent, mut changed) = (|thing: &ThingId| referents.binary_search(thing).is_ok(), Vec::new());
        for id in self.settlements() {
            // A lazy shard refers only to what it was declared with.
            if self.shards.is_lazy(id) && !self.world.atlas.settlement(id).imports.iter().any(is_referent) {
                continue;
            }
            self.with_shard(id, |shard, cx, work| {
                let travellers = shard.roads.inbox.values_mut().map(|traveller| &mut traveller.party.things);
                for things in travellers.chain([&mut shard.state.things]) {
                    change(cx, things, &mut work.buffer);
                }
                shard.change(cx, work, |shard| changed.extend(&shard.buffer.changed));
                afterwards(cx, shard);
            });
        }
        changed
    }
}
