//! Specialists and their roles, after Brom and Vlčková, *IVE: Virtual Humans' AI Prototyping Toolkit*.
//!
//! A specialist belongs to a thing or an area, its *site*, and hands out roles there. All that a role tells its holder,
//! such as its seat or its place in line, is a prop. So it is read, watched, shown and saved like any other.

use crate::native::specialist::Prototype;
use crate::{Condition, Duration, Effect, Expr, GoalId, KindId, PropId, RoleId, Selector, SpecialistId, Window};

#[derive(Clone, Debug, Default)]
pub struct SpecialistRule {
    pub name: String,
    /// It counts as a kind, whose family is the kinds that have it.
    pub kind: KindId,
    /// Some kind has it.
    pub in_use: bool,
    pub during: Option<Window>,
    /// Over `site`.
    pub when: Option<Condition>,
    pub roles: Vec<RoleId>,
    pub native: Option<Prototype>,
    /// What its code is told of a member.
    pub inputs: Vec<Expr>,
    /// What its code can have done to a member, by name.
    pub orders: Vec<(String, Vec<Effect>)>,
    pub host: Option<String>,
}

/// Its expressions are over `actor` and `site`.
#[derive(Clone, Debug, Default)]
pub struct Role {
    pub name: String,
    pub specialist: SpecialistId,
    /// It counts as a kind, whose family is the kinds that can take it.
    pub kind: KindId,
    pub goals: Vec<GoalId>,
    /// The norms: who may take it, who is given it unasked, and when it is over.
    pub when: Option<Condition>,
    pub recruit: Option<Condition>,
    pub leave_when: Option<Condition>,
    /// Which of several recruits comes first.
    pub suitability: Option<Expr>,
    /// What a recruit's goals are multiplied by. For an actor that was passed, that is the priority of the passing goal.
    pub priority: Option<Expr>,
    pub places: Option<Expr>,
    pub slot: Option<Selector>,
    /// The things that the members stand on, in their order.
    pub line: Option<Selector>,
    /// It is left as soon as the actor turns to something else.
    pub fleeting: bool,
    /// It is for helping its site, who tells the holder how things stand.
    pub helps: bool,
    /// It goes on when its site sets out on a road, with those members who are at hand.
    pub travels: bool,
    /// How long the site waits at the start of a road for the others.
    pub patience: Duration,
    /// Which member takes the site's place when that is lost, and what is done to it first.
    pub succession: Option<Expr>,
    pub on_succession: Vec<Effect>,
    /// The roles at the same site that its goals pass a holder straight on to. A player is given them with it.
    pub entails: Vec<RoleId>,
    pub on_take: Vec<Effect>,
    pub on_leave: Vec<Effect>,
    pub tells: Tells,
    pub host: Option<String>,
}

/// The props that the specialist keeps for a role.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tells {
    /// On each member.
    pub at: PropId,
    pub slot: Option<PropId>,
    pub rank_and_spot: Option<[PropId; 2]>,
    /// On the site.
    pub count: PropId,
    pub first: PropId,
}

impl Tells {
    pub fn includes(&self, prop: PropId) -> bool {
        [self.at, self.count, self.first].contains(&prop)
            || self.slot == Some(prop)
            || self.rank_and_spot.is_some_and(|props| props.contains(&prop))
    }
}

impl Role {
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.on_take.iter().chain(&self.on_leave).chain(&self.on_succession)
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let filters = self.slot.iter().chain(&self.line).map(|selector| &selector.filter);
        let conditions = [&self.when, &self.recruit, &self.leave_when].into_iter().chain(filters).flatten();
        let effects = self.effects().flat_map(Effect::expressions);
        let numbers = [&self.suitability, &self.priority, &self.places, &self.succession].into_iter().flatten();
        conditions.map(|condition| &*condition.expr).chain(effects).chain(numbers)
    }
}
