//! Room for the few recursions whose depth only a limit bounds.

/// More than any code takes between two calls of [`deeper`], also in a debug build.
const RED_ZONE: usize = 256 << 10;
const PIECE: usize = 4 << 20;

/// Runs one level of a recursion, on a new piece of stack if need be.
#[inline]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, PIECE, level)
}
