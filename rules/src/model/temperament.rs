//! Temperament: the parameters that make two actors with the same goals and beliefs choose differently.
//!
//! A profile gives intervals. Each actor draws its own values from them, with dice that come from its name.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::native::extension;
use crate::{Dice, Expr, InteractionId, Persona, Rulebook};

/// Where a parameter may fall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub least: f64,
    pub most: f64,
    /// The bounds are fractions of the actor's sight.
    pub of_sight: bool,
}

/// How opportunism grows as a target comes nearer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Curve {
    #[default]
    Ratio,
    Log,
}

impl Curve {
    /// What it gives from a distance of 1 down.
    #[inline]
    pub fn peak(self, range: f64) -> f64 {
        match self {
            _ if range <= 1.0 => 1.0,
            Self::Ratio => range,
            Self::Log => 2.0,
        }
    }
}

/// How the tastes for an alternative's interactions make one number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    #[default]
    Geometric,
    Harmonic,
    /// The mean of this many lowest. With 1 it is the minimum.
    Lowest(usize),
}

/// The order in which an actor searches the places that it has not seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Nearest,
    Farthest,
    Random,
}

/// The upper limits by which scores are scaled for the probabilistic sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub priority: f64,
    pub taste: f64,
}

/// What a profile sets. The rest it leaves as it was.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub name: String,
    pub opportunism: Option<Interval>,
    pub curve: Option<Curve>,
    /// In actions, seconds and tiles.
    pub achievement: [Option<Interval>; 3],
    pub tastes: Vec<(InteractionId, Interval)>,
    pub blend: Option<Blend>,
    pub revaluation: Option<Option<Bounds>>,
    pub inertia: Option<Interval>,
    pub wilfulness: Option<Interval>,
    pub strategy: Option<Strategy>,
    /// The strength of each of the world's own motivations, by position.
    pub strengths: Vec<(usize, Interval)>,
}

/// A motivation that a world adds.
#[derive(Clone, Debug)]
pub struct Motive {
    pub name: String,
    pub formula: Formula,
    /// No factor exceeds this, which lets a goal that cannot win go unplanned.
    pub max: f64,
}

impl Motive {
    pub fn expressions(&self) -> &[Expr] {
        match &self.formula {
            Formula::Written(expr) => std::slice::from_ref(expr),
            Formula::Native { inputs, .. } => inputs,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Formula {
    Written(Expr),
    Native { code: Arc<dyn extension::Motivation>, inputs: Vec<Expr> },
}

/// The numbers that a motivation's expressions can name, in the order of their slots.
pub const MOTIVE_VARIABLES: [&str; 6] = ["strength", "priority", "actions", "seconds", "tiles", "target_distance"];

/// One actor's values. A range or threshold of 1 or less is neutral.
#[derive(Clone, Debug, PartialEq)]
pub struct Temperament {
    /// The profiles that it came from, as positions in the rulebook.
    pub profiles: SmallVec<[u32; 4]>,
    pub opportunism: f64,
    pub curve: Curve,
    pub achievement: [f64; 3],
    /// Interactions that are not listed are neutral, which is 1.
    pub tastes: Vec<(InteractionId, f64)>,
    pub blend: Blend,
    pub revaluation: Option<Bounds>,
    pub inertia: f64,
    /// The chance that it ignores advice and suitability in any one choice.
    pub wilfulness: f64,
    pub strategy: Strategy,
    pub strengths: Vec<(usize, f64)>,
    /// The most that all motivations but taste can make of an alternative.
    pub ceiling: f64,
    /// The least and the most that taste can.
    pub taste_range: [f64; 2],
    particular: bool,
}

pub static NEUTRAL: Temperament = Temperament {
    profiles: SmallVec::new_const(),
    opportunism: 1.0,
    curve: Curve::Ratio,
    achievement: [1.0; 3],
    tastes: Vec::new(),
    blend: Blend::Geometric,
    revaluation: None,
    inertia: 1.0,
    wilfulness: 0.0,
    strategy: Strategy::Nearest,
    strengths: Vec::new(),
    ceiling: 1.0,
    taste_range: [1.0; 2],
    particular: false,
};

impl Temperament {
    /// Later profiles override earlier ones.
    pub fn draw(rules: &Rulebook, persona: &Persona, sight_tiles: u32, dice: Dice) -> Self {
        let roll = |interval: Interval, what: &str| {
            let value = interval.least + (interval.most - interval.least) * dice.with(Dice::named(what).0).fraction();
            if interval.of_sight { value * f64::from(sight_tiles) } else { value }
        };
        let mut own = NEUTRAL.clone();
        for choices in &persona.profiles {
            let pick = || dice.with(Dice::named(&rules.profiles[choices[0]].name).0).below(choices.len() as u64);
            let chosen = choices[if choices.len() > 1 { pick() as usize } else { 0 }];
            let profile = &rules.profiles[chosen];
            own.profiles.push(chosen as u32);
            own.opportunism = profile.opportunism.map_or(own.opportunism, |range| roll(range, "opportunism"));
            own.inertia = profile.inertia.map_or(own.inertia, |inertia| roll(inertia, "inertia"));
            for ((value, interval), what) in
                own.achievement.iter_mut().zip(profile.achievement).zip(["actions", "time", "space"])
            {
                *value = interval.map_or(*value, |interval| roll(interval, what));
            }
            own.tastes.reserve_exact(profile.tastes.len());
            for &(id, interval) in &profile.tastes {
                put(&mut own.tastes, id, roll(interval, &rules.interaction(id).name));
            }
            for &(motive, interval) in &profile.strengths {
                put(&mut own.strengths, motive, roll(interval, &rules.motives[motive].name));
            }
            own.wilfulness = profile.wilfulness.map_or(own.wilfulness, |chance| roll(chance, "wilfulness"));
            own.curve = profile.curve.unwrap_or(own.curve);
            own.blend = profile.blend.unwrap_or(own.blend);
            own.revaluation = profile.revaluation.unwrap_or(own.revaluation);
            own.strategy = profile.strategy.unwrap_or(own.strategy);
        }
        own.tastes.retain(|(_, taste)| *taste != 1.0);
        own.tastes.shrink_to_fit();
        own.strengths.retain(|(_, strength)| *strength != 0.0);
        let curves = [own.curve, Curve::Ratio, Curve::Log, Curve::Log];
        let ranges = [own.opportunism].into_iter().chain(own.achievement);
        let motives = own.strengths.iter().map(|&(motive, _)| rules.motives[motive].max.max(1.0));
        own.ceiling = ranges.zip(curves).map(|(range, curve)| curve.peak(range)).chain(motives).product();
        own.taste_range = own.tastes.iter().fold([1.0; 2], |[least, most], &(_, it)| [it.min(least), it.max(most)]);
        own.particular = !own.tastes.is_empty() || own.minds_first_step() || own.minds_whole_plan();
        own
    }

    #[inline]
    pub fn taste(&self, interaction: InteractionId) -> f64 {
        self.tastes.iter().find(|(id, _)| *id == interaction).map_or(1.0, |(_, taste)| *taste)
    }

    /// Whether anything but priority and inertia bears on a choice.
    #[inline]
    pub fn is_particular(&self) -> bool {
        self.particular
    }

    /// Whether the action that an alternative starts with matters.
    #[inline]
    pub fn minds_first_step(&self) -> bool {
        self.opportunism > 1.0 || self.revaluation.is_some()
    }

    /// Whether a slower alternative can be the better one for a reason other than taste.
    #[inline]
    pub fn minds_whole_plan(&self) -> bool {
        self.achievement.iter().any(|&threshold| threshold > 1.0) || !self.strengths.is_empty()
    }
}

fn put<K: Ord>(pairs: &mut Vec<(K, f64)>, key: K, value: f64) {
    match pairs.binary_search_by(|(other, _)| other.cmp(&key)) {
        Ok(found) => pairs[found].1 = value,
        Err(gap) => pairs.insert(gap, (key, value)),
    }
}
