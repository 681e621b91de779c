//! Reads Changesets' own changesets. They differ from wasmfold's in that a level may be `none`, and
//! a summary may be empty.

use crate::{
    Error, Problem, Result, Source,
    changeset::{self, Changeset, Entry},
    config::Config,
};

/// The tag that stands for the level `none` while a file is read.
const NONE: &str = "none";
const NO_SUMMARY: &str = "No details were given.";

pub struct Reader(Config);

impl Reader {
    /// `config` lists every package, under its name in package.json.
    pub fn new(mut config: Config) -> Self {
        config.tags = [(NONE.into(), String::new())].into();
        Self(config)
    }

    /// The entries that release something, and the summary.
    pub fn read(&self, source: &Source) -> Result<(Vec<Entry>, String)> {
        let changeset = Changeset::parse(source, &self.0)
            .or_else(|error| Changeset::parse(&mended(source, error)?, &self.0))?;
        let entries = changeset.entries.into_iter().filter(|entry| entry.tag.is_none());
        Ok((entries.collect(), changeset.summary))
    }
}

/// The file without the faults that are none to Changesets, or its other faults.
fn mended(source: &Source, error: Error) -> Result<Source> {
    let (mut text, mut copied, mut ending) = (String::new(), 0, String::new());
    let mut errors = Error::default();
    for problem in error.0 {
        let span = problem.place.as_ref().and_then(|place| place.span.clone()).unwrap_or_default();
        let marked = source.text.get(span.clone()).unwrap_or_default().trim_matches(['"', '\'']);
        match &*problem.code {
            "changeset::level" if marked == NONE => {
                text += &format!("{}'patch:{NONE}'", &source.text[copied..span.start]);
                copied = span.end;
            }
            "changeset::empty-summary" => ending = format!("\n{NO_SUMMARY}"),
            "config::unknown-package" => errors.add(Problem {
                message: format!("`{marked}` is not a package of the workspace, or has no version"),
                ..problem.help("Correct the name, or take the line out.")
            }),
            _ => errors.add(problem),
        }
    }
    errors.or(Source { text: (text + &source.text[copied..] + &ending).into(), ..source.clone() })
}

pub fn render(entries: &[Entry], summary: &str) -> String {
    // Below an empty header, `---` would read as a misplaced header. To Markdown, `----` is the same.
    let lines = summary
        .lines()
        .map(|line| if entries.is_empty() && line.trim_end() == "---" { "----" } else { line });
    changeset::render(entries, &lines.collect::<Vec<_>>().join("\n")).trim_end().to_owned() + "\n"
}
