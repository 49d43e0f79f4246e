//! Warnings: what is allowed, but cannot be what the author meant.

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_rules::expr::Slot;
use loci_rules::{
    Candidates, Expr, Geography, GoalId, InteractionId, Key, KindId, Place, Rulebook, Step, Target, ThingId,
};

use crate::document::Document;
use crate::node::Node;
use crate::problem::{Report, Span};
use loci_rules::syntax::called_in;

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
    let linter = Linter { world, rules, present: firsts.iter().map(|&(_, thing)| atlas.kind_of(thing)).collect() };
    // A pack offers more than any one world uses.
    let own = |table, index: usize| {
        Some(document.root.under(table)[index].key_span).filter(|&span| !document.is_from_pack(span))
    };
    let actors: BTreeSet<_> = firsts
        .iter()
        .filter_map(|&(_, thing)| Some((atlas.kind_of(thing), atlas.declaration(thing).persona?)))
        .collect();
    for &(kind, persona) in &actors {
        for &goal in rules.persona(persona).goals.iter().filter(|&&goal| !linter.is_achievable(goal, kind, 0)) {
            let span = document.root.under("goal")[goal.index()].key_span;
            let message =
                format!("nothing that a `{}` can do achieves `{}`", rules.kind(kind).name, rules.goal(goal).name);
            report.warn(
                span,
                message,
                Some("check its `performs`, and that something in the world `suffers` what the goal needs".into()),
            );
        }
    }
    for (id, rule) in rules.interactions.iter().enumerate() {
        let performed = actors.iter().any(|&(kind, _)| rules.kind(kind).performs(InteractionId::at(id)));
        let lack = if !performed { "no actor performs" } else { "nothing in the world suffers" };
        if let Some(span) = own("interaction", id).filter(|_| !(performed && linter.is_suffered(InteractionId::at(id))))
        {
            report.warn(span, format!("{lack} `{}`", rule.name), None);
        }
    }
    warn_of_uncalled_effects(document, report);
    let (kinds, named) = linter.of_consequence(actors.iter().map(|(kind, _)| *kind).collect(), &firsts);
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
    let texts = callers.filter_map(|caller| caller.node.get("then")).flat_map(Node::items).filter_map(Node::text);
    let called: BTreeSet<&str> = texts.filter_map(called_in).collect();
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

impl Linter<'_> {
    fn is_suffered(&self, id: InteractionId) -> bool {
        self.rules.interaction(id).targets.iter().any(|kind| self.present.contains(kind))
    }

    fn exists(&self, kind: KindId) -> bool {
        self.rules.kind(kind).family.iter().any(|kind| self.present.contains(kind))
    }

    fn can_do(&self, id: InteractionId, actor: KindId) -> bool {
        let filled = |candidates: &Candidates| !matches!(*candidates, Candidates::OfKind(kind) if !self.exists(kind));
        self.rules.kind(actor).performs(id)
            && self.is_suffered(id)
            && self.rules.interaction(id).with.iter().all(|selector| filled(&selector.candidates))
    }

    fn is_achievable(&self, id: GoalId, actor: KindId, depth: usize) -> bool {
        let goal = self.rules.goal(id);
        let by_activity = goal.served_by.iter().map(|&activity| self.rules.activity(activity)).any(|activity| {
            let mut selectors = activity.at.iter().chain(&activity.participants);
            selectors.all(|selector| !matches!(selector.candidates, Candidates::OfKind(kind) if !self.exists(kind)))
                // An `achieve` step may hold already, or be brought about by others.
                && activity.steps.iter().all(|step| matches!(step, Step::Achieve(_)) || self.can_take(step, actor, depth))
        });
        by_activity || goal.own_step.as_ref().is_some_and(|step| self.can_take(step, actor, depth))
    }

    fn can_take(&self, step: &Step, actor: KindId, depth: usize) -> bool {
        match step {
            Step::Do { target: Target::AnyOf(kind), .. } if !self.exists(*kind) => false,
            Step::Do { interaction, .. } => self.can_do(*interaction, actor),
            Step::Achieve(condition) => self.can_change(&condition.expr, actor),
            Step::Goal(goal) => depth == DEPTH_MAX || self.is_achievable(*goal, actor, depth + 1),
            Step::Look | Step::Wait(_) | Step::WaitUntil { .. } => true,
        }
    }

    /// Whether the actor can change anything that a condition reads, or can walk to where it holds.
    fn can_change(&self, expr: &Expr, actor: KindId) -> bool {
        let mut found = false;
        expr.walk(&mut |node| {
            let Some((owner, key)) = node.reads() else { return };
            let on_foot =
                key == Key::Place && (*owner == Expr::Participant(Slot::ACTOR) || matches!(node, Expr::Distance(_)));
            found |= on_foot || self.rules.writers_of(key).iter().any(|writer| self.can_do(writer.interaction, actor));
        });
        found
    }

    /// The kinds, and the declarations of single things, that some rule could involve.
    fn of_consequence(&self, performers: Vec<KindId>, firsts: &[(u32, ThingId)]) -> (BTreeSet<KindId>, BTreeSet<u32>) {
        let (rules, atlas) = (self.rules, &self.world.atlas);
        let performed = (0..rules.interactions.len())
            .map(InteractionId::at)
            .filter(|&id| performers.iter().any(|&kind| rules.kind(kind).performs(id)));
        let performed: Vec<_> = performed.map(|id| rules.interaction(id)).collect();
        let selectors = rules.activities.iter().flat_map(|activity| activity.at.iter().chain(&activity.participants));
        let selected = selectors.chain(performed.iter().flat_map(|rule| &rule.with));
        let selected = selected
            .filter_map(|selector| if let Candidates::OfKind(kind) = selector.candidates { Some(kind) } else { None });
        let referred = rules.kinds.iter().flat_map(|kind| &kind.props).filter_map(|prop| prop.refers_to);
        let in_the_way = (0..rules.kinds.len()).map(KindId::at).filter(|&kind| rules.kind(kind).passable.is_some());
        let families = selected.chain(referred).flat_map(|kind| rules.kind(kind).family.iter().copied());
        let kinds = families.chain(in_the_way).chain(performed.iter().flat_map(|rule| rule.targets.iter().copied()));
        let holders = firsts.iter().filter_map(|&(_, thing)| {
            if let Place::In(holder) = atlas.first_place(thing) { Some(holder) } else { None }
        });
        (kinds.collect(), atlas.named_in_rules().chain(holders).map(|thing| atlas.declaration_of(thing)).collect())
    }
}
