//! From the config and the changesets to the plan.

use std::{collections::BTreeMap, sync::Arc};

use wasmfold_core::{
    Digest, Error, Problem, Result,
    changeset::Changeset,
    ecosystem::PackageRef,
    plan::{
        Plan, Request, Snapshot,
        workspace::{Inspected, Package, Workspace},
    },
    publish::tag,
    verify::sources,
    version::{Channel, Version},
};

use super::{
    changelogs::{self, NOT_FIRST},
    commits::History,
    tag_versions::{self, Tags},
    used_versions::Repository,
    version_from,
};
use crate::{Project, Session, plugins::Plugins, system::threads};

pub struct Planned {
    pub plan: Arc<Plan>,
    pub plugins: Plugins,
    /// The digest of the tags with each prefix that a version was read from, or will get.
    pub tags: BTreeMap<String, Digest>,
}

pub fn plan(project: &Project, request: &Request) -> Result<Planned> {
    plan_of(project, request, &|| project.changesets())
}

/// The plan for other changesets than those in the folder.
pub(crate) fn plan_of(
    project: &Project,
    request: &Request,
    changesets: &(dyn Fn() -> Result<Vec<Changeset>> + Sync),
) -> Result<Planned> {
    let (session, git) = (project.session, project.session.git()?);
    let others = |is_inspecting: &dyn Fn() -> bool| {
        let read = || (changesets(), changelogs::read_ahead(project, is_inspecting)).0;
        threads::join(read, || git.tags())
    };
    let (inspected, (changesets, all_tags)) =
        threads::meanwhile(|_| read_manifests(project), others);
    if let (Err(_), Ok((_, workspace))) = (&changesets, &inspected) {
        workspace.fault_warnings().into_iter().for_each(|warning| session.note(warning));
    }
    let (mut changesets, (plugins, mut workspace)) = Error::both(changesets, inspected)?;
    let all_tags = all_tags?;
    let (config, tags) = (&project.config, Tags::new(git, &all_tags));
    let mut digests = tag_versions::settle(project, &mut workspace, &tags)?;
    session.debug("inspected the packages");
    let history = History { project, plugins: &plugins, workspace: &workspace, since: None };
    changesets.extend(history.changesets()?);
    let facts = Repository::new(project, &tags);
    let plan =
        Plan::with_facts(config, workspace, changesets, request, &plugins, &facts, &session.notes)?;
    plan.warnings()
        .chain(plan.workspace.fault_warnings())
        .for_each(|warning| session.note(warning));
    version_from::warn_of_stale_copies(project, &plan);
    refuse_tagged_first_releases(&plan, &tags)?;
    // A saved plan goes stale once somebody else has tagged one of its versions.
    for (package, release) in plan.released().filter(|_| !plan.is_snapshot) {
        let version = Version { build: Default::default(), ..release.next.version.clone() };
        let tag = package.tag(&version);
        digests.insert(tag.clone(), tags.digest(&tag)?);
    }
    session.debug("made the plan");
    Ok(Planned { plan: Arc::new(plan), plugins, tags: digests })
}

fn refuse_tagged_first_releases(plan: &Plan, tags: &Tags) -> Result<()> {
    let first = plan.released().filter(|(_, release)| !release.raises_the_version());
    let tagged = first.filter_map(|(package, release)| {
        tags.of(package).iter().find(|own| own.version == release.current).map(|own| own.tag)
    });
    let refusals = tagged.map(|tag| {
        Problem::error(
            "plan::not-first",
            format!("this is not a first release: the tag {tag} exists"),
        )
        .help(NOT_FIRST)
    });
    Error(refusals.collect()).or(())
}

/// The plugins, the packages, and the digests of [`Planned::tags`].
pub fn inspect(project: &Project) -> Result<(Plugins, Workspace, BTreeMap<String, Digest>)> {
    let (git, (plugins, mut workspace)) = (project.session.git()?, read_manifests(project)?);
    let has_tagged = workspace.packages.iter().any(Package::has_version_in_tags);
    let tags = if has_tagged { git.tags()? } else { Vec::new() };
    let digests = tag_versions::settle(project, &mut workspace, &Tags::new(git, &tags))?;
    workspace.fault_warnings().into_iter().for_each(|warning| project.session.note(warning));
    Ok((plugins, workspace, digests))
}

/// A package whose version is in tags has none yet.
fn read_manifests(project: &Project) -> Result<(Plugins, Workspace)> {
    let mut errors = Error::default();
    let by_ecosystem = references(project, &mut errors);
    let Some(plugins) = errors.take(project.plugins()) else { return Err(errors) };
    let inspected = threads::map(&Vec::from_iter(by_ecosystem), &|(ecosystem, references)| {
        let (inspection, faults) =
            plugins.get(ecosystem).inspect_despite_faults(references, &Arc::default())?;
        let (ecosystem, asked) = (ecosystem.to_string(), references.clone());
        let inspected = Inspected { ecosystem, references: references.clone(), inspection };
        Ok::<_, Error>((inspected, (asked, faults)))
    });
    if !errors.0.is_empty() || inspected.iter().any(Result::is_err) {
        // The inspection has failed, so no workspace will hold the other plugins' faults. Report
        // them now, so that one run shows all problems.
        for (_, (asked, faults)) in inspected.iter().flatten() {
            let open = faults.iter().filter(|it| it.open(&project.config, asked).next().is_some());
            open.for_each(|fault| project.session.note(fault.problem.clone().into_warning()));
        }
    }
    let ((), inspected) = Error::both(errors.or(()), Error::all(inspected))?;
    let (inspected, faults): (_, Vec<_>) = inspected.into_iter().unzip();
    let mut workspace = Workspace::new(&project.config, inspected)?;
    for (asked, faults) in faults {
        workspace.add_faults(&project.config, &asked, faults);
    }
    if tag::has_templates(&project.config) {
        let (config, notes) = (project.config.clone(), project.session.notes.clone());
        workspace = threads::with_templates(move || {
            tag::apply_templates(&config, &mut workspace, &notes).map(|()| workspace)
        })?;
    }
    version_from::settle(project, &mut workspace);
    sources::check(&workspace, |id, path| plugins.get(id).why_not_read(path))?;
    Ok((plugins, workspace))
}

/// The configured packages of each ecosystem, less those whose folder is one of the `errors`.
pub(super) fn references<'a>(
    project: &'a Project,
    errors: &mut Error,
) -> BTreeMap<&'a str, Vec<PackageRef>> {
    let mut by_ecosystem: BTreeMap<&str, Vec<PackageRef>> = BTreeMap::new();
    for (id, package) in &project.config.packages {
        let Some(path) = errors.take(project.package_folder(id)) else { continue };
        by_ecosystem.entry(&package.resolver).or_default().push(PackageRef {
            id: id.clone(),
            path,
            channel: package.channel().map(Into::into),
            options: serde_json::Value::from(package.options.clone()).to_string(),
        });
    }
    by_ecosystem
}

/// A snapshot of `HEAD`.
pub fn snapshot(session: &Session, tag: Channel) -> Result<Snapshot> {
    let (commit, time) = session.git()?.head()?;
    Ok(Snapshot { tag, commit, time })
}
