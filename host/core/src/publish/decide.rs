//! Turns the facts into an action for each package.

mod source;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};

pub use self::source::Hold;
use super::{
    Presence, Prospect,
    facts::{Caller, Facts, Kept, Run, Tagged},
    progress::Upload,
};
use crate::{
    Digest, Error, Notes, Place, Problem, Result,
    config::{Command, Config},
    ecosystem::Edge,
    plan::{
        Snapshot,
        next_snapshot::is_between_releases,
        workspace::{Package, Workspace},
    },
    text::is_ref_name,
};

#[derive(Debug)]
#[non_exhaustive]
pub struct Decision {
    /// One for each package, by its position.
    pub actions: Vec<Action>,
    /// Whether the work tree holds a snapshot, so that nothing in it may be tagged.
    pub is_snapshot: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Action {
    /// If not, the rest says only what another run would do.
    pub in_run: bool,
    pub work: Work,
    /// Whether `prepublish` is to run. It may also build the assets of a release.
    pub builds: bool,
    pub announce: Announce,
    pub presence: Presence,
    /// The commit to check out and publish. With none, that is the work tree.
    pub checkout: Option<String>,
    /// This clone's earlier attempt, if that still counts.
    pub attempt: Option<Upload>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Work {
    /// No changelog has the version, so it is not meant to go out.
    Unreleased,
    /// It must not go out.
    Held(Hold),
    Private,
    /// It is published, or has no publish command.
    Nothing,
    /// The publish commands that are still to run.
    Upload(Vec<(Digest, Command)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Announce {
    No,
    Tag,
    /// A tag, and a release on the forge.
    Release,
}

impl Action {
    pub fn is_due(&self) -> bool {
        self.in_run && self.work != Work::Unreleased
    }

    pub fn commands(&self) -> &[(Digest, Command)] {
        if let Work::Upload(commands) = &self.work { commands } else { &[] }
    }

    pub fn uploads(&self) -> bool {
        !self.commands().is_empty()
    }

    /// Whether only its pre-check can say if the version is published, and that is yet to be asked.
    pub fn is_open(&self, facts: &Facts) -> bool {
        facts.awaits_answer() && self.presence == Presence::Unknown
    }

    /// Whether the version counts as published, though no registry is known to have said so.
    pub fn is_presumed(&self, facts: &Facts) -> bool {
        facts.awaits_answer()
            && self.presence == Presence::Published
            && facts.has_receipt != Some(true)
    }

    /// Whether the release commit has to be looked up. That is needed only if a build, a tag or a
    /// release on the forge is still to be made.
    pub fn awaits_history(&self, facts: &Facts) -> bool {
        let is_left = self.builds
            || (self.announce >= Announce::Tag && facts.tagged == Tagged::No)
            || (self.announce == Announce::Release && !facts.has_release);
        let is_recorded = facts.changelog.notes.is_some() && facts.changelog.is_committed;
        self.is_due() && is_left && is_recorded && facts.history.is_none()
    }

    pub fn prospect(&self, package: &Package) -> Prospect {
        match self.work {
            _ if !package.publishable => Prospect::Private(self.presence),
            Work::Unreleased => Prospect::Unreleased(self.presence),
            // `Hold::refusal_of_dependent` speaks for it.
            Work::Held(_) => Prospect::Settled,
            _ if !self.in_run => Prospect::LeftOut(self.presence),
            Work::Upload(_) => Prospect::Uploaded,
            _ => Prospect::Settled,
        }
    }
}

/// Call it again whenever a fact has been added. An error means that nothing may run.
pub fn decide(
    config: &Config,
    workspace: &Workspace,
    run: &Run,
    facts: &[Facts],
    notes: &Notes,
) -> Result<Decision> {
    let packages = || workspace.packages.iter().zip(facts);
    let is_snapshot = run.caller == Caller::Operator
        && run.is_dirty
        && packages().any(|(package, facts)| is_snapshot(package, facts));
    let (mut errors, mut lacking) = (Error::default(), HashSet::new());
    let mut actions = Vec::new();
    for (position, (package, facts)) in packages().enumerate() {
        let case = Case { config, run, package, facts, notes, in_snapshot: is_snapshot };
        let action = case.action(package.current.is_some() && run.includes(position), &mut errors);
        let ecosystem = &package.ecosystem;
        if action.is_due()
            && package.publishable
            && !config.resolver.contains_key(ecosystem)
            && lacking.insert(ecosystem)
        {
            errors.add(no_resolver(config, package));
        }
        actions.push(action);
    }
    errors.or(Decision { actions, is_snapshot })
}

impl Decision {
    /// The packages whose pre-checks are to be asked next: first those that are due, and then those
    /// that they need or share a tag with. A package must not go out without what it needs, and the
    /// forge must not announce what no registry has. So for those two, a tag with no receipt is not enough.
    pub fn questions<'a>(
        &self,
        run: &Run,
        facts: &[Facts],
        needs: impl Iterator<Item = (usize, &'a Edge)>,
    ) -> Vec<usize> {
        let (actions, all) = (&self.actions, 0..facts.len());
        let is_open = |&at: &usize| actions[at].is_open(&facts[at]);
        let is_unproven = |&at: &usize| is_open(&at) || actions[at].is_presumed(&facts[at]);
        let is_released = |&at: &usize| matches!(actions[at].work, Work::Nothing | Work::Upload(_));
        let due = all.clone().filter(|&at| actions[at].is_due());
        let first = Vec::from_iter(due.clone().filter(is_released).filter(is_open));
        if !first.is_empty() {
            return first;
        }
        let tags_of = |is_meant: &dyn Fn(usize) -> bool| -> HashSet<_> {
            due.clone().filter(|&at| is_meant(at)).map(|at| &facts[at].tag).collect()
        };
        let tagged = tags_of(&|at| actions[at].announce != Announce::No);
        let announced = tags_of(&|at| {
            run.knows_releases
                && actions[at].announce == Announce::Release
                && !facts[at].has_release
        });
        let sharers = all.filter(is_released).filter(|at| {
            let Facts { tag, upload, .. } = &facts[*at];
            match announced.contains(tag) && upload.is_none() {
                true => is_unproven(at),
                false => tagged.contains(tag) && is_open(at),
            }
        });
        let needed = needs
            .filter(|&(dependent, _)| actions[dependent].is_due() && actions[dependent].uploads())
            .map(|(_, edge)| edge.dependency);
        let asked = needed.filter(is_unproven).chain(sharers);
        Vec::from_iter(BTreeSet::from_iter(asked))
    }
}

/// What is wrong with publishing a package from here, if its tag marks another commit.
pub fn tagged_elsewhere(run: &Run, id: &str, facts: &Facts, action: &Action) -> Option<Problem> {
    let Facts { version, tag, .. } = facts;
    let starts = action.is_due() && action.uploads() && action.presence != Presence::Published;
    let source = action.checkout.as_ref().unwrap_or(&run.head);
    facts.tagged.commit().filter(|commit| starts && *commit != source)?;
    let message =
        format!("`{id}` {version} seems to be unpublished, but `{tag}` marks another commit");
    let help = format!(
        "To publish that commit, check it out and run `wasmfold publish`. If \
         the tag is wrong, delete it: `git tag -d {tag}`. To upload from here all the same, add `--no-tag`."
    );
    Some(Problem::error("publish::tag", message).help(help))
}

pub fn is_snapshot(package: &Package, facts: &Facts) -> bool {
    let has_the_suffix = package.snapshot_suffix.as_ref().is_some_and(|it| it.fits(&facts.version));
    facts.changelog.notes.is_none()
        && (has_the_suffix || Snapshot::could_be(&facts.version))
        && !package.has_version_in_tags()
}

/// Whether the config gives a package releases on the forge.
pub fn is_announced(config: &Config, package: &Package) -> bool {
    let by_default = || package.publishable && !super::tag::is_beside_its_groups(config, package);
    config.packages[package.id()].github_release.unwrap_or_else(by_default)
}

/// Whether a package's versions get Git tags.
pub fn has_tags(config: &Config, package: &Package) -> bool {
    package.publishable
        || is_announced(config, package)
        || package.has_version_in_tags()
        || (package.tag_form.is_some()
            && (config.release.tag_private != Some(false)
                || config.packages[package.id()].git_tag.is_some()))
}

/// One package, and all that its action depends on.
struct Case<'a> {
    config: &'a Config,
    run: &'a Run,
    package: &'a Package,
    facts: &'a Facts,
    notes: &'a Notes,
    in_snapshot: bool,
}

impl Case<'_> {
    fn action(&self, is_asked_for: bool, errors: &mut Error) -> Action {
        let Self { run, package, facts, .. } = *self;
        let (presence, attempt) = self.presence();
        let idle = Action {
            in_run: is_asked_for,
            work: Work::Unreleased,
            builds: false,
            announce: Announce::No,
            presence,
            checkout: None,
            attempt,
        };
        if !self.is_released(is_asked_for) {
            return idle;
        }
        if facts.changelog.is_withdrawn {
            return self.held(Hold::Withdrawn, idle);
        }
        let in_run = is_asked_for && (!self.in_snapshot || self.goes_with_snapshots());
        let work = match commands_left(facts, presence, idle.attempt.as_ref()) {
            _ if !package.publishable => Work::Private,
            commands if commands.is_empty() => Work::Nothing,
            commands => Work::Upload(commands),
        };
        let has_only_a_build = facts.steps.publish.is_empty() && presence != Presence::Published;
        let is_wanted =
            package.publishable && ((facts.lacks_assets && !facts.has_release) || has_only_a_build);
        let builds =
            matches!(work, Work::Upload(_)) || (is_wanted && !facts.steps.prepublish.is_empty());
        let action =
            Action { in_run, work, builds, announce: self.announce(in_run, errors), ..idle };

        let is_doubtful =
            matches!(facts.tagged, Tagged::OutOfSight(_)) && action.announce != Announce::No;
        let is_unsent = !commands_left(facts, Presence::Unknown, facts.upload.as_ref()).is_empty();
        if is_doubtful && in_run && package.publishable && is_unsent && facts.steps.check.is_none()
        {
            errors.add(self.tag_out_of_sight());
        }
        let action = match &facts.history {
            Some(history) if in_run => self.at_its_commit(history, action, errors),
            _ => action,
        };
        // `ci` never sends today's files in the name of an older commit.
        let is_known = !facts.awaits_answer() && !action.awaits_history(facts);
        match tagged_elsewhere(run, package.id(), facts, &action) {
            Some(problem) if run.caller == Caller::Ci && is_known => {
                self.notes.add(problem.into_warning());
                Action { in_run: false, ..action }
            }
            _ => action,
        }
    }

    /// Whether the version is meant to go out.
    fn is_released(&self, is_asked_for: bool) -> bool {
        let Self { run, package, facts, .. } = *self;
        let (kind, is_named) = (facts.changelog.kind, is_asked_for && !run.named.is_empty());
        let is_vouched_for = is_snapshot(package, facts) || (is_named && kind != Kept::Alone);
        if package.current.is_none() || !(facts.changelog.exists || is_vouched_for) {
            return false;
        }
        let is_untagged = facts.tagged == Tagged::No;
        // A changelog of the package's own exists only once it has been released. A shared one
        // proves nothing, so there the version must have an entry.
        let needs_entry = run.caller == Caller::Ci
            || (package.has_version_in_tags() && is_untagged)
            || (kind != Kept::Alone && !is_vouched_for);
        if facts.changelog.notes.is_some() || !needs_entry {
            return true;
        }
        if is_asked_for && package.publishable && is_untagged {
            let (id, version) = (package.id(), &facts.version);
            let (cause, place) = match kind {
                Kept::Nowhere => {
                    ("no release commit gave it that version", package.info.place.clone())
                }
                _ => ("its changelog does not have it", Some(Place::file(&facts.changelog.path))),
            };
            let message = format!("`{id}` {version} is left out: {cause}");
            let help = format!(
                "Release it with a changeset, or as it is with `wasmfold version --first {id}`."
            );
            let warning = Problem::warning("publish::no-entry", message);
            self.notes.add(warning.at(place).help(help));
        }
        false
    }

    /// Beside snapshots, another version goes out only if it is named, and needs no new tag.
    fn goes_with_snapshots(&self) -> bool {
        let needs_tag = self.package.has_version_in_tags() && self.facts.tagged == Tagged::No;
        is_snapshot(self.package, self.facts) || (!self.run.named.is_empty() && !needs_tag)
    }

    /// Where no pre-check can be asked, the record and the tags answer. People also tag a commit by
    /// hand in order to publish it, so a tag on `HEAD` proves nothing to them.
    fn presence(&self) -> (Presence, Option<Upload>) {
        let Self { run, package, facts, .. } = *self;
        let unfinished = facts.upload.as_ref().filter(|upload| !upload.done);
        // If this clone has a half-done upload, only a tag on another commit proves that the
        // version is out: somebody else has then finished it.
        let is_believed = facts.tagged.commit().is_some_and(|commit| match unfinished {
            Some(attempt) => attempt.commit.as_ref() != Some(commit),
            None => run.caller == Caller::Ci || *commit != run.head,
        });
        let presence = if facts.steps.check.is_some() {
            let unasked =
                if self.needs_no_asking() { Presence::Published } else { Presence::Unknown };
            facts.answer.unwrap_or(unasked)
        } else if !package.publishable {
            Presence::Absent
        } else if facts.steps.publish.is_empty() {
            Presence::of(facts.tagged.commit().is_some())
        } else if is_believed || (facts.has_receipt == Some(true) && unfinished.is_none()) {
            return (Presence::Published, facts.upload.clone().filter(|upload| upload.done));
        } else if commands_left(facts, Presence::Unknown, facts.upload.as_ref()).is_empty() {
            Presence::Published
        } else {
            Presence::Unknown
        };
        (presence, facts.upload.clone())
    }

    /// Whether the record or a tag shows so plainly that the version is out that its pre-check is spared.
    fn needs_no_asking(&self) -> bool {
        let Self { run, package, facts, .. } = *self;
        let is_tagged_before = matches!(&facts.tagged, Tagged::At(commit) if *commit != run.head);
        let is_shown = match &facts.upload {
            Some(upload) => upload.done,
            None => facts.has_receipt.unwrap_or(package.publishable && is_tagged_before),
        };
        is_shown && !run.asks_registries
    }

    fn announce(&self, in_run: bool, errors: &mut Error) -> Announce {
        let Self { config, run, package, facts, .. } = *self;
        let (id, is_announced) = (package.id(), is_announced(config, package));
        let is_no_release = is_snapshot(package, facts) || is_between_releases(&facts.version);
        if !has_tags(config, package) || self.in_snapshot || is_no_release {
            return Announce::No;
        }
        if in_run && !facts.changelog.is_committed && facts.tagged == Tagged::No {
            let message = format!("`{id}` {} is in no commit yet", facts.version);
            if run.caller == Caller::Operator && !package.has_version_in_tags() {
                let message = message + ", so it gets no tag and no release";
                let help = "Commit the release, then run `wasmfold publish` again.";
                self.notes.add(Problem::warning("publish::uncommitted", message).help(help));
                return Announce::No;
            }
            let problem = Problem::error("publish::uncommitted", message)
                .at(Place::file(&facts.changelog.path));
            errors.add(
                problem.help("Commit the release first, so that its tag has a commit to point at."),
            );
        }
        if in_run && !is_ref_name(&facts.tag) {
            let message = format!("Git refuses `{}` as the tag of `{id}`", facts.tag);
            let help = "Give the package a `git-tag`, such as \"NAME-v{{ package.version }}\".";
            let problem = Problem::error("publish::tag", message);
            errors.add(problem.at(config.file.place(&["packages", id])).help(help));
        }
        if is_announced && run.makes_releases { Announce::Release } else { Announce::Tag }
    }

    /// With no pre-check, only the tag could say whether the version is published.
    fn tag_out_of_sight(&self) -> Problem {
        let message = format!(
            "cannot tell whether `{}` marks the release of `{}`: this clone lacks its commit",
            self.facts.tag,
            self.package.id()
        );
        Problem::error("publish::tag", message).help(
            "Fetch the whole history with its tags. In GitHub Actions, check out with `fetch-depth: 0`. In GitLab CI, set `GIT_DEPTH: 0`.",
        )
    }
}

fn commands_left(
    facts: &Facts,
    presence: Presence,
    attempt: Option<&Upload>,
) -> Vec<(Digest, Command)> {
    let all = facts.steps.publish.iter().cloned();
    let is_left = |(key, _): &(Digest, _)| attempt.is_none_or(|it| !it.ended.contains(key));
    match (presence, attempt.map(|attempt| attempt.done)) {
        (Presence::Absent, _) => all.collect(),
        (Presence::Unknown, None | Some(false)) => all.filter(is_left).collect(),
        // The first has reached the registry, even if its end was never recorded.
        (Presence::Published, Some(false)) => all.skip(1).filter(is_left).collect(),
        (Presence::Unknown | Presence::Published, _) => Vec::new(),
    }
}

fn no_resolver(config: &Config, package: &Package) -> Problem {
    let (id, ecosystem) = (package.id(), toml_edit::Key::new(&package.ecosystem));
    let message =
        format!("the config has no `[resolver.{ecosystem}]`, to say how `{id}` is published");
    Problem::error("publish::no-resolver", message)
        .at(config.file.place(&["packages", id, "resolver"]))
        .help("Add that table with its `publish` commands. An empty one releases by tags alone.")
}
