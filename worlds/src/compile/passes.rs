//! The two passes over the rules: naming them all, and then compiling each sort in its turn.

use std::collections::BTreeMap;

use loci_rules::expr::Slot;
use loci_rules::extension::Extensions;
use loci_rules::{
    Activity, ActivityId, Condition, Goal, GoalId, Interaction, InteractionId, KindId, RoleId, Rulebook, SpecialistId,
    VOCABULARY_MAX,
};

use super::{RuleCompiler, participant};
use crate::format::files;
use crate::format::rules::GOOD;
use crate::kinds::KindNotes;
use crate::parse::{Fields, Report};
use crate::source::document::Document;
use crate::space::scopes::FlatWorld;
use crate::texts::TextTable;

/// Enters every rule's name, so that rules can refer to each other in any order. `None` past a limit.
pub fn name_everything(
    document: &Document,
    rules: &mut Rulebook,
    host: &mut BTreeMap<String, String>,
    report: &Report,
) -> Option<()> {
    let root = &document.root;
    for entries in files::RULES.iter().map(|table| root.under(table.name)) {
        entries.iter().for_each(|entry| report.check_name(&entry.key, entry.key_span, false));
        if let Some(entry) = entries.get(VOCABULARY_MAX) {
            report.error(entry.key_span, format!("a world may have at most {VOCABULARY_MAX} of these"), None);
            return None;
        }
    }
    for good in root.under("goods") {
        host.extend(Fields::new(&good.node, &GOOD, report).host().map(|data| (format!("goods.{}", good.key), data)));
    }
    let names = |table| root.under(table).iter().map(|entry| entry.key.clone());
    rules.goods = names("goods").collect();
    rules.interactions = names("interaction").map(|name| Interaction { name, ..Interaction::default() }).collect();
    rules.activities = names("activity").map(|name| Activity { name, ..Activity::default() }).collect();
    rules.goals = names("goal").map(Goal::named).collect();
    super::roles::name_them(root, rules, report)
}

/// Returns the names of things that the rules use, in the order of their ids.
pub fn compile(
    document: &Document,
    rules: &mut Rulebook,
    kinds: &[KindNotes],
    texts: &mut TextTable,
    flat: &FlatWorld,
    extensions: &Extensions,
    report: &Report,
) -> Vec<String> {
    let mut compiler = RuleCompiler::new(rules, flat, texts, report);
    let root = &document.root;
    let mut performers = vec![Vec::new(); rules.interactions.len()];
    for (id, kind) in (0..).map(KindId).zip(&rules.kinds) {
        kind.performs.iter().for_each(|interaction| performers[interaction.index()].push(id));
    }
    let (interactions, casts): (Vec<_>, Vec<_>) = root
        .under("interaction")
        .iter()
        .enumerate()
        .map(|(id, entry)| compiler.interaction(InteractionId::at(id), entry, &performers[id]))
        .unzip();
    compiler.names.participants = interactions.iter().map(|rule| rule.with.to_vec()).collect();
    let acts = |kind: &KindId| {
        !compiler.rules.kind(*kind).performs.is_empty() || !kinds[kind.index()].persona.goals.is_empty()
    };
    let mut actors: Vec<KindId> = (0..kinds.len()).map(KindId::at).filter(acts).collect();
    actors.extend(flat.declarations.iter().filter(|declared| declared.persona.is_some()).map(|declared| declared.kind));
    actors.extend(compiler.rules.roles.iter().flat_map(|role| &compiler.rules.kind(role.kind).family));
    actors.sort_unstable();
    actors.dedup();
    let actor = participant("actor", Slot::ACTOR, actors);
    let mut goals: Vec<Goal> = root.under("goal").iter().map(|entry| compiler.goal(entry, &actor)).collect();
    for id in (0..goals.len()).map(GoalId::at) {
        for rival in goals[id.index()].conflicts.clone() {
            goals[rival.index()].conflicts.push(id);
        }
    }
    root.under("belief")
        .iter()
        .zip(&compiler.rules.beliefs)
        .for_each(|(table, belief)| compiler.check_belief(table, belief, &actor));
    let specialists = (0..)
        .map(SpecialistId)
        .zip(root.under("specialist"))
        .map(|(id, table)| compiler.specialist(id, table, extensions))
        .collect();
    let roles = (0..).map(RoleId).zip(root.under("role")).map(|(id, table)| compiler.role(id, table)).collect();
    let activities = root
        .under("activity")
        .iter()
        .enumerate()
        .map(|(id, entry)| compiler.activity(ActivityId::at(id), entry, &actor, &mut goals))
        .collect();
    let conditions = compiler.rules.kinds.iter().zip(kinds);
    let conditions: Vec<_> = conditions.map(|(kind, notes)| compiler.kind(kind, notes, &actor, &casts)).collect();
    let motives = root.under("motivation").iter().map(|entry| compiler.motive(entry, &actor, extensions)).collect();
    let sensors = root.under("sensor").iter().map(|entry| compiler.sensor(entry, &actor, extensions)).collect();
    let outlines = root.under("notable").iter().zip(&compiler.rules.notables);
    let notables = outlines.map(|(entry, outline)| compiler.notable(entry, outline, &actor)).collect();
    let never = || Condition::constant(false);
    let tolls = flat
        .tolls
        .iter()
        .map(|when| compiler.condition(Some(when), std::slice::from_ref(&actor), Slot::FOCUS).unwrap_or_else(never))
        .collect();
    let used = compiler.into_names();
    (rules.interactions, rules.goals, rules.activities, rules.tolls) = (interactions, goals, activities, tolls);
    conditions.into_iter().zip(&mut rules.kinds).for_each(|(conditions, kind)| conditions.give_to(kind));
    (rules.motives, rules.sensors, rules.specialists, rules.roles) = (motives, sensors, specialists, roles);
    rules.notables = notables;
    used
}
