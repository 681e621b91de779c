//! What a `CMakeLists.txt` says of its project, as far as that is known without running it.

use wasmfold_sdk::{Context, Diagnostic, File, Location, PackageRef, Result, Text, Version, path};

use crate::lexer::{self, Command};

/// The commands of one `CMakeLists.txt`, without the bodies of its functions and macros.
pub struct Script {
    file: File,
    commands: Vec<Command>,
}

pub struct Project {
    pub name: Text,
    pub version: Option<Version>,
    /// Each place that gives the version: the branches of an `if` may each call `project`.
    pub version_texts: Vec<Text>,
    /// What the target with the project's name links to.
    pub libraries: Vec<Text>,
}

impl Script {
    pub fn read(cx: &Context, folder: &str) -> Result<Option<Self>> {
        let Some(file) = cx.read_optional(&lists(folder))? else { return Ok(None) };
        let mut commands = lexer::commands(&file)?;
        let mut depth = 0_usize;
        commands.retain(|command| {
            match command.name.as_str() {
                "function" | "macro" => depth += 1,
                "endfunction" | "endmacro" => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0
        });
        Ok(Some(Self { file, commands }))
    }

    /// The arguments of each call of a command.
    pub fn calls(&self, name: &'static str) -> impl Iterator<Item = &[Text]> {
        let calls = self.commands.iter().filter(move |command| command.name == name);
        calls.map(|command| command.arguments.as_slice())
    }

    /// The project that the first `project()` declares.
    pub fn project(&self) -> Result<Option<Project>> {
        let Some(first) = self.commands.iter().find(|command| command.name == "project") else {
            return Ok(None);
        };
        let Some(written) = first.arguments.first() else {
            return Err(Diagnostic::error("missing-name", "this project has no name")
                .at(self.file.location(first.span.clone()))
                .help("Write `project(NAME VERSION 1.2.0)`."));
        };
        let name = self.name(written)?;
        let about_it = |command| {
            self.calls(command).filter_map(<[Text]>::split_first).filter_map(|(first, rest)| {
                let own = [name.as_str(), written, "${PROJECT_NAME}"].contains(&first.as_str());
                own.then_some(rest)
            })
        };
        let version_texts: Vec<_> = about_it("project").filter_map(version_argument).collect();
        let libraries = about_it("target_link_libraries").flatten().cloned().collect();
        Ok(Some(Project { version: agreed(&version_texts)?, version_texts, libraries, name }))
    }

    /// A name is written out, or is a variable that this file sets once, to a plain value.
    fn name(&self, written: &Text) -> Result<Text> {
        let variable = written.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let sets = self.calls("set").filter(|set| set.first().map(Text::as_str) == variable);
        let name = match sets.collect::<Vec<_>>()[..] {
            [[_, value]] => value,
            _ => written,
        };
        if name.is_empty() || name.contains('$') {
            return Err(written
                .error("computed-name", format!("the name `{written}` is known only to CMake"))
                .help("Write the name itself as the first argument of `project`."));
        }
        Ok(name.clone())
    }
}

impl Project {
    /// The project of a configured package.
    pub fn of(cx: &Context, package: &PackageRef) -> Result<Self> {
        let fault = match Script::read(cx, &package.path)?.map(|s| s.project()).transpose()? {
            Some(Some(project)) => return Ok(project),
            Some(None) => "does not call `project`",
            None => "does not exist, or Git ignores it",
        };
        let (file, id) = (lists(&package.path), &package.id);
        Err(Diagnostic::error("missing-project", format!("{file}, of `{id}`, {fault}"))
            .at(Location::file(file))
            .help(format!(
                "Add `project(NAME VERSION 1.2.0)` there, or correct the `path` of `{id}` in the config."
            )))
    }
}

fn lists(folder: &str) -> String {
    path::child(folder, "CMakeLists.txt")
}

fn version_argument(arguments: &[Text]) -> Option<Text> {
    let keyword = arguments.iter().position(|argument| argument.as_str() == "VERSION")?;
    Some(arguments.get(keyword + 1)?.trim())
}

/// The one version that all of `texts` give.
fn agreed(texts: &[Text]) -> Result<Option<Version>> {
    let mut agreed = None;
    for text in texts {
        let version = version(text)?;
        if *agreed.get_or_insert_with(|| version.clone()) != version {
            let message = format!("this project has the versions {} and {text}", texts[0]);
            return Err(text
                .error("conflicting-versions", message)
                .help("Give every call of `project` the same version."));
        }
    }
    Ok(agreed)
}

fn version(text: &Text) -> Result<Version> {
    if text.contains('$') {
        return Err(text
            .error("computed-version", format!("the version `{text}` is known only to CMake"))
            .help("Write the number here, as in `VERSION 1.2.0`, and use `${PROJECT_VERSION}` elsewhere."));
    }
    let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
    match text.split('.').map(number).collect::<Option<Vec<u64>>>().as_deref() {
        Some(&[major]) => Ok(Version::new(major, 0, 0)),
        Some(&[major, minor]) => Ok(Version::new(major, minor, 0)),
        Some(&[major, minor, patch]) => Ok(Version::new(major, minor, patch)),
        _ => Err(text
            .error("invalid-version", format!("`{text}` is not a version of one to three numbers"))
            .help("Write a version such as 1.2.0, with no suffix and no fourth number.")),
    }
}
