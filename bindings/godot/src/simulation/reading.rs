//! Questions about the whole world. None changes anything.

use genius_loci::inspect::{Area, Outline};
use genius_loci::{Ref, Simulation};
use godot::prelude::*;

use super::LociSimulation;
use crate::fault::Fault;
use crate::thing::LociThing;
use crate::values;

#[godot_api(secondary)]
impl LociSimulation {
    /// Whether it has started, or loaded a save.
    #[func]
    fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// The message of the latest call that failed.
    #[func]
    fn get_last_error(&self) -> GString {
        GString::from(&*self.last_error.borrow())
    }

    /// Seconds since the world's start.
    #[func]
    fn get_time(&self) -> f64 {
        self.read(|simulation| Ok(simulation.now().as_secs_f64()))
    }

    /// The time of day in hours, from 0 to 24.
    #[func]
    fn get_hour(&self) -> f64 {
        self.read(|simulation| Ok(simulation.clock().as_secs_f64() / 3600.0 % 24.0))
    }

    /// Such as `day 8, monday, 05:00`.
    #[func]
    fn get_date(&self) -> GString {
        self.read(|simulation| Ok(GString::from(&simulation.date())))
    }

    /// How long a tile is, in the game's units.
    #[func]
    fn get_tile_size(&self) -> f64 {
        self.read(|simulation| Ok(simulation.world().space().units_per_tile))
    }

    /// A hash of the whole state, as the `loci` command prints it. It reads everything, so it is not for each frame.
    #[func]
    fn get_hash(&self) -> GString {
        self.read(|simulation| Ok(GString::from(&format!("{:016x}", simulation.hash()))))
    }

    /// With `keeps_journal`, every command so far, as a script that `loci run --script` replays to the same hash.
    #[func]
    fn get_journal(&self) -> GString {
        self.read(|simulation| Ok(GString::from(&simulation.journal().unwrap_or_default())))
    }

    /// Whether an area or a thing is in the world now. It pushes no error.
    #[func]
    fn has_thing(&self, thing: Variant) -> bool {
        self.simulation().and_then(|it| Ok(it.thing(values::described::<Ref>(&thing)?)?)).is_ok()
    }

    /// An area or a thing.
    #[func]
    fn get_thing(&self, thing: Variant) -> Option<Gd<LociThing>> {
        self.read(|simulation| Ok(Some(self.handle(simulation.thing(values::described::<Ref>(&thing)?)?.id()))))
    }

    /// The smallest area at a `Vector3` or a `Vector2`, or else the nearest.
    #[func]
    fn get_area_at(&self, point: Variant) -> Option<Gd<LociThing>> {
        self.read(|it| Ok(Some(self.handle(it.thing(it.place_at(values::described(&point)?)?.holder())?.id()))))
    }

    /// The things that a query stands for. Its keys are `inside`, `kind`, `matching`, `actors`, `expanded`, and `near`
    /// with `within`, which is in tiles along the route and puts the nearest first.
    #[func]
    fn select(&self, query: Variant) -> Array<Gd<LociThing>> {
        self.read(|it| Ok(it.select(&values::described(&query)?)?.into_iter().map(|id| self.handle(id)).collect()))
    }

    /// The value of an expression over full names, such as `pub/bar.ale > 0`.
    #[func]
    fn evaluate(&self, expression: GString) -> Variant {
        self.read(|simulation| Ok(values::prop(simulation.evaluate(&expression.to_string())?)))
    }

    /// The ground of an area and all that is in it, for drawing. Each floor has its `area`, its `anchors`, and `rows` of
    /// `.` and `#`. A tile's corner is at `origin + across * x + down * y`.
    #[func]
    fn get_floors(&self, area: Variant) -> Array<VarDictionary> {
        let floor = |outline: Outline| {
            let anchors = outline
                .anchors
                .iter()
                .fold(VarDictionary::new(), |all, (name, &at)| values::with_vector(all, name, at));
            let mut floor = [("origin", outline.origin), ("across", outline.across), ("down", outline.down)]
                .into_iter()
                .fold(values::dictionary(&outline), |floor, (key, point)| values::with_vector(floor, key, point));
            floor.set("anchors", &anchors);
            floor
        };
        self.read(|it| {
            Ok(Outline::all_in(Area::find(it, values::described::<Ref>(&area)?)?).into_iter().map(floor).collect())
        })
    }

    /// The `host` data of a table such as `world`, `kind.door` or `interaction.open`.
    #[func]
    fn get_host(&self, table: GString) -> Variant {
        self.read(|simulation| Ok(values::host(simulation.world().host(&table.to_string()))))
    }

    /// Each plot's places, transitions and cast, by name.
    #[func]
    fn get_plots(&self) -> VarDictionary {
        self.read(|simulation| Ok(values::dictionary(&simulation.plots())))
    }

    /// Totals since the world's start, and who is stalled, as `loci run --json` has them.
    #[func]
    fn get_summary(&self) -> VarDictionary {
        self.read(|simulation| Ok(values::dictionary(&simulation.summary())))
    }
}

impl LociSimulation {
    /// The answer, or after an error, an empty one.
    pub fn read<T: Default>(&self, question: impl FnOnce(&Simulation) -> Result<T, Fault>) -> T {
        self.simulation().and_then(question).map_err(|fault| self.report(fault)).unwrap_or_default()
    }
}
