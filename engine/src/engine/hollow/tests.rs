//! Whether a shard is hollow cannot be told from outside, so these tests have to look from within.

use std::sync::Arc;

use loci_lod::Blueprint;
use loci_rules::{Duration, GoodId, Location, SettlementId, Time};
use loci_worlds::Shelf;

use crate::interest::Interest;
use crate::snapshot::{Content, Snapshot};
use crate::{Barrier, Engine};

const VILLAGES: usize = 6;

type Command<'a> = &'a dyn Fn(&mut Engine);

fn valley() -> Arc<Blueprint> {
    let settings = [format!("area.village.count={VILLAGES}"), "membrane.dormancy=true".into()];
    Arc::new(loci_worlds::load(Shelf::built_in("valley").unwrap(), &settings, &Default::default()).unwrap().blueprint)
}

fn listening(mut engine: Engine) -> Engine {
    engine.listen(vec![Interest { topics: u64::MAX, about: None, settlement: None, named: None }]);
    engine
}

fn hollow_count(engine: &Engine) -> usize {
    (0..engine.shards.len()).filter(|&index| engine.shards.is_hollow(SettlementId::at(index))).count()
}

fn hours(count: i64) -> Time {
    Time(count * Duration::HOUR.0)
}

fn resumed(engine: &Engine) -> Engine {
    let content = Content::default();
    let bytes = engine.save(&content, None);
    listening(Snapshot::read(&bytes).unwrap().restore(engine.world.clone(), &content, None).unwrap().0)
}

#[track_caller]
fn assert_alike(one: &mut Engine, other: &mut Engine) {
    let content = Content::default();
    let totals = |engine: &Engine| (engine.ledger(), engine.held(), engine.actor_count(), engine.dormant_count());
    assert_eq!(
        (one.take_events(), totals(one), one.hash(None)),
        (other.take_events(), totals(other), other.hash(None))
    );
    assert!(one.save(&content, None) == other.save(&content, None));
    // This reads every shard in full.
    assert!(one.save_unabridged(&content, None) == other.save_unabridged(&content, None));
}

#[test]
fn a_hollow_shard_has_the_history_of_a_full_one() {
    let world = valley();
    let thing = |name| world.atlas.find(name).unwrap();
    let (mut hollow, mut full) = (listening(Engine::new(world.clone(), 3)), listening(Engine::new(world.clone(), 3)));
    (0..full.shards.len()).for_each(|index| _ = &mut full.shards[index]);
    assert_eq!([hollow_count(&hollow), hollow_count(&full)], [VILLAGES, 0]);
    let pub_ = thing("village-1/pub");
    let bar = Location { settlement: pub_.home(), spot: world.atlas.native(pub_).spot };
    let gate = Barrier::new(thing("village-1/street"), thing("village-1/farm"));
    // At 25 and 27 hours there are shipments on the road, out and back.
    let story: [(i64, Command); 8] = [
        (0, &|_| {}),
        (1, &|_| {}),
        (25, &|engine| assert!(engine.apply("use 99999 coal from village-4/shop/counter").is_err())),
        (27, &|_| {}),
        (24 * 40 + 1, &|engine| engine.set_barrier(gate, true).unwrap()),
        (24 * 40 + 2, &|engine| engine.observe(pub_, bar, 0)),
        (24 * 40 + 14, &|engine| engine.apply("remove village-1/house-1/can").unwrap()),
        (24 * 41 + 3, &|engine| engine.catch_up()),
    ];
    for (hour, command) in story {
        for engine in [&mut hollow, &mut full] {
            engine.advance(hours(hour), None);
        }
        assert!(hollow_count(&hollow) > 0, "at hour {hour}");
        [&mut hollow, &mut full].into_iter().for_each(command);
        assert_alike(&mut hollow, &mut full);
        hollow = resumed(&hollow);
    }
}

#[test]
fn reading_leaves_shards_hollow_and_resuming_makes_them_so_again() {
    let mut engine = listening(Engine::new(valley(), 1));
    engine.advance(hours(49), None);
    assert!(engine.all_things().all(|thing| engine.state(thing).is_some()) && engine.ledger_balances());
    engine.hash(None);
    assert_eq!(hollow_count(&engine), VILLAGES);
    (0..engine.shards.len()).for_each(|index| _ = &mut engine.shards[index]);
    assert_eq!(hollow_count(&resumed(&engine)), VILLAGES);
}

#[test]
fn what_folds_at_the_start_is_folded_in_a_hollow_shard_too() {
    let text = "world.use = ['standard']
        goods.nuts = {}
        kind = { crate.folds = true, jar.holds.nuts = 12, idler = { is = 'person', folds = true, goals = ['idle'] } }
        area.square = {}
        thing.crate = { kind = 'crate', in = 'square', count = 2, goods.nuts = 5 }
        thing.jar = { kind = 'jar', in = 'square' }
        thing.crowd = { kind = 'idler', in = 'square', count = 3, names = ['olga'] }";
    let load = |text: String| {
        let shelf = Shelf::from_files([("world.toml".into(), text)]);
        Arc::new(loci_worlds::load(shelf, &[], &Default::default()).unwrap().blueprint)
    };
    let world = load(format!(
        "{text}
        membrane.dormancy = true
        bake.world = '{:016x}'
        [bake.settlement.square]
        size = 7
        flow.gather = {{ runs = [2, 2, 2, 2, 2, 2, 2], makes.nuts = 5 }}
        store.nuts.holders = {{ crate-1 = 9, jar = 3 }}",
        load(text.into()).fingerprint
    ));
    let (mut hollow, mut full) = (listening(Engine::new(world.clone(), 1)), listening(Engine::new(world.clone(), 1)));
    _ = &mut full.shards[0];
    for (hour, actors, nuts) in [(0, 3, 10), (1, 1, 10), (72, 1, 40)] {
        [&mut hollow, &mut full].into_iter().for_each(|engine| engine.advance(hours(hour), None));
        assert_alike(&mut hollow, &mut full);
        assert_eq!((hollow_count(&hollow), hollow.actor_count(), hollow.held()), (1, actors, vec![nuts]));
    }
    assert_eq!(hollow.state(world.atlas.find("jar").unwrap()).unwrap().stock(GoodId(0)), 12);
}
