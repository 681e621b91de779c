//! `init`.

use wasmfold_core::{Problem, Result, config::starter::Starter, text::count};
use wasmfold_engine::{
    Session,
    init::{Initialised, Site},
};

use crate::{
    args::Init,
    diff,
    json::Outcome,
    printer::{Answer, BOLD, DIM, PLAIN, Printer},
    prompt::{self, Question},
};

pub fn run(arguments: Init, session: &Session, printer: &Printer) -> Result<Answer> {
    let site = Site::find(session, arguments.target.as_deref(), arguments.force)?;
    let config = site.path.clone();
    if site.taken && !arguments.force {
        return Ok(printer.answer(
            || Outcome::Init { config: config.clone(), written: false, packages: Vec::new() },
            |page| _ = page.line(PLAIN, format!("{config} exists already. `wasmfold config sync` adds new packages, and `--force` starts over.")),
        ));
    }
    let Initialised { change, packages } = site.write(&answers(&arguments, &site)?)?;
    if arguments.github_actions {
        let warning =
            Problem::warning("init::no-workflows", "this release of wasmfold writes no workflows");
        session.note(warning.help("docs/plan-and-apply.md shows how to run it in CI."));
    }
    let written = !session.options.dry_run;
    Ok(printer.answer(
        || Outcome::Init {
            config: config.clone(),
            written,
            packages: packages.iter().map(Into::into).collect(),
        },
        |page| {
            if !written {
                return diff::show(page, std::slice::from_ref(&change));
            }
            for package in &packages {
                page.add(BOLD, format!("  {}", package.id))
                    .line(DIM, format!("  {}, in {}", package.ecosystem, package.path));
            }
            page.line(
                PLAIN,
                format!(
                    "Wrote {config}, with {}. Next, `wasmfold commit` writes a changeset.",
                    count(packages.len(), "package")
                ),
            );
        },
    ))
}

fn answers(arguments: &Init, site: &Site) -> Result<Starter> {
    let yes = arguments.yes;
    let at_root = Question {
        text: "This is a subfolder. Set up wasmfold at the repository's root?",
        flags: "`--allow-non-root`, or `--yes`",
    };
    if site.from_subfolder && !arguments.allow_non_root && !yes && !at_root.confirm()? {
        return Err(prompt::cancelled().into());
    }
    let mut ecosystems = match &arguments.resolvers[..] {
        [] if arguments.no_resolvers => Vec::new(),
        [] if yes => site.detect_ecosystems()?,
        [] => ask_for_ecosystems(site)?,
        given => given.into(),
    };
    ecosystems.sort();
    ecosystems.dedup();

    let tags = Question {
        text: "Add the tags chore, feat, fix, perf and refactor?",
        flags: "`--default-tags` or `--no-default-tags`, or `--yes`",
    };
    let default_tags =
        !arguments.no_default_tags && (arguments.default_tags || yes || tags.confirm()?);
    let branch = |given: &Option<String>, default: String, text, flags| match given {
        Some(name) => Ok(name.clone()),
        None if yes => Ok(default),
        None => Question { text, flags }.line(Some(&default), |_| None),
    };
    let base_branch = branch(
        &arguments.base_branch,
        site.detect_base_branch()?,
        "Which branch are releases made from?",
        "`--base-branch`, or `--yes`",
    )?;
    let free_name = if base_branch == "release" { "next-release" } else { "release" };
    let release_branch = branch(
        &arguments.release_branch,
        free_name.into(),
        "Which branch holds a release until it is merged?",
        "`--release-branch`, or `--yes`",
    )?;
    Ok(Starter { ecosystems, default_tags, base_branch, release_branch })
}

fn ask_for_ecosystems(site: &Site) -> Result<Vec<String>> {
    let question = Question {
        text: "Which ecosystems do you release?",
        flags: "`--resolvers` or `--no-resolvers`, or `--yes` to detect them",
    };
    question.can_be_asked()?;
    let (all, detected) = (
        Vec::from_iter(site.ecosystems().into_iter().map(String::from)),
        site.detect_ecosystems()?,
    );
    let ticked: Vec<_> = (0..all.len()).filter(|&index| detected.contains(&all[index])).collect();
    Ok(question.some_of(&all, &ticked, 0)?.into_iter().map(|index| all[index].clone()).collect())
}
