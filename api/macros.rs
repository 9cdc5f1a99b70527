//! What every argument struct, reply struct and set of names has in common.

/// Declares the arguments of a query. `narrowed` adds `project`, `since` and `until`. `paged` adds
/// `offset` and `limit`, with the help of `limit`.
///
/// These are macros because serde's `flatten` does not work with `deny_unknown_fields`.
macro_rules! arguments {
    (pub struct $name:ident { $($fields:tt)* } narrowed paged($limit_help:literal)) => {
        arguments! {
            pub struct $name {
                $($fields)*
                /// Only sessions in or under this folder, or in one with this name.
                #[arg(long, value_name = "FOLDER")]
                pub project: Option<String>,
                /// An age (90m, 7d), a local date or RFC 3339.
                #[arg(long, value_name = "WHEN")]
                pub since: Option<String>,
                /// The same; a date includes its day.
                #[arg(long, value_name = "WHEN")]
                pub until: Option<String>,
            }
            paged($limit_help)
        }
    };
    (pub struct $name:ident { $($fields:tt)* } paged($limit_help:literal)) => {
        arguments! {
            pub struct $name {
                $($fields)*
                /// Rows to pass over.
                #[arg(long)]
                pub offset: Option<u32>,
                #[doc = $limit_help]
                #[arg(short = 'n', long)]
                pub limit: Option<u32>,
            }
        }
    };
    (pub struct $name:ident {$(
        $(#[doc = $help:literal])+
        $(#[serde($($serde:tt)+)])?
        $(#[arg($($clap:tt)+)])?
        pub $field:ident: $type:ty,
    )*}) => {
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "cli", derive(schemars::JsonSchema, clap::Args))]
        #[serde(deny_unknown_fields)]
        pub struct $name {$(
            $(#[doc = $help])+
            $(#[serde($($serde)+)])?
            $(#[cfg_attr(feature = "cli", arg($($clap)+))])?
            pub $field: $type,
        )*}

        impl $crate::api::Arguments for $name {
            const FIELDS: &'static [$crate::api::ArgumentInfo] = &[$($crate::api::ArgumentInfo {
                name: stringify!($field),
                shape: <$type as $crate::api::Argument>::SHAPE,
                is_optional: <$type as $crate::api::Argument>::IS_OPTIONAL,
            }),*];

            fn subject(&mut self) -> Option<&mut String> {
                None$(.or($crate::api::Argument::as_subject(&mut self.$field)))*
            }
        }
    };
}

/// Declares structs that cross the sandbox as JSON. An `Option` that is `None` and empty `Notes`
/// are left out, whereas a `Nullable` is sent as null.
macro_rules! records {
    ($($record:item)*) => {$(
        #[serde_with::apply(
            Option => #[serde(skip_serializing_if = "Option::is_none")],
            Notes => #[serde(default, skip_serializing_if = "Vec::is_empty")],
            f64 => #[serde(serialize_with = "crate::api::shortest")],
            Option<f64> => #[serde(serialize_with = "crate::api::shortest_if_any")],
        )]
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
        $record
    )*};
}

/// Declares an enum whose cases are spelled as names. Its schema is a plain string, so that a
/// later case breaks no client.
macro_rules! names {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident { $($(#[$help:meta])* $case:ident = $text:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub enum $name {
            $($(#[$help])* #[serde(rename = $text)] $case,)*
        }

        #[allow(dead_code, reason = "each side needs only some of this")]
        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$case),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $text,)*
                }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|case| case.name() == name)
            }
        }

        #[cfg(feature = "cli")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    };
}
