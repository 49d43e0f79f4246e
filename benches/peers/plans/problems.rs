//! The two problems: as a world for our planner, and as steps for dogoap and for checking either's plan.

pub struct Problem {
    pub name: &'static str,
    pub title: &'static str,
    pub world: &'static str,
    /// Each is needed once, and the last meets the goal.
    pub steps: &'static [Step],
}

pub struct Step {
    pub name: &'static str,
    /// The steps that must have come before.
    pub after: &'static [&'static str],
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Anywhere,
    At(Place),
    WalkTo(Place),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Start,
    Key,
    Door,
    Ring,
}

const fn step(name: &'static str, after: &'static [&'static str], kind: Kind) -> Step {
    Step { name, after, kind }
}

pub const PROBLEMS: [Problem; 2] = [
    Problem {
        name: "door",
        title: "door and key",
        world: include_str!("door.toml"),
        steps: &[
            step("walk to key", &[], Kind::WalkTo(Place::Key)),
            step("take key", &[], Kind::At(Place::Key)),
            step("walk to door", &[], Kind::WalkTo(Place::Door)),
            step("unlock door", &["take key"], Kind::At(Place::Door)),
            step("open door", &["unlock door"], Kind::At(Place::Door)),
            step("walk to ring", &["open door"], Kind::WalkTo(Place::Ring)),
            step("take ring", &[], Kind::At(Place::Ring)),
        ],
    },
    Problem {
        name: "craft",
        title: "a ten-step craft",
        world: include_str!("craft.toml"),
        steps: &[
            step("mine pit", &[], Kind::Anywhere),
            step("shovel pit", &[], Kind::Anywhere),
            step("stoke furnace", &["shovel pit"], Kind::Anywhere),
            step("smelt furnace", &["mine pit", "stoke furnace"], Kind::Anywhere),
            step("draw bench", &["smelt furnace"], Kind::Anywhere),
            step("bend bench", &["draw bench"], Kind::Anywhere),
            step("pan pit", &[], Kind::Anywhere),
            step("cut bench", &["pan pit"], Kind::Anywhere),
            step("polish bench", &["cut bench"], Kind::Anywhere),
            step("mount bench", &["bend bench", "polish bench"], Kind::Anywhere),
        ],
    },
];

impl Problem {
    /// Panics unless the plan has every step once, in an order that works.
    pub fn check(&self, planner: &str, plan: &[String]) {
        assert_eq!(plan.len(), self.steps.len(), "{planner} planned {plan:?}");
        let (mut here, mut done) = (Place::Start, Vec::new());
        for name in plan {
            let step = self.steps.iter().find(|step| step.name == name && !done.contains(&step.name));
            let step = step.unwrap_or_else(|| panic!("{planner} has no need to {name} in {plan:?}"));
            assert!(step.after.iter().all(|earlier| done.contains(earlier)), "{planner} cannot yet {name} in {plan:?}");
            match step.kind {
                Kind::WalkTo(place) => here = place,
                Kind::At(place) => assert_eq!(here, place, "{planner} is not where it can {name} in {plan:?}"),
                Kind::Anywhere => {}
            }
            done.push(step.name);
        }
    }
}
