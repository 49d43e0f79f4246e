//! An effect that lacks a value says why.

use genius_loci::Command;

use super::march;
use crate::story::Story;

#[test]
fn a_missing_value_has_one_cause() {
    let mut story = Story::of(march(&[], &["become decree key"], "[notable.oath]"));
    story.apply("remove crown").apply("become treasury decree");
    for (effect, cause) in [
        ("king.patron.bounty = 1", "king.patron is none"),
        ("ann.bounty = 1 + ann.patron.patron.bounty", "king.patron is none"),
        ("move (king.patron.coins) coins from ann to king", "king.patron is none"),
        ("move 1 coins from ann to king.patron", "king.patron is none"),
        ("ann.bounty = 1 / king.bounty", "it divides by zero"),
        ("make (0 / king.bounty) coins in ann", "it divides by zero"),
        ("make (-1) coins in ann", "the amount of coins is negative"),
        ("make (99999999 * 99999999) coins in ann", "the amount of coins is too large"),
        ("ann.bounty = crown.coins", "crown has been removed"),
        ("treasury.tally = 1", "treasury is a decree, which has no `tally`"),
        ("ann.recalls(oath.doer).bounty = 1", "ann recalls no oath.doer"),
    ] {
        story.refuses(Command::effect(effect), cause);
    }
}

#[test]
fn an_actor_that_lacks_a_value_is_blocked_by_that_cause() {
    let mut story = Story::of(march(&["actor.patron.bounty += 1"], &[], "").set("goal.work.during='00:00-24:00'"));
    assert_eq!(story.until("3d").summary().stalled[0].why, "cannot work: king.patron is none");
}
