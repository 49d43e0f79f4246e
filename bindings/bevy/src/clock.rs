//! From Bevy's time to the world's.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::Time;
use genius_loci::Error;

use crate::{Loci, Refused};

/// How the world's time follows Bevy's [`Time`]. It outlasts a load.
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LociClock {
    /// World seconds to one of Bevy's. 1 by default.
    pub speed: f64,
    /// Stops the world alone. Commands are still carried out.
    pub paused: bool,
    /// The wall time that a frame may spend advancing. What does not fit is made up in later frames. None by default.
    pub budget: Option<Duration>,
    /// The most world time that a budget may put off. Beyond it the world just runs slower. A minute by default.
    pub lag_max: Duration,
}

impl Default for LociClock {
    fn default() -> Self {
        Self { speed: 1.0, paused: false, budget: None, lag_max: Duration::from_secs(60) }
    }
}

impl LociClock {
    /// Sets [`speed`](Self::speed).
    #[must_use]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`budget`](Self::budget).
    #[must_use]
    pub fn with_budget(self, budget: Duration) -> Self {
        Self { budget: Some(budget), ..self }
    }

    fn run(&self, loci: &mut Loci, frame: Duration) -> Result<(), Error> {
        // A pause still lets the settlements that a budget left behind catch up, so that their events come.
        if self.paused {
            return self.advance(loci, Duration::ZERO).map(drop);
        }
        let span = Duration::try_from_secs_f64(frame.as_secs_f64() * self.speed)
            .map_err(|_| Error::Command(format!("the clock cannot run at a speed of {}", self.speed)))?;
        loci.owed = loci.owed.saturating_add(span);
        // Only whole milliseconds are passed on, so that what is left over is counted here alone.
        let advanced = self.advance(loci, loci.lag()).inspect_err(|_| loci.owed = Duration::ZERO)?;
        loci.owed = loci.owed.saturating_sub(advanced);
        loci.owed -= loci.lag().saturating_sub(self.lag_max);
        Ok(())
    }

    fn advance(&self, loci: &mut Loci, span: Duration) -> Result<Duration, Error> {
        match self.budget {
            Some(budget) => loci.advance_within(span, budget).map(|progress| progress.advanced),
            None => loci.advance(span).map(|()| span),
        }
    }
}

pub(crate) fn advance(
    mut loci: ResMut<Loci>,
    clock: Res<LociClock>,
    time: Res<Time>,
    mut refused: MessageWriter<Refused>,
) {
    if let Err(error) = clock.run(&mut loci, time.delta()) {
        refused.write(Refused { command: None, error });
    }
}
