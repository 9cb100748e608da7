//! A log for each actor, bounded in size. Nothing from a conversation may be written to one.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use parking_lot::Mutex;
use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

use crate::storage::files;

/// Each log is this large at most, and so is the one before it.
const SIZE: usize = 256 << 10;

/// `current_actor` names the actor whose code is running, if any is.
pub fn start(folder: PathBuf, current_actor: fn() -> Option<String>) {
    // A full disk must stop nothing.
    if files::create_private(&folder).is_ok() {
        let files = Files { folder, current_actor, open: Mutex::default() };
        let format =
            tracing_subscriber::fmt::layer().with_target(false).log_internal_errors(false).with_writer(files);
        // Libraries are left out, since they log what they are given.
        let ours = Targets::new().with_targets([("yourturn", Level::INFO), ("desktop", Level::INFO)]);
        tracing_subscriber::registry().with(ours).with(format).try_init().ok();
    }
    std::panic::set_hook(Box::new(|panic| {
        // Only the place, since the message can quote a transcript.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        tracing::error!("panic at {place}");
    }));
}

/// The files of one log, oldest first.
pub fn files(folder: &Path, name: &str) -> [PathBuf; 2] {
    [folder.join(format!("{name}.log.1")), folder.join(format!("{name}.log"))]
}

struct Files {
    folder: PathBuf,
    current_actor: fn() -> Option<String>,
    open: Mutex<BTreeMap<String, FileRotate<AppendCount>>>,
}

struct Log<'a> {
    files: &'a Files,
    name: String,
}

impl<'a> MakeWriter<'a> for Files {
    type Writer = Log<'a>;

    fn make_writer(&'a self) -> Log<'a> {
        let name = (self.current_actor)().unwrap_or_else(|| "monitor".to_owned());
        Log { files: self, name: name.replace(|c: char| !c.is_alphanumeric(), "-") }
    }

    fn make_writer_for(&'a self, event: &Metadata) -> Log<'a> {
        if event.target().contains("desktop") {
            Log { files: self, name: "desktop".to_owned() }
        } else {
            self.make_writer()
        }
    }
}

impl Write for Log<'_> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut open = self.files.open.lock();
        let [_, file] = files(&self.files.folder, &self.name);
        // The library panics if it cannot make the folder, which the user may have deleted.
        files::create_private(&self.files.folder)?;
        let log = open.entry(self.name.clone()).or_insert_with(|| {
            let options = files::private_file().append(true).clone();
            FileRotate::new(
                file,
                AppendCount::new(1),
                ContentLimit::BytesSurpassed(SIZE),
                Compression::None,
                Some(options),
            )
        });
        log.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
