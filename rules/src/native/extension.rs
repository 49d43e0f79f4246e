//! What a programmer can add in Rust: a motivation, a sensor and a primitive effect.
//!
//! The world declares each with `native = true` and lists its `inputs` as expressions, so the code sees plain numbers
//! and needs no access to the state.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// A way to a goal, as a motivation sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Alternative<'a> {
    /// The goal that it is for.
    pub goal: &'a str,
    /// The interactions in it, in order.
    pub interactions: &'a [&'a str],
    /// What the actor's profiles give this motivation.
    pub strength: f64,
    /// The goal's priority.
    pub priority: f64,
    /// How many interactions and walks it has.
    pub actions: f64,
    /// How long it takes.
    pub seconds: f64,
    /// How far it walks.
    pub tiles: f64,
    /// How far away its first target is, in tiles. It is infinite when the alternative starts by exploring.
    pub target_distance: f64,
}

/// A motivation written in Rust. It must be a pure function of its arguments, or runs will not repeat.
pub trait Motivation: Send + Sync {
    /// 0 forbids the alternative, below 1 repels, 1 is neutral and above 1 attracts.
    fn factor(&self, alternative: &Alternative, inputs: &[f64]) -> f64;
}

/// A thing within a sensor's radius and shape.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Glimpse {
    /// From the actor to the thing, in tiles.
    pub offset: [i32; 2],
    /// The direction of the actor's last step, or `[0, 0]` while it looks all round.
    pub facing: [i32; 2],
}

/// A sensor written in Rust. It must be a pure function of its arguments, or runs will not repeat.
pub trait Sensor: Send + Sync {
    /// Whether the actor perceives the thing.
    fn detects(&self, glimpse: &Glimpse, inputs: &[f64]) -> bool;
}

/// A primitive effect written in Rust. The world's `then` says what it changes, and the code by how much, so the planner
/// can foresee it and the ledger is kept. It must be a pure function of its arguments, or runs will not repeat.
pub trait Primitive: Send + Sync {
    /// The value of `amount` in the effect at this position of `then`, counted from 0.
    fn amount(&self, effect: usize, inputs: &[f64]) -> f64;
}

macro_rules! opaque {
    ($($name:ident),*) => {$(
        impl fmt::Debug for dyn $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(stringify!($name))
            }
        }
    )*};
}

opaque!(Motivation, Sensor, Primitive);

/// The code that a world may name.
#[derive(Clone, Debug, Default)]
pub struct Extensions {
    pub motivations: BTreeMap<String, Arc<dyn Motivation>>,
    pub sensors: BTreeMap<String, Arc<dyn Sensor>>,
    pub primitives: BTreeMap<String, Arc<dyn Primitive>>,
    pub specialists: BTreeMap<String, Arc<crate::specialist::Prototype>>,
}

/// A primitive's `amount` in one of its effects.
#[derive(Clone, Debug)]
pub struct NativeAmount {
    pub code: Arc<dyn Primitive>,
    pub effect: usize,
}

impl PartialEq for NativeAmount {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.code, &other.code) && self.effect == other.effect
    }
}

/// `numbers` are in the order of [`crate::temperament::MOTIVE_VARIABLES`].
pub fn alternative<'a>(goal: &'a str, interactions: &'a [&'a str], numbers: [f64; 6]) -> Alternative<'a> {
    let [strength, priority, actions, seconds, tiles, target_distance] = numbers;
    Alternative { goal, interactions, strength, priority, actions, seconds, tiles, target_distance }
}

pub fn glimpse(offset: [i32; 2], facing: [i32; 2]) -> Glimpse {
    Glimpse { offset, facing }
}
