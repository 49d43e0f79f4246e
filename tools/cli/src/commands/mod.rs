//! One module for each subcommand. Their flags are in `arguments`.

mod audit;
mod bake;
mod batch;
mod bench;
mod check;
mod diff;
mod history;
mod new;
mod recall;
mod run;
mod show;
mod view;
mod why;

use loci_api::Source;

use crate::arguments::Command;
use crate::failure::Printed;

pub fn run(command: Command) -> Printed {
    match command {
        Command::Run { world, seed, flags } => run::start(&world, seed, &flags),
        Command::Resume { snapshot, world, set, flags } => run::resume(&snapshot, world.as_deref(), &set, &flags),
        Command::Check { world, against, json } => check::check(&world, against.as_deref(), json),
        Command::Show(flags) => show::show(&flags),
        Command::Diff(flags) => diff::diff(&flags),
        Command::Why { snapshot, actor, json } => why::why(&snapshot, &actor, json),
        Command::Audit { world, flags } => audit::audit(&world, &flags),
        Command::Bake { world, out } => bake::bake(&world, out),
        Command::Recall(flags) => recall::recall(&flags),
        Command::History { snapshot, id, only, json } => history::history(&snapshot, id.as_deref(), &only, json),
        Command::View(flags) => view::view(&flags),
        Command::Batch(flags) => batch::batch(&flags),
        Command::Bench(flags) => bench::bench(&flags),
        Command::New { dir } => new::new(&dir),
        Command::Schema => Ok(Source::schema()),
    }
}
