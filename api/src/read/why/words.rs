//! From the engine's account of a mind to names.

use std::time::Duration;

use loci_engine::Realm;
use loci_engine::query::{actors, explain, places};
use loci_genii::Means;
use loci_genii::explain::{AlternativeAccount, BeliefAccount, GoalAccount};
use loci_genii::graph::{Graph, Join, Node};
use loci_genii::planner::{Aim, DeedTarget};
use loci_genii::{Act, Look, Op};
use loci_lod::{Blueprint, Passage};
use loci_rules::expr::Slot;
use loci_rules::{InteractionId, Key, Location, Place, Step, Temperament, ThingId};

use super::display::rounded;
use super::{Belief, Explanation, GoalStanding, GraphNode, ScoredAlternative};
use crate::{Prop, RoleHeld};

impl Explanation {
    pub(crate) fn new(realm: &Realm, actor: ThingId) -> Option<Self> {
        let (account, temperament) = explain::account_of(realm, actor)?;
        let (world, doing) = (&**realm.world(), actors::doing(realm, actor));
        let words = Words { realm, world };
        let alternatives: Vec<_> =
            account.alternatives.iter().map(|alternative| words.alternative(alternative, &temperament)).collect();
        let mut goals: Vec<_> = account.goals.iter().map(|goal| words.goal(goal)).collect();
        goals.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        Some(Self {
            actor: world.atlas.name(actor),
            profiles: temperament.profiles(&world.rules).map(|profile| profile.name.clone()).collect(),
            bound_for: places::whereabouts(realm, actor).bound_for.map(|area| world.atlas.name(area)),
            dormant: realm.is_dormant(actor.home())
                && realm.location_now(actor).is_some_and(|at| at.settlement == actor.home()),
            plan: alternatives
                .iter()
                .find(|alternative| alternative.chosen)
                .filter(|_| account.cleaning_up.is_none())
                .map_or_else(
                    || words.steps(account.cleaning_up.as_deref().unwrap_or_default()),
                    |chosen| chosen.steps.clone(),
                ),
            roles: actors::roles(realm, actor).into_iter().map(|held| RoleHeld::new(realm, held)).collect(),
            plots: Vec::new(),
            cleaning_up: account.cleaning_up.is_some(),
            beliefs: account.beliefs.iter().map(|belief| words.belief(belief)).collect(),
            graph: words.graph(&account.graph),
            doing,
            goals,
            alternatives,
        })
    }
}

impl Belief {
    pub(crate) fn new(realm: &Realm, account: &BeliefAccount) -> Self {
        Words { realm, world: realm.world() }.belief(account)
    }
}

struct Words<'a> {
    realm: &'a Realm,
    world: &'a Blueprint,
}

impl Words<'_> {
    fn name(&self, thing: ThingId) -> String {
        self.world.atlas.name(thing)
    }

    fn goal(&self, account: &GoalAccount) -> GoalStanding {
        let (goal, state) = (self.world.rules.goal(account.goal).name.clone(), account.state);
        let state = match () {
            () if account.satisfied => "satisfied",
            () if account.overruled => "overruled",
            () if !state.active() => "inactive",
            () if state.fulfilled() => "done",
            () if account.pursued => "pursued",
            () if state.passed() => "passed",
            () if state.blocked() => "blocked",
            () => "active",
        };
        let why = account.why.as_ref().filter(|_| state == "blocked").map(|why| why.describe(self.world));
        let role = account.role.map(|held| self.world.rules.role(held.role).name.clone());
        GoalStanding { goal, priority: account.priority, role, state, why }
    }

    fn alternative(&self, account: &AlternativeAccount, temperament: &Temperament) -> ScoredAlternative {
        let (rules, factors) = (&self.world.rules, &account.factors);
        let [actions, time, space] = factors.achievement;
        let names = [
            "priority",
            "opportunism",
            "achievement_actions",
            "achievement_time",
            "achievement_space",
            "taste",
            "revaluation",
            "inertia",
        ];
        let values = [
            account.priority,
            factors.opportunism,
            actions,
            time,
            space,
            factors.taste,
            account.revaluation,
            account.inertia,
        ];
        let own = temperament
            .quirks()
            .strengths
            .iter()
            .map(|&(motive, _)| rules.motives[motive].name.as_str())
            .zip(factors.own.iter().copied());
        let rival = Some(("suitability", account.suitability)).filter(|&(_, share)| share < 1.0);
        let mut steps = self.steps(&account.ops);
        let has_range = matches!(account.means, Means::Activity(id) if rules.activity(id).range.is_some());
        if has_range && account.ops.last().is_some_and(Op::leaves_settlement) {
            steps.push(format!("go on to {}", self.name(account.site)));
        }
        steps.extend(account.expected.iter().map(|&id| format!("then {}", rules.interaction(id).name)));
        steps.extend(account.stops_at.and_then(|step| match &account.means.steps(rules, account.goal)[step] {
            Step::Goal(goal) => Some(format!("see to {}", rules.goal(*goal).name)),
            Step::WaitUntil { condition, .. } => Some(format!("wait until {}", condition.text)),
            Step::Wait(_) => Some("wait".into()),
            Step::Choose(_) => Some("choose what to see to".into()),
            Step::Follow { .. } => Some("follow".into()),
            Step::Gather | Step::Meet => Some("wait for the others".into()),
            Step::Take { role, .. } => Some(format!("take the role {}", rules.role(*role).name)),
            _ => None,
        }));
        ScoredAlternative {
            goal: rules.goal(account.goal).name.clone(),
            activity: if let Means::Activity(id) = account.means {
                Some(rules.activity(id).name.clone())
            } else {
                None
            },
            chosen: account.in_hand,
            steps,
            factors: names
                .into_iter()
                .zip(values)
                .chain(own)
                .chain(rival)
                .map(|(name, factor)| (name.to_owned(), factor))
                .collect(),
            score: account.score,
        }
    }

    /// The legs of one walk make one step.
    fn steps(&self, ops: &[Op]) -> Vec<String> {
        let is_walk = |op: &Op| op.is_move() && !op.leaves_settlement();
        let step = |run: &[Op]| match &run[0].act {
            Act::Do { interaction, cast } => self.deed(*interaction, cast),
            Act::Look(Look::Around) => "explore".into(),
            Act::Look(Look::About) => "look".into(),
            Act::Look(Look::At(fact)) => format!("check on {}", self.name(fact.thing())),
            Act::Cross { passage: Passage::Road(_), to } => {
                format!("take the road to {}", self.name(self.world.atlas.area_at(*to)))
            }
            Act::Walk { .. } | Act::Cross { .. } => {
                format!("walk {}", rounded(Duration::from_millis(run.iter().map(|op| op.takes.0 as u64).sum())))
            }
        };
        ops.chunk_by(|a, b| is_walk(a) && is_walk(b)).map(step).collect()
    }

    fn deed(&self, interaction: InteractionId, cast: &[ThingId]) -> String {
        let with: Vec<String> = cast[1..].iter().map(|&thing| self.name(thing)).collect();
        let with = if with.is_empty() { String::new() } else { format!(" with {}", with.join(" and ")) };
        format!("{} {}{with}", self.world.rules.interaction(interaction).name, self.name(cast[0]))
    }

    fn location(&self, at: Location) -> String {
        let tile = self.world.atlas.layout(at.settlement).position(at.spot).tile.map(|[x, y]| format!(" [{x}, {y}]"));
        format!("in {}{}", self.name(self.world.atlas.area_at(at)), tile.unwrap_or_default())
    }

    fn belief(&self, account: &BeliefAccount) -> Belief {
        let rules = &self.world.rules;
        let (about, value) = match (account.fact.key(), Place::from_bits(account.bits)) {
            (Key::Prop(prop), _) => {
                (rules.prop(prop).name.as_str(), Prop::new(self.realm, prop, f64::from_bits(account.bits)).to_string())
            }
            (Key::Stock(good), _) => (rules.good(good), account.bits.to_string()),
            (Key::Place, Place::At(at)) => ("place", self.location(at)),
            (Key::Place, Place::In(holder)) => ("place", format!("with {}", self.name(holder))),
            (Key::Place, Place::Unknown) => ("place", "unknown".into()),
            (Key::Place, Place::Gone) => ("place", "gone".into()),
        };
        let source = match (account.age, account.witnessed) {
            (None, _) => "in view",
            (_, true) => "remembered",
            (_, false) => "assumed",
        };
        let age = Duration::from_millis(account.age.map_or(0, |age| age.0.max(0) as u64));
        Belief {
            thing: self.name(account.fact.thing()),
            about: about.into(),
            value,
            source,
            age,
            confidence: account.confidence,
        }
    }

    fn graph(&self, graph: &Graph) -> Vec<GraphNode> {
        let node = |(id, node): (usize, &Node)| GraphNode {
            label: self.label(node),
            needs: match node.join {
                Join::Met => "met",
                Join::And | Join::NotYet => "all",
                Join::Or => "any",
            },
            children: node.children.iter().map(|&child| child as usize).collect(),
            root: id < graph.roots(),
            in_hand: node.in_hand,
            not_yet: node.join == Join::NotYet,
        };
        graph.nodes().iter().enumerate().map(node).collect()
    }

    fn label(&self, node: &Node) -> String {
        let rules = &self.world.rules;
        match node.aim {
            Aim::Goal(goal) => format!("goal {}", rules.goal(goal).name),
            Aim::Activity(activity, with) => format!(
                "activity {}{}",
                rules.activity(activity).name,
                with[Slot::FOCUS].some().map_or(String::new(), |site| format!(" at {}", self.name(site)))
            ),
            Aim::Condition { with, value, .. } => {
                let text = node.expr().map(|expr| explain::spell(self.realm, expr, &with)).unwrap_or_default();
                if value { text } else { format!("not {text}") }
            }
            Aim::Goods { holder, good, amount } => format!("{amount} {} in {}", rules.good(good), self.name(holder)),
            Aim::Room { holder, good, amount } => {
                format!("room for {amount} {} in {}", rules.good(good), self.name(holder))
            }
            Aim::Deed(id, DeedTarget::Named(target)) => {
                format!("do {}({})", rules.interaction(id).name, self.name(target))
            }
            Aim::Deed(id, DeedTarget::AnyOf(kind)) => {
                format!("do {}(any {})", rules.interaction(id).name, rules.kind(kind).name)
            }
            Aim::Deed(id, DeedTarget::Any) => format!("do {}(any)", rules.interaction(id).name),
            Aim::Act(id, with) => self.deed(id, with.cast(rules.interaction(id).with.len())),
            Aim::Move(thing, _) => format!("go to {}", self.name(thing)),
            Aim::Explore => "explore".into(),
        }
    }
}
