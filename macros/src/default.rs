//! A parameter's default: one expression, read both as Rust and as PHP.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Lit, LitStr, Token};

pub struct DefaultValue {
    expression: Expr,
    pub php: String,
}

impl Parse for DefaultValue {
    fn parse(input: ParseStream<'_>) -> syn::Result<DefaultValue> {
        let expression = input.parse()?;
        let php = match input.parse::<Option<Token![,]>>()? {
            Some(_) => input.parse::<LitStr>()?.value(),
            None => as_php(&expression),
        };
        Ok(DefaultValue { expression, php })
    }
}

fn as_php(expression: &Expr) -> String {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => {
            let escaped = text.value().bytes().map(escape).collect::<String>();
            format!("\"{escaped}\"")
        }
        _ => expression.to_token_stream().to_string().replace("- ", "-").replace(" :: ", "::"),
    }
}

fn escape(byte: u8) -> String {
    match byte {
        b'$' => "\\$".to_owned(),
        b'\'' => "'".to_owned(),
        0x0b => "\\v".to_owned(),
        0x0c => "\\f".to_owned(),
        _ => byte.escape_ascii().to_string(),
    }
}

impl DefaultValue {
    /// The default as a Rust value for a parameter of the named type. A borrowed one is a temporary.
    pub fn as_rust(&self, type_name: &str) -> TokenStream {
        let expression = &self.expression;
        match (type_name, expression.to_token_stream().to_string().as_str()) {
            ("Value", "null") => quote!(&::spoor_vm::Value::NULL),
            ("Value", "[]") => quote!(&::spoor_vm::Value::from(::spoor_vm::Array::new())),
            ("Value", _) => quote!(&::spoor_vm::Value::from(#expression)),
            ("Array", _) => quote!(&::spoor_vm::Array::new()),
            ("Str", _) => quote!(&::spoor_vm::Str::from(#expression)),
            ("[u8]", _) => quote!(str::as_bytes(#expression)),
            ("Number", _) => quote!(::spoor_vm::prelude::Number::Int(#expression)),
            _ => quote!(#expression),
        }
    }
}
