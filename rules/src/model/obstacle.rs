//! What stands in the way of an interaction or an effect.

use super::compound::CHANGES_MAX;
use super::newborn::WithNewborn;
use super::state::LEDGER_MAX;
use crate::{Change, Facts, GoodId, KindId, Rulebook, SettlementId, ThingId, Void};

/// The first thing that stands in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The condition at this position of [`crate::Attempt::conditions`] is false.
    Unmet(u8),
    /// The holder must have this much, beyond what others have claimed.
    Lacks {
        holder: ThingId,
        good: GoodId,
        amount: u64,
    },
    /// The holder must have this much free room, beyond what others have claimed.
    NoRoom {
        holder: ThingId,
        good: GoodId,
        amount: u64,
    },
    /// A container that is not `accessible`.
    Shut(ThingId),
    HeldByAnother(ThingId),
    Claimed(ThingId),
    Missing(ThingId),
    Gone(ThingId),
    OutOfReach(ThingId),
    TooClose(ThingId),
    /// An area, or a thing that would end up inside itself.
    Immovable(ThingId),
    Essential(ThingId),
    /// It has become something else than the kind that it was chosen as.
    NoLonger(ThingId, KindId),
    /// Its settlement has made as much of the good as the ledger can count.
    LedgerFull(GoodId),
    /// Its settlement has as many spawned things as the world allows.
    SpawnLimit(KindId),
    /// What the effects do to a thing that they spawn cannot be done.
    Unfit(KindId),
    TooManyChanges,
    /// Sets within sets go through too many members that change nothing.
    TooManyInVain,
    CannotPerform,
    CannotSuffer(ThingId),
    NoValue(Void),
    /// If it is not negative, it is too large.
    BadAmount {
        good: GoodId,
        is_negative: bool,
    },
    /// An effect would reach over a border. Each thing, or `NONE` for the place of the deed, has its settlement, or
    /// that of `NONE` on a road.
    Apart([ThingId; 2], [SettlementId; 2]),
}

impl Obstacle {
    /// As it is told when none of what these changes spawn comes to be.
    pub fn without_newborn(self, facts: &dyn Facts, changes: &[Change]) -> Self {
        WithNewborn::of(facts, changes).without_their_names(self)
    }

    pub fn describe(self, rules: &Rulebook, name: &dyn Fn(ThingId) -> String) -> String {
        match self {
            Self::Unmet(_) => "its condition does not hold".into(),
            Self::Lacks { holder, good, amount } => {
                format!("{} does not have {amount} {} to spare", name(holder), rules.good(good))
            }
            Self::NoRoom { holder, good, amount } => {
                format!("{} has no room for {amount} {}", name(holder), rules.good(good))
            }
            Self::Shut(thing) => format!("{} is shut", name(thing)),
            Self::HeldByAnother(thing) => format!("somebody else holds {}", name(thing)),
            Self::Claimed(thing) => format!("somebody else has claimed {}", name(thing)),
            Self::Missing(thing) => format!("{} is not to be found", name(thing)),
            Self::Gone(thing) => format!("{} has been removed", name(thing)),
            Self::OutOfReach(thing) => format!("{} is out of reach", name(thing)),
            Self::TooClose(thing) => format!("{} is too close", name(thing)),
            Self::Essential(thing) => format!("{} is essential", name(thing)),
            Self::Immovable(thing) => format!("{} is an area, or would end up inside itself", name(thing)),
            Self::NoLonger(thing, kind) => format!("{} is no longer a {}", name(thing), rules.kind(kind).name),
            Self::LedgerFull(good) => format!(
                "the ledger can count no more {} made here: its limit is {LEDGER_MAX}, shared evenly among the settlements",
                rules.good(good)
            ),
            Self::SpawnLimit(kind) => format!(
                "it would spawn a {}, and the settlement has reached `world.spawn_limit`, which is {}",
                rules.kind(kind).name,
                rules.spawn_limit
            ),
            Self::Unfit(kind) => format!("its effects do not fit the new {}", rules.kind(kind).name),
            Self::TooManyChanges => format!("its effects come to more than {CHANGES_MAX} changes"),
            Self::TooManyInVain => {
                format!("its sets within sets come to more than {CHANGES_MAX} members that change nothing")
            }
            Self::CannotPerform => "the actor's kind does not perform it".into(),
            Self::CannotSuffer(thing) => format!("{} does not suffer it", name(thing)),
            Self::NoValue(void) => void.describe(rules, name),
            Self::BadAmount { good, is_negative } => {
                format!("the amount of {} is {}", rules.good(good), if is_negative { "negative" } else { "too large" })
            }
            Self::Apart(things, settlements) => {
                let [one, other] = [0, 1].map(|nth| {
                    let what = things[nth].some().map_or("this".into(), name);
                    match settlements[nth] {
                        road if road == ThingId::NONE.home() => format!("{what} is on a road"),
                        settlement => format!("{what} is in the settlement {}", name(ThingId::new(settlement, 0))),
                    }
                });
                format!("{one}, and {other}; only a prop can be changed across a border")
            }
        }
    }
}
