//! The truth about what is not in this settlement. What is not published has no value here.

use std::borrow::Cow;

use loci_lod::publicity::Side;
use loci_rules::{
    Afar, Drift, Fact, Facts, Geography, GoodId, Key, Location, Place, PropId, Reading, State, ThingId, Time,
};

use super::Truth;
use crate::state::{Notice, is_kept_up, surroundings};

impl<'a> Truth<'a> {
    /// The latest of a thing that is abroad, unless it is as it began or is not published.
    #[inline]
    pub fn notice(&self, thing: ThingId) -> Option<&'a Notice> {
        (self.world.publicity.period.is_some() && self.state.things.is_abroad(thing)).then_some(())?;
        let own = self.state.outgoing.as_ref().and_then(|outgoing| outgoing.notices.get(&thing));
        own.or_else(|| self.bulletin.notices.get(&thing))
    }

    fn is_published(&self, thing: ThingId, key: Key) -> bool {
        self.state.things.is_abroad(thing)
            && self.world.publicity.sides(&self.world.atlas, thing, self.kind_of(thing)).any(|it| it == Side::Key(key))
            && !self.is_gone_abroad(thing)
    }

    pub fn is_gone_abroad(&self, thing: ThingId) -> bool {
        self.notice(thing).is_some_and(|notice| notice.place == Place::Gone)
    }

    #[inline(never)]
    pub fn prop_abroad(&self, thing: ThingId, prop: PropId) -> Option<Reading<'a>> {
        let (world, kind) = (self.world, self.kind_of(thing));
        let spec = world.rules.kind(kind).prop(prop).filter(|_| self.is_published(thing, Key::Prop(prop)))?;
        let first =
            || Reading { value: world.atlas.first_value(thing, spec, self.seed), since: Time(0), drift: &spec.drift };
        let reading = self.notice(thing).map_or_else(first, |notice| notice.read(spec));
        let is_still = |since: &&Time| {
            **since != Time::NEVER && is_kept_up(&world.rules, spec) && !self.bulletin.away.contains_key(&thing)
        };
        let since = self.bulletin.dormant_since.get(thing.home().index()).filter(is_still);
        Some(since.map_or(reading, |&since| Reading { value: reading.at(since), since, drift: &Drift::STILL }))
    }

    #[inline(never)]
    pub fn stock_abroad(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        let first = || self.world.atlas.first_stock(thing, good);
        self.is_published(thing, Key::Stock(good)).then(|| self.notice(thing).map_or_else(first, |it| it.stock(good)))
    }

    /// For a thing that is abroad. `None` if it is known to have been removed.
    #[inline(never)]
    pub fn whereabouts_abroad(&self, thing: ThingId) -> Option<Afar> {
        let here = self.state.things.home();
        // One that was here at the last round has set out since.
        let there = self.bulletin.settlement_of(thing).filter(|&there| there != here);
        let (mut holders, place) = match self.notice(thing) {
            Some(notice) => (notice.holders[..].into(), notice.place),
            None if self.is_published(thing, Key::Place) => surroundings(thing, |it| self.world.atlas.first_place(it)),
            None => (Default::default(), Place::Unknown),
        };
        holders.retain(|&mut holder| self.state.things.is_abroad(holder));
        let at = if let Place::At(at) = place { Some(at).filter(|at| at.settlement != here) } else { None };
        (place != Place::Gone).then_some(Afar { here, there, at, holders })
    }

    /// The state from which one fact can be learned, here or abroad.
    pub fn state_for(&self, fact: Fact) -> Option<Cow<'a, State>> {
        let thing = fact.thing();
        self.state.things.state(thing).map(Cow::Borrowed).or_else(|| {
            let first = || Notice::first(self.world, thing, self.seed).state(&self.world.rules);
            let latest = || Cow::Owned(self.notice(thing).map_or_else(first, |notice| notice.state(&self.world.rules)));
            self.is_published(thing, fact.key()).then(latest)
        })
    }

    /// An area of another settlement that a spot lies in, if it has any state.
    #[inline]
    pub fn shared_area(&self, area: ThingId, here: Location) -> Option<&'a State> {
        let atlas = &self.world.atlas;
        let is_around = self.world.publicity.shares_state && atlas.is_area(area) && atlas.area_contains(area, here);
        let notice = is_around.then(|| self.notice(area))?.filter(|notice| notice.place != Place::Unknown)?;
        Some(notice.lasting_state(&self.world.rules))
    }

    /// All of those, innermost first.
    #[inline]
    pub fn shared_areas(&self, here: Location) -> impl Iterator<Item = (ThingId, &'a State)> {
        let atlas = &self.world.atlas;
        let around = self.world.publicity.shares_state.then(|| atlas.lineage(atlas.area_at(here)));
        around.into_iter().flatten().filter_map(move |area| Some((area, self.shared_area(area, here)?)))
    }

    /// Whether the actor could have a thing take part in an interaction: it is in this settlement, or is around it.
    #[inline]
    pub fn is_at_hand(&self, thing: ThingId) -> bool {
        self.state.things.state(thing).is_some()
            || self.state.things.location(self.actor).is_some_and(|here| self.shared_area(thing, here).is_some())
    }
}
