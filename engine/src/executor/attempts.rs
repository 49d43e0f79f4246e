//! An attempt meets the truth: it takes effect, or it fails and teaches the actor why.

use loci_genii::Message;
use loci_lod::Passage;

use loci_rules::{
    Attempt, Bindings, Change, Changes, Dice, Fact, Facts, Geography, InteractionId, Key, Location, Luck, Obstacle,
    Place, Reason, Spot, Time,
};

use super::{Body, Failure, Turn, TurnResult, Workspace};
use crate::effects::{self, Cause, Deferred, Gossip, Noise};
use crate::events::{Deed, EventKind, EventLog, Rule};
use crate::state::{Context, Term, Things, Watching};
use crate::truth::{Senses, Truth};

/// Once an interaction has started, the same area is near enough. So it is for a player and somebody who has no tile that
/// the game could know of.
pub fn check_reach(truth: &Truth, attempt: &Attempt, here: Location, starting: bool) -> Result<(), Obstacle> {
    let (atlas, layout, target) = (&truth.world.atlas, truth.world.atlas.layout(here.settlement), attempt.target());
    let here = here.spot;
    let reach = attempt.interaction.reach;
    let too_close = |there: Location| {
        starting && reach.least > 0 && !atlas.is_area(target) && layout.within_reach(here, there.spot, reach.least - 1)
    };
    let near = |there: Location| {
        let is_player = || truth.rules().kind(truth.kind_of(truth.actor)).player;
        let lenient = !starting || truth.is_actor(target) && !truth.state.expansion.at(layout, here) && is_player();
        lenient && layout.area_at(there.spot) == layout.area_at(here)
            || layout.within_reach(here, there.spot, reach.most)
    };
    let there = truth.state.things.location(target).and_then(|_| truth.location(target));
    let reached = target == truth.actor
        || match there {
            Some(anchor) if atlas.is_area(target) => {
                anchor.spot == here || atlas.area_contains(target, Location { spot: here, ..anchor })
            }
            None => truth.is_at_hand(target),
            Some(there) => near(there),
        };
    let stranger = attempt.cast()[1..].iter().find(|&&thing| !truth.is_at_hand(thing));
    match stranger {
        Some(&thing) => Err(Obstacle::OutOfReach(thing)),
        None if target != truth.actor && there.is_some_and(too_close) => Err(Obstacle::TooClose(target)),
        None if reached => Ok(()),
        None => Err(Obstacle::OutOfReach(target)),
    }
}

/// An event that names something new waits until that has been announced.
#[inline(never)]
fn publish_events(
    Context { world, now, .. }: Context,
    things: &Things,
    deferred: &mut Vec<Deferred>,
    log: &mut EventLog,
) {
    let first_birth = deferred.iter().position(|item| matches!(item, Deferred::Spawned(..)));
    let before = ..first_birth.unwrap_or(deferred.len());
    for item in deferred.extract_if(before, |item| matches!(item, Deferred::Emitted(_))) {
        if let Deferred::Emitted(emission) = item {
            log.publish(&world.rules, now, emission, |id| things.area_of(world, id));
        }
    }
}

impl Turn<'_> {
    /// The host stops a driven body wherever its own navmesh has it, so for that the room is near enough.
    pub(super) fn check_reach(&self, attempt: &Attempt, here: Spot, starting: bool) -> Result<(), Obstacle> {
        let here = Location { settlement: self.settlement, spot: here };
        check_reach(&truth!(self, self.now), attempt, here, starting && !self.actor.is_driven())
    }

    /// The end of an interaction. True if it moved or removed the actor itself.
    #[inline(never)]
    pub(super) fn take_effect(
        &mut self,
        interaction: InteractionId,
        at: Time,
        result: &mut TurnResult,
    ) -> Result<bool, Failure> {
        let (position, actor, here) = (self.actor.cursor.next, self.actor.id, self.here());
        let Some(attempt) = self.attempt(position) else { return Ok(false) };
        let checked = attempt
            .check(&truth!(self, at), &mut self.work.changes)
            .and_then(|()| self.check_reach(&attempt, here, false))
            .and_then(|()| effects::fits_ledger(self.world, &self.state.ledger, &self.work.changes));
        if let Err(obstacle) = checked {
            return Err(self.fail(&attempt, obstacle, at));
        }
        let fumbled = self.fumbles(&attempt, at);
        if attempt.interaction.gambles && fumbled.is_none() {
            self.gamble(&attempt, at);
        }
        self.report(&attempt, at, fumbled.map(|failure| failure.reason));
        let Workspace { buffer, changes, .. } = &mut *self.work;
        let (first_change, mover) = (buffer.changed.len(), Location { settlement: self.settlement, spot: here });
        if let Some(meter) = &mut self.log.meter {
            let activity = self.actor.mind.status().activity();
            meter.record(
                [self.world.atlas.area_at(mover), attempt.cast()[0]],
                (actor, (activity, Deed::Interaction(interaction))),
                changes,
                |thing| self.state.things.is_abroad(thing),
            );
        }
        // What an actor posts to itself must count in its very next thought.
        changes.retain(|change| match *change {
            Change::Goal { actor: to, goal, posts } if to == actor => {
                self.actor.mind.tell(Message::Goal { goal, posts }, self.now);
                false
            }
            _ => true,
        });
        let first_deferred = buffer.deferred.len();
        let cause = Cause { cx: context!(self, at), actor, at: mover, walkers: self.others };
        effects::apply(self.state.into(), changes, cause, buffer);
        self.body = Body::of(self.actor, self.world, self.layout, &self.state.things);
        if !buffer.deferred.is_empty() {
            publish_events(context!(self, self.now), &self.state.things, &mut buffer.deferred, self.log);
        }
        self.state.claims.release(actor, |claim| claim.term == Term::Op(position as u32), &mut buffer.freed);
        let displaced = changes
            .iter()
            .any(|change| matches!(*change, Change::Move { thing, .. } | Change::Remove { thing } | Change::Become { thing, .. } if thing == actor));
        // An actor knows what it has done, even to what is hidden or out of sight.
        let mind = &mut self.actor.mind;
        let changed = &buffer.changed[first_change..];
        if changed.iter().any(|fact| fact.thing() != actor)
            && let Some(senses) = &senses!(self, at)
        {
            let view = senses.view();
            for &fact in changed.iter().filter(|fact| fact.thing() != actor) {
                if let Some(state) = senses.truth().state_for(fact) {
                    mind.memory_mut().learn(&view, fact, &state);
                }
            }
        }
        changed.iter().for_each(|&fact| _ = mind.tell(Message::Changed(fact), self.now));
        for &(gone, _) in &buffer.removed {
            mind.tell(Message::Reconsider, self.now);
            mind.memory_mut().write(Fact::new(gone, Key::Place), Place::Gone.to_bits(), at);
        }
        if attempt.interaction.noise_tiles > 0 {
            for item in &mut buffer.deferred[first_deferred..] {
                if let Deferred::Gossip(Gossip::Event(incident, _)) = item {
                    incident.noise_tiles = attempt.interaction.noise_tiles;
                }
            }
            buffer.noises.push(Noise {
                source: actor,
                at: mover,
                tiles: attempt.interaction.noise_tiles,
                changed: buffer.changed[first_change..].to_vec(),
            });
        }
        if self.world.rules.interaction(interaction).stirs_goals {
            mind.tell(Message::Think, self.now);
        }
        self.note_work(&attempt, first_change, at);
        result.weigh |= self.actor.mind.temperament().is_particular();
        if let Some(failure) = fumbled {
            self.drop_plan();
            return Err(failure);
        }
        Ok(displaced)
    }

    /// Tells goals what an interaction has come to, so that they can tell headway from going round in circles.
    /// `work.changes` have just been made, and the facts from `first_change` on are theirs.
    #[inline]
    fn note_work(&mut self, attempt: &Attempt, first_change: usize, at: Time) {
        let (truth, actor, buffer) = (truth!(self, at), self.actor.id, &mut self.work.buffer);
        let changed = if attempt.interaction.stirs_goals { &buffer.changed[first_change..] } else { &[] };
        let undone = self.actor.mind.note_work(attempt.target(), (&self.work.changes, changed), &truth, self.now);
        for &fact in changed {
            let watchers = Watching::of_key(self.state.things.watchers(fact.thing()), fact.key());
            let concerned = watchers.map(Watching::watcher).chain([fact.thing()]);
            let others = concerned.filter(|&other| other != actor && self.state.things.is_actor(self.world, other));
            buffer.deferred.extend(others.map(|concerns| Deferred::Work { concerns, fact, undone }));
        }
    }

    /// Puts what chance adds among `work.changes`, unless the rest could then not be done.
    #[inline(never)]
    fn gamble(&mut self, attempt: &Attempt, at: Time) {
        let (attempts, truth, mut changes) = (self.actor.mind.count_attempt(), truth!(self, at), Changes::new());
        let dice = self.world.atlas.dice(truth.actor, self.seed).with(Dice::named("chance").0).with(attempts.into());
        let luck = &mut Luck::Dice(dice, None);
        let resolved = attempt.resolve_with(&truth, luck, &mut changes);
        let left_out = match resolved.and_then(|()| effects::validate(self.world, &truth, &self.state.ledger, &changes))
        {
            Ok(()) => {
                self.work.changes = changes;
                luck.left_out()
            }
            Err(obstacle) => Some(obstacle.without_newborn(&truth, &changes)),
        };
        self.log.leave_out(self.now, self.actor.id, Rule::Interaction(attempt.id), left_out);
    }

    /// Gives the interaction in hand the time that it really takes, if that is worked out from its participants.
    #[inline(never)]
    pub(super) fn time_interaction(&mut self) {
        let (next, since) = (self.actor.cursor.next, self.actor.cursor.since);
        let Some((with, timing)) = self.attempt(next).and_then(|it| Some((it.with, it.interaction.timing.as_ref()?)))
        else {
            return;
        };
        let dice = self.world.atlas.dice(self.actor.id, self.seed).with(since.0 as u64);
        self.actor.cursor.ops[next].takes = timing.duration(&truth!(self, since), &with, dice);
    }

    /// Rolls for a fumble. After one, `work.changes` are what happens instead.
    fn fumbles(&mut self, attempt: &Attempt, at: Time) -> Option<Failure> {
        let (rule, truth) = (attempt.interaction, truth!(self, at));
        let (chance, attempts) = (rule.fumble.as_ref()?.value(&truth, &attempt.with), self.actor.mind.count_attempt());
        let dice = self.world.atlas.dice(truth.actor, self.seed).with(Dice::named("fumble").0).with(attempts.into());
        (dice.fraction() < chance).then(|| {
            let left_out = effects::resolve_what_can_be(
                context!(self, at),
                &self.state.ledger,
                &truth,
                &rule.on_fumble,
                &attempt.with,
                &mut self.work.changes,
            );
            self.log.leave_out(self.now, self.actor.id, Rule::Interaction(attempt.id), left_out);
            // Bad luck says nothing against trying again, unless it is certain.
            Failure { reason: Reason::Fumbled(attempt.id), learned: chance < 1.0 }
        })
    }

    pub(super) fn report(&mut self, attempt: &Attempt, at: Time, failure: Option<Reason>) {
        if self.log.listening {
            let (actor, atomic) = (self.actor.id, !self.state.expansion.at(self.layout(), self.here()));
            let (interaction, cast) = (attempt.id, attempt.cast().into());
            self.log.emit(self.now, || EventKind::Attempted { actor, interaction, cast, atomic, at, failure });
        }
    }

    /// An attempt that fails teaches the truth about what it failed on.
    #[cold]
    pub(super) fn fail(&mut self, attempt: &Attempt, obstacle: Obstacle, at: Time) -> Failure {
        let reason = Reason::Obstacle {
            interaction: attempt.id,
            target_kind: self.state.things.kind_of(self.world, attempt.target()),
            obstacle,
        };
        self.report(attempt, at, Some(reason));
        let lessons = match obstacle {
            Obstacle::Unmet(position) => attempt
                .conditions()
                .nth(position.into())
                .map(|unmet| unmet.expr.levers(&truth!(self, at), &attempt.with).to_vec()),
            Obstacle::Lacks { holder, good, .. } | Obstacle::NoRoom { holder, good, .. } => {
                Some(vec![Fact::new(holder, Key::Stock(good))])
            }
            Obstacle::HeldByAnother(thing)
            | Obstacle::Missing(thing)
            | Obstacle::Gone(thing)
            | Obstacle::OutOfReach(thing) => Some(vec![Fact::new(thing, Key::Place)]),
            _ => None,
        };
        Failure { reason, learned: self.learn(&lessons.unwrap_or_default(), at) }
    }

    #[cold]
    pub(super) fn turn_back(&mut self, passage: Passage, at: Time) -> Failure {
        let (actor, toll) = (self.actor.id, self.world.toll(self.settlement, passage));
        let lessons = toll
            .map(|(condition, owner)| condition.expr.levers(&truth!(self, at), &Bindings::new(actor, owner)))
            .unwrap_or_default();
        if self.bulletin.blocked.contains(&(self.settlement, passage)) {
            self.drop_plan();
            return Failure { reason: Reason::WayBlocked, learned: true };
        }
        let reason = lessons.first().map_or(Reason::OutOfOwnHands, |&lever| Reason::NoWayToChange(lever));
        Failure { reason, learned: self.learn(&lessons, at) }
    }

    /// Who looks at the start of a path sees whether it is open, even if that is decided in another settlement.
    pub(super) fn look_down_paths(&mut self, fact: Fact, at: Time) {
        let (truth, here) = (truth!(self, at), self.here());
        let mut paths = self.world.atlas.paths(self.settlement).filter(|&(_, from, _)| from == here);
        if truth.afar(fact.thing()).is_some()
            && paths.any(|(path, ..)| self.world.depends_on(&truth, truth.actor, (self.settlement, path), fact))
            && let Some((senses, state)) = senses!(self, at).zip(truth.state_for(fact))
        {
            let (view, memory) = (senses.view(), self.actor.mind.memory_mut());
            self.work.news.extend(memory.learn(&view, fact, &state).map(|learned| (fact, learned)));
            // A belief that is borne out is renewed too.
            memory.write(fact, state.bits(&self.world.rules, fact.key(), at), at);
        }
    }

    /// Drops the plan and corrects these beliefs. True if any was wrong.
    pub(super) fn learn(&mut self, lessons: &[Fact], at: Time) -> bool {
        self.drop_plan();
        let mut learned = self.perceive(at);
        let Some(senses) = senses!(self, at) else { return learned };
        let (view, memory, news) = (senses.view(), self.actor.mind.memory_mut(), &mut self.work.news);
        news.clear();
        for &fact in lessons.iter().filter(|fact| fact.thing() != view.actor) {
            let thing = fact.thing();
            match (fact.key(), truth!(self, at).state_for(fact)) {
                // Missing a thing does not show where it has gone.
                (Key::Place, _) if view.around.perceived(thing).is_none() && !self.world.atlas.is_area(thing) => {
                    let place = if view.is_gone(thing) { Place::Gone } else { Place::Unknown };
                    learned |= memory.place(&view, thing) != place;
                    news.extend(memory.take_note(&view, fact, place.to_bits()).map(|lesson| (fact, lesson)));
                }
                (_, Some(state)) => {
                    let lesson = memory.learn(&view, fact, &state);
                    learned |= lesson.is_some() && !view.is_actor(thing);
                    news.extend(lesson.map(|lesson| (fact, lesson)));
                }
                (_, None) => {}
            }
        }
        self.pass_on_news();
        learned
    }
}
