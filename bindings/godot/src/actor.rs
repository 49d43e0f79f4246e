//! The node by which a scene knows whom it stands for.

use genius_loci::Thing;
use godot::prelude::*;

use crate::simulation::emit;
use crate::thing::LociThing;
use crate::values;

/// Tells a scene which actor or thing it stands for, and what that is doing.
///
/// Put it directly under the root of a scene that a `LociStage` instances. `thing` is set before `_ready`.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct LociActor {
    /// Whom the scene stands for.
    #[var(no_set)]
    pub thing: Option<Gd<LociThing>>,
    /// While this is true, the stage leaves the scene where it is. A `LociBody` sets it.
    #[var]
    pub moves_itself: bool,
    base: Base<Node>,
}

#[godot_api]
impl LociActor {
    /// It has begun an interaction, with that interaction's `host` data. Between two, `what` is empty.
    #[signal]
    fn interaction_changed(what: GString, host: Variant);
    /// It has taken up another activity, or with an empty text, none.
    #[signal]
    fn activity_changed(activity: GString);
    /// It has started or stopped walking.
    #[signal]
    fn walking_changed(is_walking: bool);
    /// The scene no longer stands for `thing`, which is about to become `null`.
    #[signal]
    fn dismissed();
}

/// What a scene was last told.
#[derive(Default)]
pub struct Doings {
    interaction: String,
    progress: f64,
    activity: String,
    is_walking: bool,
}

pub enum Cue {
    Interaction(String, Variant),
    Activity(String),
    Walking(bool),
}

impl Doings {
    /// An interaction that is done again is told again.
    pub fn follow(&mut self, thing: Thing, is_moving: bool, mut cue: impl FnMut(Cue)) {
        let (interaction, progress) = thing.interaction().unwrap_or_default();
        if std::mem::replace(&mut self.progress, progress) > progress || self.interaction != interaction {
            self.interaction = interaction.into();
            let host = thing.action().and_then(|action| action.host);
            cue(Cue::Interaction(interaction.into(), values::host(host.as_deref())));
        }
        let activity = thing.activity().unwrap_or_default();
        if self.activity != activity {
            self.activity = activity.into();
            cue(Cue::Activity(activity.into()));
        }
        let is_walking = is_moving || thing.is_driven() && !thing.is_suspended() && thing.destination().is_some();
        if std::mem::replace(&mut self.is_walking, is_walking) != is_walking {
            cue(Cue::Walking(is_walking));
        }
    }
}

impl Cue {
    pub fn give(self, actor: &Gd<LociActor>) {
        match self {
            Self::Interaction(what, host) => emit(actor, "interaction_changed", &[what.to_variant(), host]),
            Self::Activity(activity) => emit(actor, "activity_changed", &[activity.to_variant()]),
            Self::Walking(is_walking) => emit(actor, "walking_changed", &[is_walking.to_variant()]),
        }
    }
}
