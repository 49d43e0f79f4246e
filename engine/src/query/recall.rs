//! Reading what somebody remembers. Nothing here changes it.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::rumours::Rumour;
use loci_rules::{ActivityId, Duration, SettlementId, ThingId, Time};

use crate::realm::{Footprint, Realm};
use crate::state::Stay;

pub use crate::state::Routine;

/// Two stays at one activity in one room are one, if no more than this lies between them.
const BREAK_MAX: Duration = Duration(5 * Duration::MINUTE.0);

/// A stay as its actor remembers it.
#[derive(Clone, Debug)]
pub struct Spell {
    pub area: ThingId,
    pub activity: Option<ActivityId>,
    pub from: Time,
    pub to: Time,
    /// Who else was there, and from when to when.
    pub company: Vec<(ThingId, Time, Time)>,
}

/// Those that have ended and are not yet forgotten, and those that are under way.
fn stays_in(realm: &Realm, settlement: SettlementId, forgotten: Time) -> impl Iterator<Item = Stay> {
    let shard = realm.shards.shell(settlement);
    let (memories, end) =
        (&shard.state.memories, move |actor| shard.dormant_since(actor).filter(|_| actor.home() == settlement));
    let open = memories
        .pasts
        .iter()
        .filter_map(move |(&actor, past)| Some(past.stay?.until(actor, end(actor).unwrap_or(realm.now))));
    memories.diary.iter().chain(open).filter(move |stay| stay.to > forgotten && stay.to > stay.from)
}

/// The settlements whose diaries may have an actor in them, in order.
fn haunts_of(realm: &Realm, actor: ThingId) -> BTreeSet<SettlementId> {
    let visits = realm.party_of(actor).pasts.get(&actor).into_iter().flat_map(|past| &past.visits);
    visits.map(|&(settlement, _)| settlement).chain([actor.home(), realm.settlement_of(actor)]).collect()
}

/// Reads all that an actor's answers rest on: where it has been, and those who passed on what it has heard.
pub fn trace(footprint: &Footprint, actor: ThingId) {
    let realm = footprint.realm;
    super::explain::trace(footprint, actor);
    haunts_of(realm, actor).into_iter().for_each(|settlement| footprint.rest_on(settlement));
    rumours_of(realm, actor).flat_map(|rumour| chain_of(realm, rumour)).for_each(|teller| _ = footprint.about(teller));
}

/// Earliest first.
pub fn spells_of(realm: &Realm, actor: ThingId) -> Vec<Spell> {
    let Some(span) = realm.world.rules.retention.span else { return Vec::new() };
    let (forgotten, mut spells) = (Time(realm.now.0 - span.0), Vec::new());
    for settlement in haunts_of(realm, actor) {
        let mut rooms = BTreeMap::<u32, Vec<Stay>>::new();
        let own: Vec<Stay> = stays_in(realm, settlement, forgotten).filter(|stay| stay.actor == actor).collect();
        own.iter().for_each(|stay| _ = rooms.entry(stay.area).or_default());
        for stay in stays_in(realm, settlement, forgotten).filter(|stay| stay.actor != actor) {
            rooms.entry(stay.area).and_modify(|others| others.push(stay));
        }
        spells.extend(own.into_iter().map(|Stay { area, activity, from, to, .. }| {
            let shared = rooms[&area].iter().map(|other| (other.actor, other.from.max(from), other.to.min(to)));
            let company = shared.filter(|(_, from, to)| from < to).collect();
            Spell { area: ThingId::new(settlement, area as usize), activity, from, to, company }
        }));
    }
    spells.sort_by_key(|spell| spell.from);
    spells.dedup_by(|later, earlier| {
        let goes_on =
            (later.area, later.activity) == (earlier.area, earlier.activity) && later.from - earlier.to <= BREAK_MAX;
        if goes_on {
            earlier.to = later.to;
            earlier.company.append(&mut later.company);
        }
        goes_on
    });
    for spell in &mut spells {
        spell.company.sort_unstable();
        spell.company.dedup_by(|later, earlier| {
            let goes_on = (later.0, later.1) == (earlier.0, earlier.2);
            earlier.2 = if goes_on { later.2 } else { earlier.2 };
            goes_on
        });
    }
    spells
}

/// Each with the hours a day that it takes, the longest first.
pub fn routines_of(realm: &Realm, actor: ThingId) -> Vec<(Routine, f64)> {
    let past = realm.party_of(actor).pasts.get(&actor);
    let daily = past
        .iter()
        .flat_map(|past| past.routines.iter().map(|&routine| (routine, f64::from(routine.hours / past.days.max(1.0)))));
    let mut routines: Vec<_> = daily.collect();
    routines.sort_by(|a, b| b.1.total_cmp(&a.1));
    routines
}

/// Those that are not yet forgotten.
pub fn rumours_of(realm: &Realm, actor: ThingId) -> impl Iterator<Item = &Rumour> {
    let rumours = realm.party_of(actor).rumours(actor).iter();
    rumours.filter(|rumour| rumour.tale.forgotten_at(&realm.world.rules) > realm.now)
}

/// Who told whom, from a rumour's teller back to a witness, or to the first who no longer remembers.
pub fn chain_of(realm: &Realm, rumour: &Rumour) -> Vec<ThingId> {
    let told_by = |&teller: &ThingId| rumours_of(realm, teller).find(|own| own.tale == rumour.tale)?.source.some();
    std::iter::successors(rumour.source.some(), told_by).take(rumour.hops().into()).collect()
}

/// All that is known by those who are in a settlement or bound for it.
pub fn rumours_in(realm: &Realm, settlement: SettlementId) -> impl Iterator<Item = (ThingId, &Rumour)> {
    let pasts = realm.shards.shell(settlement).parties().flat_map(|party| party.pasts.iter());
    let rumours = pasts.flat_map(|(&knower, past)| past.rumours.iter().map(move |rumour| (knower, rumour)));
    rumours.filter(|(_, rumour)| rumour.tale.forgotten_at(&realm.world.rules) > realm.now)
}
