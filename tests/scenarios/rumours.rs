//! Notable events: who sees them, who is told, and what they come to think and feel.

use std::time::Duration;

use genius_loci::inspect::BeliefCheck;
use genius_loci::{EventKind, Prop, Recall, Source};

use crate::story::{HAMLETS, Story, assert_near, at_both_levels, mistakes, span};

const BRAWL: &str = "emit brawl(doer = bob, victim = ann, weapon = poker)";

fn hamlets(more: &str) -> Source {
    Source::files([("world.toml", HAMLETS), ("more.toml", more)].into_iter().filter(|(_, text)| !text.is_empty()))
}

/// Who heard, from whom, and when.
pub fn hearings(story: &Story, of: &str) -> Vec<(String, Option<String>, Duration)> {
    let heard = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Heard { actor, source, fact, .. } if fact.what == of => {
            Some((actor.clone(), source.clone(), event.time))
        }
        _ => None,
    });
    heard.collect()
}

fn number(story: &Story, expression: &str) -> f64 {
    match story.simulation.evaluate(expression) {
        Ok(Some(Prop::Number(value))) => value,
        other => panic!("`{expression}` is {other:?}"),
    }
}

#[test]
fn news_reaches_the_next_village_only_after_a_traveller_does() {
    at_both_levels(hamlets(""), |story| {
        story
            .until("1h")
            .apply(BRAWL)
            .until("1d")
            .apply("talk cy with dot")
            .until("2d10h")
            .save_and_resume()
            .until("3d");
        let heard = hearings(story, "brawl");
        let told: Vec<_> = heard.iter().map(|(who, source, _)| (who.as_str(), source.as_deref())).collect();
        assert_eq!(
            told,
            [("ann", None), ("bob", None), ("cy", Some("ann")), ("dot", Some("cy")), ("eve", Some("dot"))]
        );
        let arrived =
            story.events.iter().find(|event| matches!(&event.kind, EventKind::Arrived { actor, .. } if actor == "dot"));
        assert!(arrived.unwrap().time < heard[4].2);
        let episode = story.recall("eve", &Recall::all().about("bob")).episodes.remove(0);
        assert_eq!(episode.told_by, ["dot", "cy", "ann"]);
        assert!(
            episode
                .text
                .ends_with("dot told me that bob hit ann with poker, on day 1 in red_house. dot had it from cy."),
            "{}",
            episode.text
        );
    });
    let mut story = Story::of(hamlets("").set("goal.cross_over.when=false"));
    story.until("1h").apply(BRAWL).until("1d").apply("talk cy with dot").apply("talk dot with eve").until("6d");
    assert!(hearings(&story, "brawl").iter().all(|(who, ..)| who != "eve"));
}

#[test]
fn nobody_tells_of_their_own_shame_or_of_what_is_stale() {
    let mut story = Story::of(hamlets("").set("thing.ann.props.goes_out=24").set("notable.brawl.fresh=1d"));
    story.until("1h").apply(BRAWL).apply("talk bob with cy").until("25h").apply("talk ann with cy").until("26h");
    assert_eq!(hearings(&story, "brawl").len(), 2);
}

#[test]
fn only_those_who_notice_are_witnesses() {
    let mut story = Story::of(hamlets("").set("notable.brawl.when='actor != victim'"));
    story.until("1h").apply(BRAWL).until("2h");
    assert_eq!(hearings(&story, "brawl"), [("bob".into(), None, span("1h"))]);
}

#[test]
fn an_opinion_follows_from_what_is_known_and_fades() {
    let mut story = Story::of(hamlets(""));
    assert_eq!(number(story.until("1h"), "ann.opinion(bob)"), 0.0);
    assert_near(number(story.apply(BRAWL), "ann.opinion(bob)"), -50.0);
    story.until("5d1h");
    assert_near(number(&story, "ann.opinion(bob)"), -25.0);
    assert_near(number(&story, "cy.opinion(bob)"), -25.0 * 0.8);
    assert_near(number(&story, "cy.opinion(ann)"), 5.0 * 0.8);
    assert_near(story.recall("cy", &Recall::all()).opinions["bob"], -20.0);
    assert_eq!(number(story.until("10d1h"), "ann.opinion(bob)"), 0.0);
}

#[test]
fn a_goal_reads_opinions_and_knowledge_and_notices_the_instant_that_they_change() {
    let shunning = "
        [kind.local]
        extend = true
        goals = ['shun']
        [goal.shun]
        when = 'actor.knows(brawl, actor) and actor.opinion(actor.recalls(brawl.doer)) < -45 and actor != bob'
        priority = 9
        [activity.sulk]
        serves = 'shun'
        at = 'barn'
        repeat = true
        steps = ['wait 7h']";
    at_both_levels(hamlets(shunning), |story| {
        story.until("1h").apply(BRAWL).until("12h").save_and_resume().until("3d");
        assert_eq!(story.beginnings("sulk"), [span("1h")]);
        assert!(story.endings("sulk")[0].0.abs_diff(span("1d1h")) <= Duration::from_millis(1));
    });
}

#[test]
fn a_feeling_rises_bends_priorities_and_fades() {
    let hiding = "
        [kind.local]
        extend = true
        goals = ['hide']
        [goal.hide]
        priority = 'actor.fear / 20'
        [activity.cower]
        serves = 'hide'
        at = 'barn'
        steps = ['wait 50m']";
    at_both_levels(hamlets(hiding), |story| {
        story.until("1h").apply(BRAWL).until("2h");
        assert_eq!([story.holder("ann"), story.holder("bob")], ["barn", "red_house"]);
        assert_near(story.number("ann", "fear"), 50.0);
        assert_eq!(story.until("7h").holder("ann"), "red_house");
        assert_eq!(story.until("16h").number("cy", "fear"), 0.0, "to be told of it is no fright");
    });
}

#[test]
fn hearsay_says_where_to_look() {
    let fetching = "
        [kind.local]
        extend = true
        goals = ['disarm']
        [goal.disarm]
        when = 'actor == cy and actor.knows(brawl)'
        want = 'actor.has(actor.recalls(brawl.weapon))'
        priority = 9";
    at_both_levels(hamlets(fetching), |story| {
        story.until("1h").apply("move poker to red_house").apply(BRAWL).until("15h");
        let (told, taken) = (hearings(story, "brawl")[2].2, story.times_of("take")[0]);
        // The barn, where it used to be, is twice as far.
        assert!(taken - told < span("20s"), "{told:?}, {taken:?}");
    });
}

#[test]
fn where_a_stranger_was_is_forgotten_with_the_tale() {
    let heard_of = |story: &Story, who: &str| {
        let beliefs = BeliefCheck::all(&story.simulation.thing(who).unwrap());
        beliefs.iter().map(BeliefCheck::belief).any(|it| it.thing == "bob" && it.source == "remembered")
    };
    at_both_levels(hamlets("[notable.feast]\nlasts = '1h'"), |story| {
        story.until("1h").apply(BRAWL).until("1d").apply("talk cy with dot").until("2d12h");
        story.apply("move eve to far_inn").apply("talk dot with eve").until("9d");
        story.apply("emit feast(doer = eve)").until("11d");
        assert!(heard_of(story, "eve"));
        story.apply("emit feast(doer = eve)").apply("emit feast(doer = dot)").until("11d1h");
        assert!(!heard_of(story, "eve"));
        assert!(heard_of(story, "dot"), "a neighbour is no stranger");
    });
}

#[test]
fn reactions_that_go_round_come_to_an_end() {
    let echo = "[notable.echo]\nwith = { of = 'any' }\nreaction.again.then = ['emit echo(of = source)', 'emit echo(of = doer)', 'talk actor']";
    let mut story = Story::of(hamlets(echo).set("memory.facts=1"));
    story.until("1h").apply("emit echo(of = ann)").until("2h");
    assert!(!hearings(&story, "echo").is_empty());
}

#[test]
fn mistakes_in_notable_events_are_named() {
    for (text, said) in [
        ("[notable.fire]\nsays = '{dor} lit it'", "no part `dor`; did you mean `doer`"),
        ("[notable.fire]\nopinion.owner = 3", "unknown part `owner`"),
        ("[notable.fire]\nwith.source = 'local'", "whoever told"),
        ("[notable.fire]\nwith.barn = 'hom'", "unknown kind `hom`"),
        ("[notable.fire]\nlasts = '0s'", "longer than 0"),
        ("[notable.fire]\nreaction.run.then = ['actor.feer += 1']", "`feer`"),
        ("[goal.tell]\nwhen = 'actor.knows(brawll)'", "unknown notable event `brawll`"),
        ("[goal.tell]\nwhen = 'actor.recalls(brawl.wepon) != none'", "unknown part `wepon`"),
    ] {
        let found = mistakes(hamlets(text).load());
        assert!(found.len() == 1 && found[0].to_string().contains(said), "{text}: {found:?}");
    }
}
