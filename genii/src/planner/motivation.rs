//! Motivations score whole alternatives, and multiply: 0 forbids, below 1 repels, 1 is neutral, above 1 attracts.
//!
//! The formulas are those of Dujardin, Mathieu and Routier, *An opportunist action selection mechanism which has taste*,
//! and of Dujardin and Routier, *Behavior Design of Game Character's Agent*.

use loci_lod::Blueprint;
use loci_rules::temperament::{Blend, Bounds, Curve, Formula};
use loci_rules::{
    Bindings, Duration, Expr, Facts, GoalId, InteractionId, Location, Persona, Short, Temperament, ThingId, extension,
};
use smallvec::SmallVec;

use super::plan::{Act, Piece};
use crate::beliefs::Beliefs;

/// What an alternative lets the actor do now. A walk counts as the action that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runnable {
    Do(InteractionId, ThingId),
    Explore,
    /// Being at a site, to wait or to take up a sub-goal there.
    Attend(ThingId),
}

impl Runnable {
    pub fn target(self) -> Option<ThingId> {
        match self {
            Self::Do(_, target) | Self::Attend(target) => target.some(),
            Self::Explore => None,
        }
    }
}

/// All that motivations see of an alternative.
#[derive(Clone, Debug)]
pub struct Outline {
    pub first: Runnable,
    /// Those that are planned, and those that are meant to follow some exploring, latest first.
    pub interactions: SmallVec<[InteractionId; 8]>,
    /// Interactions, walks and looks.
    pub actions: u32,
    pub takes: Duration,
    pub moving: Duration,
}

impl Outline {
    /// The `pieces` come latest first.
    #[inline]
    pub fn new<'a>(site: ThingId, pieces: impl Iterator<Item = Piece<'a>>) -> Self {
        let (first, interactions) = (Runnable::Attend(site), SmallVec::new());
        let mut outline = Self { first, interactions, actions: 0, takes: Duration::ZERO, moving: Duration::ZERO };
        let mut was_moving = false;
        for Piece { act, takes } in pieces {
            outline.actions += u32::from(!(was_moving && act.is_none()));
            (outline.takes, was_moving) = (outline.takes + takes, act.is_none());
            match act {
                None => outline.moving = outline.moving + takes,
                Some(Act::Do { interaction, cast }) => {
                    outline.first = Runnable::Do(*interaction, cast[0]);
                    outline.interactions.push(*interaction);
                }
                Some(_) => outline.first = Runnable::Explore,
            }
        }
        outline
    }

    /// Adds the interactions that are meant to follow, in order.
    #[cold]
    pub fn expect(&mut self, expected: &[InteractionId]) {
        self.interactions.insert_many(0, expected.iter().rev().copied());
        self.actions += expected.len() as u32;
    }
}

/// Each motivation's word on one alternative.
#[derive(Clone, Debug, PartialEq)]
pub struct Factors {
    pub opportunism: f64,
    /// By number of actions, in time and in space.
    pub achievement: [f64; 3],
    pub taste: f64,
    /// The world's own motivations, in the order of the temperament's strengths.
    pub own: SmallVec<[f64; 2]>,
}

impl Factors {
    #[inline]
    pub fn of(beliefs: &Beliefs, temperament: &Temperament, goal: GoalId, priority: f64, outline: &Outline) -> Self {
        let wants_distance = temperament.opportunism > 1.0 || !temperament.quirks().strengths.is_empty();
        let target = outline.first.target().filter(|_| wants_distance);
        let distance = target.map(|target| beliefs.distance(beliefs.view.actor, target));
        let distance = distance.filter(|distance| !distance.is_nan()).unwrap_or(f64::INFINITY);
        let is_indifferent = outline.interactions.iter().all(|&id| temperament.taste(id) == 1.0);
        let mut factors = Self {
            opportunism: nearness(temperament.curve, temperament.opportunism, distance),
            achievement: [1.0; 3],
            taste: if is_indifferent { 1.0 } else { taste_for(temperament, outline.interactions.iter().copied()) },
            own: SmallVec::new(),
        };
        if temperament.minds_whole_plan() {
            factors.mind_whole_plan(beliefs, temperament, (goal, priority), (outline, distance));
        }
        factors
    }

    #[inline(never)]
    fn mind_whole_plan(
        &mut self,
        beliefs: &Beliefs,
        temperament: &Temperament,
        (goal, priority): (GoalId, f64),
        (outline, distance): (&Outline, f64),
    ) {
        let (view, rules, target) = (beliefs.view, beliefs.rules(), outline.first.target());
        let [seconds, seconds_moving] = [outline.takes, outline.moving].map(|span| span.0 as f64 / 1000.0);
        let (actions, tiles) = (f64::from(outline.actions), seconds_moving * view.kind.tiles_a_second);
        let own = temperament.quirks().strengths.iter().map(|&(motive, strength)| {
            let (motive, numbers) = (&rules.motives[motive], [strength, priority, actions, seconds, tiles, distance]);
            let with = Bindings::new(view.actor, target.unwrap_or(ThingId::NONE)).with_numbers(numbers);
            let factor = match &motive.formula {
                Formula::Written(expr) => expr.value(beliefs, &with),
                Formula::Native { code, inputs } => {
                    let names: SmallVec<[&str; 8]> =
                        outline.interactions.iter().rev().map(|&id| rules.interaction(id).name.as_str()).collect();
                    code.factor(
                        &extension::alternative(&rules.goal(goal).name, &names, numbers),
                        &Expr::values(inputs, beliefs, &with),
                    )
                }
            };
            if factor.is_nan() { 1.0 } else { factor.clamp(0.0, motive.max) }
        });
        let [few_actions, short_time, short_way] = temperament.quirks().achievement;
        self.achievement = [
            nearness(Curve::Ratio, few_actions, actions),
            nearness(Curve::Log, short_time, seconds),
            nearness(Curve::Log, short_way, tiles),
        ];
        self.own = own.short();
    }

    #[inline]
    pub fn product(&self) -> f64 {
        let [actions, time, space] = self.achievement;
        self.own.iter().fold(self.opportunism * self.taste * actions * time * space, |product, own| product * own)
    }
}

/// How much something attracts for being within a range: neutral from the range on, and strongest from 1 down.
#[inline]
pub fn nearness(curve: Curve, range: f64, distance: f64) -> f64 {
    if range <= 1.0 || distance >= range {
        return 1.0;
    }
    match curve {
        _ if distance <= 1.0 => curve.peak(range),
        Curve::Ratio => range / distance,
        Curve::Log => 1.0 + libm::log(range / distance) / libm::log(range),
    }
}

#[inline(never)]
pub fn taste_for(temperament: &Temperament, interactions: impl Iterator<Item = InteractionId>) -> f64 {
    let mut tastes: SmallVec<[f64; 8]> = interactions.map(|id| temperament.taste(id)).short();
    blend(temperament.quirks().blend, &mut tastes)
}

/// One taste for a whole alternative. The order of its interactions does not matter, and a 0 among them forbids it.
pub fn blend(how: Blend, tastes: &mut [f64]) -> f64 {
    if tastes.iter().all(|&taste| taste == 1.0) {
        return 1.0;
    }
    tastes.sort_by(f64::total_cmp);
    let count = tastes.len() as f64;
    match (how, &*tastes) {
        (_, []) => 1.0,
        (_, [lowest, .., highest]) if lowest == highest => *lowest,
        (_, [only] | [only @ 0.0, ..]) => *only,
        (Blend::Geometric, _) => libm::exp(tastes.iter().map(|&taste| libm::log(taste)).sum::<f64>() / count),
        (Blend::Harmonic, _) => count / tastes.iter().map(|taste| 1.0 / taste).sum::<f64>(),
        (Blend::Lowest(many), _) => tastes.iter().take(many).sum::<f64>() / count.min(many as f64),
    }
}

/// The score of an action that serves several goals: the probabilistic sum of its scores, scaled by `limit`.
pub fn revalued(scores: impl Iterator<Item = f64>, limit: f64) -> f64 {
    limit * (1.0 - scores.map(|score| 1.0 - (score / limit).min(1.0)).product::<f64>())
}

/// The least and the most that the factors of any alternative for a goal can multiply to.
#[inline]
pub fn range(persona: &Persona, temperament: &Temperament, goal: GoalId) -> (f64, f64) {
    let is_of_taste = persona.goals_of_taste.get(goal.index()) == Some(&true);
    let [least, most] = if is_of_taste { temperament.taste_range } else { [1.0; 2] };
    (if temperament.quirks().strengths.is_empty() { least } else { 0.0 }, most * temperament.ceiling)
}

/// The highest score that revaluation reckons with.
pub fn limit(temperament: &Temperament, bounds: Bounds) -> f64 {
    bounds.priority * bounds.taste * temperament.ceiling
}

/// How far an opportunist must walk at least to come within range of a lure, in thousandths of a tile. 0 if it is.
pub fn way_to_a_lure(world: &Blueprint, temperament: &Temperament, here: Location, lures: &[Location]) -> u64 {
    let local = lures.iter().filter(|lure| lure.settlement == here.settlement);
    local.filter_map(|&lure| world.atlas.length(here, lure)).min().map_or(u64::MAX, |length| {
        let beyond = length as f64 / 1000.0 - temperament.opportunism;
        if beyond < 0.0 { 0 } else { ((beyond * 1000.0) as u64).max(1) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, wanted: f64) {
        assert!((found - wanted).abs() < 1e-9, "{found} is not {wanted}");
    }

    #[test]
    fn opportunism_by_ratio_is_range_over_distance() {
        for (distance, wanted) in [(0.0, 6.0), (1.0, 6.0), (2.0, 3.0), (4.0, 1.5), (6.0, 1.0), (30.0, 1.0)] {
            assert_near(nearness(Curve::Ratio, 6.0, distance), wanted);
        }
    }

    #[test]
    fn opportunism_by_logarithm_runs_from_two_to_one() {
        // 1 + log8(8 / d)
        for (distance, wanted) in [(0.0, 2.0), (1.0, 2.0), (2.0, 5.0 / 3.0), (4.0, 4.0 / 3.0), (8.0, 1.0), (9.0, 1.0)] {
            assert_near(nearness(Curve::Log, 8.0, distance), wanted);
        }
    }

    #[test]
    fn a_range_of_one_or_less_is_neutral() {
        for (curve, range) in [(Curve::Ratio, 1.0), (Curve::Log, 1.0), (Curve::Ratio, 0.5), (Curve::Log, 0.0)] {
            assert_near(nearness(curve, range, 0.0), 1.0);
        }
    }

    #[test]
    fn achievement_tells_one_action_from_two_at_a_threshold_of_two() {
        assert_eq!([1.0, 2.0].map(|actions| nearness(Curve::Ratio, 2.0, actions)), [2.0, 1.0]);
        assert_eq!([1.0, 2.0, 4.0, 5.0].map(|actions| nearness(Curve::Ratio, 4.0, actions)), [4.0, 2.0, 1.0, 1.0]);
    }

    #[test]
    fn the_four_blends_of_one_set_of_tastes() {
        for (how, wanted) in [
            (Blend::Lowest(1), 0.5),
            (Blend::Lowest(2), 2.25),
            (Blend::Lowest(9), 8.5 / 3.0),
            (Blend::Geometric, 2.0),
            (Blend::Harmonic, 1.2),
        ] {
            assert_near(blend(how, &mut [4.0, 0.5, 4.0]), wanted);
            assert_near(blend(how, &mut [4.0, 0.0, 4.0]), 0.0);
            assert_near(blend(how, &mut []), 1.0);
        }
    }

    #[test]
    fn revaluation_is_a_probabilistic_sum_within_its_limit() {
        // 10 * (0.4 + 0.5 - 0.4 * 0.5)
        assert_near(revalued([4.0, 5.0].into_iter(), 10.0), 7.0);
        assert_near(revalued([4.0].into_iter(), 10.0), 4.0);
        assert_near(revalued([9.0, 9.0, 30.0].into_iter(), 10.0), 10.0);
    }
}
