//! `loci bake`.

use std::path::{Path, PathBuf};

use genius_loci::outputs::{Outputs, Writing, replace_file};
use genius_loci::{Script, Source};

use super::arguments::WorldArguments;
use super::progress::with_progress;
use super::{Failure, Printed, check_output, source};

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
    let earlier = file.is_file().then(|| std::fs::read(file)).transpose().map_err(Failure::writing(file))?;
    let earlier = earlier.unwrap_or_default();
    let may_replace = earlier.is_empty() || is_bake(&String::from_utf8_lossy(&earlier));
    // The usual check spares every `.toml` file, which a bake is. Among those, the text decides.
    if file.extension().is_none_or(|ending| ending != "toml") && (earlier.is_empty() || !may_replace) {
        let world = source.clone().set("membrane.dormancy=false").load()?;
        check_output(&mut Outputs::of(&world, &Script::default(), None), "--out", Some(file), Writing::Whole)?;
    }
    if !may_replace {
        return Err(Failure::Other(format!("{} is not a bake, and is left as it is", file.display())));
    }
    Outputs::default().try_writing(file, Writing::Whole).map_err(Failure::writing(file))
}

/// Whether a file holds a bake and nothing else. A world may have its bake among its own tables.
fn is_bake(text: &str) -> bool {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next() == Some("[bake]")
        && lines
            .filter(|line| line.starts_with('['))
            .all(|heading| heading.trim_start_matches('[').starts_with("bake."))
}
