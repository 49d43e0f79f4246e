//! The report's HTML. It has no script, and all of a user's text is escaped.

use std::fmt::Write;
use std::time::Duration;

use loci_api::{Detail, format_duration};

use super::{BatchStatus, FailedRun, Grouping, Report, Series, Subject, chart};
use crate::html::escaped;

const STYLE: &str = include_str!("page.css");
const CHARTS_OF_A_SUBJECT_MAX: usize = 12;
/// Each with its heading, what its comparison is of, and the file that has the rest.
const SUBJECTS: [(Subject, &str, &str, &str); 4] = [
    (Subject::Tracked, "Tracked", "At the end", "tracked.csv"),
    (Subject::Held, "Goods held", "At the end", "goods.csv"),
    (Subject::Made, "Goods made a day", "Over the whole run", "goods.csv"),
    (Subject::Rounds, "Activities, in rounds a day", "Over the whole run", "activities.csv"),
];

fn code(texts: &[String], joint: &str) -> String {
    texts.iter().map(|text| format!("<code>{}</code>", escaped(text))).collect::<Vec<_>>().join(joint)
}

impl Report<'_> {
    pub fn page(&self, status: &BatchStatus) -> String {
        let groupings: String =
            self.groupings.iter().enumerate().map(|(nth, grouping)| self.grouping(nth, grouping)).collect();
        format!(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
             <title>{world}: a batch</title>\n<style>\n{STYLE}</style></head>\n<body><h1>{world}</h1>\n\
             <ul class=\"tiles\">{}</ul>\n<dl>{}</dl>\n{}\
             <p class=\"note\">A line is the mean of the runs, and its band reaches from the lowest to the highest. \
             In the rows, a dot is the mean, the thick bar its 95% confidence interval, and the thin one the range.</p>\n\
             <main>{groupings}</main>\n<footer>Genius Loci {}, world {}</footer></body></html>\n",
            self.tiles(status),
            self.settings(),
            failures(status),
            self.manifest.engine,
            self.manifest.world_hash,
            world = escaped(&self.manifest.world),
        )
    }

    fn tiles(&self, status: &BatchStatus) -> String {
        let sweep = &self.manifest.sweep;
        let counts = [
            (status.done, "run done", "runs done", "", 0),
            (status.failed, "failed", "failed", "bad", 1),
            (status.missing, "still to run", "still to run", "bad", 1),
            (sweep.seeds.count(), "seed", "seeds", "", 0),
            (sweep.variants(), "variant", "variants", "", 2),
        ];
        let shown = counts.into_iter().filter(|(count, .., least)| count >= least);
        let tiles = shown.map(|(count, one, many, class, _)| {
            format!("<li class=\"{class}\"><b>{count}</b> {}</li>", if count == 1 { one } else { many })
        });
        format!(
            "{}<li><b>{}</b> a run</li>",
            tiles.collect::<String>(),
            format_duration(Duration::from_millis(sweep.for_ms))
        )
    }

    fn settings(&self) -> String {
        let sweep = &self.manifest.sweep;
        let varied = sweep.vary.iter().map(|vary| format!("{} = {}", vary.key, vary.values.join(", ")));
        let detail = (sweep.detail != Detail::Auto).then(|| format!("{:?}", sweep.detail).to_lowercase());
        let rows = [
            ("seeds", vec![sweep.seeds.to_string()]),
            ("varied", varied.collect()),
            ("set", sweep.set.clone()),
            ("detail", Vec::from_iter(detail)),
            ("observed", sweep.observe.clone()),
            ("script", self.manifest.script.iter().map(|script| script.trim().into()).collect()),
        ];
        let given = rows.into_iter().filter(|(_, texts)| !texts.is_empty());
        given.map(|(name, texts)| format!("<dt>{name}</dt><dd>{}</dd>", code(&texts, "<br>"))).collect()
    }

    fn grouping(&self, nth: usize, grouping: &Grouping) -> String {
        let (mut html, title) = (String::new(), escaped(&grouping.title));
        if self.groupings.len() > 1 {
            let checked = if nth == 0 { " checked" } else { "" };
            _ = write!(
                html,
                "<input type=\"radio\" name=\"lens\" id=\"lens{nth}\"{checked}><label for=\"lens{nth}\">by {title}</label>"
            );
        }
        html += "<section>";
        if grouping.groups.len() > 1 {
            let keys = grouping.groups.iter().enumerate().map(|(group, (_, label))| {
                format!("<span style=\"{}\">{}</span>", chart::colour(group, grouping.groups.len()), escaped(label))
            });
            _ = write!(html, "<div class=\"legend\"><code>{title}</code>{}</div>", keys.collect::<String>());
        }
        if grouping.groups.len() < grouping.all {
            _ = write!(
                html,
                "<p class=\"note\">{} of the {} values are drawn.</p>",
                grouping.groups.len(),
                grouping.all
            );
        }
        if self.groupings.len() > 1 {
            html += "<p class=\"note\">Each value pools all the seeds, and all the values of the other keys.</p>";
        }
        SUBJECTS.into_iter().for_each(|subject| html += &self.charts(grouping, subject));
        html + "</section>\n"
    }

    fn charts(&self, grouping: &Grouping, (subject, heading, caption, file): (Subject, &str, &str, &str)) -> String {
        let tracks = &self.manifest.sweep.track;
        let track = |name: &str| tracks.iter().position(|track| subject == Subject::Tracked && track.name == name);
        let is_ever_used =
            |all: &[Series]| all.iter().flat_map(|series| &series.points).any(|spread| spread.most > 0.0);
        let bulk = |all: &[Series]| all.iter().map(|series| series.overall.mean).sum::<f64>();
        let mut measures: Vec<(&str, &[Series])> = grouping
            .measures
            .iter()
            .filter(|((of, _), _)| *of == subject)
            .map(|((_, name), all)| (&**name, &**all))
            .collect();
        measures.retain(|(_, all)| subject == Subject::Tracked || is_ever_used(all));
        measures.sort_by(|a, b| track(a.0).cmp(&track(b.0)).then(bulk(b.1).total_cmp(&bulk(a.1))));
        let shown =
            if subject == Subject::Tracked { measures.len() } else { measures.len().min(CHARTS_OF_A_SUBJECT_MAX) };
        let figures = measures[..shown].iter().map(|&(name, all)| {
            let expression = track(name).map(|nth| &tracks[nth].expression).filter(|&expression| expression != name);
            format!(
                "<figure><figcaption>{} {}</figcaption>{}{}</figure>\n",
                escaped(name),
                code(&Vec::from_iter(expression.cloned()), ""),
                chart::course(grouping, &self.times, all),
                chart::comparison(grouping, caption, all)
            )
        });
        let rest = match measures.len() - shown {
            0 => String::new(),
            more => format!("<p class=\"note\">These are the largest. {file} has {more} more.</p>"),
        };
        let class = if (subject == Subject::Tracked || shown == 1) && grouping.groups.len() > 1 {
            "charts wide"
        } else {
            "charts"
        };
        match figures.collect::<String>() {
            figures if figures.is_empty() => figures,
            figures => format!("<h2>{heading}</h2>\n<div class=\"{class}\">{figures}</div>{rest}"),
        }
    }
}

fn failures(status: &BatchStatus) -> String {
    if status.failed == 0 {
        return String::new();
    }
    let rows = status.failures.iter().map(|FailedRun { run, seed, set, error }| {
        format!("<dt>run {run}, seed {seed}<br>{}</dt><dd><pre>{}</pre></dd>", code(set, "<br>"), escaped(error))
    });
    format!(
        "<details><summary>Failed runs are left out of the charts, and runs.csv lists them all</summary><dl>{}</dl></details>\n",
        rows.collect::<String>()
    )
}
