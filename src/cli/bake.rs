//! `loci bake`.

use std::path::PathBuf;

use super::arguments::WorldArguments;
use super::progress::with_progress;
use super::{Failure, Printed, check_writable, source};

pub fn bake(world: &WorldArguments, out: Option<PathBuf>) -> Printed {
    let source = source(&world.world, &world.set);
    let usual = source.bake_file();
    // A built-in world has no folder of its own.
    let file = out.or_else(|| usual.clone()).unwrap_or_else(|| world.world.with_extension("bake.toml"));
    check_writable(&file)?;
    let earlier = file.is_file().then(|| std::fs::read(&file)).transpose().map_err(Failure::writing(&file))?;
    if earlier.is_some_and(|bytes| !bytes.is_empty() && !is_bake(&String::from_utf8_lossy(&bytes))) {
        return Err(Failure::Other(format!("{} is not a bake, and is left as it is", file.display())));
    }
    let text = with_progress(|progress| source.bake(progress))?;
    std::fs::write(&file, text).map_err(Failure::writing(&file))?;
    let advice = match usual {
        None => "A built-in world does not read it; a copy of the world in files would.".into(),
        Some(usual) if usual.canonicalize().ok() != file.canonicalize().ok() => {
            format!("The world reads its bake from {}.", usual.display())
        }
        Some(_) => "`--set membrane.dormancy=true` lets unwatched settlements follow it.".to_owned(),
    };
    Ok(format!("Wrote {}. {advice}", file.display()))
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
