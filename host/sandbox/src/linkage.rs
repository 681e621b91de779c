//! What a component's type says about it.

use wasmtime::{
    Engine,
    component::{Component, types::ComponentItem},
};

use crate::v1;

#[derive(Clone, Debug)]
pub struct Linkage {
    /// The WIT package that it implements, with its version.
    pub interface: String,
    /// The host's functions by name, and any other import as its interface.
    pub imports: Vec<String>,
}

impl Linkage {
    pub(crate) fn of(engine: &Engine, component: &Component) -> Self {
        let kind = component.component_type();
        let is_ours = |name: &str| name.split('/').next() == Some(v1::PACKAGE);
        let mut exports = kind.exports(engine).map(|(name, _)| name);
        let version = exports.find(|name| is_ours(name)).and_then(|name| name.split_once('@'));
        let mut imports = Vec::new();
        for (name, import) in kind.imports(engine) {
            match import.ty {
                ComponentItem::ComponentInstance(instance) if is_ours(name) => imports.extend(
                    (instance.exports(engine))
                        .filter(|(_, item)| matches!(item.ty, ComponentItem::ComponentFunc(_)))
                        .map(|(function, _)| function.to_owned()),
                ),
                _ => imports.push(name.to_owned()),
            }
        }
        imports.sort();
        let version = version.map(|(_, version)| format!("@{version}")).unwrap_or_default();
        Self { interface: format!("{}{version}", v1::PACKAGE), imports }
    }
}
