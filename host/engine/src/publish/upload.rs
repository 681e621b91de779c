//! Runs the `prepublish` and `publish` commands of one package.

use wasmfold_core::{
    Problem, Result,
    config::Command,
    ecosystem::VersionIn,
    publish::{
        Presence,
        decide::{self, Announce},
        facts::Facts,
        progress::{Line, Upload},
        registry_error::Trouble,
    },
};

use super::{
    At, Outcome, Skip, Stage, Status, Stopped,
    brake::Brake,
    checkouts::Source,
    facts::Survey,
    pre_check,
    prepare::{self, Due},
    record::Ledger,
    send::{self, Sender, Sent},
    steps::{empty_out_dir, runs},
};
use crate::{Project, project::programs};

/// What the uploads of one run share.
pub struct Uploader<'a> {
    pub project: &'a Project<'a>,
    pub survey: &'a Survey<'a>,
    pub ledger: &'a Ledger,
    pub brake: Brake,
}

impl<'a> Uploader<'a> {
    pub fn new(project: &'a Project<'a>, survey: &'a Survey<'a>, ledger: &'a Ledger) -> Self {
        Self { project, survey, ledger, brake: Brake::default() }
    }

    /// Gives the record of the upload, if there was one. If another package fails before the upload
    /// begins, the status stays [`Status::NotStarted`].
    pub fn one(
        &self,
        due: Due,
        sender: &mut Sender,
        outcome: &mut Outcome,
    ) -> Result<Option<Upload>, Stopped> {
        let result = build_and_send(self, due, sender, outcome);
        if result.is_ok() {
            sender.lever.let_go()
        } else {
            sender.lever.pull()
        }
        result
    }
}

fn build_and_send(
    uploader @ &Uploader { project, survey, ledger, .. }: &Uploader,
    due @ (position, action, source): Due,
    sender: &mut Sender,
    outcome: &mut Outcome,
) -> Result<Option<Upload>, Stopped> {
    let (facts, package) = (&survey.facts[position], &source.package);
    let id = package.id();
    let mut upload = action.attempt.clone().unwrap_or(Upload {
        version: facts.version.clone(),
        commit: None,
        ended: Vec::new(),
        done: false,
    });
    let record = |upload: &Upload| {
        ledger
            .add(Line::Upload { package: id.into(), upload: upload.clone() })
            .at_stage(Stage::PublishCommand)
    };
    if action.builds {
        tag_for_the_build(project, facts, source, ledger).at_stage(Stage::PrepublishCommand)?;
        for command in &source.steps.prepublish {
            if uploader.brake.is_on() {
                return Ok(None);
            }
            outcome.commands.push(command.clone());
            if !runs(project, command) {
                continue;
            }
            // What a build prints is not a registry's answer, whatever its words.
            sender
                .run(command, source, id)
                .map_err(|failure| {
                    problem("prepublish", id, command, &failure, Trouble::help(None))
                })
                .at_stage(Stage::PrepublishCommand)?;
        }
    }
    if !action.uploads() {
        if action.attempt.is_some() && !upload.done && action.presence == Presence::Published {
            (upload.done, upload.ended) =
                (true, facts.steps.publish.iter().map(|(key, _)| *key).collect());
            record(&upload)?;
        }
        outcome.status = match action.presence {
            _ if !package.publishable && action.announce == Announce::Release => Status::Succeeded,
            _ if !package.publishable => Status::Skipped(Skip::Private),
            Presence::Published => Status::Skipped(Skip::RegistryVersionExists),
            _ => Status::Succeeded,
        };
        return Ok(None);
    }

    if uploader.brake.is_on() {
        return Ok(None);
    }
    if !source.steps.prepublish.is_empty() {
        prepare::is_whole(project, source).at_stage(Stage::PrepublishCommand)?;
    }
    if action.presence == Presence::Absent {
        upload.ended.clear();
    }
    let is_begun = action.presence == Presence::Published || !upload.ended.is_empty();
    let (earlier, here) = (upload.commit.clone(), Some(source.commit.clone()));
    let is_committed = facts.changelog.is_committed && !decide::is_snapshot(package, facts);
    upload = Upload {
        commit: if is_begun { earlier.clone() } else { here.filter(|_| is_committed) },
        done: false,
        ..upload
    };
    record(&upload)?;
    let is_left = |(key, _): &&(_, _)| action.commands().iter().any(|(left, _)| left == key);
    let (commands, mut duplicates) =
        (Vec::from_iter(source.steps.publish.iter().filter(is_left)), 0);
    for (key, command) in &commands {
        outcome.commands.push(command.clone());
        // Once an earlier command has reached the registry, the pre-check says nothing about this one.
        let is_first = *key == facts.steps.publish[0].0;
        let sent = match runs(project, command).then(|| sender.send(due, command)) {
            None => Sent::Now,
            Some(Ok(sent)) => sent,
            Some(Err(failure)) => {
                let can_ask = is_first && !failure.interrupted && facts.steps.check.is_some();
                if !(can_ask && pre_check::is_published(project.session, facts)) {
                    if can_ask {
                        // Nothing went out from this commit, so it must never get the tag.
                        record(&Upload { commit: earlier, ..upload })?;
                    }
                    let help = send::help(&package.ecosystem, &failure.output);
                    return Err(problem("publish", id, command, &failure, help))
                        .at_stage(Stage::PublishCommand);
                }
                Sent::Before
            }
        };
        if sent == Sent::Before {
            project.session.tell(&format!(
                "The registry has {} {} already, so that counts as published",
                id, facts.version
            ));
            duplicates += 1;
        }
        upload.ended.push(*key);
        record(&upload)?;
    }
    let was_there = duplicates == commands.len();
    upload = Upload {
        commit: if was_there { earlier } else { upload.commit },
        done: true,
        ended: facts.steps.publish.iter().map(|(key, _)| *key).collect(),
        ..upload
    };
    record(&upload)?;
    outcome.uploaded = !was_there;
    outcome.status =
        if was_there { Status::Skipped(Skip::RegistryVersionExists) } else { Status::Succeeded };
    Ok(Some(upload))
}

/// A build tool that takes the version from Git needs the tag before it runs.
fn tag_for_the_build(
    project: &Project,
    facts: &Facts,
    source: &Source,
    ledger: &Ledger,
) -> Result<()> {
    let (session, package) = (project.session, &source.package);
    let reads_tag = package.has_version_in_tags()
        || matches!(package.reported_version(), VersionIn::Tags { .. });
    if reads_tag && facts.tagged.commit().is_none() && !session.options.dry_run {
        ledger.add(Line::Tag { tag: facts.tag.clone(), provisional: true })?;
        // Git lets one process at a time write a tag, and packages may share one.
        let _turn = ledger.progress();
        session.git()?.tag(&facts.tag, &source.commit, &[], session.bot())?;
    }
    Ok(empty_out_dir(&facts.steps)?)
}

fn problem(
    stage: &str,
    id: &str,
    command: &Command,
    failure: &programs::Failure,
    help: String,
) -> Problem {
    let help = match failure {
        programs::Failure { interrupted: true, .. } => {
            "Run the command again: it does only what is missing."
        }
        programs::Failure { wants_terminal: true, .. } => {
            "Run the command again with `--jobs 1`, so that each upload has the terminal."
        }
        _ => &help,
    };
    let message = format!("the {stage} command `{}` of `{}` {}", command.line(), id, failure.cause);
    Problem::error("publish::command", message).help(help)
}
