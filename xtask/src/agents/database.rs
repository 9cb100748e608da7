//! Writes to an agent's SQLite database, on any stage.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::types::Value as Parameter;
use rusqlite::{Connection, params_from_iter};
use serde_json::Value;

use super::{Effect, Stage};

/// Its text and its parameters.
pub type Statement = (String, Vec<Value>);

/// The cache is small because the simulated soak would take its growth for the monitor's.
const SETTINGS: &str =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; PRAGMA cache_size = -64";

thread_local! {
    /// They stay open, as an agent's do. In one process, a writer that came after the simulated monitor's
    /// reader would share its read-only memory.
    static WRITERS: RefCell<BTreeMap<PathBuf, Connection>> = RefCell::default();
}

/// One transaction.
pub fn commit(stage: &mut dyn Stage, path: &Path, statements: &[Statement]) -> Result<()> {
    let touch = |path: &Path| Effect::Append(path.to_owned(), String::new());
    if !stage.home().join(path).exists() {
        stage.apply(touch(path))?;
    }
    WRITERS.with_borrow_mut(|writers| {
        writers.retain(|file, _| file.exists());
        let database = match writers.entry(stage.home().join(path)) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => {
                let database = Connection::open(place.key())?;
                database.execute_batch(SETTINGS)?;
                place.insert(database)
            }
        };
        let transaction = database.transaction()?;
        for (statement, parameters) in statements {
            transaction.execute(statement, params_from_iter(parameters.iter().map(parameter)))?;
        }
        transaction.commit()
    })?;
    stage.apply(touch(Path::new(&format!("{}-wal", path.display()))))
}

fn parameter(value: &Value) -> Parameter {
    match value {
        Value::Null => Parameter::Null,
        Value::String(text) => text.clone().into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Parameter::from),
        other => other.to_string().into(),
    }
}
