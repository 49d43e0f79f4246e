//! No output destroys anything, and a run that fails keeps what it has reached.

use genius_loci::{Simulation, World};

use super::Desk;
use crate::story::{STABLE, span};

const MAP: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
<layer name="Ground" width="2" height="1"><data encoding="csv">0,0</data></layer></map>"#;

/// Each is read by the world or its script, and has an ending that does not give it away.
const INPUTS: [&str; 7] =
    ["farm/main.world-text", "farm/pack.toml", "farm/hut.prefab", "farm/lane.map", "script", "salt.pack", "later.txt"];
const FARM: &str = "farm/main.world-text --for 1m --script script";

fn farm() -> Desk {
    let desk = Desk::new();
    let world =
        "world.use = ['pack.toml']\narea.hut.prefab = 'hut.prefab'\narea.lane.map = { file = 'lane.map', walls = [] }";
    let script = "1h load salt.pack\n2h patch later.txt";
    let texts =
        [world, "goods.hay = {}", "prefab = {}", MAP, script, "goods.salt = {}", "area = { hut = {}, lane = {} }"];
    INPUTS.iter().zip(texts).for_each(|(name, text)| desk.write(name, text));
    desk
}

#[track_caller]
fn assert_spared(desk: &Desk, file: &str) {
    let before = desk.files("");
    for (verb, flag) in [("run", "--save"), ("run", "--events"), ("audit", "--html")] {
        desk.refuses(&format!("{verb} {FARM} {flag} {file}"), 2, &format!("{flag} {file} would overwrite"));
    }
    assert!(desk.files("") == before, "{file}");
}

#[test]
fn no_output_overwrites_what_the_world_or_its_script_reads() {
    let desk = farm();
    for input in INPUTS {
        assert_spared(&desk, input);
        assert_spared(&desk, &format!("farm/../{input}"));
        std::fs::hard_link(desk.0.path().join(input), desk.0.path().join("hard")).unwrap();
        assert_spared(&desk, "hard");
        std::fs::remove_file(desk.0.path().join("hard")).unwrap();
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(input, desk.0.path().join("soft")).unwrap();
            assert_spared(&desk, "soft");
            std::fs::remove_file(desk.0.path().join("soft")).unwrap();
        }
    }
    desk.refuses("bake farm/main.world-text --out farm/lane.map", 2, "would overwrite");
}

#[test]
fn no_output_overwrites_a_tiled_file_that_nothing_reads() {
    let desk = farm();
    for (name, text) in [
        ("empty.TMX", ""),
        ("rocks.tsj", "{"),
        ("old.xml", "<?xml version=\"1.0\"?>\n<!-- rocks -->\n<tileset name=\"rocks\"/>"),
        ("cave.json", r#"{ "layers": [{ "type": "tilelayer" }], "type": "map" }"#),
        ("crate.json", r#"{ "object": {}, "type": "template" }"#),
    ] {
        desk.write(name, text);
        assert_spared(&desk, name);
        desk.refuses(&format!("bake stable.toml --out {name}"), 2, "a Tiled file");
    }
}

#[test]
fn outputs_replace_earlier_outputs_and_a_resume_spares_its_world_s_files() {
    let desk = farm();
    desk.write("notes.json", r#"{ "type": "notes" }"#);
    for _ in 0..2 {
        desk.says("run stable.toml --for 1h --save notes.json --events log");
        desk.says("audit stable.toml --for 1h --html page");
        desk.says(&format!("run {FARM} --save day.loci"));
        desk.says("resume day.loci --for 1m --save ./day.loci");
    }
    desk.refuses("resume day.loci --events ./day.loci", 2, "--events");
    desk.refuses("resume day.loci --save farm/hut.prefab", 2, "a world's file");
    desk.write("farm/hut.prefab", "prefab = {} # edited since");
    desk.refuses("resume day.loci --events farm/hut.prefab", 2, "a world's file");
    desk.refuses("resume day.loci --world later.txt --save later.txt", 2, "a world's file");
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let desk = farm();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("new", desk.0.path().join("ahead")).unwrap();
        desk.refuses("run stable.toml --save new --events ahead", 2, "the file of --save");
        desk.says("run stable.toml --for 1m --save /dev/null --events /dev/null");
    }
    desk.refuses("run stable.toml --save new --events farm/../new", 2, "the file of --save");
    assert!(!desk.has("new"));
}

#[test]
fn the_library_saves_over_no_world_s_file() {
    let desk = farm();
    let (path, before) = (|name: &str| desk.0.path().join(name), desk.files(""));
    let simulation = Simulation::new(&World::load(path(INPUTS[0])).unwrap(), 1);
    for input in &INPUTS[..4] {
        assert!(simulation.save(path(input)).unwrap_err().to_string().contains("a world's file"), "{input}");
    }
    assert!(desk.files("") == before);
}

#[test]
fn an_output_is_tried_before_anything_is_simulated() {
    let desk = Desk::new();
    desk.write("log", "an earlier log");
    // Its folder is there, and no system takes a name so long. To simulate first would take for ever.
    let name = "x".repeat(300);
    for line in ["run valley --events log --save", "run valley --events", "audit valley --html"] {
        desk.refuses(&format!("{line} {name} --for 3000000d"), 1, "cannot write xxx");
    }
    desk.refuses(&format!("bake not-even-loaded.toml --out {name}.toml"), 1, "cannot write xxx");
    assert_eq!(desk.read("log"), b"an earlier log");
}

#[test]
fn a_line_that_fails_late_leaves_a_snapshot_from_which_the_mended_script_goes_on() {
    let desk = Desk::new();
    let script = |oats| {
        format!("1h do make 1 oats in oat_bin\n2d do make 5 oats in oat_bin\n2d do use {oats} oats from oat_bin")
    };
    desk.write("script", script(999));
    desk.write("saves/a.loci", "an earlier one");
    for rescued in ["saves/a-failed.loci", "saves/a-failed-2.loci"] {
        let advice = format!("loci resume {rescued} --for 1d --script script --save saves/a.loci");
        desk.refuses("run stable.toml --for 3d --script script --save saves/a.loci", 1, &advice);
        assert_eq!(Simulation::load(desk.0.path().join(rescued)).unwrap().now(), span("2d"));
    }
    assert_eq!(desk.read("saves/a.loci"), b"an earlier one");
    desk.write("script", script(2));
    let resumed = desk.json("resume saves/a-failed.loci --for 1d --script script");
    assert_eq!(resumed["goods"]["oats"]["made"], 6);
    assert_eq!(resumed["hash"], desk.json("run stable.toml --for 3d --script script")["hash"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_or_a_save_that_breaks_leaves_a_snapshot() {
    let desk = Desk::new();
    let whole = desk.json("run stable.toml --for 2h")["hash"].clone();
    for (flags, rescued) in
        [("--events /dev/full --save a.loci", "a-failed.loci"), ("--save /dev/full", "full-failed.loci")]
    {
        desk.refuses(&format!("run stable.toml --for 2h {flags}"), 1, "cannot write /dev/full");
        assert_eq!(desk.json(&format!("resume {rescued} --for 0s"))["hash"], whole);
    }
    assert!(!desk.has("a.loci"));
}

#[test]
fn a_copy_with_other_line_ends_is_no_patch() {
    let desk = Desk::new();
    desk.write("windows/stable.toml", STABLE.replace('\n', "\r\n"));
    desk.says("run stable.toml --for 3m --save early.loci");
    let resumed = desk.json("resume early.loci --for 1m --world windows/stable.toml");
    assert_eq!((&resumed["hash"], resumed.get("migration")), (&desk.json("run stable.toml --for 4m")["hash"], None));
}
