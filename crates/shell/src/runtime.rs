//! The tokio runtime in which a command runs.

use adapters::Provider;
use anyhow::Result;
use tokio::runtime::Builder;

/// One thread is enough, and keeps the memory small.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    run(Builder::new_current_thread(), work)
}

/// For a command that may have to walk the whole history while its user waits: a thread for each provider.
pub fn block_on_in_parallel<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(Provider::ALL.len());
    run(builder, work)
}

fn run<T>(mut builder: Builder, work: impl Future<Output = Result<T>>) -> Result<T> {
    // Spare threads take work in turn, so with a long rest a trickle of it would keep them all alive.
    let rest = std::time::Duration::from_millis(100);
    let runtime = builder.enable_all().thread_keep_alive(rest).build()?;
    #[cfg(target_os = "linux")]
    runtime.spawn(crate::memory::release_code());
    let result = runtime.block_on(work);
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    result
}
