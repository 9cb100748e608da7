use std::sync::Arc;
use std::time::Duration;
#[cfg(unix)]
use std::{fs, path::Path};

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::socket;
use super::*;
use crate::app::runtime::block_on;
use crate::pipeline::{Mode, Monitor, ThisMachine};
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;

fn home() -> (TempDir, Folders) {
    let home = tempfile::tempdir().unwrap();
    let folders = Folders::under(home.path());
    (home, folders)
}

/// Runs `test` while a monitor of an empty home listens, and expects it to be asked to quit afterwards.
fn with_monitor(test: impl AsyncFnOnce(&Folders)) {
    let (_home, folders) = home();
    let mut instance = Instance::claim(&folders).unwrap().unwrap();
    let both = async {
        let rim = Arc::<ThisMachine>::default();
        let monitor = Monitor::start(Mode::Resident, folders.clone(), Settings::default(), rim).await?;
        let server = Server::without_surfaces(monitor);
        let client = async {
            while socket::connect(&folders).await.is_none() {
                tokio::task::yield_now().await;
            }
            test(&folders).await;
            assert_eq!(answer_to(b"\"quit\"\n", &folders).await, "null\n");
        };
        tokio::join!(server.listen(&mut instance), client).0
    };
    block_on(both).unwrap();
}

async fn answer_to(request: &[u8], folders: &Folders) -> String {
    let (mut stream, mut answer) = (BufReader::new(socket::connect(folders).await.unwrap()), String::new());
    stream.write_all(request).await.ok();
    stream.read_line(&mut answer).await.unwrap();
    answer
}

#[cfg(unix)]
fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_bad_request_is_refused_and_a_silent_client_holds_nobody_up() {
    with_monitor(async |folders| {
        let _silent = socket::connect(folders).await.unwrap();
        for request in [&b"\n"[..], b"{\"status\"\n", b"\"dance\"\n", b"\xff\n", &vec![b' '; 1 << 20]] {
            let answer = answer_to(request, folders).await;
            assert!(answer.starts_with(REFUSAL), "{answer}");
        }
        let snapshot = Client::new(folders.clone(), Mode::Once).snapshot(false).await.unwrap();
        assert_eq!(snapshot.schema, aggregator::SCHEMA);
    });
}

#[test]
fn a_watcher_gets_the_snapshot_first() {
    with_monitor(async |folders| {
        let mut lines = Client::new(folders.clone(), Mode::Following).send(Request::Watch).await.unwrap();
        assert!(lines.next().await.unwrap().starts_with(r#"{"event":"snapshot""#));
    });
}

/// `watch` and `pick` give up the wait at each tick and each key, and then ask again.
#[test]
fn a_request_that_is_cancelled_again_and_again_is_answered_in_the_end() {
    let (_home, folders) = home();
    let mut client = Client::new(folders, Mode::Following);
    let ask = async {
        for _ in 0..500 {
            tokio::select! {
                biased;
                lines = client.send(Request::Watch) => return Ok(lines?.next().await),
                () = std::future::ready(()) => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
        Ok(None)
    };
    assert!(block_on(ask).unwrap().unwrap().starts_with(r#"{"event":"snapshot""#));
}

#[test]
fn there_is_one_instance_for_each_home() {
    let ((_home, folders), (_other_home, other)) = (home(), home());
    let first = Instance::claim(&folders).unwrap().unwrap();
    assert!(Instance::is_claimed(&folders) && Instance::claim(&folders).unwrap().is_none());
    assert!(!Instance::is_claimed(&other) && Instance::claim(&other).unwrap().is_some());
    drop(first);
}

#[test]
#[cfg(unix)]
fn a_deleted_lock_is_made_again_unless_another_monitor_was_quicker() {
    let (_home, folders) = home();
    let mut first = Instance::claim(&folders).unwrap().unwrap();
    fs::remove_dir_all(folders.state()).unwrap();
    assert!(!first.is_whole(&folders) && first.renew(&folders));
    assert!(Instance::claim(&folders).unwrap().is_none());

    fs::remove_dir_all(folders.state()).unwrap();
    let mut second = Instance::claim(&folders).unwrap().unwrap();
    assert!(!first.renew(&folders) && second.renew(&folders));
}

#[test]
#[cfg(unix)]
fn a_deleted_socket_is_made_again_and_none_is_left_behind() {
    let home = tempfile::tempdir().unwrap();
    // The second is too long for a socket's path.
    for name in ["dev", &"dev".repeat(50)] {
        let folders = Folders::under(&home.path().join(name));
        let address = || fs::read_to_string(folders.state().join(folders.instance() + ".address")).unwrap();
        let test = async {
            std::mem::forget(socket::Socket::open(&folders)?);
            let of_killed_monitor = address();
            let mut socket = socket::Socket::open(&folders)?;
            fs::remove_file(address())?;
            assert!(socket::connect(&folders).await.is_none());
            socket.mend(&folders);
            assert!(socket::connect(&folders).await.is_some());

            let last = address();
            drop(socket);
            for address in [of_killed_monitor, last] {
                let folder = Path::new(&address).parent().unwrap();
                assert!(folder == folders.state() || !folder.exists(), "{address}");
            }
            Ok(names_in(&folders.state()))
        };
        assert_eq!(block_on(test).unwrap(), [""; 0]);
    }
}
