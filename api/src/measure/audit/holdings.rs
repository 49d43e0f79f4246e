//! What each kind and each named actor holds at one instant: goods, and things by their kind.

use std::collections::BTreeMap;

use loci_engine::Realm;
use loci_engine::query::places;
use loci_lod::Atlas;
use loci_rules::{Geography, GoodId, KindId, Place, ThingId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Kind(KindId),
    Actor(ThingId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Good(GoodId),
    Thing(KindId),
}

/// By `ACTOR.ITEM` and `kind.KIND.ITEM`. An actor holds what is in the things that it carries, too.
pub fn holdings(realm: &Realm) -> BTreeMap<String, f64> {
    let (rules, atlas) = (&realm.world().rules, &realm.world().atlas);
    let mut amounts = BTreeMap::<(Holder, Item), f64>::new();
    let holder_of = |&thing: &ThingId| match realm.state(thing)?.place {
        Place::In(holder) => Some(holder),
        _ => None,
    };
    let mut add = |holder: ThingId, item, amount: u64| {
        let kind = realm.state(holder).map_or(atlas.kind_of(holder), |state| state.kind);
        let actors = std::iter::successors(Some(holder), holder_of).filter(|&outer| atlas.is_actor(outer));
        for holder in actors.map(Holder::Actor).chain([Holder::Kind(kind)]).filter(|_| amount > 0) {
            *amounts.entry((holder, item)).or_default() += amount as f64;
        }
    };
    for (thing, state) in realm.all_things().filter_map(|thing| Some((thing, realm.state(thing)?))) {
        state.stocks().for_each(|(good, amount)| add(thing, Item::Good(good), amount));
        holder_of(&thing).into_iter().for_each(|holder| add(holder, Item::Thing(state.kind), 1));
    }
    for (folded, stocks) in atlas.areas().flat_map(|area| places::folded_in(realm, area)) {
        stocks.iter().for_each(|&(good, amount)| add(folded, Item::Good(good), amount));
    }
    let mut named = BTreeMap::new();
    for ((holder, item), amount) in amounts {
        let holder = match holder {
            // Areas that name no kind have made-up ones, in brackets.
            Holder::Kind(kind) if rules.kind(kind).name.starts_with('(') => Some("kind.(area)".into()),
            Holder::Kind(kind) => Some(format!("kind.{}", rules.kind(kind).name)),
            Holder::Actor(actor) => own_name(atlas, actor),
        };
        let item = match item {
            Item::Good(good) => rules.good(good),
            Item::Thing(kind) => &rules.kind(kind).name,
        };
        holder.into_iter().for_each(|holder| *named.entry(format!("{holder}.{item}")).or_default() += amount);
    }
    named
}

/// `None` for one of a numbered group, any of whom may stand in for another.
fn own_name(atlas: &Atlas, actor: ThingId) -> Option<String> {
    let name = atlas.name(actor);
    let group = name.rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(group, _)| group);
    let is_numbered = group.is_some_and(|group| atlas.has_any(group) && atlas.find(group).is_none());
    (!is_numbered).then_some(name)
}
