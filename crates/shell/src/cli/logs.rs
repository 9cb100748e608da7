use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::output::{self, say, warn};
use crate::inbox::text::plain;
use crate::storage::{files, logs};

const FOLLOW_GAP: Duration = Duration::from_millis(250);

pub(super) async fn run(folder: &Path, actor: Option<&str>, follow: bool) -> Result<()> {
    let is_wanted = |name: &String| actor.is_none_or(|actor| name.contains(actor));
    let all = names(folder);
    ensure!(follow || !all.is_empty(), "there are no logs in {}; the monitor writes them", folder.display());
    if !all.is_empty() && !all.iter().any(is_wanted) {
        ensure!(follow, "no such log; there are: {}", all.join(", "));
        // An actor has none until its first line.
        warn(format_args!("yourturn: no such log yet, so waiting for it; there are: {}", all.join(", ")));
    }
    // Each line starts with its time, so the last one printed tells where to go on, across a rotation too.
    let mut last_printed: BTreeMap<String, String> = BTreeMap::new();
    loop {
        let mut lines = Vec::new();
        for name in names(folder).into_iter().filter(is_wanted) {
            let bytes = logs::files(folder, &name)
                .map(|file| files::read(&file).ok().flatten().unwrap_or_default())
                .concat();
            let text = String::from_utf8_lossy(&bytes);
            let last = last_printed.entry(name.clone()).or_default();
            let mut new: Vec<&str> = text.lines().rev().take_while(|line| line != last).collect();
            *last = new.first().map_or(last.clone(), |line| (*line).to_owned());
            new.reverse();
            lines.extend(
                new.iter()
                    .filter_map(|line| line.split_once(' '))
                    .map(|(time, rest)| (time.to_owned(), format!("{name:<14} {rest}"))),
            );
        }
        lines.sort_by(|(a, _), (b, _)| a.cmp(b));
        lines.iter().try_for_each(|(time, rest)| say(plain(&format!("{time} {rest}"))))?;
        if !follow {
            return Ok(());
        }
        if let Ok(error) = tokio::time::timeout(FOLLOW_GAP, output::closed()).await {
            return Err(error.into());
        }
    }
}

fn names(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".log")?.to_owned())).collect();
    names.sort();
    names
}
