//! The record of a release that later steps of a GitHub Actions job can read.

use std::{env, fs::File, io::Write, path::PathBuf, sync::Arc};

use serde::Serialize;
use wasmfold_core::{Result, changelog, plan::Plan, saved::Summary, version::Version};

use crate::{Project, Session, session::io_problem, threads};

/// Semifold's name for it, which existing workflows use.
const KEY: &str = "semifold-version";

fn output_file() -> Option<PathBuf> {
    env::var_os("GITHUB_OUTPUT")
        .filter(|path| !path.is_empty() && env::var("GITHUB_ACTIONS").is_ok_and(|on| on == "true"))
        .map(Into::into)
}

/// The release branch, if there will be a record to name it in. Elsewhere a fault is a warning.
pub fn release_branch(project: &Project, plan: &Arc<Plan>) -> Result<Option<String>> {
    if plan.changesets.is_empty() && plan.releases.is_empty() {
        return Ok(None);
    }
    let (config, plan, date) = (project.config.clone(), plan.clone(), crate::changelogs::today()?);
    let branch = threads::with_templates(move || changelog::release_branch(&config, &plan, &date));
    if output_file().is_some() {
        return branch.map(Some);
    }
    for problem in branch.err().unwrap_or_default().0 {
        project
            .session
            .note(wasmfold_core::Problem { severity: wasmfold_core::Severity::Warning, ..problem });
    }
    Ok(None)
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Record<'a> {
    schema_version: u32,
    dry_run: bool,
    plan_fingerprint: &'a str,
    release_branch: &'a str,
    packages: std::collections::BTreeMap<&'a str, Versions<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Versions<'a> {
    current_version: &'a Version,
    next_version: &'a Version,
}

pub fn record_version(session: &Session, summary: &Summary, branch: Option<&str>) -> Result<()> {
    let Some((path, release_branch)) = output_file().zip(branch) else { return Ok(()) };
    let packages = summary.packages.iter().map(|bump| {
        (bump.id.as_str(), Versions { current_version: &bump.current, next_version: &bump.next })
    });
    let (dry_run, plan_fingerprint) = (session.options.dry_run, &summary.fingerprint);
    let record = Record {
        schema_version: 1,
        dry_run,
        plan_fingerprint,
        release_branch,
        packages: packages.collect(),
    };
    // Compact JSON is one line that starts with a brace, so it cannot be taken for the delimiter.
    let lines = format!(
        "{KEY}<<WASMFOLD_END\n{}\nWASMFOLD_END\n",
        serde_json::to_string(&record).expect("it is plain data")
    );
    let written = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|mut file| file.write_all(lines.as_bytes()));
    Ok(written.map_err(|error| io_problem("write", &path, &error))?)
}
