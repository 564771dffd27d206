//! How much memory there is, and what happens when the system refuses more.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::ending::GRACE;
use super::{CONTEXT, Failure};

/// The default of `--max-memory`: most of what the machine, and any container, has left.
pub(super) fn most_of_free() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    // A container counts its file cache as used, although it would give that up.
    let container =
        system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    let free = container.into_iter().chain([system.available_memory()]);
    free.filter(|&bytes| bytes > 0).min().map(most_of)
}

/// Most of what `ulimit -v` and `ulimit -d` allow, if they are set.
pub(super) fn most_of_cap() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        let caps = [Resource::As, Resource::Data].map(|cap| getrlimit(cap).current);
        caps.into_iter().flatten().min().map(most_of)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// Address space that is given back when no more is to be had, so that the last words find some.
static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Sets the reserve aside. It is never touched, so it takes no memory.
pub(super) fn keep_reserve() {
    let block = Vec::with_capacity(4 << 20);
    if let Ok(mut reserve) = RESERVE.lock() {
        *reserve = block;
    }
}

fn most_of(bytes: u64) -> u64 {
    bytes / 5 * 4
}

/// An allocator whose failure gives `unknown`, where Rust would abort.
///
/// The budget watches the resident size, so it cannot foresee that a table which doubles will pass
/// a cap on the address space. Stable Rust has no safe hook for that moment.
struct Guarded<A>(A);

#[global_allocator]
static ALLOCATOR: Guarded<System> = Guarded(System);

// SAFETY: each call goes to the inner allocator unchanged, and `granted` does not unwind.
#[allow(unsafe_code, reason = "the trait is unsafe")]
unsafe impl<A: GlobalAlloc> GlobalAlloc for Guarded<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { self.0.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { self.0.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { self.0.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { give_up() } else { block }
}

#[cold]
fn give_up() -> ! {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    drop(RESERVE.lock().map(|mut reserve| std::mem::take(&mut *reserve)));
    let failure = Failure::OutOfMemory;
    match CONTEXT.get() {
        Some(context) if !HAS_FAILED.swap(true, Ordering::SeqCst) => context.abandon(failure),
        // Another thread is saying so, or the message itself found no memory.
        _ => std::thread::sleep(GRACE),
    }
    process::exit(failure.status())
}
