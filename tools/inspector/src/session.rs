//! The simulation's thread: it lets time pass, and sees to the page's calls in between.

use std::time::{Duration, SystemTime};

use crossbeam_channel::Receiver;
use loci_api::{Command, Simulation};
use serde::Serialize;
use serde_json::{Value, json};
use slotmap::DefaultKey;

use crate::editor::Editor;
use crate::map::{Scene, WorldLayout, floor_plan};
use crate::protocol::{Ask, Viewpoint};
use crate::refusal::Refusal;
use crate::script_line::{ScriptLine, Shelves};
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
    shelves: Shelves,
    /// Tells this server from one that had its port before.
    began: Duration,
}

fn encode(answer: impl Serialize) -> Answer {
    serde_json::to_vec(&answer).map_err(|error| Refusal::Other(error.to_string()))
}

fn done() -> Answer {
    encode(())
}

impl Session {
    pub fn new(simulation: Simulation, editor: Editor, shelves: Shelves) -> Self {
        let (layout, began) = (WorldLayout::of(&simulation), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        Self { playback: Playback::new(simulation), editor, tabs: Tabs::default(), layout, shelves, began }
    }

    /// Changes whenever what the page knows of the world is stale.
    fn edition(&self) -> String {
        format!("{:x}-{:x}", self.began.as_nanos(), self.simulation().world().hash())
    }

    pub fn serve(mut self, jobs: &Receiver<Job>, is_over: impl Fn() -> bool) {
        while !is_over() {
            let is_busy = self.playback.run_a_slice();
            self.editor.catch_up(&mut self.playback);
            self.tabs.settle(&mut self.playback);
            let first = jobs.recv_timeout(if is_busy { Duration::ZERO } else { NAP }).ok();
            // Only those that are waiting now, or a busy page could keep time from passing.
            for job in first.into_iter().chain(jobs.try_iter().take(jobs.len())) {
                self.keep_layout();
                match job {
                    Job::Call(call, reply) => _ = reply.send(self.take_call(call)),
                    Job::Reload(reload) => self.editor.reload(reload),
                }
                self.editor.catch_up(&mut self.playback);
            }
        }
    }

    fn simulation(&self) -> &Simulation {
        self.playback.simulation()
    }

    /// The world changes under a patch, and also on going back past one.
    fn keep_layout(&mut self) {
        if !self.layout.is_of(self.simulation().world()) {
            self.layout = WorldLayout::of(self.simulation());
        }
    }

    fn take_call(&mut self, call: Call) -> Answer {
        match call {
            Call::Ask(ask) => self.answer(ask),
            Call::Save => Ok(self.playback.snapshot()),
            Call::Load(bytes) => {
                let simulation = Simulation::from_bytes(&bytes)?;
                let files = self.editor.version_for(simulation.world());
                let is_stale = files.is_some() && self.editor.differs_from(simulation.world());
                self.playback.start_over(simulation, files);
                self.editor.follow(&self.playback);
                encode(json!({ "stale": is_stale }))
            }
        }
    }

    fn answer(&mut self, ask: Ask) -> Answer {
        let (simulation, layout) = (self.playback.simulation(), &self.layout);
        match ask {
            Ask::World {} => encode(panels::world(simulation, layout, self.editor.folder(), self.edition())),
            Ask::Frame(viewpoint) => self.frame(&viewpoint),
            Ask::Plan { settlement } => encode(floor_plan(simulation, layout, settlement)?),
            Ask::Tree { open, reveal } => encode(panels::tree(simulation, &open, reveal.as_deref())),
            Ask::Search { text, shown } => encode(panels::search(simulation, &text, shown)),
            Ask::People(query) => encode(panels::people(simulation, layout, &query)?),
            Ask::Locate { name } => encode(layout.locate(simulation, &name)?),
            Ask::Subject { name, window_ms, extra } => {
                let mut subject = panels::subject(simulation, layout, name.as_deref(), extra)?;
                subject["record"] = self.playback.record_of(name, Duration::from_millis(window_ms.into()));
                subject["is_latest"] = json!(!self.playback.is_replaying());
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
            Ask::Branch {} => {
                self.playback.branch();
                self.editor.try_again();
                done()
            }
            Ask::Return { line } => {
                self.playback.return_to(line)?;
                self.editor.follow(&self.playback);
                done()
            }
            Ask::Forget { line } => {
                self.playback.forget(line);
                done()
            }
            Ask::TakeBack { command } => self.playback.take_back(command).and_then(encode),
            Ask::Command { line } => self.follow(ScriptLine::read(&line, simulation.world(), &self.shelves)?),
            Ask::Enter { area, tile } => self.enter(&area, tile),
            Ask::Walk { player, step } => self.command(player::walk(simulation, &player, step)?),
            Ask::Exit { player, exit } => self.command(player::exit(simulation, &player, exit)?),
            Ask::Paint { area, tiles, wall } => {
                self.editor.check_is_own(&self.playback)?;
                let edit = self.editor.paint(&area, &tiles, wall)?;
                self.editor.commit(edit, &mut self.playback).and_then(encode)
            }
            Ask::Place { area, tile, kind, name, every_copy } => {
                self.editor.check_is_own(&self.playback)?;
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
            edition: String,
            clock: Value,
            files: Value,
            #[serde(flatten)]
            scene: Scene<'a>,
        }
        let viewport = self.layout.viewport(self.simulation(), viewpoint)?;
        let areas = if viewpoint.refines { self.layout.close_up(self.simulation(), &viewport) } else { Vec::new() };
        let tab = self.tabs.note(viewpoint.tab, areas);
        self.tabs.settle(&mut self.playback);
        let scene = Scene::new(self.simulation(), &self.layout, &viewport, viewpoint);
        let (clock, files) = (self.playback.status(), self.editor.status(&self.playback));
        encode(Frame { tab, edition: self.edition(), clock, files, scene })
    }

    fn follow(&mut self, line: ScriptLine) -> Answer {
        match line {
            ScriptLine::Nothing => encode(json!({})),
            ScriptLine::Command(command) => self.command(command),
            ScriptLine::Load(world) => {
                self.playback.enter(vec![Entry::World { world, files: self.playback.files()[0].cloned() }])?;
                encode(json!({ "report": self.simulation().migration().to_string() }))
            }
            ScriptLine::Patch(world) => {
                self.playback.enter(vec![Entry::World { files: self.editor.version_for(&world), world }])?;
                self.editor.follow(&self.playback);
                encode(json!({ "report": self.simulation().migration().to_string() }))
            }
        }
    }

    fn command(&mut self, command: Command) -> Answer {
        self.commit(vec![Entry::Command(command)])
    }

    fn commit(&mut self, entries: Vec<Entry>) -> Answer {
        let spawned = self.playback.enter(entries)?;
        self.editor.try_again();
        encode(json!({ "spawned": spawned, "command": self.playback.latest_command() }))
    }

    /// A world that has no kind of player is given one.
    fn enter(&mut self, area: &str, tile: Option<[u32; 2]>) -> Answer {
        let world = self.simulation().world();
        if player::kind_in(world).is_some() {
            return self.command(player::spawn(world, area, tile));
        }
        let world = world.with_pack_text(player::PACK.0, player::PACK.1)?;
        let spawn = Entry::Command(player::spawn(&world, area, tile));
        self.commit(vec![Entry::World { world, files: self.playback.files()[0].cloned() }, spawn])
    }
}
