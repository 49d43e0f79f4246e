//! The running world to the records of `loci_save`, and back. Each file has both ways for one part of the state.
//!
//! A new saved field goes into its record there, and is written and read here.

mod bulletin;
mod losses;
mod membrane;
mod memories;
mod parties;
mod plot_progress;
mod plot_states;
mod rest;
mod restore;
mod shards;
mod social;
mod things;

use loci_save::records::*;
use loci_save::{NameWriter, Snapshot, in_order};
use rayon::ThreadPool;

use crate::engine::Engine;
use crate::realm::Realm;

pub use restore::restore;

/// The state hash is a hash of the same records.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    realm: &'a Realm,
    engine: &'a Engine,
    names: NameWriter<'a>,
    /// Whether it leaves out what is as the world declares it.
    abridges: bool,
}

impl<'a> Writer<'a> {
    pub fn of(engine @ Engine { realm, .. }: &'a Engine) -> Self {
        Self { realm, engine, names: NameWriter { world: &realm.world }, abridges: true }
    }

    /// With nothing left to the world, so that a patch can tell all that it changes.
    pub fn unabridged(self) -> Self {
        Self { abridges: false, ..self }
    }

    pub fn snapshot(self, content: &Content, pool: Option<&ThreadPool>) -> Vec<u8> {
        let header = Header {
            engine_version: env!("CARGO_PKG_VERSION").into(),
            content_hash: content.hash(),
            seed: self.realm.seed,
            given_names: self
                .realm
                .given_names
                .iter()
                .filter(|&(_, thing)| self.realm.state(thing).is_some())
                .map(|(name, thing)| (name.clone(), loci_save::writer::id(thing)))
                .collect(),
            time: self.realm.now.0,
            membrane: self.membrane(),
            plots: self.plots(),
            bulletin: self.bulletin(),
        };
        let (glossary, gazetteer) =
            (self.names.glossary(self.realm.texts.iter()), self.names.gazetteer(|id| self.realm.shards.spawned(id)));
        Snapshot::write((&header, content, &glossary, &gazetteer), |shard| self.chunk(shard), pool)
    }

    /// Covers the whole simulated state.
    pub fn hash(self, pool: Option<&ThreadPool>) -> u64 {
        let shards = in_order(self.realm.shards.len(), pool, |shard| loci_save::hash(&self.chunk(shard)));
        let mut parts: Vec<_> = shards.collect();
        parts.extend(self.plots().iter().map(loci_save::hash));
        parts.extend(self.bulletin_stream().iter().map(loci_save::hash));
        let texts: Vec<&str> = self.realm.texts.iter().collect();
        loci_save::hash(&(self.realm.seed, self.realm.now.0, self.membrane(), texts, parts))
    }
}
