//! The simulation's thread: it lets time pass, and sees to the page's errands in between.

use std::time::Duration;

use crossbeam_channel::Receiver;
use serde::Serialize;
use serde_json::{Value, json};

use super::ask::{Answer, Ask, Errand, Job, Viewpoint};
use super::files::Authoring;
use super::gaze::Gaze;
use super::map::{Chart, Scene};
use super::time::{Entry, Transport};
use super::{Refusal, panels, player};
use crate::{Command, Error, Simulation};

/// How long the thread sleeps when no time is owed.
const NAP: Duration = Duration::from_millis(8);

pub struct Inspection {
    transport: Transport,
    authoring: Authoring,
    gaze: Gaze,
    chart: Chart,
    /// Counts the worlds that have been shown, so that the page knows when its plans are stale.
    edition: u32,
}

fn encode(answer: impl Serialize) -> Answer {
    serde_json::to_vec(&answer).map_err(|error| Refusal::Other(error.to_string()))
}

fn done() -> Answer {
    encode(())
}

impl Inspection {
    pub fn new(simulation: Simulation, authoring: Authoring) -> Self {
        let chart = Chart::of(simulation.world());
        Self { transport: Transport::new(simulation), authoring, gaze: Gaze::default(), chart, edition: 1 }
    }

    pub fn serve(mut self, jobs: &Receiver<Job>, is_over: impl Fn() -> bool) {
        while !is_over() {
            let is_busy = self.transport.run_a_slice();
            self.gaze.settle(&mut self.transport);
            let first = jobs.recv_timeout(if is_busy { Duration::ZERO } else { NAP }).ok();
            // Only those that are waiting now, or a busy page could keep time from passing.
            for job in first.into_iter().chain(jobs.try_iter().take(jobs.len())) {
                self.keep_chart();
                match job {
                    Job::Errand(errand, reply) => _ = reply.send(self.run_errand(errand)),
                    Job::Reload(reading) => self.authoring.reload(reading, &mut self.transport),
                }
            }
        }
    }

    fn simulation(&self) -> &Simulation {
        self.transport.simulation()
    }

    /// The world changes under a patch, and also on going back past one.
    fn keep_chart(&mut self) {
        if !self.chart.is_of(self.simulation().world()) {
            (self.chart, self.edition) = (Chart::of(self.simulation().world()), self.edition + 1);
        }
    }

    fn run_errand(&mut self, errand: Errand) -> Answer {
        match errand {
            Errand::Ask(ask) => self.answer(ask),
            Errand::Save => Ok(self.transport.snapshot()),
            Errand::Load(bytes) => {
                self.transport.start_over(Simulation::from_bytes(&bytes)?);
                self.authoring.note_load(self.transport.simulation().world());
                encode(json!({}))
            }
        }
    }

    fn answer(&mut self, ask: Ask) -> Answer {
        let (simulation, chart) = (self.transport.simulation(), &self.chart);
        match ask {
            Ask::World {} => encode(panels::world(simulation, chart, &self.authoring, self.edition)),
            Ask::Frame(viewpoint) => self.frame(&viewpoint),
            Ask::Plan { settlement } => encode(chart.plan(settlement)?),
            Ask::Tree { open } => encode(panels::tree(simulation, &open)),
            Ask::Search { text } => encode(panels::search(simulation, &text)),
            Ask::Locate { name } => encode(chart.locate(simulation, &name)?),
            Ask::Subject { name, player, window_ms, extra } => {
                let mut subject = panels::subject(simulation, chart, name.as_deref(), player.as_deref(), extra)?;
                subject["record"] = self.transport.record_of(name, Duration::from_millis(window_ms.into()));
                subject["log"] = json!(self.transport.log());
                encode(subject)
            }
            Ask::Play {} => {
                self.transport.play();
                done()
            }
            Ask::Pause {} => {
                self.transport.pause();
                done()
            }
            Ask::Speed { speed } => self.transport.set_speed(speed).and_then(encode),
            Ask::Step { about } => self.transport.step(about).map_err(Refusal::from).and_then(encode),
            Ask::GoTo { time_ms } => self.transport.go_to(Duration::from_millis(time_ms)).and_then(encode),
            Ask::Skip { to } => self.transport.skip(&to).and_then(encode),
            Ask::BreakWhen { condition, blocked, about } => {
                encode(self.transport.break_when(condition, blocked, about)?)
            }
            Ask::Branch {} => encode(self.branch()?),
            Ask::Command { line } => self.command(line.parse()?),
            Ask::Enter { area, tile } => self.enter(&area, tile),
            Ask::Walk { player, step } => self.command(player::walk(simulation, &player, step)?),
            Ask::Exit { player, exit } => self.command(player::exit(simulation, &player, exit)?),
            Ask::Paint { area, tiles, wall } => {
                let edit = self.authoring.paint(&area, &tiles, wall)?;
                self.authoring.commit(edit, &mut self.transport).and_then(encode)
            }
            Ask::Place { area, tile, kind, name, every_copy } => {
                let edit = self.authoring.place((&area, tile), &kind, name, every_copy)?;
                self.authoring.commit(edit, &mut self.transport).and_then(encode)
            }
            Ask::Undo {} => self.authoring.undo(&mut self.transport).and_then(encode),
        }
    }

    fn frame(&mut self, viewpoint: &Viewpoint) -> Answer {
        #[derive(Serialize)]
        struct Frame<'a> {
            edition: u32,
            clock: Value,
            files: Value,
            #[serde(flatten)]
            scene: Scene<'a>,
        }
        let window = self.chart.window(self.simulation(), viewpoint)?;
        self.gaze.note(viewpoint.tab, if viewpoint.refines { self.chart.close_up(&window) } else { Vec::new() });
        self.gaze.settle(&mut self.transport);
        let scene = Scene::new(self.simulation(), &self.chart, &window, viewpoint.selected.as_deref());
        encode(Frame { edition: self.edition, clock: self.transport.status(), files: self.authoring.status(), scene })
    }

    /// Makes the present the latest moment. Files that have changed since it was first lived take effect again.
    fn branch(&mut self) -> Result<(), Error> {
        if self.transport.is_replaying() {
            self.transport.branch();
            self.authoring.catch_up(&mut self.transport)?;
        }
        Ok(())
    }

    fn command(&mut self, command: Command) -> Answer {
        let was_replaying = self.transport.is_replaying();
        let spawned = self.transport.enter(Entry::Command(command))?;
        if was_replaying {
            self.authoring.catch_up(&mut self.transport)?;
        }
        encode(json!({ "spawned": spawned }))
    }

    fn enter(&mut self, area: &str, tile: Option<[u32; 2]>) -> Answer {
        self.branch()?;
        if player::kind_in(self.simulation().world()).is_none() {
            self.authoring.add_player(&mut self.transport)?;
        }
        self.command(player::spawn(self.simulation().world(), area, tile))
    }
}
