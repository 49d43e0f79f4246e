//! The files that cover a whole batch. They are made from the runs' own, one sample at a time, so memory does not grow.

use std::io::Write;
use std::path::PathBuf;

use loci_api::Error;
use loci_api::files::Draft;

use super::{Folder, RUNS};
use crate::csv_writer::{Cell, CsvWriter};
use crate::report::{BatchStatus, Report};
use crate::storage::drafts;
use crate::storage::lock::{LOCK_PERIOD, Lock};
use crate::storage::run_folder::{Ending, SAMPLES, snapshot_name};
use crate::storage::sample::{Reading, Sample};
use crate::sweep::timetable::DAY_MS;
use crate::sweep::{Sweep, Vary};

pub(super) const FILES: [&str; 5] = ["goods.csv", "activities.csv", "tracked.csv", "runs.csv", REPORT];
const REPORT: &str = "report.html";
const LOCK: &str = ".lock";

impl Folder<'_> {
    /// Writes the CSV files and the report, of all the runs that have ended.
    ///
    /// While runs are missing, that is left to any other command that is at it. Whoever ends the last run writes last.
    pub fn tabulate(&self) -> Result<BatchStatus, Error> {
        let _lock = loop {
            match Lock::try_take(&self.path.join(LOCK))? {
                Some(lock) => break lock,
                None => match self.status() {
                    status if status.missing > 0 => return Ok(status),
                    _ => std::thread::sleep(LOCK_PERIOD * 10),
                },
            }
        };
        drafts::clear(&self.path, &self.part.tag())?;
        let write = || drafts::insisting(|| self.write_tables());
        let written = write()?;
        // Without locks, these may just have replaced the complete tables of a command that began later.
        if written.missing > 0 && self.status().missing == 0 { write() } else { Ok(written) }
    }

    fn status(&self) -> BatchStatus {
        let (sweep, mut status) = (self.batch.sweep(), BatchStatus::default());
        (1..=sweep.runs()).for_each(|run| status.count(sweep, run, self.run(run).ending().as_ref()));
        status
    }

    fn write_tables(&self) -> Result<BatchStatus, Error> {
        let (sweep, mut status) = (self.batch.sweep(), BatchStatus::default());
        let (mut tables, mut report) = (Tables::begin(self)?, Report::new(&self.batch.manifest));
        let values: Vec<Vec<Cell>> = sweep.vary.iter().map(Vary::cells).collect();
        for run in 1..=sweep.runs() {
            let ending = self.run(run).ending();
            status.count(sweep, run, ending.as_ref());
            let (Some(ending), (variant, seed)) = (ending, sweep.variant_and_seed(run)) else { continue };
            let varied = values.iter().zip(sweep.choices(variant)).map(|(values, choice)| values[choice].clone());
            let lead: Vec<Cell> = [run.into(), seed.into()].into_iter().chain(varied).collect();
            tables.add_run(sweep, run, &lead, &ending)?;
            if matches!(ending, Ending::Done { .. }) {
                self.each_sample(run, |sample| {
                    tables.add_sample(sweep, &lead, &sample)?;
                    report.add(variant, sample);
                    Ok(())
                })?;
            }
        }
        let path = self.path.join(REPORT);
        let page = Draft::new(&path, &self.part.tag()).and_then(|mut draft| {
            draft.write_all(report.page(&status).as_bytes())?;
            draft.replace()
        });
        page.map_err(Error::writing(&path))?;
        tables.publish().map(|()| status)
    }

    fn each_sample(&self, run: u64, mut take: impl FnMut(Sample) -> Result<(), Error>) -> Result<(), Error> {
        let (folder, mut reached) = (self.run(run), None);
        for (sample, _) in folder.samples() {
            reached = Some(sample.time_ms);
            take(sample)?;
        }
        if reached == Some(self.batch.sweep().for_ms) {
            return Ok(());
        }
        folder.reopen()?;
        Err(Error::Command(format!(
            "{} is damaged; the same command will mend it",
            folder.path.join(SAMPLES).display()
        )))
    }
}

struct Tables {
    goods: Table,
    activities: Table,
    tracked: Table,
    runs: Table,
}

impl Tables {
    fn begin(folder: &Folder) -> Result<Self, Error> {
        let sweep = folder.batch.sweep();
        let table = |name: &str, columns: &[&str]| {
            let lead = ["run", "seed"].into_iter().chain(sweep.vary.iter().map(|vary| &*vary.key));
            Table::begin(folder, name, &lead.chain(columns.iter().copied()).collect::<Vec<_>>())
        };
        let [goods, activities, tracked, runs, _] = FILES;
        Ok(Self {
            goods: table(goods, &["time_ms", "days", "good", "held", "made", "used"])?,
            activities: table(activities, &["time_ms", "days", "activity", "rounds", "done", "failed", "interrupted"])?,
            tracked: table(tracked, &["time_ms", "days", "name", "value", "text"])?,
            runs: table(runs, &["status", "hash", "actors", "decisions", "stalled", "snapshot", "error"])?,
        })
    }

    fn add_run(&mut self, sweep: &Sweep, run: u64, lead: &[Cell], ending: &Ending) -> Result<(), Error> {
        use Cell::Empty;
        let snapshot = sweep.snapshots.then(|| format!("{RUNS}/{run}/{}", snapshot_name(sweep.for_ms)));
        let cells = match ending {
            &Ending::Done { ref hash, actors, decisions, stalled } => {
                let (hash, snapshot) = (hash.as_str().into(), snapshot.as_deref().into());
                ["done".into(), hash, actors.into(), decisions.into(), stalled.into(), snapshot, Empty]
            }
            Ending::Failed { error } => {
                let error = error.split_whitespace().collect::<Vec<_>>().join(" ");
                ["failed".into(), Empty, Empty, Empty, Empty, Empty, Cell::Text(error)]
            }
        };
        self.runs.row(&[lead, &cells])
    }

    fn add_sample(&mut self, sweep: &Sweep, lead: &[Cell], sample: &Sample) -> Result<(), Error> {
        let time = [sample.time_ms.into(), (sample.time_ms as f64 / DAY_MS).into()];
        for (good, counts) in &sample.goods {
            self.goods.row(&[lead, &time, &[good.as_str().into()], &counts.map(Cell::from)])?;
        }
        for (activity, counts) in &sample.activities {
            self.activities.row(&[lead, &time, &[activity.as_str().into()], &counts.map(Cell::from)])?;
        }
        for (track, reading) in sweep.track.iter().zip(&sample.tracked) {
            let (number, text) = (reading.as_ref().and_then(Reading::number), reading.as_ref().and_then(Reading::text));
            self.tracked.row(&[lead, &time, &[track.name.as_str().into(), number.into(), text.into()]])?;
        }
        Ok(())
    }

    /// `runs.csv` is last, so that a run that is listed there is in all the others.
    fn publish(self) -> Result<(), Error> {
        [self.goods, self.activities, self.tracked, self.runs].into_iter().try_for_each(Table::publish)
    }
}

/// A CSV file that is still a draft.
struct Table {
    path: PathBuf,
    csv: CsvWriter<Draft>,
}

impl Table {
    fn begin(folder: &Folder, name: &str, columns: &[&str]) -> Result<Self, Error> {
        let path = folder.path.join(name);
        let csv =
            Draft::new(&path, &folder.part.tag()).and_then(|draft| CsvWriter::new(draft, columns.iter().copied()));
        let csv = csv.map_err(Error::writing(&path))?;
        Ok(Self { path, csv })
    }

    fn row(&mut self, parts: &[&[Cell]]) -> Result<(), Error> {
        self.csv.row(parts.iter().copied().flatten()).map_err(Error::writing(&self.path))
    }

    fn publish(self) -> Result<(), Error> {
        self.csv.finish().and_then(Draft::replace).map_err(Error::writing(&self.path))
    }
}
