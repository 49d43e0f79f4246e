//! The names of a world's rules.

use crate::World;

/// What a world's tables are called, each sort in the declared order.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Vocabulary<'a> {
    /// Its goals.
    pub goals: Vec<&'a str>,
    /// Its activities.
    pub activities: Vec<&'a str>,
    /// Its roles.
    pub roles: Vec<&'a str>,
    /// Its specialists.
    pub specialists: Vec<&'a str>,
    /// Its notable events.
    pub notables: Vec<&'a str>,
}

impl<'a> Vocabulary<'a> {
    /// That of a world.
    pub fn of(world: &'a World) -> Self {
        let rules = &world.blueprint.rules;
        Self {
            goals: rules.goals.iter().map(|it| it.name.as_str()).collect(),
            activities: rules.activities.iter().map(|it| it.name.as_str()).collect(),
            roles: rules.roles.iter().map(|it| it.name.as_str()).collect(),
            specialists: rules.specialists.iter().map(|it| it.name.as_str()).collect(),
            notables: rules.notables.iter().map(|it| it.name.as_str()).collect(),
        }
    }
}
