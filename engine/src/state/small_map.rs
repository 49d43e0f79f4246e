//! An ordered map that is small or seldom gains a key, in one block with no room to spare. A `BTreeMap` of a few entries takes
//! several times as much, in every settlement.

use loci_rules::Lasting;

#[derive(Clone, Debug)]
pub struct SmallMap<K, V>(Vec<(K, V)>);

impl<K, V> Default for SmallMap<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Copy + Ord, V> SmallMap<K, V> {
    #[inline]
    fn search(&self, key: &K) -> Result<usize, usize> {
        self.0.binary_search_by_key(key, |entry| entry.0)
    }

    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.search(key).ok().map(|found| &self.0[found].1)
    }

    #[inline]
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.search(key).ok().map(|found| &mut self.0[found].1)
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let position = self.search(&key).unwrap_or_else(|gap| {
            self.0.with_room().insert(gap, (key, make()));
            gap
        });
        &mut self.0[position].1
    }

    pub fn insert(&mut self, key: K, value: V) {
        match self.search(&key) {
            Ok(found) => self.0[found].1 = value,
            Err(gap) => self.0.with_room().insert(gap, (key, value)),
        }
    }

    pub fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, value)| self.insert(key, value));
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.search(key).ok().map(|found| self.0.remove(found).1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    /// From a key on.
    pub fn iter_from(&self, first: K) -> impl Iterator<Item = (&K, &V)> {
        self.0[self.0.partition_point(|entry| entry.0 < first)..].iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|(_, value)| value)
    }
}
