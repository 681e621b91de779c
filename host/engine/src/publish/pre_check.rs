//! The pre-checks, which ask registries side by side whether they have a version.

use std::{
    collections::HashSet,
    io::Read,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use ureq::ResponseExt;
use wasmfold_core::{
    Error, Problem, Result, Secrets,
    publish::{
        self, Presence,
        decide::{Action, Decision},
        facts::Facts,
        registry_error::Trouble,
        sign_in,
        steps::{Check, Reading, Way},
    },
    text::count,
};
use wasmfold_forge::http;

use super::{Pace, facts::Survey, steps::empty_out_dir};
use crate::{Project, Session, plugins::builtin::BuiltinData, project::programs, system::threads};

const AT_ONCE: usize = 8;
const MOST_RETRIES: usize = 10;
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const READ_OF_PAGE: u64 = 256 << 10;
const SHOWN_OF_BODY: u64 = 4 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFailure {
    Stop,
    /// The others of that ecosystem are still asked, but only once.
    GoOn,
}

/// The position of each package whose check has failed, and why.
type Failures = Vec<(usize, Problem)>;

struct Unanswered {
    /// Continues "the pre-check".
    cause: String,
    trouble: Option<Trouble>,
    then: Then,
}

#[derive(PartialEq, Eq)]
enum Then {
    GiveUp,
    /// After this long, if the registry has said so.
    Retry(Option<Duration>),
    StopAll,
}

/// What has come of asking.
pub struct Asked {
    /// With the answers taken into account.
    pub decision: Decision,
    pub failures: Failures,
    /// Whether there was anything to ask. The packages' history must then be looked up again.
    pub has_news: bool,
}

/// Asks all that the decision depends on, until one check fails.
pub fn needed(project: &Project, survey: &mut Survey, pace: Pace) -> Result<Asked> {
    let (mut failures, mut has_news) = (Vec::new(), false);
    loop {
        let needs = publish::needs(&project.config, &survey.workspace, BuiltinData::bundlers());
        let decision = survey.decide(project)?;
        let questions = decision.questions(&survey.run, &survey.facts, needs);
        if questions.is_empty() || !failures.is_empty() {
            return Ok(Asked { decision, failures, has_news });
        }
        survey.facts.iter_mut().for_each(|facts| facts.history = None);
        survey.run.knows_releases = false;
        failures = all(project.session, survey, &questions, (pace, OnFailure::Stop))?;
        has_news = true;
    }
}

/// Says how many packages count as published with no registry's word for it.
pub fn tell_of_unasked(session: &Session, survey: &Survey, actions: &[Action]) {
    let packages = actions.iter().zip(&survey.facts);
    let unasked = packages.filter(|(action, facts)| action.is_due() && action.is_presumed(facts));
    if let number @ 1.. = unasked.count() {
        session.tell(&format!(
            "Tags or this clone's record show that {} published. `--ask-registries` makes sure.",
            packages_are(number)
        ));
    }
}

fn packages_are(number: usize) -> String {
    count(number, "package") + if number == 1 { " is" } else { " are" }
}

/// Records the answer for those of `positions` that have a pre-check.
pub fn all(
    session: &Session,
    survey: &mut Survey,
    positions: &[usize],
    (pace, on_failure): (Pace, OnFailure),
) -> Result<Failures> {
    let checks = positions
        .iter()
        .filter_map(|&position| Some((position, survey.facts[position].steps.check.as_ref()?)));
    let checks = Vec::from_iter(checks);
    for (position, check) in &checks {
        permit(session, check)?;
        empty_out_dir(&survey.facts[*position].steps)?;
    }
    if !checks.is_empty() {
        session.tell(&format!("Asking whether {} published", packages_are(checks.len())));
    }
    let (next, stopped, troubled) =
        (AtomicUsize::new(0), AtomicBool::new(false), Mutex::new(HashSet::new()));
    let packages = &survey.workspace.packages;
    let work = |(): &()| {
        let mut answers = Vec::new();
        while let Some(&(position, check)) =
            checks.get(next.fetch_add(1, SeqCst)).filter(|_| !stopped.load(SeqCst))
        {
            let (ecosystem, troubled) =
                (&packages[position].ecosystem, || troubled.lock().expect("no thread panics"));
            let answer = with_retries(
                session,
                (packages[position].id(), &survey.facts[position]),
                check,
                || stopped.load(SeqCst) || troubled().contains(ecosystem),
            );
            if let Err(unanswered) = &answer {
                troubled().insert(ecosystem);
                stopped.fetch_or(
                    on_failure == OnFailure::Stop || unanswered.then == Then::StopAll,
                    SeqCst,
                );
            }
            answers.push((position, answer));
        }
        answers
    };
    let at_once = pace.jobs.map_or(AT_ONCE, |jobs| jobs.get().min(AT_ONCE));
    let mut answers = Vec::from_iter(
        threads::map(&vec![(); at_once.min(checks.len())], &work).into_iter().flatten(),
    );
    answers.sort_by_key(|(position, _)| *position);

    let mut failures = Vec::new();
    for (position, answer) in answers {
        match answer {
            Ok(is_published) => survey.facts[position].answer = Some(Presence::of(is_published)),
            Err(Unanswered { cause, trouble, then }) => {
                let message = format!(
                    "cannot tell whether `{}` {} is published: the pre-check {cause}",
                    survey.id(position),
                    survey.facts[position].version
                );
                let problem =
                    Problem::error("publish::pre-check", message).help(Trouble::help(trouble));
                if then == Then::StopAll && on_failure == OnFailure::GoOn {
                    return Err(problem.into());
                }
                failures.push((position, problem));
            }
        }
    }
    Ok(failures)
}

/// Asks once more, after an upload has failed.
pub fn is_published(session: &Session, facts: &Facts) -> bool {
    facts.steps.check.as_ref().is_some_and(|check| once(session, check, facts).unwrap_or(false))
}

fn permit(session: &Session, check: &Check) -> Result<(), Error> {
    let policy = &session.options.policy;
    match &check.way {
        Way::Program { command, .. } => Ok(policy.check_command(command)?),
        Way::Http { .. } if policy.no_fetch => Err(Problem::error(
            "policy::fetch",
            "an `http` pre-check may not run: `--no-fetch` is set",
        )
        .help("Leave out `--no-fetch`, or use a pre-check of another type.")
        .into()),
        Way::Http { .. } => Ok(()),
    }
}

fn with_retries(
    session: &Session,
    (id, facts): (&str, &Facts),
    check: &Check,
    is_pointless: impl Fn() -> bool,
) -> Result<bool, Unanswered> {
    for &seconds in check.retry.iter().take(MOST_RETRIES) {
        match once(session, check, facts) {
            Err(Unanswered { then: Then::Retry(asked), cause, .. }) if !is_pointless() => {
                let wait = asked.unwrap_or(Duration::from_secs(seconds)).min(LONGEST_WAIT);
                let cause = cause.lines().next().unwrap_or_default();
                session.tell(&format!(
                    "Asking again about {id} in {} s: the pre-check {cause}",
                    wait.as_secs()
                ));
                thread::sleep(wait);
            }
            answer => return answer,
        }
    }
    once(session, check, facts)
}

fn once(session: &Session, check: &Check, facts: &Facts) -> Result<bool, Unanswered> {
    match &check.way {
        Way::Http { url, headers, seconds } => {
            let mut secrets = Secrets::default();
            headers.iter().for_each(|(name, value)| secrets.consider(name, value));
            get(url, headers, *seconds, &facts.version.to_string()).map_err(|failed| Unanswered {
                cause: secrets.mask(&failed.cause).into(),
                ..failed
            })
        }
        Way::Program { command, folder, reading } => {
            let input = if let Reading::Json { input } = reading { input } else { "" };
            let reply =
                programs::ask(session, command, folder, input).map_err(|failure| Unanswered {
                    cause: format!("`{}` {}", command.line(), failure.cause),
                    trouble: failure.timed_out.then_some(Trouble::Unreachable),
                    then: match failure {
                        programs::Failure { interrupted: true, .. } => Then::StopAll,
                        programs::Failure { timed_out: true, .. } => Then::Retry(None),
                        _ => Then::GiveUp,
                    },
                })?;
            reading.of(reply.code, &reply.stdout, &reply.stderr).map_err(|cause| {
                let streams = [reply.stdout, reply.stderr];
                let trouble = BuiltinData::trouble_in(&streams.join("\n"));
                Unanswered {
                    cause: format!(
                        "`{}` {cause}{}",
                        command.line(),
                        programs::ending_of(command, &streams)
                    ),
                    trouble,
                    then: if trouble == Some(Trouble::Login) {
                        Then::GiveUp
                    } else {
                        Then::Retry(None)
                    },
                }
            })
        }
    }
}

fn get(
    url: &url::Url,
    headers: &std::collections::BTreeMap<String, String>,
    seconds: u32,
    version: &str,
) -> Result<bool, Unanswered> {
    // Neither a password nor a query, which may hold a token, is shown.
    let show = |url: &url::Url| format!("{}{}", url.origin().ascii_serialization(), url.path());
    let shown = show(url);
    let request = headers.iter().fold(http::agent().get(url.as_str()), |request, (name, value)| {
        request.header(name, value)
    });
    // A redirect would carry the headers elsewhere, and only `Authorization` is held back.
    let is_plain = |name: &String| {
        ["authorization", "accept", "user-agent"].contains(&name.to_lowercase().as_str())
    };
    let redirects = if headers.keys().all(is_plain) { 5 } else { 0 };
    let request = request
        .config()
        .max_redirects(redirects)
        .timeout_global(Some(Duration::from_secs(seconds.into())))
        .build();
    let response = request.call().map_err(|error| Unanswered {
        cause: format!("cannot get {shown}: {error}"),
        trouble: Some(Trouble::Unreachable),
        then: Then::Retry(None),
    })?;
    let status = response.status();
    if let code @ (200 | 404) = status.as_u16() {
        let landed = response.get_uri().to_string().parse().unwrap_or(url.clone());
        let content_type = response.body().mime_type().unwrap_or_default().to_lowercase();
        let body = if code == 200 {
            start_of(response.into_body().into_reader(), READ_OF_PAGE)
        } else {
            String::new()
        };
        let reply = sign_in::Reply {
            asked: url,
            landed: &landed,
            content_type: &content_type,
            body: &body,
        };
        if !reply.is_no_answer(version) {
            return Ok(code == 200);
        }
        return Err(Unanswered {
            cause: format!("ended at {}, which seems to be a sign-in page", show(&landed)),
            trouble: Some(Trouble::Login),
            then: Then::GiveUp,
        });
    }
    let then = match status.as_u16() {
        408 | 425 | 429 | 500 | 502..=504 => Then::Retry(http::retry_after(response.headers())),
        _ => Then::GiveUp,
    };
    let body = start_of(response.into_body().into_reader(), SHOWN_OF_BODY);
    let cause = format!("got {status} from {shown}\n{body}");
    Err(Unanswered {
        cause: cause.trim_end().into(),
        trouble: Trouble::of_status(status.as_u16()),
        then,
    })
}

fn start_of(body: impl Read, most: u64) -> String {
    let mut bytes = Vec::new();
    _ = body.take(most).read_to_end(&mut bytes);
    String::from_utf8_lossy(&bytes).into()
}
