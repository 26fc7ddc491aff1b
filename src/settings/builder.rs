//! The typed options of the public Rust API.
//!
//! A builder only writes JSON, so Rust and JavaScript callers pass through the same checks. It
//! dereferences to that JSON, so a method whose argument is `&Value` takes either.

use serde_json::Value;

use super::camel_case;

/// Declares a public builder. Its setters come from each [`settings!`](super::settings) that names it
/// after `for`. With `new`, it also gets a constructor that sets nothing.
macro_rules! builder {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        ///
        /// Pass it by reference. A setter never fails: the method that is given the options checks
        /// them, and its documentation has an example.
        #[derive(Debug, Clone, PartialEq)]
        #[must_use]
        pub struct $name(pub(crate) serde_json::Value);

        impl std::ops::Deref for $name {
            type Target = serde_json::Value;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
    ($(#[$meta:meta])* $name:ident::new()) => {
        $crate::settings::builder! { $(#[$meta])* $name }

        impl $name {
            /// Options that are all at their defaults.
            pub fn new() -> Self {
                Self(serde_json::json!({}))
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}
pub(crate) use builder;

/// `options` with the parameter that the Rust field `field` declares set to `value`.
pub(crate) fn set(mut options: Value, field: &str, value: impl ToJson) -> Value {
    options[camel_case(field)] = value.to_json();
    options
}

/// The argument of a setter.
pub(crate) trait ToJson {
    fn to_json(&self) -> Value;
}

impl ToJson for f64 {
    /// JSON has no NaN or infinity. As text they reach the checks, whose error can then name them.
    fn to_json(&self) -> Value {
        if self.is_finite() { (*self).into() } else { self.to_string().into() }
    }
}

macro_rules! to_json_as_it_is {
    ($($type:ty),*) => {$(
        impl ToJson for $type {
            fn to_json(&self) -> Value {
                self.to_owned().into()
            }
        }
    )*};
}
to_json_as_it_is!(usize, u32, bool, &str);

impl ToJson for Value {
    fn to_json(&self) -> Value {
        self.clone()
    }
}

impl<T: ToJson> ToJson for &[T] {
    fn to_json(&self) -> Value {
        self.iter().map(T::to_json).collect()
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn to_json(&self) -> Value {
        self.as_slice().to_json()
    }
}
