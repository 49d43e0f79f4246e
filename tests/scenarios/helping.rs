//! Taking up a friend's goal.

use genius_loci::Source;

use crate::story::{at_both_levels, mistakes, scene, span};

/// Ann wants her stove lit, and cannot chop the wood for it. Bob and Cy can, in another room.
fn cottage(help: &str) -> Source {
    scene(&format!(
        r#"
        [goods.wood]
        [kind.stove]
        suffers = ["light"]
        props.lit = true
        [kind.block]
        suffers = ["chop"]
        [kind.neighbour]
        is = "person"
        performs = ["light"]
        props = {{ stove = {{ ref = "stove" }}, chill = 5, kindly = true }}
        [kind.woodcutter]
        is = "neighbour"
        performs = ["chop"]
        goals = ["whittle"]
        [interaction]
        chop = {{ takes = "10m", then = ["make 1 wood in actor"] }}
        light = {{ takes = "1m", then = ["use 1 wood from actor", "target.lit = true"] }}
        [goal.keep_warm]
        want = "actor.stove.lit"
        priority = "actor.chill"
        help = {{ among = "neighbour", {help} }}
        [goal.whittle]
        priority = 3
        [activity.carve]
        serves = "whittle"
        at = "shed"
        repeat = true
        steps = ["wait 1h"]
        [area.kitchen]
        [area.shed]
        [[path]]
        from = "kitchen"
        to = "shed"
        takes = "30s"
        [thing]
        ann = {{ kind = "neighbour", in = "kitchen", goals = ["keep_warm"], props.stove = "range" }}
        bob = {{ kind = "woodcutter", in = "shed" }}
        cy = {{ kind = "woodcutter", in = "shed" }}
        range = {{ kind = "stove", in = "kitchen" }}
        stump = {{ kind = "block", in = "shed" }}
        "#
    ))
}

#[test]
fn one_who_is_blocked_asks_and_a_willing_friend_does_it() {
    at_both_levels(cottage("when = 'actor.kindly and friend.chill > 0', helpers = 1"), |story| {
        story
            .until("10m")
            .apply("bob.kindly = false")
            .apply("range.lit = false")
            .until("15m")
            .save_and_resume()
            .until("1h");
        assert_eq!(story.deeds_of("cy"), ["chop stump", "light range"]);
        assert!(story.times_of("light")[0] < span("23m"));
        assert_eq!((story.thing("cy").roles.len(), story.holder("cy").as_str()), (0, "shed"));
    });
}

#[test]
fn a_friends_goal_is_taken_up_only_while_it_is_the_more_urgent() {
    at_both_levels(cottage("helpers = 1").set("thing.ann.props.chill=2").set("thing.cy.count=0"), |story| {
        story.until("10m").apply("range.lit = false").until("3h");
        assert_eq!((story.deeds().len(), story.thing("bob").roles[0].role.as_str()), (0, "keep_warm_helper"));
        assert_eq!(story.apply("ann.chill = 8").until("5h").deeds_of("bob"), ["chop stump", "light range"]);
    });
}

#[test]
fn a_friend_helps_unasked_only_if_the_goal_says_so() {
    for (help, helpers) in [("unasked = true", 2), ("unasked = false", 0)] {
        // Ann can do it herself, but is a long way off.
        let source = cottage(help).set("kind.neighbour.performs=['light', 'chop']").set("interaction.chop.takes=2h");
        at_both_levels(source, |story| {
            story.until("10m").apply("range.lit = false").until("20m");
            assert_eq!(
                ["bob", "cy"].iter().filter(|who| story.thing(who).doing == ["help_keep_warm"]).count(),
                helpers
            );
            assert!(story.until("5h").stalled().is_empty() && story.prop("range", "lit") == "true");
        });
    }
}

#[test]
fn those_who_want_the_same_help_each_other_and_get_it_done() {
    let sharing = |source: Source, who| {
        source.set(&format!("thing.{who}.goals=['keep_warm']")).set(&format!("thing.{who}.props={{stove='range'}}"))
    };
    at_both_levels(["bob", "cy"].into_iter().fold(cottage("unasked = true"), sharing), |story| {
        assert_eq!(story.until("10m").apply("range.lit = false").until("1h").prop("range", "lit"), "true");
    });
}

#[test]
fn helpers_are_let_go_when_the_friend_is_gone() {
    at_both_levels(cottage("helpers = 2"), |story| {
        story.until("10m").apply("range.lit = false").until("15m").apply("remove ann").until("2h");
        assert!(story.deeds().is_empty() && story.thing("bob").roles.is_empty());
    });
}

#[test]
fn mistakes_in_help_are_named() {
    for (source, said) in [
        (cottage("when = 'friend.kindlie'"), "`kindlie`"),
        (cottage("unaksed = true"), "did you mean `unasked`"),
        (cottage("helpers = 1").set("goal.keep_warm.help.among=nieghbour"), "unknown kind `nieghbour`"),
        (cottage("helpers = 1").set("goal.whittle.help.among=neighbour"), "only a goal with a `want`"),
        (cottage("helpers = 1").set("goal.help_keep_warm={priority=1}"), "`goal.help_keep_warm`, which is taken"),
    ] {
        let found = mistakes(source.load());
        assert!(found.iter().any(|mistake| mistake.to_string().contains(said)), "{said}: {found:?}");
    }
}
