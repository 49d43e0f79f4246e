//! What there is in one settlement, as plain data. Each part keeps its own order, and none of them applies a rule.

mod abroad;
mod actors;
mod claims;
mod expansion;
mod lists;
mod party;
mod plot_watches;
mod readers;
mod small_map;
mod social;
mod things;

use loci_lod::Blueprint;
use loci_lod::bake::DormantState;
use loci_rules::{Geography, Ledger, Location, SettlementId, Short, Spot, ThingId, Time};
use smallvec::SmallVec;

use abroad::trails::Trails;
use actors::eyes::Eyes;
use claims::Claims;
use expansion::Expansion;

pub use abroad::bulletin::{Bulletin, Notice};
pub use abroad::context::Context;
pub use abroad::letters::{Letter, Outgoing};
pub use abroad::roads::{Roads, Shipment, Stamp, Traveller};
pub use actors::agenda::Agenda;
pub use actors::control::{HostControl, Ticket};
pub use actors::cursor::{Cursor, Surprises};
pub use actors::engagements::{Engagement, Engagements};
pub use actors::eyes::Facing;
pub use actors::{Actor, Actors, Others};
pub use claims::bids::Bid;
pub use claims::{Claim, Term};
pub use loci_rules::Thing;
pub use party::{Party, PartyMut, PartyRef};
pub use plot_watches::PlotWatches;
pub use readers::Readers;
pub use social::companies::{Companies, Company};
pub use social::diary::{Diary, Stay};
pub use social::memories::{Memories, OpenStay, Past, Pasts, Routine, rumours_in};
pub use social::specialists::{Check, Instance, Post, Specialists};
pub use things::Things;
pub use things::folded::{Folded, is_foldable};
pub use things::watchers::Watching;
pub use things::{is_kept_up, surroundings};

/// All that rules can read of a settlement. Its actors are kept apart, so that one can be changed while this is read.
#[derive(Clone, Debug)]
pub struct ShardState {
    pub id: SettlementId,
    pub things: Things,
    pub claims: Claims,
    pub ledger: Ledger,
    pub specialists: Specialists,
    pub plot_watches: PlotWatches,
    pub companies: Companies,
    pub memories: Memories,
    pub eyes: Eyes,
    pub trails: Trails,
    pub expansion: Expansion,
    pub dormant: Option<DormantState>,
    /// What it has to tell other settlements at the next round of news.
    pub outgoing: Option<Box<Outgoing>>,
}

impl ShardState {
    /// With nothing else in it yet.
    pub fn new(world: &Blueprint, id: SettlementId, things: Things) -> Self {
        let natives = things.natives().count();
        let (claims, specialists) = (Claims::new(id, natives), Specialists::new(id, natives));
        let (plot_watches, companies, eyes, trails, expansion, dormant, outgoing) = Default::default();
        let (ledger, memories) = (Ledger::new(world.rules.goods.len()), Memories::new(id));
        Self {
            id,
            things,
            claims,
            ledger,
            specialists,
            plot_watches,
            companies,
            memories,
            eyes,
            trails,
            expansion,
            dormant,
            outgoing,
        }
    }

    /// When a thing that is here fell dormant, if it has. Visitors never do.
    pub fn dormant_since(&self, actors: &Actors, id: ThingId) -> Option<Time> {
        let dormant = self.dormant.filter(|_| id.home() == self.id && self.things.state(id).is_some())?;
        Some(actors.get(id).and_then(|actor| actor.asleep).unwrap_or(dormant.since))
    }

    /// An activity's site, which without one of its own is where the actor is, and whether that is not expanded.
    pub fn stage(&self, world: &Blueprint, here: Location, site: ThingId) -> (ThingId, bool) {
        let site = site.some().unwrap_or(world.atlas.area_at(here));
        let expanded = match self.things.location(site) {
            Some(_) if world.atlas.is_area(site) => self.expansion.has(site.local()),
            // Another settlement's detail is not known here, and the activity starts where the actor is.
            there => self.expansion.at(world.atlas.layout(here.settlement), there.unwrap_or(here).spot),
        };
        (site, !expanded)
    }

    /// The actors who stand or walk on a spot's map.
    #[inline]
    pub fn occupants_of_map(&self, world: &Blueprint, spot: Spot) -> SmallVec<[ThingId; 16]> {
        let areas = world.atlas.layout(self.id).floor_at(spot).areas.iter();
        areas.flat_map(|&area| self.things.occupants(ThingId::new(self.id, area as usize))).copied().short()
    }

    /// The actors that expanding an area puts in detail, folded extras included.
    pub fn head_count(&self, world: &Blueprint, area: ThingId) -> u64 {
        let (things, layout) = (&self.things, world.atlas.layout(self.id));
        let here = things.folded.iter().filter(|(_, folded)| layout.area_at(folded.spot) as usize == area.local());
        (things.occupants(area).len() + here.filter(|(id, _)| world.atlas.is_actor(**id)).count()) as u64
    }
}
