//! The kinds that a world declares.

use loci_rules::{GoodId, KindId, Rulebook};

use crate::{Thing, World, is_name};

/// A kind of thing or area.
#[derive(Clone, Copy)]
pub struct Kind<'a> {
    pub(super) rules: &'a Rulebook,
    pub(super) id: KindId,
}

/// How a kind declares one prop.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropSpec<'a> {
    /// For [`Thing::prop`].
    pub name: &'a str,
    /// How fast it drifts by itself.
    pub per_hour: f64,
    /// The lowest that it can be, which may be infinite.
    pub min: f64,
    /// The highest.
    pub max: f64,
    /// Others cannot perceive it.
    pub hidden: bool,
    /// All in its settlement know it without looking.
    pub common: bool,
}

impl<'a> Kind<'a> {
    /// All of a world's.
    pub fn all(world: &'a World) -> impl ExactSizeIterator<Item = Self> {
        let rules = &world.blueprint.rules;
        (0..rules.kinds.len()).map(move |index| Self { rules, id: KindId::at(index) })
    }

    /// The kind that a thing is now.
    pub fn of(thing: &Thing<'a>) -> Self {
        Self { rules: &thing.names.realm.world().rules, id: thing.state.kind }
    }

    /// Its position among [`all`](Kind::all).
    pub fn index(&self) -> usize {
        self.id.index()
    }

    /// Empty for that of an area that names none.
    pub fn name(&self) -> &'a str {
        Some(self.rules.kind(self.id).name.as_str()).filter(|name| is_name(name)).unwrap_or_default()
    }

    /// Itself, and all that descend from it.
    pub fn family(&self) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let rules = self.rules;
        rules.kind(self.id).family.iter().map(move |&id| Self { rules, id })
    }

    /// Whether nothing can be of this very kind.
    pub fn is_abstract(&self) -> bool {
        self.rules.kind(self.id).is_abstract
    }

    /// Whether things of this kind are actors.
    pub fn is_actor(&self) -> bool {
        self.rules.kind(self.id).persona.is_some()
    }

    /// Whether it says `player = true`.
    pub fn is_player(&self) -> bool {
        self.rules.kind(self.id).player
    }

    /// Its props, with those that a role would bring.
    pub fn props(&self) -> impl Iterator<Item = PropSpec<'a>> + use<'a> {
        let rules = self.rules;
        rules.kind(self.id).props.iter().map(|spec| PropSpec {
            name: &rules.prop(spec.id).name,
            per_hour: spec.drift.per_hour,
            min: spec.drift.min,
            max: spec.drift.max,
            hidden: spec.hidden,
            common: spec.common,
        })
    }

    /// The `belief` tables that are about it. [`evaluate`](crate::Simulation::evaluate) reads one like a prop.
    pub fn beliefs(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let id = self.id;
        self.rules.beliefs.iter().filter(move |belief| belief.kinds.contains(&id)).map(|belief| belief.name.as_str())
    }

    /// How much of a good it can hold. `None` if there is no limit, or no such good.
    pub fn capacity(&self, good: &str) -> Option<u64> {
        let (kind, good) = (self.rules.kind(self.id), GoodId::at(self.rules.goods.iter().position(|it| it == good)?));
        kind.is_limited(good).then(|| kind.capacity(good))
    }
}

impl std::fmt::Debug for Kind<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Kind").field(&self.name()).finish()
    }
}
