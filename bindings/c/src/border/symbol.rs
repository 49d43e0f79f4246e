//! Texts as numbers, so that the structs of a frame hold no pointers and nobody compares or copies strings.
//!
//! One table serves the process, so a symbol outlasts every load and patch.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::{PoisonError, RwLock};

use crate::border::arguments::{output, text};
use crate::border::status::{Failure, LociStatus, guard};

/// A text: the name of an interaction, kind, anchor, prop or the like, or `host` data. 0 is none.
///
/// Equal texts have equal symbols, in every simulation, until the process ends. They count up from 1, so they can
/// index an array. Do not save one: the next process numbers them differently.
pub type LociSymbol = u32;

struct Table {
    /// Each ends with a 0, for C.
    texts: Vec<&'static str>,
    symbols: BTreeMap<&'static str, LociSymbol>,
}

static TABLE: RwLock<Table> = RwLock::new(Table { texts: Vec::new(), symbols: BTreeMap::new() });

pub fn intern(text: &str) -> LociSymbol {
    if text.is_empty() {
        return 0;
    }
    let known = TABLE.read().unwrap_or_else(PoisonError::into_inner).symbols.get(text).copied();
    known.unwrap_or_else(|| add(text))
}

/// `check` tells the table's memory from a leak by this function's name.
#[inline(never)]
fn add(text: &str) -> LociSymbol {
    let Table { texts, symbols } = &mut *TABLE.write().unwrap_or_else(PoisonError::into_inner);
    symbols.get(text).copied().unwrap_or_else(|| {
        let (kept, symbol): (&str, _) = ([text, "\0"].concat().leak(), texts.len() as LociSymbol + 1);
        texts.push(kept);
        symbols.insert(&kept[..text.len()], symbol);
        symbol
    })
}

pub fn intern_some(text: Option<&str>) -> LociSymbol {
    text.map_or(0, intern)
}

fn terminated(symbol: LociSymbol) -> Option<&'static str> {
    TABLE.read().unwrap_or_else(PoisonError::into_inner).texts.get(symbol.checked_sub(1)? as usize).copied()
}

pub fn spell(symbol: LociSymbol, name: &str) -> Result<&'static str, Failure> {
    let text = terminated(symbol).map(|text| &text[..text.len() - 1]);
    text.ok_or_else(|| Failure::bad_argument(format!("`{name}` is {symbol}, and needs a symbol from loci_symbol")))
}

pub fn spell_some(symbol: LociSymbol, name: &str) -> Result<Option<&'static str>, Failure> {
    (symbol != 0).then(|| spell(symbol, name)).transpose()
}

/// The symbol of a text. That of the empty text is 0. Look those that you need up once, at the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_symbol(utf8: *const c_char, symbol: *mut LociSymbol) -> LociStatus {
    guard(|| unsafe {
        let symbol = output(symbol, "symbol")?;
        *symbol = intern(text(utf8, "utf8")?);
        Ok(())
    })
}

/// The text of a symbol, good until the process ends. Empty for 0, and for a number that is no symbol.
#[unsafe(no_mangle)]
pub extern "C" fn loci_symbol_text(symbol: LociSymbol) -> *const c_char {
    terminated(symbol).unwrap_or("\0").as_ptr().cast()
}
