//! A lazy, forgiving view of a JSON object.
//!
//! The agents' formats are undocumented and change often. So a value is decoded only when it is asked
//! for, and one of an unexpected type reads as absent instead of costing the whole record.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::ids::Mark;

#[derive(Default)]
pub(crate) struct Object<'a>(Vec<(Bytes<'a>, &'a RawValue)>);

impl<'a> Object<'a> {
    pub(crate) fn parse(json: &'a str) -> Option<Object<'a>> {
        serde_json::from_str(json).ok()
    }

    /// The object with which `text` begins, whatever follows.
    pub(super) fn at_start(text: &'a str) -> Option<Object<'a>> {
        serde_json::Deserializer::from_str(text).into_iter().next()?.ok()
    }

    /// The object with which `text` ends, whatever precedes.
    pub(super) fn at_end(text: &'a str) -> Option<Object<'a>> {
        let (mut depth, mut is_in_string) = (0, false);
        let is_escaped =
            |at: usize| text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        let (start, _) = text.bytes().enumerate().rfind(|&(at, byte)| {
            match byte {
                b'"' if !is_escaped(at) => is_in_string = !is_in_string,
                b'}' if !is_in_string => depth += 1,
                b'{' if !is_in_string => depth -= 1,
                _ => {}
            }
            depth <= 0
        })?;
        Object::parse(text.get(start..)?)
    }

    /// Whether the field is there and is not null.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.raw(key).is_some_and(|json| json != "null")
    }

    pub(crate) fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub(crate) fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        let quoted = self.raw(key)?;
        let inside = quoted.strip_prefix('"')?.strip_suffix('"')?;
        if !inside.contains('\\') {
            return Some(inside.into());
        }
        let Bytes(bytes) = serde_json::from_str(quoted).ok()?;
        Some(super::decode(&bytes).into_owned().into())
    }

    /// Empty if the field is absent, which is handy in a `match`.
    pub(crate) fn word(&self, key: &str) -> Cow<'a, str> {
        self.text(key).unwrap_or_default()
    }

    pub(crate) fn string(&self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    pub(crate) fn mark(&self, key: &str) -> Option<Mark> {
        self.text(key).map(Mark::new)
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// Empty if the field is absent.
    pub(crate) fn object(&self, key: &str) -> Object<'a> {
        self.get(key).unwrap_or_default()
    }

    pub(crate) fn objects(&self, key: &str) -> Vec<Object<'a>> {
        let Some(list) = self.raw(key).filter(|json| json.starts_with('[')) else { return Vec::new() };
        // One pass if all are objects, as they nearly always are.
        serde_json::from_str(list).unwrap_or_else(|_| {
            let items: Vec<&RawValue> = serde_json::from_str(list).unwrap_or_default();
            items.into_iter().filter_map(|item| Object::parse(item.get())).collect()
        })
    }

    /// A time written in RFC 3339.
    pub(crate) fn time(&self, key: &str) -> Option<Timestamp> {
        self.text(key)?.parse().ok()
    }

    /// A time written in Unix milliseconds.
    pub(crate) fn millis(&self, key: &str) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.get::<f64>(key)? as i64).ok()
    }

    fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|(name, _)| *name.0 == *key.as_bytes()).map(|(_, value)| value.get())
    }
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(16)))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Object<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

/// A string read as bytes, which is how serde_json accepts half of a surrogate pair.
#[derive(serde::Deserialize)]
struct Bytes<'a>(#[serde(borrow)] Cow<'a, [u8]>);
