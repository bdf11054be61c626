//! Carries every RPC as a stream of bytes each way, which on the wire is the same as tonic's typed calls.
//!
//! Those would compile tonic once for each message, and that was a fifth of the crate's code.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use prost::encoding::{DecodeContext, decode_key, skip_field};
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::server::Connected;
use tonic::{Code, Status, Streaming};

use super::v1;
use crate::model::Error;

/// The request of one RPC.
pub trait Method: Message + Default + 'static {
    const PATH: &'static str;
    /// The number and name of each field that the request once had.
    const REMOVED_FIELDS: &'static [(u32, &'static str)];
    type Reply: Message + Default + 'static;
}

macro_rules! methods {
    ($($path:literal: $name:ident($sent:ident $request:ident $removed:tt) -> $given:ident $reply:ident;)*) => {
        $(impl Method for v1::$request {
            const PATH: &'static str = $path;
            const REMOVED_FIELDS: &'static [(u32, &'static str)] = &$removed;
            type Reply = v1::$reply;
        })*
    };
}
include!(concat!(env!("OUT_DIR"), "/methods.rs"));

/// Leaves each message as its bytes.
pub struct Raw;

impl Codec for Raw {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}

pub fn encoded(message: impl Message) -> Bytes {
    message.encode_to_vec().into()
}

pub fn decoded<T: Message + Default>(bytes: Bytes) -> Result<T, Status> {
    T::decode(bytes).map_err(|error| Status::internal(error.to_string()))
}

/// Refuses a request that sets a removed field. Decoding would drop the field, and the call would then do something
/// other than what its sender meant.
pub fn refuse_removed_fields(mut request: Bytes, removed: &[(u32, &'static str)]) -> Result<(), Error> {
    while !removed.is_empty()
        && let Ok((number, wire_type)) = decode_key(&mut request)
    {
        if let Some((_, name)) = removed.iter().find(|(old, _)| *old == number) {
            return Err(Error::invalid(
                name,
                format!("the field {name} has been removed; CHANGELOG.md says what to use in its place"),
            ));
        }
        if skip_field(wire_type, number, &mut request, DecodeContext::default()).is_err() {
            break;
        }
    }
    Ok(())
}

/// Whether tonic has refused a message for its size, as it was sent or once it was unpacked.
pub fn is_too_large(status: &Status) -> bool {
    status.code() == Code::OutOfRange
        || (status.code() == Code::ResourceExhausted && status.message().starts_with("Error decompressing"))
}

/// Reads a stream to its end, and gives the one message that it should have.
pub async fn only_message(mut stream: Streaming<Bytes>) -> Result<Bytes, Status> {
    let message = stream.message().await?.ok_or_else(|| Status::internal("a message is missing"))?;
    stream.trailers().await?;
    Ok(message)
}

/// The messages that the other end sends.
pub struct Incoming<T>(Streaming<Bytes>, PhantomData<fn() -> T>);

impl<T: Message + Default> Incoming<T> {
    pub fn new(stream: Streaming<Bytes>) -> Self {
        Self(stream, PhantomData)
    }

    /// `None` at the stream's end. No message is lost if this is dropped.
    pub async fn message(&mut self) -> Result<Option<T>, Status> {
        self.0.message().await?.map(decoded).transpose()
    }
}

/// A connection of any kind, so that HTTP is compiled only once for them all.
pub type Socket = Box<dyn Duplex>;

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

impl Connected for Socket {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}
