//! Warnings of rules that can never be used, and of things that can affect nothing.

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_rules::expr::Slot;

use loci_rules::{
    Candidates, Condition, Duration, Expr, Geography, GoalId, InteractionId, Key, KindId, PersonaId, Place, RoleId,
    Rulebook, Selector, Step, Target, ThingId, Window,
};

use crate::kinds::mixins::ANYTHING;
use crate::parse::{Node, Report, Span};
use crate::source::document::Document;

/// How deep sub-goals are followed.
const DEPTH_MAX: usize = 4;

struct Linter<'a> {
    world: &'a Blueprint,
    rules: &'a Rulebook,
    /// The kinds of which the world has anything.
    present: BTreeSet<KindId>,
}

/// `declared` has the place of each declaration's name.
pub fn warn(world: &Blueprint, document: &Document, declared: &[Span], report: &Report) {
    let (rules, atlas) = (&world.rules, &world.atlas);
    let firsts = atlas.first_instances();
    let present = firsts
        .iter()
        .map(|&(_, thing)| atlas.kind_of(thing))
        .chain(rules.becomings.iter().chain(&rules.spawnings).copied());
    let linter = Linter { world, rules, present: present.collect() };
    // A pack offers more than any one world uses.
    let own = |table, index: usize| {
        Some(document.root.under(table)[index].key_span).filter(|&span| !document.is_from_pack(span))
    };
    let actors: BTreeSet<_> = firsts
        .iter()
        .filter_map(|&(_, thing)| Some((atlas.kind_of(thing), atlas.declaration(thing).persona?)))
        .chain(rules.becomings.iter().filter_map(|&kind| Some((kind, rules.kind(kind).persona?))))
        .collect();
    for &(kind, persona) in &actors {
        for &goal in rules.persona(persona).goals.iter().filter(|&&goal| !linter.is_achievable(goal, kind, 0)) {
            let span = document.root.under("goal")[goal.index()].key_span;
            if document.is_from_pack(span) && atlas.settlements_with(kind) == 0 {
                continue;
            }
            let message =
                format!("nothing that a `{}` can do achieves `{}`", rules.kind(kind).name, rules.goal(goal).name);
            report.warn(
                span,
                message,
                Some("check its `performs`, and that something in the world `suffers` what the goal needs".into()),
            );
        }
    }
    let in_use: BTreeSet<InteractionId> =
        actors.iter().flat_map(|&(kind, _)| &rules.kind(kind).performs).copied().collect();
    for (id, rule) in rules.interactions.iter().enumerate() {
        let performed = in_use.contains(&InteractionId::at(id));
        let lack = if !performed { "no actor performs" } else { "nothing in the world suffers" };
        if let Some(span) = own("interaction", id).filter(|_| !(performed && linter.is_suffered(InteractionId::at(id))))
        {
            report.warn(span, format!("{lack} `{}`", rule.name), None);
        }
    }
    warn_of_uncalled_effects(document, report);
    linter.warn_of_roles(&actors, document, report);
    linter.warn_of_casts(document, report);
    actors.iter().for_each(|&(kind, persona)| warn_of_holes(rules, kind, persona, document, report));
    let (kinds, named) = linter.of_consequence(&in_use, &firsts);
    for &(declaration, thing) in &firsts {
        let (kind, own) = (atlas.kind_of(thing), atlas.declaration(thing));
        // Scenery says that it is the game's by having `host` data.
        let matters =
            atlas.is_area(thing) || own.persona.is_some() || own.host.is_some() || rules.kind(kind).host.is_some();
        if !matters && !kinds.contains(&kind) && !named.contains(&declaration) {
            let help =
                "it suffers nothing that anybody performs, and no rule uses it; give it `host` data if it is scenery";
            report.warn(
                declared[declaration as usize],
                format!("this `{}` can affect nothing", rules.kind(kind).name),
                Some(help.into()),
            );
        }
    }
}

/// A named effect is checked where it is called, so one that no rule calls has not been checked at all.
fn warn_of_uncalled_effects(document: &Document, report: &Report) {
    let root = &document.root;
    let additions = root.under("kind").iter().flat_map(|kind| kind.node.under("also"));
    let callers = root.under("interaction").iter().chain(root.under("effect")).chain(additions);
    let lists = callers
        .chain(root.under("role"))
        .chain(root.under("notable").iter().flat_map(|notable| notable.node.under("reaction")))
        .chain(root.under("plot").iter().flat_map(|plot| plot.node.under("transition")))
        .flat_map(|caller| {
            ["then", "on_fumble", "on_take", "on_leave", "on_succession"].map(|key| caller.node.get(key))
        });
    let orders =
        root.under("specialist").iter().flat_map(|specialist| specialist.node.under("orders")).map(|order| &order.node);
    let texts = lists.flatten().chain(orders).flat_map(Node::items).filter_map(Node::text);
    // A call may stand anywhere in an `if` or a `for each`.
    let called: BTreeSet<&str> = texts.flat_map(|text| text.split_inclusive('(')).filter_map(last_called).collect();
    for effect in root
        .under("effect")
        .iter()
        .filter(|effect| !called.contains(effect.key.as_str()) && !document.is_from_pack(effect.key_span))
    {
        report.warn(
            effect.key_span,
            format!("no rule calls `{}`, so it is checked only when a command does", effect.key),
            None,
        );
    }
}

/// The word before the bracket that a text ends with.
fn last_called(text: &str) -> Option<&str> {
    text.strip_suffix('(')?.trim_end().rsplit([' ', '\n', '{', ';']).next()
}

/// The steps that are in no `if`.
fn unconditional(steps: &[Step]) -> impl Iterator<Item = &Step> {
    let mut inside = 0_u16;
    steps.iter().filter(move |step| {
        let is_outside = inside == 0;
        let opens = if let Step::Unless { skip, .. } | Step::Skip(skip) = step { *skip } else { 0 };
        inside = inside.saturating_sub(1).max(opens);
        is_outside
    })
}

/// A routine is several goals with hours that activities serve. With no other such goal, nothing fills its gaps.
fn warn_of_holes(rules: &Rulebook, kind: KindId, persona: PersonaId, document: &Document, report: &Report) {
    let is_lasting = |&&id: &&GoalId| rules.goal(id).own_step.is_none() && rules.goal(id).trigger.is_none();
    let lasting: Vec<GoalId> = rules.persona(persona).goals.iter().filter(is_lasting).copied().collect();
    let windows: Option<Vec<Window>> = lasting.iter().map(|&id| rules.goal(id).during).collect();
    let Some(windows) = windows.filter(|windows| windows.len() > 1) else { return };
    for (&id, window) in lasting.iter().zip(&windows) {
        let from = window.closes();
        let phases = || windows.iter().map(|other| other.phase(from));
        let Some(length) = phases().map(|phase| phase.changes_in).min().filter(|_| !phases().any(|phase| phase.open))
        else {
            continue;
        };
        let [from, to] = [from, from + length]
            .map(|time| time.0 % Duration::DAY.0 / Duration::MINUTE.0)
            .map(|minutes| format!("{:02}:{:02}", minutes / 60, minutes % 60));
        report.warn(
            document.root.under("goal")[id.index()].key_span,
            format!("a `{}` has nothing to do from {from} to {to}", rules.kind(kind).name),
            Some("give it a goal with no hours to fall back on, such as the standard pack's `idle`".into()),
        );
    }
}

impl Linter<'_> {
    fn warn_of_roles(&self, actors: &BTreeSet<(KindId, PersonaId)>, document: &Document, report: &Report) {
        let rules = self.rules;
        let steps = rules.activities.iter().flat_map(|activity| &activity.steps);
        let taken = steps.filter_map(|step| if let Step::Take { role, .. } = *step { Some(role) } else { None });
        let given = rules.repertoire.transitions().flat_map(|transition| &transition.join).map(|joining| joining.role);
        let joined: BTreeSet<RoleId> = taken.chain(given).collect();
        for ((id, role), table) in (0..).map(RoleId).zip(&rules.roles).zip(document.root.under("role")) {
            let specialist = rules.specialist(role.specialist);
            let is_from_pack = document.is_from_pack(table.key_span);
            if is_from_pack && !specialist.in_use {
                continue;
            }
            let takers: Vec<KindId> =
                actors.iter().map(|&(kind, _)| kind).filter(|&kind| rules.is_a(kind, role.kind)).collect();
            let is_never = |condition: &Option<Condition>| {
                condition.as_ref().is_some_and(|condition| *condition.expr == Expr::Constant(0.0))
            };
            let lack = match role.slot.as_ref().map(|slot| &slot.candidates) {
                _ if !self.exists(specialist.kind) => {
                    format!("nothing in the world has the specialist `{}`", specialist.name)
                }
                _ if takers.is_empty() => "no actor is of a kind that it is `for`".into(),
                Some(&Candidates::OfKind(kind)) if !self.exists(kind) => {
                    format!("there is no `{}` for its slot", rules.kind(kind).name)
                }
                _ if matches!(role.places, Some(Expr::Constant(places)) if places < 1.0) => "it has no places".into(),
                _ if is_never(&role.when) || is_never(&specialist.when) => "its `when` never holds".into(),
                _ if role.recruit.is_none()
                    && !joined.contains(&id)
                    && !takers.iter().any(|&kind| rules.kind(kind).player) =>
                {
                    "no activity has it as its `role` or joins it, and it has no `recruit`".into()
                }
                _ => {
                    let is_hopeless = |&&goal: &&GoalId| {
                        !is_from_pack && !takers.iter().any(|&kind| self.is_achievable(goal, kind, 0))
                    };
                    for goal in role.goals.iter().filter(is_hopeless) {
                        let message =
                            format!("nothing that a `{}` can do achieves `{}`", role.name, rules.goal(*goal).name);
                        report.warn(document.root.under("goal")[goal.index()].key_span, message, None);
                    }
                    continue;
                }
            };
            report.warn(table.key_span, format!("nobody can fill the role `{}`: {lack}", role.name), None);
        }
    }

    fn warn_of_casts(&self, document: &Document, report: &Report) {
        let atlas = &self.world.atlas;
        let actors = std::cell::LazyCell::new(|| atlas.actor_count());
        for (activity, table) in self.rules.activities.iter().zip(document.root.under("activity")) {
            if let Some(Expr::Constant(least)) = activity.casting.as_ref().map(|casting| &casting.least)
                && *least > *actors as f64
                && !document.is_from_pack(table.key_span)
            {
                report.warn(
                    table.key_span,
                    format!("`{}` needs {least} actors, and the world has {}", activity.name, *actors),
                    None,
                );
            }
        }
    }

    fn is_suffered(&self, id: InteractionId) -> bool {
        self.rules.interaction(id).targets.iter().any(|kind| self.present.contains(kind))
    }

    fn exists(&self, kind: KindId) -> bool {
        self.rules.kind(kind).family.iter().any(|kind| self.present.contains(kind))
    }

    fn can_do(&self, id: InteractionId, actor: KindId) -> bool {
        self.rules.kind(actor).performs(id)
            && self.is_suffered(id)
            && self.rules.interaction(id).with.iter().all(|selector| self.can_fill(selector))
    }

    fn can_fill(&self, selector: &Selector) -> bool {
        !matches!(selector.candidates, Candidates::OfKind(kind) if !self.exists(kind))
    }

    fn is_achievable(&self, id: GoalId, actor: KindId, depth: usize) -> bool {
        let goal = self.rules.goal(id);
        let by_activity = goal.served_by.iter().map(|&activity| self.rules.activity(activity)).any(|activity| {
            let mut selectors = activity.at.iter().chain(&activity.participants);
            selectors.all(|selector| self.can_fill(selector))
                // An `achieve` step may hold already, or be brought about by others.
                && unconditional(&activity.steps).all(|step| matches!(step, Step::Achieve(_)) || self.can_take(step, actor, depth))
        });
        by_activity || goal.own_step.as_ref().is_some_and(|step| self.can_take(step, actor, depth))
    }

    fn can_take(&self, step: &Step, actor: KindId, depth: usize) -> bool {
        match step {
            Step::Do { target: Target::AnyOf(kind), .. } if !self.exists(*kind) => false,
            Step::Do { interaction, .. } => self.can_do(*interaction, actor),
            Step::Achieve(condition) => self.can_change(&condition.expr, actor),
            Step::Goal(_) | Step::Choose(_) => {
                depth == DEPTH_MAX
                    || step.sub_goals().into_iter().any(|goal| self.is_achievable(goal, actor, depth + 1))
            }
            Step::Take { role, .. } => self.rules.is_a(actor, self.rules.role(*role).kind),
            _ => true,
        }
    }

    /// Whether the actor can change anything that a condition reads, or can walk to where it holds.
    fn can_change(&self, expr: &Expr, actor: KindId) -> bool {
        let mut found = false;
        expr.walk(&mut |node| {
            found |= self.rules.makers_for(node).any(|maker| self.can_do(maker.interaction, actor));
            let Some((owner, key)) = node.reads() else { return };
            let on_foot =
                key == Key::Place && (*owner == Expr::Participant(Slot::ACTOR) || matches!(node, Expr::Distance(_)));
            found |= on_foot || self.rules.writers_of(key).iter().any(|writer| self.can_do(writer.interaction, actor));
        });
        found
    }

    /// The kinds, and the declarations of single things, that some rule could involve.
    fn of_consequence(
        &self,
        performed: &BTreeSet<InteractionId>,
        firsts: &[(u32, ThingId)],
    ) -> (BTreeSet<KindId>, BTreeSet<u32>) {
        let (rules, atlas) = (self.rules, &self.world.atlas);
        let performed: Vec<_> = performed.iter().map(|&id| rules.interaction(id)).collect();
        let selectors = rules.activities.iter().flat_map(|activity| activity.at.iter().chain(&activity.participants));
        let in_roles = rules.roles.iter().flat_map(|role| role.slot.iter().chain(&role.line));
        let selected = selectors.chain(in_roles).chain(performed.iter().flat_map(|rule| &rule.with));
        let selected = selected.filter_map(|selector| selector.candidates.kind());
        let referred = rules.kinds.iter().flat_map(|kind| &kind.props).filter_map(|prop| prop.refers_to);
        let mut referred: Vec<KindId> = referred.filter(|&kind| rules.kind(kind).name != ANYTHING).collect();
        for expr in rules.expressions() {
            expr.walk(&mut |node| referred.extend(node.set().map(|set| set.kind)));
        }
        for part in rules.repertoire.plots.iter().flat_map(|plot| &plot.parts) {
            referred.extend(part.who.rule.kind());
        }
        referred.extend(rules.repertoire.plots.iter().flat_map(|plot| &plot.each).map(|sites| sites.kind));
        let in_the_way = (0..rules.kinds.len()).map(KindId::at).filter(|&kind| rules.kind(kind).passable.is_some());
        let families = BTreeSet::from_iter(selected.chain(referred))
            .into_iter()
            .flat_map(|kind| rules.kind(kind).family.iter().copied());
        let kinds = families.chain(in_the_way).chain(performed.iter().flat_map(|rule| rule.targets.iter().copied()));
        let holders = firsts.iter().filter_map(|&(_, thing)| {
            if let Place::In(holder) = atlas.first_place(thing) { Some(holder) } else { None }
        });
        let holders = holders.chain(rules.repertoire.plots.iter().flat_map(|plot| plot.named.iter().copied()));
        (kinds.collect(), holders.map(|thing| atlas.declaration_of(thing)).chain(atlas.named_in_rules()).collect())
    }
}
