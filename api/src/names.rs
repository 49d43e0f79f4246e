//! Ids and names, and how they are looked up.

use loci_engine::Realm;
use loci_lod::Atlas;
use loci_rules::spelling::{composed, suggest};
use loci_rules::syntax::SyntaxError;
use loci_rules::{Geography, ThingId};

use crate::Error;

/// A thing's own id takes this many bits. The rest tell its world.
const THING_BITS: u32 = 46;

/// A quick handle on an area or thing. It never comes to mean another, and holds across saves.
///
/// It belongs to one version of one world: after a patch it is refused until it has been [carried](crate::Simulation::carry).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

impl Id {
    /// `version` is the hash of its world's files.
    pub(crate) fn new(version: u64, thing: ThingId) -> Self {
        Self((version | 1) << THING_BITS | thing.to_value() as u64)
    }

    /// `None` if it is of another version of the world.
    pub(crate) fn thing_in(self, version: u64) -> Option<ThingId> {
        Some(ThingId::from_value((self.0 % (1 << THING_BITS)) as f64))
            .filter(|&thing| Self::new(version, thing) == self)
    }

    /// For passing through another language. It is never 0.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Any number will do: one that is no id is refused where it is used.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// An area or thing, by its name or its [`Id`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref(Result<Id, String>);

impl From<Id> for Ref {
    fn from(id: Id) -> Self {
        Self(Ok(id))
    }
}

impl From<&Ref> for Ref {
    fn from(reference: &Ref) -> Self {
        reference.clone()
    }
}

impl From<String> for Ref {
    fn from(name: String) -> Self {
        Self(Err(name))
    }
}

impl From<&str> for Ref {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl From<&String> for Ref {
    fn from(name: &String) -> Self {
        name.clone().into()
    }
}

/// Whether a world's file may call something this: it starts with a letter, and has only letters, digits, `_` and `-`.
pub fn is_name(text: &str) -> bool {
    loci_rules::syntax::is_name(text)
}

#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub realm: &'a Realm,
    /// The hash of the world's files.
    pub version: u64,
}

/// It leaves out the engine, so that the views which hold it can derive theirs.
impl std::fmt::Debug for Names<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("..")
    }
}

impl<'a> Names<'a> {
    pub fn atlas(self) -> &'a Atlas {
        &self.realm.world().atlas
    }

    pub fn id(self, thing: ThingId) -> Id {
        Id::new(self.version, thing)
    }

    /// It may have been removed, or have yet to be spawned. `what` is what it should be, for the message.
    pub fn find(self, Ref(reference): &Ref, what: &str) -> Result<ThingId, Error> {
        let atlas = self.atlas();
        match reference {
            Err(name) => self.realm.find(&composed(name)).ok_or_else(|| unknown(what, name, atlas.names_like(name))),
            Ok(id) => id.thing_in(self.version).filter(|&thing| self.realm.has_had(thing)).ok_or_else(|| {
                Error::Command(format!("the id {} is stale, or of another world; look the {what} up by name", id.0))
            }),
        }
    }

    /// One that is in the world now.
    pub fn present(self, reference: &Ref, what: &str) -> Result<ThingId, Error> {
        let thing = self.find(reference, what)?;
        let cause = match self.realm.state(thing) {
            Some(_) => return Ok(thing),
            None if self.realm.is_folded(thing) => "is folded into a count until somebody looks",
            None if self.realm.has_had(thing) => "has been removed",
            None => "has not been spawned",
        };
        Err(self.fault(thing, cause))
    }

    pub fn area(self, reference: &Ref) -> Result<ThingId, Error> {
        let area = self.find(reference, "area")?;
        if self.atlas().is_area(area) {
            Ok(area)
        } else {
            Err(self.fault(area, "is a thing, and only an area will do here"))
        }
    }

    pub fn fault(self, thing: ThingId, cause: &str) -> Error {
        Error::Command(format!("`{}` {cause}", self.atlas().name(thing)))
    }

    /// Empty for an id that cannot be found.
    pub fn spell(self, reference: &Ref) -> String {
        self.find(reference, "").map(|thing| self.atlas().name(thing)).unwrap_or_default()
    }
}

/// The position of a kind, an interaction or the like among the world's.
pub(crate) fn position_of<'n>(
    what: &str,
    name: &str,
    all: impl Iterator<Item = &'n String> + Clone,
) -> Result<usize, Error> {
    all.clone().position(|other| other == name).ok_or_else(|| unknown(what, name, all.cloned().collect()))
}

fn unknown(what: &str, name: &str, known: Vec<String>) -> Error {
    Error::Command(with_help(format!("unknown {what} `{name}`"), suggest(name, known)))
}

/// For an expression that the host has written.
pub(crate) fn misread(error: SyntaxError) -> Error {
    Error::Command(with_help(error.message, error.help))
}

/// A folded thing has no state either, but is still in the world.
pub(crate) fn is_removed(realm: &Realm, thing: ThingId) -> bool {
    realm.state(thing).is_none() && !realm.is_folded(thing)
}

pub(crate) fn with_help(message: String, help: Option<String>) -> String {
    help.map_or(message.clone(), |help| format!("{message}; {help}"))
}
