//! A line of a script as it is typed into the page, with no time.

use std::path::{Component, Path, PathBuf};

use loci_api::{Command, Error, Script, World};

use crate::refusal::{Refusal, refuse};

pub enum ScriptLine {
    /// A comment, or a `wait`.
    Nothing,
    Command(Command),
    /// Each with the world that it leads to.
    Load(World),
    Patch(World),
}

/// The folders in which a `load` or a `patch` may read, in the order in which they are tried.
pub struct Shelves(Vec<PathBuf>);

impl Shelves {
    /// Those on other machines are kept to the world's own folder.
    pub fn new(folder: Option<&Path>, is_open_to_others: bool) -> Self {
        let working = std::env::current_dir().and_then(|it| it.canonicalize()).ok().filter(|_| !is_open_to_others);
        Self(folder.map(Path::to_path_buf).into_iter().chain(working).collect())
    }

    /// The folder from which a name leads to something that may be read. For a built-in one, any will do.
    fn folder_for(&self, name: &str) -> Result<&Path, Refusal> {
        let is_allowed = |path: PathBuf| self.0.iter().any(|shelf| path.starts_with(shelf));
        let found = self.0.iter().find_map(|shelf| Some((shelf, shelf.join(name).canonicalize().ok()?)));
        let is_a_word = matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
        match found {
            Some((shelf, path)) if is_allowed(path.clone()) => Ok(shelf),
            None if is_a_word && !Path::new(name).exists() => Ok(Path::new("")),
            _ => refuse(format!(
                "`{name}` is not built in, nor in the world's folder or that in which `loci view` was started"
            )),
        }
    }
}

impl ScriptLine {
    pub fn read(line: &str, world: &World, shelves: &Shelves) -> Result<Self, Refusal> {
        if line.trim().contains(['\n', '\r']) {
            return refuse("a command is one line");
        }
        let bare = line.split('#').next().unwrap_or_default().trim();
        let (verb, name) = bare.split_once(char::is_whitespace).map_or((bare, ""), |(verb, rest)| (verb, rest.trim()));
        match (verb, name) {
            ("" | "wait", "") => Ok(Self::Nothing),
            ("load", "") => refuse("`load` needs a pack"),
            ("patch", "") => refuse("`patch` needs a world"),
            ("load" | "patch", _) => {
                let script = Script::parse_in("command", shelves.folder_for(name)?, &format!("0s {verb} {name}"))?;
                let changed = script.worlds(world).collect::<Result<Vec<World>, Error>>()?.pop();
                Ok(changed.map_or(Self::Nothing, if verb == "load" { Self::Load } else { Self::Patch }))
            }
            _ => Ok(Self::Command(line.parse()?)),
        }
    }
}
