//! A small stage for tests of steps and goals: Ann, who does nothing until told, and a bell ten tiles from her.

use genius_loci::{EventKind, Source};

use crate::story::{Story, scene};

/// Each of her own deeds takes a minute and no walk. She can never `fly`.
const YARD: &str = r#"
interaction.wash.takes = "1m"
interaction.dress.takes = "1m"
interaction.dine.takes = "1m"
interaction.tidy.takes = "1m"
interaction.bow.takes = "1m"
interaction.fly = { takes = "1m", when = "actor.winged" }
interaction.ring = { takes = "1m", then = ["target.rung += 1"] }
kind.bell.suffers = ["ring"]
kind.bell.props = { rung = 0, sound = true }
kind.maid.performs = ["wash", "dress", "dine", "tidy", "bow", "fly", "ring"]
kind.maid.suffers = ["wash", "dress", "dine", "tidy", "bow", "fly"]
kind.maid.goals = ["rest"]
kind.maid.props.winged = false
kind.maid.props.calm = true
kind.maid.props.called = false
kind.maid.props.age = { start = 0, per_hour = 60 }
goal.rest.when = false
area.yard.map = "a.........b"
thing.ann.kind = "maid"
thing.ann.in = "yard"
thing.ann.at = "a"
thing.bell = { kind = "bell", in = "yard", at = "b" }
"#;

pub fn yard(rules: &str) -> Source {
    scene(&format!("{YARD}{rules}"))
}

/// The yard, with a goal `chore` that is seen to once, by the activity `work`. `keys` are that activity's.
pub fn chore(keys: &str, rules: &str) -> Source {
    yard(&format!(
        "goal.chore.trigger = true\nthing.ann.goals = [\"chore\"]\n{rules}\n[activity.work]\nserves = \"chore\"\n{keys}"
    ))
}

/// The interactions that took effect, without their targets.
pub fn acts(story: &Story) -> Vec<&str> {
    story.done().map(|deed| deed.what.as_str()).collect()
}

/// Each beginning as `"+work"` and each ending as `"-work"`.
pub fn brackets(story: &Story) -> Vec<String> {
    let brackets = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Began { what, .. } => Some(format!("+{what}")),
        EventKind::Ended { what, .. } => Some(format!("-{what}")),
        _ => None,
    });
    brackets.collect()
}

/// How a goal stands in `why`, if it is listed.
pub fn standing(story: &Story, actor: &str, goal: &str) -> Option<&'static str> {
    story.why(actor).goals.iter().find(|standing| standing.goal == goal).map(|standing| standing.state)
}
