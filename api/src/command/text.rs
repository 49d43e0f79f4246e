//! A command as a script's line has it, both ways.

use std::str::FromStr;
use std::time::Duration;

use loci_rules::spelling::suggest;

use super::{Command, Order, Plain, Setting, Spawn, refs};
use crate::names::{Names, with_help};
use crate::{Detail, Error, Place, Ref, format_duration, parse_duration};

const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);
const DETAILS: [(&str, Detail); 3] = [("auto", Detail::Auto), ("full", Detail::Full), ("abstract", Detail::Abstract)];
const PLAIN: [(&str, Plain); 8] = [
    ("leave", Plain::Leave),
    ("pin", Plain::Pin),
    ("unpin", Plain::Unpin),
    ("suspend", Plain::Suspend),
    ("resume", Plain::Resume),
    ("release", Plain::Release),
    ("cancel", Plain::Cancel),
    ("unshow", Plain::Unshow),
];

/// Each verb, what it needs, and how it is written.
pub(crate) const VERBS: [(&str, &str, &str); 25] = [
    ("do", "an effect", "do door.locked = false"),
    ("set", "a prop or a good, and one value", "set THING.PROP = VALUE` or `set THING.GOOD = 5"),
    ("observe", "an area", "observe AREA`, `observe AREA within 20` or `observe AREA at 4,7 within 20"),
    ("leave", "an area", "leave AREA"),
    ("pin", "an area", "pin AREA"),
    ("unpin", "an area", "unpin AREA"),
    ("detail", "a level", "detail auto`, `detail full` or `detail abstract"),
    (
        "spawn",
        "a kind and a place",
        "spawn KIND in AREA at 4,7` or `spawn KIND in HOLDER as NAME with PROP = 1, GOOD = 2",
    ),
    ("teleport", "a thing and a place", "teleport THING to AREA at 4,7"),
    ("suspend", "an actor", "suspend ACTOR"),
    ("resume", "an actor", "resume ACTOR"),
    ("block", "two areas or a gate", "block AREA AREA` or `block GATE"),
    ("unblock", "two areas or a gate", "unblock AREA AREA` or `unblock GATE"),
    ("drive", "an actor", "drive ACTOR` or `drive ACTOR patience 30s"),
    ("release", "an actor", "release ACTOR"),
    ("report", "an actor and a place", "report ACTOR in AREA at 4,7"),
    ("done", "an actor and a ticket", "done ACTOR 17"),
    ("fail", "an actor and a ticket", "fail ACTOR 17"),
    ("cancel", "an actor", "cancel ACTOR"),
    ("request", "a player, an interaction and a target", "request PLAYER INTERACTION TARGET"),
    ("show", "an actor and what it sees", "show ACTOR THING THING"),
    ("unshow", "an actor", "unshow ACTOR"),
    ("travel", "a player and where to", "travel PLAYER to AREA"),
    ("join", "a player, a role and a site", "join PLAYER ROLE at SITE"),
    ("quit", "a player and a role", "quit PLAYER ROLE"),
];

impl FromStr for Command {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self, Error> {
        let line = without_comment(line).trim();
        let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        Order::read(verb, rest.trim()).map(Self).map_err(|(message, help)| Error::Command(with_help(message, help)))
    }
}

impl Order {
    /// The error is a message and a suggestion.
    pub(crate) fn read(verb: &str, rest: &str) -> Result<Self, (String, Option<String>)> {
        let Some((_, needs, form)) = VERBS.iter().find(|(name, ..)| *name == verb) else {
            return Err((format!("unknown command `{verb}`"), suggest(verb, VERBS.map(|verb| verb.0))));
        };
        let order = match verb {
            "do" => Some(Self::Do(rest.into())).filter(|_| !rest.is_empty()),
            "set" => Setting::read(rest).map(Self::Set),
            "spawn" => spawn(rest).map(Self::Spawn),
            _ => Self::of_words(verb, &words(rest)),
        };
        order.ok_or_else(|| (format!("`{verb}` needs {needs}"), Some(format!("write it as `{form}`"))))
    }

    fn of_words(verb: &str, words: &[&str]) -> Option<Self> {
        Some(match (verb, words) {
            ("observe", [from @ .., "within", radius]) => Self::Observe(place(from)?, radius.parse().ok()?),
            ("observe", from) => Self::Observe(place(from)?, 0),
            ("detail", [level]) => Self::Detail(DETAILS.iter().find(|(name, _)| name == level)?.1),

            ("teleport", &[thing, "to", ref to @ ..]) => Self::Teleport(thing.into(), place(to)?),
            ("report", &[actor, "in", ref at @ ..]) => Self::Report(actor.into(), place(at)?),
            ("block" | "unblock", [_] | [_, _]) => {
                Self::Barrier { ends: refs(words.iter().copied()), blocks: verb == "block" }
            }
            ("drive", &[actor]) => Self::Drive(actor.into(), DEFAULT_PATIENCE),
            ("drive", &[actor, "patience", ref span @ ..]) => {
                Self::Drive(actor.into(), parse_duration(&span.join(" ")).ok()?)
            }
            ("done" | "fail", &[actor, ticket]) => {
                Self::Answer { actor: actor.into(), ticket: ticket.parse().ok()?, succeeded: verb == "done" }
            }
            ("request", &[player, interaction, _, ..]) => {
                Self::Request(player.into(), interaction.into(), refs(words[2..].iter().copied()))
            }
            ("travel", &[player, "to", to]) => Self::Travel(player.into(), to.into()),
            ("join", &[player, role, "at", site]) => Self::Role(player.into(), role.into(), Some(site.into())),
            ("quit", &[player, role]) => Self::Role(player.into(), role.into(), None),
            ("show", &[actor, ref seen @ ..]) => Self::Show(actor.into(), refs(seen.iter().copied())),
            (_, &[subject]) => Self::On(PLAIN.iter().find(|(name, _)| *name == verb)?.1, subject.into()),
            _ => return None,
        })
    }

    pub(crate) fn spell(&self, names: Names) -> String {
        let name = |thing| names.spell(thing);
        let list = |things: &[Ref]| things.iter().map(|thing| format!(" {}", names.spell(thing))).collect::<String>();
        match self {
            Self::Do(effect) => format!("do {effect}"),
            Self::Set(setting) => setting.spell(names),
            Self::Goal { actor, goal, gives: true } => format!("do post {goal} to {}", name(actor)),
            Self::Goal { actor, goal, gives: false } => format!("do drop {goal} from {}", name(actor)),
            Self::Observe(from, 0) => format!("observe {}", from.spell(names)),
            Self::Observe(from, radius) => format!("observe {} within {radius}", from.spell(names)),
            Self::Detail(detail) => format!("detail {}", word_for(&DETAILS, detail)),
            Self::Spawn(it) => format!("spawn {} in {}{}", it.kind, it.place.spell(names), it.spell_the_rest()),
            Self::Teleport(thing, place) => format!("teleport {} to {}", name(thing), place.spell(names)),
            Self::Report(actor, place) => format!("report {} in {}", name(actor), place.spell(names)),
            Self::Barrier { ends, blocks } => format!("{}{}", if *blocks { "block" } else { "unblock" }, list(ends)),
            Self::Drive(actor, patience) => format!("drive {} patience {}", name(actor), format_duration(*patience)),
            Self::Answer { actor, ticket, succeeded } => {
                format!("{} {} {ticket}", if *succeeded { "done" } else { "fail" }, name(actor))
            }
            Self::Request(player, interaction, cast) => format!("request {} {interaction}{}", name(player), list(cast)),
            Self::Show(actor, seen) => format!("show {}{}", name(actor), list(seen)),
            Self::Travel(player, to) => format!("travel {} to {}", name(player), name(to)),
            Self::Role(player, role, Some(site)) => format!("join {} {role} at {}", name(player), name(site)),
            Self::Role(player, role, None) => format!("quit {} {role}", name(player)),
            Self::On(verb, subject) => format!("{} {}", word_for(&PLAIN, verb), name(subject)),
        }
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '[' | ']')).filter(|word| !word.is_empty()).collect()
}

fn spawn(text: &str) -> Option<Spawn> {
    // A kind or a place may be called `with`, so it is the last one before the first `=` that counts.
    let list = text.find('=').map(|sign| text[..sign].trim_end().rfind(char::is_whitespace));
    let (head, list) = match list {
        Some(first) => text
            .split_at_checked(first?)
            .and_then(|(head, list)| Some((head.trim_end().strip_suffix("with")?, Some(list))))?,
        None => (text, None),
    };
    let spawn = match words(head)[..] {
        [kind, "in", ref to @ .., "as", name] if !to.is_empty() && to.last() != Some(&"at") => {
            Spawn::new(kind, place(to)?).named(name)
        }
        [kind, "in", ref to @ ..] => Spawn::new(kind, place(to)?),
        _ => return None,
    };
    list.map_or(Some(spawn.clone()), |list| spawn.with_all(list))
}

fn word_for<T: PartialEq>(words: &[(&'static str, T)], meaning: &T) -> &'static str {
    words.iter().find(|(_, other)| other == meaning).map_or("", |(word, _)| word)
}

fn place(words: &[&str]) -> Option<Place> {
    Some(match *words {
        [holder] => holder.into(),
        [area, "at", anchor] if loci_rules::syntax::is_name(anchor) => Place::anchor(area, anchor),
        [area, "at", x, y] => Place::tile(area, [x.parse().ok()?, y.parse().ok()?]),
        [area, "near", x, y, z] => Place::near(area, [x.parse().ok()?, y.parse().ok()?, z.parse().ok()?]),
        _ => return None,
    })
}

/// A `#` inside quotes is part of a text.
pub(crate) fn without_comment(line: &str) -> &str {
    let mut quote = None;
    let starts_comment = |c: char| {
        match quote {
            None if matches!(c, '\'' | '"') => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        c == '#' && quote.is_none()
    };
    line.split(starts_comment).next().unwrap_or(line)
}
