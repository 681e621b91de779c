use std::{fmt, str::FromStr};

use sha2::{Digest as _, Sha256};

/// A SHA-256, written as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

string_form!(Digest);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The digest of a list of names, none of which holds a NUL.
    pub fn of_list<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::of(names.into_iter().flat_map(|name| [name, "\0"]).collect::<String>())
    }
}

impl FromStr for Digest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = hex::FromHex::from_hex(text);
        digits.map(Self).map_err(|_| format!("`{text}` is not a SHA-256, which is 64 hex digits"))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}
