//! Today's config on the files of an earlier commit.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::Path,
    sync::Arc,
};

use cap_std::fs::Dir;
use tempfile::TempDir;
use wasmfold_core::{
    Error, Kind, Problem, RepoPath, Result,
    config::{Config, PackageConfig},
    plan::workspace::Workspace,
    replay::history::History,
    security::policy::Policy,
};
use wasmfold_sandbox::Rehearsal;

use crate::{
    Project,
    release::planning,
    system::{git::Git, io::io_problem},
};

/// New texts for files of the scratch repository. `None` deletes one.
pub type Files = BTreeMap<RepoPath, Option<Vec<u8>>>;

pub struct Stage<'a> {
    pub today: &'a Project<'a>,
    pub history: &'a History,
    /// The scratch repository.
    pub git: Git,
    /// The manifest that each package has today, by its id.
    manifests: BTreeMap<String, RepoPath>,
    /// Today's config and plugins.
    own_files: Files,
    is_partial: bool,
    _folder: TempDir,
}

/// A commit, and which tags exist at that time: those on the commit at the position `tags_from`,
/// and on older ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    pub commit: usize,
    pub tags_from: usize,
}

impl Moment {
    /// With the commit's own tags.
    pub fn after(commit: usize) -> Self {
        Self { commit, tags_from: commit }
    }
}

/// The project at some moment.
pub struct Seen {
    pub config: Config,
    pub workspace: Workspace,
}

impl<'a> Stage<'a> {
    pub fn new(today: &'a Project<'a>, history: &'a History) -> Result<Self> {
        let git = today.session.git()?;
        let folder = TempDir::with_prefix("wasmfold-replay-")
            .map_err(|error| io_problem("create a folder in", &env::temp_dir(), &error))?;
        let source = &today.config.file.source;
        let mut own_files =
            Files::from([(source.path.clone(), Some(source.text.as_bytes().into()))]);
        for path in today.config.plugins.values().filter_map(|plugin| plugin.path.as_ref()) {
            let limit = today.session.options.policy.code_limits().component_bytes;
            let code = match &today.trusted {
                Some(trusted) => trusted.files.get(path).cloned(),
                None => today.view.bytes(path, limit).ok(),
            };
            own_files.insert(path.clone(), code);
        }
        let mut stage = Self {
            today,
            history,
            git: git.replica(folder.path())?,
            manifests: BTreeMap::new(),
            own_files,
            is_partial: git.archive()?.is_partial(),
            _folder: folder,
        };
        // In a session of its own, which fetches nothing.
        let workspace =
            stage.in_project(git, &today.config, |project| planning::inspect(project))?.1;
        let packages = workspace.packages.into_iter();
        stage.manifests =
            packages.filter_map(|it| Some((it.reference.id, it.info.place?.path))).collect();
        Ok(stage)
    }

    /// The packages of a moment, which is then checked out.
    pub fn look(&self, moment: Moment) -> Result<Seen> {
        self.go_to(moment)?;
        let mut config = self.in_project(&self.git, &self.today.config, |it| self.fitted(it))?;
        let inspect =
            |config: &Config| self.in_project(&self.git, config, |it| planning::inspect(it));
        let (_, workspace, _) = inspect(&config).or_else(|error| {
            // A package whose version is in tags has none before its first release.
            let untagged =
                error.0.iter().filter(|problem| problem.kind() == Some(Kind::NoVersionTag));
            let untagged =
                untagged.filter_map(|problem| Some(problem.place.as_ref()?.path.parent()));
            let (untagged, all) = (BTreeSet::from_iter(untagged), config.packages.len());
            config.packages.retain(|_, package| !untagged.contains(&package.path));
            config.forget_the_missing();
            if config.packages.len() < all { inspect(&config) } else { Err(error) }
        })?;
        Ok(Seen { config, workspace })
    }

    pub fn time(&self, commit: usize) -> jiff::Timestamp {
        jiff::Timestamp::from_second(self.history.commits[commit].time).unwrap_or_default()
    }

    pub fn go_to(&self, Moment { commit, tags_from }: Moment) -> Result<()> {
        let sha = &self.history.commits[commit].sha;
        let missing = self.git.go_back(sha, self.history.tags_from(tags_from))?;
        if let Some(path) = missing.first().filter(|_| self.is_partial) {
            let message = format!("this partial clone lacks files of {sha:.7}, such as {path}");
            let help =
                "`replay` fetches nothing. Run it in a clone that was made without `--filter`.";
            return Err(Problem::error("replay::partial", message).help(help).into());
        }
        self.write(&self.own_files)
    }

    /// Works through a handle on the root, since the commit may have a link anywhere.
    pub fn write(&self, files: &Files) -> Result<()> {
        let root = Dir::open_ambient_dir(&self.git.root, cap_std::ambient_authority())
            .map_err(|error| io_problem("open", &self.git.root, &error))?;
        for (path, bytes) in files {
            _ = root.remove_file(path.as_str());
            let Some(bytes) = bytes else { continue };
            root.create_dir_all(path.parent().as_str())
                .and_then(|()| root.write(path.as_str(), bytes))
                .map_err(|error| {
                    io_problem("write the copy of", Path::new(path.as_str()), &error)
                })?;
        }
        self.git.track(&Vec::from_iter(files.keys().cloned()))
    }

    /// Does work on a repository's files as they are now. No request leaves, no command runs, and its
    /// warnings are dropped.
    pub fn in_project<T>(
        &self,
        git: &Git,
        config: &Config,
        work: impl FnOnce(&mut Project) -> Result<T>,
    ) -> Result<T> {
        let outer = self.today.session;
        let policy = Policy { no_fetch: true, no_commands: true, ..outer.options.policy.clone() };
        let session =
            outer.scratch(git.clone(), policy, Arc::new(Rehearsal::replaying(Vec::new())));
        let trusted = self.today.trusted.clone();
        let project =
            Project::with_config(&session, self.today.folder.clone(), config.clone(), trusted);
        project.and_then(|mut project| work(&mut project)).map_err(|Error(mut problems)| {
            session.illustrate(&mut problems);
            Error(problems)
        })
    }

    /// Today's config, for the packages that `then` has.
    fn fitted(&self, then: &Project) -> Result<Config> {
        let config = &self.today.config;
        let used = config.packages.values().map(|package| &package.resolver);
        let ecosystems = BTreeSet::from_iter(used.chain(&config.discovery.auto).cloned());
        let (members, _) = then.loader().members(&Vec::from_iter(ecosystems))?;
        let members = then.with_bare_members(config, members);
        let stays = |id: &str| {
            let is_member = |package: &PackageConfig| {
                members[&package.resolver].iter().any(|member| member.path == package.path)
            };
            self.manifests.get(id).is_some_and(|path| then.view.tracks(path).is_some())
                && !is_member(&config.packages[id])
        };
        let is_gone = |folder: &RepoPath| self.today.view.paths_in(folder).is_empty();
        Ok(config.with_earlier_members(&members, stays, is_gone))
    }
}
