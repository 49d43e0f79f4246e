//! Rules at the edges of what can be written.

use genius_loci::{Command, EventKind};

use crate::story::*;

#[test]
fn a_set_is_counted_anew_when_time_changes_where_it_is_counted() {
    let house = scene(
        r#"
kind.trunk = {}
kind.bell = { suffers = ["ring"], props.rung = 0 }
kind.ringer = { is = "person", performs = ["ring"] }
interaction.ring = { takes = "1m", then = ["target.rung += 1"] }
goal.alarm = { when = "exists(trunk it where (if clock.hour >= 5 then attic else cellar).has(it))", do = "ring(bell)" }
area = { attic = {}, cellar = {} }
path = [{ from = "cellar", to = "attic", takes = "10s" }]
thing.trunk = { kind = "trunk", in = "attic" }
thing.bell = { kind = "bell", in = "cellar" }
thing.ann = { kind = "ringer", in = "cellar", goals = ["alarm"] }"#,
    );
    at_both_levels(house, |story| assert_eq!(story.until("6h").times_of("ring"), [span("5h1m")]));
}

#[test]
fn amounts_that_add_up_to_more_than_64_bits_are_refused() {
    let mut story = Story::of(scene(
        r#"
goods.fish = {}
kind.gull = {}
area.quay = {}
thing.gull = { kind = "gull", in = "quay", count = 256 }
thing.ann = { kind = "person", in = "quay" }"#,
    ));
    story.apply("make 5 fish in ann");
    // 2^16 times the largest amount, and 2^16 more, is 2^64.
    let feast = "{ for each gull a do for each gull b do use 281474976710655 fish from ann; use 65536 fish from ann }";
    let refusal = story.simulation.apply(feast).unwrap_err().to_string();
    assert!(refusal.contains("ann does not have"), "{refusal}");
    assert_eq!(story.until("1m").holds("ann", "fish"), 5);
}

#[test]
fn the_help_for_a_mistake_shows_no_control_character() {
    let text = r#"
area.home = {}
interaction.nap.takes = "(if 'a\u001b[2J' == 'b' then 1 else 2)"
"#;
    let found = mistakes(scene(text).load());
    let shown: String = found.iter().map(ToString::to_string).collect();
    assert!(shown.contains("give it a unit") && !shown.contains('\u{1b}'), "{shown:?}");
}

#[test]
fn a_stretch_ends_after_a_change_to_what_any_rule_can_take() {
    let forge = r#"
goods.coin = {}
interaction.mint = { takes = "2h", then = ["make 1 coin in actor"] }
interaction.rob.takes = "1m"
kind.anvil.suffers = ["mint"]
kind.thief = { is = "person", performs = ["rob"] }
kind.smith.is = "person"
kind.smith.performs = ["mint"]
kind.smith.suffers = ["rob"]
goal.work = {}
activity.strike = { serves = "work", steps = ["do mint(block)", "do mint(block)", "do mint(block)", "do mint(block)"] }
area.forge = {}
thing.block = { kind = "anvil", in = "forge" }
thing.sam = { kind = "smith", in = "forge", goals = ["work"] }
thing.tom = { kind = "thief", in = "forge" }"#;
    for taking in [
        "kind.smith.also.rob.then = ['move 1 coin from self to actor']",
        "interaction.rob.fumble = 0.5\ninteraction.rob.on_fumble = ['use 1 coin from target']",
        "interaction.rob.then = ['bequeath target to actor']",
        "interaction.rob.then = ['emit levy']\nnotable.levy.reaction.pay.then = ['use 1 coin from actor']",
    ] {
        at_both_levels(scene(&format!("{forge}\n{taking}")), |story| {
            assert_eq!(story.until("5h").times_of("mint"), [span("2h"), span("4h")], "{taking}");
        });
    }
}

#[test]
fn tens_of_thousands_of_changes_add_up() {
    let mut story = Story::of(scene(
        r#"
goods.wood = {}
interaction.tend = { takes = "1m", then = ["for each tree a do for each tree b do make 1 wood in b"] }
kind.tree = {}
kind.shrine = { suffers = ["tend"], props = { rings = 0, owed = { toward = "any" } } }
kind.druid = { is = "person", performs = ["tend"] }
goal.tend_once = { do = "tend(altar)" }
area.grove = {}
thing.oak = { kind = "tree", in = "grove" }
thing.elm = { kind = "tree", in = "grove", count = 249 }
thing.altar = { kind = "shrine", in = "grove" }
thing.ann = { kind = "druid", in = "grove", goals = ["tend_once"] }"#,
    ));
    assert_eq!((story.until("2m").holds("oak", "wood"), story.ledger("wood").made), (250, 62_500));
    story.apply("for each tree t do { altar.rings += 1; altar.owed(ann) += 2 }");
    story.apply("altar.rings += altar.owed(ann)");
    assert_near(story.number("altar", "rings"), 750.0);
}

#[test]
fn sets_within_sets_that_change_nothing_meet_the_limit() {
    let mut story = Story::of(scene(
        r#"
kind.gull.props.fed = 0
area.quay = {}
thing.gull = { kind = "gull", in = "quay", count = 60 }"#,
    ));
    let pairs = "for each gull a do for each gull b do";
    story.apply(&format!("{pairs} if a.fed > 0 then b.fed = 1"));
    let refusal = story.simulation.apply(&format!("{pairs} for each gull c do if a.fed > 0 then c.fed = 1"));
    let refusal = refusal.unwrap_err().to_string();
    assert!(refusal.contains("more than 100000 members that change nothing"), "{refusal}");
}

/// Seventy pegs make 4,830 pairs, and no pair is of any use.
const PEGS: &str = r#"
interaction.fit = { with = { a = "peg", b = "peg" }, takes = "1m", then = ["target.joints += a.girth * b.girth"] }
interaction.wedge = { with = { a = "peg", b = "peg" }, takes = "1m", when = "a.girth > b.girth" }
kind.peg.props.girth = 0
kind.trestle = { suffers = ["fit", "wedge"], props.joints = 0 }
kind.person = { extend = true, performs = ["fit", "wedge"] }
goal.assemble.want = "horse.joints > 0"
goal.sort_pegs = {}
activity.compare = { serves = "sort_pegs", with = { a = "peg", b = "peg where b.girth > a.girth" }, steps = ["wait 1m"] }
area.shop = {}
thing.peg = { kind = "peg", in = "shop", count = 70 }
thing.horse = { kind = "trestle", in = "shop" }"#;

#[test]
fn a_goal_says_when_combinations_of_participants_were_left_untried() {
    for goal in ["assemble", "sort_pegs"] {
        let ann = format!("thing.ann = {{ kind = 'person', in = 'shop', goals = ['{goal}'] }}");
        let mut story = Story::of(scene(&format!("{PEGS}\n{ann}")));
        let why = story.until("1s").events.iter().find_map(|event| match &event.kind {
            EventKind::Blocked { why, .. } => Some(why.as_str()),
            _ => None,
        });
        assert!(why.is_some_and(|why| why.contains("search budget")), "{goal}: {why:?}");
    }
}

#[test]
fn a_player_is_told_when_combinations_of_participants_were_left_untried() {
    let mut story = Story::of(scene(PEGS));
    story.say("spawn player in shop");
    story.refuses(Command::request("shop/spawned-1", "wedge", "horse"), "too many combinations");
}

#[test]
fn a_short_name_is_met_with_every_place_that_has_it() {
    let oases = "area = { siwa.prefab = 'oasis.toml', ghat.prefab = 'oasis.toml' }";
    let files = [("world.toml", oases), ("oasis.toml", "prefab = {}\narea.well = {}")];
    let refusal = Story::of(genius_loci::Source::files(files)).simulation.find("well").unwrap_err().to_string();
    assert!(refusal.contains("ghat/well, siwa/well"), "{refusal}");
}
