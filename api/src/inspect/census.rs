//! How much of the world a selection takes in.

use loci_engine::Engine;
use loci_rules::{Geography, SettlementId, ThingId};

/// A selection's share of one settlement.
#[derive(Clone, Copy)]
pub struct Part {
    pub settlement: SettlementId,
    /// The area or thing that all of it is in. `None` for the whole settlement.
    pub root: Option<ThingId>,
}

pub struct Extent<'a> {
    pub engine: &'a Engine,
    pub parts: Vec<Part>,
}

impl<'a> Extent<'a> {
    /// With no area or thing, the whole world.
    pub fn of(engine: &'a Engine, selection: Option<ThingId>) -> Self {
        let atlas = &engine.world().atlas;
        let part = |root: ThingId| {
            let is_whole = root.local() == 0 && atlas.layout(root.home()).is_one_tree();
            Part { settlement: engine.settlement_of(root), root: Some(root).filter(|_| !is_whole) }
        };
        let parts = match selection {
            Some(area) if atlas.is_area(area) => atlas.roots_within(area).into_iter().map(part).collect(),
            Some(thing) => vec![part(thing)],
            None => {
                (0..atlas.settlements().len()).map(|id| Part { settlement: SettlementId::at(id), root: None }).collect()
            }
        };
        Self { engine, parts }
    }

    /// Whether a part takes in something that is in its settlement.
    pub fn has(&self, part: Part, thing: ThingId) -> bool {
        let mut holders = std::iter::successors(Some(thing), |&inner| self.engine.whereabouts(inner).holder);
        part.root.is_none_or(|root| holders.any(|holder| holder == root))
    }

    /// The areas of a part that is not a whole settlement.
    pub fn areas(&self, part: Part) -> impl Iterator<Item = ThingId> {
        let layout = self.engine.world().atlas.layout(part.settlement);
        let root = part.root.filter(|&root| self.engine.world().atlas.is_area(root)).map(|root| root.local() as u32);
        let inside = move |&area: &usize| layout.lineage(area as u32).any(|above| Some(above) == root);
        (0..layout.area_count()).filter(inside).map(move |area| ThingId::new(part.settlement, area))
    }

    pub fn head_count(&self) -> u64 {
        let count = |&part: &Part| match part.root {
            Some(_) => {
                self.areas(part).map(|area| self.engine.head_count(area) + self.engine.riders(area).len() as u64).sum()
            }
            None => self.engine.population(part.settlement) as u64,
        };
        self.parts.iter().map(count).sum()
    }

    /// How much of each good is held in it.
    pub fn stocks(&self) -> Vec<u64> {
        let engine = self.engine;
        // The ledger balances, and is much quicker to add up than the holders.
        if self.parts.len() == engine.world().atlas.settlements().len()
            && self.parts.iter().all(|part| part.root.is_none())
        {
            return engine.ledger().accounts().iter().map(|account| account.balance()).collect();
        }
        let mut held = vec![0_u64; engine.world().rules.goods.len()];
        for &part in &self.parts {
            if part.root.is_none() {
                engine.count_goods(part.settlement, &mut held);
                continue;
            }
            let present = engine.present_in(part.settlement).filter(|(_, state)| state.stocks().next().is_some());
            let own = present.filter(|&(thing, _)| self.has(part, thing)).flat_map(|(_, state)| state.stocks());
            let folded =
                self.areas(part).flat_map(|area| engine.folded_in(area)).flat_map(|(_, stocks)| stocks.iter().copied());
            own.chain(folded).for_each(|(good, amount)| held[good.index()] = held[good.index()].saturating_add(amount));
        }
        held
    }
}
