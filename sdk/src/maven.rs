//! Versions and ranges as Maven repositories have them, for Maven, Gradle and their like.

use std::cmp::Ordering;

use crate::{
    Diagnostic, Proposal, Release, Result, Text, Version, range::next_breaking, semver::Prerelease,
};

/// The qualifiers that Maven sorts before a release, other than `SNAPSHOT`.
const CHANNELS: [&str; 5] = ["alpha", "beta", "milestone", "rc", "cr"];

/// Reads a package's version: one to three numbers, then perhaps a channel, then perhaps
/// `-SNAPSHOT`. `1.0` reads as 1.0.0, and `1.0-RC1` as 1.0.0-rc.1.
///
/// A snapshot is a prerelease of its numbers, which gives it the right next version.
pub fn version(text: &Text) -> Result<Version> {
    semver(text).ok_or_else(|| {
        text.error("invalid-version", format!("`{text}` is not a version that can be raised")).help(
            "Write up to three numbers, such as 1.2.0. A suffix may be -SNAPSHOT, or \
             -alpha, -beta, -milestone, -rc or -cr with a number, as in -beta.1.",
        )
    })
}

fn semver(text: &str) -> Option<Version> {
    let (numbers, suffix) = text.split_at(text.find('-').unwrap_or(text.len()));
    let zeros = ".0".repeat(2_usize.checked_sub(numbers.matches('.').count())?);
    let mut version = Version::parse(&format!("{numbers}{zeros}")).ok()?;
    let qualifier = Qualifier::parse(suffix)?;
    let channel = match (qualifier.name.as_str(), qualifier.counter) {
        ("", None) => None,
        (name, _) if !CHANNELS.contains(&name) => return None,
        (name, None) => Some(name.into()),
        (name, Some(counter)) => Some(format!("{name}.{counter}")),
    };
    let parts = channel.into_iter().chain(qualifier.snapshot.then(|| "SNAPSHOT".into()));
    version.pre = Prerelease::new(&parts.collect::<Vec<_>>().join("-")).ok()?;
    (version.build.is_empty() && !text.ends_with(['-', '.'])).then_some(version)
}

/// Accepts a proposed version, unless Maven would sort it in the wrong place.
pub fn spell(proposal: &Proposal) -> Result<Release> {
    let Proposal { id, current, next, .. } = proposal;
    let channel = next.pre.rsplit_once('.').map_or(next.pre.as_str(), |(channel, _)| channel);
    if !next.pre.is_empty() && !CHANNELS.contains(&channel) {
        let message = format!(
            "`{id}` cannot have the channel `{channel}`: Maven would not read {next} as a prerelease"
        );
        return Err(Diagnostic::error("unsupported-channel", message)
            .help("Use one of the channels alpha, beta, milestone, rc and cr."));
    }
    let in_channel = !current.pre.is_empty() && !current.pre.ends_with("SNAPSHOT");
    if in_channel && compare(&next.to_string(), &current.to_string()) != Some(Ordering::Greater) {
        let message = format!("`{id}` cannot go to {next}: Maven does not sort it after {current}");
        return Err(Diagnostic::error("unsupported-channel", message)
            .help("Choose a later channel: the order is alpha, beta, milestone, then rc or cr."));
    }
    Ok(Release::new(next.clone()))
}

/// Compares versions in Maven's order. `None` unless each is numbers and at most one qualifier.
///
/// Unlike Maven, it makes no difference between `rc.1`, `rc-1` and `rc1`.
pub fn compare(a: &str, b: &str) -> Option<Ordering> {
    Some(Key::parse(a)?.cmp(&Key::parse(b)?))
}

/// What follows a version's numbers.
struct Qualifier {
    name: String,
    counter: Option<u64>,
    snapshot: bool,
}

impl Qualifier {
    fn parse(suffix: &str) -> Option<Self> {
        let suffix = suffix.to_ascii_lowercase();
        let rest = suffix.strip_suffix("-snapshot").unwrap_or(&suffix);
        let snapshot = rest.len() < suffix.len();
        let rest = rest.strip_prefix(['-', '.']).unwrap_or(rest);
        let (name, digits) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let name = match (name, digits.starts_with(|c: char| c.is_ascii_digit())) {
            ("a", true) => "alpha",
            ("b", true) => "beta",
            ("m", true) => "milestone",
            _ => name,
        };
        let counter = match digits.strip_prefix(['-', '.']).unwrap_or(digits) {
            "" => None,
            digits if digits.starts_with('+') => return None,
            digits => Some(digits.parse().ok()?),
        };
        Some(Self { name: name.into(), counter, snapshot })
    }
}

/// A version, with its fields in the order in which they count.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Without zeros at the end.
    numbers: Vec<u64>,
    rank: u8,
    unknown_name: String,
    counter: u64,
    released: bool,
}

impl Key {
    fn parse(text: &str) -> Option<Self> {
        let (written, suffix) = split_numbers(text);
        let mut numbers =
            written.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u64>>>()?;
        while numbers.pop_if(|number| *number == 0).is_some() {}
        let Qualifier { name, counter, snapshot } = Qualifier::parse(suffix)?;
        let (rank, unknown_name) = match name.as_str() {
            "alpha" => (0, ""),
            "beta" => (1, ""),
            "milestone" => (2, ""),
            "rc" | "cr" => (3, ""),
            "" | "ga" | "final" | "release" => (4, ""),
            "sp" => (5, ""),
            name => (6, name),
        };
        let (unknown_name, counter) = (unknown_name.into(), counter.unwrap_or(0));
        Some(Self { numbers, rank, unknown_name, counter, released: !snapshot })
    }
}

fn split_numbers(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    text.split_at(text[..end].trim_end_matches('.').len())
}

/// One tool's reading of ranges such as `[1.2,2.0)`, `[1.2.0]` and `(,1.0],[1.2,)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ranges {
    /// `[1.0,2.0)` admits the prereleases of 2.0.
    Maven,
    /// It does not.
    Gradle,
}

impl Ranges {
    /// Whether a requirement is written in brackets.
    pub fn is_range(requirement: &str) -> bool {
        requirement.starts_with(['[', '(', ']'])
    }

    /// Whether `range` admits `version`. `None` if either cannot be read.
    pub fn admits(self, range: &str, version: &str) -> Option<bool> {
        Interval::list(range)?.iter().try_fold(false, |found, interval| {
            Some(found | (interval.starts_by(version)? && self.reaches(interval, version)?))
        })
    }

    /// `range`, moved to `release`. Only its bounds and a closing bracket change.
    ///
    /// An inclusive lower bound becomes the new version. An upper bound that does not admit it
    /// becomes the next breaking version or, with `pin`, always the version itself. Of several
    /// intervals one moves, and only if none admits the version.
    pub fn moved(self, range: &str, release: &Release, pin: bool) -> Option<String> {
        let (intervals, version) = (Interval::list(range)?, release.spelling.as_str());
        if self.admits(range, version)? && intervals.len() > 1 {
            return Some(range.into());
        }
        // No other choice is sure to keep the intervals from overlapping.
        let reaching = intervals.iter().find(|each| self.reaches(each, version) == Some(true));
        let interval = reaching.or(intervals.last())?;
        let Interval { start, open, lower, upper, close } = *interval;
        let bound = |old: &str, new: &str| old.replacen(old.trim(), new, 1);

        let (open, new_lower) = match open {
            "[" if !lower.trim().is_empty() => (open, bound(lower, version)),
            _ if interval.starts_by(version)? => (open, lower.into()),
            _ => ("[", bound(lower, version)),
        };
        let end = match upper {
            None => close.into(),
            Some(upper) if pin && !upper.trim().is_empty() => {
                format!(",{}]", bound(upper, version))
            }
            Some(upper) if reaching.is_some() => format!(",{upper}{close}"),
            Some(upper) => {
                let Version { major, minor, patch, .. } = release.version;
                let length = split_numbers(upper.trim()).0.split('.').count();
                let upper = bound(upper, &next_breaking([major, minor, patch], length));
                format!(",{upper}{}", if close == "]" { ")" } else { close })
            }
        };
        let after = start + lower.len() + upper.map_or(0, |upper| upper.len() + 1) + 2;
        Some(format!("{}{open}{new_lower}{end}{}", &range[..start], &range[after..]))
    }

    /// Whether the interval's upper bound admits `version`.
    fn reaches(self, interval: &Interval, version: &str) -> Option<bool> {
        let upper = interval.upper.unwrap_or(interval.lower).trim();
        if upper.is_empty() {
            return Some(true);
        }
        let order = compare(version, upper)?;
        if interval.close == "]" {
            return Some(order.is_le());
        }
        let leads_up_to_it = compare(split_numbers(version).0, upper)?.is_eq();
        Some(order.is_lt() && !(self == Self::Gradle && leads_up_to_it))
    }
}

/// One pair of brackets. The bounds keep the spaces around them.
struct Interval<'a> {
    start: usize,
    open: &'a str,
    lower: &'a str,
    /// `None` in `[1.2.0]`.
    upper: Option<&'a str>,
    close: &'a str,
}

impl<'a> Interval<'a> {
    fn list(range: &'a str) -> Option<Vec<Self>> {
        let (mut intervals, mut rest) = (Vec::new(), range);
        while Ranges::is_range(rest) {
            let end = 1 + rest[1..].find([']', ')', '['])?;
            let (open, inside, close) = (&rest[..1], &rest[1..end], &rest[end..=end]);
            let (lower, upper) = match inside.split_once(',') {
                Some((lower, upper)) => (lower, Some(upper)),
                None if (open, close) == ("[", "]") && !inside.trim().is_empty() => (inside, None),
                None => return None,
            };
            intervals.push(Self { start: range.len() - rest.len(), open, lower, upper, close });
            rest = rest[end + 1..].trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        }
        (rest.is_empty() && !intervals.is_empty()).then_some(intervals)
    }

    /// Whether the lower bound admits `version`.
    fn starts_by(&self, version: &str) -> Option<bool> {
        Some(match self.lower.trim() {
            "" => true,
            lower if self.open == "[" => compare(version, lower)?.is_ge(),
            lower => compare(version, lower)?.is_gt(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_shapes() {
        for (text, want) in [
            ("7", "7.0.0"),
            ("1.0", "1.0.0"),
            ("1.4-SNAPSHOT", "1.4.0-SNAPSHOT"),
            ("1.3.0-beta.0", "1.3.0-beta.0"),
            ("1.0-RC1", "1.0.0-rc.1"),
            ("2.0.0-M3-SNAPSHOT", "2.0.0-milestone.3-SNAPSHOT"),
        ] {
            assert_eq!(semver(text).unwrap().to_string(), want);
        }
        for text in
            ["", "1.2.3.Final", "1.2.3.4", "1.0-jre", "1.0-1", "1.0.0+5", "1.02", "v1", "1-"]
        {
            assert_eq!(semver(text), None, "{text}");
        }
    }

    #[test]
    fn order() {
        let ascending = "1.9 1.10-a1 1.10-beta.2-SNAPSHOT 1.10-beta.2 1.10-beta.10 1.10-M1 \
                         1.10-cr.1 1.10-RC.2 1.10-SNAPSHOT 1.10.Final 1.10-sp1 1.10-next.0 1.10.0.1";
        for pair in ascending.split(' ').collect::<Vec<_>>().windows(2) {
            assert_eq!(compare(pair[0], pair[1]), Some(Ordering::Less), "{pair:?}");
        }
        assert_eq!(compare("1", "1.0.0"), Some(Ordering::Equal));
    }

    #[test]
    fn a_version_that_maven_would_misplace_is_refused() {
        for (current, next, accepted) in [
            ("1.0.0", "1.1.0-beta.0", true),
            ("1.1.0-SNAPSHOT", "1.1.0-alpha.0", true),
            ("1.1.0-beta.4", "1.1.0-cr.0", true),
            ("1.0.0", "1.1.0-next.0", false),
            ("1.0.0", "1.1.0-beta.x.0", false),
            ("1.1.0-cr.3", "1.1.0-rc.0", false),
        ] {
            let (current, next) = (current.parse().unwrap(), next.parse().unwrap());
            let proposal =
                Proposal { id: "a".into(), name: "a".into(), memo: "".into(), current, next };
            assert_eq!(spell(&proposal).is_ok(), accepted, "{proposal:?}");
        }
    }

    #[test]
    fn ranges_admit() {
        for (range, version, want) in [
            ("[1.2,2)", "1.2.0", Some(true)),
            ("(1.2,2)", "1.2.0", Some(false)),
            ("[1.2,2)", "2.0.0", Some(false)),
            ("[1.2,2]", "2.0.0", Some(true)),
            ("[1.2,2)", "1.2.0-SNAPSHOT", Some(false)),
            ("[1.2,2)", "2.0.0-rc.0", Some(true)),
            ("[1.2.0]", "1.2.1", Some(false)),
            ("(,1.0], [1.2,)", "3.0.0", Some(true)),
            ("[1.2", "1.2.0", None),
            ("[é,2)", "1.2.0", None),
            ("(1.2)", "1.2.0", None),
        ] {
            assert_eq!(Ranges::Maven.admits(range, version), want, "{range} {version}");
        }
        assert_eq!(Ranges::Gradle.admits("]1.2,2.0[", "2.0.0-rc.0"), Some(false));
    }

    #[test]
    fn ranges_move() {
        for (range, version, pin, want) in [
            ("[1.2.0,2.0.0)", "1.3.0", false, "[1.3.0,2.0.0)"),
            ("[ 1.2 , 2.0 )", "2.1.0", false, "[ 2.1.0 , 3.0 )"),
            ("[0.1,0.1.9]", "0.2.0", false, "[0.2.0,0.3.0)"),
            ("[1.2,)", "2.0.0", false, "[2.0.0,)"),
            ("(1.0,2)", "2.0.0", false, "(1.0,3)"),
            ("[1.2.0]", "1.3.0", false, "[1.3.0]"),
            ("[1,2),[3,4)", "1.5.0", false, "[1,2),[3,4)"),
            ("[1,2),[2.5,4),[5,6)", "2.0.0", false, "[1,2),[2.0.0,4),[5,6)"),
            ("[1,2),[3,4)", "4.0.0", false, "[1,2),[4.0.0,5)"),
            ("[1.2,2)", "1.3.0", true, "[1.3.0,1.3.0]"),
        ] {
            let release = Release::new(version.parse().unwrap());
            assert_eq!(Ranges::Maven.moved(range, &release, pin).unwrap(), want);
        }
    }
}
