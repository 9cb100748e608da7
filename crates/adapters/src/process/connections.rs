//! When a TCP connection last received data, from Linux's socket statistics (`man 7 sock_diag`).

use std::collections::BTreeSet;
use std::time::Duration;

use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
/// `NLM_F_REQUEST | NLM_F_DUMP`.
const DUMP: u16 = 0x301;
const TCP: u8 = 6;
const ESTABLISHED: u32 = 1 << 1;
/// `INET_DIAG_INFO`, the attribute that holds a `tcp_info`.
const INFO: u16 = 2;

// The sizes of `nlmsghdr`, `inet_diag_sockid`, `inet_diag_msg` and `rtattr`.
const HEADER: usize = 16;
const SOCKET_ID: usize = 48;
const DESCRIPTION: usize = 72;
const ATTRIBUTE_HEADER: usize = 4;
// Where `idiag_inode`, `tcpi_last_data_recv` and `tcpi_bytes_received` are in their structures.
const INODE: usize = 68;
const LAST_RECEIVED: usize = 52;
const BYTES_RECEIVED: usize = 128;

/// The shortest such time among the sockets with these inodes. None if none has received anything.
pub(super) fn quiet_for(sockets: &BTreeSet<u64>) -> Option<Duration> {
    let mut shortest = None;
    for family in [AddressFamily::INET, AddressFamily::INET6] {
        each_connection(family, |description| {
            if number(description, INODE).is_some_and(|inode| sockets.contains(&inode.into())) {
                shortest = shortest.into_iter().chain(quiet(description)).min();
            }
        });
    }
    shortest
}

fn quiet(description: &[u8]) -> Option<Duration> {
    let mut attributes = description.get(DESCRIPTION..)?;
    while short(attributes, 2)? != INFO {
        let length = usize::from(short(attributes, 0)?).max(ATTRIBUTE_HEADER);
        attributes = attributes.get(length.next_multiple_of(4)..)?;
    }
    let info = attributes.get(ATTRIBUTE_HEADER..)?;
    let has_received = *info.get(BYTES_RECEIVED..)?.first_chunk()? != [0; 8];
    number(info, LAST_RECEIVED).filter(|_| has_received).map(|millis| Duration::from_millis(millis.into()))
}

/// Ends at the last connection, or at the first error.
fn each_connection(family: AddressFamily, mut found: impl FnMut(&[u8])) -> Option<()> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let kernel =
        rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, flags, Some(netlink::SOCK_DIAG))
            .ok()?;
    rustix::net::send(&kernel, &request(family), SendFlags::empty()).ok()?;
    let mut buffer = vec![0; 32 << 10];
    loop {
        let (length, _) = rustix::net::recv(&kernel, &mut buffer[..], RecvFlags::empty()).ok()?;
        let mut messages = buffer.get(..length).filter(|messages| !messages.is_empty())?;
        while let Some(length) = number(messages, 0) {
            let message = messages.get(HEADER..length as usize)?;
            if short(messages, 4)? != SOCK_DIAG_BY_FAMILY {
                return None;
            }
            found(message);
            messages = messages.get((length as usize).next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

/// An `nlmsghdr` and an `inet_diag_req_v2`.
fn request(family: AddressFamily) -> Vec<u8> {
    let wanted = [family.as_raw() as u8, TCP, 1 << (INFO - 1), 0];
    let body = [&wanted[..], &ESTABLISHED.to_ne_bytes(), &[0; SOCKET_ID]].concat();
    let length = (HEADER + body.len()) as u32;
    [&length.to_ne_bytes()[..], &SOCK_DIAG_BY_FAMILY.to_ne_bytes(), &DUMP.to_ne_bytes(), &[0; 8], &body]
        .concat()
}

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn short(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn only_a_connection_that_has_received_has_a_time() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut client = TcpStream::connect(server.local_addr().unwrap()).unwrap();
        let (mut served, _) = server.accept().unwrap();
        let sockets = BTreeSet::from([rustix::fs::fstat(&client).unwrap().st_ino]);
        assert_eq!(quiet_for(&sockets), None);

        served.write_all(b"!").unwrap();
        client.read_exact(&mut [0]).unwrap();
        std::thread::sleep(Duration::from_millis(60));
        assert!(quiet_for(&sockets) >= Some(Duration::from_millis(40)));
    }
}
