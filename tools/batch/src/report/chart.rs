//! The two charts of a measure, as SVG: its course in time, and how the groups compare overall.

use std::fmt::Write;

use loci_api::Spread;

use super::{DAY_MS, Grouping, Series};
use crate::html::escaped;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 190.0;
/// The plot's left, right, top and bottom within those.
const PLOT: [f64; 4] = [42.0, 350.0, 8.0, 168.0];
const ROW_HEIGHT: f64 = 17.0;
const LABEL_LETTERS_MAX: usize = 20;
const LETTER_WIDTH: f64 = 6.2;

/// From values to a chart's coordinates.
#[derive(Clone, Copy)]
struct Scale {
    values: [f64; 2],
    ends: [f64; 2],
}

impl Scale {
    fn at(self, value: f64) -> f64 {
        let ([least, most], [from, to]) = (self.values, self.ends);
        // Halved, so that the widest range does not overflow.
        let share = if most > least { (value / 2.0 - least / 2.0) / (most / 2.0 - least / 2.0) } else { 0.5 };
        (10.0 * (from + (to - from) * share)).round() / 10.0
    }

    /// Round values within it, and how far apart they are.
    fn ticks(self) -> (Vec<f64>, f64) {
        let [least, most] = self.values;
        let rough = most / 5.0 - least / 5.0;
        if rough <= 0.0 {
            return (vec![least], least.abs());
        }
        let power: f64 = format!("1e{}", rough.log10().floor()).parse().unwrap_or(rough);
        let step = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= rough * 0.999);
        let step = step.unwrap_or(10.0 * power);
        let ticks = (0..6).map(|nth| ((least / step).ceil() + f64::from(nth)) * step);
        (ticks.take_while(|&tick| tick - step / 1e6 <= most).collect(), step)
    }
}

fn range<'a>(spreads: impl Iterator<Item = &'a Spread>) -> [f64; 2] {
    let ranges = spreads.filter(|spread| spread.count > 0).map(|spread| [spread.least, spread.most]);
    ranges.reduce(|[least, most], [low, high]| [least.min(low), most.max(high)]).unwrap_or_default()
}

/// To the digit that `step` is in, as in `0.25`, `1,200` and `3.5M`.
fn figure(value: f64, step: f64) -> String {
    let (unit, letter) = match value.abs() {
        1e15.. => return format!("{value:.2e}"),
        1e9.. => (1e9, "G"),
        1e6.. => (1e6, "M"),
        1e4.. if step >= 100.0 => (1e3, "k"),
        _ => (1.0, ""),
    };
    let decimals = if step > 0.0 { (-(step / unit).log10().floor()).clamp(0.0, 6.0) as usize } else { 0 };
    let digits = format!("{:.decimals$}", value.abs() / unit);
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let thousands: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}{fraction}{letter}", if value < 0.0 { "−" } else { "" }, thousands.join(","))
}

/// To three digits.
fn rounded(value: f64) -> String {
    figure(value, value.abs() / 100.0)
}

fn in_words(spread: &Spread) -> String {
    let margin = spread.margin().map_or(String::new(), |margin| format!(" ± {}", rounded(margin)));
    let (mean, least, most, runs) = (rounded(spread.mean), rounded(spread.least), rounded(spread.most), spread.count);
    if runs == 1 {
        format!("{mean} in one run")
    } else {
        format!("{mean}{margin}, from {least} to {most} in {runs} runs")
    }
}

/// From blue through green to red, so that neighbouring values have neighbouring colours.
pub fn colour(group: usize, groups: usize) -> String {
    format!("--hue:{}", 265 - 240 * group / (groups - 1).max(1))
}

pub fn course(grouping: &Grouping, times: &[u64], all: &[Series]) -> String {
    let ([left, right, top, bottom], end) = (PLOT, times.last().copied().unwrap_or(0) as f64);
    let units = [(DAY_MS, "d"), (3_600_000.0, "h"), (60_000.0, "m")];
    let (unit, letter) = units.into_iter().find(|(unit, _)| end >= 3.0 * unit).unwrap_or((1000.0, "s"));
    let [least, most] = range(all.iter().flat_map(|series| &series.points));
    // From zero, unless that would flatten what there is to see.
    let least = if least > 0.0 && least < most / 2.0 { 0.0 } else { least };
    let (x, y) = (
        Scale { values: [0.0, end / unit], ends: [left, right] },
        Scale { values: [least, most], ends: [bottom, top] },
    );
    let mut svg = format!("<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\">");
    let ((across, x_step), (up, y_step)) = (x.ticks(), y.ticks());
    for tick in up {
        let (at, label) = (y.at(tick), if least < most { figure(tick, y_step) } else { rounded(tick) });
        _ = write!(
            svg,
            "<path class=\"grid\" d=\"M{left} {at}H{right}\"/><text class=\"end\" x=\"37\" y=\"{at}\">{label}</text>"
        );
    }
    for tick in across {
        _ = write!(svg, "<text class=\"mid\" x=\"{}\" y=\"181\">{}{letter}</text>", x.at(tick), figure(tick, x_step));
    }
    let (mut bands, mut lines) = (String::new(), String::new());
    for (group, (series, (_, label))) in all.iter().zip(&grouping.groups).enumerate() {
        let path = |height: fn(&Spread) -> f64| -> Vec<String> {
            let known = times.iter().zip(&series.points).filter(|(_, spread)| spread.count > 0);
            known.map(|(&time, spread)| format!("{},{}", x.at(time as f64 / unit), y.at(height(spread)))).collect()
        };
        let (mut means, colour) = (path(|spread| spread.mean), colour(group, all.len()));
        if series.points.iter().any(|spread| spread.least < spread.most) {
            let outline: Vec<_> =
                path(|spread| spread.most).into_iter().chain(path(|spread| spread.least).into_iter().rev()).collect();
            _ = write!(bands, "<polygon style=\"{colour}\" points=\"{}\"/>", outline.join(" "));
        }
        // A line from a lone point to itself is drawn as a dot.
        let class = if means.len() == 1 { " class=\"lone\"" } else { "" };
        means.extend(means.first().filter(|_| means.len() == 1).cloned());
        let (points, label) = (means.join(" "), escaped(label));
        _ = write!(lines, "<polyline{class} style=\"{colour}\" points=\"{points}\"><title>{label}</title></polyline>");
    }
    svg + &bands + &lines + "</svg>"
}

/// A row for each group, or a sentence if there is only one.
pub fn comparison(grouping: &Grouping, caption: &str, all: &[Series]) -> String {
    if let [only] = all {
        let words = if only.overall.count == 0 { "no value".into() } else { in_words(&only.overall) };
        return format!("<p>{caption}: {words}</p>");
    }
    let letters =
        grouping.groups.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0).min(LABEL_LETTERS_MAX);
    let left = (letters as f64 * LETTER_WIDTH + 14.0).max(PLOT[0]).round();
    let x = Scale { values: range(all.iter().map(|series| &series.overall)), ends: [left, WIDTH - 58.0] };
    let height = ROW_HEIGHT * all.len() as f64;
    let mut svg = format!("<div><p>{caption}</p><svg viewBox=\"0 0 {WIDTH} {height}\" role=\"img\">");
    for (group, (Series { overall, .. }, (_, label))) in all.iter().zip(&grouping.groups).enumerate() {
        let (y, colour) = (ROW_HEIGHT * (group as f64 + 0.5), colour(group, all.len()));
        let words = if overall.count == 0 { "no value".into() } else { in_words(overall) };
        _ = write!(svg, "<g style=\"{colour}\"><title>{}: {words}</title>", escaped(label));
        _ = write!(svg, "<text class=\"end\" x=\"{}\" y=\"{y}\">{}</text>", left - 9.0, escaped(&shortened(label)));
        _ = write!(svg, "<path class=\"grid\" d=\"M{left} {y}H{}\"/>", x.ends[1]);
        if overall.count > 0 {
            let (&Spread { mean, least, most, .. }, margin) = (overall, overall.margin().unwrap_or(0.0));
            let [low, high] = [mean - margin, mean + margin].map(|end| x.at(end.max(x.values[0]).min(x.values[1])));
            _ = write!(
                svg,
                "<path class=\"range\" d=\"M{} {y}H{}\"/><path class=\"sure\" d=\"M{low} {y}H{high}\"/>\
                 <circle cx=\"{}\" cy=\"{y}\" r=\"3.6\"/><text class=\"end value\" x=\"{}\" y=\"{y}\">{}</text>",
                x.at(least),
                x.at(most),
                x.at(mean),
                PLOT[1],
                rounded(mean),
            );
        }
        svg += "</g>";
    }
    svg + "</svg></div>"
}

/// Cut in the middle, since long values tend to differ at their ends.
fn shortened(label: &str) -> String {
    let letters: Vec<char> = label.chars().collect();
    if letters.len() <= LABEL_LETTERS_MAX {
        return label.into();
    }
    let half = (LABEL_LETTERS_MAX - 1) / 2;
    letters[..half].iter().chain(&['…']).chain(&letters[letters.len() - half..]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_ticks_are_round() {
        let written = [0.0, 7.0, -0.012_34, 12.345, 1234.5, 56_789.0, 2_500_000.0].map(rounded);
        assert_eq!(written, ["0", "7", "−0.0123", "12.3", "1,234", "56.8k", "2.5M"]);
        let ticks = |values| Scale { values, ends: [0.0, 1.0] }.ticks().0;
        assert_eq!(ticks([-3.0, 17.0]), [0.0, 5.0, 10.0, 15.0]);
        assert_eq!(ticks([4.0, 4.0]), [4.0]);
        assert!(ticks([f64::MIN, f64::MAX]).iter().all(|tick| tick.is_finite()));
    }
}
