//! One question to a terminal's local socket.

use std::io::{BufRead, BufReader, Read, Write};

use anyhow::{Context, Result, ensure};
use interprocess::local_socket::prelude::*;
use interprocess::local_socket::{GenericFilePath, GenericNamespaced, Stream};

use super::MAX_OUTPUT;

pub fn exchange(address: &str, question: &str, end: &str) -> Result<String> {
    let mut stream = Stream::connect(match address.strip_prefix('@') {
        Some(name) => name.to_ns_name::<GenericNamespaced>()?,
        None => address.to_fs_name::<GenericFilePath>()?,
    })?;
    stream.write_all(question.as_bytes())?;
    let last = end.bytes().last().context("no end to wait for")?;
    let (mut reader, mut answer) = (BufReader::new(stream).take(MAX_OUTPUT), Vec::new());
    while !answer.ends_with(end.as_bytes()) {
        ensure!(reader.read_until(last, &mut answer)? > 0, "the answer broke off");
    }
    Ok(String::from_utf8_lossy(&answer[..answer.len() - end.len()]).into_owned())
}
