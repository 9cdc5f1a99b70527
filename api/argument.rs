//! The types that arguments and the fields of replies are made of.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

/// The arguments of one query. `arguments!` implements this.
pub trait Arguments: Clone + Send + Serialize + DeserializeOwned + 'static {
    const FIELDS: &'static [ArgumentInfo];

    /// The log or session that they name, if any.
    fn subject(&mut self) -> Option<&mut String>;
}

/// An argument, for code that knows it only by its name.
pub struct ArgumentInfo {
    pub name: &'static str,
    pub shape: ArgumentShape,
    pub is_optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgumentShape {
    Switch,
    WholeNumber,
    Seconds,
    Text,
    List,
    /// A [`LogOrId`], whose path the host has to resolve.
    LogOrId,
}

pub trait Argument {
    const SHAPE: ArgumentShape;
    const IS_OPTIONAL: bool = false;

    fn as_subject(&mut self) -> Option<&mut String> {
        None
    }
}

impl<T: Argument> Argument for Option<T> {
    const SHAPE: ArgumentShape = T::SHAPE;
    const IS_OPTIONAL: bool = true;

    fn as_subject(&mut self) -> Option<&mut String> {
        self.as_mut()?.as_subject()
    }
}

impl Argument for LogOrId {
    const SHAPE: ArgumentShape = ArgumentShape::LogOrId;

    fn as_subject(&mut self) -> Option<&mut String> {
        Some(&mut self.0)
    }
}

macro_rules! shapes {
    ($($type:ty => $shape:ident,)*) => {
        $(impl Argument for $type {
            const SHAPE: ArgumentShape = ArgumentShape::$shape;
        })*
    };
}

shapes! {
    bool => Switch,
    u32 => WholeNumber,
    u64 => WholeNumber,
    Seconds => Seconds,
    String => Text,
    super::Until => Text,
    super::CostSplit => Text,
    Vec<String> => List,
}

// The path of a log, or the id of a session or an agent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct LogOrId(pub String);

impl FromStr for LogOrId {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.into()))
    }
}

// A span of time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Seconds(pub f64);

impl FromStr for Seconds {
    type Err = &'static str;

    /// JSON has no infinity, so `inf` becomes the largest number that it has.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse::<f64>() {
            Ok(seconds) if !seconds.is_nan() => Ok(Self(seconds.clamp(f64::MIN, f64::MAX))),
            _ => Err("expected a number of seconds"),
        }
    }
}

/// Caveats in words: lower bounds, damaged lines, assumptions.
pub type Notes = Vec<String>;

/// A field that is sent as null, and not left out, when it does not apply.
pub type Nullable<T> = Option<T>;

/// Any JSON value, with its key order and every digit kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AnyJson(pub Box<RawValue>);

#[cfg(feature = "cli")]
impl schemars::JsonSchema for AnyJson {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "AnyJson".into()
    }

    /// Some clients refuse a schema that names no type.
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let types = ["object", "array", "string", "number", "boolean", "null"];
        schemars::json_schema!({"anyOf": types.map(|name| serde_json::json!({"type": name}))})
    }
}

/// Writes 900 and not 900.0, which is shorter and is what a recorded session gave.
pub fn shortest<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *number as u64;
    if whole as f64 == *number && whole < u64::MAX {
        return serializer.serialize_u64(whole);
    }
    serializer.serialize_f64(*number)
}

pub fn shortest_if_any<S: Serializer>(
    number: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match number {
        Some(number) => shortest(number, serializer),
        None => serializer.serialize_none(),
    }
}
