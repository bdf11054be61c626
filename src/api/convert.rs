//! The two traits that convert the model's types to and from their wire forms.

use crate::model::{Error, Result};

/// Converts a value of the model to the form in which it is sent.
pub trait ToWire<W> {
    fn to_wire(self) -> W;
}

/// Checks what the other end sent, and converts it to a value of the model.
pub trait FromWire<M> {
    fn to_model(self) -> Result<M>;
}

impl<M: ToWire<W>, W> ToWire<Option<W>> for Option<M> {
    fn to_wire(self) -> Option<W> {
        self.map(M::to_wire)
    }
}

impl<M: ToWire<W>, W> ToWire<Vec<W>> for Vec<M> {
    fn to_wire(self) -> Vec<W> {
        self.into_iter().map(M::to_wire).collect()
    }
}

impl<W: FromWire<M>, M> FromWire<Option<M>> for Option<W> {
    fn to_model(self) -> Result<Option<M>> {
        self.map(W::to_model).transpose()
    }
}

impl<W: FromWire<M>, M> FromWire<Vec<M>> for Vec<W> {
    fn to_model(self) -> Result<Vec<M>> {
        self.into_iter().map(W::to_model).collect()
    }
}

/// Converts a field that holds a message, and fails if the field is missing.
pub fn required<W: FromWire<M>, M>(field: &'static str, value: Option<W>) -> Result<M> {
    value.ok_or_else(|| Error::invalid(field, format!("the field {field} is missing")))?.to_model()
}
