//! Keeps a session's own text harmless, wherever it is shown.

use std::borrow::Cow;

use adapters::is_unprintable;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

/// One line that cannot steer a terminal or reorder the text around it. Markup is left to
/// [`escape_markup`].
pub fn plain(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

/// At most `width` terminal cells of `text`, ending in an ellipsis if some is left out.
pub fn cut(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    format!("{}…", text.unicode_truncate(width.saturating_sub(1)).0).into()
}

/// The same, leaving out the start: a label's end tells worktrees apart.
pub fn cut_start(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    format!("…{}", text.unicode_truncate_start(width.saturating_sub(1)).0).into()
}

/// For where text is read as Pango, HTML or XML.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
