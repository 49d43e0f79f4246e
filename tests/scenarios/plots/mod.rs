//! Plots, told in two parishes that are two hours apart.

mod cases;
mod checks;
mod failures;
mod history;
#[cfg(feature = "cli")]
mod manual;
mod nets;
mod scenes;
mod sites;

use std::time::Duration;

use genius_loci::{EventKind, PlotEvent, PlotState, Source, format_duration};

use crate::story::Story;

const PARISHES: &str = include_str!("../worlds/parishes.toml");

/// The text is the inside of a plot called `tale`, which starts in the place `first`.
fn tale(text: &str) -> Source {
    Source::text(&format!("{PARISHES}\n[plot.tale]\nstart = \"first\"\n{text}"))
}

/// What has happened in plots.
impl Story {
    pub fn plot_events(&self) -> impl Iterator<Item = (Duration, &'static str, &PlotEvent)> {
        self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Fired(it) => Some((event.time, "fired", it)),
            EventKind::SceneCalled(it) => Some((event.time, "called", it)),
            EventKind::SceneStarted(it) => Some((event.time, "started", it)),
            EventKind::SceneFailed(it) => Some((event.time, "scene failed", it)),
            EventKind::PlotFailed(it) => Some((event.time, "plot failed", it)),
            _ => None,
        })
    }

    /// Each transition of a plot that has fired, with its time.
    pub fn firings_in(&self, plot: &str) -> Vec<(Duration, &str)> {
        let fired = self.plot_events().filter(|(_, what, event)| *what == "fired" && event.plot == plot);
        fired.map(|(time, _, event)| (time, event.transition.as_deref().unwrap())).collect()
    }

    /// As `"1h30m greet"`.
    fn firings(&self) -> Vec<String> {
        self.firings_in("tale").into_iter().map(|(time, name)| format!("{} {name}", format_duration(time))).collect()
    }

    /// As `"1h plot failed: why"`.
    pub fn plot_failures(&self) -> Vec<String> {
        let failure = |(time, what, event): (_, _, &PlotEvent)| {
            Some(format!("{} {what}: {}", format_duration(time), event.why.as_ref()?))
        };
        self.plot_events().filter_map(failure).collect()
    }

    fn tale(&self) -> PlotState {
        self.simulation.plots().remove("tale").unwrap()
    }

    /// The places that hold a token, once for each.
    fn tokens(&self) -> Vec<String> {
        self.tale().places.into_iter().flat_map(|(place, tokens)| vec![place; tokens as usize]).collect()
    }

    /// Nobody is cast, called, shielded or kept at a goal or a role, and nothing is pinned.
    #[track_caller]
    pub fn assert_all_are_released(&self) {
        let state = self.simulation.state();
        assert!(state.plots.values().all(|plot| plot.cast.is_empty()), "{:?}", state.plots);
        for (name, thing) in state.things.iter().filter(|(_, thing)| thing.props.contains_key("scene_at")) {
            let props = [&thing.props["scene_at"], &thing.props["essential"]].map(ToString::to_string);
            assert_eq!(props, ["none", "false"], "{name}");
            let is_kept = |doing: &String| ["attend_the_scene", "keep_vigil", "lie_buried"].contains(&doing.as_str());
            assert!(!thing.doing.iter().any(is_kept), "{name} is at {:?}", thing.doing);
        }
        assert_eq!(self.simulation.pins(), [""; 0]);
    }
}
