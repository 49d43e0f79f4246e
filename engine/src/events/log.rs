//! One shard's events, for whoever listens, and the tallies that are always kept.

use std::collections::BTreeMap;

use loci_genii::{Learned, Report};
use loci_rules::{KindId, Obstacle, Outcome, Rulebook, SettlementId, TextId, ThingId, Time};
use thin_vec::ThinVec;

use super::interest::Interest;
use super::meter::Meter;
use super::plots::Cue;
use super::tallies::{Tallies, Tally};
use super::{Emission, Event, EventKind, Rule};

#[derive(Clone, Debug, Default)]
pub struct EventLog {
    /// Whether any event here could be wanted. It changes nothing else.
    pub listening: bool,
    /// The same for what actors learn, of which there is far more.
    listening_to_minds: bool,
    interests: Vec<Interest>,
    /// What a time skip stops at, and the first such event.
    pub awaited: Option<Box<(Interest, Option<Event>)>>,
    pub events: Vec<Event>,
    /// What has been emitted for plots since the shard was last collected from.
    pub cues: ThinVec<(TextId, Cue)>,
    pub meter: Option<Box<Meter>>,
    pub decisions: u64,
    /// How often each event has been emitted here.
    pub emitted: BTreeMap<TextId, u64>,
    pub tallies: Tallies,
}

impl EventLog {
    pub fn listen(&mut self, here: SettlementId, interests: &[Interest], awaited: Option<Interest>) {
        let is_here = |interest: &Interest| interest.settlement.is_none_or(|settlement| settlement == here);
        self.interests = interests.iter().copied().filter(is_here).collect();
        self.awaited = awaited.filter(is_here).map(|interest| Box::new((interest, None)));
        let all = || self.interests.iter().copied().chain(awaited.filter(is_here));
        (self.listening, self.listening_to_minds) = (all().next().is_some(), all().any(Interest::takes_in_learning));
    }

    pub fn hear(&mut self, event: Event) {
        if let Some((interest, first @ None)) = self.awaited.as_deref_mut() {
            *first = interest.covers(&event.kind).then(|| event.clone());
        }
        if self.interests.iter().any(|interest| interest.covers(&event.kind)) {
            self.events.push(event);
        }
    }

    /// The awaited event, if it has come.
    pub fn heard(&self) -> Option<&Event> {
        self.awaited.as_ref()?.1.as_ref()
    }

    #[inline]
    pub fn emit(&mut self, time: Time, kind: impl FnOnce() -> EventKind) {
        if self.listening {
            self.hear(Event { time, kind: kind() });
        }
    }

    #[inline]
    pub fn learn(&mut self, time: Time, actor: ThingId, learned: Learned) {
        if self.listening_to_minds {
            self.hear(Event { time, kind: EventKind::Learned { actor, learned } });
        }
    }

    /// Tells of an effect that could not apply, if there was one, in a rule that went on without it.
    pub fn leave_out(&mut self, time: Time, actor: ThingId, rule: Rule, why: Option<Obstacle>) {
        if let Some(why) = why {
            self.emit(time, || EventKind::LeftOut { actor, rule, why });
        }
    }

    pub fn count_emitted(&mut self, what: TextId, times: u64) {
        let count = self.emitted.entry(what).or_default();
        *count = count.saturating_add(times);
    }

    /// `stage` gives the site to report for an activity's own, which may be `NONE`, and whether that is atomic.
    #[inline]
    pub fn record(
        &mut self,
        time: Time,
        actor: ThingId,
        kind: KindId,
        report: &Report,
        stage: impl Fn(ThingId) -> (ThingId, bool),
    ) {
        match *report {
            Report::Decided => self.decisions = self.decisions.saturating_add(1),
            Report::Learned(learned) => self.learn(time, actor, learned),
            Report::RoundDone(activity) => self.tallies.add(activity, kind, Tally { rounds: 1, ..Tally::default() }),
            Report::Blocked { goal, ref why } => {
                self.emit(time, || EventKind::Blocked { actor, goal, why: why.clone() })
            }
            Report::Began { activity, site } => self.emit(time, || {
                let (site, atomic) = stage(site);
                EventKind::Began { actor, activity, site, atomic }
            }),
            Report::Ended { activity, site, outcome } => {
                let [done, failed, interrupted] =
                    [Outcome::Done, Outcome::Failed, Outcome::Interrupted].map(|one| u64::from(one == outcome));
                self.tallies.add(activity, kind, Tally { done, failed, interrupted, rounds: 0 });
                self.emit(time, || {
                    let (site, atomic) = stage(site);
                    EventKind::Ended { actor, activity, site, atomic, outcome }
                });
            }
        }
    }

    /// Counts an emission, and tells it to the plots that wait for it, and to whoever listens.
    pub fn publish(&mut self, rules: &Rulebook, now: Time, emission: Emission, area_of: impl Fn(ThingId) -> ThingId) {
        self.count_emitted(emission.what, 1);
        if rules.repertoire.awaited.binary_search(&emission.what).is_ok() {
            let values = emission.values.clone();
            let area = emission.actor.some().map_or(ThingId::NONE, area_of);
            self.cues
                .push((emission.what, Cue { due: Time::NEVER, emitted: now, area, actor: emission.actor, values }));
        }
        self.emit(now, || EventKind::Emitted(emission));
    }
}
