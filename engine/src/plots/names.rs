//! What the names of an instance's parts and values stand for.

use loci_rules::expr::Slot;
use loci_rules::plot::{Line, PartIndex};
use loci_rules::{Bindings, Condition, Dice, Effect, Expr, Geography, ThingId};
use smallvec::{SmallVec, smallvec};

use super::stage::PlotView;
use super::state::{PartState, PlotState};

#[derive(Clone, Copy)]
pub struct PartNames<'a> {
    parts: &'a [PartState],
    values: &'a [f64],
    candidate: Option<(PartIndex, ThingId)>,
}

impl<'a> PartNames<'a> {
    pub fn new(parts: &'a [PartState], values: &'a [f64]) -> Self {
        Self { parts, values, candidate: None }
    }

    pub fn of(progress: &'a PlotState) -> Self {
        Self::new(&progress.parts, &progress.values)
    }

    pub fn trying(self, part: PartIndex, candidate: ThingId) -> Self {
        Self { candidate: Some((part, candidate)), ..self }
    }

    /// One for each member of a part that has several, and never none. A part that has not been cast is `none`.
    pub fn bindings<T>(self, line: &Line<T>) -> SmallVec<[Bindings; 1]> {
        let mut all: SmallVec<[Bindings; 1]> = smallvec![line.with_values(self.values)];
        for &(slot, part) in &line.parts {
            let members = &self.parts[part].members;
            match self.candidate.filter(|&(tried, _)| tried == part) {
                Some((_, candidate)) => all.iter_mut().for_each(|with| with[slot] = candidate),
                None if members.is_empty() => {}
                None => all = all.iter().flat_map(|with| members.iter().map(|one| with.and(slot, one.thing))).collect(),
            }
        }
        all
    }

    /// An effect that names a part with several members is one effect for each of them.
    /// Their luck follows from their participants. A plot has no actor, so the firing's `dice` take its place.
    pub fn effects(self, lines: &[Line<Vec<Effect>>], dice: Dice) -> Vec<(&Effect, Bindings)> {
        let mut effects = Vec::new();
        for line in lines {
            effects.extend(
                self.bindings(line)
                    .into_iter()
                    .map(|with| with.and_number(Slot::ACTOR, dice.fraction()))
                    .flat_map(|with| line.rule.iter().map(move |it| (it, with))),
            );
        }
        effects
    }

    /// It must hold of each member of a part that has several.
    pub fn holds(self, line: &Line<Condition>, view: &impl PlotView) -> bool {
        self.bindings(line).iter().all(|with| line.rule.holds(view, with))
    }

    pub fn thing(self, line: &Line<Expr>, view: &impl PlotView) -> Option<ThingId> {
        line.rule.thing(view, &self.bindings(line)[0]).some()
    }

    /// An area, or for a thing, the smallest one that it is in.
    pub fn area(self, line: &Line<Expr>, view: &impl PlotView) -> Option<ThingId> {
        let (atlas, thing) = (&view.cx().world.atlas, self.thing(line, view)?);
        if atlas.is_area(thing) { Some(thing) } else { view.location(thing).map(|at| atlas.area_at(at)) }
    }
}
