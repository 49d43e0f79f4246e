//! The world as a resource.

use genius_loci::{Source, World, WorldFiles};
use godot::global::Error as Code;
use godot::prelude::*;

use crate::fault::Fault;
use crate::values;

/// The files that describe a world.
///
/// Give it to a `LociSimulation`. With the plugin enabled, an exported game carries the files inside this resource.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LociWorld {
    /// The world's main `.toml` file, or its folder, or the name of a built-in world such as `valley`.
    /// A `world.toml` stands for its whole folder.
    #[export(file = "*.toml")]
    #[var(set = set_path_anew)]
    path: GString,
    /// Overrides, each as `KEY=VALUE`, such as `area.village.count=100`.
    #[export]
    settings: PackedStringArray,
    /// All the world's files, in an exported game. It is empty in the editor.
    #[export(storage)]
    packed: GString,
    base: Base<Resource>,
}

#[godot_api]
impl LociWorld {
    /// Sets `path`. Files that were packed from another are dropped.
    #[func]
    fn set_path_anew(&mut self, path: GString) {
        if std::mem::replace(&mut self.path, path) != self.path {
            self.packed = GString::new();
        }
    }

    /// Reads the files. Returns their mistakes and warnings, each with its file and line, and prints nothing.
    #[func]
    fn check(&self) -> PackedStringArray {
        match self.read() {
            Ok(world) => world.warnings().iter().map(|warning| GString::from(&warning.to_string())).collect(),
            Err(fault) => [GString::from(&fault.message)].into(),
        }
    }

    /// A copy that needs no files, as an export has it. It is `null` if the world has a mistake.
    #[func]
    fn pack(&self) -> Option<Gd<Self>> {
        let files = self.read().inspect_err(|fault| _ = fault.push()).ok()?.files();
        let (path, settings, packed) = (self.path.clone(), self.settings.clone(), serde_json::json!(files).to_string());
        Some(Gd::from_init_fn(|base| Self { path, settings, packed: GString::from(&packed), base }))
    }
}

impl LociWorld {
    /// It reads the files anew each time, so that a running game can take up a change to them.
    pub fn read(&self) -> Result<World, Fault> {
        let settings = self.settings.as_slice().iter().map(GString::to_string);
        if !self.packed.is_empty() {
            let damaged = |error| Fault::new(Code::ERR_FILE_CORRUPT, format!("the packed world is damaged: {error}"));
            let mut files: WorldFiles = serde_json::from_str(&self.packed.to_string()).map_err(damaged)?;
            files.settings = settings.collect();
            return Ok(files.load()?);
        }
        Ok(settings.fold(self.source()?, |source, setting| source.set(&setting)).load()?)
    }

    fn source(&self) -> Result<Source, Fault> {
        let written = self.path.to_string();
        if written.is_empty() {
            return Err(Fault::new(Code::ERR_UNCONFIGURED, "the LociWorld has no `path`"));
        } else if genius_loci::is_name(&written) {
            return Ok(Source::built_in(&written));
        }
        let path = values::on_disk(&self.path);
        if !path.exists() {
            let help = "an export has only the worlds that are saved in a scene or a resource, with the plugin enabled";
            return Err(Fault::new(Code::ERR_FILE_NOT_FOUND, format!("there is no world at {written} ({help})")));
        }
        let folder = path.parent().filter(|_| path.ends_with("world.toml"));
        Ok(Source::path(folder.unwrap_or(&path)))
    }
}
