//! What specialists and roles add to kinds. A specialist adds to each kind that has it, and a role to each that can take it.
//!
//! Each is also an abstract kind, whose family is those kinds. So rules can select by a specialist, and the rules of
//! a pack are checked even in a world that does not use them.

use loci_rules::roles::Tells;
use loci_rules::{KindId, PropId, RoleId, Rulebook, SpecialistId, ValueType};

use super::KindNotes;
use super::props::PropDraft;
use crate::format::Key;
use crate::format::rules::{MEMBER, OWN_PROPS, SITE};
use crate::parse::{Entry, Node, Report, lookup};
use crate::source::document::Document;

/// What `ref = "any"` refers to. No author can spell it.
pub const ANYTHING: &str = "(anything)";

/// The first of the abstract kinds.
pub fn anything(rules: &Rulebook) -> KindId {
    KindId::at(rules.kinds.partition_point(|kind| !kind.is_abstract))
}

/// A table's props, and these of its other keys.
fn part(table: &Entry, keys: &[Key]) -> Node {
    let mut part = Node::EMPTY.clone();
    keys.iter().chain(OWN_PROPS).filter_map(|key| table.node.entry(key.name)).for_each(|entry| part.put(entry.clone()));
    part
}

/// The keys of a specialist's table that are read as those of its site's kind.
pub fn site_part(document: &Document, specialist: SpecialistId) -> Node {
    part(&document.root.under("specialist")[specialist.index()], SITE)
}

/// The tables of the abstract kinds, which are numbered on from `first`.
pub fn abstract_kinds(document: &Document, rules: &mut Rulebook, first: usize, report: &Report) -> Vec<(String, Node)> {
    let mut tables = vec![(ANYTHING.to_owned(), Node::EMPTY.clone())];
    for (specialist, table) in rules.specialists.iter_mut().zip(document.root.under("specialist")) {
        if let Some(kind) = document.root.get("kind").and_then(|kinds| kinds.entry(&table.key)) {
            let help = format!("the specialist is at {}; give the kind another name", report.place(table.key_span));
            report.error(kind.key_span, format!("`{}` is both a kind and a specialist", table.key), Some(help));
        }
        specialist.kind = KindId::at(first + tables.len());
        tables.push((table.key.clone(), Node::EMPTY.clone()));
    }
    for (role, table) in rules.roles.iter_mut().zip(document.root.under("role")) {
        role.kind = KindId::at(first + tables.len());
        tables.push((format!("(role {})", table.key), part(table, MEMBER)));
    }
    tables
}

/// Gives the abstract kinds their families, and those the props and abilities that come with them.
pub fn apply(document: &Document, rules: &mut Rulebook, notes: &mut [KindNotes], report: &Report) {
    let anything = anything(rules).index();
    rules.kinds[anything].family = (0..rules.kinds.len()).map(KindId::at).collect();
    let mut sites = vec![Vec::new(); rules.specialists.len()];
    for (index, kind) in rules.kinds.iter().enumerate() {
        kind.specialists.iter().for_each(|specialist| sites[specialist.index()].push(KindId::at(index)));
    }
    for (specialist, sites) in rules.specialists.iter_mut().zip(sites) {
        specialist.in_use = sites.iter().any(|site| !rules.kinds[site.index()].is_abstract);
        rules.kinds[specialist.kind.index()].family = sites;
    }
    for (id, table) in (0..).map(RoleId).zip(document.root.under("role")) {
        let Some(specialist) = rules.specialists.get(rules.role(id).specialist.index()) else { continue };
        let (own, site_kind, in_use) = (rules.role(id).kind, specialist.kind, specialist.in_use);
        let named = report.texts(table.node.list("for")).filter_map(|(node, name)| {
            let concrete = rules.kinds[..anything].iter().map(|kind| kind.name.as_str());
            let found = lookup::kind(name, rules).map(KindId::index).filter(|&kind| kind < anything);
            found.or_else(|| report.unknown(name, node.span, "kind", concrete))
        });
        let mut family: Vec<KindId> = named.flat_map(|kind| rules.kinds[kind].family.clone()).chain([own]).collect();
        family.sort_unstable();
        family.dedup();
        let add = |notes: &mut KindNotes, kind: &str, props: &[(String, PropDraft)]| {
            for (name, draft) in props {
                if notes.props.insert(name.clone(), draft.clone()).is_some() {
                    let message =
                        format!("the role `{}` brings the prop `{name}`, which `{kind}` has already", table.key);
                    report.error(table.key_span, message, Some("give one of them another name".into()));
                }
            }
        };
        for site in rules.kind(site_kind).family.clone() {
            add(&mut notes[site.index()], &rules.kind(site).name, &site_tells(table, own));
        }
        let declared = std::mem::take(&mut notes[own.index()].props).into_iter();
        let brought = declared
            .chain(member_tells(table, site_kind, rules))
            .map(|(name, draft)| (name, PropDraft { role: Some(id), ..draft }));
        let (brought, abilities): (Vec<_>, _) = (brought.collect(), rules.kind(own).performs.clone());
        for &member in family.iter().filter(|&&member| in_use || member == own) {
            let (kind, notes) = (&mut rules.kinds[member.index()], &mut notes[member.index()]);
            add(notes, &kind.name, &brought);
            let lent: Vec<_> = abilities.iter().filter(|&&ability| member == own || !kind.performs(ability)).collect();
            kind.borrowed.extend(lent);
            kind.performs.extend(&abilities);
            kind.performs.sort_unstable();
            kind.performs.dedup();
            kind.index_interactions();
        }
        rules.kinds[own.index()].family = family;
    }
}

fn told(table: &Entry, suffix: &str, draft: PropDraft) -> (String, PropDraft) {
    (format!("{}_{suffix}", table.key), PropDraft { common: true, ..draft })
}

fn site_tells(table: &Entry, members: KindId) -> [(String, PropDraft); 2] {
    [told(table, "count", PropDraft::zero(ValueType::Number)), told(table, "first", PropDraft::reference(members))]
}

fn member_tells(table: &Entry, site: KindId, rules: &Rulebook) -> Vec<(String, PropDraft)> {
    let selected = |selector: &Node| {
        PropDraft::reference(match selector.text().and_then(|text| text.split_whitespace().next()) {
            Some("site") => site,
            word => word.and_then(|word| lookup::kind(word, rules)).unwrap_or(anything(rules)),
        })
    };
    let mut tells = vec![told(table, "at", PropDraft::reference(site))];
    tells.extend(table.node.get("slot").map(|slot| told(table, "slot", selected(slot))));
    if let Some(line) = table.node.get("line") {
        tells.extend([told(table, "rank", PropDraft::zero(ValueType::Number)), told(table, "spot", selected(line))]);
    }
    tells
}

/// Looks up the props that each role's specialist keeps, once all props are numbered.
pub fn find_tells(document: &Document, rules: &mut Rulebook) {
    for (role, table) in document.root.under("role").iter().enumerate() {
        let find = |suffix: &str, value_type| {
            lookup::prop(&format!("{}_{suffix}", table.key), value_type, rules).unwrap_or(PropId(0))
        };
        rules.roles[role].tells = Tells {
            at: find("at", ValueType::Thing),
            slot: table.node.get("slot").map(|_| find("slot", ValueType::Thing)),
            rank_and_spot: table
                .node
                .get("line")
                .map(|_| [find("rank", ValueType::Number), find("spot", ValueType::Thing)]),
            count: find("count", ValueType::Number),
            first: find("first", ValueType::Thing),
        };
    }
}
