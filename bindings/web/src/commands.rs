//! What a game does to a running world.

use loci::{Command, Id, NewValue, Place, Ref, Spawn, Viewpoint};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::simulation::Simulation;
use crate::values::{Answer, described};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Observer {
    at: Place,
    #[serde(default)]
    radius: u32,
}

impl Simulation {
    fn carry_out(&mut self, command: Command) -> Answer<()> {
        Ok(self.inner.submit(command).map(drop)?)
    }
}

#[wasm_bindgen]
impl Simulation {
    /// Carries out a line of a script, such as `drive ada` or `do door.locked = false`. Returns the id of what it has spawned.
    pub fn submit(&mut self, #[wasm_bindgen(unchecked_param_type = "string")] line: JsValue) -> Answer<Option<u64>> {
        Ok(self.inner.submit(described::<String>(&line)?.parse()?)?.map(Id::to_bits))
    }

    /// Leaves just these observers. It may be called each frame, since only a change is passed on.
    #[wasm_bindgen(js_name = setObservers)]
    pub fn set_observers(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Observer[]")] observers: JsValue,
    ) -> Answer<()> {
        let asked = described::<Vec<Observer>>(&observers)?.into_iter();
        let wanted =
            asked.map(|Observer { at, radius }| Viewpoint::new(&self.inner, at, radius)).collect::<Result<_, _>>()?;
        self.viewpoints.move_to(wanted, |command| self.inner.submit(command).is_ok());
        Ok(())
    }

    /// Brings a thing of a kind into the world, and returns its id. It can be found by its given name, if it has one.
    pub fn spawn(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Place")] place: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "string")] name: JsValue,
    ) -> Answer<u64> {
        let spawn = Spawn::new(&described::<String>(&kind)?, described::<Place>(&place)?);
        let spawn = if name.is_undefined() { spawn } else { spawn.named(&described::<String>(&name)?) };
        Ok(self.inner.submit(spawn.into())?.map_or(0, Id::to_bits))
    }

    /// Sets a prop, or the amount of a good. A string is always a text, so give a thing by its id.
    pub fn set(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Ref")] thing: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] prop: JsValue,
        #[wasm_bindgen(unchecked_param_type = "boolean | number | string | Id | null")] value: JsValue,
    ) -> Answer<()> {
        let new: NewValue = match (value.as_bool(), value.as_f64(), value.as_string()) {
            (Some(truth), ..) => truth.into(),
            (_, Some(number), _) => number.into(),
            (.., Some(text)) => text.into(),
            _ if value.is_null() => NewValue::NONE,
            _ => NewValue::thing(described::<Ref>(&value)?),
        };
        self.carry_out(Command::set(described::<Ref>(&thing)?, &described::<String>(&prop)?, new))
    }

    /// Puts a thing anywhere at once, with all that it holds.
    pub fn teleport(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Ref")] thing: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Place")] to: JsValue,
    ) -> Answer<()> {
        self.carry_out(Command::teleport(described::<Ref>(&thing)?, described::<Place>(&to)?))
    }

    /// Says where a player or a driven body now is, within its settlement.
    pub fn report(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Ref")] actor: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Place")] place: JsValue,
    ) -> Answer<()> {
        self.carry_out(Command::report(described::<Ref>(&actor)?, described::<Place>(&place)?))
    }

    /// Has a player start an interaction that `offers` has with no obstacle.
    pub fn request(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Ref")] player: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] interaction: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Ref")] target: JsValue,
    ) -> Answer<()> {
        let (player, target) = (described::<Ref>(&player)?, described::<Ref>(&target)?);
        self.carry_out(Command::request(player, &described::<String>(&interaction)?, target))
    }
}
