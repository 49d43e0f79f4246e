//! The tables of kinds, props, interactions, goals, activities, specialists and roles.

use std::ops::RangeInclusive;

use loci_rules::state::STOCK_MAX;

use super::Form::{self, Choice, Duration, Either, List, Named, Number, Row, Text, Truth, Whole};
use super::Standing::{Extensible, Partial};
use super::{ANY_NUMBER, CONDITION, Key, QUANTITY, TEXTS, Table, key};

pub const STOCK: RangeInclusive<u64> = 0..=STOCK_MAX;
pub const DRAWN_NUMBER: RangeInclusive<f64> = -1e15..=1e15;
pub const TILES: RangeInclusive<u64> = 0..=10_000;
pub const CAST_SIZE: RangeInclusive<u64> = 1..=100_000;

pub(super) const AMOUNTS: Form = Named(&Whole(STOCK));
pub(super) const PROFILES: Form = List(&TEXTS);
const PLAIN: Form = Either(&[Truth, Number(ANY_NUMBER), Text]);
/// A ref may be given several names, which are dealt out.
pub(super) const VALUE: Form = Either(&[Truth, Number(ANY_NUMBER), TEXTS]);
const PROPS: Form = Named(&Either(&[VALUE, Form::Table(&PROP)]));
const ACTORS: Form = Either(&[Whole(CAST_SIZE), Text]);

pub(super) const NATIVE: &[Key] = &[
    key("native", Truth, "The program supplies the code, under this table's name."),
    key("inputs", TEXTS, "Expressions whose values that code is given."),
];

pub const GOOD: Table = Table { id: "good", what: "a good", standing: Extensible, keys: &[] };

/// What a specialist adds to the kind that has it, besides its props.
pub const SITE: &[Key] = &[
    key("suffers", TEXTS, "The interactions that can be done to it."),
    key("also", Named(&Form::Table(&ALSO)), "What it adds to the interactions that it suffers."),
    key("specialists", TEXTS, "The specialists that hand out roles at it."),
    key("holds", AMOUNTS, "Capacities, such as { water = 2 }. A good that is not listed is unlimited."),
];
/// What a role adds to the kinds that can take it, besides its props.
pub const MEMBER: &[Key] = &[key("performs", TEXTS, "The interactions that it can do.")];
pub const OWN_PROPS: &[Key] = &[key("props", PROPS, "Truths, numbers, texts and refs, each with its first value.")];

pub const KIND: Table = Table {
    id: "kind",
    what: "a kind",
    standing: Extensible,
    keys: &[
        SITE,
        MEMBER,
        OWN_PROPS,
        &[
            key("is", Text, "The parent kind, from which it inherits everything."),
            key("without", Either(&[TEXTS, Form::Table(&WITHOUT)]), "Inherited names to drop."),
            key("learns", TEXTS, "The interactions that it can do only once it has learned them."),
            key("goals", TEXTS, "What it pursues. A thing with goals is an actor."),
            key("profiles", PROFILES, "How it weighs its choices. An inner list is one to pick from."),
            key("slots", Whole(1..=1_000_000), "How many actors may use it at once. By default unlimited."),
            key("passable", CONDITION, "The condition for crossing its tile, on `actor` and `self`."),
            key("transparent", Truth, "Whether it can be seen through while it is not passable."),
            key("accessible", CONDITION, "The condition for seeing and reaching the things in it."),
            key("names", TEXTS, "Given names. Each of its things draws one."),
            key("speed", Number(0.001..=1000.0), "Tiles a second. By default 1."),
            key("sight", Whole(TILES), "How many tiles it sees. By default 12."),
            key("sensors", TEXTS, "Its sensors. By default plain sight."),
            key("half_life", Duration, "How fast confidence in beliefs about it fades."),
            key("knows", Choice(&["home", "nothing"]), "What it knows at first. By default \"home\"."),
            key("folds", Truth, "Its nameless things fold into counts where nobody looks."),
            key("player", Truth, "Its things are actors that decide nothing, and act on request."),
            key("trades", Truth, "It can visit a dormant settlement without waking it."),
        ],
    ],
};

pub const WITHOUT: Table = Table {
    id: "without",
    what: "`without`",
    standing: Partial,
    keys: &[&[
        key("performs", TEXTS, "Interactions that it does not perform."),
        key("suffers", TEXTS, "Interactions that it does not suffer."),
        key("goals", TEXTS, "Goals that it does not have."),
        key("profiles", TEXTS, "Profiles that it does not have."),
        key("props", TEXTS, "Props that it does not have."),
    ]],
};

pub const ALSO: Table = Table {
    id: "also",
    what: "`also`",
    standing: Partial,
    keys: &[&[
        key("when", CONDITION, "A further condition. `self` is the target."),
        key("then", TEXTS, "Further effects. `self` is the target."),
    ]],
};

const FIRST_VALUE: &[Key] = &[
    key("start", VALUE, "The first value. For a ref it is a name."),
    key(
        "between",
        Row(&Number(DRAWN_NUMBER), 2..=2),
        "A first value drawn from [least, most]; whole if both ends are.",
    ),
    key("pick", List(&PLAIN), "A first value drawn from a list of one type."),
];

pub const START: Table = Table {
    id: "start",
    what: "a thing's own value, which changes only the start,",
    standing: Partial,
    keys: &[FIRST_VALUE],
};

pub const PROP: Table = Table {
    id: "prop",
    what: "a prop",
    standing: Partial,
    keys: &[
        FIRST_VALUE,
        &[
            key("ref", Text, "The kind that it refers to, or \"any\"."),
            key(
                "toward",
                Text,
                "A kind, or \"any\". It is then a number toward each such thing, as in `bank.debt(actor)`.",
            ),
            key("per_hour", Number(ANY_NUMBER), "A number's steady drift."),
            key("min", Number(ANY_NUMBER), "The least that drift and effects can make it."),
            key("max", Number(ANY_NUMBER), "The most that drift and effects can make it."),
            key("hidden", Truth, "It cannot be perceived, only found out by an attempt."),
            key("common", Truth, "Everybody in the settlement knows it without looking."),
        ],
    ],
};

pub const INTERACTION: Table = Table {
    id: "interaction",
    what: "an interaction",
    standing: Extensible,
    keys: &[&[
        key("with", Named(&Text), "Further participants, each a name and a selector."),
        key("when", CONDITION, "Must hold when it starts and when it ends."),
        key(
            "reach",
            Either(&[Whole(TILES), Row(&Whole(TILES), 1..=2)]),
            "Steps from the target, or [least, greatest]. By default 1.",
        ),
        key("noise", Whole(TILES), "How many tiles away it can be heard."),
        key("takes", Duration, "A duration such as \"30s\", a range such as \"10m-20m\", or \"2m * target.size\"."),
        key("then", TEXTS, "Effects, applied when it ends."),
        key("fumble", QUANTITY, "The chance that it goes wrong."),
        key("on_fumble", TEXTS, "The effects if it does."),
        key("finish", Truth, "Once begun, it is not dropped for another goal."),
        key("from_others", Truth, "The target and participants may be things that another actor holds."),
    ]],
};

pub const GOAL: Table = Table {
    id: "goal",
    what: "a goal",
    standing: Extensible,
    keys: &[&[
        key("want", CONDITION, "A condition, pursued whenever it is false."),
        key("do", Text, "An interaction such as \"ring(bell)\", done once each time the goal becomes active."),
        key("when", CONDITION, "The goal is active only while this holds."),
        key("during", Text, "The span of the day in which it is active, such as \"21:00-06:00\"."),
        key("priority", QUANTITY, "A number or an expression. By default 1."),
        key("trigger", CONDITION, "A condition that posts the goal each time it turns true."),
        key("help", Form::Table(&super::memory::HELP), "Who helps with it."),
        key("conflicts", TEXTS, "Goals that are not pursued alongside it."),
    ]],
};

pub const ACTIVITY: Table = Table {
    id: "activity",
    what: "an activity",
    standing: Extensible,
    keys: &[&[
        key("serves", TEXTS, "The goal or goals that it serves.").required("\"a_goal\""),
        key("steps", TEXTS, "Such as \"do water(bed)\", \"achieve actor.has(can)\" and \"wait 10m\".")
            .often_required("[\"wait 10m\"]"),
        key("at", Text, "A selector for the area or thing that offers it, bound as `site`."),
        key("range", Duration, "Sites within so much travel compete with those in the settlement."),
        key("with", Named(&Text), "Participants, each a name and a selector, bound once."),
        key("each", Named(&Text), "Participants that are matched again before every round. It ends when none match."),
        key("repeat", Truth, "More rounds follow while the goal is active and `when` holds."),
        key("when", CONDITION, "It is on offer only while this holds."),
        key("maintain", CONDITION, "Must hold throughout, or it fails."),
        key("suitability", QUANTITY, "The highest offer is tried first, and 0 is no offer. By default 1."),
        key("finally", TEXTS, "Steps that clean up, however it ends."),
        key("advice", Named(&Either(&[QUANTITY, Truth])), "Ranks the goals of its `choose` steps."),
        key("cast", Either(&[ACTORS, Row(&ACTORS, 1..=2)]), "How many actors do it together, or [least, most]."),
        key("gather", Duration, "How long a member waits for the start, or at a `meet`. By default \"10m\"."),
        key("linger", Duration, "How long a cast that is large enough waits for more. By default \"30s\"."),
        key("role", Text, "After its steps, passes the actor to the site's specialist in this role."),
    ]],
};

pub const SPECIALIST: Table = Table {
    id: "specialist",
    what: "a specialist",
    standing: Extensible,
    keys: &[
        SITE,
        OWN_PROPS,
        NATIVE,
        &[
            key("during", Text, "Its opening hours, such as \"08:00-18:00\"."),
            key("when", CONDITION, "It is open only while this condition on `site` holds."),
            key("orders", Named(&TEXTS), "Lists of effects that its code can call for, by name."),
        ],
    ],
};

pub const ROLE: Table = Table {
    id: "role",
    what: "a role",
    standing: Extensible,
    keys: &[
        MEMBER,
        OWN_PROPS,
        &[
            key("of", Text, "Its specialist.").required("\"a_specialist\""),
            key("for", TEXTS, "The kinds that can take it.").required("\"person\""),
            key("goals", TEXTS, "The goals that it brings."),
            key("when", CONDITION, "Who may take it."),
            key("leave_when", CONDITION, "It ends when this holds."),
            key("places", QUANTITY, "How many may hold it at one site. By default unlimited."),
            key("slot", Text, "A selector for a thing that each holder keeps, such as a seat; or \"site\"."),
            key("line", Text, "A selector for the things to queue on, nearest to the site first."),
            key("fleeting", Truth, "It ends when a goal from outside it takes over."),
            key("on_take", TEXTS, "Effects when it is taken."),
            key("on_leave", TEXTS, "Effects when it is left."),
            key(
                "travels",
                Truth,
                "It goes along roads with a site that is an actor. By default it does, unless `fleeting`.",
            ),
            key("gather", Duration, "How long such a site waits at a road for its members. By default \"10m\"."),
            key("succession", QUANTITY, "When the site is lost, the member with the most above 0 takes its place."),
            key("on_succession", TEXTS, "Effects on that member, such as a `become`."),
            key("recruit", CONDITION, "A condition that makes it a job."),
            key("suitability", QUANTITY, "With `recruit`, how well an actor suits the job. By default 1."),
            key("priority", QUANTITY, "With `recruit`, how urgent the job is. By default 1."),
        ],
    ],
};

pub const EFFECT: Table = Table {
    id: "effect",
    what: "an effect",
    standing: Extensible,
    keys: &[
        NATIVE,
        &[
            key("with", TEXTS, "The names of its parameters."),
            key("then", TEXTS, "The effects that it stands for.").required("[\"payer.debt += price\"]"),
        ],
    ],
};
