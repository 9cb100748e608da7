//! Writes to an agent's SQLite database, on any stage.

use std::path::Path;

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::types::Value as Parameter;
use rusqlite::{Connection, params_from_iter};
use serde_json::Value;

use super::{Effect, Stage};

/// Its text and its parameters.
pub type Statement = (String, Vec<Value>);

/// One transaction. The write-ahead log stays behind, as an agent's does.
pub fn commit(stage: &mut dyn Stage, path: &Path, statements: &[Statement]) -> Result<()> {
    let touch = |path: &Path| Effect::Append(path.to_owned(), String::new());
    if !stage.home().join(path).exists() {
        stage.apply(touch(path))?;
    }
    let mut database = Connection::open(stage.home().join(path))?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    database
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF")?;
    let transaction = database.transaction()?;
    for (statement, parameters) in statements {
        transaction.execute(statement, params_from_iter(parameters.iter().map(parameter)))?;
    }
    transaction.commit()?;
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
