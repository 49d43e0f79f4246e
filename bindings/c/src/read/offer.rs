//! What a player could do to a thing.

use genius_loci::{Id, Offer, Simulation};

use crate::border::arguments::{LociId, Room};
use crate::border::buffer::LociBuffer;
use crate::border::status::{Failure, LociStatus};
use crate::border::symbol::{LociSymbol, intern, intern_some, spell};
use crate::read::place::flags;
use crate::read::thing::{LOCI_WITH_MAX, participants};
use crate::run::simulation::{LociSimulation, ask};

/// In `LociOffer.flags`: it can be requested now. If not, `loci_obstacle` says why.
pub const LOCI_OFFER_POSSIBLE: u32 = 1;

/// An interaction that a thing offers.
#[repr(C)]
pub struct LociOffer {
    pub what: LociSymbol,
    /// The interaction's `host` data, as JSON.
    pub host: LociSymbol,
    /// The further participants that it would use, and then zeroes.
    pub with: [LociId; LOCI_WITH_MAX],
    pub flags: u32,
    pub reserved: [u32; 5],
}

fn offers_of(simulation: &Simulation, actor: LociId, target: LociId) -> Result<Vec<Offer>, Failure> {
    simulation.offers(Id::from_bits(actor), Id::from_bits(target)).map_err(Failure::no_such_thing)
}

/// What a player, or any actor, could do to a thing. `total` is how many offers there are, which may be more than fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_offers(
    sim: *const LociSimulation,
    actor: LociId,
    target: LociId,
    offers: *mut LociOffer,
    capacity: usize,
    total: *mut usize,
) -> LociStatus {
    unsafe {
        ask(sim, (total, "total"), |running| {
            let (room, all) = (Room::new(offers, capacity, "offers")?, offers_of(&running.simulation, actor, target)?);
            Ok(room.fill(all.iter().map(|offer| LociOffer {
                what: intern(&offer.what),
                host: intern_some(offer.host.as_deref()),
                with: participants(offer.with.iter().map(|id| id.to_bits())),
                flags: flags([(LOCI_OFFER_POSSIBLE, offer.obstacle.is_none())]),
                reserved: Default::default(),
            })))
        })
    }
}

/// What stands in the way of an offer, in words. Empty if nothing does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_obstacle(
    sim: *const LociSimulation,
    actor: LociId,
    target: LociId,
    what: LociSymbol,
    words: *mut LociBuffer,
) -> LociStatus {
    unsafe {
        ask(sim, (words, "words"), |running| {
            let what = spell(what, "what")?;
            let offer = offers_of(&running.simulation, actor, target)?.into_iter().find(|offer| offer.what == what);
            let offer = offer.ok_or_else(|| Failure::new(LociStatus::Refused, format!("`{what}` is not on offer")))?;
            Ok(LociBuffer::new(offer.obstacle.unwrap_or_default()))
        })
    }
}
