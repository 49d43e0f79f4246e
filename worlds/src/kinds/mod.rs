//! All of a world's kinds: their order, their families and the layout of their props. Their conditions are compiled
//! later, with the other rules.

mod inheritance;
pub mod mixins;
pub mod personas;
pub mod profiles;
pub mod props;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use loci_rules::{
    Dice, InteractionId, Kind, KindId, Prop, PropId, PropSpec, Rulebook, SpecialistId, VOCABULARY_MAX, ValueType,
};

use crate::format::rules::KIND;
use crate::parse::{Entry, Fields, Node, Report, Value, lookup};
use crate::source::document::Document;
use crate::source::params::with_default_params;
use crate::texts::TextTable;
use inheritance::KindBuilder;
use personas::{PersonaDraft, Personas};
use props::{PropDraft, skill_prop};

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

/// What a kind says that is not in the rulebook, or not yet.
#[derive(Clone, Debug, Default)]
pub struct KindNotes {
    pub props: BTreeMap<String, PropDraft>,
    pub persona: PersonaDraft,
    /// The interactions that it performs only once it has learned them.
    pub skills: Vec<InteractionId>,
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

pub fn read(
    document: &Document,
    rules: &mut Rulebook,
    texts: &mut TextTable,
    report: &Report,
) -> Option<Vec<KindNotes>> {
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
    let blank =
        |index: usize| Kind { name: tables[index].0.clone(), is_abstract: index >= concrete, ..Kind::default() };
    rules.kinds = (0..tables.len()).map(blank).collect();
    let parents: Vec<Option<usize>> = tables
        .iter()
        .map(|(_, node)| {
            let is = node.get("is")?;
            let named = is.text().and_then(|name| lookup::position(name, document.root.under("kind")));
            named.or_else(|| report.known(is, "kind", tables[..concrete].iter().map(|(name, _)| name.as_str())))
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
        let mut builder = KindBuilder {
            kind: Kind { name: name.clone(), is_abstract: index >= concrete, ..kind },
            notes: note,
            rules,
            document,
            report,
        };
        let own_specialist =
            builder.rules.specialists.binary_search_by_key(&index, |specialist| specialist.kind.index());
        own_specialist.into_iter().for_each(|specialist| builder.take_on(SpecialistId::at(specialist), texts));
        builder.read(Fields::new(node, &KIND, report), texts);
        (rules.kinds[index], notes[index]) = (builder.kind, builder.notes);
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

/// Gives each kind that has goals the persona of a thing that becomes one, and the rulebook those and the things' own.
pub fn give_personas(rules: &mut Rulebook, notes: &[KindNotes], mut personas: Personas) {
    for (kind, notes) in rules.kinds.iter_mut().zip(notes) {
        kind.persona = personas.id_for(kind, notes.persona.clone());
    }
    rules.personas = personas.into_list();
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
        .map(|&(name, value_type)| Prop {
            name: name.into(),
            value_type,
            skill: None,
            is_read: false,
            may_drift: false,
            may_hide: false,
            may_tie: false,
        })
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
            let PropDraft { drift, hidden, common, role, refers_to, toward, .. } = *draft;
            rules.props[id.index()].may_tie |= toward.is_some();
            rules.props[id.index()].may_drift |= drift.moves();
            rules.props[id.index()].may_hide |= hidden;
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
                toward,
            });
            kind.cells += 1 + usize::from(drift.moves());
        }
    }
}
