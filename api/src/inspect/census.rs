//! Counting what is in a place: its people, its goods, its roles, and who is getting nowhere.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::query::{actors, places, survey};
use loci_rules::{Geography, SettlementId, ThingId};

use super::{Kind, Settlement};
use crate::names::Names;
use crate::time::length;
use crate::{Error, Id, Simulation, Thing};

/// A census's share of one settlement.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub settlement: SettlementId,
    /// The area or thing that all of it is in. `None` for the whole settlement.
    root: Option<ThingId>,
}

/// All that is in an area or a thing, or in the whole world. Nothing is counted until it is asked for.
#[derive(Clone, Debug)]
pub struct Census<'a> {
    pub(super) names: Names<'a>,
    pub(super) parts: Vec<Part>,
}

/// One specialist at one site.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Post<'a> {
    /// The specialist.
    pub specialist: &'a str,
    /// The site.
    pub site: Id,
    /// It is open now.
    pub open: bool,
    /// Each of its roles.
    pub roles: Vec<Roster<'a>>,
}

/// Who holds one role of a [`Post`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Roster<'a> {
    /// The role.
    pub role: &'a str,
    /// Its members stand in a line.
    pub is_line: bool,
    /// Each with its [slot](crate::RoleHeld::slot), in the order in which they came.
    pub members: Vec<(Id, Option<String>)>,
}

/// An actor's goal that has no way forward.
#[derive(Clone, Debug)]
pub struct Blockage<'a> {
    /// Whose.
    pub actor: Id,
    /// The goal.
    pub goal: &'a str,
    /// It has been so for long enough to be a [`Stall`](crate::Stall).
    pub stalled: bool,
    /// The goal is not active at present, as outside its hours. It had no way when it last was.
    pub resting: bool,
    /// For how long it has been active with no way forward.
    pub stuck_for: Duration,
    names: Names<'a>,
    found: loci_engine::query::survey::BlockedActor,
}

impl Blockage<'_> {
    /// The cause, in words.
    pub fn why(&self) -> Option<String> {
        survey::cause_of(self.names.realm, &self.found)
    }
}

impl<'a> Census<'a> {
    /// With no area or thing, of the whole world.
    pub fn of(simulation: &'a Simulation, place: Option<Id>) -> Result<Self, Error> {
        let names = simulation.names();
        let (realm, atlas) = (names.realm, names.atlas());
        let part = |root: ThingId| {
            let is_whole = root.local() == 0 && atlas.layout(root.home()).is_one_tree();
            Part { settlement: realm.settlement_of(root), root: Some(root).filter(|_| !is_whole) }
        };
        let parts = match place.map(|place| names.find(&place.into(), "area or thing")).transpose()? {
            Some(area) if atlas.is_area(area) => atlas.roots_within(area).into_iter().map(part).collect(),
            Some(thing) => vec![part(thing)],
            None => {
                (0..atlas.settlements().len()).map(|id| Part { settlement: SettlementId::at(id), root: None }).collect()
            }
        };
        Ok(Self { names, parts })
    }

    /// Of some whole settlements.
    pub fn of_settlements(simulation: &'a Simulation, settlements: impl IntoIterator<Item = Settlement<'a>>) -> Self {
        let parts = settlements.into_iter().map(|it| Part { settlement: it.id, root: None });
        Self { names: simulation.names(), parts: parts.collect() }
    }

    /// Without what lies in dormant settlements.
    #[must_use]
    pub fn awake(mut self) -> Self {
        self.parts.retain(|part| !self.names.realm.is_dormant(part.settlement));
        self
    }

    /// Whether it is made of whole settlements, whose ledgers have all that has ever been made and used in them.
    pub fn is_of_whole_settlements(&self) -> bool {
        self.parts.iter().all(|part| part.root.is_none())
    }

    /// The actors in it, but for those that are folded. A traveller counts for the settlement that it is bound for.
    ///
    /// This fills in the things of dormant settlements, which takes memory.
    pub fn actors(&self) -> impl Iterator<Item = Thing<'a>> {
        self.parts.iter().flat_map(|&part| self.actors_of(part)).filter_map(|actor| Thing::new(self.names, actor))
    }

    fn actors_of(&self, part: Part) -> impl Iterator<Item = ThingId> {
        survey::actors_in(self.names.realm, part.settlement).filter(move |&actor| self.has(part, actor))
    }

    /// The areas and things in it that began as one of some kinds, and are still there.
    pub fn natives(&self, kinds: &[Kind]) -> impl Iterator<Item = Thing<'a>> {
        let within = move |&part: &Part| {
            let design = self.names.atlas().design(part.settlement);
            let locals = kinds.iter().flat_map(move |kind| design.of_kind(kind.id));
            locals
                .map(move |&local| ThingId::new(part.settlement, local as usize))
                .filter(move |&it| self.has(part, it))
        };
        self.parts.iter().flat_map(within).filter_map(|thing| Thing::new(self.names, thing))
    }

    /// How many settlements it takes in, wholly or in part. The cost of counting grows with that.
    pub fn settlements(&self) -> usize {
        self.parts.len()
    }

    /// Whether a part takes in something that is in its settlement.
    pub(super) fn has(&self, part: Part, thing: ThingId) -> bool {
        let mut holders =
            std::iter::successors(Some(thing), |&inner| places::whereabouts(self.names.realm, inner).holder);
        part.root.is_none_or(|root| holders.any(|holder| holder == root))
    }

    /// A test of whether it takes in a thing, for putting to many.
    pub fn membership(&self) -> impl Fn(&Thing) -> bool + use<'a> {
        let takes_in = self.membership_by_id();
        move |thing| takes_in(thing.id)
    }

    pub(super) fn membership_by_id(&self) -> impl Fn(ThingId) -> bool + use<'a> {
        let mut census = self.clone();
        census.parts.sort_by_key(|part| part.settlement);
        move |thing| {
            let (settlement, parts) = (census.names.realm.settlement_of(thing), &census.parts);
            let own = parts[parts.partition_point(|part| part.settlement < settlement)..].iter();
            own.take_while(|part| part.settlement == settlement).any(|&part| census.has(part, thing))
        }
    }

    /// The areas of a part that is not a whole settlement.
    fn areas(&self, part: Part) -> impl Iterator<Item = ThingId> {
        let layout = self.names.realm.world().atlas.layout(part.settlement);
        let root =
            part.root.filter(|&root| self.names.realm.world().atlas.is_area(root)).map(|root| root.local() as u32);
        let inside = move |&area: &usize| layout.lineage(area as u32).any(|above| Some(above) == root);
        (0..layout.area_count()).filter(inside).map(move |area| ThingId::new(part.settlement, area))
    }

    /// How many actors are in it, the folded ones too.
    pub fn population(&self) -> u64 {
        let realm = self.names.realm;
        let in_area = |area| survey::head_count(realm, area) + survey::riders(realm, area).len() as u64;
        let count = |&part: &Part| match part.root {
            None => survey::population(realm, part.settlement) as u64,
            Some(root) if self.names.atlas().is_area(root) => self.areas(part).map(in_area).sum(),
            Some(_) => self.actors_of(part).count() as u64,
        };
        self.parts.iter().map(count).sum()
    }

    /// How much is held in it of each of the world's [`goods`](crate::World::goods).
    pub fn stocks(&self) -> Vec<u64> {
        let realm = self.names.realm;
        // The ledger balances, and is much quicker to add up than the holders.
        if self.parts.len() == realm.world().atlas.settlements().len() && self.is_of_whole_settlements() {
            return realm.ledger().accounts().iter().map(|account| account.balance()).collect();
        }
        let mut held = vec![0_u64; realm.world().rules.goods.len()];
        for &part in &self.parts {
            if part.root.is_none() {
                realm.count_goods(part.settlement, &mut held);
                continue;
            }
            let present =
                survey::present_in(realm, part.settlement).filter(|(_, state)| state.stocks().next().is_some());
            let own = present.filter(|&(thing, _)| self.has(part, thing)).flat_map(|(_, state)| state.stocks());
            let folded = self
                .areas(part)
                .flat_map(|area| places::folded_in(realm, area))
                .flat_map(|(_, stocks)| stocks.iter().copied());
            own.chain(folded).for_each(|(good, amount)| held[good.index()] = held[good.index()].saturating_add(amount));
        }
        held
    }

    /// The specialists whose sites are in it, with their members.
    pub fn posts(&self) -> Vec<Post<'a>> {
        let (names, realm, mut posts) = (self.names, self.names.realm, Vec::new());
        let rules = &realm.world().rules;
        for &part in &self.parts {
            let mut members = BTreeMap::<_, BTreeMap<_, _>>::new();
            for actor in survey::members_in(realm, part.settlement) {
                for held in actors::roles(realm, actor).into_iter().filter(|held| self.has(part, held.site)) {
                    let member = (names.id(actor), actors::slot_name(realm, held));
                    members.entry((held.site, held.role)).or_default().insert(held.ticket, member);
                }
            }
            for (site, specialist, open) in survey::posts_in(realm, part.settlement).filter(|it| self.has(part, it.0)) {
                let specialist = rules.specialist(specialist);
                let roles = specialist.roles.iter().map(|&role| Roster {
                    role: &rules.role(role).name,
                    is_line: rules.role(role).line.is_some(),
                    members: members.remove(&(site, role)).unwrap_or_default().into_values().collect(),
                });
                posts.push(Post { specialist: &specialist.name, site: names.id(site), open, roles: roles.collect() });
            }
        }
        posts
    }

    /// The blocked goals of the actors in it, the stalled ones first.
    pub fn blockages(&self) -> Vec<Blockage<'a>> {
        let (names, rules) = (self.names, &self.names.realm.world().rules);
        let within = |&part: &Part| {
            survey::blockages_in(names.realm, part.settlement).filter(move |it| self.has(part, it.actor))
        };
        let blockages = self.parts.iter().flat_map(within).map(|found| Blockage {
            actor: names.id(found.actor),
            goal: &rules.goal(found.goal).name,
            stalled: found.stalled,
            resting: found.resting,
            stuck_for: length(found.stuck_for),
            names,
            found,
        });
        let mut blockages: Vec<_> = blockages.collect();
        blockages.sort_by_key(|blockage| (!blockage.stalled, blockage.found.actor));
        blockages
    }
}

/// How much of one good has been made and used in a place. For whole settlements that is since the world began.
/// For less, only the difference between two readings has a meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GoodFlow {
    /// By `make`.
    pub made: u64,
    /// By `use`.
    pub used: u64,
}

impl GoodFlow {
    /// One for each of the world's [`goods`](crate::World::goods), in the place that a [`Census`] would take.
    ///
    /// Less than a whole settlement is metered only from its first reading on. Meters are no part of a snapshot.
    pub fn read(simulation: &mut Simulation, place: Option<Id>) -> Result<Vec<Self>, Error> {
        let world = simulation.realm().world().clone();
        let mut flows = vec![Self::default(); world.rules.goods.len()];
        let mut add = |good: usize, [made, used]: [u64; 2]| {
            let flow = &mut flows[good];
            *flow = Self { made: flow.made.saturating_add(made), used: flow.used.saturating_add(used) };
        };
        for part in Census::of(simulation, place)?.parts {
            let Some(root) = part.root else {
                let accounts = survey::ledger_of(simulation.realm(), part.settlement).accounts().iter();
                accounts.enumerate().for_each(|(good, account)| add(good, [account.made, account.used]));
                continue;
            };
            for (&([area, target], good), &amounts) in &simulation.engine_mut().meter(part.settlement).places {
                if [area, target].contains(&root) || world.atlas.is_area(root) && world.atlas.area_encloses(root, area)
                {
                    add(good.index(), amounts);
                }
            }
        }
        Ok(flows)
    }
}
