//! A mind to its record, and back.

use loci_rules::{Activity, Dice, Duration, Key, KindId, Outcome, Place, Rulebook, Short, Time, all_or_none};
use loci_save::records::*;
use loci_save::writer::{cast, id, key};
use loci_save::{NameReader, NameWriter};
use smallvec::SmallVec;

use super::Mind;
use super::genius::Genius;
use crate::activities::{DEPTH_MAX, Frame, Signal};
use crate::beliefs::{Memory, Note};
use crate::goals::{
    Blockage, Cooldown, Effort, Entry, GoalIndex, GoalState, Goals, Held, Mark, Means, Origin, Shun, Tenure, Watch,
    Watcher,
};
use crate::thought::{Membership, Why};

type Flag = (fn(&GoalState) -> bool, fn(&mut GoalState, bool));

/// In the order of a record's bits.
const SAVED_FLAGS: [Flag; 8] = [
    (GoalState::posted, GoalState::set_posted),
    (GoalState::tripped, GoalState::set_tripped),
    (GoalState::overruled, GoalState::set_overruled),
    (GoalState::active, GoalState::set_active),
    (GoalState::fulfilled, GoalState::set_fulfilled),
    (GoalState::blocked, GoalState::set_blocked),
    (GoalState::fresh, GoalState::set_fresh),
    (GoalState::progressed, GoalState::set_progressed),
];

fn means(means: Means) -> MeansRecord {
    match means {
        Means::Activity(activity) => MeansRecord::Activity(activity.0.into()),
        Means::OwnStep => MeansRecord::OwnStep,
        Means::Errand => MeansRecord::Errand,
    }
}

fn goal(&Entry { goal, origin, state, .. }: &Entry) -> GoalRecord {
    let basic = if origin == Origin::OWN { OriginRecord::Own } else { OriginRecord::Posted };
    let origin = origin.role().map_or(basic, |role| OriginRecord::Role(role.0.into()));
    let flags = SAVED_FLAGS.iter().rfold(0, |flags, (flag, _)| flags << 1 | u8::from(flag(&state)));
    GoalRecord { goal: goal.0.into(), origin, flags, opening: state.opening(), upsets: state.upsets() }
}

fn cooldown(cooldown: &Cooldown) -> SetbackRecord {
    let Cooldown { under, times, failed, .. } = *cooldown;
    SetbackRecord {
        under,
        goal: cooldown.goal.0.into(),
        means: means(cooldown.means),
        cast: cast(&cooldown.cast),
        until: cooldown.until.0,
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
        Tenure::Passed(way) => TenureRecord::Passed(cooldown(way)),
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

fn frame(rules: &Rulebook, frame: &Frame) -> FrameRecord {
    let Frame { step, round, instance, acted, stumbles, fumbles, company, .. } = *frame;
    FrameRecord {
        goal: frame.goal.0.into(),
        means: means(frame.means),
        cast: cast(&frame.cast),
        position: PositionRecord::of(step, frame.activity(rules), frame.ended.is_some()),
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

impl Mind {
    pub fn save(&self, names: NameWriter) -> MindRecord {
        let (memory, Genius { goals, stack }, rules) = (&self.memory, &self.genius, &names.world.rules);
        // `passed` is not saved, since it follows from the roles.
        debug_assert!(goals.indices().all(|goal| goals.state(goal).passed() == goals.role_for(goal).is_some()));
        let mut notes = Vec::with_capacity(memory.notes.most());
        notes.extend(memory.notes.iter().map(|note| {
            let value = match note.fact.key() {
                Key::Place => Value::Place(names.place(Place::from_bits(note.bits))),
                Key::Prop(prop) => names.value(prop, f64::from_bits(note.bits)),
                Key::Stock(_) => Value::Amount(note.bits),
            };
            (id(note.fact.thing()), key(note.fact.key()), value, note.seen.0)
        }));
        let blockages = goals.blockages.iter().map(|blockage| TroubleRecord {
            goal: blockage.goal,
            why: blockage.why.describe(names.world),
            idle: blockage.idle,
            announced: blockage.announced,
            retry_at: blockage.retry_at.0,
            retries: blockage.retries,
            check_at: blockage.check_at.0,
            checks: blockage.checks,
            stuck_for: blockage.stuck_for.0,
            counted_to: blockage.counted_to.0,
            barren_windows: blockage.barren_windows,
        });
        MindRecord {
            notes,
            searched: memory.searched.iter().map(|&(at, time)| (names.point(at), time.0)).collect(),
            kinds: memory.kinds.iter().map(|&(thing, kind)| (id(thing), kind.0.into())).collect(),
            goals: goals.entries.iter().map(goal).collect(),
            troubles: blockages.collect(),
            setbacks: goals.cooldowns.iter().map(cooldown).collect(),
            roles: goals.roles.iter().map(held).collect(),
            root: if stack.is_empty() { 0 } else { stack.root },
            frames: stack.frames.iter().map(|it| frame(rules, it)).collect(),
            closing: stack.closing.iter().map(|it| frame(rules, it)).collect(),
            attempts: stack.attempts,
            expected: stack.expected.iter().map(|id| id.0.into()).collect(),
            lures: stack.lures.iter().map(|&at| names.point(at)).collect(),
            instances: stack.instances,
            urgency: stack.urgency,
            attention: Some(attention(rules, goals)),
            efforts: goals.efforts.iter().map(effort).collect(),
        }
    }

    /// Under a patched world an actor keeps all that still has a meaning, and looks at its goals afresh.
    pub fn restore(&mut self, names: &NameReader, record: &MindRecord, kind: KindId) -> Option<()> {
        self.memory = read_memory(names, record);
        let (rules, goals, stack) = (&names.world.rules, &mut self.genius.goals, &mut self.genius.stack);
        let positions = read_goals(names, &record.goals, goals);
        goals.blockages = record.troubles.iter().filter_map(|blockage| blockage_of(blockage, &positions)).collect();
        for saved in &record.roles {
            // A role that passed the actor on comes before the one that it passed it to, so there can be no circle.
            let follows_its_passer = |held: &Held| {
                let passer = held.passed_for().map(|goal| goals.origin(goal));
                goals.held(held.membership.role).is_none()
                    && passer.and_then(Origin::role).is_none_or(|passer| goals.held(passer).is_some() || held.dismissed)
            };
            let held = read_held(names, saved, &positions)
                .filter(|held| rules.is_a(kind, rules.role(held.membership.role).kind));
            if let Some(held) = held.filter(follows_its_passer) {
                held.passed_for().into_iter().for_each(|goal| goals.state_mut(goal).set_passed(true));
                goals.roles.push(held);
            }
        }
        let frames: Option<SmallVec<[Frame; 1]>> = record.frames.iter().map(|frame| read_frame(names, frame)).collect();
        let closing = all_or_none(&record.closing, |frame| read_frame(names, frame));
        // What was begun for a role ends with it.
        let is_its_own = |&root: &GoalIndex| {
            !names.patched || goals.origin(root).role().is_none_or(|role| goals.held(role).is_some())
        };
        let root = if record.frames.is_empty() { Some(0) } else { positions.of(record.root).filter(is_its_own) };
        let under_way = frames.filter(|frames| frames.len() <= DEPTH_MAX).zip(closing).zip(root);
        let is_whole =
            under_way.is_some() && goals.entries.len() == record.goals.len() && goals.roles.len() == record.roles.len();
        if let Some(((frames, closing), root)) = under_way {
            (stack.frames, stack.closing, stack.root) = (frames, closing, root);
        }
        (stack.instances, stack.attempts, stack.urgency) = (record.instances, record.attempts, record.urgency);
        if names.patched {
            let roles: Vec<_> =
                goals.roles.iter().filter(|held| held.brings_goals()).map(|held| held.membership.role).collect();
            roles.into_iter().for_each(|role| goals.enter_goals_of(rules, role, names.now));
            goals.change_persona(rules, goals.persona, names.now);
            goals.look_afresh(names.now);
            // A role that has gained or lost its slot is left in the usual way, to be taken anew.
            let misfits = goals.roles.iter().map(|held| held.membership);
            let misfits: Vec<_> =
                misfits.filter(|held| rules.role(held.role).slot.is_some() != held.slot.is_some()).collect();
            misfits.into_iter().for_each(|held| self.genius.oust(held.role, names.now));
            return Some(());
        }
        goals.cooldowns = all_or_none(&record.setbacks, |cooldown| read_cooldown(names, cooldown, &positions))?;
        goals.efforts = all_or_none(&record.efforts, |effort| read_effort(names, effort, &positions))?;
        stack.expected = record.expected.iter().map(|&word| names.interaction(word)).collect::<Option<_>>()?;
        stack.lures = record.lures.iter().map(|&at| names.location(at)).collect::<Option<_>>()?;
        match &record.attention {
            Some(attention) => read_attention(names, attention, goals, &positions)?,
            None => goals.look_afresh(names.now),
        }
        is_whole.then_some(())
    }

    /// The activity that the body's plan is for, and whether for its clean-up. A plan's steps are saved by these.
    pub fn steps_in_hand<'a>(&self, rules: &'a Rulebook) -> (Option<&'a Activity>, bool) {
        let stack = &self.genius.stack;
        (stack.in_hand().and_then(|frame| frame.activity(rules)), !stack.closing.is_empty())
    }
}

fn attention(rules: &Rulebook, goals: &Goals) -> AttentionRecord {
    let add_keys = |keys: &mut Vec<KeyRecord>, filter| {
        let before = keys.len();
        Key::all_in(filter, rules).for_each(|it| keys.push(key(it)));
        (keys.len() - before) as u32
    };
    let (mut changed, mut reads) = (Vec::new(), Vec::with_capacity(2 * goals.entries.len()));
    add_keys(&mut changed, goals.touched);
    let goal = |&entry: &Entry| (entry.due.0, entry.state.restless(), add_keys(&mut reads, entry.own_reads));
    AttentionRecord {
        review_at: goals.review_at.0,
        changed,
        goals: goals.entries.iter().map(goal).collect(),
        reads,
        watches: goals.watches.iter().map(watch).collect(),
    }
}

fn read_attention(
    names: &NameReader,
    record: &AttentionRecord,
    goals: &mut Goals,
    positions: &Positions,
) -> Option<()> {
    let filter = |keys: &[KeyRecord]| keys.iter().try_fold(0, |bits, &key| Some(bits | names.key(key)?.filter_bit()));
    (record.goals.len() == goals.entries.len()).then_some(())?;
    let mut reads = &record.reads[..];
    for (entry, &(due, restless, count)) in goals.entries.iter_mut().zip(&record.goals) {
        let own = reads.split_off(..count as usize)?;
        (entry.due, entry.state, entry.own_reads) = (Time(due), entry.state.with_restless(restless), filter(own)?);
        goals.restless |= restless;
    }
    goals.watches.reserve_exact(record.watches.len());
    for &(thing, key, by) in &record.watches {
        let by = match by {
            WatcherRecord::Frame => Watcher::Frame,
            WatcherRecord::Condition(goal) => Watcher::Condition(positions.of(goal)?),
            WatcherRecord::Obstacle(goal) => Watcher::Obstacle(positions.of(goal)?),
        };
        goals.watches.push(Watch { fact: names.fact(thing, key)?, by });
    }
    goals.watches.sort_unstable();
    (goals.review_at, goals.touched) = (Time(record.review_at), filter(&record.changed)?);
    Some(())
}

/// Where each saved goal has gone among the mind's.
struct Positions(SmallVec<[Option<GoalIndex>; 64]>);

impl Positions {
    fn of(&self, saved: GoalPosition) -> Option<GoalIndex> {
        *self.0.get(usize::from(saved))?
    }
}

fn read_goals(names: &NameReader, records: &[GoalRecord], goals: &mut Goals) -> Positions {
    goals.entries.clear();
    goals.entries.reserve_exact(records.len());
    let restore = |record: &GoalRecord| {
        let GoalRecord { flags, opening, upsets, .. } = *record;

        let (goal, index) = (names.goal(record.goal)?, GoalIndex::try_from(goals.entries.len() + 1).ok()? - 1);
        let origin = match record.origin {
            OriginRecord::Own => Origin::OWN,
            OriginRecord::Posted => Origin::POSTED,
            OriginRecord::Role(role) => {
                Origin::of(names.role(role).filter(|&role| names.world.rules.role(role).goals.contains(&goal))?)
            }
        };
        goals.has_posted |= origin == Origin::POSTED;
        let entry = Entry::new(goal, origin);
        let mut state = entry.state.with_opening(opening).with_upsets(upsets);
        (0..).zip(SAVED_FLAGS).for_each(|(bit, (_, set))| set(&mut state, flags >> bit & 1 != 0));
        goals.entries.push(Entry { state, ..entry });
        Some(index)
    };
    Positions(records.iter().map(restore).short())
}

fn read_cooldown(names: &NameReader, record: &SetbackRecord, positions: &Positions) -> Option<Cooldown> {
    // This only names a way, so a role outlasts a change to the steps that led to it.
    let means = match record.means {
        MeansRecord::Activity(activity) => Means::Activity(names.activity(activity)?),
        other => read_means(names, other)?,
    };
    let (under, goal) = (positions.of(record.under)?, names.goal(record.goal)?);
    let (until, times, failed) = (Time(record.until), record.times, record.failed);
    Some(Cooldown { under, goal, means, cast: names.cast(&record.cast)?, until, times, failed })
}

fn read_effort(names: &NameReader, record: &EffortRecord, positions: &Positions) -> Option<Effort> {
    let EffortRecord { undone, blamed, shortfall, .. } = *record;
    let marks = record
        .marks
        .iter()
        .map(|&(thing, key, [least, most])| Some(Mark { fact: names.fact(thing, key)?, least, most }));
    let shuns = record
        .shuns
        .iter()
        .map(|&(thing, until, times)| Some(Shun { thing: names.thing(thing)?, until: Time(until), times }));
    Some(Effort {
        goal: positions.of(record.goal)?,
        marks: marks.collect::<Option<_>>()?,
        nearest: record.nearest.and_then(|(thing, length)| Some((names.thing(thing)?, length))),
        undone,
        blamed,
        shortfall,
        shuns: shuns.collect::<Option<_>>()?,
        circling_since: record.circling_since.map(Time),
        upset_at: Time(record.upset_at),
    })
}

fn read_held(names: &NameReader, record: &HeldRecord, positions: &Positions) -> Option<Held> {
    let HeldRecord { ticket, dismissed, progressed, .. } = *record;
    let slot = record.slot.map_or(Some(None), |(thing, number)| Some(Some((names.thing(thing)?, number))))?;
    let tenure = match &record.tenure {
        TenureRecord::Passed(way) => Tenure::Passed(read_cooldown(names, way, positions)?),
        &TenureRecord::Joined { instance, round } => Tenure::Joined { instance, round },
        TenureRecord::Recruited => Tenure::Recruited,
    };
    let rules = &names.world.rules;
    let role = names.role(record.role).filter(|&role| rules.specialist(rules.role(role).specialist).in_use)?;
    Some(Held {
        membership: Membership { role, site: names.thing(record.site)?, slot, ticket },
        tenure,
        dismissed,
        progressed,
    })
}

/// What has no counterpart in a patched world is forgotten.
fn read_memory(names: &NameReader, record: &MindRecord) -> Memory {
    let note = |&(thing, key, value, seen): &NoteRecord| {
        let fact = names.fact(thing, key)?;
        let bits = match (fact.key(), value) {
            (Key::Place, Value::Place(place)) => names.place(place)?.to_bits(),
            (Key::Stock(_), Value::Amount(amount)) => amount,
            (Key::Prop(prop), value) => names.value(prop, value)?.to_bits(),
            _ => return None,
        };
        Some(Note { fact, bits, seen: Time(seen) })
    };
    let mut memory = Memory {
        notes: record.notes.iter().filter_map(note).collect(),
        searched: record
            .searched
            .iter()
            .filter_map(|&(at, time)| Some((names.exact_location(at)?, Time(time))))
            .collect(),
        kinds: record.kinds.iter().filter_map(|&(thing, kind)| names.thing(thing).zip(names.kind(kind))).collect(),
    };
    memory.searched.sort_unstable();
    memory.kinds.sort_unstable();
    memory
}

fn read_means(names: &NameReader, record: MeansRecord) -> Option<Means> {
    Some(match record {
        MeansRecord::Activity(activity) => Means::Activity(names.unchanged_activity(activity)?),
        MeansRecord::OwnStep => Means::OwnStep,
        MeansRecord::Errand => Means::Errand,
    })
}

fn read_frame(names: &NameReader, record: &FrameRecord) -> Option<Frame> {
    let (rules, &FrameRecord { position, round, instance, acted, stumbles, fumbles, company, .. }) =
        (&names.world.rules, record);
    let (goal, means) = (names.goal(record.goal)?, read_means(names, record.means)?);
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
        cast: names.cast(&record.cast).filter(|cast| fits && cast.len() == 1 + means.participants(rules))?,
        step: position.step(means.activity(rules), record.ended.is_some())?,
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
            SignalRecord::Ousted(role) => Signal::Ousted(names.role(role)?),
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

fn blockage_of(record: &TroubleRecord, positions: &Positions) -> Option<Blockage> {
    let TroubleRecord { idle, announced, retries, checks, barren_windows, .. } = *record;
    Some(Blockage {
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
