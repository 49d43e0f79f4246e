//! `loci audit`: what it finds in honest and dishonest worlds, and how it says so.

use genius_loci::{Audit, Measure, Mode};
use serde_json::{Value, json};

use crate::bakes::{BRICKWORKS, baked};
use crate::command::Desk;
use crate::story::{load, span, valley};

/// Tile by tile the foreman is too far off to be seen. Atomically the whole hall is in view.
const HALL: &str = r#"
goods.pots = {}
interaction.throw = { takes = "9m-11m", then = ["make 1 pots in target"] }
kind.wheel.suffers = ["throw"]
kind.foreman = {}
kind.potter = { performs = ["throw"], goals = ["work"], sight = 3 }
goal.work = {}
activity.toil = { serves = "work", when = "sees(boss)", suitability = 2, steps = ["do throw(old_wheel)"] }
activity.dawdle = { serves = "work", steps = ["do throw(old_wheel)", "wait 10m"] }
area.hall.map = "pw..............................b"
thing.pia = { kind = "potter", in = "hall", at = "p" }
thing.old_wheel = { kind = "wheel", in = "hall", at = "w" }
thing.boss = { kind = "foreman", in = "hall", at = "b" }
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("hall.toml", HALL);
    desk.write("works.toml", BRICKWORKS);
    desk
}

fn modes(verdict: &Value) -> Vec<&str> {
    let mut modes: Vec<_> =
        verdict["findings"].as_array().unwrap().iter().map(|f| f["mode"].as_str().unwrap()).collect();
    modes.sort_unstable();
    modes.dedup();
    modes
}

#[test]
fn an_honest_world_passes() {
    let report = desk().says("audit works.toml");
    assert!(report.starts_with("Brickworks: 7d on 8 seeds") && report.contains("No interval of"), "{report}");
    assert!(["bricks", "make_a_batch"].iter().all(|name| report.contains(name)), "{report}");
}

#[test]
fn a_world_that_strays_fails_and_the_activity_at_fault_is_named() {
    let output = desk().call("audit hall.toml --for 2d --seeds 4 --json");
    let (verdict, complaint): (Value, _) =
        (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert_eq!((output.status.code(), &verdict["passed"]), (Some(1), &json!(false)));
    assert!(["`toil`", "`dawdle`"].iter().any(|name| complaint.contains(name)), "{complaint}");
    let findings = verdict["findings"].as_array().unwrap();
    let pots = findings.iter().find(|found| found["name"] == "pots" && found["mode"] == "atomic").unwrap();
    assert!(pots["at_fault"] == "toil" && (0.9..1.1).contains(&pots["stray"].as_f64().unwrap()), "{pots}");
    let certain = |found: &Value| {
        let [low, high] = [0, 1].map(|end| found["interval"][end].as_f64().unwrap());
        low.max(-high).max(0.0)
    };
    assert!(findings.iter().rev().map(certain).is_sorted());
}

#[test]
fn the_report_marks_what_is_past_the_tolerance() {
    let desk = desk();
    let report = String::from_utf8(desk.call("audit hall.toml --for 2d --seeds 4").stdout).unwrap();
    assert!(report.lines().any(|line| line.starts_with('!') && line.contains("pots made")), "{report}");
    assert!(report.contains("Past the tolerance of 5%"), "{report}");
    assert_eq!(desk.json("audit hall.toml --for 2d --seeds 4 --tolerance 1.5")["passed"], true);
}

#[test]
fn the_json_has_the_promised_fields_and_is_the_same_each_time() {
    let (desk, line) = (desk(), "audit works.toml --for 3d --seeds 3 --tolerance 0.1");
    let verdict = desk.json(line);
    let head = ["world", "for_ms", "seeds", "tolerance", "passed"].map(|key| verdict[key].clone());
    assert_eq!(head, [json!("Brickworks"), json!(259_200_000), json!(3), json!(0.1), json!(true)]);
    let findings = verdict["findings"].as_array().unwrap();
    for found in findings {
        let keys: Vec<_> = found.as_object().unwrap().keys().collect();
        assert_eq!(keys, ["at_fault", "full", "interval", "main", "measure", "mode", "name", "stray", "value"]);
        assert!(
            [&found["interval"][0], &found["stray"], &found["interval"][1]].map(|x| x.as_f64().unwrap()).is_sorted()
        );
    }
    for measure in ["made", "count", "hours", "need_low", "need_high"] {
        assert!(findings.iter().any(|found| found["measure"] == measure), "no {measure}");
    }
    assert_eq!(desk.json(line), verdict);
}

#[test]
fn bad_flags_are_wrong_usage() {
    let desk = desk();
    for flag in
        ["seeds=1", "seeds=1001", "seeds=x", "tolerance=-0.1", "tolerance=nan", "tolerance=inf", "for=0s", "for=7"]
    {
        desk.refuses(&format!("audit hall.toml --{flag}"), 2, flag.split('=').next().unwrap());
    }
    desk.refuses("audit hall.toml --html works.toml", 2, "overwrite");
    desk.refuses("audit nowhere.toml", 1, "nowhere.toml");
    assert!(Audit::of(&load(valley(1)), span("1h"), 1, |_| {}).is_err());
}

#[test]
fn a_moment_or_an_empty_world_has_nothing_to_fail() {
    let desk = desk();
    desk.write("void.toml", "[area.void]");
    for line in ["audit works.toml --for 1ms", "audit void.toml --html page.html"] {
        assert!(desk.says(line).contains("No interval of"), "{line}");
    }
}

#[test]
fn the_page_stands_alone_and_markup_in_a_name_stays_text() {
    let desk = desk();
    desk.write("hall.toml", format!("world.name = '<script>\"a\" & b</title>'\n{HALL}"));
    assert_eq!(desk.call("audit hall.toml --for 1d --seeds 3 --html page.html").status.code(), Some(1));
    let page = String::from_utf8(desk.read("page.html")).unwrap();
    assert!(page.contains("<h1>Audit of &lt;script&gt;&quot;a&quot; &amp; b&lt;/title&gt;</h1>"), "{page}");
    assert!(page.contains("<svg") && page.contains("pots made") && page.contains("<td>toil</td>"));
    for stray in ["<script", "<link", "src=", "href=", "url(", "@import", "NaN"] {
        assert!(!page.contains(stray), "{stray}");
    }
}

#[test]
fn the_dormant_mode_is_run_only_where_it_is_allowed() {
    let desk = desk();
    desk.says("bake works.toml");
    assert_eq!(modes(&desk.json("audit works.toml --seeds 3")), ["atomic", "flickered"]);
    let verdict = desk.json("audit works.toml --seeds 3 --set membrane.dormancy=true");
    assert_eq!(modes(&verdict), ["atomic", "dormant", "flickered"]);
}

#[test]
fn a_bake_that_lies_is_found_out() {
    let world = load(baked(BRICKWORKS).set("bake.settlement.works.flow.mould.makes.bricks=7"));
    let worst = Audit::of(&world, span("7d"), 4, |_| {}).unwrap().findings.remove(0);
    assert_eq!((worst.mode, &*worst.name, worst.at_fault.as_deref()), (Mode::Dormant, "bricks", Some("make_a_batch")));
    assert!(worst.certain_stray() > 0.3, "{worst:?}");
}

#[test]
fn a_village_s_week_is_within_the_targets() {
    let findings = Audit::of(&load(valley(1)), span("7d"), 3, |_| {}).unwrap().findings;
    let main: Vec<_> = findings.iter().filter(|finding| finding.main).collect();
    assert!(["bread", "coal", "sleep_at_home"].iter().all(|name| main.iter().any(|finding| finding.name == *name)));
    for finding in main {
        assert!(finding.certain_stray() <= if finding.measure == Measure::Made { 0.03 } else { 0.05 }, "{finding:?}");
    }
}
