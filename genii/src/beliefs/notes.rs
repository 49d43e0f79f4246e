//! An actor's notes, at most one for each fact. They are the largest part of a mind, so most are packed.

use std::ops::{Range, RangeInclusive};

use loci_rules::{Fact, GoodId, Key, Lasting, Location, Place, PropId, SettlementId, Short, Spot, ThingId, Time, trim};
use smallvec::SmallVec;
use thin_vec::ThinVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub fact: Fact,
    /// A prop's float, an amount or a [`Place`](loci_rules::Place), as it was when `seen`.
    pub bits: u64,
    pub seen: Time,
}

/// A packed note's *subject* is its thing's number and its key.
const KEY_BITS: u8 = 9;
const FIRST_STOCK: u16 = 384;
const GOODS: u16 = (1 << KEY_BITS) - FIRST_STOCK;
const THING_BITS: RangeInclusive<u8> = 8..=17;
/// From the world's first day or so to its first eight years.
const DATE_BITS: RangeInclusive<u8> = 27..=38;
/// Numbers from this one up are taken as their distance from it, which leaves out most of the exponent.
const SMALLEST_USUAL: u64 = (1.0f64 / 64.0).to_bits();

/// How one actor's words are divided, in bits. Each starts with a subject. A note's first goes on with its date, and
/// then has room for most values. Others continue in a second, or take three and are not squeezed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Widths {
    thing: u8,
    /// All that follows the subject, and what the date leaves of that.
    body: u8,
    value: u8,
}

impl Default for Widths {
    fn default() -> Self {
        Self::new(*THING_BITS.start(), *DATE_BITS.start())
    }
}

impl Widths {
    fn new(thing: u8, date: u8) -> Self {
        let body = u64::BITS as u8 - thing - KEY_BITS;
        Self { thing, body, value: body - date }
    }

    /// With room for a note's thing and date too, if there can be.
    #[inline]
    fn including(self, note: &Note) -> Self {
        let length = |number: u64| (u64::BITS - number.leading_zeros()) as u8;
        let thing = self.thing.max(length(note.fact.thing().local() as u64));
        let date = (self.body - self.value).max(length(note.seen.0 as u64));
        if THING_BITS.contains(&thing) && DATE_BITS.contains(&date) { Self::new(thing, date) } else { self }
    }

    #[inline(always)]
    fn date(self, time: Time) -> Option<u64> {
        Some(time.0 as u64).filter(|date| date >> (self.body - self.value) == 0)
    }

    /// A note's first word. It takes the lowest bits of `value`.
    #[inline(always)]
    fn heading(self, (subject, date): (u64, u64), value: u64) -> u64 {
        subject << self.body | date << self.value | lowest(self.value, value)
    }

    #[inline(always)]
    fn pack(self, label @ (subject, _): (u64, u64), note: &Note) -> impl ExactSizeIterator<Item = u64> + use<> {
        let (value, count) = match squeeze(note.fact, note.bits) {
            Some(value) if value >> self.value == 0 => (value, 1),
            Some(value) if value >> self.value >> self.body == 0 => (value, 2),
            _ => (note.bits, 3),
        };
        let sequel = |rest| subject << self.body | lowest(self.body, rest);
        let rest = value >> self.value;
        [self.heading(label, value), sequel(rest), sequel(rest >> self.body)].into_iter().take(count)
    }

    #[inline(always)]
    fn unpack(self, fact: Fact, words: &[u64]) -> Note {
        let (first, sequel) = (lowest(self.value, words[0]), |word| lowest(self.body, word));
        let bits = match *words {
            [_, second] => unsqueeze(fact, sequel(second) << self.value | first),
            [_, second, third] => (sequel(third) << self.body | sequel(second)) << self.value | first,
            _ => unsqueeze(fact, first),
        };
        Note { fact, bits, seen: Time((sequel(words[0]) >> self.value) as i64) }
    }
}

#[inline(always)]
fn lowest(bits: u8, of: u64) -> u64 {
    of & !(u64::MAX << bits)
}

/// Rearranges a value such that an amount, a whole number or a place near the thing's home is small.
#[inline(always)]
fn squeeze(fact: Fact, bits: u64) -> Option<u64> {
    match (fact.key(), f64::from_bits(bits) as u32) {
        (Key::Stock(_), _) => Some(bits),
        (Key::Prop(_), whole) if f64::from(whole).to_bits() == bits => Some(u64::from(whole) << 1),
        (Key::Prop(_), _) => bits.wrapping_sub(SMALLEST_USUAL).checked_mul(2).map(|doubled| doubled | 1),
        (Key::Place, _) => Some(toggle_home(fact, bits).rotate_left(2)),
    }
}

#[inline(always)]
fn unsqueeze(fact: Fact, value: u64) -> u64 {
    match fact.key() {
        Key::Stock(_) => value,
        Key::Prop(_) if value & 1 == 0 => f64::from((value >> 1) as u32).to_bits(),
        Key::Prop(_) => (value >> 1) + SMALLEST_USUAL,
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
    widths: Widths,
    /// Both are sorted by fact.
    packed: ThinVec<u64>,
    others: ThinVec<Note>,
}

impl Notes {
    #[inline]
    pub fn get(&self, fact: Fact) -> Option<Note> {
        match self.subject(fact).map(|subject| self.search(subject)) {
            Some(found) if !found.is_empty() => Some(self.widths.unpack(fact, &self.packed[found])),
            _ => self.other(fact),
        }
    }

    /// Gives `revise` the note of a fact, and writes the value that it returns, as seen `now`.
    #[inline(always)]
    pub fn revise(&mut self, fact: Fact, now: Time, revise: impl FnOnce(Option<Note>) -> Option<u64>) {
        let place = self.subject(fact).map(|subject| (subject, self.search(subject))).filter(|it| !it.1.is_empty());
        let old = place
            .clone()
            .map_or_else(|| self.other(fact), |(_, found)| Some(self.widths.unpack(fact, &self.packed[found])));
        let Some(bits) = revise(old) else { return };
        let note = Note { fact, bits, seen: now };
        match place.zip(self.widths.date(now)) {
            Some(((subject, found), date)) if old.is_some_and(|old| old.bits == bits) => {
                let first = &mut self.packed[found.start];
                *first = self.widths.heading((subject, date), *first);
            }
            Some(((subject, found), date)) => self.write(found, (subject, date), &note),
            None => self.set(note),
        }
    }

    #[inline(never)]
    pub fn set(&mut self, note: Note) {
        if self.packed.is_empty() {
            (self.home, self.has_misfits) = (note.fact.thing().home(), !self.others.is_empty());
        }

        let Some(label) = self.label(&note).or_else(|| self.widen_for(&note)) else {
            self.remove_packed(note.fact);
            self.has_misfits |= note.fact.thing().home() == self.home;
            return match self.search_others(note.fact) {
                Ok(found) => self.others[found] = note,
                Err(gap) => self.others.with_room().insert(gap, note),
            };
        };
        let found = self.search(label.0);
        if found.is_empty() {
            self.remove_other(note.fact);
        }
        self.write(found, label, &note);
    }

    /// Packs a note in place of the words that were `found` for it.
    #[inline(never)]
    fn write(&mut self, found: Range<usize>, label: (u64, u64), note: &Note) {
        let words = self.widths.pack(label, note);
        let end = found.start + words.len();
        for (position, word) in (found.start..).zip(words) {
            if position < found.end {
                self.packed[position] = word
            } else {
                self.packed.with_room().insert(position, word)
            }
        }
        if end < found.end {
            self.packed.drain(end..found.end);
        }
    }

    /// A note's subject and date, if both fit in a word.
    #[inline(always)]
    fn label(&self, note: &Note) -> Option<(u64, u64)> {
        self.subject(note.fact).zip(self.widths.date(note.seen))
    }

    /// The same, once the words have been divided anew for it.
    fn widen_for(&mut self, note: &Note) -> Option<(u64, u64)> {
        let widths = self.widths.including(note);
        if widths != self.widths && note.fact.thing().home() == self.home {
            let notes: Vec<_> = self.unpack(0).collect();
            self.widths = widths;
            self.pack_anew(&notes);
        }
        self.label(note)
    }

    /// Makes these the packed notes, for as long as they fit and come in order. Returns the rest.
    fn pack_anew<'n>(&mut self, mut notes: &'n [Note]) -> &'n [Note] {
        let (mut words, mut next) = (SmallVec::<[u64; 128]>::new(), 0);
        while let [note, later @ ..] = notes
            && let Some(label) = self.label(note).filter(|&(subject, _)| subject >= next)
        {
            self.widths.pack(label, note).push_onto(&mut words);
            (next, notes) = (label.0 + 1, later);
        }
        self.packed = ThinVec::with_capacity(words.len());
        self.packed.extend_from_slice(&words);
        notes
    }

    pub fn remove(&mut self, fact: Fact) {
        self.remove_packed(fact);
        self.remove_other(fact);
    }

    /// Drops the notes on things that have `vanished`. `declared` says how many things of a settlement cannot have.
    pub fn forget(&mut self, declared: impl Fn(SettlementId) -> usize, vanished: impl Fn(ThingId) -> bool) {
        let (home, first) = (self.home, (declared(self.home) as u64) << KEY_BITS);
        let body = self.widths.body;
        let is_lost =
            |word: &u64| word >> body >= first && vanished(ThingId::new(home, (word >> body >> KEY_BITS) as usize));
        if self.packed.iter().rev().take_while(|&word| word >> body >= first).any(is_lost) {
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

    /// `None` for a fact that does not fit in a word.
    #[inline(always)]
    fn subject(&self, fact: Fact) -> Option<u64> {
        let key = match fact.key() {
            Key::Place => 0,
            Key::Prop(prop) if prop.0 < FIRST_STOCK - 1 => prop.0 + 1,
            Key::Stock(good) if good.0 < GOODS => FIRST_STOCK + good.0,
            _ => return None,
        };
        let thing = fact.thing();
        (thing.home() == self.home && thing.local() >> self.widths.thing == 0)
            .then(|| (thing.local() as u64) << KEY_BITS | u64::from(key))
    }

    /// From a position on.
    fn unpack(&self, mut position: usize) -> impl Iterator<Item = Note> {
        std::iter::from_fn(move || {
            let subject = self.packed.get(position)? >> self.widths.body;
            let key = match (subject % (1 << KEY_BITS)) as u16 {
                0 => Key::Place,
                stock @ FIRST_STOCK.. => Key::Stock(GoodId(stock - FIRST_STOCK)),
                prop => Key::Prop(PropId(prop - 1)),
            };
            let (thing, found) =
                (ThingId::new(self.home, (subject >> KEY_BITS) as usize), self.entries(subject, position));
            position = found.end;
            Some(self.widths.unpack(Fact::new(thing, key), &self.packed[found]))
        })
    }

    #[inline(always)]
    fn search(&self, subject: u64) -> Range<usize> {
        self.entries(subject, self.packed.partition_point(|&word| word < subject << self.widths.body))
    }

    /// Those of a subject, which start at a position if there are any.
    #[inline(always)]
    fn entries(&self, subject: u64, start: usize) -> Range<usize> {
        let is_its = |position| self.packed.get(position).is_some_and(|word: &u64| word >> self.widths.body == subject);
        start..(start..start + 3).find(|&position| !is_its(position)).unwrap_or(start + 3)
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
        let at_home = || notes.iter().filter(|note| note.fact.thing().home() == home);
        let extremes = [at_home().next_back(), at_home().max_by_key(|note| note.seen)];
        let widths = extremes.into_iter().flatten().fold(Widths::default(), Widths::including);
        let mut all = Self { home, widths, ..Self::default() };
        let (before, from_home) = notes.split_at(notes.iter().take_while(|it| it.fact.thing().home() != home).count());
        let rest = all.pack_anew(from_home);
        before.iter().chain(rest).for_each(|&note| all.set(note));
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
    fn notes_read_the_same_whether_or_not_they_fit_in_a_word() {
        let (mut notes, mut model) = (Notes::default(), BTreeMap::new());
        let (things, dates) = (1 << THING_BITS.end(), 1 << DATE_BITS.end());
        for turn in 0..20_000 {
            let pick = |salt: u64, options: &[u64]| options[Dice(turn).with(salt).below(options.len() as u64) as usize];
            let number = pick(0, &[0, 127, 128, 382, 383, 9000]) as u16;
            let key = [Key::Place, Key::Prop(PropId(number)), Key::Stock(GoodId(number))][pick(1, &[0, 1, 2]) as usize];
            let local = pick(2, &[0, (things - 1) >> (9 - turn / 2000), things]) as usize;
            let fact = Fact::new(ThingId::new(SettlementId(pick(3, &[0, 1, 2]) as u32), local), key);
            let seen = Time(pick(4, &[0, 5, (dates - 1) >> 12u64.saturating_sub(turn / 1400), dates, u64::MAX]) as i64);
            // Every so often all are forgotten, so that another settlement's come to be packed.
            if turn % 2000 > 1000 {
                model.remove(&fact);
                notes.remove(fact);
            } else {
                let numbers = [0.0, -0.0, 7.0, turn as f64, turn as f64 / 7.0, -1.0, 1e-3, 1e300, f64::NAN];
                let rotated = turn.rotate_left(pick(5, &[0, 24, 30, 32, 50, 62]) as u32);
                let bits = pick(6, &[rotated, pick(7, &numbers.map(f64::to_bits)), turn % 3]);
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
