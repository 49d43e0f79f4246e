//! What a name stands for. A world may have thousands of rules of each sort, so they are found by halving: each table of
//! the rulebook is in the order that the document has it in, which is the natural order of its names.

use loci_lod::Atlas;
use loci_rules::spelling::{self, suggest};
use loci_rules::temperament::Profile;
use loci_rules::{
    Geography, Goal, GoodId, Interaction, Kind, KindId, PropId, Role, Rulebook, Specialist, ThingId, ValueType,
};

use crate::format::rules::STOCK;
use crate::node::{Entry, Node};
use crate::problem::{Report, Span};

pub trait Named {
    fn name(&self) -> &String;
}

macro_rules! named_by {
    ($field:ident: $($sort:ty),*) => {$(
        impl Named for $sort {
            fn name(&self) -> &String {
                &self.$field
            }
        }
    )*};
}

named_by!(name: Goal, Interaction, Kind, Profile, Role, Specialist);
named_by!(key: Entry);

impl Named for String {
    fn name(&self) -> &String {
        self
    }
}

/// `table` is in the natural order of its names.
pub fn position(name: &str, table: &[impl Named]) -> Option<usize> {
    spelling::position(name, table, Named::name)
}

/// The authors' kinds come first and are in order. The rest are specialists, or have names in brackets.
pub fn kind(name: &str, rules: &Rulebook) -> Option<KindId> {
    let written = rules.kinds.partition_point(|kind| !kind.is_abstract && !kind.name.starts_with('('));
    (position(name, &rules.kinds[..written]).map(KindId::at))
        .or_else(|| Some(rules.specialists[position(name, &rules.specialists)?].kind))
        .or_else(|| rules.kinds.iter().position(|kind| kind.name == name).map(KindId::at))
}

/// Props are in the order of their names' bytes, and then of their types.
pub fn prop(name: &str, value_type: ValueType, rules: &Rulebook) -> Option<PropId> {
    rules
        .props
        .binary_search_by(|prop| (prop.name.as_str(), prop.value_type).cmp(&(name, value_type)))
        .ok()
        .map(PropId::at)
}

pub fn prop_of_any_type(name: &str, rules: &Rulebook) -> Option<PropId> {
    let first = rules.props.partition_point(|prop| prop.name.as_str() < name);
    rules.props.get(first).filter(|prop| prop.name == name).map(|_| PropId::at(first))
}

/// Each of these reports a name that stands for nothing.
impl Report {
    pub fn rule_called(&self, name: &str, span: Span, what: &str, table: &[impl Named]) -> Option<usize> {
        position(name, table).or_else(|| self.unknown(name, span, what, table.iter().map(|it| it.name().as_str())))
    }

    pub fn rule(&self, node: &Node, what: &str, table: &[impl Named]) -> Option<usize> {
        self.rule_called(self.text(node)?, node.span, what, table)
    }

    pub fn rules(&self, nodes: &[Node], what: &str, table: &[impl Named]) -> impl Iterator<Item = usize> {
        nodes.iter().filter_map(move |node| self.rule(node, what, table))
    }

    pub fn good(&self, name: &str, span: Span, rules: &Rulebook) -> Option<GoodId> {
        self.rule_called(name, span, "good", &rules.goods).map(GoodId::at)
    }

    /// A table of goods and whole amounts.
    pub fn amounts<'a>(
        &self,
        entries: &'a [Entry],
        rules: &Rulebook,
    ) -> impl Iterator<Item = (GoodId, u64, &'a Entry)> {
        entries.iter().filter_map(move |entry| {
            let (good, amount) = self.good(&entry.key, entry.key_span, rules).zip(self.whole(&entry.node, STOCK))?;
            Some((good, amount, entry))
        })
    }

    /// It may be a specialist.
    pub fn kind(&self, node: &Node, rules: &Rulebook) -> Option<KindId> {
        let name = self.text(node)?;
        kind(name, rules)
            .or_else(|| self.unknown(name, node.span, "kind", rules.kinds.iter().map(|it| it.name.as_str())))
    }

    /// The kinds that are named and their descendants, sorted.
    pub fn families(&self, names: &[Node], rules: &Rulebook) -> Vec<KindId> {
        let named = names.iter().filter_map(|name| self.kind(name, rules));
        let mut kinds: Vec<KindId> = named.flat_map(|kind| &rules.kind(kind).family).copied().collect();
        kinds.sort_unstable();
        kinds
    }

    /// An area or thing by its full name.
    pub fn thing(&self, name: &str, span: Span, atlas: &Atlas) -> Option<ThingId> {
        let found = atlas.find(name);
        if found.is_none() {
            self.error(span, format!("unknown area or thing `{name}`"), suggest(name, atlas.names_like(name)));
        }
        found
    }

    pub fn area(&self, node: &Node, atlas: &Atlas) -> Option<ThingId> {
        let found = self.thing(self.text(node)?, node.span, atlas)?;
        if atlas.is_area(found) { Some(found) } else { self.mismatch(node, "the name of an area, not of a thing") }
    }
}
