//! What a batch reads at every sample.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::str::FromStr;

use loci_api::{Error, PlotState, Prop, Simulation};
use serde::{Deserialize, Serialize};

/// What stands before the names of a plot and of its place.
const PLOT: &str = "plot.";

/// An expression to read at every sample, written as `NAME=EXPRESSION`, or alone to be its own name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Track {
    pub name: String,
    pub expression: String,
}

impl FromStr for Track {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_comparison = |(name, rest): &(&str, &str)| name.ends_with(['<', '>', '!']) || rest.starts_with('=');
        let (name, expression) = text.split_once('=').filter(|halves| !is_comparison(halves)).unwrap_or((text, text));
        if name.trim().is_empty() || expression.trim().is_empty() {
            return Err("expected an expression, or NAME=EXPRESSION".into());
        }
        Ok(Self { name: name.trim().into(), expression: expression.trim().into() })
    }
}

impl Track {
    /// In its expression, `plot.NAME.PLACE` is the tokens in that place. `plots` are not looked at unless it has one.
    pub(crate) fn read(
        &self,
        simulation: &Simulation,
        plots: &impl Deref<Target = BTreeMap<String, PlotState>>,
    ) -> Result<Option<Prop>, Error> {
        // A thing may be called `plot`, and then it comes first.
        simulation.evaluate(&self.expression).or_else(|error| match with_tokens(&self.expression, plots) {
            Ok(expression) if expression != self.expression => simulation.evaluate(&expression),
            Err(unknown) if simulation.thing("plot").is_err() => Err(Error::Command(unknown)),
            _ => Err(error),
        })
    }
}

fn is_in_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_-/".contains(letter)
}

/// A name, and what follows it.
fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter| !is_in_a_name(letter)).unwrap_or(text.len()))
}

/// With a number for each place of a plot.
fn with_tokens(expression: &str, plots: &impl Deref<Target = BTreeMap<String, PlotState>>) -> Result<String, String> {
    let (mut done, mut rest) = (String::new(), expression);
    while let Some((before, after)) = rest.split_once(PLOT) {
        done += before;
        let is_quoted = done.matches(['\'', '"']).count() % 2 == 1;
        if is_quoted || done.ends_with(|letter| is_in_a_name(letter) || letter == '.') {
            (done, rest) = (done + PLOT, after);
            continue;
        }
        let (name, after) = split_name(after);
        let plot = plots.get(name).ok_or_else(|| unknown("plot", name, plots.keys()))?;
        let (place, after) = split_name(after.strip_prefix('.').ok_or(format!("write `plot.{name}.PLACE`"))?);
        let tokens = plot.places.get(place).ok_or_else(|| unknown("place", place, plot.places.keys()))?;
        (done, rest) = (format!("{done}{tokens}"), after);
    }
    Ok(done + rest)
}

fn unknown<'a>(what: &str, name: &str, valid: impl Iterator<Item = &'a String>) -> String {
    match valid.min_by_key(|other| strsim::damerau_levenshtein(name, other)) {
        Some(nearest) => format!("unknown {what} `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown {what} `{name}`; this world has none"),
    }
}
