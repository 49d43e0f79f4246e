//! What stands in an actor's way is seen to in a sensible order, or else is named truly.

use crate::story::*;

const EVA: &str = r#"
kind.mast.suffers = ["fix"]
interaction.fix.takes = "1m"
kind.crew = { is = "person", performs = ["fix"], goals = ["eva"] }
goal.eva.do = "fix(mast)"
thing.mast = { kind = "mast", in = "deck", at = "m" }
thing.ann = { kind = "crew", in = "deck", at = "a" }
"#;

#[test]
fn what_a_gate_needs_is_taken_along_however_its_condition_is_ordered() {
    for passable in ["self.opened and actor.has(suit)", "actor.has(suit) and self.opened"] {
        let deck = format!(
            r#"{EVA}kind.hatch = {{ is = "door", passable = "{passable}" }}
            area.deck.map = "as..........O.m"
            thing.outer = {{ kind = "hatch", in = "deck", at = "O" }}
            thing.suit = {{ kind = "item", in = "deck", at = "s" }}"#
        );
        at_both_levels(scene(&deck), |story| {
            assert_eq!(story.until("1h").deeds(), ["take suit", "open outer", "fix mast"])
        });
    }
}

#[test]
fn the_written_order_is_kept_where_it_is_the_only_one_that_works() {
    let smithy = r#"
        goods.ore = {}
        kind.forge = { suffers = ["light", "smelt"], props.lit = false }
        kind.vault.suffers = ["withdraw"]
        kind.smith = { is = "person", performs = ["light", "smelt", "withdraw"], goals = ["work"] }
        interaction.light = { when = "actor.ore == 0", then = ["target.lit = true"] }
        interaction.withdraw.then = ["make 1 ore in actor"]
        interaction.smelt.when = "target.lit and actor.ore >= 1"
        goal.work.do = "smelt(forge)"
        area.shop.map = "a..v.........f"
        thing.forge = { kind = "forge", in = "shop", at = "f" }
        thing.vault = { kind = "vault", in = "shop", at = "v" }
        thing.ann = { kind = "smith", in = "shop", at = "a" }"#;
    at_both_levels(scene(smithy), |story| {
        assert_eq!(story.until("1h").deeds(), ["light forge", "withdraw vault", "smelt forge"]);
    });
}

#[test]
fn an_airlock_is_shut_from_inside() {
    let deck = format!(
        r#"{EVA}kind.hatch = {{ is = "door", props.other.ref = "hatch", also.open.when = "not target.other.opened" }}
        area.deck.map = "a..I...O..m"
        thing.inner = {{ kind = "hatch", in = "deck", at = "I", props.other = "outer" }}
        thing.outer = {{ kind = "hatch", in = "deck", at = "O", props.other = "inner" }}"#
    );
    at_both_levels(scene(&deck), |story| {
        assert_eq!(story.until("1h").deeds(), ["open inner", "close inner", "open outer", "fix mast"]);
    });
}

#[test]
fn one_who_is_shut_in_opens_up_or_stays_there() {
    let deck =
        format!("{EVA}area.deck.map = 'a.....m'\nthing.cage = {{ kind = 'lockable_chest', in = 'deck', at = 'a' }}");
    let caged = |is_locked: bool| scene(&deck).set(&format!("thing.cage.props.locked={is_locked}"));
    at_both_levels(caged(false), |story| {
        assert_eq!(story.apply("move ann to cage").until("1h").deeds(), ["open cage", "fix mast"]);
    });
    at_both_levels(caged(true), |story| {
        assert_eq!(story.apply("move ann to cage").until("25h").holder("ann"), "cage");
        assert_eq!(story.summary().stalled[0].why, "is shut in cage");
    });
}

#[test]
fn the_reason_is_what_bars_the_free_part_and_not_who_holds_another() {
    let deck = format!(
        r#"{EVA}kind.part.is = "item"
        kind.rubble.passable = "actor.has(suit)"
        area.deck.map = "ab.p.W..m"
        thing.bob = {{ kind = "person", in = "deck", at = "b", goals = ["idle"] }}
        thing.held = {{ kind = "part", in = "bob" }}
        thing.suit = {{ kind = "item", in = "bob" }}
        thing.spare = {{ kind = "part", in = "deck", at = "p" }}
        thing.rubble = {{ kind = "rubble", in = "deck", at = "W" }}"#
    );
    let source = scene(&deck).set("interaction.fix.with.p='part'").set("interaction.fix.when='actor.has(p)'");
    assert!(Story::of(source).until("2d").summary().stalled[0].why.ends_with("somebody else holds suit"));
}

#[test]
fn a_full_boat_is_told_by_its_condition() {
    let quay = r#"
        kind.boat.suffers = ["board"]
        kind.pax = { is = "person", performs = ["board"], goals = ["sail"] }
        interaction.board = { when = "count(pax p where target.has(p)) < 1", then = ["move actor to target"] }
        goal.sail.want = "boat.has(actor)"
        area.quay = {}
        thing = { boat = { kind = "boat", in = "quay" }, ann = { kind = "pax", in = "boat" }, bob = { kind = "pax", in = "quay" } }"#;
    let why = Story::of(scene(quay)).until("25h").summary().stalled[0].why.clone();
    assert_eq!(why, "cannot board: `count(pax p where target.has(p)) < 1` does not hold");
}

#[test]
fn a_goal_that_is_only_outranked_is_not_stalled_for_an_old_reason() {
    let grove = r#"
        kind.palm = { suffers = ["pick"], props.ripe = { start = 0, per_hour = 1 } }
        kind.grower = { is = "person", performs = ["pick"], goals = ["harvest", "lie_sick"] }
        interaction.pick.when = "target.ripe >= 20"
        goal.harvest = { during = "06:00-12:00", do = "pick(palm)" }
        goal.lie_sick = { when = "clock.day > 1 or clock.hour > 7", priority = 5 }
        activity.rest = { serves = "lie_sick", repeat = true, steps = ["wait 2h"] }
        area.grove = {}
        thing = { palm = { kind = "palm", in = "grove" }, ali = { kind = "grower", in = "grove" } }"#;
    at_both_levels(scene(grove), |story| {
        assert!(story.until("31h").save_and_resume().until("6d").stalled().is_empty())
    });
}

const KITCHEN: &str = r#"
kind.loaf = { is = "item", suffers = ["admire"] }
kind.dough = { is = "item", suffers = ["bake"] }
kind.oven = { suffers = ["conjure"], slots = 1 }
kind.cook = { is = "person", performs = ["bake", "admire"], goals = ["task"] }
interaction.bake = { takes = "30m", then = ["become target loaf"] }
interaction.conjure = { takes = "30m", then = ["spawn loaf in actor"] }
interaction.admire.when = "actor.has(target)"
area.kitchen = {}
thing.shelf = { kind = "container", in = "kitchen" }
thing.cook = { kind = "cook", in = "kitchen" }
"#;

#[test]
fn a_thing_is_transformed_and_then_put_where_it_is_wanted() {
    let more = "goal.task.want = 'exists(loaf it where shelf.has(it))'\nthing.dough = { kind = 'dough', in = 'kitchen', count = 3 }";
    at_both_levels(scene(&format!("{KITCHEN}{more}")), |story| {
        assert_eq!(story.until("5h").deeds(), ["bake dough-1", "take dough-1", "put shelf"]);
    });
}

#[test]
fn a_cook_makes_its_own_though_another_holds_one() {
    let more = "goal.task.do = 'admire(any loaf)'\nthing.oven = { kind = 'oven', in = 'kitchen' }";
    let source =
        scene(&format!("{KITCHEN}{more}")).set("thing.cook.count=2").set("kind.cook.performs=['conjure', 'admire']");
    at_both_levels(source, |story| assert_eq!(story.until("5h").times_of("admire"), [span("30m"), span("1h")]));
}

#[test]
fn a_step_can_name_the_further_participants() {
    let kitchen = |step: &str| {
        scene(&format!(
            r#"{KITCHEN}goal.task.when = "not shelf.has(bread)"
            activity.shelve = {{ serves = "task", with.it = "loaf", steps = ["do {step}"] }}
            thing.bucket = {{ kind = "item", in = "cook" }}
            thing.bread = {{ kind = "loaf", in = "kitchen" }}"#
        ))
    };
    for step in ["put(shelf, it)", "put(any container, bread)"] {
        at_both_levels(kitchen(step), |story| {
            assert_eq!(["bread", "bucket"].map(|thing| story.until("1h").holder(thing)), ["shelf", "cook"]);
        });
    }
    for (step, told) in [("put(shelf, it, it)", "nothing more"), ("put(shelf, actor)", "must be")] {
        assert!(mistakes(kitchen(step).load())[0].message().contains(told), "{step}");
    }
}

#[test]
fn a_picker_who_tips_out_all_that_it_has_picks_for_the_store_that_is_wanted() {
    let grove = r#"
        goods.dates = {}
        kind.palm.suffers = ["pick"]
        kind.bazaar.suffers = ["deliver"]
        kind.grower = { is = "person", performs = ["pick", "deliver"], goals = ["harvest"], holds.dates = 6 }
        interaction.pick = { takes = "30m", then = ["make 2 dates in actor"] }
        interaction.deliver = { takes = "2m", then = ["move (actor.dates) dates from actor to target"] }
        goal.harvest.want = "souk.dates >= 12"
        area.oasis = {}
        thing = { palm = { kind = "palm", in = "oasis" }, souk = { kind = "bazaar", in = "oasis" }, ali = { kind = "grower", in = "oasis" } }"#;
    at_both_levels(scene(grove), |story| assert_eq!(story.until("1d").holds("souk", "dates"), 12));
}
