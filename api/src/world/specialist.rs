//! Makes any specialist that serde can write into one that snapshots can save.

use loci_rules::specialist::{Prototype, Savable, Specialist};
use loci_save::{pack_state, unpack_state};
use serde::Serialize;
use serde::de::DeserializeOwned;

struct Serialised<T>(T);

pub(crate) fn prototype<T: Specialist + Clone + Serialize + DeserializeOwned + 'static>(code: T) -> Prototype {
    Prototype(Box::new(Serialised(code)))
}

impl<T: Specialist + Clone + Serialize + DeserializeOwned + 'static> Savable for Serialised<T> {
    fn code(&mut self) -> &mut dyn Specialist {
        &mut self.0
    }

    fn copy(&self) -> Prototype {
        prototype(self.0.clone())
    }

    fn save(&self) -> Result<Vec<u8>, String> {
        pack_state(&self.0)
    }

    fn restore(&self, saved: &[u8]) -> Result<Prototype, String> {
        unpack_state::<T>(saved).map(prototype)
    }
}
