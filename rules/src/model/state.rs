//! What one thing is like at present. Whatever drifts is stored as (value, since) and computed when read.

use crate::{Duration, GoodId, Key, Kind, KindId, Place, PropId, PropSpec, Rulebook, Time};

/// The most of one good that one holder can have. Amounts stay exact as floats.
pub const STOCK_MAX: u64 = (1 << 48) - 1;
/// The most of one good that a world may begin with, and the most that it may make. Together they fit a signed 64 bits,
/// and so does every sum of what is used or held.
pub const LEDGER_MAX: u64 = 4_000_000_000_000_000_000;

/// Bits that say which sides of a thing have ever changed.
pub struct Changed;

impl Changed {
    pub const PLACE: u32 = 1;
    pub const GOODS: u32 = 2;
    pub const PROPS: u32 = !(Self::PLACE | Self::GOODS);
    pub const ALL: u32 = u32::MAX;

    /// 0 for a prop that the kind lacks.
    #[inline]
    pub fn of(kind: &Kind, key: Key) -> u32 {
        match key {
            Key::Place => Self::PLACE,
            Key::Prop(prop) => kind.prop(prop).map_or(0, Self::prop),
            Key::Stock(_) => Self::GOODS,
        }
    }

    /// Props share bits in a kind that has many.
    #[inline]
    pub fn prop(prop: &PropSpec) -> u32 {
        4 << if prop.cell < 30 { prop.cell } else { prop.cell % 30 }
    }
}

/// How a number moves by itself, and the range that it stays in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    pub per_hour: f64,
    pub min: f64,
    pub max: f64,
}

impl Drift {
    pub const STILL: Self = Self { per_hour: 0.0, min: f64::NEG_INFINITY, max: f64::INFINITY };

    #[inline]
    pub fn moves(&self) -> bool {
        self.per_hour != 0.0
    }

    /// The end of the range that it moves toward.
    #[inline]
    pub(crate) fn stop(&self) -> f64 {
        if self.per_hour > 0.0 { self.max } else { self.min }
    }

    #[inline(always)]
    fn moved_on(&self, value: f64, since: Time, time: Time) -> f64 {
        // A step that lands late may read at an instant before somebody else's write.
        let elapsed = (time.0 - since.0).max(0) as f64;
        self.bound(value + self.per_hour * elapsed / Duration::HOUR.0 as f64)
    }

    #[inline]
    pub fn bound(&self, value: f64) -> f64 {
        let raised = if value < self.min { self.min } else { value };
        if raised > self.max { self.max } else { raised }
    }
}

/// A prop as it was last written. NaN stands for no value: a read through `none`, or of a prop that a thing lacks.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    pub value: f64,
    pub since: Time,
    pub drift: &'a Drift,
}

impl Reading<'_> {
    pub const MISSING: Reading<'static> = Reading { value: f64::NAN, since: Time(0), drift: &Drift::STILL };

    #[inline]
    pub fn at(self, time: Time) -> f64 {
        if self.drift.moves() { self.drift.moved_on(self.value, self.since, time) } else { self.value }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub kind: KindId,
    pub place: Place,
    /// How many of the words are for props.
    cells: u16,
    /// First the props, as the kind lays them out: a float each, and the `since` of one that drifts. Then the stocks,
    /// sorted, with the good in the top 16 bits and the amount below. A good that ran out keeps its entry.
    words: Box<[u64]>,
}

impl State {
    #[inline]
    pub fn new(kind: KindId, cells: usize, place: Place) -> Self {
        Self::holding(kind, cells, place, &[])
    }

    /// No good may come twice.
    #[inline]
    pub fn holding(kind: KindId, cells: usize, place: Place, stocks: &[(GoodId, u64)]) -> Self {
        let mut words = Vec::with_capacity(cells + stocks.len());
        words.resize(cells, 0);
        words.extend(stocks.iter().map(|&(good, amount)| stock_entry(good, amount)));
        if stocks.len() > 1 {
            words[cells..].sort_unstable();
        }
        Self { kind, place, cells: cells as u16, words: words.into() }
    }

    #[inline]
    pub fn read<'a>(&self, prop: &'a PropSpec) -> Reading<'a> {
        let (cell, drift) = (prop.cell, &prop.drift);
        let since = if drift.moves() { self.since(cell) } else { Time(0) };
        Reading { value: f64::from_bits(self.words[cell]), since, drift }
    }

    /// The same as reading it `at` a time, for a prop that is known to drift.
    #[inline(always)]
    pub(crate) fn drifted(&self, cell: usize, drift: &Drift, time: Time) -> f64 {
        let since = self.since(cell);
        drift.moved_on(f64::from_bits(self.words[cell]), since, time)
    }

    #[inline]
    fn since(&self, cell: usize) -> Time {
        Time(self.words[cell + 1] as i64)
    }

    #[inline]
    fn set_since(&mut self, cell: usize, time: Time) {
        self.words[cell + 1] = time.0 as u64;
    }

    #[inline]
    pub fn reading<'a>(&self, rules: &'a Rulebook, prop: PropId) -> Reading<'a> {
        rules.kind(self.kind).prop(prop).map_or(Reading::MISSING, |prop| self.read(prop))
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        crate::prefetch(&*self.words);
    }

    #[inline]
    pub fn write(&mut self, prop: &PropSpec, value: f64, time: Time) {
        self.words[prop.cell] = prop.drift.bound(value).to_bits();
        if prop.drift.moves() {
            self.set_since(prop.cell, self.since(prop.cell).max(time));
        }
    }

    /// Takes a drifting prop back to before it was written, such that it drifts to the value that it was given.
    pub fn rewind(&mut self, prop: &PropSpec, time: Time) {
        let Reading { value, since, drift } = self.read(prop);
        if drift.moves() && since > time {
            let hours = if value == drift.stop() { 0.0 } else { (since - time).0 as f64 / Duration::HOUR.0 as f64 };
            self.words[prop.cell] = drift.bound(value - drift.per_hour * hours).to_bits();
            self.set_since(prop.cell, time);
        }
    }

    #[inline]
    pub fn stock(&self, good: GoodId) -> u64 {
        self.stocks().find(|&(held, _)| held == good).map_or(0, |(_, amount)| amount)
    }

    #[inline]
    pub fn stocks(&self) -> impl Iterator<Item = (GoodId, u64)> + '_ {
        self.words[self.cells.into()..].iter().map(|entry| (GoodId((entry >> 48) as u16), entry & STOCK_MAX))
    }

    /// One side as a mind notes it.
    pub fn bits(&self, rules: &Rulebook, key: Key, time: Time) -> u64 {
        match key {
            Key::Place => self.place.to_bits(),
            Key::Prop(prop) => self.reading(rules, prop).at(time).to_bits(),
            Key::Stock(good) => self.stock(good),
        }
    }

    pub fn set_stock(&mut self, good: GoodId, amount: u64) {
        let position = usize::from(self.cells) + self.stocks().take_while(|&(held, _)| held < good).count();
        let entry = stock_entry(good, amount);
        match self.words.get_mut(position).filter(|old| **old >> 48 == entry >> 48) {
            Some(old) => *old = entry,
            None => self.insert_word(position, entry),
        }
    }

    /// The block is grown, not replaced. A worker would else leave a hole in the heap of the thread that made the world.
    #[inline(never)]
    fn insert_word(&mut self, position: usize, word: u64) {
        let mut words = std::mem::take(&mut self.words).into_vec();
        words.reserve_exact(1);
        words.insert(position, word);
        self.words = words.into();
    }
}

#[inline]
fn stock_entry(good: GoodId, amount: u64) -> u64 {
    debug_assert!(amount <= STOCK_MAX);
    u64::from(good.0) << 48 | amount
}
