//! Whether a specifier needs quotes, which in YAML depends on its value.
//!
//! Quotes are not part of a version, so the host lets them come and go in `yarn.lock` alone.

use std::ops::Range;

use wasmfold_sdk::Text;

/// The span of a string together with any quotes around it.
pub fn with_quotes(text: &Text) -> Range<usize> {
    let Range { start, end } = text.span();
    let quoted = text.file().text()[..start].ends_with(['"', '\'']);
    if quoted { start - 1..end + 1 } else { start..end }
}

/// Whether `new` can take the place of `old` with no quotes added, and still be valid YAML.
pub fn fits(old: &Text, new: &str) -> bool {
    with_quotes(old) != old.span() || !new.starts_with('>')
}

/// Whether pnpm would also read it back as a string.
pub fn fits_as_string(old: &Text, new: &str) -> bool {
    with_quotes(old) != old.span() || (fits(old, new) && new.parse::<f64>().is_err())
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
