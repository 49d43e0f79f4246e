//! What a patch has put an end to.

use loci_genii::Mind;
use loci_rules::Place;
use loci_save::names::unabridged::Unabridged;
use loci_save::records::*;
use loci_save::{Amended, NameReader, PatchReport};

use crate::realm::Realm;

pub fn report_losses(report: &mut PatchReport, snapshot: &Unabridged, reader: &NameReader, realm: &Realm) {
    let (glossary, atlas) = (snapshot.glossary, &realm.world().atlas);
    for (traveller, saved) in snapshot.actors().map(|actor| (actor.source.1, actor.record())) {
        let Some(id) = reader.thing(saved.id).filter(|&id| realm.party_of(id).things.place(id) != Place::Gone) else {
            continue;
        };
        let status = realm.mind(id).map(Mind::status);
        let mut gives_up =
            |what: String| report.add(Amended::Interrupted, "actor", atlas.name(id), format!("it gives up {what}"));
        if let Some(frame) = saved.mind.frames.first().filter(|_| status.is_none_or(|status| !status.is_busy())) {
            let name = match frame.means {
                MeansRecord::Activity(word) => glossary.activities.get(word as usize).map(|activity| &activity.0),
                MeansRecord::OwnStep | MeansRecord::Errand => glossary.goals.get(frame.goal as usize),
            };
            gives_up(name.cloned().unwrap_or_default());
        }
        let holds = |held: &&HeldRecord| {
            status.zip(reader.role(held.role)).is_some_and(|(status, role)| status.role(role).is_some())
        };
        let roles = saved
            .mind
            .roles
            .iter()
            .filter(|held| !holds(held))
            .filter_map(|held| glossary.roles.get(held.role as usize));
        roles.for_each(|role| gives_up(format!("the role {role}")));
        if traveller.is_some() && realm.location_now(id).is_some() {
            gives_up("its journey".into());
        }
    }
    let membrane = &snapshot.header.membrane;
    let observed = membrane.observers.iter().map(|observer| ("observer", observer.area));
    for (what, area) in observed.chain(membrane.pins.iter().map(|&area| ("pin", area))) {
        if reader.thing(area).is_none() {
            report.add(Amended::Removed, what, snapshot.name(area), String::new());
        }
    }
}
