use wasmfold_sdk::Trigger;

use crate::{discovered, files, refusal, repository};

#[test]
fn projects_with_a_version_are_found_under_their_package_names() {
    let found = discovered(
        "--- src/Directory.Build.props
        {<Version>1.0.0</Version>}
        --- src/a/Mast.Core.fsproj
        --- src/b/B.vbproj
        {<AssemblyName>Boom</AssemblyName><IsPackable>False</IsPackable>}
        --- src/c/C.csproj
        {<PackageId>Cleat</PackageId><AssemblyName>C2</AssemblyName>}
        --- src/d/D.csproj
        {<PackageId>Ship.$(AssemblyName)</PackageId>}
        --- src/a/Bin/A.csproj
        --- src/a/obj/x/A.csproj
        --- src/.hidden/A.csproj
        --- lib/Directory.Build.props
        {<Version>1.0.0</Version><Firm>Ship</Firm><PackageId>$(Firm).$(MSBuildProjectName)</PackageId>}
        --- lib/e/E.csproj
        --- lib/f/F.csproj
        --- tests/One.csproj
        --- tests/Two.csproj",
    );
    let names = [
        "lib/e Ship.E",
        "lib/f Ship.F",
        "src/a Mast.Core",
        "src/b Boom (private)",
        "src/c Cleat",
        "src/d Ship.D",
    ];
    assert_eq!(found, names);
}

#[test]
fn a_folder_is_one_project() {
    let fixture = "--- a/A.csproj\n--- a/B.fsproj\n{<Version>1.0.0</Version>}";
    let error = "a/B.fsproj: one package folder has two projects, a/A.csproj and a/B.fsproj";
    assert_eq!(refusal(&["a"], fixture), error);
    assert_eq!(discovered(fixture), [error]);
    assert_eq!(refusal(&["."], fixture), "`.` has no .csproj, .fsproj or .vbproj file");
}

#[test]
fn a_project_reference_only_sets_the_order() {
    let fixture = r"--- Directory.Build.props
        {<Version>1.0.0</Version>}
        <ItemGroup><ProjectReference Include='$(MSBuildThisFileDirectory)c/C.csproj' Condition='$(X)' /></ItemGroup>
        --- a/A.csproj
        <ItemGroup><ProjectReference Include='..\B\b.csproj; ../gone/G.csproj' /></ItemGroup>
        --- b/B.csproj
        <ItemGroup><PackageReference Include='A' Version='1.0.0' /></ItemGroup>
        --- c/C.csproj";
    let edges = repository(&["a", "b", "c"], files(fixture, 0)).inspect().unwrap().edges;
    assert!(edges.iter().all(|edge| edge.trigger == Trigger::Never && edge.requirement.is_none()));
    let pairs = edges.into_iter().map(|edge| edge.dependent.unwrap() + &edge.dependency);
    assert_eq!(pairs.collect::<Vec<_>>(), ["ab", "ac", "bc"]);
}
