//! News: how a settlement reads and writes what lies in another, though each runs on a thread of its own.
//!
//! Shards read a *bulletin*, which stands still while they run, and write by *letter*. At a *round of news* all shards
//! stand together: the letters are delivered, and then the bulletin is brought up to date. Rounds fall on the multiples
//! of one period, and one with no news changes nothing, so it does not matter which of them are left out. What the host
//! or a plot changes is published at once.
//!
//! This is the truth, a little late. What actors believe of far things is another matter.

mod board;

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_lod::publicity::Side;
use loci_rules::{Change, Duration, Fact, Facts, Geography, Key, Place, SettlementId, ThingId, Time, ValueType};

use crate::plots::stage::is_land;
use crate::realm::Realm;
use crate::realm::news::Draft;
use crate::state::{Letter, Notice};

/// The first round that is not before an instant.
pub fn first_round_from(realm: &Realm, time: Time) -> Time {
    realm.world.publicity.period.map_or(Time::NEVER, |period| time.round_up(period))
}

/// The next round after the present that could have any news, if no shard runs before `start`.
pub fn next_round(realm: &Realm, start: Time) -> Time {
    first_round_from(realm, if realm.news.stirred.is_empty() { start } else { realm.now } + Duration(1))
}

/// For a world that has no bulletin yet: a new one, a patched one, or one from before there were any.
pub fn start(realm: &mut Realm) {
    if realm.world.publicity.shares_state {
        // Those who are in them perceive them, even as they began.
        let (world, seed) = (&realm.world, realm.seed);
        let areas = world.atlas.shared_areas().into_iter().filter(|&area| is_published(realm, area));
        realm.news.bulletin_mut().notices = areas.map(|area| (area, Notice::first(world, area, seed))).collect();
    }
    // A patch may have left letters under way in a world that has no use for any.
    for shard in realm.shards.iter().filter(|shard| shard.state.outgoing.is_some()) {
        realm.news.stirred.extend(realm.world.publicity.period.is_none().then_some(shard.state.id));
    }
    exchange_news(realm);
}

/// Whether a round is due now, if there is any news.
pub fn is_time_for_a_round(realm: &Realm) -> bool {
    first_round_from(realm, realm.now) == realm.now
}

/// Holds the round that is due, if one is. No shard may be behind.
pub fn hold_round(realm: &mut Realm) -> bool {
    let is_due = !realm.news.stirred.is_empty() && is_time_for_a_round(realm);
    if is_due {
        exchange_news(realm);
    }
    is_due
}

fn exchange_news(realm: &mut Realm) {
    deliver(realm, |_| true);
    let mut removed = Vec::new();
    for &id in &realm.news.stirred {
        if realm.shards.shell(id).state.outgoing.is_some() {
            let outgoing = realm.shards.shell_mut(id).state.outgoing.as_mut();
            outgoing.into_iter().for_each(|outgoing| removed.append(&mut outgoing.removed));
        }
    }
    if !removed.is_empty() {
        removed.sort_unstable();
        realm.forget_everywhere(&removed);
    }
    let mut changed = Vec::new();
    for id in std::mem::take(&mut realm.news.stirred) {
        if let Some(is_stirred) = realm.news.is_stirred.get_mut(id.index()) {
            *is_stirred = false;
            realm.news.lived_in.extend(Some(id).filter(|&id| !realm.shards.is_lazy(id)));
            publish_settlement(realm, id, &mut changed);
        }
        if realm.shards.shell(id).state.outgoing.is_some() {
            // Delivering a letter sets nothing off before the next turn, so none has been written since.
            realm.shards.shell_mut(id).state.outgoing = None;
        }
    }
    let shards = &realm.shards;
    realm.news.bulletin_mut().away.retain(|&thing, _| shards.shell(thing.home()).state.things.is_abroad(thing));
    tell_watchers(realm, changed);
}

/// Delivers the letters to some things: by the time of sending, then by sender, then as they were written.
fn deliver(realm: &mut Realm, is_wanted: impl Fn(ThingId) -> bool) {
    realm.news.stirred.sort_unstable();
    let mut letters: Vec<Letter> = Vec::new();
    for &id in &realm.news.stirred {
        if realm.shards.shell(id).state.outgoing.is_some()
            && let Some(outgoing) = &mut realm.shards.shell_mut(id).state.outgoing
        {
            letters.extend(outgoing.letters.extract_if(.., |letter| is_wanted(letter.owner)));
            outgoing.notices.retain(|&thing, _| !is_wanted(thing));
        }
    }
    letters.sort_by_key(|letter| letter.sent);
    for letter @ Letter { owner, prop, .. } in letters {
        if realm.is_folded(owner) {
            realm.keep(owner);
        }
        let value = realm.state(owner).and_then(|state| {
            let spec = realm.world.rules.kind(state.kind).prop(prop)?;
            letter.outcome(state.read(spec), realm.party_of(owner).things.ties(owner), realm.drifted_until(owner, spec))
        });
        if let Some(other) = letter.toward {
            let tie = value.map(|value| Change::Tie { owner, prop, other, value, adds: false });
            if let Some(tie) = tie.filter(|_| realm.place(other) != Place::Gone) {
                realm.apply(owner, &[tie], true, None);
            }
            continue;
        }
        let is_dangling = |value| {
            let is_ref = realm.world.rules.prop(prop).value_type == ValueType::Thing;
            is_ref && ThingId::from_value(value).some().is_some_and(|thing| realm.place(thing) == Place::Gone)
        };
        if let Some(value) = value.map(|value| if is_dangling(value) { ThingId::NONE.to_value() } else { value }) {
            realm.apply(owner, &[Change::Set { owner, prop, value }], true, None);
        }
    }
}

fn is_published(realm: &Realm, thing: ThingId) -> bool {
    realm.world.publicity.sides(&realm.world.atlas, thing, realm.kind_of(thing)).next().is_some()
}

fn publish_settlement(realm: &mut Realm, id: SettlementId, changed: &mut Vec<Fact>) {
    if let Some(since) = realm.news.bulletin_mut().dormant_since.get_mut(id.index()) {
        *since = realm.shards.shell(id).state.dormant.map_or(Time::NEVER, |dormant| dormant.since);
    }
    let draft = realm.news.drafts.remove(&id).unwrap_or_else(|| board::draft_of(realm, id));
    let watchful = &mut realm.news.with_norms_abroad;
    _ = if draft.has_norms_abroad { watchful.insert(id) } else { watchful.remove(&id) };
    changed.extend(board::post(realm, draft));
}

/// Drafts the news of those that have had their last turn before the next round, so that it is not all left to one frame.
pub fn prepare_round(realm: &mut Realm, settlements: &[SettlementId]) {
    let round = first_round_from(realm, realm.now);
    for &id in settlements {
        if realm.news.is_stirred.get(id.index()) == Some(&true) && realm.shards.shell(id).next_time() >= round {
            realm.news.drafts.insert(id, board::draft_of(realm, id));
        }
    }
}

/// Publishes what the host or a plot has changed, if any rule could read that from abroad.
pub fn publish_changes(realm: &mut Realm, facts: &[Fact]) {
    if realm.world.publicity.period.is_none() {
        return;
    }
    let (Blueprint { publicity, atlas, .. }, bulletin) = (&*realm.world, &realm.news.bulletin);
    let mut things = Vec::new();
    for fact in facts {
        let is_news = |&thing: &ThingId| {
            let (kind, notice) = (realm.kind_of(thing), bulletin.notices.get(&thing));
            let is_another =
                realm.place(thing) == Place::Gone || kind != notice.map_or(atlas.kind_of(thing), |notice| notice.kind);
            publicity.sides(atlas, thing, kind).any(|side| is_another || side == Side::Key(fact.key()))
                || is_another && notice.is_some()
                || fact.key() == Key::Place
                    && bulletin.settlement_of(thing) != settlement_unless_on_a_road(realm, thing)
        };
        match fact.key() {
            Key::Place => things
                .extend(realm.party_of(fact.thing()).things.with_contents(fact.thing()).into_iter().filter(is_news)),
            _ => things.extend(Some(fact.thing()).filter(is_news)),
        }
    }
    publish_at_once(realm, things);
}

fn settlement_unless_on_a_road(realm: &Realm, thing: ThingId) -> Option<SettlementId> {
    realm.traveller_with(thing).is_none().then(|| realm.settlement_of(thing))
}

/// Holds a round for these things alone.
pub fn publish_at_once(realm: &mut Realm, mut things: Vec<ThingId>) {
    if things.is_empty() {
        return;
    }
    // A shard that is behind must not see it early.
    realm.settle(None);
    things.sort_unstable();
    things.dedup();
    deliver(realm, |thing| things.binary_search(&thing).is_ok());
    let mut draft = Draft::default();
    for &thing in &things {
        let settlement = settlement_unless_on_a_road(realm, thing);
        realm.news.drafts.remove(&realm.settlement_of(thing));
        _ = match settlement == Some(thing.home()) {
            true => realm.news.bulletin_mut().away.remove(&thing),
            false => realm.news.bulletin_mut().away.insert(thing, settlement),
        };
        let notice = board::review(realm, realm.party_of(thing), thing, settlement.is_none());
        notice.into_iter().for_each(|notice| board::enter(realm, &mut draft, thing, notice));
    }
    let changed = board::post(realm, draft);
    tell_watchers(realm, changed);
}

/// Wakes the goals that read a tie or an area around them, and the norms that read anything.
fn tell_watchers(realm: &mut Realm, mut changed: Vec<Fact>) {
    let world = realm.world.clone();
    changed.sort_unstable();
    changed.dedup();
    let is_tie = |key| world.publicity.shares_ties && matches!(key, Key::Prop(prop) if world.rules.prop(prop).may_tie);
    let shared: Vec<Fact> =
        changed.iter().copied().filter(|it| is_land(&world, it.thing()) || is_tie(it.key())).collect();
    let concerns_norms = world.publicity.concerns_norms && !changed.is_empty();
    if !concerns_norms && shared.is_empty() {
        return;
    }
    let unseen = realm.news.stirred.iter().filter(|&&id| !realm.shards.is_lazy(id));
    let waiting = if shared.is_empty() { &realm.news.with_norms_abroad } else { &realm.news.lived_in };
    for id in waiting.iter().chain(unseen).copied().collect::<BTreeSet<_>>() {
        let shard = realm.shards.shell(id);
        let by_norms = shard.state.specialists.watches.iter().take_while(|_| concerns_norms).map(|(fact, _)| fact);
        let is_watched = |&fact: &Fact| {
            !shard.state.things.watchers(fact.thing()).is_empty() || shard.state.plot_watches.include(fact)
        };
        let by_goals = shared.iter().copied().filter(is_watched);
        let watched = by_norms.filter(|fact| changed.binary_search(fact).is_ok()).chain(by_goals);
        let facts: BTreeSet<Fact> = watched.filter(|fact| shard.state.things.is_abroad(fact.thing())).collect();
        if !facts.is_empty() {
            realm.with_shard(id, |shard, cx, work| shard.change(cx, work, |shard| shard.buffer.changed.extend(facts)));
        }
    }
}
