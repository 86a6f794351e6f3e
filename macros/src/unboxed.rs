//! An entry that takes its arguments and gives its result in registers, for a leaf that cannot fail.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Ident, ReturnType, Type};

use crate::parameter::{Parameter, variable};
use crate::shape;

/// The registers for arguments, less one for their number.
const MOST_PARAMETERS: usize = 5;

/// The tag of the values that a Rust type stands for, and the type that they are passed as.
fn word_for(rust_type: &str) -> Option<(Ident, TokenStream)> {
    let (tag, word) = match rust_type {
        "i64" | "i32" | "u32" | "usize" => ("Int", quote!(i64)),
        "f64" => ("Float", quote!(f64)),
        "bool" => ("Bool", quote!(usize)),
        "Str" | "[u8]" => ("String", quote!(::spoor_vm::Str)),
        "Array" => ("Array", quote!(::spoor_vm::Array)),
        "Object" => ("Object", quote!(::spoor_vm::Object)),
        _ => return None,
    };
    Some((format_ident!("{tag}"), word))
}

/// An expression for the function's `Unboxed`, if its signature allows one.
pub fn entry(function: &Ident, parameters: &[Parameter], output: &ReturnType) -> Option<TokenStream> {
    let ReturnType::Type(_, output) = output else { return None };
    let (result_tag, result_word) = word_for(&shape::name(output))?;
    if parameters.len() > MOST_PARAMETERS || matches!(**output, Type::Reference(_)) {
        return None;
    }
    let (mut tags, mut words, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
    for (position, parameter) in parameters.iter().enumerate() {
        let ((tag, word), variable) = (word_for(parameter.plain_type()?)?, variable(position));
        let (word, value) = match parameter.plain_type()? {
            "i64" | "f64" => (word, quote!(#variable)),
            "bool" => (word, quote!(#variable != 0)),
            // A missing one would be no handle.
            _ if !parameter.is_required() => return None,
            "[u8]" => (quote!(::core::mem::ManuallyDrop<#word>), quote!(#variable.as_bytes())),
            _ => (quote!(::core::mem::ManuallyDrop<#word>), quote!(&*#variable)),
        };
        let value = match parameter.is_required() {
            true if parameter.is_option => quote!(Some(#value)),
            true => value,
            false => quote!((_count > #position).then_some(#value)),
        };
        tags.push(tag);
        words.push(quote!(#variable: #word));
        bindings.push(quote!(let #variable = #value;));
    }
    let arguments = parameters.iter().enumerate().map(|(position, parameter)| parameter.argument(position));
    let required = parameters.iter().filter(|parameter| parameter.is_required()).count();
    Some(quote!({
        extern "C" fn unboxed(_count: usize, #(#words),*) -> #result_word {
            #(#bindings)*
            self::#function(#(#arguments),*) as #result_word
        }
        &::spoor_vm::builtin::Unboxed {
            address: || unboxed as *const () as usize,
            parameters: &[#(::spoor_vm::Tag::#tags),*],
            required: #required,
            result: ::spoor_vm::Tag::#result_tag,
        }
    }))
}
