//! A loaded world.

use std::collections::BTreeMap;

use loci::Source;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::values::{self, Answer, described};

/// A checked world. It never changes, and any number of simulations can share it.
#[wasm_bindgen]
pub struct World(pub(crate) loci::World);

impl World {
    fn load(source: Source, settings: &JsValue) -> Answer<Self> {
        let settings: Vec<String> = if settings.is_undefined() { Vec::new() } else { described(settings)? };
        Ok(Self(settings.iter().fold(source, |source, setting| source.set(setting)).load()?))
    }
}

#[wasm_bindgen]
impl World {
    /// One that is built in, such as `valley`. Each setting overrides a key, as in `area.village.count=100`.
    #[wasm_bindgen(js_name = builtIn)]
    pub fn built_in(
        #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "string[]")] settings: JsValue,
    ) -> Answer<Self> {
        Self::load(Source::built_in(&described::<String>(&name)?), &settings)
    }

    /// From the texts of a world's files by their names, such as `world.toml` and `prefabs/house.toml`.
    #[wasm_bindgen(js_name = fromFiles)]
    pub fn from_files(
        #[wasm_bindgen(unchecked_param_type = "Record<string, string> | Map<string, string>")] files: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "string[]")] settings: JsValue,
    ) -> Answer<Self> {
        Self::load(Source::files(described::<BTreeMap<String, String>>(&files)?), &settings)
    }

    /// Its `world.name`.
    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        self.0.name().into()
    }

    /// What is allowed, but unlikely to be meant.
    #[wasm_bindgen(getter, unchecked_return_type = "Mistake[]")]
    pub fn warnings(&self) -> JsValue {
        values::mistakes(self.0.warnings())
    }

    /// How much it has, as it begins.
    #[wasm_bindgen(getter, unchecked_return_type = "Record<'settlements' | 'areas' | 'things' | 'actors', number>")]
    pub fn counts(&self) -> JsValue {
        values::plain(&self.0.counts())
    }

    /// The game's unit and axes.
    #[wasm_bindgen(getter, unchecked_return_type = "Space")]
    pub fn space(&self) -> JsValue {
        let loci::Space { units_per_tile, up, handedness, .. } = self.0.space();
        let [up, handedness] = [format!("{up:?}"), format!("{handedness:?}")].map(|word| word.to_lowercase());
        values::plain(&json!({"units_per_tile": units_per_tile, "up": up, "handedness": handedness}))
    }

    /// The `host` data of a table such as `world` or `kind.door`, or `null`.
    #[wasm_bindgen(unchecked_return_type = "unknown")]
    pub fn host(&self, #[wasm_bindgen(unchecked_param_type = "string")] table: JsValue) -> Answer {
        Ok(values::parsed(self.0.host(&described::<String>(&table)?)))
    }
}
