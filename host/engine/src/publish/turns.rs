//! Gives each package its turn to be uploaded and announced, several at a time where that is safe.

use std::{
    collections::HashMap,
    io::{self, IsTerminal},
    num::NonZeroUsize,
};

use wasmfold_core::{
    Problem,
    publish::{progress::Upload, queue::Queue},
};
use wasmfold_sandbox::limits;

use super::{
    Outcome, Report, Status, Stopped, announce::Announcer, prepare::Due, send::Sender,
    upload::Uploader,
};
use crate::{Project, system::threads};

/// Changesets sends npmjs.com this many at once.
const USUAL_JOBS: NonZeroUsize = NonZeroUsize::new(10).unwrap();

/// A package's position, the record of its upload, and its line in the report.
type Ended = (usize, Result<Option<Upload>, Stopped>, Outcome);

/// After a failure nothing starts, but what is under way ends and is announced.
pub fn take(
    uploader @ &Uploader { project, survey, ref brake, .. }: &Uploader,
    due: &[Due],
    jobs: Option<NonZeroUsize>,
    announcer: &mut Announcer,
    report: &mut Report,
) {
    let jobs = at_once(project, due, jobs);
    let by_position: HashMap<_, _> = due.iter().map(|&due| (due.0, due)).collect();
    let is_alone = |due: &Due| due.1.builds && !is_parallel(project, due);
    let mut queue =
        Queue::new(&survey.workspace, jobs, |at| !by_position.get(&at).is_some_and(is_alone));
    let (total, mut turn) = (due.iter().filter(|(_, action, _)| action.uploads()).count(), 0);
    let mut sender = Sender::new(project, due, brake.lever());

    threads::with_crew(|crew| {
        loop {
            let Some(at) = (!brake.is_on()).then(|| queue.start()).flatten() else {
                let Some(ended) = crew.wait() else { break };
                finish(uploader, ended, &mut queue, announcer, report);
                continue;
            };
            let Some(&due @ (_, action, _)) = by_position.get(&at) else {
                queue.end(at);
                continue;
            };
            if action.uploads() {
                turn += 1;
                let verb = if report.dry_run { "Would publish" } else { "Publishing" };
                let (id, version) = (survey.id(at), &survey.facts[at].version);
                project.session.tell(&format!("[{turn}/{total}] {verb} {id} {version}"));
            }
            let mut outcome = report.of(at).clone();
            let work =
                move |sender: &mut Sender| (at, uploader.one(due, sender, &mut outcome), outcome);
            if jobs.get() > 1 && is_parallel(project, &due) {
                crew.start(move || work(&mut Sender::apart(project, brake.lever())));
            } else {
                finish(uploader, work(&mut sender), &mut queue, announcer, report);
            }
        }
    });
}

/// Announces a package that is out, and lets its dependents start.
fn finish(
    uploader: &Uploader,
    (at, upload, outcome): Ended,
    queue: &mut Queue,
    announcer: &mut Announcer,
    report: &mut Report,
) {
    let was_held_back = upload.is_ok() && outcome.status == Status::NotStarted;
    *report.of(at) = outcome;
    if was_held_back {
        return;
    }
    match upload.and_then(|upload| announcer.after(at, upload, uploader.ledger, report)) {
        Ok(()) => queue.end(at),
        Err((stage, error)) => {
            uploader.brake.lever().pull();
            report.fail(at, stage, error);
        }
    }
}

/// Whether the package has commands to run, and those may run beside others.
fn is_parallel(project: &Project, (_, action, source): &Due) -> bool {
    let resolver = project.config.resolver.get(&source.package.ecosystem);
    action.builds && resolver.is_some_and(|resolver| resolver.parallel)
}

fn at_once(project: &Project, due: &[Due], asked: Option<NonZeroUsize>) -> NonZeroUsize {
    let (session, parallel) = (project.session, due.iter().filter(|due| is_parallel(project, due)));
    let hindrance = match parallel.count() {
        _ if session.options.dry_run || limits::threads_are_scarce() => None,
        0 if due.iter().filter(|(_, action, _)| action.builds).count() > 1 => Some((
            "the config does not say that their commands may run side by side",
            "If that is safe, set `parallel = true` in the ecosystem's `[resolver.ID]` table.",
        )),
        0 | 1 => None,
        _ if io::stdin().is_terminal() => Some((
            "a command may ask for a password at this terminal",
            "If none will, give wasmfold no input, as with `</dev/null`.",
        )),
        _ => return asked.unwrap_or(USUAL_JOBS),
    };
    if let Some((cause, help)) = hindrance.filter(|_| asked.is_some_and(|jobs| jobs.get() > 1)) {
        let message = format!("despite `--jobs`, packages go out one at a time: {cause}");
        session.note(Problem::info("publish::jobs", message).help(help));
    }
    NonZeroUsize::MIN
}
