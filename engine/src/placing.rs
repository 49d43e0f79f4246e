//! The host's commands that put a thing somewhere: a new one, or one that is elsewhere.

use loci_genii::Mind;
use loci_genii::beliefs::census;
use loci_rules::attempt::check_changes;
use loci_rules::state::Changed;
use loci_rules::{Change, Fact, Facts, Key, KindId, Location, Place, State, ThingId, Time};

use crate::Engine;
use crate::actors::Actor;
use crate::events::EventKind;
use crate::executor::Workspace;
use crate::shard::{Run, Shard};
use crate::things::Thing;

impl Engine {
    /// The new thing belongs to the settlement that it appears in.
    pub fn spawn(&mut self, kind: KindId, place: Place) -> Result<ThingId, String> {
        let (home, now) = (self.location_of(place)?.settlement, self.now);
        let serial = self.shards[home.index()].present.things.spawned(&self.world);
        let id = self.world.atlas.spawned(home, serial).ok_or("this settlement has had all the things that it can")?;
        self.with_shard(home, |shard, run, work| shard.spawn(run, now, id, (kind, place), work));
        Ok(id)
    }

    /// An actor's plan is dropped, and its activity goes on from there.
    pub fn teleport(&mut self, thing: ThingId, place: Place) -> Result<(), String> {
        self.keep_pace(thing);
        let (at, now, is_folded) = (self.location_of(place)?, self.now, self.is_folded(thing));
        let to = if let Place::In(holder) = place { holder } else { self.world.atlas.area_at(at) };
        let checked = if is_folded { Ok(()) } else { check_changes(&*self, &[Change::Move { thing, to }]) };
        checked.map_err(|obstacle| obstacle.describe(&self.world.rules, &|thing| self.world.atlas.name(thing)))?;
        if self.world.rules.kind(self.kind_of(thing)).folds {
            self.with_shard(thing.home(), |shard, run, work| shard.keep(run, now, thing, work));
        }
        for settlement in [self.settlement_of(thing), at.settlement] {
            self.with_shard(settlement, |shard, run, work| shard.wake(run, now, work));
        }
        // Others may be in the middle of something with it. Nobody is with a player.
        if !self.world.rules.kind(self.kind_of(thing)).player {
            self.with_shard(self.settlement_of(thing), |shard, run, work| shard.catch_up(run, now, work));
        }
        // What has landed meanwhile may have taken either of them away.
        if check_changes(&*self, &[Change::Move { thing, to }]).is_ok() {
            self.relocate(thing, to, Some(at));
        }
        Ok(())
    }

    fn location_of(&mut self, place: Place) -> Result<Location, String> {
        let holder = match place {
            Place::At(at) => return Ok(self.with_shard(at.settlement, |_, _, _| at)),
            Place::In(holder) => holder,
            Place::Unknown | Place::Gone => return Err("that is no place".into()),
        };
        self.keep_pace(holder);
        let at = self.shards[self.settlement_of(holder).index()].present.things.location(holder);
        at.ok_or_else(|| format!("{} is on the road, folded or removed", self.world.atlas.name(holder)))
    }
}

impl Shard {
    fn spawn(
        &mut self,
        run @ Run { world, seed }: Run,
        now: Time,
        id: ThingId,
        (kind, place): (KindId, Place),
        work: &mut Workspace,
    ) {
        self.wake(run, now, work);
        let place = match place {
            // Waking may have taken the holder away.
            Place::In(holder) if self.present.things.state(holder).is_none() => {
                world.atlas.first_place(ThingId::new(self.id, 0))
            }
            place => place,
        };
        let rules = world.rules.kind(kind);
        let mut state = State::new(kind, rules.cells, place);
        rules.props.iter().for_each(|spec| state.write(spec, world.atlas.first_value(id, spec, seed), now));
        self.present.things.add_entry(world);
        self.present.things.insert_all(world, [(id, Thing::new(state, Changed::ALL))]);
        self.chronicle.emit(now, || EventKind::Spawned(id, kind));
        self.present.actors.iter_mut().for_each(|actor| actor.mind.coarsen());
        if let Some(persona) = rules.persona {
            self.agenda
                .nudge(self.present.actors.insert(Actor::new(id, Mind::new(world, id, kind, persona, seed))), now);
            self.specialists.review_actor(&world.rules, id, now);
        }
        self.specialists.review_site(&world.rules, id, Some(kind), now);
        work.aftermath.changed.push(Fact::new(id, Key::Place));
        work.aftermath.freed.push(census(self.id));
        self.spread(run, now, ThingId::NONE, work);
    }
}
