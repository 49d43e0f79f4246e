//! Running a simulation on a thread of its own, so that the game's thread never waits for it.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use parking_lot::RwLock;

use crate::threads;
use crate::{Command, Error, Event, Pending, Simulation};

/// A view is published at least this often while there is work.
const SLICE: Duration = Duration::from_millis(4);

enum Job {
    Advance(Duration),
    Submit(Command),
    Call(Box<dyn FnOnce(&mut Simulation) + Send>),
}

/// What a [`Runner`] has to tell, in the order in which it came about.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// An event that the simulation is subscribed to.
    Event(Event),
    /// A command, or with none an advance, could not be carried out.
    Refused(Option<Command>, Error),
}

/// A simulation on its own thread. Work is done in the order in which it is asked for, so the history is as without it.
///
/// `V` is what the game wants to read each frame. It is made between two steps, so it shows one instant.
pub struct Runner<V> {
    jobs: Sender<Job>,
    notices: Receiver<Notice>,
    view: Arc<RwLock<Arc<V>>>,
    thread: JoinHandle<Simulation>,
}

impl<V: Send + Sync + 'static> Runner<V> {
    /// Starts the thread. `view` makes what [`Runner::view`] returns. Dropping the runner ends the thread once it is idle.
    pub fn start(
        simulation: Simulation,
        mut view: impl FnMut(&Simulation) -> V + Send + 'static,
    ) -> Result<Self, Error> {
        let ((jobs, inbox), (outbox, notices)) = (unbounded(), unbounded());
        let published = Arc::new(RwLock::new(Arc::new(view(&simulation))));
        let board = published.clone();
        let publish = move |simulation: &Simulation| {
            // The lock is held for the swap alone: the new view is made before, and the old one dropped after.
            let new = Arc::new(view(simulation));
            let old = std::mem::replace(&mut *board.write(), new);
            drop(old);
        };
        let thread = threads::spawn("loci-runner", move || serve(simulation, &inbox, &outbox, publish))?;
        Ok(Self { jobs, notices, view: published, thread })
    }

    /// Asks for so much more world time.
    pub fn advance(&self, span: Duration) {
        self.send(Job::Advance(span));
    }

    /// Asks for a command to be carried out after the time that has been asked for so far.
    pub fn submit(&self, command: Command) {
        self.send(Job::Submit(command));
    }

    /// Asks for anything else, such as a save or a query, in its turn.
    pub fn call<T: Send + 'static>(&self, work: impl FnOnce(&mut Simulation) -> T + Send + 'static) -> Pending<T> {
        let (result, reply) = Pending::new();
        self.send(Job::Call(Box::new(move |simulation| reply(work(simulation)))));
        result
    }

    /// After a panic in the host's own code the thread is gone, which [`Runner::stop`] reports.
    fn send(&self, job: Job) {
        _ = self.jobs.send(job);
    }

    /// How many requests are waiting. If this grows, the simulation is not keeping up.
    pub fn backlog(&self) -> usize {
        self.jobs.len()
    }

    /// The latest view.
    pub fn view(&self) -> Arc<V> {
        self.view.read().clone()
    }

    /// What has come since the last call. It does not wait.
    pub fn notices(&self) -> impl Iterator<Item = Notice> + '_ {
        self.notices.try_iter().take(self.notices.len())
    }

    /// Waits for all that has been asked for, and returns the simulation with the notices that have not been taken.
    pub fn stop(self) -> Result<(Simulation, Vec<Notice>), Error> {
        drop(self.jobs);
        Ok((
            self.thread.join().map_err(|_| Error::Command("the runner has stopped".into()))?,
            self.notices.try_iter().collect(),
        ))
    }
}

impl<V> std::fmt::Debug for Runner<V> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Runner").field("backlog", &self.jobs.len()).finish_non_exhaustive()
    }
}

fn serve(
    mut simulation: Simulation,
    jobs: &Receiver<Job>,
    notices: &Sender<Notice>,
    mut publish: impl FnMut(&Simulation),
) -> Simulation {
    let mut published = web_time::Instant::now();
    for job in jobs {
        let refusal = match job {
            Job::Advance(span) => simulation.advance(span).err().map(|error| Notice::Refused(None, error)),
            Job::Submit(command) => {
                simulation.submit(command.clone()).err().map(|error| Notice::Refused(Some(command), error))
            }
            Job::Call(work) => {
                // Whoever has a call's result has a view of all that came before it.
                publish(&simulation);
                work(&mut simulation);
                None
            }
        };
        simulation.drain_events().map(Notice::Event).chain(refusal).for_each(|notice| _ = notices.send(notice));
        if jobs.is_empty() || published.elapsed() >= SLICE {
            publish(&simulation);
            published = web_time::Instant::now();
        }
    }
    simulation
}
