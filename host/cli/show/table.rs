//! Columns that line up.

use super::{Span, dim, plain, text};

/// No column but the last gets wider than this.
const MAX_COLUMN: usize = 48;
const COLUMN_GAP: usize = 2;

pub struct Table {
    /// A title that starts with `>` is that of a column of numbers.
    titles: Vec<&'static str>,
    rows: Vec<Vec<Span>>,
}

struct Column {
    /// Its place among a row's cells.
    index: usize,
    width: usize,
    holds_numbers: bool,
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
    pub fn lines(&self) -> Vec<Vec<Span>> {
        let columns = self.columns_in_use();
        let header: Vec<Span> =
            self.titles.iter().map(|title| dim(title.trim_start_matches('>'))).collect();
        let mut lines = vec![aligned(&header, &columns)];
        lines.extend(self.rows.iter().map(|row| aligned(row, &columns)));
        lines
    }

    fn columns_in_use(&self) -> Vec<Column> {
        let mut columns = Vec::new();
        for (index, title) in self.titles.iter().enumerate() {
            let widths = self.rows.iter().map(|row| text::width(&row[index].text));
            let widest_cell = widths.max().unwrap_or(0);
            if widest_cell > 0 {
                let width = widest_cell.clamp(title.trim_start_matches('>').len(), MAX_COLUMN);
                columns.push(Column { index, width, holds_numbers: title.starts_with('>') });
            }
        }
        columns
    }
}

/// The line ends with its last cell that has text, so no spaces trail.
fn aligned(row: &[Span], columns: &[Column]) -> Vec<Span> {
    let mut line = Vec::new();
    let mut spaces_owed = 0;
    for (place, column) in columns.iter().enumerate() {
        let mut cell = row[column.index].clone();
        if place + 1 < columns.len() {
            cell.text = text::fit(&cell.text, column.width);
        }
        let padding = column.width.saturating_sub(text::width(&cell.text));
        if column.holds_numbers {
            spaces_owed += padding;
        }
        if !cell.text.is_empty() {
            line.extend([plain(" ".repeat(spaces_owed)), cell]);
            spaces_owed = 0;
        }
        if !column.holds_numbers {
            spaces_owed += padding;
        }
        spaces_owed += COLUMN_GAP;
    }
    line
}
