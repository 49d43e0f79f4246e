//! `loci bake`.

use std::fs::File;
use std::path::{Path, PathBuf};

use loci_api::files::{TextFile, replace_file};
use loci_api::{Script, Source};

use crate::arguments::WorldArguments;
use crate::failure::{Failure, Printed};
use crate::inputs::source;
use crate::outputs::{Outputs, Writing};
use crate::terminal::progress::with_progress;

pub fn bake(world: &WorldArguments, out: Option<PathBuf>) -> Printed {
    let source = source(&world.world, &world.set);
    let usual = source.bake_file();
    // A built-in world has no folder of its own.
    let file = out.or_else(|| usual.clone()).unwrap_or_else(|| world.world.with_extension("bake.toml"));
    check_bake_file(&source, &file)?;
    let text = with_progress(|progress| source.bake(progress))?;
    replace_file(&file, text.as_bytes()).map_err(Failure::writing(&file))?;
    let advice = match usual {
        None => "A built-in world does not read it; a copy of the world in files would.".into(),
        Some(usual) if usual.canonicalize().ok() != file.canonicalize().ok() => {
            format!("The world reads its bake from {}.", usual.display())
        }
        Some(_) => "`--set membrane.dormancy=true` lets unwatched settlements follow it.".to_owned(),
    };
    Ok(format!("Wrote {}. {advice}", file.display()))
}

/// A bake replaces only a bake, or an empty file that is nothing else.
fn check_bake_file(source: &Source, file: &Path) -> Result<(), Failure> {
    let earlier = file.is_file().then(|| File::open(file)?.metadata()).transpose().map_err(Failure::writing(file))?;
    let is_empty = earlier.is_none_or(|earlier| earlier.len() == 0);
    let may_replace = is_empty || TextFile::read(file).is_ok_and(|earlier| is_bake(earlier.text()));
    // The usual check spares every `.toml` file, which a bake is. Among those, the text decides.
    if file.extension().is_none_or(|ending| ending != "toml") && (is_empty || !may_replace) {
        let world = source.clone().set("membrane.dormancy=false").load()?;
        Outputs::of(&world, &Script::default(), None).grant("--out", Some(file), Writing::Whole)?;
    }
    if !may_replace {
        return Err(Failure::Other(format!("{} is not a bake, and is left as it is", file.display())));
    }
    Outputs::default().try_writing(file, Writing::Whole).map_err(Failure::writing(file))
}

/// Whether a file holds a bake and nothing else. A world may have its bake among its own tables.
fn is_bake(text: &str) -> bool {
    let lines = text.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next() == Some("[bake]")
        && lines
            .filter(|line| line.starts_with('['))
            .all(|heading| heading.trim_start_matches('[').starts_with("bake."))
}
