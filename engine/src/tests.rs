//! Whether a shard is lazy, a turn goes by habit or a list is copied cannot be told from outside. So these tests look
//! from within.

use std::sync::Arc;

use loci_lod::Blueprint;
use loci_rules::{Duration, GoodId, Location, SettlementId, Time};
use loci_save::{Content, Snapshot};
use loci_worlds::FileStore;

use crate::events::Interest;
use crate::executor::keep_habit;
use crate::query::totals;
use crate::save::{Writer, restore};
use crate::{Barrier, Command, Engine};

const VILLAGES: usize = 6;

type Deed<'a> = &'a dyn Fn(&mut Engine);

fn valley() -> Arc<Blueprint> {
    let settings = [format!("area.village.count={VILLAGES}"), "membrane.dormancy=true".into()];
    Arc::new(
        loci_worlds::load(FileStore::built_in("valley").unwrap(), &settings, &Default::default()).unwrap().blueprint,
    )
}

fn listening(mut engine: Engine) -> Engine {
    engine.listen(vec![Interest { topics: u64::MAX, about: None, settlement: None, named: None }]);
    engine
}

fn lazy_count(engine: &Engine) -> usize {
    (0..engine.realm.shards.len()).filter(|&index| engine.realm.shards.is_lazy(SettlementId::at(index))).count()
}

fn hours(count: i64) -> Time {
    Time(count * Duration::HOUR.0)
}

fn resumed(engine: &Engine) -> Engine {
    let content = Content::default();
    let bytes = Writer::of(engine).snapshot(&content, None);
    listening(restore(&Snapshot::read(&bytes).unwrap(), engine.realm.world.clone(), &content, None).unwrap().0)
}

#[track_caller]
fn assert_alike(one: &mut Engine, other: &mut Engine) {
    let content = Content::default();
    let sums = |engine: &Engine| {
        (
            engine.realm.ledger(),
            engine.realm.held(),
            totals::actor_count(&engine.realm),
            totals::dormant_count(&engine.realm),
        )
    };
    assert_eq!(
        (one.take_events(true), sums(one), Writer::of(one).hash(None)),
        (other.take_events(true), sums(other), Writer::of(other).hash(None))
    );
    assert!(Writer::of(one).snapshot(&content, None) == Writer::of(other).snapshot(&content, None));
    // This reads every shard in full.
    assert!(
        Writer::of(one).unabridged().snapshot(&content, None)
            == Writer::of(other).unabridged().snapshot(&content, None)
    );
}

#[test]
fn a_lazy_shard_has_the_history_of_a_full_one() {
    let world = valley();
    let thing = |name| world.atlas.find(name).unwrap();
    let (mut lazy, mut full) = (listening(Engine::new(world.clone(), 3)), listening(Engine::new(world.clone(), 3)));
    (0..full.realm.shards.len()).for_each(|index| _ = &mut full.realm.shards[index]);
    assert_eq!([lazy_count(&lazy), lazy_count(&full)], [VILLAGES, 0]);
    let pub_ = thing("village-1/pub");
    let bar = Location { settlement: pub_.home(), spot: world.atlas.native(pub_).spot };
    let gate = Barrier::new(thing("village-1/street"), thing("village-1/farm"));
    // At 25 and 27 hours there are shipments on the road, out and back.
    let story: [(i64, Deed); 8] = [
        (0, &|_| {}),
        (1, &|_| {}),
        (25, &|engine| {
            assert!(engine.submit(Command::Effect("use 99999 coal from village-4/shop/counter".into())).is_err())
        }),
        (27, &|_| {}),
        (24 * 40 + 1, &|engine| _ = engine.submit(Command::Barrier(gate, true)).unwrap()),
        (24 * 40 + 2, &|engine| _ = engine.submit(Command::Observe(pub_, bar, 0)).unwrap()),
        (24 * 40 + 14, &|engine| _ = engine.submit(Command::Effect("remove village-1/house-1/can".into())).unwrap()),
        (24 * 41 + 3, &|engine| engine.land_all()),
    ];
    for (hour, command) in story {
        for engine in [&mut lazy, &mut full] {
            engine.scheduler(None).advance(hours(hour));
        }
        assert!(lazy_count(&lazy) > 0, "at hour {hour}");
        [&mut lazy, &mut full].into_iter().for_each(command);
        assert_alike(&mut lazy, &mut full);
        lazy = resumed(&lazy);
    }
}

#[test]
fn reading_leaves_shards_lazy_and_resuming_makes_them_so_again() {
    let mut engine = listening(Engine::new(valley(), 1));
    engine.scheduler(None).advance(hours(49));
    assert!(
        engine.realm.all_things().all(|thing| engine.realm.state(thing).is_some()) && engine.realm.ledger_balances()
    );
    Writer::of(&engine).hash(None);
    assert_eq!(lazy_count(&engine), VILLAGES);
    (0..engine.realm.shards.len()).for_each(|index| _ = &mut engine.realm.shards[index]);
    assert_eq!(lazy_count(&resumed(&engine)), VILLAGES);
}

#[test]
fn what_folds_at_the_start_is_folded_in_a_lazy_shard_too() {
    let text = "world.use = ['standard']
        goods.nuts = {}
        kind = { crate.folds = true, jar.holds.nuts = 12, idler = { is = 'person', folds = true, goals = ['idle'] } }
        area.square = {}
        thing.crate = { kind = 'crate', in = 'square', count = 2, goods.nuts = 5 }
        thing.jar = { kind = 'jar', in = 'square' }
        thing.crowd = { kind = 'idler', in = 'square', count = 3, names = ['olga'] }";
    let load = |text: String| {
        let store = FileStore::from_files([("world.toml".into(), text)]);
        Arc::new(loci_worlds::load(store, &[], &Default::default()).unwrap().blueprint)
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
    let (mut lazy, mut full) = (listening(Engine::new(world.clone(), 1)), listening(Engine::new(world.clone(), 1)));
    _ = &mut full.realm.shards[0];
    for (hour, actors, nuts) in [(0, 3, 10), (1, 1, 10), (72, 1, 40)] {
        [&mut lazy, &mut full].into_iter().for_each(|engine| engine.scheduler(None).advance(hours(hour)));
        assert_alike(&mut lazy, &mut full);
        assert_eq!((lazy_count(&lazy), totals::actor_count(&lazy.realm), lazy.realm.held()), (1, actors, vec![nuts]));
    }
    assert_eq!(lazy.realm.state(world.atlas.find("jar").unwrap()).unwrap().stock(GoodId(0)), 12);
}

#[test]
fn turns_from_one_habit_to_the_next_take_the_short_cut() {
    let settings = ["area.village.count=1".into()];
    let world =
        loci_worlds::load(FileStore::built_in("needs").unwrap(), &settings, &Default::default()).unwrap().blueprint;
    let mut engine = Engine::new(Arc::new(world), 1);
    engine.scheduler(None).advance(hours(1));
    let kept = engine.realm.with_shard(SettlementId(0), |shard, cx, work| {
        let turn = |_| {
            let (now, position) = shard.agenda.take(&mut shard.actors, Time::NEVER).unwrap();
            keep_habit(shard.open(cx.at(now), &mut work.buffer), position)
        };
        (0..1000).filter_map(turn).count()
    });
    assert_eq!(kept, 1000);
}

#[test]
fn a_new_text_is_added_in_place_and_only_once() {
    let mut engine = Engine::new(valley(), 1);
    let texts = Arc::as_ptr(&engine.realm.texts);
    for nth in [1, 2, 1, 3] {
        engine.submit(Command::Effect(format!("emit status_{nth}"))).unwrap();
        assert_eq!(Arc::as_ptr(&engine.realm.texts), texts);
    }
    assert_eq!(engine.realm.texts.iter().collect::<Vec<_>>(), ["status_1", "status_2", "status_3"]);
}
