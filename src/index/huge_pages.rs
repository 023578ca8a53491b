//! The allocator turns Linux's transparent huge pages off for this process. An index frees and takes
//! memory in waves, and each huge page has to be cleared whole, which costs more than it saves.

/// The setting is inherited, so it is undone before one of the user's own programs starts.
pub fn allow_for_children() {
    #[cfg(target_os = "linux")]
    {
        let zero: libc::c_ulong = 0;
        // SAFETY: it clears a flag of this process and touches no memory.
        unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, zero, zero, zero, zero) };
    }
}
