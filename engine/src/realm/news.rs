//! The bulletin, and which settlements may have anything to add to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use loci_lod::Blueprint;
use loci_lod::layout::Local;
use loci_lod::publicity::Side;
use loci_rules::state::Changed;
use loci_rules::{Fact, Geography, Key, SettlementId, ThingId, Time};

use super::shards::Shards;
use crate::state::{Bulletin, Notice, is_kept_up};

/// What one settlement has for the bulletin.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub notices: Vec<(ThingId, Notice)>,
    pub away: Vec<(ThingId, Option<SettlementId>)>,
    /// What the notices change.
    pub changed: Vec<Fact>,
    pub has_norms_abroad: bool,
}

/// A native of which something is published.
#[derive(Clone, Copy, Debug)]
pub struct Public {
    pub local: Local,
    /// The bits of [`Changed`] for what that is.
    pub sides: u32,
    pub has_rumours: bool,
}

impl Public {
    fn of(Blueprint { rules, atlas, publicity, .. }: &Blueprint, thing: ThingId) -> Option<Self> {
        let (kind, none) = (atlas.kind_of(thing), Self { local: thing.local() as Local, sides: 0, has_rumours: false });
        publicity.sides(atlas, thing, kind).fold(None, |so_far: Option<Self>, side| {
            let so_far = so_far.unwrap_or(none);
            Some(match side {
                Side::Being => so_far,
                Side::Key(key) => Self { sides: so_far.sides | Changed::of(rules.kind(kind), key), ..so_far },
                Side::Rumours => Self { has_rumours: true, ..so_far },
            })
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct News {
    /// Copies of a world share it until there is news.
    pub bulletin: Arc<Bulletin>,
    /// The settlements that may have news, and whether each is among them. Any that has none does no harm.
    pub stirred: Vec<SettlementId>,
    pub is_stirred: Vec<bool>,
    /// Those that are ready for the next round. Any change to its settlement discards one.
    pub drafts: BTreeMap<SettlementId, Draft>,
    /// Those that were not lazy at some round. Only they and the stirred can be waiting for news.
    pub lived_in: BTreeSet<SettlementId>,
    /// Those of them in which a norm was watching something abroad, at their last round.
    pub with_norms_abroad: BTreeSet<SettlementId>,
    /// For each settlement, the natives of which anything is published. Empty if that goes for nothing anywhere.
    pub public_natives: Vec<Arc<[Public]>>,
    /// Whether goods are published, and whether any prop is that stands still in a dormant settlement.
    pub has_goods: bool,
    has_stills: bool,
}

impl News {
    pub fn new(world @ Blueprint { rules, atlas, publicity, .. }: &Blueprint) -> Self {
        let (sides, mut lists) = (publicity.all_sides(), HashMap::new());
        let homes = (0..atlas.settlements().len()).map(SettlementId::at).filter(|_| publicity.period.is_some());
        let public_natives = homes.clone().filter(|_| !sides.is_empty()).map(|home| {
            let natives = (0..atlas.design(home).natives.len()).map(|local| ThingId::new(home, local));
            let list = || natives.filter_map(|thing| Public::of(world, thing)).collect();
            Arc::clone(lists.entry(Arc::as_ptr(&atlas.settlement(home).design)).or_insert_with(list))
        });
        let stands_still = |side: &Side| matches!(*side, Side::Key(Key::Prop(prop)) if rules.any_spec(prop, |it| is_kept_up(rules, it)));
        let has_stills = !world.dormancy.bakes.is_empty() && sides.iter().any(stands_still);
        let dormant_since = homes.clone().filter(|_| has_stills).map(|_| Time::NEVER).collect();
        Self {
            bulletin: Arc::new(Bulletin { dormant_since, ..Bulletin::BLANK }),
            public_natives: public_natives.collect(),
            is_stirred: homes.clone().map(|_| true).collect(),
            stirred: homes.collect(),
            drafts: BTreeMap::new(),
            with_norms_abroad: BTreeSet::new(),
            lived_in: BTreeSet::new(),
            has_goods: sides.iter().any(|side| matches!(side, Side::Key(Key::Stock(_)))),
            has_stills,
        }
    }

    pub fn bulletin_mut(&mut self) -> &mut Bulletin {
        Arc::make_mut(&mut self.bulletin)
    }

    /// Notes that something has happened in a settlement.
    #[inline]
    pub fn stir(&mut self, id: SettlementId, shards: &Shards) {
        if self.is_stirred.get(id.index()) == Some(&false) && (self.has_goods || self.has_stills || !shards.is_lazy(id))
        {
            self.is_stirred[id.index()] = true;
            self.stirred.push(id);
        }
    }

    pub fn has_letters(&self, shards: &Shards) -> bool {
        let mut all = self.stirred.iter().filter_map(|&id| shards.shell(id).state.outgoing.as_ref());
        all.any(|outgoing| !outgoing.letters.is_empty())
    }
}
