//! Serialising results, with a `Vector` as a `Float64Array` and a `Matrix` as a `number[][]`.
//!
//! `serde-wasm-bindgen` would cross into JavaScript once for each entry, which costs more than
//! solving the model. [`Adapter`] wraps it and presents itself as a binary format, so the arrays hand
//! over their bytes, which are copied in one call. Everything else is passed through.

use js_sys::Float64Array;
use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::prelude::*;

use crate::arrays::Matrix;

#[wasm_bindgen(typescript_custom_section)]
const ARRAYS: &str = "export type Vector = Float64Array;\nexport type Matrix = number[][];";

#[wasm_bindgen(inline_js = "export function rows([count, entries]) {
    const width = entries.length / count;
    const table = [];
    for (let at = 0; table.length < count; ) {
        const row = new Array(width);
        for (let column = 0; column < width; column++) row[column] = entries[at++];
        table.push(row);
    }
    return table;
}")]
extern "C" {
    fn rows(count_and_entries: JsValue) -> JsValue;
}

pub(super) fn to_javascript(
    value: &(impl Serialize + ?Sized),
) -> Result<JsValue, serde_wasm_bindgen::Error> {
    // A `Map` would be written to a saved experiment as `{}`.
    const PLAIN: serde_wasm_bindgen::Serializer =
        serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value.serialize(Adapter(&PLAIN))
}

/// Wraps a serialiser, or the part of one that writes a list, a map or a struct.
struct Adapter<S>(S);

/// A part of a value, which goes through the adapter as the whole does.
struct Part<'a, T: ?Sized>(&'a T);

impl<T: Serialize + ?Sized> Serialize for Part<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Adapter(out))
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
        type $writer = Adapter<S::$writer>;

        fn $method(self, $($name: $kind),*) -> Result<Self::$writer, S::Error> {
            self.0.$method($($name),*).map(Adapter)
        }
    )*};
}

impl<S: Serializer> Serializer for Adapter<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    /// The only bytes in a result are those of its arrays.
    fn serialize_bytes(self, bytes: &[u8]) -> Result<S::Ok, S::Error> {
        let numbers: &[f64] = bytemuck::try_cast_slice(bytes)
            .map_err(|_| S::Error::custom("these bytes are not an array of numbers"))?;
        preserve::serialize(&Float64Array::from(numbers), self.0)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        if name == Matrix::NAME {
            let packed =
                to_javascript(value).map_err(|_| S::Error::custom("a malformed matrix"))?;
            return preserve::serialize(&rows(packed), self.0);
        }
        self.0.serialize_newtype_struct(name, &Part(value))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.serialize_some(&Part(value))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_variant(name, index, variant, &Part(value))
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
        impl<S: ser::$writer> ser::$writer for Adapter<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: Name,)?
                value: &T,
            ) -> Result<(), S::Error> {
                self.0.$method($($key,)? &Part(value))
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
