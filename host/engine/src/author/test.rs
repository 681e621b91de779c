//! `plugin test`: runs an author's cases, and checks on each what all plugins owe.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use wasmfold_core::{Error, Problem, Result};

use super::{
    build::{self, Purpose},
    case::{Case, CaseFile, Files, Form},
    file::PluginFile,
    trial::{Outcome, Run, Subject, Trial},
};
use crate::{Change, Content, Session, project::builtin_ids, session::io_problem};

pub struct Request<'a> {
    /// The folder that holds `cases`.
    pub folder: &'a Path,
    pub plugin: Tested<'a>,
    /// Only the cases whose names hold this text run.
    pub filter: &'a str,
    /// Write what the plugin gives into each case, as what is expected.
    pub update: bool,
    /// Really fetch, and write the responses into each case.
    pub record: bool,
}

pub enum Tested<'a> {
    /// What the folder builds.
    Source,
    File(&'a Path),
    Builtin(&'a str),
}

pub struct Report {
    pub id: String,
    pub cases: Vec<CaseReport>,
}

#[derive(Default)]
pub struct CaseReport {
    pub name: String,
    /// Empty if it passed.
    pub faults: Vec<Fault>,
    /// The warnings that the release gave.
    pub notes: Vec<Problem>,
    /// The name of an export, and what it printed.
    pub printed: Vec<(&'static str, String)>,
    /// Whether `update` or `record` changes the case.
    pub updated: bool,
}

pub struct Fault {
    /// `case`, `expected`, `fetch`, `repeatable`, `idle`, `crlf` or `bom`.
    pub check: &'static str,
    pub message: String,
    /// From what was expected to what the plugin gave.
    pub differences: Vec<Change>,
    pub problems: Vec<Problem>,
}

pub fn test(session: &Session, request: &Request) -> Result<Report> {
    let (paths, subject) = Error::both(find_cases(request), subject(session, request))?;
    let cases = paths.iter().map(|path| {
        let report = run_case(session, request, &subject, path).unwrap_or_else(|error| {
            let fault = Fault::new("case", "it cannot be run").with(error);
            CaseReport { faults: vec![fault], ..CaseReport::default() }
        });
        CaseReport { name: name(path), ..report }
    });
    Ok(Report { cases: cases.collect(), id: subject.id })
}

fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

fn find_cases(request: &Request) -> Result<Vec<PathBuf>> {
    let folder = request.folder.join("cases");
    let entries = fs::read_dir(&folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| {
        io_problem("list", &folder, &error)
            .help("Name a plugin's folder, with its cases in `cases`.")
    })?;
    let mut paths: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
    paths.retain(|path| {
        path.extension().is_some_and(|end| end == "toml") && name(path).contains(request.filter)
    });
    paths.sort();
    if paths.is_empty() {
        let message = format!("no case matches *{}*.toml in {}", request.filter, folder.display());
        return Err(Problem::error("case::none", message)
            .help("`wasmfold plugin test --help` shows how to write one.")
            .into());
    }
    Ok(paths)
}

fn subject(session: &Session, request: &Request) -> Result<Subject> {
    let file = match request.plugin {
        Tested::Source => build::make(session, request.folder, Purpose::Test)?,
        Tested::File(path) => PluginFile::read(session, path)?,
        Tested::Builtin(id) if builtin_ids().contains(&id) => {
            return Ok(Subject { id: id.into(), file: None });
        }
        Tested::Builtin(id) => {
            let help = format!("The built-in ones are {}.", builtin_ids().join(", "));
            let problem = Problem::error("plugin::unknown", format!("`{id}` is not built in"));
            return Err(problem.suggest(id, builtin_ids(), help).into());
        }
    };
    Ok(Subject { id: file.describe(session)?.id, file: Some(file) })
}

fn run_case(
    session: &Session,
    request: &Request,
    subject: &Subject,
    path: &Path,
) -> Result<CaseReport> {
    let mut file = CaseFile::read(path)?;
    let given = file.parse()?;
    let trial = Trial::new(session, subject, &given)?;
    let first = trial.run(None, request.record)?;

    let updated = revise(&mut file, &given, &first, request);
    let mut faults = unmet(&file.parse()?, &first);
    if faults.is_empty() {
        faults = unpaid(&trial, &given, &first, request.record)?;
    }
    if updated && !session.options.dry_run {
        file.save()?;
    }
    let mut printed = first.log.printed;
    printed.dedup();
    Ok(CaseReport { faults, notes: first.notes, printed, updated, ..CaseReport::default() })
}

/// Writes into the case what was asked for, and gives whether that changed it.
fn revise(file: &mut CaseFile, case: &Case, run: &Run, request: &Request) -> bool {
    let mut changed = false;
    // An error is never taken for the right answer: only the author can say that it is.
    let outcome = run.outcome.as_ref().ok().filter(|_| request.update && case.error.is_none());
    if let Some(Outcome { versions, files, .. }) = outcome {
        if case.versions.as_ref() != Some(versions) {
            file.set("versions", versions);
            changed = true;
        }
        if changed_files(case, &case.out) != *files {
            file.set("out", files);
            changed = true;
        }
    }
    if request.record && !run.log.exchanges.is_empty() && run.log.exchanges != case.fetch {
        file.set("fetch", &run.log.exchanges);
        changed = true;
    }
    changed
}

/// How the run differs from what the case expects.
fn unmet(case: &Case, run: &Run) -> Vec<Fault> {
    let fault = |message: String| Fault::new("expected", message);
    let says = |problems: &[Problem], phrase: &str| {
        problems.iter().any(|it| it.message.contains(phrase) || it.code.contains(phrase))
    };
    let unanswered = BTreeSet::from_iter(&run.log.unanswered).into_iter().map(|request| {
        Fault::new("fetch", format!("{request} is not recorded; run again with `--record`"))
    });
    let mut faults: Vec<_> = unanswered.collect();
    match (&run.outcome, &case.error) {
        (Err(error), Some(phrase)) if says(&error.0, phrase) => {}
        (Err(error), Some(phrase)) => {
            faults.push(fault(format!("no error says {phrase:?}")).with(error.clone()));
        }
        (Err(error), None) => faults.push(fault("the release fails".into()).with(error.clone())),
        (Ok(_), Some(phrase)) => {
            faults.push(fault(format!("the release succeeds, but should fail with {phrase:?}")));
        }
        (Ok(outcome), None) => {
            let versions = case.versions.as_ref().unwrap_or(&outcome.versions);
            faults.extend(compare(case, versions, &case.out, outcome, "expected", ""));
        }
    }
    let missing = case.warnings.iter().filter(|phrase| !says(&run.notes, phrase));
    faults.extend(missing.map(|phrase| fault(format!("no warning says {phrase:?}"))));
    faults
}

/// What all plugins owe: no edit without a release, the same answer twice, and files' forms kept.
fn unpaid(trial: &Trial, case: &Case, first: &Run, live: bool) -> Result<Vec<Fault>> {
    let mut faults = Vec::new();
    let idle = |what: &str| Fault::new("idle", format!("when nothing is released, {what}"));
    match first.outcome.as_ref().map(|outcome| &outcome.idle_edits) {
        Ok(Ok(paths)) => faults.extend(paths.iter().map(|path| idle(&format!("it edits {path}")))),
        Ok(Err(error)) => faults.push(idle("`plan-edits` fails").with(error.clone())),
        Err(_) => {}
    }

    let forms = Form::ALL.into_iter().filter(|form| !case.skip.contains(form));
    for form in [None].into_iter().chain(forms.map(Some)) {
        let (check, when) = match form {
            None => ("repeatable", "the second time, "),
            Some(Form::Crlf) => ("crlf", "with CRLF line endings, "),
            Some(Form::Bom) => ("bom", "with a byte-order mark, "),
        };
        let codes = |error: &Error| Vec::from_iter(error.0.iter().map(|it| it.code.clone()));
        match (&first.outcome, trial.run(form, live)?.outcome) {
            (Err(before), Err(now)) if codes(before) == codes(&now) => {}
            (_, Err(now)) => {
                faults.push(Fault::new(check, format!("{when}there is a new error")).with(now));
            }
            (Err(_), Ok(_)) => faults.push(Fault::new(check, format!("{when}there is no error"))),
            (Ok(before), Ok(mut now)) => {
                let mut expected = before.files.clone();
                if let Some(form) = form {
                    expected.values_mut().for_each(|text| *text = form.apply(text));
                    // A new file has no form to keep.
                    let new = now.files.iter_mut().filter(|it| !case.files.contains_key(it.0));
                    new.for_each(|(_, text)| *text = form.apply(text));
                }
                faults.extend(compare(case, &before.versions, &expected, &now, check, when));
            }
        }
    }
    Ok(faults)
}

fn compare(
    case: &Case,
    versions: &BTreeMap<String, String>,
    files: &Files,
    found: &Outcome,
    check: &'static str,
    when: &str,
) -> Vec<Fault> {
    let mut faults = Vec::new();
    if *versions != found.versions {
        let message = format!("{when}it releases {:?}, not {versions:?}", found.versions);
        faults.push(Fault::new(check, message));
    }
    let paths: BTreeSet<_> = files.keys().chain(found.files.keys()).collect();
    let changes = paths.into_iter().map(|path| {
        let [before, after] = [files, &found.files].map(|side| {
            side.get(path).or(case.files.get(path)).map(|text| Content::Text(text.as_str().into()))
        });
        Change { path: path.clone(), before, after }
    });
    let differences: Vec<_> = changes.filter(|change| change.before != change.after).collect();
    if !differences.is_empty() {
        let message = format!("{when}the files differ (- expected, + found)");
        faults.push(Fault { differences, ..Fault::new(check, message) });
    }
    faults
}

/// Those of `files` that differ from the case's input.
fn changed_files(case: &Case, files: &Files) -> Files {
    let mut changed = files.clone();
    changed.retain(|path, text| case.files.get(path) != Some(text));
    changed
}

impl Fault {
    fn new(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, message: message.into(), differences: Vec::new(), problems: Vec::new() }
    }

    fn with(self, Error(problems): Error) -> Self {
        Self { problems, ..self }
    }
}
