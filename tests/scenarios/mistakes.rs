//! A mistake in a world is shown with its file, its line, its text and what may have been meant.

use genius_loci::{Mistake, Script, Source};

use crate::story::{STABLE, Story, mistakes};

/// What the stable says, what is typed instead, the text to be pointed at, and what the suggestion must contain.
type Slip = (&'static str, &'static str, &'static str, Option<&'static str>);

const MISSPELLINGS: [Slip; 13] = [
    (r#"takes = "20s""#, r#"taks = "20s""#, "taks", Some("`takes`")),
    (r#"suffers = ["scoop"]"#, r#"suffers = ["scop"]"#, "scop", Some("`scoop`")),
    ("and pail.oats == 0", "and pail.oast == 0", "oast", Some("`oats`")),
    ("use 1 oats from pail", "use 1 oat from pail", "oat", Some("`oats`")),
    ("target.full = true", "target.ful = true", "ful", Some("`full`")),
    ("from target to pail", "from targt to pail", "targt", Some("`target`")),
    (r#"serves = "morning_feed""#, r#"serves = "morning_fed""#, "morning_fed", Some("`morning_feed`")),
    (r#"at = "stable""#, r#"at = "stabel""#, "stabel", Some("`stable`")),
    ("do feed(manger)", "do fed(manger)", "fed", Some("`feed`")),
    (r#"kind = "groom""#, r#"kind = "grom""#, "grom", Some("`groom`")),
    (r#"in = "stalls", at = "p""#, r#"in = "stall", at = "p""#, "stall", Some("`stalls`")),
    ("goods.oats = 20", "goods.oatz = 20", "oatz", Some("`oats`")),
    (r#"["standard"]"#, r#"["standrad"]"#, "standrad", Some("`standard`")),
];

const NONSENSE: [Slip; 9] = [
    (r#"at = "b""#, r#"at = "z""#, "z", Some("b g m p")),
    (r#"at = "g""#, "at = [0, 0]", "[0, 0]", Some("from 0")),
    (r#""5m""#, r#""5 parsecs""#, "5 parsecs", None),
    ("05:30-09:00", "05:30-29:00", "05:30-29:00", None),
    ("goods.oats = 20", "goods.oats = -20", "-20", None),
    ("holds.oats = 3", "holds.oats = true", "true", None),
    ("target.full = true", "target.full = 3", "3", None),
    (r#"when = "actor.has(pail)""#, r#"when = "pail.oats""#, "pail.oats", None),
    ("format = 1", "format = 99", "99", None),
];

fn with(slips: &[Slip]) -> String {
    slips.iter().fold(STABLE.into(), |text, (right, wrong, ..)| text.replacen(right, wrong, 1))
}

#[track_caller]
fn assert_points_at(mistake: &Mistake, (right, _, text, suggestion): Slip) {
    let line = STABLE[..STABLE.find(right).unwrap()].matches('\n').count() + 1;
    let found = (mistake.file(), mistake.line(), mistake.text().trim_matches('"'));
    assert_eq!(found, ("world.toml", Some(line), text), "{mistake}");
    assert!(mistake.to_string().starts_with(&format!("world.toml:{line}:")), "{mistake}");
    assert!(suggestion.is_none_or(|meant| mistake.suggestion().is_some_and(|it| it.contains(meant))), "{mistake}");
}

#[track_caller]
fn assert_each_is_one_mistake(slips: &[Slip], layout: fn(String) -> String) {
    for &slip in slips {
        let found = mistakes(Source::text(&layout(with(&[slip]))).load());
        assert_eq!(found.len(), 1, "{}: {found:#?}", slip.1);
        assert_points_at(&found[0], slip);
    }
}

#[test]
fn a_misspelt_name_is_met_with_the_nearest_one() {
    assert_each_is_one_mistake(&MISSPELLINGS, |text| text);
}

#[test]
fn a_wrong_value_is_pointed_at() {
    assert_each_is_one_mistake(&NONSENSE, |text| text);
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_do_not_shift_the_place() {
    assert_each_is_one_mistake(&MISSPELLINGS, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
}

#[test]
fn several_mistakes_are_reported_together_in_the_order_of_the_file() {
    let slips = [2, 0, 4, 6, 11].map(|nth| MISSPELLINGS[nth]);
    let found = mistakes(Source::text(&with(&slips)).load());
    assert_eq!(found.len(), slips.len(), "{found:#?}");
    found.iter().zip(slips).for_each(|(mistake, slip)| assert_points_at(mistake, slip));
}

#[test]
fn broken_toml_is_shown_at_its_line() {
    let found = mistakes(Source::text(&STABLE.replace("[goods.oats]", "[goods.oats")).load());
    assert_eq!((found[0].file(), found[0].line()), ("world.toml", Some(9)));
}

#[test]
fn circles_of_kinds_and_of_areas_are_mistakes() {
    for circle in ["kind.hen.is = 'egg'\nkind.egg.is = 'hen'", "area.up.in = 'down'\narea.down.in = 'up'"] {
        let found = mistakes(Source::text(&format!("world.format = 1\n{circle}")).load());
        assert!(found[0].message().contains("itself"), "{}", found[0]);
    }
}

#[test]
fn a_script_s_mistakes_are_found_before_it_is_played() {
    let lines = |found: Vec<Mistake>| found.iter().map(|mistake| mistake.line().unwrap()).collect::<Vec<_>>();
    assert_eq!(lines(mistakes(Script::parse("# watch\n1m obsrve stalls\nsoon leave stalls\n2m do"))), [2, 3, 4]);
    let script = Script::parse("9h observe stals\n1m leave stalls\n2h do remove gwne").unwrap();
    assert_eq!(lines(mistakes(script.check(&Story::of(Source::text(STABLE)).simulation))), [1, 3]);
}

#[test]
fn a_key_that_would_do_nothing_is_refused() {
    for (world, cause) in [
        ("kind.k.props.friend = { ref = 'any', pick = ['a'] }\narea.a = {}", "has no `between` or `pick`"),
        ("area.a.params.n = 3", "this area has none"),
    ] {
        assert!(mistakes(Source::text(world).load())[0].message().contains(cause), "{world}");
    }
}

const SHED: &str = r#"
interaction.rest.then = ["actor.fatigue = 0"]
interaction.warm = { when = "target.heat > 0" }
kind.worker = { performs = ["rest", "warm"], props = { fatigue = 1, colour = "red" } }
kind.hewer.is = "worker"
kind.stove = { suffers = ["warm"], props.heat = 1 }
kind.brazier.suffers = ["warm"]
area.shed.props.damp = true
"#;

#[test]
fn a_setting_that_adds_a_prop_which_nothing_reads_is_refused() {
    for (setting, nearest) in [
        ("kind.hewer.props.fatige=5", "`fatigue`"),
        ("kind.worker.props.color='blue'", "`colour`"),
        ("kind.hewer.props={fatige=5}", "`fatigue`"),
        ("kind.hewer={is='worker',props.fatige=5}", "`fatigue`"),
        ("area.shed.props.dump=false", "`damp`"),
        // Rules read it, but never of a stove.
        ("kind.stove.props.fatigue=5", "heat"),
    ] {
        let found = mistakes(Source::text(SHED).set(setting).load());
        assert!(found[0].message().contains("no rule would read it"), "{setting}: {}", found[0]);
        assert!(found[0].suggestion().unwrap().contains(nearest), "{setting}: {}", found[0]);
    }
}

#[test]
fn a_setting_may_change_any_prop_and_add_one_that_a_rule_names() {
    for settings in [
        &["kind.worker.props.colour='blue'", "kind.hewer.props.colour='green'", "area.shed.props.damp=false"][..],
        &["kind.brazier.props.heat=2"],
        &["kind.hewer.props.naps=0", "interaction.rest.then=['actor.naps += 1']"],
    ] {
        settings.iter().fold(Source::text(SHED), |source, setting| source.set(setting)).load().unwrap();
    }
}

#[test]
fn an_empty_file_of_a_world_is_a_mistake() {
    for text in ["", " \r\n", "\u{feff}", "# to do"] {
        assert!(mistakes(Source::text(text).load())[0].message().contains("is empty"), "{text:?}");
    }
    let beside = |name, text| Source::files([("world.toml", SHED), (name, text)]).load();
    assert_eq!(mistakes(beside("pub.toml", "\n"))[0].file(), "pub.toml");
    assert!(beside("pub.toml", "# [kind.bar]").is_ok() && beside("bake.toml", "").is_ok());
}

/// The first release saved it, in a world with an empty file and `--set kind.rock.props.typo=1`.
#[test]
fn a_snapshot_opens_though_its_world_would_now_be_refused() {
    let mut simulation = genius_loci::Simulation::from_bytes(include_bytes!("../kept/lenient.loci")).unwrap();
    simulation.change_world(&simulation.world().with_pack_text("salt", "[goods.salt]").unwrap()).unwrap();
}
