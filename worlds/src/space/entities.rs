//! A block's areas and things. What is inside an instance of a prefab is not copied: it is worked out when asked for.

use loci_rules::Dice;

/// One area or thing. Other entities are referred to by their offset in the same block.
#[derive(Clone, Copy, Debug)]
pub struct Entity {
    pub declaration: u32,
    /// Its position among its table's instances, by which names are dealt out to it.
    pub nth: u32,
    pub scope: u32,
    pub parent: Option<u32>,
    pub tile: Option<[u32; 2]>,
    pub dice: Dice,
}

impl Entity {
    pub fn new(declaration: u32, nth: u32) -> Self {
        Self { declaration, nth, scope: 0, parent: None, tile: None, dice: Dice(0) }
    }
}

/// The instances of one prefab that one table declares.
#[derive(Debug)]
struct Instances {
    inner: Vec<Entity>,
    first_scope: u32,
    scopes_each: u32,
    /// Of each instance's name.
    dice: Vec<Dice>,
}

impl Instances {
    #[inline]
    fn entity(&self, nth: u32, base: u32, within: u32) -> Entity {
        let entity = self.inner[within as usize];
        Entity {
            scope: self.first_scope + nth * self.scopes_each + entity.scope,
            parent: entity.parent.map(|parent| base + parent),
            dice: self.dice[nth as usize].with(entity.dice.0),
            ..entity
        }
    }
}

/// Entities that follow each other, and are either all the block's own or all of one table's instances.
#[derive(Debug)]
struct EntityRun {
    first: u32,
    first_own: u32,
    instances: Option<Instances>,
}

impl EntityRun {
    /// Of each instance.
    #[inline]
    fn size(&self) -> u32 {
        self.instances.as_ref().map_or(1, |instances| instances.inner.len() as u32)
    }
}

/// One instance of a prefab that a block lists.
pub struct Instance<'a> {
    pub base: u32,
    /// Where the first of its table's instances begins.
    pub first: u32,
    pub dice: Dice,
    /// As the prefab has them.
    pub entities: &'a [Entity],
}

#[derive(Debug, Default)]
pub struct Entities {
    /// Those that the block's own tables place, among them the first of each instance.
    own: Vec<Entity>,
    runs: Vec<EntityRun>,
    len: u32,
}

impl Entities {
    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn extend(&mut self, entities: impl IntoIterator<Item = Entity>) {
        let first_own = self.own.len() as u32;
        if self.runs.last().is_none_or(|run| run.instances.is_some()) {
            self.runs.push(EntityRun { first: self.len, first_own, instances: None });
        }
        self.own.extend(entities);
        self.len += self.own.len() as u32 - first_own;
    }

    /// Adds an instance for each of `dice`. Their scopes are numbered on from `first_scope`.
    pub fn add_instances(&mut self, prefab: &Self, dice: Vec<Dice>, first_scope: u32, scopes_each: u32) {
        let (first, first_own, count) = (self.len, self.own.len() as u32, dice.len() as u32);
        let instances = Instances { inner: prefab.iter().collect(), first_scope, scopes_each, dice };
        self.own.extend((0..count).map(|nth| Entity { nth, ..instances.entity(nth, first + nth * prefab.len, 0) }));
        self.runs.push(EntityRun { first, first_own, instances: Some(instances) });
        self.len += count * prefab.len;
    }

    /// An entity's run, which of its instances it is in, and how far into that.
    #[inline(always)]
    fn locate(&self, offset: u32) -> (&EntityRun, u32, u32) {
        let run = &self.runs[self.runs.partition_point(|run| run.first <= offset) - 1];
        (run, (offset - run.first) / run.size(), (offset - run.first) % run.size())
    }

    #[inline(always)]
    pub fn get(&self, offset: u32) -> Entity {
        self.at(offset, self.locate(offset))
    }

    #[inline(always)]
    fn at(&self, offset: u32, location: (&EntityRun, u32, u32)) -> Entity {
        match location {
            (EntityRun { instances: Some(instances), .. }, nth, within @ 1..) => {
                instances.entity(nth, offset - within, within)
            }
            (run, nth, _) => self.own[(run.first_own + nth) as usize],
        }
    }

    /// One that a table of the block's own declares.
    pub fn own_mut(&mut self, offset: u32) -> &mut Entity {
        let (run, nth, within) = self.locate(offset);
        debug_assert_eq!(within, 0);
        let position = run.first_own + nth;
        &mut self.own[position as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = Entity> + '_ {
        let ends = self.runs.iter().skip(1).map(|run| run.first).chain([self.len]);
        self.runs.iter().zip(ends).flat_map(move |(run, end)| {
            let (size, mut nth, mut within) = (run.size(), 0, 0);
            (run.first..end).map(move |offset| {
                let entity = self.at(offset, (run, nth, within));
                (nth, within) = if within + 1 == size { (nth + 1, 0) } else { (nth, within + 1) };
                entity
            })
        })
    }

    /// The instance that an entity is part of, among those that the block itself lists.
    pub fn instance_with(&self, offset: u32) -> Option<Instance<'_>> {
        let (run, nth, within) = self.locate(offset);
        let Instances { inner, dice, .. } = run.instances.as_ref()?;
        Some(Instance { base: offset - within, first: run.first, dice: dice[nth as usize], entities: inner })
    }
}
