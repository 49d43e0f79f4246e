//! The C interface of Genius Loci. `include/loci.h` is generated from these files.
//!
//! Every exported function is unsafe for one reason, which the header states once: a pointer that is not null must
//! be good for what its type and count say. Whatever can be checked is checked, in [`arguments`].

// The header follows this order, and the gaps keep rustfmt from sorting it.
mod arguments;
mod status;

mod buffer;
mod symbol;
mod world;

mod simulation;
mod threads;

mod advance;
mod command;
mod event;
mod filter;
mod journal;

mod offer;
mod place;
mod query;
mod story;
mod thing;
mod value;

/// Goes up with each addition to this interface. A program works with any library of its own version or a later one.
pub const LOCI_ABI_VERSION: u32 = 2;

/// The library's `LOCI_ABI_VERSION`. Check once that it is no less than the header's.
#[unsafe(no_mangle)]
pub extern "C" fn loci_abi_version() -> u32 {
    LOCI_ABI_VERSION
}

#[cfg(panic = "abort")]
compile_error!("a panic is caught at the border and reported as an error, which needs `panic = \"unwind\"`");

// Compiled programs rely on these sizes. A new field takes the place of a reserved one.
const _: () = {
    assert!(size_of::<place::LociPlace>() == 56);
    assert!(size_of::<place::LociPosition>() == 64);
    assert!(size_of::<filter::LociFilter>() == 48);
    assert!(size_of::<thing::LociIntent>() == 176);
    assert!(size_of::<thing::LociAction>() == 96);
    assert!(size_of::<thing::LociThing>() == 408);
    assert!(size_of::<value::LociValue>() == 32);
    assert!(size_of::<query::LociQuery>() == 96);
    assert!(size_of::<story::LociRecall>() == 64);
    assert!(size_of::<offer::LociOffer>() == 80);
    assert!(size_of::<event::LociEvent>() == 256);
    assert!(size_of::<advance::LociProgress>() == 32);
    assert!(size_of::<command::LociCommand>() == 176);
    assert!(size_of::<command::LociReceipt>() == 16);
};
