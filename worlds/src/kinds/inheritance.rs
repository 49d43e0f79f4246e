//! One kind's table, read over what it has from its parent and from its specialists.

use loci_rules::spelling::suggest;
use loci_rules::{Duration, InteractionId, Kind, Rulebook, SpecialistId, ValueType};

use super::props::{self, PropDraft, skill_prop};
use super::{KindNotes, mixins};
use crate::format::rules::{KIND, WITHOUT};
use crate::parse::{Fields, Node, Report, lookup};
use crate::source::document::Document;
use crate::texts::TextTable;

/// A kind that starts as a copy of its parent.
pub struct KindBuilder<'a> {
    pub kind: Kind,
    pub notes: KindNotes,
    pub rules: &'a Rulebook,
    pub document: &'a Document,
    pub report: &'a Report,
}

impl KindBuilder<'_> {
    pub fn read(&mut self, fields: Fields, texts: &mut TextTable) {
        let (rules, report) = (self.rules, self.report);
        if let Some(without) = fields.get("without") {
            self.take_away(without);
        }
        for specialist in report.rules(fields.list("specialists"), "specialist", &rules.specialists) {
            self.take_on(SpecialistId::at(specialist), texts);
        }
        let interactions =
            |key| report.rules(fields.list(key), "interaction", &rules.interactions).map(InteractionId::at);
        let (kind, notes) = (&mut self.kind, &mut self.notes);
        for skill in interactions("learns") {
            notes.props.entry(skill_prop(rules, skill)).or_insert(PropDraft::zero(ValueType::Truth));
            notes.skills.push(skill);
            kind.performs.push(skill);
        }
        if let Some(sensors) = fields.get("sensors") {
            kind.sensors = Some(report.rules(sensors.items(), "sensor", self.document.root.under("sensor")).collect());
        }
        let half_life = fields.parsed("half_life", |text| Duration::parse(text).map(|span| span.max(Duration(1))));
        kind.half_life = half_life.or(kind.half_life);
        kind.performs.extend(interactions("performs"));
        kind.performs.sort_unstable();
        kind.performs.dedup();
        kind.suffers.extend(interactions("suffers").map(|id| (id, Vec::new())));
        kind.suffers.sort_by_key(|(id, _)| *id);
        kind.suffers.dedup_by_key(|(id, _)| *id);
        kind.index_interactions();
        notes.persona.add(fields, rules, report);
        for entry in fields.table("also") {
            let found = report.rule_called(&entry.key, entry.key_span, "interaction", &rules.interactions);
            let Some(id) = found.map(InteractionId::at) else { continue };
            if kind.suffering(id).is_none() {
                report.error(
                    entry.key_span,
                    format!("`{}` does not suffer `{}`", kind.name, entry.key),
                    Some("add it to `suffers`".into()),
                );
            }
            notes.also.push((id, entry.node.clone()));
        }
        for entry in fields.table("props") {
            report.check_name(&entry.key, entry.key_span, false);
            if lookup::position(&entry.key, &rules.goods).is_some() {
                report.error(entry.key_span, format!("`{}` is a good, so it cannot be a prop too", entry.key), None);
            }
            let draft = props::declare(&entry.node, notes.props.get(&entry.key), rules, texts, report);
            notes.props.extend(draft.map(|draft| (entry.key.clone(), draft)));
        }
        for (good, capacity, _) in report.amounts(fields.table("holds"), rules) {
            kind.holds.retain(|(other, _)| *other != good);
            kind.holds.push((good, capacity));
        }
        if let Some(names) = fields.get("names") {
            kind.names = report.texts(names.items()).map(|(_, name)| name.into()).collect();
        }
        kind.slots = fields.whole("slots").or(kind.slots);
        kind.tiles_a_second = fields.number("speed").unwrap_or(kind.tiles_a_second);
        kind.sight_tiles = fields.whole("sight").map_or(kind.sight_tiles, |tiles| tiles as u32);
        kind.knows_home = fields.choice("knows").map_or(kind.knows_home, |choice| choice == "home");
        kind.folds = fields.truth("folds").unwrap_or(kind.folds);
        kind.trades = fields.truth("trades").unwrap_or(kind.trades);
        kind.player = fields.truth("player").unwrap_or(kind.player);
        kind.host = fields.host().or(kind.host.take());
        notes.passable = fields.get("passable").cloned().or(notes.passable.take());
        notes.accessible = fields.get("accessible").cloned().or(notes.accessible.take());
        notes.transparent = fields.truth("transparent").or(notes.transparent);
    }

    /// A specialist adds to the kind that has it. Its props are defaults, which yield to any that the kind has already.
    pub fn take_on(&mut self, specialist: SpecialistId, texts: &mut TextTable) {
        if self.kind.specialists.contains(&specialist) {
            return;
        }
        self.kind.specialists.push(specialist);
        let mut table = mixins::site_part(self.document, specialist);
        if let Some(props) = table.get_mut("props") {
            self.notes.props.keys().for_each(|name| drop(props.remove(name)));
        }
        self.read(Fields::new(&table, &KIND, self.report), texts);
    }

    /// A list takes each name out of wherever the parent has it. A table says from where.
    fn take_away(&mut self, without: &Node) {
        const LISTS: [&str; 5] = ["performs", "suffers", "goals", "profiles", "props"];
        let fields = Fields::new(if without.is_table() { without } else { Node::EMPTY }, &WITHOUT, self.report);
        let by_list =
            LISTS.iter().flat_map(|list| fields.list(list).iter().map(move |name| (name, std::slice::from_ref(list))));
        let anywhere = without.items().iter().filter(|_| !without.is_table()).map(|name| (name, &LISTS[..]));
        for (node, lists) in by_list.chain(anywhere) {
            let Some(name) = self.report.text(node) else { continue };
            let mut inherited = Vec::new();
            let mut keep = |other: &str| {
                inherited.push(other.to_owned());
                other != name
            };
            let (kind, notes, rules) = (&mut self.kind, &mut self.notes, self.rules);
            for &list in lists {
                match list {
                    "performs" => kind.performs.retain(|&id| keep(&rules.interaction(id).name)),
                    "suffers" => kind.suffers.retain(|&(id, _)| keep(&rules.interaction(id).name)),
                    "goals" => notes.persona.goals.retain(|&id| keep(&rules.goal(id).name)),
                    "profiles" => notes
                        .persona
                        .profiles
                        .iter_mut()
                        .for_each(|choices| choices.retain(|&index| keep(&rules.profiles[index].name))),
                    _ => notes.props.retain(|prop, _| keep(prop)),
                }
            }
            kind.index_interactions();
            notes.persona.profiles.retain(|choices| !choices.is_empty());
            notes.also.retain(|&(id, _)| kind.suffering(id).is_some());
            if !inherited.iter().any(|other| other == name) {
                self.report.error(
                    node.span,
                    format!("`{}` inherits no `{name}` to do without", kind.name),
                    suggest(name, inherited),
                );
            }
        }
    }
}
