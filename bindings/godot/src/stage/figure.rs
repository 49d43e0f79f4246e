//! One instanced scene, and keeping it where its thing is.

use genius_loci::Thing;
use godot::prelude::*;

use crate::actor::{Cue, Doings, LociActor};
use crate::thing::LociThing;
use crate::values;

/// A point, and radians about the up axis.
#[derive(Clone, Copy, Default, PartialEq)]
struct Pose(Option<Vector3>, Option<f32>);

enum Root {
    Solid(Gd<Node3D>),
    Flat(Gd<Node2D>),
    Placeless,
}

pub struct Figure {
    pub node: Gd<Node>,
    pub thing: Gd<LociThing>,
    kind: String,
    root: Root,
    actor: Option<Gd<LociActor>>,
    pose: Pose,
    doings: Doings,
}

impl Figure {
    /// It is in its place before it enters the tree.
    pub fn new(node: Gd<Node>, thing: Gd<LociThing>, kind: String) -> Self {
        let flat = |node: Gd<Node>| node.try_cast().map_or(Root::Placeless, Root::Flat);
        let root = node.clone().try_cast().map_or_else(flat, Root::Solid);
        let mut actor = node.get_children().iter_shared().find_map(|child| child.try_cast::<LociActor>().ok());
        actor.iter_mut().for_each(|actor| actor.bind_mut().thing = Some(thing.clone()));
        Self { node, thing, kind, root, actor, pose: Pose::default(), doings: Doings::default() }
    }

    pub fn can_stand_for(&self, thing: Thing) -> bool {
        self.node.is_instance_valid() && self.kind == thing.kind()
    }

    /// `turn` is the most radians that it may turn. Its signals are left for when nothing is borrowed.
    pub fn follow(&mut self, thing: Thing, turn: f32, cues: &mut Vec<(Gd<LociActor>, Cue)>) {
        let (motion, actor) = (thing.motion(), self.actor.as_ref().filter(|actor| actor.is_instance_valid()));
        if let Some(actor) = actor {
            self.doings.follow(thing, motion.is_some_and(|it| it.speed > 0.0), |cue| cues.push((actor.clone(), cue)));
        }
        match motion {
            _ if self.pose.0.is_some() && actor.is_some_and(|actor| actor.bind().moves_itself) => {
                self.pose = Pose(Some(Vector3::INF), None);
            }
            Some(motion) => {
                self.stand(values::vector(motion.point), motion.facing.map(|it| it.to_radians() as f32), turn)
            }
            None => {}
        }
    }

    fn stand(&mut self, point: Vector3, facing: Option<f32>, turn: f32) {
        let Pose(was_at, faced) = self.pose;
        let toward = |(from, to): (f32, f32)| godot::global::rotate_toward(from.into(), to.into(), turn.into()) as f32;
        let facing = faced.zip(facing).filter(|(from, to)| from != to).map(toward).or(facing).or(faced);
        self.pose = Pose(Some(point), facing);
        let (point, facing) = (Some(point).filter(|&it| Some(it) != was_at), facing.filter(|&it| Some(it) != faced));
        match &mut self.root {
            Root::Solid(node) => {
                point.into_iter().for_each(|point| node.set_position(point));
                facing.into_iter().for_each(|facing| node.set_rotation(Vector3::new(0.0, facing, 0.0)));
            }
            Root::Flat(node) => point.into_iter().for_each(|point| node.set_position(Vector2::new(point.x, point.y))),
            Root::Placeless => {}
        }
    }
}
