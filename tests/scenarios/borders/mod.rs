//! Borders exist for the threads. Rules read and write across them, and only goods and things need a carrier.

mod casting;
mod causes;
mod names;
mod reads;
mod roads;
mod writes;

use genius_loci::{Source, World};

use crate::story::{Story, load};

const MARCH: &str = include_str!("../worlds/march.toml");

/// The king does `work` in the keep at 01:10, and Ann does `act` in the east at 02:10.
fn march_text(work: &[&str], act: &[&str], more: &str) -> String {
    format!("{MARCH}\n{more}\n[interaction.work]\nthen = {work:?}\n[interaction.act]\nthen = {act:?}")
}

/// `more` goes on with the table of things.
fn march(work: &[&str], act: &[&str], more: &str) -> Source {
    Source::text(&march_text(work, act, more))
}

fn warnings(world: &World) -> Vec<String> {
    let messages = world.warnings().iter().map(|warning| warning.message().to_owned());
    messages.filter(|message| message.contains("another settlement")).collect()
}

impl Story {
    fn value(&self, expression: &str) -> String {
        self.simulation.evaluate(expression).unwrap().map_or("no value".into(), |value| value.to_string())
    }

    fn causes_of_failure(&self) -> Vec<String> {
        self.failed().filter_map(|attempt| attempt.why.clone()).collect()
    }

    fn go_on_in(&mut self, source: Source) -> &mut Self {
        self.simulation.change_world(&load(source)).unwrap_or_else(|error| panic!("{error}"));
        // They end what the new story has not seen begin.
        self.simulation.drain_events().for_each(drop);
        *self = Self::resuming(self.simulation.clone());
        self
    }
}
