//! All that a patch has changed in a snapshot, in the world's own words.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use loci_rules::syntax::is_name;
use loci_rules::{Geography, KindId, ThingId};
use serde::Serialize;

use super::successors::Successors;
use crate::names::reader::NameReader;
use crate::names::unabridged::Unabridged;
use crate::records::*;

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
pub struct PatchReport {
    /// What was done, to what sort of thing, to which, and what more there is to say.
    pub lines: BTreeSet<(Amended, &'static str, String, String)>,
    /// `None` if there has been no patch.
    pub successors: Option<Successors>,
    /// The saved and the present kinds whose props have been compared.
    compared: HashSet<(Option<Word>, KindId)>,
}

impl PatchReport {
    pub fn add(&mut self, amended: Amended, what: &'static str, name: String, note: String) {
        self.lines.insert((amended, what, name, note));
    }

    pub fn sources(&mut self, before: &Content, after: &Content) {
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

    pub fn rules(&mut self, snapshot: &Unabridged, reader: &NameReader) {
        for (what, saved, present, positions) in reader.vocabularies(snapshot.glossary) {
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
            if let Some(activity) = reader.activity(word).filter(|_| reader.unchanged_activity(word).is_none()) {
                let name = reader.world.rules.activity(activity).name.clone();
                self.add(Amended::Changed, "activity", name, "its steps or its participants differ".into());
            }
        }
    }

    pub fn removed_thing(&mut self, snapshot: &Unabridged, record: &ThingRecord) {
        let goods = record.stocks.iter().filter(|(_, amount)| *amount > 0);
        let goods: Vec<String> = goods
            .filter_map(|&(good, amount)| Some(format!("{amount} {}", snapshot.glossary.goods.get(good as usize)?)))
            .collect();
        let note = if goods.is_empty() { String::new() } else { format!("with {}, entered as used", goods.join(", ")) };
        let is_area = snapshot.native(record.id).is_some_and(|native| native.area.is_some());
        self.add(Amended::Removed, if is_area { "area" } else { "thing" }, snapshot.name(record.id), note);
    }

    pub fn kept_thing(
        &mut self,
        snapshot: &Unabridged,
        reader: &NameReader,
        record: &ThingRecord,
        id: ThingId,
        is_folded: bool,
    ) {
        let (atlas, rules) = (&reader.world.atlas, &reader.world.rules);
        let (what, old, new) =
            (if atlas.is_area(id) { "area" } else { "thing" }, snapshot.name(record.id), atlas.name(id));
        if old != new {
            self.add(Amended::Renamed, what, old, format!("to {new}"));
        }
        let was = record.kind.or(snapshot.native(record.id).map(|native| native.kind));
        let kind_id = reader.kind_of(record, id).unwrap_or(atlas.kind_of(id));
        let kind = rules.kind(kind_id);
        if record.place == PlaceRecord::Gone {
            return;
        }
        let owner = if is_name(&kind.name) { &kind.name } else { &new };
        if was.and_then(|was| reader.kind(was)) != Some(kind_id) && is_name(&kind.name) {
            self.add(Amended::Changed, what, new.clone(), format!("its kind is now {}", kind.name));
        }
        // A folded thing has no props to compare.
        if is_folded || !self.compared.insert((was, kind_id)) {
            return;
        }
        let is_no_tie = |saved: &&PropRecord| !matches!(saved.value, Value::Toward { .. });
        let mut left: Vec<Option<&PropRecord>> =
            record.props.iter().map(|saved| Some(saved).filter(is_no_tie)).collect();
        let saved_name =
            |saved: &PropRecord| snapshot.glossary.props.get(saved.prop as usize).map_or("", |prop| &prop.0);
        for spec in &kind.props {
            let name = &rules.prop(spec.id).name;
            match reader.saved_prop(record, kind, spec.id).and_then(|nth| left[nth].take()).map(saved_name) {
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
}

fn lost(snapshot: &Unabridged, good: usize) -> String {
    let accounts = snapshot.shards.iter().filter_map(|shard| shard.ledger.get(good));
    let held = accounts
        .fold(0u64, |held, [start, made, used]| held.wrapping_add(*start).wrapping_add(*made).wrapping_sub(*used));
    if held == 0 { String::new() } else { format!("and all {held} of it") }
}
