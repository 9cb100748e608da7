use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::arguments::Style;
use super::feed::Feed;
use super::output::{self, emit, say};
use super::relay;
use crate::app::control::Client;
use crate::cli::format::Bar;
use crate::inbox::Inbox;

pub(super) async fn run(client: Client, style: Style) -> Result<()> {
    let print = async {
        if style.json { relay::run(client).await } else { redraw(Feed::new(client), style.format).await }
    };
    tokio::select! {
        result = print => result,
        error = output::closed() => Err(error.into()),
    }
}

/// Prints again whenever the text would change, which the ages in it also do by themselves.
async fn redraw(mut feed: Feed, bar: Option<Bar>) -> Result<()> {
    let is_live_table = bar.is_none() && io::stdout().is_terminal();
    let tick = Duration::from_secs(if is_live_table { 1 } else { 30 });
    let (mut inbox, mut shown) = (Inbox::new(feed.snapshot().await?), None);
    loop {
        let text = bar.map_or_else(|| output::table(&inbox), |bar| bar.render_live(&inbox, Timestamp::now()));
        if shown.as_ref() != Some(&text) {
            match bar {
                Some(_) => emit(text.clone())?,
                None if is_live_table => replace_screen(&text)?,
                None => say(format_args!("{text}\n"))?,
            }
            shown = Some(text);
        }
        if let Ok(next) = tokio::time::timeout(tick, feed.snapshot()).await {
            inbox = Inbox::new(next?);
        }
    }
}

fn replace_screen(text: &str) -> io::Result<()> {
    let height =
        terminal_size::terminal_size_of(io::stdout()).map_or(usize::MAX, |(_, height)| height.0.into());
    let is_plain = anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never;
    let text = if is_plain { anstream::adapter::strip_str(text).to_string() } else { text.to_owned() };
    // Each line is erased as it is overwritten, so nothing flickers.
    let lines: String =
        text.lines().take(height.saturating_sub(1)).flat_map(|line| ["\x1b[2K", line, "\n"]).collect();
    let mut screen = anstream::AutoStream::always(io::stdout());
    write!(screen, "\x1b[H{lines}\x1b[J")?;
    screen.flush()
}
