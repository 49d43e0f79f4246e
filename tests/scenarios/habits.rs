//! Habits are a short cut, and so must leave the history as the planner and the executor would have made it.

use std::cell::Cell;

use genius_loci::{Costing, Detail, Source};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::story::{Story, scene};

const NEEDS: [&str; 3] = ["hunger", "thirst", "dirt"];

/// Each `@` is the need's name.
const GOALS: [&str; 9] = [
    "priority = 'actor.@ * actor.@ * 1.5'",
    "priority = '0.3 * actor.@ * actor.@ + 7'",
    "priority = 'actor.@'",
    "priority = 40",
    "priority = '(actor.@ - 20) / 2 + clock.hour'",
    "priority = 'actor.@ + bell.rung'",
    "priority = 'actor.@'\nwhen = 'actor.@ > 30'",
    "priority = 90\nduring = '09:00-11:20'",
    "priority = 500\ntrigger = 'actor.@ > 70'",
];
const ACTIVITIES: [&str; 4] = ["", "when = 'actor.@ < 60'", "suitability = 'actor.@ / 50'", "suitability = 0"];
const INTERACTIONS: [&str; 7] = [
    "takes = '20m'\nthen = ['actor.@ = 0']",
    "takes = '1m-59m'\nthen = ['actor.@ = -5', 'actor.deeds = 1']",
    "takes = '10m-2h'\nfinish = true\nthen = ['target.@ -= 30', 'actor.deeds += 1']",
    "takes = '45m'\nwhen = 'actor.@ > 10'\nthen = ['actor.@ = actor.@ / 2']",
    "takes = '1h'\nwhen = 'clock.hour < 15'\nthen = ['actor.@ = 0']",
    "takes = '5m'\nthen = ['actor.@ = 1 / actor.deeds']",
    "takes = '15m'\nthen = ['actor.@ = 0', 'make 1 pennies in actor']",
];
const COMPANY: [&str; 4] = [
    "",
    "[thing.cy]\nkind = 'villager'\nin = 'green'\nprofiles = ['wilful']",
    "[thing.cy]\nkind = 'villager'\nin = 'green'\ngoals = ['fret']\n\
     [goal.fret]\nwhen = 'ann.hunger > 35'\npriority = 999\n[activity.pace]\nserves = 'fret'\nsteps = ['wait 7m']",
    "[specialist.nursing]\n[role.patient]\nof = 'nursing'\nfor = 'villager'\n\
     recruit = 'actor.dirt > 50'\nleave_when = 'actor.dirt < 20'\n[kind.bell]\nextend = true\nspecialists = ['nursing']",
];
const SCRIPT: &str = "
    3h7m do ann.hunger = 99
    5h observe green
    8h11m do bell.rung = 40
    9h leave green
    12h3m suspend bob
    13h resume bob
";

/// For each need: its goal, and the activity and interaction of each of its two ways.
type Cast = [(usize, [(usize, usize); 2]); 3];

/// `guard` goes into every activity.
fn village(cast: Cast, company: &str, guard: &str) -> Source {
    let names = NEEDS.map(|need| format!("'{need}_0', '{need}_1'")).join(", ");
    let mut text = format!(
        "[goods.pennies]\n[area.green]\n[kind.villager]\nperforms = [{names}]\nsuffers = [{names}]\n\
         goals = ['hunger', 'thirst', 'dirt']\nprops.deeds = 0\n"
    );
    for need in NEEDS {
        text += &format!("props.{need} = {{ between = [0.0, 60.0], per_hour = 23, min = 0, max = 100 }}\n");
    }
    for (need, (goal, ways)) in NEEDS.into_iter().zip(cast) {
        let mut tables = format!("[goal.@]\n{}\n", GOALS[goal]);
        for (nth, (activity, interaction)) in ways.into_iter().enumerate() {
            tables += &format!(
                "[activity.@_{nth}]\nserves = '@'\nsteps = ['do @_{nth}(actor)']\n{guard}\n{}\n[interaction.@_{nth}]\n{}\n",
                ACTIVITIES[activity], INTERACTIONS[interaction]
            );
        }
        text += &tables.replace('@', need);
    }
    text += "[thing.folk]\nkind = 'villager'\nnames = ['ann', 'bob']\nin = 'green'\n[thing.bell]\nkind = 'bell'\nin = 'green'\n";
    let (company, bell) = company.split_once("[kind.bell]\nextend = true").unwrap_or((company, ""));
    scene(&format!("{text}{company}\n[kind.bell]\nprops.rung = 0{bell}\n"))
}

/// A condition to maintain makes an activity no habit, and this one changes nothing else.
const GUARDS: [&str; 2] = ["", "maintain = 'true'"];

/// Goes on to the second day's end. Returns how often an activity was worked on meanwhile: once for each turn, and once
/// more for each search for its offers and each plan, which are what a habit spares.
fn work_on_activities(story: &mut Story) -> u64 {
    story.simulation.record_costs(Costing::Rules);
    story.until("2d").simulation.costs().unwrap().activities.iter().map(|cost| cost.count).sum()
}

#[test]
fn habits_change_no_history() {
    const CASES: u32 = 200;
    let ways = prop::array::uniform2((0..ACTIVITIES.len(), 0..INTERACTIONS.len()));
    let villages = (prop::array::uniform3((0..GOALS.len(), ways)), prop::sample::select(&COMPANY[..]));
    let with_short_cuts = Cell::new(0);
    let config = ProptestConfig { cases: CASES, source_file: Some(file!()), ..ProptestConfig::default() };
    let outcome = TestRunner::new(config).run(&villages, |(cast, company)| {
        let [(by_habit, less), (in_full, more)] = GUARDS.map(|guard| {
            let mut story = Story::of(village(cast, company, guard));
            let work = work_on_activities(story.learning().script(SCRIPT).until("7h").save_and_resume());
            (story, work)
        });
        prop_assert_eq!(&by_habit.events, &in_full.events);
        prop_assert_eq!(by_habit.hash(), in_full.hash());
        with_short_cuts.set(with_short_cuts.get() + u32::from(less < more));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    // Many of the villages are made so that a habit must decline. About half take the short cut.
    assert!(with_short_cuts.get() >= CASES / 4, "habits fired in only {with_short_cuts:?} of {CASES} villages");
}

#[test]
fn a_habit_is_chosen_without_a_plan_and_a_guarded_activity_never_is() {
    let [by_habit, in_full] = GUARDS.map(|guard| {
        let mut story = Story::of(village([(0, [(0, 0); 2]); 3], "", guard));
        work_on_activities(&mut story) as f64 / story.summary().decisions as f64
    });
    // For each decision: the turn alone, or the turn, the offers and a plan.
    assert!(by_habit < 1.1 && in_full - by_habit > 1.99, "{by_habit} and {in_full}");
}

#[test]
fn every_need_is_seen_to_at_both_levels_alike() {
    let [atomic, detailed] = [Detail::Abstract, Detail::Full].map(|detail| {
        Story::of(Source::built_in("needs").set("area.village.count=1")).detail(detail).until("2d").summary()
    });
    let done: Vec<u64> = atomic.activities.values().map(|counts| counts.done).collect();
    // A hundred villagers, for two days, at half an hour each.
    assert!(done.len() == 8 && done.iter().all(|&done| done > 500), "{done:?}");
    assert!((9_300..9_900).contains(&done.iter().sum::<u64>()), "{done:?}");
    assert_eq!(atomic.activities, detailed.activities);
}
