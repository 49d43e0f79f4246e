//! What the rules imply about each other, worked out once they are all in place.

use crate::expr::Slot;
use crate::temperament::Formula;
use crate::{
    Addition, Candidates, Condition, Effect, Expr, GoalId, InteractionId, Key, KindId, Rulebook, Step, Target, Writer,
};

pub fn keys_read(condition: &Condition) -> Vec<Key> {
    let mut keys = Vec::new();
    condition.expr.walk(&mut |node| keys.extend(node.reads().map(|(_, key)| key)));
    keys
}

/// Whether a node's value may change as the actor walks.
fn reads_whereabouts(node: &Expr) -> bool {
    match node {
        Expr::Has(pair) => pair[0] != Expr::Participant(Slot::ACTOR),
        node => matches!(node, Expr::Distance(_)),
    }
}

impl Rulebook {
    pub fn cross_reference(&mut self) {
        let mut read_by_goals = Vec::new();
        for goal in &self.goals {
            let want = if let Some(Step::Achieve(want)) = &goal.own_step { Some(want) } else { None };
            for condition in goal.when.iter().chain(want) {
                read_by_goals.extend(keys_read(condition));
                condition.expr.walk(&mut |node| self.goals_read_places |= reads_whereabouts(node));
            }
        }
        read_by_goals.sort_unstable();
        let read_of_others = self.keys_read_of_others();
        let mut needs = Vec::new();
        for id in (0..self.interactions.len()).map(InteractionId::at) {
            let (rule, additions) = (self.interaction(id), self.additions(id));
            let effects = rule.then.iter().chain(additions.iter().flat_map(|addition| &addition.then));
            let writers: Vec<Writer> = effects.flat_map(|effect| writers_in(id, effect)).collect();
            let read: Vec<Key> = rule.conditions(&additions).flat_map(keys_read).collect();
            let tests_hidden =
                read.iter().any(|key| matches!(*key, Key::Prop(prop) if self.any_spec(prop, |spec| spec.hidden)));
            let is_limited =
                |key| matches!(key, Key::Stock(good) if self.kinds.iter().any(|kind| kind.is_limited(good)));
            let implied = writers.iter().filter(|writer| writer.takes_away || is_limited(writer.key));
            let stated = read.into_iter().map(|key| (key, None));
            needs.push(stated.chain(implied.map(|writer| (writer.key, Some(!writer.takes_away)))).collect());
            let mut minds_the_walk = self.kinds.iter().flat_map(|kind| &kind.accessible).any(|open| open.timed);
            for condition in rule.conditions(&additions) {
                minds_the_walk |= condition.timed;
                condition.expr.walk(&mut |node| minds_the_walk |= reads_whereabouts(node));
            }
            let rule = &mut self.interactions[id.index()];
            rule.minds_the_walk = minds_the_walk;
            rule.tests_hidden = tests_hidden;
            rule.stirs_goals = writers.iter().any(|writer| read_by_goals.binary_search(&writer.key).is_ok());
            let is_private = |writer: &Writer| {
                writer.subject == Some(Slot::ACTOR)
                    && writer.key != Key::Place
                    && read_of_others.binary_search(&writer.key).is_err()
            };
            rule.shows = !writers.iter().all(is_private);
            self.writers.extend(writers);
        }
        self.writers.sort_unstable();
        self.writers.dedup();
        let first = |key| self.writers.partition_point(|writer| self.key_position(writer.key) < key);
        self.first_writers = (0..self.props.len() + self.goods.len() + 2).map(first).collect();
        self.find_matters_of_taste(&needs);
        self.find_what_moves();
    }

    /// Every expression that an actor evaluates in choosing or doing.
    pub fn expressions(&self) -> Vec<&Expr> {
        fn of_step(step: &Step) -> Option<&Expr> {
            match step {
                Step::Achieve(condition) | Step::WaitUntil { condition, .. } => Some(&condition.expr),
                Step::Do { target: Target::Given(expr), .. } => Some(expr),
                _ => None,
            }
        }
        let additions = self.kinds.iter().flat_map(|kind| &kind.suffers).flat_map(|(_, additions)| additions);
        let selectors = self.activities.iter().flat_map(|activity| activity.at.iter().chain(&activity.participants));
        let selectors = selectors.chain(self.interactions.iter().flat_map(|rule| &rule.with));
        let conditions = (self.interactions.iter().map(|rule| &rule.when))
            .chain(additions.clone().map(|addition| &addition.when))
            .chain(selectors.clone().map(|selector| &selector.filter))
            .chain(self.goals.iter().map(|goal| &goal.when))
            .chain(self.activities.iter().map(|activity| &activity.when))
            .chain(self.sensors.iter().map(|sensor| &sensor.when))
            .chain(self.kinds.iter().flat_map(|kind| [&kind.passable, &kind.accessible]));
        let effects =
            self.interactions.iter().flat_map(|rule| &rule.then).chain(additions.flat_map(|addition| &addition.then));
        let steps = self
            .activities
            .iter()
            .flat_map(|activity| &activity.steps)
            .chain(self.goals.iter().flat_map(|goal| &goal.own_step));
        let mut all: Vec<&Expr> = conditions.flatten().chain(&self.tolls).map(|condition| &*condition.expr).collect();
        all.extend(effects.flat_map(Effect::expressions).chain(steps.filter_map(of_step)));
        all.extend(
            self.goals
                .iter()
                .map(|goal| &goal.priority)
                .chain(self.activities.iter().flat_map(|activity| &activity.suitability)),
        );
        all.extend(selectors.filter_map(|selector| {
            if let Candidates::Exactly(expr) = &selector.candidates { Some(expr) } else { None }
        }));
        all.extend(self.sensors.iter().flat_map(|sensor| &sensor.native).flat_map(|(_, inputs)| inputs));
        all.extend(self.motives.iter().flat_map(|motive| match &motive.formula {
            Formula::Written(expr) => std::slice::from_ref(expr),
            Formula::Native { inputs, .. } => inputs,
        }));
        all
    }

    /// The keys that some rule reads or takes of anybody but its own actor, sorted.
    fn keys_read_of_others(&self) -> Vec<Key> {
        let is_other = |owner: &Expr| *owner != Expr::Participant(Slot::ACTOR);
        let mut keys = Vec::new();
        for expr in self.expressions() {
            expr.walk(&mut |node| keys.extend(node.reads().filter(|(owner, _)| is_other(owner)).map(|(_, key)| key)));
        }
        let effects = self.interactions.iter().flat_map(|rule| &rule.then);
        keys.extend(effects.flat_map(Effect::writes).filter(|(subject, _)| is_other(subject)).map(|(_, key)| key));
        keys.sort_unstable();
        keys
    }

    fn find_what_moves(&mut self) {
        let mut moving: Vec<KindId> = Vec::new();
        for writer in self.writers_of(Key::Place) {
            let rule = self.interaction(writer.interaction);
            match rule
                .with
                .iter()
                .find(|selector| Some(selector.slot) == writer.subject)
                .map(|selector| &selector.candidates)
            {
                Some(Candidates::OfKind(kind)) => moving.extend(&self.kind(*kind).family),
                None if writer.subject == Some(Slot::FOCUS) => moving.extend(&rule.targets),
                _ => {}
            }
        }
        for (id, kind) in self.kinds.iter_mut().enumerate() {
            kind.moves = !kind.performs.is_empty() || moving.contains(&KindId::at(id));
        }
    }

    /// All that any kind adds to an interaction.
    pub fn additions(&self, id: InteractionId) -> Vec<Addition> {
        let kinds = self.interaction(id).targets.iter();
        kinds.flat_map(|&kind| self.kind(kind).suffering(id).unwrap_or_default()).cloned().collect()
    }

    /// `needs` has, for each interaction, the keys that preparing it may have to change, and whether by taking away.
    fn find_matters_of_taste(&mut self, needs: &[Vec<(Key, Option<bool>)>]) {
        let barriers =
            self.kinds.iter().flat_map(|kind| kind.passable.iter().chain(&kind.accessible)).chain(&self.tolls);
        let on_the_way: Vec<_> = barriers.flat_map(keys_read).map(|key| (key, None)).collect();
        for index in 0..self.personas.len() {
            let profiles = self.personas[index].profiles.iter().flatten();
            let tasted: Vec<_> =
                profiles.flat_map(|&profile| &self.profiles[profile].tastes).map(|(id, _)| id.index()).collect();
            let mut touched = vec![false; if tasted.is_empty() { 0 } else { needs.len() }];
            tasted.into_iter().for_each(|id| touched[id] = true);
            let leads_there = |touched: &[bool], &(key, takes_away): &(Key, Option<bool>)| {
                let mut writers =
                    self.writers_of(key).iter().filter(|writer| takes_away.is_none_or(|way| way == writer.takes_away));
                writers.any(|writer| touched[writer.interaction.index()])
            };
            let next = |touched: &[bool]| {
                (0..touched.len()).find(|&id| {
                    !touched[id] && needs[id].iter().chain(&on_the_way).any(|need| leads_there(touched, need))
                })
            };
            while let Some(id) = next(&touched) {
                touched[id] = true;
            }
            let any_way = !touched.is_empty() && on_the_way.iter().any(|need| leads_there(&touched, need));
            let step_matters = |step: &Step| match step {
                Step::Do { interaction, .. } => touched[interaction.index()],
                Step::Achieve(condition) => {
                    keys_read(condition).into_iter().any(|key| leads_there(&touched, &(key, None)))
                }
                _ => false,
            };
            let goal_matters = |&id: &GoalId| {
                let (goal, steps) = (self.goal(id), |&activity| &self.activity(activity).steps);
                !touched.is_empty()
                    && (any_way || goal.served_by.iter().flat_map(steps).chain(&goal.own_step).any(step_matters))
            };
            self.personas[index].goals_of_taste = (0..self.goals.len()).map(GoalId::at).filter(goal_matters).collect();
            self.personas[index].matters_of_taste = touched;
        }
    }
}

fn writers_in(interaction: InteractionId, effect: &Effect) -> impl Iterator<Item = Writer> {
    effect.writes().into_iter().map(move |(subject, key)| {
        let takes_away = matches!(effect, Effect::Goods { from: Some(from), .. } if std::ptr::eq(from, subject));
        let subject = if let Expr::Participant(slot) = subject { Some(*slot) } else { None };
        Writer { key, interaction, subject, takes_away }
    })
}
