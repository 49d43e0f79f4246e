//! A turn that goes from one habit to the next. It leaves just what the whole executor would, at a tenth of the cost.

use loci_genii::{Act, Happening, Op};
use loci_rules::habit::Settings;
use loci_rules::reckoning::Oneself;
use loci_rules::state::Changed;
use loci_rules::{Fact, Key, Location, Outcome, ThingId, Time};

use super::{Turn, stage};

impl Turn<'_> {
    /// Goes as far as habit does. Returns the next alarm if that is the whole turn; otherwise the rest is left to do.
    #[inline]
    pub(super) fn keep_habits(&mut self) -> Option<Time> {
        let (rules, now) = (&self.world.rules, self.now);
        if rules.habits.urges.is_empty() || self.actor.reins.is_some() || self.chronicle.meter.is_some() {
            return None;
        }
        let here = self.things.location(self.actor.id)?;
        self.land_practice(here)?;
        let ended = self.actor.mind.genius.end_habit(rules, now)?;
        let body = self.things.state(self.actor.id)?;
        let oneself = Oneself { rules, kind: rules.kind(body.kind), body, now };
        let (actor, chronicle, site) = (&mut *self.actor, &mut *self.chronicle, ThingId::NONE);
        let stage = |site| stage(self.world, self.things, self.membrane, here, site);
        chronicle.record(now, actor.id, body.kind, Happening::RoundDone(ended), stage);
        let outcome = Outcome::Done;
        chronicle.record(now, actor.id, body.kind, Happening::Ended { activity: ended, site, outcome }, stage);

        let (activity, op) = actor.mind.begin_habit(&oneself, (&self.world.atlas, self.seed))?;
        chronicle.record(now, actor.id, body.kind, Happening::Decided, stage);
        chronicle.record(now, actor.id, body.kind, Happening::Began { activity, site }, stage);
        actor.mind.genius.stack.op_begun(&op);
        let ends = now + op.takes;
        actor.cursor.begin_alone(op, now, here.spot);
        let review_at = actor.mind.genius.goals.review_at;
        Some(if review_at >= ends || actor.cursor.is_committed(self.world) { ends } else { review_at })
    }

    /// Finishes the operation in hand, if it is a practice that ends the plan now and nothing stands in its way.
    #[inline]
    fn land_practice(&mut self, here: Location) -> Option<()> {
        let (rules, now, id, cursor) = (&self.world.rules, self.now, self.actor.id, &self.actor.cursor);
        let [Op { act: Act::Do { interaction, ref cast }, takes, .. }] = *cursor.rest() else { return None };
        let (practice, body) = (rules.habits.practice(interaction)?, self.things.state(id)?);
        let (kind, mut settings) = (rules.kind(body.kind), Settings::new());
        let lands = cursor.begun && !cursor.recheck && cursor.ops.len() == 1 && cursor.since + takes == now;
        let is_able = cast[0] == id && kind.performs(interaction) && kind.suffering(interaction).is_some();
        (lands && is_able && practice.check(&Oneself { rules, kind, body, now }, &mut settings)).then_some(())?;

        if self.chronicle.listening {
            self.report(&self.attempt(0)?, now, None);
        }
        let is_watched = !self.specialists.watches.is_empty() || !self.things.watchers(id).is_empty();
        let genius = &mut self.actor.mind.genius;
        for &(prop, value) in &settings {
            let (spec, fact) = (kind.prop(prop)?, Fact::new(id, Key::Prop(prop)));
            self.things.touch(id, Changed::prop(spec))?.write(spec, value, now);
            genius.notice(fact, now);
            if is_watched || rules.prop(prop).skill.is_some() {
                self.work.aftermath.changed.push(fact);
            }
        }
        if rules.interaction(interaction).stirs_goals {
            genius.goals.review_by(now);
        }
        genius.stack.op_done(&self.actor.cursor.ops[0]);
        self.actor.cursor.step_on(now, here.spot);
        Some(())
    }
}
