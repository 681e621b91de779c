//! Where a plugin may fetch from.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    str::FromStr,
};

use url::{Host, Url};

/// An HTTPS origin in canonical form: lower case, punycode, and no port if that is 443.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    host: Host,
    port: Option<u16>,
}

string_form!(Origin);

impl Origin {
    /// The origin of a URL that is HTTPS and carries no credentials.
    pub fn of(url: &Url) -> Result<Self, &'static str> {
        if url.scheme() != "https" {
            return Err("only HTTPS is allowed");
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err("an address may hold no user or password");
        }
        Ok(Self { host: url.host().ok_or("it has no host")?.to_owned(), port: url.port() })
    }

    /// Whether the host is written as an address that is not public.
    pub fn is_private_address(&self) -> bool {
        match self.host {
            Host::Domain(_) => false,
            Host::Ipv4(address) => !is_public(address.into()),
            Host::Ipv6(address) => !is_public(address.into()),
        }
    }
}

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fault = |cause: &dyn fmt::Display| {
            format!("`{text}` is not an origin such as `https://example.com`: {cause}")
        };
        let url = Url::parse(text).map_err(|error| fault(&error))?;
        if url.path() != "/"
            || url.query().is_some()
            || url.fragment().is_some()
            || text.contains('*')
        {
            return Err(fault(&"it has a path, a query, a fragment or a wildcard"));
        }
        Self::of(&url).map_err(|cause| fault(&cause))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "https://{}", self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// IANA's special-purpose blocks, with multicast and the reserved range.
const PRIVATE_V4: [([u8; 3], u32); 14] = [
    ([0, 0, 0], 8),
    ([10, 0, 0], 8),
    ([100, 64, 0], 10),
    ([127, 0, 0], 8),
    ([169, 254, 0], 16),
    ([172, 16, 0], 12),
    ([192, 0, 0], 24),
    ([192, 0, 2], 24),
    ([192, 88, 99], 24),
    ([192, 168, 0], 16),
    ([198, 18, 0], 15),
    ([198, 51, 100], 24),
    ([203, 0, 113], 24),
    ([224, 0, 0], 3),
];

/// The special-purpose blocks inside 2000::/3, outside which nothing is public.
const PRIVATE_V6: [([u16; 2], u32); 4] =
    [([0x2001, 0], 23), ([0x2001, 0xdb8], 32), ([0x2002, 0], 16), ([0x3fff, 0], 20)];

pub fn is_public(address: IpAddr) -> bool {
    let v4 = |address: Ipv4Addr| {
        let holds = |&([a, b, c], length): &([u8; 3], u32)| {
            (address.to_bits() ^ Ipv4Addr::new(a, b, c, 0).to_bits()).leading_zeros() >= length
        };
        !PRIVATE_V4.iter().any(holds)
    };
    let v6 = |address: Ipv6Addr| {
        let holds = |&([a, b], length): &([u16; 2], u32)| {
            (address.to_bits() ^ Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0).to_bits()).leading_zeros()
                >= length
        };
        holds(&([0x2000, 0], 3)) && !PRIVATE_V6.iter().any(holds)
    };
    match address {
        IpAddr::V4(address) => v4(address),
        IpAddr::V6(address) => address.to_ipv4().map_or_else(|| v6(address), v4),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_origin_is_exact_and_canonical() {
        for (text, want) in [
            ("HTTPS://Example.COM:443/", "https://example.com"),
            ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
            ("https://0x7f.1", "https://127.0.0.1"),
        ] {
            assert_eq!(text.parse::<Origin>().unwrap().to_string(), want);
        }
        for text in [
            "http://a.example",
            "a.example",
            "https://u@a.example",
            "https://a.example/x",
            "https://*.example",
            "https://a.example?",
            "https://a.example#x",
        ] {
            assert!(text.parse::<Origin>().is_err(), "{text}");
        }
    }

    #[test]
    fn special_blocks_end_where_they_should() {
        let public = |text: &str| is_public(text.parse().unwrap());
        for text in [
            "0.1.2.3",
            "100.127.255.255",
            "172.31.0.1",
            "192.0.0.9",
            "192.88.99.1",
            "198.19.0.1",
            "240.0.0.1",
            "::",
            "::1",
            "fe80::1",
            "fd00::1",
            "64:ff9b::a00:1",
            "2001:1ff::1",
            "2001:db8::1",
            "2002:a00::1",
            "3fff:fff::1",
        ] {
            assert!(!public(text), "{text}");
        }
        for text in [
            "100.128.0.0",
            "172.32.0.1",
            "192.0.1.1",
            "198.20.0.1",
            "223.255.255.255",
            "2001:200::1",
            "3fff:1000::1",
        ] {
            assert!(public(text), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_form_of_a_private_address_is_public(
            first in prop::sample::select(&[8_u8, 10, 127, 169, 172, 192, 203, 224]),
            second in prop::sample::select(&[0_u8, 16, 31, 32, 168, 254]),
            rest: [u8; 2],
        ) {
            let a = Ipv4Addr::new(first, second, rest[0], rest[1]);
            let special = a.is_private() || a.is_loopback() || a.is_link_local() || a.is_multicast() || a.is_documentation();
            prop_assert!(!(special && is_public(a.into())));
            for host in [a.to_bits().to_string(), format!("[{}]", a.to_ipv6_mapped()), format!("[{}]", a.to_ipv6_compatible())] {
                let origin: Origin = format!("https://{host}").parse().unwrap();
                prop_assert_eq!(origin.is_private_address(), !is_public(a.into()));
            }
        }

        #[test]
        fn only_the_same_host_and_port_share_an_origin(before in r"[a-c.@:/\\#?]{0,3}", after in r"[a-c.@:/\\#?1]{0,4}") {
            let allowed: Origin = "https://a.example".parse().unwrap();
            if let Ok(url) = Url::parse(&format!("https://{before}a.example{after}")) {
                let same = url.authority() == "a.example";
                prop_assert_eq!(Origin::of(&url) == Ok(allowed), same);
            }
        }
    }
}
