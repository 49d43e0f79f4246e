//! Totals since a world's start. They serialise to the object of `loci run --json`.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::Realm;
use loci_engine::query::totals;
use serde::{Serialize, Serializer};

use crate::time::{as_millis, since_start};

/// What a run has come to. Totals count from the world's start, across resumes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Since the world's start.
    #[serde(rename = "time_ms", serialize_with = "as_millis")]
    pub time: Duration,
    /// The seed that the run began with.
    pub seed: u64,
    /// Covers the whole simulated state.
    #[serde(serialize_with = "as_hex")]
    pub hash: u64,
    /// How many there are now, travellers included.
    pub actors: usize,
    /// How many settlements are dormant now.
    pub dormant: usize,
    /// How many actors the watched areas held when last counted, if that was more than `membrane.budget`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_budget: Option<u64>,
    /// The times that a genius chose among its goals.
    pub decisions: u64,
    /// Every activity of the world.
    pub activities: BTreeMap<String, ActivityCounts>,
    /// Every good of the world.
    pub goods: BTreeMap<String, GoodCounts>,
    /// How often each event has been emitted: by actors, specialists, plots and the game. One that never has is left out.
    pub emitted: BTreeMap<String, u64>,
    /// Each goal that has had no way forward through a day of being active, or in two `during` windows running.
    pub stalled: Vec<Stall>,
}

fn as_hex<S: Serializer>(hash: &u64, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&format_args!("{hash:016x}"))
}

/// How often one activity has ended, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ActivityCounts {
    /// It came to its end.
    pub done: u64,
    /// A step could not be done.
    pub failed: u64,
    /// Something else took over.
    pub interrupted: u64,
    /// The rounds that were completed.
    pub rounds: u64,
    /// Those rounds, by the kind of actor.
    pub rounds_by: BTreeMap<String, u64>,
}

impl ActivityCounts {
    pub(crate) fn all(realm: &Realm) -> BTreeMap<String, Self> {
        let rules = &realm.world().rules;
        let mut activities = vec![Self::default(); rules.activities.len()];
        for ((activity, kind), tally) in totals::tallies(realm) {
            let counts = &mut activities[activity.index()];
            counts.done += tally.done;
            counts.failed += tally.failed;
            counts.interrupted += tally.interrupted;
            counts.rounds += tally.rounds;
            counts.rounds_by.extend((tally.rounds > 0).then(|| (rules.kind(kind).name.clone(), tally.rounds)));
        }
        rules.activities.iter().map(|activity| activity.name.clone()).zip(activities).collect()
    }
}

/// One good's ledger. `held` always equals `start + made - used`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GoodCounts {
    /// What the world began with.
    pub start: u64,
    /// By `make`.
    pub made: u64,
    /// By `use`, and with things that were removed.
    pub used: u64,
    /// Counted from the holders, travellers included.
    pub held: u64,
}

impl GoodCounts {
    pub(crate) fn all(realm: &Realm) -> BTreeMap<String, Self> {
        let ledger = realm.ledger();
        let goods = ledger.accounts().iter().zip(realm.held()).map(|(account, held)| Self {
            start: account.start,
            made: account.made,
            used: account.used,
            held,
        });
        realm.world().rules.goods.iter().cloned().zip(goods).collect()
    }
}

/// An actor's goal that is getting nowhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stall {
    /// Whose.
    pub actor: String,
    /// The goal.
    pub goal: String,
    /// The cause, in words.
    pub why: String,
}

impl Summary {
    pub(crate) fn new(realm: &Realm, hash: u64) -> Self {
        let (rules, atlas) = (&realm.world().rules, &realm.world().atlas);
        let stalled = totals::stalled(realm).into_iter();
        Self {
            time: since_start(realm.now()),
            seed: realm.seed(),
            hash,
            actors: totals::actor_count(realm),
            dormant: totals::dormant_count(realm),
            over_budget: realm.membrane().over_budget,
            decisions: totals::decisions(realm),
            activities: ActivityCounts::all(realm),
            goods: GoodCounts::all(realm),
            emitted: totals::emitted(realm),
            stalled: stalled
                .map(|stall| Stall {
                    actor: atlas.name(stall.actor),
                    goal: rules.goal(stall.goal).name.clone(),
                    why: stall.why,
                })
                .collect(),
        }
    }
}
