//! Text in aligned columns, with colour codes.

use aggregator::State;
use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::inbox::text::cut;

pub const DIM: Style = Style::new().dimmed();
const GAP: usize = 2;

/// The cells of one column, from the top.
pub struct Column(pub Vec<(String, Style)>);

impl Column {
    pub fn of<T>(rows: &[T], cell: impl Fn(&T) -> (String, Style)) -> Column {
        Column(rows.iter().map(cell).collect())
    }

    /// With the gap behind it. One that is all blank takes no room.
    pub fn width(&self) -> usize {
        let widest = self.0.iter().map(|(text, _)| text.width()).max().unwrap_or(0);
        if widest == 0 { 0 } else { widest + GAP }
    }
}

/// Lines are cut to `width`, so that none wraps.
pub fn align(columns: &[Column], width: usize) -> Vec<String> {
    let widths: Vec<_> = columns.iter().map(Column::width).collect();
    let line = |row: usize| {
        let (mut line, mut start, mut end) = (String::new(), 0, 0);
        for (column, room) in columns.iter().zip(&widths) {
            let (text, style) = &column.0[row];
            if start < width && !text.is_empty() {
                let text = cut(text, width - start);
                line += &format!("{}{style}{text}{style:#}", " ".repeat(start - end));
                end = start + text.width();
            }
            start += room;
        }
        line
    };
    (0..columns.first().map_or(0, |column| column.0.len())).map(line).collect()
}

pub fn style(tone: State) -> Style {
    match tone {
        State::NeedsInput => AnsiColor::Yellow.on_default().bold(),
        State::Failed => AnsiColor::Red.on_default().bold(),
        State::YourTurn => AnsiColor::Green.on_default().bold(),
        State::Stalled => AnsiColor::Magenta.on_default(),
        State::Working => AnsiColor::Cyan.on_default(),
        State::Idle => DIM,
    }
}
