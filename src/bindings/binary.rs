//! Serialising results so that each array is copied at once.
//!
//! A language's own serialiser would make an object for each entry, which costs more than solving the
//! model. [`Adapter`] wraps it and presents itself as a binary format, so the arrays hand over their
//! bytes. Everything else is passed through.

use serde::ser::{self, Serialize, Serializer};

use crate::arrays::Matrix;

/// How a language takes arrays.
pub(super) trait Host: Copy {
    /// Writes a list of numbers from their `bytes`.
    fn vector<S: Serializer>(self, bytes: &[u8], out: S) -> Result<S::Ok, S::Error>;

    /// Writes a matrix from the pair of its number of rows and the vector of its entries.
    fn matrix<S: Serializer>(self, pair: &impl Serialize, out: S) -> Result<S::Ok, S::Error>;
}

/// Wraps a serialiser, or the part of one that writes a list, a map or a struct.
struct Adapter<S, H>(S, H);

/// A value, or a part of one, that goes through the adapter.
pub(super) struct Part<'a, T: ?Sized, H>(pub(super) &'a T, pub(super) H);

impl<T: Serialize + ?Sized, H: Host> Serialize for Part<'_, T, H> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Adapter(out, self.1))
    }
}

type Name = &'static str;

/// Methods that write a value with no parts.
macro_rules! pass_on {
    ($($method:ident($($name:ident: $kind:ty),*);)*) => {$(
        fn $method(self, $($name: $kind),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($name),*)
        }
    )*};
}

/// Methods that begin a value with parts.
macro_rules! begin {
    ($($method:ident($($name:ident: $kind:ty),*) -> $writer:ident;)*) => {$(
        type $writer = Adapter<S::$writer, H>;

        fn $method(self, $($name: $kind),*) -> Result<Self::$writer, S::Error> {
            self.0.$method($($name),*).map(|writer| Adapter(writer, self.1))
        }
    )*};
}

impl<S: Serializer, H: Host> Serializer for Adapter<S, H> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    /// The only bytes in a result are those of its arrays.
    fn serialize_bytes(self, bytes: &[u8]) -> Result<S::Ok, S::Error> {
        self.1.vector(bytes, self.0)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        if name == Matrix::NAME {
            return self.1.matrix(&Part(value, self.1), self.0);
        }
        self.0.serialize_newtype_struct(name, &Part(value, self.1))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.serialize_some(&Part(value, self.1))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_variant(name, index, variant, &Part(value, self.1))
    }

    pass_on! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    begin! {
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, length: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize)
            -> SerializeTupleVariant;
        serialize_map(length: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, length: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize)
            -> SerializeStructVariant;
    }
}

/// The writers of values with parts, each with the methods that take a part.
macro_rules! writers {
    ($($writer:ident: $($method:ident($($key:ident)?)),+;)*) => {$(
        impl<S: ser::$writer, H: Host> ser::$writer for Adapter<S, H> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: Name,)?
                value: &T,
            ) -> Result<(), S::Error> {
                self.0.$method($($key,)? &Part(value, self.1))
            })+

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

writers! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(key);
    SerializeStructVariant: serialize_field(key);
}
