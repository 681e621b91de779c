//! One build: its projects' files, and the version and group that those give each project.

use std::collections::HashMap;

use wasmfold_sdk::{Context, Diagnostic, File, Location, Result, Text, path};

use crate::{
    properties::{self, Properties},
    script::{Assignment, Field, Scope, Script, Section, Value},
    settings::{ROOT, Settings},
};

pub struct Build {
    pub settings: Settings,
    /// One for each of the settings' projects.
    pub files: Vec<Files>,
    /// The files that cannot be read.
    pub problems: Vec<Diagnostic>,
    /// For each project, the `project("…") { … }` blocks that are about it.
    addressed: HashMap<usize, Vec<(usize, Scope)>>,
}

#[derive(Default)]
pub struct Files {
    pub script_path: Option<String>,
    script: Script,
    properties: Properties,
}

/// The place where a version or a group is written.
pub struct Definition<'a> {
    pub text: &'a Text,
    /// Tells it from the others in its file.
    pub field: String,
}

impl Build {
    pub fn load(cx: &Context, settings: Settings) -> Self {
        let mut build =
            Self { settings, files: Vec::new(), problems: Vec::new(), addressed: HashMap::new() };
        for (index, project) in build.settings.projects.iter().enumerate() {
            let mut files = Files::default();
            if let Some(folder) = &project.folder {
                build.problems.extend(files.read(cx, folder, project.build_file.as_deref()).err());
            }
            for scope in files.script.sections.keys() {
                if let Scope::Project(path) = scope
                    && let Some(target) = build.settings.find(index, path)
                {
                    build.addressed.entry(target).or_default().push((index, scope.clone()));
                }
            }
            build.files.push(files);
        }
        build
    }

    /// The parts of scripts that configure a project, each with the project whose script it is.
    pub fn sections(&self, project: usize) -> impl Iterator<Item = (usize, Scope, &Section)> {
        let inherited = self.settings.lineage(project).flat_map(move |owner| {
            let scope = if owner == project { Scope::Own } else { Scope::Subprojects };
            [(owner, scope), (owner, Scope::AllProjects)]
        });
        let addressed = self.addressed.get(&project).into_iter().flatten().cloned();
        inherited.chain(addressed).filter_map(|(owner, scope)| {
            let section = self.files[owner].script.sections.get(&scope)?;
            Some((owner, scope, section))
        })
    }

    /// Where the project's version or group is written. `None` if nothing sets it.
    pub fn definition(&self, project: usize, field: Field) -> Result<Option<Definition<'_>>> {
        let Some((scope, Assignment { value, location })) = self.assignment(project, field) else {
            return Ok(self.property(project, field.name()));
        };
        let refusal = |code, message: String, help: &str| {
            Diagnostic::error(code, message).at(location.clone()).help(help)
        };
        let (project, key) = match value {
            Value::Literal(text) => {
                let field = match scope {
                    Scope::Own => field.name().into(),
                    Scope::AllProjects => format!("allprojects.{}", field.name()),
                    Scope::Subprojects => format!("subprojects.{}", field.name()),
                    Scope::Project(path) => format!("project({path}).{}", field.name()),
                };
                return Ok(Some(Definition { text, field }));
            }
            Value::OfRoot(other) if project != ROOT => return self.definition(ROOT, *other),
            Value::Property(key) => (project, key),
            Value::RootProperty(key) => (ROOT, key),
            Value::OfRoot(_) | Value::Computed => {
                return Err(refusal(
                    "computed-version",
                    format!("this {} is computed, and no script is run", field.name()),
                    "Assign a string literal, or one property that gradle.properties defines.",
                ));
            }
        };
        self.property(project, key).map(Some).ok_or_else(|| {
            let message = format!("this {} is the property `{key}`, which no gradle.properties of the project defines", field.name());
            refusal("outside-version", message, "Define it in the root's gradle.properties, or assign a string literal.")
        })
    }

    /// The place that a message about the project points to.
    pub fn location(&self, project: usize) -> Location {
        let folder = self.settings.projects[project].folder.as_deref().unwrap_or(".");
        let script = self.files[project].script_path.clone();
        Location::file(script.unwrap_or_else(|| path::child(folder, "build.gradle")))
    }

    /// The assignment that runs last. A project's script runs after those of the projects above it.
    fn assignment(&self, project: usize, field: Field) -> Option<(Scope, &Assignment)> {
        let all = self.sections(project).filter_map(|(owner, scope, section)| {
            let assignment = section.assignments.get(&field)?;
            // In the root, `allprojects { version = rootProject.version }` changes nothing.
            let idle = project == ROOT
                && matches!(assignment.value, Value::OfRoot(other) if other == field);
            let start = assignment.location.span.as_ref().map(|span| span.start);
            (!idle).then(|| ((self.settings.lineage(owner).count(), start), (scope, assignment)))
        });
        all.max_by_key(|(time, _)| *time).map(|(_, found)| found)
    }

    fn property(&self, project: usize, key: &str) -> Option<Definition<'_>> {
        let text =
            [project, ROOT].into_iter().find_map(|owner| self.files[owner].properties.get(key))?;
        Some(Definition { text, field: key.into() })
    }
}

impl Files {
    fn read(&mut self, cx: &Context, folder: &str, name: Option<&str>) -> Result<()> {
        if let Some(file) = cx.read_optional(&path::child(folder, "gradle.properties"))? {
            self.properties = properties::parse(&file);
        }
        let script = match name.and_then(|name| path::join(folder, name)) {
            Some(file) => cx.read_optional(&file)?,
            None => read_script(cx, folder, "build")?,
        };
        if let Some(file) = script {
            self.script_path = Some(file.path().into());
            self.script = Script::parse(&file)?;
        }
        Ok(())
    }
}

/// Reads `STEM.gradle`, which Gradle looks for first, or else `STEM.gradle.kts`.
pub fn read_script(cx: &Context, folder: &str, stem: &str) -> Result<Option<File>> {
    match cx.read_optional(&path::child(folder, &format!("{stem}.gradle")))? {
        None => cx.read_optional(&path::child(folder, &format!("{stem}.gradle.kts"))),
        found => Ok(found),
    }
}
