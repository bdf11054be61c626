//! Hands open files to a helper, which can name none of the judge's. Its end of the socket is its standard error.

pub use self::system::*;

#[cfg(target_os = "linux")]
mod system {
    use std::fs::File;
    use std::io::{self, IoSlice};
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::os::unix::net::{UnixDatagram, UnixStream};
    use std::process::Stdio;

    use nix::fcntl::{FcntlArg, OFlag, fcntl, open};
    use nix::pty;
    use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};
    use nix::sys::stat::Mode;

    /// The judge's end.
    pub struct FileSender(UnixDatagram);

    impl FileSender {
        pub fn new() -> io::Result<(Self, Stdio)> {
            let (near, far) = UnixDatagram::pair()?;
            Ok((Self(near), OwnedFd::from(far).into()))
        }

        /// It never waits, since the helper has taken the last task's files before it answers.
        pub fn send(&self, files: Vec<File>) -> io::Result<()> {
            let descriptors: Vec<_> = files.iter().map(File::as_raw_fd).collect();
            if !descriptors.is_empty() {
                let rights = [ControlMessage::ScmRights(&descriptors)];
                let flags = MsgFlags::MSG_DONTWAIT;
                sendmsg::<()>(self.0.as_raw_fd(), &[IoSlice::new(b"f")], &rights, flags, None)?;
            }
            Ok(())
        }
    }

    /// Its reading end, and its writing end.
    pub fn pipe() -> io::Result<(File, File)> {
        io::pipe().map(|(reader, writer)| (OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
    }

    pub type LocalSocket = tokio::net::UnixStream;

    /// The judge's end and the helper's end of a new connection.
    pub fn socket_pair() -> io::Result<(LocalSocket, File)> {
        let (near, far) = UnixStream::pair()?;
        near.set_nonblocking(true)?;
        Ok((LocalSocket::from_std(near)?, OwnedFd::from(far).into()))
    }

    /// A new pseudo-terminal: the end for a program, and the end that types into it and reads its output.
    pub fn terminal() -> io::Result<(File, File)> {
        let flags = OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC;
        let keyboard = pty::posix_openpt(flags)?;
        pty::grantpt(&keyboard)?;
        pty::unlockpt(&keyboard)?;
        let terminal = open(pty::ptsname_r(&keyboard)?.as_str(), flags, Mode::empty())?;
        Ok((terminal.into(), OwnedFd::from(keyboard).into()))
    }

    /// Reads a pipe until every writer has gone, even if a program that had it has made it non-blocking.
    pub fn drain(mut pipe: File) -> io::Result<u64> {
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::empty()))?;
        io::copy(&mut pipe, &mut io::sink())
    }
}

/// These only let the crate compile elsewhere. The runner refuses programs before it opens a sandbox.
#[cfg(not(target_os = "linux"))]
mod system {
    use std::fs::File;
    use std::io::{self, ErrorKind::Unsupported};

    pub struct FileSender;

    impl FileSender {
        pub fn new() -> io::Result<(Self, std::process::Stdio)> {
            Err(Unsupported.into())
        }

        pub fn send(&self, _: Vec<File>) -> io::Result<()> {
            Err(Unsupported.into())
        }
    }

    pub fn terminal() -> io::Result<(File, File)> {
        Err(Unsupported.into())
    }

    pub type LocalSocket = tokio::io::DuplexStream;

    pub fn socket_pair() -> io::Result<(LocalSocket, File)> {
        Err(Unsupported.into())
    }

    pub fn drain(_: File) -> io::Result<u64> {
        Err(Unsupported.into())
    }

    pub fn pipe() -> io::Result<(File, File)> {
        Err(Unsupported.into())
    }
}
