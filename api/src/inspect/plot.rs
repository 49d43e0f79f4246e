//! Plots and their runs, read one at a time.

use std::time::Duration;

use loci_engine::plots::endings::Endings;
use loci_engine::plots::ready_at;
use loci_engine::plots::state::BEAT;
use loci_rules::plot::Plot as Rule;

use super::Census;
use crate::names::Names;
use crate::read::instance::Running;
use crate::time::since_start;
use crate::{PlotInstance, PlotState, Simulation};

/// One plot. Unlike [`Simulation::plots`], it spells out only the instances that are asked for.
#[derive(Clone, Debug)]
pub struct Plot<'a> {
    names: Names<'a>,
    rule: &'a Rule,
    running: Vec<Running<'a>>,
    endings: Endings,
}

/// An instance of a plot that has not ended, or the only run of a plot that has no instances.
#[derive(Clone, Copy, Debug)]
pub struct PlotRun<'a> {
    names: Names<'a>,
    running: Running<'a>,
}

impl<'a> Plot<'a> {
    /// A world's, in the declared order, as far as each settlement has got.
    pub fn all(simulation: &'a Simulation) -> Vec<Self> {
        let (names, engine) = (simulation.names(), simulation.engine());
        let rules = names.realm.world().rules.repertoire.plots.iter().zip(engine.endings());
        let mut all: Vec<_> = rules.map(|(rule, endings)| Self { names, rule, running: Vec::new(), endings }).collect();
        engine.instances().into_iter().for_each(|running| all[running.0.plot].running.push(running));
        all
    }

    /// Its name.
    pub fn name(&self) -> &'a str {
        &self.rule.name
    }

    /// Whether it has `each` or `opens`.
    pub fn has_instances(&self) -> bool {
        self.rule.has_instances()
    }

    /// Leaves the runs whose site or cast is in a census, and nothing of those that have ended.
    #[must_use]
    pub fn within(mut self, census: &Census) -> Self {
        let takes_in = census.membership_by_id();
        self.running.retain(|(id, progress, _)| {
            id.site.some().into_iter().chain(progress.engaged().map(|(_, member)| member.thing)).any(&takes_in)
        });
        Self { endings: Endings::none(self.rule), ..self }
    }

    /// Its net, with the tokens and firings of all its runs together. The cast and the instances are left empty.
    pub fn net(&self) -> PlotState {
        PlotState::net(self.names.realm, self.rule, &self.running, self.endings.clone())
    }

    /// In order of site and number.
    pub fn runs(&self) -> impl Iterator<Item = PlotRun<'a>> {
        let listed =
            self.running.iter().filter(|(_, progress, _)| !self.has_instances() || progress.has_run(self.rule));
        listed.map(|&running| PlotRun { names: self.names, running })
    }
}

impl<'a> PlotRun<'a> {
    fn rule(&self) -> &'a Rule {
        &self.names.realm.world().rules.repertoire.plots[self.running.0.plot]
    }

    /// Its tokens, cast and values.
    pub fn state(&self) -> PlotInstance {
        PlotInstance::new(self.names.realm, &self.running)
    }

    /// The transition that fired last, and when since the world's start.
    pub fn last_fired(&self) -> Option<(&'a str, Duration)> {
        let standings = self.rule().transitions.iter().zip(&self.running.1.transitions);
        let fired = standings.filter_map(|(rule, standing)| Some((rule.name.as_str(), standing.last_fired?)));
        fired.max_by_key(|&(_, time)| time).map(|(name, time)| (name, since_start(time)))
    }

    /// Each transition that has its tokens and waits for its `after`, with the time at which that is up.
    pub fn due(&self) -> impl Iterator<Item = (&'a str, Duration)> + use<'a> {
        let (realm, (id, progress, _)) = (self.names.realm, self.running);
        let standings = self.rule().transitions.iter().zip(&progress.transitions).enumerate();
        standings.filter(|(_, (_, it))| it.enabled.is_some()).filter_map(move |(nth, (rule, standing))| {
            let ready = ready_at(realm.world(), id, nth, standing, realm.seed());
            (ready > realm.now()).then(|| (rule.name.as_str(), since_start(ready.round_up(BEAT))))
        })
    }

    /// Each scene whose cast is gathering, with its site and the time by which it must have started.
    pub fn gatherings(&self) -> impl Iterator<Item = (&'a str, String, Duration)> + use<'a> {
        let atlas = self.names.atlas();
        self.rule().transitions.iter().zip(&self.running.1.transitions).filter_map(move |(rule, standing)| {
            let scene = standing.gathering.as_ref()?;
            Some((rule.name.as_str(), atlas.name(scene.site), since_start(scene.deadline)))
        })
    }
}
