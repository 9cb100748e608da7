//! The tokio runtimes in which commands run.

use std::time::Duration;

use adapters::Provider;
use anyhow::Result;
use tokio::runtime::Builder;

/// Spare threads take work in turn, so with a long rest a trickle of it would keep them all alive.
const THREAD_REST: Duration = Duration::from_millis(100);
const WINDING_DOWN: Duration = Duration::from_millis(200);

/// One thread is enough, and keeps the memory small.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = Builder::new_current_thread().enable_all().thread_keep_alive(THREAD_REST).build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_timeout(WINDING_DOWN);
    result
}

/// For walking the whole history while the user waits: a thread for each provider. The threads, and
/// whatever `work` starts on them, last as long as the process.
pub async fn in_parallel<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let runtime = Builder::new_multi_thread().worker_threads(Provider::ALL.len()).enable_time().build()?;
    Box::leak(Box::new(runtime)).spawn(work).await?
}
