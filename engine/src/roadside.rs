//! What comes of the host's or a plot's changing a party on the road. Whoever is left arrives when it would have.

use loci_genii::Mind;
use loci_rules::{Place, SettlementId, State, ThingId, Time};

use crate::Engine;
use crate::actors::Actor;
use crate::effects::{Affair, Aftermath};
use crate::events::EventKind;
use crate::expansion::stage;
use crate::shard::{Run, Shard};
use crate::travel::{Stamp, Traveller};

impl Shard {
    /// Ends or changes the minds of those in a party who have just been removed, or have become something else.
    pub fn see_to_minds_on_road(&mut self, run: Run, now: Time, stamp: Stamp, aftermath: &Aftermath) {
        let changelings = aftermath.affairs.iter().filter_map(|affair| match affair {
            Affair::Became(thing, was) => Some((thing, was)),
            _ => None,
        });
        for (&id, was) in changelings.chain(aftermath.removed.iter().map(|(thing, was)| (thing, was))) {
            self.see_to_mind_on_road(run, now, stamp, id, was);
        }
    }

    /// A traveller has no roles, claims or company, so there is only its mind to see to.
    fn see_to_mind_on_road(&mut self, Run { world, seed, .. }: Run, now: Time, stamp: Stamp, id: ThingId, was: &State) {
        let Some(Traveller { party, to, .. }) = self.inbox.get_mut(&stamp) else { return };
        let kind = party.things.state(id).map(|state| state.kind);
        kind.into_iter().for_each(|kind| self.chronicle.emit(now, || EventKind::Became(id, kind)));
        let calling = kind.and_then(|kind| Some((kind, world.persona_of(id, kind)?)));
        let stops_thinking =
            calling.is_none_or(|(kind, _)| world.rules.kind(kind).player && !world.rules.kind(was.kind).player);
        if stops_thinking && let Some(mut actor) = party.actors.remove(id) {
            let mut happenings = Vec::new();
            actor.mind.genius.abandon(&mut happenings);
            for happening in happenings {
                let stage = |site| stage(world, &self.present.things, &self.expansion, *to, site);
                self.chronicle.record(now, id, was.kind, happening, stage);
            }
            party.things.pasts.remove(&id);
        }
        let Some((kind, persona)) = calling else { return };
        match party.actors.get_mut(id) {
            Some(actor) => actor.mind.change_persona(world, kind, persona, seed, now),
            None => {
                _ = party.actors.insert(Actor::new(
                    id,
                    Mind::new(world, id, kind, persona, seed),
                    world.atlas.dice(id, seed),
                ))
            }
        }
    }
}

impl Engine {
    /// Makes a traveller of each thing in a party that nothing holds, such as the passengers of a coach that is gone.
    pub(crate) fn regroup_on_road(&mut self, settlement: SettlementId, stamp: Stamp) {
        let Some(traveller) = self.shards.shell(settlement).inbox.get(&stamp) else { return };
        let loose = traveller.party.things.entries().filter(|(_, thing)| matches!(thing.state.place, Place::At(_)));
        let loose: Vec<ThingId> = loose.map(|(id, _)| id).collect();
        if loose == [traveller.id] {
            return;
        }
        let departures = &mut self.shards.shell_mut(stamp.sender).departures;
        let first = std::mem::replace(departures, departures.wrapping_add(loose.len() as u64));
        self.with_shard(settlement, |shard, run, _| {
            let Some(Traveller { id: leader, departed, from, to, mut party, .. }) = shard.inbox.remove(&stamp) else {
                return;
            };
            for (nth, id) in (0..).zip(loose) {
                let stamp = if id == leader { stamp } else { Stamp { sequence: first.wrapping_add(nth), ..stamp } };
                let party = party.split_off(run.world, id);
                shard.inbox.insert(stamp, Traveller { id, stamp, departed, from, to, party });
            }
            // All that is left is the record of what has been removed.
            shard.present.absorb(run.world, party);
        });
    }
}
