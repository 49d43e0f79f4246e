//! Progress bars. Each vanishes with its work, and none is drawn unless standard error is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 1000;

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn bar_with_message(length: u64) -> ProgressBar {
    bar(length, "{wide_bar} {percent:>3}%  {msg}  {eta} left")
}

/// For work that tells what share of it is done.
pub fn with_progress<T>(work: impl FnOnce(&(dyn Fn(f64) + Sync)) -> T) -> T {
    let bar = bar(STEPS, "{wide_bar} {percent}%, {eta} left");
    work(&|share| bar.set_position((share * STEPS as f64) as u64))
}
