//! The open files that come with a task.

use std::fs::File;
use std::io::{self, IoSliceMut};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};

use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};

use crate::sandbox::protocol::Attachment;

/// No task has more.
const MOST: usize = 8;

/// Each file, with what it is for.
pub struct Attachments(Vec<(Attachment, File)>);

impl Attachments {
    /// The judge has sent them before the task.
    pub fn receive(purposes: &[Attachment]) -> io::Result<Self> {
        let mut files = Vec::new();
        if !purposes.is_empty() {
            let mut byte = [0];
            let mut space = nix::cmsg_space!([RawFd; MOST]);
            let mut body = [IoSliceMut::new(&mut byte)];
            let flags = MsgFlags::MSG_CMSG_CLOEXEC | MsgFlags::MSG_DONTWAIT;
            for message in
                recvmsg::<()>(io::stderr().as_raw_fd(), &mut body, Some(&mut space), flags)?.cmsgs()?
            {
                if let ControlMessageOwned::ScmRights(descriptors) = message {
                    // SAFETY: the kernel has just made these descriptors, and nothing else owns them.
                    files.extend(
                        descriptors.into_iter().map(|descriptor| unsafe { File::from_raw_fd(descriptor) }),
                    );
                }
            }
        }
        if files.len() != purposes.len() {
            return Err(io::Error::other("some did not arrive"));
        }
        Ok(Self(purposes.iter().cloned().zip(files).collect()))
    }

    pub fn take(&mut self, purpose: Attachment) -> Option<File> {
        let place = self.0.iter().position(|(own, _)| *own == purpose)?;
        Some(self.0.swap_remove(place).1)
    }

    /// Into the working folder. Gives how many bytes that took.
    pub fn make_copies(&mut self) -> io::Result<u64> {
        let mut bytes = 0;
        for (purpose, file) in &mut self.0 {
            if let Attachment::Copy(name) = purpose {
                bytes += io::copy(file, &mut File::create(name)?)?;
            }
        }
        Ok(bytes)
    }
}
