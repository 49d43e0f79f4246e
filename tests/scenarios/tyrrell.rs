//! Tyrrell's nine criteria for choosing actions, one scenario each.

use genius_loci::Source;

use crate::story::{assert_near, at_both_levels, scene};

/// Ida stands between a west and an east bell, and the middle one is on her way east. Her goals are `first` and `second`.
fn belfry(rest: &str) -> Source {
    let belfry = r#"
        interaction.ring = { takes = "1m", then = ["target.rung = true"] }
        interaction.oil = { takes = "1m", then = ["target.oiled = true"] }
        interaction.swing = { when = "target.oiled", takes = "1m", then = ["target.swung = true"] }
        kind.bell = { suffers = ["ring", "oil", "swing"], props = { rung = false, oiled = false, swung = false } }
        kind.ringer.performs = ["ring", "oil", "swing"]
        kind.ringer.props = { asked = false, hunger = 0, thirst = 0 }
        kind.ringer.goals = ["first", "second"]
        profile.own.inertia = 1.5
        area.loft.map = """
        .................m..............
        w....i.........................e
        """
        thing.west = { kind = "bell", in = "loft", at = "w" }
        thing.middle = { kind = "bell", in = "loft", at = "m" }
        thing.east = { kind = "bell", in = "loft", at = "e" }
        thing.ida = { kind = "ringer", in = "loft", at = "i", profiles = ["own"] }
    "#;
    scene(&[belfry, rest].concat().lines().map(str::trim).collect::<Vec<_>>().join("\n"))
}

#[track_caller]
fn assert_deeds(source: Source, script: &str, wanted: &[&str]) {
    at_both_levels(source, |story| assert_eq!(story.script(script).until("1h").deeds(), wanted));
}

/// A rival that is a little more urgent comes up once Ida is asked.
const ERRANDS: &str = r#"
    goal.first = { want = "east.rung", priority = 1 }
    goal.second = { want = "west.rung", when = "actor.asked", priority = 1.2 }
"#;
const ASKED_ON_THE_WAY: &str = "10s do ida.asked = true";

#[test]
fn persistence_covers_the_walk_to_an_action() {
    assert_deeds(belfry(ERRANDS), ASKED_ON_THE_WAY, &["ring east", "ring west"]);
    assert_deeds(belfry(ERRANDS).set("profile.own.inertia=1"), ASKED_ON_THE_WAY, &["ring west", "ring east"]);
}

#[test]
fn activation_is_proportional_to_the_offset() {
    let needs = r#"
        goal.first = { want = "east.rung", priority = "actor.hunger / 10" }
        goal.second = { want = "west.rung", priority = "actor.thirst / 10" }
    "#;
    for (hunger, thirst, wanted) in [(70, 20, ["ring east", "ring west"]), (30, 45, ["ring west", "ring east"])] {
        at_both_levels(belfry(needs).set(&format!("thing.ida.props={{hunger={hunger},thirst={thirst}}}")), |story| {
            assert_near(story.best_way("ida", "first").score, f64::from(hunger) / 10.0);
            assert_near(story.best_way("ida", "second").score, f64::from(thirst) / 10.0);
            assert_eq!(story.until("1h").deeds(), wanted);
        });
    }
}

#[test]
fn competition_is_balanced_however_many_ways_a_goal_has() {
    let uneven = r#"
        goal.first = { want = "west.rung or west.oiled or west.swung", priority = 4 }
        goal.second = { want = "east.rung", priority = 4.1 }
        profile.own.revaluation = { priority_max = 10 }
    "#;
    at_both_levels(belfry(uneven), |story| {
        assert_near(story.best_way("ida", "first").score, 4.0);
        assert_eq!(story.until("1h").done().map(|deed| &deed.target).collect::<Vec<_>>(), ["east", "west"]);
    });
}

#[test]
fn a_sequence_of_actions_stays_contiguous() {
    let two_steps = || belfry(ERRANDS).set(r#"goal.first.want="east.swung""#);
    assert_deeds(two_steps(), ASKED_ON_THE_WAY, &["oil east", "swing east", "ring west"]);
    let asked_between = "90s do ida.asked = true";
    assert_deeds(two_steps(), asked_between, &["oil east", "swing east", "ring west"]);
    assert_deeds(two_steps().set("profile.own.inertia=1"), asked_between, &["oil east", "ring west", "swing east"]);
}

#[test]
fn what_outweighs_inertia_interrupts() {
    assert_deeds(belfry(ERRANDS).set("goal.second.priority=1.49"), ASKED_ON_THE_WAY, &["ring east", "ring west"]);
    assert_deeds(belfry(ERRANDS).set("goal.second.priority=1.51"), ASKED_ON_THE_WAY, &["ring west", "ring east"]);
}

#[test]
fn opportunism_takes_up_a_lesser_goal_in_passing() {
    let on_the_way = r#"
        goal.first = { want = "east.rung", priority = 2 }
        goal.second = { want = "middle.rung", priority = 1 }
    "#;
    assert_deeds(belfry(on_the_way).set("profile.own.opportunism.range=8"), "", &["ring middle", "ring east"]);
    assert_deeds(belfry(on_the_way), "", &["ring east", "ring middle"]);
}

#[test]
fn preferences_combine_over_the_whole_alternative_and_its_goal() {
    // Oiling comes first and is neutral. The swing after it makes the score priority × √(1 × 0.04), against 1.
    let distaste = r#"
        goal.first = { want = "east.swung", priority = 4 }
        goal.second = { want = "west.rung", priority = 1 }
        profile.own.taste.swing = 0.04
    "#;
    assert_deeds(belfry(distaste), "", &["ring west", "oil east", "swing east"]);
    assert_deeds(belfry(distaste).set("goal.first.priority=30"), "", &["oil east", "swing east", "ring west"]);
}

#[test]
fn stimuli_combine_in_the_way_that_the_profile_says() {
    // Against 1.5: the geometric mean is 2, the mean of both 4.25, the harmonic mean 0.94 and the minimum 0.5.
    let mixed = r#"
        goal.first.want = "east.swung"
        goal.second.want = "west.rung"
        profile.own.taste = { oil = 0.5, swing = 8, ring = 1.5 }
    "#;
    let (bold, wary) = (["oil east", "swing east", "ring west"], ["ring west", "oil east", "swing east"]);
    for (how, wanted) in [("'geometric'", bold), ("{lowest=2}", bold), ("'harmonic'", wary), ("'minimum'", wary)] {
        assert_deeds(belfry(mixed).set(&format!("profile.own.combine_tastes={how}")), "", &wanted);
    }
}

#[test]
fn a_compromise_that_serves_two_goals_beats_the_best_single_one() {
    // 10 × (0.4 + 0.5 − 0.4 × 0.5) = 7, against 6.
    let shared = r#"
        goal.first = { want = "east.oiled", priority = 4 }
        goal.second = { want = "east.swung", priority = 5 }
        goal.third = { want = "west.rung", priority = 6 }
    "#;
    let three_goals = || belfry(shared).set("thing.ida.goals=['third']");
    let economical = three_goals().set("profile.own.revaluation.priority_max=10");
    at_both_levels(economical, |story| assert_eq!(story.until("1h").deeds()[0], "oil east"));
    at_both_levels(three_goals(), |story| assert_eq!(story.until("1h").deeds()[0], "ring west"));
}
