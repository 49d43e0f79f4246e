//! What counts as a habit, and that an expression's specialised form has the same value.

use loci_lod::Blueprint;
use loci_rules::compiled::{CompiledExpr, OwnState};
use loci_rules::expr::Slot;
use loci_rules::{Bindings, Geography, State, Time};
use loci_worlds::FileStore;
use proptest::prelude::*;

fn world(priority: &str, activity: &str, interaction: &str) -> Blueprint {
    let text = format!(
        r#"
        world.format = 1
        goods.bread = {{}}
        area.green = {{}}
        thing.ann = {{ kind = "villager", in = "green" }}
        thing.bob = {{ kind = "villager", in = "green" }}
        goal.feed.priority = "{priority}"
        activity.dine = {{ serves = "feed", steps = ["do eat(actor)"]{activity} }}
        interaction.eat = {{ takes = "5m"{interaction} }}

        [kind.villager]
        performs = ["eat"]
        suffers = ["eat"]
        goals = ["feed"]
        props.x = {{ start = 0, per_hour = 7.3, min = -50, max = 100 }}
        props.y = {{ start = 0, per_hour = -1.1 }}
        "#
    );
    let store = FileStore::from_files([("world.toml".into(), text)]);
    loci_worlds::load(store, &[], &Default::default()).unwrap().blueprint
}

fn is_habit(activity: &str, interaction: &str) -> bool {
    world("1", activity, interaction).rules.has_habits
}

#[test]
fn a_habit_concerns_only_its_actor() {
    assert!(is_habit("", ", then = ['actor.x = 0', 'target.y += actor.bread']"));
    assert!(is_habit(", when = 'clock.hour > 6', suitability = 'actor.x'", ", when = 'actor.x > 5 or actor.y < 2'"));
    for activity in [", at = 'green'", ", repeat = true", ", when = 'bob.x > 1'", ", maintain = 'true'"] {
        assert!(!is_habit(activity, ""), "{activity}");
    }
    for interaction in [", then = ['bob.x = 0']", ", then = ['make 1 bread in actor']", ", fumble = 0.1"] {
        assert!(!is_habit("", interaction), "{interaction}");
    }
}

fn specialise(world: &Blueprint) -> CompiledExpr {
    let kind = world.rules.kind(world.atlas.kind_of(world.atlas.find("ann").unwrap()));
    CompiledExpr::of(&world.rules.goals[0].priority, kind, &[Slot::ACTOR]).unwrap()
}

#[test]
fn the_usual_curves_are_specialised() {
    for curve in ["actor.x", "actor.x * actor.x * 1.4", "2 * actor.x * actor.x + 1", "6 + actor.x * 0.5"] {
        assert!(matches!(specialise(&world(curve, "", "")), CompiledExpr::Quadratic(_)), "{curve}");
    }
}

proptest! {
    #[test]
    fn a_reckoning_has_the_value_of_its_expression(
        priority in "(T|\\(T [*+] T\\))( [*+*] (T|T|\\(T \\* T\\))){0,3}",
        terms in prop::collection::vec(prop::sample::select(&["actor.x", "actor.x", "actor.x", "actor.y", "0.7", "1", "0", "3.3"][..]), 8),
        start in -60.0..110.0,
        now in 0..100_000_000_i64,
    ) {
        let priority = terms.iter().fold(priority, |text, term| text.replacen('T', term, 1));
        let world = world(&priority, "", "");
        let (rules, actor) = (&world.rules, world.atlas.find("ann").unwrap());
        let kind = world.atlas.kind_of(actor);
        let mut body = State::new(kind, rules.kind(kind).cells, world.atlas.first_place(actor));
        rules.kind(kind).props.iter().for_each(|prop| body.write(prop, start, Time(1000)));
        let own = OwnState { rules, geography: &world.atlas, actor, body: &body, now: Time(now) };
        let interpreted = rules.goals[0].priority.value(&own, &Bindings::new(actor, actor));
        prop_assert_eq!(specialise(&world).value(&own).to_bits(), interpreted.to_bits(), "{}", priority);
    }
}
