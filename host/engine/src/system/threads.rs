//! Runs independent work side by side, and a stranger's work within bounds.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use wasmfold_core::{Problem, Result};
use wasmfold_sandbox::{
    bounded::{self, STACK, Stopped},
    limits::{Handover, threads_are_scarce},
};

/// With no thread to spare, `there` runs first and then `here`. So neither may wait for the other.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    let there = Handover::new(there);
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK);
        let other = (!threads_are_scarce()).then(|| thread.spawn_scoped(scope, || there.take()()));
        let Some(Ok(other)) = other else {
            let first = there.take()();
            return (here(), first);
        };
        (here(), other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

/// Like [`join`], and each can ask whether the other is still at work, to fill the wait.
pub fn meanwhile<A, B: Send>(
    here: impl FnOnce(&dyn Fn() -> bool) -> A,
    there: impl FnOnce(&dyn Fn() -> bool) -> B + Send,
) -> (A, B) {
    // With no thread to spare they take turns, and neither waits.
    let both_at_work = AtomicBool::new(!threads_are_scarce());
    let ask = || both_at_work.load(Ordering::Relaxed);
    let end = || both_at_work.store(false, Ordering::Relaxed);
    join(|| (here(&ask), end()).0, || (there(&ask), end()).0)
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

/// Shares many short jobs among threads, and keeps their order. A thread stops at its first error.
///
/// There are more threads than most machines have cores, since the jobs mostly wait for a disk.
pub fn spread<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    const THREADS: usize = 8;
    const FEWEST_EACH: usize = 16;
    let shares = Vec::from_iter(items.chunks(items.len().div_ceil(THREADS).max(FEWEST_EACH)));
    let done = map(&shares, &|share| share.iter().map(&work).collect::<Result<Vec<_>, _>>());
    Ok(done.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// Jobs that start one by one, each on a thread of its own, and end in any order.
pub struct Crew<'scope, 'env, R> {
    scope: &'scope thread::Scope<'scope, 'env>,
    ended: (mpsc::Sender<thread::Result<R>>, mpsc::Receiver<thread::Result<R>>),
    under_way: usize,
}

pub fn with_crew<'env, R>(lead: impl for<'scope> FnOnce(&mut Crew<'scope, 'env, R>)) {
    thread::scope(|scope| lead(&mut Crew { scope, ended: mpsc::channel(), under_way: 0 }));
}

impl<'scope, R: Send + 'scope> Crew<'scope, '_, R> {
    /// With no thread to spare, the job is done before this returns.
    pub fn start(&mut self, job: impl FnOnce() -> R + Send + 'scope) {
        let ended = self.ended.0.clone();
        let job = move || _ = ended.send(panic::catch_unwind(AssertUnwindSafe(job)));
        let job = Arc::new(Handover::new(job));
        let (shared, thread) = (job.clone(), thread::Builder::new().stack_size(STACK));
        self.under_way += 1;
        if thread.spawn_scoped(self.scope, move || shared.take()()).is_err() {
            job.take()();
        }
    }

    /// The result of the next job to end. `None` if none is under way.
    pub fn wait(&mut self) -> Option<R> {
        self.under_way = self.under_way.checked_sub(1)?;
        Some(self.ended.1.recv().ok()?.unwrap_or_else(|cause| panic::resume_unwind(cause)))
    }
}

/// Runs work that compiles or renders the config's templates. The template engine counts its steps,
/// but one step can take any amount of memory.
pub fn with_templates<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    const SECONDS: u64 = 30;
    const MIB: usize = 512;
    const HELP: &str = "Simplify the template, or remove it to get the default.";
    let message = |stopped| {
        let limit = match stopped {
            Stopped::Time => format!("{SECONDS} seconds"),
            Stopped::Memory | Stopped::Crashed => format!("{MIB} MiB of memory"),
        };
        format!("a template in config.toml needs more than {limit}")
    };
    let last_words = |stopped| format!("{}\n{HELP}", message(stopped));
    bounded::run_or_exit(Duration::from_secs(SECONDS), MIB << 20, last_words, work).unwrap_or_else(
        |stopped| Err(Problem::error("template", message(stopped)).help(HELP).into()),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn spread_work_keeps_its_order_and_gives_the_earliest_error() {
        let numbers = Vec::from_iter(0..1001);
        let below = |bound| super::spread(&numbers, |&n| if n < bound { Ok(n) } else { Err(n) });
        assert_eq!(
            (below(1001), below(1000), below(300)),
            (Ok(numbers.clone()), Err(1000), Err(300))
        );
    }
}
