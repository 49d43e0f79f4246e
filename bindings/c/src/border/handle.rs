//! Handles are serial numbers and not addresses, so one that has been freed is known for what it is.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use super::status::{Failure, LociStatus};

/// Each looks as aligned as any pointer.
const STEP: usize = 16;

/// One count for every type of handle, so that a world is never taken for a simulation.
static NEXT: AtomicUsize = AtomicUsize::new(STEP);

/// The live handles of one type.
pub struct Handles<T>(RwLock<BTreeMap<usize, Arc<T>>>);

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub fn hand_out(&self, owned: T) -> *mut T {
        let serial = NEXT.fetch_add(STEP, Ordering::Relaxed);
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(serial, Arc::new(owned));
        std::ptr::without_provenance_mut(serial)
    }

    pub fn get(&self, handle: *const T, name: &str) -> Result<Arc<T>, Failure> {
        if handle.is_null() {
            return Err(Failure::null(name));
        }
        let live = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&handle.addr()).cloned();
        live.ok_or_else(|| {
            Failure::new(LociStatus::BadHandle, format!("`{name}` has been freed, or is no such handle"))
        })
    }

    /// A call that is using it on another thread keeps it until that ends.
    pub fn free(&self, handle: *const T) {
        // It is dropped with the table unlocked, since that may wait for threads.
        let freed = take(&mut self.0.write().unwrap_or_else(PoisonError::into_inner), handle.addr());
        drop(freed);
    }
}

/// An emptied table gives its memory back, so that a leak checker sees only what the caller has not freed.
pub fn take<T>(table: &mut BTreeMap<usize, T>, key: usize) -> Option<T> {
    let taken = table.remove(&key);
    if table.is_empty() {
        table.clear();
    }
    taken
}
