//! Answers with lists and sentences in them, such as memories. Each is a tree of structs that one call frees.

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::sync::{Mutex, PoisonError};

use super::handle::take;

/// Owns all that one reading points to.
#[derive(Default)]
pub struct Arena(Vec<Box<dyn Any>>);

// It holds only plain data, and pointers into itself.
unsafe impl Send for Arena {}

/// By the address of each root.
static LIVE: Mutex<BTreeMap<usize, Arena>> = Mutex::new(BTreeMap::new());

impl Arena {
    /// Builds a reading, which lives until `loci_reading_free`.
    pub fn hand_out<T: 'static>(build: impl FnOnce(&mut Self) -> T) -> *const T {
        let mut arena = Self::default();
        let root = build(&mut arena);
        let root = arena.keep(vec![root]).0;
        LIVE.lock().unwrap_or_else(PoisonError::into_inner).insert(root.addr(), arena);
        root
    }

    /// The first element, which is null if there is none, and how many there are.
    pub fn list<S, T: 'static>(
        &mut self,
        sources: impl IntoIterator<Item = S>,
        mut build: impl FnMut(&mut Self, S) -> T,
    ) -> (*const T, usize) {
        let items = sources.into_iter().map(|source| build(self, source)).collect();
        self.keep(items)
    }

    pub fn text(&mut self, text: &str) -> *const c_char {
        self.keep([text.as_bytes(), &[0]].concat()).0.cast()
    }

    fn keep<T: 'static>(&mut self, items: Vec<T>) -> (*const T, usize) {
        if items.is_empty() {
            return (std::ptr::null(), 0);
        }
        let kept = (items.as_ptr(), items.len());
        self.0.push(Box::new(items));
        kept
    }
}

/// Frees a reading, such as a `LociPlots`, and all that it points to. Until then it stays as it was read, even if its
/// simulation is freed. Its texts are never null. Null, or any pointer that is no reading, is left alone.
#[unsafe(no_mangle)]
pub extern "C" fn loci_reading_free(reading: *const c_void) {
    take(&mut LIVE.lock().unwrap_or_else(PoisonError::into_inner), reading.addr());
}
