//! Keeps the progress of publishing in the Git folder, so that a rerun in any work tree does only what is missing.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
};

use wasmfold_core::{
    Problem, Result,
    publish::progress::{Line, Progress},
};

use super::facts::Survey;
use crate::{Session, system::io::io_problem};

const NAME: &str = "wasmfold/published.jsonl";

pub struct Ledger {
    /// Whoever holds it may write to the file.
    progress: Mutex<Progress>,
    pub path: PathBuf,
    /// Where earlier releases of wasmfold kept the record of each linked work tree.
    earlier: Vec<PathBuf>,
    /// `None` if nothing is to be written.
    file: Option<File>,
    _lock: Option<File>,
}

impl Ledger {
    pub fn read(session: &Session) -> Result<Self> {
        let common = session.git()?.common_folder()?;
        let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
        let earlier =
            Vec::from_iter(linked.map(|tree| tree.path().join(NAME)).filter(|it| it.exists()));
        let (path, mut bytes) = (common.join(NAME), Vec::new());
        for path in earlier.iter().chain([&path]) {
            match fs::read(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                read => bytes.extend(read.map_err(|error| io_problem("read", path, &error))?),
            }
            bytes.push(b'\n');
        }
        Ok(Self {
            progress: Progress::parse(&bytes).into(),
            path,
            earlier,
            file: None,
            _lock: None,
        })
    }

    /// Only one of a clone's work trees publishes at a time.
    pub fn open(session: &Session) -> Result<Self> {
        if session.options.dry_run {
            return Self::read(session);
        }
        let path = session.git()?.common_folder()?.join(NAME).with_extension("lock");
        let lock = try_lock(session, &path)?.ok_or_else(|| {
            Problem::error("publish::locked", "another work tree of this clone is publishing")
                .help("Wait until it has ended, then run the command again.")
        })?;
        let ledger = Self::read(session)?;
        let file = session.store(&ledger.path, &ledger.progress().to_text())?;
        for path in &ledger.earlier {
            fs::remove_file(path).map_err(|error| io_problem("remove", path, &error))?;
        }
        Ok(Self { file: Some(file), _lock: Some(lock), ..ledger })
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().expect("no thread panics")
    }

    pub fn add(&self, line: Line) -> Result<(), Problem> {
        if let Some(mut file) = self.file.as_ref() {
            let mut progress = self.progress();
            let written = file.write_all(line.to_text().as_bytes()).and_then(|()| file.sync_data());
            written.map_err(|error| io_problem("write", &self.path, &error))?;
            progress.add(line);
        }
        Ok(())
    }

    /// A tag that only served a build must not pass for a release, or be pushed as one.
    pub fn withdraw_provisional_tags(&self, session: &Session, survey: &Survey) -> Result<()> {
        if self.file.is_none() {
            return Ok(());
        }
        let provisional = self.progress().provisional.clone();
        for tag in provisional {
            if !survey.tags.at_origin.contains(&tag) {
                session.git()?.delete_tag(&tag)?;
            }
            self.add(Line::Tag { tag, provisional: false })?;
        }
        Ok(())
    }
}

/// Locks a file in the Git folder, which is made if need be. `None` if somebody else has the lock.
pub(super) fn try_lock(session: &Session, path: &Path) -> Result<Option<File>, Problem> {
    let file = File::open(path).or_else(|_| session.store(path, ""))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(io_problem("lock", path, &error)),
    }
}
