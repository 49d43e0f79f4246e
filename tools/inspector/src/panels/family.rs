//! A family's tree. The simulator knows nothing of kinship, so it is read from the props and tales that tell of it.

use std::collections::{BTreeMap, BTreeSet};

use loci_api::inspect::{Census, Rumour, Settlement};
use loci_api::{Prop, Simulation, Thing};
use serde_json::{Value, json};

/// Kin are sought in so many settlements, the nearest by road first.
const SETTLEMENTS_SEARCHED: usize = 24;
const GENERATIONS_ABOVE_MAX: usize = 4;
const MEMBERS_MAX: usize = 200;

struct Kinship<'a> {
    simulation: &'a Simulation,
    /// One parent of each child, by their names.
    parents: BTreeMap<String, String>,
    /// Of those whom only tales still name.
    given_names: BTreeMap<String, &'a str>,
    drawn: BTreeSet<String>,
}

fn referent(thing: &Thing, prop: &str) -> Option<String> {
    if let Prop::Ref(name) = thing.prop(prop)? { name } else { None }
}

fn age(thing: &Thing) -> Option<f64> {
    if let Prop::Number(age) = thing.prop("age")? { Some(age) } else { None }
}

fn neighbourhood<'a>(simulation: &'a Simulation, person: &Thing<'a>) -> Census<'a> {
    let (mut found, mut done) = (vec![Settlement::of(person)], 0);
    while let Some(next) = found.get(done).copied().filter(|_| found.len() < SETTLEMENTS_SEARCHED) {
        let neighbours = next.roads().filter_map(|road| Settlement::get(simulation, road.to.settlement));
        for neighbour in neighbours.take(SETTLEMENTS_SEARCHED) {
            found.extend(found.iter().all(|it| it.index() != neighbour.index()).then_some(neighbour));
        }
        done += 1;
    }
    Census::of_settlements(simulation, found)
}

impl<'a> Kinship<'a> {
    /// A prop that names a parent counts first, then a remembered birth, and then an heir who is no spouse.
    fn around(simulation: &'a Simulation, person: &Thing<'a>) -> Self {
        let (census, mut parents, mut given_names) =
            (neighbourhood(simulation, person), BTreeMap::new(), BTreeMap::new());
        let mut link = |child: String, parent: String| _ = parents.entry(child).or_insert(parent);
        for actor in census.actors() {
            let named = ["mother", "father", "parent"].into_iter().find_map(|prop| referent(&actor, prop));
            named.into_iter().for_each(|parent| link(actor.name(), parent));
        }
        for birth in Rumour::latest(&census, usize::MAX, |rumour| rumour.what() == "birth") {
            let parts = birth.fact().parts;
            if let (Some(child), Some(mother)) = (parts.get("child"), parts.get("mother")) {
                link(child.clone(), mother.clone());
            }
            let named = parts.into_iter().filter_map(|(part, name)| Some((name, birth.given_name(&part)?)));
            given_names.extend(named);
        }
        for actor in census.actors() {
            let heir = referent(&actor, "heir").filter(|heir| Some(heir) != referent(&actor, "spouse").as_ref());
            let Some(heir) = heir.and_then(|heir| simulation.thing(&heir).ok()) else { continue };
            match age(&actor).zip(age(&heir)) {
                Some((own, theirs)) if own < theirs => link(actor.name(), heir.name()),
                Some(_) => link(heir.name(), actor.name()),
                None => {}
            }
        }
        Self { simulation, parents, given_names, drawn: BTreeSet::new() }
    }

    fn member(&self, name: &str) -> Value {
        let living = self.simulation.thing(name).ok().filter(Thing::is_actor);
        json!({
            "name": name,
            "given": living.and_then(|it| it.given_name()).or(self.given_names.get(name).copied()),
            "kind": living.map(|it| it.kind()),
            "age": living.as_ref().and_then(age),
        })
    }

    /// Somebody with any spouse, and the children of either, the eldest first.
    fn household(&mut self, name: &str) -> Option<Value> {
        if self.drawn.len() >= MEMBERS_MAX || !self.drawn.insert(name.into()) {
            return None;
        }
        let spouse = self.simulation.thing(name).ok().and_then(|person| referent(&person, "spouse"));
        let is_theirs = |parent: &String| parent == name || Some(parent) == spouse.as_ref();
        let mut children: Vec<_> = self.parents.iter().filter(|it| is_theirs(it.1)).map(|it| it.0.clone()).collect();
        let years = |child: &String| self.simulation.thing(child).ok().as_ref().and_then(age).unwrap_or(f64::MAX);
        children.sort_by(|a, b| years(b).total_cmp(&years(a)));
        let children: Value = children.iter().filter_map(|child| self.household(child)).collect();
        Some(json!({ "head": self.member(name), "spouse": spouse.map(|it| self.member(&it)), "children": children }))
    }
}

/// From the earliest ancestor that is known, down.
pub fn tree_of<'a>(simulation: &'a Simulation, person: &Thing<'a>) -> Option<Value> {
    let mut kinship = Kinship::around(simulation, person);
    let ancestors = std::iter::successors(Some(person.name()), |child| kinship.parents.get(child).cloned());
    let first = ancestors.take(GENERATIONS_ABOVE_MAX + 1).last()?;
    kinship.household(&first)
}
