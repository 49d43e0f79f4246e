//! What a settlement's interactions make, use and carry, for bakes, audits and charts. It is kept only on request, and never saved.

use std::collections::BTreeMap;

use loci_rules::{ActivityId, Change, GoodId, InteractionId, Need, Rulebook, SettlementId, SpecialistId, ThingId};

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
}

#[derive(Clone, Debug, Default)]
pub struct Meter {
    /// By the home of whoever did it.
    pub work: BTreeMap<(SettlementId, Work), Output>,
    /// What the visitors from each settlement have left with a holder here, less what they have taken from it.
    pub carried: BTreeMap<(SettlementId, ThingId, GoodId), i64>,
    /// How much of each good was made, and how much used, by where: the area, and the target or site.
    pub places: BTreeMap<([ThingId; 2], GoodId), [u64; 2]>,
}

impl Meter {
    pub fn record(&mut self, place @ [area, _]: [ThingId; 2], actor: ThingId, work: Work, changes: &[Change]) {
        let (here, is_visitor) = (area.home(), actor.home() != area.home());
        let output = self.work.entry((actor.home(), work)).or_default();
        output.runs += 1;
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
}
