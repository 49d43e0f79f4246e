//! Whether a role has a place free, which slot that comes with, and where its line stands.

use loci_rules::expr::{Comparison, Slot};
use loci_rules::facts::Things;
use loci_rules::forecast::forecast_against;
use loci_rules::{
    Bindings, Candidates, Duration, Facts, Geography, Reserve, Role, RoleId, Selector, Short, ThingId, Time,
};

use super::Truth;
use crate::state::Post;

/// A place that the truth's actor could take.
pub struct Vacancy {
    pub slot: Option<(ThingId, u32)>,
}

pub fn vacancy(truth: &Truth, id: RoleId, site: ThingId) -> Option<Vacancy> {
    let instance = truth.state.specialists.instances.get(&Post::of(truth.rules(), id, site));
    instance.filter(|instance| instance.open).and_then(|_| vacancy_once_open(truth, id, site))
}

pub fn vacancy_once_open(truth: &Truth, id: RoleId, site: ThingId) -> Option<Vacancy> {
    let (role, with) = (truth.rules().role(id), Bindings::new(truth.actor, site));
    let mut horizon = Time::NEVER;
    if !has_room(truth, truth, id, site, &mut horizon) {
        return None;
    }
    let Some(selector) = &role.slot else { return Some(Vacancy { slot: None }) };
    let candidates = candidates(truth, selector, &with);
    // Each starts looking somewhere else, and differently each day, so that a room fills evenly and the search is short.
    let dice = truth.world.atlas.dice(truth.actor, truth.seed).with((truth.clock().0 / Duration::DAY.0) as u64);
    let (later, first) = candidates.split_at(dice.below(candidates.len() as u64) as usize);
    first.iter().chain(later).find_map(|&thing| {
        let capacity =
            truth.rules().kind(truth.kind_of(thing)).slots.unwrap_or(if thing == site { u64::MAX } else { 1 });
        let number = truth.state.specialists.first_free(thing);
        let is_free = u64::from(number) < capacity
            && (capacity == u64::MAX || truth.reserved(thing, Reserve::Slot) < capacity)
            && truth.reserved(thing, Reserve::Whole) == 0;
        (is_free && fits(truth, selector, &with, thing)).then_some(Vacancy { slot: Some((thing, number)) })
    })
}

/// By the role's `places` alone, as read from `facts`. It lowers `horizon` to when drift may change that.
pub fn has_room(truth: &Truth, facts: &impl Facts, role: RoleId, site: ThingId, horizon: &mut Time) -> bool {
    truth.rules().role(role).places.as_ref().is_none_or(|places| {
        let needed = (truth.state.specialists.count(role, site) + 1) as f64;
        Comparison::AtMost.apply(needed, forecast_against(places, needed, facts, &Bindings::new(site, site), horizon))
    })
}

/// The things that a role's members stand on, nearest to the site first.
pub fn line(truth: &Truth, role: &Role, site: ThingId) -> Things {
    let (Some(selector), with) = (&role.line, Bindings::new(site, site)) else { return Things::new() };
    let mut spots = candidates(truth, selector, &with);
    spots.retain(|&mut spot| fits(truth, selector, &with, spot));
    spots.sort_by_cached_key(|&spot| truth.distance(spot, site).to_bits());
    spots
}

/// One of a kind must be in the site, or in the room with it.
fn candidates(truth: &Truth, selector: &Selector, with: &Bindings) -> Things {
    let (atlas, site) = (&truth.world.atlas, with[Slot::FOCUS]);
    let Some(site_at) = truth.state.things.location(site) else { return Things::new() };
    match &selector.candidates {
        Candidates::OfKind(kind) => {
            let (kinds, area) =
                (&truth.rules().kind(*kind).family, if atlas.is_area(site) { site } else { atlas.area_at(site_at) });
            truth.fixtures_in(area, kinds).unwrap_or_else(|| {
                let mut things = truth.things_of(kinds);
                things.retain(|&mut thing| truth.location(thing).is_some_and(|at| atlas.area_contains(area, at)));
                things
            })
        }
        Candidates::Exactly(expr) => {
            expr.thing(truth, with).some().into_iter().filter(|&thing| truth.state_here(thing).is_some()).short()
        }
    }
}

fn fits(truth: &Truth, selector: &Selector, with: &Bindings, thing: ThingId) -> bool {
    selector.filter.as_ref().is_none_or(|filter| filter.holds(truth, &with.and(selector.slot, thing)))
}
