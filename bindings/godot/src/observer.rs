//! The node that says where the detail is.

use genius_loci::{Place, Simulation, Viewpoint};
use godot::prelude::*;

use crate::fault::Fault;
use crate::simulation::LociSimulation;
use crate::values;

/// Before the simulation, so that a frame runs with the camera where it is.
const PRIORITY: i32 = -101;

/// Keeps the world in full detail around the camera, or around another node.
///
/// It finds the area by its point, so the world's maps need an `origin`. Or name an `area`. A `LociStage` shows the
/// actors of all that is in detail.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct LociObserver {
    /// By default, the first `LociSimulation` in the tree.
    #[export(node_path = ("LociSimulation"))]
    simulation_path: NodePath,
    /// The `Node3D` or `Node2D` that it follows. By default, whichever camera is current.
    #[export(node_path = ("Node3D", "Node2D"))]
    follows: NodePath,
    /// How far in front of a `Node3D` it is. For a camera behind the player, give the distance between them.
    #[export]
    ahead: f32,
    /// Besides the area that it is in, every area within so many tiles along the route is in detail.
    #[export(range = (0.0, 200.0, 1.0, or_greater))]
    #[init(val = 20)]
    radius: u32,
    /// The full name of the area that it is in, if that is not to be found from its point.
    #[export]
    area: GString,
    /// Turned off, it observes nothing.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// The simulation that it has told.
    told: Option<InstanceId>,
    /// So that an error is pushed once, and not in every frame.
    complaint: Option<String>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LociObserver {
    fn ready(&mut self) {
        self.base_mut().set_process_priority(PRIORITY);
    }

    fn process(&mut self, _delta: f64) {
        self.update();
    }

    fn exit_tree(&mut self) {
        self.tell(None, None);
    }
}

#[godot_api]
impl LociObserver {
    /// Looks where it is now, as it does in each frame. The simulation heeds that when it next advances.
    #[func]
    fn update(&mut self) {
        let node = LociSimulation::found_from(&self.base(), &self.simulation_path).filter(|_| self.enabled);
        let gaze = node.as_ref().and_then(|node| {
            let node = node.bind();
            let gaze = self.gaze(node.simulation().ok()?);
            let complaint = gaze.as_ref().err().map(|fault| fault.message.clone());
            let is_new = std::mem::replace(&mut self.complaint, complaint) != self.complaint;
            gaze.map_err(|fault| is_new.then(|| node.report(fault))).ok()?
        });
        self.tell(node, gaze);
    }
}

impl LociObserver {
    fn tell(&mut self, node: Option<Gd<LociSimulation>>, gaze: Option<Viewpoint>) {
        let (own, now) = (self.base().instance_id(), node.as_ref().map(Gd::instance_id));
        let before = std::mem::replace(&mut self.told, now).filter(|&before| Some(before) != now);
        let before = before.and_then(|before| Gd::<LociSimulation>::try_from_instance_id(before).ok());
        before.into_iter().for_each(|mut before| before.bind_mut().set_gaze(own, None));
        node.into_iter().for_each(|mut node| node.bind_mut().set_gaze(own, gaze.clone()));
    }

    fn point(&self) -> Option<[f64; 3]> {
        let camera = |getter| self.base().get_viewport()?.call(getter, &[]).try_to::<Gd<Node>>().ok();
        let node = match self.follows.is_empty() {
            true => camera("get_camera_3d").or_else(|| camera("get_camera_2d")),
            false => self.base().get_node_or_null(&self.follows),
        };
        values::point(&match node?.try_cast::<Node3D>() {
            Ok(node) => (node.get_global_transform() * Vector3::new(0.0, 0.0, -self.ahead)).to_variant(),
            Err(node) => node.try_cast::<Node2D>().ok()?.get_global_position().to_variant(),
        })
    }

    fn gaze(&self, simulation: &Simulation) -> Result<Option<Viewpoint>, Fault> {
        let place = match (self.point(), self.area.to_string()) {
            (None, area) if area.is_empty() => return Ok(None),
            (None, area) => area.into(),
            (Some(point), area) if area.is_empty() => simulation.place_at(point)?,
            (Some(point), area) => Place::near(area, point),
        };
        Ok(Some(Viewpoint::new(simulation, place, self.radius)?))
    }
}
