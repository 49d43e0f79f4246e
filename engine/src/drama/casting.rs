//! Finding who is to play a transition's parts: all of them or none. Nothing here changes the world.

use std::collections::BTreeSet;

use loci_rules::plot::{Part, PartIndex, Plot, Transition};
use loci_rules::{Candidates, Dice, Duration, Facts, Geography, KindId, Location, SettlementId, ThingId};

use super::view::{Cast, View};
use super::{Casting, Cue, Member};
use crate::Engine;

/// How many settlements are searched for one part.
const SETTLEMENTS_SEARCHED_MAX: usize = 32;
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
    pub fn of(view: &View, actor: ThingId, site: ThingId) -> Option<Self> {
        let (engine, atlas) = (view.engine, &view.engine.world.atlas);
        if view.has(site, actor) {
            return Some(Self { least: Duration::ZERO, allowed: Duration::ZERO });
        }
        let (from, on_the_road) = match engine.traveller_with(actor) {
            Some(traveller) => (traveller.to, traveller.stamp.arrives - view.now),
            None => (view.location(actor)?, Duration::ZERO),
        };
        let middle = Location { settlement: site.home(), spot: atlas.native(site).spot };
        let length = if atlas.area_contains(site, from) { 0 } else { atlas.length(from, middle)? } as f64;
        // A length counts a path's millisecond like a thousandth of a tile, and only the tiles go by at the actor's speed.
        let speed = engine.world.rules.kind(view.kind_of(actor)).tiles_a_second;
        let paths = (speed != 1.0).then(|| atlas.time_on_paths(from, middle)).flatten().unwrap_or_default();
        let paths = length.min(paths.0 as f64);
        let at = |speed: f64| paths + (length - paths) / speed;
        Some(Self {
            least: on_the_road + Duration(at(speed.max(1.0)) as i64),
            allowed: on_the_road + Duration((1.1 * at(speed.min(1.0))) as i64) + SETTING_OUT,
        })
    }
}

/// A plot's cast as it would be with one transition's parts filled.
pub struct Audition<'a> {
    view: View<'a>,
    plot: &'a Plot,
    transition: &'a Transition,
    pub parts: Vec<Casting>,
    pub fresh: Vec<PartIndex>,
    /// The actors that play a part already, in this plot or another.
    taken: BTreeSet<ThingId>,
}

impl<'a> Audition<'a> {
    pub fn new(engine: &'a Engine, plot: usize, transition: usize) -> Self {
        let playing = engine.plots.iter().flat_map(|progress| progress.engaged()).filter(|(_, member)| member.acts);
        let rule = &engine.world.rules.repertoire.plots[plot];
        Self {
            view: View::new(engine, engine.now),
            plot: rule,
            transition: &rule.transitions[transition],
            parts: engine.plots[plot].parts.clone(),
            fresh: Vec::new(),
            taken: playing.map(|(_, member)| member.thing).collect(),
        }
    }

    /// Whether an event is for this transition: its things fit their parts, and then the condition holds.
    pub fn answers(&mut self, cue: &Cue) -> bool {
        for &(part, value) in self.transition.on.iter().flat_map(|signal| &signal.bind) {
            let Some(thing) = cue.value(value) else { return false };
            if self.parts[part].is_engaged {
                if self.parts[part].members.iter().any(|member| member.thing == thing) {
                    continue;
                }
                return false;
            }
            let rule = &self.plot.parts[part];
            let area = rule.area.as_ref().map(|area| self.view.area(area, Cast::of(&self.parts)));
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
        self.transition.when.as_ref().is_none_or(|when| self.view.holds(when, Cast::of(&self.parts)))
    }

    /// The error says why some part cannot be filled.
    pub fn fill(&mut self, dice: Dice) -> Result<(), String> {
        for &part in &self.transition.cast {
            let rule = &self.plot.parts[part];
            let things = match rule.who.rule {
                _ if self.parts[part].is_engaged => continue,
                Candidates::OfKind(kind) => self.search(part, kind, dice)?,
                Candidates::Exactly(_) => {
                    let thing = self.named(rule).ok_or_else(|| format!("`{}` comes to `none`", rule.name))?;
                    if let Some(objection) = self.objection(part, thing) {
                        return Err(format!(
                            "{} ({}) {objection}",
                            self.view.engine.world.atlas.name(thing),
                            rule.name
                        ));
                    }
                    vec![thing]
                }
            };
            self.engage(part, things);
        }
        Ok(())
    }

    /// Where the scene is, as far as the parts that are filled can tell.
    pub fn site(&self) -> Option<ThingId> {
        self.view.area(&self.transition.scene.as_ref()?.at, Cast::of(&self.parts))
    }

    fn named(&self, rule: &Part) -> Option<ThingId> {
        let Candidates::Exactly(expr) = &rule.who.rule else { return None };
        expr.thing(&self.view, &Cast::of(&self.parts).bindings(&rule.who)[0]).some()
    }

    fn engage(&mut self, part: PartIndex, things: Vec<ThingId>) {
        let members: Vec<_> = things.into_iter().map(|thing| Member::new(thing, self.view.is_actor(thing))).collect();
        self.taken.extend(members.iter().filter(|member| member.acts).map(|member| member.thing));
        self.parts[part] = Casting { members, is_engaged: true, stays_until: None };
        self.fresh.push(part);
    }

    /// What keeps a thing from playing a part.
    fn objection(&self, part: PartIndex, thing: ThingId) -> Option<String> {
        let (engine, filter) = (self.view.engine, self.plot.parts[part].filter.as_ref());
        let unmet = || filter.filter(|filter| !self.view.holds(filter, Cast::of(&self.parts).trying(part, thing)));
        Some(match engine.state(thing) {
            None if !engine.is_folded(thing) => "has been removed".into(),
            Some(state) if engine.world.atlas.is_actor(thing) && !engine.is_actor(thing) => {
                format!("has become a {}", engine.world.rules.kind(state.kind).name)
            }
            _ if self.taken.contains(&thing) => "plays another part".into(),
            _ if engine.actor(thing).is_some_and(|actor| actor.is_suspended()) => "is held by the host".into(),
            _ => format!("does not meet `{}`", unmet()?.rule.text),
        })
    }

    /// Settlement by settlement until there are enough, and in each the most suitable first. The dice decide among equals.
    fn search(&self, part: PartIndex, kind: KindId, dice: Dice) -> Result<Vec<ThingId>, String> {
        let (view, rule, cast) = (&self.view, &self.plot.parts[part], Cast::of(&self.parts));
        let (world, site) = (&*view.engine.world, self.site());
        let nowhere = || format!("the `in` of `{}` comes to `none`", rule.name);
        let area = rule.area.as_ref().map(|area| view.area(area, cast).ok_or_else(nowhere)).transpose()?;
        let is_in_reach = |thing| {
            let scene = self.transition.scene.as_ref().zip(site).filter(|_| view.is_actor(thing));
            scene.is_none_or(|(scene, site)| {
                Journey::of(view, thing, site).is_some_and(|way| way.allowed <= scene.within)
            })
        };
        let (kinds, mut chosen, mut too_far) = (&world.rules.kind(kind).family, Vec::new(), 0);
        for settlement in self.settlements(kinds, area, site) {
            let mut ranked = Vec::new();
            for thing in view.engine.shards[settlement.index()].present.things.of_kinds(world, kinds) {
                let suitability = rule
                    .suitability
                    .as_ref()
                    .map_or(1.0, |line| line.rule.value(view, &cast.trying(part, thing).bindings(line)[0]));
                let fits = suitability > 0.0
                    && area.is_none_or(|area| view.has(area, thing))
                    && !world.rules.kind(view.kind_of(thing)).player
                    && self.objection(part, thing).is_none();
                ranked.extend(fits.then(|| (suitability, world.atlas.dice(thing, dice.0).0, thing)));
            }
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            let in_reach = ranked.into_iter().map(|(.., thing)| thing).filter(|&thing| {
                let is_in_reach = is_in_reach(thing);
                too_far += usize::from(!is_in_reach);
                is_in_reach
            });
            chosen.extend(in_reach.take(rule.most - chosen.len()));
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

    /// Those of an area, or else those nearest to the scene, or else the world's first.
    fn settlements(&self, kinds: &[KindId], area: Option<ThingId>, site: Option<ThingId>) -> Vec<SettlementId> {
        let atlas = &self.view.engine.world.atlas;
        let began_with = |&id: &SettlementId| kinds.iter().any(|&kind| !atlas.design(id).of_kind(kind).is_empty());
        let mut all: Vec<SettlementId> = match (area, site) {
            (Some(area), _) => atlas.roots_within(area).into_iter().map(ThingId::home).collect(),
            (None, Some(site)) => {
                [vec![site.home()], atlas.nearest_with(site.home(), kinds, SETTLEMENTS_SEARCHED_MAX - 1)].concat()
            }
            (None, None) => (0..atlas.settlements().len()).map(SettlementId::at).collect(),
        };
        let mut seen = BTreeSet::new();
        if all.len() > SETTLEMENTS_SEARCHED_MAX {
            all = all.into_iter().filter(began_with).take(SETTLEMENTS_SEARCHED_MAX).collect();
        }
        all.retain(|&id| seen.insert(id));
        all
    }
}
