//! `loci bake`.

use std::path::PathBuf;

use super::arguments::WorldArguments;
use super::{Failure, Printed, check_writable, source, with_progress};

pub fn bake(world: &WorldArguments, out: Option<PathBuf>) -> Printed {
    let source = source(&world.world, &world.set);
    // A built-in world has no folder of its own.
    let file = out.or_else(|| source.bake_file()).unwrap_or_else(|| world.world.with_extension("bake.toml"));
    check_writable(&file)?;
    let earlier = file.is_file().then(|| std::fs::read(&file)).transpose().map_err(Failure::writing(&file))?;
    let is_bake =
        |bytes: &[u8]| bytes.is_empty() || String::from_utf8_lossy(bytes).lines().any(|line| line.trim() == "[bake]");
    if earlier.is_some_and(|bytes| !is_bake(&bytes)) {
        return Err(Failure::Other(format!("{} is not a bake, and is left as it is", file.display())));
    }
    let text = with_progress(|progress| source.bake(progress))?;
    std::fs::write(&file, text).map_err(Failure::writing(&file))?;
    Ok(format!("Wrote {}. `--set membrane.dormancy=true` lets unwatched settlements follow it.", file.display()))
}
