//! Finds the releases in a changelog, and puts new ones above them. Nothing else in it changes.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use crate::{
    Problem, Source,
    text::{split_bom, with_line_ends_of},
    version::{self, Version},
};

pub const NAME: &str = "CHANGELOG.md";

/// The largest changelog, in bytes.
pub const LARGEST: u64 = 64 << 20;

/// The start of both lines that fence a release. Semifold's spelling is kept, so that the two tools
/// read each other's changelogs.
pub const MARKER: &str = "<!-- semifold:release";
const END_MARKER: &str = "<!-- semifold:release:end -->";

pub struct Block<'a> {
    pub text: &'a str,
    pub version: &'a Version,
    /// What tells the package from the others that have this changelog, if there are any.
    pub label: Option<&'a str>,
}

impl Block<'_> {
    fn labelled(&self) -> String {
        let Some(label) = self.label else { return self.text.into() };
        let first = self.text.lines().next().unwrap_or_default();
        match self.text.split_once(' ').filter(|(hashes, _)| hashes.starts_with('#')) {
            Some(_) if names(first, label) => self.text.into(),
            Some((hashes, rest)) => format!("{hashes} {label} {rest}"),
            None => format!("## {label} v{}\n\n{}", self.version, self.text),
        }
    }
}

/// The changelog with `blocks` as its newest releases. They go between markers if `marked`, or if
/// the file has markers already. A missing file counts as an empty one.
pub fn with_blocks(source: &Source, blocks: &[Block], marked: bool) -> Result<String, Problem> {
    let first_marker = first_marker(source)?;
    let texts = blocks.iter().map(|block| match marked || first_marker.is_some() {
        true => {
            format!("{MARKER} version={} -->\n{}\n{END_MARKER}\n", block.version, block.labelled())
        }
        false => block.labelled() + "\n",
    });
    let new = texts.collect::<Vec<_>>().join("\n");

    let first_heading = release_headings(&source.text).next().map(|(start, _)| start);
    let newest = first_marker.into_iter().chain(first_heading).min();
    let (above, below) = source.text.split_at(newest.unwrap_or(source.text.len()));
    let preamble = split_bom(above).1;
    let line_ends = preamble[preamble.trim_end().len()..].matches('\n').count();
    let lead = match preamble.trim().is_empty() {
        true if below.is_empty() => "# Changelog\n\n",
        true => "",
        false => &"\n\n"[line_ends.min(2)..],
    };
    let gap = if below.is_empty() { "" } else { "\n" };
    Ok([above, &with_line_ends_of(&source.text, &format!("{lead}{new}{gap}")), below].concat())
}

/// The version in the newest release heading; in a shared changelog, the newest with `label`.
pub fn newest_version(text: &str, label: Option<&str>) -> Option<Version> {
    let own = release_headings(text)
        .filter(|(_, heading)| label.is_none_or(|label| names(heading, label)));
    own.filter_map(|(_, heading)| version_in(heading)).next()
}

/// Whether a heading has `label` as a word, or as the start of a tag.
fn names(heading: &str, label: &str) -> bool {
    let words = heading.split(|c: char| c.is_whitespace() || "[]`*()".contains(c));
    words.filter_map(|word| word.strip_prefix(label)).any(|rest| {
        rest.is_empty()
            || rest
                .strip_prefix(['-', '@', '/'])
                .and_then(|rest| version::lenient(rest.trim_start_matches('v')))
                .is_some()
    })
}

fn version_in(heading: &str) -> Option<Version> {
    let starts = heading.char_indices().filter(|&(at, c)| {
        let before = &heading[..at];
        c.is_ascii_digit()
            && !before
                .strip_suffix('v')
                .unwrap_or(before)
                .ends_with(|c: char| c.is_alphanumeric() || c == '.')
    });
    let token = |at: usize| {
        heading[at..].split(|c: char| !c.is_ascii_alphanumeric() && !".+-".contains(c)).next()
    };
    starts.take(16).find_map(|(at, _)| version::lenient(token(at)?))
}

/// Where each heading of a release starts, and its first line. "Unreleased" is not one.
fn release_headings(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bom, body) = split_bom(text);
    let mut depth = 0;
    Parser::new(body).into_offset_iter().filter_map(move |(event, span)| {
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        let Event::Start(Tag::Heading { level, .. }) = event else { return None };
        let line = body[span.clone()].lines().next()?;
        let start = body[..span.start].rfind('\n').map_or(0, |end| end + 1);
        (depth == 1 && is_release(line, level)).then_some((bom.len() + start, line))
    })
}

fn is_release(line: &str, level: HeadingLevel) -> bool {
    let words = line.trim_start_matches(['#', ' ', '\t']).to_lowercase();
    let is_numbered =
        words.trim_start_matches(['[', 'v']).starts_with(|c: char| c.is_ascii_digit());
    let has_version = version_in(line).is_some();
    match level {
        _ if words.trim_start_matches('[').starts_with("unreleased") => false,
        HeadingLevel::H1 => {
            has_version && !["change", "history", "notes"].iter().any(|word| words.contains(word))
        }
        HeadingLevel::H2 => has_version || is_numbered,
        _ => has_version && is_numbered,
    }
}

/// Checks that markers come in pairs, and gives the start of the first.
fn first_marker(source: &Source) -> Result<Option<usize>, Problem> {
    let fault = |span, message: &str| {
        Err(Problem::error("changelog::markers", message).at(source.place(span)).help(format!(
            "Each release is between a line `{MARKER} version=1.0.0 -->` and a line `{END_MARKER}`."
        )))
    };
    let (mut first, mut open) = (None, None);
    for (start, _) in source.text.match_indices(MARKER) {
        if !matches!(source.text[..start].chars().next_back(), None | Some('\n' | '\u{feff}')) {
            continue;
        }
        let line = source.text[start..].lines().next().unwrap_or_default().trim_end();
        let span = start..start + line.len();
        let version = line[MARKER.len()..]
            .strip_prefix(" version=")
            .and_then(|rest| rest.strip_suffix(" -->"));
        open = match (line == END_MARKER, open) {
            (true, Some(_)) => None,
            (true, None) => return fault(span, "this marker ends a release that never began"),
            _ if version.and_then(version::lenient).is_none() => {
                return fault(span, "this marker is malformed");
            }
            (false, Some(_)) => return fault(span, "this marker begins a release inside another"),
            (false, None) => Some(span),
        };
        first = first.or(Some(start));
    }
    open.map_or(Ok(first), |span| fault(span, "the release that begins here never ends"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::source;

    fn added(old: &str) -> Result<String, Problem> {
        let block = Block { text: "## NEW", version: &Version::new(2, 0, 0), label: None };
        with_blocks(&source(NAME, old), &[block], false)
    }

    #[test]
    fn a_block_goes_above_the_newest_release_and_below_all_else() {
        // `|` marks the place.
        for (old, want) in [
            ("|", "# Changelog\n\n## NEW\n"),
            ("# Changes|", "\n\n## NEW\n"),
            ("\u{feff}|## 1.0.0\r\n", "## NEW\r\n\r\n"),
            ("# Log\n|## v1.0.0", "\n## NEW\n\n"),
            ("# Log\n\n## [Unreleased]\n\n### 3 fixes\n\n|## [1.0.0] - 2026-01-02\n", "## NEW\n\n"),
            ("# Log\n\n```\n## 0.1.0\n```\n\n> ## 0.2.0\n\n|1.0.0\n-----\n", "## NEW\n\n"),
            ("|# 1.45.0 (May)\n\n## 1.44.0\n", "## NEW\n\n"),
            ("# Changelog of app 2.0\n\n|### [1.0.1](link)\n", "## NEW\n\n"),
            ("# Log\n\n|## 2026-01-02\n", "## NEW\n\n"),
        ] {
            assert_eq!(added(&old.replace('|', "")).unwrap(), old.replace('|', want));
        }
    }

    #[test]
    fn a_file_with_markers_gets_markers_and_they_must_pair_up() {
        let open = format!("{MARKER} version=1.0.0 -->\n");
        let old = format!("{open}## v1.0.0\n{END_MARKER}\n");
        assert_eq!(
            added(&old).unwrap(),
            format!("{MARKER} version=2.0.0 -->\n## NEW\n{END_MARKER}\n\n{old}")
        );
        for bad in [&open, END_MARKER, &format!("{open}{old}"), &old.replace("version", "v")] {
            assert_eq!(added(bad).unwrap_err().code, "changelog::markers", "{bad}");
        }
    }

    #[test]
    fn a_shared_changelog_tells_packages_apart() {
        let version = &Version::new(1, 0, 0);
        let blocks = [("## v1.0.0", "a"), ("## a-b-v2.0.0", "a-b"), ("Words.", "c")];
        let blocks = blocks.map(|(text, label)| Block { text, version, label: Some(label) });
        let text = with_blocks(&source(NAME, ""), &blocks, false).unwrap();
        assert_eq!(text, "# Changelog\n\n## a v1.0.0\n\n## a-b-v2.0.0\n\n## c v1.0.0\n\nWords.\n");
        assert_eq!(newest_version(&text, Some("a-b")), Some(Version::new(2, 0, 0)));
        assert_eq!(newest_version(&text, Some("b")), None);
    }
}
