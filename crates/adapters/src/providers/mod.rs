//! One folder for each agent, with all that is known about it.

mod manner;
mod stranger;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::agent::Agent;

/// Declares each folder as a module, and lists the `AGENT` that it holds.
macro_rules! providers {
    ($($folder:ident,)*) => {
        $(mod $folder;)*

        impl Provider {
            pub const ALL: &[Provider] = &[$(Provider(&$folder::AGENT)),*];
        }
    };
}

providers! {
    claude,
    codex,
    copilot,
    gemini,
    opencode,
    pi,
}

/// One kind of agent. It is written as its name in JSON and in the settings.
#[derive(Clone, Copy)]
pub struct Provider(&'static dyn Agent);

impl std::ops::Deref for Provider {
    type Target = dyn Agent;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl PartialEq for Provider {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Provider {}

impl Ord for Provider {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}

impl PartialOrd for Provider {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Provider {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name().hash(hasher);
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl std::str::FromStr for Provider {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Provider::ALL.iter().find(|provider| provider.name() == name);
        known
            .copied()
            .ok_or_else(|| format!("unknown provider `{name}`, expected one of {:?}", Provider::ALL))
    }
}

impl Serialize for Provider {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Any name will do, since another machine may know more providers.
impl<'de> Deserialize<'de> for Provider {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse()
            .or_else(|unknown| stranger::named(&name).map(Provider).ok_or_else(|| de::Error::custom(unknown)))
    }
}

/// For the settings, in which an unknown name is a mistake.
impl Provider {
    pub fn known_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Provider>, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().map(|Known(provider)| provider).collect())
    }

    pub fn known_keys<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
        deserializer: D,
    ) -> Result<BTreeMap<Provider, T>, D::Error> {
        let entries = BTreeMap::deserialize(deserializer)?.into_iter();
        Ok(entries.map(|(Known(provider), value)| (provider, value)).collect())
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Known(Provider);

impl<'de> Deserialize<'de> for Known {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Known).map_err(de::Error::custom)
    }
}
