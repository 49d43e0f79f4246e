//! The world's files: reloading them when they change, and writing the designer's edits back into them.
//!
//! An edit is a splice into one file's text, so all else in it stays as it was. It is written only once the edited
//! world has loaded, and the running simulation has been found to fit it.

mod folder;
mod origin;
mod splice;

use std::path::Path;

use crossbeam_channel::Sender;
use loci_rules::syntax::is_name;
use serde_json::{Value, json};

use super::ask::Job;
use super::time::{Entry, Transport};
use super::{Refusal, player, refuse};
use crate::{Error, Mistake, Source, World};
use folder::Folder;
pub use folder::Reading;
use origin::Origin;

const UNDOS_MAX: usize = 200;
const MISTAKES_SHOWN: usize = 20;

pub struct Edit {
    file: String,
    text: String,
    /// What was done, in words.
    report: String,
}

pub struct Authoring {
    /// `None` for a built-in world or a snapshot, whose edits are kept in the running world alone.
    folder: Option<Folder>,
    /// The world as its files last had it without mistakes.
    authored: World,
    /// The running world has been given a kind of player that the files do not have.
    adds_player: bool,
    /// Each edit's reverse, and the text that it left.
    undos: Vec<(Edit, String)>,
    mistakes: Vec<Value>,
    /// What the last reload came to, and how many there have been.
    report: String,
    reloads: u32,
}

fn describe(mistake: &Mistake) -> Value {
    let loci_worlds::Problem { file, column, message, help, excerpt, .. } = &mistake.0;
    json!({ "file": file, "line": mistake.line(), "column": column, "message": message, "help": help, "excerpt": excerpt })
}

impl Authoring {
    pub fn start(world: &World, source: Option<Source>, jobs: Sender<Job>) -> std::io::Result<Self> {
        let folder = source.and_then(|source| Folder::watch(source, world, jobs).transpose()).transpose()?;
        let (undos, mistakes, report) = Default::default();
        Ok(Self { folder, authored: world.clone(), adds_player: false, undos, mistakes, report, reloads: 0 })
    }

    pub fn folder(&self) -> Option<String> {
        self.folder.as_ref().map(Folder::path).map(Path::display).map(|path| path.to_string())
    }

    pub fn status(&self) -> Value {
        json!({
            "mistakes": &self.mistakes[..self.mistakes.len().min(MISTAKES_SHOWN)],
            "mistake_count": self.mistakes.len(),
            "warnings": self.authored.warnings().iter().take(MISTAKES_SHOWN).map(describe).collect::<Vec<_>>(),
            "reloads": self.reloads,
            "report": self.report,
            "undo": self.undos.last().map(|(edit, _)| &edit.report),
        })
    }

    /// A snapshot carries its own world. The files take over again when they next change.
    pub fn note_load(&mut self, world: &World) {
        (self.authored, self.adds_player) = (world.clone(), false);
        self.undos.clear();
    }

    fn put_in_force(&self, world: &World, transport: &mut Transport) -> Result<(), Error> {
        let world = match self.adds_player && player::kind_in(world).is_none() {
            true => world.with_pack_text(player::PACK.0, player::PACK.1)?,
            false => world.clone(),
        };
        if world.version != transport.simulation().world().version {
            transport.enter(Entry::World(world))?;
        }
        Ok(())
    }

    /// For a simulation that has gone back to before the files last changed.
    pub fn catch_up(&self, transport: &mut Transport) -> Result<(), Error> {
        self.put_in_force(&self.authored, transport)
    }

    pub fn add_player(&mut self, transport: &mut Transport) -> Result<(), Error> {
        self.adds_player = true;
        self.catch_up(transport).inspect_err(|_| self.adds_player = false)
    }

    /// With mistakes, the world that is running goes on.
    pub fn reload(&mut self, reading: Reading, transport: &mut Transport) {
        let Some(loaded) = reading.if_current() else { return };
        let is_news = |world: &World| world.version != self.authored.version;
        let outcome = loaded.and_then(|world| match is_news(&world) {
            true => self.put_in_force(&world, transport).map(|()| Some(world)),
            false => Ok(None),
        });
        self.mistakes = match outcome {
            Ok(Some(world)) => {
                (self.authored, self.reloads) = (world, self.reloads + 1);
                self.report = transport.simulation().migration().to_string();
                Vec::new()
            }
            Ok(None) => Vec::new(),
            Err(Error::Mistakes(mistakes)) => mistakes.iter().map(describe).collect(),
            Err(other) => vec![json!({ "message": other.to_string() })],
        };
    }

    fn text_of(&self, file: &str) -> &str {
        self.authored.content.files.iter().find(|(name, _)| name == file).map_or("", |(_, text)| text)
    }

    pub fn paint(&self, area: &str, tiles: &[[u32; 2]], wall: bool) -> Result<Edit, Refusal> {
        let (file, span) = Origin::of(&self.authored.content, area)?.map(area)?;
        let (text, painted) = splice::paint(self.text_of(&file), span, tiles, wall)?;
        let report = format!(
            "{painted} {} of {} in {file}",
            if painted == 1 { "tile" } else { "tiles" },
            if wall { "wall" } else { "floor" }
        );
        Ok(Edit { file, text, report })
    }

    /// `every_copy` puts it in the prefab that the area comes from, and so in all its instances.
    pub fn place(
        &self,
        (area, tile): (&str, Option<[u32; 2]>),
        kind: &str,
        name: Option<String>,
        every_copy: bool,
    ) -> Result<Edit, Refusal> {
        let (content, atlas) = (&self.authored.content, &self.authored.blueprint.atlas);
        let origin = Origin::of(content, area)?;
        let (file, scope, holder) = match every_copy {
            true => (origin.file, origin.scope, origin.local_name),
            false => (content.roots[0].clone(), String::new(), Some(area.into())),
        };
        let is_free = |name: &String| !atlas.has_any(&format!("{scope}{name}")) && !atlas.has_any(name);
        let name = name.or_else(|| (1..).map(|number| format!("{kind}_{number}")).find(is_free)).unwrap_or_default();
        if !is_name(&name) {
            return refuse(format!(
                "`{name}` is not a name: one starts with a letter, and has only letters, digits, `_` and `-`"
            ));
        }
        if atlas.has_any(&format!("{scope}{name}")) {
            return refuse(format!("there is a `{scope}{name}` already"));
        }
        let text = splice::add_thing(self.text_of(&file), &name, kind, holder.as_deref(), tile);
        Ok(Edit { report: format!("{name} in {file}"), file, text })
    }

    pub fn commit(&mut self, edit: Edit, transport: &mut Transport) -> Result<Value, Refusal> {
        let reverse =
            Edit { file: edit.file.clone(), text: self.text_of(&edit.file).into(), report: edit.report.clone() };
        self.apply(&edit, transport)?;
        self.undos.push((reverse, edit.text));
        self.undos.drain(..self.undos.len().saturating_sub(UNDOS_MAX));
        Ok(json!({ "report": edit.report }))
    }

    pub fn undo(&mut self, transport: &mut Transport) -> Result<Value, Refusal> {
        let Some((reverse, left)) = self.undos.pop() else { return refuse("there is no edit to undo") };
        if self.text_of(&reverse.file) != left {
            self.undos.clear();
            return refuse(format!("{} has been changed since, so the edit cannot be undone here", reverse.file));
        }
        match self.apply(&reverse, transport) {
            Ok(()) => Ok(json!({ "report": reverse.report })),
            Err(refusal) => {
                self.undos.push((reverse, left));
                Err(refusal)
            }
        }
    }

    fn apply(&mut self, Edit { file, text, .. }: &Edit, transport: &mut Transport) -> Result<(), Refusal> {
        let (mut content, before) = ((*self.authored.content).clone(), self.text_of(file).to_owned());
        content.files.iter_mut().filter(|(name, _)| name == file).for_each(|(_, old)| old.clone_from(text));
        let target = self.folder.as_ref().map(|folder| folder.open(file, &before)).transpose()?;
        let world = self.authored.with_content(&content)?;
        self.put_in_force(&world, transport)?;
        if let Some(Err(refusal)) = target.map(|target| target.write(text)) {
            self.catch_up(transport)?;
            return Err(refusal);
        }
        self.authored = world;
        Ok(())
    }
}
