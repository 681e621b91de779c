//! Runs independent work side by side, and a stranger's work within bounds.

use std::{panic, thread, time::Duration};

use wasmfold_core::{Problem, Result};
use wasmfold_sandbox::bounded::{self, STACK, Stopped};

pub fn join<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let other = thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, there)
            .expect("a thread starts");
        (here(), other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

/// One thread for each item. That suits ecosystems, which are few.
pub fn map<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    match items {
        [] | [_] => items.iter().map(work).collect(),
        [rest @ .., last] => {
            let (mut results, last) = join(|| map(rest, work), || work(last));
            results.push(last);
            results
        }
    }
}

/// Runs work that compiles or renders the config's templates. The template engine counts its steps,
/// but one step can take any amount of memory.
pub fn with_templates<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    const SECONDS: u64 = 30;
    const MIB: usize = 512;
    bounded::run(Duration::from_secs(SECONDS), MIB << 20, work).unwrap_or_else(|stopped| {
        let limit = match stopped {
            Stopped::Time => format!("{SECONDS} seconds"),
            Stopped::Memory | Stopped::Crashed => format!("{MIB} MiB of memory"),
        };
        let problem = Problem::error(
            "template",
            format!("a template in config.toml needs more than {limit}"),
        );
        Err(problem.help("Simplify the template, or remove it to get the default.").into())
    })
}
