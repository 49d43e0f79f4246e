//! Loading a world.

use std::ffi::c_char;

use genius_loci::{Source, World};

use crate::border::arguments::{input, inputs, output, text, utf8};
use crate::border::buffer::LociBuffer;
use crate::border::handle::Handles;
use crate::border::status::{Failure, LociStatus, guard};
use crate::border::symbol::{LociSymbol, intern_some};

/// A checked world. It never changes, and any number of threads and simulations can share it.
pub struct LociWorld(World);

static WORLDS: Handles<LociWorld> = Handles::new();

impl LociWorld {
    pub(crate) fn hand_out(world: World) -> *mut Self {
        WORLDS.hand_out(Self(world))
    }

    pub(crate) fn get(world: *const Self, name: &str) -> Result<World, Failure> {
        Ok(WORLDS.get(world, name)?.0.clone())
    }
}

/// One file of a world's folder, in memory.
#[repr(C)]
pub struct LociFile {
    /// Such as `world.toml` or `prefabs/house.toml`.
    pub name: *const c_char,
    /// UTF-8, which need not end with a 0.
    pub text: *const c_char,
    pub size: usize,
}

impl LociFile {
    unsafe fn read<'a>(&self) -> Result<(&'a str, &'a str), Failure> {
        let name = unsafe { text(self.name, "file.name") }?;
        Ok((name, utf8(unsafe { inputs(self.text.cast(), self.size, "file.text") }?, name)?))
    }
}

unsafe fn load(
    source: impl FnOnce() -> Result<Source, Failure>,
    settings: *const *const c_char,
    setting_count: usize,
    world: *mut *mut LociWorld,
) -> LociStatus {
    guard(|| unsafe {
        let (world, mut source) = (output(world, "world")?, source()?);
        for &setting in inputs(settings, setting_count, "settings")? {
            source = source.set(text(setting, "setting")?);
        }
        *world = LociWorld::hand_out(source.load()?);
        Ok(())
    })
}

/// Loads a world that is built into the library, such as `valley`. Each setting overrides a key: `membrane.keep=0`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_built_in(
    name: *const c_char,
    settings: *const *const c_char,
    setting_count: usize,
    world: *mut *mut LociWorld,
) -> LociStatus {
    unsafe { load(|| text(name, "name").map(Source::built_in), settings, setting_count, world) }
}

/// Loads a file, a folder with a `world.toml`, or if there is neither, the built-in world of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_from_path(
    path: *const c_char,
    settings: *const *const c_char,
    setting_count: usize,
    world: *mut *mut LociWorld,
) -> LociStatus {
    unsafe { load(|| text(path, "path").map(Source::path), settings, setting_count, world) }
}

/// Loads a world from memory, as from a game's own archives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_from_files(
    files: *const LociFile,
    file_count: usize,
    settings: *const *const c_char,
    setting_count: usize,
    world: *mut *mut LociWorld,
) -> LociStatus {
    unsafe {
        let read = || inputs(files, file_count, "files")?.iter().map(|file| file.read()).collect::<Result<Vec<_>, _>>();
        load(|| read().map(Source::files), settings, setting_count, world)
    }
}

/// A new world with a pack added: a file, or if there is none, a built-in pack such as `fishing`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_with_pack(
    base: *const LociWorld,
    pack: *const c_char,
    world: *mut *mut LociWorld,
) -> LociStatus {
    guard(|| unsafe {
        let world = output(world, "world")?;
        *world = LociWorld::hand_out(LociWorld::get(base, "base")?.with_pack(text(pack, "pack")?)?);
        Ok(())
    })
}

/// A new world with a pack added from memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_with_pack_file(
    base: *const LociWorld,
    pack: *const LociFile,
    world: *mut *mut LociWorld,
) -> LociStatus {
    guard(|| unsafe {
        let (world, (name, toml)) = (output(world, "world")?, input(pack, "pack")?.read()?);
        *world = LociWorld::hand_out(LociWorld::get(base, "base")?.with_pack_text(name, toml)?);
        Ok(())
    })
}

/// What a world has that is allowed, but unlikely to be meant. Empty if there is nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_warnings(world: *const LociWorld, warnings: *mut LociBuffer) -> LociStatus {
    guard(|| unsafe {
        let warnings = output(warnings, "warnings")?;
        let all: Vec<_> = LociWorld::get(world, "world")?.warnings().iter().map(ToString::to_string).collect();
        *warnings = LociBuffer::new(all.join("\n\n"));
        Ok(())
    })
}

/// The `host` data of a table such as `world`, `kind.door` or `interaction.open`, as JSON. 0 if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_host(
    world: *const LociWorld,
    table: *const c_char,
    host: *mut LociSymbol,
) -> LociStatus {
    guard(|| unsafe {
        let host = output(host, "host")?;
        *host = intern_some(LociWorld::get(world, "world")?.host(text(table, "table")?));
        Ok(())
    })
}

/// Frees a world. Its simulations run on. Null, or one that has been freed, is left alone.
#[unsafe(no_mangle)]
pub extern "C" fn loci_world_free(world: *mut LociWorld) {
    guard(|| {
        WORLDS.free(world);
        Ok(())
    });
}
