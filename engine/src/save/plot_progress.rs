//! One instance of a plot to its record, and back. Places, parts, values and transitions go by name, so a patch may add
//! and remove them.

use loci_rules::plot::{InstanceId, Plot};
use loci_rules::{SettlementId, TextId, ThingId, Time, ValueType};
use loci_save::NameReader;
use loci_save::records::*;
use loci_save::writer::{id, type_code};

use super::Writer;
use crate::events::Cue;
use crate::plots::state::{Gathering, InstanceStatus, Member, PartState, PlotState, TransitionState};
use crate::realm::Realm;

const SORTS: [ValueType; 4] = [ValueType::Truth, ValueType::Number, ValueType::Text, ValueType::Thing];

fn part_names(plot: &Plot, parts: &[usize]) -> Vec<String> {
    parts.iter().map(|&part| plot.parts[part].name.clone()).collect()
}

impl Writer<'_> {
    pub(super) fn progress(self, own: InstanceId, progress: &PlotState, is_local: bool) -> ProgressRecord {
        let plot = &self.realm.world.rules.repertoire.plots[own.plot];
        let text = |text: TextId| self.realm.text(text.index()).to_owned();
        let member = |member: &Member| MemberRecord {
            thing: id(member.thing),
            acts: member.acts,
            is_called: member.is_called,
            is_shielded: member.is_shielded,
            goals: member.goals.iter().map(|goal| goal.0.into()).collect(),
            roles: member.roles.iter().map(|&(role, site)| (role.0.into(), id(site))).collect(),
        };
        let is_cast =
            |&(part, it): &(usize, &PartState)| it.is_engaged || !it.members.is_empty() && !plot.is_site(part);
        let parts = progress.parts.iter().enumerate().filter(is_cast).map(|(part, casting)| PartRecord {
            name: plot.parts[part].name.clone(),
            members: casting.members.iter().map(member).collect(),
            is_engaged: casting.is_engaged,
            stays_until: casting.stays_until.map(|time| time.0),
        });
        let cue = |cue: &Cue| CueRecord {
            due: cue.due.0,
            emitted: cue.emitted.0,
            area: cue.area.some().map(id),
            actor: cue.actor.some().map(id),
            values: cue.values.iter().map(|&(name, sort, value)| value_record(text(name), sort, value)).collect(),
        };
        let is_touched =
            |it: &TransitionState| it.enabled.is_some() || it.gathering.is_some() || it.last_fired.is_some();
        let transitions = plot.transitions.iter().zip(&progress.transitions).filter(|(_, it)| is_touched(it)).map(
            |(rule, standing)| TransitionRecord {
                name: rule.name.clone(),
                enabled: standing.enabled.map(|time| time.0),
                on: rule.on.as_ref().filter(|_| !standing.cues.is_empty()).map(|signal| text(signal.what)),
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
                not_before: standing.not_before.map(|time| time.0),
                last_fired: standing.last_fired.map(|time| time.0),
            },
        );
        let tokens = plot.places.iter().zip(&progress.tokens).filter(|(_, tokens)| **tokens > 0);
        let values = plot.values.iter().zip(&progress.values).filter(|(rule, value)| rule.start != **value);
        ProgressRecord {
            site: own.site.some().map(id),
            serial: own.serial,
            is_matched: progress.status != InstanceStatus::Unmatched,
            settlement: own.site.some().map(|_| id(ThingId::new(progress.settlement, 0))),
            is_local,
            leaves_at: progress.leaves_at.map(|time| time.0),
            opened: progress.opened,
            tokens: tokens.map(|(place, &tokens)| (place.clone(), tokens)).collect(),
            values: values.map(|(rule, &value)| value_record(rule.name.clone(), rule.value_type, value)).collect(),
            parts: parts.collect(),
            transitions: transitions.collect(),
            pins: progress.pins.iter().copied().map(id).collect(),
            failure: progress.failure.clone(),
            doom: progress.doom.clone(),
        }
    }
}

fn value_record(name: String, sort: ValueType, value: f64) -> NamedValueRecord {
    let value = match sort {
        ValueType::Thing => Value::Thing(ThingId::from_value(value).some().map(id)),
        // Arithmetic may give a NaN any sign, which must not reach the hash.
        _ if value.is_nan() => Value::Number(f64::NAN),
        ValueType::Text => Value::Text(value as Word),
        ValueType::Truth | ValueType::Number => Value::Number(value),
    };
    NamedValueRecord { name, sort: type_code(sort), value }
}

/// A thing that the world lacks is `none`.
fn read_value(reader: &NameReader, saved: &NamedValueRecord) -> Option<(ValueType, f64)> {
    let sort = SORTS.into_iter().find(|&sort| type_code(sort) == saved.sort)?;
    let value = match (sort, saved.value) {
        (ValueType::Thing, Value::Thing(thing)) => {
            thing.and_then(|it| reader.thing(it)).unwrap_or(ThingId::NONE).to_value()
        }
        (ValueType::Text, Value::Text(word)) => reader.text(word)? as f64,
        (ValueType::Text, Value::Number(missing)) if missing.is_nan() => missing,
        (ValueType::Truth | ValueType::Number, Value::Number(number)) => number,
        _ => return None,
    };
    Some((sort, value))
}

/// It comes with the first thing that the instance relied on and that the world lacks.
pub fn read_progress(
    reader: &NameReader,
    (own, plot): (InstanceId, &Plot),
    record: &ProgressRecord,
    realm: &Realm,
) -> (PlotState, Option<String>) {
    let settlement = record.settlement.and_then(|area| reader.area(area)).map_or(SettlementId(0), ThingId::home);
    let (mut progress, mut losses) = (PlotState::blank(plot, own.site, settlement), Vec::new());
    progress.status = match record.is_matched {
        _ if own.serial > 0 => InstanceStatus::Opened,
        true => InstanceStatus::Standing,
        false => InstanceStatus::Unmatched,
    };
    (progress.opened, progress.leaves_at) = (record.opened, record.leaves_at.map(|time| Time(time).max(reader.now)));
    for saved in &record.values {
        let found = plot.values.iter().position(|rule| rule.name == saved.name).zip(read_value(reader, saved));
        let fitting = found.filter(|&(at, (sort, value))| plot.values[at].value_type == sort && value.is_finite());
        fitting.into_iter().for_each(|(at, (_, value))| progress.values[at] = value);
    }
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
        if plot.is_site(part) && members.iter().map(|member| member.thing).ne([own.site]) {
            losses.push("who played `site`".into());
            continue;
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

pub fn read_member(reader: &NameReader, saved: &MemberRecord) -> Option<Member> {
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
    let value = |saved: &NamedValueRecord| {
        read_value(reader, saved).and_then(|(sort, value)| Some((realm.find_text(&saved.name)?, sort, value)))
    };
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
        not_before: saved.not_before.map(Time),
        firings: saved.firings,
        last_fired: saved.last_fired.map(past),
    }
}
