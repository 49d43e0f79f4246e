//! Questions about a running world. None changes anything.

use loci::inspect::{Area, Outline};
use loci::{Id, Recall, Ref, Thing};
use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::simulation::Simulation;
use crate::values::{self, Answer, as_json, described, millis, plain};

/// How many numbers `poses` gives for each thing.
const POSE: usize = 5;

/// An answer, with the same in words.
#[derive(Serialize)]
struct Worded<T> {
    text: String,
    #[serde(flatten)]
    answer: T,
}

fn with_words(answer: impl Serialize + ToString) -> JsValue {
    plain(&Worded { text: answer.to_string(), answer })
}

impl Simulation {
    fn find_thing(&self, thing: &JsValue) -> Answer<Thing<'_>> {
        Ok(self.inner.thing(described::<Ref>(thing)?)?)
    }
}

#[wasm_bindgen]
impl Simulation {
    /// Milliseconds since the world's start.
    #[wasm_bindgen(getter)]
    pub fn now(&self) -> f64 {
        millis(self.inner.now())
    }

    /// Such as `day 8, monday, 05:00`.
    #[wasm_bindgen(getter)]
    pub fn date(&self) -> String {
        self.inner.date()
    }

    /// A hash of the whole state, as the `loci` command prints it.
    pub fn hash(&self) -> String {
        format!("{:016x}", self.inner.hash())
    }

    /// The id of an area or a thing.
    pub fn find(&self, #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue) -> Answer<u64> {
        Ok(self.inner.find(&described::<String>(&name)?)?.to_bits())
    }

    /// The present id of what an id meant before a patch.
    pub fn carry(&self, #[wasm_bindgen(unchecked_param_type = "Id")] id: JsValue) -> Answer<u64> {
        Ok(self.inner.carry(Id::from_bits(described(&id)?))?.to_bits())
    }

    /// The things that a query stands for, in a fixed order, or with `near`, the nearest first.
    pub fn select(&self, #[wasm_bindgen(unchecked_optional_param_type = "Query")] query: JsValue) -> Answer<Vec<u64>> {
        Ok(self.inner.select(&described(&query)?)?.into_iter().map(Id::to_bits).collect())
    }

    /// What one area or thing is, where it is, and what it is at.
    #[wasm_bindgen(unchecked_return_type = "Thing")]
    pub fn thing(&self, #[wasm_bindgen(unchecked_param_type = "Ref")] thing: JsValue) -> Answer {
        let it = self.find_thing(&thing)?;
        let holder = it.holder().map(|holder| self.inner.name_of(holder)).transpose()?;
        let action = it.action().map(|action| with_host(&action, action.host.as_deref()));
        let intent = it.intent().map(|intent| with_host(&intent, intent.host.as_deref()));
        Ok(plain(&json!({
            "name": it.name(), "given_name": it.given_name(), "kind": it.kind(), "host": as_json(it.host()), "in": holder,
            "is_actor": it.is_actor(), "is_expanded": it.is_expanded(), "is_driven": it.is_driven(),
            "position": it.position(), "journey": it.journey(), "activity": it.activity(), "action": action,
            "intent": intent, "roles": it.roles(), "goods": it.stocks().collect::<std::collections::BTreeMap<_, _>>(),
        })))
    }

    /// One prop. A ref is a name, and one that the thing does not have is `null`.
    #[wasm_bindgen(unchecked_return_type = "Prop")]
    pub fn prop(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Ref")] thing: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] prop: JsValue,
    ) -> Answer {
        Ok(plain(&self.find_thing(&thing)?.prop(&described::<String>(&prop)?)))
    }

    /// Where to draw many things, for each frame. Each has five numbers: x, y, z, its facing in degrees, and its speed.
    /// The facing is `NaN` if nothing turns it, and all are for what is removed, or is on a road with no origins.
    pub fn poses(
        &self,
        #[wasm_bindgen(unchecked_param_type = "BigUint64Array | Id[]")] things: JsValue,
    ) -> Answer<Vec<f64>> {
        let things =
            things.dyn_ref::<js_sys::BigUint64Array>().map_or_else(|| described(&things), |ids| Ok(ids.to_vec()))?;
        let mut poses = Vec::with_capacity(POSE * things.len());
        for id in things.into_iter().map(Id::from_bits) {
            let thing = self.inner.thing(id).map(Some).or_else(|_| self.inner.name_of(id).map(|_| None))?;
            poses.extend(thing.and_then(|thing| thing.motion()).map_or([f64::NAN; POSE], |it| {
                [it.point[0], it.point[1], it.point[2], it.facing.unwrap_or(f64::NAN), it.speed]
            }));
        }
        Ok(poses)
    }

    /// The points that an actor's plan has yet to take it through, within its settlement.
    #[wasm_bindgen(unchecked_return_type = "Waypoint[]")]
    pub fn route(&self, #[wasm_bindgen(unchecked_param_type = "Ref")] actor: JsValue) -> Answer {
        let route = self.find_thing(&actor)?.route();
        Ok(plain(&route.map(|it| json!({"point": it.point, "arrives_ms": millis(it.arrives)})).collect::<Vec<_>>()))
    }

    /// The ground of an area and all that is in it, for drawing.
    #[wasm_bindgen(unchecked_return_type = "Floor[]")]
    pub fn floors(&self, #[wasm_bindgen(unchecked_param_type = "Ref")] area: JsValue) -> Answer {
        Ok(plain(&Outline::all_in(Area::find(&self.inner, described::<Ref>(&area)?)?)))
    }

    /// The value of an expression over full names, such as `village-1/shop/counter.coal + 1`.
    #[wasm_bindgen(unchecked_return_type = "Prop")]
    pub fn evaluate(&self, #[wasm_bindgen(unchecked_param_type = "string")] expression: JsValue) -> Answer {
        Ok(plain(&self.inner.evaluate(&described::<String>(&expression)?)?))
    }

    /// What an actor could do to a target, and what stands in the way of the rest.
    #[wasm_bindgen(unchecked_return_type = "Offer[]")]
    pub fn offers(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Ref")] actor: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Ref")] target: JsValue,
    ) -> Answer {
        let offers = self.inner.offers(described::<Ref>(&actor)?, described::<Ref>(&target)?)?.into_iter();
        let told = offers.map(|it| with_host(&json!({"what": it.what, "obstacle": it.obstacle}), it.host.as_deref()));
        Ok(plain(&told.collect::<Vec<_>>()))
    }

    /// One area or thing and all that is in it, or the whole world, as `loci show --json` has it.
    #[wasm_bindgen(unchecked_return_type = "State")]
    pub fn state(&self, #[wasm_bindgen(unchecked_optional_param_type = "Ref")] of: JsValue) -> Answer {
        match of.is_undefined() {
            true => Ok(plain(&self.inner.listing())),
            false => Ok(plain(&self.inner.listing_of(described::<Ref>(&of)?)?)),
        }
    }

    /// Totals since the world's start, and who is stalled, as `loci run --json` has them.
    #[wasm_bindgen(unchecked_return_type = "Record<string, unknown>")]
    pub fn summary(&self) -> JsValue {
        plain(&self.inner.summary())
    }

    /// Each plot's places, transitions and cast, by name.
    #[wasm_bindgen(unchecked_return_type = "Record<string, Record<string, unknown>>")]
    pub fn plots(&self) -> JsValue {
        plain(&self.inner.plots())
    }

    /// Why an actor does what it does, as `loci why --json` has it.
    #[wasm_bindgen(unchecked_return_type = "Worded")]
    pub fn why(&self, #[wasm_bindgen(unchecked_param_type = "Ref")] actor: JsValue) -> Answer {
        Ok(with_words(self.inner.why(described::<Ref>(&actor)?)?))
    }

    /// What an actor remembers, as `loci recall --json` has it. The `text` is in the first person.
    #[wasm_bindgen(unchecked_return_type = "Worded")]
    pub fn recall(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Ref")] actor: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Recall")] question: JsValue,
    ) -> Answer {
        Ok(with_words(self.inner.recall(described::<Ref>(&actor)?, &described::<Recall>(&question)?)?))
    }
}

fn with_host(value: &impl Serialize, host: Option<&str>) -> serde_json::Value {
    let mut members = json!(value);
    members["host"] = values::as_json(host);
    members
}
