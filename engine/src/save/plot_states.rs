//! Plots to their records, and back. All their instances are saved together, whichever stage runs them.

use loci_lod::rename::Renamed;
use loci_rules::plot::{InstanceId, Plot};
use loci_rules::{ThingId, Time};
use loci_save::names::renames::Renames;
use loci_save::records::*;
use loci_save::{Amended, NameReader, PatchReport, Restored};

use super::Writer;
use super::plot_progress::{read_member, read_progress};
use crate::engine::Engine;
use crate::plots::endings::Endings;
use crate::plots::members;
use crate::plots::outlook::has_lost_site;
use crate::plots::stage::{Bounds, Stage};
use crate::plots::state::PlotState;
use crate::shard::LocalPlots;

impl Writer<'_> {
    pub(super) fn plots(self) -> Vec<PlotRecord> {
        let plots = self.realm.world.rules.repertoire.plots.iter().zip(self.engine.endings());
        let mut records: Vec<_> = plots
            .map(|(plot, endings)| PlotRecord {
                name: plot.name.clone(),
                instances: Vec::new(),
                endings: endings_record(plot, &endings),
            })
            .collect();
        for (id, progress, shard) in self.engine.instances() {
            records[id.plot].instances.push(self.progress(id, progress, shard.is_some()));
        }
        records
    }
}

fn endings_record(plot: &Plot, endings: &Endings) -> EndingsRecord {
    let tokens = plot.places.iter().zip(&endings.tokens).filter(|(_, tokens)| **tokens > 0);
    let firings = plot.transitions.iter().zip(&endings.firings).filter(|(_, (times, _))| *times > 0);
    EndingsRecord {
        count: endings.count,
        turned_away: endings.turned_away,
        tokens: tokens.map(|(place, &tokens)| (place.clone(), tokens)).collect(),
        firings: firings.map(|(rule, &(times, last))| (rule.name.clone(), times, last.map(|time| time.0))).collect(),
        failure: endings.failure.clone().map(|(time, why)| (time.0, why)),
    }
}

/// The counts of places and transitions that are gone go with them.
fn read_endings(reader: &NameReader, plot: &Plot, saved: &EndingsRecord) -> Endings {
    let mut endings = Endings { count: saved.count, turned_away: saved.turned_away, ..Endings::none(plot) };
    for (name, tokens) in &saved.tokens {
        plot.places.iter().position(|place| place == name).into_iter().for_each(|at| endings.tokens[at] = *tokens);
    }
    for (name, times, last) in &saved.firings {
        let found = plot.transitions.iter().position(|transition| transition.name == *name);
        found.into_iter().for_each(|at| endings.firings[at] = (*times, last.map(|time| reader.moment(time))));
    }
    endings.failure = saved.failure.clone().map(|(time, why)| (Time(time), why));
    endings
}

/// `None` if the plot cannot have such an instance.
fn read_id(reader: &NameReader, (index, plot): (usize, &Plot), saved: &ProgressRecord) -> Option<InstanceId> {
    let site = match (saved.site, &plot.each) {
        (None, None) => ThingId::NONE,
        (Some(site), Some(_)) => reader.thing(site)?,
        _ => return None,
    };
    Some(InstanceId { plot: index, site, serial: saved.serial })
}

/// For the snapshot's own world.
pub fn resume_plots(reader: &NameReader, records: &[PlotRecord], engine: &mut Engine) -> Restored<()> {
    let (Engine { realm, meetings, .. }, world) = (engine, reader.world);
    let broken = || reader.broken("a plot");
    for (index, plot) in world.rules.repertoire.plots.iter().enumerate() {
        let found = records
            .get(index)
            .filter(|it| it.name == plot.name)
            .or_else(|| records.iter().find(|it| it.name == plot.name));
        let record = found.filter(|it| plot.each.is_some() || !it.instances.is_empty()).ok_or_else(broken)?;
        meetings.plots.endings.insert(index, read_endings(reader, plot, &record.endings));
        let mut last = None;
        for saved in &record.instances {
            let id = read_id(reader, (index, plot), saved).ok_or_else(broken)?;
            let (progress, loss) = read_progress(reader, (id, plot), saved, realm);
            // A family is saved together, after the one that stands, and is all on one stage.
            let stage = (id.standing(), saved.is_local.then_some(progress.settlement));
            let is_sound = loss.is_none()
                && last.is_none_or(|(before, _)| before < id)
                && (id.serial == 0 || last.is_some_and(|(_, other)| other == stage))
                && (id.site.some().is_some() || !saved.is_local);
            is_sound.then(|| last = Some((id, stage))).ok_or_else(broken)?;
            match stage.1 {
                Some(here) => {
                    realm.shards[here.index()].admit_instance(world, (id, progress), reader.now);
                    realm.book(here);
                }
                None => {
                    let (mut stage, plots) = meetings.stage(realm);
                    stage.admit(plots, id, PlotState { leaves_at: None, ..progress });
                }
            }
        }
    }
    meetings.publish_cast(realm);
    Ok(())
}

/// A new plot starts now, and so does one at a new site. An instance that has lost what it was in the middle of fails.
/// One whose plot or site is gone lets all go.
pub fn migrate_plots(
    reader: &NameReader,
    records: &[PlotRecord],
    renames: &Renames,
    engine: &mut Engine,
    report: &mut PatchReport,
) {
    let plots = &reader.world.rules.repertoire.plots;
    let mut is_new = vec![true; plots.len()];
    for record in records {
        let name = renames.of_rule(Renamed::Plot, &record.name);
        let found = plots.iter().position(|plot| plot.name == name).filter(|&index| is_new[index]);
        let (mut losses, mut ended) = (Vec::new(), 0);
        for saved in &record.instances {
            let id = found.and_then(|index| read_id(reader, (index, &plots[index]), saved));
            match migrate_instance(reader, id, saved, engine) {
                Some(loss) => losses.extend(loss.filter(|loss| !losses.contains(loss))),
                None => ended += 1,
            }
        }
        let Some(index) = found else {
            report.add(Amended::Removed, "plot", record.name.clone(), String::new());
            continue;
        };
        if name != record.name {
            report.add(Amended::Renamed, "plot", record.name.clone(), format!("to {name}"));
        }
        losses
            .iter()
            .for_each(|loss| report.add(Amended::Interrupted, "plot", name.into(), format!("it loses {loss}")));
        if ended > 0 {
            report.add(
                Amended::Interrupted,
                "plot",
                name.into(),
                format!("it no longer runs where {ended} of its instances did"),
            );
        }
        engine.meetings.plots.endings.insert(index, read_endings(reader, &plots[index], &record.endings));
        is_new[index] = false;
    }
    for (plot, _) in plots.iter().zip(is_new).filter(|(_, is_new)| *is_new) {
        report.add(Amended::Added, "plot", plot.name.clone(), String::new());
    }
    // A settlement that the patch has woken may have spawned sites, which are found again with the rest.
    engine.clear_shards_of_plots(LocalPlots::default);
    engine.meetings.found_the_rest(&mut engine.realm);
}

/// Gives an instance to the realm, and tells what it has lost. `None` if it is no more.
fn migrate_instance(
    reader: &NameReader,
    id: Option<InstanceId>,
    saved: &ProgressRecord,
    Engine { realm, meetings, .. }: &mut Engine,
) -> Option<Option<String>> {
    let plot_of = |id: InstanceId| &reader.world.rules.repertoire.plots[id.plot];
    let read = id.map(|id| (id, read_progress(reader, (id, plot_of(id)), saved, realm)));
    let settlement = id.and_then(|id| id.site.some()).map(|site| realm.settlement_of(site));
    let (mut stage, plots) = meetings.stage(realm);
    let kept = read.filter(|&(id, _)| {
        let has_family = id.serial == 0 || plots.get(id.standing()).is_some();
        has_family && plots.get(id).is_none() && !has_lost_site(&stage.view(Bounds::World), id)
    });
    let is_kept = |saved: &&PartRecord| {
        kept.as_ref().is_some_and(|&(id, _)| plot_of(id).parts.iter().any(|it| it.name == saved.name))
    };
    let orphans = saved.parts.iter().filter(|saved| !is_kept(saved)).flat_map(|saved| &saved.members);
    orphans
        .filter_map(|saved| read_member(reader, saved))
        .for_each(|member| members::let_go(&mut stage, &member, true));
    let Some((id, (progress, loss))) = kept else {
        let pins: Vec<_> = saved.pins.iter().filter_map(|&area| reader.area(area)).collect();
        pins.chunks(1).for_each(|area| stage.move_pins(area, &[]));
        return None;
    };
    let doom = loss.as_ref().map(|loss| format!("a patch has taken away {loss}")).or(progress.doom.clone());
    let settlement = settlement.unwrap_or_default();
    stage.admit(plots, id, PlotState { doom, settlement, leaves_at: None, ..progress });
    Some(loss)
}
