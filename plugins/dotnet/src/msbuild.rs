//! One MSBuild file, as the statements that bear on a release.

use wasmfold_sdk::{
    File, Result, Text,
    tree::xml::{self, Element},
};

/// MSBuild compares the names of properties, item types and packages without regard to case.
pub fn key(name: &str) -> String {
    name.to_lowercase()
}

pub enum Statement {
    Property(Property),
    /// A property that is only set under a `Condition`.
    Conditional(Property),
    Import {
        project: Text,
        conditions: Vec<Text>,
    },
    ProjectReference(Text),
    PackageReference(Text),
}

#[derive(Clone)]
pub struct Property {
    pub name: String,
    pub text: Text,
    /// `<Name />` has no place for a value.
    pub self_closing: bool,
}

pub fn statements(file: &File) -> Result<Vec<Statement>> {
    let root = xml::parse(file)?;
    if root.name() != "Project" {
        return Err(root
            .error("not-msbuild", format!("this starts with `<{}>`, not `<Project>`", root.name()))
            .help("Correct the file, then run the command again."));
    }
    let mut found = Vec::new();
    collect(&root, false, &mut found);
    Ok(found)
}

fn collect(parent: &Element, in_choice: bool, found: &mut Vec<Statement>) {
    for element in parent.children() {
        match element.name() {
            "PropertyGroup" => {
                let conditional = in_choice || condition(element).is_some();
                found.extend(element.children().iter().map(|child| property(child, conditional)));
            }
            "ItemGroup" => found.extend(element.children().iter().filter_map(item)),
            "Import" => found.extend(import(element, None)),
            "ImportGroup" => {
                found.extend(
                    element.named("Import").filter_map(|it| import(it, condition(element))),
                );
            }
            "Choose" | "When" | "Otherwise" => collect(element, true, found),
            _ => {}
        }
    }
}

fn condition(element: &Element) -> Option<&Text> {
    element.attribute("Condition").filter(|text| !text.is_empty())
}

fn property(element: &Element, in_conditional_group: bool) -> Statement {
    let property = Property {
        name: element.name().into(),
        text: element.text().clone(),
        self_closing: element.is_self_closing(),
    };
    if in_conditional_group || condition(element).is_some() {
        Statement::Conditional(property)
    } else {
        Statement::Property(property)
    }
}

fn item(element: &Element) -> Option<Statement> {
    let include = element.attribute("Include")?.clone();
    match key(element.name()).as_str() {
        "projectreference" => Some(Statement::ProjectReference(include)),
        "packagereference" => Some(Statement::PackageReference(include)),
        _ => None,
    }
}

fn import(element: &Element, of_group: Option<&Text>) -> Option<Statement> {
    let project = element.attribute("Project").filter(|_| element.attribute("Sdk").is_none())?;
    let conditions = of_group.into_iter().chain(condition(element)).cloned().collect();
    Some(Statement::Import { project: project.clone(), conditions })
}
