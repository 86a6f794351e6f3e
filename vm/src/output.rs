//! What the program prints.

/// Writes what is still buffered, when the process is about to end without the VM's help.
pub(crate) fn flush_before_abort() {}
