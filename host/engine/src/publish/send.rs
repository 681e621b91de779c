//! Runs a publish command, and reads what the registry has answered.

use std::{collections::HashMap, time::Duration};

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use wasmfold_core::{
    config::Command,
    publish::{
        registry_error::{self, Trouble},
        together,
    },
};

use super::{brake::Lever, checkouts::Source, prepare::Due};
use crate::{
    Project,
    plugins::builtin::BuiltinData,
    project::programs::{self, Failure},
    system::process,
};

/// How often one command waits for a rate limit, and for how long at most.
const MOST_WAITS: usize = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
/// A registry rounds its time down, and its clock may be behind.
const MARGIN: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sent {
    Now,
    /// The registry has refused it as a duplicate.
    Before,
}

pub struct Sender<'a> {
    project: &'a Project<'a>,
    /// The packages that are still to go out `together`, in order.
    waiting: Vec<Due<'a>>,
    /// What has become of those that went with an earlier one.
    settled: HashMap<usize, Result<Sent, Failure>>,
    pub lever: Lever<'a>,
    /// Whether other packages are under way too.
    is_apart: bool,
}

impl<'a> Sender<'a> {
    pub fn new(project: &'a Project<'a>, due: &[Due<'a>], lever: Lever<'a>) -> Self {
        let is_together = |(_, action, source): &Due| {
            action.uploads() && project.config.resolver[&source.package.ecosystem].together
        };
        let waiting = due.iter().copied().filter(is_together).collect();
        Self { project, waiting, settled: HashMap::new(), lever, is_apart: false }
    }

    /// For one package that goes out beside others.
    pub fn apart(project: &'a Project<'a>, lever: Lever<'a>) -> Self {
        Self { is_apart: true, ..Self::new(project, &[], lever) }
    }

    /// Runs a command in the package's folder.
    pub fn run(&self, command: &Command, source: &Source, whom: &str) -> Result<(), Failure> {
        let (session, line) = (self.project.session, command.line());
        let folder = source.root.join(source.package.reference.path.as_str());
        session.tell(&format!("Running `{line}` for {whom}"));
        let folder = folder.to_string_lossy();
        if !self.is_apart {
            return programs::watch(session, command, &folder);
        }
        self.lever.let_go();
        let heading = format!("Output of `{line}` for {whom}:");
        programs::watch_apart(session, command, &folder, &heading, &|| self.lever.hold())
    }

    pub fn send(&mut self, (position, _, source): Due, command: &Command) -> Result<Sent, Failure> {
        if let Some(result) = self.settled.remove(&position) {
            return result;
        }
        let is_beside = |(.., other): &mut Due| {
            (&other.root, &other.package.ecosystem) == (&source.root, &source.package.ecosystem)
        };
        let beside = self.waiting.extract_if(.., is_beside).filter(|(at, ..)| *at != position);
        let mut batch = vec![(position, source, command)];
        batch.extend(beside.map(|(at, _, other)| (at, other, &other.steps.publish[0].1)));
        // A registry refuses the whole batch for one duplicate, so the others go again.
        while let Some(&(first, source, _)) = batch.first() {
            let merged = together::merge(batch.iter().map(|(.., command)| *command));
            let Err(failure) = self.patiently(&merged, source, batch.len() - 1) else {
                self.settled.extend(batch.iter().map(|&(at, ..)| (at, Ok(Sent::Now))));
                break;
            };
            let is_alone = batch.len() == 1;
            let there =
                batch.extract_if(.., |(_, it, _)| self.is_duplicate(&failure, it, is_alone));
            let there = Vec::from_iter(there.map(|(at, ..)| (at, Ok(Sent::Before))));
            if there.is_empty() {
                self.settled.insert(first, Err(failure));
                break;
            }
            self.settled.extend(there);
        }
        self.settled.remove(&position).expect("it is the first of its batch")
    }

    /// Runs a command, and again when a rate limit is over.
    fn patiently(&self, command: &Command, source: &Source, others: usize) -> Result<(), Failure> {
        let (session, package) = (self.project.session, &source.package);
        let whom = match others {
            0 => package.id().to_owned(),
            _ => format!("{} and {others} more", package.id()),
        };
        let run = || self.run(command, source, &whom);
        for _ in 0..MOST_WAITS {
            let Err(failure) = run() else { return Ok(()) };
            let before = BuiltinData::of(&package.ecosystem).retry_after;
            let asked = before.and_then(|before| wait_in(&failure.output, &before));
            let Some(wait) = asked.filter(|wait| *wait <= LONGEST_WAIT && !failure.interrupted)
            else {
                return Err(failure);
            };
            session.tell(&format!(
                "Sending {whom} again in {} s, as the registry asks",
                wait.as_secs()
            ));
            if !process::pause(wait) {
                return Err(Failure { interrupted: true, ..failure });
            }
        }
        run()
    }

    /// In a batch, a text counts only if it says which package it is about.
    fn is_duplicate(&self, failure: &Failure, source: &Source, is_alone: bool) -> bool {
        let package = &source.package;
        let own = &self.project.config.resolver[&package.ecosystem].duplicate;
        let built_in = BuiltinData::of(&package.ecosystem).duplicate;
        let version = package.current.as_ref().map(ToString::to_string).unwrap_or_default();
        let phrases = built_in.iter().chain(own).filter(|it| is_alone || it.contains("{name}"));
        let filled = phrases
            .map(|it| it.replace("{name}", &package.info.name).replace("{version}", &version));
        !failure.interrupted && registry_error::has_phrase(&failure.output, &Vec::from_iter(filled))
    }
}

/// The next step after a failed publish command.
pub fn help(ecosystem: &str, output: &str) -> String {
    let mut known = BuiltinData::of(ecosystem).advice.into_iter();
    let advice = known.find(|advice| registry_error::has_phrase(output, &advice.output));
    advice.map_or_else(|| Trouble::help(BuiltinData::trouble_in(output)), |advice| advice.help)
}

/// The time until the HTTP date that follows `before`.
fn wait_in(output: &str, before: &str) -> Option<Duration> {
    let date = output.rsplit_once(before)?.1.split_inclusive("GMT").next()?;
    let end = DateTimeParser::new().parse_timestamp(date.trim()).ok()? + MARGIN;
    Some(Timestamp::now().duration_until(end).try_into().unwrap_or_default())
}
