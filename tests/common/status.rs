//! Errors that can be compared.

pub use geomexp::ErrorKind;

pub type Status = ErrorKind;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub status: Status,
    pub message: String,
}

pub type Outcome<T> = Result<T, Failure>;

impl From<geomexp::Error> for Failure {
    fn from(error: geomexp::Error) -> Self {
        Self { status: error.kind(), message: error.to_string() }
    }
}
