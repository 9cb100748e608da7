//! The picker's screen: the filter, the rows, the preview, and a line that names the keys.
//!
//! It paints no background, and its few colours are legible on both white and black.

use aggregator::State;
use jiff::Timestamp;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span, Text};
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

use super::{Picker, Preview};
use crate::inbox::Row;
use crate::inbox::text::{cut, cut_start, plain};

const KEYS: [(&str, &str); 6] =
    [("enter", "go"), ("^S", "seen"), ("^R", "unseen"), ("^Z", "snooze"), ("^X", "mute"), ("esc", "quit")];
const PROMPT: &str = "> ";
/// Below this width the agent's column goes, and below this height the preview.
const WIDE: u16 = 100;
const TALL: u16 = 10;

/// The widths of the columns before the text, the same for every row whatever the filter.
struct Columns {
    status: usize,
    label: usize,
    agent: usize,
    whole: usize,
}

impl Picker {
    pub fn draw(&mut self, frame: &mut Frame, now: Timestamp) {
        let area = frame.area();
        let width = usize::from(area.width);
        let notices = self.inbox.notices(now);
        let notices: Vec<_> = notices.iter().take(2).map(|it| Line::from(cut(it, width)).bold()).collect();
        let footer = match &self.message {
            Some(message) => {
                wrap(message, width).into_iter().take(3).map(|line| Line::from(line).bold()).collect()
            }
            None => Text::from(keys(width)),
        };
        let heights = [1, notices.len(), footer.height()].map(|lines| Constraint::Length(lines as u16));
        let [head, notes, body, foot] =
            Layout::vertical([heights[0], heights[1], Constraint::Fill(1), heights[2]]).areas(area);
        let most = if area.height < TALL {
            body.height
        } else {
            body.height.div_ceil(2).max(body.height.saturating_sub(14))
        };
        let list_height = u16::try_from(self.inbox.rows.len().max(1)).map_or(most, |rows| rows.min(most));
        let [list, preview] =
            Layout::vertical([Constraint::Length(list_height), Constraint::Fill(1)]).areas(body);

        self.draw_head(frame, head);
        frame.render_widget(Text::from(notices), notes);
        self.draw_list(frame, list, now);
        self.draw_preview(frame, preview);
        frame.render_widget(footer, foot);
    }

    fn draw_head(&self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width);
        let filter = cut_start(&self.filter, width / 2);
        let typed = PROMPT.len() + filter.width();
        let (hint, tally) = match &*filter {
            "" => ("type to filter", self.inbox.summary()),
            _ => ("", format!("{} of {}", self.matches.len(), self.inbox.rows.len())),
        };
        let hint = if typed + hint.len() + 2 + tally.width() <= width { hint } else { "" };
        frame.render_widget(Line::from(cut(&tally, width.saturating_sub(typed + 1))).right_aligned(), area);
        frame.render_widget(Line::from_iter([PROMPT.bold(), Span::raw(filter), hint.dim()]), area);
        frame.set_cursor_position((area.x + typed as u16, area.y));
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect, now: Timestamp) {
        let height = usize::from(area.height);
        let lowest_top = self.matches.len().saturating_sub(height).min(self.chosen);
        self.top = self.top.max((self.chosen + 1).saturating_sub(height)).min(lowest_top);
        self.list_lines = area.top()..area.bottom();
        if self.matches.is_empty() {
            let why = if self.inbox.rows.is_empty() { "  No sessions yet." } else { "  No session matches." };
            return frame.render_widget(why.dim(), area);
        }
        let columns = Columns::of(&self.inbox.rows, area.width);
        for ((place, row), line) in self.rows().enumerate().skip(self.top).zip(area.rows()) {
            frame.render_widget(self.line(row, place == self.chosen, &columns, now), line);
        }
    }

    fn line(&self, row: &Row, is_chosen: bool, columns: &Columns, now: Timestamp) -> Line<'static> {
        let tone = colour(row.tone)
            .filter(|_| self.has_colour && !is_chosen)
            .map_or_default(|it| Style::new().fg(it));
        let emphasis = if row.session.is_waiting() && row.tone != State::Idle {
            Style::new().bold()
        } else {
            Style::new()
        };
        let mut line = Line::from_iter([
            Span::raw(format!("{}{:>4} ", if is_chosen { '>' } else { ' ' }, row.age(now))),
            Span::styled(cell(row.status, columns.status), tone.patch(emphasis)),
            Span::styled(cell(&cut_start(&row.label, columns.label), columns.label), emphasis),
            Span::raw(cell(row.agent.unwrap_or_default(), columns.agent)),
        ]);
        let text = row.note.map_or_else(|| row.text.clone(), |note| format!("({note}) {}", row.text));
        line.push_span(cut(&text, columns.whole.saturating_sub(line.width())).into_owned());
        match (is_chosen, row.tone) {
            (true, _) => line.reversed(),
            (false, State::Idle) => line.dim(),
            (false, _) => line,
        }
    }

    fn draw_preview(&self, frame: &mut Frame, area: Rect) {
        let Some(row) = self.chosen_row() else { return };
        let (width, height) = (usize::from(area.width), usize::from(area.height.saturating_sub(1)));
        let names = [
            Some(&*row.label),
            row.branch.as_deref(),
            Some(row.session.provider.label()),
            row.title.as_deref(),
        ];
        let names = names.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let heading = format!("── {} {}", cut(&names, width.saturating_sub(6)), "─".repeat(width));
        let lines = match self.preview.as_ref().filter(|(thread, _)| row.session.is(thread)) {
            Some((_, Preview::Pane(text))) => {
                let mut lines = wrap(text, width);
                lines.split_off(lines.len().saturating_sub(height))
            }
            Some((_, Preview::Passage(text))) => wrap(text, width),
            None => wrap(&row.text, width),
        };
        let lines = [Line::from(heading).dim()].into_iter().chain(lines.into_iter().map(Line::from));
        frame.render_widget(Text::from_iter(lines), area);
    }
}

impl Columns {
    fn of(rows: &[Row], width: u16) -> Columns {
        let widest =
            |text: fn(&Row) -> &str| rows.iter().map(|row| text(row).width()).max().unwrap_or_default();
        Columns {
            status: widest(|row| row.status),
            label: widest(|row| &row.label).min(usize::from(width) * 3 / 10),
            agent: if width < WIDE { 0 } else { widest(|row| row.agent.unwrap_or_default()) },
            whole: width.into(),
        }
    }
}

fn colour(tone: State) -> Option<Color> {
    match tone {
        State::NeedsInput => Some(Color::Indexed(166)),
        State::Failed => Some(Color::Indexed(161)),
        State::YourTurn => Some(Color::Indexed(29)),
        State::Stalled => Some(Color::Indexed(133)),
        State::Working => Some(Color::Indexed(32)),
        State::Idle => None,
    }
}

/// With the gap to the next column.
fn cell(text: &str, width: usize) -> String {
    if width == 0 {
        String::new()
    } else {
        format!("{text}{}", " ".repeat(width.saturating_sub(text.width()) + 2))
    }
}

/// As many as fit.
fn keys(width: usize) -> Line<'static> {
    let mut line = Line::default();
    for (key, purpose) in KEYS {
        if line.width() + key.len() + 1 + purpose.len() <= width {
            line.extend([key.bold(), format!(" {purpose}  ").dim()]);
        }
    }
    line
}

/// Plain lines of at most `width` cells, with no run of empty ones. What overflows only to draw a rule or
/// a box is dropped.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let is_frame = |c: char| c == ' ' || ('\u{2500}'..='\u{259f}').contains(&c);
    let mut lines = Vec::new();
    for line in text.trim_end().lines().map(plain) {
        let mut rest = line.trim_end();
        loop {
            let fits = rest.unicode_truncate(width).0;
            if fits.is_empty() || rest[fits.len()..].chars().all(is_frame) {
                break lines.push(fits.to_owned());
            }
            let end = fits.rfind(' ').filter(|&space| space > fits.len() / 2).unwrap_or(fits.len());
            lines.push(rest[..end].to_owned());
            rest = rest[end..].trim_start();
        }
    }
    lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
    lines
}
