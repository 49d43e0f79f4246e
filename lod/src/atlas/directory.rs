//! Names such as `village-2/house-3/bed-1`. Each prefab lists its names once, however many instances it has.
//!
//! A world's areas and things are numbered in one run, the *declared order*, in which each instance is a block.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use loci_rules::Dice;

use crate::maps::layout::Local;

/// Most full names fit in this, and so need not grow part by part.
const NAME_BYTES_USUAL: usize = 40;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// From the start of the block.
    pub offset: u32,
    /// For an instance of a prefab, that prefab's listing.
    pub inner: Option<usize>,
}

/// The names that one file declares.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// In order of offset.
    pub entries: Vec<Entry>,
    /// The entries that a name stands for: one for `house-3`, and all of them for `house`.
    pub groups: HashMap<String, Range<usize>>,
}

/// What follows from the names of a settlement's natives. Instances of one prefab share it.
#[derive(Debug)]
pub struct Register {
    offsets: Vec<u32>,
    dice: Vec<Dice>,
    /// The natives in the declared order.
    pub(crate) in_order: Vec<Local>,
}

impl Register {
    /// With each native's position in the declared order and its dice, both as they are within the instance.
    pub fn new(offsets: Vec<u32>, dice: Vec<Dice>) -> Self {
        let mut in_order: Vec<Local> = (0..offsets.len() as Local).collect();
        in_order.sort_unstable_by_key(|&local| offsets[local as usize]);
        Self { offsets, dice, in_order }
    }

    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }
}

/// Where a settlement's natives stand in the declared order, and their dice, which come from their names.
#[derive(Debug)]
pub struct Address {
    /// The position and the dice of the instance that holds all of them, if the world's own listing has one.
    pub instance: Option<(u32, Dice)>,
    pub register: Arc<Register>,
}

impl Address {
    pub(crate) fn declared(&self, local: usize) -> u32 {
        self.instance.map_or(0, |(base, _)| base) + self.register.offsets[local]
    }

    /// `None` for what has been spawned.
    #[inline]
    pub(crate) fn dice(&self, local: usize) -> Option<Dice> {
        self.register.dice.get(local).map(|&dice| self.instance.map_or(dice, |(_, outer)| outer.with(dice.0)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Directory {
    /// The last one is the world's own.
    pub listings: Vec<Listing>,
}

impl Directory {
    pub fn root(&self) -> usize {
        self.listings.len() - 1
    }

    /// Adds to `found` all that a name stands for in a block that starts at `base`.
    pub fn find_all(&self, listing: &Listing, base: u32, name: &str, found: &mut Vec<u32>) {
        let (head, rest) = name.split_once('/').map_or((name, None), |(head, rest)| (head, Some(rest)));
        for entry in listing.groups.get(head).map_or(&[][..], |group| &listing.entries[group.clone()]) {
            match (rest, entry.inner) {
                (None, _) => found.push(base + entry.offset),
                (Some(rest), Some(inner)) => self.find_all(&self.listings[inner], base + entry.offset, rest, found),
                (Some(_), None) => {}
            }
        }
    }

    /// The one thing with exactly this name in a block that starts at `base`.
    pub fn find(&self, listing: &Listing, base: u32, name: &str) -> Option<u32> {
        let (head, rest) = name.split_once('/').map_or((name, None), |(head, rest)| (head, Some(rest)));
        let entry = listing.entries.get(listing.groups.get(head)?.start).filter(|entry| entry.name == head)?;
        match rest {
            None => Some(base + entry.offset),
            Some(rest) => self.find(&self.listings[entry.inner?], base + entry.offset, rest),
        }
    }

    pub fn name(&self, declared: u32) -> String {
        let (mut name, mut offset, mut listing) = (String::with_capacity(NAME_BYTES_USUAL), declared, self.root());
        loop {
            let entries = &self.listings[listing].entries;
            let entry = &entries[entries.partition_point(|entry| entry.offset <= offset) - 1];
            name.push_str(&entry.name);
            offset -= entry.offset;
            let Some(inner) = entry.inner.filter(|_| offset > 0) else { return name };
            name.push('/');
            listing = inner;
        }
    }

    /// The first `limit` whose full names have each of at most 32 lower-case words, and whose instances' names do not.
    pub fn search(&self, words: &[&str], limit: usize) -> Vec<u32> {
        let mut search = Search { directory: self, words, limit, barren: HashSet::new(), found: Vec::new() };
        search.go_through(self.root(), 0, (0..words.len().min(32)).fold(0, |all, word| all | 1 << word));
        search.found
    }

    /// Valid names that share as much of a wrong name's path as exists. They include the names of groups if asked.
    pub fn names_like(&self, listing: &Listing, name: &str, groups: bool) -> Vec<String> {
        let step = name.split_once('/').and_then(|(head, rest)| {
            let first = listing.entries.get(listing.groups.get(head)?.start)?;
            Some((if groups { head } else { &first.name }, rest, first.inner?))
        });
        if let Some((head, rest, inner)) = step {
            return self
                .names_like(&self.listings[inner], rest, groups)
                .iter()
                .map(|tail| format!("{head}/{tail}"))
                .collect();
        }
        let tail = name.find('/').map_or("", |at| &name[at..]);
        let with_tail = |entry: &Entry| format!("{}{}", entry.name, if entry.inner.is_some() { tail } else { "" });
        let mut names: Vec<String> = listing.entries.iter().map(with_tail).collect();
        // `pub` is most likely meant as `village-1/pub`.
        let has_it =
            |entry: &&Entry| entry.inner.is_some_and(|inner| self.find(&self.listings[inner], 0, name).is_some());
        let inside: Vec<_> = listing.entries.iter().filter(has_it).map(|it| format!("{}/{name}", it.name)).collect();
        if !inside.is_empty() {
            return inside;
        }
        names.extend(listing.groups.keys().filter(|_| groups).cloned());
        names
    }
}

struct Search<'a> {
    directory: &'a Directory,
    words: &'a [&'a str],
    limit: usize,
    /// The listings that do not have some set of words, so that no further instance of them is gone through.
    barren: HashSet<(usize, u32)>,
    found: Vec<u32>,
}

impl Search<'_> {
    /// `wanted` has a bit for each word that is yet to be met.
    fn go_through(&mut self, listing: usize, base: u32, wanted: u32) {
        if wanted == 0 || self.barren.contains(&(listing, wanted)) {
            return;
        }
        let before = self.found.len();
        for entry in &self.directory.listings[listing].entries {
            if self.found.len() >= self.limit {
                return;
            }
            let name = entry.name.to_lowercase();
            let met = (0..32).zip(self.words).filter(|(_, word)| name.contains(**word));
            match (met.fold(wanted, |left, (bit, _)| left & !(1 << bit)), entry.inner) {
                (0, _) => self.found.push(base + entry.offset),
                (left, Some(inner)) => self.go_through(inner, base + entry.offset, left),
                (_, None) => {}
            }
        }
        if self.found.len() == before {
            self.barren.insert((listing, wanted));
        }
    }
}
