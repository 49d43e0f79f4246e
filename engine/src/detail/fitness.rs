//! Whether a bake describes a settlement as it is now, and at what pace its flows then run.
//!
//! It is asked at each turn of the day, of the state alone. A lazy shard has no things, and so reads as it was declared.

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, Crew, Episode, Premises, Recipe, Regime, SLACK, Trait, name_as_in, outside};
use loci_rules::state::Changed;
use loci_rules::{Duration, Geography, Place, PropId, PropSpec, Reading, SettlementId, ThingId, Time};

use super::stores::Figures;
use crate::events::EventLog;
use crate::state::{Context, ShardState, Things};

/// How a settlement stands to its bake.
pub struct Fit<'a> {
    pub bake: &'a Bake,
    /// Its bake's, if that is yet to be drawn.
    pub episode: Option<&'a Episode>,
    /// For each crew, its heads as a share of those declared. Empty if all are whole.
    strengths: Figures<f64>,
    props: Vec<(ThingId, PropId, f64)>,
}

impl<'a> Fit<'a> {
    /// `None` if no regime could describe it.
    pub fn of(cx @ Context { world, .. }: Context<'a>, state: &ShardState, log: &EventLog) -> Option<Self> {
        let (bake, premises, things) = (world.dormancy.bake(state.id)?, &world.dormancy.premises, &state.things);
        let strengths = strengths(world, premises, &bake.crews, things)?;
        if !bake.crews.iter().zip(&strengths).all(|(crew, &strength)| crew.can_do_with(strength)) {
            return None;
        }
        let mut props = changed_props(cx, premises, state.id, things);
        let mut episode = None;
        if let Some(own) = &bake.episode {
            let changed = props.len();
            let set = |&(local, prop, value)| (ThingId::new(state.id, local as usize), prop, value);
            props.retain(|change| !own.sets.iter().map(set).any(|set| set == *change));
            let (set, told) =
                (changed - props.len(), own.events.iter().filter(|it| log.emitted.contains_key(&it.what)));
            let told = told.count();
            if set < own.sets.len() && (told == 0 || told < own.events.len()) {
                let named = own.events.iter().flat_map(|event| event.things().filter(|it| it.home() == bake.exemplar));
                let mut cast = named.map(ThingId::local).chain(own.sets.iter().map(|&(local, ..)| local as usize));
                let is_missing = |local| is_not_as_declared(world, things, ThingId::new(state.id, local));
                let has_begun = if own.events.is_empty() { set > 0 } else { told > 0 };
                // One that has begun, or cannot go as it usually does, is lived through.
                if has_begun || own.is_awaited || cast.any(is_missing) {
                    return None;
                }
                episode = Some(own);
            }
        }
        name_as_in(&world.rules, &world.atlas, [state.id, bake.exemplar], &mut props)?;
        Some(Self { bake, episode, strengths, props })
    }

    /// The one that describes the day which starts at `today`, if any does.
    pub fn regime_on(&self, Blueprint { rules, dormancy, .. }: &Blueprint, today: Time) -> Option<&'a Regime> {
        let regime = self.bake.regimes.iter().find(|Regime { circumstances, .. }| {
            circumstances.props == self.props
                && dormancy.premises.dates_on(rules, today).eq(circumstances.dates.iter().copied())
        })?;
        let can_be_scaled = |recipe: &Recipe| {
            let hands = self.hands(recipe);
            (hands - 1.0).abs() <= SLACK || hands == 0.0 || hands < 1.0 && recipe.is_linear
        };
        let is_described = regime.awake.is_none()
            && today.0 / Duration::DAY.0 >= self.bake.unsettled_days as i64
            && (self.strengths.is_empty() || regime.recipes.iter().all(can_be_scaled));
        is_described.then_some(regime)
    }

    /// The share of a flow's workers that there are.
    fn hands(&self, Recipe { workers, .. }: &Recipe) -> f64 {
        if self.strengths.is_empty() || workers.is_empty() {
            return 1.0;
        }
        let working: f64 = workers.iter().map(|&(crew, share)| share * self.strengths[crew]).sum();
        working / workers.iter().map(|(_, share)| share).sum::<f64>()
    }

    /// For each flow, the share of its usual runs that it manages.
    pub fn paces(&self, regime: &Regime, leanings: &[f64]) -> Figures<f64> {
        let pace = |recipe: &Recipe| {
            let gain: f64 = recipe.heeds.iter().map(|&(heeded, share)| share * leanings[heeded]).sum();
            self.hands(recipe) * (1.0 + gain).max(0.0)
        };
        regime.recipes.iter().map(pace).collect()
    }
}

/// For each of a bake's traits, by how much its bearers together lie above the usual.
pub fn leanings(Context { world, seed, .. }: Context, bake: &Bake, home: SettlementId) -> Box<[f64]> {
    let leaning = |Trait { prop, bearers, usual }: &Trait| {
        let value = |&local| {
            let thing = ThingId::new(home, local as usize);
            Some(world.atlas.first_value(thing, world.rules.kind(world.atlas.kind_of(thing)).prop(*prop)?, seed))
        };
        bearers.iter().filter_map(value).map(|value| value - usual).sum::<f64>()
    };
    bake.traits.iter().map(leaning).collect()
}

/// Whether a native has been removed, is away, or has become something else.
fn is_not_as_declared(world: &Blueprint, things: &Things, native: ThingId) -> bool {
    things.natives().get(native).is_some_and(|thing| match thing.is_present() {
        true => thing.state.kind != world.atlas.kind_of(native),
        false => !things.folded.contains_key(&native),
    })
}

/// For each crew, its heads as a share of those declared, or nothing if all are whole. `None` if somebody is of no
/// crew, or a thing that the work may depend on has come or gone.
pub fn strengths(world: &Blueprint, premises: &Premises, crews: &[Crew], things: &Things) -> Option<Figures<f64>> {
    let natives = (0..things.natives().count()).map(|local| ThingId::new(things.home(), local));
    let (lost, mut gains) = (natives.filter(|&it| is_not_as_declared(world, things, it)), Figures::<f64>::new());
    let mut lookalikes = 0.0;
    let mut count = |thing, kind, change| match world.persona_of(thing, kind) {
        Some(persona) => {
            gains.resize(crews.len(), 0.0);
            let own = crews.iter().position(|crew| crew.takes(&world.rules, kind, persona));
            // A few who have only some of a crew's goals pass for members.
            let crew = own.or_else(|| {
                let like = crews.iter().position(|crew| crew.does_more_than(&world.rules, kind, persona))?;
                lookalikes += 1.0 / crews[like].members.len() as f64;
                (lookalikes <= SLACK).then_some(like)
            });
            crew.map(|crew| gains[crew] += change)
        }
        None => (!premises.matters(kind)).then_some(()),
    };
    for thing in lost.chain(things.living_offspring()) {
        if !world.atlas.is_spawned(thing) {
            count(thing, world.atlas.kind_of(thing), -1.0)?;
        }
        if let Some(state) = things.state(thing) {
            count(thing, state.kind, 1.0)?;
        }
    }
    Some(gains.iter().zip(crews).map(|(gain, crew)| 1.0 + gain / crew.members.len() as f64).collect())
}

/// The premises that are not as they would be if nothing had touched them, in a settlement and around it.
pub fn changed_props(
    Context { world, seed, bulletin, now }: Context,
    premises: &Premises,
    home: SettlementId,
    things: &Things,
) -> Vec<(ThingId, PropId, f64)> {
    let (atlas, mut changed) = (&world.atlas, Vec::new());
    let mut compare = |thing, spec: &PropSpec, value: f64| {
        let untouched = Reading { value: atlas.first_value(thing, spec, seed), since: Time(0), drift: &spec.drift };
        changed.extend((value != untouched.at(now)).then_some((thing, spec.id, value)));
    };
    for native in (0..things.natives().count()).map(|local| ThingId::new(home, local)) {
        let Some(thing) = things.present(native).filter(|it| it.state.kind == atlas.kind_of(native)) else { continue };
        for spec in premises.props_of(thing.state.kind) {
            if spec.toward.is_some() && things.ties(native).is_some() {
                // It equals nothing, so no regime has it.
                compare(native, spec, f64::NAN);
            } else if thing.changes & Changed::prop(spec) != 0 {
                compare(native, spec, thing.state.read(spec).at(now));
            }
        }
    }
    for thing in outside(atlas, home).filter(|_| !bulletin.notices.is_empty()) {
        for spec in premises.props_of(atlas.kind_of(thing)) {
            let notice = bulletin.notices.get(&thing).filter(|notice| notice.place != Place::Gone);
            let published = notice.map(|notice| notice.read(spec).at(now)).filter(|value| !value.is_nan());
            published.into_iter().for_each(|value| compare(thing, spec, value));
        }
    }
    changed
}
