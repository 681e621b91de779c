//! Runs a command from the config: with no shell, within its time, and with bounded captured output.

#[cfg_attr(unix, path = "command/unix.rs")]
#[cfg_attr(not(unix), path = "command/other.rs")]
mod group;

use std::{
    collections::VecDeque,
    env,
    io::{self, Read},
    path::{Path, PathBuf},
    process::{self, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use wasmfold_core::{
    RepoPath,
    config::{Command, Stream},
    text::Secrets,
};

use self::group::Group;
use crate::Session;

/// The bytes that are kept from the end of piped output.
const KEPT: usize = 8 << 10;

/// How a command ended.
enum Ending {
    Exited(process::ExitStatus),
    TimedOut,
    Interrupted,
}

/// The policy must allow the command. The error continues a sentence that names it.
pub fn run(session: &Session, command: &Command, folder: &RepoPath) -> Result<(), String> {
    let policy = &session.options.policy;
    let folder = session.git().expect("a project is open").root.join(folder.as_str());
    let mut process = process::Command::new(program(session, command, &folder)?);
    process.args(&command.args).current_dir(folder);
    if policy.is_sandboxed() {
        let allowed = policy.allow_env.iter().filter_map(|name| Some((name, env::var_os(name)?)));
        process.env_clear().envs(allowed).stdin(Stdio::null());
    }
    process.envs(&command.extra_env);

    let (reader, writer) = io::pipe().map_err(cannot_start)?;
    let target = |stream, inherited: Stdio| match stream {
        Stream::Inherit => Ok(inherited),
        Stream::Null => Ok(Stdio::null()),
        Stream::Pipe => writer.try_clone().map(Stdio::from).map_err(cannot_start),
    };
    let stdout =
        if session.options.reserve_stdout { io::stderr().into() } else { Stdio::inherit() };
    process
        .stdout(target(command.stdout, stdout)?)
        .stderr(target(command.stderr, Stdio::inherit())?);
    drop(writer);

    let seconds = policy.timeout_seconds(command);
    let deadline = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
    let mut group = Group::start(process, !policy.is_sandboxed()).map_err(cannot_start)?;
    let tail = Tail::drain(reader);
    let ending = group.wait(deadline);
    if policy.is_sandboxed() || !matches!(ending, Ok(Ending::Exited(_))) {
        group.end();
    }
    let cause = match ending.map_err(|error| format!("cannot be waited for: {error}"))? {
        Ending::Exited(status) if status.success() => return Ok(()),
        Ending::Exited(status) => format!("failed with {status}"),
        Ending::TimedOut => format!(
            "was ended after {} s, the limit of its `timeout-seconds`",
            seconds.unwrap_or_default()
        ),
        Ending::Interrupted => "was interrupted".into(),
    };
    let mut own = Secrets::default();
    command.extra_env.iter().for_each(|(name, value)| own.consider(name, value));
    Err(cause
        + &tail
            .text()
            .map(|text| format!("\nIts output ends:\n{}", own.mask(&text)))
            .unwrap_or_default())
}

fn cannot_start(error: io::Error) -> String {
    format!("cannot be started: {error}")
}

/// A bare name never finds a program that the repository supplies. Under the trusted profile it may
/// find one that Git ignores, as in a virtual environment, since only the operator can have put it there.
fn program(session: &Session, command: &Command, folder: &Path) -> Result<PathBuf, String> {
    let name = &command.command;
    if name.contains(std::path::is_separator) {
        return Ok(folder.join(name));
    }
    let sandboxed = session.options.policy.is_sandboxed();
    let search = command
        .extra_env
        .get("PATH")
        .filter(|_| !sandboxed)
        .map(Into::into)
        .or(env::var_os("PATH"))
        .unwrap_or_default();
    let search =
        env::join_paths(env::split_paths(&search).filter(|folder| folder.is_absolute())).ok();
    let is_supplied = |path: Option<RepoPath>| {
        path.is_some_and(|path| {
            sandboxed || session.view().is_ok_and(|view| view.tracks(&path).is_some())
        })
    };
    let mut found = which::which_in_all(name, search, folder).into_iter().flatten();
    let outside = found.find(|program| {
        // Both the entry and, if that is a link, its target.
        let entry = program
            .parent()
            .and_then(|parent| session.in_repository(parent))
            .and_then(|parent| format!("{parent}/{name}").parse().ok());
        !is_supplied(entry) && !is_supplied(session.in_repository(program))
    });
    outside.ok_or_else(|| format!("cannot be started: `{name}` is not on the PATH. A program in the repository needs a path, such as `./{name}`"))
}

/// The end of a stream, which is read as fast as it comes.
struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    reader: thread::JoinHandle<()>,
}

impl Tail {
    fn drain(mut stream: impl Read + Send + 'static) -> Self {
        let bytes = Arc::<Mutex<VecDeque<u8>>>::default();
        let shared = bytes.clone();
        let reader = thread::spawn(move || {
            let mut buffer = [0; 16 << 10];
            while let Ok(length @ 1..) = stream.read(&mut buffer) {
                let mut kept = shared.lock().expect("no thread panics");
                kept.extend(&buffer[..length]);
                let excess = kept.len().saturating_sub(KEPT);
                kept.drain(..excess);
            }
        });
        Self { bytes, reader }
    }

    fn text(self) -> Option<String> {
        // Something that the command left running may hold the pipe open for ever.
        let patience = Instant::now() + Duration::from_millis(200);
        while !self.reader.is_finished() && Instant::now() < patience {
            thread::sleep(Duration::from_millis(1));
        }
        let mut bytes = self.bytes.lock().expect("no thread panics");
        let cut = bytes.len() == KEPT;
        let text = String::from_utf8_lossy(bytes.make_contiguous());
        // A line that was cut could start with the end of a token, which no mask would match.
        let whole = if cut { text.split_once('\n')?.1 } else { &text };
        Some(whole.trim_end().to_owned()).filter(|text| !text.is_empty())
    }
}
