//! Publishing: gathers the facts, has the core decide, and then uploads, tags and announces.

mod announce;
mod assets;
mod brake;
mod candidates;
mod checkouts;
pub(crate) mod facts;
mod history;
mod members;
mod merges;
mod moving_tags;
pub(crate) mod outputs;
mod own_version;
pub(crate) mod pre_check;
mod preflight;
mod prepare;
mod provenance;
pub(crate) mod record;
mod release_commits;
mod report;
mod send;
mod steps;
#[cfg(unix)]
mod survivors;
mod tags;
mod turns;
pub(crate) mod unlogged;
mod upload;

use std::num::NonZeroUsize;

pub(crate) use wasmfold_core::publish::facts::Caller;
use wasmfold_core::{Error, Result};

pub use self::report::{Listed, Outcome, Report, Skip, Stage, Status};
use self::{
    announce::{Announcer, Releases},
    checkouts::Checkouts,
    facts::Survey,
    pre_check::Asked,
    record::Ledger,
    upload::Uploader,
};
#[doc(hidden)]
pub use crate::commands::publish::{list, publish};
use crate::{
    Project,
    project::{unfinished, writes},
};

#[derive(Clone, Debug)]
pub struct Request {
    /// If there are any, only these.
    pub packages: Vec<String>,
    pub allow_dirty: bool,
    pub tags: bool,
    /// Whether to make the forge's releases, when this runs in its CI.
    pub releases: bool,
}

/// How much is asked of the registries.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Pace {
    /// The most uploads, or pre-checks, at a time.
    pub jobs: Option<NonZeroUsize>,
    /// Whether they are asked even about what the tags or the record show to be published.
    pub asks_registries: bool,
}

/// An error means that nothing has run. A package's failure is in the report.
pub(crate) fn run(
    project: &Project,
    request: &Request,
    pace: Pace,
    caller: Caller,
) -> Result<Report> {
    let (session, dry_run) = (project.session, project.session.options.dry_run);
    let _lock = session.writer_unless_dry()?;
    unfinished::refuse_unfinished(session)?;
    if !request.allow_dirty {
        writes::refuse_uncommitted(session, session.git()?.uncommitted()?)?;
    }
    let ledger = Ledger::open(session)?;
    #[cfg(unix)]
    let _watch = (!dry_run).then(|| survivors::outwait(session, &ledger)).transpose()?;
    let mut survey = Survey::take(project, (request, pace), caller, &ledger.progress())?;
    unlogged::add(project, &mut survey)?;
    members::warn_of_unused_tags(project, &survey)?;
    let (mut releases, mut checkouts) = (None, Checkouts::new(session));
    // What the forge and the history say may raise a question, and an answer may change what they mean.
    let (decision, releases) = loop {
        let Asked { decision, failures, has_news } = pre_check::needed(project, &mut survey, pace)?;
        if !failures.is_empty() {
            let mut report = Report::begin(&survey, &decision, dry_run);
            failures.into_iter().for_each(|(at, it)| report.fail(at, Stage::Preflight, it));
            return Ok(report);
        }
        if let Some(releases) = releases.take_if(|_| !has_news) {
            break (decision, releases);
        }
        releases.get_or_insert_with(|| Releases::look_up(project, &mut survey, &decision.actions));
        history::add(project, &mut survey, &mut checkouts)?;
        survey.run.knows_releases = !dry_run;
    };
    let actions = &decision.actions;
    pre_check::tell_of_unasked(session, &survey, actions);
    let (_, releases) = Error::both(preflight::all(project, &survey, actions, request), releases)?;
    let sources = checkouts.sources(project, &survey, actions)?;
    provenance::check(session, actions, &sources)?;
    let mut announcer = Announcer::new(project, (&survey, actions, &sources), releases, request);

    let mut report = Report::begin(&survey, &decision, dry_run);
    let due = survey.workspace.order.iter().map(|&at| (at, &actions[at], &sources[at]));
    let due = Vec::from_iter(due.filter(|(_, action, _)| action.is_due()));
    match prepare::all(project, &survey, &due) {
        Ok(()) => {
            let uploader = Uploader::new(project, &survey, &ledger);
            turns::take(&uploader, &due, pace.jobs, &mut announcer, &mut report);
        }
        Err((at, (stage, error))) => report.fail(at, stage, error),
    }
    if request.tags {
        moving_tags::follow(project, &survey, actions, &mut report);
    }
    report.failure.take(ledger.withdraw_provisional_tags(session, &survey));
    Ok(report)
}

/// What stops a run, and where.
type Stopped = (Stage, Error);

trait At<T> {
    fn at_stage(self, stage: Stage) -> Result<T, Stopped>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at_stage(self, stage: Stage) -> Result<T, Stopped> {
        self.map_err(|error| (stage, error.into()))
    }
}
