//! Who is asking for a page that students and staff each have their own version of.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::Web;
use super::staff::StaffRequest;
use super::visitor::Visitor;
use crate::service::{Caller, Student};

/// Somebody who is not signed in is sent to the sign-in page, as for a [`Visitor`].
pub enum StudentOrStaff {
    Student(Box<Student>),
    Staff(Box<StaffRequest>),
}

impl FromRequestParts<Web> for StudentOrStaff {
    type Rejection = Response;

    async fn from_request_parts(incoming: &mut Parts, web: &Web) -> Result<Self, Response> {
        let Visitor(caller) = Visitor::from_request_parts(incoming, web).await?;
        match caller {
            Caller::Student(student) => Ok(Self::Student(Box::new(student))),
            staff => match StaffRequest::new(web, staff, incoming).await {
                Ok(request) => Ok(Self::Staff(Box::new(request))),
                Err(error) => Err(error.into_response()),
            },
        }
    }
}
