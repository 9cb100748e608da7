//! The tokio runtime in which commands run.

use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Builder;

/// Spare threads take work in turn, so with a long rest a trickle of it would keep them all alive.
const THREAD_REST: Duration = Duration::from_millis(100);
const WINDING_DOWN: Duration = Duration::from_millis(200);

/// The actors share one thread, which keeps the memory small.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = Builder::new_current_thread().enable_all().thread_keep_alive(THREAD_REST).build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_timeout(WINDING_DOWN);
    result
}
