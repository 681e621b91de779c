//! Waits for the commands that a killed run has left behind. One may be in the middle of an upload,
//! which a pre-check would not see yet.
//!
//! Every command inherits a locked file. A run that ends gives the lock back for all of them, so it
//! is still held only if wasmfold was killed and one of them lives. On Windows they die with it.

use std::{
    fs::{File, TryLockError},
    path::Path,
    time::{Duration, Instant},
};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use wasmfold_core::Problem;

use super::record::Ledger;
use crate::{
    Session,
    system::{io::io_problem, process},
};

/// What is left after this long is more likely a build tool's daemon than an upload.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Marks the commands that start while it lives.
pub struct Watch(File);

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

pub fn outwait(session: &Session, ledger: &Ledger) -> Result<Watch, Problem> {
    let path = ledger.path.with_file_name("commands.lock");
    let failed = |error| io_problem("lock", &path, &error);
    let mut file = File::open(&path).or_else(|_| session.store(&path, ""))?;
    if is_held(&file, &path)? {
        session.tell("Waiting for the commands of an earlier run, which was killed");
        let began = Instant::now();
        while is_held(&file, &path)? {
            if began.elapsed() > LONGEST_WAIT {
                let message = "a process that a killed run has started is still running";
                let help = "If that is an upload, the registry may get its version twice.";
                session.note(Problem::warning("publish::survivor", message).help(help));
                file = session.store(&path, "")?;
            } else if !process::pause(Duration::from_millis(50)) {
                return Err(Problem::error("publish::interrupted", "the wait was interrupted")
                    .help("Nothing was uploaded. Run the command again."));
            }
        }
    }
    fcntl(&file, FcntlArg::F_SETFD(FdFlag::empty())).map_err(|error| failed(error.into()))?;
    Ok(Watch(file))
}

/// Takes the lock if nobody has it.
fn is_held(file: &File, path: &Path) -> Result<bool, Problem> {
    match file.try_lock() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(io_problem("lock", path, &error)),
    }
}
