//! A turn that goes from one habit to the next. It leaves just what the executor would, at a tenth of the cost.

use loci_genii::{Act, Op};
use loci_rules::habit::Habit;
use loci_rules::reckoning::Oneself;
use loci_rules::{Fact, Key, Outcome, Place, ThingId, Time};

use crate::events::{EventKind, Tally};
use crate::expansion::stage;
use crate::shard::{Run, Shard};

impl Shard {
    /// Goes as far as habit does. `None` if that is not the whole turn, and the executor must take it from there.
    #[inline(always)]
    pub fn keep_habits(&mut self, run @ Run { world, seed, .. }: Run, now: Time, position: usize) -> Option<()> {
        let (rules, actor) = (&world.rules, &mut self.present.actors[position]);
        let (id, thing) = (actor.id, self.present.things.entry_mut(actor.id)?);
        let (kind, Place::At(here)) = (rules.kind(thing.state.kind), thing.state.place) else { return None };
        let (cursor, genius) = (&mut actor.cursor, &mut actor.mind.genius);
        let done = genius.habit_in_hand(kind)?;
        let [Op { act: Act::Do { interaction, cast }, takes, .. }] = &mut cursor.ops[..] else { return None };
        let lands =
            cursor.begun && !cursor.recheck && cursor.since.0 == now.0 - takes.0 && *interaction == done.interaction;
        let is_unheeded =
            !thing.is_watched_by_others(id) && self.specialists.watches.is_empty() && self.chronicle.meter.is_none();
        (lands && is_unheeded && actor.reins.is_none() && cast[0] == id).then_some(())?;

        let values = done.check(&Oneself { rules, geography: &world.atlas, actor: id, body: &thing.state, now })?;
        for (setting, value) in done.settings.iter().zip(values) {
            thing.state.write(&setting.prop, value, now);
            if !genius.goals.watches.is_empty() {
                genius.notice(Fact::new(id, Key::Prop(setting.prop.id)), now);
            }
        }
        thing.changes |= done.changes;
        genius.goals.touched |= done.keys;
        if rules.interaction(done.interaction).stirs_goals {
            genius.goals.review_by(now);
        }

        let oneself = Oneself { rules, geography: &world.atlas, actor: id, body: &thing.state, now };
        let (mind, body_kind) = (&mut actor.mind, thing.state.kind);
        let next = match mind.genius.is_calm(now) {
            true => mind.genius.choose_habit(&oneself, (kind, mind.own_temperament()), (&world.atlas, seed)),
            false => None,
        };
        let Some(next) = next else {
            mind.genius.stack.op_done(&cursor.ops[0]);
            cursor.step_on(now, here.spot);
            self.report_habits(run, now, id, (done, None));
            return None;
        };
        mind.genius.change_habit(&next, now);
        (*interaction, *takes, cursor.since, cursor.origin) = (next.habit.interaction, next.takes, now, here.spot);
        let (ends, review_at) = (now + next.takes, mind.genius.goals.review_at);
        let is_cut = review_at < ends && !rules.interaction(next.habit.interaction).finish;
        self.agenda.set(actor, if is_cut { review_at } else { ends });
        self.chronicle.tally(done.activity, body_kind).add(Tally { done: 1, rounds: 1, ..Tally::default() });
        self.chronicle.decisions = self.chronicle.decisions.saturating_add(1);
        self.report_habits(run, now, id, (done, Some(next.habit)));
        Some(())
    }

    #[inline(always)]
    fn report_habits(&mut self, run: Run, now: Time, actor: ThingId, habits: (&Habit, Option<&Habit>)) {
        if self.chronicle.listening {
            self.announce_habits(run, now, actor, habits);
        }
    }

    /// Without a next habit, only the interaction is over yet.
    #[inline(never)]
    fn announce_habits(&mut self, run: Run, now: Time, actor: ThingId, (done, next): (&Habit, Option<&Habit>)) {
        let Some(here) = self.present.things.location(actor) else { return };
        let (interaction, cast) = (done.interaction, [actor][..].into());
        let atomic = !self.expansion.at(run.world.atlas.layout(self.id), here.spot);
        self.chronicle.emit(now, || EventKind::Attempted { actor, interaction, cast, atomic, at: now, failure: None });
        let Some(next) = next else { return };
        let (site, atomic) = stage(run.world, &self.present.things, &self.expansion, here, ThingId::NONE);
        let outcome = Outcome::Done;
        self.chronicle.emit(now, || EventKind::Ended { actor, activity: done.activity, site, atomic, outcome });
        self.chronicle.emit(now, || EventKind::Began { actor, activity: next.activity, site, atomic });
    }
}
