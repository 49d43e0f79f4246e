//! A new thing, with a name and values of its own.

use super::{Command, Order};
use crate::Place;

/// A thing to bring into the world. It becomes a [`Command`] with `into`.
///
/// ```
/// # use loci_api::{Command, Spawn};
/// let command: Command = Spawn::new("person", "yard").named("tom").with("hunger", "80").with("coal", "5").into();
/// assert_eq!(command, "spawn person in yard as tom with hunger = 80, coal = 5".parse().unwrap());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Spawn {
    pub(crate) kind: String,
    pub(crate) place: Place,
    pub(crate) name: Option<String>,
    pub(crate) values: Vec<(String, String)>,
}

impl Spawn {
    /// With no name, and the first values of its kind.
    pub fn new(kind: &str, place: impl Into<Place>) -> Self {
        Self { kind: kind.into(), place: place.into(), name: None, values: Vec::new() }
    }

    /// Its [given name](crate::Thing::given_name), which serves wherever a full name does. No other thing may have it.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// A prop or a good, and its value as a rule would write it: `80`, `true`, `'red'` or `village-1/anna`.
    pub fn with(mut self, prop_or_good: &str, value: &str) -> Self {
        self.values.push((prop_or_good.into(), value.trim().into()));
        self
    }

    /// Takes in a list such as `hunger = 80, coal = 5`.
    pub(super) fn with_all(mut self, mut list: &str) -> Option<Self> {
        loop {
            let (name, rest) = list.split_once('=')?;
            let (value, more) = rest.split_at(length_of_a_value(rest));
            self = self.with(name.trim(), value);
            let Some(more) = more.strip_prefix(',') else { return Some(self) };
            list = more;
        }
    }

    /// What follows its place in a script's line.
    pub(super) fn spell_the_rest(&self) -> String {
        let values: Vec<_> = self.values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let with = (!values.is_empty()).then(|| format!(" with {}", values.join(", ")));
        self.name.iter().map(|name| format!(" as {name}")).chain(with).collect()
    }

    /// Whether a journal's line would be read back as this.
    pub(super) fn check_spelling(&self) -> Result<(), String> {
        let mut names = self.name.iter().chain(self.values.iter().map(|(name, _)| name));
        let is_whole = |value: &str| length_of_a_value(value) == value.len() && !value.contains(['\n', '\r']);
        match (names.find(|name| !crate::is_name(name)), self.values.iter().find(|(_, value)| !is_whole(value))) {
            (Some(name), _) => {
                Err(format!("`{name}` is no name: start with a letter, and use letters, digits, `_` and `-`"))
            }
            (None, Some((name, _))) => Err(format!("`{name}` must be given one value, on one line")),
            (None, None) => Ok(()),
        }
    }
}

impl From<Spawn> for Command {
    fn from(spawn: Spawn) -> Self {
        Self(Order::Spawn(spawn))
    }
}

/// Up to the first comma that is neither in brackets nor in a text.
fn length_of_a_value(text: &str) -> usize {
    let (mut depth, mut quote) = (0_i32, None);
    let ends = |&(_, letter): &(usize, char)| {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (None, '\'' | '"') => quote = Some(letter),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, ',') => return depth == 0,
            _ => {}
        }
        false
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}
