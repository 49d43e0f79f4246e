//! What each kind of actor has reason to remember: the props and goods that its rules can read, by the kind of thing.
//!
//! This bounds what it notes in passing. An actor that the game posts a goal of another kind's notes everything.

use std::sync::OnceLock;

use loci_rules::expr::{PARTICIPANTS_MAX, Slot};
use loci_rules::state::Changed;
use loci_rules::{
    ActivityId, Candidates, Condition, Effect, Expr, GoalId, GoodId, InteractionId, Key, Kind, KindId, NameId, RoleId,
    Rulebook, Selector, Step,
};

use crate::atlas::Atlas;

/// What an actor notes of one kind of thing. It always notes the place.
#[derive(Clone, Debug, Default)]
pub struct Interest {
    /// Bits of [`Changed`].
    pub sides: u32,
    /// Positions among the kind's props, in order.
    pub props: Vec<u16>,
    /// A filter of keys.
    goods: u64,
}

impl Interest {
    #[inline]
    pub fn takes_in_stock(&self, good: GoodId) -> bool {
        self.goods & Key::Stock(good).filter_bit() != 0
    }

    #[inline]
    pub fn takes_in(&self, kind: &Kind, key: Key) -> bool {
        match key {
            Key::Place => true,
            Key::Prop(prop) => kind.prop_positions.get(prop.index()).is_some_and(|at| self.props.contains(at)),
            Key::Stock(good) => self.takes_in_stock(good),
        }
    }

    fn add(&mut self, kind: &Kind, key: Key) {
        match key {
            Key::Place => {}
            Key::Stock(_) => (self.sides, self.goods) = (self.sides | Changed::GOODS, self.goods | key.filter_bit()),
            Key::Prop(prop) => {
                let Some(spec) = kind.prop(prop).filter(|spec| !spec.hidden) else { return };
                let position = kind.prop_positions[prop.index()];
                if let Err(gap) = self.props.binary_search(&position) {
                    self.props.insert(gap, position);
                    self.sides |= Changed::prop(spec);
                }
            }
        }
    }

    fn in_everything(kind: &Kind) -> Self {
        let mut all = Self { sides: Changed::PLACE | Changed::GOODS, props: Vec::new(), goods: u64::MAX };
        kind.props.iter().for_each(|spec| all.add(kind, Key::Prop(spec.id)));
        all
    }
}

/// One kind of actor's.
#[derive(Clone, Debug)]
struct Concerns {
    /// By the kind of the thing.
    interests: Box<[Interest]>,
    /// The goals that those allow for.
    goals: Vec<GoalId>,
}

/// Each kind's are worked out when an actor of it first looks about.
#[derive(Clone, Debug)]
pub struct Interests {
    by_actor: Box<[OnceLock<Concerns>]>,
    everything: OnceLock<Box<[Interest]>>,
    /// The kinds of all that each name in a rule stands for.
    named: OnceLock<Vec<(NameId, KindId)>>,
}

impl Interests {
    pub fn new(rules: &Rulebook) -> Self {
        let by_actor = rules.kinds.iter().map(|_| OnceLock::new()).collect();
        Self { by_actor, everything: OnceLock::new(), named: OnceLock::new() }
    }

    /// By the kind of the thing.
    #[inline]
    pub fn of(&self, actor: KindId, rules: &Rulebook, atlas: &Atlas) -> &[Interest] {
        &self.concerns(actor, rules, atlas).interests
    }

    pub fn allow_for(&self, (actor, goal): (KindId, GoalId), rules: &Rulebook, atlas: &Atlas) -> bool {
        self.concerns(actor, rules, atlas).goals.contains(&goal)
    }

    pub fn in_everything(&self, rules: &Rulebook) -> &[Interest] {
        self.everything.get_or_init(|| rules.kinds.iter().map(Interest::in_everything).collect())
    }

    #[inline]
    fn concerns(&self, actor: KindId, rules: &Rulebook, atlas: &Atlas) -> &Concerns {
        self.by_actor[actor.index()].get_or_init(|| self.survey(actor, rules, atlas))
    }

    fn survey(&self, actor: KindId, rules: &Rulebook, atlas: &Atlas) -> Concerns {
        let kind = rules.kind(actor);
        // An explorer cannot know what will matter, and nor can the world know what a game will ask of its player.
        if !kind.knows_home || kind.player {
            return Concerns { interests: self.in_everything(rules).into(), goals: Vec::new() };
        }
        let kind_of = |(name, declaration): (NameId, u32)| (name, atlas.declarations()[declaration as usize].kind);
        let mut survey = Survey {
            rules,
            actor,
            named: self.named.get_or_init(|| atlas.meanings().into_iter().map(kind_of).collect()),
            interests: vec![Interest { sides: Changed::PLACE, ..Interest::default() }; rules.kinds.len()],
            goals: Vec::new(),
            roles: Vec::new(),
        };
        let declared = atlas.declarations().iter().filter(|declaration| declaration.kind == actor);
        for persona in declared.filter_map(|declaration| declaration.persona).chain(kind.persona) {
            rules.persona(persona).goals.iter().for_each(|&goal| survey.enter_goal(goal));
        }
        survey.enter_what_is_given();
        survey.read_goals();
        survey.read_interactions();
        survey.read_the_way();
        Concerns { interests: survey.interests.into(), goals: survey.goals }
    }
}

/// The kinds that each slot can hold. `None` is any.
type Scope = [Option<Vec<KindId>>; PARTICIPANTS_MAX];

struct Survey<'a> {
    rules: &'a Rulebook,
    actor: KindId,
    named: &'a [(NameId, KindId)],
    interests: Vec<Interest>,
    /// Those that the actor may come to have.
    goals: Vec<GoalId>,
    roles: Vec<RoleId>,
}

impl Survey<'_> {
    fn enter_goal(&mut self, goal: GoalId) {
        if !self.goals.contains(&goal) {
            self.goals.push(goal);
        }
    }

    fn enter_role(&mut self, id: RoleId) {
        let role = self.rules.role(id);
        if self.rules.is_a(self.actor, role.kind) && !self.roles.contains(&id) {
            self.roles.push(id);
            role.goals.iter().for_each(|&goal| self.enter_goal(goal));
        }
    }

    /// The goals and roles that come unasked: from effects, norms and plots, and those that only the game can post.
    fn enter_what_is_given(&mut self) {
        let rules = self.rules;
        let mut is_owned = vec![false; rules.goals.len()];
        let lists = rules.personas.iter().map(|it| &it.goals).chain(rules.roles.iter().map(|role| &role.goals));
        let steps = rules.activities.iter().flat_map(|activity| activity.all_steps());
        lists.flatten().copied().chain(steps.flat_map(Step::sub_goals)).for_each(|goal| is_owned[goal.index()] = true);
        for effect in rules.effects_in_rules() {
            if let Effect::Goal { goal, posts: true, .. } = *effect {
                is_owned[goal.index()] = false;
            }
        }
        (0..).zip(is_owned).filter(|&(_, is_owned)| !is_owned).for_each(|(goal, _)| self.enter_goal(GoalId(goal)));
        let recruited = (0..).map(RoleId).zip(&rules.roles).filter(|(_, role)| role.recruit.is_some());
        recruited.map(|(id, _)| id).chain(rules.repertoire.roles()).for_each(|role| self.enter_role(role));
    }

    fn read_goals(&mut self) {
        let (rules, mut done) = (self.rules, 0);
        while let Some(goal) = self.goals.get(done).map(|&goal| rules.goal(goal)) {
            let scope = self.scope(None, &[]);
            self.read_all(goal.conditions(), &scope);
            self.read(&goal.priority, &scope);
            goal.own_step.iter().flat_map(Step::expressions).for_each(|expr| self.read(expr, &scope));
            goal.served_by.iter().for_each(|&activity| self.read_activity(activity));
            done += 1;
        }
    }

    fn read_activity(&mut self, id: ActivityId) {
        let (rules, activity) = (self.rules, self.rules.activity(id));
        let scope = self.scope(None, activity.at.iter().chain(&activity.participants));
        self.read_all(activity.when.iter().chain(&activity.maintain), &scope);
        self.read_all(activity.role.and_then(|role| rules.role(role).when.as_ref()), &scope);
        activity.suitability.iter().for_each(|expr| self.read(expr, &scope));
        for step in activity.all_steps() {
            step.expressions().into_iter().for_each(|expr| self.read(expr, &scope));
            step.sub_goals().into_iter().for_each(|goal| self.enter_goal(goal));
            match *step {
                Step::Post(goal) => self.enter_goal(goal),
                Step::Take { role, .. } => self.enter_role(role),
                _ => {}
            }
        }
    }

    /// The planner may turn to any interaction that the actor can perform.
    fn read_interactions(&mut self) {
        let (rules, kind) = (self.rules, self.rules.kind(self.actor));
        let can_have = |id: InteractionId| rules.interaction(id).lenders.iter().any(|role| self.roles.contains(role));
        let performed: Vec<_> = kind.performs.iter().copied().filter(|&id| !kind.borrows(id) || can_have(id)).collect();
        for (id, rule) in performed.into_iter().map(|id| (id, rules.interaction(id))) {
            let mut scope = self.scope(Some(rule.targets.clone()), &rule.with);
            self.read_all(&rule.stated, &scope);
            self.read_effects(&rule.then, &scope);
            for &target in &rule.targets {
                scope[usize::from(Slot::FOCUS.0)] = Some(vec![target]);
                for addition in rules.kind(target).suffering(id).unwrap_or_default() {
                    self.read_all(&addition.when, &scope);
                    self.read_effects(&addition.then, &scope);
                }
            }
        }
    }

    /// Gates, lids, tolls and the world's own motivations bear on every plan.
    fn read_the_way(&mut self) {
        let rules = self.rules;
        for (id, kind) in (0..).map(KindId).zip(&rules.kinds) {
            let scope = self.scope(Some(vec![id]), &[]);
            self.read_all(kind.passable.iter().chain(&kind.accessible), &scope);
        }
        let scope = self.scope(None, &[]);
        self.read_all(&rules.tolls, &scope);
        rules.motives.iter().flat_map(|motive| motive.expressions()).for_each(|expr| self.read(expr, &scope));
    }

    /// Also reads what the selectors do.
    fn scope<'s>(&mut self, focus: Option<Vec<KindId>>, selectors: impl IntoIterator<Item = &'s Selector>) -> Scope {
        let mut scope = Scope::default();
        // What an actor reads of itself it need not remember.
        (scope[0], scope[1]) = (Some(Vec::new()), focus);
        for selector in selectors {
            scope[usize::from(selector.slot.0)] = match &selector.candidates {
                Candidates::OfKind(kind) => Some(self.rules.kind(*kind).family.clone()),
                Candidates::Exactly(expr) => {
                    self.read(expr, &scope);
                    self.kinds_of(expr, &scope)
                }
            };
            self.read_all(&selector.filter, &scope);
        }
        scope
    }

    fn read_all<'c>(&mut self, conditions: impl IntoIterator<Item = &'c Condition>, scope: &Scope) {
        conditions.into_iter().for_each(|condition| self.read(&condition.expr, scope));
    }

    fn read_effects(&mut self, effects: &[Effect], scope: &Scope) {
        for effect in effects.iter().flat_map(Effect::with_inner) {
            effect.expressions().into_iter().for_each(|expr| self.read(expr, scope));
            effect.writes().into_iter().for_each(|(owner, key)| self.note(owner, key, scope));
        }
    }

    fn read(&mut self, expr: &Expr, scope: &Scope) {
        let mut scope = scope.clone();
        expr.walk(&mut |node| {
            if let Some(set) = node.set() {
                scope[usize::from(set.slot.0)] = Some(self.rules.kind(set.kind).family.clone());
            }
            node.reads().into_iter().for_each(|(owner, key)| self.note(owner, key, &scope));
        });
    }

    fn note(&mut self, owner: &Expr, key: Key, scope: &Scope) {
        let kinds = self.kinds_of(owner, scope).unwrap_or_else(|| (0..self.interests.len()).map(KindId::at).collect());
        kinds.into_iter().for_each(|kind| self.interests[kind.index()].add(self.rules.kind(kind), key));
    }

    fn kinds_of(&self, expr: &Expr, scope: &Scope) -> Option<Vec<KindId>> {
        let rules = self.rules;
        let mut kinds: Vec<KindId> = match expr {
            Expr::Participant(slot) => return scope[usize::from(slot.0)].clone(),
            Expr::Named { name, .. } => self.named.iter().filter(|it| it.0 == *name).map(|it| it.1).collect(),
            Expr::Nearest(set) | Expr::Best(set) => rules.kind(set.kind).family.clone(),
            Expr::Newborn(_) => return Some(Vec::new()),
            Expr::Prop(_, prop) => {
                let mut referents: Vec<_> = rules.kinds.iter().filter_map(|kind| kind.prop(*prop)?.refers_to).collect();
                referents.dedup();
                referents.into_iter().flat_map(|kind| &rules.kind(kind).family).copied().collect()
            }
            _ => return None,
        };
        kinds.extend(&rules.becomings);
        kinds.sort_unstable();
        kinds.dedup();
        Some(kinds)
    }
}
