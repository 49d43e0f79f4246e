//! The tables of memory, of notable events and of helping.

use super::Form::{self, Duration, Named, Number, Text, Truth, Whole};
use super::Standing::{Extensible, Partial};
use super::{CONDITION, QUANTITY, TEXTS, Table, key};

pub const OPINION: std::ops::RangeInclusive<f64> = -1e6..=1e6;

pub const MEMORY: Table = Table {
    id: "memory",
    what: "`memory`",
    standing: Partial,
    keys: &[&[
        key("span", Duration, "How long actors remember what they did, where and with whom. By default they do not."),
        key("facts", Whole(1..=1000), "How many notable events one actor knows at most. By default 32."),
        key(
            "hearsay",
            Number(0.0..=1.0),
            "What is left of an event's weight in an opinion after each telling. By default 0.8.",
        ),
    ]],
};

pub const NOTABLE: Table = Table {
    id: "notable",
    what: "a notable event",
    standing: Extensible,
    keys: &[&[
        key("with", Named(&Text), "The emitted values that it is about, each with its kind or \"any\"."),
        key("says", Text, "It as a sentence, with `{doer}` and the names in `with` in braces."),
        key("when", CONDITION, "Which of those in the room notice it. By default all do."),
        key("lasts", Duration, "How long it is remembered. By default \"30d\"."),
        key("fresh", Duration, "How long it is worth telling. By default \"7d\"."),
        key(
            "opinion",
            Named(&Number(OPINION)),
            "What knowing of it adds to an opinion of `doer`, or of one in `with`.",
        ),
        key("reaction", Named(&Form::Table(&REACTION)), "What it does to each who learns of it."),
    ]],
};

pub const REACTION: Table = Table {
    id: "reaction",
    what: "a reaction",
    standing: Partial,
    keys: &[&[
        key("when", CONDITION, "A condition on `actor`, who has learned of it, on `source` and on the event's parts."),
        key("then", TEXTS, "Effects, such as \"actor.fear += 40\"."),
    ]],
};

pub const HELP: Table = Table {
    id: "help",
    what: "`help`",
    standing: Partial,
    keys: &[&[
        key("among", TEXTS, "The kinds that help each other with it.").often_required("\"person\""),
        key("when", CONDITION, "Who is willing: a condition on `actor` and `friend`. By default all are."),
        key("unasked", Truth, "They help while the friend is pursuing it, and not only once it is blocked."),
        key("helpers", QUANTITY, "How many are called on at once, the nearest first. By default all who are willing."),
    ]],
};
