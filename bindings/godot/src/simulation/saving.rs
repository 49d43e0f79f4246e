//! Saves and loads.

use genius_loci::Simulation;
use godot::classes::FileAccess;
use godot::global::Error as Code;
use godot::prelude::*;

use super::{LociSimulation, emit};
use crate::fault::Fault;
use crate::values;

#[godot_api(secondary)]
impl LociSimulation {
    /// Writes a snapshot, such as `user://slot-1.loci`. A failure leaves the earlier file whole.
    #[func]
    fn save(&self, path: GString) -> Code {
        self.outcome(self.simulation().and_then(|simulation| Ok(simulation.save(values::on_disk(&path))?)))
    }

    /// Saves this instant on another thread while the game goes on, and then emits `saved`.
    /// It is refused while an earlier save to the same path is under way.
    #[func]
    fn save_in_background(&mut self, path: GString) -> Code {
        let begun = self.running().and_then(|running| {
            if running.saves.0.iter().any(|(other, _)| *other == path) {
                return Err(Fault::new(Code::ERR_BUSY, format!("{path} is still being saved")));
            }
            let file = values::on_disk(&path);
            running.saves.0.push((path, running.simulation.in_background(move |copy| copy.save(file))?));
            Ok(())
        });
        self.outcome(begun)
    }

    /// Goes on from a snapshot's file, as `from_bytes` does.
    #[func(gd_self)]
    fn load(this: Gd<Self>, path: GString) -> Code {
        Self::begin(this, |node| {
            if !FileAccess::file_exists(&path) {
                return Err(Fault::new(Code::ERR_FILE_NOT_FOUND, format!("there is no save at {path}")));
            }
            node.restore(&FileAccess::get_file_as_bytes(&path))
        })
    }

    /// A snapshot, to keep inside the game's own save.
    #[func]
    fn to_bytes(&self) -> PackedByteArray {
        self.read(|simulation| Ok(simulation.to_bytes().into()))
    }

    /// Goes on from a snapshot, fitted to `world` as that is now. With no `world`, it runs the one that the snapshot
    /// carries. If it fails, the present history goes on.
    #[func(gd_self)]
    fn from_bytes(this: Gd<Self>, snapshot: PackedByteArray) -> Code {
        Self::begin(this, |node| node.restore(&snapshot))
    }
}

impl LociSimulation {
    fn restore(&self, snapshot: &PackedByteArray) -> Result<Simulation, Fault> {
        Ok(match self.world {
            Some(_) => Simulation::from_bytes_in(snapshot.as_slice(), &self.read_world()?)?,
            None => Simulation::from_bytes(snapshot.as_slice())?,
        })
    }

    pub(super) fn tell_of_saves(this: &Gd<Self>) {
        let mut ended = Vec::new();
        if let Some(running) = &mut this.clone().bind_mut().running {
            running
                .saves
                .0
                .retain(|(path, save)| save.take().map(|result| ended.push((path.clone(), result))).is_none());
        }
        for (path, result) in ended.into_iter().take_while(|_| this.is_instance_valid()) {
            let code = this.bind().outcome(result.map_err(Fault::from));
            emit(this, "saved", &[path.to_variant(), code.ord().to_variant()]);
        }
    }
}
