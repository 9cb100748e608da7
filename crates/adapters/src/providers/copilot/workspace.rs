//! A session's name, from its `workspace.yaml`. That file is flat, with one value for each key.

use std::path::Path;

use crate::details::title_from;
use crate::jsonl::read_start;

pub(super) const FILE: &str = "workspace.yaml";
const LONGEST: u64 = 64 << 10;

/// None if it has none, or the file is half written.
pub(super) fn name_in(path: &Path) -> Option<String> {
    name_of(&read_start(path, LONGEST).ok()?)
}

fn name_of(yaml: &str) -> Option<String> {
    let mut lines = yaml.lines().skip_while(|line| !line.starts_with("name:"));
    let first = lines.next()?.strip_prefix("name:")?.trim();
    let more = lines.take_while(|line| line.starts_with(' ') || line.is_empty()).map(str::trim);
    // A long value is folded over several lines, and a block keeps its own.
    let folded = format!("{first} {}", more.clone().collect::<Vec<_>>().join(" "));
    title_from(&match first.chars().next()? {
        '|' => more.collect::<Vec<_>>().join("\n"),
        '>' => folded.split_once(' ')?.1.to_owned(),
        '"' => serde_json::from_str(&folded).ok()?,
        '\'' => folded[1..].trim_end().strip_suffix('\'')?.replace("''", "'"),
        _ => folded,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_however_it_is_quoted() {
        for (value, name) in [
            ("Fix the cart", "Fix the cart"),
            ("Fix the\n  cart", "Fix the cart"),
            ("'Fix: it''s slow'", "Fix: it's slow"),
            (r#""Fix \"it\"\nnow""#, "Fix \"it\""),
            ("|-\n  Fix the cart\n  and the till", "Fix the cart"),
            (">-\n  Fix the\n  cart", "Fix the cart"),
        ] {
            let yaml = format!("client_name: github/cli\r\nname: {value}\r\nuser_named: false\r\n");
            assert_eq!(name_of(&yaml).as_deref(), Some(name));
        }
    }
}
