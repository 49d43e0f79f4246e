//! Choosing which events to hear of.

use std::collections::BTreeMap;

use genius_loci::{Filter, Subscription, Topic};

use crate::border::arguments::{LociId, input, some_id, unused};
use crate::border::status::{Failure, LociStatus, guard};
use crate::border::symbol::{LociSymbol, spell_some};
use crate::run::simulation::{LociSimulation, change, lock_to_change};

/// The kinds of event, and which fields of a `LociEvent` each has. Pass over any that you do not know.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LociTopic {
    /// There is no event.
    #[default]
    None = 0,
    /// An interaction took effect. `actor` did `what` to `target`.
    Did = 1,
    /// The same, but it met the truth and failed.
    Failed = 2,
    /// `actor` took up the activity `what` at the site `target`.
    Began = 3,
    /// That activity ended. `cause` is a `LociOutcome`.
    Ended = 4,
    /// `actor` has no way forward with the goal `what`.
    Blocked = 5,
    /// The beliefs of `actor` have changed.
    Learned = 6,
    /// The area `target` has been expanded.
    Refined = 7,
    /// The area `target` is no longer expanded.
    Coarsened = 8,
    /// The settlement `target` has fallen dormant.
    Dormant = 9,
    /// The settlement `target` has woken.
    Woken = 10,
    /// The watched areas hold more actors than `membrane.budget`.
    OverBudget = 11,
    /// `target`, of the kind `what`, has been spawned.
    Spawned = 12,
    /// `target` has been removed.
    Removed = 13,
    /// `target` is now of the kind `what`.
    Became = 14,
    /// An `emit` called `what`, from `actor` if any. `loci_event_value` has its values.
    Emitted = 15,
    /// `actor` has taken the role `what` at the site `target`.
    RoleTaken = 16,
    /// `actor` has left that role.
    RoleLeft = 17,
    /// `actor` has taken the road to the area `target`.
    Departed = 18,
    /// `actor` has come by road to the area `target`.
    Arrived = 19,
    /// A driven body has something to do: see `intent`.
    Intent = 20,
    /// The `ticket` of `actor` has ended with no answer. `cause` is a `LociCancellation`.
    Cancelled = 21,
    /// `actor` has been told of the notable event `what` by `target`, or with no `target`, has seen it.
    /// `loci_event_fact` has the rest.
    Heard = 22,
    /// A transition of the plot `what` has fired. `loci_event_plot` has its name and the cast, here and below.
    Fired = 23,
    /// The plot `what` has cast a scene in the area `target`.
    SceneCalled = 24,
    /// That scene has started.
    SceneStarted = 25,
    /// It cannot, or a transition has taken its `else`. `loci_event_plot` says why.
    SceneFailed = 26,
    /// The plot `what` has failed, and released its cast.
    PlotFailed = 27,
    /// An effect of the role, interaction or notable event `what` could not apply for `actor`. `loci_event_json` says why.
    LeftOut = 28,
}

/// cbindgen:ignore
const TOPICS: [(LociTopic, Topic); 28] = [
    (LociTopic::Did, Topic::Did),
    (LociTopic::Failed, Topic::Failed),
    (LociTopic::Began, Topic::Began),
    (LociTopic::Ended, Topic::Ended),
    (LociTopic::Blocked, Topic::Blocked),
    (LociTopic::Learned, Topic::Learned),
    (LociTopic::Refined, Topic::Refined),
    (LociTopic::Coarsened, Topic::Coarsened),
    (LociTopic::Dormant, Topic::Dormant),
    (LociTopic::Woken, Topic::Woken),
    (LociTopic::OverBudget, Topic::OverBudget),
    (LociTopic::Spawned, Topic::Spawned),
    (LociTopic::Removed, Topic::Removed),
    (LociTopic::Became, Topic::Became),
    (LociTopic::Emitted, Topic::Emitted),
    (LociTopic::RoleTaken, Topic::RoleTaken),
    (LociTopic::RoleLeft, Topic::RoleLeft),
    (LociTopic::Departed, Topic::Departed),
    (LociTopic::Arrived, Topic::Arrived),
    (LociTopic::Intent, Topic::Intent),
    (LociTopic::Cancelled, Topic::Cancelled),
    (LociTopic::Heard, Topic::Heard),
    (LociTopic::Fired, Topic::Fired),
    (LociTopic::SceneCalled, Topic::SceneCalled),
    (LociTopic::SceneStarted, Topic::SceneStarted),
    (LociTopic::SceneFailed, Topic::SceneFailed),
    (LociTopic::PlotFailed, Topic::PlotFailed),
    (LociTopic::LeftOut, Topic::LeftOut),
];

/// Which events to subscribe to, or to end a skip on. Each field that is not 0 narrows it.
#[repr(C)]
pub struct LociFilter {
    /// `LOCI_TOPIC_BIT` of each topic. 0 is all but `LOCI_TOPIC_LEARNED`, of which there are very many.
    pub topics: u64,
    /// Those that name this thing or area.
    pub about: LociId,
    /// Those in the settlement that this area belongs to.
    pub settlement: LociId,
    /// Those of the interaction, activity, goal, role, plot or `emit` with this name.
    pub named: LociSymbol,
    pub reserved: [u32; 5],
}

impl LociFilter {
    pub(crate) fn read(&self) -> Result<Filter, Failure> {
        unused(&self.reserved, "filter")?;
        let bit = |topic| 1 << topic as u32;
        let known: u64 = TOPICS.iter().map(|&(topic, _)| bit(topic)).sum();
        if self.topics & !known != 0 {
            return Err(Failure::bad_argument(format!(
                "`filter.topics` has the unknown bits {:#x}",
                self.topics & !known
            )));
        }
        let wanted = if self.topics == 0 { !bit(LociTopic::Learned) } else { self.topics };
        let filter = Filter::topics(TOPICS.iter().filter(|&&(topic, _)| wanted & bit(topic) != 0).map(|pair| pair.1));
        let filter = some_id(self.about).into_iter().fold(filter, Filter::about);
        let filter = some_id(self.settlement).into_iter().fold(filter, Filter::in_settlement);
        Ok(spell_some(self.named, "filter.named")?.into_iter().fold(filter, Filter::named))
    }
}

/// A filter that is in force. It is never 0.
pub type LociSubscription = u64;

#[derive(Clone, Default)]
pub struct Subscriptions {
    open: BTreeMap<LociSubscription, Subscription>,
    latest: LociSubscription,
}

/// Keeps the events that pass a filter for `loci_drain_events`, each once. No other event is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_subscribe(
    sim: *mut LociSimulation,
    filter: *const LociFilter,
    subscription: *mut LociSubscription,
) -> LociStatus {
    unsafe {
        change(sim, (subscription, "subscription"), |running| {
            let (filter, Subscriptions { open, latest }) = (input(filter, "filter")?, &mut running.subscriptions);
            let made = running.simulation.subscribe(filter.read()?);
            let made =
                made.map_err(|error| Failure::about(error, &running.simulation, &[filter.about, filter.settlement]))?;
            *latest += 1;
            open.insert(*latest, made);
            Ok(*latest)
        })
    }
}

/// Ends a subscription. The events that it has kept can still be drained.
#[unsafe(no_mangle)]
pub extern "C" fn loci_unsubscribe(sim: *mut LociSimulation, subscription: LociSubscription) -> LociStatus {
    guard(|| {
        let mut running = lock_to_change(sim)?;
        let open = running.subscriptions.open.remove(&subscription);
        let open = open.ok_or_else(|| Failure::bad_argument(format!("subscription {subscription} is not in force")))?;
        running.simulation.unsubscribe(open);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The compiler cannot tell, since `Topic` is non-exhaustive. Serde lists all its variants when it meets a wrong one.
    #[test]
    fn every_topic_of_the_engine_has_a_number() {
        let complaint = serde_json::from_str::<Topic>("\"?\"").unwrap_err().to_string();
        let theirs: Vec<&str> = complaint.split('`').skip(3).step_by(2).collect();
        let ours: Vec<_> = TOPICS.iter().map(|(_, topic)| serde_json::to_value(topic).unwrap()).collect();
        assert_eq!(ours, theirs);
    }
}
