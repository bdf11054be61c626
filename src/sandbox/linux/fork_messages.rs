//! Reads what the Python fork server sends.

use std::fs::File;
use std::io::{self, Read};

/// Each kind of message has a length of its own.
pub fn message_from<const N: usize>(mut socket: &File) -> io::Result<[u8; N]> {
    let mut buffer = [0; 256];
    let length = socket.read(&mut buffer)?;
    buffer[..length]
        .try_into()
        .map_err(|_| io::Error::other("the interpreter that the program was forked from has died"))
}

/// The status and the usage of the copy that has just ended.
pub fn ending_from(socket: &File) -> io::Result<(i32, libc::rusage)> {
    #[repr(C)]
    struct WaitResult(i32, libc::rusage);
    let bytes: [u8; size_of::<WaitResult>()] = message_from(socket)?;
    // SAFETY: it holds only integers, for which any bytes will do.
    let WaitResult(status, usage) =
        unsafe { std::mem::transmute::<[u8; size_of::<WaitResult>()], WaitResult>(bytes) };
    Ok((status, usage))
}
