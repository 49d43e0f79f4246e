//! Where a world's files come from: a folder, the binary, or a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use loci_rules::spelling::{composed, decomposed, suggest};

use super::shipped;
use super::text::{read_text, without_bom};
use crate::parse::Problem;

const MAIN_FILE: &str = "world.toml";
pub(crate) const PROJECT_ENDING: &str = ".tiled-project";

/// All that a world was loaded from. Names are relative to the world's folder, and use `/`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    pub files: Vec<(String, String)>,
    pub roots: Vec<String>,
    pub settings: Vec<String>,
}

/// Hands out a world's files, and keeps those that were asked for.
#[derive(Clone, Debug, Default)]
pub struct FileStore {
    /// The files to start from, the main one first.
    pub(crate) roots: Vec<String>,
    folder: Option<PathBuf>,
    in_memory: BTreeMap<String, String>,
    read: BTreeMap<String, String>,
    has_sought_project: bool,
    /// For a pack that is being added from a file: the folder that its names start with, and where that is.
    mount: Option<(String, PathBuf)>,
    /// What is stocked has been loaded before, perhaps by a release that refused less, and must go on loading.
    was_loaded: bool,
    /// The settings come from a running world or a snapshot, where nobody can mend them.
    pub(crate) has_old_settings: bool,
}

impl FileStore {
    /// A file, a folder with a `world.toml`, or failing both, the name of a built-in world.
    pub fn open(path: &Path) -> Result<Self, Vec<Problem>> {
        let fault = |message: String, help| vec![Problem::in_file(&path.display().to_string(), message, help)];
        let built_in = || path.to_str().and_then(Self::built_in);
        if path.is_dir() && path.join(MAIN_FILE).exists() {
            let listing = path.read_dir().map_err(|error| fault(format!("cannot read this folder: {error}"), None))?;
            let names = listing
                .flatten()
                .filter(|entry| entry.path().is_file())
                .map(|entry| entry.file_name().to_string_lossy().into_owned());
            Ok(Self { roots: roots_among(names), folder: Some(path.into()), ..Self::default() })
        } else if path.is_dir() {
            built_in().ok_or_else(|| {
                fault(format!("this folder has no {MAIN_FILE}"), Some("`loci new` makes a world to start from".into()))
            })
        } else if path.exists() {
            let files = [path.into(), bake_file_of(path)].into_iter().filter(|file: &PathBuf| file.exists());
            let roots = files.map(|file| file.file_name().unwrap_or_default().to_string_lossy().into_owned()).collect();
            Ok(Self { roots, folder: path.parent().map(PathBuf::from), ..Self::default() })
        } else {
            let help = suggest(&path.to_string_lossy(), shipped::built_in_names())
                .map(|hint| format!("for a built-in world, {hint}"));
            built_in().ok_or_else(|| fault("there is no such file, folder or built-in world".into(), help))
        }
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let files = shipped::world(name)?.iter().map(|&(name, text)| (name.to_owned(), text.to_owned()));
        Some(Self::from_files(files))
    }

    /// Files by name, laid out as in a world's folder.
    pub fn from_files(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let in_memory: BTreeMap<_, _> =
            files.into_iter().map(|(name, text)| (resolve_path("", &composed(&name)), text)).collect();
        Self { roots: roots_among(in_memory.keys().cloned()), in_memory, ..Self::default() }
    }

    /// Starts from these files, whatever they are called.
    pub fn with_roots(self, roots: Vec<String>) -> Self {
        Self { roots, ..self }
    }

    pub fn from_sources(sources: &Sources) -> Self {
        let (roots, in_memory) = (sources.roots.clone(), sources.files.iter().cloned().collect());
        Self { roots, in_memory, was_loaded: true, ..Self::default() }.with_old_settings()
    }

    /// For a patch, which keeps the settings of the world that it replaces.
    pub fn with_old_settings(self) -> Self {
        Self { has_old_settings: true, ..self }
    }

    /// Whether a file is read for the first time.
    pub(crate) fn is_new(&self, name: &str) -> bool {
        !(self.was_loaded && self.in_memory.contains_key(name))
    }

    /// Adds a pack to start from too: a file, or failing that, the name of a built-in pack.
    pub fn with_pack(mut self, path: &Path) -> Result<Self, Vec<Problem>> {
        let (written, file) = (path.display().to_string(), path.file_name().unwrap_or_default().to_string_lossy());
        if path.is_file() {
            let folder = format!("({file})/");
            self.mount = Some((folder.clone(), path.parent().unwrap_or(Path::new("")).into()));
            return self.with_root(format!("{folder}{file}"), &written);
        }
        if !shipped::pack_names().any(|name| name == written) {
            let help = suggest(&written, shipped::pack_names()).map(|hint| format!("for a built-in pack, {hint}"));
            return Err(vec![Problem::in_file(&written, "there is no such file or built-in pack".into(), help)]);
        }
        self.with_root(shipped::pack_file(&written), &written)
    }

    /// Adds a pack of one file, by its text.
    pub fn with_pack_text(self, name: &str, text: &str) -> Result<Self, Vec<Problem>> {
        let root = format!("({name})/{name}");
        let mut store = self.with_root(root.clone(), name)?;
        store.in_memory.insert(root, text.into());
        Ok(store)
    }

    fn with_root(mut self, root: String, written: &str) -> Result<Self, Vec<Problem>> {
        if self.in_memory.contains_key(&root) {
            return Err(vec![Problem::in_file(written, "the world has a pack of this name already".into(), None)]);
        }
        self.roots.push(root);
        Ok(self)
    }

    /// Where a file is on disk, if it comes from there.
    fn path_of(&self, name: &str) -> Option<PathBuf> {
        let mounted = self.mount.as_ref().and_then(|(prefix, folder)| Some(folder.join(name.strip_prefix(prefix)?)));
        let path =
            mounted.or_else(|| Some(self.folder.as_ref()?.join(name))).filter(|_| shipped::pack(name).is_none())?;
        if name.is_ascii() || path.exists() {
            return Some(path);
        }
        let respelt = self.folder.as_ref().map(|folder| folder.join(decomposed(name)));
        respelt.filter(|other| other.exists()).or(Some(path))
    }

    /// Tiled's projects in the nearest folder at or above a map to have any, in order. No folder is looked in that lies
    /// outside the world's, or for a pack's map, outside the pack's.
    pub(crate) fn projects_over(&self, map: &str) -> Vec<String> {
        if map.starts_with("../") || Path::new(map).is_absolute() {
            return Vec::new();
        }
        for folder in map.rmatch_indices('/').map(|(slash, _)| &map[..=slash]).chain([""]) {
            let projects = self.projects_in(folder);
            let is_a_packs = folder.starts_with('(') && self.roots.iter().any(|root| root.starts_with(folder));
            if !projects.is_empty() || is_a_packs {
                return Vec::from_iter(projects);
            }
        }
        Vec::new()
    }

    /// `folder` is empty, or ends in `/`.
    fn projects_in(&self, folder: &str) -> BTreeSet<String> {
        let listing = self.path_of(&format!("{folder}.")).and_then(|path| path.read_dir().ok());
        let on_disk =
            listing.into_iter().flatten().flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        let stocked = self.in_memory.keys().filter_map(|name| name.strip_prefix(folder)).map(String::from);
        let is_project =
            |name: &String| name.ends_with(PROJECT_ENDING) && !name.contains('/') && !name.starts_with('.');
        on_disk.chain(stocked).filter(is_project).map(|name| format!("{folder}{}", composed(&name))).collect()
    }

    /// For another attempt at loading, which may need fewer files.
    pub(crate) fn forget_reads(&mut self) {
        self.read.clear();
        self.has_sought_project = false;
    }

    /// Whether a project has been asked for since then, even one that could not be read.
    pub(crate) fn has_sought_project(&self) -> bool {
        self.has_sought_project
    }

    pub(crate) fn into_sources(self, settings: &[String]) -> Sources {
        Sources { files: self.read.into_iter().collect(), roots: self.roots, settings: settings.into() }
    }

    /// A file's name as its user would look for it.
    pub(crate) fn label(&self, name: &str) -> String {
        self.path_of(name).map_or(name.into(), |path| path.display().to_string())
    }

    /// A snapshot's copy of a built-in pack comes before the binary's, which may be newer.
    pub(crate) fn read(&mut self, name: &str) -> Result<String, String> {
        self.has_sought_project |= name.ends_with(PROJECT_ENDING);
        let text = match (self.in_memory.get(name).map(String::as_str).or(shipped::pack(name)), self.path_of(name)) {
            (Some(text), _) => without_bom(text).to_owned(),
            (None, Some(path)) => read_text(&path)?,
            (None, None) => return Err("there is no such file".into()),
        };
        self.read.insert(name.into(), text.clone());
        Ok(text)
    }
}

/// Where a world's bake is looked for: in its folder, or beside its one file.
pub fn bake_file_of(world: &Path) -> PathBuf {
    if world.join(MAIN_FILE).exists() { world.join("bake.toml") } else { world.with_extension("bake.toml") }
}

fn roots_among(names: impl Iterator<Item = String>) -> Vec<String> {
    // Editors leave hidden copies of the files that they have open.
    let beside =
        |name: &String| name.ends_with(".toml") && name != MAIN_FILE && !name.contains('/') && !name.starts_with('.');
    let mut roots: Vec<String> = names.filter(beside).collect();
    roots.sort_unstable();
    roots.insert(0, MAIN_FILE.into());
    roots
}

/// The name of the file that `written` refers to from inside `from`.
pub fn resolve_path(from: &str, written: &str) -> String {
    if Path::new(written).is_absolute() {
        return written.into();
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in written.split(['/', '\\']).filter(|part| !["", "."].contains(part)) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
