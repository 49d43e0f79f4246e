//! A handle on one area or thing, and what can be read through it.

mod commands;

use std::cell::Cell;

use genius_loci::{Id, Recall, Ref, Simulation, Thing};
use godot::global::Error as Code;
use godot::prelude::*;

use crate::fault::Fault;
use crate::simulation::LociSimulation;
use crate::values;

/// An area, a thing or an actor of a `LociSimulation`.
///
/// It is a handle, which always reads the present. It follows its thing over a patch, and is no longer valid once that
/// is removed, a save is loaded, or the simulation is freed. Keep names in the game's own save.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct LociThing {
    node: InstanceId,
    history: u64,
    id: Cell<Id>,
}

#[godot_api]
impl IRefCounted for LociThing {
    fn to_string(&self) -> GString {
        GString::from(&format!("LociThing({})", self.ask(|_, thing| Ok(thing.name())).unwrap_or("invalid".into())))
    }
}

#[godot_api]
impl LociThing {
    /// Whether it can be used. It pushes no error.
    #[func]
    fn is_valid(&self) -> bool {
        self.ask(|_, _| Ok(())).is_ok()
    }

    /// The simulation that it is of, or `null` if that has been freed.
    #[func]
    fn get_simulation(&self) -> Option<Gd<LociSimulation>> {
        Gd::try_from_instance_id(self.node).ok()
    }

    /// A number that stands for it until a patch. Two handles are of one thing if these are equal.
    #[func]
    fn get_id(&self) -> i64 {
        self.read(|thing| thing.id().to_bits().cast_signed())
    }

    /// Its full name, as signals have it.
    #[func]
    fn get_name(&self) -> GString {
        self.read(|thing| GString::from(&thing.name()))
    }

    /// What it was called when it was spawned, or has drawn from its kind's `names`.
    #[func]
    fn get_given_name(&self) -> GString {
        self.read(|thing| thing.given_name().unwrap_or("").into())
    }

    /// Its kind.
    #[func]
    fn get_kind(&self) -> GString {
        self.read(|thing| thing.kind().into())
    }

    /// Its own `host` data, or else its kind's.
    #[func]
    fn get_host(&self) -> Variant {
        self.read(|thing| values::host(thing.host()))
    }

    /// What holds it, or the smallest area that it is in.
    #[func]
    fn get_holder(&self) -> Option<Gd<Self>> {
        self.read(|thing| thing.holder().map(|id| Self::of(self.node, self.history, id)))
    }

    /// A bool, a float, a text, or for a ref, a name. It is `null` for a prop that it does not have.
    #[func]
    fn get_prop(&self, prop: GString) -> Variant {
        self.read(|thing| values::prop(thing.prop(&prop.to_string())))
    }

    /// How much of a good it holds.
    #[func]
    fn get_goods(&self, good: GString) -> i64 {
        let unknown = || Fault::invalid(format!("unknown good `{good}`"));
        self.try_read(|_, thing| thing.goods(&good.to_string()).map(u64::cast_signed).ok_or_else(unknown))
    }

    /// All its props, goods, roles and doings, as `loci show --json` has them.
    #[func]
    fn get_state(&self) -> VarDictionary {
        self.try_read(|simulation, thing| {
            let (state, name) = (simulation.state_of(thing.id())?, thing.name());
            let area = || state.areas.get(&name).map(values::dictionary);
            Ok(state.things.get(&name).map(values::dictionary).or_else(area).unwrap_or_default())
        })
    }

    /// The `area`, `point`, and `tile` or `anchor` that it stands on. It is empty on a road.
    #[func]
    fn get_position(&self) -> VarDictionary {
        self.read(|thing| thing.position().as_ref().map(values::position).unwrap_or_default())
    }

    /// The `point` of its position, or on a road, `null`.
    #[func]
    fn get_point(&self) -> Variant {
        self.read(|thing| thing.point().map(|(_, point)| values::vector(point).to_variant()).unwrap_or_default())
    }

    /// How fast it walks, in the game's units for each second of the world's time.
    #[func]
    fn get_pace(&self) -> f64 {
        self.read(|thing| thing.pace())
    }

    /// Where to draw it: `point`, `velocity` and `speed` by the world's time, and `facing` in radians, which is `null`
    /// if nothing turns it. It is empty on a road whose ends have no origins.
    #[func]
    fn get_motion(&self) -> VarDictionary {
        let motion = self.read(|thing| thing.motion());
        motion.map_or_else(VarDictionary::new, |motion| {
            let numbers = serde_json::json!({"speed": motion.speed, "facing": motion.facing.map(f64::to_radians)});
            let members = values::with_vector(values::dictionary(&numbers), "point", motion.point);
            values::with_vector(members, "velocity", motion.velocity)
        })
    }

    /// The points that its plan has yet to take it through, within its settlement.
    #[func]
    fn get_route(&self) -> PackedVector3Array {
        self.read(|thing| thing.route().map(|waypoint| values::vector(waypoint.point)).collect())
    }

    /// For a traveller, `from`, `to`, `departed_ms`, `arrives_ms` and `progress`. It is empty for anybody else.
    #[func]
    fn get_journey(&self) -> VarDictionary {
        self.read(|thing| thing.journey()).map_or_else(VarDictionary::new, |journey| {
            let mut members = values::dictionary(&journey);
            members.set("from", &values::position(&journey.from));
            members.set("to", &values::position(&journey.to));
            members
        })
    }

    /// The names of the roles that it holds.
    #[func]
    fn get_roles(&self) -> PackedStringArray {
        self.read(|thing| thing.roles().iter().map(|held| GString::from(&held.role)).collect())
    }

    /// The activity that it is in the middle of, or an empty text.
    #[func]
    fn get_activity(&self) -> GString {
        self.read(|thing| thing.activity().unwrap_or("").into())
    }

    /// The interaction in hand, as `what`, `target`, `host` and `progress`. For a walk `what` is `null`. It is empty
    /// while it does neither.
    #[func]
    fn get_action(&self) -> VarDictionary {
        self.read(|thing| thing.action()).map_or_else(VarDictionary::new, |action| {
            with_the_games_own(values::dictionary(&action), action.host, action.to)
        })
    }

    /// For a driven body, what awaits an answer: `ticket`, `to` or `what`, `target`, `host` and `takes_ms`.
    #[func]
    fn get_intent(&self) -> VarDictionary {
        self.read(|thing| thing.intent()).map_or_else(VarDictionary::new, |intent| {
            with_the_games_own(values::dictionary(&intent), intent.host, intent.to)
        })
    }

    /// Whether its kind says `player = true`.
    #[func]
    fn is_player(&self) -> bool {
        self.read(|thing| thing.is_player())
    }

    /// Whether the game is driving its body.
    #[func]
    fn is_driven(&self) -> bool {
        self.read(|thing| thing.is_driven())
    }

    /// Whether it is an area in full detail, or in one.
    #[func]
    fn is_expanded(&self) -> bool {
        self.read(|thing| thing.is_expanded())
    }

    /// What it could do to a target, for a menu. Each has `what`, `host`, and an `obstacle` in words, which is empty if
    /// it can be requested now.
    #[func]
    fn get_offers(&self, target: Variant) -> Array<VarDictionary> {
        let offer = |offer: genius_loci::Offer| {
            let words = serde_json::json!({"what": offer.what, "obstacle": offer.obstacle.unwrap_or_default()});
            with_the_games_own(values::dictionary(&words), offer.host, None)
        };
        self.try_read(|simulation, thing| {
            Ok(simulation.offers(thing.id(), values::described::<Ref>(&target)?)?.into_iter().map(offer).collect())
        })
    }

    /// Why an actor does what it does, as `loci why --json` has it, and under `text`, in words.
    #[func]
    fn why(&self) -> VarDictionary {
        self.try_read(|simulation, thing| Ok(with_words(&simulation.why(thing.id())?)))
    }

    /// What an actor remembers, as `loci recall --json` has it, and under `text`, in the first person.
    /// The question's keys are `about`, `inside`, `between_ms` and `news`, and `{}` asks for everything.
    #[func]
    fn recall(&self, question: Variant) -> VarDictionary {
        self.try_read(|it, thing| Ok(with_words(&it.recall(thing.id(), &values::described::<Recall>(&question)?)?)))
    }
}

fn with_the_games_own(
    mut members: VarDictionary,
    host: Option<String>,
    to: Option<genius_loci::Position>,
) -> VarDictionary {
    members.set("host", &values::host(host.as_deref()));
    to.iter().for_each(|to| members.set("to", &values::position(to)));
    members
}

fn with_words(answer: &(impl serde::Serialize + ToString)) -> VarDictionary {
    let mut members = values::dictionary(answer);
    members.set("text", answer.to_string().as_str());
    members
}

impl LociThing {
    pub fn of(node: InstanceId, history: u64, id: Id) -> Gd<Self> {
        Gd::from_object(Self { node, history, id: Cell::new(id) })
    }

    fn node(&self) -> Result<Gd<LociSimulation>, Fault> {
        self.get_simulation()
            .ok_or_else(|| Fault::new(Code::ERR_DOES_NOT_EXIST, "this thing's simulation has been freed"))
    }

    /// Its id in the present world.
    pub fn id(&self) -> Result<Id, Fault> {
        let (node, gone) = (self.node()?, |message| Fault::new(Code::ERR_DOES_NOT_EXIST, message));
        if node.bind().history() != self.history {
            return Err(gone("this thing is from before a start or a load; get it again by its name".into()));
        }
        let id = node.bind().simulation()?.carry(self.id.get()).map_err(|error| gone(error.to_string()))?;
        self.id.set(id);
        Ok(id)
    }

    fn ask<T>(&self, question: impl FnOnce(&Simulation, Thing) -> Result<T, Fault>) -> Result<T, Fault> {
        let (id, node) = (self.id()?, self.node()?);
        let node = node.bind();
        question(node.simulation()?, node.simulation()?.thing(id)?)
    }

    fn complain(&self, fault: Fault) -> Code {
        self.get_simulation().map_or_else(|| fault.push(), |node| node.bind().report(fault.clone()))
    }

    fn try_read<T: Default>(&self, question: impl FnOnce(&Simulation, Thing) -> Result<T, Fault>) -> T {
        self.ask(question).map_err(|fault| self.complain(fault)).unwrap_or_default()
    }

    fn read<T: Default>(&self, question: impl FnOnce(Thing) -> T) -> T {
        self.try_read(|_, thing| Ok(question(thing)))
    }
}
