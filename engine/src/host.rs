//! Effects that the host or a plot commands. They may reach into any settlement and onto the roads, and they override claims.

use loci_genii::beliefs::census;
use loci_lod::Blueprint;
use loci_rules::attempt::check_changes;
use loci_rules::expr::Slot;
use loci_rules::facts::Things;
use loci_rules::hearsay::Rumour;
use loci_rules::syntax::{Compiler, Lexicon, SyntaxError};
use loci_rules::{
    Bindings, Change, Changes, Effect, Expr, Facts, Geography, GoodId, KindId, Ledger, Location, Obstacle, Place,
    PropId, Reading, Reserve, Rulebook, SettlementId, TextId, ThingId, Time, ValueType,
};

use crate::Engine;
use crate::effects::{self, Cause, clear_refs};
use crate::past::notable_of;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EffectError {
    Syntax(SyntaxError),
    /// It is well formed, and cannot apply now.
    Refused(String),
}

/// An effect that names things by their full names.
#[derive(Clone, Debug)]
pub struct HostEffect {
    effects: Vec<Effect>,
    /// The engine's extra texts, with those that this effect adds.
    texts: Vec<String>,
}

/// The settlements that some effects read or change, and the clutter that they name.
pub(crate) struct Bearing {
    settlements: Vec<SettlementId>,
    clutter: Vec<ThingId>,
}

struct FullNames<'a> {
    engine: &'a Engine,
    world: &'a Blueprint,
    texts: Vec<String>,
}

impl Lexicon for FullNames<'_> {
    fn thing(&mut self, name: &str, _: Slot) -> Option<(Expr, Vec<KindId>)> {
        let thing = self.world.atlas.find(name)?;
        // A script is checked before the run, in which the thing may yet become something else, and again on resuming,
        // when it may have done so already.
        let own = [Facts::kind_of(self.engine, thing), self.world.atlas.kind_of(thing)];
        let kinds = self.world.rules.becomings.iter().copied().chain(own);
        Some((Expr::Constant(thing.to_value()), kinds.collect()))
    }

    fn things_like(&self, name: &str) -> Vec<String> {
        self.world.atlas.names_like(name)
    }

    fn text(&mut self, text: &str) -> TextId {
        let own = &self.world.rules.texts;
        let known = own.iter().chain(&self.texts).position(|other| other == text);
        TextId::at(known.unwrap_or_else(|| {
            self.texts.push(text.into());
            own.len() + self.texts.len() - 1
        }))
    }
}

impl Engine {
    pub fn compile(&self, text: &str) -> Result<HostEffect, SyntaxError> {
        let (effects, texts) = self.with_full_names(|compiler| compiler.effects(text))?;
        Ok(HostEffect { effects, texts })
    }

    /// Compiles what the host has written. It comes with the engine's extra texts, and those that it adds.
    pub(crate) fn with_full_names<T>(
        &self,
        compile: impl FnOnce(&mut Compiler) -> Result<T, SyntaxError>,
    ) -> Result<(T, Vec<String>), SyntaxError> {
        let mut names = FullNames { engine: self, world: &self.world, texts: self.texts.clone() };
        let (rules, seen_from) = (&self.world.rules, Slot::ACTOR);
        let compiled =
            compile(&mut Compiler { rules, lexicon: &mut names, participants: &[], aliases: &[], seen_from })?;
        Ok((compiled, names.texts))
    }

    /// Applies an effect now, before this instant's events. A refused effect changes nothing.
    pub fn apply(&mut self, text: &str) -> Result<(), EffectError> {
        self.finish_window(None);
        let HostEffect { effects, texts } = self.compile(text).map_err(EffectError::Syntax)?;
        let effects: Vec<_> = effects.iter().map(|effect| (effect, Bindings::NOBODY)).collect();
        let bearing = self.bearing_of(&effects).map_err(EffectError::Refused)?;
        // A refusal takes the catching up back, since even landing a stretch early could change who wins a race.
        let checkpoint = self.checkpoint(&bearing.settlements);
        let changes = self
            .work_out(&effects, bearing)
            .inspect_err(|_| self.roll_back(checkpoint))
            .map_err(EffectError::Refused)?;
        self.texts = texts;
        self.impose_changes(changes);
        Ok(())
    }

    pub(crate) fn bearing_of(&self, effects: &[(&Effect, Bindings)]) -> Result<Bearing, String> {
        let named: Vec<_> = effects.iter().flat_map(|(effect, with)| self.named_by(effect, with)).collect();
        if let Some(&thing) = named.iter().find(|&&thing| !self.has_had(thing)) {
            return Err(format!("{} has not been spawned", self.world.atlas.name(thing)));
        }
        let clutter: Vec<_> = named
            .iter()
            .copied()
            .filter(|&thing| self.world.rules.kind(self.world.atlas.kind_of(thing)).folds)
            .collect();
        let mut settlements: Vec<_> = named
            .iter()
            .map(|&thing| self.settlement_of(thing))
            .chain(clutter.iter().map(|thing| thing.home()))
            .collect();
        settlements.sort_unstable();
        settlements.dedup();
        Ok(Bearing { settlements, clutter })
    }

    /// What effects come to, or why they cannot apply. They must meet the state as it would be in full detail, so the
    /// settlements that they bear on catch up.
    pub(crate) fn work_out(&mut self, effects: &[(&Effect, Bindings)], bearing: Bearing) -> Result<Changes, String> {
        bearing.settlements.into_iter().for_each(|id| self.catch_up_in(id));
        bearing.clutter.into_iter().for_each(|thing| self.keep(thing));
        let mut changes = Changes::new();
        let resolved = effects.iter().try_for_each(|(effect, with)| effect.resolve(&*self, with, &mut changes));
        let mindless =
            changes.iter().find_map(|change| if let Change::Goal { actor, .. } = *change { Some(actor) } else { None });
        let is_player = |thing| self.world.rules.kind(self.kind_of(thing)).player;
        if let Some(thing) =
            mindless.filter(|&thing| self.state(thing).is_some() && (self.mind(thing).is_none() || is_player(thing)))
        {
            let cause = if is_player(thing) { "is a player, and has no goals" } else { "is not an actor" };
            return Err(format!("{} {cause}", self.world.atlas.name(thing)));
        }
        resolved.and_then(|()| check_changes(&*self, &changes)).map_err(|obstacle| self.refusal(obstacle, effects))?;
        Ok(changes)
    }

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

    /// The things that an effect writes or reads.
    fn named_by(&self, effect: &Effect, with: &Bindings) -> Vec<ThingId> {
        let mut subjects: Vec<&Expr> = effect.writes().into_iter().map(|(subject, _)| subject).collect();
        let names_only_things = match *effect {
            Effect::Move { .. }
            | Effect::Become { .. }
            | Effect::Bequeath { .. }
            | Effect::Goal { .. }
            | Effect::Talk { .. } => true,
            Effect::Set { prop, .. } => self.world.rules.prop(prop).value_type == ValueType::Thing,
            Effect::Goods { .. } | Effect::Remove { .. } | Effect::Emit { .. } => false,
        };
        if names_only_things {
            subjects.extend(effect.expressions());
        }
        // A notable event needs its witnesses awake.
        if let Effect::Emit { what, values } = effect
            && notable_of(&self.world.rules, *what).is_some()
        {
            subjects
                .extend(values.iter().filter(|(_, value_type, _)| *value_type == ValueType::Thing).map(|(.., it)| it));
        }
        let subjects = subjects.into_iter().map(|subject| subject.thing(self, with));
        let read = effect.expressions().into_iter().flat_map(|expr| expr.levers(self, with)).map(|lever| lever.thing());
        subjects.chain(read).filter_map(ThingId::some).collect()
    }

    fn refusal(&self, obstacle: Obstacle, effects: &[(&Effect, Bindings)]) -> String {
        let gone = effects
            .iter()
            .flat_map(|(effect, with)| self.named_by(effect, with))
            .find(|&thing| self.state(thing).is_none() && !self.is_folded(thing))
            .map(Obstacle::Gone);
        gone.unwrap_or(obstacle).describe(&self.world.rules, &|thing| self.world.atlas.name(thing))
    }

    pub(crate) fn impose(&mut self, change: Change) {
        match change {
            Change::Set { owner, .. } => self.impose_on(owner, change, true),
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
                self.end_journey_of(thing, false);
                self.impose_on(thing, change, true);
                self.forget_everywhere(thing);
            }
            Change::Become { thing, .. } => {
                self.end_journey_of(thing, true);
                self.impose_on(thing, change, true);
            }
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
        self.end_journey_of(thing, false);
        self.bring(thing, to, spot);
        self.impose_all(thing, &[Change::Move { thing, to }], true, spot);
    }

    /// Applies a change that lies within the party of `subject`.
    fn impose_on(&mut self, subject: ThingId, change: Change, on_the_books: bool) {
        self.impose_all(subject, &[change], on_the_books, None);
    }

    fn impose_all(&mut self, subject: ThingId, changes: &[Change], on_the_books: bool, at: Option<Location>) {
        if subject.is_none() {
            return;
        }
        let (now, stamp) = (self.now, self.traveller_with(subject).map(|traveller| traveller.stamp));
        self.with_shard(self.settlement_of(subject), |shard, run, work| {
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
                Cause { actor: ThingId::NONE, at: mover, time: now, seed: run.seed },
                &mut work.aftermath,
            );
            let is_fixture = !run.world.rules.kind(party.things.kind_of(run.world, subject)).moves;
            work.aftermath.freed.extend(
                (is_fixture && matches!(changes, [Change::Move { .. } | Change::Remove { .. }]))
                    .then_some(census(shard.id)),
            );
            shard.spread(run, now, ThingId::NONE, work);
            if !matches!(changes, [Change::Emit(_), ..]) {
                shard.unsettle_plans_on(subject, now);
            }
        });
    }

    /// An actor that is moved or removed on the road is first set down at its end. With `always`, so is any other thing.
    fn end_journey_of(&mut self, thing: ThingId, always: bool) {
        let Some(traveller) = self.traveller_with(thing) else { return };
        if always || traveller.party.things.with_contents(thing).into_iter().any(|inner| self.mind(inner).is_some()) {
            let (now, stamp) = (self.now, traveller.stamp);
            self.with_shard(traveller.to.settlement, |shard, run, work| {
                if let Some(traveller) = shard.inbox.remove(&stamp) {
                    shard.welcome(run, now, traveller, work);
                }
            });
        }
    }

    /// Brings a thing into the party of `holder`, beside it.
    fn bring(&mut self, thing: ThingId, holder: ThingId, spot: Option<Location>) {
        if std::ptr::eq(self.party_of(thing), self.party_of(holder)) {
            return;
        }
        let Some(beside) = spot.or(self.party_of(holder).things.location(holder)) else { return };
        let [from, to] = [thing, holder].map(|thing| self.traveller_with(thing).map(|traveller| traveller.stamp));
        let now = self.now;
        let mut party = self.with_shard(self.settlement_of(thing), |shard, run, work| {
            let Some(traveller) = from.and_then(|stamp| shard.inbox.get_mut(&stamp)) else {
                let party = shard.send_off(run, now, thing, &mut work.aftermath);
                shard.spread(run, now, ThingId::NONE, work);
                shard.unsettle_plans_on(thing, now);
                return party;
            };
            traveller.party.split_off(run.world, thing)
        });
        party.things.set_place(&self.world, thing, Place::At(beside));
        self.note_whereabouts(party.things.visitors(), beside.settlement);
        self.with_shard(beside.settlement, |shard, run, work| match to.and_then(|stamp| shard.inbox.get_mut(&stamp)) {
            Some(traveller) => drop(traveller.party.absorb(run.world, party)),
            None => shard.admit(run, now, party, work),
        });
    }

    /// The host's removals are known everywhere at once.
    fn forget_everywhere(&mut self, thing: ThingId) {
        let now = self.now;
        for id in (0..self.shards.len()).map(SettlementId::at) {
            // A hollow shard refers only to what it was declared with.
            if self.shards.is_hollow(id) && !self.world.atlas.settlement(id).imports.contains(&thing) {
                continue;
            }
            self.with_shard(id, |shard, run, work| {
                let travellers = shard.inbox.values_mut().map(|traveller| &mut traveller.party);
                for party in travellers.chain([&mut shard.present]) {
                    clear_refs(run.world, &mut party.things, |referent| referent == thing, &mut work.aftermath.changed);
                }
                shard.spread(run, now, ThingId::NONE, work);
            });
        }
    }
}

impl Facts for Engine {
    fn rules(&self) -> &Rulebook {
        &self.world.rules
    }

    fn geography(&self) -> &dyn Geography {
        &self.world.atlas
    }

    fn now(&self) -> Time {
        self.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        self.state(thing).map_or(Reading::MISSING, |state| state.reading(&self.world.rules, prop))
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.state(thing).map(|state| state.stock(good))
    }

    fn place(&self, thing: ThingId) -> Place {
        self.party_of(thing).things.place(thing)
    }

    fn reserved(&self, _: ThingId, _: Reserve) -> u64 {
        0
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.party_of(thing).things.kind_of(&self.world, thing)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.mind(thing).is_some()
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        let things = self.all_things().filter(|&thing| self.may_be(thing, |kind| kinds.contains(&kind)));
        things.filter(|&thing| self.state(thing).is_some_and(|state| kinds.contains(&state.kind))).collect()
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.party_of(knower).things.rumours(knower)
    }

    /// The host has no eyes.
    fn sees(&self, _: ThingId, _: ThingId) -> bool {
        false
    }
}
