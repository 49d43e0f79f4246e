//! Delivering letters and bringing the bulletin up to date: at a round, or at once for the host and the plots.

use std::collections::{BTreeMap, BTreeSet};

use loci_lod::Blueprint;
use loci_lod::publicity::Side;
use loci_rules::state::Changed;
use loci_rules::{Change, Duration, Fact, Facts, Geography, Key, Place, SettlementId, ThingId, Time, ValueType};

use super::bulletin::surroundings;
use super::{Letter, Notice};
use crate::Engine;
use crate::things::{Thing, Things};

impl Engine {
    /// The first round that is not before an instant.
    pub(crate) fn first_round_from(&self, time: Time) -> Time {
        self.world.publicity.period.map_or(Time::NEVER, |period| time + Duration((-time.0).rem_euclid(period.0)))
    }

    /// The next round after the present that could have any news, if no shard runs before `start`.
    pub(crate) fn next_round(&self, start: Time) -> Time {
        self.first_round_from(if self.news.stirred.is_empty() { start } else { self.now } + Duration(1))
    }

    /// For a world that has no bulletin yet: a new one, a patched one, or one from before there were any.
    pub(crate) fn start_news(&mut self) {
        if self.world.publicity.shares_state {
            // Those who are in them perceive them, even as they began.
            let (world, seed) = (&self.world, self.seed);
            let areas = world.atlas.shared_areas().into_iter().filter(|&area| self.is_published(area));
            self.news.bulletin.notices = areas.map(|area| (area, Notice::first(world, area, seed))).collect();
        }
        // A patch may have left letters under way in a world that has no use for any.
        for shard in self.shards.iter().filter(|shard| shard.present.things.outgoing.is_some()) {
            self.news.stirred.extend(self.world.publicity.period.is_none().then_some(shard.id));
        }
        self.exchange_news();
    }

    /// Holds the round that is due, if one is. No shard may be behind.
    pub(crate) fn hold_round(&mut self) -> bool {
        let is_due = !self.news.stirred.is_empty() && self.first_round_from(self.now) == self.now;
        if is_due {
            self.exchange_news();
        }
        is_due
    }

    fn exchange_news(&mut self) {
        self.deliver(|_| true);
        let mut removed = Vec::new();
        for &id in &self.news.stirred {
            if self.shards.shell(id).present.things.outgoing.is_some() {
                let outgoing = self.shards.shell_mut(id).present.things.outgoing.as_mut();
                outgoing.into_iter().for_each(|outgoing| removed.append(&mut outgoing.removed));
            }
        }
        if !removed.is_empty() {
            removed.sort_unstable();
            self.forget_everywhere(&removed);
        }
        let mut changed = Vec::new();
        for id in std::mem::take(&mut self.news.stirred) {
            if let Some(is_stirred) = self.news.is_stirred.get_mut(id.index()) {
                *is_stirred = false;
                self.news.lived_in.extend(Some(id).filter(|&id| !self.shards.is_hollow(id)));
                self.publish_settlement(id, &mut changed);
            }
            if self.shards.shell(id).present.things.outgoing.is_some() {
                // Delivering a letter sets nothing off before the next turn, so none has been written since.
                self.shards.shell_mut(id).present.things.outgoing = None;
            }
        }
        let shards = &self.shards;
        self.news.bulletin.away.retain(|&thing, _| shards.shell(thing.home()).present.things.is_abroad(thing));
        self.tell_watchers(changed);
    }

    /// Delivers the letters to some things: by the time of sending, then by sender, then as they were written.
    fn deliver(&mut self, is_wanted: impl Fn(ThingId) -> bool) {
        self.news.stirred.sort_unstable();
        let mut letters: Vec<Letter> = Vec::new();
        for &id in &self.news.stirred {
            if self.shards.shell(id).present.things.outgoing.is_some()
                && let Some(outgoing) = &mut self.shards.shell_mut(id).present.things.outgoing
            {
                letters.extend(outgoing.letters.extract_if(.., |letter| is_wanted(letter.owner)));
                outgoing.notices.retain(|&thing, _| !is_wanted(thing));
            }
        }
        letters.sort_by_key(|letter| letter.sent);
        for letter @ Letter { owner, prop, .. } in letters {
            if self.is_folded(owner) {
                self.keep(owner);
            }
            let value = self.state(owner).and_then(|state| {
                let spec = self.world.rules.kind(state.kind).prop(prop)?;
                letter.outcome(&self.world, state, self.drifted_until(owner, spec))
            });
            let is_dangling = |value| {
                let is_ref = self.world.rules.prop(prop).value_type == ValueType::Thing;
                is_ref && ThingId::from_value(value).some().is_some_and(|thing| self.place(thing) == Place::Gone)
            };
            if let Some(value) = value.map(|value| if is_dangling(value) { ThingId::NONE.to_value() } else { value }) {
                self.apply_to(owner, &[Change::Set { owner, prop, value }], true, None);
            }
        }
    }

    fn is_published(&self, thing: ThingId) -> bool {
        self.world.publicity.sides(&self.world.atlas, thing, self.kind_of(thing)).next().is_some()
    }

    fn publish_settlement(&mut self, id: SettlementId, changed: &mut Vec<Fact>) {
        let (world, seed, berth) = (&*self.world, self.seed, &self.shards.berths[id.index()]);
        let (shard, bulletin) = (berth.shell(), &mut self.news.bulletin);
        if let Some(since) = bulletin.dormant_since.get_mut(id.index()) {
            *since = shard.slumber.map_or(Time::NEVER, |slumber| slumber.since);
        }
        let mut board = Board { world, seed, notices: &mut bulletin.notices, changed };
        let public = self.news.public_natives.get(id.index());
        let natives = public.iter().flat_map(|natives| natives.iter()).map(|&local| ThingId::new(id, local as usize));
        if let Some(hollow) = berth.hollow() {
            if self.news.has_goods {
                let dealings: Vec<_> = hollow.dealings().collect();
                let shows_goods = |&thing: &ThingId| {
                    let mut sides = world.publicity.sides(&world.atlas, thing, world.atlas.kind_of(thing));
                    sides.any(|side| matches!(side, Side::Key(Key::Stock(_))))
                };
                for thing in natives.filter(shows_goods) {
                    let mut own = dealings.iter().filter(|dealing| dealing.0 as usize == thing.local()).peekable();
                    if own.peek().is_some() {
                        let Thing { mut state, .. } = Thing::first(world, thing, seed);
                        own.for_each(|&(_, good, amount)| state.set_stock(good, amount));
                        board.post(thing, Notice::new(world, (thing, &state), |it| world.atlas.first_place(it), &[]));
                    }
                }
            }
            return;
        }
        let things = &shard.present.things;
        for party in shard.parties() {
            let is_on_a_road = !std::ptr::eq(party, &shard.present);
            for &thing in party.things.visitors() {
                bulletin.away.insert(thing, (!is_on_a_road).then_some(id));
                board.review(&party.things, thing, is_on_a_road);
            }
        }
        if public.is_some() {
            let spawned = (0..things.spawned(world)).filter_map(|serial| world.atlas.spawned(id, serial));
            let changelings = things.became().iter().map(|&(thing, _)| thing).filter(|thing| thing.home() == id);
            natives.chain(spawned).chain(changelings).for_each(|thing| board.review(things, thing, false));
        }
    }

    /// Publishes what the host or a plot has changed, if any rule could read that from abroad.
    pub(crate) fn proclaim_changes(&mut self, facts: &[Fact]) {
        if self.world.publicity.period.is_none() {
            return;
        }
        let (Blueprint { publicity, atlas, .. }, bulletin) = (&*self.world, &self.news.bulletin);
        let mut things = Vec::new();
        for fact in facts {
            let is_news = |&thing: &ThingId| {
                let (kind, notice) = (self.kind_of(thing), bulletin.notices.get(&thing));
                let is_another = self.place(thing) == Place::Gone
                    || kind != notice.map_or(atlas.kind_of(thing), |notice| notice.state.kind);
                publicity.sides(atlas, thing, kind).any(|side| is_another || side == Side::Key(fact.key()))
                    || is_another && notice.is_some()
                    || fact.key() == Key::Place
                        && bulletin.settlement_of(thing) != self.settlement_unless_on_a_road(thing)
            };
            match fact.key() {
                Key::Place => things
                    .extend(self.party_of(fact.thing()).things.with_contents(fact.thing()).into_iter().filter(is_news)),
                _ => things.extend(Some(fact.thing()).filter(is_news)),
            }
        }
        self.proclaim(things);
    }

    fn settlement_unless_on_a_road(&self, thing: ThingId) -> Option<SettlementId> {
        self.traveller_with(thing).is_none().then(|| self.settlement_of(thing))
    }

    /// Holds a round for these things alone.
    pub(crate) fn proclaim(&mut self, mut things: Vec<ThingId>) {
        if things.is_empty() {
            return;
        }
        // A shard that is behind must not see it early.
        self.finish_window(None);
        things.sort_unstable();
        things.dedup();
        self.deliver(|thing| things.binary_search(&thing).is_ok());
        let (mut changed, mut bulletin) = (Vec::new(), std::mem::take(&mut self.news.bulletin));
        for &thing in &things {
            let settlement = self.settlement_unless_on_a_road(thing);
            _ = match settlement == Some(thing.home()) {
                true => bulletin.away.remove(&thing),
                false => bulletin.away.insert(thing, settlement),
            };
            let mut board =
                Board { world: &self.world, seed: self.seed, notices: &mut bulletin.notices, changed: &mut changed };
            board.review(&self.party_of(thing).things, thing, settlement.is_none());
        }
        self.news.bulletin = bulletin;
        self.tell_watchers(changed);
    }

    /// Wakes the goals that read an area around them, and the norms that read anything.
    fn tell_watchers(&mut self, mut changed: Vec<Fact>) {
        let (world, now) = (self.world.clone(), self.now);
        let is_shared = |thing| world.atlas.is_area(thing) && !world.atlas.is_within_one_settlement(thing);
        changed.sort_unstable();
        changed.dedup();
        let shared: Vec<Fact> = changed.iter().copied().filter(|fact| is_shared(fact.thing())).collect();
        let concerns_norms = world.publicity.concerns_norms && !changed.is_empty();
        if !concerns_norms && shared.is_empty() {
            return;
        }
        let unseen = self.news.stirred.iter().filter(|&&id| !self.shards.is_hollow(id));
        for id in self.news.lived_in.iter().chain(unseen).copied().collect::<BTreeSet<_>>() {
            let shard = self.shards.shell(id);
            let by_norms = shard.specialists.watches.iter().take_while(|_| concerns_norms).map(|&(fact, _)| fact);
            let by_goals =
                shared.iter().copied().filter(|fact| !shard.present.things.watchers(fact.thing()).is_empty());
            let watched = by_norms.filter(|fact| changed.binary_search(fact).is_ok()).chain(by_goals);
            let facts: BTreeSet<Fact> = watched.filter(|fact| shard.present.things.is_abroad(fact.thing())).collect();
            if !facts.is_empty() {
                self.with_shard(id, |shard, run, work| {
                    work.aftermath.changed.extend(facts);
                    shard.spread(run, now, ThingId::NONE, work);
                });
            }
        }
    }
}

/// The bulletin's notices while they are being renewed.
struct Board<'a> {
    world: &'a Blueprint,
    seed: u64,
    notices: &'a mut BTreeMap<ThingId, Notice>,
    changed: &'a mut Vec<Fact>,
}

impl Board<'_> {
    /// Renews a thing's notice if it is among these. It gets its first once a published side has been touched.
    fn review(&mut self, things: &Things, thing: ThingId, is_on_a_road: bool) {
        let is_untouched = |entry: &Thing| entry.changes == 0 && matches!(entry.state.place, Place::At(_));
        if things.entry(thing).is_some_and(is_untouched) && things.rumours(thing).is_empty() {
            return;
        }
        let (world, has_notice) = (self.world, self.notices.contains_key(&thing));
        let kind = things.kind_of(world, thing);
        let mut sides = world.publicity.sides(&world.atlas, thing, kind).peekable();
        if !has_notice && sides.peek().is_none() {
            return;
        }
        let is_marked = |thing, change| things.entry(thing).is_some_and(|entry| entry.changes & change != 0);
        let is_another = kind != world.atlas.kind_of(thing) || things.place(thing) == Place::Gone;
        let is_touched = |side| match side {
            Side::Being => false,
            Side::Key(Key::Place) => {
                let (holders, _) = surroundings(thing, |inner| things.place(inner));
                holders.into_iter().chain([thing]).any(|thing| is_marked(thing, Changed::PLACE))
            }
            Side::Key(Key::Prop(prop)) => {
                world.rules.kind(kind).prop(prop).is_some_and(|spec| is_marked(thing, Changed::prop(spec)))
            }
            Side::Key(Key::Stock(_)) => is_marked(thing, Changed::GOODS),
            Side::Rumours => !things.rumours(thing).is_empty(),
        };
        if let Some(folded) = things.folded.get(&thing) {
            if has_notice || !folded.is_as_declared(world, thing) {
                let state = folded.state(world, thing, self.seed);
                self.post(thing, Notice::new(world, (thing, state), |_| state.place, &[]));
            }
        } else if (has_notice || is_another || sides.any(is_touched))
            && let Some(notice) = Notice::of(world, things, thing, is_on_a_road)
        {
            self.post(thing, notice);
        }
    }

    fn post(&mut self, thing: ThingId, notice: Notice) {
        let old = self.notices.entry(thing).or_insert_with(|| Notice::first(self.world, thing, self.seed));
        self.changed.extend(notice.changes_since(old, self.world, thing));
        *old = notice;
    }
}
