//! The tables that a world has once: `world`, `space`, `calendar`, `membrane`, `bake` and `renamed`.

use std::ops::RangeInclusive;

use loci_lod::bake::DAYS;

use super::Form::{self, Anything, Duration, Either, List, Named, Number, Row, Text, Truth, Whole};
use super::Standing::{Entire, Partial};
use super::{FORMAT, Key, TEXTS, Table, key};

const FIGURE_MAX: f64 = 1e12;
pub const FIGURE: RangeInclusive<f64> = 0.0..=FIGURE_MAX;
pub const SIGNED_FIGURE: RangeInclusive<f64> = -FIGURE_MAX..=FIGURE_MAX;
pub const AMOUNT_A_RUN: RangeInclusive<f64> = 1e-3..=FIGURE_MAX;
pub const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const COUNT: Form = Whole(0..=u32::MAX as u64);
const DAILY: Form = Either(&[Row(&Number(FIGURE), 7..=7), Row(&Number(FIGURE), DAYS..=DAYS)]);
const SIGNED_DAILY: Form = Either(&[Row(&Number(SIGNED_FIGURE), 7..=7), Row(&Number(SIGNED_FIGURE), DAYS..=DAYS)]);

pub const WORLD: Table = Table {
    id: "world",
    what: "`world`",
    standing: Partial,
    keys: &[&[
        key("format", Whole(FORMAT as u64..=FORMAT as u64), "The version of the world format."),
        key("name", Text, "Shown in reports. By default that of the main file, without its ending."),
        key("start", Text, "The time of day at which the world begins, on a Monday. By default \"00:00\"."),
        key("use", TEXTS, "Packs: \"standard\", \"plots\", \"fishing\", or the relative path of a .toml file."),
        key("min_crossing", Duration, "A shorter path keeps its ends in one settlement. By default \"1m\"."),
        key(
            "spawn_limit",
            Whole(0..=1_000_000),
            "How many spawned things of a settlement stop rules from spawning more. By default 10,000.",
        ),
    ]],
};

pub const SPACE: Table = Table {
    id: "space",
    what: "`space`",
    standing: Partial,
    keys: &[&[
        key("units_per_tile", Number(1e-3..=1e6), "How many of the game's units a tile is long. By default 1."),
        key("up", Form::Choice(&["y", "z"]), "The axis that points to the sky. By default \"y\"."),
        key("handedness", Form::Choice(&["right", "left"]), "That of the game's axes. By default \"right\"."),
        key("tiled_worlds", TEXTS, "Tiled's .world files, relative to this one, which give maps their origins."),
    ]],
};

pub const SEASON_DAYS: RangeInclusive<u64> = 1..=10_000;

pub const CALENDAR: Table = Table {
    id: "calendar",
    what: "`calendar`",
    standing: Partial,
    keys: &[&[
        key("seasons", TEXTS, "Their names, in the order of the year.").required("[\"summer\", \"winter\"]"),
        key("days", Either(&[Whole(SEASON_DAYS), List(&Whole(SEASON_DAYS))]), "How long all of them are, or each.")
            .required("90"),
        key("first_day", Whole(1..=u32::MAX as u64), "The day of the year on which the world begins. By default 1."),
        key("first_year", Whole(0..=1_000_000), "The year in which it begins. By default 1."),
    ]],
};

pub const MEMBRANE: Table = Table {
    id: "membrane",
    what: "`membrane`",
    standing: Partial,
    keys: &[&[
        key("pins", TEXTS, "The areas that are kept in detail from the start, by full name."),
        key("slope", Whole(0..=16), "How many rings of neighbours are expanded around an observer. By default 0."),
        key("slope_delay", Duration, "How long each ring follows the one before. By default \"2s\"."),
        key("keep", COUNT, "How many unwatched actors may linger in detail. By default 100."),
        key("budget", COUNT, "How many actors may be in detail in all. By default unlimited."),
        key("fold_after", Duration, "How long clutter and extras wait before they fold. By default \"10m\"."),
        key("dormancy", Truth, "Unwatched settlements may fall dormant. It needs a bake."),
        key("dormant_after", Duration, "The least time for which a settlement stays awake. By default \"1h\"."),
    ]],
};

pub const BAKE: Table = Table {
    id: "bake",
    what: "a bake",
    standing: Partial,
    keys: &[&[
        key("world", Text, "The fingerprint of the world that was baked.").required("\"0123456789abcdef\""),
        key("seeds", Row(&Whole(0..=i64::MAX as u64), 2..=2), "The first and the last that it was measured on."),
        key("routine", Named(&TEXTS), "For each kind, the props that residents move back and forth by themselves."),
        key("settlement", Named(&Form::Table(&SETTLEMENT)), "One settlement of each design, by name."),
    ]],
};

pub const SETTLEMENT: Table = Table {
    id: "settlement",
    what: "a settlement's bake",
    standing: Partial,
    keys: &[
        &[
            key("size", COUNT, "How many areas and things the design has."),
            key("crew", Named(&Number(SHARE)), "By its first member, each crew's greatest share in others' needs."),
            key("store", Named(&Form::Table(&STORE)), "How each good is kept."),
            key("unsettled_days", COUNT, "For so many of the world's first days it stays awake."),
            key("counters", TEXTS, "The props that its residents move one way only, and never read."),
            key("example", List(&Form::Table(&EXAMPLE)), "What the events of its flows are drawn from."),
            key("episode", Form::Table(&EPISODE), "What happens once, and in the same way on every seed."),
            key("regime", List(&Form::Table(&REGIME)), "What it does in circumstances other than those of the start."),
        ],
        DAY,
    ],
};

const DAY: &[Key] = &[
    key("awake", Text, "What goes on that no flow can stand for. With this it does not fall dormant."),
    key("flow", Named(&Form::Table(&FLOW)), "The interactions that make or use goods, or emit events."),
    key("export", List(&Form::Table(&EXPORT)), "What is carried along its roads."),
];

pub const REGIME: Table = Table {
    id: "regime",
    what: "a regime",
    standing: Entire,
    keys: &[
        &[
            key("clock", Named(&Anything), "The value of each hand of the calendar that rules read."),
            key("props", Named(&Named(&Anything)), "By thing, the props that are not as they began."),
            key("level", Named(&DAILY), "For each good, the stock at which its makers ease off."),
        ],
        DAY,
    ],
};

pub const EXAMPLE: Table = Table {
    id: "example",
    what: "an example of an event",
    standing: Entire,
    keys: &[&[
        key("what", Text, "The event.").required("\"sale\""),
        key("by", Text, "Whose deed it came from."),
        key("with", Named(&Anything), "Its values."),
    ]],
};

pub const EPISODE: Table = Table {
    id: "episode",
    what: "an episode",
    standing: Partial,
    keys: &[&[
        key("day", COUNT, "The day on which it is drawn, from 0.").required("10"),
        key("events", List(&Form::Table(&EXAMPLE)), "What it emits, in order."),
        key("sets", Named(&Named(&Anything)), "By thing, the props that it changes for good."),
    ]],
};

pub const HEED: Table = Table {
    id: "heed",
    what: "a prop that a flow heeds",
    standing: Partial,
    keys: &[&[
        key("of", TEXTS, "The kinds whose things have it.").required("[\"farmer\"]"),
        key("usual", Number(SIGNED_FIGURE), "Its mean where the bake was measured.").required("2"),
        key("share", Number(SIGNED_FIGURE), "What the flow gains for each unit that one has more.").required("0.01"),
    ]],
};

pub const FLOW: Table = Table {
    id: "flow",
    what: "a flow",
    standing: Partial,
    keys: &[&[
        key("runs", DAILY, "How often it runs on each day of one week, or of four.").required("[1, 1, 1, 1, 1, 1, 0]"),
        key("uses", Named(&Number(AMOUNT_A_RUN)), "The mean amounts that one run uses."),
        key("makes", Named(&Number(AMOUNT_A_RUN)), "The mean amounts that one run makes."),
        key("emits", Named(&Number(AMOUNT_A_RUN)), "How often one run emits each event, on average."),
        key("workers", Named(&Number(SHARE)), "By its first member, each crew's share of the runs."),
        key("linear", Truth, "It was seen to fall in step with the number of its workers."),
        key("heeds", Named(&Form::Table(&HEED)), "The props drawn by the seed that bear on it."),
    ]],
};

pub const STORE: Table = Table {
    id: "store",
    what: "a store",
    standing: Partial,
    keys: &[&[
        key("level", DAILY, "For each day, the stock at which the good's makers ease off."),
        key("holders", Named(&Number(FIGURE)), "Who keeps the good, each with its usual amount."),
    ]],
};

pub const EXPORT: Table = Table {
    id: "export",
    what: "an export",
    standing: Entire,
    keys: &[&[
        key("good", Text, "What is carried.").required("\"coal\""),
        key("to", Text, "A holder at the end of a road.").required("\"town/depot\""),
        key("amounts", SIGNED_DAILY, "How much on each day. Negative amounts are fetched.")
            .required("[5, 5, 5, 5, 5, 5, 0]"),
    ]],
};

pub const RENAMED: Table = Table {
    id: "renamed",
    what: "`renamed`",
    standing: Entire,
    keys: &[&[
        key("area", Text, "The old name of an area."),
        key("thing", Text, "The old name of a thing."),
        key("goods", Text, "The old name of a good."),
        key("kind", Text, "The old name of a kind."),
        key("prop", Text, "The old name of a prop."),
        key("interaction", Text, "The old name of an interaction."),
        key("goal", Text, "The old name of a goal."),
        key("activity", Text, "The old name of an activity."),
        key("specialist", Text, "The old name of a specialist."),
        key("role", Text, "The old name of a role."),
        key("plot", Text, "The old name of a plot."),
        key("to", Text, "Its present name.").required("\"charcoal\""),
    ]],
};
