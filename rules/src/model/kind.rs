//! Kinds: the props that a thing has, and the interactions that it performs and suffers.

use std::sync::Arc;

use super::habit::GoalUtility;
use super::state::STOCK_MAX;
use crate::{
    Condition, Dice, Drift, Duration, Effect, GoalId, GoodId, InteractionId, Key, KindId, PersonaId, PropId, RoleId,
    SpecialistId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ValueType {
    Truth,
    Number,
    Text,
    Thing,
}

impl ValueType {
    pub fn described(self) -> &'static str {
        match self {
            Self::Truth => "true or false",
            Self::Number => "a number",
            Self::Text => "a text",
            Self::Thing => "a thing",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Prop {
    pub name: String,
    pub value_type: ValueType,
    /// The interaction that it says an actor has learned.
    pub skill: Option<InteractionId>,
    /// Some rule in use reads it.
    pub is_read: bool,
    /// Whether any kind's version of it drifts, and whether any is hidden.
    pub may_drift: bool,
    pub may_hide: bool,
    /// Whether any is `toward` another thing.
    pub may_tie: bool,
}

/// A prop's first value.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    Fixed(f64),
    Between { least: f64, most: f64, whole: bool },
    Pick(Vec<f64>),
}

impl Start {
    /// Whether a roll could give this value.
    pub fn allows(&self, value: f64) -> bool {
        match self {
            Self::Fixed(fixed) => *fixed == value,
            Self::Between { least, most, .. } => (*least..=*most).contains(&value),
            Self::Pick(values) => values.contains(&value),
        }
    }

    #[inline]
    pub fn roll(&self, dice: Dice) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Between { least, most, whole: true } => {
                least + dice.below(((most - least) as u64).saturating_add(1)) as f64
            }
            Self::Between { least, most, whole: false } => least + (most - least) * dice.fraction(),
            Self::Pick(values) => values[dice.below(values.len() as u64) as usize],
        }
    }

    /// What somebody who has not seen the thing takes the value to be.
    pub fn typical(&self) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Between { least, most, .. } => least.midpoint(*most),
            Self::Pick(values) => values[0],
        }
    }
}

/// A prop as one kind has it.
#[derive(Clone, Debug)]
pub struct PropSpec {
    pub id: PropId,
    pub cell: usize,
    pub start: Start,
    pub dice: Dice,
    pub drift: Drift,
    pub hidden: bool,
    /// All in its settlement know it without looking.
    pub common: bool,
    /// It has a value only while its owner holds this role.
    pub role: Option<RoleId>,
    pub refers_to: Option<KindId>,
    /// It has a value toward each thing of this kind, and its own is that of those for which none is stored.
    pub toward: Option<KindId>,
}

impl PropSpec {
    /// What a new thing is expected to have.
    pub fn typical_first_value(&self) -> f64 {
        if self.role.is_some() && self.refers_to.is_none() { f64::NAN } else { self.start.typical() }
    }
}

/// A kind's addition to an interaction that it suffers.
#[derive(Clone, Debug)]
pub struct Addition {
    pub when: Option<Condition>,
    pub then: Vec<Effect>,
}

#[derive(Clone, Copy, Debug)]
pub struct Involvement {
    performs: bool,
    borrows: bool,
    /// The position in `suffers`, or past its end.
    suffers_at: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Kind {
    pub name: String,
    /// This kind and its descendants, sorted.
    pub family: Vec<KindId>,
    pub props: Vec<PropSpec>,
    /// For each `PropId`, its position in `props`, or past the end.
    pub prop_positions: Vec<u16>,
    pub cells: usize,
    /// Sorted.
    pub performs: Vec<InteractionId>,
    /// Those among them that it performs only while a role lends them.
    pub borrowed: Vec<InteractionId>,
    /// Sorted.
    pub suffers: Vec<(InteractionId, Vec<Addition>)>,
    /// The two lists by `InteractionId`, so that other interactions cost a plan nothing. See [`Kind::index_interactions`].
    pub involvements: Vec<Involvement>,
    pub holds: Vec<(GoodId, u64)>,
    pub slots: Option<u64>,
    pub passable: Option<Condition>,
    /// It can be seen through even while it is not `passable`.
    pub transparent: bool,
    pub accessible: Option<Condition>,
    pub tiles_a_second: f64,
    /// The given names of its things, to draw from.
    pub names: Arc<[String]>,
    pub sight_tiles: u32,
    /// Positions in the rulebook. With none at all, it has plain sight.
    pub sensors: Option<Vec<usize>>,
    /// How long a belief about a thing of this kind takes to lose half its confidence.
    pub half_life: Option<Duration>,
    /// Things of this kind walk, or some interaction moves or removes them.
    pub moves: bool,
    /// Some things of this kind are actors, or can come to be.
    pub acts: bool,
    pub knows_home: bool,
    /// Those that have no name fold into counts where nobody looks.
    pub folds: bool,
    /// It deals with a dormant settlement without waking it.
    pub trades: bool,
    /// It is an actor with no genius, whose interactions the host requests.
    pub player: bool,
    /// What it perceives turns with each step, so it is always a lookout.
    pub watchful: bool,
    /// It stands for a specialist, a role or anything at all, and nothing is of it.
    pub is_abstract: bool,
    /// The specialists that each thing of this kind has.
    pub specialists: Vec<SpecialistId>,
    /// What a thing that becomes one wants, if it is an actor then.
    pub persona: Option<PersonaId>,
    /// By goal. Empty unless it has [habits](crate::habit).
    pub utilities: Vec<GoalUtility>,
    /// The game's own data, as JSON.
    pub host: Option<String>,
}

impl Kind {
    /// Must follow every change to `performs` and `suffers`.
    pub fn index_interactions(&mut self) {
        let last = self.performs.last().max(self.suffers.last().map(|(id, _)| id));
        self.involvements = vec![
            Involvement { performs: false, borrows: false, suffers_at: u16::MAX };
            last.map_or(0, |last| last.index() + 1)
        ];
        self.performs.iter().for_each(|id| self.involvements[id.index()].performs = true);
        self.borrowed.iter().for_each(|id| self.involvements[id.index()].borrows = true);
        (0..).zip(&self.suffers).for_each(|(position, (id, _))| self.involvements[id.index()].suffers_at = position);
    }

    /// Unless the kind says otherwise, short for people, long for furniture, and in between for what can be carried.
    pub fn half_life(&self) -> Duration {
        let hours = if !self.performs.is_empty() {
            1
        } else if self.moves {
            24
        } else {
            7 * 24
        };
        self.half_life.unwrap_or(Duration(hours * Duration::HOUR.0))
    }

    #[inline]
    pub fn prop(&self, prop: PropId) -> Option<&PropSpec> {
        self.props.get(usize::from(*self.prop_positions.get(prop.index())?))
    }

    #[inline]
    pub fn hides(&self, key: Key) -> bool {
        matches!(key, Key::Prop(prop) if self.prop(prop).is_some_and(|spec| spec.hidden))
    }

    /// Whether a key is common knowledge.
    #[inline]
    pub fn publishes(&self, key: Key) -> bool {
        matches!(key, Key::Prop(prop) if self.prop(prop).is_some_and(|spec| spec.common))
    }

    #[inline]
    pub fn performs(&self, interaction: InteractionId) -> bool {
        self.involvements.get(interaction.index()).is_some_and(|involvement| involvement.performs)
    }

    #[inline]
    pub fn borrows(&self, interaction: InteractionId) -> bool {
        self.involvements.get(interaction.index()).is_some_and(|involvement| involvement.borrows)
    }

    /// What this kind adds to an interaction, if it suffers it.
    #[inline]
    pub fn suffering(&self, interaction: InteractionId) -> Option<&[Addition]> {
        Some(&self.suffers.get(usize::from(self.involvements.get(interaction.index())?.suffers_at))?.1)
    }

    #[inline]
    pub fn capacity(&self, good: GoodId) -> u64 {
        self.holds.iter().find(|(held, _)| *held == good).map_or(STOCK_MAX, |(_, capacity)| *capacity)
    }

    #[inline]
    pub fn is_limited(&self, good: GoodId) -> bool {
        self.capacity(good) < STOCK_MAX
    }

    #[inline]
    pub fn utility(&self, goal: GoalId) -> Option<&GoalUtility> {
        self.utilities.get(goal.index())
    }
}
