//! The engine's share in helping. The rest is a specialist and a role, which the loader makes for each such goal.

use loci_rules::state::Changed;
use loci_rules::{Bindings, Fact, Key, Role, ThingId, Time};

use crate::effects::Affair;
use crate::executor::Turn;
use crate::shard::{Run, Shard};
use crate::spreading::Bystander;

impl Turn<'_> {
    /// Shows how the actor stands with each goal that can be helped with: 0 content, 1 pursuing it, 2 blocked.
    pub fn show_needs(&mut self) {
        let (rules, id, goals) = (&self.world.rules, self.actor.id, &self.actor.mind.genius.goals);
        let kind = rules.kind(self.things.kind_of(self.world, id));
        for (goal, need) in
            goals.indices().map(|index| goals.id(index)).filter_map(|it| Some((it, rules.goal(it).need?)))
        {
            let standings = goals.indices().filter(|&index| goals.id(index) == goal && goals.state(index).is_wanted());
            let is_blocked = |index| goals.troubles.iter().any(|trouble| trouble.goal == index && !trouble.idle);
            let level = f64::from(standings.map(|index| 1 + u8::from(is_blocked(index))).max().unwrap_or(0));
            if level > 0.0 {
                self.work.aftermath.affairs.push(Affair::Plea(id));
            }
            if let Some(spec) = kind.prop(need)
                && self.things.state(id).is_some_and(|state| state.read(spec).value != level)
                && let Some(state) = self.things.touch(id, Changed::prop(spec))
            {
                state.write(spec, level, self.now);
                self.work.aftermath.changed.push(Fact::new(id, Key::Prop(need)));
            }
        }
    }
}

impl Shard {
    pub fn brief_helpers(&mut self, run: Run, now: Time, friend: ThingId) {
        let helpers = self.specialists.members_at(friend).map(|(helper, role)| (helper, run.world.rules.role(role)));
        for (helper, role) in helpers.filter(|(_, role)| role.helps).collect::<Vec<_>>() {
            self.brief(run, now, helper, (role, friend));
        }
    }

    /// Tells a helper what is wrong, how urgent that is, and where its friend is. It might not know otherwise.
    pub fn brief(
        &mut self,
        run @ Run { world, .. }: Run,
        now: Time,
        helper: ThingId,
        (role, friend): (&Role, ThingId),
    ) {
        let Some(Bystander { senses, actor, agenda, chronicle }) = self.bystander(run, now, helper) else { return };
        let truth = *senses.truth();
        let wants = role.goals.iter().filter_map(|&goal| world.rules.goal(goal).want()).map(|want| &*want.expr);
        let levers = wants.chain(&role.priority).flat_map(|expr| expr.levers(&truth, &Bindings::new(helper, friend)));
        for fact in levers.chain([Fact::new(friend, Key::Place)]).filter(|fact| fact.thing() != helper) {
            if let Some(learned) =
                truth.things.state(fact.thing()).and_then(|state| actor.mind.memory.learn(&senses.view(), fact, state))
            {
                chronicle.learn(now, helper, learned);
                // Only news wakes it, or two who help each other would do nothing but wake each other.
                if actor.mind.genius.notice(fact, now) {
                    agenda.nudge(actor, now);
                }
            }
        }
    }
}
