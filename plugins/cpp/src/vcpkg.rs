//! The copy of a project's version in its `vcpkg.json`.

use wasmfold_sdk::{Context, Edits, PackageRef, Release, Result, path, tree};

const FIELDS: [&str; 4] = ["version", "version-semver", "version-string", "version-date"];

pub fn follow(
    cx: &Context,
    package: &PackageRef,
    release: &Release,
    edits: &mut Edits,
) -> Result<()> {
    let Some(file) = cx.read_optional(&path::child(&package.path, "vcpkg.json"))? else {
        return Ok(());
    };
    for (field, node) in tree::json(&file)?.entries().filter(|(key, _)| FIELDS.contains(key)) {
        let text = node.text()?;
        let (prefix, number) = text.split_at(usize::from(text.starts_with('v')));
        let is_version = number.starts_with(|c: char| c.is_ascii_digit())
            && number.chars().all(|c| c.is_ascii_alphanumeric() || ".+-".contains(c));
        if is_version && field != "version-date" {
            edits.replace(&text, &format!("{prefix}{}", release.spelling), &package.id)?;
        } else {
            let message = format!("`{text}` is not a version number, so it is left as it is");
            let help = "To have it follow the CMake project, write `\"version\"` with that number.";
            cx.report(text.error("vcpkg-version", message).help(help).into_warning());
        }
    }
    Ok(())
}
