//! The host's commands on things, goals, paths and the membrane, their journal, and what is refused.

use genius_loci::{Command, Detail, Error, EventKind, Id, Place, Script, Simulation, Source};

use crate::game::{belfry, line, watched};
use crate::story::{NOTHING, Story, at_both_levels, load, scene, span, valley};

#[test]
fn a_spawned_actor_is_named_after_its_settlement_and_sees_to_its_goals() {
    at_both_levels(belfry(), |story| {
        let spawn = Command::spawn("ringer", Place::tile("tower", [9, 1]));
        let id = story.apply("remove anna").until("1m").simulation.submit(spawn).unwrap().unwrap();
        assert_eq!(story.simulation.thing(id).unwrap().name(), "abbey/spawned-1");
        assert_eq!(story.save_and_resume().until("2m").deeds_of("abbey/spawned-1"), ["ring bell"]);
        assert_eq!(story.times_of("ring"), [span("1m11s")]);
        let is_told = |kind: &EventKind| matches!(kind, EventKind::Spawned { kind, .. } if kind == "ringer");
        assert!(story.events.iter().any(|event| is_told(&event.kind)));
    });
}

#[test]
fn the_name_and_id_of_a_removed_thing_are_not_given_out_again() {
    let mut story = watched(belfry());
    let first = story.simulation.submit(Command::spawn("key", "box")).unwrap().unwrap();
    assert_eq!(story.holder("abbey/spawned-1"), "box");
    story.apply("remove abbey/spawned-1").save_and_resume();
    assert_ne!(story.simulation.submit(Command::spawn("key", "box")).unwrap(), Some(first));
    story.refuses(Command::teleport(first, "shed"), "abbey/spawned-1 has been removed");
}

#[test]
fn a_spawned_thing_is_used_by_one_who_lacked_it() {
    let sleeper = "world.start = '22:00'\narea.hut = {}\n\
        thing.tom = { kind = 'person', in = 'hut', goals = ['sleep_at_night'] }";
    at_both_levels(crate::story::scene(sleeper), |story| {
        assert_eq!(story.until("1h").say("spawn bed in hut").until("2h1s").deeds(), ["sleep hut/spawned-1"]);
    });
}

#[test]
fn spawning_stops_at_the_limit_of_nesting() {
    let mut story = watched(belfry());
    let mut holder = story.simulation.find("box").unwrap();
    for _ in 0..32 {
        holder = story.simulation.submit(Command::spawn("container", holder)).unwrap().unwrap();
    }
    story.refuses(Command::spawn("container", holder), "nest at most 32").save_and_resume();
}

#[test]
fn a_teleported_actor_goes_on_with_its_activity_from_there() {
    at_both_levels(belfry(), |story| {
        story.until("2s").submit(Command::teleport("anna", Place::tile("tower", [9, 1])));
        assert_eq!(story.until("1m").times_of("ring"), [span("13s")]);
        assert_eq!(story.beginnings("ring_the_bell").len(), 1);
    });
}

#[test]
fn a_teleport_takes_along_what_is_held_and_takes_a_traveller_off_the_road() {
    let mut story = watched(belfry());
    story.say("teleport box to anna").submit(Command::give_goal("anna", "ring_far_away")).until("30m");
    assert_eq!(story.thing("anna").bound_for.as_deref(), Some("chapel"));
    story.refuses(line("spawn key in anna"), "on the road").say("teleport anna to tower at 3,1");
    assert_eq!((story.read("box").position().unwrap().tile, story.holds("box", "rope")), (Some([3, 1]), 3));
    assert_eq!(story.until("1h45m").deeds(), ["ring far_bell"]);
}

#[test]
fn a_given_goal_is_seen_to_once_and_a_dropped_one_is_given_up() {
    at_both_levels(belfry(), |story| {
        story.until("1m").submit(Command::give_goal("anna", "ring_the_spare"));
        assert_eq!(story.until("1h").deeds(), ["ring bell", "ring spare"]);
        story.submit(Command::give_goal("anna", "ring_the_spare")).until("1h5s");
        assert_eq!(story.submit(Command::drop_goal("anna", "ring_the_spare")).until("2h").deeds().len(), 2);
    });
}

#[test]
fn a_suspended_actor_stands_still_and_goes_on_from_there() {
    for (stop, tile) in [("4s500ms", [5, 1]), ("12s", [10, 1])] {
        at_both_levels(belfry(), |story| {
            let action = story.until(stop).say("suspend anna").read("anna").action();
            let hunger = story.number("anna", "hunger");
            assert_eq!(story.advance(span("1h")).save_and_resume().read("anna").action(), action);
            assert_eq!(story.read("anna").position().unwrap().tile, Some(tile));
            assert!(story.number("anna", "hunger") > hunger);
            story.refuses(line("suspend anna"), "is suspended").say("resume anna");
            assert_eq!(story.until("2h").times_of("ring"), [span("1h19s")]);
        });
    }
}

#[test]
fn a_suspended_actor_keeps_its_claim_and_meets_what_has_changed_meanwhile() {
    let mut story = watched(belfry());
    story.until("12s").say("suspend anna").say("spawn player in tower at 10,1");
    story.refuses(line("request abbey/spawned-1 ring bell"), "somebody else has claimed bell");
    assert_eq!(story.apply("remove bell").until("1h").say("resume anna").until("2h").deeds(), NOTHING);
    assert_eq!(story.failures(), ["ring bell"]);
}

#[test]
fn a_blocked_path_is_given_up_without_hammering_and_taken_again_when_it_is_free() {
    at_both_levels(belfry(), |story| {
        story.until("1m").submit(Command::give_goal("anna", "ring_the_spare")).until("1m2s").say("block shed tower");
        let decisions = story.summary().decisions;
        assert_eq!(story.save_and_resume().until("2d").stalled(), ["anna ring_the_spare"]);
        assert!(story.summary().decisions - decisions < 60 && story.holder("anna") == "tower");
        story.refuses(line("block tower shed"), "blocked already").say("unblock tower shed");
        assert_eq!(story.until("2d2m").deeds(), ["ring bell", "ring spare"]);
    });
}

#[test]
fn one_who_is_between_two_rooms_when_the_next_path_is_blocked_goes_round_at_once() {
    let rooms = "area.hall = {}\narea.landing = {}\narea.stairs = {}\narea.attic = {}\n\
        path = [{ from = 'hall', to = 'landing', takes = '10s' }, { from = 'landing', to = 'attic', takes = '50s' }, \
        { from = 'landing', to = 'stairs', takes = '30s' }, { from = 'stairs', to = 'attic', takes = '30s' }]\n\
        interaction.dust = { takes = '1s' }\nkind.shelf = { suffers = ['dust'] }\n\
        kind.maid = { performs = ['dust'], goals = ['dust'] }\ngoal.dust = { do = 'dust(shelf)' }\n\
        thing.shelf = { kind = 'shelf', in = 'attic' }\nthing.mia = { kind = 'maid', in = 'hall' }";
    at_both_levels(Source::text(rooms), |story| {
        assert_eq!(story.until("5s").say("block landing attic").until("5m").times_of("dust"), [span("1m11s")]);
    });
}

#[test]
fn one_who_is_on_a_road_when_it_is_blocked_arrives_and_cannot_come_back() {
    at_both_levels(belfry(), |story| {
        story.submit(Command::give_goal("anna", "ring_far_away")).until("30m").say("block shed chapel");
        assert_eq!(story.until("1d").arrivals("anna"), ["chapel"]);
        assert_eq!(story.say("unblock chapel shed").until("1d1h5m").deeds(), ["ring far_bell", "ring bell"]);
    });
}

#[test]
fn a_blocked_door_is_not_passed_even_when_it_stands_open() {
    at_both_levels(Source::built_in("button"), |story| {
        story.apply("study_door.locked = false").apply("study_door.opened = true").say("block study_door");
        assert_eq!(story.until("1h").deeds(), NOTHING);
        assert_eq!(story.say("unblock study_door").until("1h1m").deeds(), ["push bell"]);
    });
}

#[test]
fn pins_and_observers_come_and_go_by_command() {
    let mut story = Story::of(valley(2).set("membrane.keep=0"));
    story.say("pin village-1/pub").submit(Command::observe(Place::tile("village-2/street", [23, 7]), 6));
    assert_eq!(story.simulation.pins(), ["village-1/pub"]);
    assert_eq!(story.simulation.observers(), ["village-2/street"]);
    let detailed = |story: &Story| ["village-1/pub", "village-2/pub"].map(|area| story.read(area).is_expanded());
    assert_eq!(detailed(&story), [true, true]);
    assert_eq!(detailed(story.say("unpin village-1/pub").say("leave village-2/street")), [false, false]);
    story.refuses(line("unpin village-1/pub"), "not pinned").refuses(line("leave village-2/street"), "nobody");
}

#[test]
fn a_journal_of_every_kind_of_command_replays_from_where_it_began() {
    let mut story = Story::of(belfry());
    let start = story.until("1s").simulation.to_bytes();
    assert_eq!(story.simulation.journal(), None);
    story.simulation.record_commands(true);
    let [anna, bell] = ["anna", "bell"].map(|name| story.simulation.find(name).unwrap());
    for command in [
        Command::observe(Place::near("tower", [-0.1, 1e-9, 1.0 / 3.0]), 4),
        Command::pin("shed"),
        Command::detail(Detail::Full),
        Command::effect("emit omen(says = \"no. #1\")"),
        Command::drive(anna, span("1m30s")),
        Command::report(anna, Place::tile("tower", [4, 1])),
        Command::done(anna, 1),
        Command::fail(anna, 2),
        Command::cancel(anna),
        Command::release(anna),
        Command::suspend(anna),
        Command::show(anna, [bell]),
        Command::show(anna, NOTHING),
        Command::unshow(anna),
        Command::resume(anna),
        Command::block(["tower", "shed"]),
        Command::unblock(["tower", "shed"]),
        Command::give_goal(anna, "ring_the_spare"),
        Command::drop_goal(anna, "ring_the_spare"),
        Command::spawn("player", "shed"),
        Command::request("abbey/spawned-1", "ring", "spare"),
        Command::teleport(bell, anna),
        Command::unpin("shed"),
        Command::leave("tower"),
    ] {
        story.submit(command).advance(span("333ms"));
    }
    let mut replayed = Simulation::from_bytes(&start).unwrap();
    replayed.record_commands(true);
    replayed.replay(&Script::parse(&story.until("1h").simulation.journal().unwrap()).unwrap()).unwrap();
    assert_eq!((replayed.hash(), replayed.journal()), (story.hash(), story.simulation.journal()));
}

#[test]
fn a_journal_does_not_replay_past_a_change_of_world_that_it_cannot_name() {
    let mut simulation = Story::of(belfry()).simulation;
    simulation.record_commands(true);
    simulation.change_world(&simulation.world().with_pack_text("more", "goods.tea = {}").unwrap()).unwrap();
    let refusal = Script::parse(&simulation.journal().unwrap()).unwrap_err().to_string();
    assert!(refusal.contains("`patch` needs a world") && refusal.contains("the game changed to"), "{refusal}");
}

#[test]
fn a_command_that_cannot_apply_says_why_and_is_not_journalled() {
    let mut story = watched(belfry());
    story.simulation.record_commands(true);
    story.say("spawn player in shed").until("3s");
    for (command, cause) in [
        ("spawn ringr in tower", "unknown kind `ringr`; did you mean `ringer`?"),
        ("spawn key in tower at 0,0", "not a floor tile"),
        ("spawn key in tower at 4294967295,4294967295", "not a floor tile"),
        ("spawn key in shed at 1,1", "not a floor tile"),
        ("spawn key in tower at altar", "unknown anchor"),
        ("spawn key in box at 1,1", "only an area will do"),
        ("teleport tower to shed", "is an area"),
        ("teleport box to box", "inside itself"),
        ("teleport abbey/spawned-2 to shed", "not to be found"),
        ("show anna abbey/spawned-2", "has not been spawned"),
        ("do abbey/spawned-1.hunger = abbey/spawned-2.hunger", "abbey/spawned-2"),
        ("do use 4 rope from box", "does not have 4 rope"),
        ("do post ring_once to bell", "not an actor"),
        ("do post ring_once to abbey/spawned-1", "is a player"),
        ("suspend ana", "did you mean `anna`?"),
        ("resume anna", "not suspended"),
        ("block tower chapel", "two areas that a path joins"),
        ("block bell", "`passable`"),
        ("unblock tower shed", "not blocked"),
        ("observe anna", "only an area will do"),
    ] {
        story.refuses(line(command), cause);
    }
    story.refuses(Command::effect("bell.rung = 1\n0s do remove anna"), "one line");
    story.refuses(Command::effect(""), "").refuses(Command::block(NOTHING), "name two areas");
    story.refuses(Command::give_goal("anna", "ring_once to anna"), "unknown goal");
    story.say("spawn key in box").refuses(line("do abbey/spawned-2.owner = abbey/spawned-3"), "not been spawned");
}

#[test]
fn a_position_that_is_not_a_number_is_refused_wherever_a_place_is_taken() {
    let mut story = watched(belfry());
    story.say("drive anna");
    for point in [[f64::NAN, 0.0, 0.0], [0.0, f64::INFINITY, 0.0], [0.0, 0.0, f64::NEG_INFINITY]] {
        let place = || Place::near("tower", point);
        story.refuses(Command::report("anna", place()), "not a position");
        story.refuses(Command::teleport("anna", place()), "not a position");
        story.refuses(Command::spawn("key", place()), "not a position");
        story.refuses(Command::observe(place(), 3), "not a position");
    }
}

#[test]
fn an_id_that_is_stale_or_made_up_is_refused() {
    let mut story = watched(belfry());
    let foreign = Simulation::new(&load(Source::built_in("inn")), 1).find("ada").unwrap();
    let unspawned = story.simulation.clone().submit(Command::spawn("key", "box")).unwrap().unwrap();
    let anna = story.simulation.find("anna").unwrap().to_bits();
    for id in
        [0, 1, u64::MAX, anna ^ 1 << 45, anna ^ 1 << 23].map(Id::from_bits).into_iter().chain([foreign, unspawned])
    {
        story.refuses(Command::suspend(id), "stale").refuses(Command::teleport("box", id), "stale");
        assert!(story.simulation.thing(id).is_err() && story.simulation.offers("anna", id).is_err());
    }
    story.apply("remove anna").refuses(Command::suspend(Id::from_bits(anna)), "not in the world");
}

#[test]
fn a_bad_snapshot_with_tickets_and_barriers_in_it_is_an_error() {
    let mut story = watched(belfry());
    let bytes = story.say("drive anna").say("block tower shed").say("spawn player in shed").simulation.to_bytes();
    for position in (0..bytes.len()).step_by(7) {
        let mut damaged = bytes.clone();
        damaged[position] ^= 0x55;
        for bad in [&damaged[..], &bytes[..position]] {
            let result = Simulation::from_bytes_in(bad, story.simulation.world());
            assert!(matches!(result, Err(Error::Snapshot(_))), "at byte {position}");
        }
    }
}

#[test]
fn an_effect_is_judged_by_steps_that_have_yet_to_land_and_a_refusal_lands_none() {
    let steps = ["\"do whittle(actor)\""; 10].join(", ");
    let mut story = Story::of(scene(&format!(
        r#"
goods.pegs = {{}}
interaction.whittle = {{ takes = "1m", then = ["make 1 pegs in actor", "actor.cuts += 2"] }}
kind.whittler = {{ performs = ["whittle"], suffers = ["whittle"], goals = ["carve"], props.cuts = 0 }}
goal.carve = {{}}
activity.carve = {{ serves = "carve", steps = [{steps}] }}
area.porch = {{}}
thing.wat = {{ kind = "whittler", in = "porch" }}"#
    )));
    let before = story.until("5m30s").hash();
    assert_eq!(story.holds("wat", "pegs"), 0, "the whole round is one stretch");
    for too_many in ["use 6 pegs from wat", "use wat.cuts pegs from wat"] {
        assert!(story.simulation.apply(too_many).is_err(), "{too_many}");
        assert_eq!(story.hash(), before, "{too_many}");
    }
    assert_eq!(story.apply("use (wat.cuts / 2) pegs from wat").holds("wat", "pegs"), 0);
    assert_eq!(story.until("10m1s").ledger("pegs").used, 5);
    assert_eq!(story.holds("wat", "pegs"), 5);
}

#[test]
fn an_effect_reaches_through_a_ref_that_has_yet_to_land() {
    let mut story = Story::of(scene(
        r#"
goods.coin = {}
interaction.earn = { takes = "1m", then = ["actor.score += 1", "make 1 coin in actor"] }
interaction.pick = { takes = "1m", then = ["actor.pal = bo"] }
kind.slate = { props.sum = 0 }
kind.man = { performs = ["earn", "pick"], suffers = ["earn", "pick"], goals = ["work"], props = { score = 0, pal = { ref = "man" } } }
goal.work = {}
activity.toil = { serves = "work", steps = ["do earn(actor)", "do earn(actor)", "do pick(actor)", "do earn(actor)", "do earn(actor)"] }
area.hut = {}
thing.slate = { kind = "slate", in = "hut" }
thing.al = { kind = "man", in = "hut" }
thing.bo = { kind = "man", in = "hut" }"#,
    ));
    let before = story.until("4m30s").hash();
    for refused in ["slate.sum = 1 / (al.pal.score - 3)", "use 4 coin from al.pal"] {
        assert!(story.simulation.apply(refused).is_err(), "{refused}");
        assert_eq!(story.hash(), before, "{refused}");
    }
    assert_eq!(story.apply("use 2 coin from al.pal").holds("bo", "coin"), 1);
}
