//! A running world as its host has it: a realm to read and command, and the plots that play in it.

use std::borrow::Cow;
use std::sync::Arc;

use loci_genii::{Membership, Mind, Report, Status};
use loci_lod::Blueprint;
use loci_lod::bake::{Crew, Premises, SLACK};
use loci_rules::plot::InstanceId;
use loci_rules::{Condition, PropId, SettlementId, ThingId, Time};
use rayon::ThreadPool;

use crate::commands::{self, Command};
use crate::detail::fitness;
use crate::events::{Event, EventKind, Interest, Meter, Withdrawal};
use crate::meetings::Meetings;
use crate::news;
use crate::plots::Plots;
use crate::plots::endings::Endings;
use crate::plots::state::PlotState;
use crate::profiler::Profiler;
use crate::query::probe;
use crate::realm::{Footprint, Phase, Realm, Shards};
use crate::schedule::{Pace, Scheduler};
use crate::shard::{Depth, LocalPlots, Shard};

#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) realm: Realm,
    pub(crate) meetings: Meetings,
    pace: Pace,
}

impl Engine {
    pub fn new(world: Arc<Blueprint>, seed: u64) -> Self {
        let mut realm = Realm::new(world.clone(), seed, Time(0), Shards::new(world.clone(), seed));
        news::start(&mut realm);
        let mut engine = Self::around(realm);
        engine.meetings.found_the_rest(&mut engine.realm);
        engine.replace_pins(world.membrane.pins.clone());
        engine
    }

    /// With no instance of any plot yet.
    pub(crate) fn around(realm: Realm) -> Self {
        Self { meetings: Meetings::new(&realm), realm, pace: Pace::default() }
    }

    /// For the functions of [`query`](crate::query).
    pub fn realm(&self) -> &Realm {
        &self.realm
    }

    /// Those of the realm, and those of each shard that has any.
    fn stages(&self) -> impl Iterator<Item = (Option<SettlementId>, &Plots)> {
        let shards = self.realm.shards.iter().take_while(|_| self.realm.world.rules.repertoire.has_sites);
        let local = shards.filter_map(|shard| Some((Some(shard.state.id), shard.plots.all()?)));
        [(None, &self.meetings.plots)].into_iter().chain(local)
    }

    /// The instances of all plots, in order, each with the settlement that runs it if any does.
    pub fn instances(&self) -> Vec<(InstanceId, &PlotState, Option<SettlementId>)> {
        let mut all: Vec<_> =
            self.stages().flat_map(|(stage, plots)| plots.iter().map(move |(id, it)| (id, it, stage))).collect();
        all.sort_by_key(|&(id, ..)| id);
        all
    }

    /// In step with the world's plots.
    pub fn endings(&self) -> Vec<Endings> {
        let mut all: Vec<_> = self.realm.world.rules.repertoire.plots.iter().map(Endings::none).collect();
        self.stages().flat_map(|(_, plots)| &plots.endings).for_each(|(&plot, endings)| all[plot].add(endings));
        all
    }

    /// For advancing.
    pub fn scheduler<'a>(&'a mut self, pool: Option<&'a ThreadPool>) -> Scheduler<'a> {
        Scheduler { realm: &mut self.realm, meetings: &mut self.meetings, pace: &mut self.pace, pool }
    }

    /// The engine with no shard behind that a reading rests on. If any is, that is a copy, which shares all the others.
    pub fn settled_for(&self, pool: Option<&ThreadPool>, read: impl Fn(&Footprint)) -> Cow<'_, Self> {
        let mut engine = Cow::Borrowed(self);
        if self.realm.is_behind_for(&read) {
            let Self { realm, meetings, .. } = engine.to_mut();
            realm.settle_for(pool, read);
            meetings.take_cues(realm);
        }
        engine
    }

    /// Carries out a command before this instant's events, and returns what it has spawned. A refusal changes nothing.
    pub fn submit(&mut self, command: Command) -> Result<Option<ThingId>, String> {
        let outcome = commands::submit(&mut self.realm, command);
        self.meetings.take_cues(&mut self.realm);
        outcome
    }

    /// Lands every step that fits before the present, everywhere.
    pub fn land_all(&mut self) {
        self.scheduler(None).settle();
        self.realm.settlements().for_each(|id| self.realm.catch_up(id, Depth::Landed));
    }

    /// Replaces all that is listened for.
    pub fn listen(&mut self, interests: Vec<Interest>) {
        self.scheduler(None).settle();
        self.realm.events.interests = interests;
        self.realm.listen(None);
    }

    /// In order of time. To keep to that from one call to the next, those that a shard has yet to reach are held back.
    pub fn take_events(&mut self, keeps_order: bool) -> Vec<Event> {
        self.realm.events.take(if keeps_order { self.realm.calendar.earliest() } else { Time::NEVER })
    }

    /// Whether a condition holds, and the next time at which it could read otherwise.
    pub fn foresee(&self, condition: &Condition) -> (bool, Time) {
        probe::foresee(&self.realm, condition, self.meetings.next_meeting(&self.realm))
    }

    /// For an audit, which moves many at once.
    pub fn replace_pins(&mut self, pins: Vec<ThingId>) {
        self.realm.move_membrane(|membrane, atlas| membrane.replace_pins(atlas, pins));
    }

    /// For measuring a world's ordinary days.
    pub fn leave_out_plots(&mut self) {
        self.meetings = Meetings::new(&self.realm);
        self.clear_shards_of_plots(LocalPlots::held);
    }

    /// For instances that hold nothing yet.
    pub(crate) fn clear_shards_of_plots(&mut self, local: fn() -> LocalPlots) {
        for id in
            self.realm.settlements().take_while(|_| self.realm.world.rules.repertoire.has_sites).collect::<Vec<_>>()
        {
            let shard = self.realm.shards.shell_mut(id);
            (shard.plots, shard.state.plot_watches) = (local(), Default::default());
            self.realm.book(id);
        }
    }

    /// Cancels the tickets that are no longer open in the same simulation under a patch.
    pub fn withdraw_tickets_lost_in(&mut self, Self { realm: patched, .. }: &Self, renamed: impl Fn(String) -> String) {
        let (world, now) = (self.realm.world.clone(), self.realm.now);
        for shard in self.realm.shards.iter_mut() {
            // In order of id, since the game hears of each.
            let holders = shard.actors.iter().filter(|actor| actor.ticket().is_some());
            for position in holders.map(|actor| actor.position()).collect::<Vec<_>>() {
                let actor = &mut shard.actors[position];
                let namesake =
                    patched.world.atlas.find(&renamed(world.atlas.name(actor.id))).and_then(|id| patched.actor(id));
                if namesake.is_none_or(|namesake| namesake.ticket().is_none()) {
                    let why = if namesake.is_some() { Withdrawal::ChangedMind } else { Withdrawal::Gone };
                    actor.withdraw_ticket(why, now, &mut shard.log);
                }
            }
            self.realm.events.collect(&mut shard.log, Phase::BeforeTurns);
        }
    }

    /// Tells of the end of the activities and roles that the same simulation no longer has under a patch.
    pub fn announce_what_is_lost_in(
        &mut self,
        Self { realm: patched, .. }: &Self,
        successor: impl Fn(ThingId) -> Option<ThingId>,
    ) {
        let (world, now) = (self.realm.world.clone(), self.realm.now);
        let is_at_work = |status: Status| status.doing().next().is_some();
        for Shard { state, actors, roads, log, .. } in self.realm.shards.iter_mut().filter(|it| it.log.listening) {
            let present = actors.iter().filter_map(|actor| Some((actor, state.things.location(actor.id)?)));
            let travelling =
                roads.inbox.values().flat_map(|it| it.party.actors.iter().map(move |actor| (actor, it.to)));
            for (actor, here) in present.chain(travelling) {
                let (id, before) = (actor.id, actor.mind.status());
                let after = successor(id).and_then(|id| patched.mind(id)).map(Mind::status);
                // A patch keeps all that an actor has under way, or none of it.
                if is_at_work(before) && !after.is_some_and(is_at_work) {
                    for report in actor.mind.clone().abandon().0 {
                        if let Report::Ended { activity, site, outcome } = report {
                            let (site, atomic) = state.stage(&world, here, site);
                            log.emit(now, || EventKind::Ended { actor: id, activity, site, atomic, outcome });
                        }
                    }
                }
                for held in before.roles() {
                    // The role may have a new name, but its ticket at the site is the same.
                    let is_same = |it: Membership| it.ticket == held.ticket && Some(it.site) == successor(held.site);
                    if !after.is_some_and(|after| after.roles().any(is_same)) {
                        log.emit(now, || EventKind::RoleLeft(id, held));
                    }
                }
            }
            self.realm.events.collect(log, Phase::BeforeTurns);
        }
    }

    /// One settlement's meter, which is started if it is not running.
    pub fn meter(&mut self, settlement: SettlementId) -> &Meter {
        self.realm.shards.shell_mut(settlement).log.meter.get_or_insert_default()
    }

    /// For a bake: how a settlement's props differ from how they began, and whether it has about the people and things that it had.
    pub fn departures_from_design(&self, id: SettlementId, premises: &Premises) -> (Vec<(ThingId, PropId, f64)>, bool) {
        let (cx, things) = (self.realm.context(), &self.realm.shards[id.index()].state.things);
        let crews = Crew::all_of(&cx.world.rules, &cx.world.atlas, id);
        let strengths = fitness::strengths(cx.world, premises, &crews, things);
        let is_whole = strengths.is_some_and(|all| all.iter().all(|it| (it - 1.0).abs() <= SLACK));
        (fitness::changed_props(cx, premises, id, things), is_whole)
    }

    /// Starts the meters afresh. Returns what they had come to, one for each settlement.
    pub fn read_meters(&mut self) -> Vec<Meter> {
        self.realm
            .shards
            .iter_mut()
            .map(|shard| shard.log.meter.replace(Box::default()).map_or_else(Meter::default, |meter| *meter))
            .collect()
    }

    /// Starts charging time to one, or stops.
    pub fn set_profiler(&mut self, profiler: Option<Profiler>) {
        let shared = profiler.map(Arc::new);
        self.realm.shards.iter_mut().for_each(|shard| shard.profiler.clone_from(&shared));
    }

    pub fn profiler(&self) -> Option<&Profiler> {
        self.realm.shards.iter().next()?.profiler.as_deref()
    }
}
