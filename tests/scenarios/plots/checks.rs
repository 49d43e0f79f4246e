//! What `loci check` says of plots.

use genius_loci::Source;

use super::{PARISHES, tale};
use crate::story::{load, mistakes};

fn warnings_of(plot: &str) -> Vec<String> {
    let world = load(tale(plot));
    let messages = world.warnings().iter().map(|warning| warning.message().to_owned());
    messages.filter(|message| message.contains("never fire") || message.contains("loop")).collect()
}

#[test]
fn transitions_that_can_never_fire_are_found() {
    for (plot, cause) in [
        (r#"transition.it = { from = "frist" }"#, "nothing gives `frist` a token"),
        (r#"transition.it = { from = ["first", "first"] }"#, "its places never hold those tokens at one time"),
        (r#"transition.it = { from = "first", when = false }"#, "its `when` never holds"),
        (r#"transition.it = { from = "failed" }"#, "no token can reach `failed`"),
        (
            r#"transition.left = { from = "first", to = "here", on = "heads" }
            transition.right = { from = "first", to = "there", on = "tails" }
            transition.it = { from = ["here", "there"] }"#,
            "its places never hold those tokens at one time",
        ),
        (
            r#"transition.now = { from = "first" }
            transition.it = { from = "first", after = "1h" }"#,
            "`now` always takes its token first",
        ),
        (
            r#"part.hero = "folk"
            transition.it = { from = "first", when = "hero.age > 1" }"#,
            "no transition casts or binds `hero`",
        ),
        (
            r#"part.body = "corpse"
            transition.it = { from = "first", cast = "body" }"#,
            "there is no `corpse` to play `body`",
        ),
        (
            r#"part.rung = "bell"
            transition.it = { from = "first", on = "peal", bind = { rung = "bel" } }"#,
            "no `emit peal` has a thing called `bel`",
        ),
    ] {
        assert_eq!(warnings_of(plot), [format!("`it` can never fire: {cause}")]);
    }
}

#[test]
fn a_net_that_gathers_tokens_without_end_is_seen_through() {
    let plot = r#"transition.grow = { from = "first", to = ["first", "heap"], after = "1h" }
        transition.reap = { from = ["heap", "heap", "heap"], to = "sheaf", else = "straw", then = ["use 1 coins from ada"] }
        transition.thresh = { from = ["sheaf", "straw"] }
        transition.mend = { from = "failed" }"#;
    assert_eq!(warnings_of(plot), [""; 0]);
}

#[test]
fn a_loop_that_waits_for_nothing_is_found() {
    let plot = r#"transition.back = { from = "there", to = "first" }
        transition.forth = { from = "first", to = "there" }"#;
    assert_eq!(warnings_of(plot), ["`back` is in a loop that waits for nothing"]);
}

#[test]
fn an_event_is_left_to_the_game_unless_it_looks_misspelt() {
    let warned = |event: &str| {
        let world = load(tale(&format!("transition.it = {{ from = \"first\", on = \"{event}\" }}")));
        world.warnings().iter().any(|warning| warning.suggestion() == Some("did you mean `peal`?"))
    };
    assert_eq!(["peal", "pael", "quest"].map(warned), [false, true, false]);
}

#[test]
fn mistakes_are_named_with_their_place() {
    for (line, message) in [
        (r#"transition.it = { to = "last" }"#, "`from` is missing here"),
        (r#"transition.it = { from = [] }"#, "a transition must take a token"),
        (r#"transition.it = { from = "first", cast = "heor" }"#, "unknown part `heor`"),
        (r#"transition.it = { from = "first", at = "chapel" }"#, "`at` needs a `cast` to gather"),
        (r#"transition.it = { from = "first", lasts = "1h" }"#, "`lasts` needs an `at`"),
        (r#"transition.it = { from = "first", bind = { hero = "actor" } }"#, "`bind` needs an `on`"),
        (r#"transition.it = { from = "first", on = "peal", in = "ada" }"#, "the name of an area"),
        (r#"transition.it = { from = "first", when = "hero.agee > 1" }"#, "no prop or good `agee`"),
        (r#"transition.it = { from = "first", when = "sees(ada)" }"#, "a plot has none"),
        (r#"transition.it = { from = "first", when = "exists(folk)" }"#, "must say where to count"),
        (r#"transition.it = { from = "first", pin = "hero.age" }"#, "must be an area or a thing"),
        (r#"transition.it = { from = "first", join = { hero = "singer" } }"#, "a role needs a site"),
        (r#"transition.it = { from = "first", join = { hero = "singer at east" } }"#, "this site does not have that"),
        (r#"part.bell = { who = "small_bell", essential = true }"#, "needs the prop `essential`"),
        (r#"part.twins = { who = "ada", count = 2 }"#, "`count` needs a `who` that starts with a kind"),
        (r#"part.crowd = { who = "folk", count = [3, 2] }"#, "at least 3"),
        (r#"each = "flok""#, "unknown kind `flok`"),
        (r#"each = "ada""#, "`each` must start with a kind"),
        (r#"each = "folk where hero.age > 1""#, "read before any part or value is filled"),
        (r#"value.hero = 1"#, "`hero` is a part already"),
        (r#"value.worth = [1]"#, "a number, a text, `true` or `false`"),
        (r#"transition.it = { opens = 3 }"#, "`opens` needs an `on`, or an `after`"),
        (r#"transition.it = { opens = 0, on = "peal" }"#, "at least 1"),
        (r#"transition.it = { opens = 3, on = "peal", from = "first" }"#, "takes no token"),
        (r#"part.both = { who = "folk", shared = true, essential = true }"#, "cannot be essential"),
    ] {
        let found = mistakes(tale(&format!("part.hero = \"folk\"\n{line}")).load());
        assert!(found.len() == 1 && found[0].message().contains(message), "{line}: {found:?}");
        assert_eq!(found[0].line(), Some(PARISHES.lines().count() + 5), "{line}");
    }
}

#[test]
fn mistakes_with_sites_and_values_come_with_a_way_out() {
    for (plot, message, help) in [
        ("each = \"bell\"\ntransition.it = { from = \"first\", when = \"sight.rung > 1\" }", "unknown name", "`site`"),
        (
            "each = \"bell\"\ntransition.it = { from = \"first\", on = \"peal\", in = \"site\" }",
            "no site of this plot is an area",
            "bind",
        ),
        (
            "value.worth = 0\ntransition.it = { from = \"first\", on = \"x\", bind.wroth = \"n\" }",
            "unknown part or value",
            "`worth`",
        ),
        ("value.worth = 0\ntransition.it = { from = \"first\", when = \"wroth > 1\" }", "unknown name", "`worth`"),
        (
            "part.one = { who = \"folk\", shared = true }\ntransition.it = { from = \"first\", cast = \"one\", at = \"east\" }",
            "cannot be called to a scene",
            "who = \"one\"",
        ),
    ] {
        let found = mistakes(tale(plot).load());
        assert!(found.len() == 1 && found[0].message().contains(message), "{plot}: {found:?}");
        assert!(found[0].suggestion().unwrap().contains(help), "{plot}: {found:?}");
    }
}

#[test]
fn a_plot_with_nowhere_to_run_and_a_value_that_no_event_has_are_found() {
    let warnings = |plot| Vec::from_iter(load(tale(plot)).warnings().iter().map(|it| it.message().to_owned()));
    assert!(warnings("each = \"corpse\"").contains(&"there is no `corpse` for `tale` to run at".into()));
    let plot = "value.n = 0\ntransition.it = { on = \"peal\", opens = 1, bind.n = \"bell\" }";
    assert_eq!(warnings_of(plot), ["`it` can never fire: no `emit peal` has a number called `bell`"]);
}

#[test]
fn a_scene_asks_for_the_pack() {
    let plot = "[plot.tale]\nstart = \"a\"\npart.hero = \"ada\"\ntransition.go = { from = \"a\", cast = \"hero\", at = \"east\" }";
    let found = mistakes(Source::text(&format!("{}{plot}", PARISHES.replace(", \"plots\"", ""))).load());
    assert!(found[0].suggestion().unwrap().contains("add \"plots\" to `world.use`"), "{found:?}");
}
