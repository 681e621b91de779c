//! `publish`: uploads and tags the versions that are checked out.

use wasmfold_core::{Problem, Result, publish::layers, text::count};

use crate::{
    Project, Session,
    project::unfinished,
    publish::{
        self, Caller, Listed, Pace, Report, Request, facts::Survey, outputs, pre_check,
        record::Ledger, unlogged,
    },
    release::unmerged::Detour,
};

pub fn publish(session: &Session, request: &Request) -> Result<Report> {
    publish_with(session, request, Pace::default())
}

pub fn publish_with(session: &Session, request: &Request, pace: Pace) -> Result<Report> {
    session.options.policy.check_publishing("publish")?;
    Detour::refuse_unmerged(session)?;
    let project = Project::open(session)?;
    let mut report = publish::run(&project, request, pace, Caller::Operator)?;
    super::announce::pull_requests(&project, &report);
    let pending = project.changeset_paths().len();
    if pending > 0 && !report.is_snapshot {
        let message =
            format!("the versions here leave out {}", count(pending, "pending changeset"));
        session.note(
            Problem::warning("publish::pending", message)
                .help("`wasmfold version` makes a release of them."),
        );
    }
    let recorded = outputs::publish(session, &report);
    report.failure.take(recorded);
    Ok(report)
}

/// The packages that go to a registry, in layers of which each depends only on earlier ones.
pub fn list(session: &Session, packages: Vec<String>) -> Result<Vec<Vec<Listed>>> {
    list_with(session, packages, Pace::default())
}

pub fn list_with(session: &Session, packages: Vec<String>, pace: Pace) -> Result<Vec<Vec<Listed>>> {
    session.options.policy.check_publishing("publish")?;
    unfinished::refuse_unfinished(session)?;
    let request = Request { packages, allow_dirty: true, tags: true, releases: false };
    let (project, ledger) = (Project::open(session)?, Ledger::read(session)?);
    let mut survey =
        Survey::take(&project, (&request, pace), Caller::Operator, &ledger.progress())?;
    unlogged::add(&project, &mut survey)?;
    let actions = survey.decide(&project)?.actions;
    let packages = actions.iter().zip(&survey.workspace.packages);
    let is_listed = Vec::from_iter(packages.map(|(action, it)| action.is_due() && it.publishable));
    let is_open = |&at: &usize| is_listed[at] && actions[at].is_open(&survey.facts[at]);
    let open = Vec::from_iter((0..is_listed.len()).filter(is_open));
    pre_check::tell_of_unasked(session, &survey, &actions);
    let manner = (pace, pre_check::OnFailure::GoOn);
    for (_, problem) in pre_check::all(session, &mut survey, &open, manner)? {
        session.note(problem.into_warning());
    }
    let decision = survey.decide(&project)?;
    let layers = layers(&survey.workspace, |position| is_listed[position]);
    Ok(layers
        .into_iter()
        .map(|layer| {
            layer.into_iter().map(|position| Listed::of(&survey, &decision, position)).collect()
        })
        .collect())
}
