//! One instanced scene, and keeping it where its thing is.

use std::f32::consts::{PI, TAU};

use genius_loci::Thing;
use godot::prelude::*;

use crate::actor::{Cue, Doings, LociActor};
use crate::simulation::emit;
use crate::thing::LociThing;
use crate::values;

#[derive(Clone)]
enum Root {
    Solid(Gd<Node3D>),
    Flat(Gd<Node2D>),
    Placeless,
}

/// What is to be done to a scene once nothing is borrowed, since it may run the game's scripts.
pub struct Direction(Act);

enum Act {
    Stand(Root, Option<Vector3>, Option<f32>),
    Hear(Gd<LociActor>, Cue),
}

impl Direction {
    pub fn give(self) {
        match self.0 {
            Act::Stand(Root::Solid(mut node), point, facing) => {
                point.filter(|_| node.is_instance_valid()).into_iter().for_each(|point| node.set_position(point));
                let rotation = facing.filter(|_| node.is_instance_valid()).map(|facing| Vector3::UP * facing);
                rotation.into_iter().for_each(|rotation| node.set_rotation(rotation));
            }
            Act::Stand(Root::Flat(mut node), Some(point), _) if node.is_instance_valid() => {
                node.set_global_position(Vector2::new(point.x, point.y));
            }
            Act::Stand(..) => {}
            Act::Hear(actor, cue) => cue.give(&actor),
        }
    }
}

/// What a scene is chosen by.
#[derive(PartialEq)]
pub struct Part {
    pub kind: String,
    pub scene: Option<String>,
}

pub struct Figure {
    pub node: Gd<Node>,
    pub thing: Gd<LociThing>,
    pub part: Part,
    root: Root,
    actor: Option<Gd<LociActor>>,
    /// As it was last put. `None` while somebody else moves it.
    point: Option<Vector3>,
    /// In radians.
    facing: Option<f32>,
    doings: Doings,
}

impl Figure {
    pub fn new(node: Gd<Node>, thing: Gd<LociThing>, part: Part) -> Self {
        let flat = |node: Gd<Node>| node.try_cast().map_or(Root::Placeless, Root::Flat);
        let mut root = node.clone().try_cast().map_or_else(flat, Root::Solid);
        if let Root::Solid(node) = &mut root {
            // Its position is then in the game's space whatever its parent, and cheaper to set than a global one.
            node.set_as_top_level(true);
        }
        let mut actor = node.get_children().iter_shared().find_map(|child| child.try_cast::<LociActor>().ok());
        actor.iter_mut().for_each(|actor| actor.bind_mut().thing = Some(thing.clone()));
        Self { node, thing, part, root, actor, point: None, facing: None, doings: Doings::default() }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.root, Root::Flat(_))
    }

    fn actor(&self) -> Option<Gd<LociActor>> {
        self.actor.as_ref().filter(|actor| actor.is_instance_valid()).cloned()
    }

    /// Puts it in its place whatever it was told before.
    pub fn place(&mut self, thing: Thing) -> Option<Direction> {
        (self.point, self.facing) = (None, None);
        self.stand(thing.motion()?, 0.0)
    }

    /// `turn` is the most radians that it may turn.
    pub fn follow(&mut self, thing: Thing, turn: f32, directions: &mut Vec<Direction>) {
        let (motion, actor) = (thing.motion(), self.actor());
        if actor.as_ref().is_some_and(|actor| actor.bind().moves_itself) {
            (self.point, self.facing) = (None, None);
        } else {
            directions.extend(motion.and_then(|motion| self.stand(motion, turn)));
        }
        if let Some(actor) = actor {
            let is_moving = motion.is_some_and(|motion| motion.speed > 0.0);
            self.doings.follow(thing, is_moving, |cue| directions.push(Direction(Act::Hear(actor.clone(), cue))));
        }
    }

    fn stand(&mut self, motion: genius_loci::Motion, turn: f32) -> Option<Direction> {
        let (point, wanted) = (Some(values::vector(motion.point)), motion.facing.map(|it| it.to_radians() as f32));
        let toward = |(from, to): (f32, f32)| {
            let rest = (to - from + PI).rem_euclid(TAU) - PI;
            if rest.abs() <= turn { to } else { from + turn.copysign(rest) }
        };
        let facing = self.facing.zip(wanted).map(toward).or(wanted).or(self.facing);
        let point = point.filter(|_| std::mem::replace(&mut self.point, point) != point);
        let facing = facing.filter(|_| std::mem::replace(&mut self.facing, facing) != facing);
        (point.is_some() || facing.is_some()).then(|| Direction(Act::Stand(self.root.clone(), point, facing)))
    }

    /// Has whatever is in the scene let go of the thing.
    pub fn dismiss(&self) {
        self.actor().iter().for_each(|actor| emit(actor, "dismissed", &[]));
        self.actor().iter_mut().for_each(|actor| actor.bind_mut().thing = None);
    }
}
