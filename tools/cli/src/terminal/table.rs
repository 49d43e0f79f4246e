//! Text for a terminal: aligned columns, and numbers that can be read at a glance.

use std::fmt::Display;
use std::time::Duration;

/// A world's text must not be able to drive the terminal.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// Each line made [`plain`], indented and ended.
pub fn plain_lines(text: &impl Display, indent: &str) -> String {
    text.to_string().lines().map(|line| format!("{indent}{}\n", plain(line))).collect()
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits: Vec<char> = number.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// `1 actor`, `2 actors`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `870 ns`, `12.3 ms`.
pub fn brief(time: Duration) -> String {
    scaled(time.as_nanos() as f64, ["ns", "µs", "ms", "s"])
}

/// `512 B`, `1.25 GB`.
pub fn bytes(count: u64) -> String {
    scaled(count as f64, ["B", "KB", "MB", "GB"])
}

/// To three digits. Each unit is a thousand of the one before, and the first is never split.
fn scaled(amount: f64, units: [&str; 4]) -> String {
    let unit = [1e3, 1e6, 1e9].iter().take_while(|&&size| amount >= size).count();
    let amount = amount / 1e3_f64.powi(unit as i32);
    let decimals = [100.0, 10.0].iter().take_while(|&&bound| unit > 0 && amount < bound).count();
    format!("{amount:.decimals$} {}", units[unit])
}

/// A column whose heading starts with `>` is aligned to the right.
pub fn table(headings: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let headings = headings.iter().map(AsRef::as_ref);
    let titles = headings.clone().map(|heading| heading.strip_prefix('>').unwrap_or(heading).to_owned()).collect();
    let cells = |row: Vec<String>| row.iter().map(|cell| plain(cell)).collect::<Vec<_>>();
    let plain_rows: Vec<Vec<String>> = [titles].into_iter().chain(rows).map(cells).collect();
    let width = |column: usize| plain_rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let columns: Vec<(usize, bool)> =
        headings.enumerate().map(|(column, heading)| (width(column), heading.starts_with('>'))).collect();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&columns)
            .map(|(cell, &(width, right))| if right { format!("{cell:>width$}") } else { format!("{cell:width$}") });
        format!("{}\n", padded.collect::<Vec<_>>().join("  ").trim_end())
    };
    plain_rows.iter().map(line).collect()
}

#[test]
fn only_a_heading_is_aligned_by_its_first_sign() {
    assert_eq!(table(&["was", ">now"], [vec![">5".into(), "5".into()]]), "was  now\n>5     5\n");
}
