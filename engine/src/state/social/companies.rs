//! Companies: the actors who do one round of an activity together. One gathers at a site, starts as one, and goes on
//! for as long as enough of it is left.

use loci_rules::{ActivityId, ThingId};

use crate::state::small_map::SmallMap;

#[derive(Clone, Debug)]
pub struct Company {
    pub activity: ActivityId,
    pub site: ThingId,
    /// In the order in which they came. The first is the lead.
    pub members: Vec<ThingId>,
    /// Once it has started, how many more may drop out before it falls apart.
    pub spare: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Companies {
    pub all: SmallMap<u32, Company>,
    pub serial: u32,
    /// Those that have not started. It follows from the rest, and is never saved.
    pub gathering: SmallMap<(ThingId, ActivityId), u32>,
}

impl Companies {
    pub fn insert(&mut self, id: u32, company: Company) {
        if company.spare.is_none() {
            self.gathering.insert((company.site, company.activity), id);
        }
        self.all.insert(id, company);
    }

    pub fn remove(&mut self, id: u32) -> Option<Company> {
        let company = self.all.remove(&id)?;
        if company.spare.is_none() {
            self.gathering.remove(&(company.site, company.activity));
        }
        Some(company)
    }
}
