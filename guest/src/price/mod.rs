//! What tokens cost, and how large a model's window is. The figures are data: see `prices/`.

pub mod names;

use crate::event::{Premiums, Tokens};
use crate::json::Json;
use crate::prelude::*;
use crate::words;

/// A model in the second file replaces that in the first.
const BUILT_IN: [&str; 2] =
    [include_str!("../../../prices/litellm.json"), include_str!("../../../prices/additions.json")];

const RATE_NAMES: [&str; 5] = ["input", "output", "cache_read", "cache_write_5m", "cache_write_1h"];
const OTHER_NAMES: [&str; 7] = [
    "context_window",
    "default_context_window",
    "fast_multiplier",
    "us_multiplier",
    "long_context",
    "above",
    "source",
];

/// The fee for each search that a model's maker runs for it, as the clients count it.
const DOLLARS_PER_WEB_SEARCH: f64 = 0.01;

const MAX_LONG_CONTEXTS: usize = 3;

/// US dollars per million tokens.
#[derive(Clone, Copy)]
struct Rates {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write_5m: f64,
    cache_write_1h: f64,
}

#[derive(Clone, Copy)]
pub struct Price {
    rates: Rates,
    /// For a request that sends more than so many tokens. In a file, each lies within the last.
    long_contexts: [Option<(u64, Rates)>; MAX_LONG_CONTEXTS],
    fast_multiplier: Option<f64>,
    us_multiplier: Option<f64>,
    /// The window that a session gets unless it asks for the largest.
    pub default_context_window: Option<u64>,
    pub context_window: Option<u64>,
}

pub enum Multiplier {
    Known(f64),
    /// A premium applies whose size is not known.
    AtLeast(f64),
}

impl Price {
    /// The dollars for one request.
    pub fn of_request(&self, tokens: Tokens) -> f64 {
        let reached =
            self.long_contexts.iter().flatten().rfind(|(above, _)| tokens.sent() > *above);
        reached.map_or(self.rates, |(_, rates)| *rates).of(tokens)
    }

    /// Premiums come on top of each other.
    pub fn multiplier(&self, premiums: Premiums) -> Multiplier {
        let fast = if premiums.is_fast { self.fast_multiplier } else { Some(1.0) };
        let region = if premiums.is_in_us_only { self.us_multiplier } else { Some(1.0) };
        match (fast, region) {
            (Some(fast), Some(region)) => Multiplier::Known(fast * region),
            _ => Multiplier::AtLeast(fast.or(region).unwrap_or(1.0)),
        }
    }

    /// The dollars for a sum of requests, none of which is known to be long.
    pub fn of_sum(&self, tokens: Tokens) -> f64 {
        self.rates.of(tokens)
    }

    fn read(entry: Json) -> Result<Self, String> {
        let multiplier = |name| match entry.get(name).exists() {
            true => amount(entry, name, None).map(Some),
            false => Ok(None),
        };
        let window = |name| Some(entry.get(name).count()).filter(|tokens| *tokens > 0);
        let rates = Rates::read(entry)?;
        let mut long_contexts = [None; MAX_LONG_CONTEXTS];
        let mut long = entry.get("long_context");
        for tier in &mut long_contexts {
            if long.exists() {
                *tier = Some((amount(long, "above", None)? as u64, Rates::read(long)?));
                long = long.get("long_context");
            }
        }
        if long.exists() {
            return Err(format!("has more than {MAX_LONG_CONTEXTS} levels of long_context"));
        }
        Ok(Self {
            rates,
            long_contexts,
            fast_multiplier: multiplier("fast_multiplier")?,
            us_multiplier: multiplier("us_multiplier")?,
            default_context_window: window("default_context_window"),
            context_window: window("context_window"),
        })
    }
}

impl Rates {
    fn read(entry: Json) -> Result<Self, String> {
        let mut names = entry.members().map(|(name, _)| name.start(60));
        if let Some(unknown) =
            names.find(|name| !RATE_NAMES.iter().chain(&OTHER_NAMES).any(|known| known == name))
        {
            return Err(format!("has the unknown field {unknown}"));
        }
        let input = amount(entry, "input", None)?;
        let cache_write_5m = amount(entry, "cache_write_5m", Some(input))?;
        Ok(Self {
            input,
            output: amount(entry, "output", None)?,
            cache_read: amount(entry, "cache_read", Some(input))?,
            cache_write_5m,
            cache_write_1h: amount(entry, "cache_write_1h", Some(cache_write_5m))?,
        })
    }

    fn of(self, tokens: Tokens) -> f64 {
        let long_lived = tokens.cache_write_1h.min(tokens.cache_write);
        let parts = [
            (tokens.input, self.input),
            (tokens.output, self.output),
            (tokens.cache_read, self.cache_read),
            (tokens.cache_write - long_lived, self.cache_write_5m),
            (long_lived, self.cache_write_1h),
        ];
        let of_tokens: f64 = parts.into_iter().map(|(count, rate)| count as f64 * rate).sum();
        of_tokens / 1e6 + tokens.web_searches as f64 * DOLLARS_PER_WEB_SEARCH
    }
}

fn amount(entry: Json, name: &str, default: Option<f64>) -> Result<f64, String> {
    let field = entry.get(name);
    let amount = if field.exists() { field.number() } else { default };
    amount
        .filter(|amount| (0.0..1e12).contains(amount))
        .ok_or_else(|| format!("needs a number, 0 or more, for {name}"))
}

type Table = Map<String, Price>;

fn table(text: &str) -> Result<Table, String> {
    let file =
        Json::parse(text.trim_start_matches('\u{FEFF}').as_bytes()).map_err(|_| "is not JSON")?;
    let models = file.get("models");
    if !models.is_object() {
        return Err("has no object called models".into());
    }
    let mut table = Table::default();
    for (id, entry) in models.members() {
        let id = id.decode().to_ascii_lowercase();
        let price =
            Price::read(entry).map_err(|why| format!("{why} in {}", words::shortened(&id, 100)))?;
        table.insert(id, price);
    }
    Ok(table)
}

/// The built-in prices.
pub struct PriceList(Table);

impl PriceList {
    pub fn built_in() -> Result<Self> {
        let mut all = Table::default();
        for text in BUILT_IN {
            all.extend(table(text).map_err(|why| {
                Error::Other(format!(
                    "the built-in price file {why}. Rebuild from a clean checkout."
                ))
            })?);
        }
        Ok(Self(all))
    }
}

/// One query's prices: the caller's own, then the built-in ones.
pub struct Prices {
    own: Table,
    built_in: Rc<PriceList>,
    looked_up: Map<String, Option<Price>>,
}

impl Prices {
    pub fn new(built_in: Rc<PriceList>, own: Option<&str>) -> Result<Self> {
        let own = own.map(table).transpose().map_err(|why| {
            let example = r#"{"models": {"ID": {"input": 3, "output": 15}}}"#;
            Error::InvalidArgument(format!(
                "the price file {why}. Write it as {example}, in dollars per million tokens."
            ))
        })?;
        Ok(Self { own: own.unwrap_or_default(), built_in, looked_up: Map::default() })
    }

    /// `None` if no file names the model: a price is never guessed from a similar one.
    pub fn of(&mut self, model: &str) -> Option<Price> {
        *self.looked_up.entry_ref(model).or_insert_with(|| {
            let names = names::from_specific_to_plain(model);
            let look_up = |table: &Table| names.iter().find_map(|name| table.get(name).copied());
            let built_in = look_up(&self.built_in.0);
            let Some(mut own) = look_up(&self.own) else { return built_in };
            if let Some(built_in) = built_in.filter(|_| own.context_window.is_none()) {
                own.context_window = built_in.context_window;
                own.default_context_window =
                    own.default_context_window.or(built_in.default_context_window);
            }
            Some(own)
        })
    }
}
