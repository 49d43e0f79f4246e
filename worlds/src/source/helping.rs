//! A goal's `help`, spelt out as what an author could have written by hand: a specialist on whoever has the goal, a role
//! that it recruits for, and a goal that wants for the friend what the friend wants.

use loci_rules::Rulebook;
use loci_rules::syntax::with_participant_as;

use crate::format::memory::HELP;
use crate::parse::{Entry, Fields, Node, Report, Span, Value, lookup};

fn table(span: Span, entries: impl IntoIterator<Item = (impl Into<String>, Node)>) -> Node {
    let mut table = Node { value: Value::Table(Vec::new()), span };
    entries.into_iter().for_each(|(key, node)| table.put(Entry { key: key.into(), key_span: span, node }));
    table
}

/// A value that is not a text is the same whoever it is about.
fn reworded(node: &Node, reword: impl Fn(&str) -> String) -> Node {
    node.text().map_or(node.clone(), |text| Node { value: Value::Text(reword(text)), span: node.span })
}

pub fn spell_out(root: &mut Node, report: &Report) {
    for goal in root.under("goal").iter().filter(|goal| goal.node.get("help").is_some()).cloned().collect::<Vec<_>>() {
        spell_out_one(root, &goal, report);
    }
}

fn spell_out_one(root: &mut Node, Entry { key: name, node: goal, .. }: &Entry, report: &Report) -> Option<()> {
    let (help, span) = goal.entry("help").map(|help| (Fields::new(&help.node, &HELP, report), help.key_span))?;
    let (among, text) = (help.require("among", span)?, |text: String| Node { value: Value::Text(text), span });
    let Some(want) = goal.get("want").filter(|want| want.text().is_some()) else {
        report.error(
            span,
            "only a goal with a `want` can be helped with",
            Some("say what the helper is to bring about".into()),
        );
        return None;
    };
    let (specialist, role, own_goal, need) = names_for(name);
    let of_site = |node: &Node| reworded(node, |text| with_participant_as(text, "actor", "site"));
    let level = if help.truth("unasked") == Some(true) { 1 } else { 2 };
    let is_open = reworded(&of_site(want), |want| format!("site.{need} >= {level} and not ({want})"));
    let kept = table(
        span,
        [("start", Node { value: Value::Integer(0), span }), ("common", Node { value: Value::Truth(true), span })],
    );
    let mut duties = vec![
        ("of", text(specialist.clone())),
        ("for", among.clone()),
        ("goals", text(own_goal.clone())),
        ("recruit", text("actor != site".into())),
        ("suitability", text("1 / (1 + distance(actor, site))".into())),
    ];
    let is_willing = help.get("when").map(|when| reworded(when, |text| with_participant_as(text, "friend", "site")));
    duties.extend(is_willing.map(|when| ("when", when)));
    duties.extend(help.get("helpers").map(|helpers| ("places", of_site(helpers))));
    duties.extend(goal.get("priority").map(|priority| ("priority", of_site(priority))));
    let for_the_friend = reworded(want, |text| with_participant_as(text, "actor", &format!("actor.{role}_at")));
    let tables = [
        ("specialist", &specialist, table(span, [("when", is_open), ("props", table(span, [(need, kept)]))])),
        ("role", &role, table(span, duties)),
        ("goal", &own_goal, table(span, [("want", for_the_friend)])),
    ];
    if let Some((sort, taken, _)) =
        tables.iter().find(|(sort, name, _)| root.get(sort).and_then(|all| all.get(name)).is_some())
    {
        report.error(span, format!("this needs the name `{sort}.{taken}`, which is taken"), None);
        return None;
    }
    for (sort, name, node) in tables {
        if root.get(sort).is_none() {
            root.put(Entry::empty_table(sort, span));
        }
        root.get_mut(sort)?.put(Entry { key: name.clone(), key_span: span, node });
    }
    // A name that is no kind is reported with the role's `for`.
    for kind in among.items().iter().filter_map(Node::text) {
        let Some(kind) = root.get_mut("kind").and_then(|kinds| kinds.get_mut(kind)) else { continue };
        let mut specialists = kind.list("specialists").to_vec();
        specialists.push(text(specialist.clone()));
        kind.put(Entry::new("specialists", Value::List(specialists), span));
    }
    Some(())
}

/// The specialist, the role, the helper's goal and the friend's prop.
fn names_for(goal: &str) -> (String, String, String, String) {
    (format!("{goal}_help"), format!("{goal}_helper"), format!("help_{goal}"), format!("{goal}_need"))
}

/// Ties the compiled rules to what the engine does for them.
pub fn connect(root: &Node, rules: &mut Rulebook) {
    for (goal, table) in root.under("goal").iter().enumerate().filter(|(_, table)| table.node.get("help").is_some()) {
        let (_, role, _, need) = names_for(&table.key);
        rules.goals[goal].need = lookup::prop_of_any_type(&need, rules);
        if let Some(role) = lookup::position(&role, &rules.roles) {
            rules.roles[role].helps = true;
        }
    }
}
