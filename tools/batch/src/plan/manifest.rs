//! `manifest.json`: all that decides a batch's results, and nothing else. Equal manifests are the same batch.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sweep::Sweep;

/// The version of a batch folder's layout.
pub const FORMAT: u32 = 1;
pub const ENGINE: &str = env!("CARGO_PKG_VERSION");
const QUOTED_LETTERS_MAX: usize = 120;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub engine: String,
    pub world: String,
    /// Of the world's files and of `set`.
    pub world_hash: String,
    pub runs: u64,
    #[serde(flatten)]
    pub sweep: Sweep,
    pub script: Option<String>,
    pub variants: Vec<Variant>,
}

/// One combination of the varied values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    pub set: Vec<String>,
    /// Of the world that it starts in, and then of each that the script leads to.
    pub world_hashes: Vec<String>,
}

impl Manifest {
    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest is plain data") + "\n"
    }

    /// How a folder's manifest differs from this one, in words.
    pub fn differences_from(&self, text: &[u8]) -> Vec<String> {
        let there: Value = serde_json::from_slice(text).unwrap_or_default();
        let here = serde_json::to_value(self).expect("a manifest is plain data");
        if !there["format"].is_u64() || !there["engine"].is_string() {
            return vec!["its manifest.json is damaged, or is not that of a batch".into()];
        }
        let mut fields: Vec<&str> = here.as_object().into_iter().flatten().map(|(field, _)| &**field).collect();
        fields.retain(|&field| here[field] != there[field]);
        // Some fields follow from others, and would only repeat them.
        for (cause, effects) in [("set", "world_hash"), ("vary", "world_hash"), ("seeds", "runs"), ("vary", "runs")] {
            if fields.contains(&cause) {
                fields.retain(|&field| field != effects);
            }
        }
        if fields.contains(&"format") {
            fields = vec!["format"];
        } else if fields.len() > 1 {
            fields.retain(|&field| field != "variants");
        }
        let describe = |field: &str| match field {
            "world_hash" => "the world's files have changed".into(),
            "variants" => "a file that the script loads has changed".into(),
            _ => format!("`{field}` is {} there, and {} here", brief(&there[field]), brief(&here[field])),
        };
        fields.into_iter().map(describe).collect()
    }
}

fn brief(value: &Value) -> String {
    let text = value.to_string();
    text.char_indices().nth(QUOTED_LETTERS_MAX).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}

pub fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}
