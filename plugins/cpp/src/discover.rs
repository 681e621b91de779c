//! Finds the projects that `add_subdirectory` reaches.

use std::collections::BTreeSet;

use wasmfold_sdk::{Context, Diagnostic, Member, Result, Text, path};

use crate::{LISTS, project::Script};

pub fn discover(cx: &Context) -> Result<Vec<Member>> {
    let files = cx.list_files(LISTS)?;
    let folders: Vec<_> = files.iter().map(|file| path::parent(file)).collect();
    let mut members = Vec::new();
    let mut unseen: BTreeSet<_> = folders.iter().copied().collect();
    for top in path::outermost(&folders) {
        let mut pending = vec![top.to_owned()];
        // Below the root, a file that cannot be read is not known to belong to a build.
        let soften = |error: Diagnostic| match top {
            "." => error,
            _ => error.into_warning(),
        };
        while let Some(folder) = pending.pop() {
            if !unseen.remove(folder.as_str()) {
                continue;
            }
            let Some(Some(script)) = cx.check(Script::read(cx, &folder).map_err(soften)) else {
                continue;
            };
            // A project that cannot be released is left out, and the others are still found.
            let project = cx.check(script.project().map_err(Diagnostic::into_warning));
            if let Some(project) = project.flatten() {
                let mut member = Member::new(&folder, Some(&project.name));
                member.versioned = project.version.is_some();
                members.push(member);
            }
            for arguments in script.calls("add_subdirectory") {
                pending
                    .extend(cx.check(subdirectory(&folder, arguments).map_err(soften)).flatten());
            }
        }
    }
    members.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(members)
}

/// The folder that an `add_subdirectory` in `folder` adds, unless a variable decides that.
fn subdirectory(folder: &str, arguments: &[Text]) -> Result<Option<String>> {
    let Some((written, rest)) = arguments.split_first() else { return Ok(None) };
    let here = ["${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"];
    let relative = here.iter().find_map(|prefix| written.strip_prefix(prefix)).unwrap_or(written);
    if relative.contains('$') {
        return Ok(None);
    }
    path::join(folder, relative).map(Some).ok_or_else(|| {
        let error = written
            .error("outside-repository", format!("`{written}` is outside the repository"))
            .help(
                "Only projects inside the repository can be released. Move it in, if it is yours.",
            );
        // CMake accepts such a folder only together with a binary folder.
        match rest.first().map(Text::as_str) {
            None | Some("EXCLUDE_FROM_ALL" | "SYSTEM") => error,
            Some(_) => error.into_warning(),
        }
    })
}
