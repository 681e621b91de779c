//! `commit`: writes a changeset.

use std::collections::{BTreeSet, HashSet};

use wasmfold_core::{
    Error, Glob, Problem, RepoPath, Result,
    changeset::{self, Entry},
    gate::Owners,
    version::Level,
};

use crate::{Change, Project, changes, project, recover};

pub struct Draft {
    /// A few words, from which the file's name is made.
    pub name: String,
    pub packages: Vec<(String, Level)>,
    pub tag: Option<String>,
    pub summary: String,
}

pub fn commit(project: &Project, draft: &Draft) -> Result<Change> {
    let path = free_path(project, &draft.name);
    let mut errors = Error::default();
    let tag =
        errors.take(draft.tag.as_deref().map(|tag| project.config.tag(tag)).transpose()).flatten();
    let mut named = HashSet::new();
    for (id, _) in &draft.packages {
        errors.take(project.config.package(id));
        if !named.insert(id) {
            errors.add(
                Problem::error("changeset::duplicate", format!("`{id}` is named twice"))
                    .help("Give each package once."),
            );
        }
    }
    if draft.summary.trim().is_empty() {
        errors.add(
            Problem::error("changeset::empty-summary", "the summary is empty")
                .help("Tell users what changed, with `--summary`."),
        );
    }
    let (path, ()) = Error::both(path, errors.or(()))?;

    let entries = draft.packages.iter().cloned().map(|(package, level)| Entry {
        package,
        level,
        tag: tag.map(Into::into),
        place: None,
    });
    let text = changeset::render(&entries.collect::<Vec<_>>(), &draft.summary);
    let change = changes::own_file(project.session, &project.protected, &path, None, &text)?;
    recover::write(project.session, "commit", [change.clone()])?;
    Ok(change)
}

/// The file for a new changeset of this name.
pub fn free_path(project: &Project, name: &str) -> Result<RepoPath> {
    let path = project.folder.child(&changeset::file_name(name)?);
    if project::has_file(project.session, &path)? {
        return Err(Problem::error("changeset::exists", format!("{path} exists already"))
            .help("Choose another name, or edit that file.")
            .into());
    }
    Ok(path)
}

/// The packages with a file that is uncommitted, or that differs from the base branch.
pub fn changed_packages<'a>(project: &'a Project) -> Result<BTreeSet<&'a str>> {
    let (git, owners) = (project.session.git()?, Ownership::new(project));
    let paths =
        git.uncommitted()?.into_iter().chain(git.changed_since(&project.config.branches.base));
    let paths = paths.filter_map(|path| RepoPath::clean(&path).ok());
    Ok(paths.flat_map(|path| owners.of(&path)).copied().collect())
}

/// Says which packages need a changeset when a file changes.
pub(crate) struct Ownership<'a> {
    project: &'a Project<'a>,
    owners: Owners<'a>,
}

impl<'a> Ownership<'a> {
    pub fn new(project: &'a Project) -> Self {
        let folders = project.config.packages.iter().map(|(id, package)| {
            (id.as_str(), project.view.folder(&package.path).unwrap_or(package.path.clone()))
        });
        Self { project, owners: Owners::new(folders) }
    }

    /// The protected files, such as changesets and CI definitions, are no part of any package.
    pub fn of(&self, path: &RepoPath) -> &[&'a str] {
        let Project { config, protected, .. } = self.project;
        if Glob::any(&config.check.ignore, path) || protected.reason(path).is_some() {
            return &[];
        }
        self.owners.of(path)
    }
}

/// The id of the changeset at `path`, if that is the place of one.
pub(crate) fn changeset_id<'a>(project: &Project, path: &'a RepoPath) -> Option<&'a str> {
    changeset::id_of(path.name()).filter(|_| path.parent() == project.folder)
}
