//! All that a patch has changed in a snapshot, in the world's own words.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use loci_lod::atlas::SPAWNED;
use loci_rules::syntax::is_name;
use loci_rules::{Geography, KindId, Place, ThingId};
use serde::Serialize;

use super::unabridged::Unabridged;
use crate::Engine;
use crate::snapshot::Content;
use crate::snapshot::records::*;
use crate::snapshot::translator::Translator;

/// What a patch has done to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Amended {
    /// It is new, and starts as the world declares it.
    Added,
    /// It is gone.
    Removed,
    /// It goes on under another name.
    Renamed,
    /// It goes on, and is not as it was.
    Changed,
    /// It is in another place.
    Moved,
    /// An actor has had to give up an activity or a role.
    Interrupted,
}

#[derive(Debug, Default)]
pub struct Report {
    /// What was done, to what sort of thing, to which, and what more there is to say.
    pub lines: BTreeSet<(Amended, &'static str, String, String)>,
    /// The saved and the present kinds whose props have been compared.
    compared: HashSet<(Option<Word>, KindId)>,
}

impl Report {
    pub fn add(&mut self, amended: Amended, what: &'static str, name: String, note: String) {
        self.lines.insert((amended, what, name, note));
    }

    pub(in crate::snapshot) fn sources(&mut self, before: &Content, after: &Content) {
        let [old, new] = [before, after]
            .map(|content| content.files.iter().map(|(name, text)| (name, text)).collect::<BTreeMap<_, _>>());
        for name in old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)) {
            let amended = match (old.contains_key(name), new.contains_key(name)) {
                (true, true) => Amended::Changed,
                (true, false) => Amended::Removed,
                (false, _) => Amended::Added,
            };
            self.add(amended, "file", name.to_string(), String::new());
        }
        for (amended, one, other) in [(Amended::Removed, before, after), (Amended::Added, after, before)] {
            let settings = one.settings.iter().filter(|setting| !other.settings.contains(setting));
            settings.for_each(|setting| self.add(amended, "setting", setting.clone(), String::new()));
        }
    }

    pub(in crate::snapshot) fn rules(&mut self, snapshot: &Unabridged, translator: &Translator) {
        for (what, saved, present, positions) in translator.vocabularies(snapshot.glossary) {
            for (word, (name, position)) in
                saved.iter().zip(positions).enumerate().filter(|(_, (name, _))| is_name(name))
            {
                match position.map(|position| present[position]) {
                    None => self.add(
                        Amended::Removed,
                        what,
                        name.to_string(),
                        if what == "good" { lost(snapshot, word) } else { String::new() },
                    ),
                    Some(new) if new != *name => {
                        self.add(Amended::Renamed, what, name.to_string(), format!("to {new}"))
                    }
                    Some(_) => {}
                }
            }
            let known: HashSet<usize> = positions.iter().take(saved.len()).flatten().copied().collect();
            for (_, name) in
                present.iter().enumerate().filter(|(position, name)| !known.contains(position) && is_name(name))
            {
                self.add(Amended::Added, what, name.to_string(), String::new());
            }
        }
        for word in (0..).take(snapshot.glossary.activities.len()) {
            if let Some(activity) = translator.activity(word).filter(|_| translator.unchanged_activity(word).is_none())
            {
                let name = translator.world.rules.activity(activity).name.clone();
                self.add(Amended::Changed, "activity", name, "its steps or its participants differ".into());
            }
        }
    }

    pub(super) fn removed_thing(&mut self, snapshot: &Unabridged, record: &ThingRecord) {
        let goods = record.stocks.iter().filter(|(_, amount)| *amount > 0);
        let goods: Vec<String> = goods
            .filter_map(|&(good, amount)| Some(format!("{amount} {}", snapshot.glossary.goods.get(good as usize)?)))
            .collect();
        let note = if goods.is_empty() { String::new() } else { format!("with {}, entered as used", goods.join(", ")) };
        let is_area = snapshot.native(record.id).is_some_and(|native| native.area.is_some());
        self.add(Amended::Removed, if is_area { "area" } else { "thing" }, name_of(snapshot, record.id), note);
    }

    /// One that has become a kind that is gone goes back to the kind that it is declared with.
    pub(super) fn kept_thing(
        &mut self,
        snapshot: &Unabridged,
        translator: &Translator,
        record: &mut ThingRecord,
        id: ThingId,
        is_folded: bool,
    ) {
        let (atlas, rules) = (&translator.world.atlas, &translator.world.rules);
        let (what, old, new) =
            (if atlas.is_area(id) { "area" } else { "thing" }, name_of(snapshot, record.id), atlas.name(id));
        if old != new {
            self.add(Amended::Renamed, what, old, format!("to {new}"));
        }
        let was = record.kind.or(snapshot.native(record.id).map(|native| native.kind));
        record.kind = record.kind.filter(|&kind| translator.kind(kind).is_some());
        let kind_id = translator.kind_of(record, id).unwrap_or(atlas.kind_of(id));
        let kind = rules.kind(kind_id);
        if record.place == PlaceRecord::Gone {
            return;
        }
        let owner = if is_name(&kind.name) { &kind.name } else { &new };
        if was.and_then(|was| translator.kind(was)) != Some(kind_id) && is_name(&kind.name) {
            self.add(Amended::Changed, what, new.clone(), format!("its kind is now {}", kind.name));
        }
        // A folded thing has no props to compare.
        if is_folded || !self.compared.insert((was, kind_id)) {
            return;
        }
        let mut left: Vec<Option<&PropRecord>> = record.props.iter().map(Some).collect();
        let saved_name =
            |saved: &PropRecord| snapshot.glossary.props.get(saved.prop as usize).map_or("", |prop| &prop.0);
        for spec in &kind.props {
            let name = &rules.prop(spec.id).name;
            match translator.saved_prop(record, kind, spec.id).and_then(|nth| left[nth].take()).map(saved_name) {
                None => self.add(Amended::Added, "prop", format!("{owner}.{name}"), String::new()),
                Some(old) if old != name => {
                    self.add(Amended::Renamed, "prop", format!("{owner}.{old}"), format!("to {name}"))
                }
                Some(_) => {}
            }
        }
        for saved in left.into_iter().flatten() {
            self.add(Amended::Removed, "prop", format!("{owner}.{}", saved_name(saved)), String::new());
        }
    }

    /// What the restored world lacks of what was going on.
    pub(in crate::snapshot) fn losses(&mut self, snapshot: &Unabridged, translator: &Translator, engine: &Engine) {
        let (glossary, atlas) = (snapshot.glossary, &engine.world().atlas);
        for (_, traveller, party) in snapshot.parties() {
            for saved in &party.actors {
                let Some(id) =
                    translator.thing(saved.id).filter(|&id| engine.party_of(id).things.place(id) != Place::Gone)
                else {
                    continue;
                };
                let genius = engine.mind(id).map(|mind| &mind.genius);
                let mut gives_up = |what: String| {
                    self.add(Amended::Interrupted, "actor", atlas.name(id), format!("it gives up {what}"))
                };
                if let Some(frame) =
                    saved.mind.frames.first().filter(|_| genius.is_none_or(|genius| genius.stack.frames.is_empty()))
                {
                    let name = match frame.means {
                        MeansRecord::Activity(word) => {
                            glossary.activities.get(word as usize).map(|activity| &activity.0)
                        }
                        MeansRecord::OwnStep | MeansRecord::Errand => glossary.goals.get(frame.goal as usize),
                    };
                    gives_up(name.cloned().unwrap_or_default());
                }
                let holds = |held: &&HeldRecord| {
                    genius
                        .zip(translator.role(held.role))
                        .is_some_and(|(genius, role)| genius.goals.held(role).is_some())
                };
                let roles = saved
                    .mind
                    .roles
                    .iter()
                    .filter(|held| !holds(held))
                    .filter_map(|held| glossary.roles.get(held.role as usize));
                roles.for_each(|role| gives_up(format!("the role {role}")));
                if traveller.is_some() && engine.location_now(id).is_some() {
                    gives_up("its journey".into());
                }
            }
        }
        let membrane = &snapshot.header.membrane;
        let observed = membrane.observers.iter().map(|observer| ("observer", observer.area));
        for (what, area) in observed.chain(membrane.pins.iter().map(|&area| ("pin", area))) {
            if translator.thing(area).is_none() {
                self.add(Amended::Removed, what, name_of(snapshot, area), String::new());
            }
        }
    }
}

fn lost(snapshot: &Unabridged, good: usize) -> String {
    let accounts = snapshot.shards.iter().filter_map(|(_, shard)| shard.ledger.get(good));
    let held = accounts
        .fold(0u64, |held, [start, made, used]| held.wrapping_add(*start).wrapping_add(*made).wrapping_sub(*used));
    if held == 0 { String::new() } else { format!("and all {held} of it") }
}

pub fn name_of(snapshot: &Unabridged, id: Id) -> String {
    let spawned = || {
        let (area, number) = snapshot.label(id)?;
        Some(format!("{}/{SPAWNED}-{number}", snapshot.native(area)?.name))
    };
    snapshot.native(id).map(|native| native.name.clone()).or_else(spawned).unwrap_or_default()
}
