//! A builtin's result.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ReturnType, Type};

use crate::shape;

pub struct Outcome<'a> {
    fallible: bool,
    /// The type within any `Result`; none if that is `()`.
    value: Option<&'a Type>,
}

impl<'a> Outcome<'a> {
    pub fn of(output: &'a ReturnType) -> Outcome<'a> {
        let ReturnType::Type(_, output) = output else { return Outcome { fallible: false, value: None } };
        let fallible = shape::name(output) == "Result";
        Outcome { fallible, value: if fallible { shape::inside("Result", output) } else { Some(output) } }
    }

    pub fn php_type(&self) -> syn::Result<String> {
        let Some(value) = self.value else { return Ok("void".to_owned()) };
        let plain = |rust_type| {
            shape::php_type(&shape::name(rust_type))
                .ok_or_else(|| syn::Error::new_spanned(rust_type, "give the PHP type with `returns`"))
        };
        Ok(match (shape::inside("OrFalse", value), shape::inside("Option", value)) {
            (Some(inner), _) => match plain(inner)? {
                whole @ ("" | "mixed" | "bool") => whole.to_owned(),
                part => format!("{part}|false"),
            },
            (_, Some(inner)) => shape::nullable(plain(inner)?),
            _ => plain(value)?.to_owned(),
        })
    }

    pub fn convert(&self, call: TokenStream) -> TokenStream {
        let call = if self.fallible { quote!(#call?) } else { call };
        match self.value {
            None => quote!({ #call; ::spoor_vm::Value::NULL }),
            Some(value) if shape::name(value) == "OrFalse" => quote!(support::or_false(#call)),
            Some(value) if shape::name(value) == "Value" && !matches!(value, Type::Reference(_)) => {
                quote!(::core::convert::identity(#call))
            }
            Some(_) => quote!(::spoor_vm::Value::from(#call)),
        }
    }
}
