//! Finding who is to play a transition's parts: all of them or none. Nothing here changes the world.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use loci_rules::plot::{InstanceId, Line, Part, PartIndex, Plot, Transition};
use loci_rules::{Candidates, Condition, Dice, Duration, Expr, Geography, KindId, Location, SettlementId, ThingId};

use super::Plots;
use super::names::PartNames;
use super::stage::{Bounds, PlotView};
use super::state::{Member, PartState, PlotState};
use crate::events::Cue;

/// What a journey is allowed beyond a tenth more than its length, for doors and for cleaning up.
const SETTING_OUT: Duration = Duration(5 * Duration::MINUTE.0);

/// How long it takes somebody to get to a scene.
#[derive(Clone, Copy)]
pub struct Journey {
    pub least: Duration,
    pub allowed: Duration,
}

impl Journey {
    /// `None` if there is no way.
    pub fn of(view: &impl PlotView, actor: ThingId, site: ThingId) -> Option<Self> {
        let atlas = &view.cx().world.atlas;
        if view.has(site, actor) {
            return Some(Self { least: Duration::ZERO, allowed: Duration::ZERO });
        }
        let (from, on_the_road) = match view.road_of(actor) {
            Some((end, arrives)) => (end, arrives - view.now()),
            None => (view.reached(actor)?, Duration::ZERO),
        };
        let middle = Location { settlement: site.home(), spot: atlas.native(site).spot };
        let length = if atlas.area_contains(site, from) { 0 } else { atlas.length(from, middle)? } as f64;
        // A length counts a path's millisecond like a thousandth of a tile, and only the tiles go by at the actor's speed.
        let speed = view.rules().kind(view.kind_of(actor)).tiles_a_second;
        let paths = (speed != 1.0).then(|| atlas.time_on_paths(from, middle)).flatten().unwrap_or_default();
        let paths = length.min(paths.0 as f64);
        let at = |speed: f64| paths + (length - paths) / speed;
        Some(Self {
            least: on_the_road + Duration(at(speed.max(1.0)) as i64),
            allowed: on_the_road + Duration((1.1 * at(speed.min(1.0))) as i64) + SETTING_OUT,
        })
    }
}

/// What a search has come to.
pub struct Casting {
    pub parts: Vec<PartState>,
    pub values: Vec<f64>,
    /// The parts that it has filled.
    pub fresh: Vec<PartIndex>,
    /// Where the scene is.
    pub site: Option<ThingId>,
    /// Why some part cannot be filled.
    pub failure: Option<String>,
}

/// An instance's cast as it would be with one transition's parts filled.
pub struct CastSearch<'a, V> {
    view: &'a V,
    plot: &'a Plot,
    transition: &'a Transition,
    parts: Vec<PartState>,
    values: Vec<f64>,
    fresh: Vec<PartIndex>,
    /// The actors that play a part in the instance whose step this is. Those of the others are known to `plots`.
    taken: BTreeSet<ThingId>,
    plots: &'a Plots,
}

impl<'a, V: PlotView> CastSearch<'a, V> {
    /// `progress` is that of `id`, or of an instance that it would open.
    pub fn new(view: &'a V, plots: &'a Plots, (id, transition): (InstanceId, usize), progress: &PlotState) -> Self {
        let plot = &view.rules().repertoire.plots[id.plot];
        Self {
            view,
            plot,
            transition: &plot.transitions[transition],
            parts: progress.parts.clone(),
            values: progress.values.clone(),
            fresh: Vec::new(),
            taken: plots[id].actors(plot).collect(),
            plots,
        }
    }

    fn names(&self) -> PartNames<'_> {
        PartNames::new(&self.parts, &self.values)
    }

    /// Whether an event is for this transition: its things fit their parts, and then the condition holds.
    pub fn answers(&mut self, cue: &Cue) -> bool {
        for &(own, name) in self.transition.on.iter().flat_map(|signal| &signal.keep) {
            let Some(value) = cue.value(name, self.plot.values[own].value_type) else { return false };
            self.values[own] = value;
        }
        for &(part, value) in self.transition.on.iter().flat_map(|signal| &signal.bind) {
            let Some(thing) = cue.thing(value) else { return false };
            if self.parts[part].is_engaged || self.plot.is_site(part) {
                if self.parts[part].members.iter().any(|member| member.thing == thing) {
                    continue;
                }
                return false;
            }
            let rule = &self.plot.parts[part];
            let area = rule.area.as_ref().map(|area| self.names().area(area, self.view));
            let is_meant = match rule.who.rule {
                Candidates::OfKind(kind) => self.view.rules().is_a(self.view.kind_of(thing), kind),
                Candidates::Exactly(_) => self.named(rule) == Some(thing),
            };
            let is_there = area.is_none_or(|area| area.is_some_and(|area| self.view.has(area, thing)));
            if !is_meant || !is_there || self.objection(part, thing).is_some() {
                return false;
            }
            self.engage(part, vec![thing]);
        }
        self.transition.when.as_ref().is_none_or(|when| self.names().holds(when, self.view))
    }

    pub fn finish(mut self, dice: Dice) -> Casting {
        let (failure, site) = (self.fill(dice).err(), self.site());
        Casting { parts: self.parts, values: self.values, fresh: self.fresh, site, failure }
    }

    /// The error says why some part cannot be filled.
    fn fill(&mut self, dice: Dice) -> Result<(), String> {
        for &part in &self.transition.cast {
            let rule = &self.plot.parts[part];
            let things = match rule.who.rule {
                _ if self.parts[part].is_engaged => continue,
                Candidates::OfKind(kind) => self.search(part, kind, dice)?,
                Candidates::Exactly(_) => {
                    let thing = self.named(rule).ok_or_else(|| format!("`{}` comes to `none`", rule.name))?;
                    if let Some(objection) = self.objection(part, thing) {
                        return Err(format!("{} ({}) {objection}", self.view.cx().world.atlas.name(thing), rule.name));
                    }
                    vec![thing]
                }
            };
            self.engage(part, things);
        }
        Ok(())
    }

    /// Where the scene is, as far as the parts that are filled can tell.
    fn site(&self) -> Option<ThingId> {
        self.names().area(&self.transition.scene.as_ref()?.at, self.view)
    }

    fn named(&self, rule: &Part) -> Option<ThingId> {
        let Candidates::Exactly(expr) = &rule.who.rule else { return None };
        expr.thing(self.view, &self.names().bindings(&rule.who)[0]).some()
    }

    fn engage(&mut self, part: PartIndex, things: Vec<ThingId>) {
        let members: Vec<_> = things.into_iter().map(|thing| Member::new(thing, self.view.is_actor(thing))).collect();
        let is_shared = self.plot.parts[part].is_shared;
        self.taken.extend(members.iter().filter(|member| member.acts && !is_shared).map(|member| member.thing));
        self.parts[part] = PartState { members, is_engaged: true, stays_until: None };
        self.fresh.push(part);
    }

    /// What keeps a thing from playing a part.
    fn objection(&self, part: PartIndex, thing: ThingId) -> Option<String> {
        let view = self.view;
        Some(match view.state(thing) {
            None if !view.is_folded(thing) => "has been removed".into(),
            Some(state)
                if view.geography().is_actor(thing)
                    && !view.is_actor(thing)
                    && !self.is_meant_as_it_is(part, thing) =>
            {
                format!("has become a {}", view.rules().kind(state.kind).name)
            }
            _ if self.is_taken(part, thing) => "plays another part".into(),
            _ if self.is_held(part, thing) => "is held by the host".into(),
            _ => format!("does not meet `{}`", self.unmet_filter(part, thing)?.rule.text),
        })
    }

    /// Whether a part asks for what a former actor has become, as for a corpse.
    fn is_meant_as_it_is(&self, part: PartIndex, thing: ThingId) -> bool {
        let (rules, was) = (self.view.rules(), self.view.geography().kind_of(thing));
        self.plot.is_site(part)
            || matches!(self.plot.parts[part].who.rule, Candidates::OfKind(kind) if !rules.is_a(was, kind))
    }

    fn is_taken(&self, part: PartIndex, thing: ThingId) -> bool {
        !self.plot.parts[part].is_shared
            && (self.taken.contains(&thing) || self.plots.is_playing(thing) || self.view.plays_elsewhere(thing))
    }

    fn is_held(&self, part: PartIndex, thing: ThingId) -> bool {
        !self.plot.parts[part].is_shared && self.view.is_held(thing)
    }

    fn unmet_filter(&self, part: PartIndex, thing: ThingId) -> Option<&Line<Condition>> {
        let filter = self.plot.parts[part].filter.as_ref();
        filter.filter(|filter| !self.names().trying(part, thing).holds(filter, self.view))
    }

    /// The most suitable first, wherever they are. Among equals the dice decide, after nearness to a scene if the part
    /// has no `in`.
    fn search(&self, part: PartIndex, kind: KindId, dice: Dice) -> Result<Vec<ThingId>, String> {
        let (view, rule, cast) = (self.view, &self.plot.parts[part], self.names());
        let (world, scene) = (view.cx().world, self.transition.scene.as_ref().zip(self.site()));
        let nowhere = || format!("the `in` of `{}` comes to `none`", rule.name);
        let area = rule.area.as_ref().map(|area| cast.area(area, view).ok_or_else(nowhere)).transpose()?;
        let area = area.or(if let Bounds::Land(land) = view.bounds() { Some(land) } else { None });
        let approaches = LazyCell::new(|| scene.map(|(_, site)| world.atlas.approaches_to(site.home())));
        let road_times = LazyCell::new(|| approaches.iter().flatten().copied().collect::<BTreeMap<_, _>>());
        // The roads alone rule out most of a large world, with no route to work out.
        let is_in_reach = |thing, settlement| {
            scene.filter(|_| view.is_actor(thing)).is_none_or(|(scene, site)| {
                (settlement == site.home() || road_times.get(&settlement).is_some_and(|&time| time <= scene.within))
                    && Journey::of(view, thing, site).is_some_and(|way| way.allowed <= scene.within)
            })
        };
        let alike = |settlements: BTreeSet<_>| settlements.into_iter().map(|id| (id, Duration::ZERO)).collect();
        let settlements: Vec<(SettlementId, Duration)> = match (area, view.bounds()) {
            (Some(area), _) => alike(world.atlas.roots_within(area).into_iter().map(ThingId::home).collect()),
            (None, Bounds::Settlement(here)) => vec![(here, Duration::ZERO)],
            _ if scene.is_some() => approaches.clone().unwrap_or_default(),
            _ => alike((0..world.atlas.settlements().len()).map(SettlementId::at).collect()),
        };
        let (kinds, mut chosen, mut too_far) = (&world.rules.kind(kind).family, Vec::new(), 0);
        // Where all are equally suitable, those further off need not be looked at until the nearer have run out.
        for rivals in settlements.chunk_by(|a, b| rule.suitability.is_some() || a.1 == b.1) {
            let mut ranked = Vec::new();
            for &(settlement, distance) in rivals {
                for thing in view.present_in(settlement, kinds) {
                    let value = |line: &Line<Expr>| line.rule.value(view, &cast.trying(part, thing).bindings(line)[0]);
                    let suitability = rule.suitability.as_ref().map_or(1.0, value);
                    let fits = suitability > 0.0
                        && area.is_none_or(|area| view.has(area, thing))
                        && !world.rules.kind(view.kind_of(thing)).player
                        && self.unmet_filter(part, thing).is_none();
                    ranked.extend(
                        fits.then(|| (suitability, (distance, world.atlas.dice(thing, dice.0).0), thing, settlement)),
                    );
                }
            }
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            let in_reach = ranked.into_iter().filter(|&(.., thing, settlement)| {
                let is_free = !self.is_taken(part, thing) && !self.is_held(part, thing);
                let is_in_reach = is_free && is_in_reach(thing, settlement);
                too_far += usize::from(is_free && !is_in_reach);
                is_in_reach && self.objection(part, thing).is_none()
            });
            chosen.extend(in_reach.map(|(.., thing, _)| thing).take(rule.most - chosen.len()));
            if chosen.len() == rule.most {
                break;
            }
        }
        if chosen.len() >= rule.least {
            return Ok(chosen);
        }
        let far = if too_far > 0 { format!("; {too_far} more could not be there in time") } else { String::new() };
        Err(format!("`{}` needs {}, and {} could be found{far}", rule.name, rule.least, chosen.len()))
    }
}
