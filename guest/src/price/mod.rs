//! What tokens cost, and how large a model's window is. The figures are data: see `prices/`.

mod names;

use crate::event::Tokens;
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
    /// For a request that sends more than so many tokens.
    long_context: Option<(u64, Rates)>,
    pub fast_multiplier: Option<f64>,
    pub context_window: Option<u64>,
}

impl Price {
    /// The dollars for one request.
    pub fn of_request(&self, tokens: Tokens) -> f64 {
        self.long_context
            .filter(|(above, _)| tokens.sent() > *above)
            .map_or(self.rates, |(_, rates)| rates)
            .of(tokens)
    }

    /// The dollars for a sum of requests, none of which is known to be long.
    pub fn of_sum(&self, tokens: Tokens) -> f64 {
        self.rates.of(tokens)
    }

    fn read(entry: Json) -> Result<Self, String> {
        let [window, fast, long] =
            entry.pick(["context_window", "fast_multiplier", "long_context"]);
        Ok(Self {
            rates: Rates::read(entry)?,
            long_context: if long.exists() {
                Some((amount(long, "above", None)? as u64, Rates::read(long)?))
            } else {
                None
            },
            fast_multiplier: fast
                .exists()
                .then(|| amount(entry, "fast_multiplier", None))
                .transpose()?,
            context_window: Some(window.count()).filter(|tokens| *tokens > 0),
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
        parts.into_iter().map(|(count, rate)| count as f64 * rate).sum::<f64>() / 1e6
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
    let models = Some(file.get("models"))
        .filter(|models| models.is_object())
        .ok_or("has no object called models")?;
    let entry = |(id, entry): (crate::json::Text, Json)| {
        let id = id.decode().to_ascii_lowercase();
        Price::read(entry)
            .map_err(|why| format!("{why} in {}", words::shortened(&id, 100)))
            .map(|price| (id, price))
    };
    models.members().map(entry).collect()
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
        let advice = r#"Write it as {"models": {"ID": {"input": 3, "output": 15}}}, in dollars per million tokens."#;
        let own = own
            .map(table)
            .transpose()
            .map_err(|why| Error::InvalidArgument(format!("the price file {why}. {advice}")))?;
        Ok(Self { own: own.unwrap_or_default(), built_in, looked_up: Map::default() })
    }

    /// `None` if no file names the model: a price is never guessed from a similar one.
    pub fn of(&mut self, model: &str) -> Option<Price> {
        *self.looked_up.entry_ref(model).or_insert_with(|| {
            let names = names::from_specific_to_plain(model);
            let look_up = |table: &Table| names.iter().find_map(|name| table.get(name).copied());
            let built_in = look_up(&self.built_in.0);
            let with_window = |own: Price| Price {
                context_window: own.context_window.or(built_in.and_then(|b| b.context_window)),
                ..own
            };
            look_up(&self.own).map(with_window).or(built_in)
        })
    }
}
