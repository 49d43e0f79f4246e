//! Whether an interaction can happen, and what it would change. Planning asks beliefs and doing asks the truth,
//! through this same code. Only the walk to the target is left to them.

pub mod ledger;
pub mod reason;

use crate::model::expr::Slot;
use crate::model::facts::NESTING_MAX;
use crate::{
    Addition, Bindings, Candidates, Change, Changes, Condition, Facts, Interaction, InteractionId, Luck, Need,
    Obstacle, Place, Reserve, Rulebook, ThingId,
};

pub use crate::model::implied::check_changes;

/// The innermost holder that an actor cannot walk out of, with what would open it.
#[inline]
pub fn shut_in(facts: &impl Facts, actor: ThingId) -> Option<(ThingId, &Condition)> {
    let holder_of = |&thing: &ThingId| if let Place::In(holder) = facts.place(thing) { Some(holder) } else { None };
    std::iter::successors(holder_of(&actor), holder_of).take(NESTING_MAX).find_map(|holder| {
        let open = facts.rules().kind(facts.kind_of(holder)).accessible.as_ref()?;
        (!open.holds(facts, &Bindings::new(actor, holder))).then_some((holder, open))
    })
}

#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub id: InteractionId,
    pub interaction: &'a Interaction,
    pub with: Bindings,
    rules: &'a Rulebook,
    /// What the target's kind adds; `None` if it does not suffer the interaction.
    additions: Option<&'a [Addition]>,
}

impl<'a> Attempt<'a> {
    /// The target must be bound.
    #[inline]
    pub fn new(rules: &'a Rulebook, facts: &impl Facts, id: InteractionId, with: Bindings) -> Self {
        let additions = rules.kind(facts.kind_of(with[Slot::FOCUS])).suffering(id);
        Self { id, interaction: rules.interaction(id), with, rules, additions }
    }

    #[inline]
    pub fn target(&self) -> ThingId {
        self.with[Slot::FOCUS]
    }

    /// The target and the further participants.
    #[inline]
    pub fn cast(&self) -> &[ThingId] {
        self.with.cast(self.interaction.with.len())
    }

    #[inline]
    pub fn conditions(&self) -> impl Iterator<Item = &'a Condition> + use<'a> {
        let added = self.additions.unwrap_or_default().iter().filter_map(|addition| addition.when.as_ref());
        self.interaction.stated.iter().chain(added)
    }

    /// What the effects would change, whether or not the conditions hold. Nothing that is left to chance is among that.
    #[inline]
    pub fn resolve(&self, facts: &impl Facts, changes: &mut Changes) -> Result<(), Obstacle> {
        self.resolve_with(facts, &mut Luck::Unknown, changes)
    }

    pub fn resolve_with(&self, facts: &impl Facts, luck: &mut Luck, changes: &mut Changes) -> Result<(), Obstacle> {
        changes.clear();
        let (mut effects, mut additions) = (&self.interaction.then, self.additions.unwrap_or_default().iter());
        loop {
            for effect in effects {
                effect.resolve(facts, &self.with, luck, changes)?;
            }
            let Some(addition) = additions.next() else { return Ok(()) };
            effects = &addition.then;
        }
    }

    /// Checks every stated and implied condition, and leaves the changes in `changes`.
    pub fn check(&self, facts: &impl Facts, changes: &mut Changes) -> Result<(), Obstacle> {
        let actor = self.with[Slot::ACTOR];
        if !self.rules.kind(facts.kind_of(actor)).performs(self.id) {
            return Err(Obstacle::CannotPerform);
        }
        if self.additions.is_none() {
            return Err(Obstacle::CannotSuffer(self.target()));
        }
        for &thing in self.cast().iter().filter(|&&thing| thing != actor) {
            self.check_access(facts, thing)?;
        }
        for selector in &self.interaction.with {
            if let (Candidates::OfKind(kind), Some(thing)) = (&selector.candidates, self.with[selector.slot].some())
                && !self.rules.is_a(facts.kind_of(thing), *kind)
            {
                return Err(Obstacle::NoLonger(thing, *kind));
            }
        }
        if let Some(position) = self.conditions().position(|condition| !condition.holds(facts, &self.with)) {
            return Err(Obstacle::Unmet(position as u8));
        }
        self.resolve(facts, changes)?;
        if !self.interaction.handles {
            return Ok(());
        }
        // Nobody's claim keeps an actor from growing up or dying.
        for change in changes.iter() {
            if let Change::Become { thing, .. } = *change
                && thing != actor
                && facts.reserved(thing, Reserve::Whole) > 0
            {
                return Err(Obstacle::Claimed(thing));
            }
        }
        check_changes(facts, changes)
    }

    fn check_access(&self, facts: &impl Facts, thing: ThingId) -> Result<(), Obstacle> {
        let actor = self.with[Slot::ACTOR];
        let kind_of = |thing| self.rules.kind(facts.kind_of(thing));
        if kind_of(thing).slots.is_some_and(|slots| facts.reserved(thing, Reserve::Slot) >= slots) {
            return Err(Obstacle::Claimed(thing));
        }
        let (mut inner, mut shut) = (thing, None);
        for _ in 0..NESTING_MAX + 1 {
            let holder = match facts.place(inner) {
                Place::Gone if inner == thing => return Err(Obstacle::Gone(thing)),
                Place::Unknown | Place::Gone => break,
                Place::In(holder) if holder != actor => holder,
                Place::At(_) | Place::In(_) => return shut.map_or(Ok(()), |holder| Err(Obstacle::Shut(holder))),
            };
            if !self.interaction.from_others && facts.is_actor(holder) {
                return Err(Obstacle::HeldByAnother(thing));
            }
            if kind_of(holder).accessible.as_ref().is_some_and(|open| !open.holds(facts, &Bindings::new(actor, holder)))
            {
                shut = Some(holder);
            }
            inner = holder;
        }
        Err(Obstacle::Missing(thing))
    }

    /// What others must leave alone until these changes have been made.
    #[inline]
    pub fn reserves(&self, facts: &impl Facts, changes: &[Change], mut reserve: impl FnMut(ThingId, Reserve, u64)) {
        let mut reserve = |thing, what, amount| {
            if !Change::births(changes).any(|birth| birth.thing == thing) {
                reserve(thing, what, amount);
            }
        };
        let kind_of = |thing| self.rules.kind(facts.kind_of(thing));
        // It claims room even where that is endless, which tells other carriers how much is on its way.
        let is_delivery = matches!(*changes, [Change::Goods { from, .. }] if from == self.with[Slot::ACTOR]);
        for need in &Need::of(changes) {
            if need.taken > 0 {
                reserve(need.holder, Reserve::Goods(need.good), need.taken);
            }
            if need.room() > 0 && (is_delivery || kind_of(need.holder).is_limited(need.good)) {
                reserve(need.holder, Reserve::Room(need.good), need.room());
            }
        }
        let whole = |change: &Change| match *change {
            Change::Move { thing, .. } | Change::Remove { thing } | Change::Become { thing, .. } => Some(thing),
            _ => None,
        };
        for (position, change) in changes.iter().enumerate() {
            let is_new = |&thing: &ThingId| changes[..position].iter().all(|earlier| whole(earlier) != Some(thing));
            whole(change).filter(is_new).into_iter().for_each(|thing| reserve(thing, Reserve::Whole, 1));
        }
        for &seat in self.cast().iter().filter(|&&thing| kind_of(thing).slots.is_some()) {
            reserve(seat, Reserve::Slot, 1);
        }
    }
}
