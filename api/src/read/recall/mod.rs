//! What an actor remembers, as data for dialogue and in plain sentences.

mod gather;
pub mod history;
mod sentences;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use serde::Serialize;

use crate::Ref;
use crate::time::as_millis;

/// What to ask an actor with [`recall`](crate::Simulation::recall). Each condition narrows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Recall {
    time: Option<Range<Duration>>,
    area: Option<Ref>,
    about: Option<Ref>,
    news: bool,
}

impl Recall {
    /// All that it remembers.
    pub fn all() -> Self {
        Self::default()
    }

    /// What it did, saw and was told between two times since the world's start, and who was with it then.
    pub fn between(self, from: Duration, to: Duration) -> Self {
        Self { time: Some(from..to), ..self }
    }

    /// The same for one instant.
    pub fn at(self, time: Duration) -> Self {
        self.between(time, time.saturating_add(Duration::from_millis(1)))
    }

    /// What took place in an area.
    pub fn inside(self, area: impl Into<Ref>) -> Self {
        Self { area: Some(area.into()), ..self }
    }

    /// What an actor or a thing had a part in, and where it was last seen.
    pub fn about(self, thing: impl Into<Ref>) -> Self {
        Self { about: Some(thing.into()), ..self }
    }

    /// Only the notable events that it knows of. It is much quicker, since how it spent its time and with whom is left out.
    pub fn news(self) -> Self {
        Self { news: true, ..self }
    }
}

/// An actor's answer. It displays as sentences in the first person.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recollection {
    /// Whose.
    pub actor: String,
    /// Earliest first.
    pub episodes: Vec<Episode>,
    /// What older days have faded into, the longest first.
    pub routines: Vec<Routine>,
    /// What it thinks of those whom it has any view of, by name.
    pub opinions: BTreeMap<String, f64>,
    /// For a question about a thing: where the actor last knew it to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_seen: Option<LastSeen>,
    /// The opinions, in words.
    #[serde(skip)]
    views: Vec<String>,
}

/// How an actor came by an episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Experience {
    /// It spent that time there.
    Did,
    /// It was there when a notable event happened.
    Saw,
    /// It was told of one.
    Told,
}

/// One thing that an actor remembers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Episode {
    /// How it came by it.
    pub how: Experience,
    /// When it began, since the world's start.
    #[serde(rename = "from_ms", serialize_with = "as_millis")]
    pub from: Duration,
    /// When it ended. For what it saw or was told, that is the same.
    #[serde(rename = "to_ms", serialize_with = "as_millis")]
    pub to: Duration,
    /// The smallest area that the actor was in.
    pub area: String,
    /// The activity, if it was at one, or the notable event.
    pub what: Option<String>,
    /// Who else was there, and when. Somebody who came and went is listed each time.
    pub with: Vec<Meeting>,
    /// What it saw or was told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<Fact>,
    /// Who told it, who told them, and so on back to a witness, or to somebody who has forgotten.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub told_by: Vec<String>,
    /// All of that as a sentence.
    pub text: String,
}

/// Somebody's time in the same room. The other remembers the very same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Meeting {
    /// Who.
    pub actor: String,
    /// From when, since the world's start.
    #[serde(rename = "from_ms", serialize_with = "as_millis")]
    pub from: Duration,
    /// Until when.
    #[serde(rename = "to_ms", serialize_with = "as_millis")]
    pub to: Duration,
}

/// A notable event, as it happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fact {
    /// The name of its `notable` table.
    pub what: String,
    /// When, since the world's start.
    #[serde(rename = "at_ms", serialize_with = "as_millis")]
    pub at: Duration,
    /// The smallest area that it happened in.
    pub area: String,
    /// Whom and what it is about: the `doer`, and those of its `with`.
    pub parts: BTreeMap<String, String>,
    /// Its `says`, filled in.
    pub says: String,
}

/// Something that an actor does most days.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Routine {
    /// The activity.
    pub what: String,
    /// Where.
    pub area: String,
    /// How long it takes on an average day of late.
    #[serde(rename = "daily_ms", serialize_with = "as_millis")]
    pub daily: Duration,
    /// The time of day that it is centred on.
    #[serde(rename = "around_ms", serialize_with = "as_millis")]
    pub around: Duration,
    /// That as a sentence.
    pub text: String,
}

/// Where an actor last knew a thing to be. Its plans go by the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LastSeen {
    /// The area or the holder. None if the actor has lost it, or never knew.
    #[serde(rename = "in")]
    pub holder: Option<String>,
    /// When, since the world's start.
    #[serde(rename = "at_ms", serialize_with = "as_millis")]
    pub at: Duration,
    /// That as a sentence.
    pub text: String,
}
