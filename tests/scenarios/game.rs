//! A story as a game takes part in it: by commands, and by answering tickets.

use genius_loci::{Cancellation, Command, Detail, EventKind, Intent, Query, Source, Thing};

use crate::story::{Story, scene};

/// Anna walks for 9 seconds and rings for 10. A second bell is a minute away, and a third is down a road.
const BELFRY: &str = r#"
interaction.ring = { takes = "10s", when = "not target.muffled", then = ["target.rung += 1"], host = { clip = "pull" } }
kind.bell = { suffers = ["ring"], slots = 1, props = { rung = 0, muffled = false }, host = { model = "bell" } }
kind.person = { extend = true, performs = ["ring"] }
kind.ringer = { is = "person", goals = ["ring_once"] }
goal.ring_once = { when = "bell.rung + spare.rung == 0" }
activity.ring_the_bell = { serves = "ring_once", suitability = 100, steps = ["do ring(bell)"] }
activity.make_do = { serves = "ring_once", steps = ["do ring(spare)"] }
goal.ring_the_spare = { do = "ring(spare)", priority = 5 }
goal.ring_far_away = { do = "ring(far_bell)", priority = 5 }
goods.rope = {}
area.parish = {}
area.abbey = { in = "parish" }
area.tower = { in = "abbey", map = """
#############
#a.........b#
#e#########k#
#############
""" }
area.shed = { in = "abbey" }
area.chapel = { in = "parish" }
path = [
    { from = { area = "tower", at = "e" }, to = "shed", takes = "50s" },
    { from = "shed", to = "chapel", takes = "1h" },
]
thing.anna = { kind = "ringer", in = "tower", at = "a", host = { model = "anna" } }
thing.bell = { kind = "bell", in = "tower", at = "b" }
thing.spare = { kind = "bell", in = "shed" }
thing.far_bell = { kind = "bell", in = "chapel" }
thing.box = { kind = "container", in = "tower", at = "k", goods = { rope = 3 } }
"#;

pub fn belfry() -> Source {
    scene(BELFRY)
}

pub fn watched(source: Source) -> Story {
    let mut story = Story::of(source);
    story.detail(Detail::Full);
    story
}

pub fn line(text: &str) -> Command {
    text.parse().unwrap_or_else(|error| panic!("`{text}`: {error}"))
}

impl Story {
    #[track_caller]
    pub fn submit(&mut self, command: Command) -> &mut Self {
        self.simulation.submit(command.clone()).unwrap_or_else(|error| panic!("{command:?}: {error}"));
        self.advance(Default::default())
    }

    /// A command as a script's line has it.
    #[track_caller]
    pub fn say(&mut self, text: &str) -> &mut Self {
        self.submit(line(text))
    }

    /// The command is refused for this cause, and leaves no trace.
    #[track_caller]
    pub fn refuses(&mut self, command: Command, cause: &str) -> &mut Self {
        let trace = |story: &mut Self| {
            story.advance(Default::default());
            (story.hash(), story.events.len(), story.simulation.journal())
        };
        let before = trace(self);
        let Err(error) = self.simulation.submit(command.clone()) else { panic!("{command:?} is accepted") };
        assert!(error.to_string().contains(cause), "{command:?}: {error}");
        assert_eq!(trace(self), before, "{command:?}");
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Thing<'_> {
        self.simulation.thing(name).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    pub fn select(&self, query: Query) -> Vec<String> {
        let ids = self.simulation.select(&query).unwrap();
        ids.into_iter().map(|id| self.simulation.thing(id).unwrap().name()).collect()
    }

    #[track_caller]
    pub fn intent(&self, actor: &str) -> Intent {
        self.read(actor).intent().unwrap_or_else(|| panic!("{actor} has no ticket:\n{}", self.why(actor)))
    }

    #[track_caller]
    pub fn answer(&mut self, actor: &str) -> &mut Self {
        self.submit(Command::done(actor, self.intent(actor).ticket))
    }

    pub fn cancellations(&self) -> Vec<(u32, Cancellation)> {
        let cancelled = |kind: &EventKind| match *kind {
            EventKind::Cancelled { ticket, why, .. } => Some((ticket, why)),
            _ => None,
        };
        self.events.iter().filter_map(|event| cancelled(&event.kind)).collect()
    }

    /// The name of each `emit`.
    pub fn emissions(&self) -> Vec<&str> {
        let emitted = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Emitted { what, .. } => Some(what.as_str()),
            _ => None,
        });
        emitted.collect()
    }
}
