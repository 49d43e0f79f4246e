//! Which instances of plots have read what. It follows from the state and is never saved: to look at an instance too
//! often does no harm.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::plot::InstanceId;

/// A source is a fact, or for the plots that no one shard runs, a whole settlement.
#[derive(Clone, Debug)]
pub struct Readers<Source> {
    by_source: BTreeSet<(Source, InstanceId)>,
    /// All that each read at its last look, whether or not that has changed since.
    sources: BTreeMap<InstanceId, Vec<Source>>,
}

impl<Source> Default for Readers<Source> {
    fn default() -> Self {
        Self { by_source: BTreeSet::new(), sources: BTreeMap::new() }
    }
}

impl<Source: Copy + Ord> Readers<Source> {
    pub fn sources_of(&self, reader: InstanceId) -> &[Source] {
        self.sources.get(&reader).map_or(&[], Vec::as_slice)
    }

    /// In place of what it had read before.
    pub fn enter(&mut self, reader: InstanceId, sources: Vec<Source>) {
        self.forget(reader);
        if !sources.is_empty() {
            self.by_source.extend(sources.iter().map(|&source| (source, reader)));
            self.sources.insert(reader, sources);
        }
    }

    pub fn forget(&mut self, reader: InstanceId) {
        for source in self.sources.remove(&reader).unwrap_or_default() {
            self.by_source.remove(&(source, reader));
        }
    }

    pub fn include(&self, source: Source) -> bool {
        self.first_of(source, source).is_some()
    }

    /// What all of them have read, if that is one source.
    pub fn only_source(&self) -> Option<Source> {
        let (&(first, _), &(last, _)) = self.by_source.first().zip(self.by_source.last())?;
        (first == last).then_some(first)
    }

    /// Takes off one reader of any source from `first` to `last`.
    pub fn pop(&mut self, first: Source, last: Source) -> Option<InstanceId> {
        self.first_of(first, last).inspect(|entry| _ = self.by_source.remove(entry)).map(|(_, reader)| reader)
    }

    /// Takes off all of them.
    pub fn drain(&mut self) -> impl Iterator<Item = InstanceId> + use<Source> {
        std::mem::take(self).sources.into_keys()
    }

    fn first_of(&self, first: Source, last: Source) -> Option<(Source, InstanceId)> {
        self.by_source.range((first, InstanceId::FIRST)..).next().copied().filter(|&(source, _)| source <= last)
    }
}
