//! Plots to their records, and back. Places, parts and transitions go by name, so a patch may add and remove them.

use loci_lod::rename::Renamed;
use loci_rules::plot::Plot;
use loci_rules::{TextId, ThingId, Time};
use loci_save::names::renames::Renames;
use loci_save::records::*;
use loci_save::writer::id;
use loci_save::{Amended, NameReader, PatchReport, Restored};

use super::Writer;
use crate::engine::Engine;
use crate::events::Cue;
use crate::plots::members;
use crate::plots::state::{Gathering, Member, PartState, PlotState, TransitionState};
use crate::realm::Realm;

fn part_names(plot: &Plot, parts: &[usize]) -> Vec<String> {
    parts.iter().map(|&part| plot.parts[part].name.clone()).collect()
}

impl Writer<'_> {
    pub(super) fn plots(self) -> Vec<PlotRecord> {
        let plots = self.realm.world.rules.repertoire.plots.iter().zip(&self.plots.all);
        plots.map(|(plot, progress)| self.plot(plot, progress)).collect()
    }

    fn plot(self, plot: &Plot, progress: &PlotState) -> PlotRecord {
        let text = |text: TextId| self.realm.text(text.index()).to_owned();
        let member = |member: &Member| MemberRecord {
            thing: id(member.thing),
            acts: member.acts,
            is_called: member.is_called,
            is_shielded: member.is_shielded,
            goals: member.goals.iter().map(|goal| goal.0.into()).collect(),
            roles: member.roles.iter().map(|&(role, site)| (role.0.into(), id(site))).collect(),
        };
        let parts = plot.parts.iter().zip(&progress.parts).map(|(part, casting)| PartRecord {
            name: part.name.clone(),
            members: casting.members.iter().map(member).collect(),
            is_engaged: casting.is_engaged,
            stays_until: casting.stays_until.map(|time| time.0),
        });
        let cue = |cue: &Cue| CueRecord {
            due: cue.due.0,
            emitted: cue.emitted.0,
            area: cue.area.some().map(id),
            actor: cue.actor.some().map(id),
            values: cue.values.iter().map(|&(name, thing)| (text(name), thing.some().map(id))).collect(),
        };
        let transitions = plot.transitions.iter().zip(&progress.transitions).map(|(rule, standing)| TransitionRecord {
            name: rule.name.clone(),
            enabled: standing.enabled.map(|time| time.0),
            on: rule.on.as_ref().map(|signal| text(signal.what)),
            cues: standing.cues.iter().map(cue).collect(),
            gathering: standing.gathering.as_ref().map(|gathering| GatheringRecord {
                site: id(gathering.site),
                aim: gathering.aim.0,
                deadline: gathering.deadline.0,
                review_at: gathering.review_at.0,
                cast: part_names(plot, &rule.cast),
                fresh: part_names(plot, &gathering.fresh),
            }),
            firings: standing.firings,
            last_fired: standing.last_fired.map(|time| time.0),
        });
        PlotRecord {
            name: plot.name.clone(),
            tokens: plot.places.iter().cloned().zip(progress.tokens.iter().copied()).collect(),
            parts: parts.collect(),
            transitions: transitions.collect(),
            pins: progress.pins.iter().copied().map(id).collect(),
            failure: progress.failure.clone(),
            doom: progress.doom.clone(),
        }
    }
}

/// For the snapshot's own world.
pub fn resume_plots(
    reader: &NameReader,
    records: &[PlotRecord],
    Engine { realm, plots: states, .. }: &mut Engine,
) -> Restored<()> {
    let plots = &reader.world.rules.repertoire.plots;
    let progress = |plot: &Plot| {
        let record = records.iter().find(|record| record.name == plot.name)?;
        Some(read_progress(reader, plot, record, realm))
            .filter(|(_, loss)| loss.is_none())
            .map(|(progress, _)| progress)
    };
    states.all = plots.iter().map(progress).collect::<Option<_>>().ok_or_else(|| reader.broken("a plot"))?;
    Ok(())
}

/// A new plot starts now. One that has lost what it was in the middle of fails, and one that is gone lets all go.
pub fn migrate_plots(
    reader: &NameReader,
    records: &[PlotRecord],
    renames: &Renames,
    Engine { realm, plots: states, .. }: &mut Engine,
    report: &mut PatchReport,
) {
    let plots = &reader.world.rules.repertoire.plots;
    let mut is_new = vec![true; plots.len()];
    for record in records {
        let name = renames.of_rule(Renamed::Plot, &record.name);
        let found = plots.iter().position(|plot| plot.name == name).filter(|&index| is_new[index]);
        let is_kept =
            |saved: &&PartRecord| found.is_some_and(|at| plots[at].parts.iter().any(|p| p.name == saved.name));
        let orphans = record.parts.iter().filter(|saved| !is_kept(saved)).flat_map(|saved| &saved.members);
        orphans.filter_map(|saved| read_member(reader, saved)).for_each(|member| members::let_go(realm, &member, true));
        let Some(index) = found else {
            let pins: Vec<_> = record.pins.iter().filter_map(|&area| reader.area(area)).collect();
            pins.into_iter().for_each(|area| realm.move_membrane(|membrane, atlas| membrane.unpin(atlas, area)));
            report.add(Amended::Removed, "plot", record.name.clone(), String::new());
            continue;
        };
        if name != record.name {
            report.add(Amended::Renamed, "plot", record.name.clone(), format!("to {name}"));
        }
        let (progress, loss) = read_progress(reader, &plots[index], record, realm);
        loss.iter().for_each(|loss| report.add(Amended::Interrupted, "plot", name.into(), format!("it loses {loss}")));
        let doom = loss.map(|loss| format!("a patch has taken away {loss}")).or(progress.doom.clone());
        (states.all[index], is_new[index]) = (PlotState { doom, ..progress }, false);
    }
    for (plot, _) in plots.iter().zip(is_new).filter(|(_, is_new)| *is_new) {
        report.add(Amended::Added, "plot", plot.name.clone(), String::new());
    }
}

/// It comes with the first thing that the plot relied on and that the world lacks.
fn read_progress(reader: &NameReader, plot: &Plot, record: &PlotRecord, realm: &Realm) -> (PlotState, Option<String>) {
    let (mut progress, mut losses) = (PlotState::blank(plot), Vec::new());
    for (name, tokens) in record.tokens.iter().filter(|(_, tokens)| *tokens > 0) {
        match plot.places.iter().position(|place| place == name) {
            Some(place) => progress.tokens[place] = *tokens,
            None => losses.push(format!("the place `{name}`")),
        }
    }
    for saved in &record.parts {
        let Some(part) = plot.parts.iter().position(|part| part.name == saved.name) else { continue };
        let members: Vec<_> = saved.members.iter().filter_map(|member| read_member(reader, member)).collect();
        if saved.is_engaged && members.len() < saved.members.len().min(plot.parts[part].least) {
            losses.push(format!("who played `{}`", saved.name));
        }
        let stays_until = saved.stays_until.map(Time);
        progress.parts[part] = PartState { members, is_engaged: saved.is_engaged, stays_until };
    }
    for saved in &record.transitions {
        let index = plot.transitions.iter().position(|transition| transition.name == saved.name);
        let standing = index.map(|index| (index, read_standing(reader, plot, index, saved, realm)));
        if saved.gathering.is_some() && standing.as_ref().is_none_or(|(_, kept)| kept.gathering.is_none()) {
            losses.push(format!("the scene `{}` as it was called", saved.name));
        }
        standing.into_iter().for_each(|(index, standing)| progress.transitions[index] = standing);
    }
    progress.pins = record.pins.iter().filter_map(|&area| reader.area(area)).collect();
    (progress.failure, progress.doom) = (record.failure.clone(), record.doom.clone());
    progress.move_tokens(plot, &[], &[], reader.now);
    (progress, losses.into_iter().next())
}

fn read_member(reader: &NameReader, saved: &MemberRecord) -> Option<Member> {
    Some(Member {
        is_called: saved.is_called,
        is_shielded: saved.is_shielded,
        goals: saved.goals.iter().filter_map(|&goal| reader.goal(goal)).collect(),
        roles: saved.roles.iter().filter_map(|&(role, site)| reader.role(role).zip(reader.thing(site))).collect(),
        ..Member::new(reader.thing(saved.thing)?, saved.acts)
    })
}

fn read_standing(
    reader: &NameReader,
    plot: &Plot,
    index: usize,
    saved: &TransitionRecord,
    realm: &Realm,
) -> TransitionState {
    let (rule, past) = (&plot.transitions[index], |time| reader.moment(time));
    let thing = |id: Option<Id>| id.and_then(|id| reader.thing(id)).unwrap_or(ThingId::NONE);
    let text = |name: &String| reader.world.rules.texts.iter().chain(realm.texts.iter()).position(|text| text == name);
    let value = |(name, id): &(String, Option<Id>)| Some((TextId::at(text(name)?), thing(*id)));
    let cue = |saved: &CueRecord| Cue {
        due: Time(saved.due),
        emitted: past(saved.emitted),
        area: thing(saved.area),
        actor: thing(saved.actor),
        values: saved.values.iter().filter_map(value).collect(),
    };
    let is_same_event = rule.on.as_ref().is_some_and(|on| saved.on.as_deref() == Some(realm.text(on.what.index())));
    let is_same_scene = |saved: &&GatheringRecord| rule.scene.is_some() && part_names(plot, &rule.cast) == saved.cast;
    let gathering = saved.gathering.as_ref().filter(is_same_scene).and_then(|saved| {
        Some(Gathering {
            site: reader.area(saved.site)?,
            aim: Time(saved.aim),
            deadline: Time(saved.deadline),
            review_at: Time(saved.review_at),
            fresh: saved.fresh.iter().filter_map(|name| plot.parts.iter().position(|p| p.name == *name)).collect(),
        })
    });
    TransitionState {
        enabled: saved.enabled.map(past),
        cues: saved.cues.iter().filter(|_| is_same_event).map(cue).collect(),
        gathering,
        firings: saved.firings,
        last_fired: saved.last_fired.map(past),
    }
}
