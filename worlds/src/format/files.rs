//! The tables at the top of a file.

use super::Form::{self, List, Named};
use super::{Key, Standing, Table, key, memory, minds, places, plots, rules, settings};

/// Named rules, which are the same everywhere in a world.
pub const RULES: &[Key] = &[
    key(
        "goods",
        Named(&Form::Table(&rules::GOOD)),
        "Goods, which are counted in whole units. An empty table declares one.",
    ),
    key("kind", Named(&Form::Table(&rules::KIND)), "Kinds of things and of areas."),
    key("interaction", Named(&Form::Table(&rules::INTERACTION)), "What an actor can do to a target."),
    key("goal", Named(&Form::Table(&rules::GOAL)), "What actors pursue."),
    key("activity", Named(&Form::Table(&rules::ACTIVITY)), "Ways of serving a goal, in steps."),
    key("specialist", Named(&Form::Table(&rules::SPECIALIST)), "Genii that belong to a place or a thing."),
    key("role", Named(&Form::Table(&rules::ROLE)), "What specialists make of actors."),
    key("belief", Named(&Form::Table(&minds::BELIEF)), "Names for expressions about a thing."),
    key("profile", Named(&Form::Table(&minds::PROFILE)), "How actors weigh their choices."),
    key("motivation", Named(&Form::Table(&minds::MOTIVATION)), "Further factors in that weighing."),
    key("sensor", Named(&Form::Table(&minds::SENSOR)), "Ways of perceiving."),
    key("notable", Named(&Form::Table(&memory::NOTABLE)), "Emitted events that are witnessed, remembered and told."),
    key("effect", Named(&Form::Table(&rules::EFFECT)), "Lists of effects with parameters."),
    key("plot", Named(&Form::Table(&plots::PLOT)), "Stories and processes, as Petri nets."),
];

/// What a Tiled map can supply too.
pub const PLACES: &[Key] = &[
    key("area", Named(&Form::Table(&places::AREA)), "Areas, which form a tree."),
    key("thing", Named(&Form::Table(&places::THING)), "Things, actors among them."),
];

pub const PATHS: &[Key] = &[key("path", List(&Form::Table(&places::PATH)), "Ways from one area to another.")];

pub const SETTINGS: &[Key] = &[
    key("world", Form::Table(&settings::WORLD), "The world's name, starting time and packs."),
    key("space", Form::Table(&settings::SPACE), "The game's unit and axes."),
    key("calendar", Form::Table(&settings::CALENDAR), "The seasons of its year."),
    key("membrane", Form::Table(&settings::MEMBRANE), "How much is simulated in detail."),
    key("memory", Form::Table(&memory::MEMORY), "How much actors remember."),
    key("bake", Form::Table(&settings::BAKE), "What dormant settlements do in a day. Written by `loci bake`."),
    key("renamed", List(&Form::Table(&settings::RENAMED)), "What something used to be called, for older saves."),
];

pub const OWN_AREA: &[Key] =
    &[key("prefab", Form::Table(&places::PREFAB), "Makes this file a prefab, and describes the area that it is.")];

pub const WORLD_FILE: Table =
    Table { id: "file", what: "a world", standing: Standing::Partial, keys: &[RULES, PLACES, PATHS, SETTINGS] };
pub const PREFAB_FILE: Table = Table { what: "a prefab", keys: &[RULES, PLACES, PATHS, OWN_AREA], ..WORLD_FILE };
/// What `--set` can change.
pub const SETTABLE: Table = Table { keys: &[RULES, PLACES, SETTINGS], ..WORLD_FILE };
pub const ANY_FILE: Form = Form::Table(&Table { keys: &[RULES, PLACES, PATHS, SETTINGS, OWN_AREA], ..WORLD_FILE });
