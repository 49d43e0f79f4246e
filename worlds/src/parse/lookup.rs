//! What a name stands for. A world may have thousands of rules of each sort, so they are found by halving: each table of
//! the rulebook is in the order that the document has it in, which is the natural order of its names.

use loci_rules::spelling;
use loci_rules::temperament::Profile;
use loci_rules::{Goal, Interaction, Kind, KindId, PropId, Role, Rulebook, SpecialistRule, ValueType};

use super::node::Entry;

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

named_by!(name: Goal, Interaction, Kind, Profile, Role, SpecialistRule);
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
