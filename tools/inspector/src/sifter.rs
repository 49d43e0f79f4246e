//! Telling who is among the actors that are sought, for the table of people and for the map that lights them up.

use loci_api::inspect::{Census, Kind, Occupation, Sieve};
use loci_api::{Simulation, Thing};

use crate::protocol::Sought;
use crate::refusal::{Refusal, refuse};

pub struct Sifter<'a> {
    sought: &'a Sought,
    /// Of the place that they are sought in. [`passes`](Self::passes) does not look at it.
    pub census: Census<'a>,
    /// For each kind, whether it will do.
    kinds: Vec<bool>,
    sieve: Option<Sieve<'a>>,
}

impl<'a> Sifter<'a> {
    pub fn new(simulation: &'a Simulation, sought: &'a Sought) -> Result<Self, Refusal> {
        let mut kinds = vec![sought.kind.is_none(); Kind::all(simulation.world()).len()];
        if let Some(name) = &sought.kind {
            let Some(kind) = Kind::all(simulation.world()).find(|kind| kind.name() == name) else {
                return refuse(format!("there is no kind `{name}`"));
            };
            kind.family().for_each(|member| kinds[member.index()] = true);
        }
        let place = sought.place.as_ref().map(|place| simulation.find(place)).transpose()?;
        let sieve = sought.condition.as_ref().map(|condition| Sieve::new(simulation, condition)).transpose()?;
        Ok(Self { sought, census: Census::of(simulation, place)?, kinds, sieve })
    }

    pub fn passes(&self, actor: &Thing) -> bool {
        let occupation = Occupation::of(actor);
        self.kinds[Kind::of(actor).index()]
            && self.sought.doing.as_ref().is_none_or(|wanted| occupation.doing().any(|it| it == wanted))
            && self.sought.role.as_ref().is_none_or(|wanted| occupation.roles().any(|(role, _)| role == wanted))
            && self.sieve.as_ref().is_none_or(|sieve| sieve.passes(actor))
    }
}
