//! The C interface of Genius Loci. `include/loci.h` is generated from these files.
//!
//! An exported function is unsafe for one reason, which the header states once: a pointer that is not null must
//! be good for what its type and count say. Whatever can be checked is checked, in `border`.

// The header follows this order, and the gaps keep rustfmt from sorting it.
mod border;

mod run;

mod commands;
mod events;
mod read;

/// Goes up with each addition to this interface. A program works with any library of its own version or a later one.
pub const LOCI_ABI_VERSION: u32 = 3;

/// The library's `LOCI_ABI_VERSION`. Check once that it is no less than the header's.
#[unsafe(no_mangle)]
pub extern "C" fn loci_abi_version() -> u32 {
    LOCI_ABI_VERSION
}

#[cfg(panic = "abort")]
compile_error!("a panic is caught at the border and reported as an error, which needs `panic = \"unwind\"`");

// Compiled programs rely on these sizes. A new field takes the place of a reserved one.
const _: () = {
    assert!(size_of::<read::place::LociPlace>() == 56);
    assert!(size_of::<read::place::LociPosition>() == 64);
    assert!(size_of::<events::filter::LociFilter>() == 48);
    assert!(size_of::<read::thing::LociIntent>() == 176);
    assert!(size_of::<read::thing::LociAction>() == 96);
    assert!(size_of::<read::thing::LociThing>() == 408);
    assert!(size_of::<read::value::LociValue>() == 32);
    assert!(size_of::<read::query::LociQuery>() == 96);
    assert!(size_of::<read::memory::LociRecall>() == 64);
    assert!(size_of::<read::offer::LociOffer>() == 80);
    assert!(size_of::<events::event::LociEvent>() == 256);
    assert!(size_of::<run::advance::LociProgress>() == 32);
    assert!(size_of::<commands::command::LociCommand>() == 176);
    assert!(size_of::<commands::command::LociReceipt>() == 16);
    assert!(size_of::<read::motion::LociMotion>() == 96);
    assert!(size_of::<read::motion::LociWaypoint>() == 48);
    assert!(size_of::<read::motion::LociJourney>() == 160);
    assert!(size_of::<read::role::LociRole>() == 40);
    assert!(size_of::<read::place::LociSpace>() == 32);
};
