//! Versions in files that no plugin reads, such as a README.

use std::{fmt, str::FromStr};

use crate::version::{self, Version};

const PLACEHOLDER: &str = "{version}";
const LONGEST_VERSION: usize = 128;

/// Literal text around `{version}`.
#[derive(Clone, Debug)]
pub struct VersionPattern {
    before: String,
    after: String,
}

string_form!(VersionPattern);

impl VersionPattern {
    /// The text with `new` in each place where the pattern matches, or `None` if there is none.
    ///
    /// Any version matches, so a line that has gone stale is mended; but with no text before it, only
    /// `current` does. Nothing but a whole version is ever replaced, which is the rule for plugins too.
    pub fn replace(&self, text: &str, current: &Version, new: &str) -> Option<String> {
        let [before, after] =
            [&self.before, &self.after].map(|part| crate::text::with_line_ends_of(text, part));
        let joins = |c: char| c.is_alphanumeric() || "_.-".contains(c);
        let (mut replaced, mut done) = (String::new(), 0);
        for (at, _) in text.match_indices(&before) {
            let start = at + before.len();
            let start = start + usize::from(text[start..].starts_with('v'));
            // `ant@` is not found in `giant@`.
            let is_inside_a_word = text[at..].starts_with(joins) && text[..at].ends_with(joins);
            let found = version_at(&text[start..], &after)
                .filter(|(_, found)| !before.is_empty() || found == current);
            if let Some((length, _)) = found.filter(|_| at >= done && !is_inside_a_word) {
                replaced.extend([&text[done..start], new.trim_start_matches('v')]);
                done = start + length;
            }
        }
        (done > 0).then(|| replaced + &text[done..])
    }
}

/// The version that starts `text` and that `after` follows, and its length.
fn version_at(text: &str, after: &str) -> Option<(usize, Version)> {
    text.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
    let is_token = |byte: &u8| byte.is_ascii_alphanumeric() || b".+-".contains(byte);
    let token = &text[..text.bytes().take(LONGEST_VERSION).take_while(is_token).count()];
    // The token may end in the full stop of a sentence, or in the start of `after`, as in `.tar.gz`.
    let length = match after {
        "" => token.trim_end_matches(['.', '-']).len(),
        _ => (1..=token.len()).rev().find(|&length| text[length..].starts_with(after))?,
    };
    Some((length, version::lenient(&token[..length])?))
}

impl FromStr for VersionPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.replace("\r\n", "\n").split(PLACEHOLDER).collect::<Vec<_>>()[..] {
            [before, after] => Ok(Self { before: before.into(), after: after.into() }),
            _ => Err(format!("`{text}` must hold `{PLACEHOLDER}` once")),
        }
    }
}

impl fmt::Display for VersionPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{PLACEHOLDER}{}", self.before, self.after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_version_in_the_patterns_place_is_replaced() {
        for (pattern, text, want) in [
            (
                "ant@{version}",
                "ant@1.0.0, ant@0.9-rc.1. giant@1.0.0 ant@next",
                Some("ant@2.0.0, ant@2.0.0. giant@1.0.0 ant@next"),
            ),
            ("app: {version}", "\u{feff}app: v1.0.0\r\n", Some("\u{feff}app: v2.0.0\r\n")),
            (
                "a-{version}.tar.gz",
                "a-1.0.0.tar.gz a-1.0.0.zip",
                Some("a-2.0.0.tar.gz a-1.0.0.zip"),
            ),
            ("a\nv = \"{version}\"", "a\r\nv = \"1.0.0\"", Some("a\r\nv = \"2.0.0\"")),
            (
                "{version}",
                "é 1.0.0 11.0.0 3.1.0.0 0.9.0 v1.0.0",
                Some("é 2.0.0 11.0.0 3.1.0.0 0.9.0 v2.0.0"),
            ),
            ("port {version}", "port 8080", None),
        ] {
            let got = pattern.parse::<VersionPattern>().unwrap().replace(
                text,
                &Version::new(1, 0, 0),
                "2.0.0",
            );
            assert_eq!(got.as_deref(), want, "{pattern}");
        }
    }
}
