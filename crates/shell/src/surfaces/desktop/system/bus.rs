//! The session bus. Every call has a time limit.

use std::io::ErrorKind::{ConnectionRefused, NotFound};
use std::time::Duration;

use anyhow::{Context, Result};
use futures_lite::{StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use zbus::message::Type::Signal;
use zbus::{Connection, DynamicType, MatchRule, Message, MessageStream, Type, fdo};

pub const NOTIFICATIONS: Service =
    Service::new("org.freedesktop.Notifications", "/org/freedesktop/Notifications");
pub const GNOME_SHELL: &str = "org.gnome.Shell";
pub const TRAY: &str = "org.kde.StatusNotifierWatcher";
const BUS: Service = Service::new("org.freedesktop.DBus", "/org/freedesktop/DBus");

pub const LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Bus(Connection);

#[derive(Clone, Copy)]
pub struct Service {
    pub name: &'static str,
    path: &'static str,
}

/// Tells when one of some names gains, loses or changes its owner.
pub struct OwnerChanges {
    bus: Connection,
    signals: stream::Boxed<zbus::Result<Message>>,
}

impl Bus {
    pub async fn connect() -> Result<Bus> {
        Ok(Bus(timeout(LIMIT, Connection::session()).await??))
    }

    /// `method` comes behind its interface, unless that has the service's name.
    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        service: Service,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<T> {
        let (interface, member) = method.rsplit_once('.').unwrap_or((service.name, method));
        let call = self.0.call_method(Some(service.name), service.path, Some(interface), member, arguments);
        let reply =
            timeout(LIMIT, call).await.with_context(|| format!("{} does not answer", service.name))??;
        Ok(reply.body().deserialize()?)
    }

    /// As [`Bus::call`], but None if the service answers with an error: it has no such thing.
    pub async fn ask<T: DeserializeOwned + Type>(
        &self,
        service: Service,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<Option<T>> {
        self.call(service, method, arguments).await.map(Some).or_else(|error| match error.downcast_ref() {
            Some(zbus::Error::FDO(refusal)) if !matches!(**refusal, fdo::Error::NoReply(_)) => Ok(None),
            Some(zbus::Error::MethodError(..)) => Ok(None),
            _ => Err(error),
        })
    }

    pub async fn names(&self) -> Result<Vec<String>> {
        self.call(BUS, "ListNames", &()).await
    }

    /// The connection that has `name`, if one has.
    pub async fn owner(&self, name: &str) -> Result<Option<String>> {
        self.ask(BUS, "GetNameOwner", &name).await
    }

    pub async fn owner_changes(&self, names: &[&str]) -> Result<OwnerChanges> {
        let mut changes = stream::pending().boxed();
        for &name in names {
            let rule = MatchRule::builder().msg_type(Signal).sender(BUS.name).member("NameOwnerChanged");
            let more = MessageStream::for_match_rule(rule.arg(0, name).build()?, &self.0, None);
            changes = timeout(LIMIT, more).await??.or(changes).boxed();
        }
        Ok(OwnerChanges { bus: self.0.clone(), signals: changes })
    }

    /// Asks for a copy of the messages that match `rules`: those that a library of ours receives and keeps to
    /// itself. The connection can do nothing else afterwards. A sandbox refuses it.
    pub async fn copies(self, rules: &[String]) -> Result<MessageStream> {
        let copies = MessageStream::from(&self.0);
        self.call::<()>(BUS, "org.freedesktop.DBus.Monitoring.BecomeMonitor", &(rules, 0u32)).await?;
        Ok(copies)
    }
}

impl Service {
    pub const fn new(name: &'static str, path: &'static str) -> Service {
        Service { name, path }
    }
}

impl OwnerChanges {
    /// False once the bus has ended.
    pub async fn next(&mut self) -> bool {
        tokio::select! {
            change = self.signals.next() => matches!(change, Some(Ok(_))),
            () = self.bus.closed() => false,
        }
    }
}

/// Whether `error` says that there is no bus, as opposed to one that is slow.
pub fn is_absent(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(zbus::Error::Connection(error, _)) => matches!(error.kind(), NotFound | ConnectionRefused),
        other => matches!(other, Some(zbus::Error::Address(_))),
    }
}
