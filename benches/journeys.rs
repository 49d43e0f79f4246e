//! What spawning and travelling together cost. Compare the rows of one group within one run. Linux only, for the memory.

use std::fs;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use genius_loci::{Simulation, Source};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(86_400);

/// One decision a minute. Each two of them may make a thing and remove it.
fn forge(effects: [&str; 2]) -> Simulation {
    let [make, melt] = effects;
    start(&format!(
        r#"
kind.nail.is = "item"
kind.anvil = {{ suffers = ["make", "melt"], props = {{ work = {{ ref = "any" }}, is_hot = false }} }}
kind.smith = {{ is = "person", performs = ["make", "melt"], goals = ["make", "melt"] }}
interaction.make = {{ takes = "1m", then = ["target.is_hot = true", {make}] }}
interaction.melt = {{ takes = "1m", then = ["target.is_hot = false", {melt}] }}
goal.make = {{ when = "not anvil.is_hot", do = "make(anvil)" }}
goal.melt = {{ when = "anvil.is_hot", do = "melt(anvil)" }}
area.smithy = {{}}
thing.anvil = {{ kind = "anvil", in = "smithy" }}
thing.smith = {{ kind = "smith", in = "smithy" }}"#
    ))
}

const IDLY: [&str; 2] = [r#""target.work = actor""#, r#""target.work = none""#];
const WITH_NAILS: [&str; 2] = [r#""spawn nail in target as it", "target.work = it""#, r#""remove target.work""#];

/// Twelve journeys a day.
fn escort(guards: usize, road: &str) -> Simulation {
    start(&format!(
        r#"
kind.captain = {{ is = "person", specialists = ["escort"], goals = ["ply"] }}
kind.guard = {{ is = "person", goals = ["idle"] }}
specialist.escort = {{}}
role.outrider = {{ of = "escort", for = "guard", recruit = true, goals = ["keep_up"] }}
goal = {{ keep_up = {{}}, ply = {{}} }}
activity.stay_close = {{ serves = "keep_up", repeat = true, steps = ["follow actor.outrider_at for 1d"] }}
activity.to_and_fro = {{ serves = "ply", repeat = true, steps = ["go town", "go castle"] }}
area = {{ castle = {{}}, town = {{}} }}
path = [{{ {road} from = "castle", to = "town", takes = "2h" }}]
thing.captain = {{ kind = "captain", in = "castle" }}
thing.guard = {{ kind = "guard", in = "castle", count = {guards} }}"#
    ))
}

fn start(text: &str) -> Simulation {
    let mut simulation =
        Simulation::new(&Source::text(&format!("world.use = [\"standard\"]{text}")).load().unwrap(), 1);
    simulation.set_threads(1).unwrap();
    simulation.advance(DAY).unwrap();
    simulation
}

fn days<const N: usize>(criterion: &mut Criterion, name: &str, rows: [(&str, Simulation); N]) {
    let mut group = criterion.benchmark_group(name);
    for (name, mut simulation) in rows {
        group.bench_function(name, |bencher| bencher.iter(|| simulation.advance(DAY).unwrap()));
    }
}

fn spawning(criterion: &mut Criterion) {
    days(criterion, "1,440 decisions", [("alone", forge(IDLY)), ("with 720 spawns and removals", forge(WITH_NAILS))]);
}

fn travelling(criterion: &mut Criterion) {
    for (name, road) in [("a road", ""), ("a named road", "name = \"lane\",")] {
        days(criterion, name, [("one", escort(0, road)), ("a party of twenty", escort(19, road))]);
    }
}

fn a_million_spawns(_: &mut Criterion) {
    let mut simulation = forge(WITH_NAILS);
    for spawns in [1_000, 1_000_000] {
        simulation.advance(2 * spawns * MINUTE).unwrap();
        let (saved, status) = (simulation.to_bytes().len(), fs::read_to_string("/proc/self/status").unwrap());
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().trim();
        println!("after {spawns} more spawns: {resident} resident, and a snapshot of {saved} B");
    }
}

criterion_group!(benches, a_million_spawns, spawning, travelling);
criterion_main!(benches);
