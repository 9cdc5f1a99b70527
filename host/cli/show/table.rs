//! Columns that line up.

use super::{Span, dim, plain, text};

/// No column but the last gets wider than this.
const MAX_COLUMN: usize = 48;
const COLUMN_GAP: usize = 2;

/// Columns are left out until the last has this much room, or as much as it needs.
const ROOM_FOR_LAST_COLUMN: usize = 28;

pub struct Table {
    /// A title that starts with `>` is that of a column of numbers.
    titles: Vec<&'static str>,
    rows: Vec<Vec<Span>>,
    /// The titles of the columns that a narrow terminal can do without, the first to go first.
    dispensable: &'static [&'static str],
    /// The last column is cut at its start.
    ends_on_paths: bool,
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
        let rows = rows.into_iter().map(Vec::from).collect();
        Self { titles: titles.into(), rows, dispensable: &[], ends_on_paths: false }
    }

    pub fn doing_without(self, dispensable: &'static [&'static str]) -> Self {
        Self { dispensable, ..self }
    }

    pub fn ending_on_paths(self) -> Self {
        Self { ends_on_paths: true, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The titles and the rows, without the columns that are empty throughout.
    pub fn lines(mut self, width: usize) -> Vec<Vec<Span>> {
        let mut columns = self.columns_in_use();
        for title in self.dispensable {
            let needed = columns.last().map_or(0, |last| last.width.min(ROOM_FOR_LAST_COLUMN));
            if room_for_last(&columns, width) < needed {
                columns
                    .retain(|column| self.titles[column.index].trim_start_matches('>') != *title);
            }
        }
        if self.ends_on_paths {
            for path in self.rows.iter_mut().filter_map(|row| row.last_mut()) {
                path.text = text::fit_end(&path.text, room_for_last(&columns, width));
            }
        }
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

fn room_for_last(columns: &[Column], width: usize) -> usize {
    let others = columns.iter().rev().skip(1);
    width.saturating_sub(others.map(|column| column.width + COLUMN_GAP).sum())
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

#[cfg(test)]
mod tests {
    use super::{Table, plain};

    fn shown(table: Table, width: usize) -> Vec<String> {
        let lines = table.lines(width).into_iter();
        lines.map(|line| line.into_iter().map(|span| span.text).collect()).collect()
    }

    #[test]
    fn only_as_many_columns_go_as_the_last_one_needs() {
        let sessions = || {
            let row = ["5d0c0de5", "claude-opus-4-7", "1,200", "Add rate limiting"].map(plain);
            Table::new(["id", "model", ">tokens", "prompt"], [row])
                .doing_without(&["model", "tokens"])
        };
        assert_eq!(
            shown(sessions(), 52)[1],
            "5d0c0de5  claude-opus-4-7   1,200  Add rate limiting"
        );
        assert_eq!(shown(sessions(), 51)[1], "5d0c0de5   1,200  Add rate limiting");
        assert_eq!(shown(sessions(), 34)[1], "5d0c0de5  Add rate limiting");
    }

    #[test]
    fn a_path_keeps_the_name_of_its_file() {
        let files = Table::new([">edits", "file"], [["3", "/home/dev/app/src/a.py"].map(plain)]);
        assert_eq!(shown(files.ending_on_paths(), 17)[1], "    3  …/src/a.py");
    }
}
