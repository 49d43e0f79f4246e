//! Roads cost hours, so what sends an actor along one must be worth it, and what it saw at the far end must last.

use genius_loci::Source;

use crate::story::*;

fn oases(road: &str, text: &str) -> Source {
    scene(&format!(
        r#"
        area = {{ home = {{}}, far = {{}} }}
        path = [{{ {road} from = "home", to = "far", takes = "5h" }}]
        goal.go_home.when = "not home.has(actor)"
        activity.walk_home = {{ serves = "go_home", steps = ["go home"] }}
        {text}"#
    ))
}

const ROADS: [&str; 2] = ["", "name = 'track',"];

fn trips(story: &Story, traveller: &str) -> usize {
    story.arrivals(traveller).into_iter().filter(|&area| area == "home").count()
}

#[test]
fn an_avenger_remembers_at_home_that_his_quarry_is_dead() {
    let feud = r#"
        kind.corpse = {}
        kind.man = { is = "person", performs = ["stab"], suffers = ["stab"], props.quarry.ref = "any" }
        interaction.stab.then = ["become target corpse"]
        goal.avenge = { when = "actor.quarry.is(man)", do = "stab(actor.quarry)", priority = 9 }
        thing.victim = { kind = "man", in = "far" }
        thing.ali = { kind = "man", in = "home", props.quarry = "victim", goals = ["avenge", "go_home", "idle"] }
        thing.bo = { kind = "man", in = "far", props.quarry = "victim", goals = ["avenge", "idle"] }"#;
    for road in ROADS {
        at_both_levels(oases(road, feud), |story| {
            story.until("7h").save_and_resume().until("3d");
            assert_eq!((trips(story, "ali"), story.holder("ali")), (1, "home".into()));
        });
    }
}

#[test]
fn a_woodman_goes_back_for_what_he_has_seen_grow_and_not_for_what_he_has_felled() {
    let wood = r#"
        kind.stump = {}
        kind.sapling = {}
        kind.tree.suffers = ["fell"]
        interaction.fell = { takes = "1h", then = ["become target stump"] }
        goal.cut = { during = "00:00-12:00", priority = 2 }
        activity.fell_one = { serves = "cut", at = "tree", steps = ["do fell(site)", "wait 12h"] }
        thing.oak = { kind = "tree", in = "far" }
        thing.shoot = { kind = "sapling", in = "far" }
        kind.woodman = { is = "person", performs = ["fell"], goals = ["cut", "go_home"] }
        thing.ali = { kind = "woodman", in = "home" }"#;
    at_both_levels(oases("", wood), |story| {
        story.script("8h do become shoot tree").until("6d");
        assert_eq!((trips(story, "ali"), story.times_of("fell").len()), (2, 2));
    });
}

#[test]
fn a_healer_with_no_patient_stays_at_home_whomever_he_has_met() {
    let ward = r#"
        kind.nomad = { is = "person", suffers = ["tend"], props.sick = false }
        kind.healer = { is = "person", performs = ["tend"], goals = ["heal", "go_home"] }
        interaction.tend.then = ["target.sick = false"]
        goal.heal = { during = "07:00-19:00", priority = 4 }
        activity.rounds = { serves = "heal", each.patient = "nomad where patient.sick", steps = ["do tend(patient)"] }
        thing.hakim = { kind = "healer", in = "home" }
        thing.stranger = { kind = "nomad", in = "far" }"#;
    at_both_levels(oases("", ward), |story| {
        assert_eq!(trips(story.script("8h teleport hakim to far").until("5d"), "hakim"), 1);
    });
}

#[test]
fn one_waits_a_while_for_a_busy_well_and_then_takes_the_road_to_another() {
    // He is thirsty after 36 seconds, and waits for a quarter of the five hours.
    for (taken_for, drunk_at) in [("1h", "1h2m"), ("9h", "6h17m36s")] {
        let wells = format!(
            r#"
            kind.well = {{ suffers = ["drink", "hog"], slots = 1 }}
            interaction = {{ drink.takes = "2m", hog.takes = "{taken_for}" }}
            goal.slake = {{ when = "clock.hour >= 0.01", do = "drink(any well)" }}
            goal.hog.do = "hog(own)"
            kind.nomad = {{ is = "person", performs = ["drink", "hog"] }}
            thing.own = {{ kind = "well", in = "far" }}
            thing.other = {{ kind = "well", in = "home" }}
            thing.bo = {{ kind = "nomad", in = "far", goals = ["hog"] }}
            thing.ali = {{ kind = "nomad", in = "home", goals = ["slake"] }}"#
        );
        at_both_levels(oases("", &wells), |story| {
            let drunk = story.script("0s teleport ali to far").until("1d").times_of("drink");
            assert_eq!(drunk, [span(drunk_at)]);
        });
    }
}

const COFFEE: &str = r#"
    kind.hearth.suffers = ["chat"]
    interaction.chat.takes = "30m"
    goal.gossip = { during = "19:00-21:00", priority = 2 }
    activity.take_coffee = { serves = "gossip", at = "hearth", steps = ["do chat(site)"] }
    kind.salter = { is = "person", performs = ["chat"], goals = ["gossip", "go_home"] }
    thing.hearth = { kind = "hearth", in = "far" }
    thing.ali = { kind = "salter", in = "home" }"#;

#[test]
fn a_journey_that_outlasts_its_goals_hours_is_given_up_and_reported() {
    for road in ROADS {
        at_both_levels(oases(road, COFFEE), |story| {
            story.until("3d").save_and_resume().until("30d");
            assert!((2..=5).contains(&trips(story, "ali")), "{}", trips(story, "ali"));
            assert_eq!(story.summary().stalled[0].why, "its hours are over before it can get to hearth");
        });
    }
}

#[test]
fn late_starts_do_not_put_one_off_a_journey_that_fits() {
    let overtime = r#"
        goal.overtime = { when = "clock.day <= 2 and clock.hour >= 14 and clock.hour < 20.5", priority = 5 }
        activity.slog = { serves = "overtime", repeat = true, steps = ["wait 10m"] }"#;
    let source = oases("", &format!("{COFFEE}{overtime}"))
        .set("goal.gossip.during='15:00-21:00'")
        .set("kind.salter.goals=['gossip', 'go_home', 'overtime']");
    at_both_levels(source, |story| assert_eq!(story.until("3d").times_of("chat")[0], span("2d20h30m")));
}

#[test]
fn a_stall_is_over_once_the_closing_wait_outlasts_the_hours() {
    let source = oases("", COFFEE)
        .set("thing.hearth.in='home'")
        .set("activity.take_coffee.when='clock.day > 3'")
        .set("activity.take_coffee.steps=['do chat(site)', 'wait 3h']");
    at_both_levels(source, |story| {
        assert_eq!(story.until("3d").stalled(), ["ali gossip"]);
        assert!(story.until("4d").stalled().is_empty());
    });
}

#[test]
fn nobody_waits_for_a_thing_that_it_could_not_use() {
    let cots = r#"
        kind.cot = { suffers = ["doze"], slots = 1, props.owner.ref = "any" }
        kind.hand = { is = "person", performs = ["doze"], goals = ["kip"] }
        interaction.doze.takes = "8h"
        goal.kip.when = "actor == bo or clock.hour >= 1"
        activity.lie = { serves = "kip", at = "cot where site.owner == actor", steps = ["do doze(site)"] }
        thing.own = { kind = "cot", in = "home", props.owner = "ali" }
        thing.other = { kind = "cot", in = "far", props.owner = "bo" }
        thing.ali = { kind = "hand", in = "far" }
        thing.bo = { kind = "hand", in = "far" }"#;
    at_both_levels(oases("", cots), |story| assert_eq!(story.until("6h1s").holder("ali"), "home"));
}

#[test]
fn one_whose_work_is_at_a_far_site_goes_to_see_whether_there_is_any() {
    let farm = r#"
        kind.patch = { suffers = ["reap"], props.ripe = false }
        kind.hand = { is = "person", performs = ["reap"], goals = ["work", "go_home"] }
        interaction.reap.then = ["target.ripe = false"]
        goal.work = { during = "06:00-18:00", priority = 3 }
        activity.job = { serves = "work", at = "far", each.it = "patch where it.ripe", steps = ["do reap(it)"] }
        thing.field = { kind = "patch", in = "far" }
        thing.ali = { kind = "hand", in = "home" }"#;
    at_both_levels(oases("", farm), |story| {
        assert_eq!(story.script("30h do field.ripe = true").until("5d").times_of("reap").len(), 1);
    });
}

#[test]
fn one_whom_nothing_calls_back_gets_there_in_several_evenings() {
    for road in ROADS {
        at_both_levels(oases(road, COFFEE).set("kind.salter.goals=['gossip']"), |story| {
            assert!(story.until("4d").times_of("chat").len() >= 2 && story.stalled().is_empty());
        });
    }
}

#[test]
fn what_is_wrong_with_a_far_site_is_the_reason_and_not_the_lack_of_one_at_home() {
    let mut story = Story::of(oases("when = 'not home.is_stormy',", COFFEE).set("area.home.props.is_stormy=true"));
    assert_eq!(story.until("3d").summary().stalled[0].why, "no way to change home.is_stormy");
    let mut story = Story::of(oases("", COFFEE).set("activity.take_coffee.when='clock.day > 9'"));
    assert_eq!(story.until("3d").summary().stalled[0].why, "take_coffee needs `clock.day > 9`");
}
