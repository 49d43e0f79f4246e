//! Following along roads, parties, meetings on a road, sites that compete from afar, and the player in all of these.

use genius_loci::{Detail, EventKind, Source};

use crate::game::line;
use crate::story::*;

const GUARDS: [&str; 3] = ["guard-1", "guard-2", "guard-3"];

fn escort() -> Source {
    example(include_str!("../../docs/parties.md"))
}

/// The same without the bandit, and with a road that has no name.
fn plain_escort() -> Source {
    let page = include_str!("../../docs/parties.md");
    example(&page.replace("name = \"high_road\"\n", "").replace("mack = ", "# "))
}

/// When an actor came to an area by a road.
fn arrival(story: &Story, who: &str, to: &str) -> Option<std::time::Duration> {
    let is_it = |kind: &EventKind| matches!(kind, EventKind::Arrived { actor, area, .. } if actor == who && area == to);
    story.events.iter().find(|event| is_it(&event.kind)).map(|event| event.time)
}

fn hero(story: &Story) -> String {
    story.read("hero").name()
}

fn eldest(story: &Story) -> &'static str {
    GUARDS.into_iter().max_by(|a, b| story.number(a, "years").total_cmp(&story.number(b, "years"))).unwrap()
}

#[test]
fn a_party_goes_at_the_pace_of_its_slowest_and_is_robbed_on_the_way() {
    at_both_levels(escort(), |story| {
        story.until("9h3m").save_and_resume().until("10h").save_and_resume().until("16h");
        assert_eq!((story.holds("mack", "coins"), story.failures()), (30, vec![]));
        // 6m to the walked part, and 54m of it at half speed.
        let robbed = story.times_of("rob")[0];
        assert!((span("10h53m")..span("10h56m")).contains(&robbed), "{robbed:?}");
        let came = arrival(story, "roland", "town").unwrap();
        assert!((span("12h48m")..span("12h50m")).contains(&came), "{came:?}");
        for guard in GUARDS {
            assert_eq!(
                (arrival(story, guard, "town"), story.prop(guard, "outrider_at")),
                (Some(came), "roland".into())
            );
        }
        assert_eq!((story.number("roland", "outrider_count"), story.stays("outrider").len()), (3.0, 3));
        story.assert_roles_add_up();
    });
}

#[test]
fn the_eldest_takes_over_wherever_the_leader_is_lost() {
    for (source, time) in [(escort(), "1h"), (escort(), "9h3m"), (escort(), "10h"), (plain_escort(), "10h")] {
        at_both_levels(source, |story| {
            let heir = eldest(story);
            story.script(&format!("{time} do remove roland")).until("10h30m").save_and_resume().until("17h");
            assert_eq!(
                (story.thing(heir).kind, story.number(heir, "outrider_count")),
                ("captain".into(), 2.0),
                "{time}"
            );
            for guard in GUARDS {
                assert_eq!(story.holder(guard), "town", "{time}");
                assert!(guard == heir || story.prop(guard, "outrider_at") == heir, "{time}");
            }
            story.assert_roles_add_up();
        });
    }
}

#[test]
fn without_a_successor_the_party_ends_where_the_road_does() {
    at_both_levels(plain_escort().set("role.outrider.succession=0"), |story| {
        story.script("10h do remove roland").until("12h");
        assert!(GUARDS.iter().all(|guard| story.holder(guard) == "town" && story.roles_of(guard).is_empty()));
        story.assert_roles_add_up();
    });
}

#[test]
fn a_road_that_is_blocked_under_a_party_loses_nobody() {
    at_both_levels(plain_escort(), |story| {
        story.script("10h block castle town").until("12h");
        assert_eq!((story.holder("roland"), story.holders("outrider").len()), ("town".into(), 3));
    });
    at_both_levels(escort(), |story| {
        story.script("10h block castle town\n15h unblock castle town").until("14h").save_and_resume().until("20h");
        assert!(GUARDS.iter().chain(&["roland"]).all(|it| story.holder(it) == "town"));
        assert_eq!((story.holders("outrider").len(), story.ledger("coins").held), (3, 30));
    });
}

#[test]
fn a_leader_waits_for_a_straggler_but_not_for_ever() {
    for (back, left, members) in [("9h4m", "9h4m", 3), ("12h", "9h10m", 2)] {
        at_both_levels(plain_escort(), |story| {
            story.script(&format!("8h suspend guard-2\n{back} resume guard-2")).until("9h2m").save_and_resume();
            let came = arrival(story.until("13h"), "roland", "town").unwrap() - span("2h");
            assert!((span(left)..=span(left) + span("10s")).contains(&came), "{came:?}");
            assert_eq!(story.holders("outrider").len(), members);
            story.assert_roles_add_up();
        });
    }
}

#[test]
fn a_role_that_does_not_travel_ends_when_its_site_leaves() {
    let mut story = Story::of(plain_escort().set("role.outrider.travels=false"));
    story.until("12h");
    assert_eq!((story.holder("guard-1"), story.holders("outrider")), ("castle".into(), vec![]));
}

#[test]
fn a_party_survives_a_patch_and_a_teleport() {
    for (source, time) in [(plain_escort as fn() -> Source, "10h"), (escort, "9h3m"), (escort, "10h")] {
        let mut story = Story::of(source());
        story.until(time).simulation.change_world(&load(source().set("kind.guard.speed=0.8"))).unwrap();
        story.save_and_resume().until("16h");
        assert_eq!((story.holder("guard-3"), story.number("roland", "outrider_count")), ("town".into(), 3.0));
        story.say("teleport roland to castle");
        assert_eq!((story.holder("guard-3"), story.number("roland", "outrider_count")), ("castle".into(), 3.0));
        story.assert_roles_add_up();
    }
}

#[test]
fn a_leader_who_is_teleported_off_a_road_takes_its_party() {
    let mut story = Story::of(plain_escort());
    story.until("10h").say("teleport roland to town");
    assert_eq!((story.holder("guard-2"), story.number("roland", "outrider_count")), ("town".into(), 3.0));
    story.save_and_resume().until("12h").assert_roles_add_up();
}

fn walkers(second: &str) -> Source {
    scene(&format!(
        r#"
kind.walker = {{ is = "person", performs = ["greet"], suffers = ["greet"], props = {{ bound = {{ ref = "any" }}, leaves = 0, met = false }}, goals = ["walk", "be_civil"] }}
kind.runner = {{ is = "walker", speed = 3 }}
interaction.greet = {{ takes = "1s", then = ["actor.met = true", "target.met = true"] }}
goal.walk.when = "clock.hour >= actor.leaves"
goal.be_civil = {{ when = "not actor.met and lane.has(actor) and exists(walker it where it != actor and sees(it))", priority = 5 }}
activity.walk = {{ serves = "walk", steps = ["go actor.bound", "wait 1d"] }}
activity.hail = {{ serves = "be_civil", with = {{ other = "walker where other != actor and sees(other)" }}, steps = ["do greet(other)"] }}
area = {{ east = {{}}, west = {{}} }}
path = [{{ name = "lane", from = "east", to = "west", takes = "1h" }}]
thing.ann = {{ kind = "walker", in = "east", props.bound = "west" }}
thing.bob = {{ {second} }}"#
    ))
}

#[test]
fn two_meet_who_pass_or_overtake_and_then_go_on() {
    for (bob, from, until, end) in [
        (r#"kind = "walker", in = "west", props.bound = "east""#, "29m", "31m", "east"),
        (r#"kind = "runner", in = "east", props = { bound = "west", leaves = 0.25 }"#, "25m", "26m", "west"),
    ] {
        at_both_levels(walkers(bob), |story| {
            let met = story.until("20m").save_and_resume().until("2h").times_of("greet")[0];
            assert!((span(from)..span(until)).contains(&met), "{met:?}");
            assert_eq!([story.holder("ann"), story.holder("bob")], ["west", end]);
        });
    }
}

#[test]
fn a_name_does_not_change_how_long_a_road_takes() {
    at_both_levels(walkers(r#"kind = "person", in = "east""#), |story| {
        assert_eq!(arrival(story.until("2h"), "ann", "west"), Some(span("1h")));
    });
}

fn trail(more: &str) -> Source {
    scene(&format!(
        r#"
kind.dog = {{ is = "person", goals = ["heel"] }}
goal.heel = {{}}
activity.trot = {{ serves = "heel", repeat = true, steps = ["follow hero for 10m"] }}
area = {{ farm = {{}}, inn = {{}}, town = {{}}, moor = {{}} }}
path = [{{ from = "farm", to = "inn", takes = "20m" }}, {{ from = "inn", to = ["town", "moor"], takes = "20m" }}]
thing.hero = {{ kind = "player", in = "farm" }}
thing.dog = {{ kind = "dog", in = "farm" }}
{more}"#
    ))
}

#[test]
fn a_follower_trails_its_leader_from_one_settlement_to_the_next() {
    at_both_levels(trail(""), |story| {
        story.script("1m travel hero to town").until("10m").save_and_resume().until("30m").save_and_resume();
        story.until("3h");
        assert_eq!([story.arrivals("hero"), story.arrivals("dog")], [["inn", "town"]; 2]);
        assert_eq!(story.script("3h teleport hero to moor").until("6h").holder("dog"), "moor");
    });
}

#[test]
fn a_trail_goes_cold() {
    let mut story = Story::of(trail(""));
    story.script("1s suspend dog\n1m travel hero to town\n30h resume dog").until("40h");
    assert_eq!(story.holder("dog"), "farm");
}

#[test]
fn one_who_walks_in_step_stops_when_its_leader_does() {
    for (command, gap) in [("suspend roland", 1), ("do remove roland", 3), ("teleport roland to high_road at 5,0", 3)] {
        let ends = LEVELS.map(|level| {
            let mut story = Story::of(escort().set("role.outrider.succession=0").set("thing.mack.count=0"));
            story.detail(level).until("9h40m").save_and_resume().until("10h");
            let there = story.detail(Detail::Full).until("10h").thing("roland").tile.unwrap()[0];
            story.detail(level).say(command).until("10h1m").detail(Detail::Full).until("10h1m");
            let end = story.thing("guard-1").tile.unwrap()[0];
            assert!(
                end <= there && (there - end <= gap || command.starts_with("teleport")),
                "{command}: {end}, {there}"
            );
            end
        });
        assert_eq!(ends[0], ends[1], "{command}");
    }
}

fn markets(range: &str) -> Source {
    scene(&format!(
        r#"
goods.grain = {{}}
kind.market = {{ suffers = ["sell"], props.price = {{ start = 1, common = true }} }}
kind.pedlar = {{ is = "person", performs = ["sell"], goals = ["trade"] }}
interaction.sell = {{ takes = "10m", then = ["move 1 grain from actor to target"] }}
goal.trade.during = "01:00-23:00"
activity.sell_dear = {{ serves = "trade", at = "market", suitability = "site.price", {range} steps = ["do sell(site)"] }}
area = {{ home = {{}}, near = {{}}, far = {{}} }}
path = [{{ from = "home", to = "near", takes = "1h" }}, {{ from = "near", to = "far", takes = "1h" }}]
thing.pia = {{ kind = "pedlar", in = "home", goods.grain = 1 }}
thing.cheap = {{ kind = "market", in = "home" }}
thing.fair = {{ kind = "market", in = "near", props.price = 5 }}
thing.dear = {{ kind = "market", in = "far", props.price = 10 }}"#
    ))
}

#[test]
fn sites_within_range_compete_by_suitability() {
    for (range, market) in [("", "cheap"), ("59m", "cheap"), ("1h", "fair"), ("2h", "dear")] {
        let range = if range.is_empty() { String::new() } else { format!("range = \"{range}\",") };
        at_both_levels(markets(&range), |story| {
            assert_eq!(story.until("90m").save_and_resume().until("5h").deeds(), [format!("sell {market}")], "{range}");
        });
    }
}

#[test]
fn why_lists_the_sites_that_lost() {
    let mut story = Story::of(markets("range = \"2h\","));
    let why = story.until("61m").why("pia");
    let shares = why.alternatives.iter().map(|it| (it.steps.last().unwrap().as_str(), it.factors.get("suitability")));
    let mut shares: Vec<_> = shares.collect();
    shares.sort_by_key(|&(step, _)| step);
    assert_eq!(shares, [("go on to cheap", Some(&0.1)), ("go on to dear", None), ("sell fair", Some(&0.5))], "{why}");
}

#[test]
fn a_player_joins_a_party_and_is_taken_along() {
    let settings = ["for=\"person\"", "succession=0", "recruit=\"not actor.is(captain)\""];
    let mut story =
        Story::of(settings.iter().fold(plain_escort(), |source, it| source.set(&format!("role.outrider.{it}"))));
    story.say("spawn player in castle as hero").until("1m");
    assert_eq!(story.roles_of(&hero(&story)), NOTHING, "it is never recruited");
    story.refuses(line("quit hero outrider"), "does not have that role");
    story.refuses(line("join hero outridder at roland"), "outrider");
    story.refuses(line("join guard-1 outrider at roland"), "is not a player");
    story.say("join hero outrider at roland").refuses(line("join hero outrider at roland"), "already");
    story.until("10h").save_and_resume().until("12h");
    assert_eq!((story.holder(&hero(&story)), story.roles_of(&hero(&story))), ("town".into(), vec!["outrider".into()]));
    story.say("quit hero outrider").until("13h");
    assert_eq!(story.roles_of(&hero(&story)), NOTHING);
    story.say("teleport hero to castle").refuses(line("join hero outrider at roland"), "same room");
    story.assert_roles_add_up();
}

#[test]
fn a_player_can_join_in_the_instant_that_a_site_opens() {
    let shop = |hours: &str| {
        scene(&format!(
            r#"
kind.till.specialists = ["queue"]
area.shop = {{}}
thing = {{ till = {{ kind = "till", in = "shop", props = {{ {hours} }} }}, hero = {{ kind = "player", in = "shop" }} }}"#
        ))
    };
    for (hours, time) in [("opens = 0", "0s"), ("opens = 9", "9h")] {
        let mut story = Story::of(shop(hours));
        story.script(&format!("{time} join hero queuer at till")).until("10h").assert_roles_add_up();
        assert_eq!(story.holders("queuer"), ["hero"]);
    }
    Story::of(shop("opens = 9")).until("8h").refuses(line("join hero queuer at till"), "the site is shut");
    Story::of(shop("queue_places = 0")).refuses(line("join hero queuer at till"), "the site is full");
}

#[test]
fn a_player_leads_a_party_and_comes_upon_one_who_waits_by_the_road() {
    let source = escort().set("kind.captain.player=true").set("kind.captain.goals=[]");
    at_both_levels(source, |story| {
        story.script("1h travel roland to town").until("2h").save_and_resume().until("6h");
        assert_eq!((story.holds("mack", "coins"), story.holder("guard-1")), (30, "town".into()));
        story.say("block castle town").refuses(line("travel roland to castle"), "has no way to `castle`");
    });
}

#[test]
fn a_journey_can_be_called_off_on_the_road() {
    let mut story = Story::of(trail(""));
    story.script("1m travel hero to town\n10m cancel hero").until("3h");
    assert_eq!(story.holder("hero"), "inn");
}

#[test]
fn in_the_valley_a_player_buys_a_pint_and_bread() {
    let page = include_str!("../../docs/parties.md");
    let script = page.split("```text\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    for detail in [Detail::Abstract, Detail::Full] {
        let mut story = Story::of(valley(1));
        story.detail(detail).script(script).until("14h1m").save_and_resume();
        assert_eq!(story.roles_of(&hero(&story)), ["customer", "queuer"]);
        story.until("14h15m");
        assert_eq!((story.holds(&hero(&story), "beer"), story.holds(&hero(&story), "coins")), (1, 9));
        assert_eq!(story.roles_of(&hero(&story)), NOTHING);
        story.say("travel hero to village-1/shop/counter").until("14h30m");
        story.say("request hero buy_bread village-1/shop/counter").until("14h40m");
        assert_eq!((story.holds(&hero(&story), "bread"), story.holds(&hero(&story), "coins")), (6, 3));
        assert!(story.failed().all(|attempt| attempt.actor != hero(&story)));
        story.assert_roles_add_up();
    }
}

#[test]
fn mistakes_are_named() {
    for (source, wanted) in [
        (escort().set("role.outrider.sucession=1"), "succession"),
        (escort().set("role.outrider.succession=\"actor.yeers\""), "years"),
        (escort().set("world.min_crossing=\"1h\""), "twice `world.min_crossing`"),
        (markets("range = \"far\","), "far"),
        (trail("activity.roam = { serves = \"heel\", range = \"1h\", steps = [\"wait 1m\"] }"), "`at`"),
    ] {
        let found = mistakes(source.load());
        assert!(found[0].to_string().contains(wanted), "{found:?}");
    }
}

const CUSTODY: &str = r#"
specialist.custody = {}
kind.guard = { is = "person", specialists = ["custody"], performs = ["cuff"], goals = ["arrest"] }
kind.inmate = { is = "person", suffers = ["cuff"], goals = ["idle"], props.cuffed_by.ref = "guard" }
interaction.cuff = { takes = "5s", then = ["target.cuffed_by = actor"] }
role.captive = { of = "custody", for = "inmate", recruit = "actor.cuffed_by == site", goals = ["come_along"] }
goal.arrest = {}
goal.come_along = {}
activity.be_led = { serves = "come_along", repeat = true, steps = ["follow actor.captive_at for 10m"] }
activity.bring_in = { serves = "arrest", steps = ["do cuff(con)", "go jail", "wait 1d"] }
area.woods = {}
area.jail = {}
path = [{ from = "woods", to = "jail", takes = "15m" }]
thing.screw = { kind = "guard", in = "woods" }
thing.con = { kind = "inmate", in = "woods" }
"#;

#[test]
fn one_who_is_recruited_as_the_leader_sets_out_goes_along() {
    at_both_levels(scene(CUSTODY), |story| assert_eq!(story.until("15m6s").holder("con"), "jail"));
}

#[test]
fn a_member_who_is_locked_up_is_left_behind() {
    let caged = scene(CUSTODY).set("thing.cage={ kind = 'lockable_chest', in = 'woods', props.locked = true }");
    at_both_levels(caged.set("activity.bring_in.steps=['do cuff(con)', 'wait 1m', 'go jail', 'wait 1d']"), |story| {
        story.script("30s do move con to cage").until("1h");
        assert_eq!([story.holder("screw"), story.holder("con")], ["jail", "cage"]);
    });
}

#[test]
fn a_recruit_goes_to_a_leader_whom_it_has_never_seen() {
    let town = CUSTODY.replace("area.jail = {}", "area.jail.map = '''\nG..#...\n...#.d.\n.......'''");
    let source = scene(&town.replace(r#"to = "jail""#, r#"to = { area = "jail", at = "G" }"#))
        .set("thing.con={ kind = 'inmate', in = 'jail', at = 'd' }")
        .set("role.captive.recruit=true")
        .set("activity.bring_in.steps=['go jail', 'wait 1d']");
    at_both_levels(source, |story| {
        assert!(story.until("1h").arrivals("con").is_empty() && story.figure("distance(con, screw)") < 2.0);
    });
}

#[test]
fn a_journey_that_cannot_begin_is_refused_with_the_reason() {
    let shut = CUSTODY.replace(r#"takes = "15m""#, r#"takes = "15m", when = "woods.is_dry""#);
    let mut story = Story::of(
        scene(&shut).set("area.woods.props.is_dry=false").set("thing.hero={ kind = 'player', in = 'woods' }"),
    );
    let refusal = story.simulation.submit("travel hero to jail".parse().unwrap()).unwrap_err().to_string();
    assert!(refusal.ends_with("has no way to `jail`: no way to change woods.is_dry"), "{refusal}");
}
