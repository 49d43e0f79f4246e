//! An actor's notes, at most one for each fact. They are the largest part of a mind, so most are packed.

use std::ops::Range;

use loci_rules::{Fact, GoodId, Key, Lasting, Location, Place, PropId, SettlementId, Spot, ThingId, Time, trim};
use thin_vec::ThinVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub fact: Fact,
    /// A prop's float, an amount or a [`Place`](loci_rules::Place), as it was when `seen`.
    pub bits: u64,
    pub seen: Time,
}

/// A packed note's heading is its thing's number, its key, and a date in the world's first eight years.
const KEY_BITS: u32 = 9;
const DATE_BITS: u32 = 38;
const THINGS: usize = 1 << (u64::BITS - KEY_BITS - DATE_BITS);
const FIRST_STOCK: u16 = 384;
const GOODS: u16 = (1 << KEY_BITS) - FIRST_STOCK;

/// A heading and half of a value. Most values need no more. The others have a second entry, with the same heading.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
struct Packed {
    heading: u64,
    half: u32,
}

impl Packed {
    #[inline(always)]
    fn subject(self) -> u64 {
        self.heading >> DATE_BITS
    }

    /// The one or two entries for a squeezed value.
    #[inline(always)]
    fn all(subject: u64, date: u64, value: u64) -> impl Iterator<Item = Self> {
        let halves = [value as u32, (value >> 32) as u32].into_iter().take(width(value));
        halves.map(move |half| Self { heading: subject << DATE_BITS | date, half })
    }
}

#[inline(always)]
fn width(value: u64) -> usize {
    1 + usize::from(value >> 32 != 0)
}

/// Rearranges a value such that the upper half is 0 for an amount, a round number or a place near the thing's home.
#[inline(always)]
fn squeeze(fact: Fact, bits: u64) -> u64 {
    match fact.key() {
        Key::Stock(_) => bits,
        Key::Prop(_) => bits.rotate_left(32),
        Key::Place => toggle_home(fact, bits).rotate_left(2),
    }
}

#[inline(always)]
fn unsqueeze(fact: Fact, value: u64) -> u64 {
    match fact.key() {
        Key::Stock(_) => value,
        Key::Prop(_) => value.rotate_right(32),
        Key::Place => toggle_home(fact, value.rotate_right(2)),
    }
}

/// Takes the settlement of the fact's thing out of a place, or puts it back.
#[inline(always)]
fn toggle_home(fact: Fact, bits: u64) -> u64 {
    let home = fact.thing().home();
    bits ^ match Place::from_bits(bits) {
        Place::At(_) => Place::At(Location { settlement: home, spot: Spot(0) }).to_bits(),
        Place::In(_) => ThingId::new(home, 0).to_bits(),
        Place::Unknown | Place::Gone => 0,
    }
}

/// Which list a note is in depends on the order of writing, and nothing that can be read depends on that.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The settlement of the things in `packed`.
    home: SettlementId,
    /// Some of the `others` may be of that settlement too.
    has_misfits: bool,
    /// Both are sorted by fact.
    packed: ThinVec<Packed>,
    others: ThinVec<Note>,
}

impl Notes {
    #[inline]
    pub fn get(&self, fact: Fact) -> Option<Note> {
        match self.subject(fact).map(|subject| self.search(subject)) {
            Some(found) if !found.is_empty() => Some(self.read(fact, found)),
            _ => self.other(fact),
        }
    }

    /// Gives `revise` the note of a fact, and writes the value that it returns, as seen `now`.
    #[inline(always)]
    pub fn revise(&mut self, fact: Fact, now: Time, revise: impl FnOnce(Option<Note>) -> Option<u64>) {
        let place = self.subject(fact).map(|subject| (subject, self.search(subject))).filter(|it| !it.1.is_empty());
        let old = place.clone().map_or_else(|| self.other(fact), |(_, found)| Some(self.read(fact, found)));
        let Some(bits) = revise(old) else { return };
        let value = squeeze(fact, bits);
        match place.zip(packed_date(now)) {
            Some(((subject, found), date)) if found.len() == width(value) => {
                found.zip(Packed::all(subject, date, value)).for_each(|(position, new)| self.packed[position] = new)
            }
            _ => self.set(Note { fact, bits, seen: now }),
        }
    }

    #[inline(never)]
    pub fn set(&mut self, note: Note) {
        if self.packed.is_empty() {
            (self.home, self.has_misfits) = (note.fact.thing().home(), !self.others.is_empty());
        }

        let Some((subject, date)) = self.subject(note.fact).zip(packed_date(note.seen)) else {
            self.remove_packed(note.fact);
            self.has_misfits |= note.fact.thing().home() == self.home;
            return match self.search_others(note.fact) {
                Ok(found) => self.others[found] = note,
                Err(gap) => self.others.with_room().insert(gap, note),
            };
        };
        let (found, value) = (self.search(subject), squeeze(note.fact, note.bits));
        if found.is_empty() {
            self.remove_other(note.fact);
        }
        for (position, new) in (found.start..).zip(Packed::all(subject, date, value)) {
            if position < found.end {
                self.packed[position] = new
            } else {
                self.packed.with_room().insert(position, new)
            }
        }
        if found.len() > width(value) {
            self.packed.remove(found.end - 1);
        }
    }

    pub fn remove(&mut self, fact: Fact) {
        self.remove_packed(fact);
        self.remove_other(fact);
    }

    /// Drops the notes on things that have `vanished`. `declared` says how many things of a settlement cannot have.
    pub fn forget(&mut self, declared: impl Fn(SettlementId) -> usize, vanished: impl Fn(ThingId) -> bool) {
        let (home, first) = (self.home, (declared(self.home) as u64) << KEY_BITS);
        let is_lost =
            |it: &Packed| it.subject() >= first && vanished(ThingId::new(home, (it.subject() >> KEY_BITS) as usize));
        if self.packed.iter().rev().take_while(|it| it.subject() >= first).any(is_lost) {
            self.packed.retain(|it| !is_lost(it));
            trim(&mut self.packed);
        }
        if !self.others.is_empty() {
            self.others.retain(|note| !vanished(note.fact.thing()));
            trim(&mut self.others);
        }
    }

    /// There are no more than this.
    pub fn most(&self) -> usize {
        self.packed.len() + self.others.len()
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        loci_rules::prefetch(&*self.packed);
    }

    /// In order of fact.
    pub fn iter(&self) -> impl Iterator<Item = Note> {
        let mut packed = self.unpack(0).peekable();
        let mut others = self.others.iter().copied().peekable();
        std::iter::from_fn(move || {
            let other = others.next_if(|other| packed.peek().is_none_or(|next| other.fact < next.fact));
            other.or_else(|| packed.next())
        })
    }

    /// Those of things from other settlements than this, in no order that may matter.
    #[inline]
    pub fn beyond(&self, home: SettlementId) -> impl Iterator<Item = Note> {
        let others = self.others.iter().copied().filter(move |note| note.fact.thing().home() != home);
        others.chain(self.unpack(if self.home == home { self.packed.len() } else { 0 }))
    }

    /// A heading without its date. `None` for a fact that does not fit in one.
    #[inline(always)]
    fn subject(&self, fact: Fact) -> Option<u64> {
        let key = match fact.key() {
            Key::Place => 0,
            Key::Prop(prop) if prop.0 < FIRST_STOCK - 1 => prop.0 + 1,
            Key::Stock(good) if good.0 < GOODS => FIRST_STOCK + good.0,
            _ => return None,
        };
        let thing = fact.thing();
        (thing.home() == self.home && thing.local() < THINGS)
            .then(|| (thing.local() as u64) << KEY_BITS | u64::from(key))
    }

    /// From a position on.
    fn unpack(&self, mut position: usize) -> impl Iterator<Item = Note> {
        std::iter::from_fn(move || {
            let subject = self.packed.get(position)?.subject();
            let key = match (subject % (1 << KEY_BITS)) as u16 {
                0 => Key::Place,
                stock @ FIRST_STOCK.. => Key::Stock(GoodId(stock - FIRST_STOCK)),
                prop => Key::Prop(PropId(prop - 1)),
            };
            let (thing, found) =
                (ThingId::new(self.home, (subject >> KEY_BITS) as usize), self.entries(subject, position));
            position = found.end;
            Some(self.read(Fact::new(thing, key), found))
        })
    }

    #[inline(always)]
    fn read(&self, fact: Fact, found: Range<usize>) -> Note {
        let Packed { heading, half } = self.packed[found.start];
        let upper = if found.len() > 1 { self.packed[found.start + 1].half } else { 0 };
        let bits = unsqueeze(fact, u64::from(upper) << 32 | u64::from(half));
        Note { fact, bits, seen: Time((heading % (1 << DATE_BITS)) as i64) }
    }

    #[inline(always)]
    fn search(&self, subject: u64) -> Range<usize> {
        self.entries(subject, self.packed.partition_point(|packed| { packed.heading } < subject << DATE_BITS))
    }

    /// Those of a subject, which start at a position if there are any.
    #[inline(always)]
    fn entries(&self, subject: u64, start: usize) -> Range<usize> {
        let is_its = |position| self.packed.get(position).is_some_and(|it: &Packed| it.subject() == subject);
        start..start + if is_its(start) { 1 + usize::from(is_its(start + 1)) } else { 0 }
    }

    #[inline]
    fn other(&self, fact: Fact) -> Option<Note> {
        let may_have = self.has_misfits || fact.thing().home() != self.home;
        may_have.then(|| self.search_others(fact).ok()).flatten().map(|found| self.others[found])
    }

    #[inline]
    fn search_others(&self, fact: Fact) -> Result<usize, usize> {
        self.others.binary_search_by_key(&fact, |note| note.fact)
    }

    fn remove_packed(&mut self, fact: Fact) {
        if let Some(found) = self.subject(fact).map(|subject| self.search(subject)) {
            self.packed.drain(found);
            trim(&mut self.packed);
        }
    }

    fn remove_other(&mut self, fact: Fact) {
        if let Ok(found) = self.search_others(fact) {
            self.others.remove(found);
            trim(&mut self.others);
        }
    }
}

#[inline(always)]
fn packed_date(time: Time) -> Option<u64> {
    Some(time.0 as u64).filter(|date| date >> DATE_BITS == 0)
}

impl FromIterator<Note> for Notes {
    /// Of several for one fact, the last is kept.
    fn from_iter<I: IntoIterator<Item = Note>>(notes: I) -> Self {
        let (source, mut notes) = (notes.into_iter(), Vec::new());
        notes.reserve_exact(source.size_hint().1.unwrap_or(0));
        source.for_each(|note| notes.push(note));
        // They mostly come sorted, so the middle one is of the settlement that most are of.
        let Some(home) = notes.get(notes.len() / 2).map(|note| note.fact.thing().home()) else {
            return Self::default();
        };
        let (mut all, mut next) = (Self { home, ..Self::default() }, 0);
        let at_home = notes.iter().filter(|note| note.fact.thing().home() == home);
        all.packed.reserve_exact(at_home.map(|note| width(squeeze(note.fact, note.bits))).sum());
        // Those that come in order need no search.
        let first = notes.iter().take_while(|note| note.fact.thing().home() != home).count();
        let mut rest = &notes[first..];
        while let [note, later @ ..] = rest {
            let subject = all.subject(note.fact).filter(|&subject| subject >= next);
            let Some((subject, date)) = subject.zip(packed_date(note.seen)) else { break };
            Packed::all(subject, date, squeeze(note.fact, note.bits)).for_each(|packed| all.packed.push(packed));
            (next, rest) = (subject + 1, later);
        }
        notes[..first].iter().chain(rest).for_each(|&note| all.set(note));
        all.packed.shrink_to_fit();
        all
    }
}

impl PartialEq for Notes {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use loci_rules::Dice;

    use super::*;

    #[test]
    fn notes_read_the_same_whether_or_not_they_fit_in_a_heading() {
        let (mut notes, mut model) = (Notes::default(), BTreeMap::new());
        for turn in 0..20_000 {
            let pick = |salt: u64, options: &[u64]| options[Dice(turn).with(salt).below(options.len() as u64) as usize];
            let number = pick(0, &[0, 127, 128, 382, 383, 9000]) as u16;
            let key = [Key::Place, Key::Prop(PropId(number)), Key::Stock(GoodId(number))][pick(1, &[0, 1, 2]) as usize];
            let local = pick(2, &[0, THINGS as u64 - 1, THINGS as u64]) as usize;
            let fact = Fact::new(ThingId::new(SettlementId(pick(3, &[0, 1, 2]) as u32), local), key);
            let seen = Time(pick(4, &[0, 5, (1 << DATE_BITS) - 1, 1 << DATE_BITS]) as i64);
            // Every so often all are forgotten, so that another settlement's come to be packed.
            if turn % 2000 > 1000 {
                model.remove(&fact);
                notes.remove(fact);
            } else {
                let bits = turn.rotate_left(pick(5, &[0, 24, 30, 32, 50, 62]) as u32);
                model.insert(fact, Note { fact, bits, seen });
                if turn % 2 == 0 { notes.set(model[&fact]) } else { notes.revise(fact, seen, |_| Some(bits)) }
            }
            assert_eq!(notes.get(fact), model.get(&fact).copied());
            assert!(notes.iter().eq(model.values().copied()));
            let foreign = model.keys().filter(|fact| fact.thing().home() != SettlementId(1)).count();
            assert_eq!(notes.beyond(SettlementId(1)).count(), foreign);
            assert_eq!(notes.iter().collect::<Notes>(), notes);
        }
    }
}
