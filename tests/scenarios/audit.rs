//! `loci audit`: what it finds in honest and dishonest worlds, and how it says so.

use genius_loci::{Audit, AuditPlan, Measure, Mode, Script, Source};
use serde_json::{Value, json};

use crate::bakes::{BRICKWORKS, baked};
use crate::command::Desk;
use crate::story::{assert_near, load, scene, span, valley};

/// The day labourer is an extra, so where nobody looks half of the pots are never thrown.
const HALL: &str = r#"
goods.pots = {}
interaction.throw = { takes = "9m-11m", then = ["make 1 pots in target"] }
kind.wheel.suffers = ["throw"]
kind.potter = { performs = ["throw"], folds = true }
goal = { work = {}, help_out = {} }
activity.potter_about = { serves = "work", steps = ["do throw(old_wheel)"] }
activity.toil = { serves = "help_out", steps = ["do throw(new_wheel)"] }
area.hall.map = "pw..v"
thing.pia = { kind = "potter", in = "hall", at = "p", goals = ["work"] }
thing.labourer = { kind = "potter", in = "hall", count = 1, goals = ["help_out"] }
thing.old_wheel = { kind = "wheel", in = "hall", at = "w" }
thing.new_wheel = { kind = "wheel", in = "hall", at = "v" }
"#;

/// Watched, an extra brings the warden her key and beats the boy to the purse. Unwatched, there are no extras.
const GATEHOUSE: &str = r#"
goods = { key = {}, coin = {} }
interaction.bring = { takes = "1m", then = ["make 1 key in target", "emit delivered"] }
interaction.snatch = { takes = "1s", then = ["move 5 coin from target to actor"] }
kind.runner = { performs = ["bring", "snatch"], goals = ["deliver"], folds = true }
kind.warden = { suffers = ["bring"], goals = ["have_a_key"] }
kind.boy = { performs = ["snatch"], goals = ["scavenge"] }
kind.purse.suffers = ["snatch"]
goal.deliver.when = "wanda.key == 0"
goal.have_a_key.want = "actor.key > 0"
goal.scavenge = { during = "12:00-13:00", want = "purse.coin == 0" }
activity.errand = { serves = "deliver", steps = ["do snatch(purse)", "do bring(wanda)"] }
area.yard = {}
thing.runner = { kind = "runner", in = "yard", count = 1 }
thing.wanda = { kind = "warden", in = "yard" }
thing.tom = { kind = "boy", in = "yard" }
thing.purse = { kind = "purse", in = "yard", goods.coin = 5 }
"#;

/// Each finding of one mode that is past the tolerance, with its two means.
fn past(audit: &Audit, mode: Mode) -> Vec<(Measure, &str, [f64; 2])> {
    let past = audit.findings.iter().filter(|found| found.mode == mode && audit.is_past(found));
    past.map(|found| (found.measure, &*found.name, [found.full, found.value])).collect()
}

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
    assert!(complaint.contains("default, "), "{complaint}");
    let findings = verdict["findings"].as_array().unwrap();
    let pots = findings.iter().find(|found| found["name"] == "pots" && found["mode"] == "default").unwrap();
    assert!(pots["at_fault"] == "toil" && (-0.55..-0.45).contains(&pots["stray"].as_f64().unwrap()), "{pots}");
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
    for measure in ["made", "count", "hours", "need_low", "need_high", "held", "done"] {
        assert!(findings.iter().any(|found| found["measure"] == measure), "no {measure}");
    }
    assert_eq!(desk.json(line), verdict);
}

#[test]
fn bad_flags_are_wrong_usage() {
    let desk = desk();
    for flag in [
        "seeds=0",
        "seeds=1",
        "seeds=7-7",
        "seeds=9-3",
        "seeds=2-1002",
        "seeds=1001",
        "seeds=x",
        "tolerance=-0.1",
        "tolerance=nan",
        "tolerance=inf",
        "for=0s",
        "for=7",
    ] {
        desk.refuses(&format!("audit hall.toml --{flag}"), 2, flag.split('=').next().unwrap());
    }
    desk.refuses("audit hall.toml --html works.toml", 2, "overwrite");
    desk.refuses("audit nowhere.toml", 1, "nowhere.toml");
    assert!(Audit::of(&load(valley(1)), span("1h"), 1, |_| {}).is_err());
}

#[test]
fn an_audit_that_compared_nothing_fails() {
    let desk = desk();
    desk.write("void.toml", "[area.void]");
    desk.write("hoard.toml", "goods.gold = {}\narea.cave.goods.gold = 500");
    for world in ["void.toml", "hoard.toml"] {
        let output = desk.call(&format!("audit {world} --html page.html --json"));
        let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &verdict["passed"]), (Some(1), &json!(false)), "{world}");
        assert!(String::from_utf8(output.stderr).unwrap().contains("compared nothing"));
        assert!(String::from_utf8(desk.read("page.html")).unwrap().contains("Nothing was compared"));
    }
}

#[test]
fn events_holdings_deeds_and_stalls_are_compared_in_the_default_mode_too() {
    let audit = Audit::of(&load(Source::text(GATEHOUSE)), span("3d"), 2, |_| {}).unwrap();
    let found = past(&audit, Mode::Default);
    for wanted in [
        (Measure::Emitted, "delivered", [1.0, 0.0]),
        (Measure::Held, "wanda.key", [1.0, 0.0]),
        (Measure::Held, "tom.coin", [0.0, 5.0]),
        (Measure::Held, "kind.boy.coin", [0.0, 5.0]),
        (Measure::Held, "kind.runner.coin", [5.0, 0.0]),
        (Measure::Done, "snatch", [0.0, 1.0]),
        (Measure::Stalled, "have_a_key", [0.0, 1.0]),
    ] {
        assert!(found.contains(&wanted), "no {wanted:?} in {found:?}");
    }
    assert!(!audit.findings.iter().any(|found| found.name.starts_with("runner-1")), "the nameless count by kind");
    assert_eq!((audit.passed(), past(&audit, Mode::Atomic)), (false, vec![]));
}

#[test]
fn the_numbers_that_events_carry_are_compared() {
    let selling = HALL
        .replace(r#""make 1 pots in target"] }"#, r#""make 1 pots in target", "emit sold(price = target.price)"] }"#)
        + "kind.wheel.props.price = 2\nkind.fine_wheel = { is = 'wheel', props.price = 6 }";
    let selling = selling.replace(r#"new_wheel = { kind = "wheel""#, r#"new_wheel = { kind = "fine_wheel""#);
    let audit = Audit::of(&load(Source::text(&selling)), span("3d"), 2, |_| {}).unwrap();
    let price = |mode| {
        audit.findings.iter().find(|it| (it.mode, it.measure, &*it.name) == (mode, Measure::Value, "sold.price"))
    };
    // Where nobody looks, the labourer at the fine wheel is folded away.
    let (folded, atomic) = (price(Mode::Default).unwrap(), price(Mode::Atomic).unwrap());
    assert!(
        (folded.full - 4.0).abs() < 0.05 && folded.value < 2.05 && folded.main && audit.is_past(folded),
        "{folded:?}"
    );
    assert_eq!(atomic.stray, 0.0);
}

#[test]
fn what_is_folded_or_carried_is_still_held() {
    let world = scene(
        r#"
        goods.coin = {}
        kind.sack.folds = true
        kind.porter = { is = "person", goals = ["fetch"] }
        goal.fetch.want = "actor.has(box)"
        area.yard = {}
        thing.sack = { kind = "sack", in = "yard", count = 3, goods.coin = 2 }
        thing.box = { kind = "item", in = "yard", goods.coin = 7 }
        thing.pat = { kind = "porter", in = "yard" }
        "#,
    );
    let audit = Audit::of(&load(world), span("1d"), 2, |_| {}).unwrap();
    let held = audit.findings.iter().filter(|found| (found.mode, found.measure) == (Mode::Default, Measure::Held));
    let held: Vec<_> = held.map(|found| (&*found.name, found.value)).collect();
    let kinds = [("kind.item.coin", 7.0), ("kind.porter.item", 1.0), ("kind.sack.coin", 6.0)];
    assert_eq!(held, [&kinds[..], &[("pat.coin", 7.0), ("pat.item", 1.0)]].concat());
    assert!(audit.passed());
}

#[test]
fn the_seeds_and_the_script_are_those_of_a_run() {
    let desk = desk();
    desk.write("salt.toml", "[goods.a_salt]");
    desk.write("script", "0s pin hall\n1h unpin hall\n5h load salt.toml\n6h do make 3 a_salt in pia\n9h do remove pia");
    let flags = "hall.toml --for 1d --script script --set kind.potter.folds=false";
    let verdict = desk.json(&format!("audit {flags} --seeds 11-13"));
    assert_eq!([&verdict["seeds"], &verdict["seed_list"]], [&json!(3), &json!("11-13")]);
    for good in ["pots", "a_salt"] {
        let made =
            |seed| desk.json(&format!("run {flags} --detail full --seed {seed}"))["goods"][good]["made"].as_f64();
        let found = verdict["findings"].as_array().unwrap().iter().find(|found| found["name"] == good).unwrap();
        assert_near(found["full"].as_f64().unwrap(), (11..=13).filter_map(made).sum::<f64>() / 3.0);
    }
    desk.write("script", "1h do remove pia\n2h do make 1 pots in pia");
    desk.refuses("audit hall.toml --for 3h --seeds 5-6 --script script", 1, "in full detail, on seed 5");
    desk.write("script", "1h do remove pio");
    desk.refuses("audit hall.toml --script script", 1, "`pia`");
}

#[test]
fn a_script_cannot_make_the_modes_alike() {
    let plan = AuditPlan::new(span("1d"), 1..=3).script(Script::parse("0s detail full").unwrap());
    assert!(!plan.run(&load(Source::text(HALL)), |_| {}).unwrap().passed());
}

#[test]
fn a_main_figure_that_chance_blurs_is_named_with_the_seeds_that_settle_it() {
    // The extra's share of the pots is all that differs. It is about 3%, and depends on the seed.
    let blurred = HALL
        .replace("kind.wheel.suffers", "interaction.rest.takes = '1h-10h'\nkind.wheel.suffers")
        .replace("[\"throw\"]", "[\"throw\", \"rest\"]")
        .replace("\"do throw(new_wheel)\"", "\"do rest(new_wheel)\", \"do throw(new_wheel)\"");
    let (desk, line) = (Desk::new(), "audit hall.toml --for 1d");
    desk.write("hall.toml", blurred);
    let pots =
        |verdict: Value| verdict["uncertain"].as_array().unwrap().iter().find(|it| it["name"] == "pots").cloned();
    let needed = pots(desk.json(&format!("{line} --seeds 2"))).expect("pots")["seeds_needed"].as_u64().unwrap();
    let report = desk.says(&format!("{line} --seeds 2 --html page.html"));
    let row = report.lines().skip_while(|line| !line.contains("seeds needed")).find(|line| line.contains("pots made"));
    assert!(row.is_some_and(|row| row.ends_with(&format!(" {needed}"))), "{report}");
    let page = String::from_utf8(desk.read("page.html")).unwrap();
    assert!(page.contains("Too uncertain to judge") && page.contains(&format!("<td>{needed}</td>")), "{page}");
    assert_eq!(pots(desk.json(&format!("{line} --seeds {needed}"))), None);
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
    assert_eq!(modes(&desk.json("audit works.toml --seeds 3")), ["atomic", "default", "flickered"]);
    let verdict = desk.json("audit works.toml --seeds 3 --set membrane.dormancy=true");
    assert_eq!(modes(&verdict), ["atomic", "default", "dormant", "flickered"]);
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
    let audit = Audit::of(&load(valley(1)), span("7d"), 3, |_| {}).unwrap();
    assert!(audit.passed(), "{:?}", audit.findings[0]);
    let main: Vec<_> = audit.findings.iter().filter(|finding| finding.main).collect();
    assert!(["bread", "coal", "sleep_at_home"].iter().all(|name| main.iter().any(|finding| finding.name == *name)));
    for finding in main {
        assert!(finding.certain_stray() <= if finding.measure == Measure::Made { 0.03 } else { 0.05 }, "{finding:?}");
    }
}

#[test]
fn an_audit_tells_of_its_progress_within_each_run() {
    let shares = std::sync::Mutex::new(Vec::new());
    Audit::of(&load(Source::text(GATEHOUSE)), span("1d"), 2, |share| shares.lock().unwrap().push(share)).unwrap();
    let mut shares = shares.into_inner().unwrap();
    shares.sort_by(f64::total_cmp);
    assert!(shares[0] < 0.01 && shares.windows(2).all(|pair| pair[1] - pair[0] < 0.01));
    assert_eq!(shares.last(), Some(&1.0));
}
