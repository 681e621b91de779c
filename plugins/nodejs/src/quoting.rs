//! Whether a specifier needs quotes, which in YAML depends on its value.

use std::ops::Range;

use wasmfold_sdk::{Edits, Result, Text};

/// Edits a file that a person wrote. It keeps its quotes, and gains them only where YAML would
/// otherwise read something else.
pub fn replace_in_source(edits: &mut Edits, old: &Text, new: &str, package: &str) -> Result<()> {
    if with_quotes(old) == old.span() && new.starts_with(['>', '*', '|']) {
        edits.splice(old.file(), old.span(), &format!("'{new}'"), package);
        return Ok(());
    }
    edits.replace(old, new, package)
}

/// The span of a string together with any quotes around it.
pub fn with_quotes(text: &Text) -> Range<usize> {
    let Range { start, end } = text.span();
    let quoted = text.file().text()[..start].ends_with(['"', '\'']);
    if quoted { start - 1..end + 1 } else { start..end }
}

/// A specifier as pnpm writes it.
pub fn pnpm(spec: &str) -> String {
    let is_plain = !spec.starts_with(['>', '=', '*', '|', '@', ' '])
        && !spec.ends_with([' ', ':'])
        && spec.parse::<f64>().is_err();
    if is_plain { spec.into() } else { format!("'{spec}'") }
}

/// A specifier or a list of descriptors as Yarn writes it.
pub fn yarn(text: &str) -> String {
    let is_plain = !text
        .starts_with(['-', '?', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`', ' '])
        && !text.contains([',', '[', ']', '{', '}', ':', '#'])
        && !text.ends_with(' ');
    if is_plain {
        text.into()
    } else {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
    }
}
