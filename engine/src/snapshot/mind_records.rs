//! A mind to its record, and back.

use loci_genii::genius::goals::{GoalIndex, GoalState, Setback, Trouble, Watch, Why};
use loci_genii::genius::stack::{DEPTH_MAX, Frame, Means};
use loci_genii::memory::Note;
use loci_genii::{Memory, Mind};
use loci_rules::{Duration, Key, Place, Time};

use super::records::*;
use super::restore::Translator;
use super::save::{Scribe, cast, id, key};

fn means(means: Means) -> MeansRecord {
    match means {
        Means::Activity(activity) => MeansRecord::Activity(activity.0.into()),
        Means::OwnStep => MeansRecord::OwnStep,
        Means::Errand => MeansRecord::Errand,
    }
}

impl Scribe<'_> {
    pub fn mind(self, Mind { memory, genius, .. }: &Mind) -> MindRecord {
        let (goals, stack) = (&genius.goals, &genius.stack);
        let word = |index: GoalIndex| Word::from(goals.id(&self.0.world.rules, index).0);
        let notes = memory.notes.iter().map(|note| {
            let value = match note.fact.key() {
                Key::Place => Value::Place(self.place(Place::from_bits(note.bits))),
                Key::Prop(prop) => self.value(prop, f64::from_bits(note.bits)),
                Key::Stock(_) => Value::Amount(note.bits),
            };
            (id(note.fact.thing()), key(note.fact.key()), value, note.seen.0)
        });
        let states = (0..).zip(&goals.states).map(
            |(index, &GoalState { active, fulfilled, blocked, fresh, progressed, opening, upsets })| GoalRecord {
                goal: word(index),
                active,
                fulfilled,
                blocked,
                fresh,
                progressed,
                opening,
                upsets,
            },
        );
        let troubles = goals.troubles.iter().map(|trouble| TroubleRecord {
            goal: word(trouble.goal),
            why: trouble.why.describe(&self.0.world),
            idle: trouble.idle,
            announced: trouble.announced,
            retry_at: trouble.retry_at.0,
            retries: trouble.retries,
            check_at: trouble.check_at.0,
            checks: trouble.checks,
            stuck_for: trouble.stuck_for.0,
            counted_to: trouble.counted_to.0,
            barren_windows: trouble.barren_windows,
        });
        let setbacks = goals.setbacks.iter().map(|setback| SetbackRecord {
            under: word(setback.under),
            goal: setback.goal.0.into(),
            means: means(setback.means),
            cast: cast(&setback.cast),
            until: setback.until.0,
            times: setback.times,
            failed: setback.failed,
        });
        let frames = stack.frames.iter().map(|frame| FrameRecord {
            goal: frame.goal.0.into(),
            means: means(frame.means),
            cast: cast(&frame.cast),
            step: frame.step,
            round: frame.round,
            instance: frame.instance,
            round_began: frame.round_began.0,
            acted: frame.acted,
            stumbles: frame.stumbles,
            wait_ends: frame.wait_ends.map(|time| time.0),
        });
        MindRecord {
            notes: notes.collect(),
            searched: memory.searched.iter().map(|&(at, time)| (self.point(at), time.0)).collect(),
            goals: states.collect(),
            troubles: troubles.collect(),
            setbacks: setbacks.collect(),
            watches: goals
                .watches
                .iter()
                .map(|watch| (id(watch.fact.thing()), key(watch.fact.key()), watch.goal.map(word)))
                .collect(),
            review_at: goals.review_at.0,
            frames: frames.collect(),
            expected: stack.expected.iter().map(|id| id.0.into()).collect(),
            lures: stack.lures.iter().map(|&at| self.point(at)).collect(),
            instances: stack.instances,
            urgency: stack.urgency,
        }
    }
}

impl Translator<'_> {
    /// Under a patched world an actor keeps what it remembers and has achieved, and takes up its goals afresh.
    pub fn mind(&self, record: &MindRecord, mut mind: Mind) -> Option<Mind> {
        let rules = &self.world.rules;
        let persona = mind.genius.goals.persona;
        mind.memory = self.memory(record);
        let (goals, stack) = (&mut mind.genius.goals, &mut mind.genius.stack);
        let index = |word: Word| {
            let goal = self.goal(word)?;
            rules.persona(persona).goals.iter().position(|&own| own == goal).map(|index| index as GoalIndex)
        };
        for &GoalRecord { goal, active, fulfilled, blocked, fresh, progressed, opening, upsets } in &record.goals {
            if let Some(index) = index(goal) {
                goals.states[usize::from(index)] = GoalState {
                    active,
                    fulfilled,
                    blocked: blocked && !self.patched,
                    fresh,
                    progressed,
                    opening,
                    upsets,
                };
            }
        }
        goals.troubles.extend(record.troubles.iter().filter_map(|trouble| {
            Some(Trouble {
                goal: index(trouble.goal)?,
                why: Why::Saved(trouble.why.clone()),
                idle: trouble.idle,
                announced: trouble.announced,
                retry_at: Time(trouble.retry_at),
                retries: trouble.retries,
                check_at: Time(trouble.check_at),
                checks: trouble.checks,
                stuck_for: Duration(trouble.stuck_for),
                counted_to: Time(trouble.counted_to),
                barren_windows: trouble.barren_windows,
            })
        }));
        stack.instances = record.instances;
        if self.patched {
            return Some(mind);
        }
        for setback in &record.setbacks {
            let (under, goal, means) = (index(setback.under)?, self.goal(setback.goal)?, self.means(setback.means)?);
            let (until, times, failed) = (Time(setback.until), setback.times, setback.failed);
            goals.setbacks.push(Setback { under, goal, means, cast: self.cast(&setback.cast)?, until, times, failed });
        }
        for &(thing, key, goal) in &record.watches {
            goals.watches.push(Watch {
                fact: self.fact(thing, key)?,
                goal: goal.map_or(Some(None), |goal| index(goal).map(Some))?,
            });
        }
        goals.watches.sort_unstable();
        stack.frames = record.frames.iter().map(|frame| self.frame(frame)).collect::<Option<_>>()?;
        stack.root = record.frames.first().map_or(Some(0), |frame| index(frame.goal))?;
        stack.expected = record.expected.iter().map(|&word| self.interaction(word)).collect::<Option<_>>()?;
        stack.lures = record.lures.iter().map(|&at| self.location(at)).collect::<Option<_>>()?;
        (goals.review_at, stack.urgency) = (Time(record.review_at), record.urgency);
        (stack.frames.len() <= DEPTH_MAX).then_some(mind)
    }

    /// What has no counterpart in a patched world is forgotten.
    fn memory(&self, record: &MindRecord) -> Memory {
        let note = |&(thing, key, value, seen): &(Id, KeyRecord, Value, i64)| {
            let fact = self.fact(thing, key)?;
            let bits = match (fact.key(), value) {
                (Key::Place, Value::Place(place)) => self.place(place)?.to_bits(),
                (Key::Stock(_), Value::Amount(amount)) => amount,
                (Key::Prop(prop), value) => self.value(prop, value)?.to_bits(),
                _ => return None,
            };
            Some(Note { fact, bits, seen: Time(seen) })
        };
        let mut memory = Memory {
            notes: record.notes.iter().filter_map(note).collect(),
            searched: record.searched.iter().filter_map(|&(at, time)| Some((self.location(at)?, Time(time)))).collect(),
        };
        memory.notes.sort_by_key(|note| note.fact);
        memory.searched.sort_unstable();
        memory
    }

    fn means(&self, record: MeansRecord) -> Option<Means> {
        Some(match record {
            MeansRecord::Activity(activity) => Means::Activity(self.activity(activity)?),
            MeansRecord::OwnStep => Means::OwnStep,
            MeansRecord::Errand => Means::Errand,
        })
    }

    fn frame(&self, record: &FrameRecord) -> Option<Frame> {
        let means = self.means(record.means)?;
        Some(Frame {
            goal: self.goal(record.goal)?,
            means,
            cast: self.cast(&record.cast).filter(|cast| cast.len() == 1 + means.participants(&self.world.rules))?,
            step: record.step,
            round: record.round,
            instance: record.instance,
            round_began: Time(record.round_began),
            acted: record.acted,
            stumbles: record.stumbles,
            wait_ends: record.wait_ends.map(Time),
        })
    }
}
