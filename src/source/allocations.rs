//! Watches tree-sitter's allocations, to measure what its API does not report: its work, and the size of its stack.
//!
//! If a file ends while the stack is deep and ambiguous, tree-sitter copies the stack once for each way to read it,
//! in one step that cannot be cancelled. Twenty kilobytes of `a<a<a<…` take seconds and gigabytes. The only way to
//! avoid that step is to stop while the stack is still small, so this module counts its nodes as they are allocated.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::Once;

use foldhash::HashSet;

/// The size of tree-sitter's `StackNode` on a 64-bit machine. A test fails if an upgrade changes it.
const STACK_NODE_BYTES: usize = 232;

thread_local! {
    /// The addresses of the stack nodes of the parse that this thread is running.
    static STACK_NODES: RefCell<HashSet<usize>> = RefCell::default();
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

/// Starts to measure a parse on this thread. Call it before making the parser.
pub fn start() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let allocator = tree_sitter::Allocator { malloc, calloc, realloc, free };
        // SAFETY: all four are the C library's functions, as tree-sitter's defaults are, and none returns null.
        // Every parser is made after this call, and other threads wait for it to finish.
        unsafe { tree_sitter::set_allocator(Some(allocator)) };
    });
    STACK_NODES.with_borrow_mut(HashSet::clear);
    COUNT.set(0);
}

/// The number of allocations since [`start`].
pub fn count() -> usize {
    COUNT.get()
}

/// The number of nodes in the stack, including a few dozen that the parser keeps for reuse.
pub fn stack_nodes() -> usize {
    STACK_NODES.with_borrow(HashSet::len)
}

mod c {
    use std::ffi::c_void;

    unsafe extern "C" {
        pub safe fn malloc(size: usize) -> *mut c_void;
        pub safe fn calloc(count: usize, size: usize) -> *mut c_void;
        pub fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
        pub fn free(block: *mut c_void);
    }
}

/// Counts an allocation. tree-sitter does not check for null, so running out of memory must end the process.
fn counted(block: *mut c_void, is_empty: bool) -> *mut c_void {
    if block.is_null() && !is_empty {
        std::process::abort();
    }
    COUNT.set(COUNT.get().wrapping_add(1));
    block
}

fn forget(block: *mut c_void) {
    _ = STACK_NODES.try_with(|nodes| nodes.borrow_mut().remove(&block.addr()));
}

extern "C" fn malloc(size: usize) -> *mut c_void {
    let block = counted(c::malloc(size), size == 0);
    if size == STACK_NODE_BYTES {
        _ = STACK_NODES.try_with(|nodes| nodes.borrow_mut().insert(block.addr()));
    }
    block
}

extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    counted(c::calloc(count, size), count == 0 || size == 0)
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    forget(block);
    // SAFETY: tree-sitter passes null or a live block that one of these functions returned.
    counted(unsafe { c::realloc(block, size) }, size == 0)
}

unsafe extern "C" fn free(block: *mut c_void) {
    forget(block);
    // SAFETY: as for `realloc`.
    unsafe { c::free(block) }
}
