//! Tables that are filled on first use, shared by all threads, and bounded in size.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub const BYTES_MAX: usize = 64 << 20;

#[derive(Debug)]
pub struct Memo<T> {
    entries: Box<[OnceLock<Box<T>>]>,
    bytes: AtomicUsize,
    bytes_max: usize,
}

impl<T> Memo<T> {
    pub fn new(entries: usize) -> Self {
        Self::within(entries, BYTES_MAX)
    }

    pub fn within(entries: usize, bytes_max: usize) -> Self {
        Self { entries: (0..entries).map(|_| OnceLock::new()).collect(), bytes: AtomicUsize::new(0), bytes_max }
    }

    /// `None` once the memo is full. Which entries made it in depends on thread timing,
    /// so a caller must reach the same answer without one.
    #[inline]
    pub fn get(&self, index: usize, bytes: usize, make: impl FnOnce() -> T) -> Option<&T> {
        let entry = &self.entries[index];
        if let Some(found) = entry.get() {
            return Some(found);
        }
        if self.bytes.load(Ordering::Relaxed) + bytes > self.bytes_max {
            return None;
        }
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
        Some(entry.get_or_init(|| Box::new(make())))
    }
}
