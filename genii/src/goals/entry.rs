//! One goal of an actor's, and how things stand with it. These are a tenth of a villager, so they are packed.

use bitfield_struct::bitfield;
use loci_rules::{GoalId, RoleId, Time};

/// Stands for any number of watches.
pub const ANY_WATCHES: u8 = 31;

/// Which genius holds a goal: the basic one, or that of a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin(u16);

impl Origin {
    pub const OWN: Self = Self(u16::MAX);
    /// The basic genius, but only while it is posted.
    pub const POSTED: Self = Self(u16::MAX - 1);

    #[inline]
    pub fn of(role: RoleId) -> Self {
        Self(role.0)
    }

    #[inline]
    pub fn role(self) -> Option<RoleId> {
        (self.0 < Self::POSTED.0).then_some(RoleId(self.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub goal: GoalId,
    pub origin: Origin,
    pub state: GoalState,
    /// When its conditions are next evaluated.
    pub due: Time,
    /// A filter of the keys that they read of the actor itself. What they read of others is watched.
    pub own_reads: u64,
}

impl Entry {
    pub fn new(goal: GoalId, origin: Origin) -> Self {
        let state = GoalState::new().with_may_watch(true).with_watches(ANY_WATCHES);
        Self { goal, origin, state, due: Time(0), own_reads: 0 }
    }
}

#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct GoalState {
    /// Which opening of its `during` it is active in, modulo 256.
    pub opening: u8,
    /// How often its work has been cut short since it last made headway.
    pub upsets: u8,
    pub active: bool,
    /// A `do` goal has been done, or any goal dropped, since it became active.
    pub fulfilled: bool,
    /// It has no way forward, and does not compete until that may have changed.
    pub blocked: bool,
    /// A specialist is seeing to it.
    pub passed: bool,
    /// It has become active or unblocked since the goals were last weighed.
    pub fresh: bool,
    /// It has got somewhere since it became active.
    pub progressed: bool,
    pub posted: bool,
    /// Its trigger held when last looked at. Or it has none, and its `when` held for an instant and counts until it is seen to.
    pub tripped: bool,
    /// It would be active but for a more urgent goal that it conflicts with.
    pub overruled: bool,
    /// It is looked at in every thought, since it rests on something that changes unannounced.
    pub restless: bool,
    /// False once its goal is known not to be `watchful`.
    pub may_watch: bool,
    /// How many facts its conditions watch, or [`ANY_WATCHES`].
    #[bits(5)]
    pub watches: u8,
}

impl GoalState {
    /// Without what starts afresh each time that a goal becomes active. A dismissed role is held until the actor has left it.
    pub fn lapsed(self) -> Self {
        let stopped = self.with_active(false).with_opening(0).with_fulfilled(false);
        stopped.with_blocked(false).with_fresh(false).with_progressed(false)
    }

    /// No longer blocked, and so to be weighed if it was.
    #[inline]
    pub fn unblocked(self) -> Self {
        self.with_fresh(self.fresh() || self.blocked()).with_blocked(false)
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        self.active() && !self.fulfilled()
    }

    #[inline]
    pub fn competes(self) -> bool {
        self.is_wanted() && !self.blocked() && !self.passed()
    }
}
