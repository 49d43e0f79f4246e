//! The facts that an actor's goals rest on, and what a change to one of them stirs.

use loci_rules::{Duration, Fact, Key, Lasting, Short, Time};
use smallvec::SmallVec;

use super::{ANY_WATCHES, GoalIndex, Goals, Watch, Watcher};
use crate::thought::ThinkContext;

/// More watches than this are sorted in together, since each insertion moves half of the list.
const WATCHES_ONE_BY_ONE_MAX: usize = 64;
/// Or every mind would keep room for the most that it has ever watched.
const SPARE_WATCHES_MAX: usize = 5;

impl Goals {
    /// Watches all that has been read since `mark`. Any change to the actor itself wakes it anyway, except its own walking.
    #[inline]
    pub fn watch(&mut self, cx: &ThinkContext, mark: usize, by: Watcher) {
        let (trace, actor) = (&mut *cx.beliefs.trace.borrow_mut(), self.actor);
        let is_watched =
            |fact: &&Fact| fact.thing() != actor || fact.key() == Key::Place || matches!(by, Watcher::Obstacle(_));
        let facts = trace.reads[mark..].iter().filter(is_watched);
        if trace.reads.len() - mark > WATCHES_ONE_BY_ONE_MAX {
            let mut new: Vec<Fact> = facts.copied().collect();
            new.sort_unstable();
            new.dedup();
            self.watches.extend(new.iter().map(|&fact| Watch { fact, by }));
            self.watches.sort();
            self.watches.dedup();
            return trace.watched.append(&mut new);
        }
        for &fact in facts {
            if let Err(gap) = self.watches.binary_search(&Watch { fact, by }) {
                self.watches.with_room().insert(gap, Watch { fact, by });
                trace.watched.push(fact);
            }
        }
    }

    /// Has a condition watch just what has been read since `mark`, which mostly it does already. It had so many watches,
    /// and the result is how many it has now.
    #[inline]
    pub fn rewatch(&mut self, cx: &ThinkContext, mark: usize, by: Watcher, had: u8) -> u8 {
        let (mut kept, mut is_same) = (SmallVec::<[Fact; 8]>::new(), had < ANY_WATCHES);
        for &fact in &cx.beliefs.trace.borrow().reads[mark..] {
            if is_same && (fact.thing() != self.actor || fact.key() == Key::Place) && !kept.contains(&fact) {
                is_same = kept.len() < usize::from(had) && self.watches_on(fact).iter().any(|watch| watch.by == by);
                kept.push(fact);
            }
        }
        if is_same && kept.len() == usize::from(had) {
            return had;
        }
        if had > 0 {
            self.unwatch(by);
        }
        let others = self.watches.len();
        self.watch(cx, mark, by);
        (self.watches.len() - others).min(ANY_WATCHES.into()) as u8
    }

    #[inline]
    pub fn unwatch(&mut self, by: Watcher) {
        // Looking is much quicker than rewriting the list, and mostly finds none.
        if self.watches.iter().any(|watch| watch.by == by) {
            self.watches.retain(|watch| watch.by != by);
            if self.watches.capacity() > self.watches.len() + SPARE_WATCHES_MAX {
                self.watches.refit(0);
            }
        }
    }

    #[inline]
    pub fn watches_on(&self, fact: Fact) -> &[Watch] {
        let rest = &self.watches[self.watches.partition_point(|watch| watch.fact < fact)..];
        &rest[..rest.iter().take_while(|watch| watch.fact == fact).count()]
    }

    #[inline]
    fn watchers_of(&self, fact: Fact) -> SmallVec<[Watcher; 4]> {
        self.watches_on(fact).iter().map(|watch| watch.by).short()
    }

    /// Takes note of a belief that a thought has itself put right, for the next review.
    pub fn note(&mut self, fact: Fact, now: Time) {
        for by in self.watchers_of(fact) {
            if let Watcher::Condition(goal) = by {
                self.entries[usize::from(goal)].due = now;
            }
        }
    }

    /// Takes note of a change that the actor perceives, and has the goals reviewed if it bears on them.
    /// True if it does.
    #[inline]
    pub fn notice(&mut self, fact: Fact, now: Time) -> bool {
        if fact.thing() == self.actor {
            self.touched |= fact.key().filter_bit();
        }
        let may_watch =
            self.watches.first().zip(self.watches.last()).is_some_and(|(a, z)| a.fact <= fact && fact <= z.fact);
        may_watch && self.tell_watchers(&self.watchers_of(fact), now)
    }

    /// Likewise for a claim that has ended.
    pub fn hear_of_freeing(&mut self, fact: Fact, now: Time) -> bool {
        let mut hindered = self.watchers_of(fact);
        hindered.retain(|by| matches!(by, Watcher::Obstacle(_)));
        self.tell_watchers(&hindered, now)
    }

    fn tell_watchers(&mut self, watchers: &[Watcher], now: Time) -> bool {
        let mut matters = false;
        for &by in watchers {
            matters |= !matches!(by, Watcher::Obstacle(goal) if !self.state(goal).blocked());
            match by {
                Watcher::Frame => {}
                Watcher::Condition(goal) => self.stir(goal, now),
                Watcher::Obstacle(goal) => {
                    // Later each time, or actors could pass a want round for ever, as they would too few seats.
                    for cooldown in self.cooldowns.iter_mut().filter(|cooldown| cooldown.under == goal) {
                        let pause = Duration::SECOND.doubled(cooldown.times.saturating_sub(2), Duration::MINUTE);
                        cooldown.until = cooldown.until.min(now + pause);
                    }
                    self.unblock(goal);
                }
            }
        }
        if matters {
            self.review_by(now);
        }
        matters
    }

    pub fn unblock(&mut self, goal: GoalIndex) {
        let state = self.state_mut(goal);
        *state = state.unblocked();
        self.unwatch(Watcher::Obstacle(goal));
    }
}
