//! Worker threads, as many as the system grants.

use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, anyhow};
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::state;

const LEAST_STACK_BYTES: usize = 16 << 20;

fn wanted() -> usize {
    let chosen = state::variable("RAYON_NUM_THREADS").and_then(|it| it.to_str()?.parse().ok());
    chosen.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

/// Starts rayon's global pool. Left to itself, rayon panics when one thread is refused, and it can
/// be started only once. So the threads are started first, and the pool is made of those that were.
pub fn start_global_pool() {
    let start_one = |_| {
        let (sender, receiver) = mpsc::channel::<ThreadBuilder>();
        thread::Builder::new().spawn(move || receiver.recv().map(ThreadBuilder::run)).ok()?;
        Some(sender)
    };
    let wanted = wanted();
    let mut waiting: Vec<_> = (0..wanted).map_while(start_one).collect();
    // Where threads are so scarce, the few that there are must be left for parsing.
    if waiting.len() < wanted {
        waiting.truncate(waiting.len() / 2);
    }
    let pool = ThreadPoolBuilder::new().num_threads(waiting.len().max(1));
    // An error means that the pool is running already.
    let _ = if waiting.is_empty() {
        pool.use_current_thread().build_global()
    } else {
        let hand_over = |worker: ThreadBuilder| {
            waiting[worker.index()].send(worker).map_err(|_| std::io::ErrorKind::Other.into())
        };
        pool.spawn_handler(hand_over).build_global()
    };
}

/// Does some work with a pool whose threads have large stacks. A limit on address space or on
/// processes may refuse some, and then half as many are tried. The last resort is one thread
/// with a smaller stack, which only the most deeply nested files outgrow.
pub fn with_pool<T>(mut stack_bytes: usize, mut work: impl FnMut(&ThreadPool) -> T) -> Result<T> {
    let mut count = wanted();
    loop {
        let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(stack_bytes);
        // A scoped pool has joined its threads when it fails, so their stacks are free again.
        match builder.build_scoped(ThreadBuilder::run, &mut work) {
            Ok(outcome) => return Ok(outcome),
            Err(_) if count > 1 => count /= 2,
            Err(_) if stack_bytes > LEAST_STACK_BYTES => stack_bytes /= 2,
            Err(error) => {
                return Err(anyhow!(
                    "cannot start a thread: {error}; raise `ulimit -u` or `ulimit -v`"
                ));
            }
        }
    }
}
