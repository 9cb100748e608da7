//! A lazy, forgiving view of a JSON object.
//!
//! The agents' formats are undocumented and change often. So a value is decoded only when it is asked
//! for, and one of an unexpected type reads as absent instead of costing the whole record.

use std::borrow::Cow;
use std::{fmt, iter};

use jiff::Timestamp;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::ids::Mark;

#[derive(Clone, Default)]
pub(crate) struct Object<'a> {
    fields: Vec<(Bytes<'a>, &'a RawValue)>,
    /// The field that was decoded along with this object: an object itself, or a list of them.
    opened: Option<(&'static str, Vec<Object<'a>>)>,
}

/// The keys that lead, one inside the other, to where a record usually has most of its bytes.
pub(crate) type Bulk = &'static [&'static str];

impl<'a> Object<'a> {
    pub(crate) fn parse(json: &'a str) -> Option<Object<'a>> {
        serde_json::from_str(json).ok()
    }

    /// The same. It opens the way to `bulk` at once where it can, to pass over those bytes only once.
    pub(super) fn parse_with(json: &'a str, bulk: Bulk) -> Option<Object<'a>> {
        let mut source = serde_json::Deserializer::from_str(json);
        let object = Opening(bulk).deserialize(&mut source).ok().filter(|_| source.end().is_ok());
        object.or_else(|| Object::parse(json))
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
        self.raw(key).is_some_and(|json| json != "null") || self.opened(key).is_some()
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
    pub(crate) fn object(&self, key: &str) -> Cow<'_, Object<'a>> {
        match self.opened(key) {
            Some([object]) => Cow::Borrowed(object),
            _ => Cow::Owned(self.get(key).unwrap_or_default()),
        }
    }

    pub(crate) fn objects(&self, key: &str) -> Cow<'_, [Object<'a>]> {
        self.opened(key).map(Cow::Borrowed).unwrap_or_else(|| {
            let items: Vec<&RawValue> = self.get(key).unwrap_or_default();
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

    /// Each key with its value as JSON.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (Cow<'_, str>, &'a str)> {
        self.fields.iter().map(|(key, value)| (super::decode(&key.0), value.get()))
    }

    fn raw(&self, key: &str) -> Option<&'a str> {
        self.fields.iter().find(|(name, _)| *name.0 == *key.as_bytes()).map(|(_, value)| value.get())
    }

    fn opened(&self, key: &str) -> Option<&[Object<'a>]> {
        self.opened.as_ref().filter(|(name, _)| *name == key).map(|(_, objects)| &objects[..])
    }
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        Opening(&[]).deserialize(deserializer)
    }
}

/// Reads an object.
struct Opening(Bulk);

impl<'a> DeserializeSeed<'a> for Opening {
    type Value = Object<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Object<'a>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for Opening {
    type Value = Object<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Object<'a>, M::Error> {
        let mut object = Object { fields: Vec::with_capacity(16), opened: None };
        while let Some(Bytes(key)) = map.next_key()? {
            match self.0 {
                [name, inner @ ..] if *key == *name.as_bytes() => {
                    object.opened = Some((name, map.next_value_seed(OneOrMany(inner))?));
                }
                _ => object.fields.push((Bytes(key), map.next_value()?)),
            }
        }
        Ok(object)
    }
}

/// Reads an object, or a list of them.
struct OneOrMany(Bulk);

impl<'a> DeserializeSeed<'a> for OneOrMany {
    type Value = Vec<Object<'a>>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for OneOrMany {
    type Value = Vec<Object<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("objects")
    }

    fn visit_map<M: MapAccess<'a>>(self, map: M) -> Result<Self::Value, M::Error> {
        Ok(vec![Opening(self.0).visit_map(map)?])
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<Self::Value, S::Error> {
        iter::from_fn(|| items.next_element_seed(Opening(self.0)).transpose()).collect()
    }
}

/// A string read as bytes, which is how serde_json accepts half of a surrogate pair.
#[derive(Clone, serde::Deserialize)]
struct Bytes<'a>(#[serde(borrow)] Cow<'a, [u8]>);
