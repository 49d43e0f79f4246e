//! What a settlement's interactions make, use and carry, for bakes, audits and charts. It is kept only on request, and never saved.

use std::collections::{BTreeMap, BTreeSet};

use loci_lod::bake::Example;
use loci_rules::{
    ActivityId, Change, GoodId, InteractionId, Need, Rulebook, SettlementId, SpecialistId, TextId, ThingId,
};

/// How many instances of one event a meter keeps.
pub const EXAMPLES_MAX: usize = 8;

/// What effects come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    Interaction(InteractionId),
    Specialist(SpecialistId),
}

impl Deed {
    pub fn name(self, rules: &Rulebook) -> String {
        match self {
            Self::Interaction(id) => rules.interaction(id).name.clone(),
            Self::Specialist(id) => format!("specialist-{}", rules.specialist(id).name),
        }
    }
}

/// A deed, and the activity that it was done in.
pub type Work = (Option<ActivityId>, Deed);

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub runs: u64,
    /// How much of each good was made, and how much used.
    pub goods: BTreeMap<GoodId, [u64; 2]>,
    pub emitted: BTreeMap<TextId, u64>,
    /// The runs of each actor.
    pub actors: BTreeMap<ThingId, u64>,
    /// The goods made and used and the events emitted, by each actor and at each target or site.
    pub yields: BTreeMap<ThingId, f64>,
    pub moved: BTreeSet<GoodId>,
    /// It has changed something besides goods and its own actor, or has taken goods across a border.
    pub serves_others: bool,
    /// What it has done that changes a settlement for good.
    pub upheaval: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Meter {
    /// By the home of whoever did it.
    pub work: BTreeMap<(SettlementId, Work), Output>,
    /// What the visitors from each settlement have left with a holder here, less what they have taken from it.
    pub carried: BTreeMap<(SettlementId, ThingId, GoodId), i64>,
    /// How much of each good was made, and how much used, by where: the area, and the target or site.
    pub places: BTreeMap<([ThingId; 2], GoodId), [u64; 2]>,
    /// The first few of each event, with the home of whoever emitted it.
    pub examples: BTreeMap<(SettlementId, TextId), Vec<Example>>,
}

impl Output {
    fn note(&mut self, [actor, focus]: [ThingId; 2], changes: &[Change], is_abroad: impl Fn(ThingId) -> bool) {
        let mut yielded = 0.0;
        for change in changes {
            match *change {
                Change::Goods { amount, from, to, .. } if from.is_none() || to.is_none() => yielded += amount as f64,
                Change::Goods { good, from, to, .. } => {
                    self.moved.insert(good);
                    self.serves_others |= from.home() != to.home();
                }
                Change::Emit(what) => {
                    *self.emitted.entry(what).or_default() += 1;
                    yielded += 1.0;
                }
                Change::Set { owner, .. } | Change::Add { owner, .. } | Change::Tie { owner, .. } => {
                    self.serves_others |= owner != actor;
                    self.upheaval = self.upheaval.or(is_abroad(owner).then_some("writes to another settlement"));
                }
                Change::Move { thing, .. } | Change::Goal { actor: thing, .. } => self.serves_others |= thing != actor,
                Change::Spawn(_) => self.upheaval = Some("spawns things"),
                Change::Remove { .. } => self.upheaval = Some("removes things"),
                Change::Become { .. } => self.upheaval = Some("changes the kind of things"),
                Change::Bequeath { .. } => self.upheaval = Some("bequeaths things"),
                Change::Talk { .. } | Change::Emitted { .. } => {}
            }
        }
        *self.actors.entry(actor).or_default() += 1;
        for thing in [actor].into_iter().chain(focus.some().filter(|&it| it != actor)).filter(|_| yielded > 0.0) {
            *self.yields.entry(thing).or_default() += yielded;
        }
    }
}

impl Meter {
    pub fn record(
        &mut self,
        place @ [area, focus]: [ThingId; 2],
        (actor, work): (ThingId, Work),
        changes: &[Change],
        is_abroad: impl Fn(ThingId) -> bool,
    ) {
        self.keep_examples(actor, changes);
        let (here, is_visitor) = (area.home(), actor.home() != area.home());
        let output = self.work.entry((actor.home(), work)).or_default();
        output.runs += 1;
        output.note([actor, focus], changes, is_abroad);
        for change in changes {
            match *change {
                Change::Goods { amount, good, from, to } if from.is_none() || to.is_none() => {
                    output.goods.entry(good).or_default()[usize::from(to.is_none())] += amount;
                    self.places.entry((place, good)).or_default()[usize::from(to.is_none())] += amount;
                }
                Change::Goods { from, to, .. } if is_visitor && (from.home() == here) != (to.home() == here) => {
                    for need in
                        Need::of(std::slice::from_ref(change)).into_iter().filter(|need| need.holder.home() == here)
                    {
                        let carried = self.carried.entry((actor.home(), need.holder, need.good)).or_default();
                        *carried = carried.saturating_add(need.given as i64 - need.taken as i64);
                    }
                }
                _ => {}
            }
        }
    }

    fn keep_examples(&mut self, actor: ThingId, changes: &[Change]) {
        for run in changes.chunk_by(|_, next| matches!(next, Change::Emitted { .. })) {
            let Change::Emit(what) = run[0] else { continue };
            let values = run.iter().filter_map(|change| match *change {
                Change::Emitted { name, value_type, value } => Some((name, value_type, value)),
                _ => None,
            });
            let kept = self.examples.entry((actor.home(), what)).or_default();
            if kept.len() < EXAMPLES_MAX {
                kept.push(Example { what, actor, values: values.collect() });
            }
        }
    }
}
