//! A set of seeds, written as `1-100` or `3,7,20-29`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Never empty. It is kept as rising ranges that do not touch, so two spellings of one set are equal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Seeds(Vec<[u64; 2]>);

impl Seeds {
    pub fn count(&self) -> u64 {
        self.0.iter().fold(0, |count: u64, [first, last]| count.saturating_add(last - first).saturating_add(1))
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().flat_map(|&[first, last]| first..=last)
    }

    /// `position` is below the count.
    pub(crate) fn nth(&self, mut position: u64) -> u64 {
        for [first, last] in &self.0 {
            if position <= last - first {
                return first + position;
            }
            position -= last - first + 1;
        }
        unreachable!("a run's number is checked against the batch")
    }
}

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            match [first, last].map(|seed| seed.trim().parse::<u64>()) {
                [Ok(first), Ok(last)] if first <= last => Ok([first, last]),
                [Ok(first), Ok(last)] => Err(format!("the seeds `{item}` run backward; write {last}-{first}")),
                _ => Err(format!("expected seeds such as 1-100 or 3,7,20-29, and not `{item}`")),
            }
        };
        let mut ranges = text.split(',').map(range).collect::<Result<Vec<_>, _>>()?;
        ranges.sort_unstable();
        ranges.dedup_by(|[first, last], [_, reached]| {
            let touches = *first <= reached.saturating_add(1);
            if touches {
                *reached = (*reached).max(*last);
            }
            touches
        });
        Ok(Self(ranges))
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell =
            |[first, last]: &[u64; 2]| if first == last { first.to_string() } else { format!("{first}-{last}") };
        out.write_str(&self.0.iter().map(spell).collect::<Vec<_>>().join(","))
    }
}

impl From<Seeds> for String {
    fn from(seeds: Seeds) -> Self {
        seeds.to_string()
    }
}

impl TryFrom<String> for Seeds {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_ranges_make_one_set() {
        let seeds: Seeds = "20-22, 3,1,2,21,7".parse().unwrap();
        assert_eq!(seeds.to_string(), "1-3,7,20-22");
        assert_eq!(
            (0..seeds.count()).map(|position| seeds.nth(position)).collect::<Vec<_>>(),
            [1, 2, 3, 7, 20, 21, 22]
        );
        assert_eq!(format!("0-{},5", u64::MAX).parse::<Seeds>().unwrap().count(), u64::MAX);
        for wrong in ["", "1,", "5-1", "-3", "1-2-3", "1.5", "many"] {
            assert!(wrong.parse::<Seeds>().is_err(), "{wrong}");
        }
    }
}
