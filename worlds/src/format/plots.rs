//! The tables of plots, with their parts and transitions.

use std::ops::RangeInclusive;

use super::Form::{self, Duration, Either, Named, Number, Row, Text, Truth, Whole};
use super::Standing::{Extensible, Partial};
use super::{ANY_NUMBER, CONDITION, QUANTITY, TEXTS, Table, key};

pub const PART_SIZE: RangeInclusive<u64> = 1..=1000;
pub const OPEN_AT_ONCE: RangeInclusive<u64> = 1..=1_000_000;

pub const PLOT: Table = Table {
    id: "plot",
    what: "a plot",
    standing: Extensible,
    keys: &[&[
        key("each", Text, "A selector. The plot runs once for each match, which it calls `site`."),
        key("start", TEXTS, "The places that hold a token at first, once for each token.")
            .often_required("\"beginning\""),
        key("part", Named(&Either(&[Text, Form::Table(&PART)])), "Whom and what it casts. A text is short for `who`."),
        key(
            "value",
            Named(&Either(&[Truth, Number(ANY_NUMBER), Text])),
            "What it keeps from events, each with what it is until then.",
        ),
        key("transition", Named(&Form::Table(&TRANSITION)), "What moves its tokens."),
        key("patience", Duration, "How long the host may keep one of the cast suspended. By default 10m."),
    ]],
};

pub const PART: Table = Table {
    id: "part",
    what: "a part",
    standing: Partial,
    keys: &[&[
        key("who", Text, "A selector, whose filter calls the candidate by the part's name.")
            .often_required("\"person\""),
        key("in", Text, "With a kind, the area in which to look."),
        key(
            "count",
            Either(&[Whole(PART_SIZE), Row(&Whole(PART_SIZE), 1..=2)]),
            "With a kind, how many, or [least, most].",
        ),
        key("suitability", QUANTITY, "With a kind, who is cast first. 0 or less rules a candidate out."),
        key("essential", Truth, "Nothing can be the end of it while it plays the part."),
        key("shared", Truth, "Whoever plays it may play other parts too. It cannot be in a scene, or essential."),
    ]],
};

pub const TRANSITION: Table = Table {
    id: "transition",
    what: "a transition",
    standing: Partial,
    keys: &[&[
        key("from", TEXTS, "The places that it takes a token from.").often_required("\"beginning\""),
        key(
            "opens",
            Whole(OPEN_AT_ONCE),
            "In place of `from`: it opens a new instance, while fewer than so many are open.",
        ),
        key("to", TEXTS, "The places that it gives a token to."),
        key("else", TEXTS, "Those that get one instead if it cannot be carried out. By default the plot fails."),
        key("after", Duration, "How long it must have had its tokens: a duration or a range."),
        key("during", Text, "The span of the day in which it may fire."),
        key("when", CONDITION, "It waits until this holds."),
        key("on", Text, "It waits for an `emit` of this name."),
        key("in", Text, "With `on`, the area in which that must happen."),
        key(
            "bind",
            Named(&Text),
            "With `on`, parts and values to fill from the event: each from \"actor\" or a value's name.",
        ),
        key("cast", TEXTS, "The parts to fill, all or none, in this order. A scene gathers them."),
        key("at", Text, "Makes it a scene: the area in which its cast must be."),
        key("within", Duration, "With `at`, how soon the scene must start. By default 1d."),
        key("lasts", Duration, "With `at`, how long the cast stays once it has started."),
        key("join", Named(&Text), "Roles to give to parts, each as \"ROLE at SITE\"."),
        key("release", TEXTS, "The parts to let go."),
        key("then", TEXTS, "Effects."),
        key("pin", TEXTS, "Areas to keep in detail."),
        key("unpin", TEXTS, "Areas that it no longer keeps in detail."),
    ]],
};
