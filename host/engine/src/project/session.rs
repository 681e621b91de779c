//! One run of one command: the operator's options, the repository, and what is to be reported.

mod audit;
mod files;
mod in_commit;

use std::{
    env,
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Instant,
};

use wasmfold_core::{Error, Notes, Problem, Result, Secrets, security::policy::Policy};
use wasmfold_forge::{Forge, http};
use wasmfold_sandbox::{Rehearsal, Sandbox, Settings, View};

use super::{checkout, ci};
use crate::system::{
    git::Git,
    io::io_problem,
    threads,
    transaction::{RealDisk, Writer},
};

/// The most bytes that are read in order to show lines beside problems.
const MOST_ILLUSTRATED: u64 = 64 << 20;

/// Is given a line to show while the command runs.
pub type Teller = Arc<dyn Fn(&str) + Send + Sync>;

pub struct Options {
    pub policy: Policy,
    /// The commit that plugins, grants and commands are taken from.
    pub config_from: Option<String>,
    /// The file in which to record what plugins reach for.
    pub audit: Option<PathBuf>,
    /// Write nothing.
    pub dry_run: bool,
    /// Standard output is for data alone, so what commands print goes to standard error.
    pub reserve_stdout: bool,
    pub progress: Teller,
    pub debug: Option<Teller>,
}

pub struct Session {
    pub options: Options,
    pub(crate) notes: Arc<Notes>,
    secrets: Secrets,
    started: Instant,
    git: OnceLock<Result<Git>>,
    view: OnceLock<Result<Arc<View>>>,
    sandbox: OnceLock<Result<Arc<Sandbox>>>,
    forge: OnceLock<Result<Option<Forge>, Problem>>,
    scratch: Option<Scratch>,
    /// Whether it reads another commit or work tree than the user's.
    pub(crate) is_elsewhere: bool,
}

/// What a session in a scratch repository has from the one that started it.
struct Scratch {
    cache: Option<PathBuf>,
    rehearsal: Arc<Rehearsal>,
}

impl Session {
    pub fn new(options: Options) -> Self {
        let mut secrets = Secrets::default();
        for (name, value) in env::vars_os() {
            secrets.consider(&name.to_string_lossy(), &value.to_string_lossy());
        }
        Self {
            options,
            notes: Arc::default(),
            secrets,
            started: Instant::now(),
            git: OnceLock::new(),
            view: OnceLock::new(),
            sandbox: OnceLock::new(),
            forge: OnceLock::new(),
            scratch: None,
            is_elsewhere: false,
        }
    }

    /// A dry run in the repository of a plugin's test case.
    pub(crate) fn scratch(&self, git: Git, policy: Policy, rehearsal: Arc<Rehearsal>) -> Self {
        let (progress, debug) = (self.options.progress.clone(), self.options.debug.clone());
        let options = Options {
            policy,
            config_from: None,
            audit: None,
            dry_run: true,
            reserve_stdout: true,
            progress,
            debug,
        };
        let scratch = Some(Scratch { cache: self.cache(), rehearsal });
        Self { git: Ok(git).into(), scratch, ..Self::new(options) }
    }

    /// A session that only reads, in another work tree of the same clone.
    pub(crate) fn elsewhere(&self, git: Git) -> Self {
        let Options { policy, config_from, audit, progress, .. } = &self.options;
        let options = Options {
            policy: policy.clone(),
            config_from: config_from.clone(),
            audit: audit.clone(),
            dry_run: true,
            reserve_stdout: true,
            progress: progress.clone(),
            debug: None,
        };
        let sandbox = self.sandbox.clone();
        Self { git: Ok(git).into(), sandbox, is_elsewhere: true, ..Self::new(options) }
    }

    pub(crate) fn is_scratch(&self) -> bool {
        self.scratch.is_some()
    }

    fn cache(&self) -> Option<PathBuf> {
        match &self.scratch {
            Some(scratch) => scratch.cache.clone(),
            None => files::cache_folder(self.git().ok().map(|git| &*git.root)),
        }
    }

    /// The warnings so far.
    pub fn take_notes(&self) -> Vec<Problem> {
        self.notes.take()
    }

    pub fn note(&self, problem: Problem) {
        self.notes.add(problem);
    }

    /// Reports problems that stop nothing here.
    pub(crate) fn warn(&self, Error(problems): Error) {
        problems.into_iter().for_each(|problem| self.note(problem.into_warning()));
    }

    /// Does some work, and drops the notes that it makes.
    pub(crate) fn quietly<T>(&self, work: impl FnOnce() -> T) -> T {
        let (earlier, value) = (self.take_notes(), work());
        self.take_notes();
        earlier.into_iter().for_each(|note| self.note(note));
        value
    }

    /// The credentials in the environment. Those in the config do not count, or a stranger could
    /// hide any text from a reviewer by calling it a secret.
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// Adds the texts that problems point into, as far as [`MOST_ILLUSTRATED`] goes.
    pub fn illustrate(&self, problems: &mut [Problem]) {
        let Some(Ok(view)) = self.view.get() else { return };
        let (mut left, mut seen) = (MOST_ILLUSTRATED, std::collections::HashSet::new());
        let places = problems.iter_mut().rev().filter_map(|problem| problem.place.as_mut());
        for place in places.filter(|place| place.text.is_none() && place.span.is_some()) {
            place.text = view
                .text(&place.path, if seen.contains(&place.path) { u64::MAX } else { left })
                .ok();
            if let Some(text) = place.text.as_ref().filter(|_| seen.insert(place.path.clone())) {
                left -= text.len() as u64;
            }
        }
    }

    pub(crate) fn tell(&self, line: &str) {
        (self.options.progress)(&self.secrets().mask(line));
    }

    pub(crate) fn debug(&self, step: &str) {
        if let Some(debug) = &self.options.debug {
            debug(&format!("{:8.1} ms  {step}", self.started.elapsed().as_secs_f64() * 1000.0));
        }
    }

    pub(crate) fn git(&self) -> Result<&Git> {
        self.git.get_or_init(Git::discover).as_ref().map_err(Clone::clone)
    }

    /// The files of the work tree, as they were when this was first asked for.
    pub(crate) fn view(&self) -> Result<&Arc<View>> {
        self.view_after(|_, _| {})
    }

    pub(crate) fn view_with(&self, untracked: bool) -> Result<&Arc<View>> {
        self.make_view(untracked, |_, _| {})
    }

    /// If Git has yet to look for untracked files, `meanwhile` is given the tracked ones as it does,
    /// and can ask whether it is still at it.
    pub(crate) fn view_after(
        &self,
        meanwhile: impl FnOnce(&View, &dyn Fn() -> bool),
    ) -> Result<&Arc<View>> {
        self.make_view(!self.options.policy.is_sandboxed(), meanwhile)
    }

    fn make_view(
        &self,
        untracked: bool,
        meanwhile: impl FnOnce(&View, &dyn Fn() -> bool),
    ) -> Result<&Arc<View>> {
        let view = self.view.get_or_init(|| {
            let git = self.git()?;
            let tracked = || checkout::tracked(git);
            let view = if untracked {
                let (view, others) = threads::meanwhile(
                    |is_waiting| tracked().inspect(|view| meanwhile(view, is_waiting)),
                    |_| git.untracked(),
                );
                let (view, others) = (view?, others?);
                view.with_untracked(others.paths).with_misnamed(others.misnamed)
            } else {
                tracked()?
            };
            self.debug("listed the files");
            Ok(Arc::new(view))
        });
        view.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn sandbox(&self) -> Result<&Arc<Sandbox>> {
        let sandbox = self.sandbox.get_or_init(|| {
            Ok(Sandbox::new(Settings {
                cache: self.cache(),
                compile_time: self.options.policy.code_limits().compile_time,
                audit: self.audit()?,
                progress: self.options.progress.clone(),
                notes: self.notes.clone(),
                rehearsal: self.scratch.as_ref().map(|scratch| scratch.rehearsal.clone()),
            })?)
        });
        sandbox.as_ref().map_err(Clone::clone)
    }

    /// The forge that the environment names, if it names one.
    pub(crate) fn forge(&self) -> Result<Option<&Forge>> {
        let forge = self.forge.get_or_init(|| {
            if self.is_scratch() {
                return Ok(None);
            }
            ci::environment().check_origin(|| self.git().ok()?.origin_host())?;
            Forge::from_variables(
                &|name| ci::variable(name)?.into_string().ok(),
                http::agent(),
                self.options.progress.clone(),
            )
        });
        Ok(forge.as_ref().map_err(Clone::clone)?.as_ref())
    }

    /// The same, with a token.
    pub(crate) fn required_forge(&self) -> Result<&Forge> {
        let forge = self.forge()?.ok_or_else(Forge::missing)?;
        Ok(forge.require_token().map(|()| forge)?)
    }

    /// The name and the address under which wasmfold commits and tags.
    pub(crate) fn bot(&self) -> (&str, &str) {
        self.forge().ok().flatten().map_or(("wasmfold", "wasmfold@example.invalid"), Forge::bot)
    }

    pub(crate) fn disk(&self) -> Result<RealDisk> {
        let git = self.git()?;
        Ok(RealDisk::open(&git.root, &git.state)
            .map_err(|error| io_problem("open", &git.root, &error))?)
    }

    /// A dry run takes no lock.
    pub(crate) fn writer_unless_dry(&self) -> Result<Option<Writer<RealDisk>>> {
        (!self.options.dry_run).then(|| self.writer()).transpose()
    }

    /// Takes the work tree's lock, until the result is dropped or the process ends.
    pub(crate) fn writer(&self) -> Result<Writer<RealDisk>> {
        let mut disk = self.disk()?;
        disk.lock()?;
        Ok(Writer::new(disk))
    }
}
