//! A plan: timed operations that either level of detail can carry out.

use loci_lod::{Atlas, Passage};
use loci_rules::expr::Cast;
use loci_rules::{Dice, Duration, Fact, Interaction, InteractionId, Location, SettlementId, Spot, ThingId};

/// An activity's position before its first step: on the way to its site.
pub const GOING_TO_SITE: u16 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// The actor has come here to see what there is.
    Around,
    /// A `look` step.
    About,
    /// The actor has come to see whether an old belief still holds.
    At(Fact),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Act {
    /// Along the tiles that lead `toward` a spot, as far as `stop`.
    Walk {
        toward: Spot,
        stop: Spot,
    },
    Cross {
        passage: Passage,
        to: Location,
    },
    Do {
        interaction: InteractionId,
        cast: Cast,
    },
    Look(Look),
}

// The derived one copies a cast item by item.
impl Clone for Act {
    #[inline]
    fn clone(&self) -> Self {
        match *self {
            Self::Walk { toward, stop } => Self::Walk { toward, stop },
            Self::Cross { passage, to } => Self::Cross { passage, to },
            Self::Do { interaction, ref cast } => Self::Do { interaction, cast: Cast::from_slice(cast) },
            Self::Look(look) => Self::Look(look),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Op {
    pub act: Act,
    pub takes: Duration,
    /// The step that it is for, counted from 1.
    pub step: u16,
    /// The step is done when this is.
    pub completes: bool,
}

/// An operation or a run of moves, as far as that bears on weighing a plan.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// `None` for moving.
    pub act: Option<&'a Act>,
    pub takes: Duration,
}

impl Op {
    #[inline]
    pub fn piece(&self) -> Piece<'_> {
        Piece { act: (!self.is_move()).then_some(&self.act), takes: self.takes }
    }

    /// For an interaction, its target and further participants.
    #[inline]
    pub fn cast(&self) -> &[ThingId] {
        if let Act::Do { cast, .. } = &self.act { cast } else { &[] }
    }

    /// Where a move ends.
    #[inline]
    pub fn end(&self, settlement: SettlementId) -> Option<Location> {
        match self.act {
            Act::Walk { stop, .. } => Some(Location { settlement, spot: stop }),
            Act::Cross { to, .. } => Some(to),
            Act::Do { .. } | Act::Look(_) => None,
        }
    }

    #[inline]
    pub fn is_move(&self) -> bool {
        matches!(self.act, Act::Walk { .. } | Act::Cross { .. })
    }

    /// Whether it is a road to another settlement.
    #[inline]
    pub fn leaves_settlement(&self) -> bool {
        matches!(self.act, Act::Cross { passage: Passage::Road(_), .. })
    }
}

/// How long a walk of this many thousandths of a tile takes.
#[inline]
pub fn walking_time(length: u32, tiles_a_second: f64) -> Duration {
    Duration((f64::from(length) / tiles_a_second + 0.5) as i64)
}

/// The dice of one round of one activity instance.
#[inline]
pub(crate) fn round_dice(atlas: &Atlas, (actor, seed): (ThingId, u64), instance: u32, round: u32) -> Dice {
    atlas.dice(actor, seed).with(u64::from(instance) << 32 | u64::from(round))
}

/// The dice of one interaction with one target in a round.
#[inline]
pub(crate) fn attempt_dice(atlas: &Atlas, round: Dice, rule: &Interaction, target: ThingId) -> Dice {
    atlas.dice(target, round.0).with(rule.dice.0)
}
