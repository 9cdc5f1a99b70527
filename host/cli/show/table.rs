//! Columns that line up.

use super::{Span, dim, plain, text};

/// No column but the last gets wider than this.
const MAX_COLUMN: usize = 48;

pub struct Table {
    /// A title that starts with `>` is that of a column of numbers.
    titles: Vec<&'static str>,
    rows: Vec<Vec<Span>>,
}

impl Table {
    pub fn new<const N: usize>(
        titles: [&'static str; N],
        rows: impl IntoIterator<Item = [Span; N]>,
    ) -> Self {
        Self { titles: titles.into(), rows: rows.into_iter().map(Vec::from).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The titles and the rows, without the columns that are empty throughout.
    pub fn lines(self) -> impl Iterator<Item = Vec<Span>> {
        let Self { titles, rows } = self;
        let widest = |column: usize| {
            rows.iter().map(|row| text::width(&row[column].text)).max().filter(|width| *width > 0)
        };
        let columns: Vec<(usize, usize)> = (0..titles.len())
            .filter_map(|column| {
                Some((
                    column,
                    widest(column)?.clamp(titles[column].trim_start_matches('>').len(), MAX_COLUMN),
                ))
            })
            .collect();
        let header = (!rows.is_empty())
            .then(|| titles.iter().map(|title| dim(title.trim_start_matches('>'))).collect());
        header.into_iter().chain(rows).map(move |row: Vec<Span>| {
            let last =
                columns.iter().rposition(|(column, _)| !row[*column].text.is_empty()).unwrap_or(0);
            let mut line = Vec::new();
            for (place, &(column, width)) in columns.iter().enumerate().take(last + 1) {
                let Span { text, style } = &row[column];
                let text =
                    if place + 1 == columns.len() { text.clone() } else { text::fit(text, width) };
                let padding = " ".repeat(width.saturating_sub(text::width(&text)));
                let (before, after) =
                    if titles[column].starts_with('>') { (&*padding, "") } else { ("", &*padding) };
                line.extend([plain(before), Span { text, style: *style }]);
                line.extend((place < last).then(|| plain(format!("{after}  "))));
            }
            line
        })
    }
}
