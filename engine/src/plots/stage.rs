//! All that plots need of the world. A shard gives it for one settlement, and the realm for all of them.

use loci_lod::Blueprint;
use loci_rules::facts::Things;
use loci_rules::plot::{InstanceId, Transition};
use loci_rules::{
    Bindings, Change, Changes, Effect, Facts, Geography, KindId, Location, Luck, Obstacle, RoleId, SettlementId, State,
    ThingId, Time,
};

use super::Plots;
use super::outlook::PlotStep;
use super::state::PlotState;
use crate::events::EventKind;
use crate::state::{Actor, Context};

/// Where an instance casts and listens, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    World,
    /// A site that holds several settlements.
    Land(ThingId),
    Settlement(SettlementId),
}

impl Bounds {
    pub fn of(world: &Blueprint, id: InstanceId, progress: &PlotState) -> Self {
        match id.site.some() {
            None => Self::World,
            Some(site) if is_land(world, site) => Self::Land(site),
            Some(_) => Self::Settlement(progress.settlement),
        }
    }
}

/// Whether a thing is an area that holds several settlements.
pub fn is_land(world: &Blueprint, thing: ThingId) -> bool {
    world.atlas.is_area(thing) && !world.atlas.is_within_one_settlement(thing)
}

/// The truth as one instance reads it, with a record of what that rests on. A traveller is in no area.
pub trait PlotView: Facts {
    fn cx(&self) -> Context<'_>;
    fn bounds(&self) -> Bounds;
    /// `None` for a thing that has been removed, or is folded.
    fn state(&self, thing: ThingId) -> Option<&State>;
    fn actor(&self, thing: ThingId) -> Option<&Actor>;
    fn is_folded(&self, thing: ThingId) -> bool;
    /// Whether the host has suspended it.
    fn is_held(&self, thing: ThingId) -> bool;
    /// Whether it plays a part on another stage.
    fn plays_elsewhere(&self, actor: ThingId) -> bool;
    /// Where it is, or is bound.
    fn settlement_of(&self, thing: ThingId) -> SettlementId;
    /// Whether it is there and not on a road, or was when it was removed.
    fn is_in(&self, thing: ThingId, settlement: SettlementId) -> bool;
    /// For a traveller, the end of its road and when it gets there.
    fn road_of(&self, thing: ThingId) -> Option<(Location, Time)>;
    /// Where somebody is to the tile, though its walk may have yet to land.
    fn reached(&self, actor: ThingId) -> Option<Location>;
    fn present_in(&self, settlement: SettlementId, kinds: &[KindId]) -> Things;
    /// When a settlement must next be kept from being dormant.
    fn sleeps_at(&self, settlement: SettlementId) -> Time;
    /// Notes that an event from a settlement, or from any, is waited for.
    fn listen_to(&self, source: Option<SettlementId>);
    /// Whether it has been asked for something that lies beyond its stage, so that its answers mean nothing.
    fn has_strayed(&self) -> bool;
}

/// Adds what effects come to, up to the first that cannot apply.
pub fn resolve(view: &impl PlotView, effects: &[(&Effect, Bindings)], changes: &mut Changes) -> Result<(), Obstacle> {
    let Some((_, first)) = effects.first() else { return Ok(()) };
    let luck = &mut Luck::at(view.cx().seed, view.now(), first);
    effects.iter().try_for_each(|(effect, with)| effect.resolve(view, with, luck, changes))
}

pub trait Stage {
    type View<'a>: PlotView
    where
        Self: 'a;

    fn cx(&self) -> Context<'_>;
    fn view(&self, bounds: Bounds) -> Self::View<'_>;
    /// The settlement that it keeps to, if it is a shard's.
    fn confines(&self) -> Option<SettlementId>;
    /// The next step of an instance that is due. With none, it goes back to waiting.
    fn look_at(&mut self, plots: &mut Plots, id: InstanceId) -> Option<PlotStep>;
    /// Passes on what has been emitted. What no actor has, comes from the area `origin`, unless that is `NONE`.
    fn take_cues(&mut self, plots: &mut Plots, origin: ThingId);
    /// For an instance that has ended.
    fn forget(&mut self, id: InstanceId);
    /// Has the realm take a family over, for a step that reaches beyond the stage.
    fn hand_up(&mut self, plots: &mut Plots, family: InstanceId);
    /// True if it has had to wake before it can tell whether a transition keeps to it.
    fn wakes_for(&mut self, transition: &Transition) -> bool;
    fn wake(&mut self, settlement: SettlementId);
    /// For the rest of the day.
    fn keep_awake(&mut self, settlement: SettlementId);
    /// Unfolds a thing for good.
    fn keep(&mut self, thing: ThingId);
    /// What effects come to, or why they cannot apply.
    fn prepare(&mut self, effects: &[(&Effect, Bindings)]) -> Result<Changes, String>;
    fn apply_all(&mut self, changes: Changes);
    fn apply_one(&mut self, change: Change);
    /// Gives an actor a role at a site. The error says why not.
    fn appoint(&mut self, actor: ThingId, post: (RoleId, ThingId)) -> Result<(), &'static str>;
    fn oust(&mut self, actor: ThingId, role: RoleId);
    fn move_pins(&mut self, lifted: &[ThingId], added: &[ThingId]);
    fn announce(&mut self, settlement: SettlementId, event: EventKind);
}
