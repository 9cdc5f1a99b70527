//! What `std` would supply: an allocator, a panic handler, and a place for state between calls.

#![allow(unsafe_code, reason = "the runtime's glue")]

use alloc::alloc::{Layout, alloc, handle_alloc_error, realloc};
use core::cell::RefCell;
use core::fmt::Write;

use crate::query::Caches;

#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

// For `strlen` alone, which adds no imports.
#[link(name = "c")]
unsafe extern "C" {}

/// Every comparison of strings ends here, and wasi-libc's own goes byte by byte.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, length: usize) -> i32 {
    // SAFETY: the caller passes two readable runs of `length` bytes, and no read goes past them.
    unsafe {
        let mut at = 0;
        while length - at >= 8
            && a.add(at).cast::<u64>().read_unaligned() == b.add(at).cast::<u64>().read_unaligned()
        {
            at += 8;
        }
        while at < length && *a.add(at) == *b.add(at) {
            at += 1;
        }
        if at == length { 0 } else { i32::from(*a.add(at)) - i32::from(*b.add(at)) }
    }
}

/// The host sees the message on standard error and then a trap, and starts a new instance.
#[panic_handler]
fn panic(cause: &core::panic::PanicInfo) -> ! {
    // If this fails too, the trap is all that is left to say it.
    _ = writeln!(super::streams::Stream::standard_error(), "{cause}");
    core::arch::wasm32::unreachable()
}

/// Where the host gets memory for the arguments and results that it passes in.
#[unsafe(no_mangle)]
unsafe extern "C" fn cabi_realloc(
    old: *mut u8,
    old_size: usize,
    align: usize,
    size: usize,
) -> *mut u8 {
    if size == 0 {
        return core::ptr::without_provenance_mut(align);
    }
    // SAFETY: the canonical ABI passes a valid alignment, and for `old` a block that this
    // function gave out.
    unsafe {
        let layout =
            Layout::from_size_align_unchecked(if old_size == 0 { size } else { old_size }, align);
        let block = if old_size == 0 { alloc(layout) } else { realloc(old, layout, size) };
        if block.is_null() {
            handle_alloc_error(layout);
        }
        block
    }
}

struct SingleThreaded(RefCell<Option<Caches>>);

// SAFETY: a component instance has one thread.
unsafe impl Sync for SingleThreaded {}

pub fn with_caches<T>(work: impl FnOnce(&mut Caches) -> T) -> T {
    static CACHES: SingleThreaded = SingleThreaded(RefCell::new(None));
    work(CACHES.0.borrow_mut().get_or_insert_default())
}
