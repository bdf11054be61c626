//! The open files that come with a task.

use std::fs::File;
use std::io::{self, IoSliceMut};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};

use std::path::Path;

use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};

use super::folder::GivenFiles;
use crate::sandbox::protocol::{Attachment, MOST_ATTACHMENTS};

/// Each file, with what it is for.
pub struct Attachments(Vec<(Attachment, File)>);

impl Attachments {
    /// The judge has sent them before the task.
    pub fn receive(purposes: &[Attachment]) -> io::Result<Self> {
        let mut files = Vec::new();
        if !purposes.is_empty() {
            let mut byte = [0];
            let mut space = nix::cmsg_space!([RawFd; MOST_ATTACHMENTS]);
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

    /// Copies files into the working folder, in place of any that have the same names.
    pub fn make_copies(&mut self, given: &mut GivenFiles) -> io::Result<()> {
        for (purpose, file) in &mut self.0 {
            if let Attachment::Copy(name) = purpose {
                given.add(Path::new(name), file)?;
            }
        }
        Ok(())
    }
}
