//! `check`.

use schemars::JsonSchema;
use serde::Serialize;
use wasmfold_core::{Problem, RepoPath, Result, config::sync::Found, text::count};
use wasmfold_engine::{
    Session,
    check::{self, Findings},
};

use crate::{
    json::Outcome,
    printer::{Answer, BOLD, PLAIN, Page, Printer},
};

/// The most files that are shown as text for one package. JSON has them all.
const MOST_FILES: usize = 5;

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "CheckReport")]
pub struct Report {
    /// The commit that the work tree was compared with.
    base: String,
    /// The packages that changed with no changeset.
    uncovered: Vec<Uncovered>,
    /// The workspace members that the config lacks.
    unlisted: Vec<Unlisted>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Uncovered {
    id: String,
    files: Vec<RepoPath>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Unlisted {
    /// The id that `config sync` would give it.
    id: String,
    path: RepoPath,
    ecosystem: String,
}

pub fn run(since: &str, session: &Session, printer: &Printer) -> Result<Answer> {
    let Findings { base, uncovered, unlisted } = check::check(session, since)?;
    let uncovered = uncovered.into_iter().map(|(id, files)| Uncovered { id, files }).collect();
    let unlisted =
        unlisted.into_iter().map(|Found { id, path, ecosystem }| Unlisted { id, path, ecosystem });
    let report = Report { base, uncovered, unlisted: unlisted.collect() };
    let failure = report.failure();
    Ok(printer
        .answer(|| Outcome::Check(report.clone()), |page| report.show(since, page))
        .failing(failure))
}

impl Report {
    fn show(&self, since: &str, page: &mut Page) {
        if self.uncovered.is_empty() && self.unlisted.is_empty() {
            page.line(PLAIN, format!("No change since {since} lacks a changeset."));
        }
        for Uncovered { id, files } in &self.uncovered {
            page.add(BOLD, id).line(PLAIN, " has changed with no changeset:");
            files
                .iter()
                .take(MOST_FILES)
                .for_each(|file| _ = page.line(PLAIN, format!("  {file}")));
            if files.len() > MOST_FILES {
                page.line(PLAIN, format!("  and {} more", files.len() - MOST_FILES));
            }
        }
        for Unlisted { id, path, ecosystem } in &self.unlisted {
            page.add(BOLD, id)
                .line(PLAIN, format!(" ({ecosystem}, in {path}) is not in the config."));
        }
    }

    fn failure(&self) -> Option<Problem> {
        let faults = [
            (
                Vec::from_iter(self.uncovered.iter().map(|package| &*package.id)),
                "no changeset covers",
                "Run `wasmfold commit`. If nothing is to be released, add a changeset of just two lines `---`.",
            ),
            (
                Vec::from_iter(self.unlisted.iter().map(|member| &*member.id)),
                "the config lacks",
                "Run `wasmfold config sync` to add what the config lacks.",
            ),
        ];
        let faults = faults.into_iter().filter(|(ids, ..)| !ids.is_empty());
        let (messages, helps): (Vec<_>, Vec<_>) = faults
            .map(|(ids, fault, help)| {
                (format!("{fault} {}: `{}`", count(ids.len(), "package"), ids.join("`, `")), help)
            })
            .unzip();
        (!messages.is_empty())
            .then(|| Problem::error("check::failed", messages.join("; ")).help(helps.join(" ")))
    }
}
