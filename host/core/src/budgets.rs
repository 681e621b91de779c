//! The limits on each call of a plugin.

use std::collections::BTreeMap;

/// One limit. Its key under `[plugins."<id>"]` raises or lowers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Budget {
    Time,
    Memory,
    TableElements,
    FileSize,
    TotalRead,
    Paths,
    Requests,
    TotalFetched,
    Edits,
    ReplySize,
}

impl Budget {
    pub const ALL: [Self; 10] = [
        Self::Time,
        Self::Memory,
        Self::TableElements,
        Self::FileSize,
        Self::TotalRead,
        Self::Paths,
        Self::Requests,
        Self::TotalFetched,
        Self::Edits,
        Self::ReplySize,
    ];

    /// The key, the default, and what is counted.
    const fn row(self) -> (&'static str, u32, &'static str) {
        match self {
            Self::Time => ("timeout-seconds", 30, "seconds"),
            Self::Memory => ("memory-mib", 512, "MiB of memory"),
            Self::TableElements => ("table-elements", 1_000_000, "table elements"),
            Self::FileSize => ("file-mib", 64, "MiB in one file"),
            Self::TotalRead => ("read-mib", 512, "MiB read"),
            Self::Paths => ("paths", 1_000_000, "paths listed or read"),
            Self::Requests => ("requests", 64, "requests, each redirect counting"),
            Self::TotalFetched => ("fetch-mib", 32, "MiB sent and received"),
            Self::Edits => ("edits", 100_000, "edits"),
            Self::ReplySize => ("reply-mib", 128, "MiB in a reply"),
        }
    }

    pub fn key(self) -> &'static str {
        self.row().0
    }

    pub fn default(self) -> u32 {
        self.row().1
    }

    pub fn unit(self) -> &'static str {
        self.row().2
    }
}

/// The value of every budget. Those that are not set have their default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Budgets(pub BTreeMap<Budget, u32>);

impl Budgets {
    /// In the unit of the budget's key.
    pub fn get(&self, budget: Budget) -> u32 {
        self.0.get(&budget).copied().unwrap_or(budget.default())
    }

    /// Like [`get`](Self::get), but a size is in bytes.
    pub fn limit(&self, budget: Budget) -> u64 {
        u64::from(self.get(budget)) << if budget.key().ends_with("-mib") { 20 } else { 0 }
    }
}
