//! A mind to its record, and back.

use loci_genii::genius::efforts::{Effort, Mark, Shun};
use loci_genii::genius::frame::{Frame, Means, Signal};
use loci_genii::genius::goals::{Entry, GoalIndex, GoalState, Goals, Origin, Watch, Watcher};
use loci_genii::genius::roles::{Held, Membership, Tenure};
use loci_genii::genius::stack::DEPTH_MAX;
use loci_genii::genius::troubles::{Setback, Trouble, Why};
use loci_genii::memory::Note;
use loci_genii::{Memory, Mind};
use loci_rules::{Dice, Duration, Key, KindId, Outcome, Place, Time};
use smallvec::SmallVec;

use super::records::*;
use super::save::{Scribe, cast, id, key};
use super::translator::Translator;

fn means(means: Means) -> MeansRecord {
    match means {
        Means::Activity(activity) => MeansRecord::Activity(activity.0.into()),
        Means::OwnStep => MeansRecord::OwnStep,
        Means::Errand => MeansRecord::Errand,
    }
}

fn goal((entry, state): (&Entry, &GoalState)) -> GoalRecord {
    let Entry { goal, origin, posted, tripped, overruled, restless, due, own_reads } = *entry;
    let GoalState { active, fulfilled, blocked, passed: _, fresh, progressed, opening, upsets } = *state;
    let origin = match origin {
        Origin::Own => OriginRecord::Own,
        Origin::Posted => OriginRecord::Posted,
        Origin::Role(role) => OriginRecord::Role(role.0.into()),
    };
    let flags = [posted, tripped, overruled, restless, active, fulfilled, blocked, fresh, progressed];
    let flags = flags.into_iter().rfold(0, |flags, flag| flags << 1 | u16::from(flag));
    GoalRecord { goal: goal.0.into(), origin, flags, due: due.0, own_reads, opening, upsets }
}

fn setback(setback: &Setback) -> SetbackRecord {
    let Setback { under, times, failed, .. } = *setback;
    SetbackRecord {
        under,
        goal: setback.goal.0.into(),
        means: means(setback.means),
        cast: cast(&setback.cast),
        until: setback.until.0,
        times,
        failed,
    }
}

fn effort(effort: &Effort) -> EffortRecord {
    let Effort { goal, undone, blamed, shortfall, .. } = *effort;
    let mark = |&Mark { fact, least, most }: &Mark| (id(fact.thing()), key(fact.key()), [least, most]);
    EffortRecord {
        goal,
        marks: effort.marks.iter().map(mark).collect(),
        nearest: effort.nearest.map(|(thing, length)| (id(thing), length)),
        undone,
        blamed,
        shortfall,
        shuns: effort.shuns.iter().map(|shun| (id(shun.thing), shun.until.0, shun.times)).collect(),
        circling_since: effort.circling_since.map(|time| time.0),
        upset_at: effort.upset_at.0,
    }
}

fn held(held: &Held) -> HeldRecord {
    let Held { membership: Membership { role, site, slot, ticket }, dismissed, progressed, .. } = *held;
    let tenure = match &held.tenure {
        Tenure::Passed(way) => TenureRecord::Passed(setback(way)),
        &Tenure::Joined { instance, round } => TenureRecord::Joined { instance, round },
        Tenure::Recruited => TenureRecord::Recruited,
    };
    let slot = slot.map(|(thing, number)| (id(thing), number));
    HeldRecord { role: role.0.into(), site: id(site), slot, ticket, tenure, dismissed, progressed }
}

fn watch(watch: &Watch) -> (Id, KeyRecord, WatcherRecord) {
    let by = match watch.by {
        Watcher::Frame => WatcherRecord::Frame,
        Watcher::Condition(goal) => WatcherRecord::Condition(goal),
        Watcher::Obstacle(goal) => WatcherRecord::Obstacle(goal),
    };
    (id(watch.fact.thing()), key(watch.fact.key()), by)
}

fn frame(frame: &Frame) -> FrameRecord {
    let Frame { step, round, instance, acted, stumbles, fumbles, company, .. } = *frame;
    FrameRecord {
        goal: frame.goal.0.into(),
        means: means(frame.means),
        cast: cast(&frame.cast),
        step,
        round,
        instance,
        round_began: frame.round_began.0,
        acted,
        stumbles,
        fumbles,
        wait_ends: frame.wait_ends.map(|time| time.0),
        signal: match frame.signal {
            Signal::None => SignalRecord::None,
            Signal::Asked => SignalRecord::Asked,
            Signal::Granted => SignalRecord::Granted,
            Signal::Denied => SignalRecord::Denied,
            Signal::Ousted(role) => SignalRecord::Ousted(role.0.into()),
        },
        company,
        luck: frame.luck.map(|dice| dice.0),
        ended: frame.ended.map(|outcome| match outcome {
            Outcome::Done => OutcomeRecord::Done,
            Outcome::Failed => OutcomeRecord::Failed,
            Outcome::Interrupted => OutcomeRecord::Interrupted,
        }),
    }
}

impl Scribe<'_> {
    pub fn mind(self, Mind { memory, genius, .. }: &Mind) -> MindRecord {
        let (goals, stack) = (&genius.goals, &genius.stack);
        let notes = memory.notes.iter().map(|note| {
            let value = match note.fact.key() {
                Key::Place => Value::Place(self.place(Place::from_bits(note.bits))),
                Key::Prop(prop) => self.value(prop, f64::from_bits(note.bits)),
                Key::Stock(_) => Value::Amount(note.bits),
            };
            (id(note.fact.thing()), key(note.fact.key()), value, note.seen.0)
        });
        let troubles = goals.troubles.iter().map(|trouble| TroubleRecord {
            goal: trouble.goal,
            why: trouble.why.describe(&self.engine.world),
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
        MindRecord {
            notes: notes.collect(),
            searched: memory.searched.iter().map(|&(at, time)| (self.point(at), time.0)).collect(),
            goals: goals.entries.iter().zip(&goals.states).map(goal).collect(),
            troubles: troubles.collect(),
            setbacks: goals.setbacks.iter().map(setback).collect(),
            watches: goals.watches.iter().map(watch).collect(),
            roles: goals.roles.iter().map(held).collect(),
            review_at: goals.review_at.0,
            touched: goals.touched,
            root: if stack.is_empty() { 0 } else { stack.root },
            frames: stack.frames.iter().map(frame).collect(),
            closing: stack.closing.iter().map(frame).collect(),
            attempts: stack.attempts,
            expected: stack.expected.iter().map(|id| id.0.into()).collect(),
            lures: stack.lures.iter().map(|&at| self.point(at)).collect(),
            instances: stack.instances,
            urgency: stack.urgency,
            efforts: goals.efforts.iter().map(effort).collect(),
        }
    }
}

/// Where each saved goal has gone among the mind's.
struct Positions(SmallVec<[Option<GoalIndex>; 64]>);

impl Positions {
    fn of(&self, saved: GoalPosition) -> Option<GoalIndex> {
        *self.0.get(usize::from(saved))?
    }
}

impl Translator<'_> {
    /// Under a patched world an actor keeps all that still has a meaning, and looks at its goals afresh.
    pub fn mind(&self, record: &MindRecord, kind: KindId, mind: &mut Mind) -> Option<()> {
        mind.memory = self.memory(record);
        let (rules, goals, stack) = (&self.world.rules, &mut mind.genius.goals, &mut mind.genius.stack);
        let positions = self.goals(&record.goals, goals);
        goals.troubles = record.troubles.iter().filter_map(|trouble| trouble_of(trouble, &positions)).collect();
        for saved in &record.roles {
            // A role that passed the actor on comes before the one that it passed it to, so there can be no circle.
            let follows_its_passer = |held: &Held| {
                let passer = held.passed_for().map(|goal| goals.origin(goal));
                goals.held(held.membership.role).is_none()
                    && !matches!(passer, Some(Origin::Role(passer)) if goals.held(passer).is_none() && !held.dismissed)
            };
            let held =
                self.held(saved, &positions).filter(|held| rules.is_a(kind, rules.role(held.membership.role).kind));
            if let Some(held) = held.filter(follows_its_passer) {
                held.passed_for().into_iter().for_each(|goal| goals.states[usize::from(goal)].passed = true);
                goals.roles.push(held);
            }
        }
        let frames = |saved: &[FrameRecord]| saved.iter().map(|frame| self.frame(frame)).collect::<Option<Vec<_>>>();
        // What was begun for a role ends with it.
        let is_its_own = |&root: &GoalIndex| {
            !self.patched || !matches!(goals.origin(root), Origin::Role(role) if goals.held(role).is_none())
        };
        let root = if record.frames.is_empty() { Some(0) } else { positions.of(record.root).filter(is_its_own) };
        let under_way =
            frames(&record.frames).filter(|frames| frames.len() <= DEPTH_MAX).zip(frames(&record.closing)).zip(root);
        let is_whole =
            under_way.is_some() && goals.entries.len() == record.goals.len() && goals.roles.len() == record.roles.len();
        if let Some(((frames, closing), root)) = under_way {
            (stack.frames, stack.closing, stack.root) = (frames.into(), closing.into(), root);
        }
        (stack.instances, stack.attempts, stack.urgency) = (record.instances, record.attempts, record.urgency);
        if self.patched {
            let roles: Vec<_> =
                goals.roles.iter().filter(|held| held.brings_goals()).map(|held| held.membership.role).collect();
            roles.into_iter().for_each(|role| goals.enter_goals_of(rules, role, self.now));
            goals.change_persona(rules, goals.persona, self.now);
            goals.states.iter_mut().for_each(|state| state.fresh |= std::mem::take(&mut state.blocked));
            // A role that has gained or lost its slot is left in the usual way, to be taken anew.
            let misfits = goals.roles.iter().map(|held| held.membership);
            let misfits: Vec<_> =
                misfits.filter(|held| rules.role(held.role).slot.is_some() != held.slot.is_some()).collect();
            misfits.into_iter().for_each(|held| mind.genius.oust(held.role, self.now));
            return Some(());
        }
        goals.setbacks =
            record.setbacks.iter().map(|setback| self.setback(setback, &positions)).collect::<Option<_>>()?;
        goals.efforts = record.efforts.iter().map(|effort| self.effort(effort, &positions)).collect::<Option<_>>()?;
        for &(thing, key, by) in &record.watches {
            let by = match by {
                WatcherRecord::Frame => Watcher::Frame,
                WatcherRecord::Condition(goal) => Watcher::Condition(positions.of(goal)?),
                WatcherRecord::Obstacle(goal) => Watcher::Obstacle(positions.of(goal)?),
            };
            goals.watches.push(Watch { fact: self.fact(thing, key)?, by });
        }
        goals.watches.sort_unstable();
        stack.expected = record.expected.iter().map(|&word| self.interaction(word)).collect::<Option<_>>()?;
        stack.lures = record.lures.iter().map(|&at| self.location(at)).collect::<Option<_>>()?;
        (goals.review_at, goals.touched) = (Time(record.review_at), record.touched);
        goals.restless = goals.entries.iter().any(|entry| entry.restless);
        is_whole.then_some(())
    }

    fn goals(&self, records: &[GoalRecord], goals: &mut Goals) -> Positions {
        goals.entries.clear();
        goals.states.clear();
        goals.entries.reserve_exact(records.len());
        goals.states.reserve_exact(records.len());
        let restore = |record: &GoalRecord| {
            let GoalRecord { flags, own_reads, opening, upsets, .. } = *record;
            let [posted, tripped, overruled, restless, active, fulfilled, blocked, fresh, progressed] =
                std::array::from_fn(|bit| flags >> bit & 1 != 0);
            let (goal, index) = (self.goal(record.goal)?, GoalIndex::try_from(goals.entries.len() + 1).ok()? - 1);
            let origin = match record.origin {
                OriginRecord::Own => Origin::Own,
                OriginRecord::Posted => Origin::Posted,
                OriginRecord::Role(role) => {
                    Origin::Role(self.role(role).filter(|&role| self.world.rules.role(role).goals.contains(&goal))?)
                }
            };
            goals.entries.push(Entry {
                goal,
                origin,
                posted,
                tripped,
                overruled,
                restless,
                due: Time(record.due),
                own_reads,
            });
            goals.states.push(GoalState {
                active,
                fulfilled,
                blocked,
                passed: false,
                fresh,
                progressed,
                opening,
                upsets,
            });
            Some(index)
        };
        Positions(records.iter().map(restore).collect())
    }

    fn setback(&self, record: &SetbackRecord, positions: &Positions) -> Option<Setback> {
        // This only names a way, so a role outlasts a change to the steps that led to it.
        let means = match record.means {
            MeansRecord::Activity(activity) => Means::Activity(self.activity(activity)?),
            other => self.means(other)?,
        };
        let (under, goal) = (positions.of(record.under)?, self.goal(record.goal)?);
        let (until, times, failed) = (Time(record.until), record.times, record.failed);
        Some(Setback { under, goal, means, cast: self.cast(&record.cast)?, until, times, failed })
    }

    fn effort(&self, record: &EffortRecord, positions: &Positions) -> Option<Effort> {
        let EffortRecord { undone, blamed, shortfall, .. } = *record;
        let marks = record
            .marks
            .iter()
            .map(|&(thing, key, [least, most])| Some(Mark { fact: self.fact(thing, key)?, least, most }));
        let shuns = record
            .shuns
            .iter()
            .map(|&(thing, until, times)| Some(Shun { thing: self.thing(thing)?, until: Time(until), times }));
        Some(Effort {
            goal: positions.of(record.goal)?,
            marks: marks.collect::<Option<_>>()?,
            nearest: record.nearest.and_then(|(thing, length)| Some((self.thing(thing)?, length))),
            undone,
            blamed,
            shortfall,
            shuns: shuns.collect::<Option<_>>()?,
            circling_since: record.circling_since.map(Time),
            upset_at: Time(record.upset_at),
        })
    }

    fn held(&self, record: &HeldRecord, positions: &Positions) -> Option<Held> {
        let HeldRecord { ticket, dismissed, progressed, .. } = *record;
        let slot = record.slot.map_or(Some(None), |(thing, number)| Some(Some((self.thing(thing)?, number))))?;
        let tenure = match &record.tenure {
            TenureRecord::Passed(way) => Tenure::Passed(self.setback(way, positions)?),
            &TenureRecord::Joined { instance, round } => Tenure::Joined { instance, round },
            TenureRecord::Recruited => Tenure::Recruited,
        };
        let rules = &self.world.rules;
        let role = self.role(record.role).filter(|&role| rules.specialist(rules.role(role).specialist).in_use)?;
        Some(Held {
            membership: Membership { role, site: self.thing(record.site)?, slot, ticket },
            tenure,
            dismissed,
            progressed,
        })
    }

    /// What has no counterpart in a patched world is forgotten.
    fn memory(&self, record: &MindRecord) -> Memory {
        let note = |&(thing, key, value, seen): &NoteRecord| {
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
            searched: record
                .searched
                .iter()
                .filter_map(|&(at, time)| Some((self.exact_location(at)?, Time(time))))
                .collect(),
        };
        memory.notes.sort_by_key(|note| note.fact);
        memory.searched.sort_unstable();
        memory
    }

    fn means(&self, record: MeansRecord) -> Option<Means> {
        Some(match record {
            MeansRecord::Activity(activity) => Means::Activity(self.unchanged_activity(activity)?),
            MeansRecord::OwnStep => Means::OwnStep,
            MeansRecord::Errand => Means::Errand,
        })
    }

    fn frame(&self, record: &FrameRecord) -> Option<Frame> {
        let (rules, &FrameRecord { step, round, instance, acted, stumbles, fumbles, company, .. }) =
            (&self.world.rules, record);
        let (goal, means) = (self.goal(record.goal)?, self.means(record.means)?);
        let fits = match means {
            Means::Activity(id) => {
                rules.goal(goal).served_by.contains(&id) && (company.is_none() || rules.activity(id).casting.is_some())
            }
            Means::OwnStep => rules.goal(goal).own_step.is_some() && company.is_none(),
            Means::Errand => company.is_none(),
        };
        Some(Frame {
            goal,
            means,
            cast: self.cast(&record.cast).filter(|cast| fits && cast.len() == 1 + means.participants(rules))?,
            step,
            round,
            instance,
            round_began: Time(record.round_began),
            acted,
            stumbles,
            fumbles,
            wait_ends: record.wait_ends.map(Time),
            signal: match record.signal {
                SignalRecord::None => Signal::None,
                SignalRecord::Asked => Signal::Asked,
                SignalRecord::Granted => Signal::Granted,
                SignalRecord::Denied => Signal::Denied,
                SignalRecord::Ousted(role) => Signal::Ousted(self.role(role)?),
            },
            company,
            luck: record.luck.map(Dice),
            ended: record.ended.map(|outcome| match outcome {
                OutcomeRecord::Done => Outcome::Done,
                OutcomeRecord::Failed => Outcome::Failed,
                OutcomeRecord::Interrupted => Outcome::Interrupted,
            }),
        })
    }
}

fn trouble_of(record: &TroubleRecord, positions: &Positions) -> Option<Trouble> {
    let TroubleRecord { idle, announced, retries, checks, barren_windows, .. } = *record;
    Some(Trouble {
        goal: positions.of(record.goal)?,
        why: Why::Saved(record.why.clone()),
        idle,
        announced,
        retry_at: Time(record.retry_at),
        retries,
        check_at: Time(record.check_at),
        checks,
        stuck_for: Duration(record.stuck_for),
        counted_to: Time(record.counted_to),
        barren_windows,
    })
}
