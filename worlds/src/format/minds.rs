//! The tables of derived beliefs, profiles, motivations and sensors.

use std::ops::RangeInclusive;

use super::Form::{self, Choice, Duration, Either, False, Named, Number, Row, Text, Truth, Whole};
use super::Standing::{Extensible, Partial};
use super::rules::{NATIVE, TILES};
use super::{CONDITION, QUANTITY, TEXTS, Table, key};

pub const THRESHOLD: RangeInclusive<f64> = 0.0..=1e6;
pub const FACTOR: RangeInclusive<f64> = 0.0..=1000.0;
pub const INERTIA: RangeInclusive<f64> = 1.0..=1000.0;
pub const CHANCE: RangeInclusive<f64> = 0.0..=1.0;
pub const STRENGTH: RangeInclusive<f64> = -1e6..=1e6;
pub const BLENDS: &[&str] = &["geometric", "harmonic", "minimum"];

/// One value, or `[least, most]` for each actor to draw from.
macro_rules! interval {
    ($bound:expr) => {
        Either(&[$bound, Row(&$bound, 1..=2)])
    };
}

const DISTANCE: Form = Either(&[interval!(Number(THRESHOLD)), Form::Table(&OF_SIGHT)]);

pub const BELIEF: Table = Table {
    id: "belief",
    what: "a belief",
    standing: Extensible,
    keys: &[&[
        key("about", TEXTS, "The kinds that it can be held about.").required("\"person\""),
        key("means", Text, "An expression on `self`, and on `actor` for the believer.")
            .required("\"self.health < self.frail_at\""),
    ]],
};

pub const PROFILE: Table = Table {
    id: "profile",
    what: "a profile",
    standing: Extensible,
    keys: &[&[
        key("opportunism", Form::Table(&OPPORTUNISM), "How it is tempted by what is near."),
        key("achievement", Form::Table(&ACHIEVEMENT), "How it is drawn to what is nearly done."),
        key(
            "taste",
            Named(&interval!(Number(FACTOR))),
            "Its liking for each interaction. 0 forbids one, and 1 is neutral.",
        ),
        key(
            "combine_tastes",
            Either(&[Choice(BLENDS), Form::Table(&LOWEST)]),
            "How the tastes for a plan's actions make one. By default \"geometric\".",
        ),
        key(
            "revaluation",
            Either(&[False, Form::Table(&REVALUATION)]),
            "Whether it favours what serves several goals.",
        ),
        key("inertia", interval!(Number(INERTIA)), "The factor for the plan in hand. By default 1."),
        key("wilfulness", interval!(Number(CHANCE)), "The chance of ignoring advice and suitability."),
        key(
            "explore",
            Choice(&["nearest", "farthest", "random"]),
            "Which unknown place it tries first. By default \"nearest\".",
        ),
        key("motivations", Named(&interval!(Number(STRENGTH))), "The strength of each motivation that the world adds."),
    ]],
};

pub const OPPORTUNISM: Table = Table {
    id: "opportunism",
    what: "`opportunism`",
    standing: Partial,
    keys: &[&[
        key("range", DISTANCE, "How near a target must be to tempt, in tiles. By default 1."),
        key("curve", Choice(&["ratio", "log"]), "How temptation grows with nearness. By default \"ratio\"."),
    ]],
};

pub const ACHIEVEMENT: Table = Table {
    id: "achievement",
    what: "`achievement`",
    standing: Partial,
    keys: &[&[
        key("actions", interval!(Number(THRESHOLD)), "An alternative with fewer actions than this attracts."),
        key("time", interval!(Duration), "An alternative that takes less time than this attracts."),
        key("space", DISTANCE, "An alternative that walks fewer tiles than this attracts."),
    ]],
};

pub const OF_SIGHT: Table = Table {
    id: "of_sight",
    what: "a range",
    standing: Partial,
    keys: &[&[key("of_sight", interval!(Number(FACTOR)), "As a share of the actor's sight.").required("[0.25, 0.5]")]],
};

pub const LOWEST: Table = Table {
    id: "lowest",
    what: "`combine_tastes`",
    standing: Partial,
    keys: &[&[key("lowest", Whole(1..=1000), "How many of the lowest tastes count.").required("2")]],
};

pub const REVALUATION: Table = Table {
    id: "revaluation",
    what: "`revaluation`",
    standing: Partial,
    keys: &[&[
        key("priority_max", Number(0.001..=1e9), "The highest priority that is to take part.").required("10"),
        key("taste_max", Number(1.0..=1000.0), "The highest taste that is to take part. By default 1."),
    ]],
};

pub const MOTIVATION: Table = Table {
    id: "motivation",
    what: "a motivation",
    standing: Extensible,
    keys: &[
        NATIVE,
        &[
            key("factor", QUANTITY, "What an alternative's score is multiplied by.")
                .often_required("\"1 + strength / tiles\""),
            key("max", Number(THRESHOLD), "The most that the factor can be. By default 10."),
        ],
    ],
};

pub const SENSOR: Table = Table {
    id: "sensor",
    what: "a sensor",
    standing: Extensible,
    keys: &[
        NATIVE,
        &[
            key("sense", Choice(&["sight", "hearing"]), "By default \"sight\"."),
            key("radius", Whole(TILES), "How many tiles it reaches. By default the kind's `sight`."),
            key(
                "shape",
                Choice(&["circle", "square", "diamond", "cone"]),
                "A cone points along the actor's last step. By default \"circle\".",
            ),
            key("angle", Number(1.0..=360.0), "A cone's width in degrees. By default 120."),
            key("occluded", Truth, "Walls and shut doors stop it. By default true."),
            key("active", Truth, "It works only during a look."),
            key("detects", TEXTS, "The kinds that it picks up. By default every kind."),
            key("when", CONDITION, "A condition on `actor` and on `target`, the thing perceived."),
        ],
    ],
};
