//! Waits for the commands that a killed run has left behind. One may be in the middle of an upload,
//! which a pre-check would not see yet.
//!
//! Every command inherits a locked file. A run that ends gives the lock back for all of them, so it
//! is still held only if wasmfold was killed and one of them lives. On Windows they die with it.

use std::{
    fs::File,
    path::Path,
    time::{Duration, Instant},
};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use wasmfold_core::Problem;

use super::record::{Ledger, try_lock};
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
    let file = try_lock(session, &path)?.map_or_else(|| wait_for(session, &path), Ok)?;
    fcntl(&file, FcntlArg::F_SETFD(FdFlag::empty()))
        .map_err(|error| io_problem("lock", &path, &error.into()))?;
    Ok(Watch(file))
}

/// Gives the locked file. If the wait is too long, that is a new one in place of the held one.
fn wait_for(session: &Session, path: &Path) -> Result<File, Problem> {
    session.tell("Waiting for the commands of an earlier run, which was killed");
    let began = Instant::now();
    loop {
        if let Some(file) = try_lock(session, path)? {
            return Ok(file);
        }
        if began.elapsed() > LONGEST_WAIT {
            let message = "a process that a killed run has started is still running";
            let help = "If that is an upload, the registry may get its version twice.";
            session.note(Problem::warning("publish::survivor", message).help(help));
            session.store(path, "")?;
        } else if !process::pause(Duration::from_millis(50)) {
            return Err(Problem::error("publish::interrupted", "the wait was interrupted")
                .help("Nothing was uploaded. Run the command again."));
        }
    }
}
