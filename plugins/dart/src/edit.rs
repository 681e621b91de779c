//! The edits of one `pubspec.yaml`.

use std::collections::BTreeMap;

use wasmfold_sdk::{Edits, Plan, Result, Text};

use crate::{constraint, project::Project, pubspec::Pubspec};

/// A version or a constraint and, if it changes, its new text and the package that is the reason.
type Change<'a> = (&'a Text, Option<(String, &'a str)>);

pub fn pubspec(
    project: &Project,
    folder: &str,
    pubspec: &Pubspec,
    plan: &Plan,
    edits: &mut Edits,
) -> Result<()> {
    let own = project.id(folder).and_then(|id| Some((plan.release(id)?.spelling.clone(), id)));
    let constraints = pubspec.dependencies.iter().filter_map(|dependency| {
        let text = dependency.constraint.as_ref()?;
        let moved =
            |id| Some((constraint::moved(text, plan.release(id)?, own.is_some(), plan)?, id));
        Some((text, project.sibling(folder, dependency).and_then(moved)))
    });
    let overrides = pubspec.overrides.iter().filter_map(|it| Some((it.constraint.as_ref()?, None)));
    let version = pubspec.version.iter().map(|text| (text, own.clone()));
    let changes: Vec<Change> = version.chain(constraints).chain(overrides).collect();

    let mut values = BTreeMap::new();
    for (text, change) in &changes {
        let new = change.as_ref().map_or(text.as_str(), |(new, _)| new);
        if values.insert((text.file().path(), text.span().start), new).is_some_and(|v| v != new) {
            return Err(text
                .error("shared-value", "an alias uses this value, but the two must now differ")
                .help("Write the value in place of the alias."));
        }
        if let Some((new, id)) = change {
            edits.replace(text, new, id)?;
        }
    }
    Ok(())
}
