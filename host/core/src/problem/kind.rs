//! The problems that some caller acts on. Each is raised and recognised by its kind, so that the
//! compiler holds the two ends together, and its code is spelt here alone.

use std::borrow::Cow;

macro_rules! kinds {
    ($($kind:ident = $code:literal,)*) => {
        /// Stands for a code in [`Problem::error`](crate::Problem::error).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("`", $code, "`")] $kind,)*
        }

        impl Kind {
            pub(super) const ALL: &[Self] = &[$(Self::$kind,)*];

            pub const fn code(self) -> &'static str {
                match self {
                    $(Self::$kind => $code,)*
                }
            }
        }
    };
}

kinds! {
    GitFailed = "git",
    GitMissing = "git::missing",
    Uninitialised = "project::uninitialised",
    FileChanged = "transaction::changed",
    ChangesetName = "changeset::name",
    NoPackages = "changeset::no-packages",
    EmptySummary = "changeset::empty-summary",
    PackageNamedTwice = "changeset::duplicate",
    UnknownPackage = "config::unknown-package",
    UnknownTag = "config::unknown-tag",
    NoVersionTag = "version::no-tag",
}

impl From<Kind> for Cow<'static, str> {
    fn from(kind: Kind) -> Self {
        kind.code().into()
    }
}
