//! All that is left of a plot's instances once they have ended.

use loci_rules::Time;
use loci_rules::plot::Plot;

use super::state::{InstanceStatus, PlotState};

/// Its lists are in step with the plot's own. Each stage has its own, and only their sum has a meaning.
#[derive(Clone, Debug)]
pub struct Endings {
    pub count: u64,
    /// The events that would have opened an instance, had there not been too many open.
    pub turned_away: u64,
    /// Those that were left in places from which no transition takes.
    pub tokens: Vec<u64>,
    /// How often each transition fired in them, and when it last did.
    pub firings: Vec<(u64, Option<Time>)>,
    /// When the last to have failed ended, and why it had.
    pub failure: Option<(Time, String)>,
}

impl Endings {
    pub fn none(plot: &Plot) -> Self {
        let (tokens, firings) = (vec![0; plot.places.len()], vec![(0, None); plot.transitions.len()]);
        Self { count: 0, turned_away: 0, tokens, firings, failure: None }
    }

    /// Counts how a run of the net has ended.
    pub(super) fn note_end(&mut self, plot: &Plot, progress: &PlotState, now: Time) {
        self.count = self.count.saturating_add(progress.has_run(plot).into());
        for (place, &tokens) in progress.tokens.iter().enumerate().filter(|&(at, &it)| it > 0 && plot.is_final(at)) {
            self.tokens[place] = self.tokens[place].saturating_add(tokens.into());
        }
        self.failure = self.failure.take().max(progress.failure.clone().map(|why| (now, why)));
    }

    pub fn note_firings(&mut self, plot: &Plot, progress: &PlotState) {
        for ((sum, standing), rule) in self.firings.iter_mut().zip(&progress.transitions).zip(&plot.transitions) {
            // The one that stands counts what it opens for its dice alone. The firing is the new instance's.
            if rule.opens.is_none() || progress.status == InstanceStatus::Opened {
                *sum = (sum.0.saturating_add(standing.firings), sum.1.max(standing.last_fired));
            }
        }
    }

    pub fn add(&mut self, more: &Self) {
        self.count = self.count.saturating_add(more.count);
        self.turned_away = self.turned_away.saturating_add(more.turned_away);
        self.tokens.iter_mut().zip(&more.tokens).for_each(|(sum, tokens)| *sum = sum.saturating_add(*tokens));
        for (sum, firings) in self.firings.iter_mut().zip(&more.firings) {
            *sum = (sum.0.saturating_add(firings.0), sum.1.max(firings.1));
        }
        self.failure = self.failure.take().max(more.failure.clone());
    }
}
