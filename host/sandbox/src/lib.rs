//! Runs plugins. It loads components, serves their three imports under a grant and budgets, and
//! checks the form of their replies. It never writes to the repository and decides no release.

mod access;
mod audit;
pub mod bounded;
mod cache;
mod call;
mod fetch;
mod load;
mod meter;
mod plugin;
mod v1;
mod view;
mod wasi;

pub use self::{
    access::Overlay,
    audit::Audit,
    load::{Code, Sandbox, Settings},
    plugin::Plugin,
    view::{Found, Unreadable, View},
};
pub use wasmfold_builtins::{Builtin, ecosystems as builtins};
