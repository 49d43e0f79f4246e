//! The world's files: reloading them when they change, and writing the designer's edits back into them.
//!
//! An edit is a splice into one file's text, so all else in it stays as it was. It is written only once the edited
//! world has loaded, and the running simulation has been found to fit it.

mod folder;
mod origin;
mod splice;

use std::path::Path;

use loci_api::{Error, Mistake, Source, World, WorldFiles, is_name};
use serde_json::{Value, json};

use crate::player;
use crate::refusal::{Refusal, refuse};
use crate::time::{Entry, Playback};
use folder::Folder;
use origin::Origin;

pub use folder::Reload;

const UNDOS_MAX: usize = 200;
const MISTAKES_SHOWN: usize = 20;

pub struct Edit {
    file: String,
    text: String,
    /// What was done, in words.
    report: String,
}

pub struct Editor {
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
    json!({
        "file": mistake.file(),
        "line": mistake.line(),
        "column": mistake.column(),
        "message": mistake.message(),
        "help": mistake.suggestion(),
        "excerpt": mistake.excerpt(),
    })
}

fn text_of<'a>(files: &'a WorldFiles, file: &str) -> &'a str {
    files.files.iter().find(|(name, _)| name == file).map_or("", |(_, text)| text)
}

impl Editor {
    /// `send` is given each reload on another thread, until it returns false.
    pub fn start(
        world: &World,
        source: Option<Source>,
        send: impl Fn(Reload) -> bool + Send + 'static,
    ) -> std::io::Result<Self> {
        let folder = source.and_then(|source| Folder::watch(source, world, send).transpose()).transpose()?;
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

    fn put_in_force(&self, world: &World, playback: &mut Playback) -> Result<(), Error> {
        let world = match self.adds_player && player::kind_in(world).is_none() {
            true => world.with_pack_text(player::PACK.0, player::PACK.1)?,
            false => world.clone(),
        };
        if world.hash() != playback.simulation().world().hash() {
            playback.enter(Entry::World(world))?;
        }
        Ok(())
    }

    /// For a simulation that has gone back to before the files last changed.
    pub fn catch_up(&self, playback: &mut Playback) -> Result<(), Error> {
        self.put_in_force(&self.authored, playback)
    }

    pub fn add_player(&mut self, playback: &mut Playback) -> Result<(), Error> {
        self.adds_player = true;
        self.catch_up(playback).inspect_err(|_| self.adds_player = false)
    }

    /// With mistakes, the world that is running goes on.
    pub fn reload(&mut self, reload: Reload, playback: &mut Playback) {
        let Some(loaded) = reload.if_current() else { return };
        let is_news = |world: &World| world.hash() != self.authored.hash();
        let outcome = loaded.and_then(|world| match is_news(&world) {
            true => self.put_in_force(&world, playback).map(|()| Some(world)),
            false => Ok(None),
        });
        self.mistakes = match outcome {
            Ok(Some(world)) => {
                (self.authored, self.reloads) = (world, self.reloads + 1);
                self.report = playback.simulation().migration().to_string();
                Vec::new()
            }
            Ok(None) => Vec::new(),
            Err(Error::Mistakes(mistakes)) => mistakes.iter().map(describe).collect(),
            Err(other) => vec![json!({ "message": other.to_string() })],
        };
    }

    pub fn paint(&self, area: &str, tiles: &[[u32; 2]], wall: bool) -> Result<Edit, Refusal> {
        let files = self.authored.files();
        let (file, span) = Origin::of(&files, area)?.map(area)?;
        let (text, painted) = splice::paint(text_of(&files, &file), span, tiles, wall)?;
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
        let (world, files) = (&self.authored, self.authored.files());
        let origin = Origin::of(&files, area)?;
        let (file, scope, holder) = match every_copy {
            true => (origin.file, origin.scope, origin.local_name),
            false => (files.roots[0].clone(), String::new(), Some(area.into())),
        };
        let is_free = |name: &String| !world.declares(&format!("{scope}{name}")) && !world.declares(name);
        let name = name.or_else(|| (1..).map(|number| format!("{kind}_{number}")).find(is_free)).unwrap_or_default();
        if !is_name(&name) {
            return refuse(format!(
                "`{name}` is not a name: one starts with a letter, and has only letters, digits, `_` and `-`"
            ));
        }
        if world.declares(&format!("{scope}{name}")) {
            return refuse(format!("there is a `{scope}{name}` already"));
        }
        let text = splice::add_thing(text_of(&files, &file), &name, kind, holder.as_deref(), tile);
        Ok(Edit { report: format!("{name} in {file}"), file, text })
    }

    pub fn commit(&mut self, edit: Edit, playback: &mut Playback) -> Result<Value, Refusal> {
        let reverse = Edit {
            file: edit.file.clone(),
            text: text_of(&self.authored.files(), &edit.file).into(),
            report: edit.report.clone(),
        };
        self.apply(&edit, playback)?;
        self.undos.push((reverse, edit.text));
        self.undos.drain(..self.undos.len().saturating_sub(UNDOS_MAX));
        Ok(json!({ "report": edit.report }))
    }

    pub fn undo(&mut self, playback: &mut Playback) -> Result<Value, Refusal> {
        let Some((reverse, left)) = self.undos.pop() else { return refuse("there is no edit to undo") };
        if text_of(&self.authored.files(), &reverse.file) != left {
            self.undos.clear();
            return refuse(format!("{} has been changed since, so the edit cannot be undone here", reverse.file));
        }
        match self.apply(&reverse, playback) {
            Ok(()) => Ok(json!({ "report": reverse.report })),
            Err(refusal) => {
                self.undos.push((reverse, left));
                Err(refusal)
            }
        }
    }

    fn apply(&mut self, Edit { file, text, .. }: &Edit, playback: &mut Playback) -> Result<(), Refusal> {
        let mut files = self.authored.files();
        let target = self.folder.as_ref().map(|folder| folder.open(file, text_of(&files, file))).transpose()?;
        files.files.iter_mut().filter(|(name, _)| name == file).for_each(|(_, old)| old.clone_from(text));
        let world = self.authored.with_files(&files)?;
        self.put_in_force(&world, playback)?;
        if let Some(Err(error)) = target.map(|target| target.replace(text)) {
            self.catch_up(playback)?;
            return Err(error.into());
        }
        self.authored = world;
        Ok(())
    }
}
