//! What a bake takes for granted: the props and dates that the rules read, and that the daily routine does not change.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::expr::ClockHand;
use loci_rules::{
    Duration, Expr, Key, Kind, KindId, PropId, PropSpec, Rulebook, SettlementId, ThingId, Time, ValueType,
};

use super::DAYS;
use crate::atlas::Atlas;

/// What sets one regime apart from another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Circumstances {
    /// In step with [`Premises::hands`].
    pub dates: Vec<f64>,
    /// The premises that are not as they began, sorted, and named as from the bake's exemplar.
    pub props: Vec<(ThingId, PropId, f64)>,
}

#[derive(Clone, Debug, Default)]
pub struct Premises {
    /// By kind.
    props: Vec<Vec<PropSpec>>,
    /// By kind: whether the work could go otherwise with one more of it, or one fewer.
    matters: Vec<bool>,
    /// The hands of the calendar that rules read, each with the numbers that it is compared to, sorted.
    pub hands: Vec<(ClockHand, Vec<f64>)>,
    /// One that some rule calculates with, so that any day may be unlike any other.
    pub restless_hand: Option<ClockHand>,
}

impl Premises {
    /// `is_routine` tells the props that residents move back and forth by themselves.
    pub fn new(rules: &Rulebook, is_routine: impl Fn(KindId, &PropSpec) -> bool) -> Self {
        Self::among(rules, |kind, spec, is_read| is_read && !is_routine(kind, spec))
    }

    /// For finding out what the routine changes.
    pub fn with_every_prop(rules: &Rulebook) -> Self {
        Self::among(rules, |_, _, _| true)
    }

    /// `counts` is also told whether residents read the prop.
    fn among(rules: &Rulebook, counts: impl Fn(KindId, &PropSpec, bool) -> bool) -> Self {
        let of_plots: BTreeSet<*const Expr> = rules.repertoire.conditions().map(std::ptr::from_ref).collect();
        let (mut read, mut asked_for, mut dates) = (BTreeSet::new(), BTreeSet::new(), DateScan::default());
        for expr in rules.expressions().into_iter().filter(|&expr| !of_plots.contains(&std::ptr::from_ref(expr))) {
            expr.walk(&mut |node| {
                read.extend(node.reads().map(|(_, key)| key));
                asked_for.extend(node.set().into_iter().flat_map(|set| &rules.kind(set.kind).family).copied());
                dates.note(node);
            });
        }
        let selectors = rules.activities.iter().flat_map(|it| it.at.iter().chain(&it.participants));
        let places = rules.roles_in_use().flat_map(|role| role.slot.iter().chain(&role.line));
        for selector in selectors.chain(places).chain(rules.interactions.iter().flat_map(|rule| &rule.with)) {
            if let Some(kind) = selector.candidates.kind() {
                asked_for.extend(&rules.kind(kind).family);
            }
        }
        let written = Self::written_by_actors(rules);
        let is_premise = |kind, spec: &PropSpec| {
            let is_kept = spec.role.is_some()
                || rules.roles.iter().any(|role| role.tells.includes(spec.id))
                || spec.drift.moves() && !rules.writers_of(Key::Prop(spec.id)).is_empty()
                || spec.toward.is_some() && written.contains(&spec.id);
            !is_kept && counts(kind, spec, read.contains(&Key::Prop(spec.id)) || rules.prop(spec.id).skill.is_some())
        };
        let kinds = || (0..).map(KindId).zip(&rules.kinds);
        let props = kinds().map(|(id, kind)| kind.props.iter().filter(|spec| is_premise(id, spec)).cloned().collect());
        let is_used = |kind: &Kind| !kind.suffers.is_empty() || !kind.specialists.is_empty() || kind.passable.is_some();
        let matters = kinds().map(|(id, kind)| is_used(kind) || asked_for.contains(&id)).collect();
        let restless_hand =
            dates.reads.iter().find(|(_, (loose, _))| *loose > 0).map(|(&hand, _)| ClockHand::ALL[hand]);
        Self { props: props.collect(), matters, hands: dates.hands(), restless_hand }
    }

    pub fn written_by_actors(rules: &Rulebook) -> BTreeSet<PropId> {
        let keys = rules.effects_of_actors().flat_map(|effect| effect.writes()).map(|(_, key)| key);
        keys.filter_map(|key| if let Key::Prop(prop) = key { Some(prop) } else { None }).collect()
    }

    #[inline]
    pub fn props_of(&self, kind: KindId) -> &[PropSpec] {
        &self.props[kind.index()]
    }

    pub fn has_prop(&self, prop: PropId) -> bool {
        self.props.iter().flatten().any(|spec| spec.id == prop)
    }

    pub fn matters(&self, kind: KindId) -> bool {
        self.matters[kind.index()]
    }

    /// For each hand, a value that no rule can tell from the one that it has in the middle of a day.
    pub fn dates_on(&self, rules: &Rulebook, today: Time) -> impl Iterator<Item = f64> {
        let clock = rules.clock(today + Duration(Duration::DAY.0 / 2));
        self.hands.iter().map(move |(hand, edges)| {
            let value = hand.read(clock, &rules.calendar);
            match edges.iter().rfind(|&&edge| edge <= value) {
                Some(&edge) if edge < value => edge.floor() + 1.0,
                Some(_) => value,
                None => edges.first().map_or(value, |first| first.ceil() - 1.0),
            }
        })
    }
}

/// For each hand of the calendar: how often it is read other than to compare it with a number, and those numbers.
#[derive(Default)]
struct DateScan {
    reads: BTreeMap<usize, (isize, Vec<f64>)>,
}

impl DateScan {
    fn note(&mut self, node: &Expr) {
        let has_edges = |hand| !matches!(hand, ClockHand::Hour | ClockHand::Weekday | ClockHand::Season);
        match node {
            Expr::Clock(ClockHand::Season) => _ = self.reads.entry(ClockHand::Season as usize).or_default(),
            &Expr::Clock(hand) if has_edges(hand) => self.reads.entry(hand as usize).or_default().0 += 1,
            Expr::Compare(_, pair) => {
                if let [Expr::Clock(hand), Expr::Constant(edge)] | [Expr::Constant(edge), Expr::Clock(hand)] = **pair
                    && has_edges(hand)
                {
                    let (loose, edges) = self.reads.entry(hand as usize).or_default();
                    *loose -= 1;
                    // A bake has figures of their own for the first days.
                    edges.extend(Some(edge).filter(|&edge| hand != ClockHand::Day || edge > (DAYS / 2) as f64));
                }
            }
            _ => {}
        }
    }

    fn hands(self) -> Vec<(ClockHand, Vec<f64>)> {
        let hands = self.reads.into_iter().map(|(hand, (_, mut edges))| {
            edges.sort_by(f64::total_cmp);
            (ClockHand::ALL[hand], edges)
        });
        hands.filter(|(hand, edges)| *hand == ClockHand::Season || !edges.is_empty()).collect()
    }
}

/// The things in other settlements that one's rules can name: those that it refers to, and the areas around it.
pub fn outside(atlas: &Atlas, home: SettlementId) -> impl Iterator<Item = ThingId> {
    atlas.settlement(home).imports.iter().copied().chain(atlas.lineage(ThingId::new(home, 0)).skip(1))
}

/// What is to one settlement as a thing is to another of the same design.
pub fn counterpart(atlas: &Atlas, thing: ThingId, [from, to]: [SettlementId; 2]) -> Option<ThingId> {
    match thing.some()? {
        thing if atlas.is_spawned(thing) => None,
        thing if from == to => Some(thing),
        thing if thing.home() == from => Some(ThingId::new(to, thing.local())),
        thing => match outside(atlas, from).position(|other| other == thing) {
            Some(position) => outside(atlas, to).nth(position),
            None => Some(ThingId::new(neighbour_like(atlas, thing.home(), [from, to])?.1, thing.local())),
        },
    }
}

/// The road from one settlement to a `neighbour`, and where the same road of another ends, if that is of the same design.
pub fn neighbour_like(
    atlas: &Atlas,
    neighbour: SettlementId,
    [from, to]: [SettlementId; 2],
) -> Option<(usize, SettlementId)> {
    let road = atlas.settlement(from).roads.iter().position(|road| road.to.settlement == neighbour)?;
    let end = atlas.settlement(to).roads.get(road)?.to.settlement;
    atlas.are_alike(end, neighbour).then_some((road, end))
}

/// Names changed props as from another settlement of the same design, and sorts them. `None` if one has no name there.
pub fn name_as_in(
    rules: &Rulebook,
    atlas: &Atlas,
    homes: [SettlementId; 2],
    props: &mut Vec<(ThingId, PropId, f64)>,
) -> Option<()> {
    for (thing, prop, value) in props.iter_mut() {
        *thing = counterpart(atlas, *thing, homes)?;
        if rules.prop(*prop).value_type == ValueType::Thing && !ThingId::from_value(*value).is_none() {
            *value = counterpart(atlas, ThingId::from_value(*value), homes)?.to_value();
        }
    }
    props.sort_by_key(|&(thing, prop, _)| (thing, prop));
    props.dedup();
    Some(())
}
