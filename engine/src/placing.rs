//! The host's commands that put a thing somewhere: a new one, or one that is elsewhere.

use loci_genii::beliefs::census;
use loci_rules::attempt::check_changes;
use loci_rules::facts::NESTING_MAX;
use loci_rules::state::Changed;
use loci_rules::{Change, Fact, Facts, Key, KindId, Location, Place, State, ThingId, Time};

use crate::Engine;
use crate::events::EventKind;
use crate::executor::Workspace;
use crate::shard::{Run, Shard};
use crate::things::Thing;

impl Engine {
    /// The new thing belongs to the settlement that it appears in.
    pub fn spawn(&mut self, kind: KindId, place: Place) -> Result<ThingId, String> {
        let (home, now) = (self.location_of(place)?.settlement, self.now);
        // Waking may take the holder away.
        if matches!(place, Place::In(_)) && self.is_dormant(home) {
            return self.awake(&[home], |engine| engine.spawn(kind, place));
        }
        let holder_of = |place| if let Place::In(holder) = place { Some(holder) } else { None };
        if std::iter::successors(holder_of(place), |&inner| holder_of(self.place(inner))).count() > NESTING_MAX {
            return Err(format!("things nest at most {NESTING_MAX} deep"));
        }
        let serial = self.shards[home.index()].present.things.spawned(&self.world);
        let id = self.world.atlas.spawned(home, serial).ok_or("this settlement has had all the things that it can")?;
        self.with_shard(home, |shard, run, work| shard.spawn(run, now, id, (kind, place), work));
        self.proclaim_changes(&[Fact::new(id, Key::Place)]);
        Ok(id)
    }

    /// An actor's plan is dropped, and its activity goes on from there.
    pub fn teleport(&mut self, thing: ThingId, place: Place) -> Result<(), String> {
        self.keep_pace(thing);
        let (from, to) = (self.settlement_of(thing), self.location_of(place)?.settlement);
        let kind = self.world.rules.kind(self.kind_of(thing));
        // Nobody is in the middle of anything with a player, and no waking can take it or the ground away.
        if kind.player && !kind.folds && self.state(thing).is_some() && matches!(place, Place::At(_)) {
            self.wake(to);
            return self.put(thing, place);
        }
        let (folds, mut settlements) = (kind.folds, vec![from, to]);
        settlements.extend(folds.then_some(thing.home()));
        settlements.sort_unstable();
        settlements.dedup();
        self.awake(&settlements, |engine| {
            if folds {
                engine.keep(thing);
            }
            engine.catch_up_in(from);
            engine.put(thing, place)
        })
    }

    fn put(&mut self, thing: ThingId, place: Place) -> Result<(), String> {
        let at = self.location_of(place)?;
        let to = if let Place::In(holder) = place { holder } else { self.world.atlas.area_at(at) };
        check_changes(&*self, &[Change::Move { thing, to }])
            .map_err(|obstacle| obstacle.describe(&self.world.rules, &|thing| self.world.atlas.name(thing)))?;
        self.relocate(thing, to, Some(at));
        Ok(())
    }

    fn location_of(&mut self, place: Place) -> Result<Location, String> {
        let holder = match place {
            Place::At(at) => {
                self.finish_window_in(at.settlement);
                return Ok(at);
            }
            Place::In(holder) => holder,
            Place::Unknown | Place::Gone => return Err("that is no place".into()),
        };
        self.keep_pace(holder);
        let at = self.shards[self.settlement_of(holder).index()].present.things.location(holder);
        at.ok_or_else(|| format!("`{}` is on the road, folded or removed", self.world.atlas.name(holder)))
    }
}

impl Shard {
    fn spawn(
        &mut self,
        run @ Run { world, seed, .. }: Run,
        now: Time,
        id: ThingId,
        (kind, place): (KindId, Place),
        work: &mut Workspace,
    ) {
        self.wake(run, now, work);
        let rules = world.rules.kind(kind);
        let mut state = State::new(kind, rules.cells, place);
        rules.props.iter().for_each(|spec| state.write(spec, world.atlas.first_value(id, spec, seed), now));
        self.present.things.add_entry(world);
        self.present.things.insert_all(world, [(id, Thing::new(state, Changed::ALL))]);
        self.chronicle.emit(now, || EventKind::Spawned(id, kind));
        if let Some(persona) = rules.persona {
            self.animate(run, now, id, (kind, persona));
            self.specialists.review_actor(&world.rules, id, now);
        }
        self.specialists.review_site(&world.rules, id, Some(kind), now);
        work.aftermath.changed.push(Fact::new(id, Key::Place));
        work.aftermath.freed.push(census(self.id));
        self.spread(run, now, ThingId::NONE, work);
    }
}
