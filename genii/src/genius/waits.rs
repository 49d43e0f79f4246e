//! The `wait` steps. Every wait has an end.

use loci_rules::{Bindings, Condition, DurationRange, Facts, Geography, Location, Reach, ThingId, Time};

use super::Desk;
use super::goals::Goals;
use super::stack::{Frame, Next};

pub(super) fn step_on(frame: &mut Frame) -> Next {
    (frame.step, frame.wait_ends) = (frame.step + 1, None);
    Next::Again
}

/// `None` when the time is up.
pub(super) fn wait(
    desk: &mut Desk,
    goals: &mut Goals,
    frame: &mut Frame,
    span: DurationRange,
    until: Option<&Condition>,
) -> Option<Next> {
    if let Some(condition) = until {
        let (mark, with) = (desk.beliefs.mark(), Bindings::with_cast(desk.actor(), &frame.cast));
        let mut horizon = Time::NEVER;
        if condition.forecast(&desk.beliefs, &with, &mut horizon) {
            return Some(step_on(frame));
        }
        goals.review_by(horizon);
        goals.watch(desk, mark, None);
        if frame.wait_ends.is_none() && go_where_it_shows(desk, goals, frame, condition, &with) {
            return Some(Next::Follow);
        }
    }
    let ends = *frame
        .wait_ends
        .get_or_insert_with(|| desk.now() + span.roll(desk.dice(frame.instance, frame.round).with(frame.step.into())));
    (desk.now() < ends).then(|| {
        goals.review_by(ends);
        Next::Wait
    })
}

/// Plans a walk to the thing that a wait is about, if that is at the site but could not be seen from here.
/// It goes by the map at both levels of detail, so that both wait in the same place.
fn go_where_it_shows(desk: &mut Desk, goals: &Goals, frame: &Frame, condition: &Condition, with: &Bindings) -> bool {
    let (beliefs, view) = (desk.beliefs, desk.beliefs.view);
    let (atlas, layout) = (&view.world.atlas, view.world.atlas.layout(view.here.settlement));
    let site = frame.cast[0].some().filter(|&site| atlas.is_area(site)).unwrap_or(atlas.area_at(view.here));
    let hidden_away = |&thing: &ThingId| {
        let shows = |at: Location| {
            atlas.area_at(at) == atlas.area_at(view.here)
                && layout.sees(view.here.spot, at.spot, view.kind.sight_tiles, |_| true)
        };
        !atlas.is_area(thing)
            && !atlas.is_actor(thing)
            && beliefs.location(thing).is_some_and(|at| atlas.area_contains(site, at) && !shows(at))
    };
    let Some(thing) = condition
        .expr
        .levers(&beliefs, with)
        .iter()
        .map(|lever| lever.thing())
        .find(|&thing| thing != view.actor)
        .filter(hidden_away)
    else {
        return false;
    };
    let mut planner = desk.planner(goals.persona, frame.instance, frame.round);
    let mut start = planner.start();
    start.step = frame.step;
    let Some(&there) = planner.reach(start, thing, Reach::BESIDE).iter().find(|there| !there.open) else {
        return false;
    };
    desk.arena.extract(&there, desk.plan);
    !desk.plan.is_empty()
}
