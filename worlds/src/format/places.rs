//! The tables of areas, things, paths and prefabs.

use loci_lod::anchors::COORDINATE_MAX;

use super::Form::{self, Anything, Duration, Either, List, Named, Number, Row, Text, Truth, Whole};
use super::Standing::{Entire, Extensible, Partial};
use super::rules::{AMOUNTS, PROFILES, PROP, START, VALUE};
use super::{CONDITION, Key, TEXTS, Table, key};

/// Of the areas and things that tables name, which leaves out what is in the further instances of a prefab.
pub const LISTED_MAX: u64 = 5_000_000;
pub const AREA_DEPTH_MAX: usize = 256;
const COUNT: Form = Whole(0..=LISTED_MAX);
const NATURAL: Form = Whole(0..=u32::MAX as u64);
/// A mark, which may be a digit; one or more anchors; or `[x, y]`.
const SPOT: Form = Either(&[TEXTS, Whole(0..=u64::MAX), Row(&NATURAL, 2..=2)]);
const END: Form = Either(&[TEXTS, Form::Table(&PATH_END)]);
const POINT: Form = Row(&Number(-COORDINATE_MAX..=COORDINATE_MAX), 3..=3);
const LAYERS: Form = List(&Either(&[Text, Form::Table(&LAYER_CHOICE)]));

/// What a prefab says of its own area, and the area that uses it may override.
const OWN: &[Key] = &[
    key("kind", Text, "Its kind, if it has one."),
    key(
        "map",
        Either(&[Text, Form::Table(&TILED_MAP)]),
        "Its tiles: `#` is wall, `.` floor, a space outside and any other character a mark. Or a table for a Tiled file.",
    ),
    key("anchors", Named(&Form::Table(&ANCHOR)), "The places to stand in a 3D level, instead of a map."),
    key(
        "origin",
        Either(&[POINT, Row(&POINT, 1..=LISTED_MAX as usize)]),
        "[x, y, z] in the game's space, from the origin of the area around it. Or one for each instance.",
    ),
    key("spacing", POINT, "[x, y, z] from the origin of each instance to that of the next."),
    key(
        "props",
        Named(&Either(&[VALUE, Form::Table(&PROP)])),
        "First values. An area that names no kind declares its props here.",
    ),
    key("goods", AMOUNTS, "What it holds at first, such as { coal = 12 }."),
    key("params", Named(&Anything), "The values for a prefab's \"$name\"s."),
];

pub const PREFAB: Table = Table { id: "prefab", what: "`prefab`", standing: Partial, keys: &[OWN] };

pub const AREA: Table = Table {
    id: "area",
    what: "an area",
    standing: Extensible,
    keys: &[
        OWN,
        &[
            key("in", TEXTS, "The area around it. Several are dealt out to its instances."),
            key("rect", Row(&NATURAL, 4..=4), "[x, y, width, height] on the map of an area around it."),
            key("count", COUNT, "Makes NAME-1 to NAME-n."),
            key("prefab", Text, "The file that describes it, relative to this one."),
        ],
    ],
};

pub const ANCHOR: Table = Table {
    id: "anchor",
    what: "an anchor",
    standing: Partial,
    keys: &[&[
        key("position", POINT, "[x, y, z] in the game's space, from its area's origin.").required("[4.5, 0, 2]"),
        key("facing", Number(-360.0..=360.0), "Which way one faces there, in degrees."),
    ]],
};

pub const TILED_MAP: Table = Table {
    id: "tiled_map",
    what: "a Tiled map",
    standing: Partial,
    keys: &[&[
        key("file", Text, "A .tmx or .tmj file, relative to this one.").required("\"maps/village.tmx\""),
        key("walls", LAYERS, "The layers that block the way."),
        key("floor", LAYERS, "The layers outside which there is no floor. By default the whole map is."),
        key("areas", LAYERS, "The layers whose contents become areas."),
        key("things", LAYERS, "The layers whose contents become things."),
        key("marks", LAYERS, "The layers whose contents become marks, for `at`."),
        key(
            "legend",
            List(&Either(&[Text, Named(&Text)])),
            "Words for painted tiles: CSV files, or tables such as { 31 = \"bed\" }.",
        ),
    ]],
};

pub const LAYER_CHOICE: Table = Table {
    id: "layer_choice",
    what: "a choice of layers",
    standing: Partial,
    keys: &[&[
        key("layer", TEXTS, "The layers or groups, by name.").required("\"Objects\""),
        key("only", List(&Either(&[Text, NATURAL])), "The classes, names, words of the legend or tiles to take."),
        key("having", Text, "A property that must be true, or \"collision\" for tiles with collision shapes."),
    ]],
};

pub const THING: Table = Table {
    id: "thing",
    what: "a thing",
    standing: Extensible,
    keys: &[&[
        key("kind", Text, "Its kind.").required("\"person\""),
        key("in", TEXTS, "An area, or a thing that holds it. Several are dealt out to its instances.")
            .often_required("\"village\""),
        key("at", SPOT, "A mark, an anchor or [x, y] within that area. By default a free tile near its middle."),
        key("props", Named(&Either(&[VALUE, Form::Table(&START)])), "First values for its kind's props."),
        key("goods", AMOUNTS, "What it holds at first, such as { coal = 12 }."),
        key("goals", TEXTS, "Goals beyond its kind's."),
        key("profiles", PROFILES, "Profiles beyond its kind's. An inner list is one to pick from."),
        key("count", COUNT, "Makes NAME-1 to NAME-n."),
        key("per_place", COUNT, "Instead of `count`: so many in each of the places that `in` stands for."),
        key("names", TEXTS, "Names for its instances."),
        key("scope", Text, "An instance of a prefab, from which the names in its refs and rules are sought."),
    ]],
};

pub const PATH: Table = Table {
    id: "path",
    what: "a path",
    standing: Entire,
    keys: &[&[
        key("from", END, "An area, or a table with an `area` and an `at`.")
            .required("{ area = \"market\", at = \"w\" }"),
        key("to", END, "An area, or a table with an `area` and an `at`.").required("{ area = \"market\", at = \"w\" }"),
        key("takes", Duration, "How long it takes, for every actor alike.").required("\"25m\""),
        key("when", CONDITION, "A condition on `actor`, read at departure."),
        key("one_way", Truth, "It cannot be taken from `to` to `from`."),
        key("name", Text, "Makes it an area of this name, which is walked, and where people can meet."),
        key("kind", Text, "That area's kind, if it has one."),
        key("in", TEXTS, "The area around that area. By default the one that has both its ends."),
    ]],
};

pub const PATH_END: Table = Table {
    id: "path_end",
    what: "a path's end",
    standing: Entire,
    keys: &[&[
        key("area", TEXTS, "The area or areas.").required("\"market\""),
        key("at", SPOT, "A mark, an anchor or [x, y] in it. By default its middle."),
    ]],
};
