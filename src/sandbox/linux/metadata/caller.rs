//! Reads and writes the memory of a thread that is suspended in a system call.

use std::ffi::OsString;
use std::io::{IoSlice, IoSliceMut};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use nix::errno::Errno;
use nix::sys::uio::{RemoteIoVec, process_vm_readv, process_vm_writev};
use nix::unistd::Pid;

/// No page is smaller, so a read that ends at a multiple of this stays within one page.
const PAGE_BYTES: usize = 4096;

/// The id of that thread.
#[derive(Clone, Copy)]
pub struct CallingThread(pub Pid);

impl CallingThread {
    pub fn proc_folder(self) -> PathBuf {
        format!("/proc/{}", self.0).into()
    }

    pub fn read_path(self, address: u64) -> nix::Result<PathBuf> {
        let mut path = Vec::new();
        let mut page = [0; PAGE_BYTES];
        while path.len() < libc::PATH_MAX as usize {
            let base = (address as usize).wrapping_add(path.len());
            let len = PAGE_BYTES - base % PAGE_BYTES;
            let piece = &mut page[..len];
            process_vm_readv(self.0, &mut [IoSliceMut::new(piece)], &[RemoteIoVec { base, len }])?;
            let end = memchr::memchr(0, piece);
            path.extend_from_slice(&piece[..end.unwrap_or(len)]);
            if end.is_some() {
                return Ok(OsString::from_vec(path).into());
            }
        }
        Err(Errno::ENAMETOOLONG)
    }

    pub fn write(self, address: u64, bytes: &[u8]) -> nix::Result<()> {
        let place = RemoteIoVec { base: address as usize, len: bytes.len() };
        let written = process_vm_writev(self.0, &[IoSlice::new(bytes)], &[place])?;
        if written == bytes.len() { Ok(()) } else { Err(Errno::EFAULT) }
    }
}
