//! `commit --from-commits`.

use schemars::JsonSchema;
use serde::Serialize;
use wasmfold_core::{RepoPath, Result, text::count};
use wasmfold_engine::{
    Content, Project, Session,
    from_commits::{self, Written},
};

use crate::{
    diff,
    json::Outcome,
    printer::{Answer, DIM, PLAIN, Page, Printer},
};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "FromCommitsReport")]
pub struct Report {
    /// Those of older commits come first.
    changesets: Vec<FromCommit>,
    written: bool,
}

#[derive(Serialize, JsonSchema)]
struct FromCommit {
    commit: String,
    path: RepoPath,
    packages: Vec<String>,
    /// `patch`, `minor` or `major`.
    level: &'static str,
    text: String,
}

pub fn run(since: Option<&str>, session: &Session, printer: &Printer) -> Result<Answer> {
    let new = from_commits::write(&Project::open(session)?, since)?;
    let written = !session.options.dry_run && !new.is_empty();
    let json = || {
        let changesets = new.iter().map(|Written { commit, packages, level, change }| FromCommit {
            commit: commit.clone(),
            path: change.path.clone(),
            packages: packages.clone(),
            level: level.as_str(),
            text: change.after.as_ref().map_or("", Content::as_str).into(),
        });
        Outcome::CommitFromCommits(Report { changesets: changesets.collect(), written })
    };
    let text = |page: &mut Page| {
        if new.is_empty() {
            page.line(PLAIN, "No commit needs a changeset.");
        } else if written {
            for Written { commit, packages, level, change } in &new {
                page.add(DIM, format!("{commit:.7} "));
                page.line(PLAIN, format!("{}: {level} for {}", change.path, packages.join(", ")));
            }
            page.line(PLAIN, format!("Wrote {}.", count(new.len(), "changeset")));
        } else {
            diff::show(page, &Vec::from_iter(new.iter().map(|new| new.change.clone())));
        }
    };
    Ok(printer.answer(json, text))
}
