//! A running world: starting, saving, time and events.

use std::collections::BTreeMap;

use js_sys::Uint8Array;
use loci::{Costing, Script, Subscription, Viewpoints};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::values::{self, Answer, Thrown, described, millis, plain};
use crate::world::World;

/// A world in motion, on the calling thread. To keep a large one off the page's, make it in a worker.
#[wasm_bindgen]
pub struct Simulation {
    pub(crate) inner: loci::Simulation,
    pub(crate) viewpoints: Viewpoints,
    subscriptions: BTreeMap<u32, Subscription>,
    subscribed: u32,
}

impl Simulation {
    fn of(inner: loci::Simulation) -> Self {
        Self { viewpoints: Viewpoints::found_in(&inner), inner, subscriptions: BTreeMap::new(), subscribed: 0 }
    }
}

fn bytes(snapshot: &JsValue) -> Answer<Vec<u8>> {
    let whole = || snapshot.is_instance_of::<js_sys::ArrayBuffer>().then(|| Uint8Array::new(snapshot).to_vec());
    let bytes = snapshot.dyn_ref::<Uint8Array>().map(Uint8Array::to_vec).or_else(whole);
    bytes.ok_or_else(|| Thrown::wrong_type("a snapshot is a Uint8Array or an ArrayBuffer"))
}

#[wasm_bindgen]
impl Simulation {
    /// The world at its start, with nobody looking. The seed is 1 by default.
    #[wasm_bindgen(constructor)]
    pub fn new(
        world: &World,
        #[wasm_bindgen(unchecked_optional_param_type = "number | bigint")] seed: JsValue,
    ) -> Answer<Self> {
        Ok(Self::of(loci::Simulation::new(&world.0, if seed.is_undefined() { 1 } else { described(&seed)? })))
    }

    /// Resumes from a snapshot, which carries its own world. It may have been made on any platform.
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(
        #[wasm_bindgen(unchecked_param_type = "Uint8Array | ArrayBuffer")] snapshot: JsValue,
    ) -> Answer<Self> {
        Ok(Self::of(loci::Simulation::from_bytes(&bytes(&snapshot)?)?))
    }

    /// Resumes from a snapshot, fitted to a world that may have been patched since.
    #[wasm_bindgen(js_name = fromBytesIn)]
    pub fn from_bytes_in(
        #[wasm_bindgen(unchecked_param_type = "Uint8Array | ArrayBuffer")] snapshot: JsValue,
        world: &World,
    ) -> Answer<Self> {
        Ok(Self::of(loci::Simulation::from_bytes_in(&bytes(&snapshot)?, &world.0)?))
    }

    /// A snapshot that carries the world, and resumes exactly.
    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.inner.to_bytes()
    }

    /// Goes on in a changed world, by the rules for a patch. Ids go stale, and `carry` gives the new ones.
    #[wasm_bindgen(js_name = changeWorld)]
    pub fn change_world(&mut self, world: &World) -> Answer<()> {
        Ok(self.inner.change_world(&world.0)?)
    }

    /// Runs all that happens in a span of the world's time. How time is sliced never changes the history.
    pub fn advance(&mut self, #[wasm_bindgen(unchecked_param_type = "Span")] span: JsValue) -> Answer<()> {
        Ok(self.inner.advance(values::span(&span)?)?)
    }

    /// Advances by at most `span`, and returns once `budget` of wall time is spent.
    #[wasm_bindgen(js_name = advanceWithin, unchecked_return_type = "Progress")]
    pub fn advance_within(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Span")] span: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Span")] budget: JsValue,
    ) -> Answer {
        let done = self.inner.advance_within(values::span(&span)?, values::span(&budget)?)?;
        let [advanced, remaining] = [done.advanced, done.remaining].map(millis);
        Ok(plain(&json!({"advanced_ms": advanced, "remaining_ms": remaining, "settled": done.settled})))
    }

    /// Advances, but stops just after the first event that passes the filter, and returns it.
    #[wasm_bindgen(unchecked_return_type = "LociEvent | null")]
    pub fn skip(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Span")] span: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Filter")] until: JsValue,
    ) -> Answer {
        Ok(plain(&self.inner.skip(values::span(&span)?, &described(&until)?)?))
    }

    /// Carries out all of a script's commands, such as a journal's, and stops at the last.
    pub fn replay(&mut self, #[wasm_bindgen(unchecked_param_type = "string")] script: JsValue) -> Answer<()> {
        Ok(self.inner.replay(&Script::parse(&described::<String>(&script)?)?)?)
    }

    /// Lets the settlements that nobody watches trail the present, so that a rush in them is spread over frames.
    #[wasm_bindgen(js_name = allowTrailing)]
    pub fn allow_trailing(&mut self, #[wasm_bindgen(unchecked_param_type = "Span")] most: JsValue) -> Answer<()> {
        values::span(&most).map(|most| self.inner.allow_trailing(most))
    }

    /// Brings every settlement up to the present.
    pub fn settle(&mut self) {
        self.inner.settle();
    }

    /// Keeps the events that pass a filter for `drainEvents`. Returns a number for `unsubscribe`.
    pub fn subscribe(
        &mut self,
        #[wasm_bindgen(unchecked_optional_param_type = "Filter")] filter: JsValue,
    ) -> Answer<u32> {
        let subscription = self.inner.subscribe(described(&filter)?)?;
        self.subscribed += 1;
        self.subscriptions.insert(self.subscribed, subscription);
        Ok(self.subscribed)
    }

    /// Ends a subscription.
    pub fn unsubscribe(&mut self, subscription: u32) {
        self.subscriptions.remove(&subscription).into_iter().for_each(|it| self.inner.unsubscribe(it));
    }

    /// The events since the last call, in order of time.
    #[wasm_bindgen(js_name = drainEvents, unchecked_return_type = "LociEvent[]")]
    pub fn drain_events(&mut self) -> JsValue {
        plain(&self.inner.drain_events().collect::<Vec<_>>())
    }

    /// Starts a journal afresh, or stops it.
    #[wasm_bindgen(js_name = recordCommands)]
    pub fn record_commands(&mut self, record: bool) {
        self.inner.record_commands(record);
    }

    /// Every command since the journal began, as a script that replays to the same hash.
    pub fn journal(&self) -> Option<String> {
        self.inner.journal()
    }

    /// Times each settlement, or each rule too, from zero. A browser's clock is coarse, so the figures are too.
    #[wasm_bindgen(js_name = recordCosts)]
    pub fn record_costs(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "'off' | 'settlements' | 'rules'")] what: JsValue,
    ) -> Answer<()> {
        self.inner.record_costs(match what.as_string().as_deref() {
            Some("off") => Costing::Off,
            Some("settlements") => Costing::Settlements,
            Some("rules") => Costing::Rules,
            _ => return Err(Thrown::wrong_type("expected \"off\", \"settlements\" or \"rules\"")),
        });
        Ok(())
    }

    /// Where the time has gone, or `null` unless that is being recorded.
    #[wasm_bindgen(unchecked_return_type = "Costs | null")]
    pub fn costs(&self) -> JsValue {
        plain(&self.inner.costs())
    }
}
