//! What a world says that its content used to be called, for the sake of older snapshots.

use loci_rules::Rulebook;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renamed {
    Area,
    Thing,
    Goods,
    Kind,
    Prop,
    Interaction,
    Goal,
    Activity,
    Specialist,
    Role,
    Plot,
}

impl Renamed {
    /// Each with its key in a `[[renamed]]` table.
    pub const ALL: [(Self, &str); 11] = [
        (Self::Area, "area"),
        (Self::Thing, "thing"),
        (Self::Goods, "goods"),
        (Self::Kind, "kind"),
        (Self::Prop, "prop"),
        (Self::Interaction, "interaction"),
        (Self::Goal, "goal"),
        (Self::Activity, "activity"),
        (Self::Specialist, "specialist"),
        (Self::Role, "role"),
        (Self::Plot, "plot"),
    ];

    pub fn key(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// All of this sort that the rules have, in order of id. Areas and things are the atlas's.
    pub fn names(self, rules: &Rulebook) -> Vec<&str> {
        match self {
            Self::Area | Self::Thing => Vec::new(),
            Self::Goods => rules.goods.iter().map(String::as_str).collect(),
            Self::Kind => rules.kinds.iter().map(|kind| kind.name.as_str()).collect(),
            Self::Prop => rules.props.iter().map(|prop| prop.name.as_str()).collect(),
            Self::Interaction => rules.interactions.iter().map(|rule| rule.name.as_str()).collect(),
            Self::Goal => rules.goals.iter().map(|goal| goal.name.as_str()).collect(),
            Self::Activity => rules.activities.iter().map(|activity| activity.name.as_str()).collect(),
            Self::Specialist => rules.specialists.iter().map(|specialist| specialist.name.as_str()).collect(),
            Self::Role => rules.roles.iter().map(|role| role.name.as_str()).collect(),
            Self::Plot => rules.repertoire.plots.iter().map(|plot| plot.name.as_str()).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rename {
    pub table: Renamed,
    pub old: String,
    pub new: String,
}

impl Rename {
    /// The new name of an area or thing that is the renamed one, or is named within it.
    /// A part such as `house` stands for `house-3` too, and passes that number on to its own part of the new name.
    pub fn apply(&self, name: &str) -> Option<String> {
        let mut parts = name.split('/');
        let number = |old: &str| {
            let part = parts.next()?;
            (part == old || without_number(part) == old).then(|| &part[old.len()..])
        };
        let numbers: Vec<&str> = self.old.split('/').map(number).collect::<Option<_>>()?;
        let (last, outer) = numbers.split_last()?;
        let depth = self.new.split('/').count();
        let renamed = self.new.split('/').enumerate().map(|(nth, part)| {
            let number = if nth + 1 == depth { last } else { outer.get(nth).unwrap_or(&"") };
            if without_number(part) == part { format!("{part}{number}") } else { part.into() }
        });
        Some(renamed.chain(parts.map(String::from)).collect::<Vec<_>>().join("/"))
    }
}

/// `bed` for `bed-2`.
pub fn without_number(name: &str) -> &str {
    match name.rsplit_once('-') {
        Some((stem, number)) if !number.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit()) => stem,
        _ => name,
    }
}
