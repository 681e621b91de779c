//! `check`: whether each package that has changed has a changeset.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use wasmfold_core::{
    Error, Glob, RepoPath, Result, Source,
    changelog::file::LARGEST,
    changeset::Changeset,
    config::sync::Found,
    ecosystem::{Judge, Proposal, Spelled},
    gate,
    plan::Request,
    verify::PlannedVersions,
    version::Version,
};

use crate::{
    Project, Session,
    changelogs::{Changelog, Changelogs},
    commit::{Ownership, changeset_id},
    configure::{self, Mode},
    planning::{self, Planned},
};

pub struct Findings {
    /// The commit that the work tree was compared with.
    pub base: String,
    /// The changed files of each package that has no changeset.
    pub uncovered: BTreeMap<String, Vec<RepoPath>>,
    /// The members that `config sync` would add.
    pub unlisted: Vec<Found>,
}

pub fn check(session: &Session, since: &str) -> Result<Findings> {
    let (project, git) = (&Project::open(session)?, session.git()?);
    let base = git.merge_base(since)?;
    let (planned, (differences, _)) = Error::both(
        planning::plan(project, &Request::default()),
        configure::sync(session, &[], false, Mode::Check),
    )?;
    let untracked = project.view.paths_in(&RepoPath::root()).iter().filter(|(_, tracked)| !tracked);
    let changed: BTreeSet<_> =
        git.differing(&base)?.into_iter().chain(untracked.map(|(path, _)| path.clone())).collect();
    let mut archive = git.archive()?;
    let mut at_base = |path: &RepoPath| archive.text(&base, path);

    let release = Release::find(project, &planned, &changed, &mut at_base)?;
    let mut changesets = consumed(project, &base, &release.packages)?;
    for changeset in project.changesets()?.into_iter().filter(|new| changed.contains(&new.path)) {
        let before =
            at_base(&changeset.path)?.and_then(|text| parse(project, &changeset.path, text));
        if !before.is_some_and(|before| gate::is_remainder(&before, &changeset)) {
            changesets.push(changeset);
        }
    }

    let (owners, workspace) = (Ownership::new(project), &planned.plan.workspace);
    let has_version = |id: &str| {
        workspace.position(id).is_some_and(|at| workspace.packages[at].current.is_some())
    };
    let mut changes = Vec::new();
    for path in &changed {
        let ids = owners.of(path);
        if !ids.is_empty() && !release.explains(path, &mut at_base)? {
            changes.extend(ids.iter().filter(|id| has_version(id)).map(|&id| (id, path)));
        }
    }
    let uncovered = gate::uncovered(changes.into_iter(), &changesets);
    Ok(Findings { base, uncovered, unlisted: differences.added })
}

/// Reads a file as it was in the base commit.
type AtBase<'a> = dyn FnMut(&RepoPath) -> Result<Option<String>> + 'a;

/// What has been released since the base commit, which may be nothing.
struct Release<'a> {
    project: &'a Project<'a>,
    planned: &'a Planned,
    packages: HashSet<&'a str>,
    versions: PlannedVersions,
    /// Those of all packages, and the root's.
    changelogs: HashSet<RepoPath>,
    extra_files: HashSet<RepoPath>,
}

impl<'a> Release<'a> {
    fn find(
        project: &'a Project,
        planned: &'a Planned,
        changed: &BTreeSet<RepoPath>,
        at_base: &mut AtBase,
    ) -> Result<Self> {
        let workspace = &planned.plan.workspace;
        let changelogs = Changelogs::new(project, workspace);
        let mut release = Self {
            project,
            planned,
            packages: HashSet::new(),
            versions: PlannedVersions::default(),
            changelogs: Changelog::root(project)?.into_iter().map(|root| root.path).collect(),
            extra_files: HashSet::new(),
        };
        let mut by_ecosystem: BTreeMap<&str, (Vec<Version>, Vec<Proposal>)> = BTreeMap::new();
        for (position, package) in workspace.packages.iter().enumerate() {
            let (changelog, label) = changelogs.of(position)?;
            release.changelogs.insert(changelog.path.clone());
            let Some(current) =
                package.current.as_ref().filter(|_| changed.contains(&changelog.path))
            else {
                continue;
            };
            let newest = |text: Option<&str>| gate::newest_release(text?, label);
            let before = newest(at_base(&changelog.path)?.as_deref());
            if newest(changelog.read(project)?.as_deref()) <= before {
                continue;
            }
            let id = package.id();
            release.packages.insert(id);
            let extras = project.config.packages[id].extra_files.iter();
            let extras = extras.filter_map(|extra| project.view.locate(&extra.path).ok());
            release.extra_files.extend(extras.map(|found| found.path));
            let (earlier, proposals) = by_ecosystem.entry(&package.ecosystem).or_default();
            earlier.push(before.unwrap_or(current.clone()));
            proposals.push(Proposal { id, info: &package.info, current, next: current.clone() });
        }
        // Only a plugin knows how its files spell a version.
        for (ecosystem, (earlier, proposals)) in by_ecosystem {
            let verdicts = planned.plugins.judge(ecosystem, &proposals, &[])?.releases;
            for ((before, Proposal { next, .. }), verdict) in
                earlier.iter().zip(proposals).zip(verdicts)
            {
                let spelling = verdict.map_or(next.to_string(), |spelled| spelled.spelling);
                release.versions.add(before, &Spelled { version: next, spelling });
            }
        }
        Ok(release)
    }

    /// Whether the change to a file is one that `version` makes. That of a changelog always is.
    fn explains(&self, path: &RepoPath, at_base: &mut AtBase) -> Result<bool> {
        if self.changelogs.contains(path) {
            return Ok(true);
        }
        if self.packages.is_empty() {
            return Ok(false);
        }
        let mut may_hold_versions = self.extra_files.contains(path);
        let plugins = self.planned.plugins.0.values().map(|loaded| &loaded.plugin);
        for plugin in plugins.filter(|plugin| Glob::any(plugin.read_patterns(), path)) {
            // The release was made under the config's grants, whatever this run's profile is.
            let asked = self.project.config.plugins.get(&plugin.id);
            if plugin.grant.may_rewrite(&plugin.id, path, path).is_ok()
                || asked.is_some_and(|asked| Glob::any(&asked.allow_rewrite, path))
            {
                return Ok(true);
            }
            may_hold_versions = true;
        }
        if !may_hold_versions {
            return Ok(false);
        }
        let texts = at_base(path)?.zip(self.project.view.text(path, LARGEST).ok());
        Ok(texts.is_some_and(|(before, after)| gate::only_follows(&self.versions, &before, &after)))
    }
}

/// The changesets that came after `base` and that a release has taken, as far as it took them.
fn consumed(project: &Project, base: &str, released: &HashSet<&str>) -> Result<Vec<Changeset>> {
    let mut found = Vec::new();
    if released.is_empty() {
        return Ok(found);
    }
    let git = project.session.git()?;
    let (mut log, mut archive) = (git.log(Some(base))?, git.archive()?);
    while let Some(commit) = log.next_commit()? {
        git.refuse_boundary(&commit)?;
        for (path, _) in
            commit.files.iter().filter(|(path, _)| changeset_id(project, path).is_some())
        {
            let mut read = |commit| {
                Ok::<_, Error>(
                    archive.text(commit, path)?.and_then(|text| parse(project, path, text)),
                )
            };
            let (before, Some(mut changeset)) = (read(base)?, read(&commit.sha)?) else { continue };
            let was_empty = changeset.entries.is_empty();
            let is_new = !before.is_some_and(|before| gate::is_remainder(&before, &changeset));
            changeset.entries.retain(|entry| released.contains(entry.package.as_str()));
            if is_new && (was_empty || !changeset.entries.is_empty()) {
                found.push(changeset);
            }
        }
    }
    Ok(found)
}

/// An earlier text of a changeset, unless today's config cannot make sense of it.
fn parse(project: &Project, path: &RepoPath, text: String) -> Option<Changeset> {
    Changeset::parse(&Source { path: path.clone(), text: text.into() }, &project.config).ok()
}
