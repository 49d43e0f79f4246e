//! Warnings of effects that would move goods or things across a border, where the world's start can tell.

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_rules::expr::Slot;
use loci_rules::{
    Bindings, Compound, Effect, Expr, Geography, InteractionId, KindId, Obstacle, Place, PropId, Step, Target, ThingId,
};

use crate::parse::{Report, Span};
use crate::source::document::Document;

const HELP: &str = "it will fail: have an actor carry them along a road, or keep the count in a prop";

pub fn warn(world @ Blueprint { rules, atlas, .. }: &Blueprint, document: &Document, report: &Report) {
    if world.publicity.period.is_none() {
        return;
    }
    let written = rules.effects_in_rules().filter_map(|effect| match *effect {
        Effect::Set { prop, .. } => Some(prop),
        _ => None,
    });
    let firsts = atlas.designs().into_iter().flat_map(|(home, _)| {
        let mut seen = BTreeSet::new();
        let natives = (0..atlas.design(home).natives.len()).map(move |local| ThingId::new(home, local));
        natives.filter(move |&thing| seen.insert(atlas.declaration_of(thing)))
    });
    let linter = BorderLinter { world, written: written.collect(), firsts: firsts.collect() };
    let say = |span: Span, name: &str, obstacle: Obstacle| {
        let cause = obstacle.describe(rules, &|thing| atlas.name(thing));
        report.warn(span, format!("`{name}` reaches into another settlement: {cause}"), Some(HELP.into()));
    };
    for (id, table) in (0..).map(InteractionId).zip(document.root.under("interaction")) {
        linter.in_interaction(id).into_iter().for_each(|found| say(table.key_span, &table.key, found));
    }
    for (role, table) in rules.roles.iter().zip(document.root.under("role")) {
        let sites = linter.first_of(&rules.kind(rules.specialist(role.specialist).kind).family);
        let mut found = sites.filter(|&site| linter.stays(site)).filter_map(|site| {
            let member = linter.near(site, &rules.kind(role.kind).family).find(|&thing| atlas.is_actor(thing))?;
            linter.in_effects(role.on_take.iter().chain(&role.on_leave), Bindings::new(member, site))
        });
        found.next().into_iter().for_each(|found| say(table.key_span, &table.key, found));
    }
}

struct BorderLinter<'a> {
    world: &'a Blueprint,
    /// The props that some rule sets.
    written: BTreeSet<PropId>,
    /// The first instance of each declaration in each design of settlement.
    firsts: Vec<ThingId>,
}

impl BorderLinter<'_> {
    fn first_of(&self, kinds: &[KindId]) -> impl Iterator<Item = ThingId> {
        self.firsts.iter().copied().filter(|&thing| kinds.contains(&self.world.atlas.kind_of(thing)))
    }

    /// One of each kind that begins in the same settlement.
    fn near(&self, thing: ThingId, kinds: &[KindId]) -> impl Iterator<Item = ThingId> {
        let design = self.world.atlas.design(thing.home());
        kinds.iter().filter_map(move |&kind| Some(ThingId::new(thing.home(), *design.of_kind(kind).first()? as usize)))
    }

    fn in_interaction(&self, id: InteractionId) -> Option<Obstacle> {
        let Blueprint { rules, atlas, .. } = self.world;
        let rule = rules.interaction(id);
        let additions = rules.additions_to(id);
        let effects = rule.then.iter().chain(&rule.on_fumble).chain(additions.flat_map(|addition| &addition.then));
        effects.flat_map(ends_of).find(|end| !matches!(end, Expr::Participant(_)))?;
        let elsewhere: Vec<_> = self.first_of(&rule.targets).take(1).collect();
        let target_of = |step| match step {
            &Step::Do { interaction, ref target, .. } if interaction == id => Some(target),
            _ => None,
        };
        let in_activities = rules.activities.iter().flat_map(|activity| activity.all_steps()).filter_map(target_of);
        let mut uses: Vec<&Target> = in_activities.collect();
        // An activity or a condition may first bring those who can move to the right place.
        let may_travel_first = !uses.is_empty() || rule.minds_the_walk;
        uses.extend(rules.goals.iter().flat_map(|goal| &goal.own_step).filter_map(target_of));
        let performs = |&&thing: &&ThingId| atlas.is_actor(thing) && rules.kind(atlas.kind_of(thing)).performs(id);
        self.firsts.iter().filter(performs).find_map(|&actor| {
            let given = |target: &&Target| match target {
                Target::Given(expr) => self.meaning(expr, Bindings::new(actor, ThingId::NONE)),
                _ => None,
            };
            let given: Option<Vec<_>> = uses.iter().map(given).collect();
            let near = || Some(self.near(actor, &rule.targets).collect()).filter(|near: &Vec<_>| !near.is_empty());
            let targets = given.filter(|given| !given.is_empty()).or_else(near);
            let targets = targets.unwrap_or_else(|| elsewhere.clone());
            targets.into_iter().filter(|&target| !may_travel_first || self.stays(target)).find_map(|target| {
                let additions = rules.kind(atlas.kind_of(target)).suffering(id)?;
                let effects = rule.then.iter().chain(&rule.on_fumble).chain(additions.iter().flat_map(|it| &it.then));
                self.in_effects(effects, Bindings::new(actor, target))
            })
        })
    }

    /// They take place where the focus began.
    fn in_effects<'e>(&self, mut effects: impl Iterator<Item = &'e Effect>, with: Bindings) -> Option<Obstacle> {
        let focus = with[Slot::FOCUS];
        effects.find_map(|effect| {
            let mut things = ends_of(effect).into_iter().filter_map(|end| self.meaning(end, with));
            let far = things.find(|&thing| thing.home() != focus.home() && self.stays(thing))?;
            Some(Obstacle::Apart([focus, far], [focus.home(), far.home()]))
        })
    }

    /// What an expression stands for, if no rule can change that.
    fn meaning(&self, expr: &Expr, with: Bindings) -> Option<ThingId> {
        let Blueprint { rules, atlas, .. } = self.world;
        match *expr {
            Expr::Participant(slot) => with[slot].some(),
            Expr::Named { name, seen_from } => atlas.named(name, with[seen_from].some()?).some(),
            Expr::Prop(ref owner, prop) if !self.written.contains(&prop) => {
                let owner = self.meaning(owner, with)?;
                ThingId::from_value(atlas.first_value(owner, rules.kind(atlas.kind_of(owner)).prop(prop)?, 0)).some()
            }
            _ => None,
        }
    }

    /// Whether a thing never leaves the settlement that it began in.
    fn stays(&self, thing: ThingId) -> bool {
        let Blueprint { rules, atlas, .. } = self.world;
        let holder =
            |&inner: &ThingId| if let Place::In(holder) = atlas.first_place(inner) { Some(holder) } else { None };
        atlas.settlement(thing.home()).roads.is_empty()
            || std::iter::successors(Some(thing), holder).all(|thing| !rules.kind(atlas.kind_of(thing)).moves)
    }
}

/// What must be in the settlement for an effect to apply.
fn ends_of(effect: &Effect) -> Vec<&Expr> {
    match effect {
        Effect::Goods { from, to, .. } => from.iter().chain(to).collect(),
        Effect::Bequeath { from, .. } => vec![from],
        Effect::Compound(compound) => match &**compound {
            Compound::Spawn { holder, .. } => vec![holder],
            Compound::OfNewborn(effect) => ends_of(effect),
            // What happens only in some cases may well happen only where it can.
            Compound::Tie { .. } | Compound::If { .. } | Compound::Each { .. } => Vec::new(),
        },
        Effect::Set { .. } | Effect::Emit { .. } | Effect::Talk { .. } => Vec::new(),
        _ => effect.expressions().into_vec(),
    }
}
