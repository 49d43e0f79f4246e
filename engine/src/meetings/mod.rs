//! The plots that no one shard can run: those of the whole world, and those that reach beyond their site's settlement.
//!
//! All shards stand together for a step of one of these. While one waits, only the settlements that it reads are held up.

mod cues;
mod handover;
mod stage;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use loci_rules::plot::InstanceId;
use loci_rules::{Duration, Fact, SettlementId, ThingId, Time};

use crate::plots::Plots;
use crate::plots::cues::news_after;
use crate::plots::stage::Stage;
use crate::plots::state::BEAT;
use crate::realm::Realm;
use crate::state::Readers;
use cues::Listeners;

pub use stage::RealmStage;

#[derive(Clone, Debug)]
pub struct Meetings {
    pub plots: Plots,
    lookout: PlotLookout,
}

/// What the realm's instances are waiting for, besides a time. It follows from the state, and is never saved.
#[derive(Clone, Debug)]
struct PlotLookout {
    listeners: Arc<Listeners>,
    readers: Readers<SettlementId>,
    readings: BTreeMap<InstanceId, Reading>,
    /// Those that wait for an event that could come from anywhere.
    for_news: BTreeSet<InstanceId>,
    /// The families whose site may move or go, or that may come to keep to one settlement.
    under_review: BTreeSet<InstanceId>,
    /// The shards in which a family may be waiting to be taken over.
    handing_up: BTreeSet<SettlementId>,
}

/// What an instance's last look rested on.
#[derive(Clone, Debug)]
struct Reading {
    /// When time alone could give it a step.
    until: Time,
    facts: Vec<Fact>,
}

impl Meetings {
    /// With no instances yet.
    pub fn new(realm: &Realm) -> Self {
        let (readers, readings, for_news, under_review, handing_up) = Default::default();
        let listeners = Arc::new(Listeners::of(&realm.world));
        Self {
            plots: Plots::default(),
            lookout: PlotLookout { listeners, readers, readings, for_news, under_review, handing_up },
        }
    }

    /// With the plots to act on it.
    pub fn stage<'a>(&'a mut self, realm: &'a mut Realm) -> (RealmStage<'a>, &'a mut Plots) {
        (RealmStage { realm, lookout: &mut self.lookout, is_in_session: false }, &mut self.plots)
    }

    /// Tokens move only while no shard is behind, so it does not matter how soon after the emitting this is done.
    pub fn take_cues(&mut self, realm: &mut Realm) {
        let (mut stage, plots) = self.stage(realm);
        stage.take_cues(plots, ThingId::NONE);
    }

    /// Whether the meeting at this instant may bear on any shard: a plot has a step to take, or news to hear.
    pub fn need_all_shards(&mut self, realm: &mut Realm) -> bool {
        self.is_a_round(realm) || self.convene(realm)
    }

    /// Lets the plots do all that is due. True if they have done anything.
    pub fn hold_meeting(&mut self, realm: &mut Realm) -> bool {
        let mut has_met = self.convene(realm);
        if has_met {
            self.take_steps(realm);
        }
        if !self.lookout.under_review.is_empty() && self.is_a_round(realm) {
            has_met |= self.review(realm);
        }
        if has_met {
            self.publish_cast(realm);
        }
        has_met
    }

    fn take_steps(&mut self, realm: &mut Realm) {
        debug_assert!(!realm.is_behind());
        let (world, (mut stage, plots)) = (realm.world.clone(), self.stage(realm));
        stage.is_in_session = true;
        stage.heed(plots);
        plots.take_steps(&world, &mut stage);
    }

    /// Tells the shards whom they may not cast.
    pub fn publish_cast(&self, realm: &mut Realm) {
        let playing = || self.plots.playing.actors();
        if realm.world.rules.repertoire.has_sites && !playing().eq(realm.news.bulletin.playing.iter().copied()) {
            realm.news.bulletin_mut().playing = playing().collect();
        }
    }

    /// Looks at the instances whose wait is over, if this is a whole second. Those with a step to take stay due.
    fn convene(&mut self, realm: &mut Realm) -> bool {
        if realm.world.rules.repertoire.plots.is_empty() || realm.now.round_up(BEAT) != realm.now {
            return false;
        }
        let (now, (mut stage, plots), mut has_steps) = (realm.now, self.stage(realm), BTreeSet::new());
        stage.heed(plots);
        plots.waits.wake_by(now);
        while let due = Vec::from_iter(plots.waits.due().difference(&has_steps).copied())
            && !due.is_empty()
        {
            has_steps.extend(due.into_iter().filter(|&id| stage.look_at(plots, id).is_some()));
        }
        !has_steps.is_empty() || self.next_handover(realm, false) <= now
    }

    /// When a shard next has a family to hand up. `unread` takes in those that have not been heeded yet.
    fn next_handover(&self, realm: &Realm, unread: bool) -> Time {
        let unread = realm.unread.iter().take_while(|_| unread && realm.world.rules.repertoire.has_sites);
        let shards = self.lookout.handing_up.iter().copied().chain(unread);
        shards.map(|id| realm.shards.shell(id).plots.next_leaving()).min().unwrap_or(Time::NEVER)
    }

    /// The earliest after the present at which plots could act, as long as no traveller or shipment comes into it.
    pub fn next_meeting(&self, realm: &Realm) -> Time {
        self.next_meeting_given(realm, self.plots.waits.earliest())
    }

    /// Any turn of a settlement that plots read could give them a step. If they read only one, it goes ahead until one
    /// of its turns may have, or to `end`. Returns when they next meet, or else `end`.
    pub fn scout(&self, realm: &mut Realm, end: Time) -> Time {
        let (next, PlotLookout { readers, readings, .. }) = (self.next_meeting(realm), &self.lookout);
        let is_lively =
            |&id: &SettlementId| !realm.shards.is_lazy(id) && realm.shards.shell(id).state.dormant.is_none();
        let Some(source) = readers.only_source().filter(|_| next < end).filter(is_lively) else { return next.min(end) };
        let (mut alarm, mut facts) = (Time::NEVER, Vec::new());
        for Reading { until, facts: read } in readings.values() {
            alarm = alarm.min(*until);
            facts.extend(read);
        }
        // One that has just come has an alarm, and has read nothing yet.
        let unseen = self.plots.waits.alarms().find(|(_, id)| !readings.contains_key(id));
        match end.min(self.next_meeting_given(realm, unseen.map_or(alarm, |(time, _)| time.min(alarm)))) {
            end if end <= next => end,
            end => realm.run_shard_while_quiet(source, &facts, end),
        }
    }

    fn next_meeting_given(&self, realm: &Realm, alarm: Time) -> Time {
        if realm.world.rules.repertoire.plots.is_empty() {
            return Time::NEVER;
        }
        let may_be_due = !self.plots.waits.due().is_empty()
            || !realm.events.cues.is_empty() && !self.plots.is_empty()
            || realm.unread.iter().any(|id| self.lookout.readers.include(id));
        let review =
            if self.lookout.under_review.is_empty() { Time::NEVER } else { news_after(&realm.world, realm.now) };
        let next = match may_be_due {
            true => realm.now,
            false => alarm.min(self.next_news(realm)).min(review).min(self.next_handover(realm, true)),
        };
        next.max(realm.now + Duration(1)).round_up(BEAT)
    }

    /// When the plots must next have heard from all settlements.
    pub fn next_news(&self, realm: &Realm) -> Time {
        let start = realm.calendar.earliest().max(realm.now);
        if self.awaits_news(realm) { news_after(&realm.world, start) } else { Time::NEVER }
    }

    /// Any shard may have a family to hand up, if there are sites.
    fn awaits_news(&self, realm: &Realm) -> bool {
        realm.world.rules.repertoire.has_sites || !self.lookout.for_news.is_empty()
    }

    fn is_a_round(&self, realm: &Realm) -> bool {
        self.awaits_news(realm) && news_after(&realm.world, Time(realm.now.0 - 1)) == realm.now
    }
}
