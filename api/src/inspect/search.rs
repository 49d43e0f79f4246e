//! Finding areas and things by parts of their names, their kinds and their given names.

use std::cmp::Reverse;

use loci_engine::Realm;
use loci_engine::query::survey;
use loci_rules::spelling::composed;
use loci_rules::{Geography, KindId, SettlementId, ThingId};

use crate::{Simulation, Thing};

/// Of those that match by name, and of those that match by kind or given name.
const MATCHES_WEIGHED: usize = 400;
const WORDS_MAX: usize = 32;

/// The areas and things that match each word of a text, as for a search box.
///
/// A word matches anywhere in a full name, or at the start of a given name or of a word of a kind or its ancestors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search<'a> {
    /// Those that are called by a word come first, and then those that are of a kind that is.
    pub best: Vec<Thing<'a>>,
    /// How many match.
    pub count: usize,
}

/// The words of a text. A set of them is a bit for each.
struct Terms<'a> {
    realm: &'a Realm,
    all: Vec<&'a str>,
    /// For each kind, those that it matches.
    by_kind: Vec<u32>,
}

fn those_of(words: &[&str], is_match: impl Fn(&str) -> bool) -> u32 {
    (0..).zip(words).filter(|(_, word)| is_match(word)).map(|(nth, _)| 1 << nth).sum()
}

impl<'a> Terms<'a> {
    fn new(realm: &'a Realm, lower: &'a str) -> Self {
        let all: Vec<&str> = lower.split(['/', ' ']).filter(|word| !word.is_empty()).take(WORDS_MAX).collect();
        let kinds = &realm.world().rules.kinds;
        let mut by_kind = vec![0; kinds.len()];
        for kind in kinds.iter().filter(|kind| !kind.is_abstract && crate::is_name(&kind.name)) {
            let name = kind.name.to_lowercase();
            let matched = those_of(&all, |word| name.split('_').chain([&*name]).any(|part| part.starts_with(word)));
            kind.family.iter().for_each(|member| by_kind[member.index()] |= matched);
        }
        Self { realm, all, by_kind }
    }

    /// Reading a dormant settlement's things would fill them in.
    fn is_readable(&self, thing: ThingId) -> bool {
        self.realm.may_be(thing, |_| false)
    }

    /// `None` for what has been removed or folded.
    fn kind_of(&self, thing: ThingId) -> Option<KindId> {
        match self.is_readable(thing) {
            true => self.realm.state(thing).map(|state| state.kind),
            false => Some(self.realm.world().atlas.kind_of(thing)),
        }
    }

    fn given_name(&self, thing: ThingId) -> Option<String> {
        self.is_readable(thing).then(|| self.realm.given_name(thing).map(str::to_lowercase))?
    }

    /// Whether a thing matches, with the words that its name need not have.
    fn matches(&self, thing: ThingId, granted: u32) -> bool {
        let mut left = (0..).zip(&self.all).filter(|(nth, _)| granted & 1 << nth == 0).peekable();
        left.peek().is_none() || {
            let name = self.realm.world().atlas.name(thing).to_lowercase();
            left.all(|(_, word)| name.contains(word))
        }
    }

    /// Those that match with the help of their kinds or their given names, and those that have been spawned.
    fn described(&self) -> Vec<ThingId> {
        let (realm, world) = (self.realm, self.realm.world());
        let kinds: Vec<_> = (0..self.by_kind.len()).filter(|&kind| self.by_kind[kind] != 0).map(KindId::at).collect();
        let mut candidates: Vec<ThingId> = realm.spawned_things().collect();
        for home in (0..world.atlas.settlements().len()).map(SettlementId::at) {
            let natives = kinds.iter().flat_map(|&kind| world.atlas.design(home).of_kind(kind));
            candidates.extend(natives.map(|&local| ThingId::new(home, local as usize)));
            if self.is_readable(ThingId::new(home, 0)) {
                candidates.extend(survey::actors_in(realm, home));
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&thing| {
            let Some(kind) = self.kind_of(thing) else { return false };
            let called = |given: String| those_of(&self.all, |word| given.split(' ').any(|it| it.starts_with(word)));
            let granted = self.by_kind[kind.index()] | self.given_name(thing).map_or(0, called);
            (granted != 0 || world.atlas.is_spawned(thing)) && self.matches(thing, granted)
        });
        candidates
    }

    /// The least comes first.
    fn rank(&self, thing: ThingId, whole: &str) -> impl Ord + use<> {
        let (rules, name) = (&self.realm.world().rules, self.realm.world().atlas.name(thing).to_lowercase());
        let (own, given) = (name.rsplit('/').next().unwrap_or_default(), self.given_name(thing).unwrap_or_default());
        let kind = self.kind_of(thing).map(|kind| rules.kind(kind));
        let count = |is_match: &dyn Fn(&str) -> bool| Reverse(those_of(&self.all, is_match).count_ones());
        let is_kind = |word: &str| kind.is_some_and(|kind| kind.name == word);
        (
            name != whole,
            count(&|word| word == given || is_kind(word) || name.split('/').any(|part| part == word)),
            count(&|word| word == own || word == given),
            count(&|word| own.starts_with(word) || given.starts_with(word) || is_kind(word)),
        )
    }
}

impl<'a> Search<'a> {
    /// With at most `limit` of the best.
    pub fn new(simulation: &'a Simulation, text: &str, limit: usize) -> Self {
        let text = composed(text);
        let (realm, lower) = (simulation.realm(), text.to_lowercase());
        let (atlas, words) = (&realm.world().atlas, Terms::new(realm, &lower));
        if words.all.is_empty() {
            return Self { best: Vec::new(), count: 0 };
        }
        let (mut found, mut named) = (words.described(), atlas.search(&words.all, usize::MAX));
        named.retain(|&thing| found.binary_search(&thing).is_err() && words.kind_of(thing).is_some());
        let (count, weighed) = (found.len() + named.len(), MATCHES_WEIGHED.max(limit));
        let exact = realm.find(text.trim()).filter(|thing| found.contains(thing) || named.contains(thing));
        found.truncate(weighed);
        found.extend(named.into_iter().take(weighed));
        found.extend(exact.filter(|thing| !found.contains(thing)));
        found.sort_by_cached_key(|&thing| words.rank(thing, lower.trim()));
        let best = found.into_iter().filter_map(|thing| Thing::new(simulation.names(), thing)).take(limit).collect();
        Self { best, count }
    }
}
