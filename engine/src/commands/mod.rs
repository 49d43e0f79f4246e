//! All that the game or a plot does to a running world. Each command is validated, and only then applied and propagated.
//!
//! A new one is a case of [`Command`]. If it changes what is in a settlement, it goes through `admission::admit` first.

mod admission;
mod blocking;
mod bodies;
pub mod host_effects;
mod placing;
mod preview;
pub mod routing;

use loci_lod::Detail;
use loci_rules::{Effect, Expr, GoalId, Location, Place, ThingId};

use crate::executor::Control;
use crate::query::compile::{self, HostEffect};
use crate::realm::{Barrier, Realm};

pub use placing::Spawning;

#[derive(Clone, Debug)]
pub enum Command {
    /// As it is written, with full names.
    Effect(String),
    /// The same, with a text that stands for whatever the effect quotes, since a rule cannot spell every text.
    EffectQuoting(String, String),
    Goal {
        actor: ThingId,
        goal: GoalId,
        posts: bool,
    },
    Observe(ThingId, Location, u32),
    Leave(ThingId),
    Pin(ThingId),
    Unpin(ThingId),
    Detail(Detail),
    Spawn(Spawning),
    Teleport(ThingId, Place),
    /// With whether it is put up, or else taken down.
    Barrier(Barrier, bool),
    Control(ThingId, Control),
}

/// Carries out a command before this instant's events, and returns what it has spawned. The error says why not, and
/// then nothing has changed.
pub fn submit(realm: &mut Realm, command: Command) -> Result<Option<ThingId>, String> {
    let world = realm.world.clone();
    let name = |thing| world.atlas.name(thing);
    match command {
        Command::Effect(text) => host_effects::carry_out(realm, |realm| compile::compile_effect(realm, &text))?,
        Command::EffectQuoting(effect, text) => {
            host_effects::carry_out(realm, |realm| compile::compile_effect_quoting(realm, &effect, &text))?
        }
        Command::Goal { actor, goal, posts } => host_effects::carry_out(realm, |_| {
            let effects = vec![Effect::Goal { actor: Expr::Constant(actor.to_value()), goal, posts }];
            Ok(HostEffect { effects, texts: Vec::new() })
        })?,
        Command::Observe(area, at, radius_tiles) => realm.observe(area, at, radius_tiles),
        Command::Leave(area) if !realm.membrane.is_observed(area) => {
            return Err(format!("nobody is observing `{}`", name(area)));
        }
        Command::Leave(area) => realm.move_membrane(|membrane, atlas| membrane.leave(atlas, area)),
        Command::Pin(area) => realm.move_membrane(|membrane, atlas| membrane.pin(atlas, area)),
        Command::Unpin(area) if !realm.membrane.is_pinned(area) => {
            return Err(format!("`{}` is not pinned", name(area)));
        }
        Command::Unpin(area) => realm.move_membrane(|membrane, atlas| membrane.unpin(atlas, area)),
        Command::Detail(detail) if realm.membrane.detail == detail => {}
        Command::Detail(detail) => realm.set_detail(detail),
        Command::Spawn(spawning) => return placing::spawn(realm, spawning).map(Some),
        Command::Teleport(thing, place) => placing::teleport(realm, thing, place)?,
        Command::Barrier(barrier, blocks) => blocking::set_barrier(realm, barrier, blocks)?,
        Command::Control(actor, control) => {
            bodies::control(realm, actor, control).map_err(|cause| format!("`{}` {cause}", name(actor)))?
        }
    }
    Ok(None)
}
