//! Habits are a short cut, and so must leave the history as the planner and the executor would have made it.

use genius_loci::{Detail, Source};
use proptest::prelude::*;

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

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    #[test]
    fn habits_change_no_history(
        cast in prop::array::uniform3((0..GOALS.len(), prop::array::uniform2((0..ACTIVITIES.len(), 0..INTERACTIONS.len())))),
        company in prop::sample::select(&COMPANY[..]),
    ) {
        // A condition to maintain makes an activity no habit, and this one changes nothing else.
        let [by_habit, in_full] = ["", "maintain = 'true'"].map(|guard| {
            let mut story = Story::of(village(cast, company, guard));
            story.learning().script(SCRIPT).until("7h").save_and_resume().until("2d");
            story
        });
        prop_assert_eq!(&by_habit.events, &in_full.events);
        prop_assert_eq!(by_habit.hash(), in_full.hash());
    }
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
