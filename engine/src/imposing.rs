//! Carrying out the changes that the host or a plot commands, in whichever settlement or on whichever road they fall.

use loci_genii::beliefs::census;
use loci_rules::{Change, Changes, Fact, Key, Ledger, Location, Place, SettlementId, ThingId, ValueType};

use crate::Engine;
use crate::effects::{self, Cause, clear_refs};
use crate::past::notable_of;

impl Engine {
    pub(crate) fn impose_changes(&mut self, mut changes: Changes) {
        changes.sort_by_key(|change| matches!(change, Change::Remove { .. } | Change::Become { .. }));
        for run in changes.chunk_by(|_, next| matches!(next, Change::Emitted { .. })) {
            match run[0] {
                Change::Emit(_) => self.impose_all(self.scene_of(run), run, true, None),
                change => self.impose(change),
            }
        }
    }

    /// A notable event happens where the first thing that it names is. Any other may be said to happen anywhere.
    fn scene_of(&self, emission: &[Change]) -> ThingId {
        let is_notable = matches!(emission[0], Change::Emit(what) if notable_of(&self.world.rules, what).is_some());
        let mut named = emission.iter().filter_map(|change| match *change {
            Change::Emitted { value_type: ValueType::Thing, value, .. } if is_notable => {
                ThingId::from_value(value).some()
            }
            _ => None,
        });
        named
            .find(|&thing| self.location_now(thing).is_some())
            .or(self.world.atlas.all().next())
            .unwrap_or(ThingId::NONE)
    }

    pub(crate) fn impose(&mut self, change: Change) {
        match change {
            Change::Set { owner, .. } | Change::Add { owner, .. } => self.impose_on(owner, change, true),
            Change::Goods { from, to, .. } if from.is_none() || to.is_none() => {
                self.impose_on(from.min(to), change, true)
            }
            Change::Goods { amount, good, from, to } => {
                // The two ends may be in different shards. Neither half is made or used.
                self.impose_on(from, Change::Goods { amount, good, from, to: ThingId::NONE }, false);
                self.impose_on(to, Change::Goods { amount, good, from: ThingId::NONE, to }, false);
            }
            Change::Move { thing, to } => self.relocate(thing, to, None),
            Change::Remove { thing } => {
                self.impose_on(thing, change, true);
                let cleared = self.forget_everywhere(&[thing]);
                self.proclaim_changes(&cleared);
            }
            Change::Become { thing, .. } => self.impose_on(thing, change, true),
            Change::Bequeath { from, to } => {
                for held in self.party_of(from).things.contents(from).to_vec() {
                    self.impose(Change::Move { thing: held, to });
                }
                self.impose_on(from, change, true);
                // What has just been sent to the heir still names its old owner.
                if !std::ptr::eq(self.party_of(from), self.party_of(to)) {
                    self.impose_on(to, change, true);
                }
            }
            Change::Goal { actor, goal, posts } => match self.traveller_with(actor).map(|traveller| traveller.stamp) {
                None => self.impose_on(actor, change, true),
                Some(stamp) => {
                    let (now, settlement) = (self.now, self.settlement_of(actor));
                    let party =
                        self.shards[settlement.index()].inbox.get_mut(&stamp).map(|traveller| &mut traveller.party);
                    let actor = party.and_then(|party| party.actors.get_mut(actor));
                    actor.into_iter().for_each(|actor| actor.mind.genius.goals.order(goal, posts, now));
                }
            },
            Change::Talk { one, .. } => self.impose_on(one, change, true),
            Change::Emit(_) | Change::Emitted { .. } => {}
        }
    }

    /// In an area it comes to stand on `spot`, or without one where it is, if that is in the area.
    pub(crate) fn relocate(&mut self, thing: ThingId, to: ThingId, spot: Option<Location>) {
        self.bring(thing, to, spot);
        self.impose_all(thing, &[Change::Move { thing, to }], true, spot);
    }

    /// Applies a change that lies within the party of `subject`.
    fn impose_on(&mut self, subject: ThingId, change: Change, on_the_books: bool) {
        self.impose_all(subject, &[change], on_the_books, None);
    }

    fn impose_all(&mut self, subject: ThingId, changes: &[Change], on_the_books: bool, at: Option<Location>) {
        if !subject.is_none() {
            let changed = self.apply_to(subject, changes, on_the_books, at);
            self.proclaim_changes(&changed);
        }
    }

    /// The same, without publishing it. Returns the facts that have changed, in a world where any could be news.
    pub(crate) fn apply_to(
        &mut self,
        subject: ThingId,
        changes: &[Change],
        on_the_books: bool,
        at: Option<Location>,
    ) -> Vec<Fact> {
        let (now, stamp) = (self.now, self.traveller_with(subject).map(|traveller| traveller.stamp));
        let (settlement, mut changed) = (self.settlement_of(subject), Vec::new());
        self.with_shard(settlement, |shard, run, work| {
            let party = stamp
                .and_then(|stamp| shard.inbox.get_mut(&stamp))
                .map_or(&mut shard.present, |traveller| &mut traveller.party);
            let Some(mover) = party.things.location(subject).map(|own| at.unwrap_or(own)) else { return };
            let mut off_the_books = Ledger::new(run.world.rules.goods.len());
            let ledger = if on_the_books { &mut shard.ledger } else { &mut off_the_books };
            effects::apply(
                run.world,
                &mut party.things,
                ledger,
                changes,
                Cause { actor: ThingId::NONE, at: mover, time: now, seed: run.seed, bulletin: run.bulletin },
                &mut work.aftermath,
            );
            let is_fixture = !run.world.rules.kind(party.things.kind_of(run.world, subject)).moves;
            work.aftermath.freed.extend(
                (is_fixture && matches!(changes, [Change::Move { .. } | Change::Remove { .. }]))
                    .then_some(census(shard.id)),
            );
            if run.world.publicity.period.is_some() {
                let removed = work.aftermath.removed.iter().map(|&(thing, _)| Fact::new(thing, Key::Place));
                changed.extend(work.aftermath.changed.iter().copied().chain(removed));
            }
            stamp.into_iter().for_each(|stamp| shard.see_to_minds_on_road(run, now, stamp, &work.aftermath));
            shard.spread(run, now, ThingId::NONE, work);
            if !matches!(changes, [Change::Emit(_), ..]) {
                shard.unsettle_plans_on(subject, now);
            }
        });
        stamp.into_iter().for_each(|stamp| self.regroup_on_road(settlement, stamp));
        changed
    }

    /// Brings a thing into the party of `holder`, beside it.
    fn bring(&mut self, thing: ThingId, holder: ThingId, spot: Option<Location>) {
        if std::ptr::eq(self.party_of(thing), self.party_of(holder)) {
            return;
        }
        let Some(beside) = spot.or(self.party_of(holder).things.location(holder)) else { return };
        let [from, to] = [thing, holder].map(|thing| self.traveller_with(thing).map(|traveller| traveller.stamp));
        let (now, origin) = (self.now, self.settlement_of(thing));
        let mut party = self.with_shard(origin, |shard, run, work| {
            let Some(traveller) = from.and_then(|stamp| shard.inbox.get_mut(&stamp)) else {
                let party = shard.send_off(run, now, thing, &mut work.aftermath);
                shard.spread(run, now, ThingId::NONE, work);
                shard.unsettle_plans_on(thing, now);
                return party;
            };
            traveller.party.split_off(run.world, thing)
        });
        from.into_iter().for_each(|stamp| self.regroup_on_road(origin, stamp));
        party.things.set_place(&self.world, thing, Place::At(beside));
        self.note_whereabouts(party.things.visitors(), beside.settlement);
        self.with_shard(beside.settlement, |shard, run, work| match to.and_then(|stamp| shard.inbox.get_mut(&stamp)) {
            Some(traveller) => drop(traveller.party.absorb(run.world, party)),
            None => shard.admit(run, now, party, work),
        });
    }

    /// Sets to `none` all refs to these things, which are sorted and have been removed. Returns those refs.
    pub(crate) fn forget_everywhere(&mut self, gone: &[ThingId]) -> Vec<Fact> {
        let (now, is_gone, mut cleared) = (self.now, |thing| gone.binary_search(&thing).is_ok(), Vec::new());
        for id in (0..self.shards.len()).map(SettlementId::at) {
            // A hollow shard refers only to what it was declared with.
            if self.shards.is_hollow(id) && !self.world.atlas.settlement(id).imports.iter().copied().any(is_gone) {
                continue;
            }
            self.with_shard(id, |shard, run, work| {
                let travellers = shard.inbox.values_mut().map(|traveller| &mut traveller.party);
                for party in travellers.chain([&mut shard.present]) {
                    clear_refs(run.world, &mut party.things, is_gone, &mut work.aftermath.changed);
                }
                cleared.extend(&work.aftermath.changed);
                shard.spread(run, now, ThingId::NONE, work);
            });
        }
        cleared
    }
}
