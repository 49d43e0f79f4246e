//! Past a limit a world is refused with the cause, in little memory and time.

use std::process::Command;

use super::Desk;

/// A gigabyte of addresses, and seconds of processor time that a loaded machine does not use up.
const CAPS: &str = "ulimit -v 1048576; ulimit -t 20";

fn repeated(times: usize, line: impl Fn(usize) -> String) -> String {
    (0..times).map(|nth| line(nth) + "\n").collect()
}

#[track_caller]
fn assert_ends(desk: &Desk, line: &str, status: i32, mentions: &str) {
    let capped = format!("{CAPS}; exec \"$0\" {line}");
    let mut shell = Command::new("sh");
    let output = shell.args(["-c", &capped, env!("CARGO_BIN_EXE_loci")]).current_dir(&desk.0).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let start: String = said.chars().take(600).collect();
    assert_eq!(output.status.code(), Some(status), "`{mentions}`: {}, {start}", output.status);
    assert!(said.contains(mentions), "no `{mentions}` in: {start}");
}

#[track_caller]
fn assert_refused(world: &str, mentions: &str) {
    let desk = Desk::new();
    desk.write("world.toml", world);
    assert_ends(&desk, "check world.toml", 1, mentions);
}

#[test]
fn a_file_or_a_name_that_is_too_long() {
    assert_refused("area.a.prefab = '/dev/zero'", "the limit of 256 MiB");
    assert_refused(&format!("area.{}.count = 100000", "a".repeat(1_000_000)), "at most 255 bytes");
}

#[test]
fn nesting_that_is_too_deep() {
    for opening in ["[", "{ b = "] {
        assert_refused(&format!("a = {}", opening.repeat(100_000)), "recursion depth");
    }
    assert_refused(&format!("goal.g.when = '{}'", "(".repeat(100_000)), "at most 1000 words");
    assert_refused(&format!("goal.g.when = '{}true'", "not ".repeat(900)), "at most 48 deep");
    let chain = |table: &str, key: &str| repeated(20_000, |nth| format!("{table}.n{}.{key} = 'n{nth}'", nth + 1));
    assert_refused(&(chain("kind", "is") + "kind.n0 = {}"), "over 64 kinds");
    assert_refused(&(chain("area", "in") + "area.n0 = {}"), "over 256 deep");
    let boxes = repeated(20_000, |nth| format!("thing.n{} = {{ kind = 'box', in = 'n{nth}' }}", nth + 1));
    assert_refused(&(boxes + "kind.box = {}\narea.n0 = {}"), "over 32 deep");
    let doubling =
        repeated(60, |nth| format!("belief.b{} = {{ about = 'k', means = 'self.b{nth} or self.b{nth}' }}", nth + 1));
    assert_refused(&(doubling + "kind.k = {}\nbelief.b0 = { about = 'k', means = 'true' }"), "too much");
    for (before, after) in [("(".repeat(45), ")".repeat(45)), (String::new(), " + 1".repeat(490))] {
        let link = |nth| format!("belief.b{} = {{ about = 'k', means = '{before}self.b{nth}{after}' }}", nth + 1);
        assert_refused(&(repeated(63, link) + "kind.k = {}\nbelief.b0 = { about = 'k', means = '1' }"), "belief");
    }
}

#[test]
fn prefabs_that_nest_too_deep_or_multiply() {
    let cases =
        [(100, 1, 1, "over 16 deep"), (9, 1, 1000, "at most 200000000"), (12, 20, 1, "100000 uses of a prefab")];
    for (depth, tables, count, mentions) in cases {
        let desk = Desk::new();
        desk.write("world.toml", "area.a.prefab = '0.toml'");
        for level in 0..depth {
            let table = |nth| format!("area.a{nth} = {{ prefab = '{}.toml', count = {count} }}", level + 1);
            desk.write(&format!("{level}.toml"), format!("prefab = {{}}\n{}", repeated(tables, table)));
        }
        desk.write(&format!("{depth}.toml"), "prefab = {}");
        assert_ends(&desk, "check world.toml", 1, mentions);
    }
}

#[test]
fn counts_that_are_too_high() {
    assert_refused("area.a.count = 40000000", "at most 5000000");
    let heaps = repeated(50, |nth| format!("thing.t{nth} = {{ kind = 'k', in = 'a', count = 4000000 }}"));
    assert_refused(&(heaps + "kind.k = {}\narea.a = {}"), "at most 5000000");
    let dealt = "kind.k = {}\narea.a.count = 1000\nthing.t = { kind = 'k', in = 'a', per_place = 100000 }";
    assert_refused(dealt, "at most 5000000");
    assert_refused(&repeated(40_000, |nth| format!("kind.k{nth} = {{}}")), "at most 32000");
    assert_refused(&repeated(31_000, |nth| format!("kind.k{nth}.props.p{nth} = 1")), "times its props");
}

#[test]
fn maps_that_are_too_large() {
    let corner = format!("area.a.map = '''\n{}\n{}'''", ".".repeat(100_000), ".\n".repeat(100_000));
    assert_refused(&corner, "the limit is 2097152");
    let field = repeated(1000, |_| ".".repeat(1000));
    let lane = "area.w = {}\npath = [{ from = 'w', to = 'a', takes = '1s' }]";
    assert_refused(&format!("{lane}\narea.a = {{ count = 3000, map = '''\n{field}''' }}"), "67108864 tiles");
}

#[test]
fn a_run_that_is_too_long() {
    assert_refused("interaction.i.takes = '99999999999d'", "10,000 years");
    assert_ends(&Desk::new(), "run stable.toml --for 99999999999d", 2, "10,000 years");
}

#[test]
fn mistakes_without_end() {
    const TOO_MANY: &str = "too many mistakes";
    assert_refused(&repeated(100_000, |nth| format!("a{nth} = = ")), TOO_MANY);
    assert_refused(&repeated(50_000, |nth| format!("world.key{nth} = 1")), TOO_MANY);
    let strays = repeated(20_000, |nth| format!("area.a{nth} = {{}}\nthing.t{nth} = {{ kind = 'k', in = 'b{nth}' }}"));
    assert_refused(&(strays + "kind.k = {}"), TOO_MANY);
    let desk = Desk::new();
    desk.write("script.txt", "soon observe stalls\n".repeat(500_000));
    assert_ends(&desk, "run stable.toml --script script.txt", 1, TOO_MANY);
}

#[test]
fn a_long_cycle_of_goals_is_only_a_warning() {
    let link = |nth| {
        format!("goal.g{nth} = {{}}\nactivity.a{nth} = {{ serves = 'g{nth}', steps = 'goal g{}' }}", (nth + 1) % 5000)
    };
    let desk = Desk::new();
    desk.write("world.toml", repeated(5000, link));
    assert_ends(&desk, "check world.toml", 0, "warning");
}
