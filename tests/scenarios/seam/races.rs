//! What several want at one instant goes to the one who can be there first. The seed breaks ties, and names nothing.

use std::collections::BTreeSet;

use genius_loci::Source;

use crate::story::{LEVELS, Story, at_both_levels, load, scene};

/// At 01:00, `first` and `second` both come to want the prize at the left end.
fn hall(want: &str, rules: &str, [first, second]: [&str; 2]) -> Source {
    scene(&format!(
        r#"
        goods.coin = {{}}
        interaction.grab = {{ takes = "5s", then = ["move 1 coin from target to actor"] }}
        interaction.nap.takes = "1h"
        interaction.ring.takes = "1m"
        kind.bowl.suffers = ["grab"]
        kind.cot = {{ suffers = ["nap"], slots = 1 }}
        kind.bell.suffers = ["ring"]
        kind.rival = {{ is = "person", performs = ["grab", "nap", "ring"], goals = ["win"], sight = 50 }}
        goal.win = {{ during = "01:00-01:30", {want} }}
        area.hall.map = """
        o....1........2
        ###############
        """
        thing.bowl = {{ kind = "bowl", in = "hall", at = "o", goods.coin = 1 }}
        thing.gem = {{ kind = "item", in = "hall", at = "o" }}
        thing.cot = {{ kind = "cot", in = "hall", at = "o" }}
        thing.{first} = {{ kind = "rival", in = "hall", at = "1" }}
        thing.{second} = {{ kind = "rival", in = "hall", at = "2" }}
        {rules}"#
    ))
}

const PRIZES: [(&str, &str); 4] = [
    (r#"want = "actor.coin >= 1""#, ""),
    (r#"want = "actor.has(gem)""#, ""),
    (r#"do = "nap(cot)""#, ""),
    ("priority = 1", r#"activity.doze = { serves = "win", at = "cot", steps = ["do grab(bowl)", "wait 1h"] }"#),
];

/// Who got the prize, over several seeds and both levels.
fn winners(source: Source) -> BTreeSet<String> {
    let (world, mut winners) = (load(source.set("interaction.nap.takes='10m'")), BTreeSet::new());
    for (seed, level) in (1..=12).flat_map(|seed| LEVELS.map(|level| (seed, level))) {
        let mut story = Story::in_world(&world, seed);
        story.detail(level).until("1h12m");
        assert_eq!(story.failures(), [""; 0], "losing a race is no failure");
        winners.insert(story.done().find(|deed| deed.what != "ring").unwrap().actor.clone());
    }
    winners
}

#[test]
fn the_nearer_wins_whatever_it_is_called() {
    for (want, rules) in PRIZES {
        for names @ [near, _] in [["abe", "zed"], ["zed", "abe"]] {
            assert_eq!(winners(hall(want, rules, names)), [near.to_owned()].into(), "{want}");
        }
    }
}

#[test]
fn the_quicker_wins_though_it_is_farther() {
    for (want, rules) in PRIZES {
        let rules = format!("{rules}\nkind.sprinter = {{ is = \"rival\", speed = 4 }}");
        let source = hall(want, &rules, ["abe", "zed"]).set("thing.zed.kind='sprinter'");
        assert_eq!(winners(source), ["zed".to_owned()].into(), "{want}");
    }
}

#[test]
fn the_nearer_loses_if_it_has_something_to_do_first() {
    let rules = r#"
        thing.bell = { kind = "bell", in = "hall", at = "1" }
        activity.dawdle = { serves = "win", when = "actor == abe", steps = ["do ring(bell)", "do grab(bowl)"] }
        activity.dash = { serves = "win", when = "actor == zed", steps = ["do grab(bowl)"] }"#;
    assert_eq!(winners(hall("priority = 1", rules, ["abe", "zed"])), ["zed".to_owned()].into());
}

#[test]
fn a_path_takes_the_slow_no_longer_than_the_quick() {
    let paths = r#"
        goods.coin = {}
        interaction.grab.then = ["move 1 coin from target to actor"]
        kind.bowl.suffers = ["grab"]
        kind.snail = { performs = ["grab"], goals = ["get"], speed = 0.7 }
        kind.hare = { is = "snail", speed = 2 }
        goal.get.do = "grab(bowl)"
        area = { far = {}, near = {}, post = {} }
        path = [{ from = "far", to = "near", takes = "10s" }, { from = "near", to = "post", takes = "40s" }]
        thing.bowl = { kind = "bowl", in = "post", goods.coin = 1 }
        thing.quick = { kind = "hare", in = "far" }
        thing.slow = { kind = "snail", in = "near" }"#;
    assert_eq!(winners(scene(&format!("{paths}\ninteraction.nap = {{}}"))), ["slow".to_owned()].into());
}

#[test]
fn the_seed_decides_a_dead_heat() {
    for (want, rules) in PRIZES {
        assert_eq!(winners(hall(want, rules, ["abe", "zed"]).set("thing.zed.at='1'")).len(), 2, "{want}");
    }
}

#[test]
fn a_crowd_does_not_push_itself_along_a_row_of_beds() {
    let [beds, gap, sleepers] = ["b", ".", "s"].map(|tile| tile.repeat(40));
    let dormitory = scene(&format!(
        r#"
        kind.sleeper = {{ is = "person", goals = ["rest"] }}
        goal.rest.during = "01:00-06:00"
        activity.lie_down = {{ serves = "rest", with = {{ bed = "bed" }}, steps = ["do sleep(bed)"] }}
        area.hall.map = "{beds}{gap}{sleepers}"
        thing.bed = {{ kind = "bed", in = "hall", at = "b" }}
        thing.monk = {{ kind = "sleeper", in = "hall", at = "s" }}"#
    ));
    at_both_levels(dormitory, |story| {
        let slept_in: BTreeSet<_> = story.until("2h10m").done().map(|deed| deed.target.clone()).collect();
        assert_eq!(slept_in.len(), 40);
        assert!(story.summary().activities["lie_down"].interrupted < 40);
    });
}

#[test]
fn the_loser_takes_the_next_best() {
    let rules = r#"
        thing.spare = { kind = "cot", in = "hall", at = "o" }
        activity.doze = { serves = "win", at = "cot", steps = ["do nap(site)"], finally = ["do ring(bell)"] }
        thing.bell = { kind = "bell", in = "hall", at = "o" }"#;
    let world = load(hall("priority = 1", rules, ["abe", "zed"]).set("interaction.nap.takes='10m'"));
    for seed in 1..=8 {
        let mut story = Story::in_world(&world, seed);
        story.until("1h11m");
        assert_eq!([story.deeds_of("abe"), story.deeds_of("zed")], [["nap cot"], ["nap spare"]]);
        assert_eq!(story.summary().activities["doze"].failed, 0);
    }
}

#[test]
fn the_seed_decides_between_equal_recruits() {
    let rules = r#"
        specialist.shop = {}
        role.clerk = { of = "shop", for = "rival", recruit = true, places = 1, on_take = ["make 5 coin in actor"] }
        kind.counter.specialists = ["shop"]
        thing.counter = { kind = "counter", in = "hall", at = "o" }"#;
    let world = load(hall("when = false", rules, ["abe", "zed"]));
    let hired = (1..=12).map(|seed| Story::in_world(&world, seed).until("1m").holds("abe", "coin"));
    assert_eq!(hired.collect::<BTreeSet<_>>(), [0, 5].into());
}
