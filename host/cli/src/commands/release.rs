//! `status`, `plan`, `version` and `apply`.

use std::path::Path;

use wasmfold_core::{
    Result,
    plan::{Cause, Plan, Reason},
    saved::Summary,
    text::count,
};
use wasmfold_engine::{
    Session,
    release::{self, Prepared, Released, Status},
};

use super::recover;
use crate::{
    diff,
    json::{self, Outcome},
    printer::{Answer, BOLD, DIM, GREEN, PLAIN, Page, Printer},
};

pub fn status(session: &Session, printer: &Printer) -> Result<Answer> {
    Ok(match release::status(session)? {
        Status::Planned(plan) => printer.answer(
            || Outcome::Status { release: (&*plan).into(), unfinished: None },
            |page| show_plan(page, &plan),
        ),
        Status::Unfinished(summary, pending) => printer.answer(
            || Outcome::Status { release: (&summary).into(), unfinished: Some((&pending).into()) },
            |page| recover::show(page, &pending),
        ),
    })
}

pub fn plan(out: Option<&Path>, session: &Session, printer: &Printer) -> Result<Answer> {
    let Prepared { plan, changes, digest } = release::plan(session, out)?;
    let files = || changes.iter().map(json::File::with_diff).collect();
    Ok(printer.answer(
        || Outcome::Plan { release: (&*plan).into(), files: files(), sha256: digest },
        |page| {
            show_plan(page, &plan);
            if !changes.is_empty() {
                diff::show(page.end_line("\n"), &changes);
            }
            if let Some((path, digest)) = out.zip(digest) {
                let verb = if session.options.dry_run { "Would save" } else { "Saved" };
                page.line(
                    PLAIN,
                    format!("\n{verb} the plan to {}. Its SHA-256 is", path.display()),
                )
                .line(BOLD, digest);
            }
        },
    ))
}

pub fn written(
    released: Released,
    outcome: fn(json::Written) -> Outcome,
    session: &Session,
    printer: &Printer,
) -> Answer {
    let Released { summary, plan, changes, resumed } = released;
    let dry_run = session.options.dry_run;
    let release = || plan.as_deref().map_or_else(|| (&summary).into(), Into::into);
    printer.answer(
        || outcome(json::Written { release: release(), dry_run, resumed, files: changes.iter().map(Into::into).collect() }),
        |page| {
            if changes.is_empty() {
                page.line(PLAIN, NOTHING);
                return;
            }
            let written = changes.iter().filter(|change| change.after.is_some()).count();
            let (files, changesets) = (count(written, "file"), count(changes.len() - written, "changeset"));
            show_versions(page, &summary);
            page.line(PLAIN, match (dry_run, resumed) {
                (true, _) => format!("This release would write {files} and consume {changesets}. Nothing was written."),
                (_, true) => format!("Finished the release that was interrupted: {files} written and {changesets} consumed."),
                _ => format!("Wrote {files} and consumed {changesets}. Review the changes, then commit them."),
            });
        },
    )
}

const NOTHING: &str =
    "There are no changesets, so there is nothing to release. `wasmfold commit` writes one.";

fn show_plan(page: &mut Page, plan: &Plan) {
    let (changesets, packages) =
        (count(plan.changesets.len(), "changeset"), count(plan.releases.len(), "package"));
    page.add(BOLD, format!("{changesets}, {packages} to release"))
        .line(DIM, format!(" (plan {})", plan.fingerprint()));
    if plan.changesets.is_empty() {
        page.line(PLAIN, "`wasmfold commit` writes a changeset.");
    } else if !plan.releases.is_empty() {
        page.end_line("\n");
    }
    let summary = Summary::of(plan);
    let columns = Columns::fitting(&summary);
    for (bump, release) in summary.packages.iter().zip(plan.releases.values()) {
        let reasons: Vec<_> = release.reasons.iter().map(|reason| describe(plan, reason)).collect();
        columns.show(page, bump).add(
            PLAIN,
            format!(
                "{:gap$}  {}  ",
                "",
                release.level,
                gap = columns.next - bump.next.to_string().len()
            ),
        );
        page.line(DIM, reasons.join("; "));
    }
}

pub fn show_versions(page: &mut Page, summary: &Summary) {
    let columns = Columns::fitting(summary);
    for bump in &summary.packages {
        columns.show(page, bump).end_line("\n");
    }
    if !summary.packages.is_empty() {
        page.end_line("\n");
    }
}

fn describe(plan: &Plan, reason: &Reason) -> String {
    match reason {
        Reason::Changeset { changeset, .. } => {
            format!("changeset {}", plan.changesets[*changeset].id)
        }
        Reason::Shared(source) => format!("shares the version in {}", source.manifest),
        Reason::Dependency { dependency, cause } => {
            let (id, version) = plan.outcome(*dependency);
            match cause {
                Cause::Unmatched(range) => {
                    format!("requires {id} {range}, which does not admit {version}")
                }
                Cause::Always => format!("follows every release of its dependency {id}"),
                Cause::DependsOn => format!("has {id} in depends-on"),
            }
        }
    }
}

/// The widths of a table of versions.
struct Columns {
    id: usize,
    current: usize,
    next: usize,
}

impl Columns {
    fn fitting(summary: &Summary) -> Self {
        let widest = |width: fn(&wasmfold_core::saved::Bump) -> usize| {
            summary.packages.iter().map(width).max().unwrap_or(0)
        };
        Self {
            id: widest(|bump| bump.id.chars().count()).min(60),
            current: widest(|bump| bump.current.to_string().len()),
            next: widest(|bump| bump.next.to_string().len()),
        }
    }

    fn show<'a>(&self, page: &'a mut Page, bump: &wasmfold_core::saved::Bump) -> &'a mut Page {
        let Self { id, current, .. } = *self;
        page.add(BOLD, format!("  {:id$}", bump.id))
            .add(PLAIN, format!("  {:current$} → ", bump.current.to_string()))
            .add(GREEN, &bump.next)
    }
}
