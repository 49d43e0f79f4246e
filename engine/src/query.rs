//! Reading the whole world from outside. Nothing here changes it.

use std::collections::{BTreeMap, BTreeSet};

use loci_genii::genius::frame::Means;
use loci_genii::genius::roles::Membership;
use loci_genii::{Mind, Op};
use loci_rules::{
    ActivityId, Geography, GoalId, GoodId, KindId, Ledger, Location, Place, PropSpec, SettlementId, State, ThingId,
    Time,
};

use crate::Engine;
use crate::actors::Actor;
use crate::dormancy::is_kept_up;
use crate::events::Tally;
use crate::shard::Shard;
use crate::travel::{Party, Traveller};

/// Where a thing is, as far as can be said at the present detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Whereabouts {
    /// Its holder, or the smallest area known to contain it.
    pub holder: Option<ThingId>,
    pub tile: Option<[u32; 2]>,
    /// The area that it is on the road to.
    pub bound_for: Option<ThingId>,
    /// How much of that road is behind it.
    pub along_road: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stall {
    pub actor: ThingId,
    pub goal: GoalId,
    pub why: String,
}

impl Engine {
    pub fn settlement_of(&self, thing: ThingId) -> SettlementId {
        self.abroad.get(&thing).copied().unwrap_or(thing.home())
    }

    /// The traveller that is or carries a thing.
    pub(crate) fn traveller_with(&self, thing: ThingId) -> Option<&Traveller> {
        let shard = &self.shards[self.settlement_of(thing).index()];
        let away = shard.present.things.place(thing) == Place::Unknown;
        away.then(|| shard.inbox.values().find(|traveller| traveller.party.things.entry(thing).is_some())).flatten()
    }

    pub(crate) fn party_of(&self, thing: ThingId) -> &Party {
        self.traveller_with(thing)
            .map_or(&self.shards[self.settlement_of(thing).index()].present, |traveller| &traveller.party)
    }

    /// Those of hollow shards are empty.
    fn parties(&self) -> impl Iterator<Item = &Party> {
        self.shards.iter().flat_map(Shard::parties)
    }

    /// Every area and thing that there has been, the spawned ones last.
    pub fn all_things(&self) -> impl Iterator<Item = ThingId> {
        self.world.atlas.all().chain(self.spawned_things())
    }

    pub fn spawned_things(&self) -> impl Iterator<Item = ThingId> {
        self.shards.iter().flat_map(|shard| {
            (0..self.shards.spawned(shard.id)).filter_map(|serial| self.world.atlas.spawned(shard.id, serial))
        })
    }

    /// Whether an id has ever been given out.
    pub fn has_had(&self, thing: ThingId) -> bool {
        let (home, atlas) = (thing.home(), &self.world.atlas);
        home.index() < self.shards.len() && thing.local() < atlas.design(home).natives.len() + self.shards.spawned(home)
    }

    /// Rules out things whose kind is not wanted, where it would take filling a hollow shard to read them.
    pub fn may_be(&self, thing: ThingId, is_wanted: impl Fn(KindId) -> bool) -> bool {
        !self.shards.is_hollow(thing.home()) || is_wanted(self.world.atlas.kind_of(thing))
    }

    /// Where a thing is, or whatever holds it. An atomic walker is where it last stopped. `None` on a road.
    pub fn location_now(&self, thing: ThingId) -> Option<Location> {
        self.shards[self.settlement_of(thing).index()].present.things.location(thing)
    }

    /// The actors, and the objects, whose smallest area this is.
    pub fn on_the_ground(&self, area: ThingId) -> [&[ThingId]; 2] {
        let things = &self.shards[area.home().index()].present.things;
        [things.occupants(area), things.contents(area)]
    }

    /// Those that an area has a part of, in order.
    fn settlements_in(&self, area: ThingId) -> impl Iterator<Item = SettlementId> {
        self.world.atlas.subtree(area).into_iter().map(ThingId::home).collect::<BTreeSet<_>>().into_iter()
    }

    /// The travellers on roads that lie wholly within an area.
    pub fn on_the_roads(&self, area: ThingId) -> Vec<ThingId> {
        let atlas = &self.world.atlas;
        let travellers = self.settlements_in(area).flat_map(|home| self.shards.shell(home).inbox.values());
        travellers
            .filter(|traveller| [traveller.from, traveller.to].into_iter().all(|end| atlas.area_contains(area, end)))
            .flat_map(|traveller| traveller.party.things.entries())
            .filter_map(|(id, thing)| matches!(thing.state.place, Place::At(_)).then_some(id))
            .collect()
    }

    pub fn contents(&self, holder: ThingId) -> &[ThingId] {
        self.party_of(holder).things.contents(holder)
    }

    /// `None` for a thing that has been removed.
    pub fn state(&self, thing: ThingId) -> Option<&State> {
        self.party_of(thing).things.state(thing)
    }

    pub fn actor(&self, id: ThingId) -> Option<&Actor> {
        self.party_of(id).actors.get(id)
    }

    pub fn mind(&self, actor: ThingId) -> Option<&Mind> {
        self.actor(actor).map(|actor| &actor.mind)
    }

    /// The names of the goals and activities on an actor's stack, outermost first.
    pub fn doing(&self, actor: ThingId) -> Vec<String> {
        let (rules, mut names) = (&self.world.rules, Vec::new());
        for frame in self.mind(actor).filter(|_| !self.is_asleep(actor)).iter().flat_map(|mind| mind.genius.stack.all())
        {
            names.push(rules.goal(frame.goal).name.clone());
            if let Means::Activity(activity) = frame.means {
                names.push(rules.activity(activity).name.clone());
            }
        }
        names
    }

    /// The innermost.
    pub fn activity_of(&self, actor: ThingId) -> Option<ActivityId> {
        self.mind(actor).filter(|_| !self.is_asleep(actor))?.genius.stack.activity()
    }

    fn is_asleep(&self, actor: ThingId) -> bool {
        self.actor(actor).is_some_and(|actor| actor.asleep.is_some())
    }

    pub fn is_dormant(&self, settlement: SettlementId) -> bool {
        self.shards.shell(settlement).slumber.is_some()
    }

    /// The time up to which a thing's prop has drifted: the present, unless it stands still in a dormant settlement.
    pub fn drifted_until(&self, thing: ThingId, spec: &PropSpec) -> Time {
        let since = self.shards[thing.home().index()].dormant_since(thing);
        since.filter(|_| is_kept_up(&self.world.rules, spec)).unwrap_or(self.now)
    }

    pub fn dormant_count(&self) -> usize {
        self.shards.iter().filter(|shard| shard.slumber.is_some()).count()
    }

    /// The walk or interaction that an actor is in the middle of, and how much of it is done.
    pub fn action(&self, actor: ThingId) -> Option<(&Op, f64)> {
        self.actor(actor).filter(|actor| actor.asleep.is_none())?.progress(self.now)
    }

    pub fn is_folded(&self, thing: ThingId) -> bool {
        self.shards[thing.home().index()].present.things.folded.contains_key(&thing)
    }

    /// The folded things whose smallest area this is, with their goods.
    pub fn folded_in(&self, area: ThingId) -> impl Iterator<Item = (ThingId, &[(GoodId, u64)])> {
        let (layout, folded) =
            (self.world.atlas.layout(area.home()), &self.shards[area.home().index()].present.things.folded);
        folded
            .iter()
            .filter(move |(_, folded)| layout.area_at(folded.spot) as usize == area.local())
            .map(|(&id, folded)| (id, &folded.stocks[..]))
    }

    /// In the order in which they were taken.
    pub fn roles(&self, actor: ThingId) -> Vec<Membership> {
        self.mind(actor).iter().flat_map(|mind| &mind.genius.goals.roles).map(|held| held.membership).collect()
    }

    /// A slot's name: its thing's, with a number if that has several.
    pub fn slot_name(&self, Membership { slot, site, .. }: Membership) -> Option<String> {
        let (thing, number) = slot?;
        let is_shared = self
            .world
            .rules
            .kind(loci_rules::Facts::kind_of(self, thing))
            .slots
            .map_or(thing == site, |slots| slots > 1);
        let name = self.world.atlas.name(thing);
        Some(if is_shared || number > 0 { format!("{name}#{}", number + 1) } else { name })
    }

    /// An area or thing, and all that is in it.
    pub fn with_contents(&self, root: ThingId) -> Vec<ThingId> {
        let atlas = &self.world.atlas;
        if !atlas.is_area(root) {
            return self.party_of(root).things.with_contents(root);
        }
        let parties = self.settlements_in(root).flat_map(|home| self.shards[home.index()].parties());
        let inside = |&thing: &ThingId| {
            std::iter::successors(Some(thing), |&inner| self.whereabouts(inner).holder).any(|outer| outer == root)
        };
        parties.flat_map(|party| party.things.entries()).map(|(thing, _)| thing).filter(inside).collect()
    }

    pub fn whereabouts(&self, thing: ThingId) -> Whereabouts {
        let atlas = &self.world.atlas;
        let unplaced = Whereabouts { holder: None, tile: None, bound_for: None, along_road: None };
        match (self.party_of(thing).things.place(thing), self.traveller_with(thing)) {
            _ if atlas.is_area(thing) => Whereabouts { holder: atlas.parent(thing), ..unplaced },
            (Place::In(holder), _) => Whereabouts { holder: Some(holder), ..unplaced },
            (Place::At(_), Some(&Traveller { from, to, departed, stamp, .. })) => {
                let holder = atlas.lineage(atlas.area_at(from)).find(|&area| atlas.area_contains(area, to));
                let along_road = Some((self.now - departed).0 as f64 / (stamp.arrives - departed).0.max(1) as f64);
                Whereabouts { holder, tile: None, bound_for: Some(atlas.area_at(to)), along_road }
            }
            (Place::At(at), None) => {
                Whereabouts { holder: Some(atlas.area_at(at)), tile: self.tile_of(thing, at), ..unplaced }
            }
            (Place::Unknown | Place::Gone, _) => unplaced,
        }
    }

    /// An actor has a tile only where it walks tile by tile. Elsewhere its last one would be out of date.
    fn tile_of(&self, thing: ThingId, at: Location) -> Option<[u32; 2]> {
        let layout = self.world.atlas.layout(at.settlement);
        let exact = self.mind(thing).is_none() || self.shards[at.settlement.index()].expansion.on_map(layout, at.spot);
        layout.position(at.spot).tile.filter(|_| exact && layout.floor_at(at.spot).anchors.is_empty())
    }

    pub fn text(&self, id: usize) -> &str {
        let own = &self.world.rules.texts;
        own.get(id).or_else(|| self.texts.get(id - own.len())).map_or("", String::as_str)
    }

    pub fn actor_count(&self) -> usize {
        let hollow = self.shards.berths.iter().filter_map(|berth| Some(berth.hollow()?.actor_count(berth.shell())));
        self.parties().map(|party| party.actors.len()).chain(hollow).sum()
    }

    pub fn decisions(&self) -> u64 {
        self.shards.iter().fold(0, |sum, shard| shard.chronicle.decisions.saturating_add(sum))
    }

    pub fn tallies(&self) -> BTreeMap<(ActivityId, KindId), Tally> {
        let mut tallies = BTreeMap::<_, Tally>::new();
        for (activity, kind, tally) in self.shards.iter().flat_map(|shard| shard.chronicle.tallies()) {
            tallies.entry((activity, kind)).or_default().add(tally);
        }
        tallies
    }

    /// How often each event has been emitted, by name.
    pub fn emitted(&self) -> BTreeMap<String, u64> {
        let mut emitted = BTreeMap::<_, u64>::new();
        for (what, &count) in self.shards.iter().flat_map(|shard| &shard.chronicle.emitted) {
            let sum = emitted.entry(self.text(what.index())).or_default();
            *sum = sum.saturating_add(count);
        }
        emitted.into_iter().map(|(what, count)| (what.into(), count)).collect()
    }

    pub fn ledger(&self) -> Ledger {
        let mut ledger = Ledger::new(self.world.rules.goods.len());
        self.shards.iter().for_each(|shard| ledger.absorb(&shard.ledger));
        ledger
    }

    /// How much of each good there is, counted from the holders, travellers included.
    pub fn held(&self) -> Vec<u64> {
        let mut held = vec![0; self.world.rules.goods.len()];
        (0..self.shards.len()).for_each(|id| self.count_goods(SettlementId::at(id), &mut held));
        held
    }

    /// Adds what one settlement holds, with what is on its way there.
    pub fn count_goods(&self, settlement: SettlementId, held: &mut [u64]) {
        if !held.is_empty() {
            let berth = &self.shards.berths[settlement.index()];
            berth.shell().count_goods(held);
            berth.hollow().into_iter().for_each(|hollow| hollow.count_goods(held));
        }
    }

    pub(crate) fn ledger_balances(&self) -> bool {
        self.ledger().accounts().iter().map(|account| account.balance()).eq(self.held())
    }

    /// In order of actor.
    pub fn stalled(&self) -> Vec<Stall> {
        let mut stalls = Vec::new();
        for actor in self.parties().flat_map(|party| party.actors.iter()).filter(|actor| actor.asleep.is_none()) {
            let goals = &actor.mind.genius.goals;
            for trouble in goals.stalled(self.now) {
                stalls.push(Stall {
                    actor: actor.id,
                    goal: goals.id(trouble.goal),
                    why: trouble.why.describe(&self.world),
                });
            }
        }
        stalls.sort_by_key(|stall| (stall.actor, stall.goal));
        stalls
    }
}
