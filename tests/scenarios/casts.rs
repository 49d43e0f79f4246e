//! Activities for several actors and things: they gather, start together, and never wait for ever.

use std::time::Duration;

use genius_loci::{Outcome, Source};

use crate::roles::assert_resumes_exactly;
use crate::story::{NOTHING, Story, at_both_levels, flicker, load, scene, span};

/// Ann, Bob, Cat and Dan come to the floor when they are told to, and dance once.
const BALL: &str = r#"
interaction.twirl = { takes = "10m", then = ["actor.keen = false"] }
kind.floor.suffers = ["twirl"]
kind.statue = {}
kind.dancer = { performs = ["twirl"], goals = ["have_a_dance"], props.keen = false }
goal.have_a_dance.when = "actor.keen"
activity.dance = { serves = "have_a_dance", at = "floor", cast = 2, steps = ["do twirl(site)"] }
area.hall = {}
thing.parquet = { kind = "floor", in = "hall" }
thing.dancer = { kind = "dancer", in = "hall", names = ["ann", "bob", "cat", "dan"] }
"#;

/// Two porters of unlike speed lift a beam together, and put it down together at the far end of the yard.
pub const YARD: &str = r#"
interaction.heave = { takes = "10s" }
interaction.lower = { takes = "10s", then = ["target.lowered += 1"] }
kind.pile.suffers = ["heave"]
kind.trestle = { suffers = ["lower"], props.lowered = { start = 0, common = true } }
kind.corpse = {}
kind.porter = { performs = ["heave", "lower"], goals = ["build"] }
kind.old_porter = { is = "porter", speed = 0.5 }
goal.build.when = "frame.lowered < 2"
activity.carry = { serves = "build", at = "pile", cast = 2, steps = ["do heave(site)", "go to frame", "meet", "do lower(frame)"] }
area.yard.map = "a.........P....................T\nb..............................."
thing.beams = { kind = "pile", in = "yard", at = "P" }
thing.frame = { kind = "trestle", in = "yard", at = "T" }
thing.ann = { kind = "porter", in = "yard", at = "a" }
thing.bob = { kind = "old_porter", in = "yard", at = "b" }
"#;

fn ball(cast: &str) -> Source {
    scene(BALL).set(&format!("activity.dance.cast={cast}"))
}

/// A script from `"0s ann, 3m bob"`.
fn arrivals(list: &str) -> String {
    list.split(", ").map(|arrival| format!("{}.keen = true\n", arrival.replace(' ', " do "))).collect()
}

#[track_caller]
fn assert_twirls(story: &Story, wanted: &[(&str, &str)]) {
    let mut found: Vec<(Duration, &str)> = story.done().map(|deed| (deed.at, deed.actor.as_str())).collect();
    found.sort_unstable();
    assert_eq!(found, wanted.iter().map(|&(actor, at)| (span(at), actor)).collect::<Vec<_>>());
}

#[test]
fn couples_form_in_the_order_of_coming_and_start_together() {
    at_both_levels(scene(BALL), |story| {
        story.script(&arrivals("0s dan, 3m bob, 4m ann, 9m cat")).until("1h");
        assert_twirls(story, &[("bob", "13m"), ("dan", "13m"), ("ann", "19m"), ("cat", "19m")]);
    });
}

#[test]
fn a_cast_shares_its_dice() {
    at_both_levels(ball("4").set("interaction.twirl.takes=\"5m-50m\""), |story| {
        let times = story.script(&arrivals("0s ann, 1m bob, 2m cat, 3m dan")).until("1h").times_of("twirl");
        assert_eq!(times, [times[0]; 4]);
    });
}

#[test]
fn a_cast_with_room_to_spare_lingers_for_more() {
    at_both_levels(ball("[2, 4]"), |story| {
        story.script(&arrivals("0s ann, 1m bob, 1m20s cat, 1m40s dan")).until("12m");
        assert_twirls(story, &[("ann", "11m30s"), ("bob", "11m30s"), ("cat", "11m30s")]);
    });
}

#[test]
fn a_wait_for_a_partner_ends() {
    at_both_levels(scene(BALL).set("activity.dance.gather=\"7m\""), |story| {
        assert_eq!(story.script(&arrivals("0s ann")).until("1d").endings("dance")[0], (span("7m"), Outcome::Failed));
        assert_eq!(story.deeds(), NOTHING);
    });
}

#[test]
fn one_who_is_left_alone_while_lingering_waits_out_its_patience() {
    at_both_levels(ball("[2, 4]"), |story| {
        story.script(&format!("{}70s do ann.keen = false", arrivals("0s ann, 1m bob"))).until("11m30s");
        assert_eq!(story.endings("dance"), [(span("70s"), Outcome::Interrupted), (span("11m"), Outcome::Failed)]);
    });
}

#[test]
fn the_rest_go_on_while_they_are_enough_and_fail_together_when_they_are_not() {
    for exit in ["remove NAME", "become NAME statue", "NAME.keen = false"] {
        let [ann, bob] = ["ann", "bob"].map(|name| exit.replace("NAME", name));
        let start = format!("{}2m do {ann}\n", arrivals("0s ann, 0s bob, 0s cat"));
        at_both_levels(ball("[2, 3]"), |story| {
            assert_twirls(story.script(&start).until("1h"), &[("bob", "10m"), ("cat", "10m")]);
        });
        at_both_levels(ball("[2, 3]"), |story| {
            assert_eq!(story.script(&format!("{start}4m do {bob}")).until("1h").deeds(), NOTHING, "{exit}");
            assert!(story.endings("dance").contains(&(span("4m"), Outcome::Failed)), "{exit}");
        });
    }
}

#[test]
fn each_knows_its_partner_and_the_lead() {
    let bows = r#"
interaction.bow = { takes = "1s" }
interaction.salute = { takes = "1s" }
"#;
    let source = scene(&format!("{bows}{BALL}"))
        .set("kind.dancer.performs=[\"twirl\", \"bow\", \"salute\"]")
        .set("kind.dancer.suffers=[\"bow\", \"salute\"]")
        .set(
            "activity.dance.steps=[\"do bow(partner)\", \"if lead != actor then do salute(lead)\", \"do twirl(site)\"]",
        );
    at_both_levels(source, |story| {
        story.script(&arrivals("0s cat, 1m ann")).until("1h");
        assert_eq!(story.deeds_of("cat"), ["bow ann", "twirl parquet"]);
        assert_eq!(story.deeds_of("ann"), ["bow cat", "salute cat", "twirl parquet"]);
    });
}

#[test]
fn porters_lift_a_beam_together_and_the_quick_one_waits_to_put_it_down() {
    at_both_levels(scene(YARD), |story| {
        let (heaved, lowered) = (story.until("10m").times_of("heave"), story.times_of("lower"));
        assert_eq!((&heaved[..], &lowered[..]), (&[heaved[0]; 2][..], &[lowered[0]; 2][..]));
        assert!(heaved[0] >= span("28s"), "the slow one has nine tiles to come");
        assert!(lowered[0] - heaved[0] >= span("50s"), "and twenty more to go");
    });
}

#[test]
fn a_wait_at_a_meet_ends() {
    let source = scene(YARD).set("kind.old_porter.speed=0.1").set("activity.carry.gather=\"2m\"");
    at_both_levels(source, |story| {
        let endings = story.until("5m").endings("carry");
        assert_eq!(endings[..2], [(endings[0].0, Outcome::Failed); 2]);
        assert_eq!(story.times_of("lower"), []);
    });
}

#[test]
fn a_beam_is_carried_once_however_often_the_yard_is_looked_at() {
    let mut story = Story::of(scene(YARD).set("membrane.keep=0"));
    story.script(&flicker("yard", "3s", "5m")).until("10m");
    assert_eq!(story.deeds_of("ann"), ["heave beams", "lower frame"]);
    assert_eq!(story.deeds_of("bob"), ["heave beams", "lower frame"]);
}

#[test]
fn a_pen_is_used_with_its_own_cap() {
    let desk = r#"
interaction.uncap = { with.cap = "cap", when = "target.has(cap)", from_others = true, takes = "1s", then = ["move cap to actor"] }
interaction.write = { when = "not target.has(target.lid)", takes = "5m", then = ["actor.written = true"] }
interaction.recap = { with.cap = "target.lid", when = "actor.has(cap)", takes = "1s", then = ["move cap to target"] }
kind.cap = {}
kind.pen = { suffers = ["uncap", "write", "recap"], props.lid = { ref = "cap" } }
kind.scribe = { performs = ["uncap", "write", "recap"], goals = ["sign"], props.written = false }
goal.sign.when = "not actor.written"
activity.signing = { serves = "sign", with = { pen = "pen", cap = "cap where cap == pen.lid" }, steps = ["do write(pen)"], finally = ["achieve pen.has(cap)"] }
area.office = {}
thing.biro = { kind = "pen", in = "office", props.lid = "top" }
thing.top = { kind = "cap", in = "biro" }
thing.odd_top = { kind = "cap", in = "office" }
thing.ann = { kind = "scribe", in = "office" }
"#;
    at_both_levels(scene(desk), |story| {
        assert_eq!(story.until("1h").deeds(), ["uncap biro", "write biro", "recap biro"]);
        assert_eq!([story.holder("top"), story.holder("odd_top")], ["biro", "office"]);
    });
}

#[test]
fn check_warns_of_a_cast_larger_than_the_population() {
    let warns = |cast| load(ball(cast)).warnings().iter().any(|warning| warning.message().contains("`dance` needs"));
    assert!(warns("5") && !warns("4") && !warns("[4, 9]"));
}

#[test]
fn worlds_with_casts_resume_exactly() {
    assert_resumes_exactly(scene(YARD), "", "1s", "2m");
    let script = format!("{}3m do remove ann\n", arrivals("0s ann, 1m bob, 1m20s cat, 1m40s dan"));
    assert_resumes_exactly(ball("[2, 4]").set("interaction.twirl.takes=\"5m-9m\""), &script, "10s", "15m");
}
