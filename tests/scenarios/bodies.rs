//! Bodies that the host drives: intents, tickets, reported positions, and handing back.

use genius_loci::{Cancellation, Command, EventKind, Place, Source};

use crate::game::{belfry, line, watched};
use crate::story::{NOTHING, Story, assert_near, span, valley};

fn driven() -> Story {
    let mut story = watched(belfry());
    story.submit(Command::drive("anna", span("30s")));
    story
}

/// She has come to the bell at 5s, and has ticket 2 to ring it.
fn at_the_bell() -> Story {
    let mut story = driven();
    story.until("5s").answer("anna");
    story
}

#[test]
fn a_walk_and_an_interaction_each_go_out_as_an_intent_and_end_when_the_host_says() {
    let mut story = driven();
    let walk = story.intent("anna");
    assert!(story.events.iter().any(|event| event.kind == EventKind::Intent(walk.clone())));
    assert_eq!((walk.ticket, walk.what, walk.target.as_deref()), (1, None, Some("bell")));
    assert_eq!((walk.to.unwrap().tile, walk.takes, walk.expires), (Some([10, 1]), span("9s"), span("39s")));
    assert_eq!(story.until("20s").thing("anna").tile, Some([1, 1]));

    let ring = story.answer("anna").intent("anna");
    assert_eq!(story.thing("anna").tile, Some([10, 1]));
    assert_eq!((ring.ticket, ring.what.as_deref(), ring.to, ring.takes), (2, Some("ring"), None, span("10s")));
    assert_eq!(ring.host.as_deref(), Some(r#"{"clip":"pull"}"#));
    assert_eq!(story.until("45s").deeds(), NOTHING);
    assert_near(story.read("anna").action().unwrap().progress, 1.0);
    assert_eq!(story.answer("anna").times_of("ring"), [span("45s")]);
    assert!(story.read("anna").is_driven() && story.read("anna").intent().is_none());
}

#[test]
fn the_host_may_be_quicker_than_the_simulation() {
    assert_eq!(at_the_bell().until("6s").answer("anna").times_of("ring"), [span("6s")]);
}

#[test]
fn a_body_is_taken_over_in_the_middle_of_what_it_does_at_either_level() {
    crate::story::at_both_levels(belfry(), |story| {
        let walk = story.until("4s500ms").say("drive anna").intent("anna");
        assert_eq!((walk.takes, story.read("anna").position().unwrap().tile), (span("4s500ms"), Some([5, 1])));
        story.say("release anna").until("13s500ms").say("drive anna");
        assert_eq!((story.intent("anna").what.as_deref(), story.intent("anna").takes), (Some("ring"), span("6s")));
    });
}

#[test]
fn a_body_that_is_handed_back_walks_on_from_where_the_host_left_it() {
    let mut story = driven();
    story.until("2s").submit(Command::report("anna", Place::near("tower", [7.4, 0.0, 1.9])));
    assert_eq!(story.say("release anna").cancellations(), [(1, Cancellation::ByCommand)]);
    assert_eq!(story.until("1m").times_of("ring"), [span("15s")]);
}

#[test]
fn an_interaction_that_is_handed_back_keeps_its_progress() {
    assert_eq!(at_the_bell().until("11s").say("release anna").until("1m").times_of("ring"), [span("15s")]);
    assert_eq!(at_the_bell().until("30s").say("release anna").until("1m").times_of("ring"), [span("30s")]);
}

#[test]
fn a_ticket_that_is_not_answered_times_out_and_the_body_goes_on_by_itself() {
    let mut story = driven();
    assert!(story.until("39s").read("anna").is_driven());
    assert_eq!(story.until("39s1ms").cancellations(), [(1, Cancellation::TimedOut)]);
    story.refuses(Command::done("anna", 1), "no open ticket 1").refuses(line("release anna"), "not being driven");
    assert_eq!(story.until("2m").times_of("ring"), [span("58s")]);
}

#[test]
fn a_new_position_puts_off_the_time_out_and_the_same_one_does_not() {
    let mut story = driven();
    assert_eq!(story.until("30s").say("report anna in tower at 2,1").intent("anna").expires, span("1m"));
    assert_eq!(story.until("50s").say("report anna in tower at 2,1").intent("anna").expires, span("1m"));
}

#[test]
fn a_body_that_keeps_failing_tries_another_way() {
    let mut story = driven();
    for ticket in 1..=3 {
        assert_eq!(story.intent("anna").target.as_deref(), Some("bell"));
        story.advance(span("1s")).submit(Command::fail("anna", ticket)).advance(span("1ms"));
    }
    assert_eq!(story.intent("anna").target.as_deref(), Some("spare"));
    assert_eq!(story.answer("anna").answer("anna").deeds(), ["ring spare"]);
}

#[test]
fn a_failed_interaction_has_no_effect_and_says_so() {
    let mut story = at_the_bell();
    story.submit(Command::fail("anna", 2));
    assert_eq!(story.failed().next().unwrap().why.as_deref(), Some("the game could not carry it out"));
    assert_eq!(story.number("bell", "rung"), 0.0);
}

#[test]
fn a_cancelled_step_is_planned_again_with_no_blame() {
    let mut story = at_the_bell();
    (0..10).for_each(|_| _ = story.advance(span("1s")).say("cancel anna"));
    assert_eq!((story.intent("anna").ticket, story.failures().len()), (12, 0));
    assert_eq!(story.answer("anna").deeds(), ["ring bell"]);
}

#[test]
fn an_answer_does_not_get_round_the_conditions() {
    let mut story = at_the_bell();
    story.apply("bell.muffled = true").answer("anna");
    assert_eq!((story.failures(), story.number("bell", "rung")), (vec!["ring bell".into()], 0.0));

    let mut story = at_the_bell();
    story.say("report anna in shed").answer("anna");
    assert_eq!(story.failed().next().unwrap().why.as_deref(), Some("cannot ring: bell is out of reach"));
}

#[test]
fn a_driven_actor_changes_its_mind_and_the_old_ticket_is_cancelled() {
    let mut story = driven();
    story.until("3s").submit(Command::give_goal("anna", "ring_the_spare")).advance(span("1ms"));
    assert_eq!(story.cancellations(), [(1, Cancellation::ChangedMind)]);
    assert_eq!(story.intent("anna").to.unwrap().area, "shed");
}

#[test]
fn so_does_one_that_is_between_two_anchors() {
    let mut story = watched(Source::built_in("inn"));
    story.until("1s").say("drive ada");
    assert_eq!(story.intent("ada").to.unwrap().anchor.as_deref(), Some("tap"));
    story.submit(Command::drop_goal("ada", "quench_thirst")).advance(span("1ms"));
    assert_eq!(story.cancellations(), [(1, Cancellation::ChangedMind)]);
}

#[test]
fn the_host_hears_at_once_of_a_ticket_that_its_own_command_has_ended() {
    for (command, why) in [
        ("teleport anna to shed", Cancellation::ChangedMind),
        ("do move anna to box", Cancellation::ChangedMind),
        ("teleport anna to chapel", Cancellation::Gone),
        ("do remove anna", Cancellation::Gone),
        ("do become anna container", Cancellation::Gone),
        ("suspend anna", Cancellation::ByCommand),
    ] {
        assert_eq!(driven().until("1s").say(command).cancellations(), [(1, why)], "{command}");
    }
}

#[test]
fn a_ticket_does_not_lead_through_a_path_that_has_been_blocked_since() {
    let mut story = watched(belfry());
    story.submit(Command::give_goal("anna", "ring_the_spare")).say("drive anna");
    assert_eq!(story.intent("anna").to.unwrap().area, "shed");
    assert_eq!(story.say("block tower shed").cancellations(), [(1, Cancellation::ByCommand)]);
    assert_eq!(story.advance(span("1ms")).intent("anna").target.as_deref(), Some("bell"));
}

#[test]
fn a_driven_body_takes_a_road_by_the_clock_and_has_tickets_again_at_its_end() {
    let mut story = watched(belfry());
    story.submit(Command::give_goal("anna", "ring_far_away")).say("drive anna").answer("anna");
    assert!(story.read("anna").position().is_none() && story.read("anna").intent().is_none());
    story.refuses(line("report anna in shed"), "on the road").refuses(line("suspend anna"), "on the road");
    assert_eq!(story.until("1h1s").answer("anna").deeds(), ["ring far_bell"]);
}

#[test]
fn an_open_ticket_outlasts_a_save_with_its_number_and_its_time_out() {
    let mut story = at_the_bell();
    let ticket = story.until("8s").intent("anna");
    assert_eq!(story.save_and_resume().intent("anna"), ticket);
    assert_eq!(story.answer("anna").deeds(), ["ring bell"]);
    assert_eq!(at_the_bell().save_and_resume().until("1m").times_of("ring"), [span("45s")]);
}

#[test]
fn a_finished_or_unknown_ticket_is_refused() {
    let mut story = at_the_bell();
    for ticket in [0, 1, 3, u32::MAX] {
        story.refuses(Command::done("anna", ticket), "no open ticket");
        story.refuses(Command::fail("anna", ticket), "no open ticket");
    }
    story.refuses(line("drive anna"), "driven already").refuses(line("drive bell"), "not an actor");
    story.refuses(line("report anna in chapel"), "teleport it there").say("release anna");
    story.refuses(line("report anna in shed"), "neither driven nor a player");
    story.refuses(Command::drive("anna", span("0s")), "patience");
    story.refuses(Command::drive("anna", std::time::Duration::MAX), "patience");
}

#[test]
fn an_extra_does_not_fold_while_the_host_has_hold_of_it() {
    let mut story = Story::of(Source::built_in("highway").set("membrane.keep=0"));
    story.until("1m").refuses(line("drive idler-2"), "folded").observe("market").until("2m");
    story.say("drive idler-2 patience 1d").say("suspend idler-3").leave("market").until("2h");
    assert!(story.read("idler-2").is_driven() && story.read("idler-3").is_suspended());
    story.say("release idler-2").say("resume idler-3").until("3h");
    assert_eq!(story.simulation.state().areas["market"].folded["idler"], 6);
}

#[test]
fn taking_hold_of_a_dormant_actor_wakes_its_village_unless_that_is_refused() {
    let mut story = Story::of(valley(2).set("membrane.dormancy=true").set("membrane.keep=0"));
    story.until("3h").refuses(line("resume village-1/adam"), "not suspended").say("suspend village-1/adam");
    assert_eq!(story.until("3d").summary().dormant, 1);
    assert_eq!(story.say("resume village-1/adam").until("6d").summary().dormant, 2);
}

#[test]
fn a_village_whose_bodies_are_all_driven_gets_its_work_done() {
    let [mut own, mut story] = [(); 2].map(|()| watched(valley(1)));
    let bodies = story.select(genius_loci::Query::all().actors());
    bodies.iter().for_each(|body| _ = story.submit(Command::drive(body, span("1m"))));
    while story.simulation.now() < span("8h") {
        story.simulation.advance(span("2s")).unwrap();
        for body in &bodies {
            if let Some(intent) = story.read(body).intent().filter(|intent| intent.takes.is_zero()) {
                story.simulation.submit(Command::done(body, intent.ticket)).unwrap();
            }
        }
    }
    assert!(bodies.iter().all(|body| story.read(body).is_driven()));
    let (usual, made) = (own.until("8h").ledger("coal").made, story.ledger("coal").made);
    assert!(usual > 20 && made.abs_diff(usual) * 5 < usual, "{made} against {usual}");
}
