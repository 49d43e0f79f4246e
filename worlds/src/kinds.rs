//! Kinds: their inheritance, and the layout of their props. Their conditions are compiled later, with the other rules.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use loci_rules::spelling::{natural_order, suggest};
use loci_rules::{
    Dice, Duration, GoalId, GoodId, InteractionId, Kind, KindId, Persona, PersonaId, Prop, PropId, PropSpec, Rulebook,
    SpecialistId, VOCABULARY_MAX, ValueType,
};

use crate::Texts;
use crate::document::Document;
use crate::fields::Fields;
use crate::format::rules::{KIND, STOCK, WITHOUT};
use crate::mixins;
use crate::node::{Entry, Node, Value};
use crate::prefabs::with_default_params;
use crate::problem::Report;
use crate::props::{self, PropDraft};

const ANCESTORS_MAX: usize = 64;
/// Each kind has a table by prop and one by interaction.
const TABLE_CELLS_MAX: usize = 100_000_000;
const DEFAULT_SIGHT_TILES: u32 = 12;

/// The kind of an area that names none and has no props. No author can spell it.
pub const PLAIN_AREA: &str = "(area)";

/// The kind of its own that an area gets when it has props and names no kind.
pub fn own_kind_name(file: &str, area: &str) -> String {
    format!("(area {area} {file})")
}

/// The prop that says whether an actor has learned an interaction.
fn skill_prop(rules: &Rulebook, skill: InteractionId) -> String {
    format!("can_{}", rules.interaction(skill).name)
}

/// What a kind says that is not in the rulebook, or not yet.
#[derive(Clone, Debug, Default)]
pub struct KindNotes {
    pub props: BTreeMap<String, PropDraft>,
    pub goals: Vec<GoalId>,
    /// The interactions that it performs only once it has learned them.
    pub skills: Vec<InteractionId>,
    /// Those that it performs only in a role.
    pub lent: Vec<InteractionId>,
    /// Each actor has one profile out of each list.
    pub profiles: Vec<Vec<usize>>,
    pub passable: Option<Node>,
    pub accessible: Option<Node>,
    pub transparent: Option<bool>,
    pub also: Vec<(InteractionId, Node)>,
}

impl KindNotes {
    /// Whether its things are gates, unless they are actors.
    pub fn can_bar(&self) -> bool {
        self.passable.as_ref().is_some_and(|passable| passable.value != Value::Truth(true))
    }
}

pub fn read(document: &Document, rules: &mut Rulebook, texts: &mut Texts, report: &Report) -> Option<Vec<KindNotes>> {
    let mut tables: Vec<(String, Node)> =
        document.root.under("kind").iter().map(|entry| (entry.key.clone(), entry.node.clone())).collect();
    tables.push((PLAIN_AREA.into(), Node::EMPTY.clone()));
    tables.extend(kinds_of_their_own(document));
    let concrete = tables.len();
    if concrete + rules.specialists.len() + rules.roles.len() > VOCABULARY_MAX {
        report.error(
            document.root.span,
            format!("a world may have at most {VOCABULARY_MAX} kinds, specialists and roles"),
            None,
        );
        return None;
    }
    tables.extend(mixins::abstract_kinds(document, rules, concrete, report));
    let props: BTreeSet<_> = tables.iter().flat_map(|(_, kind)| kind.under("props")).map(|prop| &prop.key).collect();
    if tables.len() * (props.len() + rules.interactions.len()) > TABLE_CELLS_MAX {
        let message =
            format!("a world's kinds, times its props and interactions, may come to at most {TABLE_CELLS_MAX}");
        report.error(
            document.root.under("kind").last().map_or(document.root.span, |kind| kind.key_span),
            message,
            None,
        );
        return None;
    }
    rules.kinds = tables.iter().map(|(name, _)| Kind { name: name.clone(), ..Kind::default() }).collect();
    let parents: Vec<Option<usize>> = tables
        .iter()
        .map(|(_, node)| {
            let is = node.get("is")?;
            let named = document
                .root
                .under("kind")
                .binary_search_by(|kind| natural_order(&kind.key, is.text().unwrap_or_default()));
            named.ok().or_else(|| report.known(is, "kind", tables[..concrete].iter().map(|(name, _)| name.as_str())))
        })
        .collect();
    let lineage = |kind: usize| std::iter::successors(Some(kind), |&kind| parents[kind]).take(ANCESTORS_MAX + 1);
    let mut order: Vec<usize> = (0..tables.len()).collect();
    order.sort_by_key(|&kind| lineage(kind).count());
    let mut notes = vec![KindNotes::default(); tables.len()];
    for &index in &order {
        let (name, node) = &tables[index];
        let mut parent = parents[index];
        if let Some(is) = node.get("is").filter(|_| lineage(index).count() > ANCESTORS_MAX) {
            report.error(is.span, format!("`{name}` descends from itself, or from over {ANCESTORS_MAX} kinds"), None);
            parent = None;
        }
        let root = Kind { tiles_a_second: 1.0, sight_tiles: DEFAULT_SIGHT_TILES, knows_home: true, ..Kind::default() };
        let (kind, note) =
            parent.map_or((root, KindNotes::default()), |parent| (rules.kinds[parent].clone(), notes[parent].clone()));
        let mut heir = Heir {
            kind: Kind { name: name.clone(), is_abstract: index >= concrete, ..kind },
            notes: note,
            rules,
            document,
            report,
        };
        let own_specialist = heir.rules.specialists.iter().position(|specialist| specialist.kind.index() == index);
        own_specialist.into_iter().for_each(|specialist| heir.take_on(SpecialistId::at(specialist), texts));
        heir.read(Fields::new(node, &KIND, report), texts);
        (rules.kinds[index], notes[index]) = (heir.kind, heir.notes);
    }
    for index in 0..tables.len() {
        lineage(index)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|ancestor| rules.kinds[ancestor].family.push(KindId::at(index)));
        for (interaction, _) in &rules.kinds[index].suffers {
            rules.interactions[interaction.index()].targets.push(KindId::at(index));
        }
    }
    mixins::apply(document, rules, &mut notes, report);
    lay_out_props(rules, &notes);

    if rules.props.len().max(rules.kinds.len()) > VOCABULARY_MAX {
        report.error(
            document.root.span,
            format!("a world may have at most {VOCABULARY_MAX} kinds and as many props"),
            None,
        );
        return None;
    }
    mixins::find_tells(document, rules);
    Some(notes)
}

/// Gives each kind that has goals the persona of a thing that becomes one.
pub fn give_personas(rules: &mut Rulebook, notes: &[KindNotes]) {
    for (kind, notes) in
        rules.kinds.iter_mut().zip(notes).filter(|(kind, notes)| kind.player || !notes.goals.is_empty())
    {
        let own = Persona {
            goals: notes.goals.clone(),
            profiles: notes.profiles.clone(),
            matters_of_taste: Vec::new(),
            goals_of_taste: Vec::new(),
        };
        kind.persona =
            Some(PersonaId::at(rules.personas.iter().position(|persona| *persona == own).unwrap_or_else(|| {
                rules.personas.push(own);
                rules.personas.len() - 1
            })));
    }
}

fn kinds_of_their_own(document: &Document) -> Vec<(String, Node)> {
    let prefabs = document.prefabs.iter().map(|(name, file)| (name.as_str(), with_default_params(file)));
    let files: Vec<(&str, Cow<Node>)> =
        prefabs.map(|(name, file)| (name, Cow::Owned(file))).chain([("", Cow::Borrowed(&document.root))]).collect();
    let mut kinds = Vec::new();
    for (name, file) in &files {
        let areas =
            file.under("area").iter().filter(|area| area.node.get("prefab").is_none()).chain(file.entry("prefab"));
        for Entry { key, node, .. } in areas.filter(|area| area.node.get("kind").is_none()) {
            if let Some(props) = node.entry("props") {
                let mut table = Node::EMPTY.clone();
                table.put(props.clone());
                kinds.push((own_kind_name(name, key), table));
            }
        }
    }
    kinds
}

fn lay_out_props(rules: &mut Rulebook, notes: &[KindNotes]) {
    let all = notes.iter().flat_map(|kind| &kind.props).map(|(name, prop)| (name.as_str(), prop.value_type));
    let all: Vec<_> = all.collect::<BTreeSet<_>>().into_iter().collect();
    rules.props = all
        .iter()
        .map(|&(name, value_type)| Prop { name: name.into(), value_type, skill: None, is_read: false })
        .collect();
    for &skill in notes.iter().flat_map(|kind| &kind.skills) {
        if let Ok(found) = all.binary_search(&(skill_prop(rules, skill).as_str(), ValueType::Truth)) {
            rules.props[found].skill = Some(skill);
        }
    }
    for (kind, notes) in rules.kinds.iter_mut().zip(notes).filter(|_| all.len() <= VOCABULARY_MAX) {
        for (name, draft) in &notes.props {
            let id = PropId::at(all.partition_point(|&other| other < (name.as_str(), draft.value_type)));
            kind.prop_positions.resize(id.index(), u16::MAX);
            kind.prop_positions.push(kind.props.len() as u16);
            let PropDraft { drift, hidden, common, role, refers_to, .. } = *draft;
            kind.props.push(PropSpec {
                id,
                cell: kind.cells,
                start: draft.start.clone(),
                dice: Dice::named(name),
                drift,
                hidden,
                common,
                role,
                refers_to,
            });
            kind.cells += 1 + usize::from(drift.moves());
        }
    }
}

/// A kind that starts as a copy of its parent.
struct Heir<'a> {
    kind: Kind,
    notes: KindNotes,
    rules: &'a Rulebook,
    document: &'a Document,
    report: &'a Report,
}

impl Heir<'_> {
    fn read(&mut self, fields: Fields, texts: &mut Texts) {
        let (rules, report) = (self.rules, self.report);
        if let Some(without) = fields.get("without") {
            self.take_away(without);
        }
        for name in fields.list("specialists") {
            let found =
                report.known(name, "specialist", rules.specialists.iter().map(|specialist| specialist.name.as_str()));
            found.into_iter().for_each(|specialist| self.take_on(SpecialistId::at(specialist), texts));
        }
        let names = || rules.interactions.iter().map(|rule| rule.name.as_str());
        let interactions = |key| {
            fields.list(key).iter().filter_map(|name| report.known(name, "interaction", names())).map(InteractionId::at)
        };
        let (kind, notes) = (&mut self.kind, &mut self.notes);
        for skill in interactions("learns") {
            notes.props.entry(skill_prop(rules, skill)).or_insert(PropDraft::zero(ValueType::Truth));
            notes.skills.push(skill);
            kind.performs.push(skill);
        }
        if fields.get("sensors").is_some() {
            let named = fields.list("sensors").iter().filter_map(|name| {
                report.known(
                    name,
                    "sensor",
                    self.document.root.under("sensor").iter().map(|sensor| sensor.key.as_str()),
                )
            });
            kind.sensors = Some(named.collect());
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
        add_character(fields, &mut notes.goals, &mut notes.profiles, rules, report);
        for entry in fields.table("also") {
            let Some(id) = report.find(&entry.key, entry.key_span, "interaction", names()).map(InteractionId::at)
            else {
                continue;
            };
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
            if rules.goods.contains(&entry.key) {
                report.error(entry.key_span, format!("`{}` is a good, so it cannot be a prop too", entry.key), None);
            }
            let draft = props::declare(&entry.node, notes.props.get(&entry.key), rules, texts, report);
            notes.props.extend(draft.map(|draft| (entry.key.clone(), draft)));
        }
        for (good, capacity, _) in amounts(fields.table("holds"), rules, report) {
            kind.holds.retain(|(other, _)| *other != good);
            kind.holds.push((good, capacity));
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
    fn take_on(&mut self, specialist: SpecialistId, texts: &mut Texts) {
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
                    "goals" => notes.goals.retain(|&id| keep(&rules.goal(id).name)),
                    "profiles" => notes
                        .profiles
                        .iter_mut()
                        .for_each(|choices| choices.retain(|&index| keep(&rules.profiles[index].name))),
                    _ => notes.props.retain(|prop, _| keep(prop)),
                }
            }
            kind.index_interactions();
            notes.profiles.retain(|choices| !choices.is_empty());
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

/// Adds a table's `goals` and `profiles` to those that it inherits.
pub fn add_character(
    fields: Fields,
    goals: &mut Vec<GoalId>,
    chosen: &mut Vec<Vec<usize>>,
    rules: &Rulebook,
    report: &Report,
) {
    let named = fields
        .list("goals")
        .iter()
        .filter_map(|name| report.known(name, "goal", rules.goals.iter().map(|goal| goal.name.as_str())));
    goals.extend(named.map(GoalId::at));
    goals.sort_unstable();
    goals.dedup();
    let names = || rules.profiles.iter().map(|profile| profile.name.as_str());
    let choices = |entry: &Node| {
        entry.items().iter().filter_map(|name| report.known(name, "profile", names())).collect::<Vec<_>>()
    };
    chosen.extend(fields.list("profiles").iter().map(choices).filter(|choices| !choices.is_empty()));
}

/// A table of goods and whole amounts.
pub fn amounts<'a>(
    entries: &'a [Entry],
    rules: &'a Rulebook,
    report: &'a Report,
) -> impl Iterator<Item = (GoodId, u64, &'a Entry)> {
    entries.iter().filter_map(|entry| {
        let good = report.find(&entry.key, entry.key_span, "good", rules.goods.iter().map(String::as_str));
        good.zip(report.whole(&entry.node, STOCK)).map(|(good, amount)| (GoodId::at(good), amount, entry))
    })
}
