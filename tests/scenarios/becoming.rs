//! One thing is made into another only once.

use genius_loci::Source;

use crate::story::*;

/// Three smiths, and one blank. Swords can be hammered too.
fn smithy(work: &str) -> Source {
    scene(&format!(
        r#"
goods.fee = {{}}
interaction.forge = {{ with = {{ b = "blank" }}, takes = "1h-2h", then = ["become b sword", "make 10 fee in actor"] }}
interaction.hammer = {{ takes = "1h", then = ["become target sword", "make 10 fee in actor"] }}
interaction.whet = {{ takes = "1m", then = ["make 1 fee in actor"] }}
kind.blank.suffers = ["hammer", "whet"]
kind.sword.suffers = ["hammer", "whet"]
kind.scrap.suffers = ["hammer"]
kind.anvil.suffers = ["forge"]
kind.smith = {{ is = "person", performs = ["forge", "hammer", "whet"], goals = ["work"] }}
area.smithy = {{}}
thing.anvil = {{ kind = "anvil", in = "smithy" }}
thing.steel = {{ kind = "blank", in = "smithy" }}
thing.smith = {{ kind = "smith", in = "smithy", count = 3 }}
{work}"#
    ))
}

fn shift(steps: &str) -> String {
    format!(
        "goal.work = {{}}\nactivity.shift = {{ serves = \"work\", with.b = \"blank\", repeat = true, steps = {steps} }}"
    )
}

#[test]
fn one_blank_makes_one_sword() {
    for work in [
        "goal.work.do = \"forge(anvil)\"".into(),
        "goal.work.do = \"hammer(any blank)\"".into(),
        shift(r#"["do hammer(b)"]"#),
        shift(r#"["wait 1m-3h", "do hammer(b)"]"#),
    ] {
        at_both_levels(smithy(&work), |story| {
            story.until("30m").save_and_resume().until("12h");
            assert_eq!((story.ledger("fee").made, story.failures().len()), (10, 0), "{work}");
        });
    }
}

#[test]
fn smiths_share_out_the_blanks_and_none_plans_to_use_one_twice() {
    at_both_levels(smithy("goal.work.do = \"forge(anvil)\"").set("thing.steel.count=3"), |story| {
        assert_eq!((story.until("121m").ledger("fee").made, story.failures().len()), (30, 0));
    });
    let work =
        "goal.work = {}\nactivity.pair = { serves = \"work\", steps = [\"do forge(anvil)\", \"do forge(anvil)\"] }";
    at_both_levels(smithy(work).set("thing.steel.count=2").set("thing.smith.count=1"), |story| {
        assert_eq!((story.until("12h").ledger("fee").made, story.failures().len()), (20, 0));
    });
}

#[test]
fn work_on_what_is_no_longer_a_blank_comes_to_nothing() {
    for work in ["goal.work.do = \"forge(anvil)\"", "goal.work.do = \"hammer(any blank)\""] {
        at_both_levels(smithy(work), |story| {
            assert_eq!(story.until("30m").apply("become steel scrap").until("12h").ledger("fee").made, 0, "{work}");
        });
    }
}

#[test]
fn an_activity_goes_on_with_what_it_has_made() {
    at_both_levels(smithy(&shift(r#"["do hammer(b)", "do whet(b)"]"#)), |story| {
        assert_eq!(story.until("12h").deeds(), ["hammer steel", "whet steel"]);
    });
}
