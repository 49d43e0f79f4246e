//! An actor's notes, at most one for each fact. They are the largest part of a mind, so most are packed.

use loci_rules::{Fact, GoodId, Key, PropId, SettlementId, ThingId, Time, trim, with_room};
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

#[derive(Clone, Copy, Debug)]
struct Packed {
    heading: u64,
    bits: u64,
}

impl Packed {
    #[inline(always)]
    fn new(subject: u64, date: u64, bits: u64) -> Self {
        Self { heading: subject << DATE_BITS | date, bits }
    }

    #[inline(always)]
    fn note(self, fact: Fact) -> Note {
        Note { fact, bits: self.bits, seen: Time((self.heading % (1 << DATE_BITS)) as i64) }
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
            Some(Ok(found)) => Some(self.packed[found].note(fact)),
            _ => self.other(fact),
        }
    }

    /// Gives `revise` the note of a fact, and writes the value that it returns, as seen `now`.
    #[inline(always)]
    pub fn revise(&mut self, fact: Fact, now: Time, revise: impl FnOnce(Option<Note>) -> Option<u64>) {
        let place = self.subject(fact).and_then(|subject| Some((subject, self.search(subject).ok()?)));
        let old = place.map_or_else(|| self.other(fact), |(_, found)| Some(self.packed[found].note(fact)));
        match (revise(old), place.zip(packed_date(now))) {
            (None, _) => {}
            (Some(bits), Some(((subject, found), date))) => self.packed[found] = Packed::new(subject, date, bits),
            (Some(bits), None) => self.set(Note { fact, bits, seen: now }),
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
                Err(gap) => with_room!(self.others).insert(gap, note),
            };
        };
        let packed = Packed::new(subject, date, note.bits);
        match self.search(subject) {
            Ok(found) => self.packed[found] = packed,
            Err(gap) => {
                with_room!(self.packed).insert(gap, packed);
                self.remove_other(note.fact);
            }
        }
    }

    pub fn remove(&mut self, fact: Fact) {
        self.remove_packed(fact);
        self.remove_other(fact);
    }

    pub fn count(&self) -> usize {
        self.packed.len() + self.others.len()
    }

    /// In order of fact.
    pub fn iter(&self) -> impl Iterator<Item = Note> {
        let mut packed = self.packed.iter().map(|&packed| self.unpack(packed)).peekable();
        let mut others = self.others.iter().copied().peekable();
        std::iter::from_fn(move || {
            let other = others.next_if(|other| packed.peek().is_none_or(|next| other.fact < next.fact));
            other.or_else(|| packed.next())
        })
    }

    /// Those of things from other settlements than this, in no order that may matter.
    #[inline]
    pub fn beyond(&self, home: SettlementId) -> impl Iterator<Item = Note> {
        let packed = if self.home == home { &[] } else { &self.packed[..] };
        let others = self.others.iter().copied().filter(move |note| note.fact.thing().home() != home);
        others.chain(packed.iter().map(|&packed| self.unpack(packed)))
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

    fn unpack(&self, packed: Packed) -> Note {
        let subject = packed.heading >> DATE_BITS;
        let key = match (subject % (1 << KEY_BITS)) as u16 {
            0 => Key::Place,
            stock @ FIRST_STOCK.. => Key::Stock(GoodId(stock - FIRST_STOCK)),
            prop => Key::Prop(PropId(prop - 1)),
        };
        let thing = ThingId::new(self.home, (subject >> KEY_BITS) as usize);
        packed.note(Fact::new(thing, key))
    }

    #[inline(always)]
    fn search(&self, subject: u64) -> Result<usize, usize> {
        self.packed.binary_search_by_key(&subject, |packed| packed.heading >> DATE_BITS)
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
        if let Some(Ok(found)) = self.subject(fact).map(|subject| self.search(subject)) {
            self.packed.remove(found);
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
        all.packed.reserve_exact(notes.iter().filter(|note| note.fact.thing().home() == home).count());
        // Those that come in order need no search.
        let first = notes.iter().take_while(|note| note.fact.thing().home() != home).count();
        for note in &notes[first..] {
            let subject = all.subject(note.fact).filter(|&subject| subject >= next);
            let Some((subject, date)) = subject.zip(packed_date(note.seen)) else { break };
            all.packed.push(Packed::new(subject, date, note.bits));
            next = subject + 1;
        }
        let rest = &notes[first + all.packed.len()..];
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
                model.insert(fact, Note { fact, bits: turn, seen });
                notes.set(model[&fact]);
            }
            assert_eq!(notes.get(fact), model.get(&fact).copied());
            assert!(notes.iter().eq(model.values().copied()));
            let foreign = model.keys().filter(|fact| fact.thing().home() != SettlementId(1)).count();
            assert_eq!(notes.beyond(SettlementId(1)).count(), foreign);
            assert_eq!(notes.iter().collect::<Notes>(), notes);
        }
    }
}
