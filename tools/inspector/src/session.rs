//! The simulation's thread: it lets time pass, and sees to the page's calls in between.

use std::time::Duration;

use crossbeam_channel::Receiver;
use loci_api::{Command, Error, Simulation};
use serde::Serialize;
use serde_json::{Value, json};
use slotmap::DefaultKey;

use crate::editor::Editor;
use crate::map::{Scene, WorldLayout, floor_plan};
use crate::protocol::{Ask, Viewpoint};
use crate::refusal::Refusal;
use crate::server::{Answer, Call, Job};
use crate::tabs::Tabs;
use crate::time::{Entry, Playback};
use crate::{panels, player};

/// How long the thread sleeps when no time is owed.
const NAP: Duration = Duration::from_millis(8);

pub struct Session {
    playback: Playback,
    editor: Editor,
    tabs: Tabs,
    layout: WorldLayout,
    /// Counts the worlds that have been shown, so that the page knows when its plans are stale.
    edition: u32,
}

fn encode(answer: impl Serialize) -> Answer {
    serde_json::to_vec(&answer).map_err(|error| Refusal::Other(error.to_string()))
}

fn done() -> Answer {
    encode(())
}

impl Session {
    pub fn new(simulation: Simulation, editor: Editor) -> Self {
        let layout = WorldLayout::of(&simulation);
        Self { playback: Playback::new(simulation), editor, tabs: Tabs::default(), layout, edition: 1 }
    }

    pub fn serve(mut self, jobs: &Receiver<Job>, is_over: impl Fn() -> bool) {
        while !is_over() {
            let is_busy = self.playback.run_a_slice();
            self.tabs.settle(&mut self.playback);
            let first = jobs.recv_timeout(if is_busy { Duration::ZERO } else { NAP }).ok();
            // Only those that are waiting now, or a busy page could keep time from passing.
            for job in first.into_iter().chain(jobs.try_iter().take(jobs.len())) {
                self.keep_layout();
                match job {
                    Job::Call(call, reply) => _ = reply.send(self.take_call(call)),
                    Job::Reload(reload) => self.editor.reload(reload, &mut self.playback),
                }
            }
        }
    }

    fn simulation(&self) -> &Simulation {
        self.playback.simulation()
    }

    /// The world changes under a patch, and also on going back past one.
    fn keep_layout(&mut self) {
        if !self.layout.is_of(self.simulation().world()) {
            (self.layout, self.edition) = (WorldLayout::of(self.simulation()), self.edition + 1);
        }
    }

    fn take_call(&mut self, call: Call) -> Answer {
        match call {
            Call::Ask(ask) => self.answer(ask),
            Call::Save => Ok(self.playback.snapshot()),
            Call::Load(bytes) => {
                self.playback.start_over(Simulation::from_bytes(&bytes)?);
                self.editor.note_load(self.playback.simulation().world());
                encode(json!({}))
            }
        }
    }

    fn answer(&mut self, ask: Ask) -> Answer {
        let (simulation, layout) = (self.playback.simulation(), &self.layout);
        match ask {
            Ask::World {} => encode(panels::world(simulation, layout, self.editor.folder(), self.edition)),
            Ask::Frame(viewpoint) => self.frame(&viewpoint),
            Ask::Plan { settlement } => encode(floor_plan(simulation, layout, settlement)?),
            Ask::Tree { open } => encode(panels::tree(simulation, &open)),
            Ask::Search { text } => encode(panels::search(simulation, &text)),
            Ask::Locate { name } => encode(layout.locate(simulation, &name)?),
            Ask::Subject { name, player, window_ms, extra } => {
                let mut subject = panels::subject(simulation, layout, name.as_deref(), player.as_deref(), extra)?;
                subject["record"] = self.playback.record_of(name, Duration::from_millis(window_ms.into()));
                subject["log"] = json!(self.playback.log());
                encode(subject)
            }
            Ask::Play {} => {
                self.playback.play();
                done()
            }
            Ask::Pause {} => {
                self.playback.pause();
                done()
            }
            Ask::Speed { speed } => self.playback.set_speed(speed).and_then(encode),
            Ask::Step { about } => self.playback.step(about).map_err(Refusal::from).and_then(encode),
            Ask::GoTo { time_ms } => self.playback.go_to(Duration::from_millis(time_ms)).and_then(encode),
            Ask::Skip { to } => self.playback.skip(&to).and_then(encode),
            Ask::BreakWhen { condition, blocked, about } => {
                encode(self.playback.break_when(condition, blocked, about)?)
            }
            Ask::Branch {} => encode(self.branch()?),
            Ask::Command { line } => self.command(line.parse()?),
            Ask::Enter { area, tile } => self.enter(&area, tile),
            Ask::Walk { player, step } => self.command(player::walk(simulation, &player, step)?),
            Ask::Exit { player, exit } => self.command(player::exit(simulation, &player, exit)?),
            Ask::Paint { area, tiles, wall } => {
                let edit = self.editor.paint(&area, &tiles, wall)?;
                self.editor.commit(edit, &mut self.playback).and_then(encode)
            }
            Ask::Place { area, tile, kind, name, every_copy } => {
                let edit = self.editor.place((&area, tile), &kind, name, every_copy)?;
                self.editor.commit(edit, &mut self.playback).and_then(encode)
            }
            Ask::Undo {} => self.editor.undo(&mut self.playback).and_then(encode),
        }
    }

    fn frame(&mut self, viewpoint: &Viewpoint) -> Answer {
        #[derive(Serialize)]
        struct Frame<'a> {
            tab: DefaultKey,
            edition: u32,
            clock: Value,
            files: Value,
            #[serde(flatten)]
            scene: Scene<'a>,
        }
        let viewport = self.layout.viewport(self.simulation(), viewpoint)?;
        let areas = if viewpoint.refines { self.layout.close_up(self.simulation(), &viewport) } else { Vec::new() };
        let tab = self.tabs.note(viewpoint.tab, areas);
        self.tabs.settle(&mut self.playback);
        let scene = Scene::new(self.simulation(), &self.layout, &viewport, viewpoint.selected.as_deref());
        encode(Frame { tab, edition: self.edition, clock: self.playback.status(), files: self.editor.status(), scene })
    }

    /// Makes the present the latest moment. Files that have changed since it was first lived take effect again.
    fn branch(&mut self) -> Result<(), Error> {
        if self.playback.is_replaying() {
            self.playback.branch();
            self.editor.catch_up(&mut self.playback)?;
        }
        Ok(())
    }

    fn command(&mut self, command: Command) -> Answer {
        let was_replaying = self.playback.is_replaying();
        let spawned = self.playback.enter(Entry::Command(command))?;
        if was_replaying {
            self.editor.catch_up(&mut self.playback)?;
        }
        encode(json!({ "spawned": spawned }))
    }

    fn enter(&mut self, area: &str, tile: Option<[u32; 2]>) -> Answer {
        self.branch()?;
        if player::kind_in(self.simulation().world()).is_none() {
            self.editor.add_player(&mut self.playback)?;
        }
        self.command(player::spawn(self.simulation().world(), area, tile))
    }
}
