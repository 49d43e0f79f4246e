//! Temperament: the parameters that make two actors with the same goals and beliefs choose differently.
//!
//! A profile gives intervals. Each actor draws its own values from them, with dice that come from its name.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::native::extension;
use crate::{Dice, Expr, InteractionId, PersonaId, Rulebook};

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
    /// What it was drawn from, and with. No persona has the id that [`NEUTRAL`] gives.
    source: PersonaId,
    dice: Dice,
    pub opportunism: f64,
    pub curve: Curve,
    /// Interactions that are not listed are neutral, which is 1.
    tastes: SmallVec<[Taste; 2]>,
    pub inertia: f64,
    /// The chance that it ignores advice and suitability in any one choice.
    pub wilfulness: f64,
    pub strategy: Strategy,
    quirks: Option<Box<Quirks>>,
    /// The most that all motivations but taste can make of an alternative.
    pub ceiling: f64,
    /// The least and the most that taste can.
    pub taste_range: [f64; 2],
    particular: bool,
}

/// Two fit in a temperament, which then needs no second block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(2))]
struct Taste {
    interaction: InteractionId,
    liking: f64,
}

/// The values that few actors depart from.
#[derive(Clone, Debug, PartialEq)]
pub struct Quirks {
    pub achievement: [f64; 3],
    pub blend: Blend,
    pub revaluation: Option<Bounds>,
    pub strengths: Vec<(usize, f64)>,
}

static NO_QUIRKS: Quirks =
    Quirks { achievement: [1.0; 3], blend: Blend::Geometric, revaluation: None, strengths: Vec::new() };

pub static NEUTRAL: Temperament = Temperament {
    source: PersonaId(u32::MAX),
    dice: Dice(0),
    opportunism: 1.0,
    curve: Curve::Ratio,
    tastes: SmallVec::new_const(),
    inertia: 1.0,
    wilfulness: 0.0,
    strategy: Strategy::Nearest,
    quirks: None,
    ceiling: 1.0,
    taste_range: [1.0; 2],
    particular: false,
};

impl Temperament {
    /// Later profiles override earlier ones.
    pub fn draw(rules: &Rulebook, persona: PersonaId, sight_tiles: u32, dice: Dice) -> Self {
        let roll = |interval: Interval, what: &str| {
            let value = interval.least + (interval.most - interval.least) * dice.with(Dice::named(what).0).fraction();
            if interval.of_sight { value * f64::from(sight_tiles) } else { value }
        };
        let mut own = Self { source: persona, dice, ..NEUTRAL.clone() };
        let (mut quirks, mut tastes) = (NO_QUIRKS.clone(), Vec::new());
        for profile in own.profiles(rules) {
            own.opportunism = profile.opportunism.map_or(own.opportunism, |range| roll(range, "opportunism"));
            own.inertia = profile.inertia.map_or(own.inertia, |inertia| roll(inertia, "inertia"));
            for ((value, interval), what) in
                quirks.achievement.iter_mut().zip(profile.achievement).zip(["actions", "time", "space"])
            {
                *value = interval.map_or(*value, |interval| roll(interval, what));
            }
            tastes.reserve_exact(profile.tastes.len());
            for &(id, interval) in &profile.tastes {
                put(&mut tastes, id, roll(interval, &rules.interaction(id).name));
            }
            for &(motive, interval) in &profile.strengths {
                put(&mut quirks.strengths, motive, roll(interval, &rules.motives[motive].name));
            }
            own.wilfulness = profile.wilfulness.map_or(own.wilfulness, |chance| roll(chance, "wilfulness"));
            own.curve = profile.curve.unwrap_or(own.curve);
            quirks.blend = profile.blend.unwrap_or(quirks.blend);
            quirks.revaluation = profile.revaluation.unwrap_or(quirks.revaluation);
            own.strategy = profile.strategy.unwrap_or(own.strategy);
        }
        tastes.retain(|(_, taste)| *taste != 1.0);
        quirks.strengths.retain(|(_, strength)| *strength != 0.0);
        let curves = [own.curve, Curve::Ratio, Curve::Log, Curve::Log];
        let ranges = [own.opportunism].into_iter().chain(quirks.achievement);
        let motives = quirks.strengths.iter().map(|&(motive, _)| rules.motives[motive].max.max(1.0));
        own.ceiling = ranges.zip(curves).map(|(range, curve)| curve.peak(range)).chain(motives).product();
        own.taste_range = tastes.iter().fold([1.0; 2], |[least, most], &(_, it)| [it.min(least), it.max(most)]);
        own.tastes.reserve_exact(tastes.len());
        own.tastes.extend(tastes.into_iter().map(|(interaction, liking)| Taste { interaction, liking }));
        own.quirks = (quirks != NO_QUIRKS).then(|| Box::new(quirks));
        own.particular = own.has_tastes() || own.minds_first_step() || own.minds_whole_plan();
        own
    }

    /// Those that it came from.
    pub fn profiles<'r>(&self, rules: &'r Rulebook) -> impl Iterator<Item = &'r Profile> + use<'r> {
        let dice = self.dice;
        rules.personas.get(self.source.index()).into_iter().flat_map(|persona| &persona.profiles).map(move |choices| {
            let pick = || dice.with(Dice::named(&rules.profiles[choices[0]].name).0).below(choices.len() as u64);
            &rules.profiles[choices[if choices.len() > 1 { pick() as usize } else { 0 }]]
        })
    }

    #[inline]
    pub fn quirks(&self) -> &Quirks {
        self.quirks.as_deref().unwrap_or(&NO_QUIRKS)
    }

    #[inline]
    pub fn has_tastes(&self) -> bool {
        !self.tastes.is_empty()
    }

    #[inline]
    pub fn taste(&self, interaction: InteractionId) -> f64 {
        self.tastes.iter().find(|taste| taste.interaction == interaction).map_or(1.0, |taste| taste.liking)
    }

    /// Whether anything but priority and inertia bears on a choice.
    #[inline]
    pub fn is_particular(&self) -> bool {
        self.particular
    }

    /// Whether the action that an alternative starts with matters.
    #[inline]
    pub fn minds_first_step(&self) -> bool {
        self.opportunism > 1.0 || self.quirks().revaluation.is_some()
    }

    /// Whether a slower alternative can be the better one for a reason other than taste.
    #[inline]
    pub fn minds_whole_plan(&self) -> bool {
        let minds = |it: &Quirks| it.achievement.iter().any(|&threshold| threshold > 1.0) || !it.strengths.is_empty();
        self.quirks.as_deref().is_some_and(minds)
    }
}

fn put<K: Ord>(pairs: &mut Vec<(K, f64)>, key: K, value: f64) {
    match pairs.binary_search_by(|(other, _)| other.cmp(&key)) {
        Ok(found) => pairs[found].1 = value,
        Err(gap) => pairs.insert(gap, (key, value)),
    }
}
