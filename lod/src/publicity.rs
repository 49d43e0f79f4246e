//! What can be read or written from another settlement, and so must be published. It follows from the rules.
//!
//! A rule's participants are where it happens. Whatever it reaches by a name, a ref or a memory may be anywhere, since
//! anybody may travel or be teleported. Minds go by beliefs, and read nothing abroad but the areas around them.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::expr::Slot;
use loci_rules::{
    Compound, Condition, Duration, Effect, Expr, Geography, Interaction, InteractionId, Key, KindId, NameId, PropId,
    Role, Rulebook, Selector, ThingId,
};

use crate::atlas::Atlas;

/// The longest time between two rounds of news.
pub const NEWS_PERIOD_MAX: Duration = Duration::HOUR;

/// Something that is published of a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// Its kind, and whether it has been removed. These come with any other side too.
    Being,
    Key(Key),
    Rumours,
}

#[derive(Clone, Debug, Default)]
pub struct Publicity {
    /// The time between rounds of news. `None` in a world where nothing crosses a border but travellers and shipments.
    pub period: Option<Duration>,
    /// Some area that holds several settlements has state of its own.
    pub shares_state: bool,
    /// A goal may be waiting for a change to a tie abroad.
    pub shares_ties: bool,
    /// A specialist may be waiting for a change abroad.
    pub concerns_norms: bool,
    /// An actor may remove something that is referred to abroad.
    pub tells_removals: bool,
    /// The props that a rule may set in another settlement.
    written_abroad: BTreeSet<PropId>,
    by_kind: Vec<BTreeSet<Side>>,
    by_declaration: BTreeMap<u32, BTreeSet<Side>>,
}

impl Publicity {
    /// It also marks the interactions that read abroad, which must not land late: the news may have moved on.
    pub fn of(rules: &mut Rulebook, atlas: &Atlas, min_crossing: Duration) -> Self {
        if atlas.settlements().len() < 2 {
            return Self::default();
        }
        let found = Self { by_kind: vec![BTreeSet::new(); rules.kinds.len()], ..Self::default() };
        let mut survey = RuleScan { rules, meanings: atlas.meanings(), found, reaches_abroad: false };
        let performed: BTreeSet<_> = rules.kinds.iter().flat_map(|kind| &kind.performs).copied().collect();
        let readers: Vec<_> = performed.into_iter().filter(|&id| survey.interaction(id)).collect();
        survey.norms();
        survey.the_rest();
        survey.shared_areas(atlas);
        survey.ties();
        survey.removals(atlas);
        let RuleScan { mut found, reaches_abroad, .. } = survey;
        if reaches_abroad || found.shares_ties || found.shares_state || found.tells_removals {
            // With no road to go by, settlements that have to do with each other count as being as near as can be.
            let as_neighbours = || (found.shares_state || atlas.refers_abroad()).then_some(min_crossing);
            let longest = atlas.shortest_road().or_else(as_neighbours).unwrap_or(NEWS_PERIOD_MAX).min(NEWS_PERIOD_MAX);
            // Plots meet on whole seconds.
            let spare = if longest > Duration::SECOND { longest.0 % Duration::SECOND.0 } else { 0 };
            found.period = Some(Duration(longest.0 - spare));
        }
        readers.into_iter().for_each(|id| rules.interactions[id.index()].shows = true);
        found
    }

    /// What is published of a thing that is now of this kind. A side may come more than once.
    pub fn sides(&self, atlas: &Atlas, thing: ThingId, kind: KindId) -> impl Iterator<Item = Side> + Clone {
        let kinds = [kind, atlas.kind_of(thing)].into_iter().filter_map(|kind| self.by_kind.get(kind.index()));
        kinds.chain(self.by_declaration.get(&atlas.declaration_of(thing))).flatten().copied()
    }

    /// Whether a rule may write to a thing from another settlement.
    pub fn gets_letters(&self, atlas: &Atlas, thing: ThingId, kind: KindId) -> bool {
        let is_shared = atlas.is_area(thing) && !atlas.is_within_one_settlement(thing);
        let is_written =
            |side| matches!(side, Side::Key(Key::Prop(prop)) if is_shared || self.written_abroad.contains(&prop));
        self.sides(atlas, thing, kind).any(is_written)
    }

    /// What is published of anything.
    pub fn all_sides(&self) -> BTreeSet<Side> {
        self.by_kind.iter().chain(self.by_declaration.values()).flatten().copied().collect()
    }
}

struct RuleScan<'a> {
    rules: &'a Rulebook,
    meanings: BTreeSet<(NameId, u32)>,
    found: Publicity,
    reaches_abroad: bool,
}

/// Which of a rule's participants may be abroad.
#[derive(Clone, Copy, PartialEq)]
enum Roaming {
    Nobody,
    /// Those whom a tale is about, and who told it.
    AllButTheActor,
}

impl RuleScan<'_> {
    /// True if it reads or writes anything that may be abroad.
    fn interaction(&mut self, id: InteractionId) -> bool {
        let (rules, rule) = (self.rules, self.rules.interaction(id));
        if rule.targets.is_empty() {
            return false;
        }
        let additions = rules.additions_to(id);
        let conditions = rule.when.iter().chain(additions.clone().flat_map(|addition| &addition.when));
        let read = conditions
            .map(expr_of)
            .chain(rule.with.iter().flat_map(selector_exprs))
            .chain(&rule.fumble)
            .chain(rule.timing.as_ref().map(|timing| &timing.millis));
        let effects = rule.then.iter().chain(&rule.on_fumble).chain(additions.flat_map(|addition| &addition.then));
        self.rule(read, effects, Roaming::Nobody)
    }

    fn norms(&mut self) {
        let specialists = || self.rules.specialists.iter().filter(|specialist| specialist.in_use);
        let roles = || self.rules.roles_in_use();
        let own = specialists().flat_map(|specialist| specialist.when.iter().map(expr_of).chain(&specialist.inputs));
        let places = roles().flat_map(|role| role.slot.iter().chain(&role.line)).flat_map(selector_exprs);
        let read = own.chain(places).chain(roles().flat_map(Role::expressions));
        let orders = specialists().flat_map(|specialist| &specialist.orders).flat_map(|(_, effects)| effects);
        let effects = orders.chain(roles().flat_map(Role::effects));
        let (read, effects): (Vec<_>, Vec<_>) = (read.collect(), effects.collect());
        self.found.concerns_norms = self.rule(read, effects, Roaming::Nobody);
    }

    /// Paths, gates, holders, sensors, casts and notable events.
    fn the_rest(&mut self) {
        let rules = self.rules;
        let conditions = rules.barriers().chain(rules.sensors.iter().flat_map(|sensor| &sensor.when));
        let inputs = rules.sensors.iter().flat_map(|sensor| &sensor.native).flat_map(|(_, inputs)| inputs);
        let casts = rules.activities.iter().flat_map(|activity| &activity.casting);
        let read = conditions.map(expr_of).chain(inputs).chain(casts.flat_map(|cast| [&cast.least, &cast.most]));
        self.rule(read, [], Roaming::Nobody);
        for notable in &rules.notables {
            let conditions = notable.when.iter().chain(notable.reactions.iter().flat_map(|(when, _)| when));
            let effects = notable.reactions.iter().flat_map(|(_, effects)| effects);
            self.rule(conditions.map(expr_of), effects, Roaming::AllButTheActor);
        }
    }

    /// All who are in such an area perceive it, and can do things to it.
    fn shared_areas(&mut self, atlas: &Atlas) {
        let mut goods = Vec::new();
        for expr in self.rules.expressions() {
            expr.walk(&mut |node| goods.extend(if let Expr::Stock(_, good) = node { Some(*good) } else { None }));
        }
        let named: BTreeSet<u32> = self.meanings.iter().map(|&(_, declaration)| declaration).collect();
        for area in atlas.shared_areas() {
            let (kind, declaration) = (self.rules.kind(atlas.kind_of(area)), atlas.declaration_of(area));
            let is_stocked = named.contains(&declaration) || !atlas.declaration(area).goods.is_empty();
            if !kind.props.is_empty() || !kind.suffers.is_empty() || is_stocked && !goods.is_empty() {
                let keys = kind.props.iter().map(|spec| Key::Prop(spec.id));
                let keys = keys.chain(goods.iter().copied().map(Key::Stock)).chain([Key::Place]);
                self.found.by_declaration.entry(declaration).or_default().extend(keys.map(Side::Key));
                self.found.shares_state = true;
            }
        }
    }

    /// They are common knowledge, so even a mind reads those of a far thing.
    fn ties(&mut self) {
        let (rules, mut reads) = (self.rules, Vec::new());
        for expr in rules.expressions().into_iter().filter(|_| rules.props.iter().any(|prop| prop.may_tie)) {
            expr.walk(&mut |node| reads.extend(node.reads().filter(|_| matches!(node, Expr::Tie(..)))));
        }
        for (owner, key) in reads {
            self.found.shares_ties |= self.publish(owner, Some(Side::Key(key)), Roaming::Nobody);
        }
    }

    /// Only what the world has is thought of. Most worlds never eat the standard pack's food.
    fn removals(&mut self, atlas: &Atlas) {
        let rules = self.rules;
        let declared = atlas.declarations().iter().map(|declaration| declaration.kind);
        let present: BTreeSet<KindId> =
            declared.chain(rules.becomings.iter().chain(&rules.spawnings).copied()).collect();
        let is_removal = |effect: &&Effect| matches!(effect, Effect::Remove { .. });
        let only_idle_targets = |effect: &Effect| {
            let adders = (0..).map(KindId).zip(&rules.kinds).filter(|(_, kind)| {
                let additions = kind.suffers.iter().flat_map(|(_, additions)| additions);
                additions.flat_map(|addition| &addition.then).any(|other| std::ptr::eq(other, effect))
            });
            let has_it = |rule: &&Interaction| rule.then.iter().any(|other| std::ptr::eq(other, effect));
            let targets = rules.interactions.iter().filter(has_it).flat_map(|rule| rule.targets.iter().copied());
            let targets: Vec<_> = targets.chain(adders.map(|(kind, _)| kind)).collect();
            !targets.is_empty() && !targets.iter().any(|kind| present.contains(kind))
        };
        let in_shards = rules.effects_of_actors().chain(rules.repertoire.effects_at_sites());
        self.found.tells_removals = in_shards.filter(is_removal).any(|it| !only_idle_targets(it));
    }

    /// True if any of it may reach abroad.
    fn rule<'r>(
        &mut self,
        read: impl IntoIterator<Item = &'r Expr>,
        effects: impl IntoIterator<Item = &'r Effect>,
        roaming: Roaming,
    ) -> bool {
        let (mut read, mut needs): (Vec<_>, Vec<(&Expr, Option<Side>)>) = (read.into_iter().collect(), Vec::new());
        for effect in effects.into_iter().flat_map(Effect::with_inner) {
            read.extend(effect.expressions());
            if let [(owner, key @ Key::Prop(prop))] = effect.writes()[..] {
                let is_abroad = self.publish(owner, Some(Side::Key(key)), roaming);
                self.found.written_abroad.extend(is_abroad.then_some(prop));
                needs.push((owner, Some(Side::Key(key))));
                continue;
            }
            match effect {
                Effect::Compound(compound) => needs.extend(if let Compound::Spawn { holder, .. } = &**compound {
                    Some((holder, None))
                } else {
                    None
                }),
                // These fail abroad, and say where the thing is.
                Effect::Goods { from, to, .. } => needs.extend(from.iter().chain(to).map(|end| (end, None))),
                Effect::Emit { .. } | Effect::Talk { .. } => {}
                _ => needs.extend(effect.expressions().into_iter().map(|thing| (thing, None))),
            }
        }
        for expr in read {
            expr.walk(&mut |node| match node {
                // What is abroad is not in the actor.
                Expr::Has(pair) if pair[0] == Expr::Participant(Slot::ACTOR) => {}
                Expr::Distance(pair) => needs.extend(pair.iter().map(|end| (end, Some(Side::Key(Key::Place))))),
                Expr::Is(thing, _) => needs.push((thing, Some(Side::Being))),
                Expr::Memory(question) => needs.push((&question.things[0], Some(Side::Rumours))),
                _ => needs.extend(node.reads().map(|(owner, key)| (owner, Some(Side::Key(key))))),
            });
        }
        let reaches_abroad = needs.into_iter().filter(|&(owner, side)| self.publish(owner, side, roaming)).count() > 0;
        self.reaches_abroad |= reaches_abroad;
        reaches_abroad
    }

    /// Publishes a side of all that an expression may stand for. False if that cannot be abroad.
    fn publish(&mut self, owner: &Expr, side: Option<Side>, roaming: Roaming) -> bool {
        let rules = self.rules;
        let referents: Option<Vec<KindId>> = match *owner {
            Expr::Participant(slot) if roaming == Roaming::Nobody || slot == Slot::ACTOR => return false,
            Expr::Constant(_) | Expr::Nearest(_) | Expr::Best(_) | Expr::Newborn(_) => return false,
            Expr::Named { name, .. } => {
                for &(_, declaration) in self.meanings.range((name, 0)..=(name, u32::MAX)) {
                    self.found.by_declaration.entry(declaration).or_default().extend(side);
                }
                return true;
            }
            // Roles end at the border.
            Expr::Prop(ref holder, prop)
                if rules.roles.iter().any(|role| role.tells.includes(prop)) && !self.publish(holder, None, roaming) =>
            {
                return false;
            }
            Expr::Prop(_, prop) => Some(rules.kinds.iter().filter_map(|kind| kind.prop(prop)?.refers_to).collect()),
            _ => None,
        };
        for (id, kind) in (0..).map(KindId).zip(&rules.kinds) {
            let may_be_meant = match side {
                Some(Side::Key(Key::Prop(prop))) => kind.prop(prop).is_some(),
                _ if rules.becomings.contains(&id) => true,
                _ => referents.as_ref().is_none_or(|referents| referents.iter().any(|&wanted| rules.is_a(id, wanted))),
            };
            self.found.by_kind[id.index()].extend(side.filter(|_| may_be_meant));
        }
        true
    }
}

fn expr_of(condition: &Condition) -> &Expr {
    &condition.expr
}

fn selector_exprs(selector: &Selector) -> impl Iterator<Item = &Expr> {
    selector.filter.iter().map(expr_of).chain(selector.candidates.expr())
}
