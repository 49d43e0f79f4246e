//! Which of a world's areas and things each of a snapshot's has become.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use loci_lod::Atlas;
use loci_lod::rename::without_number;
use loci_lod::spawned::{Series, SpawnedNames};
use loci_rules::{Geography, NATIVES_MAX, Place, SettlementId, ThingId};

use super::ground::Ground;
use super::renames::Renames;
use super::unabridged::Unabridged;
use super::writer::id;
use crate::error::{Restored, SnapshotError};
use crate::records::*;

/// How many of the offsets by which a map's things have moved are tried as the offset of the map itself.
const SHIFTS_TRIED: usize = 4;

#[derive(Debug, Default)]
pub struct Counterparts {
    /// For each saved shard, its natives.
    things: Vec<Vec<Option<ThingId>>>,
    /// For each saved shard, what the first thing spawned in it is now, and how many there have been.
    offspring: Vec<(ThingId, u32)>,
    /// The spawned things whose kind is gone.
    pub dropped: HashSet<Id>,
    /// The settlement that carries each saved shard on. No two have the same.
    pub homes: Vec<Option<SettlementId>>,
    /// How many things have been spawned in each of the world's settlements.
    pub spawned: Vec<u32>,
    pub spawned_names: SpawnedNames,
    pub ground: Ground,
}

/// A saved native, and the name that it is looked for by.
struct Seeker<'a> {
    id: Id,
    native: &'a NativeRecord,
    name: Box<str>,
    is_renamed: bool,
    is_respelt: bool,
}

impl Seeker<'_> {
    fn origin(&self) -> PlaceRecord {
        self.native.origin.in_shard(self.id.shard)
    }
}

impl Counterparts {
    pub fn patched(snapshot: &Unabridged, atlas: &Atlas, renames: &Renames) -> Restored<Self> {
        let mut seekers = Vec::new();
        for (id, native) in snapshot.natives() {
            let saved = snapshot.name(id);
            let renamed = renames.of_thing(&saved);
            let name: Box<str> = respell(atlas, renamed.as_ref().unwrap_or(&saved)).into();
            seekers.push(Seeker { id, native, is_renamed: renamed.is_some(), is_respelt: *name != saved, name });
        }
        seekers.sort_by_key(|seeker| (!seeker.is_renamed, seeker.is_respelt));
        let things = snapshot.shards.iter().map(|shard| vec![None; shard.natives.len()]).collect();
        let (mut found, mut taken) = (Self { things, ..Self::default() }, HashSet::new());
        for Seeker { id, native, name, .. } in &seekers {
            let is_alike = |&thing: &ThingId| atlas.is_area(thing) == native.area.is_some() && !atlas.is_spawned(thing);
            found.set(*id, atlas.find(name).filter(is_alike).filter(|&thing| taken.insert(thing)));
        }
        if !taken.iter().any(|&thing| atlas.is_area(thing)) {
            return Err(SnapshotError::Misfit("they have no area in common".into()));
        }
        found.survey(snapshot, &seekers, atlas);
        found.follow_marks(&seekers, atlas);
        found.settle(snapshot, atlas)?;
        found.name_the_spawned(snapshot, atlas);
        Ok(found)
    }

    #[inline]
    pub fn of(&self, id: Id) -> Option<ThingId> {
        let natives = self.things.get(id.shard as usize)?;
        natives.get(id.native as usize).copied().unwrap_or_else(|| {
            let (&(first, count), serial) =
                (self.offspring.get(id.shard as usize)?, id.native as usize - natives.len());
            let is_kept = serial < count as usize && !self.dropped.contains(&id);
            is_kept.then(|| ThingId::new(first.home(), first.local() + serial))
        })
    }

    fn set(&mut self, id: Id, thing: Option<ThingId>) {
        self.things[id.shard as usize][id.native as usize] = thing;
    }

    /// Finds the anchors that may have been reordered, and the maps that have shifted.
    fn survey(&mut self, snapshot: &Unabridged, seekers: &[Seeker], atlas: &Atlas) {
        let mut resized = HashSet::new();
        for (id, native) in snapshot.natives() {
            let Some((area, saved)) = self.of(id).zip(native.area.as_ref()) else { continue };
            let layout = atlas.layout(area.home());
            let floor = layout.floor_at(layout.middle(area.local() as u32));
            if !saved.anchors.is_empty() || !floor.anchors.is_empty() {
                self.ground.anchors.insert(area, saved.anchors.clone());
            } else if floor.grid.size() != saved.size {
                resized.insert(area);
            }
        }
        let mut moves: BTreeMap<ThingId, Vec<_>> = BTreeMap::new();
        for seeker in seekers.iter().filter(|seeker| seeker.native.area.is_none()) {
            if let PlaceRecord::At(Point { area, tile: Some(from) }) = seeker.origin()
                && let Some(area) = self.of(area).filter(|area| resized.contains(area))
                && let Some(Place::At(at)) = self.of(seeker.id).map(|thing| atlas.first_place(thing))
                && let position = atlas.layout(at.settlement).position(at.spot)
                && let Some(to) = position.tile.filter(|_| ThingId::new(at.settlement, position.area as usize) == area)
            {
                moves.entry(area).or_default().push((
                    without_number(&seeker.name),
                    from.map(i64::from),
                    to.map(i64::from),
                ));
            }
        }
        self.ground.shifts.extend(moves.iter().filter_map(|(&area, moves)| Some((area, common_shift(moves)?))));
    }

    /// Marks number their things in reading order, so a new mark renumbers those after it. Each keeps its own mark.
    fn follow_marks(&mut self, seekers: &[Seeker], atlas: &Atlas) {
        let mut families: HashMap<String, (Vec<&Seeker>, Vec<ThingId>)> = HashMap::new();
        for thing in atlas.all().filter(|&thing| !atlas.is_area(thing) && !atlas.is_actor(thing)) {
            families.entry(without_number(&atlas.name(thing)).into()).or_default().1.push(thing);
        }
        for seeker in seekers.iter().filter(|seeker| seeker.native.area.is_none()) {
            let is_actor = self.of(seeker.id).is_some_and(|thing| atlas.is_actor(thing));
            families
                .get_mut(without_number(&seeker.name))
                .filter(|_| !is_actor)
                .into_iter()
                .for_each(|family| family.0.push(seeker));
        }
        for (mut saved, declared) in families.into_values() {
            let origin = |seeker: &Seeker| match seeker.origin() {
                PlaceRecord::At(point) => self.ground.exactly(atlas, self.of(point.area)?, point.tile).map(Place::At),
                _ => None,
            };
            let mut free: HashSet<ThingId> = declared.iter().copied().collect();
            let mut pairs = Vec::new();
            let mut pair_off = |choose: &mut dyn FnMut(&Seeker, &HashSet<ThingId>) -> Option<ThingId>| {
                saved.retain(|seeker| {
                    let chosen = choose(seeker, &free).filter(|thing| free.remove(thing));
                    pairs.extend(chosen.map(|thing| (seeker.id, Some(thing))));
                    chosen.is_none()
                });
            };
            let mut at_place: HashMap<u64, Vec<ThingId>> = HashMap::new();
            declared
                .iter()
                .rev()
                .for_each(|&thing| at_place.entry(atlas.first_place(thing).to_bits()).or_default().push(thing));
            let next_free = |things: &mut Vec<ThingId>, free: &HashSet<ThingId>| {
                std::iter::from_fn(|| things.pop()).find(|thing| free.contains(thing))
            };
            pair_off(&mut |seeker, _| {
                self.of(seeker.id).filter(|&thing| origin(seeker) == Some(atlas.first_place(thing)))
            });
            pair_off(&mut |seeker, free| next_free(at_place.get_mut(&origin(seeker)?.to_bits())?, free));
            pair_off(&mut |seeker, _| self.of(seeker.id));
            let mut rest: Vec<ThingId> = declared.iter().rev().copied().collect();
            pair_off(&mut |_, free| next_free(&mut rest, free));
            pairs.extend(saved.iter().map(|seeker| (seeker.id, None)));
            pairs.into_iter().for_each(|(id, thing)| self.set(id, thing));
        }
    }

    /// A settlement carries on the shard that has given it most areas. Spawned things are numbered on from its natives.
    fn settle(&mut self, snapshot: &Unabridged, atlas: &Atlas) -> Restored<()> {
        // The areas around a settlement leave it when a patch puts a second one there, and they hold nothing.
        let is_peopled = |home| atlas.design(home).natives.len() > atlas.layout(home).area_count();
        let haven =
            (0..atlas.settlements().len()).map(SettlementId::at).find(|&home| is_peopled(home)).unwrap_or_default();
        let mut claims = Vec::new();
        for (shard, things) in self.things.iter().enumerate() {
            let mut areas: BTreeMap<SettlementId, usize> = BTreeMap::new();
            things
                .iter()
                .flatten()
                .filter(|&&thing| atlas.is_area(thing))
                .for_each(|area| *areas.entry(area.home()).or_default() += 1);

            let best = areas.into_iter().map(|(home, count)| (is_peopled(home), count, home)).max();
            let (_, count, home) = best.unwrap_or((false, 0, haven));
            let present = snapshot.shards[shard].actors.iter().filter(|actor| actor.source.1.is_none()).count();
            claims.push((Reverse((count > 0, present, count)), shard, home));
        }
        claims.sort_unstable();
        (self.homes, self.spawned) = (vec![None; self.things.len()], vec![0; atlas.settlements().len()]);
        let mut taken = HashSet::new();
        self.offspring = vec![(ThingId::NONE, 0); self.things.len()];
        for (Reverse((has_areas, ..)), shard, home) in claims {
            self.homes[shard] = Some(home).filter(|&home| has_areas && taken.insert(home));
            let count = snapshot.shards[shard].spawned;
            let first = atlas.design(home).natives.len() + self.spawned[home.index()] as usize;
            if first + count as usize > NATIVES_MAX {
                return Err(SnapshotError::Damaged("it has spawned too many things".into()));
            }
            self.offspring[shard] = (ThingId::new(home, first), count);
            self.spawned[home.index()] += count;
        }
        Ok(())
    }

    /// Each keeps its name, unless the area that it is named after is gone.
    fn name_the_spawned(&mut self, snapshot: &Unabridged, atlas: &Atlas) {
        let mut all = Vec::new();
        for (shard, &(first, _)) in self.offspring.iter().enumerate() {
            for Series { first: (area, number), count } in
                snapshot.spawned_names_in(shard).into_iter().filter(|it| it.count > 0)
            {
                all.push((
                    first,
                    self.of(id(area)).filter(|&area| atlas.is_area(area)).map(|area| (area, number)),
                    count,
                ));
            }
        }
        all.sort_by_key(|&(first, ..)| first);
        let (mut kept, mut highest) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<ThingId, u32>::new());
        for ((area, number), count) in all.iter().filter_map(|&(_, label, count)| Some((label?, count))) {
            let most = highest.entry(area).or_default();
            *most = number.saturating_add(count - 1).max(*most);
        }
        for (thing, label, count) in all {
            let first = label.unwrap_or_else(|| {
                let area = ThingId::new(thing.home(), 0);
                let most = highest.entry(area).or_default();
                (area, std::mem::replace(most, most.saturating_add(count)).saturating_add(1))
            });
            kept.entry(thing.home()).or_default().push(Series { first, count });
        }
        self.spawned_names = SpawnedNames::new(kept);
    }
}

/// `house` and `house-1` are the same area or thing, before and after it has a `count`.
fn respell(atlas: &Atlas, name: &str) -> String {
    if atlas.find(name).is_some() {
        return name.into();
    }
    name.split('/').fold(String::new(), |path, part| {
        let written = if path.is_empty() { part.into() } else { format!("{path}/{part}") };
        let spellings = [written.clone(), written.strip_suffix("-1").map_or(format!("{written}-1"), String::from)];
        spellings.into_iter().find(|spelling| atlas.find(spelling).is_some()).unwrap_or(written)
    })
}

/// The offset that puts more than half of a map's things on a mark of their own, unless staying put does as well.
fn common_shift(moves: &[(&str, [i64; 2], [i64; 2])]) -> Option<[i64; 2]> {
    let marks: HashSet<_> = moves.iter().map(|&(family, _, to)| (family, to)).collect();
    let hits = |[right, down]: [i64; 2]| {
        moves.iter().filter(|&&(family, [x, y], _)| marks.contains(&(family, [x + right, y + down]))).count()
    };
    let mut votes: BTreeMap<[i64; 2], usize> = BTreeMap::new();
    moves.iter().for_each(|(_, from, to)| *votes.entry([to[0] - from[0], to[1] - from[1]]).or_default() += 1);
    let mut offsets: Vec<_> = votes.into_iter().collect();
    offsets.sort_by_key(|&(_, votes)| Reverse(votes));
    let (most, shift) = offsets.into_iter().take(SHIFTS_TRIED).map(|(offset, _)| (hits(offset), offset)).max()?;
    (2 * most > moves.len() && most > hits([0, 0])).then_some(shift)
}
